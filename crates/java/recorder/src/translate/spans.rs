//! Makes a span of each test. One that fails ends with the moment to open it at, and with what its assertion compared.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wavestep_model::text::harmless;
use wavestep_model::{Datum, Moment, ObjectId, Outcome, ThreadId, Value};
use wavestep_trace::Recorder;

use super::Translator;
use crate::wire::*;

/// A failure is looked for among this many of the latest throws, and as many of the latest assertions to fail.
const MOST_REMEMBERED: usize = 1 << 16;
/// In characters. A parameterised test's name may hold all of its data, and must fit a command line.
const LONGEST_NAME: usize = 200;

#[derive(Default)]
pub struct Spans {
    /// The tests that are running, and before the start also those that failed or were skipped.
    tests: Vec<Test>,
    /// How many spans have had each name.
    name_counts: FxHashMap<String, u32>,
    throws: VecDeque<(ObjectId, Moment)>,
    /// In order of their numbers.
    assertions: VecDeque<Assertion>,
    /// The exceptions behind the failure that is about to be reported, outermost first.
    causes: Vec<Cause>,
}

struct Test {
    /// As its framework names it.
    given_name: String,
    /// No other span has it.
    name: String,
    thread: ThreadId,
    started: Moment,
    outcome: Outcome,
    failed_at: Option<Moment>,
    has_ended: bool,
}

/// One that has failed, whether or not that failed a test.
struct Assertion {
    number: u32,
    moment: Moment,
    /// The expected and the actual.
    values: Option<[Value; 2]>,
}

struct Cause {
    exception: ObjectId,
    /// The number of the assertion that made it, or 0.
    assertion: u32,
}

impl Translator {
    /// One of the agent's notices about a test. None if it makes no sense.
    pub(super) fn test(
        &mut self,
        notice: u32,
        assertion: u32,
        exception: ObjectId,
        recorder: Option<&mut Recorder>,
    ) -> Option<()> {
        match (notice, recorder) {
            (TEST_CAUSE, _) => self.spans.causes.push(Cause { exception, assertion }),
            (TEST_ASSERTION | TEST_MISMATCH, None) => {}
            (TEST_ASSERTION, Some(recorder)) => {
                self.spans.assertion_failed(assertion, None, recorder.moment())
            }
            (TEST_MISMATCH, Some(recorder)) => {
                let values = self.objects.take_pushed().try_into().ok()?;
                self.spans.assertion_failed(assertion, Some(values), recorder.moment());
            }
            (_, recorder) => {
                let name = String::from_utf8_lossy(&self.bytes);
                self.spans.notice(notice, &name, self.threads.current_id, exception, recorder);
            }
        }
        Some(())
    }
}

impl Spans {
    /// Notes a throw, and returns its moment.
    pub fn thrown(&mut self, exception: Datum, moment: Moment) -> Moment {
        if let Datum::Object(id) = exception {
            remember(&mut self.throws, (id, moment));
        }
        moment
    }

    /// The agent tells of one assertion several times, as its error's constructors run.
    fn assertion_failed(&mut self, number: u32, values: Option<[Value; 2]>, moment: Moment) {
        match self.assertions.binary_search_by_key(&number, |known| known.number) {
            Ok(index) if values.is_some() => self.assertions[index] = Assertion { number, moment, values },
            Err(index) if index == self.assertions.len() => {
                remember(&mut self.assertions, Assertion { number, moment, values });
            }
            _ => {}
        }
    }

    fn notice(
        &mut self,
        notice: u32,
        given_name: &str,
        thread: ThreadId,
        exception: ObjectId,
        mut recorder: Option<&mut Recorder>,
    ) {
        let running = match notice {
            TEST_STARTED | TEST_ROW_STARTED => None,
            _ => self.running(given_name, thread),
        };
        if running.is_none() && notice == TEST_FINISHED {
            return;
        }
        // A test may fail or be skipped without having started.
        let index = running.unwrap_or_else(|| {
            self.start(given_name, notice == TEST_ROW_STARTED, thread, recorder.as_deref_mut())
        });
        match (notice, recorder) {
            (TEST_FAILED, recorder) => self.fail(index, exception, recorder),
            (TEST_SKIPPED, _) if self.tests[index].outcome == Outcome::Pass => {
                self.tests[index].outcome = Outcome::Skipped;
            }
            (TEST_FINISHED, None) if self.tests[index].outcome == Outcome::Pass => {
                _ = self.tests.remove(index)
            }
            (TEST_FINISHED, None) => self.tests[index].has_ended = true,
            (TEST_FINISHED, Some(recorder)) => {
                let test = self.tests.remove(index);
                recorder.span_end(&test.name, test.outcome, test.failed_at);
            }
            _ => {}
        }
    }

    /// Several tests of one name may run at once, each on its own thread.
    fn running(&self, given_name: &str, thread: ThreadId) -> Option<usize> {
        let is_named = |test: &Test| !test.has_ended && test.given_name == given_name;
        let on_thread = self.tests.iter().rposition(|test| is_named(test) && test.thread == thread);
        on_thread.or_else(|| self.tests.iter().rposition(is_named))
    }

    /// Returns the test's index.
    fn start(
        &mut self,
        given_name: &str,
        is_row: bool,
        thread: ThreadId,
        recorder: Option<&mut Recorder>,
    ) -> usize {
        let name = self.unique_name(given_name, is_row);
        let started = recorder.map_or(Moment(0), |recorder| {
            recorder.span_start(&name);
            recorder.moment()
        });
        self.tests.push(Test {
            given_name: given_name.into(),
            name,
            thread,
            started,
            outcome: Outcome::Pass,
            failed_at: None,
            has_ended: false,
        });
        self.tests.len() - 1
    }

    /// A name that can be typed, and that picks one span: `adds[2]` for a row, and `adds(2)` for a second run.
    fn unique_name(&mut self, given_name: &str, is_row: bool) -> String {
        let mut name: String = harmless(given_name).chars().take(LONGEST_NAME).collect();
        if is_row {
            let row = self.count(format!("{name}[]"));
            name = format!("{name}[{row}]");
        }
        loop {
            match self.count(name.clone()) {
                1 => return name,
                run => name = format!("{name}({run})"),
            }
        }
    }

    fn count(&mut self, name: String) -> u32 {
        let count = self.name_counts.entry(name).or_default();
        *count += 1;
        *count
    }

    /// Of several failures, as when a tear-down fails too, the first counts.
    fn fail(&mut self, index: usize, exception: ObjectId, recorder: Option<&mut Recorder>) {
        let causes = std::mem::take(&mut self.causes);
        self.tests[index].outcome = Outcome::Fail;
        let test = &self.tests[index];
        let Some(recorder) = recorder.filter(|_| test.failed_at.is_none()) else { return };
        let asserted = causes.iter().find_map(|cause| {
            let found = self.assertions.binary_search_by_key(&cause.assertion, |known| known.number);
            Some((cause, &self.assertions[found.ok()?]))
        });
        let failed_at = if let Some((cause, assertion)) = asserted {
            if let Some([expected, actual]) = &assertion.values {
                recorder.mismatch(&test.name, expected.datum(), actual.datum());
            }
            // A soft assertion's error is caught inside its library.
            Some(self.throw_of(cause.exception, assertion.moment).unwrap_or(assertion.moment))
        } else {
            let thrown_since = |start| causes.iter().find_map(|cause| self.throw_of(cause.exception, start));
            thrown_since(test.started).or_else(|| thrown_since(Moment(0)))
        };
        // No recorded code threw it, so the framework made it, as for a timeout. This throw keeps its message.
        let made = || (exception != ObjectId(0)).then(|| recorder.throw(Datum::Object(exception)));
        self.tests[index].failed_at = failed_at.or_else(made);
    }

    /// When an exception was first thrown after a moment.
    fn throw_of(&self, exception: ObjectId, after: Moment) -> Option<Moment> {
        let first = self.throws.partition_point(|&(_, moment)| moment <= after);
        self.throws.range(first..).find(|&&(id, _)| id == exception).map(|&(_, moment)| moment)
    }

    /// Tells a new recorder of the tests that began before it.
    pub fn replay(&mut self, recorder: &mut Recorder) {
        for test in &self.tests {
            recorder.span_start(&test.name);
            if test.has_ended {
                recorder.span_end(&test.name, test.outcome, None);
            }
        }
        self.tests.retain(|test| !test.has_ended);
    }
}

fn remember<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == MOST_REMEMBERED {
        latest.pop_front();
    }
    latest.push_back(item);
}

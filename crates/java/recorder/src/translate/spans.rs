//! Makes a span of each test, which ends with the moment that its failure was thrown.

use std::collections::VecDeque;

use wavestep_model::{Datum, Moment, ObjectId, Outcome};
use wavestep_trace::Recorder;

use crate::wire::*;

/// A failure is looked for among this many of the latest throws.
const MOST_THROWS: usize = 1024;

#[derive(Default)]
pub struct Spans {
    /// The tests that are running, and before the start those that were skipped.
    tests: Vec<Test>,
    throws: VecDeque<(ObjectId, Moment)>,
}

struct Test {
    name: String,
    started: Moment,
    outcome: Outcome,
    failed_at: Option<Moment>,
}

impl Spans {
    /// Notes a throw, and returns its moment.
    pub fn thrown(&mut self, exception: Datum, moment: Moment) -> Moment {
        if let Datum::Object(id) = exception {
            if self.throws.len() == MOST_THROWS {
                self.throws.pop_front();
            }
            self.throws.push_back((id, moment));
        }
        moment
    }

    pub fn notice(&mut self, notice: u32, name: &str, exception: ObjectId, recorder: Option<&mut Recorder>) {
        if notice == TEST_STARTED {
            let started = recorder.map_or(Moment(0), |recorder| {
                recorder.span_start(name);
                recorder.moment()
            });
            return self.tests.push(Test {
                name: name.into(),
                started,
                outcome: Outcome::Pass,
                failed_at: None,
            });
        }
        let Some(index) = self.tests.iter().rposition(|test| test.name == name) else { return };
        let test = &mut self.tests[index];
        match (notice, recorder) {
            (TEST_FAILED, _) => {
                // A failure that the framework made, as for a timeout, is best shown at the last throw, if any.
                let mut during = self.throws.iter().filter(|&&(_, moment)| moment > test.started);
                let is_it = |&&(id, _): &&(ObjectId, Moment)| id == exception;
                let throw =
                    during.clone().find(is_it).or(self.throws.iter().find(is_it)).or(during.next_back());
                test.outcome = Outcome::Fail;
                test.failed_at = test.failed_at.or(throw.map(|throw| throw.1));
            }
            (TEST_SKIPPED, _) => test.outcome = Outcome::Skipped,
            (TEST_FINISHED, None) if test.outcome == Outcome::Skipped => {}
            (_, recorder) => {
                let test = self.tests.remove(index);
                if let Some(recorder) = recorder {
                    recorder.span_end(name, test.outcome, test.failed_at);
                }
            }
        }
    }

    /// Tells a new recorder of the tests that began before it.
    pub fn replay(&mut self, recorder: &mut Recorder) {
        self.tests.retain(|test| {
            recorder.span_start(&test.name);
            if test.outcome == Outcome::Skipped {
                recorder.span_end(&test.name, Outcome::Skipped, None);
            }
            test.outcome != Outcome::Skipped
        });
    }
}

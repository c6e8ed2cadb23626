//! How much of a recording one side of a comparison is: all of it, some functions' calls, or a test.

use std::ops::Range;

use rustc_hash::FxHashSet;
use wavestep_expressions::Names;
use wavestep_model::{Catalog, Event, FunctionId, Interrupt, Moment, Step, ThreadId, VariableId};
use wavestep_trace::{Replay, Span, Trace};

use super::doubts::Unsure;
use super::pairing::whole;
use crate::find::is_cut_short;
use crate::{Error, Result};

pub struct Extent {
    pub trace: Trace,
    pub scope: Option<Vec<FunctionId>>,
    pub test: Option<Test>,
}

pub struct Test {
    pub thread: ThreadId,
    pub moments: Range<Moment>,
    pub steps: Range<Step>,
    pub failure: Option<Moment>,
    /// Whether the other side is another test, whose own code and inputs are meant to differ.
    pub has_own_inputs: bool,
    /// The functions whose variables are compared.
    pub code: FxHashSet<FunctionId>,
    /// Those of them that the other side calls too. What happens outside their calls is not compared.
    entries: FxHashSet<FunctionId>,
    /// The globals that get their first value in it, and had one already when the other side began.
    late_globals: FxHashSet<VariableId>,
    /// Where it did work that is not compared.
    pub unsure: Option<Unsure>,
    is_finished: bool,
}

impl Extent {
    /// Whether the program went on beyond what is recorded of it.
    pub fn is_cut_short(&self) -> bool {
        self.test.as_ref().map_or_else(|| is_cut_short(&self.trace), |test| !test.is_finished)
    }

    pub fn has_own_inputs(&self) -> bool {
        self.test.as_ref().is_some_and(|test| test.has_own_inputs)
    }

    pub fn of_tests(tests: [(&Trace, &Span); 2], interrupt: &Interrupt) -> Result<[Self; 2]> {
        let surveys = [Survey::of(tests[0], interrupt)?, Survey::of(tests[1], interrupt)?];
        let has_own_inputs = tests[0].1.name != tests[1].1.name;
        let catalogs = tests.map(|(trace, _)| &**trace.catalog());
        let mut code = [0, 1].map(|side| surveys[side].called.clone());
        if has_own_inputs {
            code = [0, 1].map(|side| surveys[side].called_in_other_files(catalogs[side]));
            if in_common(&code, catalogs)[0].is_empty() {
                code = [0, 1].map(|side| &surveys[side].called - &surveys[side].outermost);
            }
        }
        let entries = in_common(&code, catalogs);
        if entries[0].is_empty() {
            let [left, right] = tests.map(|(_, span)| &span.name);
            return Err(Error::Refused(format!(
                "{left} and {right} call no recorded code in common, so there is nothing to compare"
            )));
        }
        Ok([0, 1].map(|side| {
            let span = tests[side].1;
            let test = Test {
                thread: surveys[side].thread,
                moments: span.start..surveys[side].end,
                steps: span.steps.clone(),
                failure: span.has_failed().then_some(span.focus),
                has_own_inputs,
                code: code[side].clone(),
                entries: entries[side].clone(),
                late_globals: late_globals(&surveys[side], &surveys[1 - side]),
                unsure: surveys[side].unsure.clone(),
                is_finished: span.outcome.is_some(),
            };
            Self { trace: tests[side].0.clone(), scope: None, test: Some(test) }
        }))
    }
}

/// Each side's functions that have a namesake among the other's.
fn in_common(functions: &[FxHashSet<FunctionId>; 2], catalogs: [&Catalog; 2]) -> [FxHashSet<FunctionId>; 2] {
    [0, 1].map(|side| {
        let others: FxHashSet<&String> =
            functions[1 - side].iter().map(|&id| &catalogs[1 - side][id].name).collect();
        functions[side].iter().copied().filter(|&id| others.contains(&catalogs[side][id].name)).collect()
    })
}

fn late_globals(own: &Survey, other: &Survey) -> FxHashSet<VariableId> {
    let set: FxHashSet<&String> =
        other.globals.iter().filter(|global| global.is_set).map(|global| &global.name).collect();
    own.globals
        .iter()
        .filter(|global| !global.is_set && set.contains(&global.name))
        .map(|global| global.id)
        .collect()
}

pub fn is_initializer(function: FunctionId, catalog: &Catalog) -> bool {
    catalog.dialect.static_initializer.as_ref().is_some_and(|end| catalog[function].name.ends_with(end))
}

/// What one pass over a test finds.
struct Survey {
    thread: ThreadId,
    end: Moment,
    /// The program's own functions.
    called: FxHashSet<FunctionId>,
    /// Those that the framework called: the test, and what sets it up.
    outermost: FxHashSet<FunctionId>,
    globals: Vec<Global>,
    unsure: Option<Unsure>,
}

/// A global as a test begins.
struct Global {
    id: VariableId,
    name: String,
    is_set: bool,
}

impl Survey {
    /// A framework may run a test's code on another thread than the one that starts the test.
    fn of((trace, span): (&Trace, &Span), interrupt: &Interrupt) -> Result<Self> {
        let survey = Self::on_thread(span.thread, trace, span, interrupt)?;
        let Some(elsewhere) = survey.unsure.as_ref().filter(|_| survey.called.is_empty()) else {
            return Ok(survey);
        };
        let mut replay = Replay::new(trace.clone());
        replay.seek_step(elsewhere.step)?;
        Self::on_thread(replay.current_thread().id, trace, span, interrupt)
    }

    fn on_thread(thread: ThreadId, trace: &Trace, span: &Span, interrupt: &Interrupt) -> Result<Self> {
        let catalog = trace.catalog();
        let mut survey = Self {
            thread,
            end: trace.end(),
            called: FxHashSet::default(),
            outermost: FxHashSet::default(),
            globals: Vec::new(),
            unsure: None,
        };
        // Where tests run at once, each has a thread of its own.
        let other_tests: FxHashSet<ThreadId> = wavestep_trace::spans(trace)?
            .iter()
            .filter(|other| other.steps.start < span.steps.end && span.steps.start < other.steps.end)
            .map(|other| other.thread)
            .collect();
        let mut replay = Replay::new(trace.clone());
        replay.seek(span.start)?;
        let names = Names::new(catalog);
        for &id in catalog.globals() {
            let name = whole(names.owner(id), &catalog[id].name);
            survey.globals.push(Global { id, name, is_set: !replay.global(id).value.is_absent() });
        }
        let mut test_depth = None;
        let mut initializer_depth = None;
        while let Some(event) = replay.advance()? {
            if interrupt.is_raised() {
                return Err(Error::Interrupted);
            }
            let running = replay.current_thread();
            match event {
                Event::SpanEnd(name, ..) if name == span.name => {
                    survey.end = replay.moment();
                    break;
                }
                Event::Step(_) if running.id != thread && !other_tests.contains(&running.id) => {
                    if survey.unsure.is_none() {
                        let reason = "only the test's own thread is compared, and another ran".into();
                        survey.unsure = Some(Unsure::here(&replay, reason));
                    }
                }
                _ if running.id != thread => {}
                Event::Call(_) if initializer_depth.is_some() => {}
                Event::Call(function) if is_initializer(function, catalog) => {
                    initializer_depth = Some(running.frames.len());
                }
                Event::Call(function) if !catalog[function].library => {
                    survey.called.insert(function);
                    if test_depth.is_none() {
                        test_depth = Some(running.frames.len());
                        survey.outermost.insert(function);
                    }
                }
                _ => {
                    test_depth.take_if(|depth| *depth > running.frames.len());
                    initializer_depth.take_if(|depth| *depth > running.frames.len());
                }
            }
        }
        Ok(survey)
    }

    /// The helpers in a test's own file are part of the test.
    fn called_in_other_files(&self, catalog: &Catalog) -> FxHashSet<FunctionId> {
        let own: FxHashSet<_> = self.outermost.iter().map(|&function| catalog[function].source).collect();
        self.called.iter().copied().filter(|&function| !own.contains(&catalog[function].source)).collect()
    }
}

/// Follows a test's thread into and out of the code that is compared.
#[derive(Default)]
pub struct CalledCode {
    /// The depth of the outermost call of that code.
    entry: Option<usize>,
    /// The depth of a static initializer, which runs only in whichever test comes first.
    initializer: Option<usize>,
    /// The late globals that have got their first value, which is likewise no doing of the test.
    initialized: FxHashSet<VariableId>,
}

impl CalledCode {
    /// Whether the event that has just been played is compared. The end of a call counts as inside it.
    pub fn hear(&mut self, event: &Event, replay: &Replay, test: &Test) -> bool {
        let depth = replay.current_thread().frames.len();
        if let Event::Call(function) = *event {
            if is_initializer(function, replay.catalog()) {
                self.initializer.get_or_insert(depth);
            } else if self.initializer.is_none() && test.entries.contains(&function) {
                self.entry.get_or_insert(depth);
            }
        }
        if let Event::Write(variable, _) = *event
            && test.late_globals.contains(&variable)
            && self.initialized.insert(variable)
        {
            return false;
        }
        let is_compared = self.entry.is_some() && self.initializer.is_none();
        self.entry.take_if(|entry| *entry > depth);
        self.initializer.take_if(|initializer| *initializer > depth);
        is_compared
    }

    pub fn is_inside(&self) -> bool {
        self.entry.is_some()
    }
}

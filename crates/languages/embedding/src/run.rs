//! One run of a host's interpreter, as seen from the interpreter's own thread.
//!
//! Invariant: the writer is with the engine or with this thread, never both, and the one without it waits.
//! No closure of the host's is called while a cell here is borrowed, so any of them may use the probe.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use wavestep_engine::{Exit, Interrupt, Launch, LaunchError, Plan, Resumed, SLICE};
use wavestep_model::{Diagnostic, Source, Stream};
use wavestep_target_kit::{StandardStreams, StreamError};
use wavestep_trace::LimitReached;

use crate::language::Interpret;
use crate::writer::{EventWriter, LevelId};
use crate::{Halt, Probe, Value};

/// How many statements the functions that an expression calls may run.
const BUDGET: u64 = 10_000_000;

/// How many statements run between looks at the clock.
const STEPS_PER_LOOK: u64 = 256;

/// As Rust ends a process that panics.
const PANIC_STATUS: i32 = 101;
const PANIC_MESSAGE: &str = "the interpreter panicked";

pub enum ToInterpreter {
    Resume(Box<Plan>),
    Evaluate { depth: usize, text: String },
}

pub enum ToEngine {
    Resumed(Resumed),
    Evaluated(Result<wavestep_model::Value, String>),
}

/// The engine has gone once either end of this is closed.
pub struct Channels {
    pub orders: Receiver<(Box<EventWriter>, ToInterpreter)>,
    pub replies: Sender<(Box<EventWriter>, ToEngine)>,
}

pub type Hook<'a> = &'a mut dyn FnMut(&str) -> Result<Value, String>;

pub struct Run {
    pub source: Arc<Source>,
    pub arguments: Vec<OsString>,
    streams: RefCell<StandardStreams>,
    interrupt: Interrupt,
    max_steps: Option<u64>,
    steps: Cell<u64>,
    /// How it ends, from the moment that it is halted. Nothing more is recorded then.
    exit: RefCell<Option<Exit>>,
    writer: RefCell<Option<Box<EventWriter>>>,
    channels: Option<Channels>,
    resumed: Cell<Instant>,
    /// While the debugger has an expression evaluated: the statements that it may still run.
    budget: Cell<Option<u64>>,
    is_panicking: Cell<bool>,
}

impl Run {
    pub fn new(source: Arc<Source>, launch: &Launch) -> Result<Self, LaunchError> {
        Ok(Self {
            source,
            arguments: launch.arguments.clone(),
            streams: RefCell::new(StandardStreams::open(launch)?),
            interrupt: launch.interrupt.clone(),
            max_steps: launch.max_steps,
            steps: Cell::new(0),
            exit: RefCell::new(None),
            writer: RefCell::new(None),
            channels: None,
            resumed: Cell::new(Instant::now()),
            budget: Cell::new(None),
            is_panicking: Cell::new(false),
        })
    }

    /// Runs the program to its end, with no recording.
    pub fn alone(self, interpret: &Interpret) -> Exit {
        Rc::new(self).interpret(interpret)
    }

    /// Runs the program for an engine, which keeps its own limits.
    pub fn driven(self, interpret: &Interpret, writer: Box<EventWriter>, channels: Channels) {
        let run = Rc::new(Self {
            writer: RefCell::new(Some(writer)),
            channels: Some(channels),
            max_steps: None,
            ..self
        });
        let exit = run.interpret(interpret);
        if let Some((writer, channels)) = run.writer.take().zip(run.channels.as_ref()) {
            let _ = channels.replies.send((writer, ToEngine::Resumed(Resumed::Ended(exit))));
        }
    }

    fn interpret(self: &Rc<Self>, interpret: &Interpret) -> Exit {
        let probe = Probe::on(Rc::clone(self), self.channels.is_some() || self.max_steps.is_some());
        if catch_unwind(AssertUnwindSafe(|| interpret(self.source.text(), &probe))).is_err() {
            self.budget.set(None);
            self.fail(PANIC_STATUS, fault_at(&self.source, 0, 0, PANIC_MESSAGE.into()));
        }
        self.flush();
        self.exit.take().unwrap_or(Exit::Code(0, None))
    }

    fn proceed(&self) -> Result<(), Halt> {
        if self.exit.borrow().is_some() { Err(Halt(())) } else { Ok(()) }
    }

    /// The first reason to halt is the one that counts.
    pub fn halt(&self, exit: Exit) -> Halt {
        self.exit.borrow_mut().get_or_insert(exit);
        Halt(())
    }

    pub fn is_recorded(&self) -> bool {
        self.channels.is_some()
    }

    #[inline]
    fn tell<T>(&self, what: impl FnOnce(&mut EventWriter) -> T) -> Option<T> {
        self.proceed().ok()?;
        self.writer.borrow_mut().as_deref_mut().map(what)
    }

    /// Tells the writer something, and stops there if the engine may want that.
    #[inline]
    pub fn record<T>(&self, what: impl FnOnce(&mut EventWriter) -> T) -> Option<T> {
        let (result, is_due) =
            self.tell(|writer| (what(writer), std::mem::take(&mut writer.stops.is_due)))?;
        if is_due {
            self.pause(Resumed::Stopped, None);
        }
        Some(result)
    }

    pub fn statement(&self, line: u32, column: u32, hook: Option<Hook>) -> Result<(), Halt> {
        self.proceed()?;
        if let Some(budget) = self.budget.get() {
            return self.spend(budget);
        }
        let steps = self.steps.replace(self.steps.get() + 1);
        if self.max_steps == Some(steps) {
            return Err(self.halt(Exit::Stopped(LimitReached::Steps(steps).to_string())));
        }
        let has_recovered = self.is_panicking.get() && !std::thread::panicking();
        let stepped = self.tell(|writer| {
            if has_recovered {
                self.is_panicking.set(false);
                writer.catch();
            }
            if let Some(limit) = &writer.overflow {
                return Err(self.halt(Exit::Stopped(limit.clone())));
            }
            writer.statement(line, column);
            Ok(std::mem::take(&mut writer.stops.is_due) || writer.recorder.full().is_some())
        });
        if stepped.transpose()? == Some(true) || steps == 0 || self.interrupt.is_raised() {
            self.pause(Resumed::Stopped, hook);
        } else if steps.is_multiple_of(STEPS_PER_LOOK) && self.resumed.get().elapsed() >= SLICE {
            self.pause(Resumed::Running, hook);
        }
        self.proceed()
    }

    fn spend(&self, budget: u64) -> Result<(), Halt> {
        if budget == 0 {
            return Err(self.halt(Exit::Stopped(format!("the expression was given up after {BUDGET} steps"))));
        }
        if self.interrupt.is_raised() {
            return Err(self.halt(Exit::Stopped("the expression was interrupted".into())));
        }
        self.budget.set(Some(budget - 1));
        Ok(())
    }

    pub fn close(&self, level_id: LevelId, result: Option<&Value>) {
        if std::thread::panicking() && !self.is_panicking.replace(true) {
            self.record(|writer| writer.throw(&Value::Symbol(PANIC_MESSAGE.into())));
        }
        if self.budget.get().is_some() {
            // A halt ends only the expression, so its calls must still end in the recording.
            if let Some(writer) = &mut *self.writer.borrow_mut() {
                writer.close(level_id, result);
            }
            return;
        }
        self.record(|writer| writer.close(level_id, result));
    }

    pub fn fail(&self, status: i32, failure: Diagnostic) -> Halt {
        let has_begun = self.steps.get() > 0 && self.budget.get().is_none();
        if has_begun && self.tell(|writer| writer.fail(&failure.message)).is_some() {
            self.pause(Resumed::Stopped, None);
        }
        self.halt(Exit::Code(status, Some(Box::new(failure))))
    }

    fn stream_failed(&self, error: StreamError) -> Halt {
        self.halt(match error {
            StreamError::NeedsInput => Exit::Stopped("the expression waits for input".into()),
            StreamError::OutputClosed => Exit::Code(0, None),
            other => Exit::Stopped(other.to_string()),
        })
    }

    fn flush(&self) {
        if let Err(error) = self.streams.borrow_mut().flush() {
            self.stream_failed(error);
        }
    }

    pub fn print(&self, text: &str) -> Result<(), Halt> {
        self.proceed()?;
        self.tell(|writer| writer.recorder.output(Stream::Stdout, text));
        self.streams.borrow_mut().write(text).map_err(|error| self.stream_failed(error))?;
        // With no engine there are no pauses, at which it would otherwise be passed on.
        if !self.is_recorded() {
            self.flush();
        }
        self.proceed()
    }

    pub fn read_line(&self) -> Result<Option<String>, Halt> {
        self.tell(|writer| writer.recorder.idle());
        while self.proceed().is_ok() && self.budget.get().is_none() && self.streams.borrow_mut().lacks_input()
        {
            self.pause(Resumed::NeedsInput, None);
        }
        self.proceed()?;
        self.streams.borrow_mut().read_line().map_err(|error| self.stream_failed(error))
    }

    /// Hands the writer to the engine, and waits to be resumed.
    #[cold]
    fn pause(&self, why: Resumed, mut hook: Option<Hook>) {
        let Some(channels) = &self.channels else { return };
        // An expression that the debugger evaluates does not stop.
        if self.budget.get().is_some() {
            return;
        }
        self.flush();
        let mut reply = ToEngine::Resumed(why);
        while let Some(writer) = self.writer.take() {
            let answer =
                channels.replies.send((writer, reply)).ok().and_then(|()| channels.orders.recv().ok());
            let Some((mut writer, order)) = answer else { break };
            match order {
                ToInterpreter::Resume(plan) => {
                    writer.stops.follow(*plan, writer.recorder.steps());
                    self.writer.replace(Some(writer));
                    return self.resumed.set(Instant::now());
                }
                ToInterpreter::Evaluate { depth, text } => {
                    let is_innermost = depth == writer.depth();
                    self.writer.replace(Some(writer));
                    reply = ToEngine::Evaluated(match &mut hook {
                        Some(hook) if is_innermost => self.evaluate(hook, &text),
                        Some(_) => Err("this interpreter runs code only in the innermost call".into()),
                        None => {
                            Err("this interpreter cannot run code here; it may at a statement's start".into())
                        }
                    });
                }
            }
        }
        self.halt(Exit::Stopped("the debugger was closed".into()));
    }

    fn evaluate(&self, hook: Hook, text: &str) -> Result<wavestep_model::Value, String> {
        let thrown = self.tell(|writer| writer.thrown.take()).flatten();
        self.budget.set(Some(BUDGET));
        let result = hook(text);
        self.budget.set(None);
        let halted = self.exit.take();
        self.tell(|writer| writer.thrown = thrown);
        match halted {
            Some(Exit::Code(_, Some(failure))) => Err(failure.message),
            Some(Exit::Code(..) | Exit::Unrecorded { .. }) => {
                Err("the expression tried to end the program".into())
            }
            Some(Exit::Stopped(reason)) => Err(reason),
            None => {
                result.map(|value| self.tell(|writer| writer.datum(&value).to_value()).unwrap_or_default())
            }
        }
    }
}

/// A fault at a line and a column, which count from 1. The column is in characters. Line 0 is unknown.
pub fn fault_at(source: &Arc<Source>, line: usize, column: usize, message: String) -> Diagnostic {
    if line == 0 {
        return Diagnostic::error(
            &Arc::new(Source { name: source.name.clone(), ..Source::default() }),
            0..0,
            message,
        );
    }
    let text = source.text();
    let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let before = text[line_start..].chars().take_while(|&c| c != '\n').take(column.saturating_sub(1));
    let start = line_start + before.map(char::len_utf8).sum::<usize>();
    Diagnostic::error(source, start..start, message)
}

/// A line or a column that no source could have is unknown.
#[inline]
pub fn narrow(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(0)
}

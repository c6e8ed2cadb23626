//! Subscriptions. They read a run's recording as it grows, so they work alike on every language.

use std::path::Path;
use std::sync::Arc;

use wavestep_engine::{Echo, Exit, Input, Launch, Plan, Resumed, Target, Temporary, has_extension};
use wavestep_expressions::{Expression, Names, Reader, Reads, ThreadDepth};
use wavestep_model::{ChangeKind, Ending, Event as Recorded, Value};
use wavestep_trace::{Replay, Trace};

use crate::{Error, ErrorKind, Language, languages};

/// Calls your functions for the events of a run: of your own language, of a built-in one, or in a recording.
///
/// The program is recorded into a temporary file, and your functions are called on your own thread, in the
/// order of the run, with the state as it was at each event. The program may be a little ahead of them.
///
/// ```
/// use wavestep::{EventKind, Tracer};
///
/// let mut writes = Vec::new();
/// let status = Tracer::new()
///     .on(EventKind::Write, |event| {
///         let line = event.line();
///         let value = event.value().unwrap_or_default();
///         writes.push(format!("{line}: {} = {value}", event.variable().unwrap_or_default()));
///     })
///     .run("examples/sum.calc")?;
/// assert_eq!(writes, ["1: a = 12", "2: b = 24"]);
/// assert_eq!(status, 0);
/// # Ok::<(), wavestep::Error>(())
/// ```
#[derive(Default)]
#[must_use = "nothing happens until `run` is called"]
pub struct Tracer<'a> {
    languages: Vec<Language>,
    subscribers: Vec<(EventKind, Subscriber<'a>)>,
    names: Option<Names>,
}

type Subscriber<'a> = Box<dyn FnMut(&mut Event<'_>) + 'a>;

/// What a [`Tracer`] can subscribe to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A statement is about to run.
    Line,
    /// A function was entered. A write follows for each parameter. The top-level code is the first call.
    Call,
    /// A function was left. The value is its result, if it has one. The place is that of its caller, which is
    /// where the run now is, but [`Event::function`] is the one that was left.
    Return,
    /// A variable was assigned this value.
    Write,
    /// An element, an entry or a field changed. The value is the whole list, map or object.
    Change,
    /// This value was thrown, or the program failed with this message.
    Exception,
}

impl<'a> Tracer<'a> {
    /// A tracer that knows the built-in languages and has no subscribers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a language of your own.
    ///
    /// ```
    /// use wavestep::{EventKind, Language, Tracer};
    ///
    /// // It takes the calculator's files, and does nothing on each line.
    /// let skim = Language::new("skim", "calc", |source, probe| {
    ///     (1..=source.lines().count()).try_for_each(|line| probe.statement(line, 1))
    /// });
    /// let mut lines = Vec::new();
    /// Tracer::new().language(skim).on(EventKind::Line, |event| lines.push(event.line())).run("examples/sum.calc")?;
    /// assert_eq!(lines, [1, 2, 3]);
    /// # Ok::<(), wavestep::Error>(())
    /// ```
    pub fn language(mut self, language: Language) -> Self {
        self.languages.push(language);
        self
    }

    /// Subscribes to one kind of event. Subscribers to the same kind are called in the order given.
    pub fn on(mut self, kind: EventKind, subscriber: impl FnMut(&mut Event<'_>) + 'a) -> Self {
        self.subscribers.push((kind, Box::new(subscriber)));
        self
    }

    /// Runs a program with this process's input and output, or plays a recording (`.wst`), and returns its
    /// exit status. A program that fails is no error: it has an [`EventKind::Exception`], and a status.
    pub fn run(mut self, path: impl AsRef<Path>) -> Result<i32, Error> {
        let path = path.as_ref();
        let damaged = |cause| Error::unusable(format!("cannot read {}: {cause}", path.display()));
        let languages = languages::with(std::mem::take(&mut self.languages));
        let (mut target, trace) = if has_extension(path, &["wst"]) {
            (None, Trace::open(path))
        } else {
            let mut target = Self::start(path, &languages)?;
            let trace = target.recorder().trace();
            (Some(target), trace)
        };
        let mut replay = Replay::new(trace.map_err(damaged)?);
        wavestep_engine::adopt_semantics(replay.trace(), &languages);
        loop {
            if self.play(&mut replay).map_err(damaged)? {
                return Err(Error::new(ErrorKind::Stopped, "a subscriber stopped the run"));
            }
            let Some(running) = target.as_mut() else { break };
            if !replay.trace().is_growing() {
                break;
            }
            let exit = match running.resume(&Plan::default()) {
                Ok(Resumed::Ended(exit)) => Some(exit),
                Ok(_) => running.recorder().full().map(|full| Exit::Stopped(full.to_string())),
                Err(error) => Some(Exit::Stopped(error.to_string())),
            };
            if let Some(exit) = exit {
                running
                    .recorder()
                    .close(exit.ending())
                    .map_err(|full| Error::new(ErrorKind::Stopped, full))?;
            }
            replay.follow(running.recorder()).map_err(damaged)?;
        }
        match replay.trace().ending() {
            Some(Ending::Exited { code, .. }) => Ok(*code),
            Some(Ending::Stopped { reason }) => Err(Error::new(ErrorKind::Stopped, reason)),
            None => {
                Err(Error::new(ErrorKind::Stopped, "the recording is incomplete: its file was cut short"))
            }
        }
    }

    fn start(
        path: &Path,
        languages: &[Box<dyn wavestep_engine::Language>],
    ) -> Result<Box<dyn Target>, Error> {
        let program = Some(path.into());
        let input = Input::Inherit;
        let launch = Launch { program, input, echo: Echo::Through, ..Launch::default() };
        let language = languages.iter().find(|language| language.accepts(&launch));
        let language =
            language.ok_or_else(|| Error::unusable(format!("no language takes {}", path.display())))?;
        language.start(&launch, Arc::new(Temporary::default())).map_err(Error::of_launch)
    }

    /// Plays all that has been recorded. Returns whether a subscriber asked to stop.
    fn play(&mut self, replay: &mut Replay) -> wavestep_trace::Result<bool> {
        while let Some(event) = replay.advance()? {
            let (kind, value) = match &event {
                _ if replay.is_editing() => continue,
                Recorded::Step(_) => (EventKind::Line, Value::Absent),
                Recorded::Call(_) | Recorded::Resume(_) => (EventKind::Call, Value::Absent),
                Recorded::Return(result) => (EventKind::Return, result.clone()),
                Recorded::Unwind | Recorded::Suspend => (EventKind::Return, Value::Absent),
                Recorded::Write(_, value) | Recorded::WriteAt(_, _, value) => {
                    (EventKind::Write, value.clone())
                }
                Recorded::Change(_, ChangeKind::Snapshot | ChangeKind::Reveal | ChangeKind::Unknown) => {
                    continue;
                }
                Recorded::Change(object, _) => (EventKind::Change, Value::Object(*object)),
                Recorded::Throw(exception) => (EventKind::Exception, exception.clone()),
                _ => continue,
            };
            let mut event =
                Event { kind, recorded: event, value, replay, names: &mut self.names, is_stopped: false };
            let subscribers = self.subscribers.iter_mut().filter(|(wanted, _)| *wanted == kind);
            subscribers.for_each(|(_, subscriber)| subscriber(&mut event));
            if event.is_stopped {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// One event of a run, and the program's state at it. A value is the text that the debugger shows, and is
/// worked out only if you ask for it.
///
/// ```
/// use wavestep::{ErrorKind, EventKind, Tracer};
///
/// let stopped = Tracer::new()
///     .on(EventKind::Line, |event| {
///         if event.evaluate("a + b").is_ok_and(|sum| sum == "36") {
///             assert_eq!((event.kind(), event.step()), (EventKind::Line, 2));
///             assert_eq!((event.file(), event.line()), ("examples/sum.calc", 3));
///             assert_eq!((event.thread(), event.function(), event.depth()), ("main", "<top>", 1));
///             event.stop();
///         }
///     })
///     .run("examples/sum.calc");
/// assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Stopped);
/// ```
pub struct Event<'a> {
    kind: EventKind,
    recorded: Recorded,
    value: Value,
    replay: &'a mut Replay,
    names: &'a mut Option<Names>,
    is_stopped: bool,
}

impl Event<'_> {
    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// The number of the latest step, from 0. `goto` takes it in a debugger.
    pub fn step(&self) -> u64 {
        self.replay.step().unwrap_or_default().0
    }

    /// The name of the thread.
    pub fn thread(&self) -> &str {
        &self.replay.current_thread().name
    }

    /// The name of the function that is running, or of the one that was just left. The top-level code is `<top>`.
    pub fn function(&self) -> &str {
        let left = (self.kind == EventKind::Return).then(|| self.replay.last_left());
        let function = left.or(self.frame().map(|frame| frame.function));
        function.map_or("", |function| &self.replay.catalog()[function].name)
    }

    /// The depth of that function's call, where the outermost is 1.
    pub fn depth(&self) -> usize {
        self.replay.current_thread().frames.len() + usize::from(self.kind == EventKind::Return)
    }

    /// The name of the file that the run is in.
    pub fn file(&self) -> &str {
        self.frame().map_or("", |frame| &self.replay.catalog().source_of(frame.function).name)
    }

    /// The line that the run is at, from 1, or 0 if that is unknown. Before a function's first statement it
    /// is the function's own.
    pub fn line(&self) -> usize {
        let catalog = self.replay.catalog();
        let line = |frame: &wavestep_trace::Frame| {
            frame.site.map_or(catalog[frame.function].line, |site| catalog[site].line)
        };
        self.frame().map_or(0, line) as usize
    }

    /// The name of the variable that an [`EventKind::Write`] assigned.
    pub fn variable(&self) -> Option<&str> {
        match self.recorded {
            Recorded::Write(id, _) | Recorded::WriteAt(_, id, _) => Some(&self.replay.catalog()[id].name),
            _ => None,
        }
    }

    /// The value that was assigned, returned, changed or thrown, such as `3`, `"text"` or `[3, 1, 2]`. There is
    /// none if the event has no value, or the value is unknown.
    pub fn value(&mut self) -> Option<String> {
        let value = Some(&self.value).filter(|value| !value.is_absent())?;
        Reader::new(self.replay, &mut Reads::default()).format_known(value).ok()?
    }

    /// The value of an expression over the variables that are visible here, in the language of breakpoint
    /// conditions. It never runs the program.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Error> {
        self.names.take_if(|names| !names.is_current(self.replay.catalog()));
        let names = self.names.get_or_insert_with(|| Names::new(self.replay.catalog()));
        let frame = ThreadDepth::innermost(self.replay);
        let reads = &mut Reads::default();
        let mut expression = Expression::parse(expression, names, self.replay).map_err(Error::unusable)?;
        let found = expression.evaluate(self.replay, frame, reads).map_err(Error::unusable)?;
        Reader::new(self.replay, reads).format(&found.value).map_err(Error::unusable)
    }

    /// Ends the program after this event. [`Tracer::run`] then gives [`ErrorKind::Stopped`].
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    fn frame(&self) -> Option<&wavestep_trace::Frame> {
        self.replay.current_thread().frames.last()
    }
}

impl std::fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} in {} at {}:{}", self.kind, self.function(), self.file(), self.line())
    }
}

impl std::fmt::Debug for Tracer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tracer").field("languages", &self.languages).finish_non_exhaustive()
    }
}

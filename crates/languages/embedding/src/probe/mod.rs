//! The calls that an interpreter makes.
//! Invariant: with the debugger off, each call that reports something is one test of a flag, inline.

mod file;
mod objects;
mod variables;

use std::ffi::OsString;
use std::fmt::Display;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use wavestep_engine::{Echo, Exit, Input, Launch};
use wavestep_model::SourceId;

pub use self::file::File;
pub use self::variables::Variable;
use crate::guards::Open;
use crate::run::{Run, fault_at, narrow};
use crate::writer::{EventWriter, LevelId};
use crate::{Call, Halt, Scope, Value};

/// What an interpreter tells about its run. A clone is the same probe.
///
/// Every value is given as a closure, which is called only when the run is recorded. Lines and columns count
/// from 1, and 0 is unknown.
///
/// ```
/// # fn main() -> Result<(), wavestep::Halt> {
/// let probe = wavestep::Probe::off();
/// probe.statement(1, 1)?;
/// probe.define("total", || -> i64 { unreachable!("nobody is watching") });
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Probe {
    is_followed: bool,
    run: Rc<Run>,
}

impl Probe {
    pub(crate) fn on(run: Rc<Run>, is_followed: bool) -> Self {
        Self { is_followed, run }
    }

    /// A probe with no debugger, for running the interpreter by itself, as in its own tests. It uses this
    /// process's standard input and output, and does not show failures.
    ///
    /// ```
    /// assert_eq!(wavestep::Probe::off().statement(1, 1), Ok(()));
    /// ```
    pub fn off() -> Self {
        let launch = Launch { input: Input::Inherit, echo: Echo::Through, ..Launch::default() };
        Self::on(
            Rc::new(Run::new(Arc::default(), &launch).expect("the standard streams need no opening")),
            false,
        )
    }

    /// Whether the run is recorded. Test it before work that only serves to report, such as a loop of calls.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// let mut items = vec![3, 1, 2];
    /// let handle = probe.list(|| items.clone());
    /// items.sort();
    /// if probe.is_recording() {
    ///     items.iter().enumerate().for_each(|(index, &item)| handle.put(index, || item));
    /// }
    /// ```
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.is_followed && self.run.is_recorded()
    }

    /// Runs `report` out of line, so that it costs the host's own code nothing.
    #[inline(always)]
    fn follow<T>(&self, unfollowed: T, report: impl FnOnce(&Rc<Run>) -> T) -> T {
        #[cold]
        #[inline(never)]
        fn aside<T>(run: &Rc<Run>, report: impl FnOnce(&Rc<Run>) -> T) -> T {
            report(run)
        }
        if self.is_followed { aside(&self.run, report) } else { unfollowed }
    }

    /// Works out a value and reports it, if the run is recorded.
    #[inline(always)]
    fn record<V, T>(
        &self,
        value: impl FnOnce() -> V,
        report: impl FnOnce(&mut EventWriter, V) -> T,
    ) -> Option<T> {
        if !self.is_followed {
            return None;
        }
        std::hint::cold_path();
        let value = self.run.is_recorded().then(value)?;
        self.follow(None, move |run| run.record(|writer| report(writer, value)))
    }

    #[inline(always)]
    fn open(&self, open: impl FnOnce(&mut EventWriter) -> LevelId) -> Open {
        self.follow(Open::NONE, move |run| {
            Open(ManuallyDrop::new(run.record(open).map(|level_id| Box::new((Rc::clone(run), level_id)))))
        })
    }

    /// A statement is about to run. This is one step, and a debugger that stops here waits inside the call.
    /// Report a loop's test each time that it runs.
    ///
    /// ```
    /// # fn main() -> Result<(), wavestep::Halt> {
    /// # let probe = wavestep::Probe::off();
    /// for i in 0..3 {
    ///     probe.statement(4, 1)?;
    ///     probe.set("i", || i);
    /// }
    /// # Ok(()) }
    /// ```
    #[inline(always)]
    pub fn statement(&self, line: usize, column: usize) -> Result<(), Halt> {
        self.follow(Ok(()), move |run| run.statement(narrow(line), narrow(column), None))
    }

    /// As [`Probe::statement`], with a hook that evaluates text in your language while the debugger is stopped
    /// here.
    ///
    /// `print` calls it with what wavestep cannot work out from the recording, such as a call of one of the
    /// program's functions, and `set x = 1` calls it with `x = 1`. The hook may use the probe. Its statements
    /// are not steps and are limited to ten million, and a failure ends only the expression.
    ///
    /// ```
    /// # fn main() -> Result<(), wavestep::Halt> {
    /// # let probe = wavestep::Probe::off();
    /// probe.statement_with(1, 1, |text| match text {
    ///     "answer()" => Ok(42),
    ///     _ => Err("there is no such function"),
    /// })?;
    /// # Ok(()) }
    /// ```
    #[inline(always)]
    pub fn statement_with<V: Into<Value>, E: Display>(
        &self,
        line: usize,
        column: usize,
        mut evaluate: impl FnMut(&str) -> Result<V, E>,
    ) -> Result<(), Halt> {
        self.follow(Ok(()), move |run| {
            let hook = &mut |text: &str| evaluate(text).map(Into::into).map_err(|error| error.to_string());
            run.statement(narrow(line), narrow(column), Some(hook))
        })
    }

    /// A function that is defined on this line is entered, until the guard is dropped. Define its parameters
    /// next. [`Call`] has an example.
    #[inline(always)]
    pub fn call(&self, name: &str, line: usize) -> Call {
        Call(self.open(move |writer| writer.call(name, SourceId(0), narrow(line))))
    }

    /// A block's scope is opened, until the guard is dropped. [`Scope`] has an example.
    #[inline(always)]
    pub fn scope(&self) -> Scope {
        Scope { _open: self.open(EventWriter::open_scope) }
    }

    /// Prints the program's output. Use it in place of `print!`: a debugger shows the text as its cursor
    /// passes, and `run` writes it to standard output.
    ///
    /// ```
    /// assert_eq!(wavestep::Probe::off().print("36\n"), Ok(()));
    /// ```
    pub fn print(&self, text: &str) -> Result<(), Halt> {
        self.run.print(text)
    }

    /// Reads a line of the program's input, without its line end. There is none when the input is used up.
    /// Use it in place of standard input, which a debugger needs for its commands.
    ///
    /// ```
    /// fn ask(probe: &wavestep::Probe) -> Result<String, wavestep::Halt> {
    ///     probe.print("name? ")?;
    ///     Ok(probe.read_line()?.unwrap_or_default())
    /// }
    /// ```
    pub fn read_line(&self) -> Result<Option<String>, Halt> {
        self.run.read_line()
    }

    /// The program's arguments: those after `--` on the command line.
    ///
    /// ```
    /// assert!(wavestep::Probe::off().arguments().is_empty());
    /// ```
    pub fn arguments(&self) -> &[OsString] {
        &self.run.arguments
    }

    /// The program threw an exception that it may yet catch. Follow it with [`Probe::catch`], or with
    /// [`Probe::fail`] if nothing does.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// let call = probe.call("risky", 1);
    /// probe.throw(|| "out of stock");
    /// drop(call); // left by the exception
    /// probe.catch();
    /// ```
    #[inline(always)]
    pub fn throw<V: Into<Value>>(&self, exception: impl FnOnce() -> V) {
        self.record(|| exception().into(), |writer, exception| writer.throw(&exception));
    }

    /// The program caught the exception that [`Probe::throw`] reported.
    #[inline(always)]
    pub fn catch(&self) {
        self.record(|| (), |writer, ()| writer.catch());
    }

    /// The program has failed, at this place in its main file, and ends with status 1. wavestep shows the
    /// message with the line. A debugger stops here first, or at the throw that nothing caught. Before the
    /// first statement, this is how to report a syntax error.
    ///
    /// Call it where the failure happens. If your errors travel up to one handler first, call [`Probe::throw`]
    /// where each is made, or the debugger stops only once their calls have ended.
    ///
    /// ```
    /// # use wavestep::{Halt, Probe};
    /// fn divide(probe: &Probe, a: i64, b: i64) -> Result<i64, Halt> {
    ///     a.checked_div(b).ok_or_else(|| probe.fail(3, 7, "division by zero"))
    /// }
    /// assert!(divide(&Probe::off(), 1, 0).is_err());
    /// ```
    #[cold]
    pub fn fail(&self, line: usize, column: usize, message: impl Display) -> Halt {
        self.run.fail(1, fault_at(&self.run.source, line, column, message.to_string()))
    }

    /// The program ends itself with this status.
    ///
    /// ```
    /// let quit = wavestep::Language::new("quit", "quit", |_, probe| Err(probe.exit(3)));
    /// ```
    pub fn exit(&self, status: i32) -> Halt {
        self.run.halt(Exit::Code(status, None))
    }
}

opaque_debug!(Probe);

//! Turns what a command was given into a program, a recording or a session.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use wavestep_engine::thread_states::final_deadlocks;
use wavestep_engine::{
    Echo, Exit, Input, Interrupt, Language, Launch, Notices, Purpose, Recordings, Session, Temporary,
    TypedInput, adopt_semantics, close_recording, has_extension, run_to_end,
};
use wavestep_files::Inputs;
use wavestep_model::Ending;
use wavestep_process::signals::{self, Cleanup};
use wavestep_trace::Trace;

use super::failure::{Failure, Result, Status, note, show_diagnostics};
use super::program::{DefaultLimits, ProgramOptions, SourceOptions};
use super::progress::ProgressLine;

/// The flags of languages that leave something out of a recording.
const NARROWING_FLAGS: [&str; 3] = ["include", "exclude", "start-at"];

pub struct Context {
    pub languages: Vec<Box<dyn Language>>,
    /// Raised by Ctrl-C, and by any signal to end.
    pub interrupt: Interrupt,
    /// Raised only by a signal to end, and never cleared.
    pub quit: Interrupt,
    flags: BTreeMap<String, Vec<String>>,
}

pub fn is_recording(path: &Path) -> bool {
    has_extension(path, &["wst"])
}

/// How a program ended that ran no recorded step, where its target has not said why. It may be merely empty.
fn without_steps(code: i32, launch: &Launch) -> Exit {
    let narrowing = NARROWING_FLAGS.into_iter().find_map(|flag| Some((flag, launch.flag(flag).last()?)));
    let cause = match narrowing {
        _ if code != 0 => {
            format!("the program ended with status {code} before its first step; see what it wrote")
        }
        Some((flag, value)) => format!("--{flag} {value} leaves out all that ran"),
        None => return Exit::Code(code, None),
    };
    Exit::Unrecorded { code, cause }
}

impl Context {
    pub fn new(languages: Vec<Box<dyn Language>>, flags: BTreeMap<String, Vec<String>>) -> Self {
        let interrupt = Interrupt::default();
        let quit = Interrupt::default();
        signals::watch(interrupt.clone(), quit.clone());
        Self { languages, interrupt, quit, flags }
    }

    /// A launch with this process's own input and output.
    pub fn launch(&self, program: Option<&Path>, options: &ProgramOptions) -> Launch {
        Launch {
            program: program.map(Path::to_owned),
            arguments: options.arguments.clone(),
            encoding: options.encoding.clone(),
            input: options.stdin.clone().map_or(Input::Inherit, Input::File),
            echo: Echo::Through,
            purpose: Purpose::Record,
            max_steps: options.max_steps,
            step_into: options.step_into.clone(),
            test: options.test.clone(),
            line: None,
            flags: self.flags.clone(),
            interrupt: self.interrupt.clone(),
            notices: Notices::to(|text| note(text)),
        }
    }

    /// A launch for a command that only reads the program.
    pub fn reading(&self, file: &Path, source: &SourceOptions) -> Launch {
        Launch { encoding: source.encoding.clone(), ..self.launch(Some(file), &ProgramOptions::default()) }
    }

    pub fn language(&self, launch: &Launch) -> Result<&dyn Language> {
        Ok(&*self.languages[self.place_of_language(launch)?])
    }

    pub fn place_of_language(&self, launch: &Launch) -> Result<usize> {
        let Some(place) = self.languages.iter().position(|language| language.accepts(launch)) else {
            return Err(self.why_no_language(launch).into());
        };
        let language = &self.languages[place];
        match launch.flags.keys().find(|&given| !language.flags().iter().any(|flag| flag.name == given)) {
            Some(flag) => Err(format!("--{flag} does not apply to {}", language.name()).into()),
            None => Ok(place),
        }
    }

    fn why_no_language(&self, launch: &Launch) -> String {
        let mut known: Vec<String> = self
            .languages
            .iter()
            .flat_map(|language| language.extensions())
            .map(|known| format!(".{known}"))
            .collect();
        known.sort();
        known.dedup();
        match &launch.program {
            None => format!(
                "name a program to run: a file that ends in {}, or a command after `--`",
                known.join(", ")
            ),
            Some(path) if is_recording(path) => {
                format!("{} is a recording, and this command needs a program", path.display())
            }
            Some(path) if !path.exists() => format!("there is no file {}", path.display()),
            Some(path) if path.is_dir() => format!("{} is a folder; name a program in it", path.display()),
            Some(path) => format!(
                "cannot tell what {} is; a program ends in {}, and a recording in .wst",
                path.display(),
                known.join(", ")
            ),
        }
    }

    /// The files that a run reads.
    pub fn inputs(&self, launch: &Launch) -> Inputs {
        match self.languages.iter().find(|language| language.accepts(launch)) {
            Some(language) => language.inputs(launch),
            None => launch.named_files(&[]),
        }
    }

    /// Runs a program with a progress line until it ends or is ended, and closes its recording.
    pub fn record(&self, launch: &Launch, recordings: Arc<dyn Recordings>) -> Result<(Trace, Exit)> {
        let mut target = self.language(launch)?.start(launch, recordings)?;
        let progress = ProgressLine::start(target.recorder().progress());
        let outcome = run_to_end(&mut *target, &self.interrupt);
        // From here on a signal has been answered, however long the disk or the program's hooks take.
        let _cleanup = Cleanup::begin();
        let exit = close_recording(&mut *target, outcome);
        drop(progress);
        let trace = target.recorder().trace().inspect(|trace| adopt_semantics(trace, &self.languages));
        drop(target);
        if let Ok(trace) = &trace {
            for deadlock in final_deadlocks(trace).unwrap_or_default() {
                note(format!("the recording ends in a deadlock: {}", deadlock.text));
            }
        }
        match (exit, trace) {
            // A process that died or hung has failed, and its steps until then are still worth having.
            (Err(lost), Ok(trace)) if trace.steps() > 0 && trace.ending().is_some() => {
                Failure::from(lost).report();
                Ok((trace, Exit::Code(Status::NEGATIVE.0, None)))
            }
            (Ok(Exit::Code(code, None)), Ok(trace)) if trace.steps() == 0 => {
                Ok((trace, without_steps(code, launch)))
            }
            (exit, trace) => {
                let exit = exit?;
                Ok((trace?, exit))
            }
        }
    }

    /// Says how a program ended, unless it ended well, and gives the status to pass on.
    pub fn conclude(&self, exit: &Exit, stopped: &str) -> Status {
        let was_interrupted = self.interrupt.is_raised();
        self.interrupt.clear();
        match exit {
            Exit::Code(code, failure) => {
                show_diagnostics(failure.as_deref());
                Status(*code)
            }
            Exit::Unrecorded { .. } if was_interrupted => Status::INTERRUPTED,
            Exit::Unrecorded { code, cause } => {
                Failure::Message(format!("nothing was recorded: {cause}")).report();
                if *code == 0 { Status::UNUSABLE } else { Status(*code) }
            }
            Exit::Stopped(reason) => {
                note(format!("{stopped}: {reason}"));
                if was_interrupted { Status::INTERRUPTED } else { Status::LIMIT }
            }
        }
    }

    /// A recording as it is, or a program recorded now, with its output sent to standard error.
    pub fn trace(&self, run: Option<&Path>, options: &ProgramOptions) -> Result<Trace> {
        if let Some(path) = run.filter(|path| is_recording(path)) {
            if options.test.is_some() {
                note(format!("this command takes the whole of {}, whatever --test names", path.display()));
            }
            return self.open(path);
        }
        let launch = Launch { echo: Echo::ToStderr, ..self.launch(run, options) };
        let (trace, exit) =
            self.record(&launch, Arc::new(Temporary(options.limits(DefaultLimits::PASSING))))?;
        if self.quit.is_raised() {
            return Err(Failure::Interrupted);
        }
        if let Exit::Unrecorded { cause, .. } = exit {
            return Err(format!("nothing was recorded: {cause}").into());
        }
        let status = self.conclude(&exit, "this is only the start of the run");
        if trace.steps() == 0 && status != Status::SUCCESS {
            return Err(if status == Status::INTERRUPTED {
                Failure::Interrupted
            } else {
                "nothing was recorded: the program ended before its first step".to_owned().into()
            });
        }
        Ok(trace)
    }

    /// Refuses the flags that would narrow a run as it is recorded, where they cannot, so that no file holds more
    /// than the user meant it to.
    pub fn refuse_ignored_narrowing(&self, run: Option<&Path>, options: &ProgramOptions) -> Result<()> {
        let Some(path) = run.filter(|path| is_recording(path)) else { return Ok(()) };
        let limits = [("max-steps", options.max_steps), ("max-size", options.max_size)];
        let mut given: Vec<&str> =
            limits.iter().filter(|(_, limit)| limit.is_some()).map(|(flag, _)| *flag).collect();
        given.extend(self.flags.keys().map(String::as_str).filter(|flag| NARROWING_FLAGS.contains(flag)));
        match given.first() {
            Some(flag) => Err(format!(
                "--{flag} narrows a run as it is recorded, and {} is recorded already",
                path.display()
            )
            .into()),
            None => Ok(()),
        }
    }

    /// A session on a recording, or on a program that has not begun.
    pub fn session(&self, run: Option<&Path>, options: &ProgramOptions, purpose: Purpose) -> Result<Session> {
        self.open_session(&self.session_launch(run, options, purpose), options)
    }

    /// A launch whose input and output go through a debugger.
    pub fn session_launch(&self, run: Option<&Path>, options: &ProgramOptions, purpose: Purpose) -> Launch {
        let input = options.stdin.clone().map_or_else(|| Input::Typed(TypedInput::default()), Input::File);
        Launch { echo: Echo::Off, input, purpose, ..self.launch(run, options) }
    }

    pub fn open_session(&self, launch: &Launch, options: &ProgramOptions) -> Result<Session> {
        if let Some(path) = launch.program.as_deref().filter(|path| is_recording(path)) {
            return Ok(Session::recorded(self.open(path)?, launch).knowing(&self.languages));
        }
        let target = self
            .language(launch)?
            .start(launch, Arc::new(Temporary(options.limits(DefaultLimits::SESSION))))?;
        Ok(Session::live(target, launch)?.knowing(&self.languages).reading(self.inputs(launch)))
    }

    pub fn open(&self, path: &Path) -> Result<Trace> {
        super::memory::watch()?;
        let trace = Trace::open(path)
            .map_err(|error| Failure::Message(format!("cannot open {}: {error}", path.display())))?;
        adopt_semantics(&trace, &self.languages);
        self.flags
            .keys()
            .for_each(|flag| note(format!("--{flag} does not apply to the recording {}", path.display())));
        if let Some(cut) = trace.cut() {
            note(format!(
                "{} starts in mid-run: its step 0 is step {} of the run",
                path.display(),
                cut.steps
            ));
        }
        match trace.ending() {
            None => note(format!(
                "{} is incomplete: it was cut short after {} steps",
                path.display(),
                trace.steps()
            )),
            Some(Ending::Stopped { reason }) => {
                let part = if trace.cut().is_some() { "middle" } else { "start" };
                note(format!("{} holds only the {part} of its run: {reason}", path.display()))
            }
            Some(Ending::Exited { .. }) => {}
        }
        Ok(trace)
    }
}

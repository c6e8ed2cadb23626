//! A host's interpreter, as one more of the languages that the commands know.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::JoinHandle;

use wavestep_engine::{Exit, Launch, LaunchError, Purpose, Recordings, SLICE, Target};
use wavestep_expressions::{CandidateArithmetic, Semantics};
use wavestep_model::{Catalog, Diagnostic, ParseTree, Source};
use wavestep_trace::Header;

use crate::arithmetic::dialect;
use crate::run::Run;
use crate::target::EmbeddedTarget;
use crate::writer::EventWriter;
use crate::{Arithmetic, Halt, Probe, Tree};

/// A tree-walker recurses as deeply as its program does. Only what is used takes memory.
const STACK_BYTES: usize = 256 << 20;

pub type Interpret = dyn Fn(&str, &Probe) -> Result<(), Halt> + Send + Sync;
type Parse = dyn Fn(&str, &mut Tree) + Send + Sync;

/// Your interpreter, ready to be handed to `wavestep::main`.
///
/// ```
/// use wavestep::{Halt, Language, Probe};
///
/// fn interpret(source: &str, probe: &Probe) -> Result<(), Halt> {
///     for (line, text) in (1..).zip(source.lines()) {
///         probe.statement(line, 1)?;
///         probe.set("length", || text.len());
///     }
///     Ok(())
/// }
///
/// let language = Language::new("lengths", "txt", interpret);
/// ```
#[derive(Clone)]
pub struct Language {
    name: String,
    extension: String,
    interpret: Arc<Interpret>,
    parse: Option<Arc<Parse>>,
    arithmetic: Option<wavestep_model::Arithmetic>,
}

impl Language {
    /// A language whose programs are the files that end in `extension`.
    ///
    /// `interpret` is called once for each run, with the program's text, in which every line ends in `\n`.
    /// It runs on a thread of its own with a stack of 256 MiB, and whatever it makes stays on that thread, so
    /// none of its state need be `Send`.
    ///
    /// ```
    /// let echo = wavestep::Language::new("echo", "echo", |source, probe| {
    ///     let shared = std::rc::Rc::new(source.to_uppercase());
    ///     probe.statement(1, 1)?;
    ///     probe.print(&shared)
    /// });
    /// ```
    pub fn new(
        name: &str,
        extension: &str,
        interpret: impl Fn(&str, &Probe) -> Result<(), Halt> + Send + Sync + 'static,
    ) -> Self {
        let extension = extension.trim_start_matches('.').into();
        Self { name: name.into(), extension, interpret: Arc::new(interpret), parse: None, arithmetic: None }
    }

    /// Gives the language the `tree` and `check` commands. `parse` describes a program's text to a [`Tree`].
    ///
    /// ```
    /// let words = wavestep::Language::new("words", "txt", |_, _| Ok(())).with_parser(|source, tree| {
    ///     tree.open("text", None, 1, 1);
    ///     (1..).zip(source.lines()).for_each(|(line, text)| tree.token(text, line, 1));
    ///     tree.close();
    /// });
    /// ```
    #[must_use]
    pub fn with_parser(self, parse: impl Fn(&str, &mut Tree) + Send + Sync + 'static) -> Self {
        Self { parse: Some(Arc::new(parse)), ..self }
    }

    /// Has expressions compute as the language does. Its recordings carry this, so any wavestep follows it.
    ///
    /// ```
    /// use wavestep::{Arithmetic, Division, Language};
    ///
    /// let halves = Arithmetic::new().division(Division::Float);
    /// let language = Language::new("halves", "half", |_, _| Ok(())).with_arithmetic(halves);
    /// ```
    #[must_use]
    pub fn with_arithmetic(self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic: Some(arithmetic.0), ..self }
    }
}

impl std::fmt::Debug for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Language").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The language as the engine knows one.
pub fn for_engine(language: Language) -> Box<dyn wavestep_engine::Language> {
    // The engine borrows a slice of extensions, and a process has only a few languages.
    let extensions = [&*language.extension.clone().leak()];
    Box::new(Adapter { language, extensions })
}

struct Adapter {
    language: Language,
    extensions: [&'static str; 1],
}

pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>, LaunchError> {
    let thread = std::thread::Builder::new().name("interpreter".into()).stack_size(STACK_BYTES);
    thread
        .spawn(work)
        .map_err(|cause| LaunchError::Unusable(format!("cannot start the interpreter: {cause}")))
}

fn read(path: Option<&Path>, launch: &Launch) -> Result<Arc<Source>, LaunchError> {
    let path = path.ok_or_else(|| LaunchError::Unusable("name a program's file".into()))?;
    Ok(Arc::new(Source::read(path, launch.encoding.as_deref())?))
}

impl Adapter {
    fn parse(&self, source: &Arc<Source>) -> Result<Tree, LaunchError> {
        let name = &self.language.name;
        let no_parser = || {
            LaunchError::Unusable(format!(
                "this needs a parse tree, and {name} gives none; its author can add one with `Language::with_parser`"
            ))
        };
        let parse = self.language.parse.clone().ok_or_else(no_parser)?;
        let source = Arc::clone(source);
        let parser = spawn(move || {
            let mut tree = Tree::new(Arc::clone(&source));
            parse(source.text(), &mut tree);
            tree
        })?;
        parser.join().map_err(|_| LaunchError::Unusable("the parser panicked".into()))
    }
}

impl wavestep_engine::Language for Adapter {
    fn name(&self) -> &str {
        &self.language.name
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }

    /// The interpreter looks at nothing as it runs, so it is this thread that notices Ctrl-C.
    fn run(&self, launch: &Launch) -> Result<Exit, LaunchError> {
        let source = read(launch.program.as_deref(), launch)?;
        let interpret = self.language.interpret.clone();
        let (report, ended) = channel();
        let own = launch.clone();
        spawn(move || report.send(Run::new(source, &own).map(|run| run.alone(&*interpret))).is_ok())?;
        loop {
            match ended.recv_timeout(SLICE) {
                Ok(exit) => return exit,
                Err(RecvTimeoutError::Timeout) if !launch.interrupt.is_raised() => {}
                Err(_) => return Ok(Exit::Stopped("it was interrupted".into())),
            }
        }
    }

    fn start(
        &self,
        launch: &Launch,
        recordings: Arc<dyn Recordings>,
    ) -> Result<Box<dyn Target>, LaunchError> {
        let source = read(launch.program.as_deref(), launch)?;
        let statements = if self.checks_folders() { self.parse(&source)?.statements } else { Vec::new() };
        if launch.purpose == Purpose::DebugWithoutRecording {
            launch.notices.show(&format!("{} is always recorded, so --no-record does nothing", self.name()));
        }
        let dialect = dialect(self.name(), self.language.arithmetic, &statements);
        let mut recorder =
            recordings.open(&Header { program: launch.title(), dialect, ..Header::default() })?;
        recorder.keep_time();
        let mut writer = EventWriter::new(recorder, Source::clone(&source), &statements);
        writer.stops.announces = launch.purpose != Purpose::Record;
        Ok(Box::new(EmbeddedTarget::start(Arc::clone(&self.language.interpret), source, writer, launch)?))
    }

    /// A recording that was made before the language declared its arithmetic follows it too.
    fn semantics(&self, header: &Header) -> Option<Arc<dyn Semantics>> {
        let declared = self.language.arithmetic?;
        if header.dialect.language != self.name() || header.dialect.arithmetic.is_some() {
            return None;
        }
        Some(Arc::new(CandidateArithmetic(move |_: &Catalog| vec![declared])))
    }

    fn checks_folders(&self) -> bool {
        self.language.parse.is_some()
    }

    fn check(&self, paths: &[PathBuf], launch: &Launch) -> Result<Vec<Diagnostic>, LaunchError> {
        let mut faults = Vec::new();
        for path in paths {
            faults.extend(self.parse(&read(Some(path), launch)?)?.faults);
        }
        Ok(faults)
    }

    fn parse_tree(&self, launch: &Launch) -> Result<(ParseTree, Vec<Diagnostic>), LaunchError> {
        let Tree { nodes, faults, .. } = self.parse(&read(launch.program.as_deref(), launch)?)?;
        Ok((ParseTree { nodes }, faults))
    }
}

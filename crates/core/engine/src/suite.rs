//! A language's tests, as the `test` command sees them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use wavestep_files::Inputs;
use wavestep_model::Diagnostic;

use crate::{Launch, LaunchError, Recordings, Target};

pub trait Tester {
    /// Compiles the project around these files or folders.
    fn load(&self, paths: &[PathBuf], launch: &Launch) -> Result<Box<dyn Suite>, LaunchError>;

    /// Every file that loading and running would read, which no output may replace.
    fn inputs(&self, paths: &[PathBuf], launch: &Launch) -> Inputs;

    /// The project's own files, a change to which calls for another run.
    fn files(&self, paths: &[PathBuf]) -> Vec<PathBuf>;
}

pub trait Suite {
    fn diagnostics(&self) -> &[Diagnostic];

    /// The tests in the paths that it was loaded from.
    fn cases(&self) -> Vec<Case>;

    /// Reports each in order, until the launch is interrupted or `report` returns false. The coverage is
    /// empty unless it was asked for.
    fn run(
        &self,
        cases: &[Case],
        options: Options,
        report: &mut dyn FnMut(&Case, Verdict) -> bool,
    ) -> Result<Vec<Coverage>, LaunchError>;

    /// Makes a test ready to be recorded, unless it does not compile.
    fn start(&self, case: &Case, recordings: &dyn Recordings)
    -> Result<Option<Box<dyn Target>>, LaunchError>;
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The suite's own number for it.
    pub id: usize,
    /// `Class.method`, or the name of a class that does not parse.
    pub name: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many tests run at once. The default is one for each core.
    pub jobs: Option<usize>,
    pub measures_coverage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    Fail,
    Unsupported,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    pub time: Duration,
    /// These two are empty for a pass.
    pub message: String,
    pub stack: String,
    pub output: String,
}

pub struct Coverage {
    pub name: String,
    pub file: String,
    /// Each line on which a statement starts, and how often its most frequent one ran.
    pub lines: BTreeMap<u32, u64>,
}

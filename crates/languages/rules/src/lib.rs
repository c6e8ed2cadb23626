//! The rule language, as `docs/rules.md` defines it: parsed by ANTLR, checked here, and run by the VM.

mod accessors;
mod check;
mod embedding;
mod rebuilt;
mod runtime;
mod semantics;
mod syntax;
mod types;

mod generated {
    pub mod rules_lexer;
    pub mod rules_parser;
}

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wavestep_engine::{Exit, Language, Launch, LaunchError, Recordings, Target};
use wavestep_expressions::Semantics;
use wavestep_model::{Diagnostic, ParseTree, Source};
use wavestep_trace::Header;
pub use wavestep_vm::Limits;
use wavestep_vm::{Machine, Program};

use crate::check::Names;
pub use crate::embedding::{Embedding, HostFunction};
use crate::runtime::RulesRuntime;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub limits: Limits,
}

impl Language for Rules {
    fn name(&self) -> &str {
        "the rule language"
    }

    fn extensions(&self) -> &[&str] {
        &["rules"]
    }

    fn run(&self, launch: &Launch) -> Result<Exit, LaunchError> {
        Ok(self.load(launch)?.run(launch))
    }

    fn start(
        &self,
        launch: &Launch,
        recordings: Arc<dyn Recordings>,
    ) -> Result<Box<dyn Target>, LaunchError> {
        self.load(launch)?.debug(launch, &*recordings)
    }

    fn semantics(&self, header: &Header) -> Option<Arc<dyn Semantics>> {
        (header.dialect.language == "rules").then(|| Arc::<semantics::RulesSemantics>::default() as _)
    }

    fn check(&self, paths: &[PathBuf], launch: &Launch) -> Result<Vec<Diagnostic>, LaunchError> {
        let mut diagnostics = Vec::new();
        for path in paths {
            diagnostics.extend(compile(&read(path, launch)?).err().unwrap_or_default());
        }
        Ok(diagnostics)
    }

    fn parse_tree(&self, launch: &Launch) -> Result<(ParseTree, Vec<Diagnostic>), LaunchError> {
        syntax::tree(&read_program(launch)?).map_err(|fatal| LaunchError::Diagnostics(vec![*fatal]))
    }

    fn disassemble(&self, launch: &Launch) -> Result<String, LaunchError> {
        let (program, runtime) = compile(&read_program(launch)?).map_err(LaunchError::Diagnostics)?;
        Ok(program.disassemble(&runtime))
    }
}

impl Rules {
    fn load(&self, launch: &Launch) -> Result<Machine, LaunchError> {
        let (program, runtime) = compile(&read_program(launch)?).map_err(LaunchError::Diagnostics)?;
        Machine::new(program, Box::new(runtime), self.limits, launch)
    }
}

fn read_program(launch: &Launch) -> Result<Arc<Source>, LaunchError> {
    let path = launch.program.as_deref();
    read(path.ok_or_else(|| LaunchError::Unusable("name a .rules file".into()))?, launch)
}

fn read(path: &Path, launch: &Launch) -> Result<Arc<Source>, LaunchError> {
    Ok(Arc::new(Source::read(path, launch.encoding.as_deref())?))
}

fn compile(source: &Arc<Source>) -> Result<(Program, RulesRuntime), Vec<Diagnostic>> {
    let (unit, names) = check::program(source, Names::default())?;
    Ok((Program::compile(unit).map_err(|too_large| vec![*too_large])?, RulesRuntime::new(names)))
}

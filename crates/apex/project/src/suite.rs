//! A project's tests, as the `test` command sees them.

use std::path::PathBuf;

use wavestep_engine::suite::{self, Case, Coverage, Suite, Tester, Verdict};
use wavestep_engine::{Launch, LaunchError, Recordings, Target};
use wavestep_files::Inputs;
use wavestep_model::Diagnostic;

use crate::{Apex, Build, Options, Project, Test};

struct Tests {
    build: Build,
    options: Options,
}

impl Tester for Apex {
    fn load(&self, paths: &[PathBuf], launch: &Launch) -> Result<Box<dyn Suite>, LaunchError> {
        if let Some(flag) = ["method", "save-data"].into_iter().find(|flag| !launch.flag(flag).is_empty()) {
            return Err(LaunchError::Unusable(format!(
                "--{flag} is for `run`, and does not apply to `test`"
            )));
        }
        let build = Build::new(&Project::find(paths)?.with_flags(launch)?, None, launch.encoding.as_deref())?;
        Ok(Box::new(Tests { build, options: Options::of(launch)? }))
    }

    fn inputs(&self, paths: &[PathBuf], launch: &Launch) -> Inputs {
        crate::inputs::all(paths, launch)
    }

    fn files(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        Project::find(paths).into_iter().flat_map(|project| project.files).collect()
    }
}

impl Suite for Tests {
    fn diagnostics(&self) -> &[Diagnostic] {
        &self.build.diagnostics
    }

    fn cases(&self) -> Vec<Case> {
        let case = |(id, test): (usize, &Test)| Case {
            id,
            name: test.name.clone(),
            file: test.file.clone(),
            line: test.line,
        };
        self.build.tests.iter().enumerate().map(case).collect()
    }

    fn run(
        &self,
        cases: &[Case],
        asked: suite::Options,
        report: &mut dyn FnMut(&Case, Verdict) -> bool,
    ) -> Result<Vec<Coverage>, LaunchError> {
        let tests: Vec<Test> = cases.iter().map(|case| self.build.tests[case.id].clone()).collect();
        let options =
            Options { jobs: asked.jobs, counts_steps: asked.measures_coverage, ..self.options.clone() };
        let mut cases = cases.iter();
        let report_next = |_: &Test, verdict| cases.next().is_some_and(|case| report(case, verdict));
        Ok(self.build.coverage(&self.build.run_tests(&tests, &options, report_next)?))
    }

    fn start(
        &self,
        case: &Case,
        recordings: &dyn Recordings,
    ) -> Result<Option<Box<dyn Target>>, LaunchError> {
        let test = &self.build.tests[case.id];
        self.build.can_run(test).then(|| self.build.debug(test, &self.options, recordings)).transpose()
    }
}

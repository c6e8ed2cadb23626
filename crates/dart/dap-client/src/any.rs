//! Starts whichever adapter `--adapter` names.

use std::process::Command;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use wavestep_engine::{Exit, Flag, Language, Launch, LaunchError, Need, Recordings, Target, has_extension};
use wavestep_expressions::Semantics;
use wavestep_model::{Dialect, Source};
use wavestep_trace::Header;

use crate::integers::UnknownLanguage;
use crate::plain::{Plain, absolute};
use crate::target::{Debuggee, Setup};
use crate::{START_AT, debugpy};

pub struct AnyAdapter;

const ADAPTER: Flag = Flag {
    name: "adapter",
    value: Some("COMMAND"),
    help: "Debug through this Debug Adapter Protocol server, such as 'python3 -m debugpy.adapter'",
};
const LAUNCH: Flag = Flag {
    name: "launch",
    value: Some("JSON"),
    help: "The adapter's launch configuration, or the .json file that has it",
};

impl Language for AnyAdapter {
    fn name(&self) -> &str {
        "a debug adapter"
    }

    fn extensions(&self) -> &[&str] {
        &[]
    }

    fn accepts(&self, launch: &Launch) -> bool {
        !launch.flag(ADAPTER.name).is_empty() || !launch.flag(LAUNCH.name).is_empty()
    }

    fn flags(&self) -> &[Flag] {
        &[ADAPTER, LAUNCH, START_AT]
    }

    fn needs(&self) -> &[Need] {
        &[debugpy::NEED]
    }

    fn semantics(&self, header: &Header) -> Option<Arc<dyn Semantics>> {
        if header.dialect == unknown_dialect() {
            return Some(Arc::new(UnknownLanguage));
        }
        wavestep_python_semantics::semantics(&header.dialect)
    }

    fn run(&self, launch: &Launch) -> Result<Exit, LaunchError> {
        Debuggee::run_freely(setup(launch)?, launch)
    }

    fn start(
        &self,
        launch: &Launch,
        recordings: Arc<dyn Recordings>,
    ) -> Result<Box<dyn Target>, LaunchError> {
        Ok(Box::new(Debuggee::start(setup(launch)?, launch, &*recordings)?))
    }
}

fn unknown_dialect() -> Dialect {
    Dialect {
        language: "adapter".into(),
        receiver: Some("this".into()),
        lacks_identity: true,
        ..Dialect::default()
    }
}

fn setup(launch: &Launch) -> Result<Setup, LaunchError> {
    let unusable = |why: String| LaunchError::Unusable(why);
    let line = launch
        .flag(ADAPTER.name)
        .last()
        .ok_or_else(|| unusable("--launch needs --adapter 'COMMAND'".into()))?;
    // On Windows a backslash is part of a path, and no escape.
    let words =
        shlex::split(&if cfg!(windows) { line.replace('\\', "/") } else { line.clone() }).unwrap_or_default();
    let (name, arguments) =
        words.split_first().ok_or_else(|| unusable("--adapter is empty, or lacks a closing quote".into()))?;
    let mut adapter =
        Command::new(which::which(name).map_err(|_| unusable(format!("cannot find the command `{name}`")))?);
    adapter.args(arguments);
    let text = match launch.flag(LAUNCH.name).last() {
        Some(file) if has_extension(file.as_ref(), &["json"]) => {
            Source::read(file.as_ref(), None)?.text().to_owned()
        }
        given => given.cloned().unwrap_or("{}".into()),
    };
    let given: serde_json::Map<String, Json> = serde_json::from_str(&text)
        .map_err(|fault| unusable(format!("--launch is not a JSON object: {fault}")))?;
    let mut configuration =
        json!({"stopOnEntry": true, "cwd": std::env::current_dir().unwrap_or_default().to_string_lossy()});
    if let Some(program) = &launch.program {
        std::fs::metadata(program)
            .map_err(|cause| unusable(format!("cannot read {}: {cause}", program.display())))?;
        configuration["program"] = absolute(program).into();
    }
    if !launch.arguments.is_empty() {
        configuration["args"] = launch.arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    }
    given.into_iter().for_each(|(key, value)| configuration[key] = value);
    let is_debugpy = line.contains("debugpy");
    let scratch = is_debugpy.then(|| debugpy::tame(&mut configuration)).transpose();
    let scratch =
        scratch.map_err(|cause| unusable(format!("cannot write to the temporary folder: {cause}")))?;
    let title = match (&launch.program, configuration["program"].as_str()) {
        (None, Some(configured)) => configured.into(),
        _ => launch.title(),
    };
    Ok(Setup {
        adapter,
        title,
        is_repeatable: |_| false,
        is_attaching: configuration["request"] == "attach",
        has_entry: is_debugpy,
        configuration,
        dialect: if is_debugpy { wavestep_python_semantics::dialect() } else { unknown_dialect() },
        runtime: Box::new(Plain::new(launch.encoding.clone(), is_debugpy)),
        scratch,
        starting_scratch: None,
    })
}

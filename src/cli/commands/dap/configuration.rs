//! Reads an entry of `launch.json`. Every flag of `debug` is a key, written in camel case, so a new flag or
//! a new language needs nothing here.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, FromArgMatches, Parser};
use serde_json::{Map, Value};
use wavestep_dap_server::Configuration;
use wavestep_engine::{Launch, Notices, Purpose};

use crate::cli::context::Context;
use crate::cli::flags::{language_flags, with_language_flags};
use crate::cli::program::ProgramOptions;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[arg(long)]
    no_record: bool,

    #[command(flatten)]
    options: ProgramOptions,
}

/// It also enters the entry's `cwd`, since one process serves one session.
pub fn read(
    configuration: &Configuration,
    home: &Path,
    context: &Context,
    notices: &Notices,
) -> Result<(Launch, ProgramOptions), String> {
    let keys = &configuration.keys;
    if let Some(folder) = text(keys, "cwd")? {
        std::env::set_current_dir(home.join(folder))
            .map_err(|error| format!("cannot enter the `cwd` {folder}: {error}"))?;
    }
    warn_of_environment(keys, notices);
    let program = text(keys, "program")?.map(PathBuf::from);
    let command = words(keys, "command");
    match (&program, &command[..]) {
        (Some(_), [_, ..]) => return Err("give `program` or `command`, not both".into()),
        _ if configuration.is_attach && words(keys, "attach").is_empty() => {
            return Err("say what to attach to, as in \"attach\": \"localhost:5005\"".into());
        }
        _ => {}
    }
    let definition = with_language_flags(Flags::command(), &context.languages);
    let mut arguments: Vec<String> =
        definition.get_arguments().flat_map(|flag| arguments_for(flag, keys)).collect();
    arguments.extend([vec!["--".into()], command, words(keys, "args")].concat());
    let first_line = |error: clap::Error| {
        error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
    };
    let matches = definition.try_get_matches_from(arguments).map_err(first_line)?;
    let Flags { no_record, options } = Flags::from_arg_matches(&matches).map_err(first_line)?;
    let is_unrecorded = no_record || configuration.switch("noDebug") == Some(true);
    let purpose = if is_unrecorded { Purpose::DebugWithoutRecording } else { Purpose::Debug };
    let launch = context.session_launch(program.as_deref(), &options, purpose);
    let line = keys.get("line").and_then(|line| line.as_u64()?.try_into().ok());
    Ok((Launch { line, flags: language_flags(&matches, &context.languages), ..launch }, options))
}

fn text<'a>(keys: &'a Map<String, Value>, key: &str) -> Result<Option<&'a str>, String> {
    match keys.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
        Some(other) => Err(format!("`{key}` must be a string, not {other}")),
    }
}

/// A key's value, or each of a list of them, as it would be typed.
fn words(keys: &Map<String, Value>, key: &str) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match keys.get(key) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(values)) => values.iter().map(word).collect(),
        Some(value) => vec![word(value)],
    }
}

/// The command-line arguments that the entry gives for one flag.
fn arguments_for(flag: &clap::Arg, keys: &Map<String, Value>) -> Vec<String> {
    let Some(name) = flag.get_long() else { return Vec::new() };
    let is_switch =
        !flag.get_action().takes_values() || flag.get_num_args().is_some_and(|count| !count.takes_values());
    let to_argument = |word: String| match word.as_str() {
        "false" if is_switch => None,
        "true" if is_switch => Some(format!("--{name}")),
        _ => Some(format!("--{name}={word}")),
    };
    words(keys, &camel_case(name)).into_iter().filter_map(to_argument).collect()
}

fn camel_case(flag: &str) -> String {
    let mut parts = flag.split('-');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |key, part| key + &part[..1].to_ascii_uppercase() + &part[1..])
}

/// A program inherits this process's environment, so it is the editor that must apply `env`.
fn warn_of_environment(keys: &Map<String, Value>, notices: &Notices) {
    let mut wanted = keys.get("env").and_then(Value::as_object).into_iter().flatten();
    if let Some((name, _)) =
        wanted.find(|(name, value)| std::env::var(name).ok().as_deref() != value.as_str())
    {
        notices.show(&format!("`env` has no effect here; set {name} for the `dap` command itself"));
    }
}

//! The command line. Results go to standard output, and progress and messages to standard error.

mod commands;
mod context;
mod failed_tests;
mod failure;
mod flags;
mod memory;
mod outputs;
mod program;
mod progress;
mod recordings;
mod steps;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use wavestep_engine::Language;

use self::commands::Command;
use self::context::Context;
use self::failure::{Failure, Status};

/// Records a whole run, draws every variable as a waveform, and steps through it both ways.
///
/// Start with `show PROGRAM` or `debug PROGRAM`. Where a command takes a RUN, that is a
/// recording (.wst) or a program, which is then recorded first.
#[derive(Parser)]
#[command(name = "wavestep", version, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

/// A host's binary has these commands under its own name.
fn binary_name() -> String {
    let binary = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    binary.file_stem().map_or("wavestep".into(), |name| name.to_string_lossy().into_owned())
}

/// The commands, with each language's own flags on those that start a program.
fn definition(languages: &[Box<dyn Language>]) -> clap::Command {
    Arguments::command()
        .name(binary_name())
        .mut_subcommands(|command| flags::with_language_flags(command, languages))
}

/// The limits on nesting assume more stack than a main thread has on Windows, or under a low `ulimit -s`.
const STACK_BYTES: usize = 64 << 20;

pub fn main(languages: Vec<Box<dyn Language>>) -> ExitCode {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES);
    match thread.spawn(move || run(languages)).map(std::thread::JoinHandle::join) {
        Ok(Ok(status)) => status.into(),
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => Failure::Message(format!("cannot start a thread: {error}")).report().into(),
    }
}

fn run(languages: Vec<Box<dyn Language>>) -> Status {
    let matches = definition(&languages).get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let flags = matches.subcommand().map(|(_, matches)| flags::language_flags(matches, &languages));
    let context = Context::new(languages, flags.unwrap_or_default());
    arguments.command.run(&context).unwrap_or_else(Failure::report)
}

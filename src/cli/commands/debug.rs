use std::path::PathBuf;

use wavestep_console::Console;
use wavestep_engine::Purpose;
use wavestep_process::signals;
use wavestep_terminal::{Failure, Options, debug};

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status};
use crate::cli::program::ProgramOptions;

/// Step through a run in the terminal, forward and backward
#[derive(clap::Args)]
pub struct Debug {
    /// A recording or a program
    run: Option<PathBuf>,

    /// Record only the stops, so that the program runs at full speed between them
    #[arg(long)]
    no_record: bool,

    /// Wait on this loopback port for an editor, and serve it this program; 0 picks a free port
    #[arg(long, value_name = "PORT", conflicts_with_all = ["commands", "batch", "json"])]
    listen: Option<u16>,

    #[command(flatten)]
    terminal: TerminalOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

#[derive(clap::Args)]
pub struct TerminalOptions {
    /// Run this debugger command first; may be given many times
    #[arg(short = 'x', long = "execute", value_name = "COMMAND")]
    commands: Vec<String>,

    /// Quit after the last -x
    #[arg(long)]
    batch: bool,

    /// Print one JSON object for each event
    #[arg(long)]
    json: bool,
}

impl TerminalOptions {
    pub fn debug(self, mut console: Console, context: &Context) -> Result {
        signals::let_ctrl_c_pause();
        let options = Options {
            commands: self.commands,
            batch: self.batch,
            json: self.json,
            quit: context.quit.clone(),
        };
        match debug(&mut console, &options) {
            Ok(_) if context.quit.is_raised() => Ok(Status::INTERRUPTED),
            // The session has said why.
            Ok(_) if console.session.has_failed_to_start() => Ok(Status::NEGATIVE),
            Ok(true) if options.batch && console.has_unproven_no() => Ok(Status::UNKNOWN),
            Ok(all_worked) => Ok(Status::of(all_worked)),
            Err(Failure::Start(why)) => Err(why.into()),
            Err(Failure::Io(error)) => Err(error.into()),
        }
    }
}

impl Debug {
    pub fn run(self, context: &Context) -> Result {
        let purpose = if self.no_record { Purpose::DebugWithoutRecording } else { Purpose::Debug };
        let run = self.run.as_deref();
        match self.listen {
            Some(port) => super::dap::listen(
                context,
                port,
                context.session_launch(run, &self.options, purpose),
                &self.options,
            ),
            None => self.terminal.debug(Console::new(context.session(run, &self.options, purpose)?), context),
        }
    }
}

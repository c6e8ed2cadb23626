use wavestep_console::Console;
use wavestep_engine::Purpose;

use super::debug::TerminalOptions;
use crate::cli::context::Context;
use crate::cli::failure::Result;
use crate::cli::program::ProgramOptions;

/// Debug a JVM or a Dart VM that is running already, and leave it running
#[derive(clap::Args)]
pub struct Attach {
    /// HOST:PORT of a JVM started with -agentlib:jdwp, or the URL that `dart --observe` printed
    address: String,

    #[command(flatten)]
    terminal: TerminalOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Attach {
    pub fn run(self, context: &Context) -> Result {
        let mut launch = context.session_launch(None, &self.options, Purpose::Debug);
        launch.flags.insert("attach".into(), vec![self.address]);
        self.terminal.debug(Console::new(context.open_session(&launch, &self.options)?), context)
    }
}

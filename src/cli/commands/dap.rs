//! Serves editors: on standard input and output, or on a port for one program.

mod configuration;
#[cfg(feature = "web")]
mod panel;

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wavestep_dap_server::{Configuration, Connection, Launcher, Port, serve};
use wavestep_engine::{Interrupt, Launch, Notices, Session};

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status, note};
use crate::cli::program::ProgramOptions;

/// Serve an editor over the Debug Adapter Protocol, on standard input and output
#[derive(clap::Args)]
pub struct Dap {}

impl Dap {
    pub fn run(self, context: &Context) -> Result {
        let interrupt = Interrupt::default();
        let connection =
            Connection::local(BufReader::new(std::io::stdin()), std::io::stdout(), interrupt.clone());
        let home = std::env::current_dir().unwrap_or_default();
        serve_until_signal(context, connection, &mut AnyProgram { context, interrupt, home })
    }
}

/// Starts the program first, so that its faults show where the command was typed.
pub fn listen(context: &Context, port: u16, launch: Launch, options: &ProgramOptions) -> Result {
    let failure = |error| format!("cannot listen on port {port}: {error}");
    let launch = Launch { interrupt: Interrupt::default(), ..launch };
    let port = Port::open(port).map_err(failure)?;
    let first = Some(context.open_session(&launch, options)?);
    note(format!("waiting for an editor on {}", port.address().map_err(failure)?));
    match port.accept(launch.interrupt.clone(), &context.interrupt).map_err(failure)? {
        Some(connection) => {
            serve_until_signal(context, connection, &mut OneProgram { context, launch, options, first })
        }
        None => Ok(Status::INTERRUPTED),
    }
}

/// Ctrl-C, or the signal by which an editor ends its adapter, ends the session as a `disconnect` does.
fn serve_until_signal(context: &Context, connection: Connection, launcher: &mut dyn Launcher) -> Result {
    let signal = context.interrupt.clone();
    let hangup = connection.hangup();
    std::thread::spawn(move || {
        while !signal.is_raised() {
            std::thread::sleep(Duration::from_millis(100));
        }
        hangup.hang_up();
    });
    serve(connection, launcher).map_err(|fault| fault.to_string())?;
    Ok(if context.interrupt.is_raised() { Status::INTERRUPTED } else { Status::SUCCESS })
}

struct AnyProgram<'a> {
    context: &'a Context,
    interrupt: Interrupt,
    /// Where this process started. By a restart it has entered the `cwd`, which may be relative to this.
    home: PathBuf,
}

impl Launcher for AnyProgram<'_> {
    fn open(
        &mut self,
        configuration: &Configuration,
        notices: Notices,
    ) -> std::result::Result<Session, String> {
        let (launch, options) = configuration::read(configuration, &self.home, self.context, &notices)?;
        let launch = Launch { interrupt: self.interrupt.clone(), notices, ..launch };
        self.context.open_session(&launch, &options).map_err(|failure| failure.to_string())
    }

    #[cfg(feature = "web")]
    fn page(
        &mut self,
        session: &Session,
        post: wavestep_dap_server::JobSender,
    ) -> std::result::Result<Box<dyn wavestep_dap_server::Page>, String> {
        panel::serve(session, post)
    }
}

/// Takes nothing from the client but whether to stop on entry.
struct OneProgram<'a> {
    context: &'a Context,
    launch: Launch,
    options: &'a ProgramOptions,
    first: Option<Session>,
}

impl Launcher for OneProgram<'_> {
    fn open(
        &mut self,
        configuration: &Configuration,
        notices: Notices,
    ) -> std::result::Result<Session, String> {
        let own = self.launch.program.as_deref().and_then(Path::file_name);
        let is_other = |path: &str| Some(wavestep_model::file_name(path).as_ref()) != own;
        let keys = &configuration.keys;
        if keys.get("program").and_then(|path| path.as_str()).is_some_and(is_other)
            || keys.contains_key("command")
        {
            return Err(format!("this port serves only {}; leave the program out", self.launch.title()));
        }
        let again = || self.context.open_session(&Launch { notices, ..self.launch.clone() }, self.options);
        self.first.take().map_or_else(again, Ok).map_err(|failure| failure.to_string())
    }
}

//! Starts an adapter and its program. One order of requests suits every adapter: `launch` is sent early,
//! and its answer awaited last.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use wavestep_engine::{
    Exit, Launch, LaunchError, Location, Purpose, Recordings, TargetError, Temporary, record_to_end,
};
use wavestep_model::Dialect;
use wavestep_process::ProgramIo;
use wavestep_snapshots::SnapshotWriter;
use wavestep_trace::Header;

use super::{Debuggee, Mode};
use crate::START_AT;
use crate::client::{Client, Lenient, PATIENCE, Result, optional, refuse};
use crate::runtime::{Link, Runtime};

/// How long a program that is launched may take to compile and load.
const LONGEST_START: Duration = Duration::from_secs(120);

pub struct Setup {
    pub adapter: Command,
    pub title: String,
    pub configuration: Json,
    pub is_attaching: bool,
    /// Whether the adapter is known to stop a launched program at its entry, however long that takes.
    pub has_entry: bool,
    /// See [`Client::is_repeatable`].
    pub is_repeatable: fn(&Json) -> bool,
    pub dialect: Dialect,
    pub runtime: Box<dyn Runtime>,
    /// Files that the program needs.
    pub scratch: Option<tempfile::TempDir>,
    /// Files that are needed only until the program has started.
    pub starting_scratch: Option<tempfile::TempDir>,
}

impl Debuggee {
    pub fn start(
        setup: Setup,
        launch: &Launch,
        recordings: &dyn Recordings,
    ) -> std::result::Result<Self, LaunchError> {
        Self::open(
            setup,
            launch,
            recordings,
            if launch.purpose == Purpose::Record { Mode::Record } else { Mode::Debug },
        )
    }

    pub fn run_freely(setup: Setup, launch: &Launch) -> std::result::Result<Exit, LaunchError> {
        if launch.max_steps.is_some() || setup.is_attaching {
            return Err(LaunchError::Unusable(
                "`run` neither attaches nor counts this program's steps; use `record`".into(),
            ));
        }
        let mut debuggee = Self::open(setup, launch, &Temporary::default(), Mode::Run)?;
        record_to_end(&mut debuggee, &launch.interrupt)
            .map_err(|error| LaunchError::Unusable(error.to_string()))
    }

    fn open(
        setup: Setup,
        launch: &Launch,
        recordings: &dyn Recordings,
        mode: Mode,
    ) -> std::result::Result<Self, LaunchError> {
        let start_at = launch
            .flag(START_AT.name)
            .last()
            .map(|text| Location::parse(text, launch.program.as_ref().and_then(|path| path.to_str())));
        let start_at =
            start_at.transpose().map_err(|why| LaunchError::Unusable(format!("--start-at: {why}")))?;
        let header = Header {
            program: setup.title.clone(),
            dialect: setup.dialect,
            stops_only: mode != Mode::Record,
            ..Header::default()
        };
        let writer = SnapshotWriter::new(recordings.open(&header)?, launch.notices.clone());
        let mut client = Client::spawn(setup.adapter)
            .map_err(|cause| LaunchError::Unusable(format!("cannot start the debug adapter: {cause}")))?;
        client.is_repeatable = setup.is_repeatable;
        let program_io = ProgramIo::new(launch);
        let mut link =
            Link { client, writer, program_io, abilities: Json::Null, functions: Default::default() };
        link.keep_token_secret(setup.configuration["vmServiceUri"].text());
        let mut this = Self {
            link,
            runtime: setup.runtime,
            _scratch: setup.scratch,
            mode,
            is_attached: setup.is_attaching,
            interrupt: launch.interrupt.clone(),
            step_into: launch.step_into.clone(),
            start_at,
            has_begun: false,
            plan: Default::default(),
            breakpoints: Default::default(),
            threads: Default::default(),
            stops: Default::default(),
            held: Default::default(),
            current: (0, false),
            motion: None,
            trails: Default::default(),
            awaits: Default::default(),
            pause_asked: None,
            is_blocked: false,
            labels: Default::default(),
            is_configurable: false,
            exit_code: None,
            has_ended: false,
        };
        let started = this.handshake(setup.configuration, setup.has_entry);
        drop(setup.starting_scratch);
        match started {
            Ok(()) => Ok(this),
            Err(error) => {
                if this.has_ended {
                    this.link.program_io.finish(&mut this.link.writer.recorder);
                }
                let said = this.link.program_io.last_words();
                let why = this.link.program_io.redacted(&error.to_string());
                Err(match this.link.program_io.status().or(this.exit_code) {
                    _ if launch.interrupt.is_raised() => LaunchError::Interrupted,
                    Some(1..) if !this.is_attached => {
                        LaunchError::Rejected(format!("{said}\n{} did not start", setup.title).trim().into())
                    }
                    _ => LaunchError::Unusable(
                        format!("cannot debug {}: {why}\n{said}", setup.title).trim().into(),
                    ),
                })
            }
        }
    }

    fn handshake(&mut self, configuration: Json, has_entry: bool) -> Result<()> {
        let introduction = json!({
            "clientID": "wavestep", "adapterID": configuration["type"].as_str().unwrap_or("wavestep"), "pathFormat": "path",
            "linesStartAt1": true, "columnsStartAt1": true, "supportsVariableType": true, "supportsRunInTerminalRequest": true,
        });
        self.link.abilities = self.link.client.ask("initialize", introduction)?;
        let stops_at_entry = !self.is_attached && configuration["stopOnEntry"] != false;
        let mut launch =
            Some(self.link.client.send(if self.is_attached { "attach" } else { "launch" }, configuration));
        self.wait_until(&mut launch, |this, _| this.is_configurable)?;
        self.filter_exceptions()?;
        if self.link.abilities["supportsConfigurationDoneRequest"] == true {
            self.link.client.tell("configurationDone", json!({}));
        }
        self.wait_until(&mut launch, |_, is_launched| is_launched)?;
        if self.is_attached {
            self.wait_until(&mut None, |this, _| {
                optional(this.name_threads()).is_ok() && !this.threads.is_empty()
            })?;
        } else if stops_at_entry {
            // An adapter that has no stop at entry has a thread running by then.
            self.wait_until(&mut None, |this, _| {
                !this.stops.is_empty()
                    || (!has_entry
                        && !this.threads.is_empty()
                        && this.link.client.heard.elapsed() > PATIENCE / 5)
            })?;
        }
        if let Some(location) = self.start_at.clone() {
            self.bind(&location)
                .map_err(|why| TargetError::Refused(format!("--start-at: {why}")))
                .map(drop)?;
        } else if self.stops.is_empty() && self.mode != Mode::Run {
            self.ask_for_pause()?;
        }
        Ok(())
    }

    /// `launch` is the request to launch, until it is answered. It may fail at any point.
    fn wait_until(
        &mut self,
        launch: &mut Option<u64>,
        mut is_done: impl FnMut(&mut Self, bool) -> bool,
    ) -> Result<()> {
        let start = Instant::now();
        loop {
            self.take_in_events();
            if let Some(answer) = launch.and_then(|request| self.link.client.take_reply(request)) {
                *launch = None;
                answer?;
            }
            let patience = if self.link.program_io.has_process() { LONGEST_START } else { PATIENCE };
            if is_done(self, launch.is_none()) {
                return Ok(());
            } else if self.has_ended {
                return refuse(if self.is_attached {
                    "the adapter could not attach to it; check the address, and its token"
                } else {
                    "it ended before its first line"
                });
            } else if self.interrupt.is_raised() {
                return refuse("it was interrupted");
            } else if start.elapsed() > patience {
                return refuse(format!(
                    "it did not answer its debug adapter in {} seconds",
                    start.elapsed().as_secs()
                ));
            }
            self.link.client.listen()?;
        }
    }

    /// Starts the program for the adapter, so that its input, its output and its end are in our hands.
    pub(super) fn serve(&mut self, request: &Json) {
        let arguments = &request["arguments"];
        let failure = match arguments["args"].items() {
            [program, rest @ ..]
                if request["command"] == "runInTerminal" && !self.link.program_io.has_process() =>
            {
                let mut command = Command::new(program.text());
                command.args(rest.iter().map(Lenient::text));
                if !arguments["cwd"].text().is_empty() {
                    command.current_dir(arguments["cwd"].text());
                }
                for (name, value) in arguments["env"].as_object().into_iter().flatten() {
                    match value.as_str() {
                        Some(value) => command.env(name, value),
                        None => command.env_remove(name),
                    };
                }
                self.link.program_io.spawn(command).err().map(|error| error.to_string())
            }
            _ => Some("wavestep does not do that".into()),
        };
        self.link.client.answer(request, failure);
    }
}

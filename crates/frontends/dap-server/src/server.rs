//! A session's life, from `initialize` to `disconnect`, and the table of requests.
//! Invariant: every request gets exactly one response.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use wavestep_console::{Console, Reply};
use wavestep_dap_framing::FrameError;
use wavestep_engine::{Direction, Notices, Reason, Session};
use wavestep_model::MAIN_THREAD;

use crate::breakpoints::{Breakpoints, THROWN};
use crate::connection::{Incoming, Yield};
use crate::debuggee::{Client, Paused, StopState};
use crate::evaluate::Evaluate;
use crate::motions::{ResumableMotion, SuspendedMotion, motion_of};
use crate::output::plain;
use crate::protocol::{Error, Request, Result, refuse};
use crate::sources::Sources;
use crate::{Configuration, Connection, Launcher, Page};

/// Serves one client until it leaves. A program that was launched for it ends then.
pub fn serve(connection: Connection, launcher: &mut dyn Launcher) -> std::result::Result<(), FrameError> {
    let sources = Sources::new(connection.is_remote());
    let client = Client { connection, numbering: Default::default(), handles: Default::default(), sources };
    Server {
        client,
        launcher,
        breakpoints: Breakpoints::default(),
        is_initialized: false,
        is_configured: false,
        configuration: None,
        unanswered_launch: None,
        console: None,
        page: None,
        cursor: CursorState::Unstarted,
        interrupted_by_input: None,
    }
    .run()
}

pub(crate) struct Server<'a> {
    pub client: Client,
    pub launcher: &'a mut dyn Launcher,
    pub breakpoints: Breakpoints,
    is_initialized: bool,
    is_configured: bool,
    configuration: Option<Configuration>,
    /// A launch is answered after `configurationDone`.
    unanswered_launch: Option<Request>,
    pub console: Option<Console>,
    pub page: Option<Box<dyn Page>>,
    pub cursor: CursorState,
    /// What to take up again once the program has been given its line.
    pub interrupted_by_input: Option<SuspendedMotion>,
}

pub(crate) enum CursorState {
    Unstarted,
    Moving(ResumableMotion),
    Stopped(StopState),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceArguments {
    source_reference: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommandArguments {
    line: String,
    frame_id: Option<u32>,
    /// The scope or the object that lists a value which the line names.
    variables_reference: Option<u32>,
}

#[derive(Deserialize)]
struct Restart {
    arguments: Option<serde_json::Map<String, Json>>,
}

fn capabilities() -> Json {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsStepBack": true,
        "supportsRestartRequest": true,
        "supportsTerminateRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsExceptionFilterOptions": true,
        "supportsExceptionInfoRequest": true,
        "exceptionBreakpointFilters": [{
            "filter": THROWN,
            "label": "Thrown exceptions",
            "description": "Stop at a throw, caught or not. A failure that nothing catches always stops.",
            "supportsCondition": true,
            "conditionDescription": "Names of types, separated by commas",
        }],
        "supportsDelayedStackTraceLoading": true,
        "supportsEvaluateForHovers": true,
        "supportsClipboardContext": true,
        "supportsCompletionsRequest": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
    })
}

impl Server<'_> {
    fn run(mut self) -> std::result::Result<(), FrameError> {
        let connection = self.client.connection.clone();
        loop {
            let incoming = match self.cursor {
                CursorState::Moving(resumable) => connection.poll().ok_or(resumable),
                _ => Ok(connection.wait()),
            };
            match incoming {
                Err(resumable) => self.keep_moving(resumable),
                Ok(Incoming::Request(request)) if request.command == "disconnect" => {
                    self.close();
                    connection.respond(&request, Ok(Json::Null));
                    return Ok(());
                }
                Ok(Incoming::Request(request)) => {
                    if let Err(error) = self.handle(&request) {
                        connection.respond(&request, Err(error));
                    }
                }
                Ok(Incoming::Job(job)) => self.work_for_page(job),
                Ok(Incoming::Closed(fault)) => {
                    if let Some(fault) = &fault {
                        connection.complain(&fault.to_string());
                    }
                    self.terminate();
                    return fault.map_or(Ok(()), Err);
                }
            }
        }
    }

    /// These requests answer for themselves when they succeed, since events must follow the answer.
    fn handle(&mut self, request: &Request) -> Result<()> {
        match request.command.as_str() {
            "initialize" => self.initialize(request),
            command if !self.is_initialized => refuse(format!("`{command}` came before `initialize`")),
            "launch" | "attach" => self.launch(request),
            "configurationDone" => self.finish_configuring(request),
            "restart" => self.restart(request),
            "terminate" => {
                self.client.connection.respond(request, Ok(Json::Null));
                self.terminate();
                Ok(())
            }
            "pause" => self.pause(request),
            command if let Some((motion, direction)) = motion_of(command) => {
                self.go(request, motion, direction)
            }
            "wavestep/command" => {
                let CommandArguments { line, frame_id, variables_reference } = request.arguments()?;
                let frame = self.paused()?.frame_of_value(variables_reference, frame_id)?;
                self.command(request, &line, frame)
            }
            "evaluate"
                if let asked = request.arguments::<Evaluate>()?
                    && let Some(line) =
                        self.paused()?.look_for(request, |paused| paused.as_command(&asked))? =>
            {
                let frame = self.paused()?.frame(asked.frame_id)?;
                self.command(request, &line, frame)
            }
            _ => self.answer(request).map(|body| self.client.connection.respond(request, Ok(body))),
        }
    }

    fn answer(&mut self, request: &Request) -> Result {
        match request.command.as_str() {
            "setBreakpoints"
            | "setFunctionBreakpoints"
            | "setDataBreakpoints"
            | "setExceptionBreakpoints" => {
                let session = self.console.as_mut().map(|console| &mut console.session);
                let answer = self.breakpoints.set(request, &mut self.client, session);
                self.update_page();
                answer
            }
            "threads" => Ok(self.client.connection.known_threads()),
            "wavestep/page" => self.page_address(request.arguments["origin"].as_str()),
            "source" => {
                let catalog = self.session()?.replay().catalog().clone();
                self.client
                    .sources
                    .content(request.arguments::<SourceArguments>()?.source_reference, &catalog)
            }
            "stackTrace" => {
                let asked = self.configuration.as_ref().and_then(|entry| entry.switch("libraryFrames"));
                self.paused()?.stack_trace(request.arguments()?, asked.unwrap_or(false))
            }
            "scopes" => self.inspect(request, |paused, asked| paused.scopes(asked)),
            "variables" => self.inspect(request, |paused, asked| paused.variables(asked)),
            "evaluate" => self.inspect(request, |paused, asked| paused.evaluate(asked)),
            "completions" => self.inspect(request, |paused, asked| paused.completions(asked)),
            "setVariable" => self.inspect(request, |paused, asked| paused.set_variable(asked)),
            "setExpression" => self.inspect(request, |paused, asked| paused.set_expression(asked)),
            "dataBreakpointInfo" => self.inspect(request, |paused, asked| paused.data_breakpoint_info(asked)),
            "wavestep/explain" => self.inspect(request, |paused, asked| paused.explain(asked)),
            "wavestep/whyNot" => self.inspect(request, |paused, asked| paused.why_not(asked)),
            "wavestep/calls" => self.inspect(request, |paused, asked| paused.calls(asked)),
            "exceptionInfo" => self.paused()?.exception_info(),
            command => refuse(format!("wavestep does not know the request `{command}`")),
        }
    }

    /// Answers a request about a frame or a value.
    fn inspect<A: DeserializeOwned>(
        &mut self,
        request: &Request,
        answer: fn(&mut Paused, A) -> Result,
    ) -> Result {
        self.paused()?.look_for(request, |paused| answer(paused, request.arguments()?))
    }

    pub fn session(&mut self) -> Result<&mut Session> {
        self.console
            .as_mut()
            .map_or_else(|| refuse("no program has been launched"), |console| Ok(&mut console.session))
    }

    pub fn paused(&mut self) -> Result<Paused<'_>> {
        match (&mut self.console, &mut self.cursor) {
            (None, _) => refuse("no program has been launched"),
            (_, CursorState::Unstarted) => refuse("the program does not start until `configurationDone`"),
            (_, CursorState::Moving(_)) => Err(Error::Running),
            (Some(console), CursorState::Stopped(stop_state)) => {
                Ok(Paused { client: &mut self.client, console, stop_state })
            }
        }
    }

    pub fn refresh_breakpoints(&mut self) {
        if let Some(console) = &mut self.console {
            self.breakpoints.refresh(&mut self.client, &mut console.session);
        }
    }

    fn initialize(&mut self, request: &Request) -> Result<()> {
        if self.is_initialized {
            return refuse("`initialize` has been sent already");
        }
        if request.arguments["pathFormat"].as_str().is_some_and(|format| format != "path") {
            return refuse("wavestep names files by path, so `pathFormat` must be `path`");
        }
        self.client.numbering = request.arguments()?;
        self.client.connection.allow_invalidation(request.arguments["supportsInvalidatedEvent"] == true);
        self.is_initialized = true;
        self.client.connection.respond(request, Ok(capabilities()));
        Ok(())
    }

    fn launch(&mut self, request: &Request) -> Result<()> {
        if self.configuration.is_some() {
            return refuse("a program has been launched already");
        }
        self.open(Configuration { is_attach: request.command == "attach", keys: request.arguments()? })?;
        self.unanswered_launch =
            Some(Request { arguments: Json::Null, command: request.command.clone(), ..*request });
        self.client.connection.event("initialized", Json::Null);
        if self.is_configured {
            self.begin();
        }
        Ok(())
    }

    fn finish_configuring(&mut self, request: &Request) -> Result<()> {
        if std::mem::replace(&mut self.is_configured, true) {
            return refuse("`configurationDone` has been sent already");
        }
        self.client.connection.respond(request, Ok(Json::Null));
        self.begin();
        Ok(())
    }

    fn restart(&mut self, request: &Request) -> Result<()> {
        let earlier = if self.is_configured { self.configuration.clone() } else { None };
        let Some(earlier) = earlier else {
            return refuse("there is nothing to restart yet");
        };
        let keys = request.arguments::<Restart>()?.arguments.unwrap_or(earlier.keys);
        self.close();
        let opened = self.open(Configuration { keys, ..earlier });
        self.client.connection.continued(MAIN_THREAD);
        // After a failed `restart`, VS Code keeps a session that cannot be stopped. So it succeeds, and then ends.
        self.client.connection.respond(request, Ok(Json::Null));
        if opened.is_ok() {
            self.begin();
        } else {
            self.client
                .connection
                .complain("the program could not be started again; the debug console says why");
            self.client.connection.event("terminated", Json::Null);
        }
        Ok(())
    }

    fn open(&mut self, configuration: Configuration) -> Result<()> {
        let connection = self.client.connection.clone();
        let told = connection.clone();
        let notices =
            Notices::to(move |text| told.output("console", &plain(&Reply::Notice { text: text.into() })));
        let session = connection.while_busy(Yield::ToPause, || self.launcher.open(&configuration, notices));
        let mut session = session.or_else(|why| {
            // A compiler's message does not fit the dialog in which an editor shows a failed launch.
            connection.output("stderr", &format!("{why}\n"));
            refuse(why)
        })?;
        if connection.is_remote() {
            session.forbid_calls();
        }
        self.console = Some(Console::new(session));
        self.configuration = Some(configuration);
        self.refresh_breakpoints();
        Ok(())
    }

    /// Sets the cursor going, once there is a session and the client has set its breakpoints.
    fn begin(&mut self) {
        let (Some(console), Some(configuration)) = (&self.console, &self.configuration) else { return };
        if let Some(launch) = self.unanswered_launch.take() {
            self.client.connection.respond(&launch, Ok(Json::Null));
        }
        // With nothing to stop at, a recording would only run to its end.
        let has_no_aim = !console.session.is_live() && console.session.breakpoints().is_empty();
        if configuration.switch("noDebug") == Some(true) {
            self.start_moving(ResumableMotion::WithoutDebugging);
        } else if configuration.switch("stopOnEntry").unwrap_or(has_no_aim) {
            self.move_to_start(Reason::Entry);
        } else {
            self.start_moving(ResumableMotion::Continue(Direction::Forward));
        }
    }

    /// Drops the session, which ends a launched program and lets an attached one run on.
    fn close(&mut self) {
        self.page = None;
        self.console = None;
        self.cursor = CursorState::Unstarted;
        self.breakpoints.uninstall();
        self.client.handles.expire();
        self.client.sources.forget_files();
        if let Some(launch) = self.unanswered_launch.take() {
            self.client.connection.respond(&launch, refuse("the session ended before it began"));
        }
    }

    pub fn terminate(&mut self) {
        let was_open = self.console.is_some();
        self.close();
        if was_open {
            self.client.connection.event("terminated", Json::Null);
        }
    }
}

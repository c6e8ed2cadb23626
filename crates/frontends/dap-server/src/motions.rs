//! Moves the cursor for a client, and tells it of every stop, whoever caused it.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use wavestep_console::{Flow, grouped};
use wavestep_engine::{Cause, Direction, Listener, Motion, Reason, Session, Stop, spans, thread_states};
use wavestep_expressions::{Describer, ExecutionPoint, Reader, ThreadDepth};
use wavestep_model::{Outcome, Step};

use crate::connection::Yield;
use crate::debuggee::{Paused, StopState, select, threads};
use crate::evaluate::command_of;
use crate::output::OutputForwarder;
use crate::protocol::{Request, Result, numbered_thread, refuse, thread_number};
use crate::server::{CursorState, Server};
use crate::variables::{ROW, compared};

/// The motion that a request asks for. The protocol has no way back into or out of a call, so those two
/// are our own.
pub(crate) fn motion_of(command: &str) -> Option<(Motion, Direction)> {
    Some(match command {
        "continue" => (Motion::Continue, Direction::Forward),
        "next" => (Motion::Next, Direction::Forward),
        "stepIn" => (Motion::Step, Direction::Forward),
        "stepOut" => (Motion::Finish, Direction::Forward),
        "reverseContinue" => (Motion::Continue, Direction::Backward),
        "stepBack" => (Motion::Next, Direction::Backward),
        "wavestep/stepBackIn" => (Motion::Step, Direction::Backward),
        "wavestep/stepBackOut" => (Motion::Finish, Direction::Backward),
        _ => return None,
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnThread {
    thread_id: u32,
}

/// A motion that can be broken off to answer a request, and then taken up again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResumableMotion {
    Continue(Direction),
    /// To the end, past every breakpoint.
    WithoutDebugging,
}

/// Where the editor's keyboard is after a stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Focus {
    ToSource,
    /// The user is typing somewhere else, and the next key must not land in the source.
    Stays,
}

/// A motion that the program broke off by waiting for input.
pub(crate) enum SuspendedMotion {
    Resumable(ResumableMotion),
    /// With the frame that it set out from.
    Step(Motion, ThreadDepth),
}

impl Server<'_> {
    /// Answers the request before it moves, as the protocol asks.
    pub fn go(&mut self, request: &Request, motion: Motion, direction: Direction) -> Result<()> {
        let thread = numbered_thread(request.arguments::<OnThread>()?.thread_id)?;
        let paused = self.paused()?;
        let session = &mut paused.console.session;
        let connection = &paused.client.connection;
        if thread == paused.stop_state.top.thread || motion == Motion::Continue {
            select(session, paused.stop_state.top)?;
        } else {
            session.select(thread, None)?;
        }
        // A client cannot know that one of our own requests is a motion.
        if request.command.starts_with("wavestep/") {
            connection.continued(thread);
        }
        let is_continue = request.command == "continue";
        connection.respond(
            request,
            Ok(if is_continue { json!({"allThreadsContinued": true}) } else { Json::Null }),
        );
        if is_continue && session.replay().is_at_last_tick() {
            self.terminate();
        } else if motion == Motion::Continue {
            self.start_moving(ResumableMotion::Continue(direction));
        } else {
            self.step(motion, direction);
        }
        Ok(())
    }

    fn step(&mut self, motion: Motion, direction: Direction) {
        let Ok(origin) = self.session().map(|session| session.selected()) else { return };
        self.move_cursor(Yield::ToPause, |session, output| session.go(&motion, direction, output));
        if matches!(self.cursor, CursorState::Stopped(StopState { awaits_input: true, .. })) {
            self.interrupted_by_input = Some(SuspendedMotion::Step(motion, origin));
        }
    }

    fn take_up(&mut self, suspended: SuspendedMotion) {
        match suspended {
            SuspendedMotion::Resumable(resumable) => self.start_moving(resumable),
            SuspendedMotion::Step(motion, origin) => {
                // If that frame has ended meanwhile, the motion goes on from the top one.
                let _ = self.session().and_then(|session| select(session, origin));
                self.step(motion, Direction::Forward);
            }
        }
    }

    pub fn start_moving(&mut self, resumable: ResumableMotion) {
        self.client.handles.expire();
        self.cursor = CursorState::Moving(resumable);
    }

    /// Goes on until the next stop, or until a request needs an answer.
    pub fn keep_moving(&mut self, resumable: ResumableMotion) {
        self.move_cursor(Yield::ToAnything, |session, output| match resumable {
            ResumableMotion::Continue(direction) => session.go(&Motion::Continue, direction, output),
            ResumableMotion::WithoutDebugging => session.goto(Step(u64::MAX), output),
        });
    }

    pub fn move_cursor(
        &mut self,
        yields: Yield,
        motion: impl FnOnce(&mut Session, &mut dyn Listener) -> wavestep_engine::Result<Stop>,
    ) {
        let Some(console) = &mut self.console else { return };
        let connection = self.client.connection.clone();
        let mut output = OutputForwarder::new(&connection);
        let stop = connection.while_busy(yields, || motion(&mut console.session, &mut output));
        let awaits_input = output.wants_input;
        drop(output);
        console.session.take_stop();
        match (stop, &self.cursor) {
            (Ok(Stop { reason: Reason::Pause, .. }), CursorState::Moving(_))
                if !awaits_input && connection.has_waiting() => {}
            (
                Ok(Stop { reason: Reason::End, .. }),
                CursorState::Moving(ResumableMotion::WithoutDebugging),
            ) => self.terminate(),
            (Ok(stop), _) => self.announce(stop, awaits_input),
            (Err(error), _) => {
                connection.complain(&error.to_string());
                self.announce(PAUSE, false);
            }
        }
    }

    /// A motion that is under way has been interrupted by the time that this is reached.
    pub fn pause(&mut self, request: &Request) -> Result<()> {
        self.session()?;
        self.client.connection.respond(request, Ok(Json::Null));
        if let CursorState::Moving(_) = self.cursor {
            match self.session()?.replay().step() {
                Some(_) => self.announce(PAUSE, false),
                None => self.move_to_start(Reason::Pause),
            }
        }
        Ok(())
    }

    pub fn move_to_start(&mut self, reason: Reason) {
        self.cursor = CursorState::Unstarted;
        self.move_cursor(Yield::ToPause, |session, output| {
            let stop = session.start(output)?;
            Ok(if stop.reason == Reason::Entry { Stop { reason, ..stop } } else { stop })
        });
    }

    /// Runs a line as the terminal would, and answers as `evaluate` does.
    pub fn command(&mut self, request: &Request, line: &str, frame: ThreadDepth) -> Result<()> {
        let Some(command) = command_of(line) else { return refuse(format!("`{line}` is not a command")) };
        let name = command.names[0];
        let connection = self.client.connection.clone();
        if name == "save" && connection.is_remote() {
            return refuse("a client of `--listen` cannot write files");
        }
        let resumes = matches!(name, "input" | "eof") && self.interrupted_by_input.is_some();
        // A line that comes as `evaluate` was typed in the debug console.
        let focus = if request.command == "evaluate" { Focus::Stays } else { Focus::ToSource };
        let mut paused = self.paused()?;
        let before = paused.stop_state.clone();
        if command.moves() || resumes {
            connection.continued(before.top.thread);
        }
        let mut output = OutputForwarder::new(&connection);
        let mut execute = |paused: &mut Paused| {
            paused.select_for_console(frame)?;
            Ok(connection.while_busy(Yield::ToPause, || paused.console.execute(line, &mut output)))
        };
        let flow = match paused.past_of(request) {
            // A motion sets out from the frame that the client has selected, wherever in the run that is.
            Some(moment) if command.moves() || name == "frame" => {
                paused.console.session.goto_moment(moment)?;
                paused.stop_state.console_frame = None;
                execute(&mut paused)?
            }
            _ => paused.look_for(request, execute)?,
        };
        let answer = output.answer.trim_end().to_owned();
        let awaits_input = output.wants_input;
        drop(output);
        let stop = paused.console.session.take_stop();
        let body = json!({"result": answer, "variablesReference": 0});
        connection.respond(request, if flow == Flow::Failed { refuse(answer) } else { Ok(body) });
        match (stop, flow) {
            (_, Flow::Quit) => self.terminate(),
            (Some(stop), _) => self.announce_with_focus(stop, awaits_input, focus),
            (None, Flow::Done) if resumes && let Some(suspended) = self.interrupted_by_input.take() => {
                self.take_up(suspended)
            }
            (None, _) if command.moves() || resumes => {
                select(self.session()?, before.top)?;
                self.announce_with_focus(before.stop, before.awaits_input, focus);
            }
            (None, _) => {
                self.refresh_breakpoints();
                self.update_page();
                if matches!(name, "set" | "print") {
                    connection.values_changed();
                }
            }
        }
        Ok(())
    }

    /// Tells the client that the cursor has stopped.
    pub fn announce(&mut self, stop: Stop, awaits_input: bool) {
        self.announce_with_focus(stop, awaits_input, Focus::ToSource);
    }

    pub fn announce_with_focus(&mut self, stop: Stop, awaits_input: bool, focus: Focus) {
        self.client.handles.expire();
        self.refresh_breakpoints();
        let Some(console) = &mut self.console else { return };
        let connection = &self.client.connection;
        let session = &mut console.session;
        let top = session.selected();
        let hit = stop.breakpoint.and_then(|id| self.breakpoints.client_id(id));
        let (reason, why) = match stop.reason {
            Reason::Entry => ("entry", None),
            Reason::Step => ("step", None),
            Reason::Breakpoint if matches!(hit, Some((_, true))) => {
                ("function breakpoint", Some("Breakpoint"))
            }
            Reason::Breakpoint => ("breakpoint", Some("Breakpoint")),
            Reason::Debugger => ("breakpoint", Some("Asked to stop")),
            Reason::Watch => ("data breakpoint", Some("Value changed")),
            Reason::Exception => ("exception", Some("Exception")),
            Reason::Pause if awaits_input => ("input", Some("Waiting for input")),
            Reason::Pause => ("pause", Some("Paused")),
            Reason::Start => ("start", Some("Start of the recording")),
            Reason::End => ("end", Some("End of the recording")),
        };
        let step = ExecutionPoint::at(session.replay(), top).step.map(|step| grouped(step.0));
        let mut description = match (why, step) {
            (Some(why), Some(step)) => format!("{why}, step {step}"),
            (None, Some(step)) => format!("Step {step}"),
            (why, None) => why.unwrap_or("Paused").into(),
        };
        if stop.reason == Reason::End
            && let Some(verdict) = passed_tests(session)
        {
            description.push_str(&format!("; {verdict}"));
            connection.output("console", &format!("{}{}.\n", verdict[..1].to_uppercase(), &verdict[1..]));
        }
        if !stop.doubts.is_empty() {
            description.push_str("; a breakpoint could not tell on the way");
        }
        if !thread_states::cycles(session.replay()).is_empty() {
            description.push_str("; there is a deadlock");
        }
        let text = match compared(session) {
            Ok(Some(compared)) => Some(compared.sentence(ROW)),
            _ => stop.cause.as_ref().and_then(|cause| detail(cause, session)),
        };
        connection.remember_threads(threads(session));
        connection.answer_pauses();
        connection.event(
            "stopped",
            json!({
                "reason": reason, "description": description, "text": text, "threadId": thread_number(top.thread),
                "allThreadsStopped": true, "hitBreakpointIds": hit.map(|(id, _)| [id]),
                "preserveFocusHint": (focus == Focus::Stays || awaits_input).then_some(true),
            }),
        );
        self.interrupted_by_input = match self.cursor {
            CursorState::Moving(resumable) if awaits_input => Some(SuspendedMotion::Resumable(resumable)),
            _ => None,
        };
        self.cursor = CursorState::Stopped(StopState { stop, top, console_frame: None, awaits_input });
        self.update_page();
    }
}

const PAUSE: Stop = Stop { reason: Reason::Pause, breakpoint: None, cause: None, doubts: Vec::new() };

/// What to say of a run of tests that all passed.
fn passed_tests(session: &Session) -> Option<String> {
    let tests = spans(session.trace()).ok()?;
    if !tests.iter().all(|test| test.outcome == Some(Outcome::Pass)) {
        return None;
    }
    match tests.len() {
        0 => None,
        1 => Some("the test passed".into()),
        count => Some(format!("all {count} tests passed")),
    }
}

fn detail(cause: &Cause, session: &mut Session) -> Option<String> {
    match cause {
        Cause::Returned(_) => None,
        Cause::Changed { path, before: None, now } => Some(format!("{path} = {now}")),
        Cause::Changed { path, before: Some(before), now } => Some(format!("{path} = {now} (was {before})")),
        Cause::Thrown { exception, .. } => {
            let mut describer = Describer::default();
            session
                .look(|replay, reads| describer.show(&mut Reader::new(replay, reads), exception, ROW))
                .ok()?
                .ok()
        }
    }
}

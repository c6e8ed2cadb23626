//! A program behind an adapter, as a target. A debugger stops it where the plan says; `record` steps it.

mod awaits;
mod breakpoints;
mod decision;
mod leaving;
mod motion;
mod show;
mod start;
mod stops;
mod trail;

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use wavestep_engine::{
    Assign, Binding, Evaluate, Exit, Interrupt, Locate, Location, Plan, Resumed, Reveal, SLICE, Target,
    TargetError, ThreadDepth,
};
use wavestep_model::{FunctionId, ObjectId, Stream, Value};
use wavestep_trace::Recorder;

use self::awaits::Awaits;
use self::breakpoints::Breakpoints;
use self::motion::Motion;
pub use self::start::Setup;
use self::trail::Trail;
use crate::client::{Lenient, Result, optional, refuse};
use crate::runtime::{Frame, Link, Runtime};

/// An adapter that has been silent this long is asked something, to tell a busy program from a hung one.
const QUIET: Duration = Duration::from_secs(1);
/// A program that is inside a native call does not pause until that returns.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The most elements of one collection that are read at a debugger's stop.
const LONGEST_SHOWN: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// No stop is wanted.
    Run,
    Record,
    Debug,
}

pub struct Debuggee {
    link: Link,
    runtime: Box<dyn Runtime>,
    _scratch: Option<tempfile::TempDir>,
    mode: Mode,
    is_attached: bool,
    interrupt: Interrupt,
    step_into: Vec<String>,
    /// Where the first stop is to be, until it has been.
    start_at: Option<Location>,
    has_begun: bool,
    plan: Plan,
    breakpoints: Breakpoints,
    /// Each thread that has not ended, with its name once that is known.
    threads: BTreeMap<u64, Option<String>>,
    /// The bodies of `stopped` events that have yet to be dealt with.
    stops: VecDeque<Json>,
    /// The threads that are being held for a debugger, with their frames.
    held: BTreeMap<u64, Vec<Frame>>,
    /// The thread of the latest stop, and whether all the others stopped with it.
    current: (u64, bool),
    motion: Option<Motion>,
    trails: FxHashMap<u64, Trail>,
    awaits: FxHashMap<u64, Awaits>,
    pause_asked: Option<Instant>,
    /// Whether it was left in a native call, where it answers nothing.
    is_blocked: bool,
    /// How the adapter's own frames name each function.
    labels: FxHashMap<FunctionId, String>,
    is_configurable: bool,
    exit_code: Option<i32>,
    has_ended: bool,
}

impl Debuggee {
    fn run(&mut self, plan: &Plan) -> Result<Resumed> {
        if !self.held.is_empty() {
            if self.interrupt.is_raised() {
                return Ok(Resumed::Stopped);
            }
            self.plan = plan.clone();
            self.resume_threads()?;
        } else if self.mode == Mode::Debug && self.plan != *plan && !self.is_blocked {
            let starts_stepping = plan.step.is_some() && self.plan.step.is_none() && self.has_begun;
            self.plan = plan.clone();
            self.follow_plan()?;
            if starts_stepping {
                self.ask_for_pause()?;
            }
        }
        let start = Instant::now();
        while start.elapsed() < SLICE && self.link.writer.recorder.full().is_none() {
            self.take_in_events();
            // Late in a slice, a line that was given at its start has had time to be read.
            let is_quiet = start.elapsed() > SLICE / 2;
            if self.has_ended {
                return self.end();
            } else if let Some(stop) = self.stops.pop_front() {
                self.is_blocked = false;
                // A thread may end, or be resumed by the adapter itself, while its stop is being read.
                if optional(self.handle_stop(&stop))? == Some(true) {
                    self.pause_asked = None;
                    return Ok(Resumed::Stopped);
                }
            } else if self.pause_asked.is_some_and(|asked| asked.elapsed() > LONGEST_PAUSE)
                && self.interrupt.is_raised()
            {
                self.pause_asked = None;
                self.is_blocked = true;
                self.link.writer.notice(
                    "the program is in a native call, such as a wait for input, and pauses once that returns"
                        .into(),
                );
                return Ok(Resumed::Stopped);
            } else if self.interrupt.is_raised() && self.mode == Mode::Debug && self.pause_asked.is_none() {
                self.ask_for_pause()?;
            } else {
                if self.link.program_io.takes_typed_input() && self.link.program_io.give_input() {
                    self.is_blocked = false;
                } else if is_quiet && self.link.program_io.awaits_input() {
                    self.is_blocked = true;
                    self.link.program_io.settle(&mut self.link.writer.recorder);
                    return Ok(Resumed::NeedsInput);
                }
                self.link.client.listen()?;
                if self.link.client.heard.elapsed() > QUIET && !self.threads.is_empty() {
                    optional(self.runtime.ping(&mut self.link))?;
                }
            }
        }
        if self.mode == Mode::Record {
            self.link.writer.recorder.idle();
        }
        Ok(Resumed::Running)
    }

    fn ask_for_pause(&mut self) -> Result<()> {
        self.name_threads()?;
        let chosen = Some(&self.current.0)
            .filter(|thread| self.threads.contains_key(thread))
            .or(self.threads.keys().next());
        let threads =
            self.threads.keys().filter(|&thread| self.mode == Mode::Record || Some(thread) == chosen);
        threads.for_each(|thread| self.link.client.tell("pause", json!({"threadId": thread})));
        self.pause_asked = Some(Instant::now());
        Ok(())
    }

    fn take_in_events(&mut self) {
        while let Some(mut message) = self.link.client.events.pop_front() {
            let body = message["body"].take();
            match message["event"].text() {
                _ if message["type"] == "request" => self.serve(&message),
                "initialized" => self.is_configurable = true,
                "stopped" => self.stops.push_back(body),
                "thread" if body["reason"] == "exited" => _ = self.threads.remove(&body["threadId"].number()),
                "thread" => _ = self.threads.entry(body["threadId"].number()).or_default(),
                "breakpoint" => self.breakpoints.update(&body["breakpoint"]),
                "exited" => self.exit_code = body["exitCode"].as_i64().map(|code| code as i32),
                "terminated" => self.has_ended = true,
                "dart.debuggerUris" => self.link.keep_token_secret(body["vmServiceUri"].text()),
                // The other categories are the adapter's own talk, which is where it gives its token.
                "output" if matches!(body["category"].text(), "stdout" | "stderr") => {
                    let stream = if body["category"] == "stdout" { Stream::Stdout } else { Stream::Stderr };
                    self.link.program_io.write(stream, body["output"].text(), &mut self.link.writer.recorder);
                }
                _ => {}
            }
        }
        self.link.program_io.drain(&mut self.link.writer.recorder);
        self.has_ended |= self.link.program_io.status().is_some();
    }

    fn end(&mut self) -> Result<Resumed> {
        let Link { program_io, writer, .. } = &mut self.link;
        let status = program_io.finish(&mut writer.recorder);
        let code = status.filter(|&status| status != 0).or(self.exit_code).or(status);
        if code.is_none() && !self.threads.is_empty() {
            writer.gap();
            return Err(TargetError::Lost("the program has gone: it ended, or was killed".into()));
        } else if code.is_none() {
            writer.notice(
                "the program's debug adapter did not tell its exit status, so 0 stands for it".into(),
            );
        }
        if self.mode == Mode::Record {
            writer.end_of_steps()
        } else {
            writer.end_of_stops()
        }
        Ok(Resumed::Ended(Exit::Code(code.unwrap_or(0), None)))
    }

    /// Has the program do something in a frame, and then reads its state again.
    fn acting<T>(
        &mut self,
        at: ThreadDepth,
        act: impl FnOnce(&mut dyn Runtime, &mut Link, u64, u64) -> Result<T>,
    ) -> Result<T> {
        let thread = self.link.writer.key_of(at.thread).unwrap_or_default();
        let frame = self.held.get(&thread).and_then(|frames| frames.get(at.depth.wrapping_sub(1))?.handle);
        let Some(frame) = frame else {
            return refuse("that frame is not stopped in code that can evaluate anything");
        };
        let result = act(&mut *self.runtime, &mut self.link, thread, frame);
        self.show_again(thread)?;
        result
    }
}

impl Target for Debuggee {
    fn recorder(&mut self) -> &mut Recorder {
        &mut self.link.writer.recorder
    }

    fn resume(&mut self, plan: &Plan) -> Result<Resumed> {
        self.run(plan).or_else(|error| {
            self.take_in_events();
            if self.has_ended {
                return self.end();
            }
            self.link.writer.gap();
            Err(TargetError::Lost(self.link.program_io.redacted(&error.to_string())))
        })
    }

    fn declares_late(&self) -> bool {
        true
    }

    fn locator(&mut self) -> Option<&mut dyn Locate> {
        Some(self)
    }

    fn evaluator(&mut self) -> Option<&mut dyn Evaluate> {
        Some(self)
    }

    fn assigner(&mut self) -> Option<&mut dyn Assign> {
        Some(self)
    }

    fn revealer(&mut self) -> Option<&mut dyn Reveal> {
        if self.held.is_empty() { None } else { Some(self) }
    }
}

impl Locate for Debuggee {
    fn locate(&mut self, location: &Location) -> Result<std::result::Result<Binding, String>> {
        self.bind(location)
    }
}

impl Evaluate for Debuggee {
    fn evaluate(&mut self, at: ThreadDepth, expression: &str) -> Result<Value> {
        self.acting(at, |runtime, link, thread, frame| runtime.evaluate(link, thread, frame, expression))
    }
}

impl Assign for Debuggee {
    fn assign(&mut self, at: ThreadDepth, path: &str, expression: &str) -> Result<()> {
        self.acting(at, |runtime, link, thread, frame| runtime.assign(link, thread, frame, path, expression))
    }
}

impl Reveal for Debuggee {
    fn reveal(&mut self, objects: &[ObjectId]) -> Result<()> {
        let Link { client, writer, program_io, .. } = &mut self.link;
        match self.runtime.contents(client, writer, objects, LONGEST_SHOWN) {
            Ok(contents) => {
                for (&id, content) in objects.iter().zip(contents) {
                    if let Some(content) = content {
                        writer.reveal(id, content);
                    }
                }
            }
            // The stop is still worth showing. The next motion ends the recording.
            Err(error) => writer.notice(program_io.redacted(&error.to_string())),
        }
        Ok(())
    }

    fn survey(&mut self) {
        let Link { client, writer, .. } = &mut self.link;
        writer.survey(show::MOST_OBJECTS, |writer, objects| {
            self.runtime.contents(client, writer, objects, show::MOST_ELEMENTS)
        });
    }
}

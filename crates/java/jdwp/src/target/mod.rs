//! A live JVM as a target. A debugger stops it where the plan says; `record` stops it at every line.
//! Invariant: while it is stopped, it is suspended exactly once.

mod ending;
mod leaving;
mod motion;
mod recording;
mod requests;
mod show;
mod waits;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use wavestep_classfile::type_name;
use wavestep_engine::{
    Assign, Binding, Evaluate, Interrupt, Launch, Locate, Location, Plan, Purpose, Resumed, Reveal, SLICE,
    Target, TargetError,
};
use wavestep_model::{ObjectId, Value};
use wavestep_process::ProgramIo;
use wavestep_snapshots::SnapshotWriter;
use wavestep_trace::Recorder;

use self::ending::Ending;
use self::motion::Motion;
use self::requests::Requests;
pub use self::show::Frame;
use crate::changes::LastStep;
use crate::classes::Jvm;
use crate::events::{Event, EventSet, Suspend};
use crate::ids::{FrameId, JvmThreadId};
use crate::locations::Locations;
use crate::packet::command::{ENABLE_COLLECTION, RESUME, RESUME_THREAD};
use crate::packet::{Part, Result};

/// The most elements of one array or collection that are read at a debugger's stop.
const LONGEST_SHOWN: usize = 200_000;
/// The most objects, and the most elements of one, that are read there without being asked for.
const MOST_SURVEYED: usize = 200;
const LONGEST_SURVEYED: usize = 1000;
/// How long a JVM that is running already, with none of the program's code on a stack, has to reach some.
const WAIT_FOR_ENTRY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Unbegun,
    /// On its way to the program's first line, or to that of `--start-at`. It is paused at the deadline.
    Entering(Option<Instant>),
    Running,
    Stopped,
}

pub struct Debuggee {
    pub jvm: Jvm,
    pub writer: SnapshotWriter,
    program_io: ProgramIo,
    /// Holds a launched program's classes, so it is dropped after the process.
    _scratch: Option<tempfile::TempDir>,
    interrupt: Interrupt,
    records_every_step: bool,
    phase: Phase,
    plan: Plan,
    locations: Locations,
    requests: Requests,
    motion: Option<Motion>,
    /// When recording, the latest event if that was a step.
    last_step: Option<LastStep>,
    /// Those of the innermost frame at the last two recorded stops.
    frame_ids: [FrameId; 2],
    /// Events that have yet to be dealt with.
    pending: VecDeque<EventSet>,
    is_suspended: bool,
    ending: Ending,
    /// The thread of the latest stop.
    pub thread: JvmThreadId,
    /// Each thread's name when last asked, and whether it is the JVM's own.
    threads: FxHashMap<JvmThreadId, (String, bool)>,
    /// Objects that an expression made or got, kept alive until the JVM moves on.
    pub pinned: Vec<ObjectId>,
    awaits_input: bool,
}

impl Debuggee {
    pub fn new(
        jvm: Jvm,
        writer: SnapshotWriter,
        program_io: ProgramIo,
        scratch: Option<tempfile::TempDir>,
        launch: &Launch,
    ) -> Self {
        Self {
            jvm,
            writer,
            program_io,
            _scratch: scratch,
            interrupt: launch.interrupt.clone(),
            records_every_step: launch.purpose == Purpose::Record,
            phase: Phase::Unbegun,
            plan: Plan::default(),
            locations: Locations::default(),
            requests: Requests::default(),
            motion: None,
            last_step: None,
            frame_ids: [FrameId(0); 2],
            pending: VecDeque::new(),
            is_suspended: false,
            ending: Ending::default(),
            thread: JvmThreadId::NULL,
            threads: FxHashMap::default(),
            pinned: Vec::new(),
            awaits_input: false,
        }
    }

    fn run(&mut self, plan: &Plan) -> Result<Resumed> {
        if let Some(resumed) = self.prepare_to_run(plan)? {
            return Ok(resumed);
        }
        let start = Instant::now();
        while start.elapsed() < SLICE && self.writer.recorder.full().is_none() {
            self.take_in_events(None)?;
            let is_late = matches!(self.phase, Phase::Entering(Some(deadline)) if deadline < Instant::now());
            if let Some(events) = self.pending.pop_front() {
                let stop = if self.records_every_step {
                    self.record(&events).map(|()| None)
                } else {
                    self.handle_events(&events)
                };
                if events.suspended == Suspend::Thread {
                    self.jvm.wire.forget_reads();
                    self.jvm.wire.tell(RESUME_THREAD, &[Part::Thread(events.thread)]);
                    self.jvm.wire.flush()?;
                }
                if let Some(resumed) = stop? {
                    return Ok(resumed);
                }
            } else if (self.interrupt.is_raised() || is_late) && !self.records_every_step {
                return self.pause();
            } else {
                self.release();
                self.jvm.wire.listen()?;
                self.drain_output();
            }
        }
        if self.records_every_step {
            self.writer.recorder.idle();
        }
        Ok(Resumed::Running)
    }

    /// Makes the JVM ready to run on this plan, unless it is somewhere to stop already.
    fn prepare_to_run(&mut self, plan: &Plan) -> Result<Option<Resumed>> {
        let moves = |plan: &Plan| (plan.step, plan.leave);
        match self.phase {
            Phase::Unbegun => return self.begin(),
            Phase::Stopped if self.interrupt.is_raised() => return Ok(Some(Resumed::Stopped)),
            Phase::Stopped => {
                if self.awaits_input && !self.program_io.give_input() {
                    return Ok(Some(Resumed::NeedsInput));
                }
                self.plan = plan.clone();
                self.phase = Phase::Running;
                self.awaits_input = false;
                self.follow_plan()?;
                self.begin_motion()?;
                self.writer.gap();
            }
            Phase::Running if self.records_every_step || self.plan == *plan => {}
            // A step starts from a stop.
            Phase::Running if moves(plan) != moves(&self.plan) && moves(plan) != (None, None) => {
                return self.pause().map(Some);
            }
            Phase::Running | Phase::Entering(_) if !self.records_every_step && self.plan != *plan => {
                self.plan = plan.clone();
                self.follow_plan()?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn release(&mut self) {
        self.jvm.wire.forget_reads();
        if std::mem::take(&mut self.is_suspended) {
            self.pinned
                .drain(..)
                .for_each(|object| self.jvm.wire.tell(ENABLE_COLLECTION, &[Part::Object(object)]));
            self.jvm.wire.tell(RESUME, &[]);
        }
    }

    /// Deals with what needs no stop, and queues the rest. A thread that runs an expression stops for nothing.
    pub fn take_in_events(&mut self, evaluating: Option<JvmThreadId>) -> Result<()> {
        while let Some(body) = self.jvm.wire.queued_events() {
            let mut set = EventSet::read(body)?;
            if set.suspended == Suspend::All && std::mem::replace(&mut self.is_suspended, true) {
                self.jvm.wire.tell(RESUME, &[]);
            }
            for (_, event) in &set.events {
                match event {
                    Event::Death => self.ending.has_died = true,
                    // It has been waiting for a debugger, so its program is sure to come.
                    Event::Start if matches!(self.phase, Phase::Entering(_)) => {
                        self.phase = Phase::Entering(None)
                    }
                    Event::Class { id, signature } => self.class_loaded(*id, &type_name(signature))?,
                    _ => {}
                }
            }
            self.note_status(&mut set)?;
            set.events
                .retain(|(_, event)| !matches!(event, Event::Death | Event::Start | Event::Class { .. }));
            if !set.events.is_empty() && evaluating != Some(set.thread) {
                self.pending.push_back(set);
            } else if set.suspended == Suspend::Thread {
                self.jvm.wire.tell(RESUME_THREAD, &[Part::Thread(set.thread)]);
            }
        }
        Ok(())
    }

    pub fn drain_output(&mut self) {
        self.program_io.drain(&mut self.writer.recorder);
    }

    fn reveal_all(&mut self, objects: &[ObjectId]) -> Result<Vec<Value>> {
        let mut cells = Vec::new();
        for (&id, content) in
            objects.iter().zip(self.jvm.contents(objects, LONGEST_SHOWN, &mut self.writer)?)
        {
            cells.extend(content.iter().flat_map(|content| &content.cells).cloned());
            if let Some(content) = content {
                self.writer.reveal(id, content);
            }
        }
        Ok(cells)
    }

    fn is_stopped(&self) -> bool {
        self.phase == Phase::Stopped
    }
}

impl Target for Debuggee {
    fn recorder(&mut self) -> &mut Recorder {
        &mut self.writer.recorder
    }

    fn resume(&mut self, plan: &Plan) -> std::result::Result<Resumed, TargetError> {
        self.run(plan).or_else(|error| self.end(error))
    }

    fn declares_late(&self) -> bool {
        true
    }

    fn watches_fields(&self) -> bool {
        true
    }

    fn locator(&mut self) -> Option<&mut dyn Locate> {
        Some(self)
    }

    fn evaluator(&mut self) -> Option<&mut dyn Evaluate> {
        if self.is_stopped() { Some(self) } else { None }
    }

    fn assigner(&mut self) -> Option<&mut dyn Assign> {
        if self.is_stopped() { Some(self) } else { None }
    }

    fn revealer(&mut self) -> Option<&mut dyn Reveal> {
        if self.is_stopped() { Some(self) } else { None }
    }
}

impl Locate for Debuggee {
    fn locate(
        &mut self,
        location: &Location,
    ) -> std::result::Result<std::result::Result<Binding, String>, TargetError> {
        Ok(self.locations.locate(location, &mut self.jvm, &mut self.writer)?.map(|(_, binding)| binding))
    }
}

impl Reveal for Debuggee {
    fn reveal(&mut self, objects: &[ObjectId]) -> std::result::Result<(), TargetError> {
        // The stop is still worth showing if the JVM has gone since. The next motion ends the recording.
        if let Err(error) = self.reveal_all(objects) {
            self.writer.notice(error.to_string());
        }
        Ok(())
    }

    fn survey(&mut self) {
        self.writer
            .survey(MOST_SURVEYED, |writer, objects| self.jvm.contents(objects, LONGEST_SURVEYED, writer));
    }
}

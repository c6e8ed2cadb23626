//! What each thread of a stopped JVM holds and waits for.

use rustc_hash::FxHashMap;
use wavestep_model::{ObjectId, ThreadState, Value};
use wavestep_trace::Recorder;

use super::{Debuggee, Frame};
use crate::ids::JvmThreadId;
use crate::packet::command::{CONTENDED_MONITOR, FIELD_VALUES, OWNED_MONITORS, THIS_OBJECT, THREAD_STATUS};
use crate::packet::{Body, Command, Part, Result, optional};

// The protocol's numbers for a thread's status.
const RUNNING: i32 = 1;
const SLEEPING: i32 = 2;
const BLOCKED: i32 = 3;
const WAITING: i32 = 4;
/// The index of a native method's frame.
const NATIVE: u64 = u64::MAX;
const CONCURRENT: &str = "java.util.concurrent.";
const REENTRANT_LOCK: &str = "java.util.concurrent.locks.ReentrantLock.";
const READ_WRITE_LOCK: &str = "java.util.concurrent.locks.ReentrantReadWriteLock$";

#[derive(Default)]
pub struct ThreadStates {
    states: FxHashMap<JvmThreadId, ThreadState>,
    locks: FxHashMap<JvmThreadId, Vec<ObjectId>>,
}

impl ThreadStates {
    /// For the recorder's current thread.
    pub fn record(&mut self, thread: JvmThreadId, recorder: &mut Recorder) {
        for lock in self.locks.remove(&thread).unwrap_or_default() {
            recorder.lock(lock);
        }
        if let Some(state) = self.states.remove(&thread) {
            recorder.thread_state(state);
        }
    }
}

fn object(value: Value) -> Option<ObjectId> {
    if let Value::Object(id) = value { Some(id) } else { None }
}

impl Debuggee {
    pub(super) fn thread_states(&mut self, stacks: &[(JvmThreadId, Vec<Frame>)]) -> Result<ThreadStates> {
        for (thread, _) in stacks {
            for command in [THREAD_STATUS, OWNED_MONITORS] {
                self.jvm.wire.prefetch(command, &[Part::Thread(*thread)]);
            }
        }
        let mut found = ThreadStates::default();
        // Two threads may reach one lock through different objects, such as the lock and a condition of it.
        let mut names = FxHashMap::default();
        for (thread, frames) in stacks {
            let subject = [Part::Thread(*thread)];
            let owned = optional(
                self.jvm.wire.read(OWNED_MONITORS, &subject).and_then(|mut reply| reply.list(Body::value)),
            )?;
            found.locks.entry(*thread).or_default().extend(owned.into_iter().flatten().filter_map(object));
            let state = match optional(
                self.jvm.wire.read(THREAD_STATUS, &subject).and_then(|mut reply| reply.int()),
            )? {
                // A native method may be waiting for input.
                Some(RUNNING) if frames.last().is_some_and(|frame| frame.location.index != NATIVE) => {
                    ThreadState::Running
                }
                Some(SLEEPING) => ThreadState::Sleeping,
                Some(BLOCKED) => self
                    .object_in_reply(CONTENDED_MONITOR, &subject)?
                    .map_or(ThreadState::Unknown, ThreadState::Blocked),
                Some(WAITING) => self.wait_of(*thread, frames, &mut names, &mut found)?,
                _ => ThreadState::Unknown,
            };
            found.states.insert(*thread, state);
        }
        Ok(found)
    }

    /// It adds the owner of any lock that the thread is parked on.
    fn wait_of(
        &mut self,
        thread: JvmThreadId,
        frames: &[Frame],
        names: &mut FxHashMap<ObjectId, ObjectId>,
        found: &mut ThreadStates,
    ) -> Result<ThreadState> {
        let catalog = self.writer.recorder.catalog();
        let first_library = frames.iter().rposition(|frame| frame.code.is_own).map_or(0, |own| own + 1);
        let calls: Vec<(&Frame, String)> = frames[first_library..]
            .iter()
            .map(|frame| (frame, catalog[frame.code.function].name.clone()))
            .collect();
        let is_in = |name: &str| calls.iter().any(|(_, called)| called.ends_with(name));
        if is_in("java.lang.Thread.sleep") {
            return Ok(ThreadState::Sleeping);
        }
        let is_subject = |name: &str| {
            name.starts_with(CONCURRENT) || name == "java.lang.Thread.join" || name == "java.lang.Object.wait"
        };
        // A pool's thread is in `java.util.concurrent` all its life, so there the blocker says more.
        let outermost =
            if first_library == 0 { None } else { calls.iter().find(|(_, name)| is_subject(name)) };
        let mut subject = None;
        // A read-write lock is taken through two objects, so only its synchronizer stands for all of it.
        if let Some((frame, name)) = outermost
            && !name.starts_with(READ_WRITE_LOCK)
        {
            subject = self.object_in_reply(THIS_OBJECT, &[Part::Thread(thread), Part::Frame(frame.id)])?;
            if name == "java.lang.Thread.join"
                && let Some(joined) = subject.and_then(|joined| self.writer.thread_of(joined.0))
                && self.has_no_parameters(frame)?
            {
                return Ok(ThreadState::Joining(joined));
            }
        }
        let Some(blocker) = self.object_in_field(ObjectId(thread.0), "parkBlocker")? else {
            return Ok(ThreadState::Waiting(
                subject.or(self.object_in_reply(CONTENDED_MONITOR, &[Part::Thread(thread)])?),
            ));
        };
        let Some(owner) = self.object_in_field(blocker, "exclusiveOwnerThread")? else {
            return Ok(ThreadState::Waiting(subject.or(Some(blocker))));
        };
        let is_lock = outermost.is_some_and(|(_, name)| name.starts_with(REENTRANT_LOCK));
        let name = if is_lock { subject.unwrap_or(blocker) } else { blocker };
        let lock = *names.entry(blocker).or_insert(name);
        found.locks.entry(JvmThreadId(owner.0)).or_default().push(lock);
        let is_timed = is_in(".parkNanos") || is_in(".parkUntil");
        Ok(if is_timed { ThreadState::Waiting(Some(lock)) } else { ThreadState::Blocked(lock) })
    }

    fn has_no_parameters(&mut self, frame: &Frame) -> Result<bool> {
        let methods = self.jvm.methods(frame.location.class)?;
        Ok(methods
            .iter()
            .any(|method| method.id == frame.location.method && method.signature.starts_with("()")))
    }

    fn object_in_reply(&mut self, command: Command, question: &[Part]) -> Result<Option<ObjectId>> {
        Ok(optional(self.jvm.wire.read(command, question).and_then(|mut reply| reply.value()))?
            .and_then(object))
    }

    fn object_in_field(&mut self, owner: ObjectId, name: &str) -> Result<Option<ObjectId>> {
        let Some(class) = optional(self.jvm.class_of(owner))? else { return Ok(None) };
        let Some(field) = class.field(name) else { return Ok(None) };
        let question = [Part::Object(owner), Part::Int(1), Part::Field(field.id)];
        let values =
            optional(self.jvm.wire.read(FIELD_VALUES, &question).and_then(|mut reply| reply.exactly(1)))?;
        Ok(values.into_iter().flatten().next().and_then(object))
    }
}

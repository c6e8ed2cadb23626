//! Turns the agent's notices about threads into links, locks and states.

use rustc_hash::FxHashMap;
use wavestep_model::{
    Datum, Declaration, Link, LinkKind, Moment, ObjectId, Shape, ThreadId, ThreadState, Type, TypeId,
};
use wavestep_trace::Recorder;

use super::Translator;
use super::threads::Task;
use super::waits::{Audience, Sighting, Waits};
use crate::wire::*;

#[derive(Default)]
pub struct ThreadNotices {
    waits: Waits,
    /// The moment of each mark, from mark 1 on. It is 0 for one that came before the start.
    marks: Vec<Moment>,
    stand_in_type: Option<TypeId>,
    /// The labels of the stand-ins that were made before the start.
    early_stand_ins: FxHashMap<ObjectId, String>,
    /// Whether the current thread is known to wait only for its turn to send.
    is_ready: bool,
    /// Whether the current thread's next step needs [`Translator::notice_move`].
    pub awaits_move: bool,
}

impl Translator {
    fn audience<'a>(&self, recorder: Option<&'a mut Recorder>) -> Audience<'a> {
        let current = self.threads.current_id;
        Audience { recorder, current: self.notices.waits.is_alive(current).then_some(current) }
    }

    /// None if the notice makes no sense.
    pub(super) fn thread_notice(
        &mut self,
        word: u64,
        subject: u64,
        recorder: Option<&mut Recorder>,
    ) -> Option<()> {
        let notice = word as u32 >> 8;
        let number = (word >> 32) as u32;
        let object = ObjectId(subject);
        let thread = self.threads.current_id;
        let audience = &mut self.audience(recorder);
        let waits = &mut self.notices.waits;
        if notice <= THREAD_WAKES {
            waits.moved(thread, audience);
        }
        match notice {
            THREAD_TOOK => waits.take(thread, object, number != 0, audience),
            THREAD_RELEASES => waits.release(thread, object, number != 0, audience),
            THREAD_WANTS => waits.want(thread, object, number != 0, audience),
            THREAD_WAITS => {
                waits.set_state(thread, ThreadState::Waiting((subject != 0).then_some(object)), audience)
            }
            THREAD_SLEEPS => waits.set_state(thread, ThreadState::Sleeping, audience),
            THREAD_JOINS => waits.set_state(thread, ThreadState::Joining(ThreadId(number)), audience),
            THREAD_JOINS_NEW => waits.join_new(thread, object, audience),
            THREAD_WAKES => {}
            THREAD_IS => waits.identify(thread, object, audience),
            THREAD_READY => self.notices.is_ready = true,
            THREAD_LOOKED => waits.drop_sightings(|_| true, audience),
            THREAD_SEEN => {
                waits.begin_thread(ThreadId(number));
                let name = String::from_utf8_lossy(&self.bytes);
                audience.tell(ThreadId(number), |recorder| recorder.name_thread(&name));
            }
            THREAD_SEEN_HOLDING..=THREAD_SEEN_STUCK => {
                let is_hold = matches!(notice, THREAD_SEEN_HOLDING | THREAD_SEEN_KEEPING);
                let is_lasting = matches!(notice, THREAD_SEEN_KEEPING | THREAD_SEEN_STUCK);
                waits.sight(
                    Sighting { thread: ThreadId(number), lock: object, is_hold, is_lasting },
                    audience,
                );
            }
            THREAD_STAND_IN => {
                let label = String::from_utf8_lossy(&self.bytes).into_owned();
                match audience.recorder.as_deref_mut() {
                    Some(recorder) => self.record_stand_in(object, &label, recorder),
                    None => _ = self.notices.early_stand_ins.insert(object, label),
                }
            }
            _ => self.link_notice(notice, number, subject, audience.recorder.as_deref_mut())?,
        }
        self.notices.awaits_move = self.notices.waits.awaits_move(thread);
        Some(())
    }

    fn link_notice(
        &mut self,
        notice: u32,
        depth: u32,
        mark: u64,
        recorder: Option<&mut Recorder>,
    ) -> Option<()> {
        let marks = &mut self.notices.marks;
        let from = marks.get((mark as usize).wrapping_sub(1)).copied().filter(|&moment| moment != Moment(0));
        match (notice, recorder) {
            // A stack overflow can lose a mark.
            (THREAD_MARK, recorder) if mark.wrapping_sub(marks.len() as u64) <= 1 << 16 => {
                marks.resize((mark as usize).saturating_sub(1), Moment(0));
                marks.push(recorder.map_or(Moment(0), |recorder| recorder.moment()));
            }
            (THREAD_RUNS_TASK, _) => self.threads.set_task(from.map(|from| Task { depth, from })),
            (THREAD_STARTED_AT, recorder) => {
                if let (Some(recorder), Some(from)) = (recorder, from) {
                    recorder.link(Link { kind: LinkKind::Started, from });
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn record_stand_in(&mut self, id: ObjectId, label: &str, recorder: &mut Recorder) {
        let type_id = *self.notices.stand_in_type.get_or_insert_with(|| {
            let declared = Type { name: "<stand-in>".into(), shape: Shape::Scalar, ..Type::default() };
            TypeId(self.symbols.declare(Declaration::Type(declared)))
        });
        self.symbols.deliver(recorder);
        recorder.snapshot(id, type_id, [Datum::Symbol(label)]);
    }

    /// Call this before a message, while [`ThreadNotices::awaits_move`] is set.
    #[cold]
    pub(super) fn notice_move(&mut self, word: u64, recorder: Option<&mut Recorder>) {
        let operation = word as u8;
        if matches!(operation, STEP | CALL) || (WRITE..STATIC).contains(&operation) {
            let audience = &mut self.audience(recorder);
            self.notices.waits.moved(self.threads.current_id, audience);
            self.notices.awaits_move = false;
        }
    }

    /// Call this before a switch to another thread.
    pub(super) fn notice_switch(&mut self, next: ThreadId, recorder: Option<&mut Recorder>) {
        let site = recorder.as_ref().and_then(|recorder| recorder.frame(recorder.depth())?.site);
        let is_computing =
            !self.threads.is_unwinding && site.is_some_and(|site| self.symbols.lock_facts.never_waits(site));
        let is_running = std::mem::take(&mut self.notices.is_ready) || is_computing;
        let audience = &mut self.audience(recorder);
        let waits = &mut self.notices.waits;
        waits.set_aside(self.threads.current_id, is_running, audience);
        waits.begin_thread(next);
        self.notices.awaits_move = waits.awaits_move(next);
    }

    pub(super) fn notice_thread_end(&mut self, recorder: Option<&mut Recorder>) {
        let audience = &mut self.audience(recorder);
        self.notices.waits.moved(self.threads.current_id, audience);
        self.notices.waits.end_thread(self.threads.current_id);
        self.notices.awaits_move = false;
    }

    /// Tells a recorder that is new, or has just had a gap, what the threads hold and wait for.
    pub(super) fn replay_thread_states(&mut self, recorder: &mut Recorder) {
        for (id, label) in std::mem::take(&mut self.notices.early_stand_ins) {
            self.record_stand_in(id, &label, recorder);
        }
        let audience = &mut self.audience(Some(recorder));
        self.notices.waits.tell_all(audience);
    }
}

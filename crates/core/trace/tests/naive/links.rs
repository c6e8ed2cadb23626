//! The synthetic target's links, locks, suspensions, reads and clock.

use wavestep_model::*;
use wavestep_trace::{ClockReading, Recorder};

use super::{ID_STRIDE, Target};

impl Target {
    pub(super) fn link(&mut self, recorder: &mut Recorder) -> Option<Event> {
        let now = Moment(recorder.moment().0 + 1);
        let from = Moment(self.below(now.0 as usize) as u64);
        let lock = ObjectId(self.below(4) as u64 * ID_STRIDE);
        Some(match self.below(12) {
            0 => {
                let link = Link { kind: LinkKind::Started, from };
                self.state.starts.insert(self.thread, link);
                recorder.link(link);
                Event::Link(link)
            }
            1 | 2 => {
                let link = Link { kind: [LinkKind::Submitted, LinkKind::Awaited][self.below(2)], from };
                self.frames().last_mut()?.link = Some(link);
                recorder.link(link);
                Event::Link(link)
            }
            3 => {
                self.state.locks.entry((lock, self.thread)).or_insert(now);
                recorder.lock(lock);
                Event::Lock(lock)
            }
            4 => {
                self.state.locks.remove(&(lock, self.thread));
                recorder.unlock(lock);
                Event::Unlock(lock)
            }
            5 => {
                use ThreadState::{Blocked, Joining, Running, Sleeping, Unknown, Waiting};
                let waits = [Blocked(lock), Waiting(None), Waiting(Some(lock)), Joining(ThreadId(2))];
                let states = [&waits[..], &[Running, Sleeping, Unknown]].concat();
                let state = states[self.below(states.len())];
                self.state.thread_states.insert(self.thread, (state, now));
                self.state.thread_states.retain(|_, known| known.0 != Unknown);
                recorder.thread_state(state);
                Event::ThreadState(state)
            }
            6..=8 => {
                let frame = self.frames().pop()?;
                self.suspended.push((recorder.suspend(), frame));
                Event::Suspend
            }
            _ if self.suspended.is_empty() => return None,
            _ => {
                let index = self.below(self.suspended.len());
                let (suspended, mut frame) = self.suspended.swap_remove(index);
                let function = frame.function;
                frame.link = None;
                self.frames().push(frame);
                recorder.resume(suspended);
                Event::Resume(function)
            }
        })
    }

    pub(super) fn read(&mut self, recorder: &mut Recorder) -> Option<Event> {
        let object = ObjectId(self.below(9) as u64 * ID_STRIDE);
        let pick = self.below(1 << 20);
        let depth = self.frames().len();
        let target = match self.below(10) {
            0 => {
                let global = self.globals[pick % 2];
                recorder.read(global);
                ReadTarget::Variable(global)
            }
            1 => {
                let function = self.frames().last()?.function;
                let variable = self.functions[function.index()].0[pick % 3];
                recorder.read(variable);
                ReadTarget::Variable(variable)
            }
            2 if depth > 0 => {
                let at = pick % depth;
                let function = self.frames()[at].function;
                let variable = self.functions[function.index()].0[pick % 3];
                recorder.read_at(at + 1, variable);
                ReadTarget::VariableAt(at as u32 + 1, variable)
            }
            3 => {
                recorder.read_cell(object, pick as u32);
                ReadTarget::Cell(object, pick as u32)
            }
            4 => {
                let key = self.value();
                recorder.read_entry(object, key.datum());
                ReadTarget::Entry(object, key)
            }
            5 => {
                recorder.read_object(object);
                ReadTarget::Object(object)
            }
            6 => {
                let index = [0, 1, 70, u32::MAX][self.below(4)];
                recorder.operand_ran(index, pick.is_multiple_of(2));
                return Some(Event::Operand(index, pick.is_multiple_of(2)));
            }
            _ => {
                self.read_clock(recorder);
                return None;
            }
        };
        Some(Event::Read(target))
    }

    /// The clock is sometimes set back. For stretches of the run it is not read at all.
    fn read_clock(&mut self, recorder: &mut Recorder) {
        if (self.events.len() / 300).is_multiple_of(2) {
            return;
        }
        let last = self.clock.last().map_or(1_800_000_000_000, |reading| reading.time);
        let time = last + self.below(8) as u64 - 1;
        if time >= last || self.clock.is_empty() {
            self.clock.push(ClockReading { next_step: Step(recorder.steps()), time });
        }
        recorder.clock(time);
    }
}

//! The recorder's calls about the wall clock.

use std::time::SystemTime;

use wavestep_model::Step;

use super::recorder::Recorder;
use crate::format::clock::ClockReading;

/// The time now, in milliseconds from 1970.
pub fn wall_clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
}

/// In seconds.
pub(super) fn local_utc_offset() -> i32 {
    jiff::Zoned::now().offset().seconds()
}

impl Recorder {
    /// The program's wall clock read this after the latest step began and before the next, in milliseconds
    /// from 1970. This is no event. A time before the last one is dropped, so that readings stay in order.
    pub fn clock(&mut self, time: u64) {
        let next_step = Step(self.steps);
        let readings = &mut self.chunk.clock;
        if readings.last().is_some_and(|last| time < last.time) {
            return;
        }
        // The first and the last reading between two steps say all that the others would.
        if matches!(readings[..], [.., earlier, _] if earlier.next_step == next_step) {
            readings.pop();
        }
        readings.push(ClockReading { next_step, time });
    }

    /// For a target that reports each step as it happens. The recorder then reads the clock itself: now, at
    /// each output, and at the end of each chunk.
    pub fn keep_time(&mut self) {
        self.keeps_time = true;
        self.read_own_clock();
    }

    pub(super) fn read_own_clock(&mut self) {
        if !self.keeps_time {
            return;
        }
        let time = wall_clock();
        // A program may print thousands of times in one millisecond, and the first and the last bound them all.
        if matches!(self.chunk.clock[..], [.., earlier, _] if earlier.time == time) {
            self.chunk.clock.pop();
        }
        self.clock(time);
    }
}

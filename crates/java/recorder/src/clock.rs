//! Tells the recording the time. The JVM reads no clock: wavestep notes how far the stream has got at each
//! millisecond that it looks, and passes that on when it has translated that far.

use std::collections::VecDeque;

use wavestep_trace::{Recorder, wall_clock};

use crate::channel::Channel;

#[derive(Default)]
pub struct StreamClock {
    /// Oldest first.
    ahead: VecDeque<Reading>,
    last_time: u64,
    /// The latest that was passed before the recording started.
    undelivered: Option<u64>,
}

struct Reading {
    /// How many words had been sent.
    position: u64,
    time: u64,
}

impl StreamClock {
    pub fn read(&mut self, channel: &Channel) {
        let time = wall_clock();
        if time == self.last_time {
            return;
        }
        let position = channel.published();
        // This thread may have been set aside between the two.
        if wall_clock() == time {
            self.last_time = time;
            self.ahead.push_back(Reading { position, time });
        }
    }

    /// Passes on the readings that are due, and returns how many words may be translated before the next.
    pub fn deliver(&mut self, channel: &Channel, mut recorder: Option<&mut Recorder>) -> usize {
        loop {
            if let Some(recorder) = &mut recorder
                && let Some(time) = self.undelivered.take()
            {
                recorder.clock(time);
            }
            match self.ahead.front() {
                None => return usize::MAX,
                Some(next) if next.position > channel.consumed() => {
                    return (next.position - channel.consumed()) as usize;
                }
                Some(next) => self.undelivered = Some(next.time),
            }
            self.ahead.pop_front();
        }
    }
}

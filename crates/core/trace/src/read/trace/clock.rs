//! Turns a time into a step and back, by a binary search over the chunks' summaries.

use wavestep_model::Step;

use super::Trace;
use crate::error::{Result, require};
use crate::format::clock::ClockReading;

/// The nearest readings of the clock on either side of a step or a time. A recording may have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadingsAround {
    pub before: Option<ClockReading>,
    pub after: Option<ClockReading>,
}

impl Trace {
    /// The step began between their times.
    pub fn readings_around_step(&self, step: Step) -> Result<ReadingsAround> {
        self.readings_around(|reading| reading.next_step <= step)
    }

    /// The first step to begin after this time is from `before.next_step` to `after.next_step`.
    pub fn readings_around_time(&self, time: u64) -> Result<ReadingsAround> {
        self.readings_around(|reading| reading.time <= time)
    }

    /// Each chunk repeats the last reading before it, so both answers are in the first chunk that has a later one.
    fn readings_around(&self, is_before: impl Fn(&ClockReading) -> bool) -> Result<ReadingsAround> {
        let mut low = 0;
        let mut high = self.chunk_count() - 1;
        while low < high {
            let middle = low.midpoint(high);
            if self.readings(middle)?.last().is_none_or(&is_before) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let readings = self.readings(low)?;
        let (before, after) = readings.split_at(readings.partition_point(is_before));
        Ok(ReadingsAround { before: before.last().copied(), after: after.first().copied() })
    }

    /// With steps counted from the start of the file.
    fn readings(&self, chunk: usize) -> Result<Vec<ClockReading>> {
        let mut readings = match self.open_at(chunk) {
            Some(open) => open.clock.to_vec(),
            None => self.summary(chunk)?.clock.clone(),
        };
        for reading in &mut readings {
            reading.next_step.0 = reading.next_step.0.saturating_sub(self.cut.steps);
            require(
                reading.next_step <= self.chunk(chunk).end_step,
                "a reading of the clock is outside its chunk",
            )?;
        }
        Ok(readings)
    }
}

//! Readings of the wall clock. They are no events, so they change no step and no moment.

use wavestep_model::Step;

use super::bytes::{ByteReader, ByteWriter};
use super::heap_log::MOST_ITEMS;
use crate::error::{Result, require};

/// A chunk has at most two readings for each step.
const MOST_READINGS: usize = 2 * MOST_ITEMS;

/// The time at a point between two steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockReading {
    /// The first step that had not begun yet.
    pub next_step: Step,
    /// Milliseconds from the start of 1970, in UTC.
    pub time: u64,
}

/// It writes nothing if there are none.
pub fn encode(readings: &[ClockReading], out: &mut Vec<u8>) {
    let mut step = 0;
    let mut time = 0;
    for reading in readings {
        out.delta(reading.next_step.0, &mut step);
        out.delta(reading.time, &mut time);
    }
}

/// Reads to the end of the input.
pub fn decode(input: &mut ByteReader) -> Result<Vec<ClockReading>> {
    let mut readings = Vec::new();
    let mut step = 0;
    let mut time = 0;
    while !input.is_empty() {
        require(readings.len() < MOST_READINGS, "a summary is too long")?;
        readings
            .push(ClockReading { next_step: Step(input.delta(&mut step)?), time: input.delta(&mut time)? });
    }
    let is_in_order = readings.is_sorted_by(|a, b| a.next_step <= b.next_step && a.time <= b.time);
    require(is_in_order, "the clock runs backward")?;
    Ok(readings)
}

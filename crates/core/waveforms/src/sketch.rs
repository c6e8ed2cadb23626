//! A quick first picture of a long range, from the keyframes of some of its chunks.
//! It is a guess between those, so whoever draws it says so, and replaces it with an [`envelope`].
//!
//! [`envelope`]: crate::envelope

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use wavestep_expressions::{Level, Signal};
use wavestep_model::Step;
use wavestep_trace::Replay;

use crate::{Column, Result, StepRange, number_of};

/// A signal's level at a chunk's start, and whether that chunk may change it.
type Samples = BTreeMap<Step, (Level, bool)>;

/// The chunks in which the columns start, in an order of which every beginning is spread evenly.
pub fn spread_chunks(range: &StepRange, count: usize) -> Vec<usize> {
    let mut chunks: Vec<usize> =
        (0..count).map(|column| range.trace.chunk_of_step(range.part_start(column, count))).collect();
    chunks.dedup();
    let mut numbered: Vec<(usize, usize)> = chunks.into_iter().enumerate().collect();
    numbered.sort_by_key(|(index, _)| index.reverse_bits());
    numbered.into_iter().map(|(_, chunk)| chunk).collect()
}

/// For each signal, `count` columns, from as many keyframes as can be read in about this time.
pub fn sketch(
    signals: &[Signal],
    range: &StepRange,
    count: usize,
    time: Duration,
) -> Result<Vec<Vec<Column>>> {
    let started = Instant::now();
    let chunks = spread_chunks(range, count);
    let mut signals = signals.to_vec();
    let mut samples = vec![Samples::new(); signals.len()];
    // A keyframe holds no objects. Rebuilding one takes far longer, so the signals that read any go second.
    let mut reads_objects = vec![false; signals.len()];
    for (is_second, allowed) in [(false, time / 2), (true, time)] {
        for &chunk in &chunks {
            range.check_interrupt()?;
            let mut replay = Replay::new(range.trace.clone());
            let step = range.trace.chunk(chunk).first_step;
            replay.enter_chunk(chunk)?;
            for (number, signal) in signals.iter_mut().enumerate() {
                if reads_objects[number] == is_second && !samples[number].contains_key(&step) {
                    signal.sample(&mut replay)?;
                    reads_objects[number] |= !signal.reads.objects.is_empty();
                    samples[number]
                        .insert(step, (signal.level.clone(), signal.may_change_in(chunk, &replay)?));
                }
            }
            if started.elapsed() > allowed || !reads_objects.contains(&is_second) {
                break;
            }
        }
    }
    let row = |samples| (0..count).map(|column| between(samples, range.part_start(column, count))).collect();
    Ok(samples.iter().map(row).collect())
}

/// What the samples on either side of a step suggest for it.
fn between(samples: &Samples, step: Step) -> Column {
    let Some((_, (first, is_busy))) = samples.range(..=step).next_back() else {
        return Column::steady(&Level::Unknown);
    };
    let last = samples.range(Step(step.0 + 1)..).next().map_or(first, |(_, (level, _))| level);
    if first == last && !is_busy {
        return Column::steady(first);
    }
    let numbers = [first, last].into_iter().filter_map(number_of).map(|number| (number, number));
    let extent = numbers.reduce(|own, other| (own.0.min(other.0), own.1.max(other.1)));
    Column { first: first.clone(), last: last.clone(), changes: 2, extent }
}

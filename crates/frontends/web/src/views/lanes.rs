//! The lanes above the signals: each thread's calls, turns and waits, and where the run throws and prints.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;
use wavestep_expressions::{Describer, Reader, Reads, Signal};
use wavestep_model::{Event, FunctionId, Moment, Step, ThreadId};
use wavestep_trace::{Notable, Replay, Trace};
use wavestep_waveforms::{Result, StepRange, spread_chunks};

use super::shortened;
use super::waits::{Wait, WaitReader};

const MOST_THREADS: usize = 32;
const MOST_DEPTH: usize = 48;
const LONGEST_MARK: usize = 60;

/// A first step, and the step after the last.
pub type Stretch = (u64, u64);

#[derive(Default, Serialize)]
pub struct Lanes {
    threads: BTreeMap<ThreadId, ThreadLane>,
    functions: BTreeMap<FunctionId, String>,
    throws: Vec<Mark>,
    output: Vec<Mark>,
    /// Whether the calls include the library's.
    #[serde(skip)]
    with_library: bool,
}

#[derive(Default, Serialize)]
struct ThreadLane {
    running: Vec<Stretch>,
    /// By depth.
    calls: Vec<Vec<Call>>,
    waits: Vec<Wait>,
}

/// Its stretch, its function, whether it is several calls that are each too short to draw, when the last was
/// called, and in how many columns that was seen.
#[derive(Serialize)]
struct Call(u64, u64, FunctionId, bool, #[serde(skip)] Moment, #[serde(skip)] u64);

/// The first of a column's events, how many it has (0 if they were not counted), and the first one's text.
#[derive(Serialize)]
struct Mark(u64, u64, String);

fn extend(stretches: &mut Vec<Stretch>, (from, to): Stretch) {
    match stretches.last_mut() {
        Some(last) if last.1 >= from => last.1 = to,
        _ => stretches.push((from, to)),
    }
}

impl Lanes {
    fn lane(&mut self, thread: ThreadId) -> Option<&mut ThreadLane> {
        let has_room = self.threads.len() < MOST_THREADS || self.threads.contains_key(&thread);
        has_room.then(|| self.threads.entry(thread).or_default())
    }

    /// Takes the stacks at the cursor to hold for a stretch.
    fn add_stacks(&mut self, replay: &Replay, (from, to): Stretch) {
        for thread in replay.threads() {
            let shown = thread
                .frames
                .iter()
                .filter(|frame| self.with_library || !replay.catalog()[frame.function].library);
            let frames: Vec<_> = shown.take(MOST_DEPTH).collect();
            // A server has many threads that never run the program's code, and they must not use up the lanes.
            if frames.is_empty() {
                continue;
            }
            let Some(lane) = self.lane(thread.id) else { continue };
            lane.calls.resize_with(lane.calls.len().max(frames.len()), Vec::new);
            for (calls, frame) in lane.calls.iter_mut().zip(&frames) {
                match calls.last_mut() {
                    Some(Call(_, end, _, _, called, samples)) if *end == from && *called == frame.called => {
                        *end = to;
                        *samples += 1;
                    }
                    Some(Call(_, end, function, is_several, called, 1))
                        if *end == from && *function == frame.function && to - from > 1 =>
                    {
                        *end = to;
                        *is_several = true;
                        *called = frame.called;
                    }
                    _ => calls.push(Call(from, to, frame.function, false, frame.called, 1)),
                }
            }
            for frame in frames {
                let name = || replay.catalog()[frame.function].name.clone();
                self.functions.entry(frame.function).or_insert_with(name);
            }
        }
    }

    /// As [`Lanes::add_stacks`], for the threads that have a lane.
    fn add_waits(&mut self, replay: &mut Replay, stretch: Stretch) -> Result<()> {
        let mut reader = WaitReader::default();
        for (&thread, lane) in &mut self.threads {
            reader.extend(&mut lane.waits, thread, stretch, replay)?;
        }
        Ok(())
    }

    fn add_turn(&mut self, thread: ThreadId, stretch: Stretch) {
        if let Some(lane) = self.lane(thread) {
            extend(&mut lane.running, stretch);
        }
    }
}

/// Plays the chunks that throw, print or switch threads. Calls and waits are those at each column's first step.
pub fn scan(range: &StepRange, count: usize, with_library: bool) -> Result<Lanes> {
    let mut lanes = Lanes { with_library, ..Lanes::default() };
    let mut replay = Replay::new(range.trace.clone());
    replay.seek_step(range.from)?;
    let mut eventful = None;
    for column in 0..count {
        let stretch = (range.part_start(column, count).0, range.part_start(column + 1, count).0);
        let mut step = stretch.0;
        let mut thread = replay.current_thread().id;
        lanes.add_stacks(&replay, stretch);
        lanes.add_waits(&mut replay, stretch)?;
        lanes.add_turn(thread, stretch);
        while step < stretch.1 {
            let chunk = replay.next_chunk();
            if eventful != Some(chunk) {
                range.check_interrupt()?;
                if is_quiet(&range.trace, chunk, thread)? {
                    if stretch.1 < range.trace.chunk(chunk).end_step.0 {
                        replay.seek_step(Step(stretch.1))?;
                    } else {
                        replay.enter_chunk(chunk + 1)?;
                    }
                    step = replay.step().map_or(step, |step| step.0);
                    continue;
                }
                eventful = Some(chunk);
            }
            let Some(event) = replay.advance()? else { break };
            let marks = match event {
                Event::Step(_) | Event::End => {
                    step += 1;
                    if step < stretch.1 && thread != replay.current_thread().id {
                        thread = replay.current_thread().id;
                        lanes.add_turn(thread, stretch);
                    }
                    continue;
                }
                Event::Throw(_) => &mut lanes.throws,
                Event::Output(..) => &mut lanes.output,
                _ => continue,
            };
            match marks.last_mut() {
                Some(Mark(first, count, _)) if *first >= stretch.0 => *count += 1,
                _ => marks.push(Mark(step, 1, mark_text(&event, &mut replay)?)),
            }
        }
    }
    Ok(lanes)
}

/// Whether a chunk has nothing to mark and only this thread's steps. The last never is, for its last tick.
fn is_quiet(trace: &Trace, chunk: usize, thread: ThreadId) -> Result<bool> {
    Ok(chunk + 1 < trace.chunk_count()
        && !trace.chunk(chunk).notable.intersects(Notable::THROW | Notable::OUTPUT)
        && trace.summary(chunk)?.threads.iter().all(|summary| summary.id == thread))
}

fn mark_text(event: &Event, replay: &mut Replay) -> Result<String> {
    /// A lane may have a mark in every column.
    const TIME_FOR_A_MARK: Duration = Duration::from_millis(1);
    let text = match event {
        Event::Throw(thrown) => Describer::lasting(TIME_FOR_A_MARK).show(
            &mut Reader::new(replay, &mut Reads::default()),
            thrown,
            LONGEST_MARK,
        )?,
        Event::Output(_, text) => text.trim().into(),
        _ => String::new(),
    };
    Ok(shortened(text, LONGEST_MARK))
}

/// A guess from as many keyframes as can be read in about this time.
pub fn sketch(range: &StepRange, count: usize, time: Duration, with_library: bool) -> Result<Lanes> {
    let started = Instant::now();
    let trace = &range.trace;
    let mut lanes = Lanes { with_library, ..Lanes::default() };
    let start_of = |chunk: usize| trace.chunk(chunk).first_step.max(range.from).0;
    let mut samples = BTreeMap::new();
    for chunk in spread_chunks(range, count) {
        range.check_interrupt()?;
        let mut replay = Replay::new(trace.clone());
        replay.enter_chunk(chunk)?;
        samples.insert(start_of(chunk), replay);
        if started.elapsed() > time {
            break;
        }
    }
    let ends = samples.keys().skip(1).copied().chain([range.to.0 + 1]);
    for ((&from, replay), to) in samples.iter().zip(ends) {
        lanes.add_stacks(replay, (from, to));
        lanes.add_turn(replay.current_thread().id, (from, to));
    }
    let column_width = range.step_count() / count as u64;
    for chunk in trace.chunk_of_step(range.from)..=trace.chunk_of_step(range.to) {
        for (notable, marks) in [(Notable::THROW, &mut lanes.throws), (Notable::OUTPUT, &mut lanes.output)] {
            let is_apart = marks.last().is_none_or(|last| start_of(chunk) > last.0 + column_width);
            if trace.chunk(chunk).notable.intersects(notable) && is_apart {
                marks.push(Mark(start_of(chunk), 0, String::new()));
            }
        }
    }
    Ok(lanes)
}

/// For each signal, the steps at which its variable's block has ended.
pub fn out_of_scope(signals: &[Signal], range: &StepRange) -> Result<Vec<Vec<Stretch>>> {
    let mut replay = Replay::new(range.trace.clone());
    let mut rows = vec![Vec::new(); signals.len()];
    for step in range.from.0..=range.to.0 {
        replay.seek_step(Step(step))?;
        for (_, row) in signals.iter().zip(&mut rows).filter(|(signal, _)| signal.is_out_of_scope(&replay)) {
            extend(row, (step, step + 1));
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use wavestep_model::{Datum, Function, Site, Source, Stream};
    use wavestep_trace::{Header, Limits, Recorder};

    use super::*;

    fn lanes_of_a_run(chunk_events: u64, columns: usize) -> serde_json::Value {
        let limits = Limits { chunk_events, ..Limits::default() };
        let mut recorder = Recorder::temporary(&Header::default(), limits).unwrap();
        let source = recorder.declare_source(Source::embedded("run", ""));
        let function = recorder.declare_function(Function { source, ..Function::default() });
        let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
        for step in 0..3000u32 {
            recorder.switch(ThreadId(u32::from(step % 701 > 650)));
            match step % 90 {
                _ if recorder.depth() == 0 => recorder.call(function),
                7 => recorder.call(function),
                60 if recorder.depth() > 1 => recorder.ret(Datum::Null),
                _ => {}
            }
            recorder.step(site);
            match step % 433 {
                5 | 6 => recorder.output(Stream::Stdout, "text"),
                200 => _ = recorder.throw(Datum::Symbol("fault")),
                _ => {}
            }
        }
        let range = StepRange::whole(&recorder.trace().unwrap(), &Default::default());
        serde_json::to_value(scan(&range, columns, false).unwrap()).unwrap()
    }

    #[test]
    fn skipping_quiet_chunks_changes_no_lane() {
        for columns in [7, 100, 3000] {
            let played = lanes_of_a_run(1 << 20, columns);
            assert_eq!(played["throws"].as_array().unwrap().len(), 7);
            assert_eq!(lanes_of_a_run(23, columns), played, "{columns} columns");
        }
    }
}

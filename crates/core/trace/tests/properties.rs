//! The recording against a naive model, for a target that uses every event.

mod naive;
mod tails;

use std::collections::HashSet;
use std::path::Path;

use naive::{State, Target};
use wavestep_model::*;
use wavestep_trace::{ClockReading, Error, Header, LimitReached, Limits, Notable, Recorder, Replay, Trace};

const EXITED: Ending = Ending::Exited { code: 0, message: None };

fn create(path: &Path, limits: Limits) -> Recorder {
    let file = std::fs::File::options().read(true).write(true).create(true).truncate(true).open(path);
    Recorder::create(file.unwrap(), &Header::default(), limits).unwrap()
}

struct Run {
    file: tempfile::NamedTempFile,
    events: Vec<Event>,
    /// The state at some of the steps, and at the last tick.
    states: Vec<(Step, State)>,
    clock: Vec<ClockReading>,
}

/// Records a run, and checks the live view at every `every`th step.
fn record(seed: u64, events: usize, chunk_events: u64, largest: usize, every: u64) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut recorder = create(file.path(), Limits { chunk_events, ..Limits::default() });
    let mut target = Target::new(seed, &mut recorder);
    target.largest = largest;
    target.has_gaps = largest < 100;
    let mut live = Replay::new(recorder.trace().unwrap());
    let mut states = Vec::new();
    for _ in 0..events {
        if target.act(&mut recorder) && recorder.steps().is_multiple_of(every) {
            live.follow(&mut recorder).unwrap();
            live.seek(recorder.moment()).unwrap();
            assert_eq!(State::read(&mut live, &target.state).unwrap(), target.state, "live, seed {seed}");
            assert_clock_at(live.trace(), &target.clock, Step(recorder.steps() - 1));
            states.push((Step(recorder.steps() - 1), target.state.clone()));
        }
    }
    states.push((Step(recorder.steps()), target.state.clone()));
    recorder.close(EXITED).unwrap();
    Run { file, events: target.events, states, clock: target.clock }
}

fn assert_state(replay: &mut Replay, (step, expected): &(Step, State)) {
    replay.seek_step(*step).unwrap();
    assert_eq!(replay.step(), Some(*step));
    assert_eq!(&State::read(replay, expected).unwrap(), expected, "step {step}");
}

/// Checks the readings around a step, and around the time of the later one, against a scan of them all.
fn assert_clock_at(trace: &Trace, clock: &[ClockReading], step: Step) {
    let around = trace.readings_around_step(step).unwrap();
    assert_eq!(around.before.as_ref(), clock.iter().rfind(|reading| reading.next_step <= step));
    assert_eq!(around.after.as_ref(), clock.iter().find(|reading| reading.next_step > step));
    let Some(ClockReading { time, .. }) = around.after.or(around.before) else { return };
    for time in [time - 1, time, time + 1] {
        let around = trace.readings_around_time(time).unwrap();
        let next_step = |reading: Option<&ClockReading>| reading.map(|reading| reading.next_step);
        // A tail keeps only the last of the readings before its first step.
        let before = clock.iter().rfind(|known| known.time <= time);
        assert_eq!(
            next_step(around.before.as_ref()).unwrap_or_default(),
            next_step(before).unwrap_or_default()
        );
        assert_eq!(next_step(around.after.as_ref()), next_step(clock.iter().find(|known| known.time > time)));
    }
}

fn events_of(trace: Trace) -> wavestep_trace::Result<Vec<Event>> {
    let mut replay = Replay::new(trace);
    let placeless = |event| match event {
        Event::Change(object, ChangeKind::Write(_)) => Event::Change(object, ChangeKind::Write(0)),
        other => other,
    };
    std::iter::from_fn(|| replay.advance().transpose()).map(|event| event.map(placeless)).collect()
}

fn assert_every_route_agrees(run: &Run) {
    let trace = Trace::open(run.file.path()).unwrap();
    assert_eq!(events_of(trace.clone()).unwrap(), [&run.events[..], &[Event::End]].concat());
    run.states.iter().for_each(|&(step, _)| assert_clock_at(&trace, &run.clock, step));
    let mut replay = Replay::new(trace.clone());
    run.states.iter().for_each(|state| assert_state(&mut replay, state));
    run.states.iter().rev().for_each(|state| assert_state(&mut replay, state));
    run.states.iter().step_by(7).for_each(|state| assert_state(&mut Replay::new(trace.clone()), state));
}

#[test]
fn live_forward_backward_and_seeking_agree_with_the_model() {
    let mut kinds = HashSet::new();
    for seed in 0..12 {
        let run = record(seed, 2500, [8, 60, 100_000][seed as usize % 3], 6, 3);
        assert_every_route_agrees(&run);
        assert!(run.clock.len() > 10);
        kinds.extend(run.events.iter().map(std::mem::discriminant));
    }
    assert_eq!(kinds.len(), 30, "every kind of event but the last tick");
}

#[test]
fn objects_of_many_pages_agree_with_the_model() {
    for seed in 0..3 {
        assert_every_route_agrees(&record(seed, 12_000, 200, 5000, 100));
    }
}

#[test]
fn summaries_list_what_their_chunks_hold() {
    let run = record(1, 3000, 100, 6, 1000);
    let trace = Trace::open(run.file.path()).unwrap();
    let mut replay = Replay::new(trace.clone());
    for number in 0..trace.chunk_count() {
        let summary = trace.summary(number).unwrap();
        let mut hits = std::collections::BTreeMap::new();
        while replay.moment() < trace.chunk(number).end {
            let event = replay.advance().unwrap().unwrap();
            let thread = summary.thread(replay.current_thread().id).unwrap();
            assert!(thread.shallowest as usize <= replay.current_thread().frames.len());
            match event {
                Event::Step(site) => *hits.entry(site).or_insert(0) += 1,
                Event::Write(id, _) | Event::WriteAt(_, id, _) => assert!(thread.written.contains(&id)),
                Event::Call(function) => assert!(thread.called.contains(&function)),
                Event::Resume(function) => {
                    let frame = replay.frame(thread.id, replay.current_thread().frames.len()).unwrap();
                    assert!(thread.called.contains(&function));
                    assert!(frame.assigned().all(|(variable, _)| thread.written.contains(&variable)));
                }
                Event::Lock(_) | Event::Unlock(_) | Event::ThreadState(_) => {
                    assert!(trace.chunk(number).notable.intersects(Notable::WAIT));
                }
                Event::Mismatch(_) => assert!(trace.chunk(number).notable.intersects(Notable::SPAN)),
                Event::Change(object, _) => assert!(trace.touches(number, object).unwrap()),
                _ => {}
            }
        }
        assert_eq!(summary.hits, Vec::from_iter(hits));
    }
}

#[test]
fn a_cut_at_any_byte_leaves_a_true_prefix_or_a_plain_refusal() {
    let run = record(2, 120, 60, 6, 1);
    let bytes = std::fs::read(&run.file).unwrap();
    let cut = tempfile::NamedTempFile::new().unwrap();
    let mut lengths = Vec::new();
    for length in 0..bytes.len() {
        std::fs::write(&cut, &bytes[..length]).unwrap();
        match Trace::open(cut.path()) {
            Err(Error::NothingWhole) => assert!(lengths.is_empty(), "refused at byte {length}"),
            Err(other) => panic!("cut at byte {length}: {other}"),
            Ok(trace) => {
                assert_eq!(trace.ending(), None);
                let mut events = events_of(trace).unwrap();
                assert_eq!(events.pop(), Some(Event::End));
                assert_eq!(events, run.events[..events.len()]);
                lengths.push(events.len());
            }
        }
    }
    assert!(
        lengths.is_sorted() && lengths[0] < run.events.len() && lengths.last() == Some(&run.events.len())
    );
}

#[test]
fn a_flipped_byte_is_reported() {
    let run = record(3, 120, 60, 6, 1);
    let mut bytes = std::fs::read(&run.file).unwrap();
    let damaged = tempfile::NamedTempFile::new().unwrap();
    for index in 0..bytes.len() {
        let flip = [0xff, 1 << (index % 8)][index % 2];
        bytes[index] ^= flip;
        std::fs::write(&damaged, &bytes).unwrap();
        let error = Trace::open(damaged.path()).err();
        let reported =
            matches!(error, Some(Error::Damaged(_) | Error::NotARecording | Error::NewerFormat(_)));
        assert!(reported, "byte {index}: {error:?}");
        bytes[index] ^= flip;
    }
}

#[test]
fn a_limit_on_steps_is_exact_and_later_events_are_dropped() {
    for limit in [1, 2, 37, 200] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut recorder =
            create(file.path(), Limits { steps: limit, chunk_events: 64, ..Limits::default() });
        let mut target = Target::new(limit, &mut recorder);
        (0..3000).for_each(|_| _ = target.act(&mut recorder));
        assert_eq!(recorder.full(), Some(&LimitReached::Steps(limit)));
        let ending = recorder.close(EXITED).unwrap();
        assert!(matches!(&ending, Ending::Stopped { reason } if reason.contains("--max-steps")));
        let trace = Trace::open(file.path()).unwrap();
        assert_eq!((trace.steps(), trace.ending()), (limit, Some(&ending)));
    }
}

#[test]
fn what_is_revealed_after_a_step_is_known_at_that_step() {
    let mut recorder = Recorder::temporary(&Header::default(), Limits::default()).unwrap();
    Target::new(0, &mut recorder);
    let mut replay = Replay::new(recorder.trace().unwrap());
    recorder.call(FunctionId(0));
    recorder.step(SiteId(0));
    recorder.reveal(ObjectId(9), TypeId(1), [Datum::Int(4)]);
    recorder.gap();
    recorder.step(SiteId(1));
    replay.follow(&mut recorder).unwrap();
    replay.seek_step(Step(0)).unwrap();
    assert!(replay.is_at_step());
    assert_eq!(replay.object(ObjectId(9)).unwrap().unwrap().get(0).unwrap().unwrap().value, Value::Int(4));
    replay.seek_step(Step(1)).unwrap();
    assert!(replay.object(ObjectId(9)).unwrap().is_none());
}

/// A pass over a run moves one for each event.
#[test]
fn an_event_stays_small() {
    assert!(size_of::<Event>() <= 32);
}

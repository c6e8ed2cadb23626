//! A recording that starts in mid-run, against the model and against the whole that it was cut from.

use std::collections::BTreeSet;

use wavestep_files::Output;
use wavestep_model::*;
use wavestep_testkit::packing::{CHUNK, OBJECTS, unpack};
use wavestep_trace::{Header, Limits, Recorder, Replay, Trace};

use crate::naive::{State, Target};
use crate::{EXITED, Run, assert_clock_at, events_of, record};

fn tail_bytes(trace: &Trace, chunk: usize) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tail.wst");
    trace.save_tail(chunk, &Output::of_wavestep(&path)).unwrap();
    std::fs::read(path).unwrap()
}

fn tail(trace: &Trace, chunk: usize) -> Trace {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, tail_bytes(trace, chunk)).unwrap();
    Trace::open(file.path()).unwrap()
}

fn cells(replay: &mut Replay, id: ObjectId) -> Option<Vec<Cell>> {
    replay.object(id).unwrap().map(|mut object| object.cells(0, usize::MAX).unwrap())
}

/// The objects that the variables lead to, or that are among `roots`, are the same on both sides.
fn assert_same_objects(whole: &mut Replay, tail: &mut Replay, state: &State, roots: &BTreeSet<ObjectId>) {
    let object = |cell: &Cell| if let Value::Object(id) = cell.value { Some(id) } else { None };
    let locals =
        state.threads.values().flat_map(|(_, frames)| frames).flat_map(|frame| frame.locals.values());
    let mut waiting: Vec<ObjectId> = locals.chain(state.globals.values()).filter_map(object).collect();
    waiting.extend(roots);
    let mut seen = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        if seen.insert(id) {
            let expected = cells(whole, id);
            assert!(cells(tail, id) == expected, "{id:?} at {:?}", whole.step());
            waiting.extend(expected.iter().flatten().filter_map(object));
        }
    }
}

fn assert_is_tail_of(run: &Run, whole: &Trace, tail: &Trace, chunk: usize) {
    let first = *whole.chunk(chunk);
    let dropped = first.first_step.0;
    let cut = tail.cut().unwrap();
    assert_eq!((cut.events, cut.steps, cut.chunks as usize), (first.start.0, dropped, chunk));
    assert_eq!(
        (tail.steps(), tail.end(), tail.ending()),
        (whole.steps() - dropped, whole.end(), whole.ending())
    );
    let events = &run.events[first.start.0 as usize..];
    assert_eq!(events_of(tail.clone()).unwrap(), [events, &[Event::End]].concat());
    let subject = |event: &Event| if let Event::Change(id, _) = *event { Some(id) } else { None };
    let changed = events.iter().filter_map(subject).collect();
    let mut clock = run.clock.clone();
    clock.iter_mut().for_each(|reading| reading.next_step.0 = reading.next_step.0.saturating_sub(dropped));

    let mut reference = Replay::new(whole.clone());
    let mut replay = Replay::new(tail.clone());
    let kept = run.states.iter().filter(|(step, _)| step.0 >= dropped);
    for (step, state) in kept.clone().take(12).chain(kept.rev().step_by(23)) {
        let own_step = Step(step.0 - dropped);
        reference.seek_step(*step).unwrap();
        replay.seek_step(own_step).unwrap();
        assert_eq!((replay.step(), replay.moment()), (Some(own_step), reference.moment()));
        let mut expected = State { objects: Default::default(), ..state.clone() };
        for frame in expected.threads.values_mut().flat_map(|(_, frames)| frames) {
            frame.step = frame.step.and_then(|step| step.0.checked_sub(dropped)).map(Step);
        }
        assert_eq!(State::read(&mut replay, &expected).unwrap(), expected, "step {step}");
        for cell in expected.globals.values() {
            assert_eq!(
                tail.is_dropped(cell.written),
                cell.written.0 as usize <= run.events.len() - events.len()
            );
        }
        assert_same_objects(&mut reference, &mut replay, &expected, &changed);
        assert_clock_at(tail, &clock, own_step);
    }
}

#[test]
fn a_tail_gives_the_same_steps_stacks_and_values_as_the_whole() {
    for seed in 0..6 {
        let run = record(seed, 2500, [8, 60][seed as usize % 2], 6, 1);
        let whole = Trace::open(run.file.path()).unwrap();
        let count = whole.chunk_count();
        for chunk in [1, 17, count / 2, count - 1] {
            assert_is_tail_of(&run, &whole, &tail(&whole, chunk), chunk);
        }
    }
}

#[test]
fn so_does_the_tail_of_a_tail_with_objects_of_many_pages() {
    for seed in 0..2 {
        let run = record(seed, 6000, 200, 5000, 100);
        let whole = Trace::open(run.file.path()).unwrap();
        let third = whole.chunk_count() / 3;
        let once = tail(&whole, third);
        assert_is_tail_of(&run, &whole, &once, third);
        assert_is_tail_of(&run, &whole, &tail(&once, 0), third);
        assert_is_tail_of(&run, &whole, &tail(&once, third), 2 * third);
    }
}

#[test]
fn chunks_are_copied_as_they_are() {
    let run = record(4, 2000, 100, 3000, 1000);
    let chunks = |file: &[u8]| Vec::from_iter(unpack(file).into_iter().filter(|block| block.kind == CHUNK));
    let tail = tail_bytes(&Trace::open(run.file.path()).unwrap(), 5);
    assert!(chunks(&tail) == chunks(&std::fs::read(&run.file).unwrap())[5..]);
}

const GLOBAL: VariableId = VariableId(0);
const LIST: TypeId = TypeId(1);

/// A run that has taken its first step.
fn started() -> Recorder {
    let mut recorder = Recorder::temporary(&Header::default(), Limits::default()).unwrap();
    Target::new(0, &mut recorder);
    recorder.call(FunctionId(0));
    recorder.step(SiteId(0));
    recorder
}

#[test]
fn a_checkpoint_after_the_cut_finds_the_pages_from_before_it() {
    let mut recorder = started();
    let list = ObjectId(1);
    recorder.snapshot(list, LIST, (0..5000).map(Datum::Int));
    for round in 0..100 {
        recorder.set(list, 0, Datum::Int(-round));
        recorder.seal();
    }
    recorder.close(EXITED).unwrap();
    let whole = recorder.trace().unwrap();
    let tail = tail(&whole, 40);
    for moment in [tail.start(), tail.end()] {
        let [expected, found] = [&whole, &tail].map(|trace| {
            let mut replay = Replay::new(trace.clone());
            replay.seek(moment).unwrap();
            cells(&mut replay, list).unwrap()
        });
        assert!(found == expected && found[4999].value == Value::Int(4999));
        assert!(tail.is_dropped(found[4999].written));
        assert_eq!(tail.is_dropped(found[0].written), moment == tail.start());
    }
}

#[test]
fn it_holds_what_it_can_show_and_no_dead_object() {
    const CHAIN: u64 = 20_000;
    let mut recorder = started();
    let dead = ObjectId(CHAIN + 1);
    let held_unseen = ObjectId(CHAIN + 2);
    for id in 0..CHAIN {
        recorder.snapshot(ObjectId(id), LIST, [Datum::Object(ObjectId((id + 1) % CHAIN))]);
    }
    recorder.snapshot(dead, LIST, [Datum::Text("dead")]);
    recorder.snapshot(held_unseen, LIST, [Datum::Text("back")]);
    recorder.write(GLOBAL, Datum::Object(ObjectId(7)));
    recorder.seal();
    recorder.ret(Datum::Object(held_unseen));
    recorder.seal();
    // The run is still going.
    let whole = recorder.trace().unwrap();
    let last = whole.chunk_count() - 2;
    assert!(unpack(&tail_bytes(&whole, last)).iter().filter(|block| block.kind == OBJECTS).count() > 1);
    let tail = tail(&whole, last);
    assert!(matches!(tail.ending(), Some(Ending::Stopped { .. })));
    let mut replay = Replay::new(tail);
    assert_eq!(replay.global(GLOBAL).value, Value::Object(ObjectId(7)));
    for id in 0..CHAIN {
        assert_eq!(
            cells(&mut replay, ObjectId(id)).unwrap()[0].value,
            Value::Object(ObjectId((id + 1) % CHAIN))
        );
    }
    assert_eq!(cells(&mut replay, held_unseen).unwrap()[0].value, Value::Text("back".into()));
    assert_eq!(cells(&mut replay, dead), None);
}

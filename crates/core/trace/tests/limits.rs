//! The reader refuses small files that stand for vast ones, and the writer never makes a file that it refuses.

mod crafting;
mod damage;

use wavestep_model::*;
use wavestep_testkit::packing::{Block, DECLARATIONS, PAGES, number};
use wavestep_trace::{LimitReached, Replay};

use crate::crafting::*;

/// A call, and a write of null to its last slot.
fn wide_call() -> Vec<u8> {
    [&[0xd1, 0, 0x82][..], &number((SLOTS - 1).into())].concat()
}

#[test]
fn declarations_unpack_in_proportion_to_the_file() {
    let padded = Block::of(DECLARATIONS, format!("[]{}", " ".repeat(80 << 20)));
    assert_refused(open(&[padded]), "more than the limit for a file of its size");

    let mut recorder = recorder();
    recorder.declare_source(Source { name: "a".repeat(80 << 20), ..Source::default() });
    recorder.step(SiteId(0));
    assert!(matches!(recorder.close(EXITED), Err(LimitReached::Failed(why)) if why.contains("the limit")));
    assert_eq!(recorder.trace().unwrap().steps(), 1);
}

#[test]
fn the_stacks_of_all_threads_share_one_limit() {
    let thread = |id| [vec![0xdd], number(id), wide_call()].concat();
    let trace = open(&[chunk(3 * 2000, (0..2000).flat_map(thread).collect())]);
    assert_refused(trace.and_then(play), "the stacks are too large");
}

#[test]
fn a_recording_ends_before_its_stacks_are_too_large() {
    let mut recorder = recorder();
    while recorder.full().is_none() {
        recorder.write(VariableId(SLOTS - 1), Datum::Null);
        recorder.call(FunctionId(0));
    }
    let ending = recorder.close(EXITED).unwrap();
    assert!(matches!(ending, Ending::Stopped { reason } if reason.contains("stacks hold more than")));
    assert_eq!(play(recorder.trace().unwrap()).unwrap().current_thread().frames.len(), 1024);
}

#[test]
fn one_page_cannot_stand_for_many() {
    let with_pages = |second: u8| {
        let log = vec![0, 1, 0, 0, 2, 100, 1, second, 1, 0];
        let chunk = Block { parts: vec![(0, log)], ..chunk(1, vec![0xd2]) };
        Replay::new(open(&[Block::of(PAGES, [1, 2, 0]), chunk])?).advance()
    };
    assert!(with_pages(2).is_ok());
    assert_refused(with_pages(0), "one page twice");
}

#[test]
fn a_summary_lists_no_more_than_was_declared() {
    let summary = |bytes: Vec<u8>| {
        let mut chunk = chunk(0, Vec::new());
        chunk.parcels[0] = bytes;
        open(&[chunk])?.summary(0)
    };
    assert_eq!(summary(vec![1, 0, 7, 0]).unwrap().hits, [(SiteId(0), 7)]);
    assert_refused(summary(vec![2, 0, 7, 0, 7, 0]), "a summary is too long");
    assert_refused(summary([vec![0, 2], vec![0; 10]].concat()), "out of order");
}

#[test]
fn the_last_chunk_must_have_the_steps_that_it_claims() {
    let claiming = |steps| open(&[Block { steps, ..chunk(2, vec![0xd1, 0, 0]) }]).and_then(play);
    assert!(claiming(1).is_ok());
    assert_refused(claiming(0), "miscounts its steps");
    assert_refused(claiming(2), "miscounts its steps");
}

#[test]
fn a_keyframe_holds_nothing_from_the_future() {
    let called_at = |delta: u8| {
        let mut second = chunk(0, Vec::new());
        second.parcels[1] = vec![0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, delta, 0, 0, 0];
        Replay::new(open(&[chunk(1, vec![0xd1, 0]), second])?).enter_chunk(1)
    };
    assert!(called_at(2).is_ok());
    assert_refused(called_at(4), "from the future");
}

/// Each write to a new slot of the outermost frame moves the variables of all the others.
#[test]
fn a_chunk_moves_only_so_many_variables() {
    let calls = 32;
    let writes = 520;
    let write = |slot: u32| [vec![0xc2], number(slot.into()), vec![1]].concat();
    let operations =
        [vec![0xd1, 0], wide_call().repeat(calls as usize), (0..writes).flat_map(write).collect()];
    let trace = open(&[chunk(1 + 2 * calls + writes, operations.concat())]);
    assert_refused(trace.and_then(play), "clears or moves too many variables");

    let mut recorder = recorder();
    for _ in 0..calls {
        recorder.call(FunctionId(0));
        recorder.write(VariableId(SLOTS - 1), Datum::Null);
    }
    (0..writes).for_each(|slot| recorder.write_at(1, VariableId(slot), Datum::Null));
    recorder.close(EXITED).unwrap();
    assert_eq!(play(recorder.trace().unwrap()).unwrap().trace().chunk_count(), 3);
}

#[test]
fn a_large_keyframe_does_not_make_a_heap_log_too_long() {
    let mut recorder = recorder();
    recorder.write(VariableId(0), Datum::Text(&"a".repeat(6 << 20)));
    recorder.seal();
    (0..4200).for_each(|_| recorder.snapshot(ObjectId(1), TypeId(0), [Datum::Null; 1000]));
    recorder.close(EXITED).unwrap();
    let mut replay = play(recorder.trace().unwrap()).unwrap();
    assert_eq!(replay.object(ObjectId(1)).unwrap().unwrap().size(), 1000);
}

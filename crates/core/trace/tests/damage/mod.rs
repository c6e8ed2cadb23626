//! Links, resumptions, reads, clocks and cuts that cannot have happened are refused.

use wavestep_model::*;
use wavestep_testkit::packing::{Block, CUT, OBJECTS, PAGES};
use wavestep_trace::{Replay, Result};

use crate::crafting::*;

fn with_values(events: u32, operations: &[u8], values: &[u8]) -> Result<Replay> {
    let mut chunk = chunk(events, operations.to_vec());
    chunk.parcels[3] = values.to_vec();
    open(&[chunk]).and_then(play)
}

#[test]
fn a_link_leads_to_the_past_and_belongs_to_a_frame() {
    let link = with_values(2, &[0xd1, 0, 0xe6], &[2, 1]).unwrap().link(MAIN_THREAD, 1);
    assert_eq!(link, Some(Link { kind: LinkKind::Submitted, from: Moment(1) }));
    assert_refused(with_values(2, &[0xd1, 0, 0xe6], &[2, 2]), "from the future");
    assert_refused(with_values(1, &[0xe6], &[2, 0]), "a link has no frame");
    assert_refused(with_values(1, &[0xe6], &[4, 0]), "of an unknown kind");
    assert_refused(with_values(1, &[0xe9], &[9]), "of an unknown kind");
}

#[test]
fn a_keyframe_holds_no_link_from_the_future() {
    let with_links = |links: &[u8]| {
        let mut second = chunk(0, Vec::new());
        second.parcels[1].extend(links);
        Replay::new(open(&[chunk(1, vec![0xd1, 0]), second])?).enter_chunk(1)
    };
    for links in [[1, 0, 0, 0, 1, 9, 0, 0, 0].as_slice(), &[0, 1, 5, 0, 9, 0], &[0, 0, 1, 0, 0, 9]] {
        assert_refused(with_links(links), "from the future");
        assert!(
            with_links(&Vec::from_iter(links.iter().map(|&byte| if byte == 9 { 1 } else { byte }))).is_ok()
        );
    }
}

#[test]
fn reads_and_resumptions_are_checked() {
    assert!(with_values(3, &[0xd1, 0, 0xea, 0, 0xeb, 0, 1], &[]).is_ok());
    assert_refused(with_values(1, &[0xea, 0], &[]), "outside its function");
    assert_refused(with_values(2, &[0xd1, 0, 0xeb, 0, 2], &[]), "outside its function");
    assert_refused(with_values(1, &[0xe4], &[]), "with no frame");
    let resumed = |site, called| with_values(1, &[0xe5, 0], &[site, 0, 0, called, 0, 0, 0]);
    assert_eq!(resumed(1, 0).unwrap().current_thread().frames[0].site, Some(SiteId(0)));
    assert_refused(resumed(2, 0), "not declared");
    assert_refused(resumed(1, 2), "from the future");
}

#[test]
fn a_recording_ends_before_it_has_too_many_locks() {
    const MOST: usize = 1 << 21;
    let mut recorder = recorder();
    (0..=MOST).for_each(|id| recorder.lock(ObjectId(id as u64)));
    let ending = recorder.close(EXITED).unwrap();
    assert!(matches!(ending, Ending::Stopped { reason } if reason.contains("links and locks")));
    assert_eq!(recorder.trace().unwrap().end(), Moment(2 + MOST as u64 + 1));
    assert_refused(
        with_values(MOST as u32 + 1, &[0xe7].repeat(MOST + 1), &[2].repeat(MOST + 1)),
        "too many links",
    );
}

#[test]
fn the_clock_runs_forward_within_its_chunk() {
    let with_clock = |readings: &[u8]| {
        let mut chunk = chunk(0, Vec::new());
        chunk.parcels[0].extend(readings);
        open(&[chunk])?.readings_around_time(4)
    };
    assert_eq!(with_clock(&[0, 6, 0, 4]).unwrap().after.unwrap().time, 5);
    assert_refused(with_clock(&[0, 6, 0, 1]), "the clock runs backward");
    assert_refused(with_clock(&[2, 6]), "outside its chunk");
}

#[test]
fn a_cut_comes_first_and_can_have_happened() {
    let cut = |events: u64, steps: u64| {
        Block::of(CUT, format!(r#"{{"events":{events},"steps":{steps},"chunks":1}}"#))
    };
    let empty = || chunk(0, Vec::new());
    let objects = || Block::of(OBJECTS, []);
    assert_eq!(open(&[cut(9, 2), objects(), empty()]).unwrap().start(), Moment(9));
    assert_refused(open(&[empty(), cut(9, 2)]), "not at its start");
    assert_refused(open(&[cut(9, 2), cut(9, 2), empty()]), "not at its start");
    assert_refused(open(&[cut(2, 9), empty()]), "impossible counts");
    assert_refused(open(&[cut(u64::MAX, 0), empty()]), "impossible counts");
    assert_refused(open(&[objects(), empty()]), "has no cut");
    assert_refused(open(&[cut(9, 2), objects(), objects(), empty()]), "two blocks have one key");
}

#[test]
fn a_page_is_found_by_its_address_wherever_its_block_is() {
    let with_page_at = |address: u32| {
        // A list of one page, whose address is 50.
        let log = vec![0, 1, 0, 0, 1, 100, 1, 0];
        let mut index = Vec::new();
        roaring::RoaringTreemap::from([0]).serialize_into(&mut index)?;
        let chunk = Block { parts: vec![(0, log), (64, index)], ..chunk(1, vec![0xd2]) };
        let mut replay =
            Replay::new(open(&[Block { events: address, ..Block::of(PAGES, [1, 2, 0]) }, chunk])?);
        replay.advance()?;
        replay.object(ObjectId(0))?.unwrap().get(0)
    };
    assert_eq!(with_page_at(50).unwrap().unwrap().value, Value::Null);
    assert_refused(with_page_at(51), "a page that the file lacks");
    assert_refused(with_page_at(0), "a page that the file lacks");
}

//! More live objects than the writer keeps in memory. Tiny chunks make its budget tiny too.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wavestep_model::{Cell, Moment, ObjectId, Shape, Type, Value};
use wavestep_trace::{Header, Limits, Recorder, Replay};

const OBJECTS: u64 = 200;

fn value_of(bits: u64) -> Value {
    match bits % 4 {
        0 => Value::Long(bits as i64),
        1 => Value::Object(ObjectId(bits % OBJECTS)),
        2 => Value::Text("ab".repeat(if bits % 400 == 2 { 9000 } else { bits as usize % 19 }).into()),
        _ => Value::Null,
    }
}

fn cells_in(replay: &mut Replay, id: ObjectId) -> Option<Vec<Cell>> {
    replay.object(id).unwrap().map(|mut object| object.cells(0, usize::MAX).unwrap())
}

proptest! {
    #![proptest_config(Config { cases: 3, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn objects_that_were_packed_and_spilled_keep_their_cells_and_times(
        acts in prop::collection::vec((0..OBJECTS, 0..100, any::<u64>()), 6000),
    ) {
        let limits = Limits { chunk_events: 40, ..Limits::default() };
        let mut recorder = Recorder::temporary(&Header::default(), limits).unwrap();
        let list = recorder.declare_type(Type { shape: Shape::List, ..Type::default() });
        let mut model: BTreeMap<ObjectId, Vec<Cell>> = BTreeMap::new();
        for (id, choice, bits) in acts {
            let id = ObjectId(id);
            let value = value_of(bits);
            let written = Moment(recorder.moment().0 + 1);
            let Some(cells) = model.get_mut(&id) else {
                let length = if id.0 == 7 { 2100 } else { 1 + bits % 5 };
                let values = (0..length).map(|index| value_of(bits.wrapping_add(index * 4)));
                let cells: Vec<Cell> = values.map(|value| Cell { value, written }).collect();
                recorder.snapshot(id, list, cells.iter().map(|cell| cell.value.datum()));
                model.insert(id, cells);
                continue;
            };
            let index = (bits >> 32) as usize % cells.len();
            match choice {
                0 => {
                    recorder.forget(id);
                    model.remove(&id);
                }
                1 => {
                    recorder.set(id, cells.len(), value.datum());
                    model.remove(&id);
                }
                2..6 => {
                    recorder.insert(id, index, value.datum());
                    cells.insert(index, Cell { value, written });
                }
                _ => {
                    recorder.set(id, index, value.datum());
                    cells[index] = Cell { value, written };
                }
            }
        }
        let edited = recorder.moment();
        // Only a cell that the writer's copy has right keeps its time through a snapshot.
        for (&id, cells) in &model {
            recorder.snapshot(id, list, cells.iter().map(|cell| cell.value.datum()));
        }
        let mut replay = Replay::new(recorder.trace().unwrap());
        for moment in [recorder.moment(), edited] {
            replay.seek(moment).unwrap();
            for (&id, cells) in &model {
                prop_assert!(cells_in(&mut replay, id).as_ref() == Some(cells), "{id:?} at {moment:?}");
            }
        }
    }
}

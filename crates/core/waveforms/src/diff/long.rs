//! Collections too long to be shown whole, which are compared by a digest of their elements.

use std::hash::{DefaultHasher, Hash, Hasher};

use wavestep_expressions::{Key, MOST_ELEMENTS, Reader, Reads, UNKNOWN};
use wavestep_model::{ObjectId, Value};
use wavestep_trace::Replay;

use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Digest {
    pub object: ObjectId,
    pub hash: u64,
}

pub fn is_long(replay: &mut Replay, object: ObjectId) -> Result<bool> {
    Ok(replay.object(object)?.is_some_and(|view| view.size() > MOST_ELEMENTS))
}

/// None if any of it is unknown, since that is no evidence of a difference.
pub fn digest(replay: &mut Replay, object: ObjectId) -> Result<Option<Digest>> {
    let mut hasher = DefaultHasher::new();
    let mut is_known = true;
    each_element(replay, object, |key, text| {
        is_known &= !text.contains(UNKNOWN);
        (key, text).hash(&mut hasher);
    })?;
    Ok(is_known.then(|| Digest { object, hash: hasher.finish() }))
}

/// The first element in which two collections differ, as each has it.
pub fn first_difference(sides: [(&mut Replay, ObjectId); 2]) -> Result<Option<[(Key, String); 2]>> {
    let mut elements = [Vec::new(), Vec::new()];
    for ((replay, object), elements) in sides.into_iter().zip(&mut elements) {
        each_element(replay, object, |key, text| elements.push((key, text)))?;
    }
    let [left, right] = elements;
    Ok(left.into_iter().zip(right).find(|(left, right)| left != right).map(Into::into))
}

fn each_element(replay: &mut Replay, object: ObjectId, mut visit: impl FnMut(Key, String)) -> Result<()> {
    let mut reads = Reads::default();
    for child in Reader::new(replay, &mut reads).children(&Value::Object(object), 0, usize::MAX)? {
        reads.clear();
        let mut reader = Reader::new(replay, &mut reads);
        let key = match child.key {
            Key::Entry(key) => Key::Entry(Value::Symbol(reader.format(&key)?.into())),
            key => key,
        };
        visit(key, reader.format(&child.cell.value)?);
    }
    Ok(())
}

//! Collections too long to be shown whole, which are compared by a digest of their elements.

use std::hash::{DefaultHasher, Hash, Hasher};

use wavestep_expressions::{Formatted, Key, MOST_ELEMENTS, Reader, Reads};
use wavestep_model::{ObjectId, Value};
use wavestep_trace::Replay;

use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Digest {
    pub object: ObjectId,
    pub hash: u64,
}

pub fn is_long(replay: &mut Replay, object: ObjectId) -> Result<bool> {
    Ok(Reader::new(replay, &mut Reads::default())
        .object(object)?
        .is_some_and(|view| view.size() > MOST_ELEMENTS))
}

/// The digest is none if any of it is unknown, since that is no evidence of a difference. With it comes whether any
/// element is in doubt.
pub fn digest(replay: &mut Replay, object: ObjectId) -> Result<(Option<Digest>, bool)> {
    let mut hasher = DefaultHasher::new();
    let mut is_known = true;
    let mut is_in_doubt = false;
    each_element(replay, object, |key, element| {
        is_known &= !element.has_unknown();
        (key, element.without_numbers()).hash(&mut hasher);
        is_in_doubt |= element.is_in_doubt();
    })?;
    Ok((is_known.then(|| Digest { object, hash: hasher.finish() }), is_in_doubt))
}

/// The first element in which two collections differ, as each has it.
pub fn first_difference(sides: [(&mut Replay, ObjectId); 2]) -> Result<Option<[(Key, String); 2]>> {
    let mut elements = [Vec::new(), Vec::new()];
    for ((replay, object), elements) in sides.into_iter().zip(&mut elements) {
        each_element(replay, object, |key, element| elements.push((key, element)))?;
    }
    let [left, right] = elements;
    let found = left
        .into_iter()
        .zip(right)
        .find(|(left, right)| left.0 != right.0 || left.1.surely_differs(&right.1));
    Ok(found.map(|(left, right)| [left, right].map(|(key, element)| (key, element.text))))
}

fn each_element(replay: &mut Replay, object: ObjectId, mut visit: impl FnMut(Key, Formatted)) -> Result<()> {
    let mut reads = Reads::default();
    for child in Reader::new(replay, &mut reads).ignoring_hash_order().children(
        &Value::Object(object),
        0,
        usize::MAX,
    )? {
        reads.clear();
        let mut reader = Reader::new(replay, &mut reads).ignoring_hash_order();
        let key = match child.key {
            Key::Entry(key) => {
                Key::Entry(Value::Symbol(reader.format_for_comparison(&key, usize::MAX)?.without_numbers()))
            }
            key => key,
        };
        visit(key, reader.format_for_comparison(&child.cell.value, usize::MAX)?);
    }
    Ok(())
}

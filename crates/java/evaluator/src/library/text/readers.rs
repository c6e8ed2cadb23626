//! `StringReader`, which parsers wrap their input in.

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::primitive::Primitive;
use crate::value::JValue;

pub const STRING_READER: &str = "java.io.StringReader";

/// The text is null once the reader is closed.
const TEXT: usize = 0;
const POSITION: usize = 1;
const MARK: usize = 2;

pub fn new_reader(jvm: &mut Interpreter, text: &JValue) -> Completion {
    text.text()?;
    Ok(jvm.scratch.make(STRING_READER, Content::Cells(vec![text.clone(), 0.into(), 0.into()])))
}

/// Takes up to this many characters.
fn take(jvm: &mut Interpreter, reader: &JValue, most: usize) -> Completion<Vec<u16>> {
    let text = jvm.part(reader, "text")?;
    if text.is_null() {
        return Err(Abrupt::Raised("java.io.IOException", "Stream closed".into()));
    }
    let position = jvm.cell(reader, POSITION, Holds::Reference)?.int()? as usize;
    let taken: Vec<u16> = text.text()?.iter().skip(position).take(most).copied().collect();
    jvm.spend(taken.len())?;
    jvm.set_cell(reader, POSITION, (position + taken.len()).into())?;
    Ok(taken)
}

fn read_into(
    jvm: &mut Interpreter,
    reader: &JValue,
    array: &JValue,
    start: i32,
    most: i32,
) -> Completion<i32> {
    take(jvm, reader, 0)?;
    if start < 0 || most < 0 || start as usize + most as usize > jvm.length(array)? {
        return Err(Abrupt::unsupported("StringReader.read"));
    }
    let taken = take(jvm, reader, most as usize)?;
    for (index, unit) in (start..).zip(&taken) {
        jvm.set_element(array, index, &Primitive::Char(*unit).into())?;
    }
    Ok(if taken.is_empty() && most > 0 { -1 } else { taken.len() as i32 })
}

fn copy_cell(jvm: &mut Interpreter, reader: &JValue, from: usize, to: usize) -> Completion<()> {
    take(jvm, reader, 0)?;
    let position = jvm.cell(reader, from, Holds::Reference)?;
    jvm.set_cell(reader, to, position)
}

methods! {
    READER = fn reader(jvm, call, own: &JValue) {
        "read" [] => take(jvm, own, 1)?.first().map_or(-1, |&unit| i32::from(unit)),
        "read" [array] if jvm.is_array(array)? => {
            let most = jvm.length(array)? as i32;
            read_into(jvm, own, array, 0, most)?
        },
        "read" [array, start, most] => read_into(jvm, own, array, start.int()?, most.int()?)?,
        "skip" [count] if count.long()? >= 0 => take(jvm, own, count.long()? as usize)?.len() as i64,
        "markSupported" [] => true,
        "mark" [limit] if limit.int()? >= 0 => copy_cell(jvm, own, POSITION, MARK)?,
        "reset" [] => copy_cell(jvm, own, MARK, POSITION)?,
        "close" [] => jvm.set_cell(own, TEXT, JValue::Null)?,
    }
}

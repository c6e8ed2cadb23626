//! `Arrays`.

use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

impl Interpreter<'_, '_> {
    pub fn is_array(&mut self, value: &JValue) -> Completion<bool> {
        Ok(matches!(value, JValue::Recorded(_) | JValue::Made(_)) && self.class_of(value)?.ends_with(']'))
    }

    pub fn array_elements(&mut self, array: &JValue) -> Completion<Vec<JValue>> {
        self.element_type(array)?;
        self.cells(array)
    }

    /// `[1, 2, 3]`.
    pub fn bracketed(&mut self, elements: &[JValue]) -> Completion<Vec<u16>> {
        let inside = self.join(elements, &[b','.into(), b' '.into()])?;
        Ok([&[b'['.into()], &inside[..], &[b']'.into()]].concat())
    }

    pub fn all_equal(&mut self, ones: &[JValue], others: &[JValue]) -> Completion<bool> {
        all_match(self, ones, others, Self::objects_equal)
    }
}

fn all_match<'a, 'e>(
    jvm: &mut Interpreter<'a, 'e>,
    ones: &[JValue],
    others: &[JValue],
    matches: fn(&mut Interpreter<'a, 'e>, &JValue, &JValue) -> Completion<bool>,
) -> Completion<bool> {
    if ones.len() != others.len() {
        return Ok(false);
    }
    for (one, other) in ones.iter().zip(others) {
        if !matches(jvm, one, other)? {
            return Ok(false);
        }
    }
    Ok(true)
}

methods! {
    ARRAYS = fn arrays(jvm, call) {
        "toString" | "deepToString" [JValue::Null] => "null",
        "toString" [array] => {
            let elements = jvm.array_elements(array)?;
            jvm.bracketed(&elements)?
        },
        "deepToString" [array] => deep_text(jvm, array)?,
        "equals" | "deepEquals" [one, other] if one.is_null() || other.is_null() || one == other => one == other,
        "equals" [one, other] => {
            let ones = jvm.array_elements(one)?;
            let others = jvm.array_elements(other)?;
            jvm.all_equal(&ones, &others)?
        },
        "deepEquals" [one, other] => deep_equals(jvm, one, other)?,
        "hashCode" | "deepHashCode" [JValue::Null] => 0,
        "hashCode" [array] => {
            let elements = jvm.array_elements(array)?;
            jvm.ordered_hash(&elements)?
        },
        "deepHashCode" [array] => deep_hash(jvm, array)?,
        "copyOf" [array, length] => {
            let class = jvm.class_of(array)?;
            let length = length.int()?;
            if length < 0 { jvm.new_array(&class, &[length])? } else { slice(jvm, array, 0, length)? }
        },
        "copyOfRange" [array, start, end] if start.int()? <= end.int()? => slice(jvm, array, start.int()?, end.int()?)?,
        "fill" [array, value] => for index in 0..jvm.length(array)? {
            jvm.spend(2)?;
            jvm.set_element(array, index as i32, value)?;
        },
        "sort" [array] => sort(jvm, array, &JValue::Null)?,
        "sort" [array, order] => sort(jvm, array, order)?,
        "binarySearch" [array, key] => {
            let key = key.stored_as(&jvm.element_type(array)?)?;
            let elements = jvm.cells(array)?;
            binary_search(jvm, &elements, &key, &JValue::Null)?
        },
        "asList" [..] => {
            let array = match call.arguments {
                [array] if jvm.is_array(array)? && Holds::of(&jvm.element_type(array)?) == Holds::Reference => {
                    array.clone()
                }
                _ => {
                    let elements = jvm.spread(call.arguments)?;
                    jvm.make_array(OBJECT, elements)?
                }
            };
            jvm.scratch.make("java.util.Arrays$ArrayList", Content::View(array))
        },
        "stream" [array] => {
            let kind = PrimitiveType::named(&jvm.element_type(array)?);
            let elements = jvm.cells(array)?;
            jvm.make_stream_of(jvm.origin_in(array), elements, true, kind)?
        },
        "stream" [array, start, end] => {
            let kind = PrimitiveType::named(&jvm.element_type(array)?);
            let elements = jvm.cells(array)?;
            let range = Indexed::Array.range(start.int()?, end.int()?, elements.len())?;
            jvm.make_stream_of(jvm.origin_in(array), elements[range].to_vec(), true, kind)?
        },
    }
}

/// The range may go past the array's end, which gives zeros.
fn slice(jvm: &mut Interpreter, array: &JValue, start: i32, end: i32) -> Completion {
    let element_type = jvm.element_type(array)?;
    let length = jvm.length(array)?;
    let first = Indexed::Array.index(start, length + 1)?;
    let count = (end - start) as usize;
    jvm.spend(count)?;
    let holds = Holds::of(&element_type);
    let kept = (first..length.min(first + count)).map(|index| jvm.cell(array, index, holds));
    let mut elements = kept.collect::<Completion<Vec<_>>>()?;
    elements.resize(count, JValue::default_of(&element_type));
    jvm.make_array(&element_type, elements)
}

/// `System.arraycopy`, from an array and an index to another.
pub fn copy(jvm: &mut Interpreter, from: (&JValue, i32), to: (&JValue, i32), count: i32) -> Completion<()> {
    if Holds::of(&jvm.element_type(from.0)?) != Holds::of(&jvm.element_type(to.0)?) {
        return Err(Abrupt::Raised("java.lang.ArrayStoreException", String::new()));
    }
    for (array, start) in [from, to] {
        let end = start.checked_add(count).unwrap_or(-1);
        Indexed::Array.range(start, end, jvm.length(array)?)?;
    }
    let copied = slice(jvm, from.0, from.1, from.1 + count)?;
    for (index, element) in (to.1..).zip(jvm.cells(&copied)?) {
        jvm.set_element(to.0, index, &element)?;
    }
    Ok(())
}

fn sort(jvm: &mut Interpreter, array: &JValue, order: &JValue) -> Completion<()> {
    let elements = jvm.array_elements(array)?;
    for (index, element) in jvm.sort(elements, order)?.into_iter().enumerate() {
        jvm.set_cell(array, index, element)?;
    }
    Ok(())
}

/// It probes where the JDK does, so it gives the same on values that are not in order.
pub fn binary_search(
    jvm: &mut Interpreter,
    elements: &[JValue],
    key: &JValue,
    order: &JValue,
) -> Completion<i32> {
    let mut start = 0;
    let mut end = elements.len();
    while start < end {
        let middle = (start + end - 1) / 2;
        match jvm.compare(order, &elements[middle], key)? {
            ..0 => start = middle + 1,
            0 => return Ok(middle as i32),
            _ => end = middle,
        }
    }
    Ok(-(start as i32) - 1)
}

fn deep_text(jvm: &mut Interpreter, array: &JValue) -> Completion<Vec<u16>> {
    let mut elements = jvm.array_elements(array)?;
    for element in &mut elements {
        if jvm.is_array(element)? {
            *element = jvm.nested(|jvm| deep_text(jvm, element))?.into();
        }
    }
    jvm.bracketed(&elements)
}

fn deep_hash(jvm: &mut Interpreter, array: &JValue) -> Completion<i32> {
    let mut elements = jvm.array_elements(array)?;
    for element in &mut elements {
        if jvm.is_array(element)? {
            *element = jvm.nested(|jvm| deep_hash(jvm, element))?.into();
        }
    }
    jvm.ordered_hash(&elements)
}

pub fn deep_equals(jvm: &mut Interpreter, one: &JValue, other: &JValue) -> Completion<bool> {
    if one == other || !jvm.is_array(one)? || !jvm.is_array(other)? {
        return jvm.objects_equal(one, other);
    }
    if Holds::of(&jvm.element_type(one)?) != Holds::of(&jvm.element_type(other)?) {
        return Ok(false);
    }
    let ones = jvm.cells(one)?;
    let others = jvm.cells(other)?;
    jvm.nested(|jvm| all_match(jvm, &ones, &others, deep_equals))
}

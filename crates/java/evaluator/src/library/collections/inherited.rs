//! What a collection that is not the JDK's inherits from `AbstractCollection` and its kin. All of it is done through
//! the collection's own `size`, `get`, `iterator` and `entrySet`.

use super::LIST;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::value::{JValue, OBJECT};

const ITERATOR: &str = "java.util.Iterator";
const ABSTRACT_LIST: &str = "java.util.AbstractList";
const ABSTRACT_MAP: &str = "java.util.AbstractMap";

/// Whether it is one of the JDK's classes that leave the keeping of elements to a subclass.
pub fn is_skeleton(class: &str) -> bool {
    ["java.util.AbstractCollection", ABSTRACT_LIST, "java.util.AbstractSet", ABSTRACT_MAP].contains(&class)
}

impl Interpreter<'_, '_> {
    /// The elements of an `Iterable`, by its own iterator.
    pub fn iterate(&mut self, iterable: &JValue) -> Completion<Vec<JValue>> {
        let iterator = self.call(iterable, "iterator", &[], ITERATOR, &[])?;
        let mut elements = Vec::new();
        while self.call(&iterator, "hasNext", &[], "boolean", &[])?.boolean()? {
            elements.push(self.call(&iterator, "next", &[], OBJECT, &[])?);
        }
        Ok(elements)
    }

    fn own_size(&mut self, collection: &JValue) -> Completion<i32> {
        self.call(collection, "size", &[], "int", &[])?.int()
    }

    /// A copy to work on. The JDK would get only as many elements as it needs, so getting them must change nothing.
    fn copy_of(
        &mut self,
        own: &JValue,
        get_all: fn(&mut Self, &JValue) -> Completion<Vec<JValue>>,
    ) -> Completion {
        match self.watching_effects(|jvm| get_all(jvm, own)) {
            (Ok(elements), false) => self.make_fixed_list(elements),
            (Err(fault @ Abrupt::Fault(_)), _) => Err(fault),
            _ => Err(Abrupt::untold("going through a collection changes something, or throws")),
        }
    }

    fn get_each(&mut self, list: &JValue) -> Completion<Vec<JValue>> {
        (0..self.own_size(list)?)
            .map(|index| self.call(list, "get", &["int"], OBJECT, &[index.into()]))
            .collect()
    }

    /// Calls a method of the library's on a copy of the elements. It declines if that changes anything.
    fn ask_copy(&mut self, copy: &JValue, call: crate::library::LibraryCall) -> Completion {
        if let JValue::Made(_) = copy
            && let Some(Content::Cells(elements)) = self.scratch.content(copy)
            && call.arguments.iter().any(JValue::is_null)
        {
            // Only some of the JDK's lists may be asked about null.
            let tolerant = self.make_list(super::ARRAY_LIST, elements.clone())?;
            return super::call(self, call, &tolerant, false)?.ok_or_else(|| Abrupt::unsupported(call.name));
        }
        super::call(self, call, copy, false)?.ok_or_else(|| Abrupt::unsupported(call.name))
    }

    fn entries_of(&mut self, map: &JValue) -> Completion<Vec<JValue>> {
        let entries = self.call(map, "entrySet", &[], super::SET, &[])?;
        self.iterate(&entries)
    }

    /// Whether the other map has each of this one's entries.
    fn has_entries_in(&mut self, own: &JValue, other: &JValue) -> Completion<bool> {
        for entry in self.entries_of(own)? {
            let key = [self.call(&entry, "getKey", &[], OBJECT, &[])?];
            let value = self.call(&entry, "getValue", &[], OBJECT, &[])?;
            let theirs = self.call(other, "get", &[OBJECT], OBJECT, &key)?;
            let is_missing =
                value.is_null() && !self.call(other, "containsKey", &[OBJECT], "boolean", &key)?.boolean()?;
            if is_missing || !self.call_equals(&value, &theirs)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn equals_map(&mut self, own: &JValue, other: &JValue) -> Completion<bool> {
        if other.is_null()
            || !self.is_instance(other, super::MAP)?
            || self.own_size(other)? != self.own_size(own)?
        {
            return Ok(false);
        }
        // The JDK catches some exceptions here.
        match self.has_entries_in(own, other) {
            Err(Abrupt::Thrown(_) | Abrupt::Raised(..)) => Err(Abrupt::unsupported("equals")),
            result => result,
        }
    }

    fn text_in(&mut self, marks: [u8; 2], own: &JValue, elements: &[JValue]) -> Completion<Vec<u16>> {
        if elements.contains(own) {
            return Err(Abrupt::unsupported("toString"));
        }
        let inside = self.join(elements, &[b','.into(), b' '.into()])?;
        Ok([&[marks[0].into()], &inside[..], &[marks[1].into()]].concat())
    }
}

methods! {
    INHERITED = fn inherited(jvm, call, own: &JValue, base: &str) {
        "isEmpty" [] => jvm.own_size(own)? == 0,
        "size" [] if base == ABSTRACT_MAP => {
            let entries = jvm.call(own, "entrySet", &[], super::SET, &[])?;
            jvm.own_size(&entries)?
        },
        "toString" [] if base == ABSTRACT_MAP => {
            let mut texts = Vec::new();
            for entry in jvm.entries_of(own)? {
                let pair = [jvm.call(&entry, "getKey", &[], OBJECT, &[])?, jvm.call(&entry, "getValue", &[], OBJECT, &[])?];
                texts.push(jvm.join(&pair, &[b'='.into()])?.into());
            }
            jvm.text_in(*b"{}", own, &texts)?
        },
        "equals" [other] if base == ABSTRACT_MAP => own == other || jvm.equals_map(own, other)?,
        "add" [element] if base == ABSTRACT_LIST => {
            let end = jvm.own_size(own)?;
            jvm.call(own, "add", &["int", OBJECT], "void", &[end.into(), element.clone()])?;
            true
        },
        "hashCode" [] if base == ABSTRACT_MAP || base == "java.util.AbstractSet" => {
            let elements = if base == ABSTRACT_MAP { jvm.entries_of(own)? } else { jvm.iterate(own)? };
            elements.iter().try_fold(0_i32, |sum, element| jvm.hash_code(element).map(|hash| sum.wrapping_add(hash)))?
        },
        "toString" [] => {
            let elements = jvm.iterate(own)?;
            jvm.text_in(*b"[]", own, &elements)?
        },
        "iterator" [] if base == ABSTRACT_LIST => {
            let copy = jvm.copy_of(own, Interpreter::get_each)?;
            jvm.ask_copy(&copy, call)?
        },
        "contains" | "toArray" | "stream" [..] if base != ABSTRACT_MAP => {
            let copy = jvm.copy_of(own, Interpreter::iterate)?;
            jvm.ask_copy(&copy, call)?
        },
        "indexOf" | "lastIndexOf" | "hashCode" | "equals" [..] if jvm.is_instance(own, LIST)? => {
            let copy = jvm.copy_of(own, Interpreter::iterate)?;
            jvm.ask_copy(&copy, call)?
        },
    }
}

//! Iterators. One goes through a copy, so it declines if anything else has changed its collection.

use std::rc::Rc;

use super::backing::{Backing, MapPart, Mutability};
use super::origins::Origin;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::value::JValue;

#[derive(Clone)]
pub struct Iteration {
    collection: JValue,
    origin: Origin,
    elements: Rc<[JValue]>,
    next: usize,
    /// How many elements it has removed.
    removed: usize,
    can_remove: bool,
}

impl Interpreter<'_, '_> {
    pub(super) fn make_iterator(&mut self, backing: &Backing) -> Completion {
        let iteration = Iteration {
            collection: backing.object.clone(),
            origin: self.origin(backing),
            elements: self.in_order(backing)?.into(),
            next: 0,
            removed: 0,
            can_remove: false,
        };
        Ok(self.scratch.make("java.util.Iterator", Content::Iterator(iteration)))
    }
}

fn state(jvm: &Interpreter, iterator: &JValue) -> Completion<Iteration> {
    let Some(Content::Iterator(own)) = jvm.scratch.content(iterator) else { return Err(Abrupt::damaged()) };
    jvm.require_unchanged(&own.origin)?;
    Ok(own.clone())
}

fn store(jvm: &mut Interpreter, iterator: &JValue, state: Iteration) {
    if let Some(content) = jvm.scratch.content_mut(iterator) {
        *content = Content::Iterator(state);
    }
}

fn next(jvm: &mut Interpreter, iterator: &JValue) -> Completion {
    let own = state(jvm, iterator)?;
    let element = own.elements.get(own.next).cloned().ok_or_else(Abrupt::no_such_element)?;
    let element = match element {
        // An entry that was copied before this iterator removed others is still its map's.
        JValue::Made(_) if own.removed > 0 => {
            let view = jvm.backing(&own.collection)?;
            if view.part == Some(MapPart::Entries) { renewed(jvm, &view, &element)? } else { element }
        }
        _ => element,
    };
    store(jvm, iterator, Iteration { next: own.next + 1, can_remove: true, ..own });
    Ok(element)
}

fn renewed(jvm: &mut Interpreter, view: &Backing, entry: &JValue) -> Completion {
    let key = jvm.cell(entry, 0, Holds::Reference)?;
    let index = jvm.index_of_own_key(&view.holder, &key)?;
    let value = jvm.table(&view.holder)?.value(index).ok_or_else(Abrupt::damaged)?;
    Ok(jvm.make_entry_of(view, key, value))
}

fn remove(jvm: &mut Interpreter, iterator: &JValue) -> Completion<()> {
    let own = state(jvm, iterator)?;
    let collection = jvm.backing(&own.collection)?;
    let owner = jvm.owner_of_keys(&collection)?;
    if owner.mutability < Mutability::Full || collection.part == Some(MapPart::Values) {
        return Err(collection.unsupported("changing this"));
    }
    if !own.can_remove {
        return Err(Abrupt::illegal_state("there is no element to remove"));
    }
    let last = own.next - 1;
    if collection.part.is_none() {
        let elements = jvm.list_mut(&collection, Mutability::Full, own.elements.len() - last)?;
        elements.remove(last - own.removed);
    } else {
        let mut key = own.elements[last].clone();
        if collection.part == Some(MapPart::Entries) {
            key = jvm.cell(&key, 0, Holds::Reference)?;
        }
        jvm.table_mut(&owner)?;
        jvm.index_of_own_key(&owner.holder, &key)?;
        jvm.remove_key(&owner, &key)?;
    }
    let origin = jvm.origin(&collection);
    store(jvm, iterator, Iteration { origin, removed: own.removed + 1, can_remove: false, ..own });
    Ok(())
}

methods! {
    ITERATOR = fn iterator(jvm, call, own: &JValue) {
        "hasNext" [] => {
            let own = state(jvm, own)?;
            own.next < own.elements.len()
        },
        "next" [] => next(jvm, own)?,
        "remove" [] => remove(jvm, own)?,
    }
}

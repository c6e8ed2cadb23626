//! Iterators. One goes through a copy, so it declines if its collection has changed.

use std::rc::Rc;

use super::backing::Backing;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::value::JValue;

#[derive(Clone)]
pub struct Iteration {
    elements: Rc<[JValue]>,
    next: usize,
    holder: JValue,
    edition: u32,
}

impl Interpreter<'_, '_> {
    pub(super) fn make_iterator(&mut self, backing: &Backing) -> Completion {
        let elements = self.in_order(backing)?.into();
        let edition = self.scratch.edition(&backing.holder);
        let iteration = Iteration { elements, next: 0, holder: backing.holder.clone(), edition };
        Ok(self.scratch.make("java.util.Iterator", Content::Iterator(iteration)))
    }

    /// Does something that goes through a collection, and may call code that changes it.
    pub(super) fn unchanging<T>(
        &mut self,
        backing: &Backing,
        work: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<T> {
        let edition = self.scratch.edition(&backing.holder);
        let result = work(self);
        if self.scratch.edition(&backing.holder) == edition { result } else { Err(changed()) }
    }
}

fn changed() -> Abrupt {
    Abrupt::declined("a collection is changed while it is gone through, which only a JVM can follow")
}

fn upcoming(jvm: &mut Interpreter, iterator: &JValue) -> Completion<Option<JValue>> {
    match jvm.scratch.content(iterator) {
        Some(Content::Iterator(own)) if jvm.scratch.edition(&own.holder) == own.edition => {
            Ok(own.elements.get(own.next).cloned())
        }
        _ => Err(changed()),
    }
}

methods! {
    ITERATOR = fn iterator(jvm, call, own: &JValue) {
        "hasNext" [] => upcoming(jvm, own)?.is_some(),
        "next" [] => {
            let element = upcoming(jvm, own)?.ok_or_else(Abrupt::no_such_element)?;
            if let Some(Content::Iterator(iteration)) = jvm.scratch.content_mut(own) {
                iteration.next += 1;
            }
            element
        },
    }
}

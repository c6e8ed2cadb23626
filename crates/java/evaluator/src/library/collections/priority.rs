//! A `PriorityQueue` that an evaluation made. It is a binary heap laid out as the JDK's is, since that decides its
//! text and which of two equal elements comes out first.

use super::backing::Backing;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::value::JValue;

pub const PRIORITY_QUEUE: &str = "java.util.PriorityQueue";

pub fn construct(jvm: &mut Interpreter, arguments: &[JValue]) -> Completion<Option<JValue>> {
    let rest = match arguments {
        [capacity, rest @ ..] if capacity.as_primitive().is_some() && capacity.int()? > 0 => rest,
        _ => arguments,
    };
    let mut order = JValue::Null;
    let mut elements = Vec::new();
    match rest {
        [] => {}
        [given @ (JValue::Recorded(_) | JValue::Made(_))] => {
            let class = jvm.class_of(given)?;
            let is = |above| jvm.classes().extends(&class, above);
            if is("java.util.SortedSet") || is(PRIORITY_QUEUE) {
                return Ok(None);
            } else if is("java.util.Collection") {
                elements = jvm.elements_in_order(given)?;
            } else {
                order = given.clone();
            }
        }
        _ => return Ok(None),
    }
    elements.iter().try_for_each(|element| element.non_null().map(drop))?;
    let size = elements.len();
    let queue = jvm.make_list(PRIORITY_QUEUE, elements)?;
    if let JValue::Made(index) = queue {
        jvm.scratch.notes.priorities.insert(index, order.clone());
    }
    let heap = Heap { queue: queue.clone(), order };
    (0..size / 2).rev().try_for_each(|place| heap.sift_down(jvm, place))?;
    Ok(Some(queue))
}

pub struct Heap {
    queue: JValue,
    order: JValue,
}

impl Heap {
    /// None for any other collection, and for a recorded queue, whose comparator is not recorded.
    pub fn of(jvm: &Interpreter, collection: &Backing) -> Option<Self> {
        let JValue::Made(index) = &collection.object else { return None };
        let order = jvm.scratch.notes.priorities.get(index)?.clone();
        Some(Self { queue: collection.object.clone(), order })
    }

    fn elements<'j>(&self, jvm: &'j mut Interpreter) -> Completion<&'j mut Vec<JValue>> {
        jvm.spend(2)?;
        match jvm.scratch.content_mut(&self.queue) {
            Some(Content::Cells(elements)) => Ok(elements),
            _ => Err(Abrupt::damaged()),
        }
    }

    /// Compares the elements at two places.
    fn sign(&self, jvm: &mut Interpreter, one: usize, other: usize) -> Completion<i32> {
        let elements = self.elements(jvm)?;
        let pair = [elements[one].clone(), elements[other].clone()];
        match jvm.compare_purely(&self.order, &pair[0], &pair[1]) {
            // What is left in the queue then differs between JDKs.
            Err(Abrupt::Thrown(_) | Abrupt::Raised(..)) => {
                Err(Abrupt::untold("a comparison throws inside a PriorityQueue"))
            }
            sign => sign,
        }
    }

    pub fn offer(&self, jvm: &mut Interpreter, element: &JValue) -> Completion<()> {
        let element = element.non_null()?.boxed();
        if self.order.is_null() && !jvm.is_instance(&element, "java.lang.Comparable")? {
            return Err(Abrupt::untold("JDKs differ on when a PriorityQueue refuses what it cannot compare"));
        }
        let elements = self.elements(jvm)?;
        let mut place = elements.len();
        elements.push(element);
        while place > 0 && self.sign(jvm, place, (place - 1) / 2)? < 0 {
            self.elements(jvm)?.swap(place, (place - 1) / 2);
            place = (place - 1) / 2;
        }
        Ok(())
    }

    pub fn poll(&self, jvm: &mut Interpreter) -> Completion<Option<JValue>> {
        if jvm.length(&self.queue)? == 0 {
            return Ok(None);
        }
        let least = self.elements(jvm)?.swap_remove(0);
        self.sift_down(jvm, 0)?;
        Ok(Some(least))
    }

    fn sift_down(&self, jvm: &mut Interpreter, mut place: usize) -> Completion<()> {
        let size = jvm.length(&self.queue)?;
        while place < size / 2 {
            let mut child = 2 * place + 1;
            if child + 1 < size && self.sign(jvm, child, child + 1)? > 0 {
                child += 1;
            }
            if self.sign(jvm, place, child)? <= 0 {
                break;
            }
            self.elements(jvm)?.swap(place, child);
            place = child;
        }
        Ok(())
    }
}

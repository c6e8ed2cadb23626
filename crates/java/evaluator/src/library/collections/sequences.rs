//! The methods of `Collection`, `List`, the queues and the sorted collections.

use super::backing::{Backing, MapPart, Mutability};
use super::priority::Heap;
use super::{KeyOrder, LIST as LIST_INTERFACE, SET};
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::value::{JValue, OBJECT};

impl Interpreter<'_, '_> {
    pub fn contains(&mut self, own: &Backing, wanted: &JValue) -> Completion<bool> {
        if own.part == Some(MapPart::Keys) {
            return Ok(self.look_up(own, wanted)?.is_some());
        }
        Ok(self.index_of(own, wanted, false)?.is_some())
    }

    fn index_of(&mut self, own: &Backing, wanted: &JValue, is_last: bool) -> Completion<Option<usize>> {
        own.require_non_null(wanted)?;
        let (elements, _) = self.elements(own)?;
        for count in 0..elements.len() {
            let index = if is_last { elements.len() - 1 - count } else { count };
            if self.call_equals(wanted, &elements[index])? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Returns whether it was added.
    pub fn add(&mut self, own: &Backing, element: &JValue) -> Completion<bool> {
        if own.part.is_some() {
            return Ok(self.put(own, element, &JValue::Null, false)?.is_none());
        }
        if let Some(heap) = Heap::of(self, own) {
            return heap.offer(self, element).map(|()| true);
        }
        own.require_non_null(element)?;
        self.list_mut(own, Mutability::Full, 0)?.push(element.boxed());
        Ok(true)
    }

    pub fn add_all(&mut self, own: &Backing, source: &JValue) -> Completion<bool> {
        let source = self.backing(source)?;
        if source.object == own.object && Heap::of(self, own).is_some() {
            return Err(Abrupt::illegal_argument("a queue cannot be added to itself"));
        }
        let (mut elements, is_ordered) = self.elements(&source)?;
        if !is_ordered {
            // A set that has an order of its own does not mind in which they come.
            let table = if own.part.is_some() { Some(self.table_mut(own)?) } else { None };
            match table {
                Some(table)
                    if !matches!(
                        table.order,
                        KeyOrder::Inserted | KeyOrder::Sorted(JValue::Made(_) | JValue::Recorded(_))
                    ) =>
                {
                    table.lose_hashed_order();
                }
                _ => self.shuffle(&mut elements)?,
            }
        }
        elements.iter().try_fold(false, |changed, element| Ok(self.add(own, element)? | changed))
    }

    pub(super) fn contains_all(&mut self, own: &Backing, other: &Backing) -> Completion<bool> {
        for element in self.elements(other)?.0 {
            if !self.contains(own, &element)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns whether it removed any.
    fn remove_where(
        &mut self,
        own: &Backing,
        mut is_removed: impl FnMut(&mut Self, &JValue) -> Completion<bool>,
    ) -> Completion<bool> {
        let (elements, is_ordered) = self.elements(own)?;
        let mut kept = Vec::new();
        let mut removed = Vec::new();
        self.unchanging(own, |jvm| {
            jvm.in_any_order(is_ordered, |jvm| {
                for element in elements {
                    if is_removed(jvm, &element)? { removed.push(element) } else { kept.push(element) }
                }
                Ok(())
            })
        })?;
        if own.part.is_none() {
            *self.list_mut(own, Mutability::Full, 0)? = kept;
        } else {
            self.table_mut(own)?;
            removed.iter().try_for_each(|key| self.remove_key(own, key).map(drop))?;
        }
        Ok(!removed.is_empty())
    }

    fn nth(&mut self, own: &Backing, index: usize) -> Completion {
        if own.part.is_none() {
            return self.cell(&own.holder, index, Holds::Reference);
        }
        self.in_order(own)?.into_iter().nth(index).ok_or_else(Abrupt::damaged)
    }

    /// Its first or last element, if it has any.
    fn end(&mut self, own: &Backing, is_last: bool) -> Completion<Option<JValue>> {
        match self.size(own)? {
            0 => Ok(None),
            size => self.nth(own, if is_last { size - 1 } else { 0 }).map(Some),
        }
    }

    fn take_end(&mut self, own: &Backing, is_last: bool) -> Completion<Option<JValue>> {
        if !is_last && let Some(heap) = Heap::of(self, own) {
            return heap.poll(self);
        }
        let moved = if is_last { 0 } else { self.size(own)? };
        let elements = self.list_mut(own, Mutability::Full, moved)?;
        Ok(if is_last || elements.is_empty() { elements.pop() } else { Some(elements.remove(0)) })
    }

    fn insert(&mut self, own: &Backing, index: i32, element: &JValue) -> Completion<()> {
        own.require_non_null(element)?;
        let size = self.size(own)?;
        let elements = self.list_mut(own, Mutability::Full, size)?;
        elements.insert(Indexed::List.index(index, size + 1)?, element.boxed());
        Ok(())
    }

    /// The comparator of a sorted map or set, which is null for the natural order.
    pub(super) fn key_order(&mut self, own: &Backing) -> Completion {
        let is_natural = matches!(own.holder, JValue::Recorded(id) if super::backing::is_in_natural_order(self.outline(id)?.0));
        match self.scratch.content(&own.holder) {
            Some(Content::Table(table)) if let KeyOrder::Sorted(order) = &table.order => Ok(order.clone()),
            None if is_natural => Ok(JValue::Null),
            _ => Err(super::lookup::comparator_untold()),
        }
    }

    pub fn sort_list(&mut self, own: &Backing, order: &JValue) -> Completion<()> {
        let elements = self.in_order(own)?;
        let sorted = self.unchanging(own, |jvm| jvm.sort(elements, order))?;
        *self.list_mut(own, Mutability::FixedSize, 0)? = sorted;
        Ok(())
    }
}

/// The other collection, if it is of this interface.
pub fn comparable(jvm: &mut Interpreter, other: &JValue, interface: &str) -> Completion<Option<Backing>> {
    if other.is_null() {
        return Ok(None);
    }
    let class = jvm.class_of(other)?;
    // A stand-in is of its own interface, and none of the others that are asked about here.
    let is_of_it = jvm.classes().extends(&class, interface)
        || (!jvm.classes().is_library(&class) && jvm.is_instance(other, interface)?);
    if is_of_it { jvm.backing(other).map(Some) } else { Ok(None) }
}

pub fn unordered_hash(jvm: &mut Interpreter, own: &Backing) -> Completion<i32> {
    jvm.elements(own)?.0.iter().try_fold(0_i32, |sum, element| Ok(sum.wrapping_add(jvm.hash_code(element)?)))
}

fn to_array(jvm: &mut Interpreter, own: &Backing, pattern: &JValue) -> Completion {
    let elements = jvm.in_order(own)?;
    let mut array =
        if jvm.is_array(pattern)? { pattern.clone() } else { jvm.apply(pattern, "apply", &[0.into()])? };
    let length = jvm.length(&array)?;
    if length < elements.len() {
        let class = jvm.class_of(&array)?;
        array = jvm.new_array(&class, &[elements.len() as i32])?;
    } else if length > elements.len() {
        jvm.set_cell(&array, elements.len(), JValue::Null)?;
    }
    for (index, element) in (0..).zip(&elements) {
        jvm.set_element(&array, index, element)?;
    }
    Ok(array)
}

methods! {
    COLLECTION = fn collection(jvm, call, own: &Backing) {
        "size" [] => jvm.size(own)?,
        "isEmpty" [] => jvm.size(own)? == 0,
        "contains" [wanted] => jvm.contains(own, wanted)?,
        "containsAll" [other] => {
            let other = jvm.backing(other)?;
            jvm.contains_all(own, &other)?
        },
        "iterator" [] => jvm.make_iterator(own)?,
        "stream" [] => {
            let (elements, is_ordered) = jvm.elements(own)?;
            let origin = jvm.origin(own);
            jvm.make_stream_of(origin, elements, is_ordered, None)?
        },
        "forEach" [action] => {
            let elements = jvm.in_order(own)?;
            jvm.unchanging(own, |jvm| {
                elements.into_iter().try_for_each(|element| jvm.apply(action, "accept", &[element]).map(drop))
            })?
        },
        "getFirst" | "getLast" [] => jvm.end(own, call.name == "getLast")?.ok_or_else(Abrupt::no_such_element)?,
        // On JDK 8, that of `Arrays.asList` has the type of its array.
        "toArray" [] if !own.holder_class.ends_with(']') => {
            let elements = jvm.in_order(own)?;
            jvm.make_array(OBJECT, elements)?
        },
        "toArray" [pattern] => to_array(jvm, own, pattern)?,
        "toString" [] => {
            let mut elements = jvm.in_order(own)?;
            for itself in elements.iter_mut().filter(|element| **element == own.object) {
                *itself = "(this Collection)".into();
            }
            jvm.bracketed(&elements)?
        },
        "equals" [other] if own.is(jvm, SET) => *other == own.object || match comparable(jvm, other, SET)? {
            Some(other) => jvm.size(own)? == jvm.size(&other)? && jvm.contains_all(own, &other)?,
            None => false,
        },
        "hashCode" [] if own.is(jvm, SET) => unordered_hash(jvm, own)?,
        "equals" [other] => jvm.is_same(&own.object, &other.boxed())?,
        "hashCode" [] => jvm.identity_hash(&own.object)?,
        "add" [element] => jvm.add(own, element)?,
        "addAll" [source] => jvm.add_all(own, source)?,
        "remove" [key] if own.part == Some(MapPart::Keys) => {
            let owner = jvm.owner_of_keys(own)?;
            jvm.remove_key(&owner, key)?.is_some()
        },
        "remove" [wanted] => {
            let found = jvm.index_of(own, wanted, false)?;
            let elements = jvm.list_mut(own, Mutability::Full, 0)?;
            found.filter(|&index| index < elements.len()).map(|index| elements.remove(index)).is_some()
        },
        "removeIf" [test] => jvm.remove_where(own, |jvm, element| jvm.test(test, std::slice::from_ref(element)))?,
        // A set's `removeAll` asks whichever of the two is larger, which matters if that is a sorted one.
        "removeAll" | "retainAll" [other] if !own.class.contains("Tree") => {
            let other = jvm.backing(other)?;
            jvm.remove_where(own, |jvm, element| Ok(jvm.contains(&other, element)? == (call.name == "removeAll")))?
        },
        "clear" [] if own.part.is_some() => jvm.table_mut(own)?.clear(),
        "clear" [] => jvm.list_mut(own, Mutability::Full, 0)?.clear(),
    }
}

fn index(jvm: &mut Interpreter, own: &Backing, index: &JValue) -> Completion<usize> {
    let is_on_array = own.holder_class.ends_with(']') || own.is(jvm, "java.util.Vector");
    (if is_on_array { Indexed::Array } else { Indexed::List }).index(index.int()?, jvm.size(own)?)
}

methods! {
    LIST = fn list(jvm, call, own: &Backing) {
        "get" | "elementAt" [position] => {
            let position = index(jvm, own, position)?;
            jvm.nth(own, position)?
        },
        "firstElement" | "lastElement" [] => {
            jvm.end(own, call.name == "lastElement")?.ok_or_else(Abrupt::no_such_element)?
        },
        "indexOf" | "lastIndexOf" [wanted] => jvm.index_of(own, wanted, call.name == "lastIndexOf")?,
        "subList" [start, end] if start.int()? <= end.int()? => {
            let range = Indexed::List.range(start.int()?, end.int()?, jvm.size(own)?)?;
            jvm.spend(range.len())?;
            let elements = range.map(|position| jvm.nth(own, position)).collect::<Completion<_>>()?;
            jvm.make_sublist(own, elements)?
        },
        "equals" [other] => *other == own.object || match comparable(jvm, other, LIST_INTERFACE)? {
            Some(other) => {
                let mine = jvm.in_order(own)?;
                let theirs = jvm.in_order(&other)?;
                jvm.all_equal(&mine, &theirs)?
            }
            None => false,
        },
        "hashCode" [] => {
            let elements = jvm.in_order(own)?;
            jvm.ordered_hash(&elements)?
        },
        "add" [position, element] => jvm.insert(own, position.int()?, element)?,
        "set" [position, element] => {
            jvm.list_mut(own, Mutability::FixedSize, 0)?;
            let position = index(jvm, own, position)?;
            std::mem::replace(&mut jvm.list_mut(own, Mutability::FixedSize, 0)?[position], element.boxed())
        },
        "remove" [position @ JValue::Primitive(_)] if position.int().is_ok() => {
            let size = jvm.list_mut(own, Mutability::Full, 0)?.len();
            let position = index(jvm, own, position)?;
            jvm.list_mut(own, Mutability::Full, size - position)?.remove(position)
        },
        "removeFirst" | "removeLast" [] => {
            jvm.take_end(own, call.name == "removeLast")?.ok_or_else(Abrupt::no_such_element)?
        },
        "sort" [order] => jvm.sort_list(own, order)?,
    }
}

fn empty_stack() -> Abrupt {
    Abrupt::Raised("java.util.EmptyStackException", String::new())
}

methods! {
    /// A `Stack` has its top at its end, and a deque at its start.
    QUEUE = fn queue(jvm, call, own: &Backing) {
        "empty" [] => jvm.size(own)? == 0,
        "peek" [] if own.is(jvm, "java.util.Stack") => jvm.end(own, true)?.ok_or_else(empty_stack)?,
        "pop" [] if own.is(jvm, "java.util.Stack") => jvm.take_end(own, true)?.ok_or_else(empty_stack)?,
        "push" [element] if own.is(jvm, "java.util.Stack") => jvm.add(own, element).map(|_| element.boxed())?,
        "search" [wanted] if own.is(jvm, "java.util.Stack") => match jvm.index_of(own, wanted, true)? {
            Some(index) => (jvm.size(own)? - index) as i32,
            None => -1,
        },
        "peek" | "peekFirst" | "peekLast" [] => jvm.end(own, call.name == "peekLast")?,
        "element" [] => jvm.end(own, false)?.ok_or_else(Abrupt::no_such_element)?,
        "poll" | "pollFirst" | "pollLast" [] => jvm.take_end(own, call.name == "pollLast")?,
        "pop" | "remove" | "removeFirst" | "removeLast" [] => {
            jvm.take_end(own, call.name == "removeLast")?.ok_or_else(Abrupt::no_such_element)?
        },
        "offer" | "offerLast" [element] => jvm.add(own, element)?,
        "addLast" [element] => jvm.add(own, element).map(drop)?,
        "push" | "addFirst" [element] => jvm.insert(own, 0, element)?,
        "offerFirst" [element] => jvm.insert(own, 0, element).map(|()| true)?,
    }
}

/// The entry that `floor`, `higherKey` and the like look for.
fn neighbour(
    jvm: &mut Interpreter,
    own: &Backing,
    name: &str,
    key: &JValue,
) -> Completion<Option<(JValue, JValue)>> {
    own.require_non_null(key)?;
    let (mut entries, _) = jvm.entries(own)?;
    if entries.is_empty() {
        return Ok(None);
    }
    let order = jvm.key_order(own)?;
    let is_downward = name.starts_with("floor") || name.starts_with("lower");
    let takes_equal = name.starts_with("floor") || name.starts_with("ceiling");
    if is_downward {
        entries.reverse();
    }
    for entry in entries {
        let sign = jvm.compare_purely(&order, &key.boxed(), &entry.0)?;
        if (sign == 0 && takes_equal) || (sign != 0 && (sign > 0) == is_downward) {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

fn outermost(jvm: &mut Interpreter, own: &Backing, name: &str) -> Completion<Option<(JValue, JValue)>> {
    let (mut entries, is_ordered) = jvm.entries(own)?;
    if !is_ordered {
        return Err(super::lookup::comparator_untold());
    }
    Ok(if name.starts_with("last") { entries.pop() } else { entries.into_iter().next() })
}

methods! {
    SORTED = fn sorted(jvm, call, own: &Backing) {
        "first" | "last" | "firstKey" | "lastKey" [] => {
            outermost(jvm, own, call.name)?.ok_or_else(Abrupt::no_such_element)?.0
        },
        "firstEntry" | "lastEntry" [] => outermost(jvm, own, call.name)?.map(|(key, value)| jvm.make_entry(key, value)),
        "floor" | "ceiling" | "lower" | "higher" | "floorKey" | "ceilingKey" | "lowerKey" | "higherKey" [key] => {
            neighbour(jvm, own, call.name, key)?.map(|(key, _)| key)
        },
        "floorEntry" | "ceilingEntry" | "lowerEntry" | "higherEntry" [key] => {
            neighbour(jvm, own, call.name, key)?.map(|(key, value)| jvm.make_entry(key, value))
        },
    }
}

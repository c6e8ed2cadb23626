//! Making collections: their constructors, `List.of` and the like, and the class `Collections`.

use super::backing::{Backing, Mutability};
use super::{KeyOrder, LIST, MAP, SET, priority};
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::classes::is_listed;
use crate::interpreter::{Content, Interpreter};
use crate::library::{Function, arrays};
use crate::value::JValue;

pub fn construct(jvm: &mut Interpreter, class: &str, arguments: &[JValue]) -> Completion<Option<JValue>> {
    let name = class.strip_prefix("java.util.").unwrap_or_default();
    if class == priority::PRIORITY_QUEUE {
        return priority::construct(jvm, arguments);
    }
    if !is_listed(class) {
        return Ok(None);
    }
    let mut source = None;
    let mut comparator = JValue::Null;
    match arguments {
        [] => {}
        [capacity] if capacity.as_primitive().is_some() && capacity.int()? >= 0 => {}
        [given @ (JValue::Recorded(_) | JValue::Made(_))] => {
            let given_class = jvm.class_of(given)?;
            let is = |interface| jvm.classes().extends(&given_class, interface);
            if name.starts_with("Tree") && (is("java.util.SortedSet") || is("java.util.SortedMap")) {
                // One overload takes its comparator too and the other does not, so it must have none.
                let sorted = jvm.backing(given)?;
                if !jvm.key_order(&sorted)?.is_null() {
                    return Ok(None);
                }
                source = Some(given);
            } else if is("java.util.Collection") || is(MAP) {
                source = Some(given);
            } else if name.starts_with("Tree") {
                comparator = given.clone();
            } else {
                return Ok(None);
            }
        }
        _ => return Ok(None),
    }
    let order = match name {
        "ArrayList" | "LinkedList" | "ArrayDeque" | "Vector" | "Stack" => {
            let elements = source.map_or(Ok(Vec::new()), |source| jvm.elements_in_order(source))?;
            if name == "ArrayDeque" {
                elements.iter().try_for_each(|element| element.non_null().map(drop))?;
            }
            return jvm.make_list(class, elements).map(Some);
        }
        "HashMap" | "HashSet" if arguments.is_empty() => KeyOrder::hashed(),
        "HashMap" | "HashSet" | "concurrent.ConcurrentHashMap" => KeyOrder::Unknown,
        "IdentityHashMap" => KeyOrder::Unknown,
        "LinkedHashMap" | "LinkedHashSet" => KeyOrder::Inserted,
        "TreeMap" | "TreeSet" => KeyOrder::Sorted(comparator),
        _ => return Ok(None),
    };
    let is_set = name.ends_with("Set");
    let table = jvm.make_table(class, is_set, order)?;
    match source {
        Some(source) if is_set => jvm.add_all(&table, source).map(drop)?,
        Some(source) => jvm.put_all(&table, source)?,
        None => {}
    }
    Ok(Some(table.object))
}

fn non_null(values: Vec<JValue>) -> Completion<Vec<JValue>> {
    values.iter().try_for_each(|value| value.non_null().map(drop))?;
    Ok(values)
}

/// `Set.of` or `Map.of`, which refuse null and a key that comes twice. A set's values are its keys.
fn fixed_table(jvm: &mut Interpreter, interface: &str, entries: Vec<[JValue; 2]>) -> Completion {
    let table = jvm.make_table(interface, interface == SET, KeyOrder::Unknown)?;
    for [key, value] in entries {
        if jvm.put(&table, key.non_null()?, value.non_null()?, false)?.is_some() {
            return Err(Abrupt::illegal_argument("a key comes twice"));
        }
    }
    Ok(table.object)
}

fn fixed_set(jvm: &mut Interpreter, elements: Vec<JValue>) -> Completion {
    fixed_table(jvm, SET, elements.into_iter().map(|element| [element.clone(), element]).collect())
}

fn enum_set(jvm: &mut Interpreter, constants: &[JValue]) -> Completion {
    let table = jvm.make_table(SET, true, KeyOrder::Inserted)?;
    for constant in jvm.sort(constants.to_vec(), &JValue::Null)? {
        jvm.add(&table, &constant)?;
    }
    Ok(table.object)
}

methods! {
    FACTORIES = fn factories(jvm, call, interface: &str) {
        "of" [..] if interface == LIST => {
            let elements = non_null(jvm.spread(call.arguments)?)?;
            jvm.make_fixed_list(elements)?
        },
        "of" [..] if interface == SET => {
            let elements = jvm.spread(call.arguments)?;
            fixed_set(jvm, elements)?
        },
        "of" [..] if interface == MAP => fixed_table(jvm, MAP, call.arguments.as_chunks().0.to_vec())?,
        "of" [first, rest @ ..] => {
            let constants = [vec![first.clone()], jvm.spread(rest)?].concat();
            enum_set(jvm, &constants)?
        },
        "allOf" [JValue::Class(class)] => {
            let constants = jvm.enum_values(class)?;
            enum_set(jvm, &constants)?
        },
        "copyOf" [source] if interface == LIST => {
            let elements = non_null(jvm.elements_in_order(source)?)?;
            jvm.make_fixed_list(elements)?
        },
        "copyOf" [source] if interface == SET => {
            let table = jvm.make_table(SET, true, KeyOrder::Unknown)?;
            jvm.add_all(&table, source)?;
            table.object
        },
        "copyOf" [source] if interface == MAP => {
            let source = jvm.backing(source)?;
            let (entries, _) = jvm.entries(&source)?;
            fixed_table(jvm, MAP, entries.into_iter().map(Into::into).collect())?
        },
        "entry" [key, value] => jvm.make_entry(key.non_null()?.boxed(), value.non_null()?.boxed()),
    }
}

fn unmodifiable(jvm: &mut Interpreter, interface: &str, inner: &JValue) -> Completion {
    Ok(jvm.scratch.make(interface, Content::View(inner.non_null()?.clone())))
}

fn swap(jvm: &mut Interpreter, list: &Backing, one: i32, other: i32) -> Completion<()> {
    let elements = jvm.list_mut(list, Mutability::FixedSize, 0)?;
    let length = elements.len();
    elements.swap(Indexed::List.index(one, length)?, Indexed::List.index(other, length)?);
    Ok(())
}

methods! {
    UTILITIES = fn utilities(jvm, call) {
        "emptyList" [] => jvm.make_fixed_list(Vec::new())?,
        "emptySet" [] => fixed_set(jvm, Vec::new())?,
        "emptyMap" [] => fixed_table(jvm, MAP, Vec::new())?,
        "singletonList" [only] => jvm.make_fixed_list(vec![only.clone()])?,
        "singleton" [only] if !only.is_null() => fixed_set(jvm, vec![only.clone()])?,
        "nCopies" [count, element] if count.int()? >= 0 => {
            jvm.spend(count.int()? as usize)?;
            jvm.make_fixed_list(vec![element.clone(); count.int()? as usize])?
        },
        "unmodifiableCollection" [inner] => unmodifiable(jvm, "java.util.Collection", inner)?,
        "unmodifiableList" [inner] => unmodifiable(jvm, LIST, inner)?,
        "unmodifiableSet" [inner] => unmodifiable(jvm, SET, inner)?,
        "unmodifiableMap" [inner] => unmodifiable(jvm, MAP, inner)?,
        "reverseOrder" [..] => jvm.make_comparator(Function::Reversed(call.arguments.first().cloned().into()))?,
        "max" | "min" [collection, order @ ..] => {
            let collection = jvm.backing(collection)?;
            let (elements, is_ordered) = jvm.elements(&collection)?;
            let sign = if call.name == "max" { 1 } else { -1 };
            let order = order.first().cloned().into();
            jvm.extreme(elements, is_ordered, &order, sign)?.ok_or_else(Abrupt::no_such_element)?
        },
        "frequency" [collection, wanted] => {
            let collection = jvm.backing(collection)?;
            let (elements, _) = jvm.elements(&collection)?;
            let mut count = 0;
            for element in &elements {
                count += i32::from(jvm.call_equals(wanted, element)?);
            }
            count
        },
        "binarySearch" [list, key, order @ ..] => {
            let elements = jvm.elements_in_order(list)?;
            arrays::binary_search(jvm, &elements, key, &order.first().cloned().into())?
        },
        "sort" [list, order @ ..] => {
            let list = jvm.backing(list)?;
            jvm.sort_list(&list, &order.first().cloned().into())?
        },
        "reverse" [list] => {
            let list = jvm.backing(list)?;
            let size = jvm.size(&list)?;
            jvm.list_mut(&list, Mutability::FixedSize, size)?.reverse()
        },
        "swap" [list, one, other] => {
            let list = jvm.backing(list)?;
            swap(jvm, &list, one.int()?, other.int()?)?
        },
        "addAll" [collection, elements @ ..] => {
            let collection = jvm.backing(collection)?;
            let elements = jvm.spread(elements)?;
            let mut has_changed = false;
            for element in &elements {
                has_changed |= jvm.add(&collection, element)?;
            }
            has_changed
        },
    }
}

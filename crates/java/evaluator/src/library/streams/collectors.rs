//! `Collectors`.

use std::rc::Rc;

use super::endings::{average, sum};
use super::kind_in;
use super::pipeline::{converted, method_giving};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::library::collections::{ARRAY_LIST, KeyOrder};
use crate::primitive::PrimitiveType;
use crate::value::JValue;

pub enum Collector {
    ToList,
    ToSet,
    /// With a supplier of the collection.
    ToCollection(JValue),
    /// With the separator, the prefix and the suffix.
    Joining([Vec<u16>; 3]),
    Counting,
    Summing(JValue, PrimitiveType),
    Averaging(JValue, PrimitiveType),
    /// With a function, and a collector of what it gives.
    Mapping(JValue, JValue),
    /// With a collector, and a function of what that gives.
    AndThen(JValue, JValue),
    /// With functions for the key and the value, and perhaps one to merge two values and a supplier of the map.
    ToMap {
        key: JValue,
        value: JValue,
        merge: Option<JValue>,
        supplier: Option<JValue>,
    },
    /// With a test, and a collector for each of the two groups.
    PartitioningBy(JValue, JValue),
    GroupingBy {
        key: JValue,
        supplier: Option<JValue>,
        groups: JValue,
    },
}

fn make(jvm: &mut Interpreter, collector: Collector) -> JValue {
    jvm.scratch.make("java.util.stream.Collector", Content::Collector(Rc::new(collector)))
}

fn kind(name: &str) -> PrimitiveType {
    kind_in(name).unwrap_or(PrimitiveType::Int)
}

methods! {
    COLLECTORS = fn collectors(jvm, call) {
        "toList" [] => make(jvm, Collector::ToList),
        "toSet" [] => make(jvm, Collector::ToSet),
        "toCollection" [supplier] => make(jvm, Collector::ToCollection(supplier.clone())),
        "joining" [..] => {
            let mut texts = [const { Vec::new() }; 3];
            for (text, given) in texts.iter_mut().zip(call.arguments) {
                *text = jvm.sequence(given)?;
            }
            make(jvm, Collector::Joining(texts))
        },
        "counting" [] => make(jvm, Collector::Counting),
        "summingInt" | "summingLong" | "summingDouble" [function] => {
            make(jvm, Collector::Summing(function.clone(), kind(call.name)))
        },
        "averagingInt" | "averagingLong" | "averagingDouble" [function] => {
            make(jvm, Collector::Averaging(function.clone(), kind(call.name)))
        },
        "mapping" [function, next] => make(jvm, Collector::Mapping(function.clone(), next.clone())),
        "collectingAndThen" [first, function] => make(jvm, Collector::AndThen(first.clone(), function.clone())),
        "toMap" [key, value, rest @ ..] => {
            let merge = rest.first().cloned();
            let supplier = rest.get(1).cloned();
            make(jvm, Collector::ToMap { key: key.clone(), value: value.clone(), merge, supplier })
        },
        "partitioningBy" [test, rest @ ..] => {
            let groups = rest.first().cloned().unwrap_or_else(|| make(jvm, Collector::ToList));
            make(jvm, Collector::PartitioningBy(test.clone(), groups))
        },
        "groupingBy" [key, rest @ ..] => {
            let groups = rest.last().cloned().unwrap_or_else(|| make(jvm, Collector::ToList));
            let supplier = if let [supplier, _] = rest { Some(supplier.clone()) } else { None };
            make(jvm, Collector::GroupingBy { key: key.clone(), supplier, groups })
        },
    }
}

fn map_all(
    jvm: &mut Interpreter,
    function: &JValue,
    elements: &[JValue],
    kind: Option<PrimitiveType>,
    is_ordered: bool,
) -> Completion<Vec<JValue>> {
    jvm.in_any_order(is_ordered, |jvm| {
        let each = |element| {
            converted(jvm.apply(function, method_giving(kind), std::slice::from_ref(element))?, kind)
        };
        elements.iter().map(each).collect()
    })
}

fn new_map(jvm: &mut Interpreter, supplier: Option<&JValue>) -> Completion {
    match supplier {
        Some(supplier) => jvm.apply(supplier, "get", &[]),
        None => Ok(jvm.make_table("java.util.HashMap", false, KeyOrder::hashed())?.object),
    }
}

pub fn collect(
    jvm: &mut Interpreter,
    collector: &JValue,
    mut elements: Vec<JValue>,
    mut is_ordered: bool,
) -> Completion {
    let Some(Content::Collector(collector)) = jvm.scratch.content(collector).cloned() else {
        return Err(Abrupt::unsupported("collect"));
    };
    let is_indifferent = match &*collector {
        Collector::ToSet | Collector::Counting | Collector::Mapping(..) | Collector::PartitioningBy(..) => {
            true
        }
        Collector::Summing(_, kind) | Collector::Averaging(_, kind) => *kind != PrimitiveType::Double,
        Collector::ToMap { merge, supplier, .. } => merge.is_none() && supplier.is_none(),
        Collector::GroupingBy { supplier, .. } => supplier.is_none(),
        _ => false,
    };
    if !is_ordered && !is_indifferent {
        jvm.shuffle(&mut elements)?;
        is_ordered = true;
    }
    let result = jvm.nested(|jvm| gather(jvm, &collector, elements, is_ordered))?;
    if !is_ordered && let Some(Content::Table(table)) = jvm.scratch.content_mut(&result) {
        table.lose_hashed_order();
    }
    Ok(result.boxed())
}

fn gather(
    jvm: &mut Interpreter,
    collector: &Collector,
    elements: Vec<JValue>,
    is_ordered: bool,
) -> Completion {
    Ok(match collector {
        Collector::ToList => jvm.make_list(ARRAY_LIST, elements)?,
        Collector::Counting => (elements.len() as i64).into(),
        Collector::ToSet => {
            let set = jvm.make_table("java.util.HashSet", true, KeyOrder::hashed())?;
            elements.iter().try_for_each(|element| jvm.add(&set, element).map(drop))?;
            set.object
        }
        Collector::ToCollection(supplier) => {
            let collection = jvm.apply(supplier, "get", &[])?;
            let backing = jvm.backing(&collection)?;
            elements.iter().try_for_each(|element| jvm.add(&backing, element).map(drop))?;
            collection
        }
        Collector::Joining([separator, prefix, suffix]) => {
            [&prefix[..], &jvm.join(&elements, separator)?, suffix].concat().into()
        }
        Collector::Summing(function, kind) => {
            let numbers = map_all(jvm, function, &elements, Some(*kind), is_ordered)?;
            sum(jvm, &numbers, *kind)?.into()
        }
        Collector::Averaging(function, kind) => {
            let numbers = map_all(jvm, function, &elements, Some(*kind), is_ordered)?;
            average(jvm, &numbers, *kind)?.unwrap_or(0.0.into())
        }
        Collector::Mapping(function, next) => {
            let mapped = map_all(jvm, function, &elements, None, is_ordered)?;
            collect(jvm, next, mapped, is_ordered)?
        }
        Collector::AndThen(first, function) => {
            let collected = collect(jvm, first, elements, is_ordered)?;
            jvm.apply(function, "apply", &[collected])?
        }
        Collector::ToMap { key, value, merge, supplier } => {
            let keys = map_all(jvm, key, &elements, None, is_ordered)?;
            let values = map_all(jvm, value, &elements, None, is_ordered)?;
            let map = new_map(jvm, supplier.as_ref())?;
            let map = jvm.backing(&map)?;
            for (key, value) in keys.iter().zip(&values) {
                if let Some(merge) = merge {
                    jvm.merge(&map, key, value, merge)?;
                } else if jvm.put(&map, key, value.non_null()?, true)?.is_some() {
                    return Err(Abrupt::Raised(
                        "java.lang.IllegalStateException",
                        "a key comes twice".into(),
                    ));
                }
            }
            map.object
        }
        Collector::PartitioningBy(test, groups) => {
            let mut halves = [Vec::new(), Vec::new()];
            jvm.in_any_order(is_ordered, |jvm| {
                for element in elements {
                    halves[usize::from(jvm.test(test, std::slice::from_ref(&element))?)].push(element);
                }
                Ok(())
            })?;
            let map = jvm.make_table("java.util.Map", false, KeyOrder::Inserted)?;
            for (key, half) in [false, true].into_iter().zip(halves) {
                let collected = collect(jvm, groups, half, is_ordered)?;
                jvm.put(&map, &key.into(), &collected, false)?;
            }
            map.object
        }
        Collector::GroupingBy { key, supplier, groups } => {
            let keys = map_all(jvm, key, &elements, None, is_ordered)?;
            let map = new_map(jvm, supplier.as_ref())?;
            let map = jvm.backing(&map)?;
            // Until every element has been seen, the map holds the number of each key's group.
            let mut members: Vec<(JValue, Vec<JValue>)> = Vec::new();
            for (key, element) in keys.into_iter().zip(elements) {
                match jvm.look_up(&map, key.non_null()?)? {
                    Some(group) => {
                        members.get_mut(group.int()? as usize).ok_or_else(Abrupt::damaged)?.1.push(element)
                    }
                    None => {
                        jvm.put(&map, &key, &members.len().into(), true)?;
                        members.push((key, vec![element]));
                    }
                }
            }
            for (key, group) in members {
                let collected = collect(jvm, groups, group, is_ordered)?;
                jvm.put(&map, &key, &collected, true)?;
            }
            map.object
        }
    })
}

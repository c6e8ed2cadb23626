//! `Collectors`.

use std::rc::Rc;

use super::kind_in;
use crate::interpreter::{Content, Interpreter};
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

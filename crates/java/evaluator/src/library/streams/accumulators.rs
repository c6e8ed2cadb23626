//! Runs a collector. As in the JDK, it takes each element before the stream's stages see the next.

use std::rc::Rc;

use super::collectors::Collector;
use super::endings::{average, sum};
use super::pipeline::{Pipeline, converted, method_giving};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::library::collections::{ARRAY_LIST, KeyOrder};
use crate::primitive::PrimitiveType;
use crate::value::JValue;

pub fn collect(jvm: &mut Interpreter, stream: &Pipeline, collector: &JValue) -> Completion {
    let stream = if minds_order(&*collector_in(jvm, collector)?) { stream.ordered() } else { stream.clone() };
    jvm.in_any_order(stream.is_ordered, |jvm| {
        let mut accumulator = Accumulator::start(jvm, collector, stream.is_ordered)?;
        stream.run(jvm, &mut |jvm, element| accumulator.accept(jvm, element).map(|()| true))?;
        accumulator.finish(jvm, true)
    })
}

fn collector_in(jvm: &Interpreter, collector: &JValue) -> Completion<Rc<Collector>> {
    match jvm.scratch.content(collector) {
        Some(Content::Collector(collector)) => Ok(Rc::clone(collector)),
        _ => Err(Abrupt::unsupported("collect")),
    }
}

/// Whether its own result depends on the order of the elements. One that it passes them on to answers for itself.
fn minds_order(collector: &Collector) -> bool {
    match collector {
        Collector::ToSet | Collector::Counting | Collector::Mapping(..) | Collector::PartitioningBy(..) => {
            false
        }
        Collector::Summing(_, kind) | Collector::Averaging(_, kind) => *kind == PrimitiveType::Double,
        Collector::ToMap { merge, supplier, .. } => merge.is_some() || supplier.is_some(),
        Collector::GroupingBy { supplier, .. } => supplier.is_some(),
        _ => true,
    }
}

/// What one collector has gathered so far.
struct Accumulator {
    collector: JValue,
    is_ordered: bool,
    /// Whether it only keeps its elements for now, since their order must be guessed first.
    is_waiting: bool,
    values: Vec<JValue>,
    /// The collection or map that it fills. Until the end, a map of groups holds each group's index.
    container: JValue,
    /// Those that it passes elements on to, each with its key.
    downstream: Vec<(JValue, Accumulator)>,
}

impl Accumulator {
    fn start(jvm: &mut Interpreter, given: &JValue, is_ordered: bool) -> Completion<Self> {
        let collector = collector_in(jvm, given)?;
        let mut own = Self {
            collector: given.clone(),
            is_ordered,
            is_waiting: !is_ordered && minds_order(&collector),
            values: Vec::new(),
            container: JValue::Null,
            downstream: Vec::new(),
        };
        match &*collector {
            _ if own.is_waiting => {}
            Collector::ToSet => {
                own.container = jvm.make_table("java.util.HashSet", true, own.hashed_order())?.object
            }
            Collector::ToCollection(supplier)
            | Collector::ToMap { supplier: Some(supplier), .. }
            | Collector::GroupingBy { supplier: Some(supplier), .. } => {
                own.container = jvm.apply(supplier, "get", &[])?
            }
            Collector::ToMap { .. } | Collector::GroupingBy { .. } => {
                own.container = jvm.make_table("java.util.HashMap", false, own.hashed_order())?.object;
            }
            Collector::Mapping(_, next) | Collector::AndThen(next, _) => own.open(jvm, JValue::Null, next)?,
            Collector::PartitioningBy(_, groups) => {
                own.open(jvm, true.into(), groups)?;
                own.open(jvm, false.into(), groups)?;
            }
            _ => {}
        }
        Ok(own)
    }

    /// Keys that share a bucket are in the order in which they came.
    fn hashed_order(&self) -> KeyOrder {
        if self.is_ordered { KeyOrder::hashed() } else { KeyOrder::Unknown }
    }

    fn open(&mut self, jvm: &mut Interpreter, key: JValue, collector: &JValue) -> Completion<()> {
        let next = jvm.nested(|jvm| Self::start(jvm, collector, self.is_ordered))?;
        self.downstream.push((key, next));
        Ok(())
    }

    fn pass(&mut self, jvm: &mut Interpreter, index: usize, element: JValue) -> Completion<()> {
        let (_, next) = self.downstream.get_mut(index).ok_or_else(Abrupt::damaged)?;
        jvm.nested(|jvm| next.accept(jvm, element))
    }

    fn accept(&mut self, jvm: &mut Interpreter, element: JValue) -> Completion<()> {
        jvm.spend(2)?;
        let given = std::slice::from_ref(&element);
        match &*collector_in(jvm, &self.collector)? {
            _ if self.is_waiting => self.values.push(element),
            Collector::ToList | Collector::Counting => self.values.push(element),
            Collector::ToSet | Collector::ToCollection(_) => {
                let collection = jvm.backing(&self.container)?;
                jvm.add(&collection, &element)?;
            }
            Collector::Joining(_) => self.values.push(jvm.text_of(&element)?.into()),
            Collector::Summing(function, kind) | Collector::Averaging(function, kind) => {
                let number = jvm.apply(function, method_giving(Some(*kind)), given)?;
                self.values.push(converted(number, Some(*kind))?);
            }
            Collector::Mapping(function, _) => {
                let mapped = jvm.apply(function, "apply", given)?.boxed();
                self.pass(jvm, 0, mapped)?;
            }
            Collector::AndThen(..) => self.pass(jvm, 0, element)?,
            Collector::ToMap { key, value, merge, .. } => {
                let key = jvm.apply(key, "apply", given)?.boxed();
                let value = jvm.apply(value, "apply", given)?.boxed();
                let map = jvm.backing(&self.container)?;
                if let Some(merge) = merge {
                    jvm.merge(&map, &key, &value, merge)?;
                } else if jvm.put(&map, &key, value.non_null()?, true)?.is_some() {
                    return Err(Abrupt::illegal_state("a key comes twice"));
                }
            }
            Collector::PartitioningBy(test, _) => {
                let index = if jvm.test(test, given)? { 0 } else { 1 };
                self.pass(jvm, index, element)?;
            }
            Collector::GroupingBy { key, groups, .. } => {
                let key = jvm.apply(key, "apply", given)?.boxed();
                let index = self.group_of(jvm, key, groups)?;
                self.pass(jvm, index, element)?;
            }
        }
        Ok(())
    }

    fn group_of(&mut self, jvm: &mut Interpreter, key: JValue, groups: &JValue) -> Completion<usize> {
        let map = jvm.backing(&self.container)?;
        if jvm.size(&map)? != self.downstream.len() {
            return Err(Abrupt::unsupported("grouping into a map that has other entries"));
        }
        if let Some(index) = jvm.look_up(&map, key.non_null()?)? {
            return Ok(index.int()? as usize);
        }
        let index = self.downstream.len();
        jvm.put(&map, &key, &index.into(), true)?;
        self.open(jvm, key, groups)?;
        Ok(index)
    }

    /// Groups are finished in their map's order, so `is_in_turn` is false for one of several.
    fn finish(mut self, jvm: &mut Interpreter, is_in_turn: bool) -> Completion {
        if self.is_waiting {
            jvm.shuffle(&mut self.values)?;
            let mut ordered = Self::start(jvm, &self.collector, true)?;
            self.values.into_iter().try_for_each(|element| ordered.accept(jvm, element))?;
            return ordered.finish(jvm, is_in_turn);
        }
        let collector = collector_in(jvm, &self.collector)?;
        let is_one_of_several =
            matches!(*collector, Collector::GroupingBy { .. }) && self.downstream.len() > 1;
        let mut results = Vec::new();
        for (key, next) in self.downstream {
            results.push((key, jvm.nested(|jvm| next.finish(jvm, is_in_turn && !is_one_of_several))?));
        }
        let result = match (&*collector, &results[..]) {
            (Collector::ToList, _) => jvm.make_list(ARRAY_LIST, self.values)?,
            (Collector::Counting, _) => (self.values.len() as i64).into(),
            (Collector::Joining([separator, prefix, suffix]), _) => {
                [&prefix[..], &jvm.join(&self.values, separator)?, suffix].concat().into()
            }
            (Collector::Summing(_, kind), _) => sum(jvm, &self.values, *kind)?.into(),
            (Collector::Averaging(_, kind), _) => average(jvm, &self.values, *kind)?.unwrap_or(0.0.into()),
            (Collector::Mapping(..), [(_, collected)]) => collected.clone(),
            (Collector::AndThen(_, function), [(_, collected)]) => jvm.in_any_order(is_in_turn, |jvm| {
                jvm.apply(function, "apply", std::slice::from_ref(collected))
            })?,
            (Collector::PartitioningBy(..), _) => {
                let map = jvm.make_table("java.util.Map", false, KeyOrder::Inserted)?;
                results.iter().rev().try_for_each(|(key, half)| jvm.put(&map, key, half, false).map(drop))?;
                map.object
            }
            (Collector::GroupingBy { .. }, _) => {
                let map = jvm.backing(&self.container)?;
                results.iter().try_for_each(|(key, group)| jvm.put(&map, key, group, true).map(drop))?;
                map.object
            }
            _ => self.container,
        };
        Ok(result.boxed())
    }
}

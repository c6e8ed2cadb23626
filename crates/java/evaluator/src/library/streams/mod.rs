//! Sequential streams with a finite source. As in the JDK, nothing runs before the last operation, and each element
//! goes through all the stages before the next one starts.

mod accumulators;
mod collectors;
mod endings;
mod pipeline;

use std::rc::Rc;

pub use self::collectors::{Collector, collectors};
pub use self::pipeline::Pipeline;
use self::pipeline::Stage;
use super::LibraryCall;
use super::collections::Origin;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::MemberName;
use crate::interpreter::{Content, Holds, Interpreter};
use crate::primitive::Primitive;
use crate::primitive::PrimitiveType::{self, Double, Int, Long};
use crate::value::{JValue, OBJECT};

pub const TABLES: &[&[&str]] = &[SOURCES, ITERATED, STAGES, endings::ENDINGS, collectors::COLLECTORS];

/// Each stage is a level of Rust's stack while an element goes through it.
const MOST_STAGES: usize = 24;

impl Interpreter<'_, '_> {
    /// `kind` is that of its elements, if they are primitives.
    pub fn make_stream(
        &mut self,
        source: Vec<JValue>,
        is_ordered: bool,
        kind: Option<PrimitiveType>,
    ) -> Completion {
        self.spend(2 * source.len())?;
        self.store_stream(Pipeline {
            source: source.into(),
            origin: None,
            stages: Vec::new(),
            is_ordered,
            kind,
        })
    }

    /// As [`Self::make_stream`], for the elements of a collection or an array.
    pub fn make_stream_of(
        &mut self,
        origin: Origin,
        source: Vec<JValue>,
        is_ordered: bool,
        kind: Option<PrimitiveType>,
    ) -> Completion {
        self.spend(2 * source.len())?;
        let origin = Some(origin);
        self.store_stream(Pipeline { source: source.into(), origin, stages: Vec::new(), is_ordered, kind })
    }

    fn store_stream(&mut self, pipeline: Pipeline) -> Completion {
        let interface = match pipeline.kind {
            None => "java.util.stream.Stream",
            Some(Int) => "java.util.stream.IntStream",
            Some(Long) => "java.util.stream.LongStream",
            Some(Double) => "java.util.stream.DoubleStream",
            Some(_) => return Err(Abrupt::invalid("a stream holds objects, ints, longs or doubles")),
        };
        if pipeline.stages.len() > MOST_STAGES {
            return Err(Abrupt::declined(format!("a stream may have at most {MOST_STAGES} stages")));
        }
        self.spend(16)?;
        Ok(self.scratch.make(interface, Content::Stream(Rc::new(pipeline))))
    }
}

pub fn call(
    jvm: &mut Interpreter,
    call: LibraryCall,
    stream: &JValue,
    own: &Pipeline,
) -> Completion<Option<JValue>> {
    if let Some(next) = stages(jvm, call, stream, own)? {
        if next != *stream {
            use_up(jvm, stream)?;
        }
        return Ok(Some(next));
    }
    if !endings::ENDINGS.contains(&call.name) {
        return Ok(None);
    }
    use_up(jvm, stream)?;
    let result = endings::endings(jvm, call, own);
    own.require_unchanged(jvm)?;
    result
}

/// A stream takes one operation. Nothing else changes one, so its edition tells whether it has had it.
fn use_up(jvm: &mut Interpreter, stream: &JValue) -> Completion<()> {
    if jvm.scratch.edition(stream) > 0 {
        return Err(Abrupt::illegal_state("the stream has been used already"));
    }
    jvm.scratch.content_mut(stream);
    Ok(())
}

/// The kind of elements that a name such as `IntStream` or `mapToInt` speaks of.
fn kind_in(name: &str) -> Option<PrimitiveType> {
    [("Int", Int), ("Long", Long), ("Double", Double)]
        .into_iter()
        .find(|(word, _)| name.contains(word))
        .map(|(_, kind)| kind)
}

methods! {
    SOURCES = fn sources(jvm, call, interface: &str) {
        "empty" [] => jvm.make_stream(Vec::new(), true, kind_in(interface))?,
        "of" [..] => {
            let elements = match (kind_in(interface), call.arguments) {
                (None, _) => jvm.spread(call.arguments)?,
                (_, [array]) if jvm.is_array(array)? => jvm.cells(array)?,
                (Some(kind), _) => {
                    call.arguments.iter().map(|number| Ok(number.widened(kind)?.into())).collect::<Completion<_>>()?
                }
            };
            match call.arguments {
                [array] if jvm.is_array(array)? => {
                    jvm.make_stream_of(jvm.origin_in(array), elements, true, kind_in(interface))?
                }
                _ => jvm.make_stream(elements, true, kind_in(interface))?,
            }
        },
        "range" | "rangeClosed" [start, end] => {
            let kind = kind_in(interface).unwrap_or(Int);
            let start = start.long()?;
            let count = i128::from(end.long()?) - i128::from(start) + i128::from(call.name == "rangeClosed");
            let count = count.clamp(0, i32::MAX.into()) as i64;
            jvm.spend(count as usize)?;
            let numbers = (0..count).map(|offset| Primitive::Long(start + offset).cast(kind).into());
            jvm.make_stream(numbers.collect(), true, Some(kind))?
        },
    }
}

const SPLITERATOR: &str = "java.util.Spliterator";
/// Two of a spliterator's characteristics, with which the JDK skips the stage of that name.
const DISTINCT: i32 = 1;
const SORTED: i32 = 4;

methods! {
    /// The way to make a stream of an iterator of the program's.
    ITERATED = fn iterated(jvm, call) {
        "spliteratorUnknownSize" [iterator, flags]
        if flags.int()? & SORTED == 0 && is_plain_iterator(jvm, iterator)? => {
            jvm.scratch.make(SPLITERATOR, Content::Cells(vec![iterator.clone(), flags.clone()]))
        },
        "stream" [made @ JValue::Made(_), is_parallel]
        if jvm.class_of(made)? == SPLITERATOR && !is_parallel.boolean()? => {
            let iterator = jvm.cell(made, 0, Holds::Reference)?;
            let claims_distinct = jvm.cell(made, 1, Holds::Reference)?.int()? & DISTINCT != 0;
            let stages = vec![Stage::Iterate { claims_distinct }];
            let source = [iterator].into();
            jvm.store_stream(Pipeline { source, origin: None, stages, is_ordered: true, kind: None })?
        },
    }
}

/// The JDK would call an iterator's own `forEachRemaining` in place of `next`.
fn is_plain_iterator(jvm: &mut Interpreter, iterator: &JValue) -> Completion<bool> {
    let class = jvm.class_of(iterator)?;
    let method = MemberName::new(OBJECT, "forEachRemaining", &["java.util.function.Consumer"], "void");
    Ok(jvm.classes().select(&class, &method)?.is_none())
}

fn count(number: &JValue) -> Completion<u64> {
    u64::try_from(number.long()?).map_err(|_| Abrupt::illegal_argument("the count is negative"))
}

methods! {
    STAGES = fn stages(jvm, call, stream: &JValue, own: &Pipeline) {
        "sequential" [] => stream.clone(),
        "skip" [first] if first.long()? == 0 => stream.clone(),
        "filter" [test] => jvm.store_stream(own.then(Stage::Filter(test.clone()), own.kind))?,
        "map" [function] => jvm.store_stream(own.then(Stage::Map(function.clone(), own.kind), own.kind))?,
        "mapToObj" | "mapToInt" | "mapToLong" | "mapToDouble" [function] => {
            jvm.store_stream(own.then(Stage::Map(function.clone(), kind_in(call.name)), kind_in(call.name)))?
        },
        "boxed" | "asLongStream" | "asDoubleStream" [] => {
            jvm.store_stream(own.then(Stage::Convert(kind_in(call.name)), kind_in(call.name)))?
        },
        "flatMap" | "flatMapToInt" | "flatMapToLong" | "flatMapToDouble" [function] => {
            jvm.store_stream(own.then(Stage::FlatMap(function.clone()), kind_in(call.name).or(own.kind)))?
        },
        "distinct" [] if !matches!(own.stages.first(), Some(Stage::Iterate { claims_distinct: true })) => {
            jvm.store_stream(own.then(Stage::Distinct { is_ordered: own.is_ordered }, own.kind))?
        },
        "sorted" [..] => {
            let stage = Stage::Sort { order: call.arguments.first().cloned().into(), was_ordered: own.is_ordered };
            jvm.store_stream(Pipeline { is_ordered: true, ..own.then(stage, own.kind) })?
        },
        "limit" [most] => jvm.store_stream(own.ordered().then(Stage::Limit(count(most)?), own.kind))?,
        "skip" [first] => jvm.store_stream(own.ordered().then(Stage::Skip(count(first)?), own.kind))?,
        "takeWhile" [test] => jvm.store_stream(own.ordered().then(Stage::TakeWhile(test.clone()), own.kind))?,
    }
}

//! Runs a stream's elements through its stages.

use std::rc::Rc;

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::library::collections::{KeyOrder, Origin};
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

#[derive(Clone)]
pub struct Pipeline {
    pub source: Rc<[JValue]>,
    /// The collection or array that the source is a copy of.
    pub origin: Option<Origin>,
    pub stages: Vec<Stage>,
    /// Whether what comes out of the last stage is in the order that the program would see.
    pub is_ordered: bool,
    /// That of what comes out, if it is a primitive.
    pub kind: Option<PrimitiveType>,
}

#[derive(Clone)]
pub enum Stage {
    /// Takes an iterator, and gives its elements one at a time.
    Iterate {
        claims_distinct: bool,
    },
    Filter(JValue),
    Map(JValue, Option<PrimitiveType>),
    Convert(Option<PrimitiveType>),
    FlatMap(JValue),
    Distinct {
        is_ordered: bool,
    },
    Sort {
        order: JValue,
        was_ordered: bool,
    },
    /// Guesses the order of elements that came from a hash table.
    Shuffle,
    Limit(u64),
    Skip(u64),
    TakeWhile(JValue),
}

/// Takes one element, and returns whether it wants more.
pub type Sink<'s> = &'s mut dyn FnMut(&mut Interpreter, JValue) -> Completion<bool>;

impl Pipeline {
    pub fn then(&self, stage: Stage, kind: Option<PrimitiveType>) -> Self {
        let mut longer = Self { kind, ..self.clone() };
        longer.stages.push(stage);
        longer
    }

    /// For an operation to which the order matters.
    pub fn ordered(&self) -> Self {
        if self.is_ordered {
            self.clone()
        } else {
            Self { is_ordered: true, ..self.then(Stage::Shuffle, self.kind) }
        }
    }

    /// The JDK reads a stream's source as late as it can, so the copy is good only if the source has not changed.
    pub fn require_unchanged(&self, jvm: &Interpreter) -> Completion<()> {
        self.origin.as_ref().map_or(Ok(()), |origin| jvm.require_unchanged(origin))
    }

    pub fn run(&self, jvm: &mut Interpreter, sink: Sink) -> Completion<()> {
        feed(jvm, &self.source, &self.stages, sink)
    }

    /// All its elements, which are in the program's order only if it [is ordered](Self::is_ordered).
    pub fn drain(&self, jvm: &mut Interpreter) -> Completion<Vec<JValue>> {
        drain(jvm, &self.source, &self.stages, self.is_ordered)
    }
}

pub fn converted(value: JValue, kind: Option<PrimitiveType>) -> Completion {
    match kind {
        Some(kind) => Ok(value.widened(kind)?.into()),
        None => Ok(value.boxed()),
    }
}

impl Interpreter<'_, '_> {
    /// Goes through elements whose order may be unknown. That order would decide what any effect or exception is.
    pub fn in_any_order<T>(
        &mut self,
        is_ordered: bool,
        work: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<T> {
        match self.watching_effects(work) {
            (Ok(_), true) | (Err(Abrupt::Thrown(_) | Abrupt::Raised(..)), _) if !is_ordered => {
                Err(Abrupt::untold(self.unknown_order()))
            }
            (result, _) => result,
        }
    }
}

fn drain(
    jvm: &mut Interpreter,
    source: &[JValue],
    stages: &[Stage],
    is_ordered: bool,
) -> Completion<Vec<JValue>> {
    let mut elements = Vec::new();
    jvm.in_any_order(is_ordered, |jvm| {
        feed(jvm, source, stages, &mut |jvm, element| {
            elements.push(element);
            jvm.spend(2).map(|()| true)
        })
    })?;
    Ok(elements)
}

fn feed(jvm: &mut Interpreter, source: &[JValue], stages: &[Stage], sink: Sink) -> Completion<()> {
    let Some((last, before)) = stages.split_last() else {
        for element in source {
            jvm.spend(1)?;
            if !sink(jvm, element.clone())? {
                break;
            }
        }
        return Ok(());
    };
    let elements = match last {
        Stage::Shuffle => {
            let mut elements = drain(jvm, source, before, false)?;
            jvm.shuffle(&mut elements)?;
            elements
        }
        Stage::Sort { order, was_ordered } => {
            let elements = drain(jvm, source, before, *was_ordered)?;
            sorted(jvm, elements, order, *was_ordered)?
        }
        Stage::Limit(0) => Vec::new(),
        _ => {
            let mut state = StageState::default();
            return jvm.nested(|jvm| {
                feed(jvm, source, before, &mut |jvm, element| pass(jvm, last, &mut state, element, sink))
            });
        }
    };
    feed(jvm, &elements, &[], sink)
}

/// Elements that compare as equal stay in the order in which they came, so that has to be guessed if it is unknown.
fn sorted(
    jvm: &mut Interpreter,
    elements: Vec<JValue>,
    order: &JValue,
    was_ordered: bool,
) -> Completion<Vec<JValue>> {
    let mut elements = jvm.sort(elements, order)?;
    let mut start = 0;
    while !was_ordered && start < elements.len() {
        let mut end = start + 1;
        while end < elements.len() && jvm.compare_purely(order, &elements[start], &elements[end])? == 0 {
            end += 1;
        }
        if elements[start..end].iter().any(|element| *element != elements[start]) {
            jvm.shuffle(&mut elements[start..end])?;
        }
        start = end;
    }
    Ok(elements)
}

#[derive(Default)]
struct StageState {
    count: u64,
    /// The set of what `distinct` has let through.
    seen: Option<JValue>,
}

fn pass(
    jvm: &mut Interpreter,
    stage: &Stage,
    state: &mut StageState,
    element: JValue,
    sink: Sink,
) -> Completion<bool> {
    state.count += 1;
    let given = std::slice::from_ref(&element);
    match stage {
        Stage::Filter(test) if !jvm.test(test, given)? => Ok(true),
        Stage::TakeWhile(test) if !jvm.test(test, given)? => Ok(false),
        Stage::Skip(first) if state.count <= *first => Ok(true),
        Stage::Limit(most) => Ok(sink(jvm, element)? && state.count < *most),
        Stage::Iterate { .. } => {
            while jvm.call(&element, "hasNext", &[], "boolean", &[])?.boolean()? {
                let next = jvm.call(&element, "next", &[], OBJECT, &[])?;
                if !sink(jvm, next)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        Stage::Convert(kind) => sink(jvm, converted(element, *kind)?),
        Stage::Map(function, kind) => {
            let mapped = jvm.apply(function, method_giving(*kind), given)?;
            sink(jvm, converted(mapped, *kind)?)
        }
        Stage::FlatMap(function) => {
            let stream = jvm.apply(function, "apply", given)?;
            let inner = match jvm.scratch.content(&stream) {
                Some(Content::Stream(inner)) => inner.ordered(),
                _ if stream.is_null() => return Ok(true),
                _ => return Err(Abrupt::unsupported("flatMap")),
            };
            let mut wants_more = true;
            super::use_up(jvm, &stream)?;
            let ran = inner.run(jvm, &mut |jvm, element| {
                wants_more = sink(jvm, element)?;
                Ok(wants_more)
            });
            inner.require_unchanged(jvm)?;
            ran.map(|()| wants_more)
        }
        Stage::Distinct { is_ordered } => {
            let seen = match &state.seen {
                Some(seen) => jvm.backing(seen)?,
                None => jvm.make_table("java.util.HashSet", true, KeyOrder::Unknown)?,
            };
            state.seen = Some(seen.object.clone());
            if jvm.add(&seen, &element)? {
                return sink(jvm, element);
            }
            // Which of two equal objects is kept depends on which came first.
            let is_object = matches!(element, JValue::Recorded(_) | JValue::Made(_));
            let may_differ = is_object && !jvm.classes().is_immutable(&jvm.class_of(&element)?);
            if may_differ && !is_ordered { Err(Abrupt::untold(jvm.unknown_order())) } else { Ok(true) }
        }
        _ => sink(jvm, element),
    }
}

/// The method of a functional interface that gives this kind of result.
pub fn method_giving(kind: Option<PrimitiveType>) -> &'static str {
    match kind {
        None => "apply",
        Some(PrimitiveType::Int) => "applyAsInt",
        Some(PrimitiveType::Long) => "applyAsLong",
        Some(_) => "applyAsDouble",
    }
}

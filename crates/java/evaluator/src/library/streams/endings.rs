//! The operations that end a stream.

use super::accumulators::collect;
use super::pipeline::{Pipeline, converted, method_giving};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::library::math;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::{JValue, OBJECT};

/// Whether a test gives `wanted` for any element.
fn any(jvm: &mut Interpreter, own: &Pipeline, test: &JValue, wanted: bool) -> Completion<bool> {
    let mut is_found = false;
    jvm.in_any_order(own.is_ordered, |jvm| {
        own.run(jvm, &mut |jvm, element| {
            is_found |= jvm.test(test, &[element])? == wanted;
            // In an unknown order, any of the others may come first, and throw.
            Ok(!is_found || !own.is_ordered)
        })
    })?;
    Ok(is_found)
}

fn first(jvm: &mut Interpreter, own: &Pipeline) -> Completion<Option<JValue>> {
    let mut found = None;
    own.ordered().run(jvm, &mut |_, element| {
        found = Some(element.non_null()?.clone());
        Ok(false)
    })?;
    Ok(found)
}

fn reduce(
    jvm: &mut Interpreter,
    own: &Pipeline,
    mut result: Option<JValue>,
    function: &JValue,
) -> Completion<Option<JValue>> {
    own.ordered().run(jvm, &mut |jvm, element| {
        result = Some(match result.take() {
            Some(so_far) => {
                converted(jvm.apply(function, method_giving(own.kind), &[so_far, element])?, own.kind)?
            }
            None => element,
        });
        Ok(true)
    })?;
    Ok(result)
}

/// The sum of numbers of one kind. Doubles must be in their order.
pub fn sum(jvm: &mut Interpreter, numbers: &[JValue], kind: PrimitiveType) -> Completion<Primitive> {
    if kind != PrimitiveType::Double {
        let total = numbers
            .iter()
            .try_fold(0_i64, |total, number| Ok::<_, Abrupt>(total.wrapping_add(number.long()?)))?;
        return Ok(Primitive::Long(total).cast(kind));
    }
    // The JDK uses Kahan's summation.
    let mut total = 0.0;
    let mut excess = 0.0;
    for number in numbers {
        let corrected = number.double()? - excess;
        let next = total + corrected;
        excess = (next - total) - corrected;
        total = next;
    }
    if !total.is_finite() {
        return Err(Abrupt::unsupported("sum"));
    }
    // Its last step had the wrong sign up to some update of JDK 17.
    let is_mended =
        jvm.classes().facts.release > 17 || jvm.guess(2, || "JDKs differ in the last digit of this sum") == 0;
    Ok(Primitive::Double(if is_mended { total - excess } else { total + excess }))
}

/// None if there are no numbers.
pub fn average(jvm: &mut Interpreter, numbers: &[JValue], kind: PrimitiveType) -> Completion<Option<JValue>> {
    let total = sum(jvm, numbers, kind.max(PrimitiveType::Long))?.double();
    Ok((!numbers.is_empty()).then(|| (total / numbers.len() as f64).into()))
}

/// Its numbers, for a sum.
fn addends(jvm: &mut Interpreter, own: &Pipeline) -> Completion<(Vec<JValue>, PrimitiveType)> {
    let kind = own
        .kind
        .ok_or_else(|| Abrupt::invalid("only a stream of primitives has a sum; use `mapToInt` first"))?;
    Ok((if kind == PrimitiveType::Double { own.ordered().drain(jvm)? } else { own.drain(jvm)? }, kind))
}

methods! {
    ENDINGS = fn endings(jvm, call, own: &Pipeline) {
        // From JDK 9 it may skip the stages, so their effects and exceptions are as unsure as in an unknown order.
        "count" [] => {
            let (elements, has_effects) = jvm.watching_effects(|jvm| own.drain(jvm));
            if has_effects || matches!(elements, Err(Abrupt::Thrown(_) | Abrupt::Raised(..))) {
                return Err(Abrupt::untold("a stage throws or changes something, and `count` may not run it"));
            }
            elements?.len() as i64
        },
        "anyMatch" [test] => any(jvm, own, test, true)?,
        "noneMatch" [test] => !any(jvm, own, test, true)?,
        "allMatch" [test] => !any(jvm, own, test, false)?,
        "findFirst" | "findAny" [] => {
            let found = first(jvm, own)?;
            jvm.make_optional(found, own.kind)
        },
        "forEach" | "forEachOrdered" [action] => {
            own.ordered().run(jvm, &mut |jvm, element| jvm.apply(action, "accept", &[element]).map(|_| true))?
        },
        "sum" [] => {
            let (numbers, kind) = addends(jvm, own)?;
            sum(jvm, &numbers, kind)?
        },
        "average" [] => {
            let (numbers, kind) = addends(jvm, own)?;
            let mean = average(jvm, &numbers, kind)?;
            jvm.make_optional(mean, Some(PrimitiveType::Double))
        },
        "max" | "min" [] if own.kind.is_some() => {
            let numbers = own.drain(jvm)?.iter().map(JValue::primitive).collect::<Completion<Vec<_>>>()?;
            let best = numbers.into_iter().reduce(|one, other| math::extreme(call.name, one, other));
            jvm.make_optional(best.map(JValue::from), own.kind)
        },
        "max" | "min" [order] => {
            let elements = own.drain(jvm)?;
            let sign = if call.name == "max" { 1 } else { -1 };
            let best = jvm.extreme(elements, own.is_ordered, order.non_null()?, sign)?;
            best.as_ref().map(JValue::non_null).transpose()?;
            jvm.make_optional(best, None)
        },
        "reduce" [function] => {
            let result = reduce(jvm, own, None, function)?;
            result.as_ref().map(JValue::non_null).transpose()?;
            jvm.make_optional(result, own.kind)
        },
        "reduce" [start, function, ..] => reduce(jvm, own, Some(converted(start.clone(), own.kind)?), function)?,
        "toList" [] => {
            let elements = own.ordered().drain(jvm)?;
            jvm.make_fixed_list(elements)?
        },
        "toArray" [] => {
            let elements = own.ordered().drain(jvm)?;
            jvm.make_array(own.kind.map_or(OBJECT, PrimitiveType::name), elements)?
        },
        "toArray" [maker] => {
            let elements = own.ordered().drain(jvm)?;
            let array = jvm.apply(maker, "apply", &[elements.len().into()])?;
            (0..).zip(&elements).try_for_each(|(index, element)| jvm.set_element(&array, index, element))?;
            array
        },
        "collect" [collector] => collect(jvm, own, collector)?,
    }
}

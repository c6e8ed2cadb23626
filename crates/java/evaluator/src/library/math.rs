//! `Math`.

use wavestep_expressions::Operator;

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

methods! {
    MATH = fn math(jvm, call) {
        "abs" [number] => match numeric(number)? {
            Primitive::Float(number) => Primitive::Float(number.abs()),
            Primitive::Double(number) => Primitive::Double(number.abs()),
            whole if whole.long() < 0 => whole.negated(),
            whole => whole,
        },
        "max" | "min" [one, other] => {
            let kind = numeric(one)?.kind().promoted(numeric(other)?.kind());
            extreme(call.name, one.widened(kind)?, other.widened(kind)?)
        },
        "floor" [number] => number.double()?.floor(),
        "ceil" [number] => number.double()?.ceil(),
        "rint" [number] => number.double()?.round_ties_even(),
        "sqrt" [number] => number.double()?.sqrt(),
        // Anything narrower than a double goes to the overload for a float, and so even a long gives an int.
        "round" [number] => match numeric(number)? {
            Primitive::Double(number) => Primitive::Long(round_half_up(number) as i64),
            narrower => Primitive::Int(round_half_up(narrower.float().into()) as i32),
        },
        "signum" [number] => {
            let kind = numeric(number)?.kind().max(PrimitiveType::Float);
            let number = number.double()?;
            Primitive::Double(if number == 0.0 { number } else { number.signum() }).cast(kind)
        },
        "addExact" [one, other] => exact(Operator::Add, one, other)?,
        "subtractExact" [one, other] => exact(Operator::Subtract, one, other)?,
        "multiplyExact" [one, other] => exact(Operator::Multiply, one, other)?,
        "incrementExact" [number] => exact(Operator::Add, number, &1.into())?,
        "decrementExact" [number] => exact(Operator::Subtract, number, &1.into())?,
        "negateExact" [number] => exact(Operator::Subtract, &0.into(), number)?,
        "toIntExact" [number] => i32::try_from(number.long()?).map_err(|_| overflow())?,
        "floorDiv" [one, other] => floored(one, other)?.0,
        "floorMod" [one, other] => floored(one, other)?.1,
        "pow" [base, exponent] => power(jvm, base.double()?, exponent.double()?),
        "log10" [number] => {
            let number = number.double()?;
            let is_exact = (0..=22).any(|power| 10_f64.powi(power) == number);
            if is_exact { number.log10().round() } else { approximate(jvm, call.name, number.log10()) }
        },
        "exp" | "cos" [zero] if zero.double()? == 0.0 => 1.0,
        "exp" [number] => approximate(jvm, call.name, number.double()?.exp()),
        "log" [number] => approximate(jvm, call.name, number.double()?.ln()),
        "sin" [number] => approximate(jvm, call.name, number.double()?.sin()),
        "cos" [number] => approximate(jvm, call.name, number.double()?.cos()),
        "tan" [number] => approximate(jvm, call.name, number.double()?.tan()),
        "asin" [number] => approximate(jvm, call.name, number.double()?.asin()),
        "acos" [number] => approximate(jvm, call.name, number.double()?.acos()),
        "atan" [number] => approximate(jvm, call.name, number.double()?.atan()),
        "cbrt" [number] => approximate(jvm, call.name, number.double()?.cbrt()),
        "hypot" [one, other] => approximate(jvm, call.name, one.double()?.hypot(other.double()?)),
        // JDK 8 divides and then multiplies, where later ones multiply by one constant.
        "toRadians" [angle] if jvm.classes().facts.release > 8 => angle.double()? * (std::f64::consts::PI / 180.0),
        "toDegrees" [angle] if jvm.classes().facts.release > 8 => angle.double()? * (180.0 / std::f64::consts::PI),
    }
}

fn numeric(value: &JValue) -> Completion<Primitive> {
    value.double()?;
    Ok(value.primitive()?.promoted())
}

/// `max` or `min` of two numbers of one type.
pub fn extreme(name: &str, one: Primitive, other: Primitive) -> Primitive {
    if one.double().is_nan() || other.double().is_nan() {
        return Primitive::Double(f64::NAN).cast(one.kind());
    }
    if one.total_order(other).is_gt() == (name == "max") { one } else { other }
}

fn round_half_up(number: f64) -> f64 {
    let below = number.floor();
    if number - below >= 0.5 { below + 1.0 } else { below }
}

fn overflow() -> Abrupt {
    Abrupt::arithmetic("overflow")
}

/// Two whole numbers, and the type in which they are worked on.
fn whole(one: &JValue, other: &JValue) -> Completion<(i128, i128, PrimitiveType)> {
    let kind = one.primitive()?.kind().promoted(other.primitive()?.kind());
    Ok((one.long()?.into(), other.long()?.into(), kind))
}

fn exact(operator: Operator, one: &JValue, other: &JValue) -> Completion<Primitive> {
    let (one, other, kind) = whole(one, other)?;
    let result = match operator {
        Operator::Add => one + other,
        Operator::Subtract => one - other,
        _ => one * other,
    };
    let kept = Primitive::Long(result as i64).cast(kind);
    if i128::from(kept.long()) == result { Ok(kept) } else { Err(overflow()) }
}

/// The quotient and the remainder. From JDK 9, the remainder by an int is an int.
fn floored(one: &JValue, other: &JValue) -> Completion<(Primitive, Primitive)> {
    let (dividend, divisor, kind) = whole(one, other)?;
    if divisor == 0 {
        return Err(Abrupt::arithmetic("/ by zero"));
    }
    let (quotient, remainder) = num_integer::div_mod_floor(dividend, divisor);
    let remainder_kind = other.primitive()?.promoted().kind();
    Ok((Primitive::Long(quotient as i64).cast(kind), Primitive::Long(remainder as i64).cast(remainder_kind)))
}

/// The JVM may give either neighbour of the true result, and so may this machine.
fn approximate(jvm: &mut Interpreter, name: &str, near: f64) -> f64 {
    if !near.is_finite() || near == 0.0 {
        return near;
    }
    let reason =
        || format!("a JVM may round the last digit of `Math.{name}` either way; it gives about {near:?}");
    [near, near.next_down(), near.next_up()][jvm.guess(3, reason)]
}

fn power(jvm: &mut Interpreter, base: f64, exponent: f64) -> f64 {
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    if exponent == 0.0 {
        return 1.0;
    } else if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        return f64::NAN;
    } else if exponent == 2.0 {
        return base * base;
    }
    let result = base.powf(exponent);
    // The result of two whole numbers is exact if a double can hold it.
    let are_whole = base.fract() == 0.0 && exponent.fract() == 0.0;
    let is_representable = (exponent > 0.0 && result.abs() < LARGEST_EXACT)
        || [1.0, 2.0].contains(&base.abs())
        || (base == 10.0 && (0.0..=22.0).contains(&exponent));
    if exponent == 1.0 || (are_whole && is_representable) { result } else { approximate(jvm, "pow", result) }
}

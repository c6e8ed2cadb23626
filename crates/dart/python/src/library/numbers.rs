//! Operators and functions on Python's numbers. Each gives none for what it does not know.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, FromPrimitive, RoundingMode, Signed, ToPrimitive, Zero};
use wavestep_expressions::arithmetic::{
    MOST_INTEGER_BITS, as_big_integer, big_integer_value, big_to_float, calculate, too_many_digits,
};
use wavestep_expressions::{Fault, Operator};
use wavestep_model::{Arithmetic, Division, Value};

use super::strings::is_space;
use crate::ARITHMETIC;
use crate::form::Infix;
use crate::values::{Item, Kind, View, throws};

pub fn to_float(number: &Value) -> Result<f64, Fault> {
    match number {
        Value::Double(number) => Ok(*number),
        _ => big_to_float(&as_big_integer(number)?.ok_or(Fault::Unknown)?),
    }
}

/// Without its fraction.
pub fn to_integer(number: &Value) -> Result<BigInt, Fault> {
    match number {
        Value::Double(number) if number.is_nan() => Err(throws("ValueError: NaN is no integer")),
        Value::Double(number) => {
            BigInt::from_f64(*number).ok_or_else(|| throws("OverflowError: infinity is no integer"))
        }
        _ => as_big_integer(number)?.ok_or(Fault::Unknown),
    }
}

pub fn apply(infix: Infix, left: &Value, right: &Value) -> Result<Option<Value>, Fault> {
    let are_integers = !matches!(left, Value::Double(_)) && !matches!(right, Value::Double(_));
    match infix {
        Infix::Power => power(left, right, are_integers).map(Some),
        Infix::FloorDivide if are_integers => calculate(
            Operator::Divide,
            left,
            right,
            &Arithmetic { division: Division::Floored, ..ARITHMETIC },
        ),
        Infix::FloorDivide => floor_divide(to_float(left)?, to_float(right)?).map(Some),
        Infix::Common(Operator::Divide) if are_integers => {
            divide(&to_integer(left)?, &to_integer(right)?).map(Some)
        }
        Infix::Common(Operator::ShiftLeft | Operator::ShiftRight)
            if are_integers && to_integer(right)?.is_negative() =>
        {
            Err(throws("ValueError: a shift by a negative distance"))
        }
        Infix::Common(operator) => calculate(operator, left, right, &ARITHMETIC),
    }
}

/// The float nearest to the exact quotient, which dividing two rounded floats may miss.
fn divide(left: &BigInt, right: &BigInt) -> Result<Value, Fault> {
    if right.is_zero() {
        return Err(Fault::DivisionByZero);
    }
    let scale = 66 + right.bits() as i64 - left.bits() as i64;
    if scale.abs() > 900 {
        return Err(Fault::NeedsProgram("/".into()));
    }
    let dividend = left.abs() << scale.max(0);
    let divisor = right.abs() << (-scale).max(0);
    // The last bit stands for all that was cut off, so that the quotient rounds as the exact one would.
    let quotient = (&dividend / &divisor) | BigInt::from(!(&dividend % &divisor).is_zero());
    let magnitude = big_to_float(&quotient)? * 2_f64.powi(-scale as i32);
    Ok(Value::Double(if left.is_negative() != right.is_negative() { -magnitude } else { magnitude }))
}

/// It agrees with `%`, so it may be less than the floor of the rounded quotient.
fn floor_divide(left: f64, right: f64) -> Result<Value, Fault> {
    if right == 0.0 {
        return Err(Fault::DivisionByZero);
    }
    let remainder = left % right;
    let is_rounded_up = remainder != 0.0 && (remainder < 0.0) != (right < 0.0);
    let quotient = (left - remainder) / right - f64::from(is_rounded_up);
    let nearest = quotient.floor() + f64::from(quotient - quotient.floor() > 0.5);
    Ok(Value::Double(if quotient == 0.0 { 0_f64.copysign(left / right) } else { nearest }))
}

fn power(base: &Value, exponent: &Value, are_integers: bool) -> Result<Value, Fault> {
    if are_integers && !to_integer(exponent)?.is_negative() {
        let base = to_integer(base)?;
        let fits = |exponent: &u32| base.bits().saturating_sub(1) * u64::from(*exponent) <= MOST_INTEGER_BITS;
        let exponent = to_integer(exponent)?.to_u32().filter(fits).ok_or_else(too_many_digits)?;
        return big_integer_value(&base.pow(exponent));
    }
    let base = to_float(base)?;
    let exponent = to_float(exponent)?;
    let result = base.powf(exponent);
    if result.is_finite() || !base.is_finite() && base != 0.0 || !exponent.is_finite() {
        Ok(Value::Double(result))
    } else if base == 0.0 {
        Err(Fault::DivisionByZero)
    } else if result.is_nan() {
        Err(Fault::Declined("wavestep does not compute with complex numbers".into()))
    } else {
        Err(throws("OverflowError"))
    }
}

pub fn method(number: &View, name: &str) -> Result<Option<Item>, Fault> {
    Ok(match (number, name) {
        (View::Int(number), "bit_length") => Some(Item::integer(to_integer(number)?.bits() as i64)),
        (View::Float(number), "is_integer") => Some(Item::truth(number.fract() == 0.0)),
        _ => None,
    })
}

pub fn function(name: &str, arguments: &[View]) -> Result<Option<Item>, Fault> {
    let numbers: Option<Vec<Value>> = arguments.iter().map(View::number).collect();
    let Some(numbers) = numbers else { return of_text(name, arguments) };
    let whole = |number: f64| big_integer_value(&to_integer(&Value::Double(number))?);
    Ok(Some(Item::Value(match (name, &numbers[..]) {
        ("abs", [Value::Double(number)]) => Value::Double(number.abs()),
        ("abs", [integer]) => big_integer_value(&to_integer(integer)?.abs())?,
        ("round", [Value::Double(number)]) => whole(number.round_ties_even())?,
        ("math.floor", [Value::Double(number)]) => whole(number.floor())?,
        ("math.ceil", [Value::Double(number)]) => whole(number.ceil())?,
        ("int" | "round" | "math.floor" | "math.ceil" | "math.trunc", [number]) => {
            big_integer_value(&to_integer(number)?)?
        }
        ("round", [number, Value::Long(digits @ -300..=300)]) => round(number, *digits)?,
        ("float", [number]) => Value::Double(to_float(number)?),
        ("math.fabs", [number]) => Value::Double(to_float(number)?.abs()),
        ("math.isnan", [number]) => Value::Bool(to_float(number)?.is_nan()),
        ("math.isinf", [number]) => Value::Bool(to_float(number)?.is_infinite()),
        ("math.isfinite", [number]) => Value::Bool(to_float(number)?.is_finite()),
        ("math.sqrt", [number]) if to_float(number)? < 0.0 => {
            return Err(throws("ValueError: math domain error"));
        }
        ("math.sqrt", [number]) => Value::Double(to_float(number)?.sqrt()),
        ("math.gcd", &[Value::Long(left), Value::Long(right)]) => {
            big_integer_value(&gcd(left.unsigned_abs(), right.unsigned_abs()).into())?
        }
        ("pow", [base, exponent]) => return Ok(apply(Infix::Power, base, exponent)?.map(Item::Value)),
        ("divmod", [left, right]) => {
            let quotient = apply(Infix::FloorDivide, left, right)?;
            let remainder = apply(Infix::Common(Operator::Remainder), left, right)?;
            return Item::make(Kind::Tuple, quotient.into_iter().chain(remainder).map(Item::Value).collect())
                .map(Some);
        }
        ("chr", [Value::Long(code)])
            if let Some(character) = u32::try_from(*code).ok().and_then(char::from_u32) =>
        {
            Value::Text(character.to_string().into())
        }
        ("hex", [integer @ (Value::Long(_) | Value::Decimal(_))]) => {
            Value::Text(format!("{:#x}", to_integer(integer)?).into())
        }
        ("oct", [integer @ (Value::Long(_) | Value::Decimal(_))]) => {
            Value::Text(format!("{:#o}", to_integer(integer)?).into())
        }
        ("bin", [integer @ (Value::Long(_) | Value::Decimal(_))]) => {
            Value::Text(format!("{:#b}", to_integer(integer)?).into())
        }
        _ => return Ok(None),
    })))
}

fn gcd(left: u64, right: u64) -> u64 {
    if right == 0 { left } else { gcd(right, left % right) }
}

/// It rounds the exact value, and a half to even.
fn round(number: &Value, digits: i64) -> Result<Value, Fault> {
    let rounded = |exact: BigDecimal| exact.with_scale_round(digits, RoundingMode::HalfEven);
    let &Value::Double(float) = number else {
        let (whole, _) = rounded(to_integer(number)?.into()).with_scale(0).into_bigint_and_exponent();
        return big_integer_value(&whole);
    };
    let Ok(exact) = BigDecimal::try_from(float) else { return Ok(number.clone()) };
    let nearest = rounded(exact).to_plain_string().parse().ok().filter(|nearest: &f64| nearest.is_finite());
    Ok(Value::Double(nearest.ok_or_else(|| throws("OverflowError"))?.copysign(float)))
}

fn of_text(name: &str, arguments: &[View]) -> Result<Option<Item>, Fault> {
    /// Python itself refuses to read more digits than this.
    const MOST_DIGITS: usize = 4300;
    let [View::Text(text)] = arguments else { return Ok(None) };
    let trimmed = text.trim_matches(|c: char| is_space(c) && !('\x1c'..='\x1f').contains(&c));
    let is_simple = text.is_ascii() && !text.contains('_') && text.len() <= MOST_DIGITS;
    let number = match name {
        "ord" if text.chars().count() == 1 => {
            text.chars().next().map(|character| Value::Long(character as i64))
        }
        "float" if is_simple => trimmed.parse().ok().map(Value::Double),
        "int" if is_simple => {
            let digits = trimmed.strip_prefix(['+', '-']).unwrap_or(trimmed);
            let number =
                if digits.bytes().all(|byte| byte.is_ascii_digit()) { trimmed.parse().ok() } else { None };
            number.as_ref().map(big_integer_value).transpose()?
        }
        _ => return Ok(None),
    };
    Ok(Some(number.ok_or_else(|| throws(format!("ValueError: that is no `{name}`")))?.into()))
}

//! `BigDecimal`, and `BigInteger` as one whose scale is 0.

mod arithmetic;

use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use wavestep_expressions::Fault;
use wavestep_model::Value;

pub use self::arithmetic::{Decimal, Rounding};
use super::text::primitive_text;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

pub const DECIMAL: &str = "java.math.BigDecimal";
pub const INTEGER: &str = "java.math.BigInteger";
const CONTEXT: &str = "java.math.MathContext";

impl Interpreter<'_, '_> {
    /// The value of a `BigDecimal` or a `BigInteger`.
    pub fn number(&mut self, value: &JValue) -> Completion<Rc<Decimal>> {
        let number = match (self.scratch.content(value), value.non_null()?) {
            (Some(Content::Number(number)), _) => Rc::clone(number),
            (None, &JValue::Recorded(id)) => match self.recorded_cell(id, 0)?.value {
                Value::Decimal(digits) => Rc::new(Decimal::parse(&digits)?),
                _ => return Err(Fault::Unknown.into()),
            },
            _ => return Err(Abrupt::declined("a method of a big number was given something else")),
        };
        self.spend(number.cost())?;
        Ok(number)
    }

    pub fn make_number(&mut self, class: &str, number: Decimal) -> Completion {
        self.spend(number.cost())?;
        Ok(self.scratch.make(class, Content::Number(Rc::new(number.within_limits()?))))
    }

    fn rounding(&mut self, mode: &JValue) -> Completion<Rounding> {
        let found = match mode.non_null()? {
            JValue::Primitive(number) => {
                usize::try_from(number.int()).ok().and_then(|index| Rounding::ALL.get(index))
            }
            _ => {
                let name = self.constant_name(mode)?;
                Rounding::ALL.iter().find(|(known, _)| *known == name)
            }
        };
        found.map(|&(_, rounding)| rounding).ok_or_else(|| Abrupt::illegal_argument("no such rounding mode"))
    }

    /// The precision and the rounding of a `MathContext`, if the value is one.
    fn context(&mut self, value: &JValue) -> Completion<Option<(i64, Rounding)>> {
        if value.as_primitive().is_some() || self.class_of(value)? != CONTEXT {
            return Ok(None);
        }
        let Some(Content::Cells(cells)) = self.scratch.content(value).cloned() else {
            return Err(super::holders::opaque(CONTEXT));
        };
        let [precision, mode] = &cells[..] else { return Err(Abrupt::damaged()) };
        Ok(Some((precision.long()?, self.rounding(mode)?)))
    }
}

methods! {
    NUMBER = fn number(jvm, call, own: &Decimal, class: &str) {
        "signum" [] => own.unscaled.signum().to_i32().unwrap_or(0),
        "scale" [] => own.scale as i32,
        "precision" [] => own.precision() as i32,
        "compareTo" [other] => {
            jvm.check_cast(other, class)?;
            own.compare(&*jvm.number(other)?) as i32
        },
        "equals" [other] => !other.is_null() && jvm.class_of(other)? == class && *jvm.number(other)? == *own,
        "hashCode" [] if class == INTEGER => integer_hash(&own.unscaled),
        "hashCode" [] => integer_hash(&own.unscaled).wrapping_mul(31).wrapping_add(own.scale as i32),
        "toString" [] => own.to_text(),
        "toString" [radix] if (2..=36).contains(&radix.int()?) => own.unscaled.to_str_radix(radix.int()? as u32),
        "toPlainString" [] => own.to_plain_text(),
        "intValue" [] => own.low_bits() as i32,
        "longValue" [] => own.low_bits(),
        "intValueExact" [] => own.rescaled(0, Rounding::Unnecessary)?.unscaled.to_i32().ok_or_else(too_large)?,
        "longValueExact" [] => own.rescaled(0, Rounding::Unnecessary)?.unscaled.to_i64().ok_or_else(too_large)?,
        // Before JDK 21, one of more digits than this could be rounded twice.
        "doubleValue" [] if own.precision() <= 15 || class == INTEGER || own.precision() > 18 || own.scale == 0 => {
            own.to_text().parse::<f64>().unwrap_or(f64::NAN)
        },
        "toBigInteger" [] => jvm.make_number(INTEGER, own.rescaled(0, Rounding::Down)?)?,
        "unscaledValue" [] => jvm.make_number(INTEGER, Decimal::whole(own.unscaled.clone()))?,
        "testBit" [bit] if bit.int()? >= 0 => own.unscaled.bit(bit.long()? as u64),
        "bitLength" [] => {
            (if own.unscaled.is_negative() { (&own.unscaled + 1_u8).bits() } else { own.unscaled.bits() }) as i32
        },
        "add" | "subtract" | "multiply" | "divide" | "remainder" | "mod" | "gcd" | "max" | "min" | "pow" | "negate"
        | "abs" | "setScale" | "round" | "stripTrailingZeros" | "movePointLeft" | "movePointRight" | "shiftLeft"
        | "shiftRight" [..] => match calculate(jvm, call, own, class == INTEGER)? {
            Some(result) => jvm.make_number(class, result)?,
            None => return Ok(None),
        },
    }
}

fn too_large() -> Abrupt {
    Abrupt::arithmetic("overflow")
}

fn calculate(
    jvm: &mut Interpreter,
    call: super::LibraryCall,
    own: &Decimal,
    is_integer: bool,
) -> Completion<Option<Decimal>> {
    // With a `MathContext` last, most operations round what they would give without.
    if let [arguments @ .., last] = call.arguments
        && let Some((precision, rounding)) = jvm.context(last)?
    {
        let exact = match (call.name, arguments) {
            ("round", []) => own.clone(),
            ("multiply", [other]) => own.times(&*jvm.number(other)?),
            ("divide", [other]) if precision > 0 => {
                return own.divided_to_precision(&*jvm.number(other)?, precision, rounding).map(Some);
            }
            _ => return Ok(None),
        };
        return exact.rounded_to_precision(precision, rounding).map(Some);
    }
    Ok(Some(match (call.name, call.arguments) {
        ("negate", []) => own.negated(),
        ("abs", []) => Decimal { unscaled: own.unscaled.abs(), scale: own.scale },
        ("stripTrailingZeros", []) if own.unscaled.is_zero() => Decimal::whole(0),
        ("stripTrailingZeros", []) => own.stripped(i64::MIN),
        ("pow", [exponent]) => own.power(exponent.int()?)?,
        ("setScale", [scale]) => own.rescaled(scale.long()?, Rounding::Unnecessary)?,
        ("setScale", [scale, mode]) => own.rescaled(scale.long()?, jvm.rounding(mode)?)?,
        ("movePointLeft", [places]) if places.int()? != 0 => own.moved(places.long()?)?,
        ("movePointRight", [places]) if places.int()? != 0 => own.moved(-places.long()?)?,
        ("shiftLeft", [bits]) if (0..10_000).contains(&bits.int()?) => {
            Decimal::whole(&own.unscaled << bits.int()?)
        }
        ("shiftRight", [bits]) if bits.int()? >= 0 => Decimal::whole(&own.unscaled >> bits.int()?),
        ("divide", [other, mode]) => own.divided(&*jvm.number(other)?, own.scale, jvm.rounding(mode)?)?,
        ("divide", [other, scale, mode]) => {
            own.divided(&*jvm.number(other)?, scale.long()?, jvm.rounding(mode)?)?
        }
        (name, [other @ (JValue::Recorded(_) | JValue::Made(_) | JValue::Null)]) => {
            let other = &*jvm.number(other)?;
            match name {
                "add" => own.plus(other),
                "subtract" => own.plus(&other.negated()),
                "multiply" => own.times(other),
                "divide" if is_integer => own.divided(other, 0, Rounding::Down)?,
                "divide" => own.divided_exactly(other)?,
                "remainder" => own.remainder(other)?,
                "mod" if other.unscaled.is_positive() => {
                    Decimal::whole(own.unscaled.mod_floor(&other.unscaled))
                }
                "mod" => return Err(Abrupt::arithmetic("the modulus is not positive")),
                "gcd" => Decimal::whole(own.unscaled.gcd(&other.unscaled)),
                "max" => (if own.compare(other).is_ge() { own } else { other }).clone(),
                "min" => (if own.compare(other).is_le() { own } else { other }).clone(),
                _ => return Ok(None),
            }
        }
        _ => return Ok(None),
    }))
}

fn integer_hash(number: &BigInt) -> i32 {
    let words = number.iter_u32_digits().rev();
    let hash = words.fold(0_i32, |hash, word| hash.wrapping_mul(31).wrapping_add(word as i32));
    if number.is_negative() { hash.wrapping_neg() } else { hash }
}

methods! {
    NUMBER_CLASS = fn number_class(jvm, call, class: &str) {
        "valueOf" [number] if number.primitive()?.kind() >= PrimitiveType::Float => {
            let digits = primitive_text(jvm, Primitive::Double(number.double()?))?;
            jvm.make_number(class, Decimal::parse(&String::from_utf16_lossy(&digits))?)?
        },
        "valueOf" [number] => jvm.make_number(class, Decimal::whole(number.long()?))?,
        "valueOf" [number, scale] => {
            jvm.make_number(class, Decimal { unscaled: number.long()?.into(), scale: scale.long()? })?
        },
    }
}

pub fn construct(jvm: &mut Interpreter, class: &str, arguments: &[JValue]) -> Completion<Option<JValue>> {
    let number = match (class, arguments) {
        (CONTEXT, [precision @ JValue::Primitive(_)]) => {
            return context(jvm, precision.int()?, &half("UP")).map(Some);
        }
        (CONTEXT, [precision, mode]) => return context(jvm, precision.int()?, mode).map(Some),
        (INTEGER, [text @ JValue::Text(..)]) if !text.lossy_text()?.contains(['.', 'e', 'E']) => {
            Decimal::parse(&text.lossy_text()?)?
        }
        (DECIMAL, [text @ JValue::Text(..)]) => Decimal::parse(&text.lossy_text()?)?,
        (DECIMAL, [number]) => match number.as_primitive() {
            Some(float) if float.kind() >= PrimitiveType::Float => Decimal::exactly(float.double())?,
            Some(_) => Decimal::whole(number.long()?),
            None if jvm.class_of(number)? == INTEGER => (*jvm.number(number)?).clone(),
            None => return Ok(None),
        },
        _ => return Ok(None),
    };
    jvm.make_number(class, number).map(Some)
}

fn half(direction: &str) -> JValue {
    JValue::Constant(format!("java.math.RoundingMode.HALF_{direction}").into())
}

fn context(jvm: &mut Interpreter, precision: i32, mode: &JValue) -> Completion {
    if precision < 0 {
        return Err(Abrupt::illegal_argument("the precision is negative"));
    }
    Ok(jvm.scratch.make(CONTEXT, Content::Cells(vec![precision.into(), mode.clone()])))
}

pub fn constant(jvm: &mut Interpreter, class: &str, name: &str) -> Completion<Option<JValue>> {
    let value = match (class, name) {
        (CONTEXT, "DECIMAL32") => context(jvm, 7, &half("EVEN"))?,
        (CONTEXT, "DECIMAL64") => context(jvm, 16, &half("EVEN"))?,
        (CONTEXT, "DECIMAL128") => context(jvm, 34, &half("EVEN"))?,
        (CONTEXT, _) => return Ok(None),
        (_, "ZERO") => jvm.make_number(class, Decimal::whole(0))?,
        (_, "ONE") => jvm.make_number(class, Decimal::whole(1))?,
        (_, "TWO") => jvm.make_number(class, Decimal::whole(2))?,
        (_, "TEN") => jvm.make_number(class, Decimal::whole(10))?,
        _ => {
            let is_it = |(mode, _): &(&str, Rounding)| name.strip_prefix("ROUND_") == Some(mode);
            return Ok(Rounding::ALL.iter().position(is_it).map(JValue::from));
        }
    };
    Ok(Some(value))
}

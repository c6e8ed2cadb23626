//! `Decimal`. Its operators are in the runtime's `numbers`.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};
use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::conversions::convert;
use wavestep_apex_runtime::exceptions::invalid;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;
use wavestep_apex_runtime::numbers::{MOST_DIGITS, divide_by_zero, narrowed};
use wavestep_vm::Fault;

natives! {
    "Decimal" {
        "static Decimal valueOf(String text)" => |c| parse(c.text(0)?).ok_or_else(|| invalid("decimal", c.text(0).unwrap_or_default())),
        "static Decimal valueOf(Long number)" => |c| c.decimal(0),
        "static Decimal valueOf(Double number)" => |c| c.double(0).and_then(|_| convert(c, c.value(0), known::DECIMAL.into())),
        "Decimal abs()" => |c| c.decimal(0)?.abs(),
        "Decimal divide(Decimal divisor, Integer scale)" => |c| divide(c),
        "Decimal divide(Decimal divisor, Integer scale, RoundingMode mode)" => |c| divide(c),
        "Decimal pow(Integer exponent)" => |c| power(&c.decimal(0)?, c.long(1)?),
        "Decimal setScale(Integer scale)" => |c| rounded(c, &c.decimal(0)?, scale(c, 1)?, 2),
        "Decimal setScale(Integer scale, RoundingMode mode)" => |c| rounded(c, &c.decimal(0)?, scale(c, 1)?, 2),
        "Decimal stripTrailingZeros()" => |c| c.decimal(0)?.normalized(),
        "Long round()" => |c| narrowed(&rounded(c, &c.decimal(0)?, 0, 1)?),
        "Long round(RoundingMode mode)" => |c| narrowed(&rounded(c, &c.decimal(0)?, 0, 1)?),
        "Integer intValue()" => |c| convert(c, c.value(0), known::INTEGER.into()),
        "Long longValue()" => |c| convert(c, c.value(0), known::LONG.into()),
        "Double doubleValue()" => |c| c.double(0),
        "Integer precision()" => |c| c.decimal(0)?.digits() as i32,
        "Integer scale()" => |c| c.decimal(0)?.fractional_digit_count() as i32,
        "String toPlainString()" => |c| c.decimal(0).map(|number| number.with_scale(number.fractional_digit_count().max(0)).to_plain_string()),
    }
}

fn refusal(message: &str) -> Fault {
    Fault::of_class(known::MATH_EXCEPTION, message)
}

/// Unlike `BigDecimal`, it takes no underscores.
pub fn parse(text: &str) -> Option<BigDecimal> {
    let is_plain = text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte));
    if is_plain { text.parse().ok() } else { None }
}

fn scale(call: &NativeCall, index: usize) -> Result<i64> {
    let scale = call.long(index)?;
    if scale.unsigned_abs() > MOST_DIGITS {
        Err(refusal(&format!("Invalid scale: {scale}")))
    } else {
        Ok(scale)
    }
}

/// Half-even, unless there is an argument at `mode`.
fn rounded(call: &NativeCall, number: &BigDecimal, scale: i64, mode: usize) -> Result<BigDecimal> {
    let mode = match call.optional(mode, NativeCall::constant)?.unwrap_or("HALF_EVEN") {
        "UP" => RoundingMode::Up,
        "DOWN" => RoundingMode::Down,
        "CEILING" => RoundingMode::Ceiling,
        "FLOOR" => RoundingMode::Floor,
        "HALF_UP" => RoundingMode::HalfUp,
        "HALF_DOWN" => RoundingMode::HalfDown,
        "UNNECESSARY" if number.with_scale(scale) != *number => {
            return Err(refusal("Scale insufficient to represent number"));
        }
        _ => RoundingMode::HalfEven,
    };
    Ok(number.with_scale_round(scale, mode))
}

fn divide(call: &NativeCall) -> Result<BigDecimal> {
    let dividend = call.decimal(0)?;
    let divisor = call.decimal(1)?;
    let scale = scale(call, 2)?;
    if divisor.is_zero() {
        return Err(divide_by_zero());
    }
    let (a, first) = dividend.into_bigint_and_scale();
    let (b, second) = divisor.into_bigint_and_scale();
    let shift = scale + 1 - first + second;
    let power = |digits: i64| BigInt::from(10).pow(digits.max(0) as u32);
    let a = a * power(shift);
    let b = b * power(-shift);
    // After the digit that decides comes one that is not zero if anything is left over.
    let quotient = &a / &b * 10 + (&a % &b).signum() * b.signum();
    rounded(call, &BigDecimal::new(quotient, scale + 2), scale, 3)
}

fn power(base: &BigDecimal, exponent: i64) -> Result<BigDecimal> {
    if !(0..=32_767).contains(&exponent) {
        return Err(refusal(&format!("Invalid exponent: {exponent}")));
    }
    if (base.digits() - 1) * exponent as u64 > MOST_DIGITS {
        return Err(refusal(&format!("A Decimal has more than {MOST_DIGITS} digits")));
    }
    let (unscaled, scale) = base.as_bigint_and_scale();
    Ok(BigDecimal::new(unscaled.pow(exponent as u32), scale * exponent))
}

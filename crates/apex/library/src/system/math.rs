//! `Math`.

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};
use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::conversions::convert;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::{natives, operators};
use wavestep_vm::{Fault, Operator};

use super::crypto::random_bits;
use super::numbers::nearest;

natives! {
    "Math" {
        "static Integer abs(Integer number)" => |c| (c.long(0)? as i32).wrapping_abs(),
        "static Long abs(Long number)" => |c| c.long(0)?.wrapping_abs(),
        "static Double abs(Double number)" => |c| c.double(0)?.abs(),
        "static Decimal abs(Decimal number)" => |c| c.decimal(0)?.abs(),
        "static Integer max(Integer first, Integer second)" => |c| c.long(0)?.max(c.long(1)?) as i32,
        "static Long max(Long first, Long second)" => |c| c.long(0)?.max(c.long(1)?),
        "static Double max(Double first, Double second)" => |c| unless_nan(c, f64::max),
        "static Decimal max(Decimal first, Decimal second)" => |c| c.value((c.decimal(0)? < c.decimal(1)?).into()),
        "static Integer min(Integer first, Integer second)" => |c| c.long(0)?.min(c.long(1)?) as i32,
        "static Long min(Long first, Long second)" => |c| c.long(0)?.min(c.long(1)?),
        "static Double min(Double first, Double second)" => |c| unless_nan(c, f64::min),
        "static Decimal min(Decimal first, Decimal second)" => |c| c.value((c.decimal(0)? > c.decimal(1)?).into()),
        "static Integer mod(Integer dividend, Integer divisor)" => |c| {
            operators::apply(Operator::Remainder, c.arguments, c.model, &mut c.context.heap)
        },
        "static Long mod(Long dividend, Long divisor)" => |c| {
            operators::apply(Operator::Remainder, c.arguments, c.model, &mut c.context.heap)
        },
        "static Double ceil(Double number)" => |c| c.double(0)?.ceil(),
        "static Decimal ceil(Decimal number)" => |c| whole(c, RoundingMode::Ceiling),
        "static Double floor(Double number)" => |c| c.double(0)?.floor(),
        "static Decimal floor(Decimal number)" => |c| whole(c, RoundingMode::Floor),
        "static Double rint(Double number)" => |c| c.double(0)?.round_ties_even(),
        "static Decimal rint(Decimal number)" => |c| whole(c, RoundingMode::HalfEven),
        "static Integer round(Double number)" => |c| i32::try_from(nearest(c.double(0)?)).map_err(|_| overflow(c, "Integer")),
        "static Integer round(Decimal number)" => |c| whole(c, RoundingMode::HalfEven)?.to_i32().ok_or_else(|| overflow(c, "Integer")),
        "static Long roundToLong(Double number)" => |c| nearest(c.double(0)?),
        "static Long roundToLong(Decimal number)" => |c| whole(c, RoundingMode::HalfEven)?.to_i64().ok_or_else(|| overflow(c, "Long")),
        "static Double signum(Double number)" => |c| c.double(0).map(|number| if number == 0.0 { number } else { number.signum() }),
        "static Decimal signum(Decimal number)" => |c| c.decimal(0)?.signum(),
        "static Double pow(Double base, Double exponent)" => |c| c.double(0)?.powf(c.double(1)?),
        "static Double random()" => |c| (random_bits(c)? >> 11) as f64 / (1u64 << 53) as f64,
        "static Double atan2(Double y, Double x)" => |c| c.double(0)?.atan2(c.double(1)?),
        "static Decimal atan2(Decimal y, Decimal x)" => |c| as_decimal(c.double(0)?.atan2(c.double(1)?), c),
        "static Double acos(Double number)" => |c| c.double(0)?.acos(),
        "static Decimal acos(Decimal number)" => |c| as_decimal(c.double(0)?.acos(), c),
        "static Double asin(Double number)" => |c| c.double(0)?.asin(),
        "static Decimal asin(Decimal number)" => |c| as_decimal(c.double(0)?.asin(), c),
        "static Double atan(Double number)" => |c| c.double(0)?.atan(),
        "static Decimal atan(Decimal number)" => |c| as_decimal(c.double(0)?.atan(), c),
        "static Double cbrt(Double number)" => |c| c.double(0)?.cbrt(),
        "static Decimal cbrt(Decimal number)" => |c| as_decimal(c.double(0)?.cbrt(), c),
        "static Double cos(Double number)" => |c| c.double(0)?.cos(),
        "static Decimal cos(Decimal number)" => |c| as_decimal(c.double(0)?.cos(), c),
        "static Double cosh(Double number)" => |c| c.double(0)?.cosh(),
        "static Decimal cosh(Decimal number)" => |c| as_decimal(c.double(0)?.cosh(), c),
        "static Double exp(Double number)" => |c| c.double(0)?.exp(),
        "static Decimal exp(Decimal number)" => |c| as_decimal(c.double(0)?.exp(), c),
        "static Double log(Double number)" => |c| c.double(0)?.ln(),
        "static Decimal log(Decimal number)" => |c| as_decimal(c.double(0)?.ln(), c),
        "static Double log10(Double number)" => |c| c.double(0)?.log10(),
        "static Decimal log10(Decimal number)" => |c| as_decimal(c.double(0)?.log10(), c),
        "static Double sin(Double number)" => |c| c.double(0)?.sin(),
        "static Decimal sin(Decimal number)" => |c| as_decimal(c.double(0)?.sin(), c),
        "static Double sinh(Double number)" => |c| c.double(0)?.sinh(),
        "static Decimal sinh(Decimal number)" => |c| as_decimal(c.double(0)?.sinh(), c),
        "static Double sqrt(Double number)" => |c| c.double(0)?.sqrt(),
        "static Decimal sqrt(Decimal number)" => |c| as_decimal(c.double(0)?.sqrt(), c),
        "static Double tan(Double number)" => |c| c.double(0)?.tan(),
        "static Decimal tan(Decimal number)" => |c| as_decimal(c.double(0)?.tan(), c),
        "static Double tanh(Double number)" => |c| c.double(0)?.tanh(),
        "static Decimal tanh(Decimal number)" => |c| as_decimal(c.double(0)?.tanh(), c),
    }
}

fn as_decimal(number: f64, call: &mut NativeCall) -> Result {
    convert(call, number.into(), known::DECIMAL.into())
}

fn whole(call: &NativeCall, mode: RoundingMode) -> Result<BigDecimal> {
    Ok(call.decimal(0)?.with_scale_round(0, mode))
}

fn unless_nan(call: &NativeCall, pick: fn(f64, f64) -> f64) -> Result<f64> {
    let first = call.double(0)?;
    let second = call.double(1)?;
    Ok(if first.is_nan() || second.is_nan() { f64::NAN } else { pick(first, second) })
}

fn overflow(call: &NativeCall, kind: &str) -> Fault {
    let number = call.decimal(0).map_or("Infinity".into(), |number| number.to_plain_string());
    Fault::of_class(known::MATH_EXCEPTION, format!("{kind} overflow: {number}"))
}

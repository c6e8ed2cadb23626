//! The functions of numbers. Each gives null for null, and where the platform would show `#Error!`.

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::numbers::{divide, multiply};
use wavestep_vm::Value;

use crate::evaluator::Evaluator;

impl Evaluator<'_, '_> {
    pub fn on_numbers(&mut self, name: &str, values: &[Value]) -> Option<Result> {
        let one =
            |value: &Value| if value.is_null() { Some(BigDecimal::from(1)) } else { self.number(*value) };
        let numbers = values.iter().map(one).collect::<Option<Vec<_>>>()?;
        let result = exact(name, &numbers).or_else(|| rough(name, &numbers))?;
        if values.iter().any(|value| value.is_null()) {
            return Some(Ok(Value::NULL));
        }
        Some(self.value_of(result))
    }
}

fn exact(name: &str, numbers: &[BigDecimal]) -> Option<Option<BigDecimal>> {
    let places = |scale: &BigDecimal| i64::from(scale.to_i8().unwrap_or(0));
    Some(Some(match (name, numbers) {
        ("/" | "MOD", [_, divisor]) if divisor.is_zero() => return Some(None),
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => multiply(a, b),
        ("/", [a, b]) => return Some(divide(a, b).ok()),
        ("MOD", [a, b]) => a % b,
        ("ABS", [number]) => number.abs(),
        ("ROUND", [number, scale]) => number.with_scale_round(places(scale), RoundingMode::HalfUp),
        ("TRUNC", [number, scale @ ..]) => {
            number.with_scale_round(scale.first().map_or(0, places), RoundingMode::Down)
        }
        ("FLOOR", [number]) => number.with_scale_round(0, RoundingMode::Down),
        ("CEILING", [number]) => number.with_scale_round(0, RoundingMode::Up),
        ("MFLOOR", [number]) => number.with_scale_round(0, RoundingMode::Floor),
        ("MCEILING", [number]) => number.with_scale_round(0, RoundingMode::Ceiling),
        ("MAX", _) => numbers.iter().max()?.clone(),
        ("MIN", _) => numbers.iter().min()?.clone(),
        _ => return None,
    }))
}

/// These have the precision of a Double.
fn rough(name: &str, numbers: &[BigDecimal]) -> Option<Option<BigDecimal>> {
    let numbers: Vec<f64> = numbers.iter().map(|number| number.to_f64().unwrap_or(f64::NAN)).collect();
    let result = match (name, &numbers[..]) {
        ("PI", []) => std::f64::consts::PI,
        ("^", &[base, power]) => base.powf(power),
        ("SQRT", [number]) => number.sqrt(),
        ("EXP", [number]) => number.exp(),
        ("LN", [number]) => number.ln(),
        ("LOG", [number]) => number.log10(),
        ("SIN", [number]) => number.sin(),
        ("COS", [number]) => number.cos(),
        ("TAN", [number]) => number.tan(),
        ("ASIN", [number]) => number.asin(),
        ("ACOS", [number]) => number.acos(),
        ("ATAN", [number]) => number.atan(),
        ("ATAN2", &[y, x]) => y.atan2(x),
        _ => return None,
    };
    Some(result.to_string().parse().ok())
}

//! Declared arithmetic, against Rust's own.

use super::*;
use crate::Operator::{Add, Divide, Multiply, Subtract};

fn on_longs(operator: Operator, left: i64, right: i64, rules: Arithmetic) -> Option<Value> {
    calculate(operator, &Value::Long(left), &Value::Long(right), &rules).ok().flatten()
}

#[test]
fn every_pair_of_bytes_gives_what_rust_does() {
    type Model = fn(i8, i8) -> Option<i8>;
    let wraps = Arithmetic { integers: Integers::I8, ..Arithmetic::default() };
    let fails = Arithmetic { overflow: Overflow::Fails, ..wraps };
    let saturates = Arithmetic { overflow: Overflow::Saturates, ..wraps };
    let euclidean =
        Arithmetic { division: Division::Euclidean, remainder: Remainder::NeverNegative, ..fails };
    let floored = Arithmetic { division: Division::Floored, remainder: Remainder::SignOfDivisor, ..wraps };
    fn floor(left: i8, right: i8) -> i32 {
        (f64::from(left) / f64::from(right)).floor() as i32
    }
    let models: [(Operator, Arithmetic, Model); 12] = [
        (Add, wraps, |a, b| Some(a.wrapping_add(b))),
        (Multiply, wraps, |a, b| Some(a.wrapping_mul(b))),
        (Divide, wraps, |a, b| (b != 0).then(|| a.wrapping_div(b))),
        (Operator::Remainder, wraps, |a, b| (b != 0).then(|| a.wrapping_rem(b))),
        (Subtract, fails, i8::checked_sub),
        (Divide, fails, i8::checked_div),
        (Multiply, saturates, |a, b| Some(a.saturating_mul(b))),
        (Divide, euclidean, i8::checked_div_euclid),
        (Operator::Remainder, euclidean, |a, b| (b != 0).then(|| a.wrapping_rem_euclid(b))),
        (Divide, floored, |a, b| (b != 0).then(|| floor(a, b) as i8)),
        (Operator::Remainder, floored, |a, b| (b != 0).then(|| (a as i32 - floor(a, b) * b as i32) as i8)),
        (Operator::ShiftRightUnsigned, wraps, |a, b| (a as u8).checked_shr(b as u32).map(|bits| bits as i8)),
    ];
    for (operator, rules, model) in models {
        for (left, right) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let expected = model(left, right).map(|result| Value::Long(result.into()));
            let found = on_longs(operator, left.into(), right.into(), rules);
            assert_eq!(found, expected, "{left} {} {right} by {rules:?}", operator.symbol());
        }
    }
}

#[test]
fn unbounded_integers_give_what_128_bits_do() {
    let rules = Arithmetic {
        integers: Integers::Unbounded,
        division: Division::Euclidean,
        remainder: Remainder::NeverNegative,
        ..Arithmetic::default()
    };
    let value = |number: i128| big_integer_value(&number.into()).unwrap();
    let numbers = [1, -1, 7, -7, i64::MAX.into(), i64::MIN.into(), 1 << 63, -(1 << 63) - 5];
    for (left, right) in numbers.into_iter().flat_map(|a: i128| numbers.map(|b| (a, b))) {
        let results = [
            (Add, left + right),
            (Subtract, left - right),
            (Multiply, left * right),
            (Divide, left.div_euclid(right)),
            (Operator::Remainder, left.rem_euclid(right)),
            (Operator::BitXor, left ^ right),
        ];
        for (operator, expected) in results {
            let found = calculate(operator, &value(left), &value(right), &rules).unwrap();
            assert_eq!(found, Some(value(expected)), "{left} {} {right}", operator.symbol());
        }
    }
    assert_eq!(on_longs(Operator::ShiftLeft, 1, 100, rules), Some(value(1 << 100)));
    assert_eq!(on_longs(Operator::ShiftLeft, 1, i64::MAX, rules), None);
}

//! Putting values in order, by a comparator that may be the program's, and so may fail or contradict itself.

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

/// Up to this many, every pair is checked after a sort. Past it, each is checked against this many after it.
const CHECKED_NEIGHBOURS: usize = 32;
/// Trying every order of more than this many would take too many runs.
const MOST_SHUFFLED: usize = 6;

impl Interpreter<'_, '_> {
    /// A stable sort, as the JDK's is. A null comparator is the natural order.
    pub fn sort(&mut self, values: Vec<JValue>, order: &JValue) -> Completion<Vec<JValue>> {
        let sorted = self.merge_sort(values, order)?;
        let is_plain = |value: &JValue| matches!(value, JValue::Text(..)) || value.as_primitive().is_some();
        if order.is_null() && sorted.iter().all(is_plain) {
            return Ok(sorted);
        }
        // With a comparator that contradicts itself, the result depends on which pairs the JDK compares.
        for (index, earlier) in sorted.iter().enumerate() {
            for later in sorted[index + 1..].iter().take(CHECKED_NEIGHBOURS) {
                if self.compare_both_ways(order, earlier, later)? > 0 {
                    return Err(contradiction());
                }
            }
        }
        Ok(sorted)
    }

    /// For where the JDK would compare other pairs, or as many times as only it knows.
    pub fn compare_purely(&mut self, order: &JValue, one: &JValue, other: &JValue) -> Completion<i32> {
        match self.watching_effects(|jvm| jvm.compare(order, one, other)) {
            (_, true) => Err(Abrupt::untold(
                "a comparison changes something, so the result depends on which ones the JDK makes",
            )),
            (sign, false) => sign,
        }
    }

    /// Why the order of some elements is unknown.
    pub fn unknown_order(&self) -> &'static str {
        if self.scratch.notes.has_accesses() { super::ORDER_OF_ACCESS } else { HASHED_ORDER }
    }

    pub fn compare_both_ways(&mut self, order: &JValue, one: &JValue, other: &JValue) -> Completion<i32> {
        let sign = self.compare_purely(order, one, other)?.signum();
        if sign == -self.compare_purely(order, other, one)?.signum() {
            Ok(sign)
        } else {
            Err(contradiction())
        }
    }

    fn merge_sort(&mut self, mut values: Vec<JValue>, order: &JValue) -> Completion<Vec<JValue>> {
        if values.len() < 2 {
            return Ok(values);
        }
        let second_half = values.split_off(values.len() / 2);
        let mut left = self.merge_sort(values, order)?.into_iter().peekable();
        let mut right = self.merge_sort(second_half, order)?.into_iter().peekable();
        let mut merged = Vec::new();
        while let (Some(first), Some(second)) = (left.peek(), right.peek()) {
            let next =
                if self.compare_purely(order, second, first)? < 0 { right.next() } else { left.next() };
            merged.extend(next);
        }
        Ok(merged.into_iter().chain(left).chain(right).collect())
    }

    /// The greatest or, if `sign` is -1, the least. Of equals it is the first, in an order that may be unknown.
    pub fn extreme(
        &mut self,
        values: Vec<JValue>,
        is_ordered: bool,
        order: &JValue,
        sign: i32,
    ) -> Completion<Option<JValue>> {
        let mut best: Vec<JValue> = Vec::new();
        for value in values {
            let Some(first) = best.first() else {
                best.push(value);
                continue;
            };
            match self.compare_both_ways(order, &value, first)? * sign {
                1 => best = vec![value],
                0 if !is_ordered && value != *first => best.push(value),
                _ => {}
            }
        }
        let reason = self.unknown_order();
        let chosen = self.guess(best.len(), || reason);
        Ok(best.into_iter().nth(chosen))
    }

    /// Guesses the order of values that came from a hash table.
    pub fn shuffle(&mut self, values: &mut [JValue]) -> Completion<()> {
        let reason = self.unknown_order();
        if values.len() > MOST_SHUFFLED {
            return Err(Abrupt::untold(reason));
        }
        for place in 0..values.len() {
            let chosen = self.guess(values.len() - place, || reason);
            values.swap(place, place + chosen);
        }
        Ok(())
    }
}

const HASHED_ORDER: &str = "it may depend on the order of a hashed map or set, which is not known";

fn contradiction() -> Abrupt {
    Abrupt::untold("a comparison contradicts itself, so the result depends on how the JDK sorts")
}

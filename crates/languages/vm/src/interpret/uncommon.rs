//! What an instruction leaves out to stay small: texts, maps, and the calls into the language.
//! Each method gives nothing if it fails, and leaves the fault in the state, so its result fits in registers.

use crate::machine::State;
use crate::number::remainder;
use crate::observer::Change;
use crate::{Fault, NativeId, Operator, Value, View};

impl State {
    #[inline(never)]
    pub(super) fn operate(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
        let heap = &mut self.context.heap;
        let done = match (operator, left.as_text().zip(right.as_text())) {
            (Operator::Equal, _) => Some(heap.equal(left, right).into()),
            (Operator::Add, Some((a, b))) => heap.join(a, b).map(Value::from),
            (Operator::Less, Some((a, b))) => Some((heap.text_bytes(&a) < heap.text_bytes(&b)).into()),
            (Operator::AtMost, Some((a, b))) => Some((heap.text_bytes(&a) <= heap.text_bytes(&b)).into()),
            (Operator::Greater, Some((a, b))) => Some((heap.text_bytes(&a) > heap.text_bytes(&b)).into()),
            (Operator::AtLeast, Some((a, b))) => Some((heap.text_bytes(&a) >= heap.text_bytes(&b)).into()),
            (Operator::Remainder, _) if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) => {
                (b != 0.0).then(|| remainder(a, b).into())
            }
            _ => None,
        };
        done.or_else(|| self.ask_language(operator, &[left, right]))
    }

    #[inline(never)]
    pub(super) fn apply(&mut self, operator: Operator, operand: Value) -> Option<Value> {
        let heap = &mut self.context.heap;
        Some(match (operator, operand.view()) {
            (Operator::Length, View::Text(text)) => (heap.text_length(text) as f64).into(),
            (Operator::Length, View::Map(map)) => (heap[map].length() as f64).into(),
            (Operator::Floor, View::Number(number)) => number.floor().into(),
            // No variable can reach this list, so it is not recorded.
            (Operator::Iterate, View::Map(map)) => heap.new_list(heap[map].keys().into_iter()).into(),
            _ => self.ask_language(operator, &[operand])?,
        })
    }

    #[inline(never)]
    pub(super) fn index(&mut self, container: Value, key: Value) -> Option<Value> {
        let heap = &mut self.context.heap;
        let found = heap.search(container, key).and_then(|lookup| heap.found(lookup));
        found.or_else(|| self.ask_language(Operator::Index, &[container, key]))
    }

    #[inline(never)]
    pub(super) fn has(&mut self, container: Value, key: Value) -> Option<Value> {
        let heap = &mut self.context.heap;
        match heap.search(container, key) {
            Some(lookup) => Some(heap.found(lookup).is_some().into()),
            None => self.ask_language(Operator::Has, &[container, key]),
        }
    }

    #[inline(never)]
    pub(super) fn store(&mut self, container: Value, key: Value, value: Value) -> Option<Value> {
        let Some(lookup) = self.context.heap.search(container, key) else {
            return self.ask_language(Operator::Store, &[container, key, value]);
        };
        self.context.heap.put(lookup, value);
        self.context.report(Change::Put(lookup.map, lookup.key, value));
        Some(Value::ABSENT)
    }

    #[inline(never)]
    pub(super) fn call_native(&mut self, native: NativeId) -> Option<Value> {
        let result = self.runtime.call(native, &self.arguments, &mut self.context);
        result.map_err(|fault| self.fault = Some(fault)).ok()
    }

    #[inline(never)]
    pub(super) fn ask_language(&mut self, operator: Operator, operands: &[Value]) -> Option<Value> {
        let result = self.runtime.operate(operator, operands, &mut self.context);
        result.map_err(|fault| self.fault = Some(fault)).ok()
    }

    #[cold]
    pub(super) fn take_fault(&mut self) -> Fault {
        self.fault.take().expect("what fails leaves its fault")
    }
}

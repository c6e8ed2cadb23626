//! The table from each [`Op`] to its execution.
//!
//! It gives each instruction a type, from which `threaded` makes its handlers, and one `match` for `followed`.

use super::Flow;
use super::execute::{Done, Execution, jump_if};
use super::followed::Continuation;
use super::threaded::{Handler, alone, pair};
use crate::bytecode::Op;
use crate::machine::Pause;
use crate::number::{is_whole_divisor, remainder_by_whole, small_floor};
use crate::observer::Mode;
use crate::{Operator, Value};

pub(super) trait Instruction {
    fn run<'a, M: Mode>(execution: Execution<'_, 'a, M>, op: &Op) -> Done<'a>;
}

/// `leading` instructions are short and always go onward, so they can share a handler with the next.
/// `following` ones are the others that are worth being that next.
macro_rules! instructions {
    ($x:ident; leading $leading:tt following $following:tt others $others:tt) => {
        instructions!(@define $x, $leading $following $others);
        instructions!(@pairs $leading $leading $following);
    };
    (@define $x:ident, $({ $($name:ident { $($field:ident),* } => $body:expr,)* })*) => {
        $($(
            struct $name;

            impl Instruction for $name {
                #[inline(always)]
                #[allow(unused_mut, unused_variables)]
                fn run<'a, M: Mode>(mut $x: Execution<'_, 'a, M>, op: &Op) -> Done<'a> {
                    let Op::$name { $($field),* } = *op else { return Err(super::Stop::Unusual) };
                    $body
                }
            }
        )*)*

        #[inline(always)]
        pub(super) fn run<'a, 'c, M: Mode>(execution: Execution<'_, 'a, M>, op: &Op, continuation: Continuation<'a, 'c>) -> Option<Continuation<'a, 'c>> {
            match op {
                $($(Op::$name { .. } => continuation.after($name::run(execution, op)),)*)*
            }
        }

        pub(super) fn handler(op: &Op) -> Handler {
            match op {
                $($(Op::$name { .. } => alone::<$name>,)*)*
            }
        }
    };
    (@pairs { $($first:ident $_:tt => $__:expr,)* } $($seconds:tt)*) => {
        pub(super) fn pair_handler(first: &Op, second: &Op) -> Option<Handler> {
            match first {
                $(Op::$first { .. } => paired_with::<$first>(second),)*
                _ => None,
            }
            .or_else(|| typed_pair(first, second))
        }

        instructions!(@seconds $($seconds)*);
    };
    (@seconds $({ $($second:ident $_:tt => $__:expr,)* })*) => {
        fn paired_with<First: Instruction>(second: &Op) -> Option<Handler> {
            match second {
                $($(Op::$second { .. } => Some(pair::<First, $second>),)*)*
                _ => None,
            }
        }
    };
}

instructions! {
    x;
    leading {
        Move { into, from } => x.set(into, x.get(from)),
        LoadNumber { into, number } => x.set(into, number),
        LoadText { into, text } => x.load_text(into, text),
        GetGlobal { into, global } => x.global(global).and_then(|cell| x.set(into, cell.get())),
        Expect { into, from, kind, subject } => x.expect(into, from, kind, subject),
        Add { into, left, right } => x.arithmetic(Operator::Add, (into, left, x.get(right)), add),
        Subtract { into, left, right } => x.arithmetic(Operator::Subtract, (into, left, x.get(right)), subtract),
        Multiply { into, left, right } => x.arithmetic(Operator::Multiply, (into, left, x.get(right)), multiply),
        Divide { into, left, right } => x.arithmetic(Operator::Divide, (into, left, x.get(right)), divide),
        AddNumber { into, left, number } => x.arithmetic(Operator::Add, (into, left, number), add),
        SubtractNumber { into, left, number } => x.arithmetic(Operator::Subtract, (into, left, number), subtract),
        MultiplyNumber { into, left, number } => x.arithmetic(Operator::Multiply, (into, left, number), multiply),
        DivideNumber { into, left, number } => x.arithmetic(Operator::Divide, (into, left, number), divide),
        RemainderNumber { into, left, number } =>
            x.arithmetic(Operator::Remainder, (into, left, number), remainder_by_whole),
        Index { into, left, right, offset } => x.index(into, left, right, offset),
        IndexAt { into, left, index } => x.index_at(into, left, index),
        Store { container, key, from, offset } => x.store(container, key, offset, from),
        Length { into, from } => x.length(into, from),
    }
    following {
        Jump { to } => Ok(Flow::Jump(to)),
        If { when, test, to } => jump_if(x.get(test).is_true() == when, to),
        IfEqual { when, left, right, to } => x.if_equal(left, right, when, to),
        IfLess { when, left, right, to } => x.branch(Operator::Less, (left, x.get(right), when, to), f64::lt),
        IfAtMost { when, left, right, to } => x.branch(Operator::AtMost, (left, x.get(right), when, to), f64::le),
        IfGreater { when, left, right, to } => x.branch(Operator::Greater, (left, x.get(right), when, to), f64::gt),
        IfAtLeast { when, left, right, to } => x.branch(Operator::AtLeast, (left, x.get(right), when, to), f64::ge),
        IfEqualNumber { when, left, number, to } => x.branch(Operator::Equal, (left, number, when, to), f64::eq),
        IfLessNumber { when, left, number, to } => x.branch(Operator::Less, (left, number, when, to), f64::lt),
        IfAtMostNumber { when, left, number, to } => x.branch(Operator::AtMost, (left, number, when, to), f64::le),
        IfGreaterNumber { when, left, number, to } => x.branch(Operator::Greater, (left, number, when, to), f64::gt),
        IfAtLeastNumber { when, left, number, to } => x.branch(Operator::AtLeast, (left, number, when, to), f64::ge),
        Next { into, cursor, to } => x.next(into, cursor, to),
        Call { into, first, function, entry } => x.call(into, first, function, entry),
        Return { from } => x.give_back(x.get(from)),
    }
    others {
        Pass {} => Ok(Flow::Onward),
        LoadBool { into, truth } => x.set(into, truth),
        SetGlobal { global, from } => x.set_global(global, from),
        Remainder { into, left, right } => x.arithmetic(Operator::Remainder, (into, left, x.get(right)), remainder),
        Negate { into, from } => x.unary(Operator::Negate, (into, from), |number| Some(-number)),
        Floor { into, from } => x.unary(Operator::Floor, (into, from), small_floor),
        SquareRoot { into, from } => x.unary(Operator::SquareRoot, (into, from), |number| Some(number.sqrt())),
        Iterate { cursor, from } => x.iterate(cursor, from),
        NewList { into, first, count } => x.new_list(into, first, count),
        NewMap { into } => x.new_map(into),
        Push { list, from } => x.push(list, from),
        Has { into, left, right } => x.has(into, left, right),
        Native { into, first, count, native } => x.call_native(into, first, count, native),
        ReturnNothing {} => x.give_back(Value::ABSENT),
        Debugger {} => x.pause(|| Pause::Debugger),
        Halt {} => x.pause(|| Pause::Halt),
        Load { into, kind, bits } => x.set(into, Value { kind, bits }),
        AddWhole { into, left, right } => x.whole(Operator::Add, into, left, x.get(right)),
        SubtractWhole { into, left, right } => x.whole(Operator::Subtract, into, left, x.get(right)),
        MultiplyWhole { into, left, right } => x.whole(Operator::Multiply, into, left, x.get(right)),
        AddInt { into, left, number } => x.whole(Operator::Add, into, left, number.into()),
        Whole { operator, into, left, right } => x.whole(operator, into, left, x.get(right)),
        IfLessWhole { when, left, right, to } => x.branch_whole(Operator::Less, (left, x.get(right), when, to), i64::lt),
        IfAtMostWhole { when, left, right, to } => x.branch_whole(Operator::AtMost, (left, x.get(right), when, to), i64::le),
        IfNull { when, test, to } => jump_if(x.get(test).is_null() == when, to),
        Element { into, list, index } => x.element(into, list, index),
        SetElement { list, index, from } => x.set_element(list, index, from),
        NewInstance { into, tag, fields } => x.new_instance(into, tag, fields),
        Size { into, from } => x.size(into, from),
        Join { into, left, right } => x.join(into, left, right),
        RemainderInt { into, left, number } => x.whole(Operator::Remainder, into, left, number.into()),
        IfLessInt { when, left, number, to } => x.branch_whole(Operator::Less, (left, number.into(), when, to), i64::lt),
        Field { into, instance, index } => x.field(into, instance, index),
        SetField { instance, index, from } => x.set_field(instance, index, from),
        CallMethod { into, first, count, method } => x.call_method(into, first, count, method),
        CallNumbered { into, first } => x.call_numbered(into, first),
        Throw { from } => x.throw(from),
        Detour { link, to } => x.detour(link, to),
        Rejoin { link } => Ok(Flow::Jump(x.get(link).count() as u32)),
        Backtrace { into } => x.backtrace(into),
    }
}

/// The pairs of a language with classes. It uses few of the others, and each pair is compiled apart.
macro_rules! typed_pairs {
    (leading $($first:ident)*; following $($second:ident)*) => {
        fn typed_pair(first: &Op, second: &Op) -> Option<Handler> {
            fn with<First: Instruction>(second: &Op) -> Option<Handler> {
                match second {
                    $(Op::$first { .. } => Some(pair::<First, $first>),)*
                    $(Op::$second { .. } => Some(pair::<First, $second>),)*
                    _ => None,
                }
            }
            match first {
                $(Op::$first { .. } => with::<$first>(second),)*
                _ => None,
            }
        }
    };
}

typed_pairs! {
    leading Move Load AddWhole SubtractWhole MultiplyWhole AddInt RemainderInt Element SetElement Field Size;
    following IfLessWhole IfAtMostWhole IfLessInt IfNull IfEqual Jump Call Return
}

#[inline(always)]
fn add(left: f64, right: f64) -> Option<f64> {
    Some(left + right)
}

#[inline(always)]
fn subtract(left: f64, right: f64) -> Option<f64> {
    Some(left - right)
}

#[inline(always)]
fn multiply(left: f64, right: f64) -> Option<f64> {
    Some(left * right)
}

#[inline(always)]
fn divide(left: f64, right: f64) -> Option<f64> {
    (right != 0.0).then_some(left / right)
}

#[inline(always)]
fn remainder(left: f64, right: f64) -> Option<f64> {
    if is_whole_divisor(right) { remainder_by_whole(left, right) } else { None }
}

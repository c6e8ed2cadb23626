//! The native functions: what each takes and gives, and what it does.

use std::ops::RangeInclusive;

use wavestep_vm::{Context, Fault, Heap, NativeId, Operator, Value, View};

use super::formatting::{brief, push_plain, push_written};
use super::{NAN_KEY, index_within, look_up, missing_key, wrong_type};
use crate::types::{CONTAINERS, KEYS, Type};

macro_rules! natives {
    ($($native:ident = $name:literal($($parameter:expr),*) -> $result:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Native {
            $($native),*
        }

        impl Native {
            const ALL: &[Self] = &[$(Self::$native),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$native => $name),*
                }
            }

            /// The types that each argument may have.
            pub fn parameters(self) -> &'static [&'static [Type]] {
                match self {
                    $(Self::$native => &[$($parameter),*]),*
                }
            }

            pub fn result(self) -> Type {
                match self {
                    $(Self::$native => Type::$result),*
                }
            }
        }
    };
}

natives! {
    Print = "print"() -> Void;
    Len = "len"(CONTAINERS) -> Number;
    Push = "push"(&[Type::List], &[Type::Any]) -> Void;
    Pop = "pop"(&[Type::List]) -> Any;
    Has = "has"(&[Type::Map], KEYS) -> Boolean;
    Remove = "remove"(&[Type::List, Type::Map], KEYS) -> Any;
    Keys = "keys"(&[Type::Map]) -> List;
    Floor = "floor"(&[Type::Number]) -> Number;
    Sqrt = "sqrt"(&[Type::Number]) -> Number;
    Str = "str"(&[Type::Any]) -> String;
    Num = "num"(KEYS) -> Number;
    Input = "input"(&[Type::Any]) -> String;
    Prompt = "prompt"(&[Type::Any]) -> Void;
    Assert = "assert"(&[Type::Boolean], &[Type::Any]) -> Void;
    Debugger = "debugger"() -> Void;
}

impl Native {
    /// Those that a program can name.
    pub fn callable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|&native| native != Self::Prompt)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::callable().find(|native| native.name() == name)
    }

    pub fn id(self) -> NativeId {
        NativeId(self as u32)
    }

    pub fn with_id(id: NativeId) -> Self {
        Self::ALL[id.0 as usize]
    }

    /// The machine does some of them itself.
    pub fn operator(self) -> Option<Operator> {
        Some(match self {
            Self::Len => Operator::Length,
            Self::Push => Operator::Push,
            Self::Has => Operator::Has,
            Self::Floor => Operator::Floor,
            Self::Sqrt => Operator::SquareRoot,
            _ => return None,
        })
    }

    /// How many arguments it takes. None if it takes any number.
    pub fn counts(self) -> Option<RangeInclusive<usize>> {
        let most = self.parameters().len();
        match self {
            Self::Print => None,
            Self::Input | Self::Assert => Some(most - 1..=most),
            _ => Some(most..=most),
        }
    }

    /// How an error speaks of an argument.
    pub fn subject(self, index: usize) -> String {
        let which = if self.parameters().len() == 1 { "" } else { ["first ", "second "][index] };
        format!("the {which}argument of `{}`", self.name())
    }

    pub fn call(self, arguments: &[Value], context: &mut Context) -> Result<Value, Fault> {
        let argument = |index: usize| arguments.get(index).copied().unwrap_or_default();
        let first = argument(0);
        let second = argument(1);
        let heap = &mut context.heap;
        Ok(match (self, first.view()) {
            (Self::Print, _) => print(arguments, context)?,
            (Self::Pop, View::List(list)) => {
                let last =
                    heap[list].len().checked_sub(1).ok_or_else(|| Fault::new("cannot pop an empty list"))?;
                context.remove(list, last)
            }
            (Self::Remove, View::List(list)) => {
                let index = index_within(heap[list].len(), second, Type::List, heap)?;
                context.remove(list, index)
            }
            (Self::Remove, View::Map(map)) => {
                let lookup = look_up(map, second, heap)?;
                context.delete(lookup).ok_or_else(|| missing_key(map, second, &context.heap))?
            }
            (Self::Keys, View::Map(map)) => {
                let keys = heap[map].keys();
                context.new_list(keys.into_iter())
            }
            (Self::Str, View::Text(_)) | (Self::Num, View::Number(_)) => first,
            (Self::Str, _) => heap.new_text(&plain(first, heap)?)?.into(),
            (Self::Num, View::Text(text)) => read_number(heap.text(&text))
                .ok_or_else(|| Fault::new(format!("{} is not a number", brief(first, heap))))?
                .into(),
            (Self::Prompt, _) => {
                let prompt = plain(first, heap)?;
                context.print(&prompt).map(|()| Value::ABSENT)?
            }
            (Self::Input, _) => {
                let line = context.read_line()?.unwrap_or_default();
                context.heap.new_text(&line)?.into()
            }
            (Self::Assert, View::Bool(true)) | (Self::Debugger, _) => Value::ABSENT,
            (Self::Assert, View::Bool(false)) if arguments.len() == 1 => {
                return Err(Fault::new("assertion failed"));
            }
            (Self::Assert, View::Bool(false)) => {
                return Err(Fault::new(format!("assertion failed: {}", plain(second, heap)?)));
            }
            _ => return Err(self.refuse(arguments, heap)),
        })
    }

    /// The error for arguments that it cannot take.
    #[cold]
    pub fn refuse(self, arguments: &[Value], heap: &Heap) -> Fault {
        let mut pairs = arguments.iter().zip(self.parameters()).enumerate();
        match pairs.find(|(_, (argument, wanted))| !Type::of(argument.kind()).may_be(wanted)) {
            Some((index, (&argument, wanted))) => wrong_type(&self.subject(index), wanted, argument, heap),
            None => Fault::new(NAN_KEY),
        }
    }
}

fn print(values: &[Value], context: &mut Context) -> Result<Value, Fault> {
    let mut line = String::new();
    for (index, &value) in values.iter().enumerate() {
        line.push_str(if index == 0 { "" } else { " " });
        push_written(&mut line, value, &context.heap)?;
    }
    line.push('\n');
    context.print(&line).map(|()| Value::ABSENT)
}

fn plain(value: Value, heap: &Heap) -> Result<String, Fault> {
    let mut text = String::new();
    push_plain(&mut text, value, heap).map(|()| text)
}

/// Decimal digits with an optional sign, fraction and exponent, and white space around them.
fn read_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

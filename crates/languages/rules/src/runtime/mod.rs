//! What the language does during a run that the machine leaves to it: natives, the rarer operands of each
//! operator, and the words of every error.

mod formatting;
mod natives;

use wavestep_model::FunctionId;
use wavestep_model::text::did_you_mean;
use wavestep_vm::tree::{Action, Variable};
use wavestep_vm::{Context, Fault, Heap, Kind, Lookup, MapRef, NativeId, Operator, Runtime, Value, View};

use self::formatting::{brief, describe, push_plain};
pub use self::natives::Native;
use crate::check::{self, Names};
use crate::types::{CONTAINERS, KEYS, Type, mismatch};

pub const SIGNS: [(&str, Operator); 11] = [
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<", Operator::Less),
    ("<=", Operator::AtMost),
    (">", Operator::Greater),
    (">=", Operator::AtLeast),
];

/// How many of a map's keys are searched for one like a missing key.
const MOST_KEYS_SEARCHED: usize = 10_000;

pub struct RulesRuntime {
    names: Names,
}

impl RulesRuntime {
    pub fn new(names: Names) -> Self {
        Self { names }
    }
}

impl Runtime for RulesRuntime {
    fn call(&mut self, native: NativeId, arguments: &[Value], context: &mut Context) -> Result<Value, Fault> {
        Native::with_id(native).call(arguments, context)
    }

    fn native_name(&self, native: NativeId) -> &str {
        Native::with_id(native).name()
    }

    fn operate(&self, operator: Operator, operands: &[Value], context: &mut Context) -> Result<Value, Fault> {
        let heap = &mut context.heap;
        let first = operands[0];
        let second = operands.get(1).copied().unwrap_or_default();
        Err(match (operator, first.view(), second.view()) {
            (Operator::Add, View::Text(_), _) | (Operator::Add, _, View::Text(_)) => {
                let mut joined = String::new();
                push_plain(&mut joined, first, heap)?;
                push_plain(&mut joined, second, heap)?;
                return Ok(heap.new_text(&joined)?.into());
            }
            (Operator::Index, View::Text(text), _) => {
                let index = index_within(heap.text_length(text), second, Type::String, heap)?;
                return character(heap.char_at(text, index).unwrap_or_default(), heap);
            }
            (Operator::Iterate, View::Text(text), _) => {
                let characters: Vec<char> = heap.text(&text).chars().collect();
                let items: Result<Vec<Value>, Fault> =
                    characters.into_iter().map(|each| character(each, heap)).collect();
                return Ok(heap.new_list(items?.into_iter()).into());
            }
            (Operator::Index | Operator::Store, View::List(list), _) => {
                bad_index(heap[list].len(), second, Type::List, heap)
            }
            (Operator::Index | Operator::Store, View::Map(map), _) => {
                missing_key(look_up(map, second, heap).map(|_| map)?, second, heap)
            }
            (Operator::Store, View::Text(_), _) => Fault::new("a string cannot be changed"),
            (Operator::Index | Operator::Store, ..) => wrong_type("what is indexed", CONTAINERS, first, heap),
            (Operator::Iterate, ..) => wrong_type("what `for` goes through", CONTAINERS, first, heap),
            (Operator::Negate, ..) => wrong_type("the operand of `-`", &[Type::Number], first, heap),
            (Operator::Divide | Operator::Remainder, View::Number(_), View::Number(_)) => {
                Fault::new("division by zero")
            }
            _ if let Some(native) = Native::callable().find(|native| native.operator() == Some(operator)) => {
                native.refuse(operands, heap)
            }
            _ => Fault::new(cannot_apply(operator, &describe(first, heap), &describe(second, heap))),
        })
    }

    fn mismatch(&self, subject: &str, wanted: Kind, found: Value, heap: &Heap) -> Fault {
        wrong_type(subject, &[Type::of(wanted)], found, heap)
    }

    fn resolve(
        &self,
        _: FunctionId,
        locals: &[Variable],
        path: Option<&str>,
        expression: &str,
    ) -> Result<Action, String> {
        check::snippet(&self.names, locals, path, expression)
    }
}

/// The one sentence for operands that do not go together, whether found before the run or during it.
pub fn cannot_apply(operator: Operator, left: &str, right: &str) -> String {
    let sign = SIGNS.iter().find(|(_, known)| *known == operator).map_or("", |(sign, _)| sign);
    format!("cannot apply `{sign}` to {left} and {right}")
}

fn wrong_type(subject: &str, wanted: &[Type], found: Value, heap: &Heap) -> Fault {
    Fault::new(mismatch(subject, wanted, &describe(found, heap)))
}

fn character(character: char, heap: &mut Heap) -> Result<Value, Fault> {
    Ok(heap.new_text(character.encode_utf8(&mut [0; 4]))?.into())
}

fn index_within(length: usize, index: Value, container: Type, heap: &Heap) -> Result<usize, Fault> {
    match index.as_number() {
        Some(number) if number >= 0.0 && number as usize as f64 == number && (number as usize) < length => {
            Ok(number as usize)
        }
        _ => Err(bad_index(length, index, container, heap)),
    }
}

#[cold]
fn bad_index(length: usize, index: Value, container: Type, heap: &Heap) -> Fault {
    match index.as_number() {
        None => wrong_type("an index", &[Type::Number], index, heap),
        Some(number) if number.fract() != 0.0 => {
            let message = format!("an index must be a whole number, but this is {}", brief(index, heap));
            Fault::with_help(message, "`floor` rounds a number down".to_owned())
        }
        Some(number) => {
            let shown = if number.abs() < 1e15 { number.to_string() } else { brief(index, heap) };
            Fault::new(format!("index {shown} is outside {} of length {length}", container.phrase()))
        }
    }
}

fn look_up(map: MapRef, key: Value, heap: &Heap) -> Result<Lookup, Fault> {
    heap.look_up(map, key).ok_or_else(|| match key.kind() {
        Kind::Number => Fault::new(NAN_KEY),
        _ => wrong_type("a key", KEYS, key, heap),
    })
}

const NAN_KEY: &str = "NaN cannot be a key";

fn missing_key(map: MapRef, key: Value, heap: &Heap) -> Fault {
    let texts: Vec<_> =
        heap[map].entries().take(MOST_KEYS_SEARCHED).filter_map(|(key, _)| key.as_text()).collect();
    let near =
        key.as_text().and_then(|key| did_you_mean(heap.text(&key), texts.iter().map(|text| heap.text(text))));
    Fault::with_help(format!("the map has no key {}", brief(key, heap)), near)
}

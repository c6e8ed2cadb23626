//! The getters, methods and functions of Dart's core library that can be worked out, and who answers each.

mod callbacks;
mod collections;
pub mod numbers;
mod strings;

use wavestep_expressions::computed::Located;
use wavestep_expressions::{Builtin, Call, Fault, Node};
use wavestep_model::{ArcStr, Value};

use crate::evaluate::Evaluation;
use crate::form::Form;
use crate::literals::Expected;
use crate::values::{Item, Kind, View};

/// All but `length`, `index` and `name`, which pass for fields.
const GETTERS: &str = "isEven isOdd isNegative isNaN isFinite isInfinite sign bitLength isEmpty isNotEmpty \
    codeUnits runes first last single firstOrNull lastOrNull reversed keys values entries key value hashCode \
    runtimeType";

const METHODS: &str = "toString abs round floor ceil truncate toInt toDouble roundToDouble floorToDouble \
    ceilToDouble truncateToDouble remainder compareTo clamp gcd toRadixString toSigned toUnsigned toStringAsFixed \
    contains startsWith endsWith indexOf lastIndexOf substring codeUnitAt trim trimLeft trimRight toUpperCase \
    toLowerCase padLeft padRight split replaceAll replaceFirst containsKey containsValue elementAt join sublist \
    getRange take skip toList toSet containsAll union intersection difference";

const FUNCTIONS: &str = "identical min max pow sqrt math.min math.max math.pow math.sqrt int.parse int.tryParse \
    double.parse double.tryParse String.fromCharCode";

pub fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

pub fn is_getter(name: &str) -> bool {
    is_among(GETTERS, name)
}

pub fn can_call(name: &str) -> bool {
    [METHODS, callbacks::METHODS, FUNCTIONS].iter().any(|names| is_among(names, name))
}

pub fn constant(name: &str) -> Option<Value> {
    Some(Value::Double(match name {
        "double.infinity" => f64::INFINITY,
        "double.negativeInfinity" => f64::NEG_INFINITY,
        "double.nan" => f64::NAN,
        "double.maxFinite" => f64::MAX,
        "double.minPositive" => f64::from_bits(1),
        "math.pi" => std::f64::consts::PI,
        "math.e" => std::f64::consts::E,
        _ => return None,
    }))
}

impl Evaluation<'_, '_> {
    pub fn integer(&mut self, item: &Item) -> Result<i64, Fault> {
        match self.view(item)? {
            View::Int(number) => Ok(number),
            _ => Err(Fault::Invalid("an `int` was expected".into())),
        }
    }

    /// None if the library has no such getter, or it is not worked out here.
    pub fn getter(
        &mut self,
        subject: &Item,
        view: &View,
        name: &ArcStr,
    ) -> Result<Option<Located<Kind>>, Fault> {
        let item = match view {
            View::Int(_) | View::Double(_) => numbers::getter(view, name),
            View::Text(text) => self.string_getter(text, name)?,
            View::Collection(kind) => return self.collection_getter(subject, *kind, name),
            View::Symbol(symbol) if name == "index" => {
                self.enum_index(symbol).map(|index| Item::integer(index as i64))
            }
            View::Symbol(symbol) if name == "name" && self.constant_lacks(symbol, "name") => {
                symbol.rsplit('.').next().map(Item::text)
            }
            _ => None,
        };
        Ok(item.map(Located::from))
    }

    pub fn call(&mut self, call: &mut Call, expected: Expected) -> Result<Located<Kind>, Fault> {
        let name = call.name.clone();
        let needs_program = || Fault::NeedsProgram(name.trim_end_matches("()").into());
        if call.builtin.is_none() && !can_call(&name) {
            return Err(needs_program());
        }
        // A list that cannot grow reads as any other does.
        let is_growable =
            |node: &Node| matches!(form_of(node), Some(Form::Named(name)) if name == "growable");
        let count = call.operands.len() - usize::from(call.operands.last().is_some_and(is_growable));
        let operands = &mut call.operands[..count];
        if call.has_receiver && is_among(callbacks::METHODS, &name) {
            return Ok(self.call_back(&name, operands, expected)?.ok_or_else(needs_program)?.into());
        }
        let mut items = Vec::new();
        for index in 0..count {
            let expected = match (name.trim_start_matches("math."), &items[..]) {
                (_, []) if call.has_receiver => Expected::Nothing,
                ("union", [set]) => self.expected_of_elements(&operands[0], set)?,
                ("min" | "max", _) => expected.for_part(),
                ("clamp" | "remainder", _) => expected.for_part().weakened(),
                _ => Expected::Other,
            };
            items.push(self.value_as(&mut operands[index], expected)?);
        }
        let result = match &items[..] {
            _ if !can_call(&name) => None,
            [subject, arguments @ ..] if call.has_receiver => self.method(subject, &name, arguments)?,
            arguments => self.function(name.trim_start_matches("math."), arguments)?,
        };
        match (result, call.builtin) {
            (Some(result), _) => Ok(result.into()),
            (None, Some(builtin)) => self.builtin(builtin, &name, &items),
            (None, None) => Err(needs_program()),
        }
    }

    fn views(&mut self, items: &[Item]) -> Result<Vec<View>, Fault> {
        items.iter().map(|item| self.view(item)).collect()
    }

    fn method(&mut self, subject: &Item, name: &str, arguments: &[Item]) -> Result<Option<Item>, Fault> {
        if name == "toString" && arguments.is_empty() {
            return Ok(Some(Item::text(self.string_of(subject)?)));
        }
        match self.view(subject)? {
            View::Null => Err(Fault::Operand(".", "null")),
            number @ (View::Int(_) | View::Double(_)) => {
                numbers::method(&number, name, &self.views(arguments)?)
            }
            View::Text(text) => {
                let arguments = self.views(arguments)?;
                self.string_method(&text, name, &arguments)
            }
            View::Collection(kind) => self.collection_method(subject, kind, name, arguments),
            _ => Ok(None),
        }
    }

    fn function(&mut self, name: &str, arguments: &[Item]) -> Result<Option<Item>, Fault> {
        match (name, arguments) {
            ("identical", [left, right]) => Ok(Some(Item::truth(self.identical(left, right)?))),
            _ => numbers::function(name, &self.views(arguments)?),
        }
    }

    /// A call that every language has, such as `len(xs)` or `xs.size()`.
    fn builtin(&mut self, builtin: Builtin, name: &str, items: &[Item]) -> Result<Located<Kind>, Fault> {
        let subject = items.first().ok_or(Fault::Unknown)?;
        let view = self.view(subject)?;
        let found = match (builtin, &view, items.get(1)) {
            (_, View::Instance(_), _) if builtin != Builtin::Equals => None,
            (Builtin::Contains | Builtin::StartsWith | Builtin::EndsWith, View::Text(_), Some(pattern))
                if !matches!(self.view(pattern)?, View::Text(_)) =>
            {
                None
            }
            (Builtin::Length, View::Collection(_), _) => self.getter(subject, &view, &"length".into())?,
            (Builtin::IsEmpty, View::Collection(_), _) => self.getter(subject, &view, &"isEmpty".into())?,
            (Builtin::Get, View::Collection(_), Some(key)) => Some(self.index(subject, key)?),
            (Builtin::Contains, &View::Collection(kind), Some(_)) => {
                let method = if kind == Kind::Map { "containsKey" } else { "contains" };
                self.collection_method(subject, kind, method, &items[1..])?.map(Located::from)
            }
            (_, _, argument) => {
                let subject = self.recorded(subject, name)?;
                let argument = argument.map_or(Ok(Value::Absent), |item| self.recorded(item, name))?;
                Some(self.evaluator.builtin(builtin, subject, argument)?.into())
            }
        };
        found.ok_or_else(|| Fault::NeedsProgram(name.into()))
    }
}

fn form_of(node: &Node) -> Option<&Form> {
    if let Node::Special(form, _) = node { form.downcast_ref() } else { None }
}

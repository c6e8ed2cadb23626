//! The built-in functions and methods that can be worked out, and who answers each.

mod format;
mod iterables;
mod numbers;
mod operators;
mod strings;
pub mod text;

use wavestep_expressions::computed::Located;
use wavestep_expressions::{Builtin, Call, Fault};
use wavestep_model::Value;

use crate::evaluate::Evaluation;
use crate::form::{Form, form_of};
use crate::values::{Item, Kind, View, none, throws};

const FUNCTIONS: &str = "len bool str repr format abs int float round divmod pow ord chr hex oct bin range list \
    tuple set frozenset dict reversed enumerate zip sum min max sorted any all next math.sqrt math.floor math.ceil \
    math.trunc math.fabs math.isnan math.isinf math.isfinite math.gcd";

const METHODS: &str = "get keys values items index count union intersection difference issubset issuperset \
    isdisjoint bit_length is_integer upper lower strip lstrip rstrip startswith endswith find rfind replace split \
    splitlines join partition removeprefix removesuffix zfill ljust rjust isdigit isalpha isalnum isspace isupper \
    islower capitalize format";

pub fn can_call(name: &str) -> bool {
    FUNCTIONS.split_whitespace().chain(METHODS.split_whitespace()).any(|known| known == name)
}

pub fn math_constant(name: &str) -> Option<f64> {
    Some(match name {
        "pi" => std::f64::consts::PI,
        "e" => std::f64::consts::E,
        "tau" => std::f64::consts::TAU,
        "inf" => f64::INFINITY,
        "nan" => f64::NAN,
        _ => return None,
    })
}

impl Evaluation<'_, '_> {
    pub fn call(&mut self, call: &mut Call) -> Result<Located<Kind>, Fault> {
        let name = call.name.clone();
        let needs_program = || Fault::NeedsProgram(name.trim_end_matches("()").into());
        if call.builtin.is_none() && !can_call(&name) {
            return Err(needs_program());
        }
        if !call.has_receiver && matches!(name.as_str(), "min" | "max" | "sorted" | "any" | "all" | "next") {
            return Ok(self.search(&name, &mut call.operands)?.ok_or_else(needs_program)?.into());
        }
        if call
            .operands
            .iter()
            .any(|operand| matches!(form_of(operand), Some(Form::Keyword(_) | Form::Lambda(_))))
        {
            return Err(needs_program());
        }
        let items = self.values(&mut call.operands)?;
        let found = match &items[..] {
            _ if !can_call(&name) => None,
            [subject, arguments @ ..] if call.has_receiver => self.method(subject, &name, arguments)?,
            arguments => self.function(&name, arguments)?.map(Located::from),
        };
        match (found, call.builtin) {
            (Some(found), _) => Ok(found),
            (None, Some(builtin)) => self.builtin(builtin, &name, &items),
            (None, None) => Err(needs_program()),
        }
    }

    fn views(&mut self, items: &[Item], methods: &str) -> Result<Vec<View>, Fault> {
        items.iter().map(|item| self.view(item, methods)).collect()
    }

    /// None for one that is not worked out here.
    fn function(&mut self, name: &str, arguments: &[Item]) -> Result<Option<Item>, Fault> {
        Ok(Some(match (name, arguments) {
            ("len", [subject]) => self.length(subject)?,
            ("bool", [subject]) => Item::truth(self.truth(subject)?),
            ("str", [subject]) => Item::text(self.str(subject)?),
            ("repr", [subject]) => Item::text(self.repr(subject, 0)?),
            ("format", [subject, Item::Value(Value::Text(format))]) => {
                Item::text(self.converted(subject, None, format)?)
            }
            _ if let Some(item) = self.of_iterables(name, arguments)? => item,
            _ => {
                let methods = "__abs__ __int__ __float__ __round__ __index__ __floor__ __ceil__ __trunc__ __pow__ __divmod__";
                return numbers::function(name, &self.views(arguments, methods)?);
            }
        }))
    }

    /// None for one that is not worked out here.
    fn method(
        &mut self,
        subject: &Item,
        name: &str,
        arguments: &[Item],
    ) -> Result<Option<Located<Kind>>, Fault> {
        let item = match (self.view(subject, name)?, name, arguments) {
            (View::None, ..) => return Err(Fault::Operand(".", "None")),
            (View::Text(text), ..) => {
                return Ok(self.string_method(&text, name, arguments)?.map(Located::from));
            }
            (View::Collection(Kind::Dict, dict), "get", [key, default @ ..]) if default.len() < 2 => {
                let default = default.first().cloned().unwrap_or(none().into());
                return Ok(Some(self.lookup(&dict, key)?.unwrap_or(default.into())));
            }
            (View::Collection(Kind::Dict, dict), "keys" | "values", []) => {
                let items = self.items(&dict)?.into_iter().skip(usize::from(name == "values")).step_by(2);
                Item::make(if name == "keys" { Kind::Keys } else { Kind::Values }, items.collect())?
            }
            (View::Collection(Kind::Dict, dict), "items", []) => {
                let items = self.items(&dict)?;
                let pairs = items.chunks(2).map(|pair| Item::make(Kind::Tuple, pair.into()));
                Item::make(Kind::Items, pairs.collect::<Result<_, _>>()?)?
            }
            (View::Collection(Kind::List | Kind::Tuple | Kind::Deque, sequence), "index", [wanted]) => {
                let items = self.items(&sequence)?;
                let index =
                    self.position(&items, wanted)?.ok_or_else(|| throws("ValueError: it is not there"))?;
                Item::integer(index as i64)
            }
            (View::Collection(Kind::List | Kind::Tuple | Kind::Deque, sequence), "count", [wanted]) => {
                let mut count = 0;
                for item in self.items(&sequence)? {
                    count += i64::from(self.position([&item], wanted)?.is_some());
                }
                Item::integer(count)
            }
            (View::Collection(kind, set), _, [other]) if kind.is_set() => {
                return Ok(self.set_method(kind, &set, name, other)?.map(Located::from));
            }
            (number, _, []) => return Ok(numbers::method(&number, name)?.map(Located::from)),
            _ => return Ok(None),
        };
        Ok(Some(item.into()))
    }

    /// A call that every language has, such as `has(m, k)` or `xs.size()`.
    fn builtin(&mut self, builtin: Builtin, name: &str, items: &[Item]) -> Result<Located<Kind>, Fault> {
        let subject = items.first().ok_or(Fault::Unknown)?;
        let needs_program = || Fault::NeedsProgram(name.into());
        let item = match (builtin, self.view(subject, name)?, items.get(1)) {
            (Builtin::Name, ..) if let Some(name) = self.member_name(subject)? => Item::text(name),
            (_, View::Instance(type_id), _) if !self.is_guessed_collection(type_id, name) => {
                return Err(needs_program());
            }
            (Builtin::Length, ..) => self.length(subject)?,
            (Builtin::IsEmpty, View::Collection(..), _) => Item::truth(!self.truth(subject)?),
            (Builtin::Contains, View::Collection(..), Some(wanted)) => {
                Item::truth(self.contains(subject, wanted)?)
            }
            (Builtin::Get, View::Collection(..), Some(key)) => return self.index(subject, key),
            (Builtin::Equals, _, Some(other)) => {
                let equal = crate::form::Comparison::Common(wavestep_expressions::Operator::Equal);
                Item::truth(self.compare(equal, subject, other)?)
            }
            (_, _, argument) => match (subject, argument.unwrap_or(&Item::Value(Value::Absent))) {
                (Item::Value(subject), Item::Value(argument)) => {
                    return Ok(self.evaluator.builtin(builtin, subject.clone(), argument.clone())?.into());
                }
                _ => return Err(needs_program()),
            },
        };
        Ok(item.into())
    }
}

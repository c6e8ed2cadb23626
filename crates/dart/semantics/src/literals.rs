//! Decides whether the literal of a whole number is an `int` or a `double`. Dart makes it a double where the
//! static type that is expected is one. Where the sources do not tell that, both are tried and must agree.

use wavestep_expressions::computed::Located;
use wavestep_expressions::{Fault, Node};
use wavestep_model::Value;

use crate::declarations::Declarations;
use crate::evaluate::Evaluation;
use crate::form::Form;
use crate::library::is_among;
use crate::values::{Item, Kind, View};

/// Each doubles the number of times that an expression is worked out.
const MOST_GUESSES: usize = 4;

const GIVE_INTEGERS: &str = "length index bitLength indexOf lastIndexOf indexWhere codeUnitAt codeUnits round \
    floor ceil truncate toInt compareTo int.parse int.tryParse";
const GIVE_DOUBLES: &str = "toDouble double.parse double.tryParse";
/// These give numbers of the type that their receiver is or holds.
const KEEP_THE_TYPE: &str = "abs sign first last single firstOrNull lastOrNull elementAt values reversed where \
    take skip sublist toList toSet";

/// The static type that is expected of an expression, or of the elements of a collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Expected {
    #[default]
    Nothing,
    /// Another type than `double`, or perhaps none.
    Other,
    Double,
    PerhapsDouble,
}

impl Expected {
    /// For a type with these names in it, in order.
    pub fn of_type(words: &[String]) -> Self {
        let Some((last, outer)) = words.split_last() else { return Self::Other };
        if last == "double" && outer.iter().all(|word| is_among("List Set Iterable Map String", word)) {
            Self::Double
        } else if words.iter().any(|word| word == "double") {
            Self::PerhapsDouble
        } else {
            Self::Other
        }
    }

    /// For a place that may or may not be the one that is meant, such as a key or a value.
    pub fn weakened(self) -> Self {
        if self == Self::Double { Self::PerhapsDouble } else { self }
    }

    /// For a part whose type Dart infers along with that of the whole.
    pub fn for_part(self) -> Self {
        if self == Self::Nothing { Self::Other } else { self }
    }

    /// For a value that is of either type.
    fn or(self, other: Self) -> Self {
        if self == other || other == Self::Other {
            other
        } else if self == Self::Other {
            self
        } else {
            Self::PerhapsDouble
        }
    }
}

/// The literals that were met and may be doubles, and which of them are taken so in this try.
#[derive(Default)]
pub struct Guesses {
    literals: Vec<*const Node>,
    /// A bit for each.
    doubles: usize,
}

impl Guesses {
    fn is_double(&mut self, literal: &Node) -> Result<bool, Fault> {
        let literal = std::ptr::from_ref(literal);
        let index = self.literals.iter().position(|&met| met == literal).unwrap_or(self.literals.len());
        if index == MOST_GUESSES {
            return Err(untold());
        } else if index == self.literals.len() {
            self.literals.push(literal);
        }
        Ok(self.doubles >> index & 1 == 1)
    }
}

fn untold() -> Fault {
    let why = "Dart may make a whole number here a `double`, and static types are not recorded";
    Fault::Untold(why.into())
}

fn are_alike(left: &Item, right: &Item) -> bool {
    match (left, right) {
        (Item::Value(Value::Double(left)), Item::Value(Value::Double(right))) => {
            left.total_cmp(right).is_eq()
        }
        (Item::Value(left), Item::Value(right)) => left == right,
        (Item::Made(left), Item::Made(right)) => {
            left.items.len() == right.items.len()
                && left.items.iter().zip(&right.items).all(|(left, right)| are_alike(left, right))
        }
        _ => false,
    }
}

/// What a node's static type expects of a value that stands in for it. `receiver` is that of a `?.` around it.
fn declared(node: &Node, receiver: Expected, declarations: &Declarations) -> Expected {
    let inner = |node| declared(node, receiver, declarations);
    let member = |name: &str, subject| match declarations.expected_by(name) {
        Some(expected) if !is_among(KEEP_THE_TYPE, name) && !is_among(GIVE_INTEGERS, name) => expected,
        Some(Expected::Double | Expected::PerhapsDouble) => Expected::PerhapsDouble,
        _ if is_among(GIVE_INTEGERS, name) => Expected::Other,
        _ if is_among(GIVE_DOUBLES, name) => Expected::Double,
        _ if let (true, Some(subject)) = (is_among(KEEP_THE_TYPE, name), subject) => inner(subject),
        _ => Expected::PerhapsDouble,
    };
    match node {
        Node::Literal(Value::Long(_) | Value::Text(_) | Value::Bool(_)) => Expected::Other,
        Node::Visible(name) => declarations.expected_by(&name.name).unwrap_or(Expected::PerhapsDouble),
        Node::Field(subject, name) => member(name, Some(subject)),
        Node::Call(call) => member(&call.name, call.operands.first()),
        Node::Index(nodes) | Node::Either(nodes) => inner(&nodes[0]),
        Node::Old(node) => inner(node),
        Node::Choice(nodes) => inner(&nodes[1]).or(inner(&nodes[2])),
        Node::Special(form, operands) => match (form.downcast_ref(), &operands[..]) {
            (Some(Form::Getter(name)), [subject]) => member(name, Some(subject)),
            (Some(Form::NullAware), [subject, rest]) => declared(rest, inner(subject), declarations),
            (Some(Form::Bound(name)), _) if name == crate::form::RECEIVER => receiver,
            (Some(Form::IfNull), [tested, default]) => inner(tested).or(inner(default)),
            (Some(Form::NotNull | Form::BareName | Form::Receiver(_)), [only]) => inner(only),
            (Some(Form::As(wanted)), _) => wanted.expects,
            _ => Expected::PerhapsDouble,
        },
        _ => Expected::PerhapsDouble,
    }
}

impl Evaluation<'_, '_> {
    /// A whole expression's value, if that is the same however its doubtful literals are taken.
    pub fn agreed(&mut self, node: &mut Node) -> Result<Located<Kind>, Fault> {
        let first = self.locate(node);
        while self.guesses.doubles + 1 < 1 << self.guesses.literals.len() {
            self.guesses.doubles += 1;
            match (&first, self.value(node)) {
                // Dart would not have compiled it so.
                (_, Err(Fault::Invalid(_))) | (Err(_), Err(_)) => {}
                (_, Err(Fault::NeedsProgram(name))) if is_among("isEven isOdd", &name) => {}
                (Ok(first), Ok(other)) if are_alike(&first.value, &other) => {}
                _ => return Err(untold()),
            }
        }
        first
    }

    /// The value of a whole number's literal.
    pub fn whole_number(&mut self, literal: &Node, number: i64, expected: Expected) -> Result<Item, Fault> {
        let is_double = match expected {
            Expected::PerhapsDouble => self.guesses.is_double(literal)?,
            _ => expected == Expected::Double,
        };
        Ok(if is_double { Item::float(number as f64) } else { Item::integer(number) })
    }

    pub fn declared(&self, node: &Node) -> Expected {
        declared(node, Expected::PerhapsDouble, &self.dart.declarations(self.catalog()))
    }

    /// What is expected of the default in `tested ?? default`. Only where nothing is expected of the whole does
    /// Dart go by the type of what is tested.
    pub fn expected_of_default(&mut self, tested: &mut Node, whole: Expected) -> Result<Expected, Fault> {
        if matches!(whole, Expected::Double | Expected::PerhapsDouble) {
            return Ok(whole);
        }
        let own = match tested {
            Node::Index(nodes) => {
                let collection = self.value(&mut nodes[0])?;
                self.expected_of_elements(&nodes[0], &collection)?
            }
            _ => self.declared(tested),
        };
        Ok(if whole == Expected::Nothing { own } else { own.weakened() })
    }

    /// What is expected of a further element of a collection, or of a further value of a map.
    pub fn expected_of_elements(&mut self, node: &Node, collection: &Item) -> Result<Expected, Fault> {
        let View::Collection(kind) = self.view(collection)? else { return Ok(Expected::Other) };
        let declared = self.declared(node);
        if declared != Expected::PerhapsDouble {
            return Ok(declared);
        }
        let width = if kind == Kind::Map { 2 } else { 1 };
        let items = self.items(collection)?;
        let mut elements = items.iter().skip(width - 1).step_by(width);
        let has_other = elements.any(|item| matches!(item, Item::Value(Value::Long(_) | Value::Text(_))));
        Ok(if has_other { Expected::Other } else { declared })
    }
}

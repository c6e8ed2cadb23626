//! Tells what a recorded or computed value is to Dart, and turns it into text as `toString` does.

use wavestep_expressions::Fault;
use wavestep_expressions::computed::{CollectionKind, Computed, DEEPEST_COLLECTION, too_deep};
use wavestep_model::text::push_float;
use wavestep_model::{ArcStr, FloatFormat, Shape, TypeId, Value};

use crate::NOT_INITIALIZED;
use crate::evaluate::Evaluation;

pub type Item = Computed<Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    List,
    Set,
    Map,
    /// What `map`, `where` or `keys` gives.
    Iterable,
    Entry,
    Record,
}

impl CollectionKind for Kind {
    fn brackets(self, _: usize) -> (&'static str, &'static str) {
        match self {
            Self::List => ("[", "]"),
            Self::Set | Self::Map => ("{", "}"),
            Self::Iterable | Self::Record => ("(", ")"),
            Self::Entry => ("MapEntry(", ")"),
        }
    }

    fn has_entries(self) -> bool {
        matches!(self, Self::Map | Self::Entry)
    }
}

#[derive(Clone, Debug)]
pub enum View {
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(ArcStr),
    Collection(Kind),
    /// A recorded value of an enum, and its name.
    Enum(TypeId, ArcStr),
    Instance(TypeId),
    /// A constant that was typed, such as `Color.red`, or a recorded function or type.
    Symbol(ArcStr),
}

impl View {
    pub fn as_double(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }
}

pub fn throws(what: &str) -> Fault {
    Fault::Throws(what.into())
}

pub fn text_of_units(units: &[u16]) -> Result<ArcStr, Fault> {
    let text = String::from_utf16(units);
    text.map(ArcStr::from)
        .map_err(|_| Fault::Declined("wavestep cannot hold half of a surrogate pair".into()))
}

pub fn double_to_string(number: f64) -> String {
    let mut text = String::new();
    push_float(&mut text, number, FloatFormat::SignedExponent);
    text
}

/// Dart shortens the text of a lazy iterable as it nears 80 characters.
const LONGEST_WHOLE_ITERABLE: usize = 70;

impl Evaluation<'_, '_> {
    pub fn view(&mut self, item: &Item) -> Result<View, Fault> {
        let value = match item {
            Item::Made(made) => return Ok(View::Collection(made.kind)),
            Item::Value(value) => value,
        };
        let outline = self.evaluator.reader().outline(value)?;
        Ok(match (self.evaluator.reader().plain(value.clone())?, outline) {
            (Value::Null, _) => View::Null,
            (Value::Bool(truth), _) => View::Bool(truth),
            (Value::Long(number), _) => View::Int(number),
            (Value::Int(number), _) => View::Int(number.into()),
            (Value::Double(number), _) => View::Double(number),
            (Value::Text(text), _) => View::Text(text),
            (Value::Symbol(name), Some((type_id, ..))) => View::Enum(type_id, name),
            (Value::Symbol(name), None) if name == NOT_INITIALIZED => {
                return Err(Fault::Untold("a late variable that this reads has no value yet".into()));
            }
            (Value::Symbol(name), None) => View::Symbol(name),
            (_, Some((_, Shape::List, _))) => View::Collection(Kind::List),
            (_, Some((_, Shape::Set, _))) => View::Collection(Kind::Set),
            (_, Some((_, Shape::Map, _))) => View::Collection(Kind::Map),
            (_, Some((type_id, Shape::Record, _))) if self.catalog()[type_id].name == "Record" => {
                View::Collection(Kind::Record)
            }
            (_, Some((type_id, Shape::Record, _))) => View::Instance(type_id),
            _ => return Err(Fault::Unknown),
        })
    }

    /// It need not know what is in an object.
    pub fn is_null(&mut self, item: &Item) -> Result<bool, Fault> {
        match item {
            Item::Value(Value::Object(_)) => Ok(false),
            _ => Ok(matches!(self.view(item)?, View::Null)),
        }
    }

    /// A collection's elements, or its keys and values in turn.
    pub fn items(&mut self, collection: &Item) -> Result<Vec<Item>, Fault> {
        match collection {
            Item::Made(made) => self.scratch.spend(made.items.len()).map(|()| made.items.clone()),
            Item::Value(value) => self.scratch.items(value, &mut self.evaluator.reader()),
        }
    }

    /// The elements of an argument that must be an iterable.
    pub fn elements(&mut self, iterable: &Item) -> Result<Vec<Item>, Fault> {
        match self.view(iterable)? {
            View::Collection(Kind::List | Kind::Set | Kind::Iterable) => self.items(iterable),
            View::Instance(_) => Err(Fault::NeedsProgram("iterator".into())),
            _ => Err(Fault::Invalid("an iterable was expected".into())),
        }
    }

    /// The fields of a record, each with its name.
    pub fn record_fields(&mut self, record: &Item) -> Result<Vec<(String, Item)>, Fault> {
        let items = self.items(record)?;
        let names = match record {
            Item::Value(value) if let Some((type_id, ..)) = self.evaluator.reader().outline(value)? => {
                self.catalog()[type_id].fields.clone()
            }
            _ => (1..=items.len()).map(|position| format!("${position}")).collect(),
        };
        Ok(names.into_iter().zip(items).collect())
    }

    pub fn string_of(&mut self, item: &Item) -> Result<String, Fault> {
        self.nested_string(item, 0)
    }

    fn nested_string(&mut self, item: &Item, depth: usize) -> Result<String, Fault> {
        let needs_program = || Fault::NeedsProgram("toString".into());
        let text = match self.view(item)? {
            View::Null => "null".into(),
            View::Bool(truth) => truth.to_string(),
            View::Int(number) => number.to_string(),
            View::Double(number) => double_to_string(number),
            View::Text(text) => text.to_string(),
            View::Collection(_) if depth > DEEPEST_COLLECTION => return Err(too_deep()),
            View::Collection(kind) => self.collection_string(item, kind, depth + 1)?,
            View::Enum(type_id, name) if self.surely_lacks(type_id, "toString") => {
                format!("{}.{name}", self.catalog()[type_id].name)
            }
            View::Symbol(name) if self.constant_lacks(&name, "toString") => name.to_string(),
            // Even the text that `Object` gives has the type's arguments in it, which are not recorded.
            View::Enum(..) | View::Instance(_) | View::Symbol(_) => return Err(needs_program()),
        };
        self.scratch.spend(text.len() + 1)?;
        Ok(text)
    }

    fn collection_string(&mut self, collection: &Item, kind: Kind, depth: usize) -> Result<String, Fault> {
        let mut parts = Vec::new();
        if kind == Kind::Record {
            for (name, field) in self.record_fields(collection)? {
                let text = self.nested_string(&field, depth)?;
                parts.push(if name.starts_with('$') { text } else { format!("{name}: {text}") });
            }
        } else {
            for part in self.items(collection)?.chunks(if kind.has_entries() { 2 } else { 1 }) {
                let texts = part.iter().map(|item| self.nested_string(item, depth));
                parts.push(texts.collect::<Result<Vec<_>, _>>()?.join(": "));
            }
        }
        let (opening, closing) = kind.brackets(parts.len());
        let text = format!("{opening}{}{closing}", parts.join(", "));
        if kind == Kind::Iterable && parts.len() > 3 && text.len() > LONGEST_WHOLE_ITERABLE {
            return Err(Fault::Declined(
                "Dart shortens the text of so long an iterable; add `.toList()`".into(),
            ));
        }
        Ok(text)
    }
}

//! Tells what a recorded or computed value is to Python: its type, its truth and its elements.

use wavestep_expressions::Fault;
use wavestep_expressions::computed::{CollectionKind, Computed, DEEPEST_COLLECTION, Scratch};
use wavestep_model::{ArcStr, Shape, Type, TypeId, Value};

use crate::evaluate::Evaluation;
use crate::library::text::bytes_repr;
use crate::syntax::strings::{self, Literal};

pub type Item = Computed<Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    List,
    Tuple,
    Deque,
    Bytes,
    Set,
    FrozenSet,
    Dict,
    /// Its items are its start, its stop and its step.
    Range,
    Keys,
    Values,
    Items,
    /// A generator, or what `zip` and its like give.
    Iterator,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Tuple => "tuple",
            Self::Deque => "deque",
            Self::Bytes => "bytes",
            Self::Set => "set",
            Self::FrozenSet => "frozenset",
            Self::Dict => "dict",
            Self::Range => "range",
            Self::Keys => "dict_keys",
            Self::Values => "dict_values",
            Self::Items => "dict_items",
            Self::Iterator => "iterator",
        }
    }

    pub fn is_set(self) -> bool {
        matches!(self, Self::Set | Self::FrozenSet)
    }
}

impl CollectionKind for Kind {
    fn brackets(self, items: usize) -> (&'static str, &'static str) {
        match (self, items) {
            (Self::List | Self::Bytes, _) => ("[", "]"),
            (Self::Tuple, 1) => ("(", ",)"),
            (Self::Tuple, _) => ("(", ")"),
            (Self::Set, 0) => ("set(", ")"),
            (Self::Set | Self::Dict, _) => ("{", "}"),
            (Self::FrozenSet, 0) => ("frozenset(", ")"),
            (Self::FrozenSet, _) => ("frozenset({", "})"),
            (Self::Deque, _) => ("deque([", "])"),
            (Self::Range, _) => ("range(", ")"),
            (Self::Keys, _) => ("dict_keys([", "])"),
            (Self::Values, _) => ("dict_values([", "])"),
            (Self::Items, _) => ("dict_items([", "])"),
            (Self::Iterator, _) => ("iter([", "])"),
        }
    }

    fn has_entries(self) -> bool {
        self == Self::Dict
    }
}

#[derive(Clone, Debug)]
pub enum View {
    None,
    Bool(bool),
    /// Of any size.
    Int(Value),
    Float(f64),
    Text(ArcStr),
    /// With the collection itself, which for a recorded symbol is what that reads as.
    Collection(Kind, Item),
    Instance(TypeId),
    /// A name such as `Color.RED` that is no variable.
    Constant(ArcStr),
}

impl View {
    /// A number as arithmetic takes it, in which `True` is 1.
    pub fn number(&self) -> Option<Value> {
        match self {
            Self::Bool(truth) => Some(Value::Long((*truth).into())),
            Self::Int(number) => Some(number.clone()),
            Self::Float(number) => Some(Value::Double(*number)),
            _ => None,
        }
    }

    /// An integer as an index takes it, where one beyond 64 bits is as good as the nearest that is not.
    pub fn index(&self) -> Option<i64> {
        match self.number()? {
            Value::Long(number) => Some(number),
            Value::Decimal(digits) => Some(if digits.starts_with('-') { i64::MIN } else { i64::MAX }),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Text(_) => "str",
            Self::Collection(kind, _) => kind.name(),
            Self::Instance(_) | Self::Constant(_) => "object",
        }
    }

    pub fn is_built_in(&self) -> bool {
        !matches!(self, Self::Instance(_) | Self::Constant(_))
    }
}

pub fn none() -> Value {
    Value::Symbol("None".into())
}

pub fn is_callable(item: &Item) -> bool {
    matches!(item, Item::Value(Value::Symbol(symbol)) if symbol.starts_with(crate::CALLABLE))
}

pub fn throws(what: impl Into<String>) -> Fault {
    Fault::Throws(what.into())
}

/// Whether it is the class or a subclass of it.
pub fn inherits(class: &Type, base: &str) -> bool {
    class.name == base || class.supertypes.iter().any(|supertype| supertype == base)
}

/// Whether it defines one of these members, which have spaces between them.
pub fn defines(class: &Type, members: &str) -> bool {
    members.split(' ').any(|wanted| class.members.iter().any(|member| member == wanted))
}

/// Whether it is sure that the class has only `object`'s of these special methods.
pub fn surely_lacks(class: &Type, methods: &str) -> bool {
    !class.supertypes.is_empty() && !defines(class, methods)
}

/// Only a type that tells its supertypes can be known as a subclass. The shape of another is a guess.
fn kind_of(class: &Type) -> Option<Kind> {
    let kinds: &[Kind] = match class.shape {
        Shape::List => &[Kind::List, Kind::Tuple, Kind::Deque],
        Shape::Set => &[Kind::Set, Kind::FrozenSet],
        Shape::Map if matches!(&*class.name, "OrderedDict" | "defaultdict" | "Counter") => {
            return Some(Kind::Dict);
        }
        Shape::Map => &[Kind::Dict],
        _ => &[],
    };
    kinds.iter().copied().find(|kind| inherits(class, kind.name()))
}

/// Takes the `repr` of a plain value or of a tuple from the start of the text.
fn take_repr(text: &mut &str, depth: usize) -> Option<Item> {
    if strings::is_next(text) {
        let literal = Literal::take(text).ok()?;
        let content = literal.text().ok()?;
        let bytes =
            || Item::copy(Kind::Bytes, content.chars().map(|byte| Item::integer(byte as i64)).collect());
        return if literal.is_bytes { bytes().ok() } else { Some(Item::text(content)) };
    }
    if let Some(inside) = text.strip_prefix('(').filter(|_| depth < DEEPEST_COLLECTION) {
        *text = inside;
        let mut items = Vec::new();
        while !text.starts_with(')') {
            items.push(take_repr(text, depth + 1)?);
            *text = text.trim_start_matches([',', ' ']);
        }
        *text = &text[1..];
        return Item::copy(Kind::Tuple, items).ok();
    }
    let (word, rest) = text.split_at(text.find([',', ')']).unwrap_or(text.len()));
    *text = rest;
    let digits = word.strip_prefix('-').unwrap_or(word);
    Some(Item::Value(match word {
        "None" => none(),
        "True" | "False" => Value::Bool(word == "True"),
        _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            word.parse().map_or_else(|_| Value::Decimal(word.into()), Value::Long)
        }
        _ if matches!(digits, "inf" | "nan") || digits.starts_with(|c: char| c.is_ascii_digit()) => {
            Value::Double(word.parse().ok()?)
        }
        _ => return None,
    }))
}

/// Bytes are shown as Python writes them, and not as a collection.
pub fn for_showing(item: &Item, scratch: &mut Scratch<Kind>) -> Result<Item, Fault> {
    let Item::Made(made) = item else { return Ok(item.clone()) };
    scratch.spend(made.items.len())?;
    if made.kind == Kind::Bytes {
        return Ok(Value::Symbol(bytes_repr(&made.items).into()).into());
    }
    Item::copy(made.kind, made.items.iter().map(|item| for_showing(item, scratch)).collect::<Result<_, _>>()?)
}

impl Evaluation<'_, '_> {
    /// None unless it is a recorded object.
    pub fn class_of(&mut self, item: &Item) -> Result<Option<TypeId>, Fault> {
        let Item::Value(value @ Value::Object(_)) = item else { return Ok(None) };
        Ok(Some(self.evaluator.reader().outline(value)?.ok_or(Fault::Unknown)?.0))
    }

    /// What a value is to an operation that would call these methods of it. A subclass of a built-in type is
    /// seen as that type, unless it defines one of them.
    pub fn view(&mut self, item: &Item, methods: &str) -> Result<View, Fault> {
        let value = match item {
            Item::Made(made) => return Ok(View::Collection(made.kind, item.clone())),
            Item::Value(value) => value,
        };
        if let Some(type_id) = self.class_of(item)? {
            let class = &self.catalog()[type_id];
            match kind_of(class) {
                _ if defines(class, methods) => return Ok(View::Instance(type_id)),
                Some(kind) => return Ok(View::Collection(kind, item.clone())),
                None if class.name == "range" => return self.recorded_range(item),
                None if class.shape == Shape::Scalar => {}
                None => return Ok(View::Instance(type_id)),
            }
        }
        let view = match self.evaluator.reader().plain(value.clone())? {
            Value::Null => View::None,
            Value::Bool(truth) => View::Bool(truth),
            number @ (Value::Long(_) | Value::Decimal(_)) => View::Int(number),
            Value::Double(number) => View::Float(number),
            Value::Text(text) => View::Text(text),
            Value::Symbol(symbol) if symbol == "None" => View::None,
            Value::Symbol(symbol) => return self.view_of_symbol(symbol),
            _ => return Err(Fault::Unknown),
        };
        let mut overrides = self.overrides.iter().filter(|own| own.base == view.type_name());
        if let Some(own) = overrides.find(|own| methods.split(' ').any(|method| method == own.method)) {
            let why = format!(
                "a subclass of `{}` has its own `{}`, and the recording does not tell its instances apart",
                own.base, own.method
            );
            return Err(Fault::Untold(why.into()));
        }
        Ok(view)
    }

    fn view_of_symbol(&mut self, symbol: ArcStr) -> Result<View, Fault> {
        self.scratch.spend(symbol.len())?;
        let mut rest = symbol.as_str();
        match take_repr(&mut rest, 0) {
            Some(item) if rest.is_empty() => self.view(&item, ""),
            _ if symbol.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) => {
                Ok(View::Constant(symbol))
            }
            _ => Err(Fault::Untold(format!("only the text `{symbol:.40}` of a value was recorded").into())),
        }
    }

    fn recorded_range(&mut self, range: &Item) -> Result<View, Fault> {
        let part = |name| Ok(self.stored(range, name)?.ok_or(Fault::Unknown)?.value);
        let parts = ["start", "stop", "step"].into_iter().map(part).collect::<Result<_, Fault>>()?;
        Ok(View::Collection(Kind::Range, Item::copy(Kind::Range, parts)?))
    }

    /// The error for an operation that is not worked out on these values.
    pub fn unsupported(&self, operation: &str, views: &[&View]) -> Fault {
        if let Some(View::Constant(name)) = views.iter().find(|view| matches!(view, View::Constant(_))) {
            return Fault::Untold(format!("the recording does not tell what `{name}` is").into());
        }
        if !views.iter().all(|view| view.is_built_in()) {
            return Fault::NeedsProgram(operation.into());
        }
        let types: Vec<String> = views.iter().map(|view| format!("`{}`", view.type_name())).collect();
        throws(format!("TypeError: `{operation}` cannot be applied to {}", types.join(" and ")))
    }

    pub fn truth(&mut self, item: &Item) -> Result<bool, Fault> {
        const METHODS: &str = "__bool__ __len__";
        Ok(match self.view(item, METHODS)? {
            View::None => false,
            View::Bool(truth) => truth,
            View::Int(number) => number != Value::Long(0),
            View::Float(number) => number != 0.0,
            View::Text(text) => !text.is_empty(),
            View::Collection(Kind::Iterator, _) => true,
            View::Collection(_, collection) => self.size(&collection)? > 0,
            View::Instance(type_id) if surely_lacks(&self.catalog()[type_id], METHODS) => true,
            other => return Err(self.unsupported("bool", &[&other])),
        })
    }

    pub fn size(&mut self, collection: &Item) -> Result<usize, Fault> {
        Ok(match collection {
            Item::Made(made) if made.kind == Kind::Range => Range::of(&made.items)?.length,
            Item::Made(made) => made.items.len() / if made.kind.has_entries() { 2 } else { 1 },
            Item::Value(value) => self.evaluator.reader().outline(value)?.ok_or(Fault::Unknown)?.2,
        })
    }

    /// A collection's elements, or its keys and values in turn.
    pub fn items(&mut self, collection: &Item) -> Result<Vec<Item>, Fault> {
        match collection {
            Item::Made(made) if made.kind == Kind::Range => {
                let range = Range::of(&made.items)?;
                self.scratch.spend(range.length)?;
                Ok((0..range.length).map(|index| range.at(index)).collect())
            }
            Item::Made(made) => self.scratch.spend(made.items.len()).map(|()| made.items.clone()),
            Item::Value(value) => self.scratch.items(value, &mut self.evaluator.reader()),
        }
    }

    /// What iterating over it gives, in order.
    pub fn elements(&mut self, iterable: &Item) -> Result<Vec<Item>, Fault> {
        if matches!(iterable, Item::Made(made) if made.kind.is_set() && made.items.len() > 1) {
            return Err(Fault::Untold("the order of a new set depends on hashes".into()));
        }
        self.members(iterable)
    }

    /// As [`Self::elements`], for a use in which their order does not matter.
    pub fn members(&mut self, iterable: &Item) -> Result<Vec<Item>, Fault> {
        match self.view(iterable, "__iter__")? {
            View::Text(text) => {
                self.scratch.spend(text.len())?;
                Ok(text.chars().map(|character| Item::text(character.to_string())).collect())
            }
            View::Collection(Kind::Dict, dict) => Ok(self.items(&dict)?.into_iter().step_by(2).collect()),
            View::Collection(_, collection) => self.items(&collection),
            other => Err(self.unsupported("iter", &[&other])),
        }
    }
}

pub struct Range {
    start: i128,
    step: i128,
    pub length: usize,
}

impl Range {
    pub fn new(start: i64, stop: i64, step: i64) -> Result<Self, Fault> {
        if step == 0 {
            return Err(throws("ValueError: the step cannot be zero"));
        }
        let distance = (i128::from(stop) - i128::from(start)) * i128::from(step.signum());
        let length = distance.max(0).unsigned_abs().div_ceil(step.unsigned_abs().into());
        let length = i64::try_from(length).map_err(|_| Fault::NeedsProgram("range".into()))?;
        Ok(Self { start: start.into(), step: step.into(), length: length as usize })
    }

    pub fn of(parts: &[Item]) -> Result<Self, Fault> {
        match parts {
            &[
                Item::Value(Value::Long(start)),
                Item::Value(Value::Long(stop)),
                Item::Value(Value::Long(step)),
            ] => Self::new(start, stop, step),
            _ => Err(Fault::NeedsProgram("range".into())),
        }
    }

    pub fn number_at(&self, index: usize) -> i64 {
        (self.start + self.step * index as i128) as i64
    }

    pub fn at(&self, index: usize) -> Item {
        Item::integer(self.number_at(index))
    }

    pub fn contains(&self, number: i64) -> bool {
        let offset = i128::from(number) - self.start;
        offset % self.step == 0 && (0..self.length as i128).contains(&(offset / self.step))
    }
}

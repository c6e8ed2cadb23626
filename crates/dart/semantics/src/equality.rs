//! `==`, `identical`, and the lookups in maps and sets that rest on them.

use wavestep_expressions::Fault;
use wavestep_expressions::Found;
use wavestep_expressions::computed::{DEEPEST_COLLECTION, Located, too_deep};
use wavestep_model::{LONGEST_INLINE_TEXT, Value};

use crate::evaluate::Evaluation;
use crate::values::{Item, Kind, View};

fn unknown_constant(symbol: &str) -> Fault {
    Fault::Untold(format!("the recording does not tell what `{symbol}` is").into())
}

/// A typed constant, where the other symbols are functions, patterns and the like.
fn is_name(symbol: &str) -> bool {
    symbol.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c))
}

impl Evaluation<'_, '_> {
    pub fn equals(&mut self, left: &Item, right: &Item) -> Result<bool, Fault> {
        self.nested_equals(left, right, 0)
    }

    fn nested_equals(&mut self, left: &Item, right: &Item, depth: usize) -> Result<bool, Fault> {
        self.scratch.spend(1)?;
        if let (Item::Value(Value::Null), Item::Value(Value::Object(_)))
        | (Item::Value(Value::Object(_)), Item::Value(Value::Null)) = (left, right)
        {
            return Ok(false);
        }
        Ok(match (self.view(left)?, self.view(right)?) {
            // Only the left side's operator is called.
            (View::Instance(type_id), _) if !self.surely_lacks(type_id, "==") => {
                let class = &self.catalog()[type_id].name;
                return Err(Fault::Untold(format!("`{class}` may have an `==` of its own").into()));
            }
            (View::Symbol(symbol), other) | (other, View::Symbol(symbol)) => {
                self.is_named(&other, &symbol)?
            }
            (View::Null, View::Null) => true,
            (View::Bool(left), View::Bool(right)) => left == right,
            (View::Int(left), View::Int(right)) => left == right,
            (View::Text(left), View::Text(right)) => left == right,
            // Each isolate has its own copy of an enum's values.
            (View::Enum(left_type, left), View::Enum(right_type, right)) => {
                left_type == right_type && left == right
            }
            (View::Collection(Kind::Record), View::Collection(Kind::Record)) => {
                self.are_equal_records(left, right, depth + 1)?
            }
            (View::Collection(left_kind), View::Collection(right_kind)) if left_kind != right_kind => false,
            (View::Collection(_), View::Collection(_)) | (View::Instance(_), View::Instance(_)) => {
                is_one_object(left, right)?
            }
            (left, right) => {
                left.as_double().zip(right.as_double()).is_some_and(|(left, right)| left == right)
            }
        })
    }

    /// Whether a value is the one that a symbol stands for.
    fn is_named(&mut self, view: &View, symbol: &str) -> Result<bool, Fault> {
        let is_sure = !is_name(symbol) || self.is_enum_value(symbol);
        let is_bare = !symbol.contains('.');
        match view {
            View::Enum(type_id, name) => {
                let class = &self.catalog()[*type_id].name;
                let whole = format!("{class}.{name}");
                if symbol == *name || symbol == whole || symbol.ends_with(&format!(".{whole}")) {
                    return Ok(true);
                }
                // Where the enum's values are known, a name that is none of them must be some other constant.
                let is_rival = is_bare
                    && (self.is_enum_value(&format!("{class}.{symbol}")) || !self.is_enum_value(&whole));
                if is_sure || is_rival { Ok(false) } else { Err(unknown_constant(symbol)) }
            }
            View::Symbol(other) if !is_name(symbol) && !is_name(other) => {
                Err(Fault::Untold("the recording does not tell functions and patterns apart".into()))
            }
            View::Symbol(other) if other == symbol => Ok(true),
            View::Symbol(other) if !self.is_enum_value(other) && is_name(other) => {
                Err(unknown_constant(other))
            }
            View::Null if is_bare => Ok(false),
            _ if is_sure => Ok(false),
            _ => Err(unknown_constant(symbol)),
        }
    }

    fn are_equal_records(&mut self, left: &Item, right: &Item, depth: usize) -> Result<bool, Fault> {
        if depth > DEEPEST_COLLECTION {
            return Err(too_deep());
        }
        let left = self.record_fields(left)?;
        let right = self.record_fields(right)?;
        if !left.iter().map(|(name, _)| name).eq(right.iter().map(|(name, _)| name)) {
            return Ok(false);
        }
        for ((_, left), (_, right)) in left.iter().zip(&right) {
            if !self.nested_equals(left, right, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn identical(&mut self, left: &Item, right: &Item) -> Result<bool, Fault> {
        match (self.view(left)?, self.view(right)?) {
            (View::Double(left), View::Double(right)) if !left.is_nan() => {
                Ok(left.to_bits() == right.to_bits())
            }
            (View::Int(_), View::Double(_)) | (View::Double(_), View::Int(_)) => Ok(false),
            (View::Instance(_), View::Instance(_)) => is_one_object(left, right),
            (View::Instance(_), View::Symbol(symbol)) => Err(unknown_constant(&symbol)),
            (View::Instance(_), _) => Ok(false),
            (View::Double(_), View::Double(other)) if other.is_nan() => {
                Err(Fault::NeedsProgram("identical".into()))
            }
            (View::Text(_) | View::Collection(Kind::Record), _) if self.equals(left, right)? => Err(
                Fault::Untold("the recording does not tell whether two equal values are one object".into()),
            ),
            _ => self.equals(left, right),
        }
    }

    /// The index of the first of these that equals `wanted`. A list asks each element, and a map asks the key.
    pub fn position<'i>(
        &mut self,
        items: impl IntoIterator<Item = &'i Item>,
        wanted: &Item,
        kind: Kind,
    ) -> Result<Option<usize>, Fault> {
        let is_hashed = matches!(kind, Kind::Map | Kind::Set);
        if is_hashed {
            self.require_plain_hash(wanted)?;
        }
        for (index, item) in items.into_iter().enumerate() {
            if if is_hashed { self.equals(wanted, item)? } else { self.equals(item, wanted)? } {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn require_plain_hash(&mut self, key: &Item) -> Result<(), Fault> {
        const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
        match self.view(key)? {
            View::Instance(type_id) if !self.surely_lacks(type_id, "hashCode") => {}
            // Such a number may equal one that has another hash.
            View::Double(number) if number.is_nan() || number.abs() > LARGEST_EXACT => {}
            _ => return Ok(()),
        }
        Err(Fault::NeedsProgram("hashCode".into()))
    }

    /// The value under a key of a map. For a set, it tells only whether the key is there.
    pub fn lookup(
        &mut self,
        collection: &Item,
        kind: Kind,
        key: &Item,
    ) -> Result<Option<Located<Kind>>, Fault> {
        let Item::Value(recorded @ Value::Object(id)) = collection else {
            let items = self.items(collection)?;
            let width = if kind == Kind::Map { 2 } else { 1 };
            let found = self.position(items.iter().step_by(width), key, kind)?;
            return Ok(found.map(|index| items[index * width + width - 1].clone().into()));
        };
        // These are all the forms in which an equal key could have been recorded.
        let forms = match self.view(key)? {
            View::Text(text) if text.len() <= LONGEST_INLINE_TEXT => vec![Value::Text(text)],
            View::Int(0) => vec![Value::Long(0), Value::Double(0.0), Value::Double(-0.0)],
            View::Int(number) if number.unsigned_abs() < 1 << 53 => {
                vec![Value::Long(number), Value::Double(number as f64)]
            }
            _ => Vec::new(),
        };
        let (.., size) = self.evaluator.reader().outline(recorded)?.ok_or(Fault::Unknown)?;
        let mut reader = self.evaluator.reader();
        let mut view = reader.content(*id)?.ok_or(Fault::Unknown)?;
        for form in &forms {
            if let Some(cell) = view.lookup(form)? {
                return Ok(Some(Found::from(cell).into()));
            }
        }
        if !forms.is_empty() && view.lookup(&Value::Unknown)?.is_none() {
            return Ok(None);
        }
        self.scratch.spend(size)?;
        let mut entries = view.entries(0, usize::MAX)?;
        let keys: Vec<Item> = entries.iter().map(|(key, _)| key.value.clone().into()).collect();
        let found = self.position(&keys, key, kind)?;
        Ok(found.map(|index| Found::from(entries.swap_remove(index).1).into()))
    }
}

fn is_one_object(left: &Item, right: &Item) -> Result<bool, Fault> {
    let is_new = |item: &Item| matches!(item, Item::Made(made) if made.is_new);
    match (left, right) {
        (Item::Value(left), Item::Value(right)) => Ok(left == right),
        (Item::Made(left), Item::Made(right)) if std::rc::Rc::ptr_eq(left, right) => Ok(true),
        _ if is_new(left) || is_new(right) => Ok(false),
        _ => Err(Fault::Untold("the recording does not tell which collections are constants".into())),
    }
}

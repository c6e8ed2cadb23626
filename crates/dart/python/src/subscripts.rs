//! Indexes, slices and keys, and the making of collections that have keys.

use wavestep_expressions::computed::{DEEPEST_COLLECTION, Located, too_deep};
use wavestep_expressions::{Fault, Found};
use wavestep_model::{Shape, TypeId, Value};

use crate::evaluate::Evaluation;
use crate::sources::defines_method;
use crate::values::{Item, Kind, Range, View, defines, inherits, surely_lacks, throws};

/// The position that an index means, counting from the end if it is negative.
fn position(index: i64, length: usize) -> Result<usize, Fault> {
    let counted = if index < 0 { index.saturating_add(length as i64) } else { index };
    usize::try_from(counted).ok().filter(|&position| position < length).ok_or(Fault::BadIndex(index, length))
}

impl Evaluation<'_, '_> {
    pub fn length(&mut self, item: &Item) -> Result<Item, Fault> {
        let length = match self.view(item, "__len__")? {
            View::Text(text) => text.chars().count(),
            View::Collection(kind, collection) if kind != Kind::Iterator => self.size(&collection)?,
            View::Instance(type_id) if self.is_guessed_collection(type_id, "__len__") => self.size(item)?,
            other => return Err(self.unsupported("len", &[&other])),
        };
        Ok(Item::integer(length as i64))
    }

    /// Whether it was recorded as a collection of a class that is known only by its name, and that the sources
    /// give no cause to think has this method of its own.
    pub fn is_guessed_collection(&self, type_id: TypeId, method: &str) -> bool {
        let class = &self.catalog()[type_id];
        class.supertypes.is_empty() && class.shape != Shape::Record && !defines_method(method, self.catalog())
    }

    pub fn index(&mut self, parent: &Item, key: &Item) -> Result<Located<Kind>, Fault> {
        let view = self.view(parent, "__getitem__")?;
        if let View::Collection(Kind::Dict, dict) = &view {
            return self.lookup(dict, key)?.map_or_else(|| self.missing(dict, key), Ok);
        }
        let key_view = self.view(key, "")?;
        let item = match (&view, key_view.index()) {
            (View::Text(text), Some(index)) => {
                let position = position(index, text.chars().count())?;
                Item::text(text.chars().skip(position).take(1).collect::<String>())
            }
            (View::Collection(Kind::Range, Item::Made(range)), Some(index)) => {
                let range = Range::of(&range.items)?;
                range.at(position(index, range.length)?)
            }
            (View::Collection(Kind::List | Kind::Tuple | Kind::Bytes, Item::Made(made)), Some(index)) => {
                made.items[position(index, made.items.len())?].clone()
            }
            // A recorded set has indexes too, by which its rows are named.
            (View::Collection(_, collection @ Item::Value(recorded)), Some(index)) => {
                let position = position(index, self.size(collection)?)?;
                return Ok(self.evaluator.index(recorded, Value::Long(position as i64))?.into());
            }
            (&View::Instance(type_id), _)
                if let (Item::Value(parent), Item::Value(key)) = (parent, key)
                    && self.is_guessed_collection(type_id, "__getitem__")
                    && let Ok(found) = self.evaluator.index(parent, key.clone()) =>
            {
                return Ok(found.into());
            }
            _ => return Err(self.unsupported("[]", &[&view, &key_view])),
        };
        Ok(item.into())
    }

    /// What a dict does about a key that it lacks.
    fn missing(&mut self, dict: &Item, key: &Item) -> Result<Located<Kind>, Fault> {
        if let Some(type_id) = self.class_of(dict)? {
            let class = &self.catalog()[type_id];
            if defines(class, "__missing__") || inherits(class, "defaultdict") {
                return Err(Fault::Untold(
                    "the key is missing, and the dict would make a value for it".into(),
                ));
            } else if inherits(class, "Counter") {
                return Ok(Item::integer(0).into());
            }
        }
        Err(match key {
            Item::Value(key) => Fault::NoKey(key.clone()),
            Item::Made(_) => throws("KeyError"),
        })
    }

    pub fn lookup(&mut self, dict: &Item, key: &Item) -> Result<Option<Located<Kind>>, Fault> {
        self.require_hashable(key, 0)?;
        let (Item::Value(Value::Object(id)), size) = (dict, self.size(dict)?) else {
            let items = self.items(dict)?;
            let found = self.position(items.iter().step_by(2), key)?;
            return Ok(found.map(|index| items[2 * index + 1].clone().into()));
        };
        let mut reader = self.evaluator.reader();
        let mut view = reader.content(*id)?.ok_or(Fault::Unknown)?;
        if let Item::Value(key @ (Value::Long(_) | Value::Text(_))) = key
            && let Some(cell) = view.lookup(key)?
        {
            return Ok(Some(Found::from(cell).into()));
        }
        self.scratch.spend(size)?;
        let mut entries = view.entries(0, usize::MAX)?;
        let keys: Vec<Item> = entries.iter().map(|(key, _)| key.value.clone().into()).collect();
        let found = self.position(&keys, key)?;
        Ok(found.map(|index| Found::from(entries.swap_remove(index).1).into()))
    }

    pub fn require_hashable(&mut self, key: &Item, depth: usize) -> Result<(), Fault> {
        match self.view(key, "__eq__")? {
            View::Collection(Kind::Tuple, _) if depth > DEEPEST_COLLECTION => Err(too_deep()),
            View::Collection(Kind::Tuple, tuple) => {
                self.items(&tuple)?.iter().try_for_each(|part| self.require_hashable(part, depth + 1))
            }
            View::Collection(
                kind @ (Kind::List | Kind::Set | Kind::Dict | Kind::Deque | Kind::Keys | Kind::Items),
                _,
            ) => Err(throws(format!("TypeError: a `{}` cannot be hashed", kind.name()))),
            View::Instance(type_id)
                if let class = &self.catalog()[type_id]
                    && (!surely_lacks(class, "__eq__")
                        || class.members.iter().any(|member| member.starts_with("=="))) =>
            {
                Err(Fault::NeedsProgram("__hash__".into()))
            }
            _ => Ok(()),
        }
    }

    /// A collection of these items. In a set or a dict, a key that comes again keeps its first place.
    pub fn collect(&mut self, kind: Kind, items: Vec<Item>) -> Result<Item, Fault> {
        if !kind.is_set() && kind != Kind::Dict {
            return Item::make(kind, items);
        }
        let width = if kind == Kind::Dict { 2 } else { 1 };
        let mut kept: Vec<Item> = Vec::new();
        for part in items.chunks_exact(width) {
            self.require_hashable(&part[0], 0)?;
            match self.position(kept.iter().step_by(width), &part[0])? {
                Some(index) if kind == Kind::Dict => kept[2 * index + 1] = part[1].clone(),
                Some(_) => {}
                None => kept.extend_from_slice(part),
            }
        }
        Item::make(kind, kept)
    }

    /// `bounds` are the start, the stop and the step.
    pub fn slice(&mut self, sequence: &Item, bounds: &[Item]) -> Result<Item, Fault> {
        let view = self.view(sequence, "__getitem__")?;
        match &view {
            View::Text(text) => {
                self.scratch.spend(text.len() / 16)?;
                let characters: Vec<char> = text.chars().collect();
                Ok(Item::text(self.pick(&characters, bounds)?.into_iter().collect::<String>()))
            }
            View::Collection(kind @ (Kind::List | Kind::Tuple | Kind::Bytes), collection) => {
                let items = self.items(collection)?;
                Item::make(*kind, self.pick(&items, bounds)?)
            }
            View::Collection(Kind::Range | Kind::Dict, _) => Err(Fault::NeedsProgram("[:]".into())),
            _ => Err(self.unsupported("[:]", &[&view])),
        }
    }

    fn pick<T: Clone>(&mut self, items: &[T], bounds: &[Item]) -> Result<Vec<T>, Fault> {
        let mut given = Vec::new();
        for bound in bounds {
            given.push(match self.view(bound, "")? {
                View::None => None,
                view => Some(view.index().ok_or_else(|| self.unsupported("[:]", &[&view]))?),
            });
        }
        let length = items.len() as i64;
        let step = given[2].unwrap_or(1);
        let (least, most) = if step < 0 { (-1, length - 1) } else { (0, length) };
        let place =
            |index: i64| if index < 0 { index.saturating_add(length) } else { index }.clamp(least, most);
        let (first, last) = if step < 0 { (most, least) } else { (least, most) };
        let range = Range::new(given[0].map_or(first, place), given[1].map_or(last, place), step)?;
        Ok((0..range.length).map(|index| items[range.number_at(index) as usize].clone()).collect())
    }
}

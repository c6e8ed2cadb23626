//! What a language's own evaluator works with: collections that the run never had, such as a slice, names that a
//! lambda binds, and a budget. `K` is the language's list of the kinds of collection.

use std::rc::Rc;

use wavestep_model::{ArcStr, Moment, Value};

use crate::{Evaluator, Fault, Found, MOST_ELEMENTS, Node, Reader};

/// The most operations, elements and characters that one evaluation may go through.
const BUDGET: usize = 2_000_000;
/// How deep collections may be nested where they are made, compared or turned into text.
pub const DEEPEST_COLLECTION: usize = 32;

#[derive(Clone, Debug)]
pub enum Computed<K> {
    Value(Value),
    Made(Rc<Made<K>>),
}

#[derive(Debug)]
pub struct Made<K> {
    pub kind: K,
    /// Its elements, or its keys and values in turn.
    pub items: Vec<Computed<K>>,
    /// Whether it is sure to be no object of the run, as a copy of one or a constant may be.
    pub is_new: bool,
    depth: usize,
}

pub trait CollectionKind: Copy {
    /// What is shown before and after this many items.
    fn brackets(self, items: usize) -> (&'static str, &'static str);

    fn has_entries(self) -> bool;
}

/// A value, and for a path the event that put it there.
pub struct Located<K> {
    pub value: Computed<K>,
    pub written: Option<Moment>,
}

impl<K> From<Value> for Computed<K> {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl<K> From<Computed<K>> for Located<K> {
    fn from(value: Computed<K>) -> Self {
        Self { value, written: None }
    }
}

impl<K> From<Found> for Located<K> {
    fn from(found: Found) -> Self {
        Self { value: found.value.into(), written: found.written }
    }
}

pub fn too_deep() -> Fault {
    Fault::Declined(format!("an expression may go through collections {DEEPEST_COLLECTION} deep at most"))
}

impl<K: CollectionKind> Computed<K> {
    pub fn truth(truth: bool) -> Self {
        Self::Value(Value::Bool(truth))
    }

    pub fn integer(number: i64) -> Self {
        Self::Value(Value::Long(number))
    }

    pub fn float(number: f64) -> Self {
        Self::Value(Value::Double(number))
    }

    pub fn text(text: impl Into<ArcStr>) -> Self {
        Self::Value(Value::Text(text.into()))
    }

    pub fn make(kind: K, items: Vec<Self>) -> Result<Self, Fault> {
        Self::collection(kind, items, true)
    }

    /// One that stands for an object that the run may have had.
    pub fn copy(kind: K, items: Vec<Self>) -> Result<Self, Fault> {
        Self::collection(kind, items, false)
    }

    fn collection(kind: K, items: Vec<Self>, is_new: bool) -> Result<Self, Fault> {
        let depth_of = |item: &Self| if let Self::Made(made) = item { made.depth } else { 0 };
        let depth = 1 + items.iter().map(depth_of).max().unwrap_or(0);
        if depth > DEEPEST_COLLECTION {
            return Err(too_deep());
        }
        Ok(Self::Made(Rc::new(Made { kind, items, is_new, depth })))
    }
}

impl Evaluator<'_> {
    /// Whether the name that a path starts with is visible, which decides between the two of a [`Node::Either`].
    pub fn sees_start_of(&mut self, path: &mut Node) -> Result<bool, Fault> {
        match path {
            Node::Visible(name) => Ok(self.bind(name)?.is_some()),
            _ => path.operands().first_mut().map_or(Ok(true), |parent| self.sees_start_of(parent)),
        }
    }

    /// The fault for a name that is no variable anywhere in the recording. It is not merely out of scope: the
    /// program may know it as something that is not recorded, so a condition on it is not false.
    pub fn unrecorded(&self, name: &ArcStr) -> Fault {
        if self.is_condition {
            return Fault::Untold(format!("`{name}` is not a recorded variable").into());
        }
        Fault::Unbound(name.clone())
    }
}

/// The state of one evaluation.
pub struct Scratch<K> {
    /// The names that are bound, innermost last.
    pub bindings: Vec<(ArcStr, Computed<K>)>,
    spent: usize,
}

impl<K> Default for Scratch<K> {
    fn default() -> Self {
        Self { bindings: Vec::new(), spent: 0 }
    }
}

impl<K: CollectionKind> Scratch<K> {
    /// Call it before doing this much work, or taking this much memory.
    pub fn spend(&mut self, amount: usize) -> Result<(), Fault> {
        self.spent = self.spent.saturating_add(amount);
        if self.spent > BUDGET {
            let why =
                format!("an expression may go through {BUDGET} operations, elements and characters at most");
            return Err(Fault::Declined(why));
        }
        Ok(())
    }

    pub fn bound(&self, name: &ArcStr) -> Result<Computed<K>, Fault> {
        match self.bindings.iter().rfind(|(bound, _)| bound == name) {
            Some((_, value)) => Ok(value.clone()),
            None => {
                Err(Fault::Declined(format!("`changed` cannot follow `{name}`, which the expression binds")))
            }
        }
    }

    /// The result of a whole expression. A collection that it made becomes the text that shows it, which unlike
    /// an object stays the same from one step to the next.
    pub fn finish(&mut self, located: Located<K>, reader: &mut Reader) -> Result<Found, Fault> {
        let value = match located.value {
            Computed::Value(value) => value,
            made => {
                let mut text = String::new();
                self.show(&made, reader, &mut text)?;
                Value::Symbol(text.into())
            }
        };
        Ok(Found { value, written: located.written })
    }

    fn show(&mut self, computed: &Computed<K>, reader: &mut Reader, out: &mut String) -> Result<(), Fault> {
        let made = match computed {
            Computed::Made(made) => made,
            Computed::Value(value) => {
                let text = reader.format(value)?;
                out.push_str(&text);
                return self.spend(text.len());
            }
        };
        self.spend(1)?;
        let (opening, closing) = made.kind.brackets(made.items.len());
        let parts = made.items.chunks(if made.kind.has_entries() { 2 } else { 1 });
        let left_out = parts.len().saturating_sub(MOST_ELEMENTS);
        out.push_str(opening);
        for (index, part) in parts.take(MOST_ELEMENTS).enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            self.show(&part[0], reader, out)?;
            if let Some(value) = part.get(1) {
                out.push_str(": ");
                self.show(value, reader, out)?;
            }
        }
        if left_out > 0 {
            out.push_str(&format!(", … {left_out} more"));
        }
        out.push_str(closing);
        Ok(())
    }

    /// The elements of a recorded list or set, or the keys and values of a map in turn.
    pub fn items(&mut self, collection: &Value, reader: &mut Reader) -> Result<Vec<Computed<K>>, Fault> {
        let (.., size) = reader.outline(collection)?.ok_or(Fault::Unknown)?;
        self.spend(size)?;
        let mut items = Vec::new();
        for child in reader.children(collection, 0, usize::MAX)? {
            if let crate::Key::Entry(key) = child.key {
                items.push(key.into());
            }
            items.push(child.cell.value.into());
        }
        Ok(items)
    }
}

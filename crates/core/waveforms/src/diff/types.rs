//! Tells apart values that read alike and have different types, as `Integer` 1 and `Long` 1 do. That is a difference
//! only where both sides declare the same type, since an `int` on one side may be a `long` on the other.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wavestep_expressions::{Key, Reader, simple_name};
use wavestep_model::{Catalog, Shape, Value, VariableId};

use super::extent::Extent;
use crate::Result;

/// How many of the values inside an object are looked at, the nearest first.
const MOST_INSIDE: usize = 128;

/// A type's name, by a number that means the same on both sides.
type Name = u32;

/// Stands for whatever is declared, where both sides run the same code.
const ANY_DECLARED: Name = Name::MAX;

#[derive(Clone, Copy, Debug)]
pub struct ValueType {
    kind: &'static str,
    /// None for a value that is no object, and for an object whose text names its class.
    class: Option<Name>,
}

/// The types in one write.
#[derive(Clone, Debug)]
pub struct WrittenTypes {
    /// None if it is not known.
    declared: Option<Name>,
    own: ValueType,
    inside: Box<[ValueType]>,
}

/// Two types that differ, and whether they are those of values inside the written ones.
pub struct TypeDifference {
    types: [ValueType; 2],
    is_inside: bool,
}

pub struct Types {
    names: Vec<String>,
    /// For each side, by variable.
    declared: [Vec<Option<Name>>; 2],
    /// For each side, by type.
    classes: [Vec<Name>; 2],
    is_same_code: bool,
}

impl Types {
    pub fn new(sides: &[Extent; 2]) -> Self {
        let mut names = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut number = |name: &str| {
            *numbers.entry(name.to_owned()).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() as Name - 1
            })
        };
        let catalogs = sides.each_ref().map(|side| side.trace.catalog());
        let declared = catalogs.map(|catalog| {
            let type_names = catalog.variables().iter().map(|variable| &variable.type_name);
            type_names.map(|name| (!name.is_empty()).then(|| number(name))).collect()
        });
        let classes = catalogs
            .map(|catalog| catalog.types().iter().map(|own| number(simple_name(&own.name))).collect());
        Self { names, declared, classes, is_same_code: is_same_code(sides) }
    }

    /// `variable` is the one that is assigned, if any is. Objects are looked into by [`Types::look_into`].
    #[inline]
    pub fn of(&self, side: usize, variable: Option<VariableId>, value: &Value) -> WrittenTypes {
        let declared = if self.is_same_code {
            Some(ANY_DECLARED)
        } else {
            variable.and_then(|variable| self.declared[side][variable.index()])
        };
        WrittenTypes { declared, own: ValueType { kind: kind(value), class: None }, inside: Box::default() }
    }

    /// `is_shown` tells whether the object's content is shown, and is known.
    pub fn look_into(
        &self,
        side: usize,
        object: &Value,
        is_shown: bool,
        types: &mut WrittenTypes,
        reader: &mut Reader,
    ) -> Result<()> {
        if types.declared.is_none() {
            return Ok(());
        }
        types.own = self.type_of(side, object, reader)?;
        // A recording does not say how fields and elements are declared.
        if !self.is_same_code || !is_shown {
            return Ok(());
        }
        let mut inside = Vec::new();
        let mut waiting = VecDeque::from([object.clone()]);
        while let Some(outer) = waiting.pop_front()
            && inside.len() < MOST_INSIDE
        {
            for child in reader.children(&outer, 0, MOST_INSIDE.saturating_sub(inside.len()))? {
                if let Key::Entry(key) = &child.key {
                    inside.push(self.type_of(side, key, reader)?);
                }
                let own = self.type_of(side, &child.cell.value, reader)?;
                inside.push(own);
                if own.kind == OBJECT {
                    waiting.push_back(child.cell.value);
                }
            }
        }
        types.inside = inside.into();
        Ok(())
    }

    fn type_of(&self, side: usize, value: &Value, reader: &mut Reader) -> Result<ValueType> {
        let Value::Object(_) = value else { return Ok(ValueType { kind: kind(value), class: None }) };
        let Some((type_id, shape, _)) = reader.outline(value)? else {
            return Ok(ValueType { kind: UNTYPED, class: None });
        };
        let class = Some(self.classes[side][type_id.index()]);
        Ok(match shape {
            Shape::Scalar => ValueType { kind: kind(&reader.plain(value.clone())?), class },
            Shape::Chars => ValueType { kind: "characters", class },
            Shape::List | Shape::Set | Shape::Map => ValueType { kind: OBJECT, class },
            _ => ValueType { kind: OBJECT, class: None },
        })
    }

    /// What to put after one side's value, as in `1 (long)`.
    pub fn label(&self, difference: &TypeDifference, side: usize) -> String {
        let own = difference.types[side];
        let name = own.class.map_or(own.kind, |class| &self.names[class as usize]);
        if difference.is_inside { format!("(holding {name})") } else { format!("({name})") }
    }
}

const OBJECT: &str = "object";
const UNTYPED: &str = "";

#[inline]
fn kind(value: &Value) -> &'static str {
    match value {
        Value::Absent | Value::Unknown | Value::Null => UNTYPED,
        Value::Bool(_) => "boolean",
        Value::Int(_) => "int",
        Value::Long(_) => "long",
        Value::Float(_) => "float",
        Value::Double(_) => "double",
        Value::Decimal(_) => "decimal",
        Value::Char(_) => "char",
        Value::Text(_) => "string",
        Value::Symbol(_) => "constant",
        Value::Object(_) => OBJECT,
    }
}

impl ValueType {
    #[inline]
    fn is_like(self, other: Self) -> bool {
        self.kind == other.kind && self.class.zip(other.class).is_none_or(|(own, other)| own == other)
    }

    #[inline]
    fn is_known(self) -> bool {
        !self.kind.is_empty()
    }
}

impl WrittenTypes {
    /// For two values that read alike.
    #[inline]
    pub fn difference(&self, other: &Self) -> Option<TypeDifference> {
        if self.declared.is_none() || self.declared != other.declared {
            return None;
        }
        if self.own.is_known() && other.own.is_known() && !self.own.is_like(other.own) {
            return Some(TypeDifference { types: [self.own, other.own], is_inside: false });
        }
        // After an unknown value, the two lists may be out of step.
        let (&own, &other) =
            self.inside.iter().zip(&other.inside).find(|(own, other)| !own.is_like(**other))?;
        (own.is_known() && other.is_known())
            .then_some(TypeDifference { types: [own, other], is_inside: true })
    }
}

/// Whether both sides are the same functions of the same program.
fn is_same_code(sides: &[Extent; 2]) -> bool {
    let [left, right] = sides.each_ref().map(|side| side.trace.catalog());
    let scopes = sides.each_ref().map(|side| {
        Vec::from_iter(side.scope.iter().flatten().map(|&function| &side.trace.catalog()[function].name))
    });
    let [left, right] = [own_sources(left), own_sources(right)];
    // One run may load code that the other does not, but both start in the same file.
    let is_unchanged = |&(name, text): &(&str, &str)| {
        right.iter().all(|&(other, other_text)| other != name || (!text.is_empty() && text == other_text))
    };
    scopes[0] == scopes[1]
        && !left.is_empty()
        && left.first() == right.first()
        && left.iter().all(is_unchanged)
}

/// The name and text of each source that is not a library's. A text that was not recorded is empty.
fn own_sources(catalog: &Catalog) -> Vec<(&str, &str)> {
    let own = catalog.functions().iter().filter(|function| !function.library);
    let mut sources: Vec<_> = own.map(|function| function.source).collect();
    sources.dedup();
    sources
        .into_iter()
        .map(|id| (catalog[id].name.as_str(), catalog[id].text.as_deref().unwrap_or_default()))
        .collect()
}

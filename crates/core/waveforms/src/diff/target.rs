//! What a write is to, named so that the other side's counterpart has the same name.

use wavestep_expressions::{Key, format_plain};
use wavestep_model::ArcStr;

use super::pairing::{PairedVariable, Pairing};

/// What was written to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WriteTarget {
    Variable(PairedVariable),
    /// An object, or one cell of it.
    Inside(Holder, Option<Key>),
    Effect(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Variable(PairedVariable),
    Field(PairedVariable, ArcStr),
    /// No variable is near it, so it is known only by its type.
    Type(ArcStr),
}

impl Holder {
    pub fn variable(&self) -> Option<PairedVariable> {
        match *self {
            Self::Variable(shared) | Self::Field(shared, _) => Some(shared),
            Self::Type(_) => None,
        }
    }
}

impl WriteTarget {
    pub fn name(&self, pairing: &Pairing) -> String {
        let variable = |shared: &PairedVariable| &pairing.names[*shared as usize];
        let (holder, key) = match self {
            Self::Variable(shared) => return variable(shared).clone(),
            Self::Effect(name) => return format!("<{name}>"),
            Self::Inside(Holder::Variable(shared), key) => (variable(shared).clone(), key),
            Self::Inside(Holder::Field(shared, field), key) => (format!("{}.{field}", variable(shared)), key),
            Self::Inside(Holder::Type(name), key) => (format!("<{name}>"), key),
        };
        path(holder, key.as_ref())
    }
}

pub fn path(holder: String, key: Option<&Key>) -> String {
    match key {
        None => holder,
        Some(Key::Field(field)) => format!("{holder}.{field}"),
        Some(Key::Index(index)) => format!("{holder}[{index}]"),
        Some(Key::Entry(key)) => format!("{holder}[{}]", format_plain(key, &Default::default())),
    }
}

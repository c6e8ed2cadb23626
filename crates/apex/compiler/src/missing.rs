//! What a program uses that neither the project nor wavestep declares, though the platform may.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    /// A class or an object, by its name as written, which may have dots.
    Type(String),
    Field {
        object: String,
        name: String,
    },
    Relationship {
        object: String,
        name: String,
    },
    /// A variable, a property, a constant or a label.
    Variable {
        owner: String,
        name: String,
    },
    Method {
        class: String,
        name: String,
        arguments: String,
    },
    Constructor {
        class: String,
        arguments: String,
    },
    /// A part of the language, in words.
    Feature(String),
}

impl Missing {
    /// The parts of its dotted name, outermost first. A feature has none.
    pub fn path(&self) -> Vec<&str> {
        match self {
            Self::Type(name) | Self::Constructor { class: name, .. } => name.split('.').collect(),
            Self::Field { object: owner, name }
            | Self::Relationship { object: owner, name }
            | Self::Variable { owner, name }
            | Self::Method { class: owner, name, .. } => owner.split('.').chain([name.as_str()]).collect(),
            Self::Feature(_) => Vec::new(),
        }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(name) => write!(f, "the type {name}"),
            Self::Field { object, name } => write!(f, "the field {object}.{name}"),
            Self::Relationship { object, name } => write!(f, "the relationship {object}.{name}"),
            Self::Variable { owner, name } => write!(f, "{owner}.{name}"),
            Self::Method { class, name, arguments } => write!(f, "{class}.{name}({arguments})"),
            Self::Constructor { class, arguments } => write!(f, "new {class}({arguments})"),
            Self::Feature(words) => f.write_str(words),
        }
    }
}

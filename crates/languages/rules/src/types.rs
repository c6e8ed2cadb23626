//! The language's types, and how messages speak of them.

use wavestep_vm::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    String,
    Boolean,
    List,
    Map,
    /// Known only during the run. An expression with an error has it too, so that one fault is told once.
    Any,
    Void,
}

impl Type {
    pub const ALL: [Self; 7] =
        [Self::Number, Self::String, Self::Boolean, Self::List, Self::Map, Self::Any, Self::Void];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::String => "string",
            Self::Boolean => "boolean",
            Self::List => "list",
            Self::Map => "map",
            Self::Any => "any",
            Self::Void => "void",
        }
    }

    /// As in a sentence: `a number`.
    pub fn phrase(self) -> String {
        match self {
            Self::Any => "a value".into(),
            Self::Void => "nothing".into(),
            _ => format!("a {}", self.name()),
        }
    }

    pub fn of(kind: Kind) -> Self {
        Self::ALL.into_iter().find(|known| known.kind() == Some(kind)).unwrap_or(Self::Void)
    }

    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Number => Some(Kind::Number),
            Self::String => Some(Kind::Text),
            Self::Boolean => Some(Kind::Bool),
            Self::List => Some(Kind::List),
            Self::Map => Some(Kind::Map),
            Self::Any | Self::Void => None,
        }
    }

    /// Whether a value of this type might be one of those.
    pub fn may_be(self, wanted: &[Self]) -> bool {
        self == Self::Any || wanted.contains(&Self::Any) || wanted.contains(&self)
    }
}

/// `a string, a list or a map`.
pub fn one_of(types: &[Type]) -> String {
    either(types.iter().map(|choice| choice.phrase()).collect())
}

pub fn either(mut choices: Vec<String>) -> String {
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}

/// The one sentence for a value of the wrong type, whether found before the run or during it.
pub fn mismatch(subject: &str, wanted: &[Type], found: &str) -> String {
    format!("{subject} must be {}, but this is {found}", one_of(wanted))
}

pub const KEYS: &[Type] = &[Type::String, Type::Number];
pub const CONTAINERS: &[Type] = &[Type::String, Type::List, Type::Map];

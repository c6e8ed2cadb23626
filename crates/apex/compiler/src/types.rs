//! Types, each numbered once. A run makes more, as `Map.keySet()` does, and so any thread may add one.
//! Invariant: a class with no type arguments has its class's number.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use wavestep_vm::ClassId;

use crate::missing::Missing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u16);

impl From<ClassId> for TypeId {
    fn from(class: ClassId) -> Self {
        Self(class.0)
    }
}

impl PartialEq<ClassId> for TypeId {
    fn eq(&self, class: &ClassId) -> bool {
        self.0 == class.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Class(ClassId, Vec<TypeId>),
    /// A library class's type parameter, by its index.
    Parameter(usize),
    /// It goes with every type, and fails where a value of it is used.
    Unknown(Unavailable),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unavailable {
    Unsupported(Missing),
    /// A class's syntax error.
    Broken(String),
}

const PAGE: usize = 256;

type TypePage = OnceLock<Box<[OnceLock<Type>]>>;

/// The table of types. Reading it takes no lock.
pub struct Types {
    pages: Vec<TypePage>,
    numbers: Mutex<FxHashMap<Type, TypeId>>,
}

impl Default for Types {
    fn default() -> Self {
        Self { pages: vec![TypePage::new(); PAGE], numbers: Mutex::default() }
    }
}

impl Types {
    pub fn intern(&self, wanted: Type) -> TypeId {
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        let full = || {
            Type::Unknown(Unavailable::Unsupported(Missing::Feature(format!("more than {} types", u16::MAX))))
        };
        let is_full = numbers.len() >= usize::from(u16::MAX) && !numbers.contains_key(&wanted);
        let next = numbers.len();
        *numbers.entry(if is_full { full() } else { wanted }).or_insert_with_key(|new| {
            let page = self.pages[next / PAGE].get_or_init(|| vec![OnceLock::new(); PAGE].into());
            page[next % PAGE].get_or_init(|| new.clone());
            TypeId(next as u16)
        })
    }

    pub fn get(&self, id: TypeId) -> &Type {
        let index = usize::from(id.0);
        let page = self.pages[index / PAGE].get();
        page.and_then(|page| page[index % PAGE].get()).expect("a type is stored before it has a number")
    }
}

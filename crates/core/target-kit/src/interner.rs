//! Declares a thing the first time that it is met, and gives the same id each time after.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use wavestep_model::{
    Function, FunctionId, Scope, ScopeId, Site, SiteId, Type, TypeId, Variable, VariableId,
};
use wavestep_trace::Recorder;

/// The ids of one kind of declaration. The key is whatever makes two of them the same to the target, and
/// by default the whole declaration.
pub struct Interner<Declared: Declare, Key = Declared>(FxHashMap<Key, Declared::Id>);

impl<Declared: Declare, Key> Default for Interner<Declared, Key> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Declared: Declare, Key: Eq + Hash> Interner<Declared, Key> {
    /// `describe` is called only for a new key, so a known one costs a lookup and no more.
    #[inline]
    pub fn get_or_declare(
        &mut self,
        key: Key,
        recorder: &mut Recorder,
        describe: impl FnOnce() -> Declared,
    ) -> Declared::Id {
        *self.0.entry(key).or_insert_with(|| describe().declare(recorder))
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<Declared::Id> {
        self.0.get(key).copied()
    }
}

impl<Declared: Declare + Copy + Eq + Hash> Interner<Declared> {
    #[inline]
    pub fn intern(&mut self, declared: Declared, recorder: &mut Recorder) -> Declared::Id {
        self.get_or_declare(declared, recorder, || declared)
    }
}

/// Something that a recording declares once, and then names by its id.
pub trait Declare {
    type Id: Copy;

    fn declare(self, recorder: &mut Recorder) -> Self::Id;
}

macro_rules! declarable {
    ($($declared:ty => $id:ty, $method:ident;)*) => {$(
        impl Declare for $declared {
            type Id = $id;

            fn declare(self, recorder: &mut Recorder) -> $id {
                recorder.$method(self)
            }
        }
    )*};
}

declarable! {
    Function => FunctionId, declare_function;
    Variable => VariableId, declare_variable;
    Scope => ScopeId, declare_scope;
    Site => SiteId, declare_site;
    Type => TypeId, declare_type;
}

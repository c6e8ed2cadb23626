//! What a recording declares once and then names by id: sources, functions, variables, sites, types.
//! Invariant: a declaration refers only to earlier ones, so every id in a [`Catalog`] is in range.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Arithmetic, FunctionId, ScopeId, SiteId, Source, SourceId, Structure, ThreadId, TypeId, VariableId,
};

/// The name of the function that holds a script's top-level code.
pub const TOP_LEVEL: &str = "<top>";

/// The most variables that one function may have.
pub const MOST_SLOTS: u32 = 1 << 17;

/// All that readers need to know of a language, as data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    /// `rules`, `java`.
    pub language: String,
    pub names_ignore_case: bool,
    /// Whether `==` and `<` on text ignore case.
    pub text_ignores_case: bool,
    /// Whether `1` in an expression is a 64-bit float, as in a language with one number type.
    pub numbers_are_floats: bool,
    /// Whether `1` in an expression is a 32-bit integer. Otherwise it has 64 bits.
    pub integers_are_32_bit: bool,
    /// Without it, each operator follows its operands' types as in Java.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arithmetic: Option<Arithmetic>,
    /// Whether `'a'` is a character. Otherwise it is text.
    pub has_characters: bool,
    /// Whether text is measured and indexed in UTF-16 units. Otherwise it is in code points.
    pub text_is_utf16: bool,
    pub floats: FloatFormat,
    /// The variable whose fields can be named bare, such as `this`.
    pub receiver: Option<String>,
    /// How the name starts of a field that leads to an enclosing object, whose fields count as the inner one's.
    pub enclosing: Option<String>,
    /// Whether one object may have several ids, because its target knows it only by the path to it.
    pub lacks_identity: bool,
    /// Whether a statement is declared only once it is reached, so that a line with no site may still be code.
    pub sites_only_as_reached: bool,
    /// Whether library code stands for a platform, so that what it does counts as its caller's doing.
    pub hides_library: bool,
    /// The whole names of such a library's globals that are worth showing once they have counted something.
    pub counters: Vec<String>,
    /// How the name ends of a function that gives a class's globals their first values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub static_initializer: Option<String>,
}

impl Dialect {
    #[inline]
    pub fn is_same_name(&self, one: &str, other: &str) -> bool {
        one == other || (self.names_ignore_case && one.eq_ignore_ascii_case(other))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FloatFormat {
    /// `10000000.0`, and an exponent (`1e21`, `1e-7`) only for the very large and very small.
    #[default]
    Plain,
    /// `1.0E7` from ten million up, and `1.0E-4` below a thousandth.
    Scientific,
    /// As `Plain`, but an exponent always has a sign, as in Dart: `1e+21`.
    SignedExponent,
    /// `1e+16` from there up, `1e-05` from there down, `inf` and `nan`, as in Python.
    PaddedExponent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    /// As shown in a stack: `badSort`, `com.acme.Bank.main`, [`TOP_LEVEL`].
    pub name: String,
    /// The namespace whose globals it can name bare, such as its class. Empty for a script.
    pub namespace: String,
    pub source: SourceId,
    pub line: u32,
    /// Stepped over, unless a breakpoint is in it or the user asks to step into it.
    pub library: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub owner: Owner,
    /// Where it is declared, to tell it from another of the same name.
    pub line: u32,
    /// The declared type as the language writes it, or empty.
    #[serde(default)]
    pub type_name: String,
}

impl Variable {
    /// Whether it is a global with a name such as `MAX_SIZE`, which by custom never changes.
    pub fn is_named_as_constant(&self) -> bool {
        let is_in_capitals =
            self.name.contains(char::is_uppercase) && !self.name.contains(char::is_lowercase);
        matches!(self.owner, Owner::Global(_)) && self.name.len() > 1 && is_in_capitals
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// One per call. It keeps its value until the call ends, even after its block has.
    Local(FunctionId),
    /// One per run, in this namespace. Every function sees those of the empty namespace.
    Global(String),
}

/// The local variables in scope, as a chain from the newest outward, so that sites share their tails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(VariableId, u32, Option<ScopeId>)", into = "(VariableId, u32, Option<ScopeId>)")]
pub struct Scope {
    pub variable: VariableId,
    /// How deeply the variable's block is nested. Parameters and a function's own body are 0.
    pub block: u32,
    pub outer: Option<ScopeId>,
}

/// A place where a step can happen, in its function's source. Lines and columns count from 1; 0 is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(FunctionId, u32, u32, Option<ScopeId>)", into = "(FunctionId, u32, u32, Option<ScopeId>)")]
pub struct Site {
    pub function: FunctionId,
    pub line: u32,
    pub column: u32,
    pub scope: Option<ScopeId>,
}

// Scopes and sites are most of a catalog, so they are stored without their field names.
macro_rules! stored_as_tuple {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        impl From<($($type),*)> for $name {
            fn from(($($field),*): ($($type),*)) -> Self {
                Self { $($field),* }
            }
        }

        impl From<$name> for ($($type),*) {
            fn from(whole: $name) -> Self {
                ($(whole.$field),*)
            }
        }
    };
}
stored_as_tuple!(Scope { variable: VariableId, block: u32, outer: Option<ScopeId> });
stored_as_tuple!(Site { function: FunctionId, line: u32, column: u32, scope: Option<ScopeId> });

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Type {
    /// In full: `list`, `int[]`, `com.acme.Bank$Account`.
    pub name: String,
    pub shape: Shape,
    /// The names of a record's or a scalar's cells.
    pub fields: Vec<String>,
    /// Every type that it extends or implements, so that `catch` can name one.
    pub supertypes: Vec<String>,
    /// The methods, getters and operators that it has, for a language whose code is not recorded. Only that
    /// language reads them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// Whether a map or set is shown in the order of its keys. Otherwise it is in the order recorded.
    pub sorted: bool,
    /// For a view of a collection, the type that it is shown with. Its language works out the content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown_as: Option<TypeId>,
    /// Whether it is a record whose fields are a library's own business, so that views show few of them unasked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub library: bool,
}

impl Type {
    /// Whether a subclass has a field of the same name, so that no path leads to this one.
    pub fn hides_field(&self, index: usize) -> bool {
        self.fields.get(index).is_some_and(|name| self.fields[index + 1..].contains(name))
    }
}

/// How an object's cells are to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// One cell for each of the type's fields.
    #[default]
    Record,
    /// Stands for the value of its first cell: a long string, a box, an enum constant.
    Scalar,
    List,
    /// A list of characters that is shown as text, such as a string builder.
    Chars,
    /// Entries: a key, then its value.
    Map,
    /// Entries whose values mean nothing.
    Set,
    /// Entries whose keys are the names of fields, as text.
    OpenRecord,
}

impl Shape {
    pub fn has_entries(self) -> bool {
        matches!(self, Self::Map | Self::Set | Self::OpenRecord)
    }
}

/// What a language needs, besides the sources, to run a function again on recorded state. Only it reads this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Code {
    /// What sort of thing it is, such as `class`.
    pub kind: String,
    pub name: String,
    /// Bytes are in Base64. It is shared, since a catalog is copied as it grows.
    pub content: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    Source(Source),
    Function(Function),
    Variable(Variable),
    Scope(Scope),
    Site(Site),
    Type(Type),
    Code(Code),
    /// It is shared, since a catalog is copied as it grows.
    Structure(Arc<Structure>),
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadDeclaration(&'static str);

/// The declarations so far. Each kind is numbered from 0 in the order declared.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub dialect: Dialect,
    /// Whether it was read from a file, which anyone may have written.
    pub is_from_elsewhere: bool,
    sources: Vec<Source>,
    functions: Vec<Function>,
    variables: Vec<Variable>,
    scopes: Vec<Scope>,
    sites: Vec<Site>,
    types: Vec<Type>,
    has_views: bool,
    code: Vec<Code>,
    structures: BTreeMap<FunctionId, Arc<Structure>>,
    slots: Vec<u32>,
    locals: Vec<Vec<VariableId>>,
    globals: Vec<VariableId>,
}

impl Catalog {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// Adds a declaration, and returns its number among those of its kind.
    pub fn declare(&mut self, declaration: Declaration) -> Result<u32, BadDeclaration> {
        fn add<T>(table: &mut Vec<T>, item: T) -> Result<u32, BadDeclaration> {
            table.push(item);
            Ok(table.len() as u32 - 1)
        }
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(BadDeclaration(fault)) };
        match declaration {
            Declaration::Source(source) => add(&mut self.sources, source),
            Declaration::Type(declared) => {
                if let Some(shown_as) = declared.shown_as {
                    require(shown_as.index() < self.types.len(), "a view is shown as no type")?;
                    self.has_views = true;
                }
                add(&mut self.types, declared)
            }
            Declaration::Code(code) => add(&mut self.code, code),
            Declaration::Function(function) => {
                require(function.source.index() < self.sources.len(), "a function names no source")?;
                self.locals.push(Vec::new());
                add(&mut self.functions, function)
            }
            Declaration::Variable(variable) => {
                let siblings = match variable.owner {
                    Owner::Global(_) => &mut self.globals,
                    Owner::Local(function) => {
                        let locals = self.locals.get_mut(function.index());
                        let locals = locals.ok_or(BadDeclaration("a variable names no function"))?;
                        require(locals.len() < MOST_SLOTS as usize, "a function has too many variables")?;
                        locals
                    }
                };
                self.slots.push(add(siblings, VariableId(self.variables.len() as u32))?);
                add(&mut self.variables, variable)
            }
            Declaration::Scope(scope) => {
                let Some(&Variable { owner: Owner::Local(function), .. }) =
                    self.variables.get(scope.variable.index())
                else {
                    return Err(BadDeclaration("a scope names no local variable"));
                };
                require(self.is_scope_of(scope.outer, function), "a scope is inside another function's")?;
                add(&mut self.scopes, scope)
            }
            Declaration::Site(site) => {
                require(site.function.index() < self.functions.len(), "a site names no function")?;
                require(self.is_scope_of(site.scope, site.function), "a site has another function's scope")?;
                add(&mut self.sites, site)
            }
            Declaration::Structure(structure) => {
                let function = structure.function;
                require(function.index() < self.functions.len(), "a structure names no function")?;
                require(self.structure(function).is_none(), "a function has two structures")?;
                if let Some(fault) = structure.fault(self) {
                    return Err(BadDeclaration(fault));
                }
                self.structures.insert(function, structure);
                Ok(self.structures.len() as u32 - 1)
            }
        }
    }

    /// Whether any type is [shown as](Type::shown_as) another.
    #[inline]
    pub fn has_views(&self) -> bool {
        self.has_views
    }

    pub fn is_site_of(&self, site: SiteId, function: FunctionId) -> bool {
        self.sites.get(site.index()).is_some_and(|site| site.function == function)
    }

    pub fn is_scope_of(&self, scope: Option<ScopeId>, function: FunctionId) -> bool {
        scope.is_none_or(|id| {
            self.scopes
                .get(id.index())
                .is_some_and(|scope| self[scope.variable].owner == Owner::Local(function))
        })
    }

    /// A variable's index among its function's locals, or among the globals.
    #[inline]
    pub fn slot(&self, variable: VariableId) -> usize {
        self.slots[variable.index()] as usize
    }

    /// A function's variables, by slot.
    pub fn locals(&self, function: FunctionId) -> &[VariableId] {
        &self.locals[function.index()]
    }

    /// The global variables, by slot.
    pub fn globals(&self) -> &[VariableId] {
        &self.globals
    }

    pub fn code(&self) -> &[Code] {
        &self.code
    }

    /// None if its target did not declare one.
    pub fn structure(&self, function: FunctionId) -> Option<&Structure> {
        self.structures.get(&function).map(Arc::as_ref)
    }

    /// In order of function.
    pub fn structures(&self) -> impl Iterator<Item = &Arc<Structure>> {
        self.structures.values()
    }

    /// The links of a scope's chain, newest first.
    pub fn chain(&self, scope: Option<ScopeId>) -> impl Iterator<Item = &Scope> {
        std::iter::successors(scope.map(|id| &self[id]), |scope| scope.outer.map(|id| &self[id]))
    }

    /// Where a source is on this machine. A path in somebody's recording is never followed.
    pub fn local_path(&self, source: SourceId) -> Option<&String> {
        if self.is_from_elsewhere { None } else { self[source].path.as_ref() }
    }

    pub fn source_of(&self, function: FunctionId) -> &Source {
        &self[self[function].source]
    }
}

macro_rules! tables {
    ($($table:ident, $ids:ident: $id:ident => $item:ty;)*) => {$(
        impl Index<$id> for Catalog {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl Catalog {
            #[inline]
            pub fn $table(&self) -> &[$item] {
                &self.$table
            }

            pub fn $ids(&self) -> impl DoubleEndedIterator<Item = $id> + use<> {
                (0..self.$table.len() as u32).map($id)
            }
        }
    )*};
}

tables! {
    sources, source_ids: SourceId => Source;
    functions, function_ids: FunctionId => Function;
    variables, variable_ids: VariableId => Variable;
    scopes, scope_ids: ScopeId => Scope;
    sites, site_ids: SiteId => Site;
    types, type_ids: TypeId => Type;
}

/// The thread that a recording starts on.
pub const MAIN_THREAD: ThreadId = ThreadId(0);

/// What [`MAIN_THREAD`] is called until an event names it.
pub const MAIN_THREAD_NAME: &str = "main";

//! What is known of a class, from its recorded type or else from the sources: its members and its supertypes.

use wavestep_expressions::Fault;
use wavestep_model::TypeId;

use crate::EVERY_CLASS_HAS;
use crate::declarations::Declarations;
use crate::evaluate::Evaluation;
use crate::form::TypeName;
use crate::values::{Item, Kind, View};

/// Any other name might be an alias or a type parameter, unless the recording has a class of that name.
pub const SDK_CLASSES: &str = "Null bool num int double String Comparable Pattern Iterable List Set Map MapEntry Record \
    Enum Function Type Symbol BigInt DateTime Duration Uri RegExp Match StringBuffer StackTrace Future Stream \
    Exception FormatException Error ArgumentError RangeError StateError TypeError UnsupportedError";

/// Of the SDK's classes, those that have no supertype but `Object`.
const SDK_ROOTS: [&str; 4] = ["Object", "Comparable", "Exception", "Error"];

/// The classes that the sources say a class is made of, itself first, and whether those are all.
fn lineage<'a>(name: &'a str, with_interfaces: bool, declarations: &'a Declarations) -> (Vec<&'a str>, bool) {
    const MOST_SUPERTYPES: usize = 100;
    let mut names = vec![name];
    let mut is_whole = true;
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        next += 1;
        match declarations.class(name) {
            _ if names.len() > MOST_SUPERTYPES => return (names, false),
            Some(class) => {
                let interfaces = if with_interfaces { &class.interfaces[..] } else { &[] };
                names.extend(class.bases.iter().chain(interfaces).map(String::as_str));
            }
            None => is_whole &= SDK_ROOTS.contains(&name),
        }
    }
    (names, is_whole)
}

fn source_lacks(class: &str, member: &str, declarations: &Declarations) -> bool {
    let (names, is_whole) = lineage(class, false, declarations);
    let declares = |name: &&str| declarations.class(name).is_some_and(|class| class.words.contains(member));
    is_whole && !names.iter().any(declares)
}

impl Evaluation<'_, '_> {
    fn lists_members(&self, type_id: TypeId) -> bool {
        self.catalog()[type_id].members.iter().any(|member| member == EVERY_CLASS_HAS)
    }

    /// Whether it is sure that the class has no such member, other than from `Object`.
    pub fn surely_lacks(&self, type_id: TypeId, member: &str) -> bool {
        let class = &self.catalog()[type_id];
        if self.lists_members(type_id) {
            return !class.members.iter().any(|own| own == member);
        }
        source_lacks(&class.name, member, &self.dart.declarations(self.catalog()))
    }

    /// Whether the sources say that a getter overrides this field. A type that lists its members has renamed it.
    pub fn is_overridden(&self, type_id: TypeId, field: &str) -> bool {
        if self.lists_members(type_id) {
            return false;
        }
        let declarations = self.dart.declarations(self.catalog());
        let (names, _) = lineage(&self.catalog()[type_id].name, false, &declarations);
        let mut classes = names.into_iter().filter_map(|name| declarations.class(name));
        classes.find(|class| class.words.contains(field)).is_some_and(|class| class.getters.contains(field))
    }

    /// The index of the value that a symbol such as `Color.red` names, if the sources have its enum.
    pub fn enum_index(&self, symbol: &str) -> Option<usize> {
        self.dart.declarations(self.catalog()).enum_index(symbol)
    }

    /// Whether it is sure to be a value of an enum, and not a static member.
    pub fn is_enum_value(&self, symbol: &str) -> bool {
        let mut members = self.catalog().types().iter().flat_map(|class| &class.members);
        symbol.contains('.') && (self.enum_index(symbol).is_some() || members.any(|member| member == symbol))
    }

    /// As [`Self::surely_lacks`], for a symbol that is a value of an enum.
    pub fn constant_lacks(&self, symbol: &str, member: &str) -> bool {
        let class = symbol.split('.').next().unwrap_or_default();
        self.enum_index(symbol).is_some()
            && source_lacks(class, member, &self.dart.declarations(self.catalog()))
    }

    /// The result of `is`.
    pub fn is_instance(&mut self, item: &Item, wanted: &TypeName) -> Result<bool, Fault> {
        let name = wanted.name.as_str();
        let is_null = self.is_null(item)?;
        match name {
            "dynamic" => return Ok(true),
            _ if is_null && wanted.is_nullable => return Ok(true),
            "Object" => return Ok(!is_null),
            _ => {}
        }
        let (supertypes, is_whole) = self.supertypes(item)?;
        let untold = |why: String| Err(Fault::Untold(why.into()));
        if supertypes.iter().any(|supertype| supertype == name) {
            return if wanted.has_arguments {
                untold("type arguments are not recorded".into())
            } else {
                Ok(true)
            };
        }
        // No class of the program's can extend or implement these.
        let is_closed = matches!(name, "Null" | "bool" | "num" | "int" | "double" | "String" | "Record");
        if !is_whole && !is_closed {
            return untold(format!("the supertypes of `{}` were not recorded", supertypes[0]));
        }
        if !self.is_class(name) {
            return untold(format!(
                "the recording has no class `{name}`, so that may be an alias or a parameter"
            ));
        }
        Ok(false)
    }

    fn is_class(&self, name: &str) -> bool {
        let mut recorded =
            self.catalog().types().iter().flat_map(|own| own.supertypes.iter().chain([&own.name]));
        SDK_CLASSES.split_whitespace().any(|class| class == name)
            || recorded.any(|class| class == name)
            || self.dart.declarations(self.catalog()).class(name).is_some()
    }

    /// A value's class and then its supertypes, and whether those are all that a program could name.
    fn supertypes(&mut self, item: &Item) -> Result<(Vec<String>, bool), Fault> {
        let view = self.view(item)?;
        let fixed = match &view {
            View::Null => "Null",
            View::Bool(_) => "bool",
            View::Int(_) => "int num Comparable",
            View::Double(_) => "double num Comparable",
            View::Text(_) => "String Comparable Pattern",
            View::Collection(Kind::List) => "List Iterable",
            View::Collection(Kind::Set) => "Set Iterable LinkedHashSet",
            View::Collection(Kind::Map) => "Map LinkedHashMap",
            View::Collection(Kind::Iterable) => "Iterable",
            View::Collection(Kind::Entry) => "MapEntry",
            View::Collection(Kind::Record) => "Record",
            View::Symbol(name) if name.starts_with("<function") => "Function",
            View::Symbol(name) if self.enum_index(name).is_some() => {
                return Ok(self.declared_supertypes(name.split('.').next().unwrap_or_default()));
            }
            View::Symbol(name) => return Ok((vec![name.to_string()], false)),
            &View::Enum(type_id, _) | &View::Instance(type_id) => {
                let class = &self.catalog()[type_id];
                if class.supertypes.is_empty() {
                    return Ok(self.declared_supertypes(&class.name));
                }
                return Ok(([&class.name].into_iter().chain(&class.supertypes).cloned().collect(), true));
            }
        };
        let mut names: Vec<String> = fixed.split(' ').map(String::from).collect();
        let mut is_whole = true;
        // A typed list, such as a `Uint8List`, has supertypes of its own.
        if let (View::Collection(Kind::List), Item::Value(list)) = (view, item)
            && let Some((type_id, ..)) = self.evaluator.reader().outline(list)?
            && self.catalog()[type_id].name != "List"
        {
            names.insert(0, self.catalog()[type_id].name.clone());
            names.push("TypedData".into());
            is_whole = false;
        }
        Ok((names, is_whole))
    }

    fn declared_supertypes(&self, class: &str) -> (Vec<String>, bool) {
        let declarations = self.dart.declarations(self.catalog());
        let (mut names, is_whole) = lineage(class, true, &declarations);
        if declarations.class(class).is_some_and(|class| class.is_enum) {
            names.push("Enum");
        }
        (names.into_iter().map(String::from).collect(), is_whole)
    }
}

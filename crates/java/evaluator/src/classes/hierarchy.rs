//! Which class extends which, and so which method or field a name means.

use wavestep_classfile::access;
use wavestep_expressions::simple_name;
use wavestep_model::{ArcStr, VariableId};

use super::{Classes, FieldInfo, MemberName, MethodInfo, jdk};
use crate::abrupt::{Abrupt, Completion};
use crate::primitive::PrimitiveType;
use crate::value::OBJECT;

/// A damaged recording can make a class its own supertype.
const MOST_SUPERTYPES: usize = 256;

impl Classes {
    /// A class and those above it, up to the first that is the JDK's.
    pub fn superclasses<'a>(&'a self, class: &'a str) -> impl Iterator<Item = &'a str> {
        let above = |class: &&'a str| match self.declarations(class) {
            Some(file) => file.supertypes.first().map(ArcStr::as_str),
            None if self.is_library(class) => None,
            None => self.known.get(*class)?.superclass.as_deref(),
        };
        std::iter::successors(Some(class), above).take(MOST_SUPERTYPES)
    }

    /// The class of the JDK that a class is or extends.
    pub fn library_base<'a>(&'a self, class: &'a str) -> &'a str {
        self.superclasses(class).last().unwrap_or(class)
    }

    /// A type and all above it, superclasses first, and whether that is sure to be all of them.
    pub fn supertypes<'a>(&'a self, class: &'a str) -> (Vec<&'a str>, bool) {
        let mut found: Vec<&str> = self.superclasses(class).collect();
        let mut is_complete = true;
        let mut next = 0;
        while let Some(&below) = found.get(next) {
            let above: Vec<&str> = if let Some(file) = self.declarations(below) {
                file.supertypes.iter().map(ArcStr::as_str).collect()
            } else if let Some(type_id) = self.type_id(below) {
                self.catalog[type_id].supertypes.iter().map(String::as_str).collect()
            } else if let Some(facts) = self.class_facts(below) {
                facts.superclass.iter().chain(&facts.interfaces).map(String::as_str).collect()
            } else {
                let listed = jdk::supertypes(below);
                is_complete &= listed.is_some();
                listed.unwrap_or_default().to_vec()
            };
            for name in above {
                if found.len() == MOST_SUPERTYPES {
                    return (found, false);
                } else if !found.contains(&name) {
                    found.push(name);
                }
            }
            next += 1;
        }
        (found, is_complete)
    }

    /// None if the recording does not tell.
    pub fn is_subtype(&self, class: &str, above: &str) -> Option<bool> {
        if class == above || (above == OBJECT && PrimitiveType::named(class).is_none()) {
            return Some(true);
        }
        if class.ends_with("[]") || above.ends_with("[]") {
            return self.is_array_subtype(class, above);
        }
        if let Some(type_id) = self.type_id(class) {
            return Some(self.catalog[type_id].supertypes.iter().any(|name| name == above));
        }
        if PrimitiveType::named(class).is_some() {
            return Some(false);
        }
        let (all, is_complete) = self.supertypes(class);
        if all.contains(&above) {
            return Some(true);
        }
        // Nothing in the JDK extends a class of the program's.
        let is_told = |class: &&str| self.is_library(class) || self.declarations(class).is_some();
        (is_complete || (!self.is_library(above) && all.iter().all(is_told))).then_some(false)
    }

    fn is_array_subtype(&self, mut class: &str, mut above: &str) -> Option<bool> {
        while let (Some(element), Some(wanted)) = (class.strip_suffix("[]"), above.strip_suffix("[]")) {
            class = element;
            above = wanted;
        }
        if class.ends_with("[]") {
            Some([OBJECT, "java.lang.Cloneable", "java.io.Serializable"].contains(&above))
        } else if above.ends_with("[]") {
            Some(false)
        } else {
            self.is_subtype(class, above)
        }
    }

    pub fn extends(&self, class: &str, above: &str) -> bool {
        self.is_subtype(class, above) == Some(true)
    }

    /// The method that a call runs when the search starts at a class. None if it is one of the JDK's.
    pub fn select(&self, class: &str, wanted: &MemberName) -> Completion<Option<&MethodInfo>> {
        if self.is_library(class) {
            return Ok(None);
        }
        for above in self.superclasses(class).take_while(|above| !self.is_library(above)) {
            match self.declarations(above).map(|file| file.method(wanted)) {
                Some(Some(_)) if self.is_altered(above) => return Err(self.lacks_code(above, &wanted.name)),
                Some(Some(method)) => return Ok(Some(method)),
                None if self.may_declare(above, &wanted.name) => {
                    return Err(self.lacks_code(above, &wanted.name));
                }
                _ => {}
            }
        }
        // A class's method wins over an interface's, and the JDK's classes have methods that are not known here.
        let has_plain_base =
            [OBJECT, "java.lang.Record", "java.lang.Enum"].contains(&self.library_base(class));
        match self.default_method(class, wanted) {
            Some(method) if self.is_altered(&method.id.owner) || !has_plain_base => {
                Err(self.lacks_code(class, &wanted.name))
            }
            found => Ok(found),
        }
    }

    /// The most specific of the interfaces' own implementations.
    pub fn default_method(&self, class: &str, wanted: &MemberName) -> Option<&MethodInfo> {
        let (all, _) = self.supertypes(class);
        let declared = all.iter().filter_map(|above| self.declarations(above)?.method(wanted));
        let candidates: Vec<&MethodInfo> = declared.filter(|method| method.is_virtual()).collect();
        let is_overridden = |method: &MethodInfo| {
            let owner = &method.id.owner;
            candidates.iter().any(|other| other.id.owner != *owner && self.extends(&other.id.owner, owner))
        };
        candidates.iter().copied().find(|method| !method.is(access::ABSTRACT) && !is_overridden(method))
    }

    /// Says why a method cannot be run.
    pub fn lacks_code(&self, class: &str, method: &str) -> Abrupt {
        let name = format!("{}.{method}", simple_name(class));
        if class.contains("$$Lambda") {
            Abrupt::declined(format!("`{method}` is called on a lambda whose code is not in the recording"))
        } else if self.is_altered(class) {
            Abrupt::declined(format!(
                "`{name}` cannot be worked out, because its class was changed as it ran, or loaded more than once"
            ))
        } else if self.facts.is_live || self.is_library(class) {
            Abrupt::unsupported(&name)
        } else if self.may_hold_code {
            Abrupt::declined(format!(
                "the code of `{name}` is not in the recording; record with an --include that has its class too"
            ))
        } else {
            Abrupt::declined(format!(
                "the code of `{name}` is not in the recording, which is of format 1; record the program again"
            ))
        }
    }

    /// The field of instances that a name means in a class, with the class that declares it.
    pub fn instance_field(&self, class: &str, name: &str) -> Option<(&ArcStr, &FieldInfo)> {
        self.superclasses(class).find_map(|above| {
            let file = self.declarations(above)?;
            let field = file.field(name).or_else(|| file.field(&format!("val${name}")))?;
            (!field.is(access::STATIC)).then_some((&file.name, field))
        })
    }

    /// Every field of an instance that the program's classes declare, a superclass's first.
    pub fn instance_fields(&self, class: &str) -> Vec<(&ArcStr, &FieldInfo)> {
        let files: Vec<_> = self.superclasses(class).filter_map(|above| self.declarations(above)).collect();
        let fields =
            files.into_iter().rev().flat_map(|file| file.fields.iter().map(|field| (&file.name, field)));
        fields.filter(|(_, field)| !field.is(access::STATIC)).collect()
    }

    /// The class that declares the static field that a name means in a class.
    pub fn static_owner<'a>(&'a self, class: &'a str, name: &str) -> Option<&'a str> {
        let declares = |class: &&str| {
            let declared = self.declarations(class).and_then(|file| file.field(name));
            declared.is_some_and(|field| field.is(access::STATIC))
                || self.static_variable(class, name).is_some()
        };
        if declares(&class) { Some(class) } else { self.supertypes(class).0.into_iter().find(declares) }
    }

    pub fn static_variable(&self, class: &str, name: &str) -> Option<VariableId> {
        self.statics(class).iter().copied().find(|&id| self.catalog[id].name == name)
    }

    /// The names of an enum's constants, in order. Without its file, later statics that hold one come after them.
    pub fn enum_constants(&self, class: &str) -> Vec<&str> {
        if let Some(file) = self.declarations(class) {
            return file
                .fields
                .iter()
                .filter(|field| field.is(access::ENUM))
                .map(|field| &*field.name)
                .collect();
        }
        let statics = self.statics(class).iter().map(|&id| &self.catalog[id]);
        statics.filter(|variable| variable.type_name == class).map(|variable| &*variable.name).collect()
    }

    /// Whether its objects are equal only when nothing tells them apart, and never change their hash codes.
    pub fn is_immutable(&self, class: &str) -> bool {
        let is_value =
            class.starts_with("java.math.") || class.starts_with("java.time.") || class == "java.util.UUID";
        is_value || class == "java.lang.Class" || self.extends(class, "java.lang.Enum")
    }

    /// The enum of a constant of this class, which is a subclass if the constant has a body.
    pub fn enum_of<'a>(&'a self, class: &'a str) -> &'a str {
        let own = self.superclasses(class).take_while(|above| *above != "java.lang.Enum");
        own.last().unwrap_or(class)
    }
}

//! Which of several members of one name is meant. `javac` goes by declared types and by where the code is, and
//! never by the class that an object turns out to have.

use wavestep_classfile::access;
use wavestep_expressions::Node;
use wavestep_model::ArcStr;

use super::TypedValue;
use crate::abrupt::Completion;
use crate::classes::linked::Action;
use crate::classes::{Classes, FieldInfo, enclosing};
use crate::interpreter::Interpreter;
use crate::value::{JValue, OBJECT};

/// A field, static or not, and the class that declares it.
type Declared<'a> = (&'a ArcStr, &'a FieldInfo);

/// Each field of this name in a type and those above it, the nearest first.
fn fields_named<'a>(classes: &'a Classes, class: &'a str, name: &str) -> Vec<Declared<'a>> {
    let files = classes.supertypes(class).0.into_iter().filter_map(|above| classes.declarations(above));
    let captured = format!("val${name}");
    files.filter_map(|file| Some((&file.name, file.field(name).or_else(|| file.field(&captured))?))).collect()
}

/// The field that a bare name means in the code of a class, and which class around that code has or inherits it.
pub fn field_in_scope<'a>(
    classes: &'a Classes,
    within: &'a str,
    name: &str,
) -> Option<(&'a str, Declared<'a>)> {
    for around in enclosing(within) {
        classes.declarations(around)?;
        let nearest = fields_named(classes, around, name).into_iter().next();
        if let Some((owner, field)) = nearest
            && (owner == around || !field.is(access::PRIVATE))
        {
            return Some((around, (owner, field)));
        }
    }
    None
}

/// Whether a class may inherit a method from the JDK that hides one of this name in a class around it.
pub fn may_inherit_from_library(classes: &Classes, class: &str, name: &str) -> bool {
    let own: &[&str] = match classes.library_base(class) {
        OBJECT | "java.lang.Record" => &[],
        "java.lang.Enum" => &["name", "ordinal", "compareTo"],
        _ => return !calls_outward(classes, class, name),
    };
    own.contains(&name) || ["toString", "equals", "hashCode", "getClass"].contains(&name)
}

/// Whether a class's own code calls a method of this name in a class around it.
fn calls_outward(classes: &Classes, class: &str, name: &str) -> bool {
    let methods = classes.declarations(class).into_iter().flat_map(|file| &file.methods);
    let mut actions = methods.filter_map(|method| method.code()).flat_map(|code| &code.actions);
    actions.any(|action| match action {
        Action::Invoke(_, called) if called.name == name => {
            enclosing(class).skip(1).any(|around| called.owner == around)
        }
        _ => false,
    })
}

/// Whether the method of this name that a call runs depends on the receiver's declared type.
pub fn has_hidden_method(classes: &Classes, class: &str, name: &str) -> bool {
    let files = classes.superclasses(class).filter_map(|above| classes.declarations(above));
    let methods: Vec<_> = files.flat_map(|file| file.methods_named(name)).collect();
    methods.iter().filter(|method| !method.is_virtual()).any(|method| {
        let mut others = methods.iter().filter(|other| other.id.owner != method.id.owner);
        others.any(|other| other.id.parameters == method.id.parameters)
    })
}

impl Interpreter<'_, '_> {
    /// The field that `parent.name` means, if a class file declares it.
    pub(super) fn declared_member(
        &mut self,
        parent: &TypedValue,
        name: &str,
    ) -> Completion<Option<TypedValue>> {
        let classes = self.classes();
        if let Some(declared) = self.static_type(parent)
            && let Some(&nearest) = fields_named(classes, declared, name).first()
        {
            return self.read_member(&parent.value, nearest).map(Some);
        }
        let class = self.class_of(&parent.value)?;
        let all = fields_named(classes, &class, name);
        let mut chosen = 0;
        if self.static_type(parent).is_none() {
            chosen = self.guess(all.len(), || {
                format!("which `{name}` is meant depends on a type that is not recorded; cast the object")
            });
        }
        all.get(chosen).map(|&field| self.read_member(&parent.value, field)).transpose()
    }

    /// The field that a bare name means in the frame, if a class file declares it.
    pub(super) fn member_in_scope(&mut self, name: &str) -> Completion<Option<TypedValue>> {
        let Some((around, declared)) = field_in_scope(self.classes(), self.frame_class(), name) else {
            return Ok(None);
        };
        if declared.1.is(access::STATIC) {
            return self.read_member(&JValue::Null, declared).map(Some);
        }
        self.enclosing_instance(around)?.map(|object| self.read_member(&object, declared)).transpose()
    }

    fn read_member(&mut self, object: &JValue, (owner, field): Declared) -> Completion<TypedValue> {
        if field.is(access::STATIC) {
            self.typed_static(owner, &field.name)
        } else {
            self.declared_field(object, owner, field)
        }
    }

    /// The type that a call such as `list.get(0)` has, as the source declares its variable.
    pub(super) fn looked_up_type(&self, receiver: &Node, method: &str) -> Option<ArcStr> {
        const LOOKUPS: [&str; 9] =
            ["get", "getOrDefault", "getFirst", "getLast", "peek", "poll", "pop", "orElse", "orElseThrow"];
        let Node::Visible(variable) = receiver else { return None };
        if !LOOKUPS.contains(&method) {
            return None;
        }
        let classes = self.classes();
        let within = self.frame_class();
        let declared = classes.declared_in_source(within, &variable.name)?;
        if !classes.is_library(&classes.resolve_remembered(&declared.name.as_str().into(), within)?) {
            return None;
        }
        classes.resolve_remembered(&declared.last_argument.as_deref()?.into(), within)
    }
}

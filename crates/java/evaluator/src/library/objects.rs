//! What every object can do, and the classes that are about objects in general: `Objects` and `System`.

use super::reflection::binary_name;
use super::text::primitive_text;
use super::{arrays, boxes, text};
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::classes::is_stand_in;
use crate::interpreter::{Content, Interpreter};
use crate::value::{JValue, OBJECT, STRING};

pub fn identity_hash_untold() -> Abrupt {
    Abrupt::untold("it depends on an object's identity hash, which is not recorded")
}

impl Interpreter<'_, '_> {
    /// Adds what `String.valueOf` gives for an object.
    pub fn append(&mut self, out: &mut Vec<u16>, value: &JValue) -> Completion<()> {
        let text = match value {
            JValue::Null | JValue::Text(..) => value.clone(),
            JValue::Primitive(primitive) | JValue::Boxed(primitive, _) => {
                primitive_text(self, *primitive)?.into()
            }
            _ => self.call(value, "toString", &[], STRING, &[])?,
        };
        if text.is_null() {
            out.extend("null".encode_utf16());
        } else {
            self.spend(1 + text.text()?.len() / 8)?;
            out.extend_from_slice(text.text()?);
        }
        Ok(())
    }

    pub fn text_of(&mut self, value: &JValue) -> Completion<Vec<u16>> {
        let mut text = Vec::new();
        self.append(&mut text, value)?;
        Ok(text)
    }

    /// As `Objects.equals`.
    pub fn objects_equal(&mut self, one: &JValue, other: &JValue) -> Completion<bool> {
        self.spend(1)?;
        match (one, other) {
            (JValue::Null, _) => Ok(other.is_null()),
            (JValue::Constant(_), _) | (_, JValue::Constant(_)) => self.is_same(one, other),
            (JValue::Text(one, _), JValue::Text(other, _)) => {
                self.spend(one.len() / 32)?;
                Ok(one == other)
            }
            (JValue::Primitive(_) | JValue::Boxed(..) | JValue::Text(..), _) => {
                // An object whose content is unknown may be a long string.
                if let JValue::Recorded(id) = other {
                    self.outline(*id)?;
                }
                Ok(one.as_primitive().zip(other.as_primitive()).is_some_and(|(one, other)| one.equals(other)))
            }
            _ if one == other => Ok(true),
            _ => self.call_equals(one, other),
        }
    }

    /// As `one.equals(other)`, which need not hold of an object and itself.
    pub fn call_equals(&mut self, one: &JValue, other: &JValue) -> Completion<bool> {
        match one {
            JValue::Recorded(_) | JValue::Made(_) | JValue::Class(_) => {
                self.call(one, "equals", &[OBJECT], "boolean", std::slice::from_ref(other))?.boolean()
            }
            _ => self.objects_equal(one, other),
        }
    }

    /// As `Objects.hashCode`.
    pub fn hash_code(&mut self, value: &JValue) -> Completion<i32> {
        match value {
            JValue::Null => Ok(0),
            JValue::Text(units, _) => {
                self.spend(units.len() / 8)?;
                Ok(text::hash(units))
            }
            JValue::Primitive(primitive) | JValue::Boxed(primitive, _) => Ok(boxes::hash(*primitive)),
            _ => self.call(value, "hashCode", &[], "int", &[])?.int(),
        }
    }

    /// As `List.hashCode`.
    pub fn ordered_hash(&mut self, values: &[JValue]) -> Completion<i32> {
        values
            .iter()
            .try_fold(1_i32, |hash, value| Ok(hash.wrapping_mul(31).wrapping_add(self.hash_code(value)?)))
    }

    /// To find a key in a table, any number will do that is the same for the same object. So one is made up then.
    pub fn identity_hash(&mut self, object: &JValue) -> Completion<i32> {
        if let JValue::Class(name) = object
            && let Some(facts) = self.classes().class_facts(name)
        {
            return Ok(facts.hash);
        }
        if self.made_up_hash.is_none() {
            return Err(identity_hash_untold());
        }
        self.made_up_hash = Some(true);
        let is_enum = self.classes().extends(&self.class_of(object)?, "java.lang.Enum");
        let name = if is_enum { self.constant_name(object)?.to_string() } else { format!("{object:?}") };
        Ok(text::hash(&name.encode_utf16().collect::<Vec<_>>()))
    }
}

methods! {
    /// Those that a class inherits from `Object`.
    PLAIN_OBJECT = fn plain_object(jvm, call, object: &JValue) {
        "equals" [other] => jvm.is_same(object, &other.boxed())?,
        "hashCode" [] => jvm.identity_hash(object)?,
        "toString" [] => {
            let hash = jvm.call(object, "hashCode", &[], "int", &[])?.int()?;
            format!("{}@{hash:x}", binary_name(&jvm.class_of(object)?))
        },
        "clone" [] => shallow_copy(jvm, object)?,
        "getClass" [] => class_object(jvm, object)?,
    }
}

pub fn class_object(jvm: &mut Interpreter, object: &JValue) -> Completion {
    let class = jvm.class_of(object)?;
    let is_function = matches!(jvm.scratch.content(object), Some(Content::Function(_)));
    if is_function
        || super::reflection::is_made_annotation(jvm, &class)
        || is_stand_in(&class)
        || class.contains("$$Lambda")
        || matches!(object, JValue::Constant(_))
    {
        return Err(Abrupt::untold("the JVM chooses the class of this object"));
    }
    Ok(JValue::Class(class))
}

fn shallow_copy(jvm: &mut Interpreter, object: &JValue) -> Completion {
    let class = jvm.class_of(object)?;
    if let Some(element_type) = class.strip_suffix("[]") {
        let elements = jvm.cells(object)?;
        return jvm.make_array(element_type, elements);
    }
    let classes = jvm.classes();
    let has_all_files =
        classes.superclasses(&class).all(|above| above == OBJECT || classes.file(above).is_some());
    if !has_all_files || !classes.extends(&class, "java.lang.Cloneable") {
        return Err(Abrupt::unsupported("clone"));
    }
    let copy = jvm.allocate(&class)?;
    for (place, (owner, field)) in classes.instance_fields(&class).into_iter().enumerate() {
        let index = jvm.field_index(object, owner, &field.name)?;
        let value = jvm.cell(object, index, crate::interpreter::Holds::of(&field.type_name))?;
        jvm.set_cell(&copy, place, value)?;
    }
    Ok(copy)
}

methods! {
    OBJECTS = fn objects(jvm, call) {
        "equals" [one, other] => jvm.objects_equal(one, other)?,
        "deepEquals" [one, other] => arrays::deep_equals(jvm, one, other)?,
        "hashCode" [value] => jvm.hash_code(value)?,
        "hash" [..] => {
            let values = jvm.spread(call.arguments)?;
            jvm.ordered_hash(&values)?
        },
        "toString" [JValue::Null, fallback] => fallback.clone(),
        "toString" [value, ..] => jvm.text_of(value)?,
        "isNull" [value] => value.is_null(),
        "nonNull" [value] => !value.is_null(),
        "requireNonNull" [value, ..] => value.non_null()?.boxed(),
        "requireNonNullElse" [JValue::Null, fallback] => fallback.non_null()?.boxed(),
        "requireNonNullElseGet" [JValue::Null, supplier] => jvm.apply(supplier, "get", &[])?.non_null()?.boxed(),
        "requireNonNullElse" | "requireNonNullElseGet" [value, _] => value.boxed(),
        "checkIndex" [index, length] => Indexed::List.index(index.int()?, length.int()?.max(0) as usize)?,
        "compare" [one, other, order] => if jvm.is_same(&one.boxed(), &other.boxed())? {
            0
        } else {
            jvm.compare(order.non_null()?, one, other)?
        },
    }
}

methods! {
    SYSTEM = fn system(jvm, call) {
        "arraycopy" [from, start, to, place, count] => {
            arrays::copy(jvm, (from, start.int()?), (to, place.int()?), count.int()?)?
        },
        "lineSeparator" [] => line_separator(jvm)?,
        "identityHashCode" [JValue::Null] => 0,
        "identityHashCode" [object @ (JValue::Recorded(_) | JValue::Made(_))] => jvm.identity_hash(object)?,
    }
}

pub fn line_separator<'a>(jvm: &Interpreter<'a, '_>) -> Completion<&'a str> {
    match jvm.classes().facts.line_separator.as_str() {
        "" => Err(Abrupt::untold("the recording does not tell how the program's system ends a line")),
        separator => Ok(separator),
    }
}

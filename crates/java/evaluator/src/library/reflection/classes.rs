//! `Class`, `Modifier` and `Array`.

use wavestep_classfile::{Annotation, Class, Nesting, access};
use wavestep_model::ArcStr;

use super::annotations::{self, ANNOTATION};
use super::{class_array, class_in, file_of, generics, members, unrecorded};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::{is_listed, is_stand_in, simple_name};
use crate::interpreter::Interpreter;
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

/// A class file's own flag, which is no modifier.
const SUPER: u16 = 0x20;

/// As `Class.getName` gives it, where an array is `[I` or `[Ljava.lang.String;`.
pub fn binary_name(class: &str) -> String {
    let element = class.trim_end_matches("[]");
    let dimensions = "[".repeat((class.len() - element.len()) / 2);
    match PrimitiveType::named(element) {
        _ if dimensions.is_empty() => class.into(),
        Some(kind) => format!("{dimensions}{}", char::from(b"ZBSCIJFD"[kind as usize])),
        None => format!("{dimensions}L{element};"),
    }
}

fn is_primitive(class: &str) -> bool {
    class == "void" || PrimitiveType::named(class).is_some()
}

/// Whether it is an array or a primitive type, which no file declares.
pub(super) fn is_built_in(class: &str) -> bool {
    class.ends_with(']') || is_primitive(class)
}

pub(super) fn modifiers(jvm: &Interpreter, class: &str) -> Completion<u16> {
    if let Some(facts) = jvm.classes().class_facts(class) {
        return Ok(facts.modifiers as u16);
    }
    let element = class.trim_end_matches("[]");
    if is_primitive(element) {
        return Ok(access::PUBLIC | access::FINAL | access::ABSTRACT);
    } else if element != class {
        let visibility = modifiers(jvm, element)? & (access::PUBLIC | access::PROTECTED | access::PRIVATE);
        return Ok(visibility | access::FINAL | access::ABSTRACT);
    }
    let file = file_of(jvm, class, "modifiers")?;
    Ok(nesting(jvm, class)?.map_or(file.access, |nesting| nesting.access) & !SUPER)
}

pub(super) fn is_interface(jvm: &Interpreter, class: &str) -> Completion<bool> {
    if is_built_in(class) || is_listed(class) {
        return Ok(is_stand_in(class));
    }
    Ok(modifiers(jvm, class)? & access::INTERFACE != 0)
}

/// The name of a nested class always has a `$`.
fn nesting(jvm: &Interpreter, class: &str) -> Completion<Option<Nesting>> {
    if is_built_in(class) || !class.contains('$') {
        return Ok(None);
    }
    file_of(jvm, class, "declarations")?.parsed().nesting().map_err(|_| Abrupt::damaged())
}

fn declared_name(jvm: &Interpreter, class: &str) -> String {
    let element = class.trim_end_matches("[]");
    let name = match nesting(jvm, element) {
        Ok(Some(nesting)) => nesting.simple_name,
        Ok(None) => element.rsplit('.').next().unwrap_or(element).into(),
        Err(_) => simple_name(element).into(),
    };
    name + &class[element.len()..]
}

/// None for a class that is declared in a method, or is inside one that is.
fn canonical_name(jvm: &mut Interpreter, class: &str) -> Completion<Option<String>> {
    let element = class.trim_end_matches("[]");
    Ok(match nesting(jvm, element)? {
        None => Some(class.into()),
        Some(nesting) if nesting.is_member => {
            let outer = jvm.nested(|jvm| canonical_name(jvm, &nesting.enclosing.replace('/', ".")))?;
            outer.map(|outer| format!("{outer}.{}{}", nesting.simple_name, &class[element.len()..]))
        }
        Some(_) => None,
    })
}

pub(super) fn superclass(jvm: &Interpreter, class: &str) -> Completion<Option<ArcStr>> {
    let classes = jvm.classes();
    if class.ends_with(']') {
        return Ok(Some(OBJECT.into()));
    } else if class == OBJECT || is_primitive(class) {
        return Ok(None);
    } else if let Some(facts) = classes.class_facts(class) {
        return Ok(facts.superclass.as_ref().map(ArcStr::from));
    } else if let Some(id) = classes.type_id(class).filter(|_| !class.contains("$$Lambda")) {
        return Ok(classes.catalog[id].supertypes.first().map(ArcStr::from));
    } else if is_interface(jvm, class)? {
        return Ok(None);
    }
    Ok(file_of(jvm, class, "supertypes")?.supertypes.first().cloned())
}

pub(super) fn interfaces<'a>(jvm: &Interpreter<'a, '_>, class: &str) -> Completion<Vec<&'a str>> {
    match jvm.classes().class_facts(class) {
        Some(facts) => Ok(facts.interfaces.iter().map(String::as_str).collect()),
        None if class.ends_with(']') => Ok(vec!["java.lang.Cloneable", "java.io.Serializable"]),
        None if class == OBJECT || is_primitive(class) => Ok(Vec::new()),
        None => {
            Ok(file_of(jvm, class, "supertypes")?.supertypes.iter().skip(1).map(ArcStr::as_str).collect())
        }
    }
}

fn has_superclass(jvm: &Interpreter, class: &str, wanted: &str) -> Completion<bool> {
    if jvm.classes().is_subtype(class, wanted) == Some(false) {
        return Ok(false);
    }
    Ok(superclass(jvm, class)?.is_some_and(|above| above == wanted))
}

/// A class's annotation of a type, with the file that it is in. The JDK's classes have none of the program's.
fn annotation_of<'a>(
    jvm: &Interpreter<'a, '_>,
    class: &str,
    wanted: &JValue,
    may_inherit: bool,
) -> Completion<Option<(&'a Class, Annotation)>> {
    let wanted = class_in(wanted)?;
    let classes = jvm.classes();
    for above in classes.superclasses(class).take(if may_inherit { usize::MAX } else { 1 }) {
        if is_built_in(above)
            || above == OBJECT
            || (classes.is_library(above) && !classes.is_library(&wanted))
        {
            break;
        }
        let file = file_of(jvm, above, "annotations")?.parsed();
        if let Some(found) = annotations::find(file, &file.attributes, &wanted)? {
            return Ok((above == class || is_inherited(jvm, &wanted)?).then_some((file, found)));
        }
    }
    Ok(None)
}

fn is_inherited(jvm: &Interpreter, annotation: &str) -> Completion<bool> {
    let file = file_of(jvm, annotation, "annotations")?.parsed();
    Ok(annotations::find(file, &file.attributes, "java.lang.annotation.Inherited")?.is_some())
}

fn class_or_null(name: Option<impl Into<ArcStr>>) -> JValue {
    name.map(|name| JValue::Class(name.into())).into()
}

methods! {
    CLASS = fn of_class(jvm, call, class: &ArcStr) {
        "getName" [] => binary_name(class),
        "getTypeName" [] => class.as_str(),
        "getSimpleName" [] => declared_name(jvm, class),
        "getCanonicalName" [] if !class.contains('/') => canonical_name(jvm, class)?.map(JValue::from),
        "getPackageName" [] if !is_built_in(class) => class.rsplit_once('.').map_or("", |(package, _)| package),
        "getModifiers" [] => i32::from(modifiers(jvm, class)?),
        "isArray" [] => class.ends_with(']'),
        "isPrimitive" [] => is_primitive(class),
        "isInterface" [] => is_interface(jvm, class)?,
        "isAnnotation" [] => modifiers(jvm, class)? & ANNOTATION != 0,
        "isSynthetic" [] => modifiers(jvm, class)? & access::SYNTHETIC != 0,
        "isEnum" [] => has_superclass(jvm, class, "java.lang.Enum")?,
        "isRecord" [] => has_superclass(jvm, class, "java.lang.Record")?,
        "isMemberClass" [] => nesting(jvm, class)?.is_some_and(|nesting| nesting.is_member),
        "isAnonymousClass" [] => nesting(jvm, class)?.is_some_and(|nesting| nesting.simple_name.is_empty()),
        "isLocalClass" [] => {
            nesting(jvm, class)?.is_some_and(|nesting| !nesting.is_member && !nesting.simple_name.is_empty())
        },
        "getEnclosingClass" | "getDeclaringClass" [] => {
            let nesting = nesting(jvm, class)?.filter(|nesting| nesting.is_member || call.name == "getEnclosingClass");
            class_or_null(nesting.map(|nesting| nesting.enclosing.replace('/', ".")))
        },
        "getComponentType" [] => class_or_null(class.strip_suffix("[]")),
        "getSuperclass" [] => class_or_null(superclass(jvm, class)?),
        "getInterfaces" [] => class_array(jvm, interfaces(jvm, class)?)?,
        "getGenericSuperclass" [] => generics::superclass(jvm, class)?,
        "getGenericInterfaces" [] => generics::interfaces(jvm, class)?,
        "getTypeParameters" [] => generics::type_parameters(jvm, class)?,
        "getEnumConstants" [] if has_superclass(jvm, class, "java.lang.Enum")? => {
            let constants = jvm.enum_values(class)?;
            jvm.make_array(class, constants)?
        },
        "isAnnotationPresent" [wanted] => annotation_of(jvm, class, wanted, true)?.is_some(),
        "getAnnotation" | "getDeclaredAnnotation" [wanted] => {
            let found = annotation_of(jvm, class, wanted, call.name == "getAnnotation")?;
            found.map(|(file, annotation)| annotations::make(jvm, file, &annotation)).transpose()?
        },
        "isInstance" [value] => !value.is_null() && !is_primitive(class) && jvm.is_instance(value, class)?,
        "isAssignableFrom" [other] if other.is_null() || is_primitive(class) => class_in(other)? == *class,
        "isAssignableFrom" [other] => {
            let other = class_in(other)?;
            jvm.classes().is_subtype(&other, class).ok_or_else(|| unrecorded("supertypes", &other))?
        },
        "cast" [value] => {
            jvm.check_cast(value, class)?;
            value.boxed()
        },
        "equals" [other] => matches!(other, JValue::Class(other) if other == class),
        "hashCode" [] => jvm.identity_hash(&JValue::Class(class.clone()))?,
        "toString" [] if is_primitive(class) => class.as_str(),
        "toString" [] => format!("{} {}", if is_interface(jvm, class)? { "interface" } else { "class" }, binary_name(class)),
        "desiredAssertionStatus" [] => jvm.guess(2, || "the recording does not tell whether assertions were on") == 1,
        "getDeclaredFields" | "getDeclaredField" | "getField" | "getDeclaredConstructor" | "getDeclaredMethod" [..] => {
            let Some(found) = members::lookup(jvm, call, class)? else { return Ok(None) };
            found
        },
    }
}

methods! {
    MODIFIER_CLASS = fn modifier_class(_jvm, call) {
        "isPublic" | "isPrivate" | "isProtected" | "isStatic" | "isFinal" | "isSynchronized" | "isVolatile"
        | "isTransient" | "isNative" | "isInterface" | "isAbstract" [modifiers] => {
            modifiers.int()? & modifier_bit(&call.name[2..].to_uppercase()).unwrap_or(0) != 0
        },
    }
}

/// The value of one of `Modifier`'s constants.
pub fn modifier_bit(name: &str) -> Option<i32> {
    const IN_ORDER: &str =
        "PUBLIC PRIVATE PROTECTED STATIC FINAL SYNCHRONIZED VOLATILE TRANSIENT NATIVE INTERFACE ABSTRACT";
    IN_ORDER.split(' ').position(|modifier| modifier == name).map(|bit| 1 << bit)
}

methods! {
    ARRAY_CLASS = fn array_class(jvm, call) {
        "getLength" [array] if jvm.is_array(array)? => jvm.length(array)?,
        "get" [array, index] if jvm.is_array(array)? => jvm.element(array, index.int()?)?.boxed(),
        "set" [array, index, value] if jvm.is_array(array)? => {
            let element_type = jvm.element_type(array)?;
            let value = members::converted(jvm, value, &element_type)?;
            jvm.set_element(array, index.int()?, &value)?
        },
        "newInstance" [JValue::Class(element), length @ JValue::Primitive(_)] if element != "void" => {
            jvm.new_array(&format!("{element}[]"), &[length.int()?])?
        },
    }
}

//! Generic types, as the JDK makes them from the signatures in class files. It does not make wildcards.

use wavestep_classfile::type_name;
use wavestep_model::ArcStr;

use super::{class_in, classes, file_of, unrecorded};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::{JValue, OBJECT, STRING};

pub const PARAMETERIZED: &str = "sun.reflect.generics.reflectiveObjects.ParameterizedTypeImpl";
pub const VARIABLE: &str = "sun.reflect.generics.reflectiveObjects.TypeVariableImpl";
pub const ARRAY: &str = "sun.reflect.generics.reflectiveObjects.GenericArrayTypeImpl";
const TYPE: &str = "java.lang.reflect.Type";

/// The JDK's collections and maps, each of which passes its type variables on to those above it.
const COLLECTIONS: &str = "Collection List Set Queue Deque SortedSet NavigableSet SequencedCollection SequencedSet \
    AbstractCollection AbstractList AbstractSequentialList AbstractSet AbstractQueue ArrayList LinkedList ArrayDeque \
    PriorityQueue Vector Stack HashSet LinkedHashSet TreeSet";
const MAPS: &str = "Map SortedMap NavigableMap SequencedMap AbstractMap HashMap LinkedHashMap TreeMap \
    concurrent.ConcurrentMap concurrent.ConcurrentHashMap";

fn collection_variables(class: &str) -> &'static [&'static str] {
    let is_among = |names: &str| names.split(' ').any(|name| class.strip_prefix("java.util.") == Some(name));
    match class {
        "java.lang.Iterable" => &["T"],
        _ if is_among(COLLECTIONS) => &["E"],
        _ if is_among(MAPS) => &["K", "V"],
        _ => &[],
    }
}

/// Which supertypes a collection has depends on the JDK, so the program must have held its `Class`.
fn collection_signature(jvm: &Interpreter, class: &str) -> Completion<String> {
    let variables = collection_variables(class);
    let declared: String = variables.iter().map(|name| format!("{name}:Ljava/lang/Object;")).collect();
    let passed: String = variables.iter().map(|name| format!("T{name};")).collect();
    let facts = jvm.classes().class_facts(class).ok_or_else(|| unrecorded("generic types", class))?;
    let mut signature = format!("<{declared}>");
    for above in [facts.superclass.as_deref().unwrap_or(OBJECT)]
        .into_iter()
        .chain(facts.interfaces.iter().map(String::as_str))
    {
        signature += &format!("L{}", above.replace('.', "/"));
        if !collection_variables(above).is_empty() {
            signature += &format!("<{passed}>");
        }
        signature.push(';');
    }
    Ok(signature)
}

/// It is empty for a class that has nothing generic about it.
fn signature_of(jvm: &Interpreter, class: &str) -> Completion<String> {
    if class == OBJECT || classes::is_built_in(class) {
        return Ok(String::new());
    } else if !collection_variables(class).is_empty() {
        return collection_signature(jvm, class);
    }
    Ok(file_of(jvm, class, "generic types")?.parsed().class_signature().unwrap_or_default().into())
}

fn make_variable(jvm: &mut Interpreter, name: &str, class: &str) -> Completion {
    jvm.make_with_parts(VARIABLE, vec![name.into(), JValue::Class(class.into())])
}

pub fn type_parameters(jvm: &mut Interpreter, class: &str) -> Completion {
    let signature = signature_of(jvm, class)?;
    jvm.spend(signature.len())?;
    let parameters = crate::classes::type_parameters(&signature).0;
    let variables =
        parameters.iter().map(|(name, _)| make_variable(jvm, name, class)).collect::<Completion<_>>()?;
    jvm.make_array("java.lang.reflect.TypeVariable", variables)
}

/// The signatures of its superclass and then of its interfaces. None if none of them is generic.
fn supertypes(jvm: &mut Interpreter, class: &str) -> Completion<Option<Vec<String>>> {
    let signature = signature_of(jvm, class)?;
    if signature.is_empty() {
        return Ok(None);
    }
    jvm.spend(signature.len())?;
    let supertypes = crate::classes::split_types(crate::classes::type_parameters(&signature).1);
    Ok(Some(supertypes.into_iter().map(String::from).collect()))
}

pub fn superclass(jvm: &mut Interpreter, class: &str) -> Completion {
    let Some(plain) = classes::superclass(jvm, class)? else { return Ok(JValue::Null) };
    if plain != OBJECT
        && let Some(signatures) = supertypes(jvm, class)?
    {
        return parse_type(jvm, signatures.first().ok_or_else(Abrupt::damaged)?, class);
    }
    Ok(JValue::Class(plain))
}

pub fn interfaces(jvm: &mut Interpreter, class: &str) -> Completion {
    let Some(signatures) = supertypes(jvm, class)? else {
        return super::class_array(jvm, classes::interfaces(jvm, class)?);
    };
    let types = signatures.iter().skip(1).map(|signature| parse_type(jvm, signature, class));
    let types = types.collect::<Completion<_>>()?;
    jvm.make_array(TYPE, types)
}

/// The type that a signature means in the declarations of a class.
pub fn parse_type(jvm: &mut Interpreter, signature: &str, within: &str) -> Completion {
    jvm.spend(signature.len())?;
    if let Some(name) = signature.strip_prefix('T').and_then(|rest| rest.strip_suffix(';')) {
        let own = signature_of(jvm, within)?;
        let declared = crate::classes::type_parameters(&own).0;
        if declared.iter().all(|(own, _)| *own != name) {
            return Err(unrecorded("outer type variables", within));
        }
        return make_variable(jvm, name, within);
    }
    if let Some(element) = signature.strip_prefix('[') {
        return match jvm.nested(|jvm| parse_type(jvm, element, within))? {
            JValue::Class(element) => Ok(JValue::Class(format!("{element}[]").into())),
            element => jvm.make_with_parts(ARRAY, vec![element]),
        };
    }
    // A wildcard, or a class inside a generic one.
    if signature.starts_with(['*', '+', '-']) || signature.contains(">.") {
        return Err(Abrupt::unsupported("making this generic type"));
    }
    let Some((raw, arguments)) = signature.strip_suffix(">;").and_then(|rest| rest.split_once('<')) else {
        return Ok(JValue::Class(type_name(signature).into()));
    };
    let raw = JValue::Class(type_name(&format!("{raw};")).into());
    let mut types = Vec::new();
    for argument in crate::classes::split_types(arguments) {
        types.push(jvm.nested(|jvm| parse_type(jvm, argument, within))?);
    }
    let types = jvm.make_array(TYPE, types)?;
    let owner = jvm.call(&raw, "getDeclaringClass", &[], "java.lang.Class", &[])?;
    jvm.make_with_parts(PARAMETERIZED, vec![raw, types, owner])
}

fn arguments(jvm: &mut Interpreter, own: &JValue) -> Completion<Vec<JValue>> {
    let array = jvm.part(own, "actualTypeArguments")?;
    jvm.cells(&array)
}

fn part_hash(jvm: &mut Interpreter, own: &JValue, name: &str) -> Completion<i32> {
    let part = jvm.part(own, name)?;
    jvm.hash_code(&part)
}

/// A parameterized type is equal to any other implementation that says the same.
fn equals_parameterized(jvm: &mut Interpreter, own: &JValue, other: &JValue) -> Completion<bool> {
    if other.is_null() || !jvm.is_instance(other, "java.lang.reflect.ParameterizedType")? {
        return Ok(false);
    }
    let getters = [
        ("ownerType", "getOwnerType", TYPE),
        ("rawType", "getRawType", TYPE),
        ("actualTypeArguments", "getActualTypeArguments", "java.lang.reflect.Type[]"),
    ];
    for (part, getter, result) in getters {
        let mine = jvm.part(own, part)?;
        let theirs = jvm.call(other, getter, &[], result, &[])?;
        if !crate::library::deep_equals(jvm, &mine, &theirs)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// JDKs write a nested class's owner in different ways.
fn parameterized_text(jvm: &mut Interpreter, own: &JValue) -> Completion<String> {
    if !jvm.part(own, "ownerType")?.is_null() {
        return Err(Abrupt::unsupported("ParameterizedType.toString"));
    }
    let raw: ArcStr = class_in(&jvm.part(own, "rawType")?)?;
    let mut names = Vec::new();
    for argument in arguments(jvm, own)? {
        names.push(jvm.call(&argument, "getTypeName", &[], STRING, &[])?.lossy_text()?);
    }
    Ok(format!("{raw}<{}>", names.join(", ")))
}

methods! {
    GENERIC_TYPE = fn generic_type(jvm, call, own: &JValue, kind: &str) {
        "getRawType" [] => jvm.part(own, "rawType")?,
        "getOwnerType" [] => jvm.part(own, "ownerType")?,
        "getActualTypeArguments" [] => {
            let arguments = arguments(jvm, own)?;
            jvm.make_array(TYPE, arguments)?
        },
        "getGenericComponentType" [] => jvm.part(own, "genericComponentType")?,
        "getGenericDeclaration" [] => jvm.part(own, "genericDeclaration")?,
        "getName" | "getTypeName" | "toString" [] if kind == VARIABLE => jvm.part(own, "name")?,
        "getTypeName" | "toString" [] if kind == PARAMETERIZED => parameterized_text(jvm, own)?,
        "equals" [other] if kind == VARIABLE => jvm.has_equal_parts(own, other, &["name", "genericDeclaration"])?,
        "equals" [other] if kind == PARAMETERIZED => equals_parameterized(jvm, own, other)?,
        "hashCode" [] if kind == VARIABLE => part_hash(jvm, own, "genericDeclaration")? ^ part_hash(jvm, own, "name")?,
        "hashCode" [] if kind == ARRAY => part_hash(jvm, own, "genericComponentType")?,
        "hashCode" [] => {
            let arguments = arguments(jvm, own)?;
            jvm.ordered_hash(&arguments)? ^ part_hash(jvm, own, "ownerType")? ^ part_hash(jvm, own, "rawType")?
        },
    }
}

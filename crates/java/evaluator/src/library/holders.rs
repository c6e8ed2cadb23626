//! Objects that hold a value or two: optionals, atomics and a map's entries.

use wavestep_expressions::simple_name;
use wavestep_model::Shape;

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

const OPTIONAL_OBJECT: &str = "java.util.Optional";

/// For a method of a library's object that a recording shows by its class alone.
pub fn opaque(class: &str) -> Abrupt {
    if class.contains("$$Lambda") {
        return Abrupt::declined("a lambda is called whose code is not in the recording");
    }
    Abrupt::untold(format!("the contents of a {} are not recorded", simple_name(class)))
}

impl Interpreter<'_, '_> {
    /// An `Optional`, or with a type one such as `OptionalInt`, whose first cell says whether it has a value.
    pub fn make_optional(&mut self, held: Option<JValue>, kind: Option<PrimitiveType>) -> JValue {
        let class = match kind {
            None => {
                return self.scratch.make(OPTIONAL_OBJECT, Content::Cells(vec![JValue::from(held).boxed()]));
            }
            Some(PrimitiveType::Int) => "java.util.OptionalInt",
            Some(PrimitiveType::Long) => "java.util.OptionalLong",
            Some(_) => "java.util.OptionalDouble",
        };
        let zero = kind.map(|kind| kind.zero().into());
        self.scratch.make(class, Content::Cells(vec![held.is_some().into(), held.or(zero).into()]))
    }

    pub fn make_entry(&mut self, key: JValue, value: JValue) -> JValue {
        self.scratch.make("java.util.Map$Entry", Content::Cells(vec![key, value]))
    }

    /// The key, at index 0, or the value of an entry that is the JDK's.
    pub fn part_of_entry(&mut self, entry: &JValue, index: usize) -> Completion {
        let id = match entry {
            JValue::Made(made) => return self.part_of_made_entry(*made, index),
            JValue::Recorded(id) => *id,
            _ => return Err(Abrupt::damaged()),
        };
        let (declared, _) = self.outline(id)?;
        if declared.shape != Shape::Record {
            return Err(opaque(&declared.name));
        }
        let is_tree_node = declared.name.contains("TreeMap");
        let is_node = is_tree_node || declared.name.contains("HashMap");
        if is_node && (index == 1 || is_tree_node) && self.scratch.has_changed_recorded_tables() {
            return Err(Abrupt::untold(
                "a map is changed, and which map an entry belongs to is not recorded",
            ));
        }
        self.cell(entry, index, Holds::Reference)
    }
}

/// What an optional holds.
pub fn held(jvm: &mut Interpreter, optional: &JValue, class: &str) -> Completion<Option<JValue>> {
    let Some(kind) = PrimitiveType::named(&class[OPTIONAL_OBJECT.len()..].to_lowercase()) else {
        return Ok(Some(jvm.cell(optional, 0, Holds::Reference)?).filter(|value| !value.is_null()));
    };
    if !jvm.cell(optional, 0, Holds::Primitive(PrimitiveType::Boolean))?.boolean()? {
        return Ok(None);
    }
    jvm.cell(optional, 1, Holds::Primitive(kind)).map(Some)
}

/// A fallback as the optional would hold it.
fn like_held(value: &JValue, class: &str) -> Completion {
    value.stored_as(&class[OPTIONAL_OBJECT.len()..].to_lowercase())
}

methods! {
    OPTIONAL = fn optional(jvm, call, own: &JValue, held: Option<JValue>, class: &str) {
        "isPresent" [] => held.is_some(),
        "isEmpty" [] => held.is_none(),
        "get" | "getAsInt" | "getAsLong" | "getAsDouble" | "orElseThrow" [] => {
            held.ok_or_else(Abrupt::no_such_element)?
        },
        "orElse" | "orElseGet" | "orElseThrow" [_] if held.is_some() => held,
        "orElse" [fallback] => like_held(fallback, class)?,
        "orElseGet" [supplier] => like_held(&jvm.apply(supplier, "get", &[])?, class)?,
        "orElseThrow" [supplier] => {
            Err::<JValue, _>(Abrupt::Thrown(jvm.apply(supplier, "get", &[])?.non_null()?.clone()))?
        },
        "or" [supplier] => if held.is_some() { own.clone() } else { jvm.apply(supplier, "get", &[])? },
        "map" | "flatMap" | "filter" [_] if held.is_none() => own.clone(),
        "map" [function] => {
            let mapped = jvm.apply(function, "apply", held.as_slice())?;
            jvm.make_optional(Some(mapped), None)
        },
        "flatMap" [function] => jvm.apply(function, "apply", held.as_slice())?,
        "filter" [test] => if jvm.test(test, held.as_slice())? { own.clone() } else { jvm.make_optional(None, None) },
        "ifPresent" [action] => if held.is_some() {
            jvm.apply(action, "accept", held.as_slice())?;
        },
        "stream" [] if class == OPTIONAL_OBJECT => jvm.make_stream(Vec::from_iter(held), true, None)?,
        "hashCode" [] => jvm.hash_code(&held.into())?,
        "equals" [other] => !other.is_null() && jvm.class_of(other)? == class && {
            let theirs = self::held(jvm, other, class)?;
            jvm.objects_equal(&held.into(), &theirs.into())?
        },
        "toString" [] => match held {
            Some(held) => {
                let opening = JValue::from(format!("{}[", simple_name(class)));
                jvm.join(&[opening, held, "]".into()], &[])?
            }
            None => format!("{}.empty", simple_name(class)).encode_utf16().collect(),
        },
    }
}

methods! {
    OPTIONAL_CLASS = fn optional_class(jvm, call) {
        "empty" [] => jvm.make_optional(None, None),
        "of" [value] => jvm.make_optional(Some(value.non_null()?.clone()), None),
        "ofNullable" [value] => jvm.make_optional(Some(value.clone()), None),
    }
}

/// The type of what an atomic of this class holds.
pub fn atomic_type(class: &str) -> Option<&'static str> {
    match class.strip_prefix("java.util.concurrent.atomic.")? {
        "AtomicBoolean" => Some("boolean"),
        "AtomicInteger" => Some("int"),
        "AtomicLong" | "LongAdder" => Some("long"),
        "AtomicReference" => Some(crate::value::OBJECT),
        _ => None,
    }
}

pub fn new_atomic(jvm: &mut Interpreter, class: &str, arguments: &[JValue]) -> Completion<Option<JValue>> {
    let type_name = atomic_type(class).unwrap_or_default();
    let first =
        arguments.first().map_or(Ok(JValue::default_of(type_name)), |first| first.stored_as(type_name))?;
    Ok(Some(jvm.scratch.make(class, Content::Cells(vec![first]))))
}

fn current(jvm: &mut Interpreter, atomic: &JValue, class: &str) -> Completion {
    jvm.cell(atomic, 0, Holds::of(atomic_type(class).unwrap_or_default()))
}

/// Returns the values before and after.
fn add(jvm: &mut Interpreter, atomic: &JValue, class: &str, amount: i64) -> Completion<[Primitive; 2]> {
    let before = current(jvm, atomic, class)?.primitive()?;
    let after = Primitive::Long(before.long().wrapping_add(amount)).cast(before.kind());
    jvm.set_cell(atomic, 0, after.into())?;
    Ok([before, after])
}

methods! {
    ATOMIC = fn atomic(jvm, call, own: &JValue, class: &str) {
        "get" | "sum" [] => current(jvm, own, class)?,
        "intValue" [] => current(jvm, own, class)?.primitive()?.int(),
        "longValue" [] => current(jvm, own, class)?.primitive()?.long(),
        "doubleValue" [] => current(jvm, own, class)?.primitive()?.double(),
        "set" [value] => jvm.set_cell(own, 0, value.stored_as(atomic_type(class).unwrap_or_default())?)?,
        "incrementAndGet" [] => add(jvm, own, class, 1)?[1],
        "getAndIncrement" [] => add(jvm, own, class, 1)?[0],
        "decrementAndGet" [] => add(jvm, own, class, -1)?[1],
        "getAndDecrement" [] => add(jvm, own, class, -1)?[0],
        "addAndGet" [amount] => add(jvm, own, class, amount.long()?)?[1],
        "getAndAdd" [amount] => add(jvm, own, class, amount.long()?)?[0],
        "toString" [] => {
            let value = current(jvm, own, class)?;
            jvm.text_of(&value)?
        },
        "equals" [other] => jvm.is_same(own, &other.boxed())?,
        "hashCode" [] => jvm.identity_hash(own)?,
    }
}

fn pair(jvm: &mut Interpreter, entry: &JValue) -> Completion<[JValue; 2]> {
    let mut part = |name| jvm.call(entry, name, &[], crate::value::OBJECT, &[]);
    Ok([part("getKey")?, part("getValue")?])
}

methods! {
    ENTRY = fn entry(jvm, call, own: &JValue) {
        "getKey" [] => jvm.part_of_entry(own, 0)?,
        "getValue" [] => jvm.part_of_entry(own, 1)?,
        "setValue" [value] => jvm.set_entry_value(own, value)?,
        "toString" [] => {
            let parts = pair(jvm, own)?;
            jvm.join(&parts, &[b'='.into()])?
        },
        "hashCode" [] => {
            let [key, value] = pair(jvm, own)?;
            jvm.hash_code(&key)? ^ jvm.hash_code(&value)?
        },
        "equals" [other] => !other.is_null() && jvm.is_instance(other, "java.util.Map$Entry")? && {
            let [key, value] = pair(jvm, own)?;
            let [other_key, other_value] = pair(jvm, other)?;
            jvm.objects_equal(&key, &other_key)? && jvm.objects_equal(&value, &other_value)?
        },
    }
}

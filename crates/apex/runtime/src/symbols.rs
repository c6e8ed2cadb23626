//! Tells a scalar from how a recording has it. A date, a time, an enum's constant and an object's token are plain
//! symbols there, and any other scalar has an identity beside its symbol.

use jiff::civil::DateTime;
use wavestep_apex_compiler::schema::ObjectPart;
use wavestep_apex_compiler::{ClassKind, Model, TypeId, known};
use wavestep_vm::{ClassId, Value};

use crate::dates::{MILLISECONDS_PER_DAY, milliseconds};

/// Its class, and then the object and the field that it is of.
pub fn identity(scalar: Value, model: &Model) -> Option<String> {
    let class = scalar.class();
    let number = scalar.as_scalar()?;
    let name = &model[class].full_name;
    match class {
        known::TYPE => {
            let named = model.class_of(TypeId(number as u16));
            Some(model.object(named).map_or_else(|| name.clone(), |object| format!("{name} {}", object.name)))
        }
        known::DESCRIBE_SOBJECT | known::SOBJECT_TYPE_FIELDS => {
            Some(format!("{name} {}", model[ClassId(number as u16)].name))
        }
        known::SOBJECT_FIELD | known::DESCRIBE_FIELD => {
            let object = model.object(ClassId((number >> 16) as u16))?;
            Some(format!("{name} {} {}", object.name, object.columns[usize::from(number as u16)].name))
        }
        _ => None,
    }
}

pub fn identified(symbol: &str, identity: &str, model: &Model) -> Option<Value> {
    let mut words = identity.split(' ');
    let class = model.library_class(words.next()?)?;
    let Some(object) = words.next() else {
        if class != known::TYPE {
            return None;
        }
        return Value::scalar(known::TYPE, model.recorded_type(symbol)?.0.into());
    };
    let object = model.record_class(object)?;
    match (class, words.next()) {
        (known::TYPE | known::DESCRIBE_SOBJECT | known::SOBJECT_TYPE_FIELDS, None) => {
            Value::scalar(class, object.0.into())
        }
        (known::SOBJECT_FIELD | known::DESCRIBE_FIELD, Some(field)) => {
            let ObjectPart::Column(index) = model.object(object)?.part(field)? else { return None };
            Value::scalar(class, i64::from(object.0) << 16 | index as i64)
        }
        _ => None,
    }
}

/// A name never starts as these do.
pub fn is_moment(symbol: &str) -> bool {
    symbol.starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

/// A Date, a Datetime or a Time.
pub fn moment(symbol: &str) -> Option<Value> {
    let read = |text: &str| text.parse::<DateTime>().ok().map(milliseconds);
    match symbol.strip_suffix('Z') {
        None => Value::scalar(known::DATE, read(symbol)?.div_euclid(MILLISECONDS_PER_DAY)),
        Some(whole) if whole.contains('T') => Value::scalar(known::DATETIME, read(whole)?),
        Some(time) => Value::scalar(known::TIME, read(&format!("1970-01-01T{time}"))?),
    }
}

/// The value of this class that has a name as its symbol.
pub fn named(symbol: &str, class: ClassId, model: &Model) -> Option<Value> {
    let number = match class {
        known::SOBJECT_TYPE => model.record_class(symbol).filter(|&object| model[object].name == symbol)?.0,
        known::TYPE => model.recorded_type(symbol).filter(|&id| model.type_name(id) == symbol)?.0,
        _ if model[class].kind == ClassKind::Enum => model.ordinal(class, symbol)? as u16,
        _ => return None,
    };
    Value::scalar(class, number.into())
}

//! Reads the fields that a layout names, some of which are in parts of the object, and tells what a lambda is.

use wavestep_classfile::Pool;
use wavestep_java_common::layouts::{Field, FieldKind, lambda_label};
use wavestep_java_common::selection::is_jdk;
use wavestep_model::{ObjectId, Value};

use crate::classes::{Class, Jvm};
use crate::objects::{BOXES, field_id};
use crate::packet::command::CONSTANT_POOL;
use crate::packet::{Part, Result};

/// The first of a field's names that this JDK has. It is empty if the field need not exist, and does not.
fn name_in(class: &Class, field: &Field) -> &'static str {
    let is_there = |name: &&str| name.is_empty() || class.field(first_step(name)).is_some();
    field.names().iter().copied().find(is_there).unwrap_or(field.shown)
}

fn first_step(name: &str) -> &str {
    name.split('>').next().unwrap_or(name)
}

impl Jvm {
    /// One value for each field.
    pub fn values_of(&mut self, object: ObjectId, class: &Class, fields: &[Field]) -> Result<Vec<Value>> {
        let name_of =
            |field: &Field| if field.kind == FieldKind::Release { "" } else { name_in(class, field) };
        let names: Vec<&str> = fields.iter().map(name_of).collect();
        let present = names.iter().filter(|name| !name.is_empty());
        let ids = present.map(|name| field_id(class, &[first_step(name)])).collect::<Result<Vec<_>>>()?;
        let mut read = self.fields(object, &ids)?.into_iter();
        let mut values = Vec::new();
        for (field, name) in fields.iter().zip(names) {
            let mut value = if name.is_empty() { Value::Null } else { read.next().unwrap_or(Value::Unknown) };
            for step in name.split('>').skip(1) {
                value = self.follow(value, step)?;
            }
            values.push(match field.kind {
                FieldKind::Release => Value::Int(self.release as i32),
                FieldKind::Reaches => Value::Bool(value != Value::Null),
                _ => value,
            });
        }
        Ok(values)
    }

    /// One step of the way to a part's field: the end of a class's name, and perhaps a field of that class.
    fn follow(&mut self, part: Value, step: &str) -> Result<Value> {
        let Value::Object(id) = part else { return Ok(Value::Null) };
        let (owner, name) = match step.rsplit_once('.') {
            Some((owner, name)) if name.starts_with(char::is_lowercase) => (owner, Some(name)),
            _ => (step, None),
        };
        let ending = format!(".{owner}");
        let class = self.class_of(id)?;
        match (class.chain().find(|class| is_jdk(&class.name) && class.name.ends_with(&ending)), name) {
            (None, _) => Ok(Value::Null),
            (Some(_), None) => Ok(part),
            (Some(owner), Some(name)) => self.named(id, owner, [name]).map(|[value]| value),
        }
    }

    /// The class that the JVM makes for a lambda calls its body, and otherwise only converts values.
    pub fn lambda_label(&mut self, class: &Class) -> Result<Option<String>> {
        if !class.name.contains("$$Lambda") {
            return Ok(None);
        }
        let mut reply = self.wire.ask(CONSTANT_POOL, &[Part::Class(class.id)])?;
        let count = reply.int()? as u16;
        let Ok(pool) = Pool::of(count, reply.bytes()?) else { return Ok(None) };
        let mut bodies = Vec::new();
        for called in (1..count).filter_map(|index| pool.member(index).ok()) {
            let owner = called.owner.replace('/', ".");
            let is_box = owner == "java.lang.Number" || BOXES.iter().any(|(name, _)| *name == owner);
            let converts = is_box && (called.name == "valueOf" || called.name.ends_with("Value"));
            let is_plumbing = called.name == "<init>"
                && [
                    "java.lang.Object",
                    "java.lang.invoke.SerializedLambda",
                    "java.io.NotSerializableException",
                ]
                .contains(&owner.as_str());
            if called.descriptor.starts_with('(') && !converts && !is_plumbing && !owner.contains("$$Lambda")
            {
                bodies.push(lambda_label(called.owner, called.name));
            }
        }
        Ok(if bodies.len() == 1 { bodies.pop() } else { None })
    }
}

//! Reads and writes the fields of the library's instances by name, so that a `.cls` file may order them freely.

use wavestep_apex_compiler::Model;
use wavestep_vm::{Context, Fault, Heap, Value};

use crate::call::NativeCall;
use crate::native::Result;

/// None unless the value is an instance with this field.
pub fn field<'h>(instance: Value, name: &str, model: &Model, heap: &'h Heap) -> Option<&'h Value> {
    heap[instance.fields()?].get(model.slot(instance.class(), name)?)
}

pub fn set_field(
    instance: Value,
    name: &str,
    value: Value,
    model: &Model,
    context: &mut Context,
) -> Result<()> {
    let (Some(fields), Some(slot)) = (instance.fields(), model.slot(instance.class(), name)) else {
        return Err(no_such_field(instance, name, model));
    };
    context.set(fields, slot, value);
    Ok(())
}

/// The Rust and the Apex of the library disagree, which is a bug in wavestep.
#[cold]
fn no_such_field(instance: Value, name: &str, model: &Model) -> Fault {
    Fault::new(format!("the library's {} has no field {name}", model[instance.class()].full_name))
}

impl NativeCall<'_> {
    pub fn field(&self, instance: Value, name: &str) -> Result {
        let found = field(instance, name, self.model, self.heap());
        found.copied().ok_or_else(|| no_such_field(instance, name, self.model))
    }

    pub fn set_field(&mut self, instance: Value, name: &str, value: Value) -> Result<()> {
        set_field(instance, name, value, self.model, self.context)
    }
}

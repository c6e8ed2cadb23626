//! Thread-locals, soft and weak references, and encoders, which a program's pools and caches are made of.
//! `docs/format.md` has the cells that a recording holds for them.

use super::holders::opaque;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::JValue;

const THREAD: usize = 1;
const IS_SET: usize = 2;
const VALUE: usize = 3;
const SUPPLIER: usize = 4;
/// That of a reference or an encoder.
const TARGET: usize = 1;

pub const PLAIN_LOCAL: &str = "java.lang.ThreadLocal";
pub const SUPPLIED_LOCAL: &str = "java.lang.ThreadLocal$SuppliedThreadLocal";

pub fn is_reference(class: &str) -> bool {
    ["java.lang.ref.SoftReference", "java.lang.ref.WeakReference"].contains(&class)
}

/// Declines an object that was recorded by its class alone, as a subclass's is.
fn needs_cells(jvm: &mut Interpreter, object: &JValue, class: &str) -> Completion<()> {
    let &JValue::Recorded(id) = object else { return Ok(()) };
    let (declared, size) = jvm.outline(id)?;
    if declared.name == class && size > 1 { Ok(()) } else { Err(opaque(class)) }
}

/// With no supplier, its initial value is null.
pub fn new_local(jvm: &mut Interpreter, supplier: Option<JValue>) -> JValue {
    let class = if supplier.is_some() { SUPPLIED_LOCAL } else { PLAIN_LOCAL };
    let thread = thread_number(jvm).into();
    let cells = vec![JValue::Null, thread, false.into(), JValue::Null, supplier.into()];
    jvm.scratch.make(class, Content::Cells(cells))
}

fn thread_number(jvm: &Interpreter) -> i32 {
    jvm.evaluator.thread().0 as i32
}

fn local_value(jvm: &mut Interpreter, local: &JValue, class: &str) -> Completion {
    needs_cells(jvm, local, class)?;
    if jvm.cell(local, THREAD, Holds::Primitive(PrimitiveType::Int))?.int()? != thread_number(jvm) {
        return Err(Abrupt::untold("what this thread has in a ThreadLocal is not recorded at this step"));
    }
    if jvm.cell(local, IS_SET, Holds::Primitive(PrimitiveType::Boolean))?.boolean()? {
        return jvm.cell(local, VALUE, Holds::Reference);
    }
    let mut initial = JValue::Null;
    if class == SUPPLIED_LOCAL {
        let supplier = jvm.cell(local, SUPPLIER, Holds::Reference)?;
        initial = jvm.apply(&supplier, "get", &[])?.boxed();
    }
    set_local(jvm, local, class, Some(initial.clone()))?;
    Ok(initial)
}

fn set_local(jvm: &mut Interpreter, local: &JValue, class: &str, value: Option<JValue>) -> Completion<()> {
    needs_cells(jvm, local, class)?;
    let thread = thread_number(jvm);
    jvm.set_cell(local, THREAD, thread.into())?;
    jvm.set_cell(local, IS_SET, value.is_some().into())?;
    jvm.set_cell(local, VALUE, value.into())
}

methods! {
    LOCAL = fn local(jvm, call, own: &JValue, class: &str) {
        "get" [] => local_value(jvm, own, class)?,
        "set" [value] => set_local(jvm, own, class, Some(value.boxed()))?,
        "remove" [] => set_local(jvm, own, class, None)?,
    }
}

methods! {
    LOCAL_CLASS = fn local_class(jvm, call) {
        "withInitial" [supplier] => new_local(jvm, Some(supplier.non_null()?.clone())),
    }
}

/// A reference or an encoder.
pub fn new_holder(jvm: &mut Interpreter, class: &str, target: JValue) -> JValue {
    jvm.scratch.make(class, Content::Cells(vec![JValue::Null, target]))
}

fn referent(jvm: &mut Interpreter, reference: &JValue, class: &str) -> Completion {
    needs_cells(jvm, reference, class)?;
    let mut referent = jvm.cell(reference, TARGET, Holds::Reference)?;
    if let JValue::Recorded(id) = reference
        && !referent.is_null()
        && jvm.scratch.assigned(*id, TARGET).is_none()
    {
        let reason = || "the recording does not tell whether a soft or weak reference had been cleared";
        if jvm.guess(2, reason) == 1 {
            referent = JValue::Null;
        }
        jvm.set_cell(reference, TARGET, referent.clone())?;
    }
    Ok(referent)
}

methods! {
    REFERENCE = fn reference(jvm, call, own: &JValue, class: &str) {
        "get" [] => referent(jvm, own, class)?,
    }
}

methods! {
    ENCODER = fn encoder(jvm, call, own: &JValue, class: &str) {
        "canEncode" [unit @ JValue::Primitive(_)] => {
            needs_cells(jvm, own, class)?;
            let charset = jvm.cell(own, TARGET, Holds::Reference)?;
            super::text::can_encode(jvm, &charset, unit.char()?)?
        },
        "charset" [] => {
            needs_cells(jvm, own, class)?;
            jvm.cell(own, TARGET, Holds::Reference)?
        },
    }
}

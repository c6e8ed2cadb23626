//! Exceptions, their stack traces, and the failures that no program can catch.

use wavestep_apex_compiler::{ClassKind, Model, Role, Unavailable, known};
use wavestep_vm::{ClassId, Context, Exceeded, Fault, Frame, Heap, Value};

use crate::instances::{field, set_field};
use crate::native::Result;

const FATAL: [ClassId; 4] =
    [known::ASSERT_EXCEPTION, known::LIMIT_EXCEPTION, known::UNSUPPORTED, known::BROKEN];

natives! {
    "Internal" {
        "public static void nullPointer()" => |_| null_pointer(),
        "public static void unsupported(String what)" => |c| unsupported(c.text(0)?),
        "public static void broken(String error)" => |c| Fault::of_class(known::BROKEN, c.text(0)?),
        "public static void overLimit(String message)" => |c| over_limit(c.text(0)?),
        "public static void failAssertion(String message)" => |c| assertion_failed(c.text(0)?),
        "public static void failComparison(String message, Object expected, Object actual)" => |c| {
            let fault = assertion_failed(c.text(0)?);
            c.context.compared = Some([c.value(1), c.value(2)]);
            fault
        },
        "public static Exception locate(Exception made, Object backtrace)" => |c| {
            locate(c.value(0), c.value(1), c.model, c.context)
        },
    }
}

fn assertion_failed(message: &str) -> Fault {
    Fault::of_class(known::ASSERT_EXCEPTION, format!("System.AssertException: {message}"))
}

#[cold]
pub fn null_pointer() -> Fault {
    Fault::of_class(known::NULL_POINTER_EXCEPTION, "Attempt to de-reference a null object")
}

pub fn string_exception(message: impl Into<String>) -> Fault {
    Fault::of_class(known::STRING_EXCEPTION, message)
}

/// The exception for text that is not a number or a date of this kind.
pub fn invalid(kind: &str, text: &str) -> Fault {
    Fault::of_class(known::TYPE_EXCEPTION, format!("Invalid {kind}: {text}"))
}

/// The failure for something that the platform does and wavestep does not.
pub fn unsupported(what: &str) -> Fault {
    Fault::of_class(known::UNSUPPORTED, format!("unsupported: {what}"))
}

/// The failure for a use of a type that is unknown.
pub fn unavailable_error(unavailable: &Unavailable) -> Fault {
    match unavailable {
        Unavailable::Unsupported(what) => unsupported(&what.to_string()),
        Unavailable::Broken(error) => Fault::of_class(known::BROKEN, error),
    }
}

pub fn over_limit(message: &str) -> Fault {
    Fault::of_class(known::LIMIT_EXCEPTION, format!("System.LimitException: {message}"))
}

pub fn exceeded(limit: Exceeded) -> Fault {
    over_limit(match limit {
        Exceeded::Depth => "Maximum stack depth reached: 1001",
        Exceeded::Memory => "Apex heap size too large",
        Exceeded::Time => "Apex CPU time limit exceeded",
    })
}

pub fn make(
    class: ClassId,
    message: &str,
    backtrace: Value,
    model: &Model,
    context: &mut Context,
) -> Option<Value> {
    if FATAL.contains(&class) {
        return None;
    }
    let exception = context.new_instance(model.tag(class.into()), model[class].slots.len());
    let message = context.heap.new_text(message).ok()?;
    set_field(exception, "message", message.into(), model, context).ok()?;
    locate(exception, backtrace, model, context).ok()
}

fn locate(exception: Value, backtrace: Value, model: &Model, context: &mut Context) -> Result {
    let backtrace = backtrace.as_list().ok_or_else(null_pointer)?;
    let frames: Vec<Frame> = context.heap[backtrace].iter().copied().map(Frame::of).collect();
    let line = frames.iter().find(|frame| is_shown(frame, model)).map_or(-1, |frame| frame.line as i32);
    let trace = context.heap.new_text(&stack_trace(&frames, model))?;
    set_field(exception, "stackTrace", trace.into(), model, context)?;
    set_field(exception, "lineNumber", line.into(), model, context)?;
    Ok(exception)
}

fn is_shown(frame: &Frame, model: &Model) -> bool {
    !model[model[frame.function].class].is_library && model[frame.function].role != Role::Entry
}

/// A stack trace in the platform's format, innermost first, without the library's frames.
pub fn stack_trace(frames: &[Frame], model: &Model) -> String {
    let line = |frame: &Frame| {
        let method = &model[frame.function];
        let class = &model[model[frame.function].class];
        let owner = match method.role {
            _ if class.kind == ClassKind::Script => "AnonymousBlock".into(),
            Role::Trigger => format!("Trigger.{}", class.name),
            _ if class.kind == ClassKind::Trigger => format!("Trigger.{}.{}", class.name, method.name),
            Role::Initializer => format!("Class.{}", class.full_name),
            Role::Accessor => {
                format!(
                    "Class.{}.__sfdc_{}",
                    class.full_name,
                    method.name.split('.').next().unwrap_or_default()
                )
            }
            _ => format!("Class.{}.{}", class.full_name, method.name),
        };
        format!("{owner}: line {}, column 1", frame.line)
    };
    frames.iter().filter(|frame| is_shown(frame, model)).map(line).collect::<Vec<_>>().join("\n")
}

fn text_field<'h>(exception: Value, name: &str, model: &Model, heap: &'h Heap) -> Option<&'h str> {
    heap.text_of(field(exception, name, model, heap)?)
}

/// The stack trace from where the exception was made.
pub fn stack_of(exception: Value, model: &Model, heap: &Heap) -> String {
    text_field(exception, "stackTrace", model, heap).unwrap_or_default().into()
}

pub fn headline(exception: Value, model: &Model, heap: &Heap) -> String {
    format!(
        "{}: {}",
        model[exception.class()].full_name,
        text_field(exception, "message", model, heap).unwrap_or("null")
    )
}

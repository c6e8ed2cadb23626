//! What `JSON`, `JSONParser` and `JSONGenerator` rest on.

mod reading;
mod tokens;
mod writing;

use wavestep_apex_compiler::{TypeId, known};
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::natives;
use wavestep_vm::{Fault, Value};

use self::tokens::{JsonTokenKind, JsonTokens};

natives! {
    "JSON" {
        "static Object deserializeUntyped(String text)" => |c| reading::untyped(c),
        "public static List<Object> read(String text, Type wanted, Boolean isStrict, Integer offset)" => |c| reading::typed(c),
        "public static Object write(Object value, Boolean omitsNulls, List<Object> answers)" => |c| writing::write(c),
        "public static String indent(String compact)" => |c| writing::indent(c.text(0)?),
        "public static List<Object> tokens(String text)" => |c| list_tokens(c),
    }
}

/// How deeply values may nest.
const DEEPEST: usize = 500;

fn json_exception(call: &NativeCall, message: impl Into<String>) -> Fault {
    call.throw("JSONException", message)
}

fn no_such_json(call: &NativeCall, of: TypeId) -> Fault {
    json_exception(call, format!("Apex Type unsupported in JSON: {}", call.model.type_name(of)))
}

/// Whether JSON holds the fields of its instances.
fn has_open_fields(call: &NativeCall, of: TypeId) -> bool {
    let class = &call.model[call.model.class_of(of)];
    let is_closed = class.is_library
        && ["System.", "Dom.", "Cache."].iter().any(|namespace| class.full_name.starts_with(namespace))
        && !["Address", "Location"].contains(&&*class.name)
        && !class.name.ends_with("ContextImpl");
    of != known::OBJECT && !is_closed && !call.model.extends(of, known::EXCEPTION)
}

/// Four items for each token: the name of its kind, its text, its offset and the name of its field.
/// A mistake ends the list, with no kind and with its message as the text.
fn list_tokens(call: &mut NativeCall) -> Result {
    let text = input(call)?;
    let mut tokens = JsonTokens::new(&text, 0);
    let mut items = Vec::new();
    let mut names = vec![Value::NULL];
    while let Some(next) = tokens.next().transpose() {
        let token = match next {
            Ok(token) => token,
            Err(error) => {
                items.extend([Value::NULL, error.located(&text, true).into_value(call)?]);
                break;
            }
        };
        let token_text = call.new_text(&token.text)?;
        if matches!(token.kind, JsonTokenKind::FieldName | JsonTokenKind::EndObject | JsonTokenKind::EndArray)
        {
            names.pop();
        }
        if token.kind == JsonTokenKind::FieldName {
            names.push(token_text);
        }
        let name = names.last().copied().unwrap_or(Value::NULL);
        items.extend([call.new_text(token.kind.name())?, token_text, token.offset.into_value(call)?, name]);
        if matches!(token.kind, JsonTokenKind::StartObject | JsonTokenKind::StartArray) {
            names.push(Value::NULL);
        }
    }
    call.new_list(known::OBJECT, items)
}

fn input(call: &NativeCall) -> Result<String> {
    let null = |_| Fault::of_class(known::NULL_POINTER_EXCEPTION, "null input to JSON parser");
    call.text(0).map(String::from).map_err(null)
}

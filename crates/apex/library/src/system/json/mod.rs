//! What `JSON`, `JSONParser` and `JSONGenerator` rest on.

mod reading;
mod tokens;
mod writing;

use wavestep_apex_compiler::{TypeId, known};
use wavestep_apex_runtime::call::Call;
use wavestep_apex_runtime::native::{Give, Result};
use wavestep_apex_runtime::natives;
use wavestep_vm::{Fault, Value};

use self::tokens::{Kind, Tokens};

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

fn refusal(call: &Call, message: impl Into<String>) -> Fault {
    call.throw("JSONException", message)
}

fn no_such_json(call: &Call, of: TypeId) -> Fault {
    refusal(call, format!("Apex Type unsupported in JSON: {}", call.model.type_name(of)))
}

/// Whether JSON holds the fields of its instances.
fn has_open_fields(call: &Call, of: TypeId) -> bool {
    let class = &call.model[call.model.class_of(of)];
    let is_closed = class.is_library
        && ["System.", "Dom.", "Cache."].iter().any(|namespace| class.full_name.starts_with(namespace))
        && !["Address", "Location"].contains(&&*class.name)
        && !class.name.ends_with("ContextImpl");
    of != known::OBJECT && !is_closed && !call.model.extends(of, known::EXCEPTION)
}

/// Four items for each token: the name of its kind, its text, its offset and the name of its field.
/// A mistake ends the list, with no kind and with its message as the text.
fn list_tokens(call: &mut Call) -> Result {
    let text = input(call)?;
    let (mut tokens, mut items, mut names) = (Tokens::new(&text, 0), Vec::new(), vec![Value::NULL]);
    while let Some(next) = tokens.next().transpose() {
        let token = match next {
            Ok(token) => token,
            Err(mistake) => {
                items.extend([Value::NULL, mistake.located(&text, true).give(call)?]);
                break;
            }
        };
        let spelled = call.new_text(&token.text)?;
        if matches!(token.kind, Kind::FieldName | Kind::EndObject | Kind::EndArray) {
            names.pop();
        }
        if token.kind == Kind::FieldName {
            names.push(spelled);
        }
        let name = names.last().copied().unwrap_or(Value::NULL);
        items.extend([call.new_text(token.kind.name())?, spelled, token.offset.give(call)?, name]);
        if matches!(token.kind, Kind::StartObject | Kind::StartArray) {
            names.push(Value::NULL);
        }
    }
    call.new_list(known::OBJECT, items)
}

fn input(call: &Call) -> Result<String> {
    let null = |_| Fault::of_class(known::NULL_POINTER_EXCEPTION, "null input to JSON parser");
    call.text(0).map(String::from).map_err(null)
}

//! Makes values of the rows of text in which an adapter shows variables.

use serde_json::Value as Json;
use wavestep_model::{Shape, Value};

use crate::client::Lenient;

/// The value that a row's text stands for, if it is a literal.
pub fn literal(text: &str) -> Option<Value> {
    let is_number = text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    match text {
        "true" | "True" => Some(Value::Bool(true)),
        "false" | "False" => Some(Value::Bool(false)),
        "null" => Some(Value::Null),
        _ if is_number && text.bytes().skip(1).all(|byte| byte.is_ascii_digit()) => {
            Some(text.parse().map_or_else(|_| Value::Decimal(text.into()), Value::Long))
        }
        _ if is_number => text.parse().ok().map(Value::Double),
        _ => unquoted(text).map(|text| Value::Text(text.into())),
    }
}

/// None for text with an escape whose meaning differs between languages.
fn unquoted(text: &str) -> Option<String> {
    let quote = text.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let mut rest = text[1..].strip_suffix(quote)?.chars();
    let mut plain = String::new();
    while let Some(character) = rest.next() {
        plain.push(match character {
            '\\' => match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                same @ ('\\' | '"' | '\'') => same,
                _ => return None,
            },
            _ if character == quote => return None,
            _ => character,
        });
    }
    Some(plain)
}

/// Whether an adapter's name for a type is that of a float.
pub fn is_float(type_name: &str) -> bool {
    let name = type_name.rsplit(' ').next().unwrap_or_default().to_lowercase();
    matches!(name.as_str(), "float" | "double" | "f32" | "f64" | "float32" | "float64")
}

/// Whether a row is a variable, a field or an element, and not the adapter's own remark or heading.
pub fn is_real(row: &Json) -> bool {
    let name = row["name"].text();
    literal(name).is_some()
        || name == "()"
        || !(name.ends_with("()") || name.ends_with(" variables") || name.starts_with("(return)"))
}

/// How an object with these children is laid out, going by their names.
pub fn shape(type_name: &str, children: &[&Json]) -> Shape {
    let index = |row: &Json| row["name"].text().trim_matches(['[', ']']).parse::<usize>().ok();
    let kind = type_name.to_lowercase();
    // A program's own `Counter` or `Asset` is named like a collection, but has fields.
    if !children.is_empty() && children.iter().all(|row| is_field(row["name"].text())) {
        Shape::Record
    } else if ["dict", "map", "counter"].iter().any(|end| kind.ends_with(end)) {
        Shape::Map
    } else if kind.ends_with("set") {
        Shape::Set
    } else if children.is_empty()
        && !["list", "tuple", "array", "deque", "]"].iter().any(|end| kind.ends_with(end))
    {
        Shape::Record
    } else if children.iter().enumerate().all(|(position, row)| index(row) == Some(position)) {
        Shape::List
    } else {
        Shape::Record
    }
}

pub fn is_field(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || c == '_') && literal(name).is_none() && name != "None"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_literals_are_read() {
        assert_eq!(literal("-12"), Some(Value::Long(-12)));
        assert_eq!(literal("1e+21"), Some(Value::Double(1e21)));
        assert_eq!(literal("99999999999999999999"), Some(Value::Decimal("99999999999999999999".into())));
        assert_eq!(literal(r#"'a"\n\''"#), Some(Value::Text("a\"\n'".into())));
        for other in ["", "-", "'", "'a' + 'b'", r"'\x00'", "0x1f", "1 item", "None"] {
            assert_eq!(literal(other), None, "{other}");
        }
    }
}

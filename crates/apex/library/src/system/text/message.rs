//! The templates of `String.format`, which are those of Java's `MessageFormat` with every argument a text.

use wavestep_apex_runtime::exceptions::string_exception;
use wavestep_apex_runtime::native::Result;
use wavestep_vm::Fault;

pub fn fill(template: &str, arguments: &[&str]) -> Result<String> {
    let mut out = String::new();
    let mut is_quoted = false;
    let mut rest = template.chars().peekable();
    while let Some(next) = rest.next() {
        match next {
            '\'' if rest.next_if_eq(&'\'').is_some() => out.push('\''),
            '\'' => is_quoted = !is_quoted,
            '{' if !is_quoted => {
                out += &argument(&placeholder(&mut rest)?, arguments)?;
                Fault::unless_text_fits(out.len())?;
            }
            _ => out.push(next),
        }
    }
    Ok(out)
}

/// What stands before the brace that closes it.
fn placeholder(rest: &mut impl Iterator<Item = char>) -> Result<String> {
    let mut inside = String::new();
    let mut depth = 0;
    for next in rest {
        match next {
            '}' if depth == 0 => return Ok(inside),
            '}' => depth -= 1,
            '{' => depth += 1,
            _ => {}
        }
        inside.push(next);
    }
    Err(string_exception("Unmatched braces in the pattern."))
}

fn argument(placeholder: &str, arguments: &[&str]) -> Result<String> {
    let mut parts = placeholder.split(',');
    let number = parts.next().unwrap_or_default();
    let kind = parts.next().unwrap_or_default().trim();
    let index: usize =
        number.parse().map_err(|_| string_exception(format!("can't parse argument number: {number}")))?;
    match (kind, arguments.get(index)) {
        ("" | "number" | "choice" | "date" | "time", None) => Ok(format!("{{{index}}}")),
        ("", Some(&text)) => Ok(text.to_owned()),
        ("number" | "choice", _) => Err(string_exception("Cannot format given Object as a Number")),
        ("date" | "time", _) => Err(string_exception("Cannot format given Object as a Date")),
        _ => Err(string_exception(format!("unknown format type: {kind}"))),
    }
}

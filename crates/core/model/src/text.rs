//! Formats text and numbers, the same way in a program's output and in the debugger.

use std::borrow::Cow;
use std::fmt::{Debug, Display, LowerExp, Write};
use std::str::FromStr;

use crate::FloatFormat;

/// Whether a character could move a terminal's cursor, restyle it, or reorder the text around it.
fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn push_escape(out: &mut String, c: char) {
    match c {
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ => push_code(out, c.into()),
    }
}

/// Writes a code as `\u001b`.
pub fn push_code(out: &mut String, code: u32) {
    let _ = write!(out, "\\u{code:04x}");
}

/// The text on one line, with every control character written as an escape.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hazard) {
        return text.into();
    }
    let mut out = String::new();
    text.chars().for_each(|c| if is_hazard(c) { push_escape(&mut out, c) } else { out.push(c) });
    out.into()
}

/// As [`harmless`], but line ends and tabs stay.
pub fn harmless_lines(text: &str) -> String {
    let mut out = String::new();
    for c in text.replace("\r\n", "\n").chars() {
        if is_hazard(c) && c != '\n' && c != '\t' { push_escape(&mut out, c) } else { out.push(c) }
    }
    out
}

/// Writes one character as it stands inside a literal with this quote.
pub fn push_literal_char(out: &mut String, c: char, quote: char) {
    if is_hazard(c) {
        return push_escape(out, c);
    }
    if c == quote || c == '\\' {
        out.push('\\');
    }
    out.push(c);
}

/// Writes text as a literal in double quotes.
pub fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    text.chars().for_each(|c| push_literal_char(out, c, '"'));
    out.push('"');
}

/// Writes the shortest digits that read back as this float.
pub fn push_float<F>(out: &mut String, value: F, style: FloatFormat)
where
    F: Into<f64> + Copy + Debug + Display + LowerExp + FromStr + PartialEq,
{
    let wide: f64 = value.into();
    let positional = match style {
        FloatFormat::Plain | FloatFormat::SignedExponent => 1e-6..1e21,
        FloatFormat::PaddedExponent => 1e-4..1e16,
        FloatFormat::Scientific => 1e-3..1e7,
    };
    let _ = if style == FloatFormat::PaddedExponent && !wide.is_finite() {
        write!(out, "{}", wide.to_string().to_lowercase())
    } else if wide.is_nan() {
        write!(out, "NaN")
    } else if wide.is_infinite() {
        write!(out, "{}Infinity", if wide < 0.0 { "-" } else { "" })
    } else if wide == 0.0 || positional.contains(&wide.abs()) {
        if wide.fract() == 0.0 {
            write!(out, "{value}.0")
        } else if style == FloatFormat::Plain {
            write!(out, "{value}")
        } else {
            write!(out, "{}", nearest(value, value.to_string(), 0, |places| format!("{value:.places$}")))
        }
    } else if style == FloatFormat::Plain {
        write!(out, "{value:e}")
    } else {
        // Java shows two digits at least, and the second is the true one: `4.9E-324`, not `5.0E-324`.
        let least = usize::from(style == FloatFormat::Scientific);
        let text = nearest(value, format!("{value:e}"), least, |places| format!("{value:.places$e}"));
        match style {
            FloatFormat::Scientific => write!(out, "{}", text.replace('e', "E")),
            FloatFormat::PaddedExponent => write!(out, "{}", with_signed_exponent(&text, 2)),
            _ => write!(out, "{}", with_signed_exponent(&text, 1)),
        }
    };
}

/// The value rounded to as many places as its shortest form has, and to `least` at least.
///
/// A float such as 2073873865506819.25 is halfway between its two shortest forms. Rust gives the larger, and Java,
/// Dart and Python the even one, as rounding does.
fn nearest<F>(value: F, shortest: String, least: usize, round: impl Fn(usize) -> String) -> String
where
    F: FromStr + PartialEq,
{
    let fraction = shortest.split_once('.').map_or("", |(_, fraction)| fraction);
    let rounded = round(fraction.bytes().take_while(u8::is_ascii_digit).count().max(least));
    if rounded.parse().ok() == Some(value) { rounded } else { shortest }
}

/// A number as Rust's `{:e}` writes it, with a sign and at least this many digits in its exponent.
pub fn with_signed_exponent(number: &str, digits: usize) -> String {
    let Some((mantissa, exponent)) = number.split_once('e') else { return number.into() };
    let sign = if exponent.starts_with('-') { '-' } else { '+' };
    format!("{mantissa}e{sign}{:0>digits$}", exponent.trim_start_matches('-'))
}

/// The candidates that look most like a slip for `name`.
pub fn near_names<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let lower = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3).min(4);
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed * 4 && candidate.len() <= 256)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, candidate)| distance <= allowed && candidate != name)
        .collect();
    near.sort_unstable();
    near.dedup();
    near.iter()
        .take_while(|(distance, _)| *distance == near[0].0)
        .take(3)
        .map(|&(_, candidate)| candidate)
        .collect()
}

/// "did you mean `x`?", if a candidate is near.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let near: Vec<String> = near_names(name, candidates).iter().map(|name| format!("`{name}`")).collect();
    (!near.is_empty()).then(|| format!("did you mean {}?", near.join(" or ")))
}

/// The message, followed by "; did you mean `x`?" if a candidate is near.
pub fn suggesting<'a>(message: String, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    match did_you_mean(name, candidates) {
        Some(hint) => format!("{message}; {hint}"),
        None => message,
    }
}

/// Whether `text` fits a pattern in which only `*` and `?` are special.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatch::new(pattern).matches(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_formatted_as_each_language_does() {
        let format = |value: f64, style| {
            let mut out = String::new();
            push_float(&mut out, value, style);
            out
        };
        let values = [1.0, -0.0, 0.1, 1e7, 66666646666667.0, 1e21, 1.5e-7, f64::NEG_INFINITY];
        assert_eq!(
            values.map(|value| format(value, FloatFormat::Plain)),
            ["1.0", "-0.0", "0.1", "10000000.0", "66666646666667.0", "1e21", "1.5e-7", "-Infinity"]
        );
        assert_eq!(
            values.map(|value| format(value, FloatFormat::Scientific)),
            ["1.0", "-0.0", "0.1", "1.0E7", "6.6666646666667E13", "1.0E21", "1.5E-7", "-Infinity"]
        );
    }

    #[test]
    fn the_least_double_has_its_true_second_digit() {
        let mut out = String::new();
        push_float(&mut out, f64::from_bits(1), FloatFormat::Scientific);
        assert_eq!(out, "4.9E-324");
    }

    #[test]
    fn a_float_halfway_between_two_shortest_forms_gets_the_even_one() {
        let mut out = String::new();
        push_float(&mut out, 2073873865506819.0 + 0.25, FloatFormat::Scientific);
        out.push(' ');
        push_float(&mut out, 2097152.0f32 + 0.25, FloatFormat::Scientific);
        out.push(' ');
        push_float(&mut out, 1.0 / f64::from(1 << 25), FloatFormat::PaddedExponent);
        assert_eq!(out, "2.0738738655068192E15 2097152.2 2.9802322387695312e-08");
    }

    #[test]
    fn controls_become_escapes() {
        assert_eq!(harmless("a\x1b[2J\u{9b}\u{202e}\n世"), "a\\u001b[2J\\u009b\\u202e\\n世");
    }

    #[test]
    fn a_slip_finds_its_name() {
        assert_eq!(did_you_mean("totl", ["total", "price"]).unwrap(), "did you mean `total`?");
        assert_eq!(did_you_mean("weight", ["total", "price"]), None);
    }
}

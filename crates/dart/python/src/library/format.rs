//! The formats of f-strings, `format` and `%`.

use bigdecimal::Signed;
use wavestep_expressions::Fault;
use wavestep_model::Value;
use wavestep_model::text::with_signed_exponent;

use super::numbers::{to_float, to_integer};
use super::text::float_repr;
use crate::evaluate::Evaluation;
use crate::values::{Item, Kind, View, throws};

/// `[[fill]align][sign][0][width][grouping][.precision][type]`.
#[derive(Default)]
struct Format {
    fill: Option<char>,
    align: Option<char>,
    sign: Option<char>,
    has_zero: bool,
    width: usize,
    grouping: Option<char>,
    precision: Option<usize>,
    style: Option<char>,
}

fn take_one(text: &mut &str, among: &str) -> Option<char> {
    let first = text.chars().next().filter(|first| among.contains(*first))?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

/// Takes up to three digits, so that a longer number is left over and the format is declined.
fn take_number(text: &mut &str) -> Option<usize> {
    let (digits, rest) = text.split_at(text.bytes().take(3).take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits.parse().ok()
}

impl Format {
    fn parse(mut text: &str) -> Option<Self> {
        let mut format = Self::default();
        let mut after_fill = text.chars();
        let fill = after_fill.next();
        if after_fill.as_str().starts_with(['<', '>', '^', '=']) {
            format.fill = fill;
            text = after_fill.as_str();
        }
        format.align = take_one(&mut text, "<>^=");
        format.sign = take_one(&mut text, "+- ");
        format.has_zero = take_one(&mut text, "0").is_some();
        format.width = take_number(&mut text).unwrap_or(0);
        format.grouping = take_one(&mut text, ",_");
        if take_one(&mut text, ".").is_some() {
            format.precision = Some(take_number(&mut text)?);
        }
        format.style = take_one(&mut text, "sdbxXofe%");
        text.is_empty().then_some(format)
    }

    fn text(&self, text: &str) -> Option<String> {
        let is_for_numbers =
            self.sign.is_some() || self.has_zero || self.grouping.is_some() || self.align == Some('=');
        if is_for_numbers || !matches!(self.style, None | Some('s')) {
            return None;
        }
        Some(self.padded(
            "",
            &text.chars().take(self.precision.unwrap_or(usize::MAX)).collect::<String>(),
            '<',
        ))
    }

    fn number(&self, number: &Value) -> Result<Option<String>, Fault> {
        let precision = self.precision.unwrap_or(6);
        let (is_negative, mut digits) = match (self.style, number) {
            (Some('f' | 'e' | '%'), _) | (None, Value::Double(_)) => {
                let float = to_float(number)?;
                let magnitude = float.abs() * if self.style == Some('%') { 100.0 } else { 1.0 };
                let digits = match self.style {
                    _ if !magnitude.is_finite() => return Ok(None),
                    Some('f') => format!("{magnitude:.precision$}"),
                    Some('%') => format!("{magnitude:.precision$}%"),
                    Some(_) => with_signed_exponent(&format!("{magnitude:.precision$e}"), 2),
                    None if self.precision.is_none() => float_repr(magnitude),
                    None => return Ok(None),
                };
                (float.is_sign_negative(), digits)
            }
            (_, Value::Double(_)) => return Ok(None),
            _ if self.precision.is_some() => return Ok(None),
            (style, integer) => {
                let integer = to_integer(integer)?;
                let digits = match (style, self.grouping) {
                    (None | Some('d'), _) => integer.magnitude().to_string(),
                    (Some('b'), None) => format!("{:b}", integer.magnitude()),
                    (Some('o'), None) => format!("{:o}", integer.magnitude()),
                    (Some('x'), None) => format!("{:x}", integer.magnitude()),
                    (Some('X'), None) => format!("{:X}", integer.magnitude()),
                    _ => return Ok(None),
                };
                (integer.is_negative(), digits)
            }
        };
        if let Some(separator) = self.grouping {
            // Zeros that pad a number are grouped with its digits.
            if self.has_zero || self.fill == Some('0') {
                return Ok(None);
            }
            let whole = digits.bytes().take_while(u8::is_ascii_digit).count();
            (1..whole)
                .rev()
                .filter(|place| (whole - place) % 3 == 0)
                .for_each(|place| digits.insert(place, separator));
        }
        let sign = match self.sign {
            _ if is_negative => "-",
            Some('+') => "+",
            Some(' ') => " ",
            _ => "",
        };
        Ok(Some(self.padded(sign, &digits, if self.has_zero { '=' } else { '>' })))
    }

    fn padded(&self, sign: &str, text: &str, usual_align: char) -> String {
        let missing = self.width.saturating_sub(sign.len() + text.chars().count());
        let fill =
            |count| self.fill.unwrap_or(if self.has_zero { '0' } else { ' ' }).to_string().repeat(count);
        match self.align.unwrap_or(usual_align) {
            '<' => format!("{sign}{text}{}", fill(missing)),
            '^' => format!("{}{sign}{text}{}", fill(missing / 2), fill(missing.div_ceil(2))),
            '=' => format!("{sign}{}{text}", fill(missing)),
            _ => format!("{}{sign}{text}", fill(missing)),
        }
    }
}

fn needs_program() -> Fault {
    Fault::NeedsProgram("format".into())
}

impl Evaluation<'_, '_> {
    /// A field such as `{value!r:>8}`.
    pub fn converted(
        &mut self,
        value: &Item,
        conversion: Option<char>,
        format: &str,
    ) -> Result<String, Fault> {
        let view = match conversion {
            Some('r') => View::Text(self.repr(value, 0)?.into()),
            Some('s') => View::Text(self.str(value)?.into()),
            Some(_) => return Err(needs_program()),
            None => match self.view(value, "__format__")? {
                view if format.is_empty() && view.is_built_in() => return self.str(value),
                view => view,
            },
        };
        self.formatted(&view, &Format::parse(format).ok_or_else(needs_program)?)
    }

    fn formatted(&mut self, view: &View, format: &Format) -> Result<String, Fault> {
        let text = match (view, view.number()) {
            (View::Text(text), _) => format.text(text),
            (_, Some(number)) => format.number(&number)?,
            _ => None,
        };
        let text = text.ok_or_else(needs_program)?;
        self.scratch.spend(text.len()).map(|()| text)
    }

    /// `str.format`, with fields that are counted or numbered.
    pub(super) fn fill(&mut self, mut template: &str, arguments: &[Item]) -> Result<Option<String>, Fault> {
        let mut out = String::new();
        let mut counted = 0;
        let mut is_numbered = false;
        while let Some(start) = template.find(['{', '}']) {
            out.push_str(&template[..start]);
            template = &template[start..];
            if template.starts_with("{{") || template.starts_with("}}") {
                out.push_str(&template[..1]);
                template = &template[2..];
                continue;
            }
            let Some((field, rest)) = template.strip_prefix('{').and_then(|inside| inside.split_once('}'))
            else {
                return Ok(None);
            };
            let (mut name, format) = field.split_once(':').unwrap_or((field, ""));
            let number = take_number(&mut name);
            let conversion = take_one(&mut name, "!").map(|_| take_one(&mut name, "rs").unwrap_or('?'));
            is_numbered |= number.is_some();
            counted += usize::from(number.is_none());
            match arguments.get(number.unwrap_or_else(|| counted - 1)) {
                Some(argument)
                    if name.is_empty() && !format.contains('{') && !(is_numbered && counted > 0) =>
                {
                    out.push_str(&self.converted(argument, conversion, format)?);
                }
                _ => return Ok(None),
            }
            template = rest;
        }
        Ok(Some(out + template))
    }

    /// `template % values`.
    pub(super) fn interpolate(&mut self, mut template: &str, values: &Item) -> Result<String, Fault> {
        let mut arguments = match self.view(values, "")? {
            View::Collection(Kind::Tuple, tuple) => self.items(&tuple)?.into_iter(),
            _ => vec![values.clone()].into_iter(),
        };
        let mut out = String::new();
        while let Some((before, rest)) = template.split_once('%') {
            out.push_str(before);
            template = rest;
            if take_one(&mut template, "%").is_some() {
                out.push('%');
                continue;
            }
            let is_left = take_one(&mut template, "-").is_some();
            let length = template.find(|c: char| !c.is_ascii_digit() && c != '.' && c != '+').unwrap_or(0);
            let mut format = Format::parse(&template[..length]).ok_or_else(needs_program)?;
            template = &template[length..];
            let style = take_one(&mut template, "srdifexXo").ok_or_else(needs_program)?;
            let argument =
                arguments.next().ok_or_else(|| throws("TypeError: too few values for the format"))?;
            let view = match (style, self.view(&argument, "__int__ __index__ __float__")?) {
                ('s', _) => View::Text(self.str(&argument)?.into()),
                ('r', _) => View::Text(self.repr(&argument, 0)?.into()),
                ('d' | 'i', View::Float(number)) if number.abs() < 1e18 => {
                    View::Int(Value::Long(number as i64))
                }
                (_, view) => view,
            };
            format.style = Some(if style == 'r' {
                's'
            } else if style == 'i' {
                'd'
            } else {
                style
            });
            format.has_zero &= !is_left;
            format.align = if is_left {
                Some('<')
            } else if format.has_zero {
                None
            } else {
                Some('>')
            };
            out.push_str(&self.formatted(&view, &format)?);
        }
        if arguments.next().is_some() {
            return Err(needs_program());
        }
        Ok(out + template)
    }
}

//! `String.format`, for the usual conversions: `s`, `S`, `d`, `f`, `x`, `c`, `b`, `n` and `%`.

use super::characters::{change_case, code_point_units};
use super::{locale_name, locale_untold, primitive_text};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::library::decimal::{DECIMAL, Decimal, INTEGER, Rounding};
use crate::library::{boxes, objects};
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

const WIDEST: usize = 10_000;
/// The locales that write `1,234.5`.
const POINT_LOCALES: [&str; 10] =
    ["en", "en_US", "en_GB", "en_CA", "en_AU", "en_NZ", "en_IE", "ja_JP", "zh_CN", "ko_KR"];
/// The languages whose digits are 0 to 9, and whose minus is a hyphen.
const PLAIN_DIGIT_LANGUAGES: [&str; 13] =
    ["en", "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh"];

/// What follows one `%`.
struct Specifier {
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

/// A wrong format throws in Java. It is declined here, as are the forms that are not worked out.
fn unsupported() -> Abrupt {
    Abrupt::unsupported("String.format")
}

pub fn format(
    jvm: &mut Interpreter,
    locale: Option<&JValue>,
    pattern: &[u16],
    arguments: &[JValue],
) -> Completion<Vec<u16>> {
    jvm.spend(pattern.len())?;
    let pattern = String::from_utf16(pattern).map_err(|_| unsupported())?;
    let mut rest = pattern.as_str();
    let mut in_turn = arguments.iter();
    let mut out = Vec::new();
    while let Some((plain, after)) = rest.split_once('%') {
        out.extend(plain.encode_utf16());
        rest = after;
        let position = read_position(&mut rest);
        let specifier = Specifier::read(&mut rest).ok_or_else(unsupported)?;
        jvm.spend(specifier.width / 8 + specifier.precision.unwrap_or(0))?;
        let is_bare = position.is_none()
            && specifier.flags.is_empty()
            && specifier.width == 0
            && specifier.precision.is_none();
        let text = match specifier.conversion {
            '%' if is_bare => vec![b'%'.into()],
            'n' if is_bare => objects::line_separator(jvm)?.encode_utf16().collect(),
            _ => {
                let value = match position {
                    Some(position) => arguments.get(position),
                    None => in_turn.next(),
                };
                specifier.convert(jvm, value.ok_or_else(unsupported)?, locale)?
            }
        };
        let padding = vec![b' '.into(); specifier.width.saturating_sub(text.len())];
        out.extend(if specifier.has('-') { [text, padding] } else { [padding, text] }.concat());
    }
    out.extend(rest.encode_utf16());
    Ok(out)
}

/// Reads the `2$` of `%2$s`, and gives that argument's index.
fn read_position(rest: &mut &str) -> Option<usize> {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let position = rest[..rest.len() - after.len()].parse::<usize>().ok()?.checked_sub(1)?;
    *rest = after.strip_prefix('$')?;
    Some(position)
}

impl Specifier {
    fn read(rest: &mut &str) -> Option<Self> {
        let mut take = |wanted: &str| {
            let (taken, after) = rest.split_at(rest.find(|c| !wanted.contains(c)).unwrap_or(rest.len()));
            *rest = after;
            taken
        };
        let flags = take("-+ 0,");
        let width = take("0123456789");
        let precision = match take(".") {
            "" => None,
            "." => Some(take("0123456789").parse().ok().filter(|&digits| digits <= WIDEST)?),
            _ => return None,
        };
        let conversion = rest.chars().next()?;
        *rest = &rest[conversion.len_utf8()..];
        let width = if width.is_empty() { 0 } else { width.parse().ok().filter(|&width| width <= WIDEST)? };
        let specifier = Self { flags: flags.into(), width, precision, conversion };
        let is_repeated = flags.chars().any(|flag| flags.matches(flag).count() > 1);
        let clashes =
            (specifier.has('-') && specifier.has('0')) || (specifier.has('+') && specifier.has(' '));
        let lacks_width = width == 0 && flags.contains(['-', '0']);
        (!is_repeated && !clashes && !lacks_width).then_some(specifier)
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn convert(
        &self,
        jvm: &mut Interpreter,
        value: &JValue,
        locale: Option<&JValue>,
    ) -> Completion<Vec<u16>> {
        let is_general = self.flags.chars().all(|flag| flag == '-');
        let kind = value.as_primitive().map(Primitive::kind);
        let is_whole = matches!(
            kind,
            Some(PrimitiveType::Byte | PrimitiveType::Short | PrimitiveType::Int | PrimitiveType::Long)
        );
        let is_exact = self.precision.is_none();
        let class = if value.is_null() { "".into() } else { jvm.class_of(value)? };
        let mut text = match self.conversion {
            's' | 'S' if is_general && !jvm.classes().extends(&class, "java.util.Formattable") => {
                jvm.text_of(value)?
            }
            'b' if is_general => {
                jvm.text_of(&(!value.is_null() && value.boolean().unwrap_or(true)).into())?
            }
            'c' if is_general && is_exact && value.int().is_ok() => {
                code_point_units(value.int()?).map_err(|_| unsupported())?
            }
            'x' | 'X' if is_whole && is_exact && !self.flags.contains(['+', ' ', ',']) => {
                let width = if self.has('0') { self.width } else { 0 };
                let digits = format!("{:0width$x}", boxes::unsigned(value.primitive()?));
                (if self.conversion == 'X' { digits.to_uppercase() } else { digits }).encode_utf16().collect()
            }
            'd' if is_exact && is_whole => {
                return self.number(jvm, &Decimal::whole(value.long()?), value.long()? < 0, locale);
            }
            'd' if is_exact && class == INTEGER => return self.exact_number(jvm, value, locale),
            'f' if class == DECIMAL => return self.exact_number(jvm, value, locale),
            'f' if kind >= Some(PrimitiveType::Float) && value.double()?.is_finite() => {
                // Java rounds the digits that it would print, and not the exact value.
                let digits = primitive_text(jvm, Primitive::Double(value.double()?))?;
                let number = Decimal::parse(&String::from_utf16_lossy(&digits))?;
                return self.number(jvm, &number, value.double()?.is_sign_negative(), locale);
            }
            _ => return Err(unsupported()),
        };
        text.truncate(self.precision.unwrap_or(usize::MAX));
        if self.conversion == 'S' {
            // JDKs differ on which locale decides this, so both must agree.
            let capitals = change_case(jvm, &text, true, locale)?;
            return if capitals == change_case(jvm, &text, true, None)? {
                Ok(capitals)
            } else {
                Err(unsupported())
            };
        }
        Ok(text)
    }

    fn exact_number(
        &self,
        jvm: &mut Interpreter,
        value: &JValue,
        locale: Option<&JValue>,
    ) -> Completion<Vec<u16>> {
        let number = jvm.number(value)?;
        self.number(jvm, &number, number.compare(&Decimal::whole(0)).is_lt(), locale)
    }

    fn number(
        &self,
        jvm: &mut Interpreter,
        number: &Decimal,
        is_negative: bool,
        locale: Option<&JValue>,
    ) -> Completion<Vec<u16>> {
        let places = if self.conversion == 'f' { self.precision.unwrap_or(6) } else { 0 };
        let locale = locale_name(jvm, locale)?;
        let is_known = if places > 0 || self.has(',') {
            POINT_LOCALES.contains(&locale.as_str())
        } else {
            // An extension may choose other digits.
            !locale.contains('#')
                && PLAIN_DIGIT_LANGUAGES.contains(&locale.split('_').next().unwrap_or_default())
        };
        if !is_known {
            return Err(locale_untold());
        }
        let mut digits = number.rescaled(places as i64, Rounding::HalfUp)?.to_plain_text().replace('-', "");
        if self.has(',') {
            let whole_digits = digits.find('.').unwrap_or(digits.len());
            for place in (1..whole_digits).rev().filter(|place| (whole_digits - place) % 3 == 0) {
                digits.insert(place, ',');
            }
        }
        let sign = if is_negative { "-" } else { self.flags.matches(['+', ' ']).next().unwrap_or_default() };
        let width = if self.has('0') { self.width.saturating_sub(sign.len()) } else { 0 };
        Ok(format!("{sign}{digits:0>width$}").encode_utf16().collect())
    }
}

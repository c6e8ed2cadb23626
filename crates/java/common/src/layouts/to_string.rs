//! Formats the JDK's value types as their `toString` does, from their fields.

use num_bigint::{BigInt, BigUint, Sign};
use wavestep_model::Value;

/// A number with more 32-bit words than this, about 158,000 digits, is unknown: formatting it takes too long.
const LONGEST_MAGNITUDE: usize = 1 << 14;

/// Takes the values of the fields that the type's layout lists. It gives None if they are not as it expects.
pub type Formatter = fn(&mut Fields) -> Option<String>;

/// The number that these fields make, or an unknown value.
pub fn decimal(fields: &[Value], formatter: Formatter) -> Value {
    formatter(&mut Fields(fields.iter())).map_or(Value::Unknown, |text| Value::Decimal(text.into()))
}

/// The symbol that these fields make, or an unknown value.
pub fn symbol(fields: &[Value], formatter: Formatter) -> Value {
    formatter(&mut Fields(fields.iter())).map_or(Value::Unknown, |text| Value::Symbol(text.into()))
}

/// The name of an enum's constant, which is the first of its fields.
pub fn constant_name(fields: &[Value]) -> Value {
    symbol(fields, text)
}

pub struct Fields<'a>(pub(super) std::slice::Iter<'a, Value>);

impl Fields<'_> {
    pub(super) fn number(&mut self) -> Option<i64> {
        match *self.0.next()? {
            Value::Int(number) => Some(number.into()),
            Value::Long(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn text(&mut self) -> Option<String> {
        if let Value::Text(text) = self.0.next()? { Some(text.to_string()) } else { None }
    }
}

pub fn text(fields: &mut Fields) -> Option<String> {
    fields.text()
}

pub fn class(fields: &mut Fields) -> Option<String> {
    Some(format!("{}.class", super::source_name(&fields.text()?)))
}

pub fn big_integer(fields: &mut Fields) -> Option<String> {
    let sign = if fields.number()? < 0 { Sign::Minus } else { Sign::Plus };
    if fields.0.len() > LONGEST_MAGNITUDE {
        return None;
    }
    let mut words: Vec<u32> = std::iter::from_fn(|| fields.number()).map(|word| word as u32).collect();
    words.reverse();
    Some(BigInt::from_biguint(sign, BigUint::new(words)).to_string())
}

pub fn big_decimal(fields: &mut Fields) -> Option<String> {
    let scale = fields.number()?;
    let compact = fields.number()?;
    let unscaled = if compact == i64::MIN { big_integer(fields)? } else { compact.to_string() };
    Some(decimal_text(&unscaled, scale))
}

/// As `BigDecimal.toString`, given the digits of its unscaled value.
pub fn decimal_text(unscaled: &str, scale: i64) -> String {
    let digits = unscaled.trim_start_matches('-');
    let exponent = digits.len() as i64 - 1 - scale;
    let magnitude = if scale == 0 {
        digits.into()
    } else if scale > 0 && exponent >= -6 {
        let padded = format!("{}{digits}", "0".repeat((-exponent).max(0) as usize));
        let (whole, fraction) = padded.split_at(padded.len() - scale as usize);
        format!("{whole}.{fraction}")
    } else {
        let (first, rest) = digits.split_at(1);
        format!("{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
    };
    format!("{}{magnitude}", &unscaled[..unscaled.len() - digits.len()])
}

pub fn uuid(fields: &mut Fields) -> Option<String> {
    let hex = format!("{:016x}{:016x}", fields.number()?, fields.number()?);
    Some([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}

fn padded_year(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn iso_date(year: i64, month: i64, day: i64) -> String {
    format!("{}{}-{month:02}-{day:02}", if year > 9999 { "+" } else { "" }, padded_year(year))
}

/// Nothing, or a point and three, six or nine digits.
fn fraction(nanos: i64) -> String {
    if nanos == 0 { String::new() } else { format!(".{nanos:09}").trim_end_matches("000").into() }
}

pub fn date(fields: &mut Fields) -> Option<String> {
    Some(iso_date(fields.number()?, fields.number()?, fields.number()?))
}

pub fn time(fields: &mut Fields) -> Option<String> {
    let hour = fields.number()?;
    let minute = fields.number()?;
    let second = fields.number()?;
    let nanos = fields.number()?;
    let seconds =
        if second > 0 || nanos > 0 { format!(":{second:02}{}", fraction(nanos)) } else { String::new() };
    Some(format!("{hour:02}:{minute:02}{seconds}"))
}

pub fn date_time(fields: &mut Fields) -> Option<String> {
    Some(format!("{}T{}", date(fields)?, time(fields)?))
}

pub fn offset_time(fields: &mut Fields) -> Option<String> {
    Some(time(fields)? + &fields.text()?)
}

/// With an offset, and with a zone if it has one that is more than that offset.
pub fn zoned_date_time(fields: &mut Fields) -> Option<String> {
    let local = date_time(fields)?;
    let offset = fields.text()?;
    let zone = fields.text().filter(|zone| *zone != offset).map(|zone| format!("[{zone}]"));
    Some(local + &offset + &zone.unwrap_or_default())
}

pub fn instant(fields: &mut Fields) -> Option<String> {
    Some(instant_text(fields.number()?, fields.number()?))
}

pub fn instant_text(seconds: i64, nanos: i64) -> String {
    let days = seconds.div_euclid(86_400);
    let clock = seconds.rem_euclid(86_400);
    // Counted from 1 March of year 0, so that a leap day ends its year. Java's years go far past a date library's.
    let era = (days + 719_468).div_euclid(146_097);
    let in_era = (days + 719_468).rem_euclid(146_097);
    let year = (in_era - in_era / 1460 + in_era / 36_524 - in_era / 146_096) / 365;
    let in_year = in_era - (365 * year + year / 4 - year / 100);
    let from_march = (5 * in_year + 2) / 153;
    let date = iso_date(
        400 * era + year + from_march / 10,
        (from_march + 2) % 12 + 1,
        in_year - (153 * from_march + 2) / 5 + 1,
    );
    format!("{date}T{:02}:{:02}:{:02}{}Z", clock / 3600, clock / 60 % 60, clock % 60, fraction(nanos))
}

pub fn duration(fields: &mut Fields) -> Option<String> {
    let total = i128::from(fields.number()?) * 1_000_000_000 + i128::from(fields.number()?);
    let minutes = total / 60_000_000_000;
    let nanos = total % 60_000_000_000;
    let mut text =
        String::from("PT") + &amounts(&[((minutes / 60) as i64, 'H'), ((minutes % 60) as i64, 'M')]);
    if nanos != 0 || minutes == 0 {
        let seconds = format!("{}.{:09}", nanos.abs() / 1_000_000_000, nanos.abs() % 1_000_000_000);
        text += &format!(
            "{}{}S",
            if nanos < 0 { "-" } else { "" },
            seconds.trim_end_matches('0').trim_end_matches('.')
        );
    }
    Some(text)
}

pub fn period(fields: &mut Fields) -> Option<String> {
    let parts = amounts(&[(fields.number()?, 'Y'), (fields.number()?, 'M'), (fields.number()?, 'D')]);
    Some(if parts.is_empty() { "P0D".into() } else { format!("P{parts}") })
}

fn amounts(parts: &[(i64, char)]) -> String {
    parts.iter().filter(|part| part.0 != 0).map(|(amount, unit)| format!("{amount}{unit}")).collect()
}

pub fn year(fields: &mut Fields) -> Option<String> {
    Some(fields.number()?.to_string())
}

pub fn year_month(fields: &mut Fields) -> Option<String> {
    Some(format!("{}-{:02}", padded_year(fields.number()?), fields.number()?))
}

pub fn month_day(fields: &mut Fields) -> Option<String> {
    Some(format!("--{:02}-{:02}", fields.number()?, fields.number()?))
}

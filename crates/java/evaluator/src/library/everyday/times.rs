//! `Date`, `Calendar` and `Locale`, as far as they need no rules of time zones.

use jiff::Timestamp;
use wavestep_java_common::layouts::derive::millis_text;

use super::shown_text;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const DATE_CLASS: &str = "java.util.Date";
const LOCALE_CLASS: &str = "java.util.Locale";

pub fn construct(jvm: &mut Interpreter, class: &str, arguments: &[JValue]) -> Completion<Option<JValue>> {
    match (class, arguments) {
        (DATE_CLASS, [millis]) if millis.as_primitive().is_some() => make_date(jvm, millis.long()?).map(Some),
        ("java.text.ParsePosition", [index]) => {
            jvm.make_with_parts(class, vec![index.int()?.into(), (-1).into()]).map(Some)
        }
        _ => Ok(None),
    }
}

fn make_date(jvm: &mut Interpreter, millis: i64) -> Completion {
    jvm.make_with_parts(DATE_CLASS, vec![JValue::Constant(millis_text(millis).into()), millis.into()])
}

/// A `Timestamp` or a subclass of the program's has a `getTime` of its own, which only some of these methods call.
fn millis(jvm: &mut Interpreter, date: &JValue) -> Completion<i64> {
    let class = jvm.class_of(date)?;
    if ![DATE_CLASS, "java.sql.Date", "java.sql.Time"].contains(&class.as_str()) {
        return Err(Abrupt::unsupported("comparing with this kind of date"));
    }
    jvm.part(date, "time")?.long()
}

methods! {
    DATE = fn date(jvm, call, own: &JValue) {
        "before" [other] => millis(jvm, own)? < millis(jvm, other)?,
        "after" [other] => millis(jvm, own)? > millis(jvm, other)?,
        "compareTo" [other] => millis(jvm, own)?.cmp(&millis(jvm, other)?) as i32,
        "equals" [other] => {
            !other.is_null() && jvm.is_instance(other, DATE_CLASS)? && millis(jvm, own)? == millis(jvm, other)?
        },
        "hashCode" [] => {
            let millis = millis(jvm, own)?;
            (millis ^ millis >> 32) as i32
        },
    }
}

fn calendar_millis(jvm: &mut Interpreter, calendar: &JValue) -> Completion<i64> {
    match jvm.symbol_part(calendar, "time")?.parse::<Timestamp>() {
        Ok(instant) => Ok(instant.as_millisecond()),
        Err(_) => Err(Abrupt::untold("the calendar has yet to work its time out from its fields")),
    }
}

methods! {
    CALENDAR = fn calendar(jvm, call, own: &JValue) {
        "getTimeInMillis" [] => calendar_millis(jvm, own)?,
        "getTime" [] => {
            let millis = calendar_millis(jvm, own)?;
            make_date(jvm, millis)?
        },
    }
}

/// The number of one of `Calendar`'s fields, months or days.
pub fn calendar_constant(name: &str) -> Option<JValue> {
    const COUNTED_FROM_ZERO: [&str; 3] = [
        "ERA YEAR MONTH WEEK_OF_YEAR WEEK_OF_MONTH DAY_OF_MONTH DAY_OF_YEAR DAY_OF_WEEK DAY_OF_WEEK_IN_MONTH AM_PM \
         HOUR HOUR_OF_DAY MINUTE SECOND MILLISECOND ZONE_OFFSET DST_OFFSET",
        "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER",
        "- SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY",
    ];
    let name = if name == "DATE" { "DAY_OF_MONTH" } else { name };
    COUNTED_FROM_ZERO.iter().find_map(|names| names.split(' ').position(|own| own == name)).map(JValue::from)
}

/// Those of `Locale`'s constants, with their languages and countries.
const LOCALES: [(&str, &str, &str); 8] = [
    ("ROOT", "", ""),
    ("ENGLISH", "en", ""),
    ("US", "en", "US"),
    ("UK", "en", "GB"),
    ("FRENCH", "fr", ""),
    ("FRANCE", "fr", "FR"),
    ("GERMAN", "de", ""),
    ("GERMANY", "de", "DE"),
];

pub fn constant_locale(jvm: &mut Interpreter, name: &str) -> Completion<Option<JValue>> {
    let Some(&(_, language, country)) = LOCALES.iter().find(|row| row.0 == name) else { return Ok(None) };
    if let Some(made) = jvm.scratch.static_field(LOCALE_CLASS, name) {
        return Ok(Some(made.clone()));
    }
    let shown = match (language, country) {
        ("", _) => "Locale.ROOT".into(),
        (_, "") => language.into(),
        _ => format!("{language}_{country}"),
    };
    let parts = vec![JValue::Constant(shown.into()), language.into(), "".into(), country.into(), "".into()];
    let made = jvm.make_with_parts(LOCALE_CLASS, parts)?;
    jvm.scratch.remember_static(LOCALE_CLASS, name, made.clone());
    Ok(Some(made))
}

methods! {
    LOCALE = fn locale(jvm, call, own: &JValue) {
        "toString" [] => shown_text(jvm, own)?.replace("Locale.ROOT", ""),
        "equals" [other] => jvm.has_equal_parts(own, other, &["value", "language", "script", "variant"])?,
    }
}

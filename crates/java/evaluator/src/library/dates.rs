//! `java.time` and `UUID`, whose objects are known by their texts.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Span, Timestamp};
use wavestep_expressions::simple_name;
use wavestep_model::{ArcStr, Value};

use super::holders::opaque;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::value::JValue;

pub const LOCAL_DATE: &str = "java.time.LocalDate";
const LOCAL_TIME: &str = "java.time.LocalTime";
const LOCAL_DATE_TIME: &str = "java.time.LocalDateTime";
const DURATION: &str = "java.time.Duration";
const WEEKDAYS: [&str; 7] = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];

/// The `toString` of a date, a time or a UUID, which is all that a recording has of it.
pub fn symbol(jvm: &mut Interpreter, object: &JValue) -> Completion<Option<ArcStr>> {
    let class = jvm.class_of(object)?;
    let id = match object {
        JValue::Recorded(id) => *id,
        JValue::Made(_) if class == LOCAL_DATE => {
            return Ok(Some(jvm.cell(object, 0, Holds::Reference)?.lossy_text()?.into()));
        }
        _ => return Ok(None),
    };
    match jvm.recorded_cell(id, 0)?.value {
        Value::Symbol(text) if wavestep_java_common::layouts::jdk_layout(&class).is_some() => Ok(Some(text)),
        _ => Err(opaque(&class)),
    }
}

/// The year, month and day of a `LocalDate` or `LocalDateTime` whose year has four digits.
fn calendar_day(text: &str, class: &str) -> Completion<[i32; 3]> {
    let number =
        |range| text.get(range).filter(|digits: &&str| !digits.starts_with(['+', '-']))?.parse().ok();
    match (class.starts_with("java.time.LocalDate"), number(0..4), number(5..7), number(8..10)) {
        (true, Some(year), Some(month), Some(day)) => Ok([year, month, day]),
        _ => Err(Abrupt::unsupported(simple_name(class))),
    }
}

/// Dates and times with no zone are in the order of their texts.
fn chronology(
    jvm: &mut Interpreter,
    own: &str,
    class: &str,
    other: &JValue,
) -> Completion<std::cmp::Ordering> {
    let theirs = symbol(jvm, other.non_null()?)?.unwrap_or_default();
    if jvm.class_of(other)? != class {
        return Err(Abrupt::unsupported(simple_name(class)));
    } else if class == "java.time.Instant" {
        return Ok(parsed::<Timestamp>(own, class)?.cmp(&parsed(&theirs, class)?));
    } else if class != LOCAL_TIME {
        calendar_day(own, class)?;
        calendar_day(&theirs, class)?;
    }
    Ok(own.cmp(&theirs))
}

fn parsed<T: std::str::FromStr>(text: &str, class: &str) -> Completion<T> {
    text.parse().map_err(|_| Abrupt::unsupported(simple_name(class)))
}

fn date_of(text: &str, class: &str) -> Completion<Date> {
    calendar_day(text, class)?;
    parsed(text, class)
}

/// It declines a year that has not four digits.
fn make_date(jvm: &mut Interpreter, date: Option<Date>) -> Completion {
    let date = date.filter(|date| date.year() >= 0).ok_or_else(|| Abrupt::unsupported("LocalDate"))?;
    jvm.spend(16)?;
    Ok(jvm.scratch.make(LOCAL_DATE, Content::Cells(vec![date.to_string().into()])))
}

/// `plusDays`, `minusMonths` and the like.
fn moved(date: Date, method: &str, amount: i64) -> Option<Date> {
    let amount = if method.starts_with("minus") { amount.checked_neg()? } else { amount };
    let span = match method.trim_start_matches(char::is_lowercase) {
        "Days" => Span::new().try_days(amount),
        "Weeks" => Span::new().try_weeks(amount),
        "Months" => Span::new().try_months(amount),
        _ => Span::new().try_years(amount),
    };
    date.checked_add(span.ok()?).ok()
}

fn time_of(text: &str, class: &str) -> Completion<Time> {
    match class {
        LOCAL_TIME | LOCAL_DATE_TIME => parsed(text.rsplit('T').next().unwrap_or(text), class),
        _ => Err(Abrupt::unsupported(simple_name(class))),
    }
}

methods! {
    DATE_CLASS = fn date_class(jvm, call) {
        "of" [year, month, day] if month.as_primitive().is_some() => {
            let text = format!("{:04}-{:02}-{:02}", year.int()?, month.int()?, day.int()?);
            if !(0..=9999).contains(&year.int()?) {
                return Ok(None);
            }
            let Ok(date) = Date::strptime("%Y-%m-%d", &text) else {
                return Err(Abrupt::Raised("java.time.DateTimeException", format!("{text} is not a date")));
            };
            make_date(jvm, Some(date))?
        },
    }
}

methods! {
    DATE = fn date(jvm, call, own: &JValue, text: &str, class: &str) {
        "toString" [] => text,
        "equals" [other] => {
            !other.is_null() && jvm.class_of(other)? == class && symbol(jvm, other)?.is_some_and(|other| other == text)
        },
        "getYear" [] => calendar_day(text, class)?[0],
        "getMonthValue" [] => calendar_day(text, class)?[1],
        "getDayOfMonth" [] => calendar_day(text, class)?[2],
        "getDayOfYear" [] => i32::from(date_of(text, class)?.day_of_year()),
        "getDayOfWeek" [] => {
            let weekday = WEEKDAYS[date_of(text, class)?.weekday().to_monday_zero_offset() as usize];
            JValue::Constant(format!("java.time.DayOfWeek.{weekday}").into())
        },
        "plusDays" | "plusWeeks" | "plusMonths" | "plusYears" | "minusDays" | "minusWeeks" | "minusMonths"
        | "minusYears" [amount] if class == LOCAL_DATE => match amount.long()? {
            0 => own.clone(),
            amount => make_date(jvm, moved(date_of(text, class)?, call.name, amount))?,
        },
        "getHour" [] => i32::from(time_of(text, class)?.hour()),
        "getMinute" [] => i32::from(time_of(text, class)?.minute()),
        "getSecond" [] => i32::from(time_of(text, class)?.second()),
        // Java writes a negative duration with a sign on each part.
        "toHours" | "toMinutes" | "getSeconds" | "toMillis" [] if class == DURATION && !text.contains('-') => {
            let duration: SignedDuration = parsed(text, class)?;
            match call.name {
                "toHours" => duration.as_hours(),
                "toMinutes" => duration.as_mins(),
                "getSeconds" => duration.as_secs(),
                _ => i64::try_from(duration.as_millis()).map_err(|_| Abrupt::arithmetic("long overflow"))?,
            }
        },
        "isBefore" [other] => chronology(jvm, text, class, other)?.is_lt(),
        "isAfter" [other] => chronology(jvm, text, class, other)?.is_gt(),
        "isEqual" [other] => chronology(jvm, text, class, other)?.is_eq(),
        "compareTo" [other] if class == LOCAL_DATE => {
            chronology(jvm, text, class, other)?;
            let theirs = calendar_day(&symbol(jvm, other)?.unwrap_or_default(), class)?;
            let pairs = calendar_day(text, class)?.into_iter().zip(theirs);
            pairs.map(|(mine, theirs)| mine - theirs).find(|difference| *difference != 0).unwrap_or(0)
        },
    }
}

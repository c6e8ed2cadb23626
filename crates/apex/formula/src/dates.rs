//! The functions of dates and times. Each gives null for null.

use bigdecimal::ToPrimitive;
use wavestep_apex_compiler::known;
use wavestep_apex_runtime::dates::reading::{iso_clock, iso_day, iso_moment};
use wavestep_apex_runtime::dates::{
    MILLISECONDS_PER_DAY as DAY, add_months, civil, new_date, new_datetime, new_time,
};
use wavestep_apex_runtime::literals::parse_literal;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::numbers::divide;
use wavestep_vm::Value;

use crate::evaluator::Evaluator;

/// A Date, a Datetime or a Time in milliseconds.
fn instant(value: Value) -> Option<i64> {
    value.as_scalar().map(|number| if value.class() == known::DATE { number * DAY } else { number })
}

/// A moment as a value of the same type as `original`.
fn like(original: Value, moment: i64) -> Result {
    match original.class() {
        known::DATE => new_date(moment),
        known::TIME => new_time(moment),
        _ => new_datetime(moment),
    }
}

fn part(name: &str, moment: i64) -> Option<i64> {
    let clock = civil(moment);
    Some(match name {
        "YEAR" => clock.year().into(),
        "MONTH" => clock.month().into(),
        "DAY" => clock.day().into(),
        "DAYOFYEAR" => clock.day_of_year().into(),
        "WEEKDAY" => clock.weekday().to_sunday_one_offset().into(),
        "ISOWEEK" => clock.iso_week_date().week().into(),
        "ISOYEAR" => clock.iso_week_date().year().into(),
        "HOUR" => clock.hour().into(),
        "MINUTE" => clock.minute().into(),
        "SECOND" => clock.second().into(),
        "MILLISECOND" => clock.millisecond().into(),
        "UNIXTIMESTAMP" => moment.div_euclid(1000),
        _ => return None,
    })
}

/// The last day of a month gives the last day of the other.
fn months_later(moment: i64, months: i64) -> Result<i64> {
    let is_last = civil(moment + DAY).day() == 1;
    if is_last { Ok(add_months(moment + DAY, months)? - DAY) } else { add_months(moment, months) }
}

impl Evaluator<'_, '_> {
    fn local_date(&mut self, moment: i64) -> Result {
        new_date(self.environment.day_at(moment)? * DAY)
    }

    pub fn on_dates(&mut self, name: &str, values: &[Value]) -> Option<Result> {
        let first = values.first().copied().unwrap_or(Value::NULL);
        let at = instant(first);
        let text = self.text(first).replacen(' ', "T", 1);
        let amount = values.last().and_then(|&last| self.number(last)?.to_f64());
        Some(match (name, values) {
            ("TODAY", []) => self.environment.now().and_then(|now| self.local_date(now)),
            ("NOW", []) => self.environment.now().and_then(|now| new_datetime(now.div_euclid(1000) * 1000)),
            ("TIMENOW", []) => self.environment.now().and_then(new_time),
            ("DATE", &[year, month, day]) => {
                let [year, month, day] = [year, month, day].map(|each| self.text(each));
                let parsed = parse_literal(
                    self.environment.call_mut(),
                    &format!("{year:0>4}-{month:0>2}-{day:0>2}"),
                    known::DATE.into(),
                );
                self.value_of(parsed)
            }
            ("DATEVALUE", [_]) if first.class() == known::DATETIME => self.local_date(at?),
            ("DATEVALUE", [_]) => self.value_of(iso_day(&text).map(new_date)),
            ("DATETIMEVALUE", [_]) => self.value_of(at.or_else(|| iso_moment(&text)).map(new_datetime)),
            ("TIMEVALUE", [_]) => self.value_of(at.or_else(|| iso_clock(&text)).map(new_time)),
            ("FROMUNIXTIME", [_]) => {
                self.value_of(amount.map(|seconds| new_datetime((seconds * 1000.0) as i64)))
            }
            ("ADDMONTHS", [_, _]) => self
                .value_of(at.zip(amount).map(|(at, months)| like(first, months_later(at, months as i64)?))),
            (_, [_]) if part(name, 0).is_some() => self.value_of(at.and_then(|at| part(name, at))),
            ("-", &[_, second]) if let Some(earlier) = instant(second) => {
                let unit = if second.class() == known::TIME { 1 } else { DAY };
                self.value_of(at.map(|at| divide(&(at - earlier).into(), &unit.into())))
            }
            ("+", &[_, second]) if at.is_none() && instant(second).is_some() => {
                return self.on_dates(name, &[second, first]);
            }
            ("+" | "-", [_, _]) if let Some(at) = at => {
                let distance = amount.map(|amount| match first.class() {
                    known::DATE => amount.trunc() * DAY as f64,
                    known::TIME => amount,
                    _ => (amount * 86_400.0).round() * 1000.0,
                });
                let moved = distance.map(|distance| if name == "+" { distance } else { -distance });
                self.value_of(moved.map(|distance| like(first, at.saturating_add(distance as i64))))
            }
            _ => return None,
        })
    }
}

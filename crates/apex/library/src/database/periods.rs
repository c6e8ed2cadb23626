//! SOQL's relative dates, such as `LAST_N_DAYS:3`, and its date functions. A day is the running user's, and so
//! may have 23 or 25 hours. A week starts on Sunday.

use std::ops::Range;

use jiff::civil::date;
use wavestep_apex_compiler::{TypeId, known};
use wavestep_vm::Value;

use super::tables::Tables;
use crate::call::scalar;
use crate::core::exceptions::{null_pointer, unsupported};
use crate::native::{Give, Result};
use crate::system::dates::zones::{self, Zone};
use crate::system::dates::{MILLISECONDS_PER_DAY, civil};

impl Tables<'_, '_> {
    /// When the `Store` was last opened, which a recording knows too.
    pub fn now(&self) -> Result<i64> {
        self.store_field("now")?.as_scalar().ok_or_else(null_pointer)
    }

    fn user_text(&mut self, field: &str) -> Result<Option<String>> {
        let user = self.row(self.call.class("Schema.User"), self.user)?;
        self.text(user, field)
    }

    pub fn zone(&mut self) -> Result<Zone> {
        Ok(zones::named(self.user_text("TimeZoneSidKey")?.as_deref().unwrap_or("America/Los_Angeles")))
    }

    /// The running user's date at this moment, in days from 1970.
    pub fn day_at(&mut self, moment: i64) -> Result<i64> {
        Ok(self.zone()?.clock(moment).div_euclid(MILLISECONDS_PER_DAY))
    }

    pub fn today(&mut self) -> Result<i64> {
        self.day_at(self.now()?)
    }

    pub fn need_us_locale(&mut self) -> Result<()> {
        let other = self.user_text("LocaleSidKey")?.filter(|locale| locale != "en_US");
        other.map_or(Ok(()), |locale| Err(unsupported(&format!("the formats of the locale {locale}"))))
    }

    /// How many months into the calendar's year the fiscal year starts.
    fn fiscal_shift(&mut self) -> Result<i64> {
        let org = self.rows(self.call.class("Schema.Organization"))?.first().copied().unwrap_or(Value::NULL);
        Ok(self.get(org, "FiscalYearStartMonth")?.as_whole().unwrap_or(1).clamp(1, 12) - 1)
    }
}

/// The days or the milliseconds that a relative date covers. None if it is not one, or not for this type.
pub fn range(tables: &mut Tables, name: &str, count: i64, of: TypeId) -> Result<Option<Range<i64>>> {
    if name.contains("week") {
        tables.need_us_locale()?;
    }
    let (zone, now) = (tables.zone()?, tables.now()?);
    let shift = if name.contains("fiscal_") { tables.fiscal_shift()? } else { 0 };
    let days = days(name, count, zone.clock(now).div_euclid(MILLISECONDS_PER_DAY), shift);
    let start = |day: i64| zone.when_clocks_show(day * MILLISECONDS_PER_DAY);
    Ok(match tables.call.model.class_of(of) {
        known::DATE => days,
        known::DATETIME => days.map(|days| start(days.start)..start(days.end)),
        _ => None,
    })
}

/// In GMT, unless it is local. A fiscal year is named for the year that it ends in.
pub fn date_part(tables: &mut Tables, function: &str, value: Value, is_local: bool) -> Result {
    let instant = match (value.class(), value.as_scalar()) {
        (known::DATE, Some(day)) => Some(day * MILLISECONDS_PER_DAY),
        (_, Some(at)) if is_local => Some(tables.zone()?.clock(at)),
        (_, at) => at,
    };
    let moment = civil(instant.unwrap_or_default());
    let shift = if function.starts_with("fiscal_") { tables.fiscal_shift()? as i32 } else { 0 };
    let month = (i32::from(moment.month()) - 1 - shift).rem_euclid(12);
    let part: i32 = match function {
        "calendar_year" | "fiscal_year" => {
            i32::from(moment.year()) + i32::from(shift > 0 && month + shift < 12)
        }
        "calendar_quarter" | "fiscal_quarter" => month / 3 + 1,
        "calendar_month" | "fiscal_month" => month + 1,
        "day_in_month" => moment.day().into(),
        "day_in_year" => moment.day_of_year().into(),
        "day_in_week" => moment.weekday().to_sunday_one_offset().into(),
        "week_in_month" => ((moment.day() + 6) / 7).into(),
        "week_in_year" => ((moment.day_of_year() + 6) / 7).into(),
        "hour_in_day" => moment.hour().into(),
        "day_only" => {
            return instant
                .map(|at| scalar(known::DATE, at.div_euclid(MILLISECONDS_PER_DAY)))
                .give(tables.call);
        }
        other => return Err(unsupported(&format!("the SOQL function {other}"))),
    };
    instant.map(|_| part).give(tables.call)
}

/// In days from 1970. The name is in lower case, and years start `shift` months late.
fn days(name: &str, count: i64, today: i64, shift: i64) -> Option<Range<i64>> {
    let name = name.replace("fiscal_", "");
    let (unit, periods) = match name.split('_').collect::<Vec<_>>()[..] {
        ["yesterday"] => ("day", -1..0),
        ["today"] => ("day", 0..1),
        ["tomorrow"] => ("day", 1..2),
        ["last", "90", "days"] => ("day", -90..1),
        ["next", "90", "days"] => ("day", 1..91),
        ["last", "n", "days"] => ("day", -count..1),
        ["this", unit] => (unit, 0..1),
        ["last", unit] | ["last", "n", unit] => (unit, -count..0),
        ["next", unit] | ["next", "n", unit] => (unit, 1..count + 1),
        ["n", unit, "ago"] => (unit, -count..1 - count),
        _ => return None,
    };
    let now = civil(today * MILLISECONDS_PER_DAY);
    let month_start = |length: i64, period: i64| {
        let this = (i64::from(now.year()) * 12 + i64::from(now.month()) - 1 - shift).div_euclid(length);
        let months = (this + period) * length + shift;
        let first = jiff::civil::Date::new(
            i16::try_from(months.div_euclid(12)).ok()?,
            months.rem_euclid(12) as i8 + 1,
            1,
        )
        .ok()?;
        Some(first.duration_since(date(1970, 1, 1)).as_hours() / 24)
    };
    let start = |period: i64| match unit.trim_end_matches('s') {
        "day" => Some(today + period),
        "week" => Some(today - i64::from(now.weekday().to_sunday_zero_offset()) + 7 * period),
        "month" => month_start(1, period),
        "quarter" => month_start(3, period),
        "year" => month_start(12, period),
        _ => None,
    };
    Some(start(periods.start)?..start(periods.end)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_start_where_the_calendar_says() {
        // Thursday 29 February 2024.
        const TODAY: i64 = 19_782;
        let shown = |name: &str, count| {
            let days = days(name, count, TODAY, if name.contains("fiscal") { 1 } else { 0 }).unwrap();
            [days.start, days.end - 1]
                .map(|day| civil(day * MILLISECONDS_PER_DAY).date().to_string())
                .join(" ")
        };
        assert_eq!(shown("this_week", 1), "2024-02-25 2024-03-02");
        assert_eq!(shown("last_n_days", 2), "2024-02-27 2024-02-29");
        assert_eq!(shown("last_n_months", 2), "2023-12-01 2024-01-31");
        assert_eq!(shown("next_fiscal_quarter", 1), "2024-05-01 2024-07-31");
        assert_eq!(shown("last_n_fiscal_years", 2), "2022-02-01 2024-01-31");
        assert_eq!(shown("n_years_ago", 3), "2021-01-01 2021-12-31");
    }
}

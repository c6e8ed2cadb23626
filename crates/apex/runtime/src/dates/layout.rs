//! Writes a moment in a layout of Java's `SimpleDateFormat`, in US English.

use jiff::ToSpan;
use jiff::civil::DateTime;

use super::civil;
use super::zones::{Zone, format_offset};
use crate::exceptions::string_exception;
use crate::native::Result;

pub fn write(moment: i64, layout: &str, zone: &Zone) -> Result<String> {
    let mut out = String::new();
    let mut is_quoted = false;
    let mut rest = layout.chars().peekable();
    while let Some(next) = rest.next() {
        match next {
            '\'' if rest.next_if_eq(&'\'').is_some() => out.push('\''),
            '\'' => is_quoted = !is_quoted,
            letter if letter.is_ascii_alphabetic() && !is_quoted => {
                let width = 1 + std::iter::from_fn(|| rest.next_if_eq(&letter)).count();
                out += &field(letter, width, moment, zone)?;
            }
            _ => out.push(next),
        }
    }
    if is_quoted { Err(string_exception(format!("Unrecognized format: {layout}"))) } else { Ok(out) }
}

fn field(letter: char, width: usize, moment: i64, zone: &Zone) -> Result<String> {
    let offset = zone.offset(moment);
    let clock = civil(moment + i64::from(offset));
    let word = |short, long| Ok(clock.strftime(if width < 4 { short } else { long }).to_string());
    let year = |year: i16| if width == 2 { year % 100 } else { year };
    let number: i16 = match letter {
        'G' => return Ok(if clock.year() > 0 { "AD" } else { "BC" }.into()),
        'M' | 'L' if width > 2 => return word("%b", "%B"),
        'E' => return word("%a", "%A"),
        'a' => return word("%p", "%p"),
        'z' => return zone.name(moment, width > 3),
        'Z' => return Ok(format_offset(offset, "")),
        'X' if offset == 0 => return Ok("Z".into()),
        'X' if width == 1 => return Ok(format_offset(offset, "")[..3].into()),
        'X' => return Ok(format_offset(offset, if width == 2 { "" } else { ":" })),
        'y' => year(clock.date().era_year().0),
        'Y' => year(end_of_week(clock).year()),
        'w' => (end_of_week(clock).day_of_year() + 6) / 7,
        'W' => ((clock.day() + clock.first_of_month().weekday().to_sunday_zero_offset() + 6) / 7).into(),
        'M' | 'L' => clock.month().into(),
        'D' => clock.day_of_year(),
        'd' => clock.day().into(),
        'F' => ((clock.day() + 6) / 7).into(),
        'u' => clock.weekday().to_monday_one_offset().into(),
        'H' => clock.hour().into(),
        'k' => ((clock.hour() + 23) % 24 + 1).into(),
        'K' => (clock.hour() % 12).into(),
        'h' => ((clock.hour() + 11) % 12 + 1).into(),
        'm' => clock.minute().into(),
        's' => clock.second().into(),
        'S' => clock.millisecond(),
        _ => {
            return Err(string_exception(format!(
                "Unrecognized format: Illegal pattern character '{letter}'"
            )));
        }
    };
    let digits = number.to_string();
    Ok("0".repeat(width.saturating_sub(digits.len())) + &digits)
}

/// A week belongs to the year of its Saturday.
fn end_of_week(clock: DateTime) -> DateTime {
    clock.saturating_add((6 - clock.weekday().to_sunday_zero_offset()).days())
}

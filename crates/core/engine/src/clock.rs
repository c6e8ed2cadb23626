//! Times of day, as a log line has them: when a step began, and which steps ran at a time.
//! A recording holds only readings of the clock between steps, so every answer is a range.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wavestep_expressions::ExecutionPoint;
use wavestep_model::{Event, SiteId, Step};
use wavestep_trace::{Notable, PlayListener, Replay, Trace};

use crate::error::{Result, refuse};

/// All times here are in milliseconds, and count from 1970.
const SECOND: u64 = 1000;
const MINUTE: u64 = 60 * SECOND;
const DAY: u64 = 24 * 60 * MINUTE;
/// Readings that are this close are told as one time.
const CLOSE: u64 = 2;
/// How long after the time that it states a log line is looked for.
const LOGGING_DELAY: u64 = SECOND;

pub const NO_CLOCK: &str = "this recording has no clock";

/// A time, in the zone in which it was recorded.
#[derive(Clone, Copy)]
struct LocalTime {
    time: u64,
    offset: Offset,
}

impl LocalTime {
    fn of(time: u64, trace: &Trace) -> Self {
        let seconds = trace.header().utc_offset.unwrap_or(0);
        Self { time, offset: Offset::from_seconds(seconds).unwrap_or(Offset::UTC) }
    }

    fn format(self, pattern: &str) -> String {
        let time = i64::try_from(self.time).ok().and_then(|time| Timestamp::from_millisecond(time).ok());
        time.unwrap_or(Timestamp::MAX).to_zoned(self.offset.to_time_zone()).strftime(pattern).to_string()
    }

    fn time_of_day(self) -> String {
        self.format("%H:%M:%S%.3f")
    }

    fn day(self) -> String {
        self.format("%Y-%m-%d (UTC%:z)")
    }
}

impl Serialize for LocalTime {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.format("%Y-%m-%dT%H:%M:%S%.3f%:z"))
    }
}

/// When a step began.
#[derive(Clone, Copy, Serialize)]
pub struct StepTime {
    earliest: LocalTime,
    /// None if the clock has not been read since.
    latest: Option<LocalTime>,
}

impl StepTime {
    /// None if the clock was not read before that step.
    pub fn of(step: Step, trace: &Trace) -> wavestep_trace::Result<Option<Self>> {
        let around = trace.readings_around_step(step)?;
        let is_end = !trace.is_growing() && step >= trace.last_step();
        let after = if is_end { around.before } else { around.after };
        Ok(around.before.map(|before| Self {
            earliest: LocalTime::of(before.time, trace),
            latest: after.map(|after| LocalTime::of(after.time, trace)),
        }))
    }

    /// The earliest that it can have been, as in `12:03:04.250`.
    pub fn time_of_day(&self) -> String {
        self.earliest.time_of_day()
    }

    /// `at 12:03:04.250`, or `between` two times.
    fn brief(&self) -> String {
        let earliest = self.earliest.time_of_day();
        match self.latest {
            None => format!("at {earliest} or later"),
            Some(latest) if latest.time.abs_diff(self.earliest.time) <= CLOSE => format!("at {earliest}"),
            Some(latest) => format!("between {earliest} and {}", latest.time_of_day()),
        }
    }
}

impl fmt::Display for StepTime {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} on {}", self.brief(), self.earliest.day())
    }
}

impl fmt::Debug for StepTime {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A time as the user typed it: `12:03`, `12:03:04,250`, `2026-05-01T12:03:04.250Z`.
#[derive(Debug, PartialEq)]
struct TypedTime<'a> {
    date: Option<Date>,
    /// The time of day, as it is in a log line.
    text: &'a str,
    time: Time,
    offset: Option<Offset>,
    /// How long its last digit lasts.
    length: u64,
}

impl<'a> TypedTime<'a> {
    fn parse(typed: &'a str) -> Option<Self> {
        let (date, rest) = match typed.split_once(['T', ' ']) {
            Some((date, rest)) if !date.contains(':') => (Some(date.parse().ok()?), rest.trim_start()),
            _ => (None, typed),
        };
        let (text, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
        let text = text.trim_end();
        let offset = match zone {
            "" => None,
            "Z" => Some(Offset::UTC),
            _ => Some(
                jiff::fmt::temporal::DateTimeParser::new()
                    .parse_time_zone(zone)
                    .ok()?
                    .to_fixed_offset()
                    .ok()?,
            ),
        };
        let length = match text.split_once(['.', ',']) {
            Some((_, fraction)) => SECOND / 10_u64.pow(fraction.len().min(3) as u32),
            None if text.matches(':').count() == 2 => SECOND,
            None => MINUTE,
        };
        let has_short_hour = text.find(':')? == 1;
        let time = if has_short_hour { format!("0{text}").parse() } else { text.parse() };
        Some(Self { date, text, time: time.ok()?, offset, length })
    }

    /// With no date, it is the first such time that is not over before the recording starts.
    fn start(&self, first: LocalTime) -> Option<u64> {
        let offset = self.offset.unwrap_or(first.offset);
        let lead = SignedDuration::from_millis(self.length as i64 - 1);
        let earliest =
            Timestamp::from_millisecond(first.time.try_into().ok()?).ok()?.checked_sub(lead).ok()?;
        let date = self.date.unwrap_or(offset.to_datetime(earliest).date());
        let start = offset.to_timestamp(date.to_datetime(self.time)).ok()?;
        let days_later = u64::from(self.date.is_none() && start < earliest);
        Some(u64::try_from(start.as_millisecond()).ok()? + days_later * DAY)
    }
}

/// Where a time is in a recording.
#[derive(Debug, PartialEq)]
pub enum StepsAtTime {
    /// This step printed the time, as the program's log does.
    Printed(Step),
    /// What was under way at that time is among these steps.
    Among(RangeInclusive<Step>),
}

pub fn steps_at(typed: &str, trace: &Trace) -> Result<StepsAtTime> {
    let Some(time) = TypedTime::parse(typed) else {
        return refuse(format!("`{typed}` is not a time; write one as 12:03:04.250 or 2026-05-01T12:03:04Z"));
    };
    let first = trace.readings_around_time(0)?.after;
    let last = trace.readings_around_time(u64::MAX)?.before;
    let (Some(first), Some(last)) = (first, last) else { return refuse(NO_CLOCK) };
    let first = LocalTime::of(first.time, trace);
    let last = LocalTime::of(last.time, trace);
    let is_inside = |start: &u64| *start <= last.time && start + time.length > first.time;
    let Some(start) = time.start(first).filter(is_inside) else {
        let so_far = if trace.is_growing() { " so far" } else { "" };
        return refuse(format!(
            "{typed} is outside the recording, which{so_far} runs from {} on {} to {}",
            first.time_of_day(),
            first.day(),
            last.time_of_day()
        ));
    };
    let end = start + time.length - 1;
    let before = trace.readings_around_time(start.saturating_sub(1))?.before;
    let from = Step(before.map_or(0, |reading| reading.next_step.0.saturating_sub(1)));
    if let Some(step) = step_that_printed(time.text, from..=last_step_by(end + LOGGING_DELAY, trace)?, trace)?
    {
        return Ok(StepsAtTime::Printed(step));
    }
    Ok(StepsAtTime::Among(from..=last_step_by(end, trace)?))
}

/// The last step that may have begun by this time.
fn last_step_by(time: u64, trace: &Trace) -> Result<Step> {
    let after = trace.readings_around_time(time)?.after;
    Ok(Step(after.map_or(trace.steps(), |reading| reading.next_step.0).saturating_sub(1)))
}

fn step_that_printed(text: &str, steps: RangeInclusive<Step>, trace: &Trace) -> Result<Option<Step>> {
    let mut replay = Replay::new(trace.clone());
    for chunk in trace.chunk_of_step(*steps.start())..trace.chunk_count() {
        if trace.chunk(chunk).first_step.0 > steps.end().0 + 1 {
            break;
        }
        if !trace.chunk(chunk).notable.intersects(Notable::OUTPUT) {
            continue;
        }
        replay.enter_chunk(chunk)?;
        while replay.play(trace.chunk(chunk).end, &mut OutputWith(text))? {
            if replay.step().is_some_and(|step| steps.contains(&step)) {
                return Ok(ExecutionPoint::of_cause(&replay).step);
            }
        }
    }
    Ok(None)
}

/// Stops at output that has this time of day in it.
struct OutputWith<'a>(&'a str);

impl PlayListener for OutputWith<'_> {
    fn stops_at(&mut self, _: Step, _: Option<SiteId>) -> bool {
        false
    }

    fn stops_after(&mut self, event: Event) -> bool {
        let Event::Output(_, text) = event else { return false };
        // `12:03` is also the end of `10:12:03`.
        let starts_a_time = |at: usize| {
            let before = text[..at].strip_suffix(':').unwrap_or(&text[..at]);
            !before.ends_with(|letter: char| letter.is_ascii_digit())
        };
        text.match_indices(self.0).any(|(at, _)| starts_a_time(at))
    }
}

#[cfg(test)]
mod tests {
    use wavestep_model::{Ending, Function, Site, Source, Stream};
    use wavestep_trace::{Header, Limits, Recorder};

    use super::*;

    /// 23:59:59.000 on the first day of 2026, two hours east of Greenwich.
    const START: u64 = 1_767_304_799_000;

    /// Step N begins 10 × N milliseconds after the start, and step 150 prints its time a little late.
    fn run_over_midnight() -> Trace {
        let header = Header { utc_offset: Some(7200), ..Header::default() };
        let mut recorder =
            Recorder::temporary(&header, Limits { chunk_events: 7, ..Limits::default() }).unwrap();
        let source = recorder.declare_source(Source::embedded("run", ""));
        let function = recorder.declare_function(Function { source, ..Function::default() });
        let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
        recorder.call(function);
        for step in 0..200 {
            recorder.clock(START + 10 * step);
            recorder.step(site);
            recorder.clock(START + 10 * step + 1);
            if step == 150 {
                recorder.output(Stream::Stdout, "00:00:00,485 INFO done\n");
            }
            recorder.clock(START + 10 * step + 9);
        }
        recorder.close(Ending::Exited { code: 0, message: None }).unwrap();
        recorder.trace().unwrap()
    }

    #[test]
    fn a_time_leads_to_the_steps_under_way_then() {
        let trace = run_over_midnight();
        let among = |from, to| StepsAtTime::Among(Step(from)..=Step(to));
        let cases = [
            ("23:59:59.255", among(25, 25)),
            ("0:00:00.255", among(125, 125)),
            ("2026-01-02 00:00:00,255", among(125, 125)),
            ("2026-01-01T22:00:00.255Z", among(125, 125)),
            ("23:00:00.255123 +01:00", among(125, 125)),
            ("23:59:59.2", among(19, 29)),
            ("23:59", among(0, 99)),
            ("00:00:00,485", StepsAtTime::Printed(Step(150))),
        ];
        for (typed, expected) in cases {
            assert_eq!(steps_at(typed, &trace).unwrap(), expected, "{typed}");
        }
    }

    #[test]
    fn other_times_are_refused() {
        let trace = run_over_midnight();
        let outside = "is outside the recording, which runs from 23:59:59.000 on 2026-01-01 (UTC+02:00) to 00:00:00.999";
        for typed in ["23:59:58", "00:00:01.000", "2026-01-01T00:00:00.255", "0001-01-01T00:00"] {
            assert_eq!(steps_at(typed, &trace).unwrap_err().to_string(), format!("{typed} {outside}"));
        }
        for typed in ["25:00", "12:", ":", "1:2:3", "x 12:00", "12:00+é"] {
            assert!(steps_at(typed, &trace).unwrap_err().to_string().contains("is not a time"), "{typed}");
        }
    }

    #[test]
    fn a_step_tells_its_time() {
        let time = StepTime::of(Step(125), &run_over_midnight()).unwrap().unwrap();
        assert_eq!(time.to_string(), "at 00:00:00.250 on 2026-01-02 (UTC+02:00)");
    }
}

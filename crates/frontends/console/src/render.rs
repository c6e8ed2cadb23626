//! Replies as text. Invariant: whatever came from the program or its source passes through `harmless`.

pub(crate) mod causes;
mod threads;

use wavestep_engine::Reason;
use wavestep_expressions::{Doubt, ExecutionPoint, UNKNOWN};
use wavestep_model::Step;
use wavestep_model::text::{harmless, harmless_lines};

use crate::layout::{cut, width};
use crate::over_time;
use crate::reply::*;
use crate::style::*;

/// A stop lists at most this many changed variables.
pub(crate) const MOST_CHANGES: usize = 8;

impl Reply {
    /// Styled text for a screen this wide. It ends with a line end, unless it is the program's output.
    pub fn text(&self, columns: usize) -> String {
        let known = |text: &Option<String>| text.clone().unwrap_or_else(|| UNKNOWN.into());
        let or_none =
            |lines: Vec<String>, none: &str| if lines.is_empty() { vec![none.into()] } else { lines };
        let lines: Vec<String> = match self {
            Self::Output { text, .. } => return harmless_lines(text),
            Self::Stopped(stop) => stopped(stop, columns),
            Self::Value(value) => vec![value.readable()],
            Self::Error { text } => vec![format!("{} {}", paint(FAULT, "error:"), harmless_lines(text))],
            Self::Notice { text } => vec![format!("{} {}", paint(STRONG, "note:"), harmless_lines(text))],
            Self::Exited { code, failure } => {
                let failure = failure.iter().map(|failure| failure.render(true));
                failure.chain([format!("The program exited with status {code}.")]).collect()
            }
            Self::Log { text } | Self::Done { text } | Self::Help { text } => vec![harmless_lines(text)],
            Self::Waves { text } => vec![text.trim_end().into()],
            Self::Display { id, expression, value, error } => {
                let value = error
                    .as_ref()
                    .map_or_else(|| value.readable(), |error| paint(FAINT, format!("<{}>", harmless(error))));
                vec![format!("{id}: {} = {value}", harmless(expression))]
            }
            Self::Assigned { path, text } => vec![format!("{} = {}", harmless(path), known(text))],
            Self::Breakpoint(info) => vec![breakpoint(info)],
            Self::Breakpoints { breakpoints } => {
                or_none(breakpoints.iter().map(breakpoint).collect(), "No breakpoints.")
            }
            Self::Locals { vars, shown } => {
                or_none(variables(vars, shown, ""), "No variables are visible here.")
            }
            Self::Scopes { scopes } => {
                let scope = |scope: &ScopeInfo| {
                    [vec![paint(STRONG, harmless(&scope.name))], variables(&scope.vars, &scope.shown, "  ")]
                        .concat()
                };
                or_none(scopes.iter().flat_map(scope).collect(), "No variables are visible here.")
            }
            Self::Backtrace { frames, more, hidden, origins } => {
                let rest =
                    (*more > 0).then(|| format!("  … and {more} more; `backtrace COUNT` shows that many"));
                let own = frames.iter().map(frame).chain(rest).chain(library_frames(*hidden)).collect();
                let mut lines = or_none(own, "No frames.");
                lines.extend(origins.iter().flat_map(threads::origin));
                lines
            }
            Self::Frame { frame: info, excerpt } => [vec![frame(info)], source(excerpt, columns)].concat(),
            Self::Source { lines, .. } => source(lines, usize::MAX),
            Self::Threads { threads, deadlocks } => threads::list(threads, deadlocks),
            Self::Time { step: Some(step), time } => vec![format!("Step {step} began {time}.")],
            Self::Time { step: None, time } => vec![format!("This stop was {time}.")],
            Self::History { path, history, growing } => {
                let path = harmless(path);
                let rest = match history.more_from {
                    Some(step) => Some(format!("… `history {path} from {step}` shows more")),
                    None => growing
                        .then(|| paint(FAINT, "The program is still running; this is its history so far.")),
                };
                or_none(over_time::history(&history.values), &format!("{path} has not been assigned."))
                    .into_iter()
                    .chain(rest)
                    .collect()
            }
            Self::Calls { question, calls, growing } => over_time::calls(question, calls, *growing, columns),
            Self::Why { path, value, point, note, contents, reads } => {
                let origin = over_time::why(path, &cut(value, columns), point, *note, contents);
                [origin, causes::reads(reads, columns)].concat()
            }
            Self::Explanation { explanation, more_by } => {
                causes::explanation(explanation, more_by.as_deref(), columns)
            }
            Self::Matches { steps, more, unknown, .. } => matches(steps, *more, unknown.as_ref()),
        };
        lines.into_iter().map(|line| line + "\n").collect()
    }

    /// As [`Reply::text`], for a console that has no styles.
    pub fn plain(&self, columns: usize) -> String {
        anstream::adapter::strip_str(&self.text(columns)).to_string()
    }
}

fn marker(is_current: bool) -> String {
    if is_current { paint(CURRENT, "→") } else { " ".into() }
}

/// `in badSort at sorts.rules:26`.
fn within(point: &ExecutionPoint) -> String {
    let Some(function) = &point.function else { return "outside the recorded code".into() };
    format!("in {} at {}", paint(STRONG, harmless(function)), harmless(&point.position()))
}

/// A stop's heading must fit a line, and `backtrace` has the whole name.
fn without_package(point: &ExecutionPoint) -> ExecutionPoint {
    let shorten =
        |name: &String| name.rmatch_indices('.').nth(1).map_or(&name[..], |(dot, _)| &name[dot + 1..]).into();
    ExecutionPoint { function: point.function.as_ref().map(shorten), ..point.clone() }
}

fn frame(info: &FrameInfo) -> String {
    format!("{} #{} {}", marker(info.selected), info.frame, within(&info.point))
}

fn library_frames(hidden: usize) -> Option<String> {
    match hidden {
        0 => None,
        1 => Some(paint(FAINT, "  1 library frame is hidden; `backtrace all` shows it")),
        _ => Some(paint(FAINT, format!("  {hidden} library frames are hidden; `backtrace all` shows them"))),
    }
}

fn variables(vars: &Vars, shown: &Vars, indent: &str) -> Vec<String> {
    let line = |(name, value): (&String, &serde_json::Value)| {
        format!(
            "{indent}{} = {}",
            harmless(name),
            shown.get(name).unwrap_or(value).as_str().unwrap_or(UNKNOWN)
        )
    };
    vars.iter().map(line).collect()
}

fn matches(steps: &[Step], more: bool, doubt: Option<&Doubt>) -> Vec<String> {
    let listed: Vec<String> = steps.iter().map(ToString::to_string).chain(more.then(|| "…".into())).collect();
    let found = match (listed.len(), doubt) {
        (0, None) => "It is never true.".into(),
        (0, Some(_)) => "No match was found, but there may be one.".into(),
        (count, _) => {
            format!("It turns true at step{} {}.", if count > 1 { "s" } else { "" }, listed.join(", "))
        }
    };
    let untold = doubt.map(|doubt| format!("The search could not tell {}.", harmless(&doubt.to_string())));
    std::iter::once(found).chain(untold).collect()
}

fn source(lines: &[SourceLine], columns: usize) -> Vec<String> {
    let digits = lines.last().map_or(0, |last| last.line.to_string().len()).max(3);
    let line = |line: &SourceLine| {
        let text =
            cut(&harmless(&line.text.replace('\t', "    ")), columns.saturating_sub(digits + 6).max(20));
        let dot = if line.breakpoint { paint(FAULT, "●") } else { " ".into() };
        let number = paint(FAINT, format!("{:digits$} │", line.line));
        format!(
            "{dot}{}{number} {}",
            marker(line.current),
            paint(if line.current { STRONG } else { PLAIN }, text)
        )
    };
    lines.iter().map(line).collect()
}

fn breakpoint(info: &BreakpointInfo) -> String {
    let position = info.file.as_ref().zip(info.line).map(|(file, line)| format!("{file}:{line}"));
    let mut text = match (info.kind, info.id.0, position.unwrap_or_else(|| info.target.clone())) {
        ("watch", id, path) => format!("Watchpoint {id} on {path}"),
        ("catch", id, kind) => {
            format!("Catchpoint {id} on {}", if kind.is_empty() { "any exception" } else { &kind })
        }
        ("log", id, at) => {
            format!("Log point {id} at {at}: \"{}\"", info.message.as_deref().unwrap_or_default())
        }
        (_, id, at) => {
            format!("{} {id} at {at}", if info.temporary { "Temporary breakpoint" } else { "Breakpoint" })
        }
    };
    text.extend(info.condition.iter().map(|condition| format!(" if {condition}")));
    let details = [
        (!info.enabled).then(|| "disabled".into()),
        (info.hits > 0).then(|| format!("hit {} time{}", info.hits, if info.hits == 1 { "" } else { "s" })),
        (info.ignore > 0).then(|| format!("ignoring the next {}", info.ignore)),
        info.note.clone(),
    ];
    text.extend(details.into_iter().flatten().map(|detail| format!("; {detail}")));
    harmless(&text).into()
}

fn change(change: &VariableChange, columns: usize) -> String {
    let room = columns.saturating_sub(width(&change.path) + 5).max(20);
    let new = cut(&change.new, room);
    let old = change.old.as_ref().filter(|old| width(old) + width(&new) + 8 <= room);
    let old = old.map(|old| paint(FAINT, format!("  (was {old})"))).unwrap_or_default();
    format!("  {} = {}{old}", harmless(&change.path), paint(CHANGED, new))
}

fn stopped(stop: &Stopped, columns: usize) -> Vec<String> {
    let point = &stop.record.point;
    let id = stop.breakpoint.map_or(0, |id| id.0);
    let why = match stop.reason {
        Reason::Entry | Reason::Step => None,
        Reason::Breakpoint => Some(format!("Breakpoint {id}")),
        Reason::Watch => Some(format!("Watchpoint {id}")),
        Reason::Exception => Some(if stop.is_uncaught { "Failed" } else { "Thrown" }.into()),
        Reason::Debugger => Some("The program asked to stop".into()),
        Reason::Pause => Some("Paused".into()),
        Reason::Start => Some("Start of the recording".into()),
        Reason::End => Some("End of the recording".into()),
    };
    let heading = [
        why.map(|why| paint(if stop.reason == Reason::Exception { FAULT } else { STRONG }, why)),
        point.step.map(|step| format!("step {step}")),
        stop.has_other_threads.then(|| format!("thread {}", harmless(&point.thread))),
        (stop.reason != Reason::End || point.line.is_some()).then(|| within(&without_package(point))),
    ];
    let mut lines = vec![heading.into_iter().flatten().collect::<Vec<_>>().join(", ")];
    lines.extend(source(&stop.excerpt, columns));
    if point.line.is_some() && stop.excerpt.is_empty() {
        lines.push(paint(FAINT, "  (the recording has no source for this)"));
    }
    if stop.reason == Reason::End && stop.has_stayed {
        lines.push(paint(FAINT, "  There is no more; `goto start` goes back to the beginning."));
    }
    if let Some(exception) = stop.thrown() {
        // An assertion's message may spell out both values, whose difference the next lines show.
        let room = if stop.mismatch.is_some() { columns * 3 } else { usize::MAX };
        lines.push(format!("  {}", paint(FAULT, cut(exception, room))));
    }
    if let Some(mismatch) = &stop.mismatch {
        let [expected, actual] = mismatch.within(columns.saturating_sub("  expected: ".len()).max(20));
        lines.push(format!("  expected: {}", paint(STRONG, expected)));
        lines.push(format!("    actual: {}", paint(FAULT, actual)));
    }
    let returned = stop.result().map(|value| cut(value, columns * 4));
    lines.extend(returned.map(|value| format!("  returned {}", paint(CHANGED, value))));
    let others =
        stop.changes.iter().filter(|other| stop.watch.as_ref().is_none_or(|watch| watch.path != other.path));
    let mut changes = stop.watch.iter().chain(others);
    lines.extend(changes.by_ref().take(MOST_CHANGES).map(|one| change(one, columns)));
    lines.extend(changes.next().map(|_| paint(FAINT, "  … `locals` shows the rest")));
    lines
}

//! Reads the four requests that set breakpoints.

use serde::Deserialize;

use super::pending::{BreakpointOptions, PendingBreakpoint, Subject, filled};
use crate::debuggee::Client;
use crate::protocol::{Request, Result};
use crate::sources::ClientSource;

/// The breakpoints that a request asks for, and a subject like those that they replace.
pub fn read(request: &Request, client: &mut Client) -> Result<(Vec<PendingBreakpoint>, Subject)> {
    Ok(match request.command.as_str() {
        "setBreakpoints" => {
            let asked: SetLines = request.arguments()?;
            let file = client.sources.key(&asked.source)?;
            let bare = |line| WithOptions { subject: OnLine { line }, options: BreakpointOptions::default() };
            let lines =
                asked.breakpoints.unwrap_or_else(|| asked.lines.into_iter().flatten().map(bare).collect());
            let subject =
                |on: OnLine| Subject::Line { file: file.clone(), line: client.numbering.line_in(on.line) };
            (pending_breakpoints(lines, subject), Subject::Line { file, line: 0 })
        }
        "setFunctionBreakpoints" => {
            let asked: Set<OnFunction> = request.arguments()?;
            (
                pending_breakpoints(asked.breakpoints, |on| Subject::Function(on.name)),
                Subject::Function(String::new()),
            )
        }
        "setDataBreakpoints" => {
            let asked: Set<OnData> = request.arguments()?;
            (
                pending_breakpoints(asked.breakpoints, |on| Subject::Data(on.data_id)),
                Subject::Data(String::new()),
            )
        }
        _ => {
            let asked: SetExceptions = request.arguments()?;
            let bare = asked.filters.into_iter().map(|filter_id| OnException { filter_id, condition: None });
            let pending = |on: OnException| PendingBreakpoint {
                subject: Subject::Exception(on.filter_id, filled(&on.condition)),
                options: BreakpointOptions::default(),
            };
            let all = bare.chain(asked.filter_options.into_iter().flatten());
            (all.map(pending).collect(), Subject::Exception(String::new(), None))
        }
    })
}

#[derive(Deserialize)]
struct WithOptions<T> {
    #[serde(flatten)]
    subject: T,
    #[serde(flatten)]
    options: BreakpointOptions,
}

#[derive(Deserialize)]
struct OnLine {
    line: u32,
}

#[derive(Deserialize)]
struct OnFunction {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnData {
    data_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnException {
    filter_id: String,
    condition: Option<String>,
}

#[derive(Deserialize)]
struct SetLines {
    source: ClientSource,
    breakpoints: Option<Vec<WithOptions<OnLine>>>,
    /// The older form.
    lines: Option<Vec<u32>>,
}

#[derive(Deserialize)]
struct Set<T> {
    breakpoints: Vec<WithOptions<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SetExceptions {
    filters: Vec<String>,
    filter_options: Option<Vec<OnException>>,
}

fn pending_breakpoints<T>(
    asked: Vec<WithOptions<T>>,
    subject: impl Fn(T) -> Subject,
) -> Vec<PendingBreakpoint> {
    asked
        .into_iter()
        .map(|one| PendingBreakpoint { subject: subject(one.subject), options: one.options })
        .collect()
}

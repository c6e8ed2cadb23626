//! Frames, their scopes, and the exception at a stop.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use wavestep_engine::Cause;
use wavestep_engine::thread_origins::StackOrigin;
use wavestep_expressions::{Describer, Reader, ScopeKind, ThreadDepth, blocks, simple_name};
use wavestep_model::{FunctionId, SiteId, Step, Value};
use wavestep_trace::Replay;

use crate::debuggee::{Client, Paused};
use crate::handles::Container;
use crate::protocol::{Result, numbered_thread, refuse};
use crate::variables::{ROW, compared};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StackTrace {
    thread_id: u32,
    start_frame: Option<usize>,
    levels: Option<usize>,
    format: Option<StackFormat>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackFormat {
    include_all: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scopes {
    frame_id: u32,
}

enum StackRow<'a> {
    Own(ThreadDepth),
    Heading(&'a StackOrigin),
    /// The frame at this depth, in the step that submitted the task or started the thread.
    Earlier(&'a StackOrigin, usize),
}

impl StackRow<'_> {
    fn describe(&self, client: &mut Client, replay: &Replay) -> Result {
        match *self {
            Self::Own(at) => {
                let id = client.handles.number(at, Container::Frame);
                stack_frame(id, at, replay, client)
            }
            Self::Heading(origin) => {
                let id =
                    client.handles.number_at(Some(origin.replay.moment()), origin.frame, Container::Heading);
                Ok(
                    json!({"id": id, "name": origin.heading(), "line": 0, "column": 0, "presentationHint": "label"}),
                )
            }
            Self::Earlier(origin, depth) => {
                let at = ThreadDepth { depth, ..origin.frame };
                let id = client.handles.number_at(Some(origin.replay.moment()), at, Container::Frame);
                stack_frame(id, at, &origin.replay, client)
            }
        }
    }
}

fn stack_frame(id: u32, at: ThreadDepth, replay: &Replay, client: &mut Client) -> Result {
    let catalog = replay.catalog();
    let frame = replay.frame(at.thread, at.depth).map(|view| *view.frame);
    let name = match frame {
        Some(frame) => &catalog[frame.function].name,
        None if replay.is_at_last_tick() => "<end of the run>",
        None => "<outside the recorded code>",
    };
    let position = match frame {
        Some(frame) => Some((frame.function, frame.site)),
        None => latest_statement(replay)?,
    };
    let Some((function, site)) = position else {
        return Ok(json!({"id": id, "name": name, "line": 0, "column": 0}));
    };
    let (line, column) =
        site.map_or((catalog[function].line, 0), |site| (catalog[site].line, catalog[site].column));
    Ok(json!({
        "id": id,
        "name": name,
        "source": client.sources.describe(catalog[function].source, catalog),
        "line": client.numbering.line_out(line),
        "column": client.numbering.column_out(column),
        "presentationHint": catalog[function].library.then_some("subtle"),
    }))
}

fn latest_statement(replay: &Replay) -> Result<Option<(FunctionId, Option<SiteId>)>> {
    let mut replay = replay.clone();
    let Some((now, last)) = replay.step().zip(replay.trace().steps().checked_sub(1)) else {
        return Ok(None);
    };
    replay.seek_step(now.min(Step(last)))?;
    Ok(replay.current_thread().frames.last().map(|frame| (frame.function, frame.site)))
}

/// A failure that cannot be caught may be only a text, as in `System.AssertException: Assertion Failed`.
fn type_named_in(message: &str) -> Option<&str> {
    let (name, _) = message.split_once(": ")?;
    (name.contains('.') && name.chars().all(|c| c.is_alphanumeric() || c == '.')).then_some(name)
}

impl Paused<'_> {
    /// `with_library` is the launch configuration's choice, which a request can override.
    pub fn stack_trace(&mut self, asked: StackTrace, with_library: bool) -> Result {
        let thread = numbered_thread(asked.thread_id)?;
        let Some(found) = self.console.session.replay().thread(thread) else {
            return refuse(format!("there is no thread {} at this step", asked.thread_id));
        };
        let is_own = thread == self.stop_state.top.thread;
        let top = if is_own { self.stop_state.top.depth } else { found.frames.len() };
        let replay = self.console.session.replay();
        let with_library = asked.format.and_then(|format| format.include_all).unwrap_or(with_library);
        let top = ThreadDepth { thread, depth: top };
        let selected = if is_own { top } else { top.own(replay) };
        let mut depths =
            if with_library { (1..=top.depth).collect() } else { selected.listed_depths(replay) };
        depths.retain(|&depth| depth <= top.depth);
        // An editor can neither show globals nor step back without a frame, so depth 0 stands in for one.
        if is_own && top.depth == 0 {
            depths.push(0);
        }
        let levels = asked.levels.filter(|&levels| levels > 0).unwrap_or(usize::MAX);
        let origins = StackOrigin::chain(top, replay)?;
        let mut rows: Vec<_> =
            depths.into_iter().rev().map(|depth| StackRow::Own(ThreadDepth { thread, depth })).collect();
        for origin in &origins {
            rows.push(StackRow::Heading(origin));
            rows.extend(
                origin.depths(with_library).into_iter().map(|depth| StackRow::Earlier(origin, depth)),
            );
        }
        let page = rows.iter().skip(asked.start_frame.unwrap_or(0)).take(levels);
        let frames = page.map(|row| row.describe(self.client, replay)).collect::<Result<Vec<_>>>()?;
        Ok(json!({"stackFrames": frames, "totalFrames": rows.len()}))
    }

    /// One for each block, innermost first.
    pub fn scopes(&mut self, asked: Scopes) -> Result {
        let frame = self.client.handles.frame(asked.frame_id)?;
        let replay = self.console.session.replay();
        let mut scopes: Vec<_> = blocks(replay, frame)
            .into_iter()
            .map(|block| {
                let (name, hint) = match &block.kind {
                    ScopeKind::Inner(_) => (
                        format!("Block at line {}", replay.catalog()[block.variables[0].0].line),
                        Some("locals"),
                    ),
                    ScopeKind::Function => ("Locals".into(), Some("locals")),
                    ScopeKind::Global(namespace) if namespace.is_empty() => ("Globals".into(), None),
                    ScopeKind::Global(namespace) => (simple_name(namespace).into(), None),
                };
                (name, hint, block.variables.into_iter().map(|(variable, _)| variable).collect())
            })
            .collect();
        if scopes.is_empty() {
            scopes.push(("Locals".into(), Some("locals"), Vec::new()));
        }
        let is_top = frame == self.stop_state.top && self.client.handles.past.is_none();
        let describe = |(index, (name, hint, variables)): (usize, (String, _, _))| {
            let container = Container::Scope { variables, shows_cause: index == 0 && is_top };
            let reference = self.client.handles.number(frame, container);
            json!({"name": name, "presentationHint": hint, "variablesReference": reference, "expensive": false})
        };
        Ok(json!({"scopes": scopes.into_iter().enumerate().map(describe).collect::<Vec<Json>>()}))
    }

    pub fn exception_info(&mut self) -> Result {
        let Some(Cause::Thrown { exception, uncaught }) = self.stop_state.stop.cause.clone() else {
            return refuse("the cursor is not at an exception");
        };
        let (outline, text) = self.console.session.look(|replay, reads| {
            let mut reader = Reader::new(replay, reads);
            let text = Describer::default().show(&mut reader, &exception, usize::MAX)?;
            wavestep_trace::Result::Ok((reader.outline(&exception)?, text))
        })??;
        let description = match compared(&mut self.console.session)?.map(|compared| compared.within(ROW)) {
            Some([expected, actual]) => format!("{text}\nexpected: {expected}\nactual: {actual}"),
            None => text.clone(),
        };
        let type_name = match (outline, &exception) {
            (Some((id, ..)), _) => Some(self.console.session.replay().catalog()[id].name.as_str()),
            (None, Value::Text(message) | Value::Symbol(message)) => type_named_in(message),
            _ => None,
        };
        Ok(json!({
            "exceptionId": type_name.unwrap_or("error"),
            "description": description,
            "breakMode": if uncaught { "unhandled" } else { "always" },
            "details": {"message": text, "typeName": type_name.map(simple_name), "fullTypeName": type_name},
        }))
    }
}

//! The requests for explanations and calls. Each row of an answer has the step that a click on it goes to.

use serde::Deserialize;
use serde_json::json;
use wavestep_console::{Outline, call_label};
use wavestep_engine::{Location, functions_named};
use wavestep_explain::Limits;
use wavestep_expressions::ThreadDepth;
use wavestep_model::FunctionId;
use wavestep_waveforms::{StepRange, calls};

use crate::connection::Yield;
use crate::debuggee::Paused;
use crate::protocol::{Result, refuse};
use crate::sources::ClientSource;

const CALLS_LISTED: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Explain {
    /// With none, it is the frame's statement.
    expression: Option<String>,
    frame_id: Option<u32>,
    /// The scope or the object that the value was listed in, which says whose it is.
    variables_reference: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WhyNot {
    source: ClientSource,
    line: u32,
    frame_id: Option<u32>,
}

/// The function is the first of these that gives one: its name, a line in it, a frame.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListCalls {
    function: Option<String>,
    source: Option<ClientSource>,
    line: Option<u32>,
    frame_id: Option<u32>,
    condition: Option<String>,
    from: Option<u64>,
}

impl Paused<'_> {
    /// The frame that a listed value belongs to, or else the one with this id.
    pub fn frame_of_value(&self, reference: Option<u32>, frame: Option<u32>) -> Result<ThreadDepth> {
        match reference.filter(|&reference| reference != 0) {
            Some(reference) => Ok(self.client.handles.get(reference)?.frame),
            None => self.frame(frame),
        }
    }

    pub fn explain(&mut self, asked: Explain) -> Result {
        let frame = self.frame_of_value(asked.variables_reference, asked.frame_id)?;
        let limits = Limits::new(self.console.session.interrupt());
        let work = || self.console.explanation(asked.expression.as_deref(), frame, &limits);
        let explanation = self.client.connection.while_busy(Yield::ToPause, work);
        Ok(json!(Outline::of(&explanation.or_else(|error| refuse(error.to_string()))?)))
    }

    pub fn why_not(&mut self, asked: WhyNot) -> Result {
        let frame = self.frame(asked.frame_id)?;
        let location = self.location(&asked.source, asked.line)?.to_string();
        let limits = Limits::new(self.console.session.interrupt());
        let work = || self.console.absence(&location, frame, &limits);
        let explanation = self.client.connection.while_busy(Yield::ToPause, work);
        Ok(json!(Outline::of(&explanation.or_else(|error| refuse(error.to_string()))?)))
    }

    pub fn calls(&mut self, asked: ListCalls) -> Result {
        let functions = self.functions_of(&asked)?;
        let session = &self.console.session;
        let condition = asked.condition.as_deref().filter(|text| !text.trim().is_empty());
        let work = || {
            let range = StepRange::whole(session.trace(), session.interrupt()).between(asked.from, None)?;
            calls(&functions, condition, &range, CALLS_LISTED)
        };
        let found = self
            .client
            .connection
            .while_busy(Yield::ToPause, work)
            .or_else(|error| refuse(error.to_string()))?;
        let row =
            |call| json!({"label": call_label(call), "step": call.point.step, "thread": call.point.thread});
        Ok(json!({
            "function": functions.first().map(|&id| &session.trace().catalog()[id].name),
            "calls": found.calls.iter().map(row).collect::<Vec<_>>(),
            "moreFrom": found.more_from,
            "unknown": found.unknown,
            "growing": session.is_live(),
        }))
    }

    fn location(&mut self, source: &ClientSource, line: u32) -> Result<Location> {
        let key = self.client.sources.key(source)?;
        let file = self.client.sources.engine_name(&key, self.console.session.trace().catalog());
        Ok(Location::Line { file, line: self.client.numbering.line_in(line) })
    }

    fn functions_of(&mut self, asked: &ListCalls) -> Result<Vec<FunctionId>> {
        let catalog = self.console.session.trace().catalog().clone();
        let place = asked.source.as_ref().zip(asked.line);
        match asked.function.as_ref().map(|name| functions_named(name, &catalog)) {
            Some(Ok(functions)) => return Ok(functions),
            Some(Err(why)) if place.is_none() => return refuse(why),
            _ => {}
        }
        let function = match place {
            Some((source, line)) => {
                let binding = self.location(source, line)?.bind(&catalog, false).or_else(refuse)?;
                binding.sites.first().map(|&site| catalog[site].function)
            }
            None => {
                let at = self.frame(asked.frame_id)?;
                self.console.session.replay().frame(at.thread, at.depth).map(|view| view.frame.function)
            }
        };
        function.map_or_else(|| refuse("there is no function here; name one"), |function| Ok(vec![function]))
    }
}

//! One breakpoint as a client asks for it, and the engine's breakpoints that it resolves to.

use serde::Deserialize;
use wavestep_engine::{BreakpointId, BreakpointRequest, DueHits, Location, Session, Trigger};
use wavestep_expressions::ThreadDepth;
use wavestep_model::ThreadId;

use super::THROWN;
use crate::debuggee::{Client, select};
use crate::protocol::{Result, refuse};

#[derive(Clone, PartialEq)]
pub struct PendingBreakpoint {
    pub subject: Subject,
    pub options: BreakpointOptions,
}

#[derive(Clone, PartialEq)]
pub enum Subject {
    Line {
        file: String,
        line: u32,
    },
    Function(String),
    /// An id from `dataBreakpointInfo`.
    Data(String),
    /// A filter, and the names of types.
    Exception(String, Option<String>),
}

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct BreakpointOptions {
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

impl PendingBreakpoint {
    pub fn install(&self, client: &Client, session: &mut Session) -> Result<Vec<BreakpointId>> {
        let due = filled(&self.options.hit_condition).map_or(Ok(DueHits::ALL), |text| due_hits(&text))?;
        let selected = session.selected();
        let triggers = match &self.subject {
            Subject::Line { file, line } => {
                let file = client.sources.engine_name(file, session.names().catalog());
                vec![Trigger::At(Location::Line { file, line: *line })]
            }
            Subject::Function(name) => vec![Trigger::At(Location::parse(name, None).or_else(refuse)?)],
            Subject::Exception(filter, _) if filter != THROWN => {
                return refuse(format!("there is no exception filter `{filter}`"));
            }
            Subject::Exception(_, None) => vec![Trigger::Catch(None)],
            Subject::Exception(_, Some(types)) => {
                types.split(',').map(|name| Trigger::Catch(Some(name.trim().into()))).collect()
            }
            Subject::Data(id) => {
                let Ok((thread, depth, path)) = serde_json::from_str::<(ThreadId, usize, String)>(id) else {
                    return refuse("the `dataId` is not one that `dataBreakpointInfo` gave");
                };
                // After a restart the frame is not there yet, and the path then names its variable in full.
                let _ = select(session, ThreadDepth { thread, depth });
                vec![Trigger::Watch(path)]
            }
        };
        let add = |trigger| {
            let condition = filled(&self.options.condition);
            let log = filled(&self.options.log_message);
            let id =
                session.add_breakpoint(BreakpointRequest { trigger, condition, log, temporary: false })?.id;
            session.breakpoint_mut(id)?.due = due.clone();
            Ok(id)
        };
        let ids = triggers.into_iter().map(add).collect();
        select(session, selected)?;
        ids
    }
}

/// Reads `3`, `>= 3`, `< 3` or `% 3`.
fn due_hits(text: &str) -> Result<DueHits> {
    let text = text.trim();
    let (operator, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    Ok(match (operator.trim(), digits.parse::<u64>()) {
        ("" | "=" | "==", Ok(count)) => DueHits::Within(count..=count),
        (">=", Ok(count)) => DueHits::Within(count..=u64::MAX),
        (">", Ok(count)) => DueHits::Within(count.saturating_add(1)..=u64::MAX),
        ("<=", Ok(count)) => DueHits::Within(0..=count),
        ("<", Ok(count)) => DueHits::Within(0..=count.saturating_sub(1)),
        ("%", Ok(period @ 1..)) => DueHits::Every(period),
        _ => return refuse(format!("`{text}` is not a hit count; write `3`, `>= 3`, `< 3` or `% 3`")),
    })
}

pub fn filled(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hit_counts_are_read() {
        assert_eq!(due_hits(" 3 ").unwrap(), DueHits::Within(3..=3));
        assert_eq!(due_hits("> 3").unwrap(), DueHits::Within(4..=u64::MAX));
        assert_eq!(due_hits("<3").unwrap(), DueHits::Within(0..=2));
        assert_eq!(due_hits("% 2").unwrap(), DueHits::Every(2));
        for wrong in ["%0", "-1", "three", "3 times", "é", "99999999999999999999"] {
            assert!(due_hits(wrong).unwrap_err().to_string().contains("is not a hit count"), "{wrong}");
        }
    }
}

//! The breakpoints that the client wants, and the engine's that stand for them. The client's are kept apart,
//! since they may come before there is a session, and outlast it.

mod data;
mod pending;
mod requests;

use serde_json::{Value as Json, json};
use wavestep_engine::{Breakpoint, BreakpointId, BreakpointRequest, Session, Trigger};

use self::pending::{BreakpointOptions, PendingBreakpoint, Subject};
use crate::debuggee::Client;
use crate::output::OutputForwarder;
use crate::protocol::Result;

/// The one exception filter. A failure that nothing catches always stops.
pub(crate) const THROWN: &str = "thrown";

#[derive(Default)]
pub(crate) struct Breakpoints {
    made: u32,
    all: Vec<Entry>,
}

struct Entry {
    id: u32,
    pending: PendingBreakpoint,
    /// None until a session has been offered it.
    installed: Option<std::result::Result<Vec<BreakpointId>, String>>,
    /// What was asked for in the console or the page, if it was made there. A client cannot be told of a
    /// condition, so its pending breakpoint has only the line.
    typed: Option<BreakpointRequest>,
    /// As the client last heard of it.
    told: Json,
}

impl Breakpoints {
    /// Answers any of the four `set…Breakpoints` requests.
    pub fn set(
        &mut self,
        request: &crate::protocol::Request,
        client: &mut Client,
        mut session: Option<&mut Session>,
    ) -> Result {
        let (wanted, like) = requests::read(request, client)?;
        let is_replaced = |entry: &mut Entry| match (&entry.pending.subject, &like) {
            (Subject::Line { file, .. }, Subject::Line { file: replaced, .. }) => file == replaced,
            (subject, like) => std::mem::discriminant(subject) == std::mem::discriminant(like),
        };
        let mut old: Vec<Entry> = self.all.extract_if(.., is_replaced).collect();
        let mut answers = Vec::new();
        for pending in wanted {
            // One that stays keeps its count of hits.
            let kept =
                old.iter().position(|entry| entry.pending == pending).map(|index| old.swap_remove(index));
            let mut entry = kept.unwrap_or_else(|| {
                self.made += 1;
                Entry { id: self.made, pending, installed: None, typed: None, told: Json::Null }
            });
            entry.update(client, session.as_deref_mut());
            answers.push(entry.told.clone());
            self.all.push(entry);
        }
        if let Some(session) = session {
            // It may have been deleted in the console already.
            old.iter().flat_map(Entry::engine_ids).for_each(|&id| _ = session.remove_breakpoint(id));
        }
        Ok(json!({"breakpoints": answers}))
    }

    /// The session has been dropped, and its breakpoints with it.
    pub fn uninstall(&mut self) {
        self.all.iter_mut().for_each(|entry| entry.installed = None);
    }

    /// Gives the session those that it lacks, and tells the client of each that has bound, changed, gone or come.
    pub fn refresh(&mut self, client: &mut Client, session: &mut Session) {
        for entry in self.all.extract_if(.., |entry| entry.was_deleted(session)) {
            client.connection.event("breakpoint", json!({"reason": "removed", "breakpoint": entry.told}));
        }
        for entry in &mut self.all {
            if entry.update(client, Some(session)) {
                client.connection.event("breakpoint", json!({"reason": "changed", "breakpoint": entry.told}));
            }
        }
        session.breakpoints().iter().for_each(|breakpoint| self.adopt(breakpoint, client, session));
    }

    /// Makes a breakpoint from the console or the page the client's too, once it has a line. An editor shows only
    /// one on a line.
    fn adopt(&mut self, breakpoint: &Breakpoint, client: &mut Client, session: &Session) {
        let (Trigger::At(_), Some(binding)) = (&breakpoint.request.trigger, breakpoint.bound()) else {
            return;
        };
        let mut shown = session.breakpoints().iter().filter(|known| self.client_id(known.id).is_some());
        let bound_at = Some((binding.source, binding.line));
        if self.client_id(breakpoint.id).is_some()
            || shown.any(|known| known.bound().map(|bound| (bound.source, bound.line)) == bound_at)
        {
            return;
        }
        let source = client.sources.describe(binding.source, session.names().catalog());
        let file = source["path"].as_str().unwrap_or_default().into();
        self.made += 1;
        let mut entry = Entry {
            id: self.made,
            pending: PendingBreakpoint {
                subject: Subject::Line { file, line: binding.line },
                options: BreakpointOptions::default(),
            },
            installed: Some(Ok(vec![breakpoint.id])),
            typed: Some(breakpoint.request.clone()),
            told: Json::Null,
        };
        entry.told = entry.describe(client, Some(session));
        client.connection.event("breakpoint", json!({"reason": "new", "breakpoint": entry.told}));
        self.all.push(entry);
    }

    /// The client's id for one of the engine's, and whether it is on a function.
    pub fn client_id(&self, id: BreakpointId) -> Option<(u32, bool)> {
        let entry = self.all.iter().find(|entry| entry.engine_ids().contains(&id))?;
        Some((entry.id, matches!(entry.pending.subject, Subject::Function(_))))
    }
}

impl Entry {
    fn engine_ids(&self) -> &[BreakpointId] {
        self.installed.as_ref().and_then(|installed| installed.as_deref().ok()).unwrap_or_default()
    }

    /// An exception filter is never taken from the client, which has no way to show that.
    fn was_deleted(&self, session: &Session) -> bool {
        let is_gone = |id: &BreakpointId| session.breakpoints().iter().all(|known| known.id != *id);
        !matches!(self.pending.subject, Subject::Exception(..))
            && self.engine_ids().first().is_some_and(is_gone)
    }

    /// Returns whether there is something new to tell.
    fn update(&mut self, client: &mut Client, mut session: Option<&mut Session>) -> bool {
        if let (None, Some(session)) = (&self.installed, session.as_deref_mut()) {
            let installed = match self.typed.clone() {
                Some(request) => {
                    session.add_breakpoint(request).map(|made| vec![made.id]).map_err(Into::into)
                }
                None => self.pending.install(client, session),
            };
            session.tell_caveats(&mut OutputForwarder::new(&client.connection));
            self.installed = Some(installed.map_err(|error| error.to_string()));
        }
        let now = self.describe(client, session.as_deref());
        std::mem::replace(&mut self.told, now) != self.told
    }

    fn describe(&self, client: &mut Client, session: Option<&Session>) -> Json {
        let unverified =
            |reason, why: &str| json!({"id": self.id, "verified": false, "reason": reason, "message": why});
        let (session, ids) = match (session, &self.installed) {
            (Some(session), Some(Ok(ids))) => (session, ids),
            (_, Some(Err(why))) => return unverified("failed", why),
            _ => return unverified("pending", "no program has been launched yet"),
        };
        let Some(breakpoint) =
            session.breakpoints().iter().find(|known| known.enabled && ids.contains(&known.id))
        else {
            return unverified("failed", "it was switched off in the debug console");
        };
        match &breakpoint.binding {
            None => json!({"id": self.id, "verified": true}),
            Some(Err(why)) => unverified(if session.may_grow() { "pending" } else { "failed" }, why),
            Some(Ok(binding)) => {
                let source = (self.typed.is_some() || matches!(self.pending.subject, Subject::Function(_)))
                    .then(|| client.sources.describe(binding.source, session.names().catalog()));
                let line = client.numbering.line_out(binding.line);
                let message = self.typed.as_ref().and_then(particulars);
                json!({"id": self.id, "verified": true, "source": source, "line": line, "message": message})
            }
        }
    }
}

/// What a dot in the gutter does not show.
fn particulars(request: &BreakpointRequest) -> Option<String> {
    let action = match (&request.log, request.temporary) {
        (Some(text), _) => format!("Logs \"{text}\""),
        (None, true) => "Stops once".into(),
        (None, false) => request.condition.as_ref().map(|_| "Stops".to_owned())?,
    };
    Some(request.condition.iter().fold(action, |action, condition| format!("{action} if {condition}")))
}

//! What a session can be asked about values: what one is, and to change it.

use wavestep_expressions::{Expression, Fault, Found, Reads, ThreadDepth, visible};
use wavestep_model::Event;
use wavestep_model::text::suggesting;
use wavestep_trace::Replay;

use crate::error::{Error, Result, refuse};
use crate::{Listener, Session, Target, TargetError};

pub(crate) const NO_CALLS: &str = "this session may call no functions";

impl Session {
    /// Reads state at the cursor. Objects that a live target has not recorded yet are fetched as needed,
    /// so `read` may run more than once.
    pub fn look<T>(&mut self, read: impl FnMut(&mut Replay, &mut Reads) -> T) -> Result<T> {
        let result = self.timeline.look(read);
        self.take_in_declarations();
        result
    }

    /// An expression's value in a frame, from the recording alone.
    pub fn evaluate_recorded(&mut self, text: &str, frame: ThreadDepth) -> Result<Found> {
        let found = self.timeline.look(|replay, reads| {
            Expression::parse(text, &self.names, replay)?.evaluate(replay, frame, reads)
        });
        self.take_in_declarations();
        match found? {
            Err(Fault::Unbound(name)) => {
                let catalog = self.names.catalog();
                let names =
                    visible(self.replay(), frame).into_iter().map(|(id, _)| catalog[id].name.as_str());
                Err(Fault::Name(suggesting(Fault::Unbound(name.clone()).to_string(), &name, names)).into())
            }
            found => Ok(found?),
        }
    }

    /// Why an expression is unknown in a frame, in words that follow "because", if that is what its error says.
    pub fn why_unknown(&mut self, text: &str, frame: ThreadDepth, error: &Error) -> Option<String> {
        let Error::Fault(fault @ (Fault::Unknown | Fault::Untold(_))) = error else { return None };
        let replay = &mut self.timeline.replay;
        let parsed = Expression::parse(text, &self.names, replay).ok();
        let why = parsed.and_then(|mut expression| expression.why_unknown(fault, replay, frame).ok());
        why.or_else(|| Some(fault.to_string()))
    }

    /// Whether an expression has a query of the recording's language in it.
    pub fn has_query(&self, text: &str) -> bool {
        wavestep_expressions::semantics_of(self.trace()).is_some_and(|semantics| semantics.has_query(text))
    }

    /// For a user who is to debug the program and do no more, since a call can do all that the program could.
    pub fn forbid_calls(&mut self) {
        self.may_call = false;
    }

    /// Does `path = expression` in the live program.
    pub fn assign(
        &mut self,
        path: &str,
        expression: &str,
        frame: ThreadDepth,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        if let Some(why) = self.why_not_live() {
            let rule =
                if self.why_read_only.is_some() { "this run is read-only" } else { "the past is read-only" };
            return refuse(format!("{rule}: {why}"));
        }
        // The target reads both in its own language, in which even a string may hold a call.
        let is_plain =
            |text: &str| !text.contains('(') && Expression::parse(text, &self.names, self.replay()).is_ok();
        if !(self.may_call || is_plain(path) && is_plain(expression)) {
            return refuse(format!("{NO_CALLS}, so assign a simple expression with no parentheses"));
        }
        self.edit(listener, |target| {
            target.assigner().map(|assigner| assigner.assign(frame, path, expression))
        })
    }

    pub(crate) fn why_not_live(&mut self) -> Option<String> {
        let latest = self.trace().last_step();
        match (self.is_live(), self.timeline.at_live_end().is_some()) {
            _ if let Some(why) = self.why_read_only => Some(why.into()),
            (true, true) => None,
            (true, false) if self.replay().step() == Some(latest) => {
                Some("the program has gone on from this point".into())
            }
            (true, false) if self.trace().header().stops_only => {
                Some("the program has gone on to a later stop".into())
            }
            (true, false) => Some(format!("the program has gone on to step {latest}")),
            (false, _) => Some("the program is no longer running".into()),
        }
    }

    /// Has the live program do something, marked in the recording as the debugger's doing.
    pub(crate) fn edit<T>(
        &mut self,
        listener: &mut dyn Listener,
        act: impl FnOnce(&mut dyn Target) -> Option<std::result::Result<T, TargetError>>,
    ) -> Result<T> {
        let Some(target) = self.timeline.at_live_end() else { return refuse("the program is not here") };
        target.recorder().editing(true);
        let result = act(target);
        target.recorder().editing(false);
        self.timeline.follow()?;
        while let Some(event) = self.timeline.replay.advance()? {
            if let Event::Output(stream, text) = event {
                listener.output(stream, &text);
            }
        }
        self.take_in_declarations();
        result.map_or_else(
            || refuse("this kind of program cannot be changed while it runs"),
            |result| Ok(result?),
        )
    }
}

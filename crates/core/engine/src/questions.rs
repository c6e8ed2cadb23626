//! What a session can be asked about values: what one is, why it is so, and to change it.

use wavestep_expressions::{ExecutionPoint, Expression, Fault, Found, Reads, Signal, ThreadDepth, visible};
use wavestep_model::text::suggesting;
use wavestep_model::{ChangeKind, Event, Moment, Value};
use wavestep_trace::Replay;

use crate::error::{Error, Result, refuse};
use crate::{Listener, Reason, Session, Stop, Target, TargetError};

pub(crate) const NO_CALLS: &str = "this session may call no functions";

/// Where a value came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// As it is shown now.
    pub value: String,
    pub point: ExecutionPoint,
    /// What to know beyond the point, if that statement did not simply write it.
    pub note: Option<&'static str>,
}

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

    /// Goes to the statement that wrote a path's value.
    pub fn why(&mut self, path: &str) -> Result<(Origin, Stop)> {
        let found = match self.evaluate_recorded(path, self.selected) {
            // A block's variable can still be asked about after its block has ended.
            Err(error @ Error::Fault(Fault::Name(_))) => {
                let signal = Signal::named(path, &self.names, &mut self.timeline.replay, Some(self.selected));
                let frame = self.selected;
                let mut signal = signal.map_err(|_| error)?;
                self.look(|replay, reads| signal.expression().evaluate(replay, frame, reads))??
            }
            found => found?,
        };
        let Some(written) = found.written.filter(|&written| written > Moment(0)) else {
            return refuse(format!("`{path}` is worked out, not stored; ask about one of its variables"));
        };
        let value = self
            .look(|replay, reads| wavestep_expressions::Reader::new(replay, reads).format(&found.value))??;
        let written = self.first_written(written)?;
        if self.trace().is_dropped(written) {
            return refuse(format!("`{path}` was given its value, {value}, before the recording starts"));
        }
        let (point, note, moment) = self.origin(written, &found.value)?;
        let stop = self.goto_moment(moment)?;
        Ok((Origin { value, point, note }, Stop { reason: Reason::Step, ..stop }))
    }

    fn origin(
        &self,
        written: Moment,
        value: &Value,
    ) -> Result<(ExecutionPoint, Option<&'static str>, Moment)> {
        let mut then = Replay::new(self.trace().clone());
        let event = then.seek(written)?;
        let acting = ThreadDepth::acting(&then).outside_library(&then);
        let stepped = then.frame(acting.thread, acting.depth).map_or(Moment(0), |view| view.frame.stepped);
        let is_observed = stepped < then.last_gap() || stepped == Moment(0);
        let note = match event {
            _ if then.is_editing() => Some("the debugger set it here"),
            _ if *value == Value::Unknown => Some("it has been unknown since here"),
            Some(Event::Change(_, ChangeKind::Reveal)) => {
                Some("it was first seen here, with this value already")
            }
            _ if stepped < then.last_gap() => {
                Some("it was written in the gap before here, where the program ran unseen")
            }
            _ if is_observed => Some("it was written before here, by code that was not recorded"),
            _ => None,
        };
        if !is_observed || then.is_editing() {
            let has_no_step = then.is_editing() || self.trace().is_dropped(stepped);
            return Ok((ExecutionPoint::of_cause(&then), note, if has_no_step { written } else { stepped }));
        }
        if !then.is_at_step() {
            then.next_step()?;
        }
        Ok((ExecutionPoint::at(&then, ThreadDepth::innermost(&then)), note, then.moment()))
    }
}

//! Finds the statement that gave a value.

use serde::Serialize;
use wavestep_expressions::{ExecutionPoint, Fault, Signal, ThreadDepth};
use wavestep_model::{ChangeKind, Event, Moment, Value, VariableId};
use wavestep_trace::Replay;

use crate::error::{Error, Result, refuse};
use crate::last_change::last_change;
use crate::{Reason, Session, Stop};

/// Where a value came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// As it is shown now.
    pub value: String,
    pub point: ExecutionPoint,
    /// What to know beyond the point, if that statement did not simply write it.
    pub note: Option<&'static str>,
    /// The write or the change, if that statement made it.
    pub event: Option<Moment>,
}

/// What more there is to say of a value that is an object.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Contents {
    /// What the origin did to it, as in `list[1] was added`. None if the origin only assigned the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    /// The statement that made it, or that first got it from unrecorded code, unless that is the origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made: Option<ExecutionPoint>,
    /// The statement that assigned it to the path, unless that is one of those two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assigned: Option<ExecutionPoint>,
}

impl Session {
    /// Goes to the statement that wrote a path's value, or that last changed the contents of its object.
    pub fn why(&mut self, path: &str) -> Result<(Origin, Contents, Stop)> {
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
        let assigned = self.first_written(written)?;
        let mut changed = None;
        let mut made = None;
        if let Value::Object(object) = found.value
            && !object.is_temporary()
            && self.trace().follows_objects()
        {
            changed = last_change(object, path, &mut self.replay().clone())?;
            made = self.trace().first_change(object)?.filter(|&(_, kind)| kind == ChangeKind::Snapshot);
        }
        let written = changed.as_ref().map_or(Ok(assigned), |change| self.first_written(change.moment))?;
        if self.trace().is_dropped(written) {
            return refuse(format!("`{path}` was given its value, {value}, before the recording starts"));
        }
        let (point, note, moment) = self.origin(written, &found.value)?;

        let mut contents = Contents { change: changed.map(|change| change.what), ..Contents::default() };
        if let Some((made, _)) = made {
            contents.made = self.making(made)?.filter(|made| made.step != point.step);
        }
        if !self.trace().is_dropped(assigned) {
            let known = [Some(point.step), contents.made.as_ref().map(|made| made.step)];
            contents.assigned =
                self.statement_at(assigned)?.filter(|assigned| !known.contains(&Some(assigned.step)));
        }
        let stop = self.goto_moment(moment)?;
        Ok((
            Origin { value, point, note, event: note.is_none().then_some(written) },
            contents,
            Stop { reason: Reason::Step, ..stop },
        ))
    }

    /// The statement that made an object. One that is first seen in its constructor was made by that one's caller.
    fn making(&self, first_seen: Moment) -> Result<Option<ExecutionPoint>> {
        let Some(point) = self.statement_at(first_seen)? else { return Ok(None) };
        let mut then = Replay::new(self.trace().clone());
        then.seek(first_seen)?;
        let catalog = then.catalog();
        let mut at = ThreadDepth::acting(&then);
        let lacks_receiver = |at: ThreadDepth| {
            let Some(view) = then.frame(at.thread, at.depth) else { return false };
            let is_receiver =
                |id: &&VariableId| catalog.dialect.receiver.as_ref() == Some(&catalog[**id].name);
            let receiver = catalog.locals(view.frame.function).iter().find(is_receiver);
            receiver.is_some_and(|&receiver| view.local(receiver).value.is_absent())
        };
        if !lacks_receiver(at) {
            return Ok(Some(point));
        }
        while at.depth > 1 && lacks_receiver(at) {
            at.depth -= 1;
        }
        let step = then.frame(at.thread, at.depth).and_then(|view| view.frame.step());
        Ok(Some(ExecutionPoint { step, ..ExecutionPoint::at(&then, at) }))
    }

    /// The recorded statement that caused an event, if one did.
    fn statement_at(&self, event: Moment) -> Result<Option<ExecutionPoint>> {
        let (point, note, _) = self.origin(event, &Value::Null)?;
        Ok(if note.is_none() { Some(point) } else { None })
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

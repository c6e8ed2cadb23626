//! A step's events, with those that an instruction made apart from those that only serve the recording.

use wavestep_dataflow::{Doing, Flows, StepIndex, StepInfo};
use wavestep_model::{ChangeKind, Ending, Event, Moment, ObjectId, Shape};
use wavestep_trace::{Replay, Result};

use super::follower::Subject;
use crate::{Describe, Tag};

/// Playing this many events costs about as much as getting another cursor.
const NEAR: u64 = 512;

pub struct Events {
    /// Each has an instruction that made it.
    pub made: Vec<Made>,
    /// The frame's next step.
    pub next: Option<StepInfo>,
    /// Whether the step may have done more than these.
    pub is_cut: bool,
    /// When its last instruction had run.
    pub end: Moment,
}

pub struct Made {
    pub moment: Moment,
    pub doing: Doing,
    /// How many changes come one after another from this event on.
    pub changes: usize,
    /// What happened just before to views of maps' keys. Each of those is an object of its own in a recording.
    pub views: Vec<(Moment, ObjectId, ChangeKind)>,
}

enum Purpose {
    Program,
    KeyView,
    /// A long text, a token, or [a map's notes](crate::writer::notes_of).
    Recording,
}

/// Moves a cursor, or makes one.
pub fn cursor_at<'a>(
    cursor: &'a mut Option<Replay>,
    moment: Moment,
    flows: &mut Flows,
) -> Result<&'a mut Replay> {
    let near =
        cursor.take().filter(|replay| replay.moment() <= moment && moment.0 - replay.moment().0 < NEAR);
    let replay = cursor.insert(near.map_or_else(|| flows.cursors.at(moment), Ok)?);
    if replay.moment() < moment {
        replay.seek(moment)?;
    }
    Ok(replay)
}

impl Events {
    pub fn of(step: &StepInfo, subject: &Subject, flows: &mut Flows) -> Result<Self> {
        let events = flows.steps.events(step)?;
        let has_run_out = matches!(flows.trace.ending(), Some(Ending::Exited { .. }));
        let is_cut = !events.is_whole && (!has_run_out || events.doings.len() == StepIndex::MOST_DOINGS);
        let mut made = Vec::new();
        let mut views = Vec::new();
        let mut cursor = None;
        for (moment, doing) in events.doings {
            let purpose = match doing {
                Doing::Own(Event::Change(object, kind)) => {
                    let purpose = purpose_of(object, kind, moment, subject, &mut cursor, flows)?;
                    if let Purpose::KeyView = purpose {
                        views.push((moment, object, kind));
                    }
                    purpose
                }
                Doing::Own(Event::Write(_, ref value)) if value.is_absent() => Purpose::Recording,
                Doing::Own(
                    Event::Write(..)
                    | Event::Return(_)
                    | Event::Unwind
                    | Event::Throw(_)
                    | Event::Catch(_)
                    | Event::Output(..),
                ) => Purpose::Program,
                Doing::Own(_) => Purpose::Recording,
                _ => Purpose::Program,
            };
            if let Purpose::Program = purpose {
                made.push(Made { moment, doing, changes: 0, views: std::mem::take(&mut views) });
            }
        }
        let mut changes = 0;
        for event in made.iter_mut().rev() {
            changes = if let Doing::Own(Event::Change(..)) = event.doing { changes + 1 } else { 0 };
            event.changes = changes;
        }
        let last = made.last().map_or(step.moment, |last| last.moment);
        let end = events.next.map_or(last, |next| Moment(next.moment.0 - 1));
        Ok(Self { made, next: events.next, is_cut, end })
    }
}

fn purpose_of(
    object: ObjectId,
    kind: ChangeKind,
    moment: Moment,
    subject: &Subject,
    cursor: &mut Option<Replay>,
    flows: &mut Flows,
) -> Result<Purpose> {
    let has_classes = !subject.program.classes.is_empty();
    if !has_classes && kind != ChangeKind::Snapshot {
        return Ok(Purpose::Program);
    }
    let Some(view) = cursor_at(cursor, moment, flows)?.object(object)? else { return Ok(Purpose::Program) };
    let declared = &subject.catalog[view.type_id()];
    let is_key_view =
        |tag: Tag| Some(tag.class) == subject.interpreter.rebuilt().describer().map(Describe::key_view);
    Ok(match declared.shape {
        Shape::Scalar => Purpose::Recording,
        Shape::Set if subject.interpreter.rebuilt().layout(declared).is_ok_and(is_key_view) => {
            Purpose::KeyView
        }
        // With classes, each of the program's own maps has one.
        Shape::Map if has_classes && view.type_id() == crate::writer::MAP => Purpose::Recording,
        _ if kind == ChangeKind::Reveal => Purpose::Recording,
        _ => Purpose::Program,
    })
}

//! Tells which signals change in place: inside one object, and not because their variable now holds another.

use wavestep_expressions::{Level, Reader, Reads, Signal};
use wavestep_model::{ObjectId, Shape, Step, Value};
use wavestep_trace::Replay;

use super::explore::Explorer;
use super::survey::{Distance, Survey};
use super::{Bounds, PathSegment};
use crate::{Observer, Result, StepRange, Tracker};

#[derive(Clone, Default)]
pub struct PartChanges {
    pub count: u64,
    /// Whether any was to the size of its own object.
    pub is_resized: bool,
    /// That of the nearest one, or with no step of interest the last.
    pub distance: Distance,
    /// The object in which that one was, and the part of it, unless it was to its size.
    pub cell: Option<(ObjectId, Option<PathSegment>)>,
}

#[derive(Default)]
struct Followed {
    changes: PartChanges,
    /// Its last level that was not unknown.
    level: Option<Level>,
    /// The last step at which it came to stand for another object, or for none.
    rebound: Option<Step>,
}

impl Followed {
    fn object(&self) -> Option<ObjectId> {
        if let Some(Level::Object(id, _)) = self.level { Some(id) } else { None }
    }
}

struct Follower<'a, 'names> {
    explorer: &'a mut Explorer<'names>,
    survey: &'a Survey,
    bounds: Bounds,
    focus: Option<Step>,
    followed: Vec<Followed>,
    /// The signals with a new level at this step. They are judged once their parents have been reported too.
    changed: Vec<usize>,
    /// The first step of a sample, unless that is the range's first.
    resumed: Option<Step>,
}

/// Explores, and opens the parts that change as well as the first ones. Returns the changes of each node.
pub fn follow(
    explorer: &mut Explorer,
    survey: &Survey,
    range: &StepRange,
    bounds: Bounds,
    focus: Option<Step>,
) -> Result<Vec<PartChanges>> {
    let mut follower = Follower {
        explorer,
        survey,
        bounds,
        focus,
        followed: Vec::new(),
        changed: Vec::new(),
        resumed: None,
    };
    for part in range.samples(bounds.steps_played, focus) {
        follower.resumed = (part.from > range.from).then_some(part.from);
        Tracker::run(follower.explorer.restart(), &part, &mut follower)?;
    }
    follower.followed.resize_with(follower.explorer.nodes.len(), Followed::default);
    Ok(follower.followed.into_iter().map(|followed| followed.changes).collect())
}

impl Follower<'_, '_> {
    /// Adds the parts beyond an object's first few that the survey saw written.
    fn open_changed_parts(&mut self, number: usize, id: ObjectId, replay: &mut Replay) -> Result<()> {
        const MOST_FIELDS: usize = 64;
        let width = self.bounds.width;
        let node = &self.explorer.nodes[number];
        if node.depth >= self.bounds.depth || node.selected.largest <= width {
            return Ok(());
        }
        let object = Value::Object(id);
        let mut reads = Reads::default();
        let mut reader = Reader::new(replay, &mut reads);
        let Some((_, shape, size)) = reader.outline(&object)? else { return Ok(()) };
        let mut indexes = Vec::new();
        if let Some(activity) = self.survey.objects.get(&id) {
            let cells_each = if shape.has_entries() { 2 } else { 1 };
            indexes.extend(activity.cells.iter().map(|cell| cell / cells_each));
            // A field that is set for the first time is added at the end.
            if shape == Shape::OpenRecord && activity.is_edited {
                indexes.push(size.saturating_sub(1));
            }
        }
        if shape == Shape::Record {
            for (index, field) in (width..).zip(reader.children(&object, width, MOST_FIELDS)?) {
                if let Value::Object(inner) = field.cell.value
                    && self.survey.objects.get(&inner).is_some_and(|activity| activity.is_edited)
                {
                    indexes.push(index);
                }
            }
        }
        indexes.sort_unstable();
        for index in indexes.into_iter().filter(|&index| index >= width) {
            if self.explorer.nodes[number].children.len() < 3 * width
                && let Some(part) = reader.children(&object, index, 1)?.pop()
            {
                self.explorer.add_part(number, &object, part.key, &mut reader)?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, number: usize, step: Step) {
        let parent = self.explorer.nodes[number].parent;
        let mut ancestors = std::iter::successors(parent, |&above| self.explorer.nodes[above].parent);
        if ancestors.any(|above| self.followed[above].rebound == Some(step)) {
            return;
        }
        let own = &self.followed[number];
        // An object that it still holds has another size. Otherwise its parent has another value here.
        let is_resized = own.object().is_some() && own.rebound != Some(step);
        let object =
            if is_resized { own.object() } else { parent.and_then(|above| self.followed[above].object()) };
        let Some(object) = object else { return };
        if !self.survey.objects.contains_key(&object) && self.resumed != Some(step) {
            return;
        }
        let changes = &mut self.followed[number].changes;
        changes.count += 1;
        changes.is_resized |= is_resized;
        let distance = Distance::of(step, self.focus);
        if distance <= changes.distance {
            changes.distance = distance;
            let part = if is_resized { None } else { self.explorer.nodes[number].selected.path.last() };
            changes.cell = Some((object, part.cloned()));
        }
    }
}

impl Observer for Follower<'_, '_> {
    fn change(&mut self, step: Step, signal: usize, level: &Level, replay: &mut Replay) -> Result<()> {
        self.explorer.change(step, signal, level, replay)?;
        if let Level::Object(id, _) = level {
            self.open_changed_parts(signal, *id, replay)?;
        }
        self.followed.resize_with(self.explorer.nodes.len(), Followed::default);
        let followed = &mut self.followed[signal];
        if *level == Level::Unknown || followed.level.as_ref() == Some(level) {
            return Ok(());
        }
        let before = followed.object();
        followed.level = Some(level.clone());
        if followed.object() != before {
            followed.rebound = Some(step);
        }
        self.changed.push(signal);
        Ok(())
    }

    fn stir(&mut self, signal: usize, object: ObjectId, replay: &mut Replay) -> Result<()> {
        self.explorer.stir(signal, object, replay)?;
        self.open_changed_parts(signal, object, replay)
    }

    fn step(&mut self, step: Step, replay: &mut Replay) -> Result<Vec<Signal>> {
        for number in std::mem::take(&mut self.changed) {
            self.judge(number, step);
        }
        self.explorer.step(step, replay)
    }
}

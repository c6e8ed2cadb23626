//! `changed(x)`: whether a value differs from the step before. Where what could differ is unknown, so is that.

use wavestep_model::{ChangeKind, ObjectId, Value};
use wavestep_trace::Replay;

use crate::unshown::{Unseen, Unshown, is_flat};
use crate::verdict::path_text;
use crate::{Evaluator, Fault, Formatted, Node, Reader, Reads};

const MOST_FLAT: usize = 64;

/// A value at one step.
struct Sighting {
    plain: Value,
    /// An object's content.
    content: Option<Formatted>,
    /// The collections in it that are too long to be shown whole, as in [`Reads`].
    cut: Vec<(ObjectId, usize)>,
}

impl Evaluator<'_> {
    pub(crate) fn changed(&mut self, node: &mut Node) -> Result<bool, Fault> {
        let now = self.sight(node)?;
        let before = match self.old(|past| past.sight(node)) {
            Ok(before) => before,
            Err(fault) if fault.is_unknown() || matches!(fault, Fault::Trace(_)) => return Err(fault),
            // It had no value, and has one now.
            Err(_) => return Ok(true),
        };
        if now.plain == Value::Unknown || before.plain == Value::Unknown {
            return Err(Fault::Unknown);
        }
        // A call makes a new object each time that it is worked out.
        let is_temporary = |value: &Value| matches!(value, Value::Object(id) if id.is_temporary());
        if now.plain != before.plain && !(is_temporary(&now.plain) && is_temporary(&before.plain)) {
            return Ok(true);
        }
        let (Some(content), Some(content_before)) = (&now.content, &before.content) else { return Ok(false) };
        if content.surely_differs(content_before) {
            return Ok(true);
        }
        let mut is_in_doubt = content.is_in_doubt() || content_before.is_in_doubt();
        if now.cut.len() != before.cut.len() && !is_in_doubt {
            return Ok(true);
        }
        for (&(id, _), &(id_before, _)) in now.cut.iter().zip(&before.cut) {
            if id != id_before && !id.is_temporary() && !is_in_doubt {
                return Ok(true);
            }
            match self.cells_changed(id, id_before) {
                Ok(false) => {}
                Err(Fault::Unknown) => is_in_doubt = true,
                answer => return answer,
            }
        }
        if !is_in_doubt && content.closed.is_empty() {
            return Ok(false);
        }
        let name = path_text(node).unwrap_or_else(|| "…".into());
        if !is_in_doubt {
            return self.unshown_changed(&content.closed, &content_before.closed, &now.cut, &name);
        }
        let why = content.why_in_doubt(&name).or_else(|| content_before.why_in_doubt(&name));
        Err(why.map_or(Fault::Unknown, |why| Fault::Untold(why.into())))
    }

    /// Whether anything differs in what the objects that are not shown whole lead to. The cells of the long
    /// collections, `cut`, have been compared.
    fn unshown_changed(
        &mut self,
        closed: &[ObjectId],
        closed_before: &[ObjectId],
        cut: &[(ObjectId, usize)],
        name: &str,
    ) -> Result<bool, Fault> {
        let mut deep = Vec::new();
        let mut deep_before = Vec::new();
        for (&id, &id_before) in closed.iter().zip(closed_before) {
            let is_long = cut.iter().any(|&(long, _)| long == id);
            if !is_long || !is_flat_collection(id, &mut self.reader())? {
                deep.push(id);
                deep_before.push(id_before);
            }
        }
        if deep.is_empty() {
            return Ok(false);
        }
        // The long collections are no concern of the digest's, which would pass over some on one side alone.
        let digest = |objects: &[ObjectId], evaluator: &mut Self| -> Result<_, Fault> {
            let mut reader = evaluator.reader();
            let cut = std::mem::take(&mut reader.reads.cut);
            let mut unshown = Unshown::default();
            let digest = unshown.digest(objects, &mut reader)?;
            reader.reads.cut = cut;
            Ok((digest, unshown.doubt))
        };
        let (now, doubt) = digest(&deep, self)?;
        let (before, doubt_before) = self.old(|past| digest(&deep_before, past))?;
        if [doubt, doubt_before].contains(&Some(Unseen::Unknown)) {
            return Err(Fault::Untold(Unseen::Unknown.why(name).into()));
        }
        match doubt.or(doubt_before) {
            Some(unseen) if now == before => Err(Fault::Untold(unseen.why(name).into())),
            _ => Ok(now != before),
        }
    }

    fn sight(&mut self, node: &mut Node) -> Result<Sighting, Fault> {
        let value = self.evaluate(node)?.value;
        let mut reader = self.reader();
        let earlier = reader.reads.cut.len();
        let (plain, content) = reader.examine(value, usize::MAX)?;
        Ok(Sighting { plain, content, cut: reader.reads.cut.split_off(earlier) })
    }

    /// Whether a long collection differs from the step before. Where it can, it reads only what was written.
    fn cells_changed(&mut self, id: ObjectId, id_before: ObjectId) -> Result<bool, Fault> {
        if self.reader().is_view(id)? {
            // It does not count as flat, so all of it is compared later.
            return Ok(false);
        }
        let Some(past) = self.past else { return Ok(false) };
        let cell = |replay: &mut Replay, id, index| -> wavestep_trace::Result<Option<Value>> {
            let mut reads = Reads::default();
            let mut reader = Reader::new(replay, &mut reads);
            let Some(cell) = reader.cell(id, index)? else { return Ok(None) };
            Ok(Some(match reader.plain(cell.value)? {
                Value::Object(made) if made.is_temporary() => {
                    Value::Text(reader.format(&Value::Object(made))?.into())
                }
                plain => plain,
            }))
        };
        let kinds = if id == id_before {
            self.now.trace().changes_to(id, past.moment(), self.now.moment())?
        } else {
            vec![ChangeKind::Snapshot]
        };
        let mut has_unknown = false;
        for kind in kinds {
            let indices = match kind {
                ChangeKind::Write(index) => index..index.saturating_add(1),
                _ => 0..self.now.object(id)?.map_or(0, |view| view.cell_count()),
            };
            for index in indices {
                let values = [cell(self.now, id, index)?, cell(past, id_before, index)?];
                if values.contains(&Some(Value::Unknown)) {
                    has_unknown = true;
                } else if values[0] != values[1] {
                    return Ok(true);
                }
            }
            if !matches!(kind, ChangeKind::Write(_)) {
                break;
            }
        }
        if has_unknown { Err(Fault::Unknown) } else { Ok(false) }
    }
}

/// Whether a long collection holds only plain values. If it did a little earlier, it reads only what was written since.
fn is_flat_collection(id: ObjectId, reader: &mut Reader) -> Result<bool, Fault> {
    let now = reader.replay.moment();
    let trace = reader.replay.trace();
    let flat = &mut reader.reads.flat;
    let known = flat.iter().position(|&(known, _)| known == id).map(|index| flat.swap_remove(index).1);
    let kinds = match known {
        Some(then) if then <= now && trace.chunk_of_moment(now) <= trace.chunk_of_moment(then) + 1 => {
            trace.changes_to(id, then, now)?
        }
        _ => vec![ChangeKind::Snapshot],
    };
    let Some(mut view) = reader.replay.object(id)?.filter(|view| !view.is_view()) else { return Ok(false) };
    for kind in kinds {
        let indices = match kind {
            ChangeKind::Write(index) => index..index.saturating_add(1),
            _ => 0..view.cell_count(),
        };
        for index in indices {
            if !view.peek(index)?.is_none_or(|cell| is_flat(&cell.value)) {
                return Ok(false);
            }
        }
        if !matches!(kind, ChangeKind::Write(_)) {
            break;
        }
    }
    if !id.is_temporary() && flat.len() < MOST_FLAT {
        flat.push((id, now));
    }
    Ok(true)
}

//! `changed(x)`: whether a value differs from the step before. Where what could differ is unknown, so is that.

use wavestep_model::{ChangeKind, ObjectId, Value};
use wavestep_trace::Replay;

use crate::verdict::path_text;
use crate::{Evaluator, Fault, Formatted, Node, Reader, Reads};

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
        if !is_in_doubt {
            return Ok(false);
        }
        let name = path_text(node).unwrap_or_else(|| "…".into());
        let why = content.why_in_doubt(&name).or_else(|| content_before.why_in_doubt(&name));
        Err(why.map_or(Fault::Unknown, |why| Fault::Untold(why.into())))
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

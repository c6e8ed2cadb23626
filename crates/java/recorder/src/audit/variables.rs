//! Counts the values in a run's variables that show nothing.

use rustc_hash::FxHashMap;
use wavestep_java_common::layouts::opaque_label;
use wavestep_model::{Event, ObjectId, Shape, Value};
use wavestep_trace::{Replay, Result, Trace};

/// The summary names this many classes.
const MOST_NAMED: usize = 12;

/// Each assignment counts once, as does each argument of each call.
pub fn summary(trace: Trace) -> Result<String> {
    let replay = &mut Replay::new(trace);
    let mut values = 0;
    let mut objects = 0;
    let mut blank = FxHashMap::<String, u64>::default();
    while let Some(event) = replay.advance()? {
        let Event::Write(_, value) = event else { continue };
        values += 1;
        let class = match value {
            Value::Unknown => Some("unknown".into()),
            Value::Object(id) => {
                objects += 1;
                blank_class(id, replay)?
            }
            _ => None,
        };
        if let Some(class) = class {
            *blank.entry(class).or_default() += 1;
        }
    }
    let total: u64 = blank.values().sum();
    let mut classes: Vec<_> = blank.into_iter().collect();
    classes.sort_by(|left, right| right.1.cmp(&left.1).then(left.0.cmp(&right.0)));
    let named: String =
        classes.iter().take(MOST_NAMED).map(|(class, count)| format!("\n  {class}: {count}")).collect();
    Ok(format!(
        "audit: {values} values in variables, {objects} of them objects, {total} opaque or unknown{named}"
    ))
}

/// The class of an object that shows only a label, or else `unknown` for one that does not even show that.
fn blank_class(id: ObjectId, replay: &mut Replay) -> Result<Option<String>> {
    let catalog = replay.catalog().clone();
    let Some(mut object) = replay.object(id)? else { return Ok(Some("unknown".into())) };
    let class = &catalog[object.type_id()].name;
    if object.shape() != Shape::Scalar {
        return Ok(None);
    }
    let is_opaque = matches!(object.peek(0)?, Some(cell) if matches!(&cell.value, Value::Symbol(label) if **label == opaque_label(class, id.0)));
    Ok(is_opaque.then(|| class.clone()))
}

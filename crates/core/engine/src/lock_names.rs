//! Names a lock, or an object that is waited on, as its program does: by a variable that holds it.

use std::collections::BTreeMap;

use wavestep_expressions::{Key, Reader, ThreadDepth, simple_name, visible};
use wavestep_model::{ObjectId, Owner, Shape, ThreadId, Value};
use wavestep_trace::Result;

/// How many of a thread's innermost frames of the program's own are looked in, and how many fields of each of their objects.
const MOST_FRAMES: usize = 8;
const MOST_FIELDS: usize = 64;

/// For one moment.
#[derive(Default)]
pub struct LockNames {
    /// Found when first needed.
    globals: Option<BTreeMap<ObjectId, String>>,
}

impl LockNames {
    /// As in `this.lock (ReentrantLock#12)`. The number tells it from others, since each thread has its own locals.
    pub fn name(&mut self, object: ObjectId, thread: ThreadId, reader: &mut Reader) -> Result<String> {
        let label = label(object, reader)?;
        let global = self.globals.get_or_insert_with(|| globals(reader)).get(&object).cloned();
        let path = if global.is_some() { global } else { local_path(object, thread, reader)? };
        Ok(match path {
            Some(path) => format!("{path} ({label})"),
            None => label,
        })
    }
}

fn label(object: ObjectId, reader: &mut Reader) -> Result<String> {
    let Some((type_id, shape, _)) = reader.outline(&Value::Object(object))? else {
        return Ok(format!("object #{}", object.0));
    };
    if shape == Shape::Scalar
        && let Some(Value::Symbol(symbol)) = reader.cell(object, 0)?.map(|cell| cell.value)
    {
        return Ok(symbol.to_string());
    }
    Ok(format!("{}#{}", simple_name(&reader.replay.catalog()[type_id].name), object.0))
}

fn globals(reader: &Reader) -> BTreeMap<ObjectId, String> {
    let catalog = reader.replay.catalog();
    let mut names = BTreeMap::new();
    for &variable in catalog.globals() {
        let declared = &catalog[variable];
        if let (Value::Object(object), Owner::Global(owner)) =
            (&reader.replay.global(variable).value, &declared.owner)
        {
            names.entry(*object).or_insert_with(|| match simple_name(owner) {
                "" => declared.name.clone(),
                owner => format!("{owner}.{}", declared.name),
            });
        }
    }
    names
}

/// A variable of the thread's that holds the object, or else a field of what one holds.
fn local_path(object: ObjectId, thread: ThreadId, reader: &mut Reader) -> Result<Option<String>> {
    let wanted = Value::Object(object);
    let catalog = reader.replay.catalog().clone();
    let frames = reader.replay.thread(thread).map_or(&[][..], |thread| &thread.frames);
    let is_own = |depth: &usize| !catalog[frames[depth - 1].function].library;
    let depths: Vec<usize> = (1..=frames.len()).rev().filter(is_own).take(MOST_FRAMES).collect();
    for depth in depths {
        let mut variables = visible(reader.replay, ThreadDepth { thread, depth });
        variables.sort_by_key(|(variable, _)| matches!(catalog[*variable].owner, Owner::Global(_)));
        if let Some((variable, _)) = variables.iter().find(|(_, cell)| cell.value == wanted) {
            return Ok(Some(catalog[*variable].name.clone()));
        }
        for (variable, cell) in variables.iter().take(MOST_FIELDS) {
            if !matches!(reader.outline(&cell.value)?, Some((_, Shape::Record, _))) {
                continue;
            }
            for child in reader.children(&cell.value, 0, MOST_FIELDS)? {
                if let Key::Field(field) = child.key
                    && child.cell.value == wanted
                {
                    return Ok(Some(format!("{}.{field}", catalog[*variable].name)));
                }
            }
        }
    }
    Ok(None)
}

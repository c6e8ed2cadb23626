//! Values and the objects that they lead to: for the variable tree, and for boxes and arrows.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use serde::Serialize;
use wavestep_expressions::{Describer, Key, MOST_ELEMENTS, Reader, ThreadDepth, simple_name, visible};
use wavestep_model::text::harmless;
use wavestep_model::{Cell, Moment, ObjectId, Owner, Shape, Value};
use wavestep_trace::Result;

use super::segment::Kind;
use super::{ROOM, shortened};

pub const MOST_REACHED: usize = 200;
const FRAMES_AT_AN_END: usize = 8;
const LONGEST_TEXT: usize = 2000;

/// A variable, a field, an element or an entry.
#[derive(Serialize)]
pub struct Node {
    name: String,
    /// What it adds to its parent's path: `.next`, `[2]`. A variable's is its name.
    path: String,
    kind: Kind,
    text: String,
    /// With its objects' own descriptions, if any has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    shown: Option<String>,
    written: Moment,
    /// As text, since an id may not fit a JavaScript number.
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    #[serde(skip)]
    pub id: Option<ObjectId>,
    size: usize,
    /// Whether its path is no expression, as under a key that is an object.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    nameless: bool,
}

#[derive(Serialize)]
pub struct Object {
    pub name: String,
    pub description: Option<String>,
    pub size: usize,
    pub parts: Vec<Node>,
}

impl Node {
    pub fn new(
        reader: &mut Reader,
        describer: &mut Describer,
        name: String,
        path: String,
        cell: &Cell,
        room: usize,
    ) -> Result<Self> {
        let value = reader.plain(cell.value.clone())?;
        let size = reader.outline(&value)?.map(|(.., size)| size);
        let (kind, id) = match value {
            Value::Object(_) if size.is_none() => (Kind::Unknown, None),
            Value::Object(id) => (Kind::Object, Some(id)),
            _ => (Kind::of(&value), None),
        };
        let text = shortened(reader.format_within(&value, room)?, LONGEST_TEXT);
        let shown =
            describer.show_if_described(reader, &cell.value, room)?.map(|text| shortened(text, LONGEST_TEXT));
        let object = id.map(|id| id.0.to_string());
        Ok(Self {
            name,
            path,
            kind,
            text,
            shown,
            written: cell.written,
            object,
            id,
            size: size.unwrap_or(0),
            nameless: false,
        })
    }
}

/// An object with a page of its parts, from `start` on.
pub fn open(
    reader: &mut Reader,
    describer: &mut Describer,
    id: ObjectId,
    start: usize,
) -> Result<Option<Object>> {
    let Some((type_id, shape, size)) = reader.outline(&Value::Object(id))? else { return Ok(None) };
    let description = describer.caption(reader, id, ROOM)?;
    let mut parts = Vec::new();
    let start = start.min(size);
    for (position, child) in (start..).zip(reader.children(&Value::Object(id), start, MOST_ELEMENTS)?) {
        let name = match &child.key {
            Key::Field(name) if reader.replay.catalog()[type_id].hides_field(position) => {
                format!("{} (hidden)", harmless(name))
            }
            Key::Field(name) => harmless(name).into_owned(),
            Key::Index(index) => index.to_string(),
            Key::Entry(key) => shortened(reader.format_within(key, ROOM)?, LONGEST_TEXT),
        };
        let path = if matches!(child.key, Key::Field(_)) { format!(".{name}") } else { format!("[{name}]") };
        let nameless = match &child.key {
            Key::Entry(key) => {
                let is_literal = !matches!(
                    reader.plain(key.clone())?,
                    Value::Object(_) | Value::Symbol(_) | Value::Unknown
                );
                !is_literal || name.contains('…')
            }
            _ => shape == Shape::Set,
        };
        parts.push(Node { nameless, ..Node::new(reader, describer, name, path, &child.cell, ROOM)? });
    }
    let name = harmless(simple_name(&reader.replay.catalog()[type_id].name)).into_owned();
    Ok(Some(Object { name, description, size, parts }))
}

/// A local variable that refers to an object, or is null.
#[derive(Serialize)]
pub struct Pointer {
    /// Its frame's.
    depth: usize,
    name: String,
    pub object: Option<String>,
    #[serde(skip)]
    pub id: Option<ObjectId>,
}

/// Those of a thread's own frames, outermost first. Of a deep stack it takes both ends, and the frames near this one.
pub fn pointers(reader: &mut Reader, at: ThreadDepth) -> Result<Vec<Pointer>> {
    let depths = at.listed_depths(reader.replay);
    let is_wanted = |index: usize| {
        index < FRAMES_AT_AN_END
            || index + FRAMES_AT_AN_END >= depths.len()
            || depths[index].abs_diff(at.depth) < FRAMES_AT_AN_END
    };
    let catalog = reader.replay.catalog().clone();
    let mut found = Vec::new();
    for depth in (0..depths.len()).filter(|&index| is_wanted(index)).map(|index| depths[index]) {
        for (variable, cell) in visible(reader.replay, ThreadDepth { depth, ..at }) {
            if !matches!(catalog[variable].owner, Owner::Local(_)) {
                continue;
            }
            let id = match reader.plain(cell.value)? {
                Value::Object(id) => Some(id),
                Value::Null => None,
                _ => continue,
            };
            let name = harmless(&catalog[variable].name).into_owned();
            found.push(Pointer { depth, name, object: id.map(|id| id.0.to_string()), id });
        }
    }
    Ok(found)
}

/// Up to `most` of the objects that some lead to, nearest first.
pub fn reach(
    reader: &mut Reader,
    roots: &[ObjectId],
    most: usize,
    start: usize,
) -> Result<BTreeMap<u64, Object>> {
    let mut pending: VecDeque<_> = roots.iter().copied().collect();
    let mut seen = FxHashSet::default();
    let mut reached = BTreeMap::new();
    let mut describer = Describer::default();
    while reached.len() < most.min(MOST_REACHED)
        && let Some(id) = pending.pop_front()
    {
        if seen.insert(id)
            && let Some(object) = open(reader, &mut describer, id, start)?
        {
            pending.extend(object.parts.iter().filter_map(|part| part.id));
            reached.insert(id.0, object);
        }
    }
    Ok(reached)
}

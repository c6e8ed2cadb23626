//! Values as rows of a tree, a page at a time. Invariant: a row's path evaluates to that row's value, so a
//! row that no expression reaches has none.

use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use wavestep_console::Compared;
use wavestep_engine::{Cause, Session};
use wavestep_expressions::{Child, Describer, Key, Reader, ThreadDepth, blocks, visible};
use wavestep_model::text::harmless;
use wavestep_model::{ObjectId, Shape, TypeId, Value, VariableId};

use crate::debuggee::Paused;
use crate::handles::{Container, Handle};
use crate::protocol::{Result, refuse};

/// About how many bytes of an object's content a row shows.
pub(crate) const ROW: usize = 200;
/// A client that asks for more rows than this without paging gets them in groups.
const MOST_UNPAGED: usize = 1000;
/// What was thrown, what was expected, and what was found.
const MOST_CAUSE_ROWS: usize = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Variables {
    variables_reference: u32,
    filter: Option<Filter>,
    start: Option<usize>,
    count: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Filter {
    Indexed,
    Named,
}

#[derive(Default)]
pub(crate) struct Row {
    pub name: String,
    pub value: Value,
    pub path: Option<String>,
    pub declared_type: Option<String>,
}

fn is_indexed(shape: Shape) -> bool {
    matches!(shape, Shape::List | Shape::Map | Shape::Set)
}

/// The object whose children a value opens to. A box opens to those of what it holds.
fn opened(
    reader: &mut Reader,
    value: &Value,
) -> wavestep_trace::Result<Option<(ObjectId, TypeId, Shape, usize)>> {
    let value = match reader.outline(value)? {
        Some((_, Shape::Scalar, _)) => reader.plain(value.clone())?,
        _ => value.clone(),
    };
    Ok(match (&value, reader.outline(&value)?) {
        (_, Some((_, Shape::Scalar | Shape::Chars, _))) => None,
        (&Value::Object(id), Some((type_id, shape, size))) => Some((id, type_id, shape, size)),
        _ => None,
    })
}

fn child_row(
    reader: &mut Reader,
    child: Child,
    parent: Option<&str>,
    is_hidden: bool,
) -> wavestep_trace::Result<Row> {
    let (name, step) = match &child.key {
        Key::Field(name) => {
            let is_word = name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
            (harmless(name).into_owned(), is_word.then(|| format!(".{name}")))
        }
        Key::Index(index) => (format!("[{index}]"), Some(format!("[{index}]"))),
        Key::Entry(key) => {
            let name = format!("[{}]", reader.format_within(key, ROW)?);
            let is_literal = !matches!(reader.plain(key.clone())?, Value::Object(_) | Value::Unknown);
            (name.clone(), is_literal.then_some(name))
        }
    };
    let path =
        if is_hidden { None } else { parent.zip(step).map(|(parent, step)| format!("{parent}{step}")) };
    Ok(Row { name, value: child.cell.value, path, declared_type: None })
}

/// What the assertion that fails at the cursor compared, if one does.
pub(crate) fn compared(session: &mut Session) -> Result<Option<Compared>> {
    let Some(mismatch) = session.failed_test()?.and_then(|test| test.mismatch) else { return Ok(None) };
    let mut describer = Describer::default();
    Ok(Some(session.look(|replay, reads| {
        Compared::read(&mismatch, &mut Reader::new(replay, reads), &mut describer)
    })??))
}

impl Paused<'_> {
    pub fn variables(&mut self, asked: Variables) -> Result {
        let Handle { frame, container } = self.client.handles.get(asked.variables_reference)?;
        let (size, indexed) = self.size(&container)?;
        let count = asked.count.filter(|&count| count > 0);
        let start = asked.start.unwrap_or(0).min(size);
        let page = match asked.filter {
            Some(filter) if (filter == Filter::Indexed) != indexed => 0..0,
            _ => start..start.saturating_add(count.unwrap_or(size)).min(size),
        };
        let rows = match container {
            Container::Object { id, path, slice } if count.is_none() && page.len() > MOST_UNPAGED => {
                let offset = slice.map_or(0, |slice| slice.start);
                self.groups(frame, id, path, offset + page.start..offset + page.end)
            }
            _ => {
                let rows = self.rows(frame, &container, page)?;
                let mut describer = Describer::default();
                rows.into_iter()
                    .map(|row| self.describe(frame, row, ROW, &mut describer))
                    .collect::<Result<_>>()?
            }
        };
        Ok(json!({"variables": rows}))
    }

    /// How many rows it has, and whether those are indexed.
    fn size(&mut self, container: &Container) -> Result<(usize, bool)> {
        match container {
            Container::Frame | Container::Heading => {
                refuse("that is a frame, which has scopes and not variables")
            }
            Container::Scope { variables, .. } => Ok((variables.len() + MOST_CAUSE_ROWS, false)),
            Container::Object { id, slice, .. } => {
                let session = &mut self.console.session;
                let outline = session
                    .look(|replay, reads| Reader::new(replay, reads).outline(&Value::Object(*id)))??;
                if outline.is_none() && id.is_temporary() {
                    return refuse("this result is no longer held; evaluate its expression again");
                }
                let (size, indexed) =
                    outline.map_or((0, false), |(_, shape, size)| (size, is_indexed(shape)));
                Ok((slice.as_ref().map_or(size, Range::len), indexed))
            }
        }
    }

    fn groups(
        &mut self,
        frame: ThreadDepth,
        id: ObjectId,
        path: Option<String>,
        all: Range<usize>,
    ) -> Vec<Json> {
        let mut width = 100;
        while all.len().div_ceil(width) > 100 {
            width *= 100;
        }
        let group = |first: usize| {
            let slice = first..(first + width).min(all.end);
            let name = format!("[{first}..{}]", slice.end - 1);
            let container = Container::Object { id, path: path.clone(), slice: Some(slice) };
            let reference = self.client.handles.number(frame, container);
            json!({"name": name, "value": "", "variablesReference": reference, "presentationHint": {"kind": "virtual"}})
        };
        all.clone().step_by(width).map(group).collect()
    }

    fn rows(&mut self, frame: ThreadDepth, container: &Container, page: Range<usize>) -> Result<Vec<Row>> {
        match container {
            Container::Frame | Container::Heading => Ok(Vec::new()),
            Container::Scope { variables, shows_cause } => {
                let cause = if *shows_cause { self.cause_rows()? } else { Vec::new() };
                let rows = cause.into_iter().chain(self.scope_rows(frame, variables));
                Ok(rows.skip(page.start).take(page.len()).collect())
            }
            Container::Object { id, path, slice } => {
                let start = page.start + slice.as_ref().map_or(0, |slice| slice.start);
                self.object_rows(*id, path.as_deref(), start..start + page.len())
            }
        }
    }

    /// What the stop is about.
    fn cause_rows(&mut self) -> Result<Vec<Row>> {
        let row =
            |name: &str, value: &Value| Row { name: name.into(), value: value.clone(), ..Row::default() };
        let mut rows = Vec::new();
        if let Some(mismatch) = self.console.session.failed_test()?.and_then(|test| test.mismatch) {
            rows.push(row("(expected)", &mismatch.expected));
            rows.push(row("(actual)", &mismatch.actual));
        }
        match &self.stop_state.stop.cause {
            Some(Cause::Returned(value)) => rows.push(row("(returned)", value)),
            Some(Cause::Thrown { exception, .. }) => rows.push(row("(thrown)", exception)),
            Some(Cause::Changed { .. }) | None => {}
        }
        Ok(rows)
    }

    fn scope_rows(&self, frame: ThreadDepth, variables: &[VariableId]) -> Vec<Row> {
        let replay = self.console.session.replay();
        let unhidden: rustc_hash::FxHashSet<_> =
            visible(replay, frame).into_iter().map(|(id, _)| id).collect();
        let cells: rustc_hash::FxHashMap<_, _> =
            blocks(replay, frame).into_iter().flat_map(|block| block.variables).collect();
        let row = |id: &VariableId| {
            let variable = &replay.catalog()[*id];
            Some(Row {
                name: harmless(&variable.name).into(),
                value: cells.get(id)?.value.clone(),
                path: unhidden.contains(id).then(|| variable.name.clone()),
                declared_type: Some(variable.type_name.clone()).filter(|name| !name.is_empty()),
            })
        };
        variables.iter().filter_map(row).collect()
    }

    fn object_rows(&mut self, id: ObjectId, path: Option<&str>, page: Range<usize>) -> Result<Vec<Row>> {
        let rows = self.console.session.look(|replay, reads| {
            let catalog = replay.catalog().clone();
            let object = Value::Object(id);
            let mut reader = Reader::new(replay, reads);
            let Some((type_id, shape, _)) = reader.outline(&object)? else { return Ok(Vec::new()) };
            // A set cannot be indexed.
            let is_hidden = |index: usize| shape == Shape::Set || catalog[type_id].hides_field(index);
            let children = (page.start..).zip(reader.children(&object, page.start, page.len())?);
            children.map(|(index, child)| child_row(&mut reader, child, path, is_hidden(index))).collect()
        })?;
        wavestep_trace::Result::map_err(rows, Into::into)
    }

    /// The row of this name under a reference.
    pub fn row_named(&mut self, reference: u32, name: &str) -> Result<(ThreadDepth, Row)> {
        let Handle { frame, container } = self.client.handles.get(reference)?;
        let (size, _) = self.size(&container)?;
        let offset =
            if let Container::Object { slice: Some(slice), .. } = &container { slice.start } else { 0 };
        // An element's name gives its index, so a long list need not be searched.
        let index =
            name.trim_matches(['[', ']']).parse::<usize>().ok().and_then(|index| index.checked_sub(offset));
        for page in index
            .filter(|&index| index < size)
            .map(|index| index..index + 1)
            .into_iter()
            .chain(std::iter::once(0..size))
        {
            if let Some(row) = self.rows(frame, &container, page)?.into_iter().rfind(|row| row.name == name) {
                return Ok((frame, row));
            }
        }
        refuse(format!("there is no `{name}` there"))
    }

    /// A row as the protocol's `Variable`, with about `room` bytes of an object's content.
    pub fn describe(
        &mut self,
        frame: ThreadDepth,
        row: Row,
        room: usize,
        describer: &mut Describer,
    ) -> Result {
        let (text, object) = self.console.session.look(|replay, reads| {
            let mut reader = Reader::new(replay, reads);
            wavestep_trace::Result::Ok((
                describer.show(&mut reader, &row.value, room)?,
                opened(&mut reader, &row.value)?,
            ))
        })??;
        let catalog = self.console.session.replay().catalog();
        let type_name = object.map(|(_, type_id, ..)| catalog[type_id].name.clone()).or(row.declared_type);
        let object = object.filter(|&(.., size)| size > 0);
        let container = object.map(|(id, ..)| Container::Object { id, path: row.path.clone(), slice: None });
        Ok(json!({
            "name": row.name,
            "value": text,
            "type": type_name,
            "variablesReference": container.map_or(0, |container| self.client.handles.number(frame, container)),
            "indexedVariables": object.filter(|&(_, _, shape, _)| is_indexed(shape)).map(|(.., size)| size),
            "presentationHint": row.path.is_none().then(|| json!({"attributes": ["readOnly"]})),
            "evaluateName": row.path,
        }))
    }
}

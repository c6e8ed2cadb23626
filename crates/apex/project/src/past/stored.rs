//! What flowed into the records that the database's natives make.
//!
//! A field that is copied leads exactly to its original. Which rows a query finds, and what a formula or a total
//! gives, are told from the fields that its text names, and so are marked as unsure.

use std::cmp::Reverse;
use std::collections::HashSet;

use wavestep_apex_compiler::Model;
use wavestep_dataflow::{Input, Role, Source};
use wavestep_expressions::{Reader, ThreadDepth};
use wavestep_model::{ArcStr, Cell, Moment, ObjectId, Shape, Value};
use wavestep_trace::Result;
use wavestep_vm::dataflow::Given;

use super::org::{object_in, original_of, store_field};

/// Of a larger table, the latest rows stand for all.
const MOST_ROWS: usize = 500;
const QUERIES: [&str; 4] = ["run", "search", "idsOf", "reread"];
/// The arguments of a query's native. Those that save take their record in the first place.
const TEXT: usize = 1;
const RECORD: usize = 1;
const BINDS: usize = 2;

/// One call of a native method of `Database.Store`.
pub struct StoreCall<'a, 'r> {
    model: &'a Model,
    method: &'a str,
    arguments: &'a [Value],
    reader: &'a mut Reader<'r>,
    inputs: Vec<Input>,
    has_read_text: bool,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
    text.split(is_apart).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether a query's only condition is on the Id, so that the other rows have no part in it.
fn is_by_id(query: &str) -> bool {
    let condition: Vec<String> = words(query).skip_while(|word| word != "where").skip(1).collect();
    let is_joined = |word: &String| ["and", "or", "not", "select", "order"].contains(&word.as_str());
    condition.first().is_some_and(|field| field == "id")
        && !condition.iter().any(is_joined)
        && !query.contains(['!', '<', '>'])
}

impl<'a, 'r> StoreCall<'a, 'r> {
    pub fn new(
        model: &'a Model,
        method: &'a str,
        arguments: &'a [Value],
        reader: &'a mut Reader<'r>,
    ) -> Self {
        Self { model, method, arguments, reader, inputs: Vec::new(), has_read_text: false }
    }

    pub fn inputs(mut self, given: Given) -> Result<(Vec<Input>, Vec<usize>)> {
        let is_query = QUERIES.contains(&self.method);
        match given {
            Given::Result if is_query => self.count()?,
            Given::Result => {}
            Given::Object(object) => match self.kind_of(object)? {
                Some((name, Shape::List)) if is_query => self.found_rows(object, &name)?,
                Some((_, Shape::OpenRecord)) if !is_query => self.making_of_record()?,
                _ => {}
            },
            Given::Entry(object, Value::Text(field)) => match self.kind_of(object)? {
                Some((name, Shape::OpenRecord)) => self.field(object, &name, field)?,
                Some((name, Shape::Record)) if name == "Database.Error" && field == "message" => {
                    self.refusal()?
                }
                _ => {}
            },
            Given::Entry(..) => {}
        }
        Ok((self.inputs, if self.has_read_text { vec![TEXT] } else { Vec::new() }))
    }

    fn kind_of(&mut self, object: ObjectId) -> Result<Option<(String, Shape)>> {
        let outline = self.reader.outline(&Value::Object(object))?;
        Ok(outline.map(|(id, shape, _)| (self.reader.replay.catalog()[id].name.clone(), shape)))
    }

    fn entries(&mut self, map: ObjectId) -> Result<Vec<(Cell, Cell)>> {
        let Some(mut view) = self.reader.object(map)? else { return Ok(Vec::new()) };
        view.entries(view.size().saturating_sub(MOST_ROWS), MOST_ROWS)
    }

    fn record(&self) -> Option<ObjectId> {
        if let Some(&Value::Object(record)) = self.arguments.get(RECORD) { Some(record) } else { None }
    }

    fn add(&mut self, text: String, value: Value, source: Source, role: Role, is_sure: bool) {
        let moment = self.reader.replay.moment();
        self.inputs.push(Input { text: text.into(), value, moment, source, role, is_sure });
    }

    /// When the program's statement began that the library is working for.
    fn statement_start(&self) -> Moment {
        let replay = &*self.reader.replay;
        let at = ThreadDepth::acting(replay).outside_library(replay);
        replay.frame(at.thread, at.depth).map_or(Moment(0), |view| view.frame.stepped)
    }

    fn add_field(
        &mut self,
        record: ObjectId,
        object: &str,
        field: &str,
        cell: Cell,
        role: Role,
        is_sure: bool,
    ) {
        let is_programs = self.method == "stage" && Some(record) == self.record();
        let source = if !is_programs && cell.written < self.statement_start() {
            Source::Stored(cell.written)
        } else {
            Source::Event(cell.written)
        };
        self.add(format!("{object}.{field}"), cell.value, source, role, is_sure);
    }

    /// Adds as unsure those of a record's fields that are wanted, by their names in lower case.
    fn add_fields(
        &mut self,
        record: ObjectId,
        object: &str,
        role: Role,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for (key, cell) in self.entries(record)? {
            if let Value::Text(field) = &key.value
                && is_wanted(&field.to_lowercase())
            {
                self.add_field(record, object, field, cell, role, false);
            }
        }
        Ok(())
    }

    fn add_making(&mut self, record: ObjectId) -> Result<()> {
        if let Some((made, _)) = self.reader.replay.trace().first_change(record)?
            && let Some((object, Shape::OpenRecord)) = self.kind_of(record)?
        {
            self.add(object, Value::Object(record), Source::Event(made), Role::Value, true);
        }
        Ok(())
    }

    fn making_of_record(&mut self) -> Result<()> {
        self.record().map_or(Ok(()), |record| self.add_making(record))
    }

    /// Any of a record's fields may be why it was refused, or the lack of one.
    fn refusal(&mut self) -> Result<()> {
        let Some(record) = self.record() else { return Ok(()) };
        let Some((object, Shape::OpenRecord)) = self.kind_of(record)? else { return Ok(()) };
        self.add_fields(record, &object, Role::Value, |_| true)?;
        self.add_making(record)
    }

    fn field(&mut self, record: ObjectId, object: &str, field: &ArcStr) -> Result<()> {
        if object.ends_with("AggregateResult") {
            let text = self.query_text()?;
            return self.add_rows_named_in(&text, Role::Value);
        }
        let model = self.model;
        let columns =
            model.record_class(object).and_then(|class| model.object(class)).map(|own| &own.columns);
        let column = columns.and_then(|columns| columns.iter().find(|column| column.name == **field));
        let formula = column.and_then(|column| column.formula.as_deref());
        let original = original_of(record, self.reader)?;
        let key = Value::Text(field.clone());
        if let Some(original) = original
            && let Some(cell) = self.reader.entry(original, &key)?
        {
            self.add_field(original, object, field, cell, Role::Value, true);
            return Ok(());
        }
        let row = original.unwrap_or(record);
        match formula {
            Some(formula) if column.is_some_and(|column| column.is_summary) => {
                if self.method == "changedSummaries" {
                    self.add_rows_named_in(formula, Role::Value)?;
                }
                Ok(())
            }
            Some(formula) => {
                let named: HashSet<String> = words(formula).collect();
                self.add_fields(row, object, Role::Value, |name| named.contains(name))
            }
            None if field == "Name" && original.is_none() => {
                self.add_fields(row, object, Role::Value, |name| ["firstname", "lastname"].contains(&name))
            }
            // A field that a query finds empty is so because of what was saved.
            None if let (Some(row), Some(_)) = (original, column) => self.add_making(row),
            None => Ok(()),
        }
    }

    fn query_text(&mut self) -> Result<ArcStr> {
        let text = self.reader.plain(self.arguments.get(TEXT).cloned().unwrap_or_default())?;
        Ok(if let Value::Text(text) = text { text } else { ArcStr::new() })
    }

    fn table(&mut self, object: &str) -> Result<Option<ObjectId>> {
        let Some(tables) = store_field("tables", self.reader)? else { return Ok(None) };
        Ok(object_in(self.reader.entry(tables, &Value::Symbol(object.into()))?))
    }

    fn count(&mut self) -> Result<()> {
        let text = self.query_text()?;
        if words(&text).take(3).eq(["select", "count", "from"]) {
            self.add_rows_named_in(&text, Role::Index)?;
        }
        Ok(())
    }

    /// For a total: the rows of each object that a text names, and their fields that it names.
    fn add_rows_named_in(&mut self, text: &str, role: Role) -> Result<()> {
        let named: HashSet<String> = words(text).collect();
        let Some(tables) = store_field("tables", self.reader)? else { return Ok(()) };
        for (key, table) in self.entries(tables)? {
            if let (Value::Symbol(object), Value::Object(table)) = (&key.value, &table.value)
                && named.contains(&object.to_lowercase())
            {
                let rows = self.entries(*table)?;
                self.add_rows(rows, object, &named, role, &HashSet::new())?;
            }
        }
        self.add_binds(text)
    }

    /// Each row leads to its insert, to its deletion, and to its fields that are named. `found` has the Ids of those
    /// that are sure.
    fn add_rows(
        &mut self,
        mut rows: Vec<(Cell, Cell)>,
        object: &str,
        named: &HashSet<String>,
        role: Role,
        found: &HashSet<Value>,
    ) -> Result<()> {
        rows.sort_by_key(|(_, row)| Reverse(row.written));
        for (id, row) in rows {
            let Value::Object(record) = row.value else { continue };
            if self.is_deleted(record)? {
                self.add(
                    format!("deleted {object}"),
                    id.value,
                    Source::Event(row.written),
                    Role::Value,
                    false,
                );
                continue;
            }
            self.add_fields(record, object, role, |name| name != "id" && named.contains(name))?;
            let is_found = found.contains(&id.value);
            self.add(format!("row of {object}"), id.value, Source::Event(id.written), Role::Value, is_found);
        }
        Ok(())
    }

    fn is_deleted(&mut self, row: ObjectId) -> Result<bool> {
        let cell = self.reader.entry(row, &Value::Text("IsDeleted".into()))?;
        Ok(cell.is_some_and(|cell| cell.value == Value::Bool(true)))
    }

    /// For the list that a query gives, or that of one row's children.
    fn found_rows(&mut self, list: ObjectId, type_name: &str) -> Result<()> {
        let text = self.query_text()?;
        let object = type_name.trim_start_matches("List<").trim_end_matches('>');
        let Some(table) = self.table(object)? else { return self.add_rows_named_in(&text, Role::Index) };
        let items = self.reader.object(list)?.map_or(Ok(Vec::new()), |mut view| view.cells(0, MOST_ROWS))?;
        let id_key = Value::Text("Id".into());
        let mut found = HashSet::new();
        for record in items.into_iter().filter_map(|item| object_in(Some(item))) {
            found.extend(self.reader.entry(record, &id_key)?.map(|id| id.value));
        }

        // Children are listed while their parent's row is being copied.
        let parent = store_field("original", self.reader)?;
        let mut rows = Vec::new();
        if let Some(parent) = parent
            && let Some(id) = self.reader.entry(parent, &id_key)?
            && let Some(links) = store_field("links", self.reader)?
        {
            let children = object_in(self.reader.entry(links, &id.value)?);
            for (id, _) in children.map_or(Ok(Vec::new()), |children| self.entries(children))? {
                rows.extend(self.reader.entry(table, &id.value)?.map(|row| (id, row)));
            }
        } else {
            rows = self.entries(table)?;
        }
        let is_selection = |word: &String| !["where", "order", "limit"].contains(&word.as_str());
        let named: HashSet<String> = words(&text).skip_while(is_selection).collect();
        if parent.is_none() && is_by_id(&text) {
            let mut wanted = Vec::new();
            for (id, row) in rows {
                if found.contains(&id.value)
                    || matches!(row.value, Value::Object(row) if self.is_deleted(row)?)
                {
                    wanted.push((id, row));
                }
            }
            rows = wanted;
        }
        self.add_rows(rows, object, &named, Role::Index, &found)?;
        self.add_binds(&text)
    }

    /// A query in a string may bind any variable, so only those that it names count.
    fn add_binds(&mut self, text: &str) -> Result<()> {
        let (true, Some(&Value::Object(binds))) = (QUERIES.contains(&self.method), self.arguments.get(BINDS))
        else {
            return Ok(());
        };
        self.has_read_text = true;
        let named: HashSet<String> = text.split(':').skip(1).filter_map(|rest| words(rest).next()).collect();
        for (key, cell) in self.entries(binds)? {
            let Value::Text(name) = &key.value else { continue };
            if !named.contains(&name.to_lowercase()) {
                continue;
            }
            if let Some((_, Shape::List | Shape::Set, _)) = self.reader.outline(&cell.value)?
                && let Value::Object(values) = cell.value
            {
                self.add(name.to_string(), cell.value.clone(), Source::Elements(values), Role::Index, true);
            }
            self.add(name.to_string(), cell.value, Source::Event(cell.written), Role::Index, true);
        }
        Ok(())
    }
}

//! Writes the records that a run leaves, in any of the forms that `--data` reads.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Map, Value, json};
use wavestep_apex_compiler::schema::{Column, ColumnKind, Object};
use wavestep_apex_database::{ADMINISTRATOR, INSERTED_MARK, stored_rows};
use wavestep_engine::{LaunchError, has_extension};
use wavestep_files::{Inputs, Output};
use wavestep_vm::{ClassId, Machine};

use crate::Build;
use crate::schema::{DATA_MARK, files_of_plan, guarded, is_plan};

type Row = Vec<(String, String)>;

/// The platform makes these for its jobs.
const TRANSIENT: [&str; 3] = ["AsyncApexJob", "CronJobDetail", "CronTrigger"];

fn field<'a>(row: &'a Row, name: &str) -> &'a str {
    row.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
}

/// Without its checksum.
fn short(id: &str) -> &str {
    id.get(..15).unwrap_or(id)
}

/// An object and its rows.
type Table<'a> = (&'a Object, Vec<Row>);

impl Build {
    pub(crate) fn save_data(
        &self,
        machine: &Machine,
        path: &Path,
        inputs: &Inputs,
    ) -> Result<(), LaunchError> {
        std::fs::create_dir_all(path.with_file_name("")).map_err(|cause| unwritable(path, cause))?;
        let output = inputs.named_output(path)?;
        if has_extension(path, &["csv"]) {
            return self.save_sheet(machine, &output);
        }
        let objects = self.model.class_ids().filter_map(|class| self.table(machine, class));
        let tables = parents_first(objects.filter(|(_, rows)| !rows.is_empty()).collect());
        let ids = tables.iter().flat_map(|(_, rows)| rows).map(|row| short(field(row, "Id"))).collect();
        // An org refuses to be given an auto-number, and a plan is for an org.
        let tree = |tables: &[Table]| {
            let rows = tables
                .iter()
                .flat_map(|(object, rows)| rows.iter().map(|row| record(object, row, &ids, !is_plan(path))));
            format!("{:#}\n", json!({ "records": Vec::from_iter(rows) }))
        };
        if !is_plan(path) {
            return write(&output, tree(&tables).as_bytes());
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let earlier = files_of_plan(path);
        let mut plan = Vec::new();
        let mut parts = Vec::new();
        for table in tables.chunks(1) {
            let object = &table[0].0.name;
            let file = format!("{stem}-{object}.json");
            // The user named the plan, and with it the files that it lists.
            let is_listed = |part: &Path| earlier.iter().any(|listed| listed == part);
            parts.push((inputs.unnamed_output(&path.with_file_name(&file), is_listed)?, table));
            plan.push(json!({"sobject": object, "files": [file]}));
        }
        parts.iter().try_for_each(|(part, table)| write(part, tree(table).as_bytes()))?;
        write(&output, format!("{:#}\n", json!(plan)).as_bytes())
    }

    /// The rows that came from files or were inserted. None for a class that is no object.
    fn table(&self, machine: &Machine, class: ClassId) -> Option<Table<'_>> {
        let object = self.model.object(class).filter(|object| !TRANSIENT.contains(&&*object.name))?;
        let mut rows = stored_rows(machine, &self.model, class).unwrap_or_else(|| object.rows.clone());
        let is_data = |row: &Row| {
            field(row, "Id").get(3..5).is_some_and(|mark| [DATA_MARK, INSERTED_MARK].contains(&mark))
        };
        rows.retain(|row| is_data(row) && field(row, "IsDeleted") != "true");
        Some((object, rows))
    }

    fn save_sheet(&self, machine: &Machine, output: &Output) -> Result<(), LaunchError> {
        let path = output.path();
        let class = self.model.record_class(&path.file_stem().unwrap_or_default().to_string_lossy());
        let table = class.and_then(|class| self.table(machine, class));
        let (object, rows) = table.ok_or_else(|| {
            unwritable(path, "a CSV file must be named for its object, such as Account.csv")
        })?;
        let is_used = |column: &Column| {
            is_saved(column, true) && rows.iter().any(|row| !field(row, &column.name).is_empty())
        };
        let columns: Vec<&Column> =
            object.columns.iter().filter(|column| column.kind == ColumnKind::Id || is_used(column)).collect();
        let mut sheet = csv::Writer::from_writer(Vec::new());
        sheet
            .write_record(columns.iter().map(|column| &column.name))
            .map_err(|cause| unwritable(path, cause))?;
        for row in &rows {
            let cell = |column: &&Column| match field(row, &column.name) {
                number if is_literal(column) => number.into(),
                text => guarded(text).into_owned(),
            };
            sheet.write_record(columns.iter().map(cell)).map_err(|cause| unwritable(path, cause))?;
        }
        write(output, &sheet.into_inner().map_err(|cause| unwritable(path, cause))?)
    }
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> LaunchError {
    LaunchError::Unusable(format!("cannot write {}: {cause}", path.display()))
}

fn write(output: &Output, content: &[u8]) -> Result<(), LaunchError> {
    output.write(|out| out.write_all(content)).map_err(|cause| unwritable(output.path(), cause))
}

/// As far as that can be done: two objects may lead to each other.
fn parents_first(mut waiting: Vec<Table>) -> Vec<Table> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let leads_to = |(object, rows): &Table, parent: &Object| {
            let references = || object.columns.iter().filter(|column| column.targets.contains(&parent.name));
            object.name != parent.name
                && rows.iter().any(|row| {
                    references().any(|column| field(row, &column.name).starts_with(&parent.prefix))
                })
        };
        let next =
            waiting.iter().position(|table| !waiting.iter().any(|(parent, _)| leads_to(table, parent)));
        ordered.push(waiting.remove(next.unwrap_or(0)));
    }
    ordered
}

fn is_saved(column: &Column, with_numbers: bool) -> bool {
    !column.is_compound() && (!column.is_read_only || (with_numbers && column.numbering.is_some()))
}

fn is_literal(column: &Column) -> bool {
    column.kind.is_decimal()
        || matches!(column.kind, ColumnKind::Boolean | ColumnKind::Integer | ColumnKind::Long)
}

fn record(object: &Object, row: &Row, ids: &HashSet<&str>, with_numbers: bool) -> Value {
    let attributes = json!({"type": object.name, "referenceId": format!("Ref{}", short(field(row, "Id")))});
    let mut fields = Map::from_iter([("attributes".into(), attributes)]);
    for (name, text) in row {
        let Some(column) = object.column(name).filter(|column| is_saved(column, with_numbers)) else {
            continue;
        };
        let value = match column.kind {
            ColumnKind::Reference if ids.contains(short(text)) => json!(format!("@Ref{}", short(text))),
            // The running user is the default in any org.
            ColumnKind::Reference if name == "OwnerId" && short(text) == short(ADMINISTRATOR) => continue,
            // A number that JSON would round stays text.
            _ if is_literal(column) && text.len() <= 15 => text.to_lowercase().parse().unwrap_or(json!(text)),
            _ => json!(text),
        };
        fields.insert(name.clone(), value);
    }
    fields.into()
}

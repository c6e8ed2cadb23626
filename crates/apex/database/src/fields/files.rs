//! The fields of `ApexClass`, `StaticResource` and the like that are read from the project's files.

use std::path::Path;

use bigdecimal::BigDecimal;
use wavestep_apex_compiler::schema::{Column, ColumnKind};
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_model::{FunctionId, Source};
use wavestep_vm::{Fault, Value};

use crate::storage::tables::Tables;

/// In the order of `TriggerOperation`.
const TRIGGER_EVENTS: [&str; 7] = [
    "BeforeInsert",
    "AfterInsert",
    "BeforeUpdate",
    "AfterUpdate",
    "BeforeDelete",
    "AfterDelete",
    "AfterUndelete",
];

/// A file is read only by a query that selects it, so a run that merely lists the classes pays for none.
pub fn from_file(tables: &mut Tables, row: Value, column: &Column) -> Result {
    let Some(path) = tables.text(row, "Body")? else { return tables.get(row, &column.name) };
    if tables.call.transaction.rerun.is_some() {
        let message =
            format!("{} comes from the project's files, which a recording does not hold", column.name);
        return Err(tables.call.heap().refuse(message));
    }
    let unread = |cause: &dyn std::fmt::Display| Fault::new(format!("cannot read {path}: {cause}"));
    let source = || Source::read(Path::new(&path), None).map_err(|cause| unread(&cause));
    match &*column.name {
        _ if column.kind == ColumnKind::Base64 => {
            std::fs::read(&path).map_err(|cause| unread(&cause)).into_value(tables.call)
        }
        "Body" => source()?.text().trim_end().into_value(tables.call),
        "LengthWithoutComments" => {
            length_without_comments(source()?.text().trim_end()).into_value(tables.call)
        }
        "UsageIsBulk" => Ok(true.into()),
        name if name == "TableEnumOrId" || name.starts_with("Usage") => {
            let own = tables.text(row, "Name")?;
            let model = tables.call.model;
            let is_own = |function: FunctionId| {
                own.as_ref().is_some_and(|own| model[model[function].class].name.eq_ignore_ascii_case(own))
            };
            let trigger = model.triggers.iter().find(|trigger| trigger.function.clone().is_ok_and(is_own));
            match TRIGGER_EVENTS.iter().position(|event| name.ends_with(event)) {
                Some(bit) => Ok(trigger.is_some_and(|trigger| trigger.events >> bit & 1 == 1).into()),
                None => trigger.map(|trigger| trigger.object.as_str()).into_value(tables.call),
            }
        }
        _ => api_version(&path).into_value(tables.call),
    }
}

fn api_version(code: &str) -> Option<BigDecimal> {
    let settings = Source::read(Path::new(&format!("{code}-meta.xml")), None).ok()?;
    let document = roxmltree::Document::parse(settings.text().trim_start()).ok()?;
    document.descendants().find(|node| node.tag_name().name() == "apiVersion")?.text()?.trim().parse().ok()
}

fn length_without_comments(code: &str) -> usize {
    let mut rest = code;
    let mut length = 0;
    let mut is_quoted = false;
    while let Some(next) = rest.chars().next() {
        let skipped = match next {
            '/' if !is_quoted && rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if !is_quoted && rest.starts_with("/*") => {
                rest[2..].find("*/").map_or(rest.len(), |end| end + 4)
            }
            '\\' if rest[1..].starts_with(['\\', '\'']) => {
                length += 2;
                2
            }
            _ => {
                is_quoted ^= next == '\'';
                length += 1;
                next.len_utf8()
            }
        };
        rest = &rest[skipped..];
    }
    length
}

//! `Security.stripInaccessible`, for one record.

use wavestep_apex_compiler::schema::ObjectPart;
use wavestep_apex_runtime::native::Result;
use wavestep_vm::Value;

use super::rights::{Permissions, Rights, running_rights};
use crate::storage::tables::Tables;

/// Stripping stops where a deep copy does, so that only the copy is changed.
const DEEPEST: usize = 9;

struct Stripper<'r> {
    rights: &'r Rights,
    needed: Permissions,
    /// Each is `Object.Field`.
    removed: Vec<String>,
}

/// Removes the inaccessible fields from a record and those inside it, and returns their names.
pub fn strip(tables: &mut Tables) -> Result<Vec<String>> {
    let record = tables.call.value(1);
    let needed = Permissions::from_argument(tables.call, 2)?;
    let extra_set = tables.call.value(4);
    let object = tables.object(record.class())?;
    let rights = running_rights(tables, extra_set)?;
    if tables.call.boolean(3)? && !rights.on_object(object).contains(needed) {
        return Err(tables.call.throw("NoAccessException", format!("No access to entity: {}", object.name)));
    }
    let mut stripper = Stripper { rights: &rights, needed, removed: Vec::new() };
    stripper.record(tables, record, DEEPEST).map(|()| stripper.removed)
}

impl Stripper<'_> {
    fn record(&mut self, tables: &mut Tables, record: Value, depth: usize) -> Result<()> {
        let (Some(map), Some(depth)) = (record.as_map(), depth.checked_sub(1)) else { return Ok(()) };
        let model = tables.call.model;
        let object = tables.object(record.class())?;
        for (key, value) in tables.entries(record) {
            let Some(part) = tables.call.heap().text_of(&key).and_then(|name| object.part(name)) else {
                continue;
            };
            let is_readable = |name: &str| {
                let other = model.record_class(name).and_then(|class| model.object(class));
                other.is_none_or(|other| self.rights.on_object(other).contains(Permissions::READ))
            };
            let is_kept = match part {
                ObjectPart::Column(index) => {
                    let column = &object.columns[index];
                    let is_fixed = (column.is_read_only && !self.needed.contains(Permissions::READ))
                        || (column.is_final && self.needed.contains(Permissions::EDIT));
                    column.name == "Id"
                        || (!is_fixed && self.rights.on_field(object, column).contains(self.needed))
                }
                ObjectPart::Parent(index) => {
                    let column = &object.columns[index];
                    self.rights.on_field(object, column).contains(Permissions::READ)
                        && column.targets.iter().any(|target| is_readable(target))
                }
                ObjectPart::Children(index) => is_readable(&object.children[index].object),
            };
            if !is_kept {
                tables.call.context.delete(tables.call.heap().look_up_any(map, key, None));
                self.removed.push(format!("{}.{}", object.name, object.name_of(part)));
            } else if !matches!(part, ObjectPart::Column(_)) {
                let inner = value.as_list().map_or(vec![value], |list| tables.call.heap()[list].to_vec());
                for inner in inner {
                    self.record(tables, inner, depth)?;
                }
            }
        }
        Ok(())
    }
}

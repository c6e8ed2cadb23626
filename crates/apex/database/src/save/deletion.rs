//! Deleting and undeleting. A deleted row stays in its table, with notes under names that no field has.

use wavestep_apex_compiler::known;
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_vm::Value;

use crate::storage::copies::copy;
use crate::storage::tables::{Tables, is_indexed, key_of};

/// The Id of the parent that took it along.
const DELETED_WITH: &str = "(deleted with)";

/// Each row whose reference to it was cleared, and then the name of that reference.
const ORPHANS: &str = "(orphans)";

/// It has left the recycle bin.
const PURGED: &str = "(purged)";

pub fn is_in_bin(tables: &mut Tables, row: Value) -> Result<bool> {
    Ok(tables.is_deleted(row)? && tables.get(row, PURGED)?.is_null())
}

/// Why it cannot be deleted, if a reference to it forbids that.
pub fn restriction(tables: &mut Tables, row: Value) -> Result<Option<String>> {
    let id = tables.text(row, "Id")?;
    for child in tables.linked(tables.id(row), None)? {
        let object = tables.object(child.class())?;
        for column in object.columns.iter().filter(|column| column.restricts) {
            if tables.text(child, &column.name)? == id && !tables.is_deleted(child)? {
                let mut name = |row| {
                    Ok(tables.text(row, "Name")?.or(tables.text(row, "CaseNumber")?).unwrap_or_default())
                };
                let own: Result<_> = name(row);
                let other: Result<_> = name(child);
                let kind = object.plural_label.to_lowercase();
                return Ok(Some(format!(
                    "Your attempt to delete {} could not be completed because it is associated with the following {kind}.: {}\n",
                    own?, other?
                )));
            }
        }
    }
    Ok(None)
}

pub fn purge(tables: &mut Tables, row: Value) -> Result<()> {
    amend(tables, row, PURGED, true.into())
}

/// Deletes or undeletes a row and those that depend on it. A deletion clears the other references to it, and undoing
/// that
/// restores those that are still empty.
pub fn set_deleted(tables: &mut Tables, first: Value, is_deleted: bool) -> Result<()> {
    let mut waiting = vec![(first, Value::NULL)];
    while let Some((row, parent)) = waiting.pop() {
        let current = tables.row(row.class(), tables.id(row))?;
        if current.is_null() || tables.is_deleted(current)? == is_deleted {
            continue;
        }
        let changed = copy(tables, current)?;
        tables.set(changed, "IsDeleted", is_deleted)?;
        let dependents =
            if is_deleted { delete(tables, changed, parent)? } else { undelete(tables, changed)? };
        tables.write(changed)?;
        waiting.extend(dependents.into_iter().map(|child| (child, tables.id(row))));
    }
    Ok(())
}

/// Clears the references to a row, and returns the rows that must be deleted with it.
fn delete(tables: &mut Tables, row: Value, parent: Value) -> Result<Vec<Value>> {
    let id = tables.id(row);
    let mut dependents = Vec::new();
    let mut orphans = Vec::new();
    for child in tables.linked(id, None)? {
        for column in tables.object(child.class())?.columns.iter().filter(|column| is_indexed(column)) {
            let target = tables.get(child, &column.name)?;
            if key_of(tables, target, column) != key_of(tables, id, column) {
                continue;
            }
            if column.cascades {
                dependents.push(child);
            } else if column.name != "MasterRecordId" {
                amend(tables, child, &column.name, Value::NULL)?;
                orphans.extend([child, column.name.as_str().into_value(tables.call)?]);
            }
        }
    }
    if !orphans.is_empty() {
        let orphans = tables.call.new_list(known::OBJECT, orphans)?;
        tables.set(row, ORPHANS, orphans)?;
    }
    if !parent.is_null() {
        tables.set(row, DELETED_WITH, parent)?;
    }
    Ok(dependents)
}

/// Restores the references to a row, and returns the rows that were deleted with it.
fn undelete(tables: &mut Tables, row: Value) -> Result<Vec<Value>> {
    let id = tables.id(row);
    let own = tables.text(row, "Id")?;
    let orphans = tables.unset(row, ORPHANS)?;
    tables.unset(row, DELETED_WITH)?;
    tables.unset(row, "MasterRecordId")?;
    let orphans = orphans.as_list().map(|list| tables.call.heap()[list].to_vec()).unwrap_or_default();
    for pair in orphans.chunks_exact(2) {
        let current = tables.row(pair[0].class(), tables.id(pair[0]))?;
        let name = tables.call.heap().text_of(&pair[1]).unwrap_or_default().to_owned();
        if tables.get(current, &name)?.is_null() {
            amend(tables, current, &name, id)?;
        }
    }
    let mut children = tables.linked(id, None)?;
    children.retain(|&child| tables.text(child, DELETED_WITH).is_ok_and(|parent| parent == own));
    Ok(children)
}

/// Changes one entry of the row that now has this one's Id.
fn amend(tables: &mut Tables, row: Value, name: &str, value: Value) -> Result<()> {
    let current = tables.row(row.class(), tables.id(row))?;
    let changed = copy(tables, current)?;
    tables.set(changed, name, value)?;
    tables.write(changed)
}

//! Who may use what. `rights` has a user's permissions on objects and fields, and `sharing` those on one record.
//! The rest apply the two to queries, to DML and to `Security.stripInaccessible`.
//!
//! `System/Guard.cls` calls in only inside `System.runAs`, since the user outside it is an administrator.

mod changes;
mod queries;
mod rights;
mod sharing;
mod stripping;

use std::collections::HashMap;
use std::rc::Rc;

use wavestep_apex_compiler::{ClassKind, Model, Role, known};
use wavestep_apex_syntax::tree::Modifier;
use wavestep_model::FunctionId;
use wavestep_vm::{Frame, Value};

pub use self::queries::{Guard, begin, check, hides, note, note_object, record_access, sees, selects};
use self::rights::{Permissions, Rights};
use super::dml::DmlAction;
use super::tables::Tables;
use crate::call::Call;
use crate::native::Result;
use crate::records::{column_at, object_at};

/// What a run keeps between calls.
#[derive(Default)]
pub struct Memory {
    /// The last user's, until a table changes.
    pub rights: Option<Rc<Rights>>,
    next_query: Option<Guard>,
    /// By the message of the exception, each `Object.Field` that a query was refused.
    refused: HashMap<String, Vec<String>>,
}

natives! {
    "Database.Store" {
        "public Boolean allows(Object described, Permission needed)" => |c| {
            let (object, needed) = (object_at(c, 1)?.1, Permissions::from_argument(c, 2)?);
            let column = (c.value(1).class() == known::DESCRIBE_FIELD).then(|| column_at(c, 1)).transpose()?;
            let rights = running(&mut Tables::of(c)?, Value::NULL)?;
            column.map_or_else(|| rights.on_object(object), |column| rights.on_field(object, column)).contains(needed)
        },
        "public Boolean hasCustomPermission(String name)" => |c| {
            let name = c.text(1)?.to_owned();
            has_custom_permission(&mut Tables::of(c)?, &name)
        },
        "public void guardNextQuery(Boolean isUserMode, Boolean shares, Id extraSet)" => |c| {
            let (is_user_mode, shares, extra) = (c.boolean(1)?, c.boolean(2)?, c.value(3));
            let rights = running(&mut Tables::of(c)?, extra)?;
            c.transaction.access.next_query = Guard::new(rights, is_user_mode, shares);
        },
        "public Error checkAccess(SObject given, DmlAction action, Id key, Boolean isUserMode, Id extraSet)" => |c| {
            let change = changes::Change {
                given: c.value(1),
                action: DmlAction::from_argument(c, 2)?,
                id: c.value(3),
                is_user_mode: c.boolean(4)?,
                extra_set: c.value(5),
            };
            changes::check(&mut Tables::of(c)?, &change)
        },
        "public List<String> strip(SObject record, AccessType access, Boolean checksObject, Id extraSet)" => |c| {
            let removed = stripping::strip(&mut Tables::of(c)?)?;
            c.new_list(known::STRING, removed)
        },
    }
    "Guard" {
        "public static Boolean shares(Object backtrace)" => |c| shares(c.model, &functions(c)?),
        "public static Boolean seesAllData(Object backtrace)" => |c| {
            !c.transaction.is_test || functions(c)?.iter().any(|function| c.model.tests_with_all_data.contains(function))
        },
        "public static List<String> refusedFields(String message)" => |c| {
            let fields = c.text(0).ok().and_then(|message| c.transaction.access.refused.get(message)).cloned();
            c.new_list(known::STRING, fields.unwrap_or_default())
        },
    }
}

/// The running user's, with those of one more permission set if that is not null.
fn running(tables: &mut Tables, extra_set: Value) -> Result<Rc<Rights>> {
    if !extra_set.is_null() {
        return Rights::read(tables, tables.user, extra_set).map(Rc::new);
    }
    let user = tables.call.heap().text_of(&tables.user);
    if let Some(known) =
        tables.call.transaction.access.rights.as_ref().filter(|known| Some(&*known.user) == user)
    {
        return Ok(known.clone());
    }
    let rights = Rc::new(Rights::read(tables, tables.user, Value::NULL)?);
    Ok(tables.call.transaction.access.rights.insert(rights).clone())
}

pub fn has_custom_permission(tables: &mut Tables, name: &str) -> Result<bool> {
    let (rights, name) = (running(tables, Value::NULL)?, tables.call.model.without_namespace(name));
    let is_it = |known: String| known.eq_ignore_ascii_case(name.rsplit("__").next().unwrap_or(name));
    for row in live_rows(tables, "CustomPermission", None)? {
        if tables.text(row, "DeveloperName")?.is_some_and(is_it) {
            return Ok(tables.text(row, "Id")?.is_some_and(|id| rights.has_entity(&id)));
        }
    }
    Ok(false)
}

/// An object's rows that are not deleted: all of them, or those that lead to one record.
fn live_rows(tables: &mut Tables, object: &str, parent: Option<Value>) -> Result<Vec<Value>> {
    let Some(class) = tables.call.model.record_class(object) else { return Ok(Vec::new()) };
    let mut rows = match parent {
        Some(parent) => tables.linked(parent, Some(class))?,
        None => tables.rows(class)?,
    };
    rows.retain(|&row| tables.is_deleted(row) == Ok(false));
    Ok(rows)
}

/// Null if there is none.
fn row_of(tables: &mut Tables, object: &str, id: Value) -> Result {
    tables.call.model.record_class(object).map_or(Ok(Value::NULL), |class| tables.row(class, id))
}

fn is_true(tables: &mut Tables, row: Value, field: &str) -> Result<bool> {
    Ok(tables.get(row, field)?.as_bool() == Some(true))
}

/// Of the backtrace that is the first argument, innermost first.
fn functions(call: &Call) -> Result<Vec<FunctionId>> {
    Ok(call.heap()[call.list(0)?].iter().map(|&frame| Frame::of(frame).function).collect())
}

/// Whether the code that is running respects sharing. A class with no word of its own or from a parent does as its
/// caller does. `System.runAs` turns sharing on, and a trigger turns it off.
fn shares(model: &Model, calls: &[FunctionId]) -> bool {
    let mut is_inherited = false;
    for method in calls.iter().map(|&function| &model[function]) {
        let outer = &model[model.top_level(method.class)];
        match model.lineage(method.class).find_map(|class| model[class].sharing) {
            _ if method.role == Role::Test => return true,
            Some(Modifier::InheritedSharing) => is_inherited = true,
            Some(word) => return word == Modifier::WithSharing,
            None if outer.kind == ClassKind::Trigger => return false,
            // A job begins a transaction, where only `inherited sharing` asks for it.
            None if outer.is_library && outer.name == "Jobs" => return is_inherited,
            None => {}
        }
    }
    true
}

//! A query's checks. Each does nothing unless the query has a guard, and nothing inside a formula or a roll-up,
//! which the platform works out for everyone.

use std::rc::Rc;

use wavestep_apex_compiler::schema::{Column, Object};
use wavestep_apex_syntax::soql::{Mode, Query};
use wavestep_vm::Value;

use super::rights::{Permissions, Rights};
use super::running;
use super::sharing::{Level, reaches};
use crate::database::ADMINISTRATOR;
use crate::database::filter::Filter;
use crate::database::tables::Tables;
use crate::database::terms::malformed;
use crate::native::Result;
use crate::records::new_record;

pub struct Guard {
    rights: Rc<Rights>,
    mode: Mode,
    shares: bool,
    /// The names being read are those that the query selects, and not those of its conditions or its order.
    is_selecting: bool,
    refused: Vec<Refused>,
}

struct Refused {
    object: String,
    field: String,
    is_whole_object: bool,
}

impl Guard {
    pub(super) fn new(rights: Rc<Rights>, is_user_mode: bool, shares: bool) -> Option<Self> {
        let mode = if is_user_mode { Mode::User } else { Mode::System };
        (!rights.is_administrator).then_some(Self {
            rights,
            mode,
            shares,
            is_selecting: false,
            refused: Vec::new(),
        })
    }
}

fn active<'t>(tables: &'t mut Tables) -> Option<&'t mut Guard> {
    tables.guard.as_mut().filter(|_| tables.depth == 0)
}

/// The outermost query takes the guard that was made for it. One typed in a debugger has none, and gets one only if
/// it names a mode.
pub fn begin(tables: &mut Tables, query: &Query) -> Result<()> {
    let mut guard = tables.call.transaction.access.next_query.take();
    let is_first_user =
        tables.call.heap().text_of(&tables.user).is_none_or(|id| id.starts_with(&ADMINISTRATOR[..15]));
    if guard.is_none() && tables.guard.is_none() && query.mode.is_some() && !is_first_user {
        guard = Guard::new(running(tables, Value::NULL)?, false, false);
    }
    if let Some(guard) = guard {
        tables.guard = Some(Guard { mode: query.mode.unwrap_or(guard.mode), ..guard });
    }
    Ok(())
}

/// Says whether what follows is a query's list of fields.
pub fn selects(tables: &mut Tables, is_selecting: bool) {
    active(tables).into_iter().for_each(|guard| guard.is_selecting = is_selecting);
}

/// Whether the query may not read the field.
pub fn hides(tables: &mut Tables, object: &Object, column: &Column) -> bool {
    active(tables).is_some_and(|guard| {
        let is_checked =
            guard.mode == Mode::User || (guard.mode == Mode::SecurityEnforced && guard.is_selecting);
        is_checked && !guard.rights.on_field(object, column).contains(Permissions::READ)
    })
}

pub fn note(tables: &mut Tables, object: &Object, column: &Column) {
    if hides(tables, object, column)
        && let Some(guard) = &mut tables.guard
    {
        let is_whole_object = !guard.rights.on_object(object).contains(Permissions::READ);
        guard.refused.push(Refused {
            object: object.name.clone(),
            field: column.name.clone(),
            is_whole_object,
        });
    }
}

/// Every query reads its object's Id.
pub fn note_object(tables: &mut Tables, object: &Object) {
    object.columns.iter().take(1).for_each(|id| note(tables, object, id));
}

/// Fails if the query has named anything that its user may not read. To user mode, that does not exist.
pub fn check(tables: &mut Tables) -> Result<()> {
    let Some(guard) = active(tables) else { return Ok(()) };
    let message = match guard.refused.iter().find(|each| each.is_whole_object).or(guard.refused.first()) {
        None => return Ok(()),
        Some(_) if guard.mode != Mode::User => {
            "Insufficient permissions: secure query included inaccessible field".into()
        }
        Some(Refused { object, is_whole_object: true, .. }) => {
            format!("sObject type '{object}' is not supported.")
        }
        Some(Refused { object, field, .. }) => format!("No such column '{field}' on entity '{object}'."),
    };
    let fields = guard.refused.iter().map(|each| format!("{}.{}", each.object, each.field)).collect();
    tables.call.transaction.access.refused.insert(message.clone(), fields);
    Err(malformed(tables, message))
}

pub fn sees(tables: &mut Tables, row: Value) -> Result<bool> {
    match active(tables)
        .filter(|guard| guard.shares || guard.mode == Mode::User)
        .map(|guard| guard.rights.clone())
    {
        Some(rights) => reaches(tables, &rights, row, Level::Read),
        None => Ok(true),
    }
}

/// The rows of `UserRecordAccess`, which are made for the user and the records that a query names.
pub fn record_access(tables: &mut Tables, filter: Option<&Filter>) -> Result<Vec<Value>> {
    let named = |field| filter.and_then(|filter| filter.values_of(field));
    let (Some(&[user]), Some(ids)) = (named("UserId"), named("RecordId")) else {
        let message = "Where clauses must contain UserId = [single ID] and either RecordId = [single ID] or RecordId IN [list of IDs]";
        return Err(malformed(tables, message));
    };
    let (model, rights, mut rows) = (tables.call.model, Rights::read(tables, user, Value::NULL)?, Vec::new());
    for &id in ids {
        let text = tables.call.heap().text_of(&id).unwrap_or_default();
        let record = model.record_class_of_id(text).map_or(Ok(Value::NULL), |class| tables.row(class, id))?;
        if record.is_null() || tables.is_deleted(record)? {
            continue;
        }
        let (row, _) = new_record(tables.call, tables.call.class("Schema.UserRecordAccess"))?;
        let (on_object, mut most) = (rights.on_object(tables.object(record.class())?), "None");
        for (name, needed, level) in [
            ("Read", Permissions::READ, Level::Read),
            ("Edit", Permissions::EDIT, Level::Edit),
            ("Delete", Permissions::DELETE, Level::All),
            ("Transfer", Permissions::EDIT, Level::All),
            ("All", Permissions::READ, Level::All),
        ] {
            let is_possible = tables.object(record.class())?.name != "User" || level < Level::All;
            let has_it =
                is_possible && on_object.contains(needed) && reaches(tables, &rights, record, level)?;
            tables.set(row, &format!("Has{name}Access"), has_it)?;
            most = if has_it { name } else { most };
        }
        tables.set(row, "Id", "000000000000000AAA")?;
        tables.set(row, "UserId", user)?;
        tables.set(row, "RecordId", id)?;
        tables.set(row, "MaxAccessLevel", most)?;
        rows.push(row);
    }
    Ok(rows)
}

//! What a user may do with one record: by its object's default, its owner, its parents and its shares.

use std::collections::HashSet;

use wavestep_apex_compiler::schema::{Object, Sharing};
use wavestep_apex_runtime::exceptions::unsupported;
use wavestep_apex_runtime::native::Result;
use wavestep_vm::Value;

use super::rights::{Permissions, Rights};
use super::setup::{is_true, live_rows, row_of};
use crate::storage::tables::Tables;

/// A detail is at most three levels below its top master, so only a cycle goes deeper.
const DEEPEST_MASTER: usize = 8;

/// An account's share also reaches these children, and their owners may read the account.
const ACCOUNT_CHILDREN: [&str; 3] = ["Contact", "Opportunity", "Case"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordAccess {
    Read,
    Edit,
    /// The access that an owner has, which deleting and sharing need.
    All,
}

pub fn reaches(tables: &mut Tables, rights: &Rights, row: Value, needed: RecordAccess) -> Result<bool> {
    reaches_within(tables, rights, row, needed, DEEPEST_MASTER)
}

fn reaches_within(
    tables: &mut Tables,
    rights: &Rights,
    row: Value,
    needed: RecordAccess,
    depth: usize,
) -> Result<bool> {
    let object = tables.object(row.class())?;
    let by_default = match object.sharing {
        Sharing::Read => needed == RecordAccess::Read,
        Sharing::Private => false,
        Sharing::ControlledByParent if object.columns.iter().any(|column| column.is_master) => false,
        _ => needed < RecordAccess::All || object.secured_as.is_none() || object.column("OwnerId").is_none(),
    };
    let overriding = if needed == RecordAccess::Read {
        Permissions::VIEW_ALL_RECORDS
    } else {
        Permissions::MODIFY_ALL_RECORDS
    };
    if by_default || rights.on_object(object).contains(overriding) {
        return Ok(true);
    }
    let principals = principals(tables, rights)?;
    if is_among(tables, row, "OwnerId", principals)? {
        return Ok(true);
    }
    if object.sharing == Sharing::ControlledByParent {
        let mut has_master = false;
        for column in object.columns.iter().filter(|column| column.is_master && depth > 0) {
            let id = tables.get(row, &column.name)?;
            let master = tables.parent(column, id)?;
            if !master.is_null()
                && !reaches_within(tables, rights, master, needed.min(RecordAccess::Edit), depth - 1)?
            {
                return Ok(false);
            }
            has_master |= !master.is_null();
        }
        return Ok(has_master);
    }
    let account =
        if ACCOUNT_CHILDREN.contains(&&*object.name) { tables.get(row, "AccountId")? } else { Value::NULL };
    for shared in [tables.id(row), account].into_iter().filter(|id| !id.is_null()) {
        if is_shared(tables, principals, object, shared, needed)? {
            return Ok(true);
        }
    }
    if object.has_sharing_rules {
        return Err(unsupported(&format!("the sharing rules of {}", object.name)));
    }
    Ok(false)
}

/// Whether a row that leads to the record gives this much on the object.
fn is_shared(
    tables: &mut Tables,
    principals: &HashSet<String>,
    object: &Object,
    id: Value,
    needed: RecordAccess,
) -> Result<bool> {
    let field =
        if object.name.contains("__") { "AccessLevel".into() } else { format!("{}AccessLevel", object.name) };
    for child in tables.linked(id, None)? {
        let (holder, level) = match tables.object(child.class())?.name.as_str() {
            name if name.ends_with("Share") => ("UserOrGroupId", tables.text(child, &field)?),
            name if name.ends_with("TeamMember") => ("UserId", tables.text(child, &field)?),
            name if object.name == "Account" && ACCOUNT_CHILDREN.contains(&name) => {
                ("OwnerId", Some("Read".into()))
            }
            _ => continue,
        };
        let levels = [("Read", RecordAccess::Read), ("Edit", RecordAccess::Edit), ("All", RecordAccess::All)];
        let is_enough = |(name, given): (&str, _)| {
            given >= needed && level.as_ref().is_some_and(|level| level.eq_ignore_ascii_case(name))
        };
        if levels.into_iter().any(is_enough)
            && !tables.is_deleted(child)?
            && is_among(tables, child, holder, principals)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_among(tables: &mut Tables, row: Value, field: &str, ids: &HashSet<String>) -> Result<bool> {
    Ok(tables.text(row, field)?.is_some_and(|id| ids.contains(&id)))
}

/// The user, those below them in the hierarchy of roles, and the groups and queues of all these.
fn principals<'r>(tables: &mut Tables, rights: &'r Rights) -> Result<&'r HashSet<String>> {
    if let Some(known) = rights.principals.get() {
        return Ok(known);
    }
    let id = tables.call.new_text(&rights.user)?;
    let user = row_of(tables, "User", id)?;
    let own_role = tables.text(user, "UserRoleId")?;
    let mut roles = HashSet::from_iter(own_role.clone());
    let all_roles = live_rows(tables, "UserRole", None)?;
    close(tables, &mut roles, &all_roles, "ParentRoleId", "Id")?;
    roles.retain(|role| Some(role) != own_role.as_ref());
    let mut below = roles;
    let users = live_rows(tables, "User", None)?;
    close(tables, &mut below, &users, "UserRoleId", "Id")?;
    let mut own = HashSet::from([rights.user.clone()]);
    let mut members = live_rows(tables, "GroupMember", None)?;
    let mut closed_to_bosses = HashSet::new();
    for group in live_rows(tables, "Group", None)? {
        if tables.text(group, "Type")?.as_deref() == Some("Organization") {
            own.extend(tables.text(group, "Id")?);
        } else if !is_true(tables, group, "DoesIncludeBosses")? {
            closed_to_bosses.extend(tables.text(group, "Id")?);
        }
    }
    close(tables, &mut own, &members, "UserOrGroupId", "GroupId")?;
    members.retain(|&member| is_among(tables, member, "GroupId", &closed_to_bosses) == Ok(false));
    close(tables, &mut below, &members, "UserOrGroupId", "GroupId")?;
    own.extend(below);
    Ok(rights.principals.get_or_init(|| own))
}

/// Adds each row's `to` whose `from` is among the Ids, until no more can be added.
fn close(tables: &mut Tables, ids: &mut HashSet<String>, rows: &[Value], from: &str, to: &str) -> Result<()> {
    let mut known = 0;
    while known < ids.len() {
        known = ids.len();
        for &row in rows {
            if is_among(tables, row, from, ids)? {
                ids.extend(tables.text(row, to)?);
            }
        }
    }
    Ok(())
}

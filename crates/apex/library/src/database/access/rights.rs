//! A user's permissions on objects and fields, from the rows of their profile and their permission sets.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use wavestep_apex_compiler::schema::{Column, Object};
use wavestep_vm::Value;

use super::{is_true, live_rows, row_of};
use crate::database::tables::Tables;
use crate::native::Result;

const ADMINISTRATOR: &str = "System Administrator";

/// The one profile that starts with none of the standard fields.
const MINIMUM_ACCESS: &str = "Minimum Access - Salesforce";

/// How the names begin of the objects that need View Setup.
const SEEN_IN_SETUP: [&str; 7] = [
    "ApexClass",
    "ApexTrigger",
    "ApexLog",
    "PermissionSet",
    "ObjectPermissions",
    "FieldPermissions",
    "Setup",
];

/// Each permission's letter, and its field in `ObjectPermissions` or `FieldPermissions`.
const LETTERS: [(char, &str); 7] = [
    ('C', "PermissionsCreate"),
    ('R', "PermissionsRead"),
    ('E', "PermissionsEdit"),
    ('D', "PermissionsDelete"),
    ('V', "PermissionsViewAllRecords"),
    ('M', "PermissionsModifyAllRecords"),
    ('F', "PermissionsViewAllFields"),
];

/// A bit for each of [`LETTERS`].
#[derive(Clone, Copy, Default)]
pub struct Permissions(u8);

impl Permissions {
    const ALL: Self = Self(u8::MAX);

    pub fn of(letters: &str) -> Self {
        Self(LETTERS.iter().rfold(0, |bits, (letter, _)| bits << 1 | u8::from(letters.contains(*letter))))
    }

    fn in_row(tables: &mut Tables, row: Value) -> Result<Self> {
        let add = |bits: u8, (_, field): &(_, &str)| Ok(bits << 1 | u8::from(is_true(tables, row, field)?));
        LETTERS.iter().rev().try_fold(0, add).map(Self)
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn has(self, letters: &str) -> bool {
        self.contains(Self::of(letters))
    }
}

/// The tables that name objects and fields, each with the field that does.
type Sources = &'static [(&'static str, &'static str)];
const SOURCES: Sources = &[("ObjectPermissions", "SobjectType"), ("FieldPermissions", "Field")];

/// What some permission sets give together.
#[derive(Default)]
struct Grants {
    /// By `object` or `object.field`, in lower case.
    named: HashMap<String, Permissions>,
    /// On every object.
    everywhere: Permissions,
    views_setup: bool,
    /// The Ids of custom permissions and classes.
    entities: HashSet<String>,
}

impl Grants {
    fn of_set(tables: &mut Tables, id: Value, sources: Sources) -> Result<Self> {
        let (mut grants, set) = (Self::default(), row_of(tables, "PermissionSet", id)?);
        if id.is_null() || is_true(tables, set, "HasActivationRequired")? {
            return Ok(grants);
        }
        grants.views_setup = is_true(tables, set, "PermissionsViewSetup")?;
        for (field, letters) in [("PermissionsViewAllData", "RV"), ("PermissionsModifyAllData", "CREDVM")] {
            if is_true(tables, set, field)? {
                grants.everywhere = Permissions::of(letters);
            }
        }
        for (table, key) in sources {
            for row in live_rows(tables, table, Some(id))? {
                let (name, model) = (tables.text(row, key)?.unwrap_or_default(), tables.call.model);
                let parts: Vec<_> = name.split('.').map(|part| model.without_namespace(part)).collect();
                grants.named.insert(parts.join(".").to_lowercase(), Permissions::in_row(tables, row)?);
            }
        }
        for row in live_rows(tables, "SetupEntityAccess", Some(id))? {
            grants.entities.extend(tables.text(row, "SetupEntityId")?);
        }
        Ok(grants)
    }

    fn of_group(tables: &mut Tables, id: Value, sources: Sources) -> Result<Self> {
        let (mut grants, mut muted, group) =
            (Self::default(), Self::default(), row_of(tables, "PermissionSetGroup", id)?);
        if is_true(tables, group, "HasActivationRequired")? {
            return Ok(grants);
        }
        for component in live_rows(tables, "PermissionSetGroupComponent", Some(id))? {
            let set = tables.get(component, "PermissionSetId")?;
            let into =
                if row_of(tables, "MutingPermissionSet", set)?.is_null() { &mut grants } else { &mut muted };
            into.add(Self::of_set(tables, set, sources)?);
        }
        for (name, taken) in muted.named {
            // Nothing can be done with what cannot be read.
            grants.named.entry(name).and_modify(|kept| kept.0 &= if taken.has("R") { 0 } else { !taken.0 });
        }
        grants.entities.retain(|entity| !muted.entities.contains(entity));
        Ok(grants)
    }

    fn add(&mut self, other: Self) {
        other.named.into_iter().for_each(|(name, more)| self.named.entry(name).or_default().0 |= more.0);
        self.everywhere.0 |= other.everywhere.0;
        self.views_setup |= other.views_setup;
        self.entities.extend(other.entities);
    }

    fn on(&self, name: &str) -> Option<Permissions> {
        self.named.get(&name.to_lowercase()).copied()
    }
}

pub struct Rights {
    pub user: String,
    /// They may use every object, field and record, whatever the project's files give them.
    pub is_administrator: bool,
    /// The users and groups whose records are theirs too. `sharing` fills it in.
    pub principals: OnceCell<HashSet<String>>,
    profile: Grants,
    has_standard_fields: bool,
    assigned: Grants,
}

impl Rights {
    pub fn read(tables: &mut Tables, user: Value, extra_set: Value) -> Result<Self> {
        let row = row_of(tables, "User", user)?;
        let user = tables.call.heap().text_of(&user).unwrap_or_default().to_owned();
        let profile_id = tables.get(row, "ProfileId")?;
        let (profile_row, own_id) = (row_of(tables, "Profile", profile_id)?, tables.text(row, "ProfileId")?);
        let name = tables.text(profile_row, "Name")?;
        // A test may make up a user that is in no table.
        let is_administrator = own_id.is_none() || name.as_deref() == Some(ADMINISTRATOR);
        // These tables may be long, and say nothing of an administrator.
        let (sources, mut profile) = (if is_administrator { &[] } else { SOURCES }, Grants::default());
        for set in live_rows(tables, "PermissionSet", Some(profile_id))? {
            profile.add(Grants::of_set(tables, tables.id(set), sources)?);
        }
        let mut assigned = Grants::of_set(tables, extra_set, sources)?;
        let now = tables.now()?;
        for row in live_rows(tables, "PermissionSetAssignment", None)? {
            let has_expired = tables.get(row, "ExpirationDate")?.as_scalar().is_some_and(|end| end <= now);
            if tables.text(row, "AssigneeId")?.as_ref() == Some(&user) && !has_expired {
                let [set, group] =
                    [tables.get(row, "PermissionSetId")?, tables.get(row, "PermissionSetGroupId")?];
                assigned.add(if group.is_null() {
                    Grants::of_set(tables, set, sources)?
                } else {
                    Grants::of_group(tables, group, sources)?
                });
            }
        }
        Ok(Self {
            user,
            is_administrator,
            principals: OnceCell::new(),
            profile,
            has_standard_fields: name.as_deref() != Some(MINIMUM_ACCESS),
            assigned,
        })
    }

    pub fn has_entity(&self, id: &str) -> bool {
        self.profile.entities.contains(id) || self.assigned.entities.contains(id)
    }

    pub fn on_object(&self, object: &Object) -> Permissions {
        let everywhere = Permissions(self.profile.everywhere.0 | self.assigned.everywhere.0);
        let own = match &object.secured_as {
            _ if self.is_administrator => Permissions::ALL,
            Some(name) => {
                let [first, second] =
                    [&self.profile, &self.assigned].map(|grants| grants.on(name).unwrap_or_default());
                // Whoever may edit a parent may add and remove its lines.
                let granted = Permissions(first.0 | second.0);
                if *name != object.name && granted.has("E") {
                    Permissions(granted.0 | Permissions::of("CD").0)
                } else {
                    granted
                }
            }
            None if SEEN_IN_SETUP.iter().any(|start| object.name.starts_with(start)) => {
                Permissions::of(if self.profile.views_setup || self.assigned.views_setup { "R" } else { "" })
            }
            None if object.is_setup || object.is_custom_setting => Permissions::of("R"),
            None if object.name == "User" => Permissions::of("RE"),
            None => Permissions::of("CRED"),
        };
        Permissions(own.0 | everywhere.0)
    }

    /// Some of Create, Read and Edit, as far as the object's permissions go too.
    pub fn on_field(&self, object: &Object, column: &Column) -> Permissions {
        let (on_object, column) = (self.on_object(object), object.compound_of(column).unwrap_or(column));
        if self.is_administrator || !object.secures(column) {
            return on_object;
        }
        let shared = ["Task", "Event"].contains(&&*object.name).then_some("Activity");
        let names =
            || [&*object.name].into_iter().chain(shared).map(|owner| format!("{owner}.{}", column.name));
        let find = |grants: &Grants| names().find_map(|name| grants.on(&name));
        let is_usual = self.has_standard_fields && !column.is_hidden && !column.name.contains("__");
        let of_profile = find(&self.profile).unwrap_or(Permissions::of(if is_usual { "RE" } else { "" }));
        let own = Permissions(of_profile.0 | find(&self.assigned).unwrap_or_default().0);
        let letters = match () {
            _ if own.has("E") => "CRE",
            _ if own.has("R") || on_object.has("F") => "R",
            _ => "",
        };
        Permissions(on_object.0 & Permissions::of(letters).0)
    }
}

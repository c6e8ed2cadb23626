//! What a name in a formula means: a field, perhaps of a parent, or a global such as `$User.Email`.

use bigdecimal::{BigDecimal, Zero};
use wavestep_apex_compiler::known;
use wavestep_apex_compiler::schema::{ColumnKind, Part};
use wavestep_apex_syntax::soql;
use wavestep_vm::{ClassId, Value};

use super::Worker;
use crate::core::exceptions::unsupported;
use crate::database::access;
use crate::database::terms::Term;
use crate::native::Result;
use crate::system::dates::new_datetime;

/// `$System.OriginDateTime`, the start of 1900.
const ORIGIN: i64 = -2_208_988_800_000;

impl Worker<'_, '_, '_> {
    pub(super) fn named(&mut self, row: Value, path: &str) -> Result {
        if let Some((global, rest)) = path.strip_prefix('$').and_then(|path| path.split_once('.')) {
            let missing = || Err(unsupported(&format!("{path} in a formula")));
            return self.global(&global.to_lowercase(), rest, row).transpose().unwrap_or_else(missing);
        } else if self.given.is_null() {
            return self.field(self.row.class(), row, path);
        }
        let pair = self.tables.get(self.given, path)?.as_list();
        let heap = self.tables.call.heap();
        match pair.map(|pair| heap[pair].to_vec()).as_deref() {
            Some(&[record, rest]) if let Some(rest) = heap.text_of(&rest).map(String::from) => {
                self.field(record.class(), record, &rest)
            }
            Some(&[value, _]) => self.give(value),
            _ => Ok(Value::NULL),
        }
    }

    /// The row may be null.
    fn field(&mut self, class: ClassId, row: Value, path: &str) -> Result {
        if let Some((reference, rest)) = path.split_once(':') {
            return self.of_one_kind(class, row, reference, rest);
        }
        let term = Term::new(self.tables, class, None, &soql::Term::field(path))?;
        let value = term.on_row(self.tables, row)?;
        match (self.number(value), self.tables.call.heap().text_of(&value)) {
            (Some(number), _) => {
                self.give(if term.column.kind == ColumnKind::Percent { number / 100 } else { number })
            }
            (_, Some(id)) if term.of == known::ID => self.give(id.get(..15).map(String::from)),
            _ if value.is_null()
                && self.blanks_are_zero
                && [known::DECIMAL, known::INTEGER].iter().any(|&of| term.of == of) =>
            {
                self.give(BigDecimal::zero())
            }
            _ => self.give(value),
        }
    }

    /// `Owner:User.Email` is blank unless the owner is a user.
    fn of_one_kind(&mut self, class: ClassId, row: Value, reference: &str, rest: &str) -> Result {
        let missing = || unsupported(&format!("{reference}:{rest} in a formula"));
        let (object, path) = rest.split_once('.').ok_or_else(missing)?;
        let (object, path) = match object {
            "Queue" => ("Group", path.replace("QueueName", "Name").replace("QueueEmail", "Email")),
            _ => (object, path.into()),
        };
        let key = reference.strip_suffix("__r").map_or(format!("{reference}Id"), |stem| format!("{stem}__c"));
        let key = Term::new(self.tables, class, None, &soql::Term::field(&key))?;
        let (target, id) = (self.class(object)?, key.on_row(self.tables, row)?);
        let parent = self.tables.row(target, id)?;
        self.field(target, parent, &path)
    }

    fn class(&self, object: &str) -> Result<ClassId> {
        self.tables.call.model.record_class(object).ok_or_else(|| unsupported(&format!("the type {object}")))
    }

    /// None for one that wavestep lacks.
    fn global(&mut self, global: &str, path: &str, row: Value) -> Result<Option<Value>> {
        let users = self.class("User")?;
        let user = self.tables.row(users, self.tables.user)?;
        let value = match (global, &path.split('.').collect::<Vec<_>>()[..]) {
            ("user", _) => self.field(users, user, path),
            ("profile" | "userrole", _) => self.field(users, user, &format!("{global}.{path}")),
            ("recordtype", _) => self.named(row, &format!("RecordType.{path}")),
            ("organization", _) => {
                let organization = self.organization()?;
                self.field(organization.class(), organization, path)
            }
            ("system", [name]) if name.eq_ignore_ascii_case("OriginDateTime") => new_datetime(ORIGIN),
            ("label", [.., name])
                if let Some(text) = self.tables.call.model.schema.labels.get(&name.to_lowercase()) =>
            {
                self.give(text.as_str())
            }
            ("permission", [.., name]) => {
                let has_it = access::has_custom_permission(self.tables, name)?;
                self.give(has_it)
            }
            ("setup", [object, field]) => self.setting(object, field, user),
            ("custommetadata", [object, record, field]) => {
                let (class, record) = (self.class(object)?, self.tables.call.new_text(record)?);
                let found = self.row_having(class, "DeveloperName", record)?;
                self.field(class, found, field)
            }
            _ => return Ok(None),
        };
        value.map(Some)
    }

    fn organization(&mut self) -> Result {
        Ok(self.tables.rows(self.class("Organization")?)?.first().copied().unwrap_or(Value::NULL))
    }

    fn row_having(&mut self, class: ClassId, field: &str, value: Value) -> Result {
        let object = self.tables.object(class)?;
        let Some(Part::Column(place)) = object.part(field) else { return Ok(Value::NULL) };
        Ok(self.tables.having(class, &object.columns[place], value)?.first().copied().unwrap_or(Value::NULL))
    }

    /// The user's value, or else the profile's, or else the organization's.
    fn setting(&mut self, object: &str, field: &str, user: Value) -> Result {
        let (class, organization) = (self.class(object)?, self.organization()?);
        for owner in [self.tables.user, self.tables.get(user, "ProfileId")?, self.tables.id(organization)] {
            let row = self.row_having(class, "SetupOwnerId", owner)?;
            let term = Term::new(self.tables, class, None, &soql::Term::field(field))?;
            if !term.on_row(self.tables, row)?.is_null() {
                return self.field(class, row, field);
            }
        }
        self.field(class, Value::NULL, field)
    }
}

//! What a query reads from rows: fields, paths through parents, and functions of those.

use std::cmp::Ordering;
use std::collections::HashSet;

use bigdecimal::BigDecimal;
use wavestep_apex_compiler::schema::{Column, ColumnKind, Object, Part};
use wavestep_apex_compiler::{TypeId, known, number_rank};
use wavestep_apex_syntax::soql;
use wavestep_vm::{ClassId, Fault, Heap, Value};

use super::groups::Rows;
use super::places::{Origin, place_value};
use super::tables::Tables;
use super::{access, formula, periods};
use crate::core::exceptions::unsupported;
use crate::core::operators::order;
use crate::core::{numbers, spelling};
use crate::native::{Give, Result};

/// What an object with no `Name` goes by.
const OTHER_NAMES: [&str; 5] = ["CaseNumber", "ContractNumber", "OrderNumber", "WorkOrderNumber", "Title"];

#[derive(Clone)]
pub struct Term<'a> {
    pub function: Option<String>,
    /// The references to follow first.
    pub parents: Vec<&'a Column>,
    pub column: &'a Column,
    /// The column's name, as rows file it.
    pub key: Value,
    /// The type of the term's values.
    pub of: TypeId,
    /// Its place among what its query groups by.
    pub key_place: Option<usize>,
    /// For `DISTANCE`.
    pub origin: Option<Origin>,
    /// It reads a time on the running user's clock, and not in GMT.
    is_local: bool,
    is_label: bool,
    /// Its row may be of any of several objects.
    is_polymorphic: bool,
}

pub fn malformed(tables: &Tables, message: impl Into<String>) -> Fault {
    tables.call.throw("QueryException", message)
}

/// Equal values have equal keys. Text ignores case, unless it is an Id.
pub fn key_of(tables: &Tables, value: Value, column: &Column) -> Option<String> {
    let heap = tables.call.heap();
    Some(match heap.text_of(&value) {
        _ if value.is_null() => return None,
        Some("") => return None,
        Some(id) if column.kind.holds_id() => id.into(),
        Some(text) => text.to_lowercase(),
        None if let Some(number) = numbers::decimal_of(value, heap) => number.normalized().to_string(),
        None if let Some(number) = value.as_scalar() => number.to_string(),
        None => {
            let mut text = String::new();
            spelling::push_plain(&mut text, value, tables.call.model, heap);
            text
        }
    })
}

/// A formula is worked out whenever it is read.
pub fn column_value(tables: &mut Tables, row: Value, column: &Column) -> Result {
    match &column.formula {
        _ if row.is_null() => Ok(row),
        Some(text) if !column.is_summary => formula::value(tables, text, row, column),
        _ if column.is_compound() => place_value(tables, row, column),
        _ => tables.get(row, &column.name),
    }
}

/// An org may have a field of a standard object that the schema lacks. The project's own objects have no more.
fn no_such(tables: &Tables, object: &Object, name: &str, message: String) -> Fault {
    if object.name.contains("__") || object.name == "Name" {
        malformed(tables, message)
    } else {
        unsupported(&format!("the field {}.{name}", object.name))
    }
}

/// Of one choice or of several.
fn labels(column: &Column, chosen: &str) -> String {
    let label =
        |choice| column.choice_labels.iter().find(|pair| pair.0 == choice).map_or(choice, |pair| &*pair.1);
    chosen.split(';').map(label).collect::<Vec<_>>().join(";")
}

impl<'a> Term<'a> {
    /// The path may start with the object's name or its alias.
    pub fn new(
        tables: &mut Tables<'_, 'a>,
        class: ClassId,
        alias: Option<&str>,
        term: &soql::Term,
    ) -> Result<Self> {
        let (model, mut object) = (tables.call.model, tables.object(class)?);
        let mut names: Vec<&str> =
            if term.path.is_empty() { vec!["Id"] } else { term.path.split('.').collect() };
        let is_own = |first: &str| {
            alias.unwrap_or(&object.name).eq_ignore_ascii_case(first) && object.part(first).is_none()
        };
        names.drain(..usize::from(names.len() > 1 && is_own(names[0])));
        let (last, mut parents) = (names.pop().unwrap_or_default(), Vec::new());
        for name in names {
            let Some(part @ Part::Parent(place)) = object.part(model.without_namespace(name)) else {
                return Err(no_such(
                    tables,
                    object,
                    name,
                    format!("Didn't understand relationship '{name}' in field path."),
                ));
            };
            access::note(tables, object, &object.columns[place]);
            parents.push(&object.columns[place]);
            let parent = model.part_type(object, part);
            object = model
                .object(model.class_of(parent))
                .ok_or_else(|| unsupported(&format!("the type {}", model.type_name(parent))))?;
        }
        let Some(part @ Part::Column(place)) = object.part(model.without_namespace(last)) else {
            return Err(no_such(
                tables,
                object,
                last,
                format!("No such column '{last}' on entity '{}'.", object.name),
            ));
        };
        let column = &object.columns[place];
        access::note(tables, object, column);
        // These two keep a field's name and type, and there is one currency.
        let function =
            term.function.clone().filter(|name| !["tolabel", "convertcurrency"].contains(&name.as_str()));
        let of = match function.as_deref() {
            None | Some("min" | "max") => model.part_type(object, part),
            Some("sum" | "avg") if number_rank(model.part_type(object, part)).is_none() => {
                let function = function.unwrap_or_default().to_uppercase();
                return Err(malformed(
                    tables,
                    format!("field {last} does not support aggregate operator {function}"),
                ));
            }
            Some("sum" | "avg" | "distance") => known::DECIMAL.into(),
            Some("day_only") => known::DATE.into(),
            Some(_) => known::INTEGER.into(),
        };
        let (key, is_local, is_polymorphic) =
            (tables.call.new_text(&column.name)?, term.is_local, object.name == "Name");
        let is_label = term.function.as_deref() == Some("tolabel");
        Ok(Self {
            is_label,
            function,
            parents,
            column,
            key,
            of,
            key_place: None,
            origin: None,
            is_local,
            is_polymorphic,
        })
    }

    pub fn is_aggregate(&self) -> bool {
        self.function.as_deref().is_some_and(|name| soql::AGGREGATES.contains(&name))
    }

    pub fn has_same_path(&self, other: &Self) -> bool {
        let path = |term: &Self| {
            term.parents.iter().copied().chain([term.column]).map(std::ptr::from_ref).collect::<Vec<_>>()
        };
        std::ptr::eq(self.column, other.column) && path(self) == path(other)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.function, self.origin, self.is_local) == (&other.function, other.origin, other.is_local)
            && self.has_same_path(other)
    }

    /// Neither is null. A picklist is in the order of its values.
    pub fn order(&self, a: Value, b: Value, heap: &Heap) -> Ordering {
        if self.of == known::ID {
            return heap.text_of(&a).cmp(&heap.text_of(&b));
        }
        let rank = |value: &Value| {
            let mut choices = self.column.choices.iter();
            choices.position(|choice| Some(choice.as_str()) == heap.text_of(value)).unwrap_or(usize::MAX)
        };
        rank(&a).cmp(&rank(&b)).then_with(|| order(a, b, heap).unwrap_or(a.as_bool().cmp(&b.as_bool())))
    }

    /// The column, on a row of its own object.
    fn on_owner(&self, tables: &mut Tables, row: Value) -> Result {
        match self.origin {
            _ if row.is_null() => Ok(row),
            Some(origin) => origin.distance(tables, row, self.column),
            None if self.is_polymorphic => self.on_any_object(tables, row),
            None if self.column.is_in_file => super::catalog::from_file(tables, row, self.column),
            None if self.column.formula.is_some() || self.column.is_compound() => {
                column_value(tables, row, self.column)
            }
            None => Ok(tables.at(row, self.key)),
        }
    }

    fn on_any_object(&self, tables: &mut Tables, row: Value) -> Result {
        let object = tables.object(row.class())?;
        match (self.column.name.as_str(), object.name.as_str()) {
            ("Type", "Group") if tables.text(row, "Type")?.as_deref() == Some("Queue") => {
                "Queue".give(tables.call)
            }
            ("Type", name) => name.give(tables.call),
            ("Name", _) if object.part("Name").is_none() => {
                let field = OTHER_NAMES.into_iter().find(|name| object.part(name).is_some());
                field.map_or(Ok(Value::NULL), |field| tables.get(row, field))
            }
            _ => Ok(tables.at(row, self.key)),
        }
    }

    pub fn on_row(&self, tables: &mut Tables, mut row: Value) -> Result {
        for column in &self.parents {
            let id = tables.get(row, &column.name)?;
            row = tables.parent(column, id)?;
        }
        let value = self.on_owner(tables, row)?;
        match tables.call.heap().text_of(&value) {
            Some(chosen) if self.is_label => labels(self.column, chosen).give(tables.call),
            _ => Ok(value),
        }
    }

    pub fn on_group(&self, tables: &mut Tables, rows: Rows) -> Result {
        let is_total = self.key_place.is_some_and(|place| rows.is_total_over(place));
        let first = rows.all.first().copied().unwrap_or(Value::NULL);
        match self.function.as_deref() {
            Some("grouping") => Ok(i32::from(is_total).into()),
            _ if is_total => Ok(Value::NULL),
            None | Some("distance") => self.on_row(tables, first),
            Some(function) if self.is_aggregate() => self.aggregate(tables, function, rows.all),
            Some(function) => {
                let value = self.on_row(tables, first)?;
                periods::date_part(tables, function, value, self.is_local)
            }
        }
    }

    fn aggregate(&self, tables: &mut Tables, function: &str, rows: &[Value]) -> Result {
        let mut values = rows.iter().map(|&row| self.on_row(tables, row)).collect::<Result<Vec<_>>>()?;
        values.retain(|value| !value.is_null());
        let heap = tables.call.heap();
        let by_order = |a: &&Value, b: &&Value| self.order(**a, **b, heap);
        let sum = || values.iter().filter_map(|&value| numbers::decimal_of(value, heap)).sum::<BigDecimal>();
        match function {
            "count" => values.len().give(tables.call),
            "count_distinct" => values
                .iter()
                .map(|&each| key_of(tables, each, self.column))
                .collect::<HashSet<_>>()
                .len()
                .give(tables.call),
            _ if values.is_empty() => Ok(Value::NULL),
            "min" => values.iter().min_by(by_order).copied().give(tables.call),
            "max" => values.iter().max_by(by_order).copied().give(tables.call),
            "sum" if self.column.kind == ColumnKind::Integer => {
                values.iter().filter_map(|each| each.as_whole()).sum::<i64>().give(tables.call)
            }
            "sum" => sum().give(tables.call),
            _ => numbers::divide(&sum(), &BigDecimal::from(values.len() as u64)).give(tables.call),
        }
    }
}

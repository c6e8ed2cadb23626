//! Roll-ups. Their values are stored, and a change to a child saves its parent again.

use std::collections::HashSet;

use bigdecimal::{BigDecimal, Zero};
use wavestep_apex_compiler::schema::{Column, ColumnKind, Object, Part};
use wavestep_apex_compiler::{Model, known};
use wavestep_vm::{ClassId, Value};

use super::query;
use super::tables::Tables;
use super::terms::key_of;
use crate::core::conversions::convert;
use crate::native::{Give, Result};
use crate::records::new_record;

/// The standard roll-ups: an object, its field, the function, and the reference that leads back from a child.
const STANDARD: [(&str, &str, &str, &str); 4] = [
    ("Opportunity", "HasOpportunityLineItem", "count(Id)", "OpportunityLineItem.OpportunityId"),
    ("Opportunity", "Amount", "sum(TotalPrice)", "OpportunityLineItem.OpportunityId"),
    ("Opportunity", "TotalOpportunityQuantity", "sum(Quantity)", "OpportunityLineItem.OpportunityId"),
    ("Order", "TotalAmount", "sum(TotalPrice)", "OrderItem.OrderId"),
];

/// Each roll-up of an object, by its place, with a query that binds the parent's Id.
fn summaries(object: &Object) -> impl Iterator<Item = (usize, String)> {
    let declared = object.columns.iter().enumerate().filter(|(_, column)| column.is_summary);
    let standard =
        STANDARD.iter().filter(|(name, ..)| *name == object.name).filter_map(|(_, field, function, key)| {
            let (Part::Column(place), (child, _)) = (object.part(field)?, key.split_once('.')?) else {
                return None;
            };
            Some((place, format!("SELECT {function} FROM {child} WHERE {key} = :Id")))
        });
    declared.filter_map(|(place, column)| Some((place, column.formula.clone()?))).chain(standard)
}

/// The references of an object through which a parent sums it up.
fn summed_references<'a>(model: &Model, child: &'a Object) -> Vec<&'a Column> {
    let is_summed = |reference: &&Column| {
        let parent = reference.targets.first().and_then(|target| model.object(model.record_class(target)?));
        parent.into_iter().flat_map(summaries).any(|(_, query)| {
            let Some((_, rest)) = query.split_once(" FROM ") else { return false };
            let [object, key] =
                [0, 2].map(|place| rest.split(' ').nth(place).and_then(|word| word.rsplit('.').next()));
            let is = |written: Option<&str>, name: &str| {
                written.is_some_and(|word| model.without_namespace(word).eq_ignore_ascii_case(name))
            };
            is(object, &child.name) && is(key, &reference.name)
        })
    };
    child.columns.iter().filter(|column| column.cascades).filter(is_summed).collect()
}

/// The parents whose roll-ups the writes since this place in the log may have changed, by object.
pub fn parents_since(tables: &mut Tables, mark: usize) -> Result<Vec<Value>> {
    let (mut parents, mut seen, mut last) = (Vec::new(), HashSet::new(), (known::NULL, Vec::new()));
    for versions in tables.written_since(mark).collect::<Vec<_>>() {
        let class = versions[1].class();
        if last.0 != class {
            last = (class, summed_references(tables.call.model, tables.object(class)?));
        }
        for (reference, row) in last.1.iter().flat_map(|&reference| versions.map(|row| (reference, row))) {
            let id = tables.get(row, &reference.name)?;
            if seen.insert(key_of(tables, id, reference)) {
                parents.push(tables.parent(reference, id)?);
            }
        }
    }
    parents.retain(|parent| !parent.is_null());
    parents.sort_by_key(|parent| parent.class().0);
    Ok(parents)
}

/// A record with the parent's Id and each roll-up that is out of date. Null if none is.
pub fn changes(tables: &mut Tables, parent: Value) -> Result {
    let (object, row) = (tables.object(parent.class())?, tables.row(parent.class(), tables.id(parent))?);
    let mut changed = Value::NULL;
    if row.is_null() || tables.is_deleted(row)? {
        return Ok(changed);
    }
    for (column, value) in current(tables, object, row)? {
        let stored = tables.get(row, &column.name)?;
        if key_of(tables, stored, column) != key_of(tables, value, column) {
            if changed.is_null() {
                changed = new_record(tables.call, row.class())?.0;
                tables.set(changed, "Id", tables.id(row))?;
            }
            tables.set(changed, &column.name, value)?;
        }
    }
    Ok(changed)
}

/// An opportunity's amount is the user's to set, unless it has products or has just lost the last.
fn current<'a>(tables: &mut Tables, object: &'a Object, row: Value) -> Result<Vec<(&'a Column, Value)>> {
    let (mut values, mut has_products) =
        (Vec::new(), tables.get(row, "HasOpportunityLineItem")?.as_bool() == Some(true));
    for (place, query) in summaries(object) {
        let (column, value) = (&object.columns[place], query::summary(tables, &query, row)?);
        if column.kind == ColumnKind::Boolean {
            let has_any = key_of(tables, value, column).is_some_and(|count| count != "0");
            has_products |= has_any;
            values.push((column, has_any.into()));
        } else if column.is_read_only || has_products {
            values.push((column, typed(tables, object, place, value)?));
        }
    }
    Ok(values)
}

fn typed(tables: &mut Tables, object: &Object, place: usize, value: Value) -> Result {
    convert(tables.call, value, tables.call.model.part_type(object, Part::Column(place)))
}

/// A new row has no children.
pub fn start(tables: &mut Tables, row: Value) -> Result<()> {
    let object = tables.object(row.class())?;
    for (place, query) in summaries(object) {
        let (column, is_total) = (&object.columns[place], !query.starts_with("SELECT m"));
        if is_total && column.is_read_only && column.kind != ColumnKind::Boolean {
            let zero = BigDecimal::zero().give(tables.call)?;
            let zero = typed(tables, object, place, zero)?;
            tables.set(row, &column.name, zero)?;
        }
    }
    Ok(())
}

/// For the rows that a table starts with, before anything has read them. So too for the tables that sum it up:
/// no rollback undoes this, so they must not wait until its rows have changed.
pub fn fill(tables: &mut Tables, class: ClassId) -> Result<()> {
    let object = tables.object(class)?;
    for row in tables.rows(class)? {
        for (column, value) in current(tables, object, row)? {
            tables.set(row, &column.name, value)?;
        }
    }
    if object.rows.is_empty() {
        return Ok(());
    }
    let model = tables.call.model;
    let parents = summed_references(model, object).into_iter().flat_map(|reference| &reference.targets);
    parents.filter_map(|name| model.record_class(name)).try_for_each(|parent| tables.table(parent).map(drop))
}

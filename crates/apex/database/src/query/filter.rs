//! `WHERE` and `HAVING`. A bound value is only ever compared, never read as part of the query.

use std::collections::HashSet;
use std::ops::Range;

use wavestep_apex_compiler::schema::{Column, ColumnKind};
use wavestep_apex_compiler::{known, number_rank};
use wavestep_apex_runtime::call::scalar;
use wavestep_apex_runtime::dates::MILLISECONDS_PER_DAY;
use wavestep_apex_runtime::ids::to_long_id;
use wavestep_apex_runtime::literals::parse_literal;
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::operators::order;
use wavestep_apex_syntax::soql::{Comparison, Condition, Operand};
use wavestep_vm::{ClassId, Value};

use super::binds::bound;
use super::execute::semi_join;
use super::groups::GroupView;
use super::periods;
use super::scope::QueryScope;
use super::terms::ResolvedTerm;
use crate::dml::query_exception;
use crate::storage::tables::{Tables, is_indexed, key_of};

pub enum RowFilter<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    OneOf(ResolvedTerm<'a>, Vec<Value>, HashSet<Option<String>>),
    Ordered(ResolvedTerm<'a>, Comparison, Value),
    Within(ResolvedTerm<'a>, Comparison, Range<i64>),
    /// `LIKE` or `INCLUDES`, with its patterns in lower case.
    Matches(ResolvedTerm<'a>, Comparison, Vec<String>),
}

impl<'a> RowFilter<'a> {
    pub fn new(
        tables: &mut Tables<'_, 'a>,
        scope: &QueryScope<'_, 'a>,
        condition: &Condition,
    ) -> Result<Self> {
        let mut each = |parts: &[Condition]| {
            parts.iter().map(|part| Self::new(tables, scope, part)).collect::<Result<_>>()
        };
        let (term, comparison, operand) = match condition {
            Condition::All(parts) => return each(parts).map(Self::All),
            Condition::Any(parts) => return each(parts).map(Self::Any),
            Condition::Not(inner) => return Ok(Self::Not(Box::new(Self::new(tables, scope, inner)?))),
            Condition::Compare(term, comparison, operand) => {
                (scope.term(tables, term)?, *comparison, operand)
            }
        };
        if let Operand::List(items) = operand
            && items.iter().any(|item| matches!(item, Operand::Relative(..)))
        {
            let each = items.iter().map(|item| Self::compare(tables, scope, term.clone(), comparison, item));
            return each.collect::<Result<_>>().map(Self::Any);
        }
        Self::compare(tables, scope, term, comparison, operand)
    }

    fn compare(
        tables: &mut Tables,
        scope: &QueryScope,
        term: ResolvedTerm<'a>,
        comparison: Comparison,
        operand: &Operand,
    ) -> Result<Self> {
        if let Operand::Relative(name, count) = operand {
            let range = periods::range(tables, name, *count, term.of)?;
            let range =
                range.ok_or_else(|| query_exception(tables.call, format!("unexpected token: '{name}'")))?;
            return Ok(Self::Within(term, comparison, range));
        }
        let values = values(tables, scope, &term, comparison, operand)?;
        Ok(match comparison {
            Comparison::Equal => {
                let keys = values.iter().map(|&value| key_of(tables, value, term.field.column)).collect();
                Self::OneOf(term, values, keys)
            }
            Comparison::Like | Comparison::Includes => {
                let patterns = values
                    .iter()
                    .filter_map(|value| tables.call.heap().text_of(value))
                    .map(str::to_lowercase);
                Self::Matches(term, comparison, patterns.collect())
            }
            _ => Self::Ordered(term, comparison, values.first().copied().unwrap_or(Value::NULL)),
        })
    }

    pub fn holds(&self, tables: &mut Tables, rows: GroupView) -> Result<bool> {
        let mut until = |parts: &[Self], decisive: bool| {
            let mut outcomes = parts.iter().map(|part| part.holds(tables, rows));
            outcomes.find(|outcome| *outcome != Ok(!decisive)).unwrap_or(Ok(!decisive))
        };
        Ok(match self {
            Self::All(parts) => until(parts, false)?,
            Self::Any(parts) => until(parts, true)?,
            Self::Not(inner) => !inner.holds(tables, rows)?,
            Self::OneOf(term, _, keys) => {
                let value = term.on_group(tables, rows)?;
                keys.contains(&key_of(tables, value, term.field.column))
            }
            Self::Ordered(term, comparison, wanted) => {
                let value = term.on_group(tables, rows)?;
                if value.is_null() || wanted.is_null() {
                    return Ok(false);
                }
                let heap = tables.call.heap();
                let found = if term.of == known::ID {
                    Some(heap.text_of(&value).cmp(&heap.text_of(wanted)))
                } else {
                    order(value, *wanted, heap)
                };
                found.is_some_and(|order| satisfies(*comparison, order))
            }
            Self::Within(term, comparison, range) => {
                term.on_group(tables, rows)?.as_scalar().is_some_and(|moment| {
                    satisfies(*comparison, (moment >= range.end).cmp(&(moment < range.start)))
                })
            }
            Self::Matches(term, comparison, patterns) => {
                let value = term.on_group(tables, rows)?;
                let Some(text) = tables.call.heap().text_of(&value).map(str::to_lowercase) else {
                    return Ok(false);
                };
                let includes = |wanted: &String| {
                    wanted.split(';').all(|part| text.split(';').any(|found| found == part))
                };
                patterns.iter().any(|pattern| {
                    if *comparison == Comparison::Like { is_like(&text, pattern) } else { includes(pattern) }
                })
            }
        })
    }

    /// The values that the filter requires a field to be one of.
    pub fn values_of(&self, field: &str) -> Option<&[Value]> {
        match self {
            Self::All(parts) => parts.iter().find_map(|part| part.values_of(field)),
            Self::OneOf(term, values, _) if term.field.column.name == field => Some(values),
            _ => None,
        }
    }

    /// The only rows that could pass, if Ids or references say which.
    pub fn candidates(&self, tables: &mut Tables, class: ClassId) -> Result<Option<Vec<Value>>> {
        let mut rows = Vec::new();
        match self {
            Self::All(parts) => {
                return parts.iter().find_map(|part| part.candidates(tables, class).transpose()).transpose();
            }
            Self::Any(parts) => {
                for part in parts {
                    let Some(found) = part.candidates(tables, class)? else { return Ok(None) };
                    rows.extend(found);
                }
            }
            Self::OneOf(term, ids, keys) if term.function.is_none() => {
                let reference = match (&term.field.parents[..], term.field.column.kind) {
                    ([], ColumnKind::Id) => None,
                    ([], _) => Some(term.field.column),
                    (&[reference], ColumnKind::Id) => Some(reference),
                    _ => return Ok(None),
                };
                if reference.is_some_and(|reference| !is_indexed(reference) || keys.contains(&None)) {
                    return Ok(None);
                }
                for &id in ids {
                    match reference {
                        Some(_) => rows.extend(tables.linked(id, Some(class))?),
                        None => rows.push(tables.row(class, id)?),
                    }
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(by_id(tables, rows)))
    }
}

/// The rows of an object whose reference leads to this Id.
pub fn rows_leading_to(
    tables: &mut Tables,
    class: ClassId,
    reference: &Column,
    id: Value,
) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for row in if is_indexed(reference) { tables.linked(id, Some(class))? } else { tables.rows(class)? } {
        let parent = tables.get(row, &reference.name)?;
        if tables.call.heap().equal(parent, id) {
            rows.push(row);
        }
    }
    Ok(by_id(tables, rows))
}

/// Sorts rows by Id and drops repeats, so that their order does not depend on the index.
fn by_id(tables: &Tables, mut rows: Vec<Value>) -> Vec<Value> {
    rows.retain(|row| !row.is_null());
    rows.sort_by_cached_key(|&row| tables.call.heap().text_of(&tables.id(row)).map(String::from));
    rows.dedup_by(|a, b| a.is_identical(*b));
    rows
}

fn satisfies(comparison: Comparison, order: std::cmp::Ordering) -> bool {
    match comparison {
        Comparison::Less => order.is_lt(),
        Comparison::AtMost => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::AtLeast => order.is_ge(),
        _ => order.is_eq(),
    }
}

/// SOQL's `LIKE`. It backtracks only to the latest `%`, so its time is at most the product of the lengths.
pub fn is_like(text: &str, pattern: &str) -> bool {
    let mut text = text.chars();
    let mut pattern = pattern.chars();
    let mut retry = None;
    loop {
        let fits = match pattern.next() {
            Some('%') => {
                retry = Some((text.clone(), pattern.clone()));
                true
            }
            Some('\\') if pattern.as_str().starts_with(['%', '_']) => pattern.next() == text.next(),
            Some(wanted) => text.next().is_some_and(|found| wanted == '_' || wanted == found),
            None if text.as_str().is_empty() => return true,
            None => false,
        };
        if !fits {
            let Some((later, rest)) = retry.as_mut().filter(|(later, _)| !later.as_str().is_empty()) else {
                return false;
            };
            later.next();
            text = later.clone();
            pattern = rest.clone();
        }
    }
}

/// The values of an operand, each converted to the term's type.
fn values(
    tables: &mut Tables,
    scope: &QueryScope,
    term: &ResolvedTerm,
    comparison: Comparison,
    operand: &Operand,
) -> Result<Vec<Value>> {
    let name = &term.field.column.name;
    let kind = tables.call.model.type_name(term.of).to_lowercase();
    let is_text = term.of == known::STRING || term.of == known::ID;
    let wrong_type = |tables: &Tables| {
        let quotes = if is_text { "be" } else { "not be" };
        query_exception(
            tables.call,
            format!(
                "value of filter criterion for field '{name}' must be of type {kind} and should {quotes} enclosed in quotes"
            ),
        )
    };
    let given = match operand {
        Operand::Null => vec![Value::NULL],
        Operand::Boolean(truth) if term.of == known::BOOLEAN => vec![(*truth).into()],
        Operand::Text(text) if term.of == known::ID && !text.is_empty() && to_long_id(text).is_none() => {
            return Err(query_exception(tables.call, format!("invalid ID field: {text}")));
        }
        Operand::Text(text) if is_text && comparison == Comparison::Like => vec![tables.call.new_text(text)?],
        Operand::Text(text) if is_text => {
            vec![tables.call.new_text(&text.replace("\\%", "%").replace("\\_", "_"))?]
        }
        // A roll-up's filter comes from metadata, which does not tell text from a number or a Boolean.
        Operand::Literal(text) if is_text && tables.depth > 0 => vec![tables.call.new_text(text)?],
        Operand::Boolean(truth) if is_text && tables.depth > 0 => {
            vec![truth.to_string().into_value(tables.call)?]
        }
        Operand::Literal(text) if !is_text => {
            let of = if number_rank(term.of).is_some() { known::DECIMAL.into() } else { term.of };
            vec![parse_literal(tables.call, text, of)?.ok_or_else(|| wrong_type(tables))?]
        }
        Operand::List(items) => {
            let each = items.iter().map(|item| values(tables, scope, term, comparison, item));
            return Ok(each.collect::<Result<Vec<_>>>()?.concat());
        }
        Operand::Query(inner) => semi_join(tables, inner, scope.binds)?,
        Operand::Bind(name) => {
            let bound = bound(tables, scope.binds, name)?;
            let heap = tables.call.heap();
            match (bound.as_list(), bound.as_map()) {
                (Some(list), _) => heap[list].to_vec(),
                (_, Some(set)) if tables.object(bound.class()).is_err() => heap[set].keys(),
                _ => vec![bound],
            }
        }
        _ => return Err(wrong_type(tables)),
    };
    given.into_iter().map(|value| suited(tables, term, value)).collect()
}

fn suited(tables: &mut Tables, term: &ResolvedTerm, value: Value) -> Result {
    match (tables.call.model.class_of(term.of), value.class(), value.as_scalar()) {
        (known::BOOLEAN, known::NULL, _) => Ok(false.into()),
        (known::ID, ..) if let Some(id) = tables.call.heap().text_of(&value).and_then(to_long_id) => {
            id.into_value(tables.call)
        }
        (_, class, _) if tables.object(class).is_ok() => Ok(tables.id(value)),
        (known::DATETIME, known::DATE, Some(day)) => scalar(known::DATETIME, day * MILLISECONDS_PER_DAY),
        (known::DATE, known::DATETIME, Some(at)) => scalar(known::DATE, at.div_euclid(MILLISECONDS_PER_DAY)),
        _ => Ok(value),
    }
}

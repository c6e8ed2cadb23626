//! What the names in a query mean.

use wavestep_apex_runtime::native::Result;
use wavestep_apex_syntax::soql;
use wavestep_vm::{ClassId, Value};

use super::distance::DistanceFrom;
use super::terms::ResolvedTerm;
use crate::dml::query_exception;
use crate::storage::tables::Tables;

pub struct QueryScope<'q, 'a> {
    pub class: ClassId,
    pub alias: Option<&'q str>,
    /// A map from the binds' names, in any case, to their values.
    pub binds: Value,
    /// The terms of `GROUP BY`.
    pub keys: Vec<ResolvedTerm<'a>>,
}

impl<'a> QueryScope<'_, 'a> {
    pub fn term(&self, tables: &mut Tables<'_, 'a>, written: &soql::Term) -> Result<ResolvedTerm<'a>> {
        let mut term = ResolvedTerm::new(tables, self.class, self.alias, written)?;
        let is_grouping = term.function.as_deref() == Some("grouping");
        let is_it = |key: &ResolvedTerm| {
            if is_grouping { key.field.is_same(&term.field) } else { key.is_same(&term) }
        };
        term.group_index = self.keys.iter().position(is_it);
        if is_grouping && term.group_index.is_none() {
            return Err(query_exception(tables.call, format!("Field must be grouped: {}", written.path)));
        }
        if !written.arguments.is_empty() {
            term.origin = Some(DistanceFrom::new(tables, self.binds, term.field.column, &written.arguments)?);
        }
        Ok(term)
    }
}

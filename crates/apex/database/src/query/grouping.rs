//! `GROUP BY`, `HAVING` and `ORDER BY`.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use wavestep_apex_runtime::native::Result;
use wavestep_apex_syntax::soql::Subtotals;
use wavestep_vm::Value;

use super::groups::{Group, GroupView, has_bit};
use super::plan::QueryPlan;
use crate::storage::tables::{Tables, key_of};

impl QueryPlan<'_, '_> {
    /// Each key's values come in the order that they are first met, and a subtotal follows what it adds up.
    pub fn grouped(&self, tables: &mut Tables, rows: &[Value]) -> Result<Vec<Group>> {
        let keys = &self.scope.keys;
        let every = || (1u8 << keys.len()) - 1;
        let levels: Vec<u8> = match self.query.subtotals {
            None => vec![0],
            Some(Subtotals::Rollup) => (0..=keys.len()).map(|kept| every() >> kept << kept).collect(),
            Some(Subtotals::Cube) => (0..=every()).collect(),
        };
        let mut ranks = vec![HashMap::new(); keys.len()];
        let mut groups = BTreeMap::new();
        if keys.is_empty() {
            groups.insert(Vec::new(), Group { rows: Vec::new(), totalled: 0 });
        }
        for &row in rows {
            let mut own = Vec::new();
            for (term, ranks) in keys.iter().zip(&mut ranks) {
                let value = term.on_group(tables, GroupView::of(&[row]))?;
                let next = ranks.len();
                own.push(*ranks.entry(key_of(tables, value, term.field.column)).or_insert(next));
            }
            for &totalled in &levels {
                let rank = |key: usize| if has_bit(totalled, key) { usize::MAX } else { own[key] };
                let group = groups.entry((0..keys.len()).map(rank).collect());
                group.or_insert(Group { rows: Vec::new(), totalled }).rows.push(row);
            }
        }
        let mut kept = Vec::new();
        for group in groups.into_values() {
            if self.having.as_ref().map_or(Ok(true), |having| having.holds(tables, group.view()))? {
                kept.push(group);
            }
        }
        Ok(kept)
    }

    pub fn sorted(&self, tables: &mut Tables, groups: Vec<Group>) -> Result<Vec<Group>> {
        if self.order.is_empty() {
            return Ok(groups);
        }
        let mut keyed = Vec::new();
        for group in groups {
            let values = self.order.iter().map(|term| term.on_group(tables, group.view()));
            keyed.push((values.collect::<Result<Vec<_>>>()?, group));
        }
        let compare = |index: usize, a: Value, b: Value| {
            let way = &self.query.order[index];
            if a.is_null() || b.is_null() {
                return (a.is_null() == way.nulls_last).cmp(&(b.is_null() == way.nulls_last));
            }
            let order = self.order[index].order(a, b, tables.call.heap());
            if way.is_descending { order.reverse() } else { order }
        };
        keyed.sort_by(|(a, _), (b, _)| {
            let mut orders = (0..a.len()).map(|index| compare(index, a[index], b[index]));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        Ok(keyed.into_iter().map(|(_, group)| group).collect())
    }
}

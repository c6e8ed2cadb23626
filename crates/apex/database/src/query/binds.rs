//! The values that a query binds with `:name`.

use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::numbers;
use wavestep_apex_syntax::soql::Operand;
use wavestep_vm::Value;

use crate::dml::query_exception;
use crate::storage::tables::Tables;

/// The name may go on through the fields of records and instances.
pub fn bound(tables: &Tables, binds: Value, path: &str) -> Result {
    let member = |owner, name: &str| member(tables, owner, name);
    let found = member(binds, path).or_else(|| path.split('.').try_fold(binds, member));
    found.ok_or_else(|| query_exception(tables.call, format!("Variable does not exist: {path}")))
}

/// Reads a member of an instance, a record or a map with names as its keys.
pub fn member(tables: &Tables, owner: Value, name: &str) -> Option<Value> {
    let model = tables.call.model;
    let heap = tables.call.heap();
    if let Some(fields) = owner.fields() {
        let slots = &model[owner.class()].slots;
        return Some(heap[fields][slots.iter().rposition(|slot| slot.name.eq_ignore_ascii_case(name))?]);
    }
    let is_it =
        |(key, _): &(Value, Value)| heap.text_of(key).is_some_and(|key| key.eq_ignore_ascii_case(name));
    let unset = || model.object(owner.class())?.part(name).map(|_| Value::NULL);
    tables.entries(owner).into_iter().find(is_it).map(|(_, value)| value).or_else(unset)
}

/// The value of a `LIMIT` or an `OFFSET`.
pub fn count(tables: &Tables, binds: Value, operand: Option<&Operand>) -> Result<Option<usize>> {
    let number = match operand {
        None => return Ok(None),
        Some(Operand::Literal(digits)) => digits.parse().ok(),
        Some(Operand::Bind(name)) => numbers::long_of(bound(tables, binds, name)?, tables.call.heap()),
        Some(_) => None,
    };
    let count = number.and_then(|number| usize::try_from(number).ok());
    count.map(Some).ok_or_else(|| query_exception(tables.call, "Limit must be a non-negative value"))
}

//! A copy of the database that no program holds, so that a debugger's query runs on the evaluator that the
//! program's do. Invariant: nothing here runs Apex.

use bigdecimal::BigDecimal;
use wavestep_apex_compiler::{Model, known};
use wavestep_apex_runtime::call::{NativeCall, scalar};
use wavestep_apex_runtime::dates::{MILLISECONDS_PER_DAY, zones};
use wavestep_apex_runtime::exceptions::null_pointer;
use wavestep_apex_runtime::formatting::symbol;
use wavestep_apex_runtime::literals::parse_literal;
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::transaction::Transaction;
use wavestep_model::Value as Plain;
use wavestep_vm::{ClassId, Context, Fault, Kind, Value};

use crate::open::open;
use crate::query::{run, search};
use crate::storage::tables::{StorageState, Tables};

/// A value outside any heap.
#[derive(Clone, Debug)]
pub enum DetachedValue {
    /// A value that is not an object.
    Plain(Plain),
    List(Vec<DetachedValue>),
    /// A record or an instance, with the name of its object or class.
    Record(String, DetachedFields),
}

pub type DetachedFields = Vec<(String, DetachedValue)>;

pub struct Replica<'a> {
    model: &'a Model,
    context: Context,
    transaction: Transaction,
    store: Value,
}

impl<'a> Replica<'a> {
    /// Makes a `Store` as if it were first opened at `began`, and then sets the given fields of it.
    pub fn new(model: &'a Model, is_test: bool, began: i64, given: &DetachedFields) -> Result<Self> {
        let context = Context::scratch().map_err(|error| Fault::new(error.to_string()))?;
        let mut transaction = Transaction::begin(is_test);
        transaction.state::<StorageState>().is_replica = true;
        let mut replica = Self { model, context, transaction, store: Value::NULL };
        replica.store = replica.call(|call| new_store(call, began))?;
        replica.work(|tables| {
            for (name, data) in given {
                let value = import(tables, data)?;
                tables.set_store_field(name, value)?;
            }
            Ok(())
        })?;
        Ok(replica)
    }

    fn call<T>(&mut self, work: impl FnOnce(&mut NativeCall) -> Result<T>) -> Result<T> {
        let Self { model, context, transaction, store } = self;
        work(&mut NativeCall { arguments: &[*store], context, model, transaction })
    }

    fn work<T>(&mut self, work: impl FnOnce(&mut Tables) -> Result<T>) -> Result<T> {
        self.call(|call| work(&mut open(call)?))
    }

    /// The objects whose tables have been read or given.
    pub fn tables(&mut self) -> Result<Vec<String>> {
        self.work(|tables| {
            let all = tables.entries(tables.store_field("tables")?);
            Ok(all.into_iter().map(|(token, _)| symbol(token, tables.call.model)).collect())
        })
    }

    /// Replaces all of an object's rows.
    pub fn replace(&mut self, object: &str, rows: impl Iterator<Item = DetachedFields>) -> Result<()> {
        self.work(|tables| {
            let class = tables.call.model.record_class(object).ok_or_else(null_pointer)?;
            let empty = new_map(tables.call, known::MAP);
            tables.put_at(tables.store_field("tables")?, scalar(known::SOBJECT_TYPE, class.0.into())?, empty);
            for fields in rows {
                let row = import_fields(tables, class, &fields)?;
                tables.write(row)?;
            }
            Ok(())
        })
    }

    /// Runs SOQL. If `fixed` is given, it runs SOSL with those Ids as the test's fixed search results.
    pub fn ask(
        &mut self,
        text: &str,
        binds: &DetachedFields,
        fixed: Option<&[DetachedValue]>,
    ) -> Result<DetachedValue> {
        self.work(|tables| {
            let binds = import_fields(tables, known::MAP, binds)?;
            let answer = match fixed {
                None => run::select(tables, text, binds)?,
                Some(ids) => {
                    let ids = ids.iter().map(|id| import(tables, id)).collect::<Result<Vec<_>>>()?;
                    search::run(tables, text, binds, &ids)?
                }
            };
            Ok(export(tables, answer))
        })
    }

    /// The running user's date.
    pub fn today(&mut self) -> Result<DetachedValue> {
        self.work(|tables| {
            let day = tables.today()?;
            Ok(export(tables, scalar(known::DATE, day)?))
        })
    }
}

fn new_map(call: &mut NativeCall, class: ClassId) -> Value {
    call.context.new_tagged_map(call.model.tag(class.into()))
}

/// Makes a `Store` as the initialisers in `Store.cls` would.
fn new_store(call: &mut NativeCall, now: i64) -> Result {
    let model = call.model;
    let class = call.class("Database.Store");
    let zone = zones::named("America/Los_Angeles");
    let store = call.new_instance(class);
    let today = zone.clock(now).div_euclid(MILLISECONDS_PER_DAY);
    for slot in &model[class].slots {
        let value = match (slot.name.as_str(), model.class_of(slot.declared)) {
            ("now", _) => scalar(known::DATETIME, now)?,
            ("today", _) => scalar(known::DATE, today)?,
            ("midnight", _) => scalar(known::DATETIME, zone.when_clocks_show(today * MILLISECONDS_PER_DAY))?,
            (_, known::MAP | known::SET) => call.context.new_tagged_map(model.tag(slot.declared)),
            (_, known::LIST) => call.new_list(known::OBJECT, [(); 0])?,
            _ => continue,
        };
        call.set_field(store, &slot.name, value)?;
    }
    Ok(store)
}

fn import_fields(tables: &mut Tables, class: ClassId, fields: &DetachedFields) -> Result {
    let made = new_map(tables.call, class);
    for (name, data) in fields {
        let value = import(tables, data)?;
        tables.set(made, name, value)?;
    }
    Ok(made)
}

fn import(tables: &mut Tables, data: &DetachedValue) -> Result {
    let unusable = |what: &str| Fault::new(format!("a query cannot use {what}"));
    match data {
        DetachedValue::List(items) => {
            let items = items.iter().map(|item| import(tables, item)).collect::<Result<Vec<_>>>()?;
            tables.call.new_list(known::OBJECT, items)
        }
        DetachedValue::Record(_, fields) => import_fields(tables, known::MAP, fields),
        DetachedValue::Plain(Plain::Null) => Ok(Value::NULL),
        &DetachedValue::Plain(Plain::Bool(truth)) => Ok(truth.into()),
        &DetachedValue::Plain(Plain::Int(number)) => Ok(number.into()),
        &DetachedValue::Plain(Plain::Long(number)) => Ok(number.into()),
        &DetachedValue::Plain(Plain::Double(number)) => Ok(number.into()),
        DetachedValue::Plain(Plain::Text(text)) => tables.call.new_text(text),
        DetachedValue::Plain(Plain::Decimal(digits)) => {
            digits.parse::<BigDecimal>().map_err(|_| unusable(digits))?.into_value(tables.call)
        }
        DetachedValue::Plain(Plain::Symbol(text)) => {
            let class = match (text.contains('-'), text.contains(':')) {
                (true, true) => known::DATETIME,
                (true, false) => known::DATE,
                (false, _) => known::TIME,
            };
            parse_literal(tables.call, text, class.into())?.ok_or_else(|| unusable(text))
        }
        DetachedValue::Plain(_) => Err(unusable("a value that is unknown")),
    }
}

fn export(tables: &Tables, value: Value) -> DetachedValue {
    let model = tables.call.model;
    let heap = tables.call.heap();
    let class = &model[value.class()];
    DetachedValue::Plain(match value.kind() {
        _ if let Some(list) = value.as_list() => {
            return DetachedValue::List(heap[list].iter().map(|&item| export(tables, item)).collect());
        }
        _ if let Some(fields) = value.fields() => {
            let named = class
                .slots
                .iter()
                .zip(&heap[fields])
                .map(|(slot, &item)| (slot.name.clone(), export(tables, item)));
            return DetachedValue::Record(class.full_name.clone(), named.collect());
        }
        Kind::Map => {
            let field = |(key, item)| (heap.text_of(&key).unwrap_or_default().into(), export(tables, item));
            return DetachedValue::Record(
                class.full_name.clone(),
                tables.entries(value).into_iter().map(field).collect(),
            );
        }
        Kind::Scalar => Plain::Symbol(symbol(value, model).into()),
        _ if let Some(text) = heap.text_of(&value) => Plain::Text(text.into()),
        _ if let Some(digits) = heap.digits_of(&value) => Plain::Decimal(digits.into()),
        _ if let Some(number) = value.as_int() => Plain::Int(number),
        _ if let Some(number) = value.as_whole() => Plain::Long(number),
        _ if let Some(number) = value.as_number() => Plain::Double(number),
        _ => value.as_bool().map_or(Plain::Null, Plain::Bool),
    })
}

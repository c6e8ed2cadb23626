//! Answers a debugger's queries as of its cursor, from the recording alone. The tables that a query reads are
//! copied into a [`Replica`], where the library's own evaluator runs it.

mod context;
mod org;
mod parts;

use std::collections::HashMap;

use wavestep_apex_compiler::schema::{ColumnKind, ObjectPart};
use wavestep_apex_compiler::{Model, known};
use wavestep_apex_database::{DetachedFields, DetachedValue, Replica};
use wavestep_engine::{Error, EvaluationContext, LanguageEvaluator, Result};
use wavestep_expressions::{Fault, Reader, Reads};
use wavestep_model::{Cell, Moment, ObjectId, Shape, TypeId, Value};
use wavestep_trace::Replay;

use self::context::ProjectContext;
pub use self::context::{WithContext, declare_answer_types};
use self::parts::Bind;

/// How deeply queries may be bound inside queries.
const DEEPEST: usize = 8;

#[derive(Default)]
pub struct Queries {
    /// Read at the first query.
    project: Option<(ProjectContext, Model)>,
}

impl LanguageEvaluator for Queries {
    fn has_parts_in(&self, expression: &str) -> bool {
        parts::first_part(expression).is_some()
    }

    fn rewrite(&mut self, expression: &str, evaluation: &mut EvaluationContext) -> Result<String> {
        let (context, model) = match &mut self.project {
            Some(project) => project,
            unread => unread.insert(read_project(&evaluation.reader.replay.trace().header().context)?),
        };
        QueryRewriter { context, model, evaluation, depth: 0 }.rewrite(expression)
    }

    fn original_of(&self, copy: ObjectId, replay: &mut Replay) -> Result<Option<ObjectId>> {
        match org::original_of(&mut Reader::new(replay, &mut Reads::default()), copy) {
            Err(Error::Fault(Fault::Unknown)) => Ok(None),
            found => found,
        }
    }
}

fn read_project(context: &str) -> Result<(ProjectContext, Model)> {
    let unusable = |cause: String| Error::Refused(format!("the recording's schema cannot be read: {cause}"));
    let mut context: ProjectContext =
        serde_json::from_str(context).map_err(|cause| unusable(cause.to_string()))?;
    let model = crate::build::library_model(context.take_schema(), &context.namespace).map_err(unusable)?;
    Ok((context, model))
}

struct QueryRewriter<'a, 's> {
    context: &'a ProjectContext,
    model: &'a Model,
    evaluation: &'a mut EvaluationContext<'s>,
    depth: usize,
}

/// The rows that were read from the recording, by their Ids.
type StoredRows = HashMap<Value, org::RecordedRow>;

impl<'a> QueryRewriter<'a, '_> {
    fn rewrite(&mut self, mut text: &str) -> Result<String> {
        let mut rewritten = String::new();
        while let Some(part) = parts::first_part(text) {
            let (query, binds) = match part.argument {
                None => parts::inline(&text[part.whole.clone()]).map_err(Error::Refused)?,
                Some(argument) => match self.value(&text[argument])? {
                    Value::Text(query) => (query.to_string(), parts::named_binds(&query)),
                    _ => return Err(Error::Refused("a query must be a String".into())),
                },
            };
            let binds = binds.into_iter().map(|(name, bind)| Ok((name, self.bind(bind)?)));
            let binds = binds.collect::<Result<_>>()?;
            let (mut answer, stored) = self.ask(&query, &binds)?;
            rewritten += &text[..part.whole.start];
            text = &text[part.whole.end..];
            if parts::reads_field(text) {
                answer = only_row(answer)?;
            }
            let value = self.lend(answer, &stored)?;
            rewritten += &self.evaluation.name(value);
        }
        Ok(rewritten + text)
    }

    fn value(&mut self, text: &str) -> Result<Value> {
        if self.depth == DEEPEST {
            return Err(Error::Refused(format!("queries are bound more than {DEEPEST} deep")));
        }
        self.depth += 1;
        let text = self.rewrite(text)?;
        self.depth -= 1;
        let value = self.evaluation.evaluate(&text)?.value;
        Ok(self.evaluation.reader.plain(value)?)
    }

    /// It knows the few calls that binds mostly make, beyond the engine's own.
    fn bind(&mut self, bind: Bind) -> Result<DetachedValue> {
        let text = match bind {
            Bind::Value(text) => text,
            Bind::Items(items) => {
                return items
                    .into_iter()
                    .map(|item| self.bind(Bind::Value(item)))
                    .collect::<Result<_>>()
                    .map(DetachedValue::List);
            }
        };
        let lower = text.to_ascii_lowercase();
        let receiver = |call| lower.strip_suffix(call).map(|rest: &str| &text[..rest.len()]);
        let (text, takes_keys) = match (lower.as_str(), receiver(".keyset()"), receiver(".values()")) {
            ("userinfo.getuserid()", ..) => {
                return org::user(&mut self.evaluation.reader).map(DetachedValue::Plain);
            }
            ("date.today()" | "system.today()", ..) => {
                return self.on_replica(Replica::today).map(|(day, _)| day);
            }
            (_, _, Some(map)) => (map, false),
            (_, map, None) => (map.unwrap_or(&text), true),
        };
        let value = self.value(text)?;
        org::bound(&mut self.evaluation.reader, value, takes_keys)
    }

    fn ask(&mut self, query: &str, binds: &DetachedFields) -> Result<(DetachedValue, StoredRows)> {
        let is_search = parts::starts_with_word(query, "find");
        let fixed = is_search.then(|| org::fixed_results(&mut self.evaluation.reader)).transpose()?;
        self.on_replica(|replica| replica.ask(query, binds, fixed.as_deref()))
    }

    /// Only running a query shows which tables it reads. So it runs again until it has had each as recorded.
    fn on_replica(
        &mut self,
        ask: impl Fn(&mut Replica<'a>) -> std::result::Result<DetachedValue, wavestep_vm::Fault>,
    ) -> Result<(DetachedValue, StoredRows)> {
        let reader = &mut self.evaluation.reader;
        let ProjectContext { is_test, began, .. } = self.context;
        let query_error = |fault| query_error(fault, self.model);
        let settings = org::settings(reader)?;
        let mut recorded = Vec::<(String, Vec<org::RecordedRow>)>::new();
        loop {
            let mut replica = Replica::new(self.model, *is_test, *began, &settings).map_err(query_error)?;
            for (object, rows) in &recorded {
                replica.replace(object, rows.iter().map(plain_fields)).map_err(query_error)?;
            }
            let answer = ask(&mut replica);
            let given = recorded.len();
            for object in replica.tables().map_err(query_error)? {
                if !recorded.iter().any(|(known, _)| *known == object) {
                    recorded.extend(org::table(reader, &object)?.map(|rows| (object, rows)));
                }
            }
            if recorded.len() == given {
                let id =
                    |row: &org::RecordedRow| Some(row.iter().find(|(name, _)| name == "Id")?.1.value.clone());
                let rows = recorded.into_iter().flat_map(|(_, rows)| rows);
                return Ok((
                    answer.map_err(query_error)?,
                    rows.filter_map(|row| Some((id(&row)?, row))).collect(),
                ));
            }
        }
    }

    /// Puts an answer where the debugger reads it as it does the run's own objects.
    fn lend(&mut self, data: DetachedValue, stored: &StoredRows) -> Result<Value> {
        let computed = |value| Cell { value, written: Moment(0) };
        let mut cells = Vec::new();
        let type_id = match data {
            DetachedValue::Plain(value) => return Ok(value),
            DetachedValue::List(items) => {
                for item in items {
                    cells.push(computed(self.lend(item, stored)?));
                }
                self.type_named(context::LIST, Shape::List)?
            }
            DetachedValue::Record(name, fields) => {
                let id = fields.iter().find_map(|field| match field {
                    (key, DetachedValue::Plain(id)) if key == "Id" && name != "AggregateResult" => Some(id),
                    _ => None,
                });
                let row = id.and_then(|id| stored.get(id));
                for (field, data) in fields {
                    let own = row.and_then(|row| row.iter().find(|(known, _)| *known == field));
                    let cell = match (own, self.lend(data, stored)?) {
                        (Some((_, cell)), value) if cell.value == value || self.is_blob(&name, &field) => {
                            cell.clone()
                        }
                        (_, value) => computed(value),
                    };
                    cells.extend([computed(Value::Text(field.into())), cell]);
                }
                self.type_named(&name, Shape::OpenRecord)?
            }
        };
        Ok(Value::Object(self.evaluation.reader.replay.add_temporary(type_id, cells)))
    }

    fn is_blob(&self, object: &str, field: &str) -> bool {
        let object = self.model.record_class(object).and_then(|class| self.model.object(class));
        object.is_some_and(|object| {
            matches!(object.part(field), Some(ObjectPart::Column(index)) if object.columns[index].kind == ColumnKind::Base64)
        })
    }

    fn type_named(&self, name: &str, shape: Shape) -> Result<TypeId> {
        let catalog = self.evaluation.reader.replay.catalog();
        let found = catalog.type_ids().find(|&id| catalog[id].shape == shape && catalog[id].name == name);
        found.ok_or_else(|| Error::Refused(format!("the recording does not declare the type {name}")))
    }
}

/// No query can test a Blob, so the replica needs none.
fn plain_fields(row: &org::RecordedRow) -> DetachedFields {
    let plain = row.iter().filter(|(_, cell)| !matches!(cell.value, Value::Object(_)));
    plain.map(|(name, cell)| (name.clone(), DetachedValue::Plain(cell.value.clone()))).collect()
}

fn only_row(answer: DetachedValue) -> Result<DetachedValue> {
    let DetachedValue::List(mut rows) = answer else { return Ok(answer) };
    match (rows.len(), rows.pop()) {
        (1, Some(row)) => Ok(row),
        (count, _) => {
            Err(Error::Refused(format!("a field can be read from one row, and the query has {count}")))
        }
    }
}

fn query_error(fault: wavestep_vm::Fault, model: &Model) -> Error {
    Error::Refused(match fault {
        // After this fault the engine asks the live program, if the cursor is there.
        wavestep_vm::Fault::Error { class: Some(known::NOT_RECORDED), message, .. } => {
            return Fault::Name(message).into();
        }
        wavestep_vm::Fault::Error { class: Some(class), message, .. } if class != known::UNSUPPORTED => {
            format!("{}: {message}", model[class].full_name)
        }
        wavestep_vm::Fault::Error { message, .. } => message,
        _ => "the query did not finish".into(),
    })
}

#[cfg(test)]
mod tests {
    use wavestep_apex_compiler::schema::Sharing;

    use super::*;

    #[test]
    fn a_query_in_user_mode_asks_for_the_shares() {
        let mut schema = crate::schema::load(&crate::Project::default()).unwrap();
        schema.objects.find("Account").unwrap().sharing = Sharing::Private;
        let model = crate::build::library_model(schema, "").unwrap();
        let fields = |pairs: &[(&str, &str)]| -> DetachedFields {
            pairs
                .iter()
                .map(|&(name, text)| (name.into(), DetachedValue::Plain(Value::Text(text.into()))))
                .collect()
        };
        let user = "005WS0000000001YAA";
        let standard_profile = "00e000000000002AAA";
        let mut replica = Replica::new(&model, true, 0, &fields(&[("user", user)])).unwrap();
        replica
            .replace("User", [fields(&[("Id", user), ("ProfileId", standard_profile)])].into_iter())
            .unwrap();
        replica.replace("Account", [fields(&[("Id", "001WS0000000002YAA")])].into_iter()).unwrap();
        replica.ask("SELECT Id FROM Account WITH USER_MODE", &DetachedFields::new(), None).unwrap();
        assert!(replica.tables().unwrap().contains(&"AccountShare".into()));
    }
}

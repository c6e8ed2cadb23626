//! Matches a recording's types and symbols with those of the program that is compiled again.

use std::collections::HashMap;
use std::sync::Arc;

use wavestep_apex_compiler::{Model, TypeId, known};
use wavestep_apex_runtime::records::{ORIGIN_MARKS, UNTOLD_ORIGIN};
use wavestep_apex_runtime::{Describer, symbols};
use wavestep_expressions::{Fault, Reader};
use wavestep_model::{Catalog, Shape, Type};
use wavestep_vm::rerun::{Expected, Part, Recorded};
use wavestep_vm::{ClassId, Describe, Kind, Tag, Value};

use super::context::ANY_COLLECTION;

pub struct Values {
    model: Arc<Model>,
    pub describer: Describer,
    /// By name, the enums that have a constant of that name.
    enums: HashMap<String, Vec<ClassId>>,
    /// Whether the recording tells where records came from, and the identities of tokens.
    is_whole: bool,
}

fn untold(what: String) -> Fault {
    Fault::Untold(what.into())
}

impl Values {
    pub fn new(model: Arc<Model>, is_whole: bool) -> Self {
        let mut enums = HashMap::<String, Vec<ClassId>>::new();
        for class in model.class_ids() {
            for constant in &model[class].constants {
                enums.entry(constant.clone()).or_default().push(class);
            }
        }
        Self { describer: Describer(model.clone()), model, enums, is_whole }
    }

    pub fn is_one_constant(&self, name: &str) -> bool {
        self.enums.get(name).is_some_and(|enums| enums.len() == 1) && self.model.record_class(name).is_none()
    }

    pub fn layout(&self, recorded: &Type) -> Result<Tag, Fault> {
        let model = &self.model;
        let unmatched = || {
            untold(format!("this version of wavestep has no type that is the recording's {}", recorded.name))
        };
        if recorded.shape == Shape::OpenRecord {
            let class = model.record_class(&recorded.name).ok_or_else(unmatched)?;
            let marked =
                ORIGIN_MARKS.iter().position(|mark| recorded.supertypes.iter().any(|name| name == mark));
            let unmarked = if self.is_whole { class.0 } else { UNTOLD_ORIGIN };
            return Ok(Tag { class, variant: marked.map_or(unmarked, |origin| origin as u16) });
        }
        // The VM's own lists have no type.
        if recorded.name == "list" && recorded.shape == Shape::List {
            return Ok(Tag::default());
        }
        let named = model.recorded_type(&recorded.name).ok_or_else(unmatched)?;
        // These are named as the map or the set that they extend.
        let classes = [model.class_of(named), known::KEY_SET, known::NAME_SET, known::NAME_MAP];
        let is_it = |tag: &Tag| {
            let own = self.describer.type_of(*tag);
            let is_collection = matches!(own.shape, Shape::Map | Shape::Set);
            own.shape == recorded.shape
                && own.fields == recorded.fields
                && (!is_collection || own.supertypes == recorded.supertypes)
        };
        classes.into_iter().map(|class| Tag { class, variant: named.0 }).find(is_it).ok_or_else(unmatched)
    }

    pub fn shown_type(&self, object: Value, catalog: &Catalog) -> Result<wavestep_model::TypeId, Fault> {
        let own = self.describer.type_of(if object.tag() == Tag::default() {
            self.any_list()
        } else {
            object.tag()
        });
        let find = |is_it: &dyn Fn(&Type) -> bool| catalog.type_ids().find(|&id| is_it(&catalog[id]));
        let is_stand_in = |other: &Type| match ANY_COLLECTION.iter().find(|(_, shape)| *shape == own.shape) {
            Some(&(name, shape)) => other.name == name && other.shape == shape,
            None => other.name == own.name && other.shape == Shape::OpenRecord,
        };
        let found = find(&|other| *other == own).or_else(|| find(&is_stand_in));
        found.ok_or_else(|| Fault::Declined(format!("the recording does not declare the type {}", own.name)))
    }

    fn any_list(&self) -> Tag {
        self.model.tag(self.model.list_of(known::OBJECT))
    }

    pub fn type_name(
        &self,
        value: &Recorded,
        declared: Option<&str>,
        reader: &mut Reader,
    ) -> Result<String, Fault> {
        let outline = reader.outline(value)?;
        let own = outline.map(|(type_id, ..)| &reader.replay.catalog()[type_id]);
        // A class of the project's may have the name of an object.
        if let Some(Type { shape: Shape::OpenRecord, name, .. }) = own
            && declared.is_none_or(|declared| declared == name)
        {
            return Ok(format!("Schema.{name}"));
        }
        let name = match (declared, value, own) {
            (Some(declared), ..) => declared,
            (_, Recorded::Bool(_), _) => "Boolean",
            (_, Recorded::Int(_), _) => "Integer",
            (_, Recorded::Long(_), _) => "Long",
            (_, Recorded::Double(_) | Recorded::Float(_), _) => "Double",
            (_, Recorded::Decimal(_), _) => "Decimal",
            (_, Recorded::Text(_), _) => "String",
            (_, Recorded::Symbol(symbol), _) => {
                &self.model[self.scalar(symbol, None, Expected::default())?.class()].full_name
            }
            (_, &Recorded::Object(id), Some(Type { shape: Shape::Scalar, .. })) => {
                let Some(Recorded::Text(identity)) = reader.cell(id, 1)?.map(|cell| cell.value) else {
                    return Ok("String".into());
                };
                return Ok(identity.split(' ').next().unwrap_or_default().into());
            }
            (.., Some(own)) if own.name == "list" => "List<Object>",
            (.., Some(own)) => &own.name,
            (_, Recorded::Absent, _) => return Err(Fault::Invalid("that call gives no value".into())),
            _ => return Err(Fault::Unknown),
        };
        Ok(name.into())
    }

    pub fn expected_in(&self, object: Value, outer: Expected, part: Part) -> Expected {
        let model = &self.model;
        let class = &model[object.class()];
        if let (Kind::Instance, Part::Cell(index)) = (object.kind(), part) {
            return Expected(class.slots.get(index).map(|slot| match (&*class.full_name, &*slot.name) {
                // Its only symbols are the tokens of tables.
                ("Database.Store", "log") => model.list_of(known::SOBJECT_TYPE).0,
                _ => slot.declared.0,
            }));
        }
        let index = usize::from(matches!(part, Part::Entry));
        let own = model.argument(model.type_of(object), index);
        match outer.0 {
            Some(outer) if own == known::OBJECT => Expected(Some(model.argument(TypeId(outer), index).0)),
            _ => Expected(Some(own.0)),
        }
    }

    pub fn scalar(&self, symbol: &str, identity: Option<&str>, expected: Expected) -> Result<Value, Fault> {
        let model = &self.model;
        let class = expected.0.map_or(known::OBJECT, |id| model.class_of(TypeId(id)));
        let found = match identity {
            Some(identity) => symbols::identified(symbol, identity, model),
            None if symbols::is_moment(symbol) => symbols::moment(symbol),
            None if ![known::OBJECT, known::ENUM].contains(&class) => symbols::named(symbol, class, model),
            None => self.only_named(symbol),
        };
        found.ok_or_else(|| untold(format!("the recording does not tell which `{symbol}` a value is")))
    }

    /// The value that has this symbol, if only one has.
    fn only_named(&self, symbol: &str) -> Option<Value> {
        let model = &self.model;
        let mut classes = self.enums.get(symbol).cloned().unwrap_or_default();
        classes.push(known::SOBJECT_TYPE);
        // Format 1 has a plain symbol for a type and for a field's token too.
        if !self.is_whole {
            if model
                .schema
                .objects
                .iter()
                .any(|object| object.columns.iter().any(|column| column.name == symbol))
            {
                return None;
            }
            classes.push(known::TYPE);
        }
        let mut values = classes.into_iter().filter_map(|class| symbols::named(symbol, class, model));
        let first = values.next()?;
        values.next().is_none().then_some(first)
    }
}

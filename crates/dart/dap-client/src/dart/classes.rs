//! What an expression needs to know of a class: its supertypes, and the members that the program gives it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use wavestep_dart_semantics::EVERY_CLASS_HAS;

use super::service::fetch;
use crate::client::{Client, Lenient, Result, optional};

/// How deep a hierarchy is followed.
const DEEPEST_HIERARCHY: usize = 100;

#[derive(Default)]
pub struct Class {
    pub supertypes: Vec<String>,
    pub members: Vec<String>,
    /// Each inherited field that a getter overrides, with the class that declares the field.
    overridden: Vec<(String, String)>,
    /// Each field, with the class that declares it.
    fields: Vec<(String, String)>,
}

impl Class {
    /// Whether no expression reaches this field of an instance, because a subclass has a getter of its name.
    pub fn hides(&self, field: &Json) -> bool {
        let owner = field["decl"]["owner"]["name"].text();
        self.overridden.iter().any(|(name, class)| name == field["name"].text() && class == owner)
    }
}

/// By isolate and the VM's id. Each class is asked for once, and is none if some part of it could not be read.
#[derive(Default)]
pub struct Classes(FxHashMap<(String, String), Option<Rc<Class>>>);

impl Classes {
    pub fn get(&mut self, client: &mut Client, isolate: &str, reference: &Json) -> Result<Option<Rc<Class>>> {
        self.nested(client, isolate, reference, 0)
    }

    fn nested(
        &mut self,
        client: &mut Client,
        isolate: &str,
        reference: &Json,
        depth: usize,
    ) -> Result<Option<Rc<Class>>> {
        let key = (isolate.to_owned(), reference["id"].text().to_owned());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let whole =
            if depth < DEEPEST_HIERARCHY { optional(fetch(client, isolate, reference))? } else { None };
        let class = match whole {
            Some(whole) if whole["type"] == "Class" => {
                self.read(client, isolate, &whole, depth + 1)?.map(Rc::new)
            }
            _ => None,
        };
        self.0.insert(key, class.clone());
        Ok(class)
    }

    fn read(
        &mut self,
        client: &mut Client,
        isolate: &str,
        whole: &Json,
        depth: usize,
    ) -> Result<Option<Class>> {
        let mut class = Class::default();
        if !whole["super"].is_object() {
            class.members.push(EVERY_CLASS_HAS.into());
            return Ok(Some(class));
        }
        let interfaces = whole["interfaces"].items().iter().map(|interface| &interface["typeClass"]);
        for (index, reference) in [&whole["super"]].into_iter().chain(interfaces).enumerate() {
            let Some(above) = self.nested(client, isolate, reference, depth)? else { return Ok(None) };
            class.supertypes.push(reference["name"].text().into());
            class.supertypes.extend_from_slice(&above.supertypes);
            if index == 0 {
                class.members.clone_from(&above.members);
                class.fields.clone_from(&above.fields);
                class.overridden.clone_from(&above.overridden);
            }
        }
        // The VM's names for a class with a mixin applied, such as `_A&B&M`, are no names of the program's.
        class.supertypes.retain(|name| !name.contains('&'));
        let name = whole["name"].text();
        for function in whole["functions"].items().iter().filter(|function| is_own_member(function, name)) {
            let member = function["name"].text();
            class.overridden.extend(class.fields.iter().filter(|(field, _)| field == member).cloned());
            class.members.push(member.into());
        }
        let fields = whole["fields"].items();
        let instance_fields = fields.iter().filter(|field| field["static"] != true);
        class.fields.extend(instance_fields.map(|field| (field["name"].text().into(), name.into())));
        if class.supertypes.iter().any(|supertype| supertype == "_Enum") {
            class
                .members
                .extend(enum_values(client, isolate, fields)?.iter().map(|value| format!("{name}.{value}")));
        }
        for names in [&mut class.supertypes, &mut class.members] {
            names.sort();
            names.dedup();
        }
        Ok(Some(class))
    }
}

/// `_Enum` only gives every enum the `toString` that the language defines.
fn is_own_member(function: &Json, class: &str) -> bool {
    class != "_Enum"
        && ["static", "implicit", "abstract"].iter().all(|flag| function[flag] != true)
        && function["name"].text().split('.').next() != Some(class)
}

/// An enum's values are its first constants. Any after those, even of its own type, are merely static.
fn enum_values<'a>(client: &mut Client, isolate: &str, fields: &'a [Json]) -> Result<Vec<&'a str>> {
    let Some(list) = fields.iter().find(|field| field["name"] == "values") else { return Ok(Vec::new()) };
    let count = optional(fetch(client, isolate, list))?.unwrap_or_default()["staticValue"]["length"].number();
    let mut constants: Vec<&Json> =
        fields.iter().filter(|field| field["const"] == true && *field != list).collect();
    constants.sort_by_key(|field| field["location"]["tokenPos"].number());
    Ok(constants.iter().take(count as usize).map(|field| field["name"].text()).collect())
}

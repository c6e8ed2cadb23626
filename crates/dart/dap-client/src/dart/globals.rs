//! An isolate's top-level and static variables, in those of the program's libraries that have had a frame.

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::service::{fetch, object_request};
use super::values::Objects;
use crate::client::{Client, Lenient, Result, optional};
use crate::runtime::{Link, Named};

/// Each costs a request at every stop.
const MOST_GLOBALS: usize = 100;

#[derive(Default)]
pub struct Globals {
    libraries: FxHashSet<String>,
    /// The fields of each namespace.
    fields: Vec<(String, Vec<Json>)>,
}

/// The namespace of a class's static fields and methods.
pub fn within(namespace: &str, class: &str) -> String {
    [namespace, class].join(".").trim_matches('.').into()
}

impl Globals {
    pub fn meet(&mut self, link: &mut Link, isolate: &str, library: &Json, namespace: &str) -> Result<()> {
        if !self.libraries.insert(library["id"].text().into()) {
            return Ok(());
        }
        let whole = optional(fetch(&mut link.client, isolate, library))?.unwrap_or_default();
        let asked = whole["classes"].items().iter().map(|class| object_request(isolate, class));
        let classes = link.client.ask_all("callService", asked)?;
        let statics =
            classes.iter().flatten().map(|class| (within(namespace, class["name"].text()), &class["fields"]));
        for (namespace, fields) in [(namespace.to_owned(), &whole["variables"])].into_iter().chain(statics) {
            let changing = |field: &&Json| field["static"] == true && field["const"] != true;
            let mut fields: Vec<Json> = fields.items().iter().filter(changing).cloned().collect();
            let room = MOST_GLOBALS - self.fields.iter().map(|(_, fields)| fields.len()).sum::<usize>();
            if fields.len() > room {
                link.writer.notice(format!("only the first {MOST_GLOBALS} global variables are recorded"));
                fields.truncate(room);
            }
            if !fields.is_empty() {
                self.fields.push((namespace, fields));
            }
        }
        Ok(())
    }

    /// Dart gives a global its first value when it is first used, and reading its field is no use of it.
    pub fn read(
        &self,
        client: &mut Client,
        isolate: &str,
        objects: &mut Objects,
    ) -> Result<Vec<(String, Named)>> {
        let all = self.fields.iter().flat_map(|(_, fields)| fields);
        let asked = all.map(|field| objects.zones.within(object_request(isolate, field)));
        let mut replies = client.ask_all("callService", asked)?.into_iter();
        let read = |(namespace, fields): &(String, Vec<Json>)| {
            let value =
                |field: Json| (field["name"].text().into(), objects.value(isolate, &field["staticValue"]));
            (namespace.clone(), replies.by_ref().take(fields.len()).flatten().map(value).collect())
        };
        Ok(self.fields.iter().map(read).collect())
    }
}

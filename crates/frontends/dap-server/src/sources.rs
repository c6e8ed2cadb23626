//! Matches a recording's sources with the client's files.
//! Invariant: a frame points into a file on this machine only if that still has the text that ran.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use wavestep_engine::sources_named;
use wavestep_model::{Catalog, Source, SourceId, file_name};

use crate::protocol::{Result, refuse};

/// A source as a client names it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClientSource {
    path: Option<String>,
    name: Option<String>,
    source_reference: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Sources {
    is_remote: bool,
    /// The names of the sources that have references, from 1. Unlike ids, names outlast a restart.
    embedded: Vec<String>,
    /// The files in which the client has set breakpoints. They show where its copy of a source is.
    client_paths: Vec<String>,
    files: FxHashMap<SourceId, Option<String>>,
}

/// A path must lead to no other host and to nothing that blocks.
fn is_plain_file(path: &str) -> bool {
    !path.bytes().take(2).all(|byte| b"/\\".contains(&byte)) && Path::new(path).is_file()
}

fn holds(path: &str, source: &Source) -> bool {
    let has_text = || Source::read(Path::new(path), None).map(|found| found.text == source.text);
    // In another encoding, what is ASCII is still the same.
    let has_ascii = || {
        let ascii =
            |bytes: &[u8]| bytes.iter().copied().filter(u8::is_ascii_alphanumeric).collect::<Vec<_>>();
        std::fs::read(path).is_ok_and(|bytes| {
            let mut lines = bytes.split(|&byte| byte == b'\n');
            source.text().lines().all(|line| {
                lines.next().is_some_and(|found| !line.is_ascii() || ascii(found) == ascii(line.as_bytes()))
            })
        })
    };
    is_plain_file(path)
        && match has_text() {
            Err(wavestep_model::SourceError::Undecodable { .. }) => has_ascii(),
            found => found.unwrap_or(false),
        }
}

impl Sources {
    pub fn new(is_remote: bool) -> Self {
        Self { is_remote, ..Self::default() }
    }

    /// The session is a new one, or the files may have changed.
    pub fn forget_files(&mut self) {
        self.files.clear();
    }

    /// What the client's breakpoints in a source are kept under: its path, or else its name.
    pub fn key(&mut self, source: &ClientSource) -> Result<String> {
        let referred = source.source_reference.and_then(|number| self.embedded.get(number.checked_sub(1)?));
        let Some(key) = source.path.as_ref().or(referred).or(source.name.as_ref()).cloned() else {
            return refuse("the source has no path, no name and no known reference");
        };
        if source.source_reference.unwrap_or(0) == 0
            && source.path.is_some()
            && !self.client_paths.contains(&key)
        {
            self.client_paths.push(key.clone());
            self.forget_files();
        }
        Ok(key)
    }

    /// What to call a client's file to the engine. A copy of a source in another folder stands for it.
    pub fn engine_name(&self, key: &str, catalog: &Catalog) -> String {
        match sources_named(file_name(key), catalog)[..] {
            [only] if self.is_remote || holds(key, &catalog[only]) => catalog[only].name.clone(),
            // It may be declared later.
            [] if self.is_remote => file_name(key).into(),
            _ => key.into(),
        }
    }

    fn file(&self, id: SourceId, catalog: &Catalog) -> Option<String> {
        let source = &catalog[id];
        let is_it = |path: &&String| {
            file_name(path) == source.file_name()
                && sources_named(&self.engine_name(path, catalog), catalog) == [id]
        };
        let mut paths = self.client_paths.iter().filter(is_it);
        if self.is_remote {
            return paths.next().cloned();
        }
        let is_true =
            |path: &&String| if source.text.is_some() { holds(path, source) } else { is_plain_file(path) };
        paths.chain(catalog.local_path(id)).find(is_true).cloned()
    }

    pub fn describe(&mut self, id: SourceId, catalog: &Catalog) -> Json {
        if !self.files.contains_key(&id) {
            self.files.insert(id, self.file(id, catalog));
        }
        let source = &catalog[id];
        if let Some(path) = &self.files[&id] {
            return json!({"name": source.file_name(), "path": path});
        }
        let known = self.embedded.iter().position(|name| *name == source.name);
        let index = known.unwrap_or_else(|| {
            self.embedded.push(source.name.clone());
            self.embedded.len() - 1
        });
        json!({
            "name": source.file_name(), "path": source.name, "sourceReference": index + 1,
            "origin": if source.text.is_some() { "from the recording" } else { "the recording has no source for this" },
            "presentationHint": source.text.is_none().then_some("deemphasize"),
        })
    }

    pub fn content(&self, reference: usize, catalog: &Catalog) -> Result {
        let Some(name) = reference.checked_sub(1).and_then(|index| self.embedded.get(index)) else {
            return refuse(format!("no source has the reference {reference}"));
        };
        match catalog
            .sources()
            .iter()
            .filter(|source| source.name == *name)
            .find_map(|source| source.text.as_ref())
        {
            Some(text) => Ok(json!({"content": text})),
            None => refuse(format!("the recording has no source for {name}")),
        }
    }
}

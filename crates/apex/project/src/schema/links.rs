//! Joins the records of data files, once all are read.

use std::collections::HashMap;

use wavestep_apex_compiler::schema::{Column, Objects};

type Fields = Vec<(String, String)>;

/// A reference, as a file gives it.
#[derive(Default)]
pub struct PendingLink {
    pub object: String,
    pub row: usize,
    pub column: usize,
    /// An Id, or `@` and a reference name.
    pub given: Option<String>,
    /// Fields of the record that it leads to, such as `Account.Name`.
    pub parent: Fields,
    pub export: usize,
    /// Its file and record, for messages.
    pub location: String,
}

#[derive(Default)]
pub struct PendingLinks {
    waiting: Vec<PendingLink>,
    /// By what the files call a record: each export that calls one so, and the record's new Id.
    names: HashMap<String, Vec<(usize, String)>>,
    /// For an object and some of its fields: the Ids of its rows, by their values in lower case.
    indexes: HashMap<(String, Vec<String>), Index>,
}

type Index = HashMap<Vec<String>, Vec<String>>;

/// An Id is the same without its checksum.
fn key(name: &str) -> &str {
    if name.len() == 18 && !name.starts_with('@') { name.get(..15).unwrap_or(name) } else { name }
}

impl PendingLinks {
    pub fn name(&mut self, name: &str, export: usize, id: &str) {
        self.names.entry(key(name).into()).or_default().push((export, id.into()));
    }

    pub fn add(&mut self, link: PendingLink) {
        self.waiting.push(link);
    }

    pub fn resolve(mut self, objects: &mut Objects) -> Result<(), String> {
        for link in std::mem::take(&mut self.waiting) {
            let Some(column) = objects.find(&link.object).map(|object| object.columns[link.column].clone())
            else {
                continue;
            };
            let id = self.target(&link, &column, objects);
            let id = id.map_err(|cause| {
                format!("cannot read {}: {}.{} {cause}", link.location, link.object, column.name)
            })?;
            if let Some((object, id)) = objects.find(&link.object).zip(id) {
                object.rows[link.row].push((column.name, id));
            }
        }
        Ok(())
    }

    /// None for a user that this org lacks, so that a record falls to the administrator.
    fn target(
        &mut self,
        link: &PendingLink,
        column: &Column,
        objects: &mut Objects,
    ) -> Result<Option<String>, String> {
        let parents_id = link.parent.iter().find(|(field, _)| field.eq_ignore_ascii_case("id"));
        let given = link.given.as_ref().or(parents_id.map(|(_, id)| id));
        let named = given.and_then(|given| self.names.get(key(given))).map_or(&[][..], Vec::as_slice);
        match (named.iter().find(|(export, _)| *export == link.export), named, given) {
            (Some((_, id)), ..) | (None, [(_, id)], _) => return Ok(Some(id.clone())),
            (None, [], Some(name)) if name.starts_with('@') => {
                return Err(format!("names {name}, which no --data file has"));
            }
            (None, [_, _, ..], Some(name)) => {
                return Err(format!("names {name}, which several --data files have"));
            }
            _ => {}
        }
        let found = self.matching(column, &link.parent, objects);
        let is_own = |id: &&String| {
            column.targets.iter().any(|target| {
                let mut rows = objects.find(target).into_iter().flat_map(|object| &object.rows);
                rows.any(|row| row.iter().any(|(field, known)| field == "Id" && key(known) == key(id)))
            })
        };
        let is_users = column.targets.iter().any(|target| target == "User") && !column.name.contains("__");
        let wanted = || {
            link.parent
                .iter()
                .map(|(field, text)| format!("{field} is `{text}`"))
                .collect::<Vec<_>>()
                .join(" and ")
        };
        match (&found[..], given) {
            ([only], _) => Ok(Some(only.clone())),
            _ if is_users => Ok(given.filter(is_own).cloned()),
            (_, Some(id))
                if [15, 18].contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) =>
            {
                Ok(Some(id.clone()))
            }
            (_, Some(other)) => {
                Err(format!("is `{other}`, which is no Id, and which no --data file has as one"))
            }
            _ if link.parent.is_empty() => Ok(None),
            (found, None) => {
                Err(format!("needs one record whose {}, and the --data files have {}", wanted(), found.len()))
            }
        }
    }

    /// The Ids of the rows that a reference could lead to, and that have these fields.
    fn matching(&mut self, column: &Column, wanted: &Fields, objects: &mut Objects) -> Vec<String> {
        let fields = wanted.iter().filter(|(field, _)| !field.eq_ignore_ascii_case("id"));
        let (names, values): (Vec<String>, Vec<String>) =
            fields.map(|(field, text)| (field.to_lowercase(), text.to_lowercase())).unzip();
        if names.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for target in &column.targets {
            let index = self.indexes.entry((target.clone(), names.clone())).or_insert_with(|| {
                let mut index = Index::new();
                for row in objects.find(target).into_iter().flat_map(|object| &object.rows) {
                    let value = |name: &str| {
                        row.iter()
                            .find(|(field, _)| field.eq_ignore_ascii_case(name))
                            .map_or("", |(_, text)| text)
                    };
                    index
                        .entry(names.iter().map(|name| value(name).to_lowercase()).collect())
                        .or_default()
                        .push(value("Id").into());
                }
                index
            });
            found.extend(index.get(&values).into_iter().flatten().cloned());
        }
        found
    }
}

//! Any adapter, read through the protocol alone. That has no identity for objects, so each goes by its path,
//! unless the plugin for debugpy has described it.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use wavestep_engine::{Location, sources_named};
use wavestep_model::{Function, ObjectId, Shape, Source, SourceId, TOP_LEVEL, Type, Value};
use wavestep_snapshots::{ObjectSnapshot, SnapshotWriter};

use crate::client::{Client, Lenient, Result, optional, refuse};
use crate::runtime::{Frame, Link, Named, Runtime, SourceLine, Variables, namespace};
use crate::{debugpy, integers, rows};

/// An object with more is unknown. The plugin for debugpy gives one more than this at most.
const MOST_CHILDREN: usize = 10_000;

pub fn absolute(path: &Path) -> String {
    std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into_owned()
}

#[derive(Default)]
pub struct Plain {
    encoding: Option<String>,
    is_debugpy: bool,
    /// Each name that holds a number, with its type, until the recording is told.
    number_types: Vec<(String, String)>,
    definitions: debugpy::Definitions,
    sources: FxHashMap<String, SourceId>,
    ids: FxHashMap<String, ObjectId>,
    /// The path and the row of each object that has been seen since the program last moved.
    rows: FxHashMap<ObjectId, (String, Json)>,
    /// The thread and depth of each frame, which stay the same from stop to stop while its id does not.
    frames: FxHashMap<u64, String>,
}

impl Plain {
    pub fn new(encoding: Option<String>, is_debugpy: bool) -> Self {
        Self { encoding, is_debugpy, ..Self::default() }
    }

    fn source(&mut self, link: &mut Link, described: &Json) -> Result<SourceId> {
        let path = described["path"].as_str().or(described["name"].as_str()).unwrap_or("unknown code");
        if let Some(&id) = self.sources.get(path) {
            return Ok(id);
        }
        let here = std::env::current_dir().unwrap_or_default();
        let name = Path::new(path).strip_prefix(here).unwrap_or(path.as_ref()).to_string_lossy().into_owned();
        let mut source = Source::read(path.as_ref(), self.encoding.as_deref()).unwrap_or_default();
        if described["sourceReference"].number() > 0 {
            let asked = json!({"source": described, "sourceReference": described["sourceReference"]});
            source = optional(link.client.ask("source", asked))?
                .map_or(source, |reply| Source::embedded("", reply["content"].text()));
        }
        Ok(*self
            .sources
            .entry(path.into())
            .or_insert(link.writer.recorder.declare_source(Source { name, ..source })))
    }

    fn value(&mut self, parent: &str, name: &str, row: &Json) -> Value {
        let text = row["value"].as_str().or(row["result"].as_str()).unwrap_or_default();
        if let Some(bytes) = debugpy::bytes(row, text) {
            return bytes;
        }
        if self.is_debugpy {
            if let Some(symbol) = debugpy::subclass_instance(row, text) {
                return symbol;
            }
        } else if matches!(rows::literal(text), Some(Value::Long(_) | Value::Decimal(_))) {
            // An element goes by the name of what holds it.
            let owner = [name].into_iter().chain(parent.rsplit('\0')).find(|name| rows::is_field(name));
            self.number_types.push((owner.unwrap_or_default().into(), row["type"].text().into()));
        }
        if row["variablesReference"].number() == 0 || rows::literal(text).is_some() {
            return match rows::literal(text) {
                Some(Value::Text(text)) if debugpy::is_cut(&text) => Value::Unknown,
                // Some adapters show a whole float without its fraction.
                Some(Value::Long(number)) if rows::is_float(row["type"].text()) => {
                    Value::Double(number as f64)
                }
                literal => literal.unwrap_or_else(|| Value::Symbol(text.into())),
            };
        }
        let path = match debugpy::Description::of(row) {
            Some(described) => format!("{} {}", described.id, row["type"]),
            None => format!("{parent}\0{name}"),
        };
        let next = ObjectId(self.ids.len() as u64 + 1);
        let id = *self.ids.entry(path.clone()).or_insert(next);
        self.rows.insert(id, (path, row.clone()));
        Value::Object(id)
    }

    fn named(&mut self, parent: &str, reply: &Json) -> Named {
        let real =
            reply["variables"].items().iter().filter(|row| rows::is_real(row) && row["type"] != "module");
        real.map(|row| (row["name"].text().into(), self.value(parent, row["name"].text(), row))).collect()
    }

    fn declare_number_types(&mut self, writer: &mut SnapshotWriter) {
        self.number_types.dedup();
        for (name, type_name) in self.number_types.drain(..) {
            writer.class(integers::declaration(&name, &type_name));
        }
    }

    fn content(
        &mut self,
        id: ObjectId,
        reply: &Json,
        writer: &mut SnapshotWriter,
        most: usize,
    ) -> Option<ObjectSnapshot> {
        let (path, row) = self.rows.get(&id)?.clone();
        let children: Vec<&Json> =
            reply["variables"].items().iter().filter(|row| rows::is_real(row)).collect();
        if children.len() > most.min(MOST_CHILDREN)
            || children.iter().any(|row| debugpy::stands_for_more(row))
        {
            return None;
        }
        let name = row["type"].as_str().filter(|name| !name.is_empty()).unwrap_or("object");
        let described = debugpy::Description::of(&row);
        let shape =
            described.as_ref().map_or_else(|| rows::shape(name, &children), debugpy::Description::shape);
        let described = described.unwrap_or_default();
        let mut cells = Vec::new();
        let mut fields = Vec::new();
        if let Some(text) = &described.literal {
            cells.push(rows::literal(text).unwrap_or_else(|| Value::Symbol(text.into())));
            fields.push("<value>".into());
        }
        let mut labels = FxHashSet::default();
        for (index, child) in children.into_iter().enumerate() {
            // Keys that are objects may all be shown alike, and their values must still have paths of their own.
            let label = child["name"].text();
            let label = if labels.insert(label) { label.into() } else { format!("{label}#{index}") };
            let value = self.value(&path, &label, child);
            match shape {
                Shape::Map => cells.extend([
                    rows::literal(&label).unwrap_or_else(|| Value::Symbol(label.as_str().into())),
                    value,
                ]),
                Shape::Set => cells.extend([value, Value::Null]),
                _ => cells.push(value),
            }
            if matches!(shape, Shape::Record | Shape::Scalar) {
                fields.push(label);
            }
        }
        let debugpy::Description { supertypes, members, .. } = described;
        let class = Type { name: name.into(), shape, fields, supertypes, members, ..Type::default() };
        Some(ObjectSnapshot { type_id: writer.class(class), cells })
    }
}

impl Runtime for Plain {
    fn stack(&mut self, link: &mut Link, thread: u64) -> Result<Vec<Frame>> {
        let reply = link.client.ask("stackTrace", json!({"threadId": thread}))?;
        let mut frames = Vec::new();
        for frame in
            reply["stackFrames"].items().iter().rev().filter(|frame| frame["presentationHint"] != "label")
        {
            let source = self.source(link, &frame["source"])?;
            let declared = &link.writer.recorder.catalog()[source];
            let hints = [&frame["presentationHint"], &frame["source"]["presentationHint"]];
            let function = link.function(Function {
                name: frame["name"].text().replace("<module>", TOP_LEVEL),
                namespace: namespace(declared.file_name(), source == SourceId(0)),
                source,
                line: 0,
                library: frame["source"].is_null()
                    || hints.iter().any(|hint| matches!(hint.text(), "subtle" | "deemphasize")),
            });
            self.frames.insert(frame["id"].number(), format!("{thread} {} {}", frames.len(), function.0));
            let line = frame["line"].number() as u32;
            let column = frame["column"].number() as u32;
            frames.push(Frame { function, line, column, handle: frame["id"].as_u64() });
        }
        Ok(frames)
    }

    fn variables(&mut self, link: &mut Link, _: u64, frames: &[Frame], home: &Frame) -> Result<Variables> {
        let answers =
            link.client.ask_all("scopes", frames.iter().map(|frame| json!({"frameId": frame.handle})))?;
        // Each scope to read, with the index of its frame, or none for the globals.
        let mut wanted: Vec<(Option<usize>, &Json)> = Vec::new();
        for ((index, frame), scopes) in frames.iter().enumerate().zip(&answers) {
            for scope in scopes
                .iter()
                .flat_map(|scopes| scopes["scopes"].items())
                .filter(|scope| scope["expensive"] != true)
            {
                let name = scope["name"].text().to_lowercase();
                if name.contains("global") {
                    if frame.handle == home.handle {
                        wanted.push((None, scope));
                    }
                } else if !name.contains("register") && link.declared(frame).name != TOP_LEVEL {
                    wanted.push((Some(index), scope));
                }
            }
        }
        let asked =
            wanted.iter().map(|(_, scope)| json!({"variablesReference": scope["variablesReference"]}));
        let mut locals: Vec<Option<Named>> =
            answers.iter().map(|scopes| scopes.as_ref().map(|_| Vec::new())).collect();
        let mut globals = Vec::new();
        for (at, reply) in link.client.ask_all("variables", asked)?.into_iter().enumerate() {
            let Some(reply) = reply else { continue };
            let mut callables = Vec::new();
            if self.is_debugpy {
                callables = self.definitions.other_callables(link, &reply, wanted[at].0.is_none())?;
            }
            match wanted[at].0 {
                None => globals
                    .extend(self.named(&link.declared(home).namespace, &reply).into_iter().chain(callables)),
                Some(index) => {
                    let path = frames[index]
                        .handle
                        .and_then(|handle| self.frames.get(&handle))
                        .cloned()
                        .unwrap_or_default();
                    // A variable may shadow another, so the path tells scopes apart by how many enclose them.
                    let outer =
                        wanted[at + 1..].iter().take_while(|(other, _)| *other == Some(index)).count();
                    let path = format!("{path}\0{outer}");
                    // An inner scope comes first, and the later of two names is the one that counts.
                    locals[index]
                        .get_or_insert_default()
                        .splice(..0, self.named(&path, &reply).into_iter().chain(callables));
                }
            }
        }
        self.declare_number_types(&mut link.writer);
        Ok(Variables { locals, globals: Some(vec![(link.declared(home).namespace.clone(), globals)]) })
    }

    fn contents(
        &mut self,
        client: &mut Client,
        writer: &mut SnapshotWriter,
        objects: &[ObjectId],
        most: usize,
    ) -> Result<Vec<Option<ObjectSnapshot>>> {
        let ask = |id| {
            let (_, row) =
                self.rows.get(id).filter(|(_, row)| row["indexedVariables"].number() <= most as u64)?;
            Some(client.send("variables", json!({"variablesReference": row["variablesReference"]})))
        };
        let requests: Vec<Option<u64>> = objects.iter().map(ask).collect();
        let mut contents = Vec::new();
        for (&id, request) in objects.iter().zip(requests) {
            let reply = request.map_or(Ok(None), |request| optional(client.reply(request)))?;
            contents.push(reply.and_then(|reply| self.content(id, &reply, writer, most)));
        }
        self.declare_number_types(writer);
        Ok(contents)
    }

    fn resolve(&mut self, link: &mut Link, location: &Location) -> Result<Vec<SourceLine>> {
        let Location::Line { file, line } = location else { return Ok(Vec::new()) };
        let catalog = link.writer.recorder.catalog();
        let met = sources_named(file, catalog).into_iter().find_map(|source| catalog[source].path.clone());
        let beside = catalog
            .sources()
            .iter()
            .filter_map(|source| Some(Path::new(source.path.as_ref()?).with_file_name(file)));
        let found = || {
            [file.into()].into_iter().chain(beside).find(|path| path.is_file()).map(|path| absolute(&path))
        };
        let Some(path) = met.or_else(found) else {
            return refuse(format!("there is no file {file}; give its path"));
        };
        Ok(vec![SourceLine {
            source: self.source(link, &json!({"path": path}))?,
            path,
            line: *line,
            is_library: false,
        }])
    }

    fn evaluate(&mut self, link: &mut Link, _: u64, frame: u64, expression: &str) -> Result<Value> {
        let row = link
            .client
            .ask("evaluate", json!({"expression": expression, "frameId": frame, "context": "watch"}))?;
        Ok(self.value(&format!("print {}", self.ids.len()), "", &row))
    }

    fn assign(&mut self, link: &mut Link, _: u64, frame: u64, path: &str, expression: &str) -> Result<()> {
        let (command, arguments) = if link.abilities["supportsSetExpression"] == true {
            ("setExpression", json!({"expression": path, "value": expression, "frameId": frame}))
        } else {
            let assignment = format!("{path} = {expression}");
            ("evaluate", json!({"expression": assignment, "frameId": frame, "context": "repl"}))
        };
        link.client.ask(command, arguments).map(drop)
    }

    fn thrown(&mut self, _: &mut Link, _: u64, stop: &Json) -> Result<Value> {
        let parts: Vec<&str> =
            [&stop["text"], &stop["description"]].into_iter().filter_map(Json::as_str).collect();
        Ok(if parts.is_empty() { Value::Unknown } else { Value::Symbol(parts.join(": ").into()) })
    }

    fn go(&mut self, link: &mut Link, thread: u64, command: &str) -> Result<()> {
        (self.rows, self.frames) = Default::default();
        link.client.ask(command, json!({"threadId": thread})).map(drop)
    }
}

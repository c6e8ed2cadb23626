//! The VM's scripts: their sources, their real paths, and which of them a user's location means.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use wavestep_model::Source;
use wavestep_model::text::suggesting;

use super::service::{call, fetch, object_request};
use crate::client::{Lenient, Result, optional, refuse};
use crate::runtime::{Link, SourceLine, namespace};

const SDK_ROOT: &str = "org-dartlang-sdk:///sdk/";

pub struct Scripts {
    sdk: PathBuf,
    /// The folders whose packages are the program's own. With none, all are but those from the pub cache.
    projects: Vec<PathBuf>,
    /// By URI. Each has line 1 if the VM has a line table for it, and else line 0.
    known: FxHashMap<String, SourceLine>,
    /// The lines that can have a breakpoint, by the URI of each script that has been asked about.
    stoppable: FxHashMap<String, BTreeSet<u32>>,
    root: Option<String>,
}

fn resolved(link: &mut Link, isolate: &str, uris: &[&str]) -> Result<Vec<String>> {
    let reply =
        call(&mut link.client, "lookupResolvedPackageUris", json!({"isolateId": isolate, "uris": uris}))?;
    Ok(uris
        .iter()
        .enumerate()
        .map(|(index, uri)| reply["uris"][index].as_str().unwrap_or(uri).into())
        .collect())
}

impl Scripts {
    pub fn new(sdk: PathBuf, projects: Vec<PathBuf>) -> Self {
        Self { sdk, projects, known: FxHashMap::default(), stoppable: FxHashMap::default(), root: None }
    }

    fn path(&self, resolved: &str) -> Option<PathBuf> {
        if let Some(within) = resolved.strip_prefix(SDK_ROOT) {
            return Some(self.sdk.components().chain(Path::new(within).components()).collect());
        }
        let path = resolved.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" })?;
        Some(Path::new(&*percent_decode_str(path).decode_utf8_lossy()).components().collect())
    }

    fn is_library(&self, uri: &str, path: Option<&Path>) -> bool {
        let is_own = |path: &Path| match &self.projects[..] {
            [] => !path.iter().any(|folder| folder == ".pub-cache" || folder == "hosted"),
            projects => projects.iter().any(|project| path.starts_with(project)),
        };
        uri.starts_with("dart:") || (uri.starts_with("package:") && !path.is_some_and(is_own))
    }

    pub fn script(&mut self, link: &mut Link, isolate: &str, script: &Json) -> Result<SourceLine> {
        let uri = script["uri"].text();
        if let Some(known) = self.known.get(uri) {
            return Ok(known.clone());
        }
        let path = self.path(&resolved(link, isolate, &[uri])?[0]);
        let whole = optional(fetch(&mut link.client, isolate, script))?.unwrap_or_default();
        let here = std::env::current_dir().unwrap_or_default();
        let name = match &path {
            Some(path) if uri.starts_with("file:") => {
                path.strip_prefix(here).unwrap_or(path).to_string_lossy()
            }
            _ => uri.into(),
        };
        // What was compiled is truer than what is on the disk now, but the VM has none of the SDK's text.
        let compiled =
            whole["source"].as_str().filter(|text| !text.is_empty()).map(|text| Source::embedded("", text));
        let source = compiled.or_else(|| Source::read(path.as_ref()?, None).ok()).unwrap_or_default();
        let shown_path = path.as_ref().map(|path| path.to_string_lossy().into_owned());
        let source_line = SourceLine {
            source: link.writer.recorder.declare_source(Source {
                name: name.into(),
                path: shown_path.clone(),
                ..source
            }),
            path: shown_path.unwrap_or(uri.into()),
            line: u32::from(!whole["tokenPosTable"].items().is_empty()),
            is_library: self.is_library(uri, path.as_deref()),
        };
        Ok(self.known.entry(uri.into()).or_insert(source_line).clone())
    }

    pub fn namespace(&mut self, link: &mut Link, isolate: &str, library: &Json) -> Result<String> {
        if self.root.is_none() {
            let whole = call(&mut link.client, "getIsolate", json!({"isolateId": isolate}))?;
            self.root = Some(whole["rootLib"]["uri"].text().into());
        }
        let uri = library["uri"].text();
        Ok(namespace(uri.rsplit(['/', ':']).next().unwrap_or(uri), self.root.as_deref() == Some(uri)))
    }

    fn stoppable(&mut self, link: &mut Link, isolate: &str, script: &Json) -> Result<&BTreeSet<u32>> {
        let uri = script["uri"].text();
        if !self.stoppable.contains_key(uri) {
            let asked = json!({
                "isolateId": isolate, "scriptId": script["id"], "reports": ["PossibleBreakpoints"],
                "forceCompile": true, "reportLines": true,
            });
            let report = call(&mut link.client, "getSourceReport", asked)?;
            let lines =
                report["ranges"].items().iter().flat_map(|range| range["possibleBreakpoints"].items());
            self.stoppable.insert(uri.into(), lines.map(|line| line.number() as u32).collect());
        }
        Ok(&self.stoppable[uri])
    }

    /// The first line with code from this one on, since the VM refuses a breakpoint on any other.
    fn source_line(
        &mut self,
        link: &mut Link,
        isolate: &str,
        script: &Json,
        line: u32,
    ) -> Result<SourceLine> {
        let source_line = self.script(link, isolate, script)?;
        let source = &link.writer.recorder.catalog()[source_line.source];
        let name = source.name.clone();
        match source.text.as_ref().map(|text| text.lines().count()) {
            _ if source_line.line == 0 || line == 0 => {
                return refuse(format!("the VM has no line table for {name}, so nothing can stop in it"));
            }
            Some(length) if line as usize > length => {
                return refuse(format!("{name} has only {length} lines"));
            }
            Some(_) => {}
            None => {
                link.writer.notice(format!("there is no source for {name}, so its lines cannot be shown"))
            }
        }
        match self.stoppable(link, isolate, script)?.range(line..).next() {
            Some(&line) => Ok(SourceLine { line, ..source_line }),
            None => refuse(format!("{name} has no code that can stop at or after line {line}")),
        }
    }

    /// `file` is a URI of any of the kinds that Dart shows, a path, or the end of either.
    pub fn line(&mut self, link: &mut Link, isolate: &str, file: &str, line: u32) -> Result<Vec<SourceLine>> {
        let listed = call(&mut link.client, "getScripts", json!({"isolateId": isolate}))?;
        let scripts = listed["scripts"].items();
        let uris: Vec<&str> = scripts.iter().map(|script| script["uri"].text()).collect();
        let real = dunce::canonicalize(file).ok();
        let mut fitting = Vec::new();
        for ((script, uri), resolved) in scripts.iter().zip(&uris).zip(resolved(link, isolate, &uris)?) {
            let path = self.path(&resolved);
            let is_exact = [*uri, &resolved].contains(&file) || (real.is_some() && real == path);
            let is_end = uri.strip_suffix(file).is_some_and(|rest| rest.ends_with(['/', ':']))
                || path.as_ref().is_some_and(|path| path.ends_with(file));
            fitting.extend(
                (is_exact || is_end).then(|| ((!is_exact, self.is_library(uri, path.as_deref())), script)),
            );
        }
        let best = fitting.iter().map(|(rank, _)| *rank).min();
        let mut fitting: Vec<&Json> =
            fitting.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, script)| script).collect();
        fitting.dedup_by_key(|script| script["uri"].text().to_owned());
        match fitting[..] {
            [script] => Ok(vec![self.source_line(link, isolate, script, line)?]),
            [] => {
                let names = uris.iter().filter_map(|uri| uri.rsplit('/').next());
                refuse(suggesting(format!("the program has no file named {file}"), file, names))
            }
            _ => {
                let choices: Vec<&str> = fitting.iter().take(6).map(|script| script["uri"].text()).collect();
                refuse(format!("{file} could mean {}; say which", choices.join(" or ")))
            }
        }
    }

    /// `name` is `function`, `method` or `Class.method`. A bare name is looked for in a library only if the
    /// program has none of its own.
    pub fn function(&mut self, link: &mut Link, isolate: &str, name: &str) -> Result<Vec<SourceLine>> {
        let (owner, member) =
            name.rsplit_once('.').map_or((None, name), |(owner, member)| (Some(owner), member));
        let whole = call(&mut link.client, "getIsolate", json!({"isolateId": isolate}))?;
        let libraries = whole["libraries"].items();
        let uris: Vec<&str> = libraries.iter().map(|library| library["uri"].text()).collect();
        let is_library =
            |(uri, resolved): (&&str, String)| self.is_library(uri, self.path(&resolved).as_deref());
        let kinds: Vec<bool> = uris.iter().zip(resolved(link, isolate, &uris)?).map(is_library).collect();
        for in_library in [false, true] {
            let wanted = libraries.iter().zip(&kinds).filter(|(_, kind)| **kind == in_library);
            let holders = link
                .client
                .ask_all("callService", wanted.map(|(library, _)| object_request(isolate, library)))?;
            let classes = holders.iter().flatten().flat_map(|library| library["classes"].items());
            let classes = classes.filter(|class| owner.map_or(!in_library, |owner| class["name"] == owner));
            let classes =
                link.client.ask_all("callService", classes.map(|class| object_request(isolate, class)))?;
            // A function with an owner is not among those at the top of a library.
            let libraries = if owner.is_none() { &holders[..] } else { &[] };
            let holders = libraries.iter().chain(&classes).flatten();
            let mut source_lines = Vec::new();
            for function in holders.flat_map(|holder| holder["functions"].items()) {
                let has_body = function["abstract"] != true && function["implicit"] != true;
                if has_body && (function["name"] == member || function["name"] == name) {
                    let location = &function["location"];
                    source_lines.push(self.source_line(
                        link,
                        isolate,
                        &location["script"],
                        location["line"].number() as u32,
                    )?);
                }
            }
            if !source_lines.is_empty() {
                return Ok(source_lines);
            }
        }
        refuse(format!("the program has no function named `{name}` that has a body"))
    }
}

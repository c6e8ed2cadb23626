//! Keeps the adapter's breakpoints in line with the plan, and learns where it has put them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use wavestep_engine::{Binding, Location};

use super::{Debuggee, Mode};
use crate::client::{Lenient, Result, optional, refuse};
use crate::runtime::{Frame, SourceLine};

/// How long to wait for an adapter that answers "not yet" and then says more.
const WAIT_FOR_VERDICT: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Breakpoints {
    wanted: FxHashMap<Location, Vec<SourceLine>>,
    /// What the adapter has been told: lines by path, functions, and whether it stops at every throw.
    lines: BTreeMap<String, BTreeSet<u32>>,
    functions: BTreeSet<String>,
    catches_all: Option<bool>,
    /// The adapter's latest word on each line.
    verdicts: FxHashMap<(String, u32), Json>,
    /// Where each function that the adapter found itself has turned out to start.
    entries: FxHashMap<String, SourceLine>,
}

impl Breakpoints {
    pub fn update(&mut self, changed: &Json) {
        let same = self
            .verdicts
            .values_mut()
            .filter(|verdict| !changed["id"].is_null() && verdict["id"] == changed["id"]);
        same.for_each(|verdict| *verdict = changed.clone());
    }

    fn verdict(&self, source_line: &SourceLine) -> &Json {
        self.verdicts.get(&(source_line.path.clone(), source_line.line)).unwrap_or(&Json::Null)
    }

    pub fn has_any_in_library(&self) -> bool {
        self.wanted.values().flatten().any(|source_line| source_line.is_library)
    }
}

fn is_pending(verdict: &Json) -> bool {
    verdict["verified"] != true && verdict["reason"] == "pending"
}

impl Debuggee {
    pub(super) fn bind(&mut self, location: &Location) -> Result<std::result::Result<Binding, String>> {
        if !self.breakpoints.wanted.contains_key(location) {
            if self.is_blocked {
                return refuse("the program is in a native call, and takes no breakpoint until that returns");
            }
            let source_lines = self.runtime.resolve(&mut self.link, location)?;
            if source_lines.is_empty() && self.link.abilities["supportsFunctionBreakpoints"] != true {
                return refuse("this debug adapter cannot stop at a function by name; write FILE:LINE");
            }
            self.breakpoints.wanted.insert(location.clone(), source_lines.clone());
            self.send_breakpoints()?;
            let start = Instant::now();
            while source_lines.iter().any(|source_line| is_pending(self.breakpoints.verdict(source_line)))
                && start.elapsed() < WAIT_FOR_VERDICT
            {
                self.link.client.listen()?;
                let Self { link, breakpoints, .. } = self;
                let changes = link.client.events.iter().filter(|message| message["event"] == "breakpoint");
                changes.for_each(|message| breakpoints.update(&message["body"]["breakpoint"]));
            }
        }
        let entry =
            if let Location::Function(name) = location { self.breakpoints.entries.get(name) } else { None };
        let mut binding: Option<Binding> = None;
        let mut why_not = "the adapter finds it when it is first called";
        for source_line in self.breakpoints.wanted[location].iter().chain(entry) {
            let verdict = self.breakpoints.verdict(source_line);
            if verdict["reason"] == "failed" {
                return refuse(format!(
                    "nothing can stop at {location}: {}",
                    verdict["message"].text().lines().next().unwrap_or_default()
                ));
            } else if verdict["verified"] == false && !is_pending(verdict) {
                why_not = verdict["message"].as_str().unwrap_or("the adapter has not found code there");
                continue;
            }
            let found = self.link.writer.binding(
                source_line.source,
                verdict["line"].as_u64().map_or(source_line.line, |line| line as u32),
            );
            let sites =
                &mut binding.get_or_insert_with(|| Binding { sites: Vec::new(), ..found.clone() }).sites;
            sites.extend(found.sites);
            sites.sort_unstable();
        }
        Ok(binding.ok_or_else(|| why_not.into()))
    }

    /// The adapter has stopped for a function that it found by name.
    pub(super) fn note_entry(&mut self, frame: &Frame) {
        let function = self.link.declared(frame);
        let is_it = |name: &&String| function.name.ends_with(name.rsplit('.').next().unwrap_or(name));
        for name in self.breakpoints.functions.iter().filter(is_it) {
            let source_line = SourceLine {
                source: function.source,
                path: String::new(),
                line: frame.line,
                is_library: false,
            };
            self.breakpoints.entries.insert(name.clone(), source_line);
        }
    }

    pub(super) fn follow_plan(&mut self) -> Result<()> {
        let wanted: Vec<Location> = self.plan.locations.iter().chain(&self.start_at).cloned().collect();
        self.breakpoints.wanted.retain(|location, _| wanted.contains(location));
        for location in &wanted {
            optional(self.bind(location))?;
        }
        self.send_breakpoints()?;
        self.filter_exceptions()
    }

    fn send_breakpoints(&mut self) -> Result<()> {
        let enters_library = self.motion.as_ref().is_some_and(|motion| motion.enters_library);
        let is_needed = enters_library || self.breakpoints.has_any_in_library() || !self.step_into.is_empty();
        self.runtime.enter_libraries(&mut self.link, is_needed)?;
        let Breakpoints { wanted, lines: told, functions, verdicts, .. } = &mut self.breakpoints;
        let mut files: BTreeMap<String, BTreeSet<u32>> =
            told.keys().map(|path| (path.clone(), BTreeSet::new())).collect();
        for source_line in wanted.values().flatten() {
            files.entry(source_line.path.clone()).or_default().insert(source_line.line);
        }
        for (path, lines) in
            files.into_iter().filter(|(path, lines)| told.get(path) != Some(lines)).collect::<Vec<_>>()
        {
            let each: Vec<Json> = lines.iter().map(|line| json!({"line": line})).collect();
            let reply = self
                .link
                .client
                .ask("setBreakpoints", json!({"source": {"path": path}, "breakpoints": each}))?;
            verdicts.extend(
                lines
                    .iter()
                    .map(|&line| (path.clone(), line))
                    .zip(reply["breakpoints"].items().iter().cloned()),
            );
            told.insert(path, lines);
        }
        let names: BTreeSet<String> = wanted
            .iter()
            .filter(|(_, source_lines)| source_lines.is_empty())
            .map(|(name, _)| name.to_string())
            .collect();
        if names != *functions {
            let each: Vec<Json> = names.iter().map(|name| json!({"name": name})).collect();
            self.link.client.ask("setFunctionBreakpoints", json!({"breakpoints": each}))?;
            *functions = names;
        }
        Ok(())
    }

    /// An adapter's default filters are those for what nothing catches.
    pub(super) fn filter_exceptions(&mut self) -> Result<()> {
        if self.breakpoints.catches_all.replace(self.plan.throws) == Some(self.plan.throws) {
            return Ok(());
        }
        let is_wanted = |filter: &&Json| {
            let is_for_all = !filter["filter"].text().to_lowercase().contains("unhandled");
            self.mode != Mode::Run && (filter["default"] == true || (self.plan.throws && is_for_all))
        };
        let offered = self.link.abilities["exceptionBreakpointFilters"].items().iter();
        let filters: Vec<&Json> = offered.filter(is_wanted).map(|filter| &filter["filter"]).collect();
        optional(self.link.client.ask("setExceptionBreakpoints", json!({"filters": filters}))).map(drop)
    }
}

//! Every variable's name as a signal: `total`, `badSort.arr`, `left/Threads.work.i`, `main.i@12`.
//! Invariant: no two variables have the same name, and declaring more never renames one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wavestep_model::text::suggesting;
use wavestep_model::{Catalog, MAIN_THREAD, Owner, TOP_LEVEL, ThreadId, VariableId};
use wavestep_trace::Replay;

/// A variable over time: a global, or a local in the innermost call of its function on one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Root {
    pub thread: ThreadId,
    pub variable: VariableId,
}

#[derive(Clone)]
pub struct Names {
    catalog: Arc<Catalog>,
    /// What tells each variable from an earlier one of the same name: nothing, `@12` or `@12#2`.
    suffixes: Vec<String>,
    by_own_name: FxHashMap<String, Vec<VariableId>>,
}

impl Names {
    pub fn new(catalog: &Arc<Catalog>) -> Self {
        let mut names =
            Self { catalog: Arc::clone(catalog), suffixes: Vec::new(), by_own_name: FxHashMap::default() };
        let mut taken: FxHashMap<(&str, &str, Option<u32>), u32> = FxHashMap::default();
        for (id, variable) in catalog.variable_ids().zip(catalog.variables()) {
            let mut claim = |line| {
                let count = taken.entry((owner_name(catalog, id), &variable.name, line)).or_default();
                *count += 1;
                *count
            };
            names.suffixes.push(match (claim(None), claim(Some(variable.line))) {
                (1, _) => String::new(),
                (_, 1) => format!("@{}", variable.line),
                (_, count) => format!("@{}#{count}", variable.line),
            });
            names.by_own_name.entry(names.fold(&variable.name).into_owned()).or_default().push(id);
        }
        names
    }

    /// Whether it still covers all that a growing recording has declared.
    pub fn is_current(&self, catalog: &Arc<Catalog>) -> bool {
        Arc::ptr_eq(&self.catalog, catalog)
    }

    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub(crate) fn fold<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.catalog.dialect.names_ignore_case { name.to_lowercase().into() } else { name.into() }
    }

    /// The function or namespace that a variable's name starts with. It is empty at a script's top level.
    pub fn owner(&self, variable: VariableId) -> &str {
        owner_name(&self.catalog, variable)
    }

    /// The name without its owner: `i`, `i@12`.
    pub fn own(&self, variable: VariableId) -> String {
        format!("{}{}", self.catalog[variable].name, self.suffixes[variable.index()])
    }

    /// The name on the main thread.
    pub fn whole(&self, variable: VariableId) -> String {
        match self.owner(variable) {
            "" => self.own(variable),
            owner => format!("{owner}.{}", self.own(variable)),
        }
    }

    /// The variables called this, in any function.
    pub(crate) fn called(&self, name: &str) -> &[VariableId] {
        self.by_own_name.get(&*self.fold(name)).map_or(&[], Vec::as_slice)
    }

    /// The variables that `owner.name` plus a suffix could mean. The owner may lack its first parts.
    pub fn matching(&self, owner: &str, name: &str, suffix: &str) -> Vec<VariableId> {
        let owner = self.fold(owner);
        let has_suffix = |&id: &VariableId| match self.suffixes[id.index()].as_str() {
            "" => suffix.is_empty() || suffix == format!("@{}", self.catalog[id].line),
            own => own == suffix,
        };
        let mut exact = Vec::new();
        let mut partial = Vec::new();
        for id in self.called(name).iter().copied().filter(has_suffix) {
            match self.fold(self.owner(id)).strip_suffix(&*owner) {
                Some("") => exact.push(id),
                Some(rest) if owner.is_empty() || rest.ends_with(['.', '$']) => partial.push(id),
                _ => {}
            }
        }
        if exact.is_empty() { partial } else { exact }
    }

    /// The message for a name that the recording does not have.
    pub fn never_occurs(&self, name: &str) -> String {
        let whole: Vec<String> = self.catalog.variable_ids().map(|id| self.whole(id)).collect();
        let own = self.catalog.variables().iter().map(|variable| variable.name.as_str());
        suggesting(
            format!("no variable is named `{name}`"),
            name,
            own.chain(whole.iter().map(String::as_str)),
        )
    }
}

fn owner_name(catalog: &Catalog, variable: VariableId) -> &str {
    match &catalog[variable].owner {
        Owner::Global(namespace) => namespace,
        Owner::Local(function) if catalog[*function].name == TOP_LEVEL => "",
        Owner::Local(function) => &catalog[*function].name,
    }
}

/// Every thread of the run by its latest name. A name that an earlier thread has gains `#ID`.
pub fn thread_labels(replay: &Replay) -> wavestep_trace::Result<BTreeMap<ThreadId, String>> {
    let trace = replay.trace();
    let mut names = BTreeMap::new();
    for chunk in 0..trace.chunk_count() {
        let summary = trace.summary(chunk)?;
        names.extend(summary.threads.iter().map(|thread| (thread.id, thread.name.to_string())));
    }
    names.entry(MAIN_THREAD).or_insert_with(|| wavestep_model::MAIN_THREAD_NAME.into());
    let mut taken = rustc_hash::FxHashSet::default();
    for (id, name) in &mut names {
        if !taken.insert(name.clone()) {
            *name = format!("{name}#{}", id.0);
        }
    }
    Ok(names)
}

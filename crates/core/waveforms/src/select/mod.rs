//! Chooses signals: those a user names, or a useful default, with each object opened into its parts.

mod choose;
mod explore;
mod kinds;
mod part_changes;
mod pick;
mod survey;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use wavestep_expressions::{Fault, Names, Root, Signal, ThreadDepth, thread_labels};
use wavestep_model::text::{glob_matches, suggesting};
use wavestep_model::{MAIN_THREAD, Owner, ThreadId};
use wavestep_trace::Replay;

use self::explore::Explorer;
pub use self::kinds::Kinds;
pub use self::pick::{Picked, STEPS_PLAYED_TO_PICK, pick};
use crate::{Error, Result, StepRange};

/// How far objects are opened.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Elements, entries or fields of one object.
    pub width: usize,
    /// Levels below a variable.
    pub depth: usize,
    pub signals: usize,
    /// A longer range is only sampled for its parts and kinds, in no more steps than this.
    pub steps_played: u64,
}

#[derive(Default)]
pub struct Selection {
    /// Each is followed by its parts.
    pub signals: Vec<Selected>,
    /// What the bounds left out, each as a phrase: "xs after the first 100 of 4000".
    pub left_out: Vec<String>,
}

#[derive(Clone)]
pub struct Selected {
    pub signal: Signal,
    /// Its name in pieces, for a viewer that has a tree.
    pub path: Vec<PathSegment>,
    pub kinds: Kinds,
    pub has_parts: bool,
    /// The most fields, elements or entries that it was seen to have.
    pub largest: usize,
    /// Whether it was seen to change inside one object. Only [`pick`] looks for that.
    pub changes_in_place: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathSegment {
    /// A thread, a package, a class, a function, a variable or a field.
    Name(String),
    /// An index or a key, as it is written between brackets.
    Subscript(String),
}

/// The signals that some patterns name; with none, every variable of the program's own that is written.
/// A name means what a frame sees, if one is given.
pub fn select(
    patterns: &[String],
    seen_from: Option<(&mut Replay, ThreadDepth)>,
    range: &StepRange,
    bounds: Bounds,
) -> Result<Selection> {
    let mut start = Replay::new(range.trace.clone());
    let (replay, frame) = seen_from.map_or((&mut start, None), |(replay, frame)| (replay, Some(frame)));
    let names = Names::new(replay.catalog());
    let mut explorer = Explorer::new(&names, bounds);
    let threads = thread_labels(replay)?;
    let mut globs = Vec::new();
    for pattern in patterns {
        match Signal::named(pattern, &names, replay, frame) {
            // A name with no thread stands for the threads that have it, if its own has not.
            Ok(signal) if !pattern.contains('/') && !elsewhere(&signal, range)?.is_empty() => {
                globs.push((pattern, None))
            }
            Ok(signal) => explorer.add_named(signal, &threads),
            Err(Fault::Trace(error)) => return Err((*error).into()),
            Err(_) if pattern.contains(['*', '?']) => globs.push((pattern, None)),
            // A name that several functions have, or a function's own name, stands for all that it fits.
            Err(fault) => globs.push((pattern, Some(fault))),
        }
    }
    let named = explorer.names().len();
    let is_wanted =
        |name: &str| patterns.is_empty() || globs.iter().any(|(glob, _)| could_match_below(glob, name));
    for root in written_roots(range, !patterns.is_empty())? {
        if is_wanted(&root_name(root, &names, &threads).0) {
            explorer.add_variable(root, &threads, replay);
        }
    }
    explorer.explore(range)?;
    let is_kept = |node| node < named || (patterns.is_empty() && !explorer.is_idle_counter(node));
    let mut kept: Vec<bool> = (0..explorer.names().len()).map(is_kept).collect();
    for (glob, fault) in globs {
        let matching: Vec<usize> = (0..)
            .zip(explorer.names())
            .filter(|(_, name)| matches(glob, name))
            .map(|(node, _)| node)
            .collect();
        if matching.is_empty() {
            let known = explorer.names();
            return Err(fault.map_or_else(
                || Error::Refused(suggesting(format!("no signal matches `{glob}`"), glob, known)),
                Error::from,
            ));
        }
        matching.into_iter().for_each(|node| kept[node] = true);
    }
    Ok(explorer.finish(kept))
}

/// Every variable of the program's own that has a value in the range. The picked ones come first if they were
/// ranked, and no bound on the number of signals leaves them out.
pub fn select_all(picked: &Picked, range: &StepRange, bounds: Bounds) -> Result<Selection> {
    let replay = Replay::new(range.trace.clone());
    let names = Names::new(replay.catalog());
    let threads = thread_labels(&replay)?;
    let mut explorer = Explorer::new(&names, bounds);
    let mut seen = FxHashSet::default();
    for root in picked.ranked.iter().copied().chain(written_roots(range, false)?) {
        if seen.insert(root) {
            explorer.add_variable(root, &threads, &replay);
        }
    }
    explorer.explore(range)?;
    let is_whole_run = range.from.0 == 0 && range.to == range.trace.last_step();
    let mut kept = vec![false; explorer.nodes.len()];
    for root in explorer.roots() {
        kept[root] = (is_whole_run || explorer.nodes[root].has_had_value) && !explorer.is_idle_counter(root);
    }
    let is_full = explorer.nodes.len() >= bounds.signals;
    let mut all = explorer.finish(kept);
    if is_full {
        picked.selection.signals.iter().for_each(|selected| all.include(selected));
    }
    Ok(all)
}

/// If a path's local variable is written only on other threads, its name on each of those.
pub fn elsewhere(signal: &Signal, range: &StepRange) -> Result<Vec<String>> {
    if signal.calls().is_empty() {
        return Ok(Vec::new());
    }
    let local = signal.clone().expression().as_path();
    let Some((root, _)) = local else { return Ok(Vec::new()) };
    let mut writers = BTreeSet::new();
    for chunk in 0..=range.trace.chunk_of_step(range.to) {
        let summary = range.trace.summary(chunk)?;
        let writing = summary.threads.iter().filter(|thread| thread.written.contains(&root.variable));
        writers.extend(writing.map(|thread| thread.id));
        if writers.contains(&root.thread) {
            return Ok(Vec::new());
        }
    }
    let names = Names::new(range.trace.catalog());
    let threads = thread_labels(&Replay::new(range.trace.clone()))?;
    Ok(writers.into_iter().map(|thread| root_name(Root { thread, ..root }, &names, &threads).0).collect())
}

/// A name, and each tail of it that starts after a package, a class or a thread.
pub(crate) fn tails(name: &str) -> impl Iterator<Item = &str> {
    let variable_end = name.find('[').unwrap_or(name.len());
    std::iter::once(name).chain(name[..variable_end].match_indices(['.', '/']).map(|(at, _)| &name[at + 1..]))
}

fn matches(glob: &str, name: &str) -> bool {
    let is_inside = |tail: &str| tail.strip_prefix(glob).is_some_and(|rest| rest.starts_with('.'));
    // A glob that starts with a bare name, such as `a*`, is not tried on the variables of every function.
    let is_anchored = glob.find(['*', '?']).is_some_and(|wild| !glob[..wild].contains(['.', '[']));
    tails(name)
        .take(if is_anchored { 1 } else { usize::MAX })
        .any(|tail| glob_matches(glob, tail) || is_inside(tail))
}

fn could_match_below(glob: &str, root: &str) -> bool {
    let literal = &glob[..glob.find(['*', '?']).unwrap_or(glob.len())];
    tails(root).any(|tail| tail.starts_with(literal) || literal.starts_with(tail))
}

/// The variables written by the end of the range: globals first, then each thread's by function.
fn written_roots(range: &StepRange, with_library: bool) -> Result<Vec<Root>> {
    let catalog = range.trace.catalog();
    let mut roots = BTreeSet::new();
    let hides_globals = catalog.dialect.hides_library && !with_library;
    let library = catalog.functions().iter().filter(|function| hides_globals && function.library);
    let hidden: FxHashSet<&str> =
        library.map(|function| &*function.namespace).filter(|namespace| !namespace.is_empty()).collect();
    let is_shown = |namespace: &str, name: &str| {
        !hidden.contains(namespace) || catalog.dialect.counters.contains(&format!("{namespace}.{name}"))
    };
    for chunk in 0..=range.trace.chunk_of_step(range.to) {
        for thread in &range.trace.summary(chunk)?.threads {
            roots.extend(thread.written.iter().filter_map(|&variable| match &catalog[variable].owner {
                Owner::Global(namespace) => {
                    is_shown(namespace, &catalog[variable].name).then_some((MAIN_THREAD, None, variable))
                }
                &Owner::Local(function) => (with_library || !catalog[function].library).then_some((
                    thread.id,
                    Some(function),
                    variable,
                )),
            }));
        }
    }
    Ok(roots.into_iter().map(|(thread, _, variable)| Root { thread, variable }).collect())
}

fn root_name(root: Root, names: &Names, threads: &BTreeMap<ThreadId, String>) -> (String, Vec<PathSegment>) {
    let thread = if root.thread == MAIN_THREAD { None } else { threads.get(&root.thread) };
    let owner = names.owner(root.variable).split('.').filter(|piece| !piece.is_empty()).map(str::to_owned);
    let path = thread
        .cloned()
        .into_iter()
        .chain(owner)
        .chain([names.own(root.variable)])
        .map(PathSegment::Name)
        .collect();
    (
        format!(
            "{}{}",
            thread.map(|thread| format!("{thread}/")).unwrap_or_default(),
            names.whole(root.variable)
        ),
        path,
    )
}

impl Selection {
    /// Adds a signal that it lacks, after the other parts of its parent.
    fn include(&mut self, selected: &Selected) {
        if self.signals.iter().any(|known| known.path == selected.path) {
            return;
        }
        let above = &selected.path[..selected.path.len().saturating_sub(1)];
        if let Some(parent) = self.signals.iter_mut().find(|known| known.path == above) {
            parent.has_parts = true;
        }
        let last_sibling = self.signals.iter().rposition(|known| known.path.starts_with(above));
        self.signals.insert(last_sibling.map_or(self.signals.len(), |place| place + 1), selected.clone());
    }

    /// One sentence on what was left out, if anything was.
    pub fn omissions(&self) -> Option<String> {
        const MOST_NAMED: usize = 3;
        let rest = self.left_out.len().saturating_sub(MOST_NAMED);
        let named = self.left_out[..self.left_out.len() - rest].join("; ");
        (!named.is_empty()).then(|| {
            if rest == 0 {
                format!("left out: {named}")
            } else {
                format!("left out: {named}; and {rest} more")
            }
        })
    }
}

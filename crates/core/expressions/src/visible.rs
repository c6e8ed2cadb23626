//! Which variables a frame can see.

use rustc_hash::FxHashSet;
use wavestep_model::{Catalog, Cell, Moment, Owner, VariableId};
use wavestep_trace::{FrameView, Replay};

use crate::ThreadDepth;

/// One scope's own variables, in order of declaration.
#[derive(Debug)]
pub struct VisibleScope {
    pub kind: ScopeKind,
    pub variables: Vec<(VariableId, Cell)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// A block inside the function, nested this deep.
    Inner(u32),
    /// The parameters and the function's own body.
    Function,
    /// The globals of a namespace, which is empty for a script's.
    Global(String),
}

/// Whether the frame's running statement has just declared this variable. It is then visible, though
/// the scope of that statement's site does not have it yet.
pub(crate) fn is_fresh(view: &FrameView, variable: VariableId, last_gap: Moment) -> bool {
    view.local(variable).written > view.frame.scope_since().max(last_gap)
}

pub fn is_in_scope(replay: &Replay, view: &FrameView, variable: VariableId) -> bool {
    let catalog = replay.catalog();
    is_fresh(view, variable, replay.last_gap())
        || catalog.chain(view.frame.scope(catalog)).any(|link| link.variable == variable)
}

/// How near a namespace is to code in `inner`: its own is nearest, then those around it, then a script's.
pub(crate) fn nearness(namespace: &str, inner: &str) -> Option<usize> {
    let rest = inner.strip_prefix(namespace)?;
    (namespace.is_empty() || rest.is_empty() || rest.starts_with(['$', '.'])).then_some(rest.len())
}

/// The scopes that a frame sees, innermost first. With no frame there are only a script's globals.
pub fn blocks(replay: &Replay, at: ThreadDepth) -> Vec<VisibleScope> {
    let catalog = replay.catalog();
    let view = replay.frame(at.thread, at.depth);
    let mut blocks = view.map(|view| local_blocks(replay, &view)).unwrap_or_default();
    let inner = view.map_or("", |view| &catalog[view.frame.function].namespace);
    let mut namespaces = std::collections::BTreeMap::new();
    for &variable in catalog.globals() {
        if let Owner::Global(namespace) = &catalog[variable].owner
            && let Some(distance) = nearness(namespace, inner)
            && !replay.global(variable).value.is_absent()
            && !is_unset_property(replay, variable)
        {
            let new = || VisibleScope { kind: ScopeKind::Global(namespace.clone()), variables: Vec::new() };
            namespaces
                .entry(distance)
                .or_insert_with(new)
                .variables
                .push((variable, replay.global(variable).clone()));
        }
    }
    blocks.extend(namespaces.into_values());
    blocks
}

fn is_unset_property(replay: &Replay, global: VariableId) -> bool {
    replay.global(global).value == wavestep_model::Value::Null
        && crate::semantics_of(replay.trace()).is_some_and(|own| own.is_property(global, replay.catalog()))
}

fn local_blocks(replay: &Replay, view: &FrameView) -> Vec<VisibleScope> {
    let catalog: &Catalog = replay.catalog();
    let mut links: Vec<(u32, VariableId)> =
        catalog.chain(view.frame.scope(catalog)).map(|link| (link.block, link.variable)).collect();
    let chained: FxHashSet<VariableId> = links.iter().map(|&(_, variable)| variable).collect();
    let innermost = links.first().map_or(0, |&(block, _)| block);
    links.reverse();
    let fresh =
        view.assigned().filter(|&(id, _)| !chained.contains(&id) && is_fresh(view, id, replay.last_gap()));
    links.extend(fresh.map(|(variable, _)| (innermost, variable)));
    let block = |links: &[(u32, VariableId)]| VisibleScope {
        kind: if links[0].0 == 0 { ScopeKind::Function } else { ScopeKind::Inner(links[0].0) },
        variables: links.iter().map(|&(_, variable)| (variable, view.local(variable).clone())).collect(),
    };
    links.retain(|&(_, variable)| !view.local(variable).value.is_absent());
    links.chunk_by(|a, b| a.0 == b.0).rev().map(block).collect()
}

/// All that a frame sees, with inner names hiding outer ones. Its locals come first, from the outermost, and then
/// the globals, from the nearest namespace.
pub fn visible(replay: &Replay, at: ThreadDepth) -> Vec<(VariableId, Cell)> {
    let catalog = replay.catalog();
    let mut seen = FxHashSet::default();
    let mut locals = Vec::new();
    let mut globals = Vec::new();
    for block in blocks(replay, at) {
        let unhidden = block.variables.into_iter().rev().filter(|(id, _)| seen.insert(&catalog[*id].name));
        let mut variables: Vec<_> = unhidden.collect();
        variables.reverse();
        if matches!(block.kind, ScopeKind::Global(_)) {
            globals.append(&mut variables);
        } else {
            locals.splice(..0, variables);
        }
    }
    locals.append(&mut globals);
    locals
}

//! Which variable of one side answers to which of the other.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use wavestep_expressions::Names;
use wavestep_model::text::{glob_matches, suggesting};
use wavestep_model::{Owner, VariableId};

use super::extent::Extent;
use super::types::Types;
use crate::{Error, Result};

/// A variable that both sides have, by its index in [`Pairing::names`].
pub type PairedVariable = u32;

pub struct Pairing {
    pub names: Vec<String>,
    /// For each side, by variable.
    pub shared: [Vec<Option<PairedVariable>>; 2],
    pub not_compared: Vec<String>,
    /// The fields that some type of each side has.
    pub fields: FxHashSet<String>,
    pub types: Types,
    /// For each shared variable, whether the globs take all of it.
    is_wanted: Vec<bool>,
    globs: Vec<String>,
}

/// A side's variables: each with its owner, which is empty in a scope, and its own name.
fn variables(side: &Extent) -> Vec<(VariableId, String, String)> {
    let catalog = side.trace.catalog();
    let names = Names::new(side.trace.catalog());
    let is_outside_test = |function| side.test.as_ref().is_some_and(|test| !test.code.contains(function));
    let describe = |id: VariableId| {
        let owner = match (&side.scope, &catalog[id].owner) {
            (Some(scope), Owner::Local(function)) if scope.contains(function) => "",
            (Some(_), _) => return None,
            (None, Owner::Local(function)) if catalog[*function].library => return None,
            (None, Owner::Local(function)) if is_outside_test(function) => return None,
            (None, _) => names.owner(id),
        };
        Some((id, owner.to_owned(), catalog[id].name.clone()))
    };
    catalog.variable_ids().filter_map(describe).collect()
}

pub fn whole(owner: &str, name: &str) -> String {
    if owner.is_empty() { name.into() } else { format!("{owner}.{name}") }
}

impl Pairing {
    pub fn new(sides: &[Extent; 2], globs: &[String]) -> Result<Self> {
        let variables = [0, 1].map(|side| variables(&sides[side]));
        let owners: [BTreeSet<&str>; 2] =
            [0, 1].map(|side| variables[side].iter().map(|(_, owner, _)| owner.as_str()).collect());
        let mut groups: BTreeMap<_, (String, [Vec<VariableId>; 2])> = BTreeMap::new();
        for (side, (id, owner, name)) in
            (0..2).flat_map(|side| variables[side].iter().map(move |variable| (side, variable)))
        {
            // Where a class was renamed, as from `Good` to `Bad`, its members still answer to each other.
            let key = match &sides[side].trace.catalog()[*id].owner {
                _ if owners[1 - side].contains(owner.as_str()) => owner,
                Owner::Local(_) => owner.rsplit('.').next().unwrap_or(owner),
                Owner::Global(_) => "",
            };
            groups.entry((key, name.as_str())).or_insert_with(|| (whole(owner, name), Default::default())).1
                [side]
                .push(*id);
        }
        let fields = |side: usize| -> FxHashSet<String> {
            sides[side].trace.catalog().types().iter().flat_map(|declared| declared.fields.clone()).collect()
        };
        let mut pairing = Self {
            names: Vec::new(),
            shared: [0, 1].map(|side| vec![None; sides[side].trace.catalog().variables().len()]),
            not_compared: Vec::new(),
            fields: &fields(0) & &fields(1),
            types: Types::new(sides),
            is_wanted: Vec::new(),
            globs: globs.iter().map(|glob| without_scope(glob, sides)).collect(),
        };
        for (name, ids) in groups.into_values() {
            if ids.iter().any(Vec::is_empty) {
                pairing.not_compared.push(name);
                continue;
            }
            for (shared, ids) in pairing.shared.iter_mut().zip(ids) {
                ids.into_iter()
                    .for_each(|id| shared[id.index()] = Some(pairing.names.len() as PairedVariable));
            }
            pairing.is_wanted.push(globs.is_empty() || pairing.matches(&name));
            pairing.names.push(name);
        }
        pairing.check_globs().map(|()| pairing)
    }

    fn check_globs(&self) -> Result<()> {
        let could_match = |glob: &str| self.names.iter().any(|name| may_fit_inside(glob, name));
        self.globs.iter().find(|glob| !could_match(glob)).map_or(Ok(()), |glob| {
            let message = format!("`{glob}` matches no variable that both sides have");
            Err(Error::Refused(suggesting(message, glob, self.names.iter().map(String::as_str))))
        })
    }

    fn matches(&self, name: &str) -> bool {
        self.globs.iter().any(|glob| fits(glob, name))
    }

    /// Whether a write to a variable is compared. `path` gives the whole path of a write inside it.
    #[inline]
    pub fn wants(&self, variable: Option<PairedVariable>, path: impl FnOnce() -> String) -> bool {
        variable.map_or(self.globs.is_empty(), |variable| {
            self.is_wanted[variable as usize] || self.matches(&path())
        })
    }

    /// Whether a write to any part of the object at this path could be compared.
    pub fn may_want_inside(&self, variable: Option<PairedVariable>, path: &str) -> bool {
        self.wants(variable, || path.into()) || self.globs.iter().any(|glob| may_fit_inside(glob, path))
    }
}

/// Whether a glob fits a name, or could fit a path that starts with it.
fn may_fit_inside(glob: &str, name: &str) -> bool {
    let root = &glob[..glob.find('[').unwrap_or(glob.len())];
    root.match_indices('.').map(|(end, _)| &root[..end]).chain([root]).any(|start| fits(start, name))
}

fn fits(glob: &str, name: &str) -> bool {
    crate::select::tails(name).any(|tail| glob_matches(glob, tail))
}

/// In a scope, `badSort.arr` means `arr`.
fn without_scope(glob: &str, sides: &[Extent; 2]) -> String {
    let functions =
        sides.iter().flat_map(|side| side.scope.iter().flatten().map(|&id| &side.trace.catalog()[id].name));
    let mut rests = functions
        .flat_map(|name| crate::select::tails(name))
        .filter_map(|tail| glob.strip_prefix(tail)?.strip_prefix('.'));
    rests.next().unwrap_or(glob).into()
}

//! Declarations that are numbered before there is a recorder, as when ids are compiled into code.
//! Invariant: the recorder gets all of its declarations of a kind from here, so it gives the same numbers.

use wavestep_model::{Catalog, Declaration};
use wavestep_trace::Recorder;

#[derive(Default)]
pub struct PendingDeclarations {
    undelivered: Vec<Declaration>,
    counts: Counts,
}

/// How many there are of each kind, delivered or not.
#[derive(Clone, Copy, Default)]
struct Counts {
    sources: u32,
    functions: u32,
    variables: u32,
    scopes: u32,
    sites: u32,
    types: u32,
    code: u32,
    structures: u32,
}

/// A point to go back to, until the next delivery.
#[derive(Clone, Copy)]
pub struct Savepoint {
    undelivered: usize,
    counts: Counts,
}

impl PendingDeclarations {
    /// Returns the number that the recorder will give it.
    pub fn declare(&mut self, declaration: Declaration) -> u32 {
        let count = match declaration {
            Declaration::Source(_) => &mut self.counts.sources,
            Declaration::Function(_) => &mut self.counts.functions,
            Declaration::Variable(_) => &mut self.counts.variables,
            Declaration::Scope(_) => &mut self.counts.scopes,
            Declaration::Site(_) => &mut self.counts.sites,
            Declaration::Type(_) => &mut self.counts.types,
            Declaration::Code(_) => &mut self.counts.code,
            Declaration::Structure(_) => &mut self.counts.structures,
        };
        self.undelivered.push(declaration);
        *count += 1;
        *count - 1
    }

    /// Gives the recorder those that it does not have yet.
    #[inline]
    pub fn deliver(&mut self, recorder: &mut Recorder) {
        for declaration in self.undelivered.drain(..) {
            recorder.declare(declaration);
        }
    }

    pub fn site_count(&self) -> usize {
        self.counts.sites as usize
    }

    /// How many there are of the most numerous kind.
    pub fn largest_count(&self) -> u32 {
        let Counts { sources, functions, variables, scopes, sites, types, .. } = self.counts;
        sources.max(functions).max(variables).max(scopes).max(sites).max(types)
    }

    pub fn savepoint(&self) -> Savepoint {
        Savepoint { undelivered: self.undelivered.len(), counts: self.counts }
    }

    /// Takes back what was declared since, so that its numbers are given out again.
    pub fn roll_back(&mut self, savepoint: Savepoint) {
        self.undelivered.truncate(savepoint.undelivered);
        self.counts = savepoint.counts;
    }
}

/// All that a compiler has declared, under the same ids.
impl From<&Catalog> for PendingDeclarations {
    fn from(catalog: &Catalog) -> Self {
        // Each kind refers only to itself and to those before it here.
        let declarations = (catalog.sources().iter().cloned().map(Declaration::Source))
            .chain(catalog.functions().iter().cloned().map(Declaration::Function))
            .chain(catalog.variables().iter().cloned().map(Declaration::Variable))
            .chain(catalog.scopes().iter().copied().map(Declaration::Scope))
            .chain(catalog.sites().iter().copied().map(Declaration::Site))
            .chain(catalog.types().iter().cloned().map(Declaration::Type))
            .chain(catalog.code().iter().cloned().map(Declaration::Code))
            .chain(catalog.structures().cloned().map(Declaration::Structure));
        let mut pending = Self::default();
        for declaration in declarations {
            pending.declare(declaration);
        }
        pending
    }
}

#[cfg(test)]
mod tests {
    use wavestep_model::{Function, Source, Type};

    use super::*;

    #[test]
    fn numbers_are_those_of_a_catalog_even_after_a_roll_back() {
        let source = || Declaration::Source(Source::default());
        let function = || Declaration::Function(Function::default());
        let mut pending = PendingDeclarations::default();
        let mut numbers = vec![pending.declare(source()), pending.declare(function())];
        let savepoint = pending.savepoint();
        pending.declare(function());
        pending.roll_back(savepoint);
        for declaration in [Declaration::Type(Type::default()), function(), source()] {
            numbers.push(pending.declare(declaration));
        }

        let mut catalog = Catalog::default();
        let given = pending.undelivered.into_iter().map(|declaration| catalog.declare(declaration).unwrap());
        assert_eq!(given.collect::<Vec<_>>(), numbers);
    }
}

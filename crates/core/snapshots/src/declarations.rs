//! Declares each variable, scope, site and type once, however often it is met.

use rustc_hash::FxHashMap;
use wavestep_engine::Binding;
use wavestep_model::{
    FunctionId, Owner, Scope, ScopeId, Shape, Site, SiteId, SourceId, Type, TypeId, Variable, VariableId,
};

use crate::Scene;

#[derive(Default)]
pub(crate) struct Declared {
    locals: FxHashMap<(FunctionId, String, u32), VariableId>,
    globals: FxHashMap<(String, String), VariableId>,
    scopes: FxHashMap<Scope, ScopeId>,
    sites: FxHashMap<(Site, bool), SiteId>,
    line_starts: FxHashMap<(SourceId, u32), Vec<SiteId>>,
    types: FxHashMap<(String, u8, Vec<String>), TypeId>,
}

impl Scene {
    pub fn variable(&mut self, variable: Variable) -> VariableId {
        let (name, line, owner) = (variable.name.clone(), variable.line, variable.owner.clone());
        let declare = || self.recorder.declare_variable(variable);
        match owner {
            Owner::Local(function) => {
                *self.declared.locals.entry((function, name, line)).or_insert_with(declare)
            }
            Owner::Global(namespace) => {
                *self.declared.globals.entry((namespace, name)).or_insert_with(declare)
            }
        }
    }

    /// A place with these variables in scope, oldest first. No breakpoint stops at one that is not the
    /// start of its line.
    pub fn site(
        &mut self,
        function: FunctionId,
        line: u32,
        variables: impl IntoIterator<Item = VariableId>,
        starts_line: bool,
    ) -> SiteId {
        let Self { recorder, declared, .. } = self;
        let scope = variables.into_iter().fold(None, |outer, variable| {
            let scope = Scope { variable, block: 0, outer };
            Some(*declared.scopes.entry(scope).or_insert_with(|| recorder.declare_scope(scope)))
        });
        let site = Site { function, line, column: 0, scope };
        *declared.sites.entry((site, starts_line)).or_insert_with(|| {
            let (source, id) = (recorder.catalog()[function].source, recorder.declare_site(site));
            declared.line_starts.entry((source, line)).or_default().extend(starts_line.then_some(id));
            id
        })
    }

    /// The sites met so far that start a line.
    pub fn binding(&self, source: SourceId, line: u32) -> Binding {
        let sites = self.declared.line_starts.get(&(source, line)).cloned().unwrap_or_default();
        Binding { source, line, sites, functions: Vec::new() }
    }

    pub fn type_of(&mut self, name: &str, shape: Shape, fields: Vec<String>) -> TypeId {
        *self.declared.types.entry((name.into(), shape as u8, fields.clone())).or_insert_with(|| {
            self.recorder.declare_type(Type { name: name.into(), shape, fields, ..Type::default() })
        })
    }
}

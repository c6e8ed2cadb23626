//! Declares each variable, scope, site and type once, however often it is met.

use rustc_hash::FxHashMap;
use wavestep_engine::Binding;
use wavestep_model::{
    FunctionId, Owner, Scope, Shape, Site, SiteId, SourceId, Type, TypeId, Variable, VariableId,
};
use wavestep_target_kit::Interner;

use crate::SnapshotWriter;

#[derive(Default)]
pub(crate) struct Interners {
    locals: Interner<Variable, (FunctionId, String, u32)>,
    globals: Interner<Variable, (String, String)>,
    scopes: Interner<Scope>,
    /// With whether it starts its line.
    sites: Interner<Site, (Site, bool)>,
    line_starts: FxHashMap<(SourceId, u32), Vec<SiteId>>,
    types: Interner<Type, (String, u8, [Vec<String>; 3])>,
}

impl SnapshotWriter {
    pub fn variable(&mut self, variable: Variable) -> VariableId {
        let Self { recorder, interners, .. } = self;
        let name = variable.name.clone();
        match variable.owner.clone() {
            Owner::Local(function) => {
                interners.locals.get_or_declare((function, name, variable.line), recorder, || variable)
            }
            Owner::Global(namespace) => {
                interners.globals.get_or_declare((namespace, name), recorder, || variable)
            }
        }
    }

    /// A site with these variables in scope, oldest first. No breakpoint stops at one that is not the
    /// start of its line.
    pub fn site(
        &mut self,
        function: FunctionId,
        line: u32,
        variables: impl IntoIterator<Item = VariableId>,
        starts_line: bool,
    ) -> SiteId {
        let Self { recorder, interners, .. } = self;
        let mut scope = None;
        for variable in variables {
            scope = Some(interners.scopes.intern(Scope { variable, block: 0, outer: scope }, recorder));
        }
        let site = Site { function, line, column: 0, scope };
        let known = recorder.catalog().sites().len();
        let id = interners.sites.get_or_declare((site, starts_line), recorder, || site);
        let is_new = id.index() == known;
        if is_new && starts_line {
            let source = recorder.catalog()[function].source;
            interners.line_starts.entry((source, line)).or_default().push(id);
        }
        id
    }

    /// The sites met so far that start a line.
    pub fn binding(&self, source: SourceId, line: u32) -> Binding {
        let sites = self.interners.line_starts.get(&(source, line)).cloned().unwrap_or_default();
        Binding { source, line, sites, functions: Vec::new() }
    }

    pub fn type_of(&mut self, name: &str, shape: Shape, fields: Vec<String>) -> TypeId {
        self.class(Type { name: name.into(), shape, fields, ..Type::default() })
    }

    /// As [`SnapshotWriter::type_of`], for a type of which more is known.
    pub fn class(&mut self, class: Type) -> TypeId {
        let names = [class.fields.clone(), class.supertypes.clone(), class.members.clone()];
        let key = (class.name.clone(), class.shape as u8, names);
        self.interners.types.get_or_declare(key, &mut self.recorder, || class)
    }
}

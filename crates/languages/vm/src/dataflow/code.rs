//! Pairs a recording's functions with those of the program that was compiled again.
//! Invariant: a function has code only if its source, its sites and its variables are the same in both.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use wavestep_dataflow::{Flows, StepInfo};
use wavestep_model::{Catalog, FunctionId, Owner, SiteId, VariableId};
use wavestep_trace::Result;

use super::follower::Subject;
use super::graph::Layout;
use crate::Program;
use crate::bytecode::Register;

pub struct Codes {
    /// By the recording's function: the program's own, and the recording's sites.
    functions: Vec<(Option<FunctionId>, Vec<SiteId>)>,
    /// By the program's global.
    pub globals: Vec<Option<VariableId>>,
    made: Vec<OnceLock<Option<Arc<Code>>>>,
}

pub struct Code {
    /// As the program numbers it.
    pub function: FunctionId,
    pub addresses: Range<usize>,
    pub is_plumbing: bool,
    pub layout: Layout,
    /// The recording's site for each of the program's.
    pub sites: HashMap<SiteId, SiteId>,
    /// The recording's variable for each of the program's locals.
    pub locals: HashMap<VariableId, VariableId>,
    /// By the recording's variable.
    pub registers: HashMap<VariableId, Register>,
    /// The registers that may keep a value from one step to another, with no variable.
    pub hidden: Vec<Register>,
}

fn global_name(catalog: &Catalog, global: VariableId) -> (&str, &str) {
    match &catalog[global].owner {
        Owner::Global(namespace) => (namespace, &catalog[global].name),
        Owner::Local(_) => ("", &catalog[global].name),
    }
}

impl Codes {
    pub fn new(program: &Program, recorded: &Catalog) -> Self {
        let own = program.catalog();
        let mut functions: Vec<_> =
            program.matching_functions(recorded).into_iter().map(|function| (function, Vec::new())).collect();
        for site in recorded.site_ids() {
            functions[recorded[site].function.index()].1.push(site);
        }
        let by_name: HashMap<_, _> =
            recorded.globals().iter().map(|&global| (global_name(recorded, global), global)).collect();
        Self {
            globals: own.globals().iter().map(|&id| by_name.get(&global_name(own, id)).copied()).collect(),
            made: functions.iter().map(|_| OnceLock::new()).collect(),
            functions,
        }
    }
}

impl Subject<'_> {
    pub fn code(&self, recorded: FunctionId) -> Option<Arc<Code>> {
        self.codes.made.get(recorded.index())?.get_or_init(|| self.pair(recorded).map(Arc::new)).clone()
    }

    fn pair(&self, recorded: FunctionId) -> Option<Code> {
        let program = self.program;
        let own = program.catalog();
        let (function, recorded_sites) = &self.codes.functions[recorded.index()];
        let function = (*function)?;
        let first_site = own.sites().partition_point(|site| site.function < function);
        let own_sites: Vec<SiteId> =
            own.site_ids().skip(first_site).take_while(|&site| own[site].function == function).collect();
        let recorded_locals = self.catalog.locals(recorded);
        let place = |catalog: &Catalog, site: SiteId| (catalog[site].line, catalog[site].column);
        let own_places = own_sites.iter().map(|&site| place(own, site));
        let own_names = own.locals(function).iter().map(|&local| &own[local].name);
        let is_same = own.source_of(function).text() == self.catalog.source_of(recorded).text()
            && own_places.eq(recorded_sites.iter().map(|&site| place(&self.catalog, site)))
            && own_names.eq(recorded_locals.iter().map(|&local| &self.catalog[local].name));
        if !is_same {
            return None;
        }

        let sites = own_sites.into_iter().zip(recorded_sites.iter().copied()).collect();
        let locals: HashMap<VariableId, VariableId> =
            own.locals(function).iter().copied().zip(recorded_locals.iter().copied()).collect();
        let hidden = &program.hidden[program.hidden.partition_point(|(owner, _)| *owner < function)..];
        let mut hidden: Vec<Register> = hidden
            .iter()
            .take_while(|(owner, _)| *owner == function)
            .map(|(_, register)| *register)
            .collect();
        hidden.sort_unstable();
        hidden.dedup();
        let is_plumbing = self.natives.is_plumbing(function);
        Some(Code {
            function,
            addresses: program.addresses_of(function),
            is_plumbing,
            layout: Layout::of(function, &sites, is_plumbing, self)?,
            registers: locals.iter().map(|(own, &local)| (local, program.registers[own.index()])).collect(),
            sites,
            locals,
            hidden,
        })
    }
}

impl Code {
    /// The address at which a step began. A loop over items has one for its first step, and one for the others.
    pub fn start_of(&self, step: &StepInfo, flows: &mut Flows) -> Result<Option<usize>> {
        Ok(match self.layout.starts.get(&step.site).map(Vec::as_slice) {
            Some(&[only]) => Some(only),
            Some(&[first, later]) => {
                let previous = flows.steps.previous(step)?;
                let is_later =
                    previous.is_some_and(|previous| self.layout.sites_before(later).contains(&previous.site));
                Some(if is_later { later } else { first })
            }
            _ => None,
        })
    }
}

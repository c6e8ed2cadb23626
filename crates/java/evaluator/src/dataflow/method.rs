//! What is known of a recorded method before it runs: its code, and where its steps and its named variables are.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wavestep_classfile::{Class, Instruction, Kind, Operation};
use wavestep_dataflow::{BlockId, FlowGraph};
use wavestep_java_common::local_names::{self, LocalNames};
use wavestep_java_common::source_map::SourceMap;
use wavestep_java_common::steps;
use wavestep_model::{Catalog, FunctionId, SiteId, VariableId};

use super::graph;
use super::texts::{self, Description};
use crate::classes::linked::{Action, LinkedCode};
use crate::classes::{Classes, MethodInfo};

pub struct Method {
    pub code: Body,
    /// For each instruction. Code that is never reached has none.
    pub descriptions: Vec<Option<Description>>,
    pub blocks: Vec<BlockId>,
    pub graph: Arc<FlowGraph>,
    /// `this` and the parameters, where they have names.
    pub parameters: Vec<Option<VariableId>>,
    pub parameter_slots: Vec<usize>,
    starts: FxHashMap<SiteId, usize>,
}

/// A method's instructions, with what the recording has for each.
pub struct Body {
    pub function: FunctionId,
    pub linked: LinkedCode,
    pub instructions: Vec<Instruction>,
    /// The site of the step that comes before it.
    pub sites: Vec<Option<SiteId>>,
    /// The named variable that it reads or writes.
    pub variables: Vec<Option<VariableId>>,
    pub lines: Vec<u32>,
}

impl Method {
    /// None if no method in the recording's class file has the steps that the function has.
    pub fn of(function: FunctionId, classes: &Classes) -> Option<Self> {
        let catalog = &*classes.catalog;
        let declared = &catalog[function];
        let file = classes.declarations(&declared.namespace)?;
        let name = declared.name.strip_prefix(&declared.namespace)?.strip_prefix('.')?;
        // Overloads on one line are alike in all but their order.
        let is_twin = |other: &FunctionId| *other < function && catalog[*other] == *declared;
        let earlier = classes.functions(&declared.namespace).iter().filter(|other| is_twin(other)).count();
        let candidates = file.methods.iter().enumerate().filter(|(_, method)| method.id.name == name);
        let mut fitting: Vec<Self> = candidates
            .filter_map(|(index, method)| Self::fitted(function, file.parsed(), index, method, catalog))
            .collect();
        let chosen = earlier.checked_rem(fitting.len())?;
        Some(fitting.swap_remove(chosen))
    }

    fn fitted(
        function: FunctionId,
        class: &Class,
        index: usize,
        method: &MethodInfo,
        catalog: &Catalog,
    ) -> Option<Self> {
        let raw = class.code(index).ok()??;
        let source_map = SourceMap::parse(class.source_map().unwrap_or_default());
        let count = raw.instructions.len();
        let lines: Vec<u32> =
            (0..count).map(|at| raw.line_at(at).map_or(0, |line| source_map.line(line))).collect();

        // A JVM's recording declares a method's sites together, in the order of its code.
        let first = catalog.sites().partition_point(|site| site.function < function);
        let mut declared =
            (first as u32..).map(SiteId).take_while(|&site| catalog.is_site_of(site, function));
        let mut sites = vec![None; count];
        let mut starts = FxHashMap::default();
        for (at, _) in steps::find(&raw).into_iter().enumerate().filter(|&(_, is_step)| is_step) {
            let Some(position) = steps::safe_index(&raw, at) else { continue };
            let site = declared.next().filter(|&site| catalog[site].line == lines[at])?;
            sites[position] = Some(site);
            starts.insert(site, position);
        }
        if declared.next().is_some() {
            return None;
        }

        let member = &class.methods[index];
        let ids = catalog.locals(function);
        let has_names = !raw.variables.is_empty();
        let names = if ids.is_empty() {
            LocalNames::default()
        } else {
            LocalNames::read(class, member, &raw, has_names).ok()?
        };
        if !names.variables.iter().map(|local| &local.name).eq(ids.iter().map(|&id| &catalog[id].name)) {
            return None;
        }
        let mut parameters = Vec::new();
        let mut parameter_slots = Vec::new();
        let mut by_slot = FxHashMap::default();
        for (slot, descriptor) in local_names::arguments(class, member).ok()? {
            let variable = names.argument(&raw, slot, Kind::of(&descriptor)).map(|named| ids[named.variable]);
            by_slot.extend(variable.map(|variable| (slot, variable)));
            parameters.push(variable);
            parameter_slots.push(slot.into());
        }
        let stores = names.stores(&raw, &raw.construction(&class.pool).ok()?);
        let variable =
            |(at, stored): (usize, Option<local_names::LiveRange>)| match raw.instructions[at].operation {
                Operation::Load(kind, slot) => names
                    .at(at, slot, kind)
                    .map(|named| ids[named.variable])
                    .or_else(|| by_slot.get(&slot).copied()),
                _ => stored.map(|named| ids[named.variable]),
            };
        let variables = stores.into_iter().enumerate().map(variable).collect();

        let code = Body {
            function,
            linked: method.link()?,
            instructions: raw.instructions,
            sites,
            variables,
            lines,
        };
        let descriptions = texts::describe(&code, catalog)?;
        let (graph, blocks) = graph::build(&code, &descriptions)?;
        Some(Self { code, descriptions, blocks, graph: Arc::new(graph), parameters, parameter_slots, starts })
    }

    pub fn start_of(&self, site: SiteId) -> Option<usize> {
        self.starts.get(&site).copied()
    }

    pub fn is_handler(&self, at: usize) -> bool {
        self.code.linked.handlers.iter().any(|handler| handler.target == at)
    }

    /// Whether nothing of an earlier step is on the operand stack there.
    pub fn starts_statement(&self, site: SiteId) -> bool {
        let is_empty = |at: usize| self.descriptions[at].as_ref().is_some_and(|own| own.depth == 0);
        self.start_of(site).is_some_and(|at| is_empty(at) || self.is_handler(at))
    }

    /// The instructions that come after one in its statement, as they lie in the code.
    pub fn rest_of_statement(&self, at: usize) -> impl Iterator<Item = &Action> {
        const FARTHEST: usize = 200;
        let later = (at + 1..self.code.sites.len()).take(FARTHEST);
        later
            .take_while(|&at| !self.code.sites[at].is_some_and(|site| self.starts_statement(site)))
            .map(|at| &self.code.linked.actions[at])
    }
}

//! Cuts a function's instructions into blocks.
//!
//! What the compiler adds unseen is left out: the test of whether a class has set up its statics, the check of a
//! receiver for null, and a `finally` block that has no step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use wavestep_dataflow::{Block, BlockId, Edge, FlowGraph};
use wavestep_model::{ArcStr, FunctionId, SiteId};

use super::Effect;
use super::follower::Subject;
use super::operand::excerpt;
use crate::Program;
use crate::bytecode::{Address, Op};
use crate::program::{ExceptionHandler, TestText};

pub struct Layout {
    pub graph: Arc<FlowGraph>,
    /// By the address at which each starts.
    blocks: BTreeMap<usize, BlockId>,
    /// By address: the text of each test that the source shows, and what it gave if it jumps.
    pub tests: HashMap<usize, (ArcStr, bool)>,
    /// By the recording's site, in order.
    pub starts: HashMap<SiteId, Vec<usize>>,
    /// An inner one comes before those around it.
    pub handlers: Vec<ExceptionHandler>,
    /// By block, the sites of the steps that may come just before it.
    before: HashMap<BlockId, Vec<SiteId>>,
}

impl Layout {
    pub fn of(
        function: FunctionId,
        sites: &HashMap<SiteId, SiteId>,
        is_plumbing: bool,
        subject: &Subject,
    ) -> Option<Self> {
        let builder = Builder::new(function, subject);
        let mut starts = HashMap::<SiteId, Vec<usize>>::default();
        for address in builder.addresses.clone() {
            if let Some(site) = builder.program.debug_info[address].step {
                starts.entry(*sites.get(&site)?).or_default().push(address);
            }
        }
        let extents = builder.extents();
        let blocks: BTreeMap<usize, BlockId> = extents.keys().copied().zip(0..).collect();
        let made =
            extents.iter().map(|(&start, &end)| builder.block(start..end, &blocks, sites, is_plumbing));
        let graph = Arc::new(FlowGraph::new(made.collect())?);

        let loop_starts = starts.values().filter(|addresses| addresses.len() > 1).flatten();
        let mut before: HashMap<BlockId, Vec<SiteId>> =
            loop_starts.filter_map(|address| Some((*blocks.get(address)?, Vec::new()))).collect();
        for (id, block) in (0..).zip(graph.blocks()) {
            for to in block.edges.iter().filter_map(|edge| edge.to) {
                if let Some(sites) = before.get_mut(&to) {
                    sites.extend_from_slice(&graph.sites(id));
                }
            }
        }
        Some(Self { graph, blocks, tests: builder.tests, starts, handlers: builder.handlers, before })
    }

    /// For code that is left out, it is the block before.
    pub fn block_at(&self, address: usize) -> BlockId {
        self.blocks.range(..=address).next_back().map_or(0, |(_, &block)| block)
    }

    /// The address is one of the two at which the steps of a loop over items begin.
    pub fn sites_before(&self, address: usize) -> &[SiteId] {
        self.before.get(&self.block_at(address)).map_or(&[], Vec::as_slice)
    }
}

struct Builder<'a> {
    program: &'a Program,
    function: FunctionId,
    addresses: Range<usize>,
    tests: HashMap<usize, (ArcStr, bool)>,
    handlers: Vec<ExceptionHandler>,
    /// The jumps that belong to what is left out. They count as going straight on.
    unseen: BTreeSet<usize>,
}

impl<'a> Builder<'a> {
    fn new(function: FunctionId, subject: &Subject<'a>) -> Self {
        let program = subject.program;
        let addresses = program.addresses_of(function);
        let is_own = |handler: &&ExceptionHandler| addresses.contains(&(handler.to as usize));
        let handlers = program.exception_table.iter().filter(is_own).cloned().collect();
        let mut builder = Self {
            program,
            function,
            addresses,
            tests: HashMap::default(),
            handlers,
            unseen: BTreeSet::new(),
        };
        for address in builder.addresses.clone() {
            match program.code[address] {
                Op::IfNull { to, .. } if subject.is_unseen_test(address) => {
                    builder.unseen.extend([address, (to as usize).saturating_sub(1)]);
                }
                Op::Detour { to, .. } if !builder.has_step_in_cleanup(to) => {
                    _ = builder.unseen.insert(address)
                }
                Op::Next { .. } => _ = builder.tests.insert(address, (builder.loop_text(address), true)),
                _ => {
                    if let Some(test) = program.test_at(address) {
                        builder.tests.insert(address, (builder.test_text(&test.text), test.jumps_when));
                    }
                }
            }
        }
        builder
    }

    fn excerpt(&self, span: &Range<usize>) -> ArcStr {
        excerpt(self.program.source_of(self.function).text(), span)
    }

    fn test_text(&self, text: &TestText) -> ArcStr {
        match text {
            TestText::Written(span) => self.excerpt(span),
            TestText::IsNull(span) => format!("{} == null", self.excerpt(span)).into(),
            TestText::Equal(left, right) => {
                format!("{} == {}", self.excerpt(left), self.excerpt(right)).into()
            }
        }
    }

    fn loop_text(&self, next: usize) -> ArcStr {
        let items = &self.program.origins[self.program.first_next(next) - 1].span;
        format!("more in {}", self.excerpt(items)).into()
    }

    fn has_step_in_cleanup(&self, start: Address) -> bool {
        let rest = start as usize..self.addresses.end;
        let mut within = rest.take_while(|&address| !matches!(self.program.code[address], Op::Rejoin { .. }));
        within.any(|address| self.program.debug_info[address].step.is_some())
    }

    /// The handler of a `finally` starts with a detour through it.
    fn shown_handlers(&self) -> impl Iterator<Item = &ExceptionHandler> {
        self.handlers
            .iter()
            .filter(|handler| handler.clause.is_some() || !self.unseen.contains(&(handler.to as usize)))
    }

    /// Where an instruction may go, unless it only goes straight on. None leaves the function.
    fn exits(&self, address: usize) -> Option<Vec<Option<usize>>> {
        let mut op = self.program.code[address];
        Some(match op {
            _ if self.unseen.contains(&address) => return None,
            Op::Return { .. } | Op::ReturnNothing | Op::Halt => vec![None],
            Op::Throw { .. } => {
                let inner =
                    self.shown_handlers().find(|handler| handler.covers.contains(&(address as Address)));
                vec![inner.map(|handler| handler.to as usize)]
            }
            Op::Jump { to } | Op::Detour { to, .. } => vec![Some(to as usize)],
            Op::Rejoin { .. } => self.program.returns_of(address).into_iter().map(Some).collect(),
            _ => {
                let mut exits = vec![Some(*op.target()? as usize), Some(address + 1)];
                // The way that the test is true comes first.
                if self.tests.get(&address).is_some_and(|&(_, jumps_when)| !jumps_when) {
                    exits.reverse();
                }
                exits
            }
        })
    }

    /// The start and the end of each block that can run.
    fn extents(&self) -> BTreeMap<usize, usize> {
        let mut waiting = vec![self.addresses.start];
        waiting.extend(
            self.addresses.clone().filter(|&address| self.program.debug_info[address].step.is_some()),
        );
        for handler in self.shown_handlers() {
            waiting.extend([handler.covers.start as usize, handler.to as usize]);
        }
        let mut leaders: BTreeSet<usize> = waiting.iter().copied().collect();
        for address in self.addresses.clone() {
            if let Some(exits) = self.exits(address) {
                leaders.extend(exits.into_iter().flatten().chain([address + 1]));
            }
        }
        let mut extents = BTreeMap::new();
        while let Some(start) = waiting.pop() {
            let end = leaders.range(start + 1..).next().copied().unwrap_or(self.addresses.end);
            if self.addresses.contains(&start) && extents.insert(start, end).is_none() {
                waiting.extend(self.exits(end - 1).unwrap_or(vec![Some(end)]).into_iter().flatten());
            }
        }
        extents
    }

    fn block(
        &self,
        extent: Range<usize>,
        blocks: &BTreeMap<usize, BlockId>,
        sites: &HashMap<SiteId, SiteId>,
        is_plumbing: bool,
    ) -> Block {
        let program = self.program;
        let last = extent.end - 1;
        let test = if is_plumbing { None } else { self.tests.get(&last).map(|(text, _)| text.clone()) };
        let labels = if test.is_some() { ["true", "false"] } else { ["", ""] };
        let exits = self.exits(last).unwrap_or(vec![Some(extent.end)]);
        let edge = |(index, to): (usize, Option<usize>)| Edge {
            to: to.and_then(|to| blocks.get(&to).copied()),
            label: labels.get(index).copied().unwrap_or_default().into(),
        };
        let tried = self.shown_handlers().filter(|handler| handler.covers.start as usize == extent.start);
        Block {
            starts: program.debug_info[extent.start].step.and_then(|site| sites.get(&site).copied()),
            line: program.frame_at(extent.start).line,
            test,
            edges: exits.into_iter().enumerate().map(edge).collect(),
            handlers: tried.filter_map(|handler| blocks.get(&(handler.to as usize)).copied()).collect(),
            calls: extent.filter_map(|address| self.callee_name(address)).collect(),
        }
    }

    /// Any class's method of the name may answer a call that is dispatched.
    fn callee_name(&self, address: usize) -> Option<ArcStr> {
        let catalog = self.program.catalog();
        match self.program.code[address] {
            Op::Call { function, .. } => Some(catalog[function].name.as_str().into()),
            Op::CallMethod { method, .. } => catalog[method].name.rsplit('.').next().map(ArcStr::from),
            _ => None,
        }
    }
}

impl Subject<'_> {
    /// Whether a test for null is of a class's flag, or only guards a throw.
    fn is_unseen_test(&self, address: usize) -> bool {
        let program = self.program;
        let Op::IfNull { test, .. } = program.code[address] else { return false };
        let is_flag =
            |global: u16| (program.catalog().globals().len()..program.globals).contains(&global.into());
        let before = address.checked_sub(1).map(|before| program.code[before]);
        matches!(before, Some(Op::GetGlobal { into, global }) if into == test && is_flag(global))
            || (program.function_at(address) == FunctionId(0) && is_flag(test))
            || matches!(program.code[address + 1], Op::Native { native, count: 0, .. }
                if self.natives.effect(native) == Effect::Fails && program.debug_info[address + 1].step.is_none())
    }
}

//! Where only stops are recorded: writes the program's frames and variables at a stop.
//! Invariant: a call that lasts from one stop to the next keeps its frame in the recording.

use wavestep_engine::Target;
use wavestep_model::{SiteId, VariableId};

use super::Debuggee;
use crate::Kind;

impl Debuggee {
    /// Whether the program has run since the recording last showed it. A whole recording always does.
    fn is_unseen(&self) -> bool {
        self.stops_only && !self.shown
    }

    /// Shows the program at the start of a statement.
    pub(super) fn show_step(&mut self) {
        if self.is_unseen() {
            // A frame that has a site already tells the engine that this is not the first step of its call.
            let is_first = self.observer().just_called;
            if let Some(site) = self.show_frames(!is_first) {
                self.recorder().step(site);
            }
        }
    }

    /// Shows the program in the middle of a statement, where a step would meet a breakpoint again.
    pub(super) fn show_midway(&mut self) {
        if self.is_unseen() {
            self.show_frames(true);
        }
    }

    /// The frame that has returned is still in the recording, and those outside it have not moved.
    pub(super) fn show_return(&mut self) {
        if self.is_unseen() {
            let depth = self.machine.state.callers.len() + 1;
            let result = self.machine.state.returned;
            self.unwind_to(depth + 1);
            self.show_variables();
            let (writer, heap) = self.writer();
            writer.returned(result, heap);
        }
    }

    /// Returns the innermost frame's site, and puts the frame there if asked to.
    fn show_frames(&mut self, with_site: bool) -> Option<SiteId> {
        let callers = &mut self.machine.state.callers;
        let kept = callers.iter().take_while(|caller| caller.callee_shown).count();
        callers.iter_mut().for_each(|caller| caller.callee_shown = true);
        let addresses: Vec<usize> = self.machine.frames().skip(kept).map(|(address, _)| address).collect();
        self.unwind_to(kept + 1);
        for (&call, &inside) in addresses.iter().zip(&addresses[1..]) {
            let program = &self.machine.program;
            let site = program.origins[call].site;
            let function = program.function_at(inside);
            if let Some(site) = site {
                self.recorder().at(site);
            }
            self.recorder().call(function);
        }
        let site = self.machine.program.origins[self.machine.at.address].site;
        if with_site && let Some(site) = site {
            self.recorder().at(site);
        }
        self.show_variables();
        site
    }

    fn unwind_to(&mut self, depth: usize) {
        let recorder = self.recorder();
        (depth..recorder.depth()).for_each(|_| recorder.unwind());
    }

    fn show_variables(&mut self) {
        self.shown = true;
        let program = &self.machine.program;
        let stack = &self.machine.stack;
        let value = |variable: VariableId, base: usize| {
            stack[base + usize::from(program.registers[variable.index()])].get()
        };
        let visible = program.catalog.globals();
        let unset_flags = (visible.len()..program.globals).filter(|&flag| stack[flag].get().is_null());
        let mut unassigned: Vec<VariableId> =
            unset_flags.flat_map(|flag| program.guarded_by(flag)).copied().collect();
        unassigned.sort_unstable();
        let assigned = visible.iter().filter(|global| unassigned.binary_search(global).is_err());
        let globals = assigned.map(|&global| (None, global, value(global, 0)));
        let locals = self.machine.frames().zip(1..).flat_map(|((address, base), depth)| {
            let scope = program.origins[address].site.and_then(|site| program.catalog[site].scope);
            program
                .catalog
                .chain(scope)
                .map(move |link| (Some(depth), link.variable, value(link.variable, base)))
        });
        let writes: Vec<_> =
            globals.chain(locals).filter(|(.., value)| value.kind() != Kind::Absent).collect();
        self.observer().unassigned(&unassigned);
        let (writer, heap) = self.writer();
        writes.into_iter().for_each(|(depth, variable, value)| writer.wrote(depth, variable, value, heap));
    }
}

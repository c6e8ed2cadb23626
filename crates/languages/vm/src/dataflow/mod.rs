//! Tells what flowed into each thing that a recorded step gave.
//!
//! The step's instructions are followed again beside its events. A register holds a recorded value with the reads
//! that it came from. Variables and cells are read from the recording, a call's result is taken from its event, and
//! whatever else an instruction works out is left to the machine in [`rerun`](crate::rerun). Where a value is still
//! unknown, `guesses` tries each way on and keeps those that fit the events.
//!
//! Invariant: a step has a flow only if its instructions account for all of its events.

mod bulk;
mod calls;
mod cells;
mod code;
mod effect;
mod events;
mod exceptions;
mod follower;
mod graph;
mod guesses;
mod instructions;
mod loops;
mod natives;
mod operand;

use std::sync::{Arc, OnceLock};

use wavestep_dataflow::{Dataflow, FlowGraph, Flows, StepFlow, StepInfo};
use wavestep_model::{Catalog, FunctionId};

use self::code::Codes;
pub use self::effect::{Effect, Given, NativeFlows, Taken};
use self::events::Events;
use self::follower::{Follower, Subject, Trust};
use self::guesses::Guesses;
use self::loops::Passes;
use crate::rerun::Interpreter;

/// A recording's program, which is compiled again when it is first needed.
pub trait Recompile: Send + Sync {
    /// None if it cannot be compiled.
    fn recompiled(&self, catalog: &Catalog) -> Option<(&Interpreter, &dyn NativeFlows)>;
}

pub struct VmDataflow {
    program: Arc<dyn Recompile>,
    codes: OnceLock<Codes>,
    passes: Passes,
}

impl VmDataflow {
    pub fn new(program: Arc<dyn Recompile>) -> Self {
        Self { program, codes: OnceLock::new(), passes: Passes::default() }
    }

    fn subject(&self, catalog: &Arc<Catalog>) -> Option<Subject<'_>> {
        let (interpreter, natives) = self.program.recompiled(catalog)?;
        let program = interpreter.rebuilt().program();
        let codes = self.codes.get_or_init(|| Codes::new(program, catalog));
        Some(Subject { interpreter, natives, program, codes, passes: &self.passes, catalog: catalog.clone() })
    }
}

impl Dataflow for VmDataflow {
    fn graph(&self, function: FunctionId, catalog: &Arc<Catalog>) -> Option<Arc<FlowGraph>> {
        Some(self.subject(catalog)?.code(function)?.layout.graph.clone())
    }

    fn follow(&self, step: &StepInfo, flows: &mut Flows) -> wavestep_trace::Result<Vec<StepFlow>> {
        let Some(subject) = self.subject(flows.trace.catalog()) else { return Ok(Vec::new()) };
        let Some(code) = subject.code(subject.catalog[step.site].function) else { return Ok(Vec::new()) };
        let Some(start) = code.start_of(step, flows)? else { return Ok(Vec::new()) };
        let events = Events::of(step, &subject, flows)?;
        for trust in [Trust::Natives, Trust::Instructions, Trust::Events] {
            let facts = Guesses::search(|guesses| {
                Follower::new(&subject, step, &events, flows, guesses, trust).run(&code, start)
            })?;
            if let Some(facts) = facts {
                return Ok(vec![StepFlow { step: *step, facts }]);
            }
        }
        Ok(Vec::new())
    }
}

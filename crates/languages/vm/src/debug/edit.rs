//! The debugger's `print` and `set` at the live end.
//!
//! What the user typed is compiled as a routine that takes copies of the frame's locals, and is run on top
//! of the stack. Invariant: afterward the program is exactly where it was, however that run ended.

use wavestep_engine::{Assign, Evaluate, Target, TargetError, ThreadDepth};
use wavestep_model::VariableId;
use wavestep_target_kit::StopConditions;

use super::Debuggee;
use crate::machine::{Next, Pause, Position};
use crate::observer::Followed;
use crate::program::Routine;
use crate::tree::{Action, Slot, Variable};
use crate::{Fault, Value};

/// How many steps the functions that an expression calls may take.
const BUDGET: u64 = 10_000_000;

/// A variable in scope, and its index in the stack.
type Local = (VariableId, usize);

impl Evaluate for Debuggee {
    fn evaluate(
        &mut self,
        frame: ThreadDepth,
        expression: &str,
    ) -> Result<wavestep_model::Value, TargetError> {
        let (locals, action) = self.resolve(frame, None, expression)?;
        let result = self.perform(&locals, &action)?;
        let (writer, heap) = self.writer();
        Ok(writer.datum(&result, heap).to_value())
    }
}

impl Assign for Debuggee {
    fn assign(&mut self, frame: ThreadDepth, path: &str, expression: &str) -> Result<(), TargetError> {
        let (locals, action) = self.resolve(frame, Some(path), expression)?;
        let Action::Assign(Slot::Local(local), value) = action else {
            return self.perform(&locals, &action).map(drop);
        };
        let value = self.perform(&locals, &Action::Evaluate(value))?;
        let (variable, index) = locals[local];
        self.machine.stack[index].set(value);
        let (writer, heap) = self.writer();
        writer.wrote(Some(frame.depth), variable, value, heap);
        Ok(())
    }
}

impl Debuggee {
    fn resolve(
        &mut self,
        frame: ThreadDepth,
        path: Option<&str>,
        expression: &str,
    ) -> Result<(Vec<Local>, Action), TargetError> {
        let missing = || TargetError::Refused(format!("there is no frame at depth {}", frame.depth));
        let (address, base) = self.machine.frames().nth(frame.depth.wrapping_sub(1)).ok_or_else(missing)?;
        let visible = self.visible(frame.depth);
        let program = &self.machine.program;
        let describe = |&id: &VariableId| {
            let wavestep_model::Variable { name, type_name, line, .. } = program.catalog[id].clone();
            Variable { name, type_name, line }
        };
        let described: Vec<Variable> = visible.iter().map(describe).collect();
        let action = self
            .machine
            .state
            .runtime
            .resolve(program.function_at(address), &described, path, expression)
            .map_err(TargetError::Refused)?;
        let locate = |id: VariableId| (id, base + usize::from(program.registers[id.index()]));
        Ok((visible.into_iter().map(locate).collect(), action))
    }

    /// A frame's locals, outermost first, as the recording shows them. Just after a write the machine is
    /// already at the next statement, which may see fewer, but their registers are still untouched.
    fn visible(&mut self, depth: usize) -> Vec<VariableId> {
        let Some(frame) = self.recorder().frame(depth) else { return Vec::new() };
        let is_innermost = depth == self.recorder().depth();
        let program = &self.machine.program;
        let locals = program.catalog.locals(frame.function);
        if frame.site.is_none() {
            return program.parameters(frame.function).to_vec();
        }
        let mut visible: Vec<_> =
            program.catalog.chain(frame.scope(&program.catalog)).map(|link| link.variable).collect();
        visible.reverse();
        let declared = self
            .just_written
            .filter(|local| is_innermost && locals.contains(local) && !visible.contains(local));
        visible.extend(declared);
        visible
    }

    fn perform(&mut self, locals: &[Local], action: &Action) -> Result<Value, TargetError> {
        let machine = &mut self.machine;
        let at = machine.at;
        let base = machine.top();
        let depth = machine.state.callers.len();
        let texts = machine.program.texts.len();
        machine.floor = depth;
        let routine = machine.program.add_snippet(locals.len(), action);
        machine.load_constants();
        let observer = self.observer();
        observer.look_for(Some(StopConditions::after_steps(BUDGET)));
        let kept_changes = std::mem::replace(&mut observer.keeps_changes, true);

        let result = match routine {
            Some(routine) => self.run_snippet(routine, base, locals),
            None => Err("the expression is too large".into()),
        };

        let observer = self.observer();
        observer.keeps_changes = kept_changes;
        observer.hit = None;
        self.machine.at = at;
        self.machine.floor = 0;
        self.machine.state.thrown = None;
        self.machine.state.callers.truncate(depth);
        self.machine.state.constants.truncate(texts);
        self.machine.program.drop_snippet(texts);
        self.machine.followed_ops.truncate(self.machine.program.code.len());
        result.map_err(TargetError::Refused)
    }

    fn run_snippet(&mut self, routine: Routine, base: usize, locals: &[Local]) -> Result<Value, String> {
        let machine = &mut self.machine;
        machine.extend_stack(base);
        for (copy, &(_, index)) in machine.stack[base..].iter().zip(locals) {
            copy.set(machine.stack[index].get());
        }
        let result = base + locals.len();
        machine.stack[result].set(Value::ABSENT);
        machine.at = Position { address: routine.entry as usize, base, next: Next::Instruction };
        loop {
            match machine.proceed::<Followed>() {
                Pause::Halt => return Ok(machine.stack[result].get()),
                Pause::Hit => return Err(format!("the expression was given up after {BUDGET} steps")),
                Pause::Fault(Fault::Error { message, .. }) => return Err(message),
                Pause::Fault(Fault::NeedsInput) => return Err("the expression waits for input".into()),
                Pause::Fault(Fault::OutputClosed) => return Err("the program's output is closed".into()),
                _ if self.interrupt.is_raised() => return Err("the expression was interrupted".into()),
                Pause::Debugger => machine.pass(),
                Pause::Yield | Pause::Trap => {}
            }
        }
    }
}

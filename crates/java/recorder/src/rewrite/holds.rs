//! Under a debugger, puts a hook before each instruction that may run unrecorded code, so that the agent can hold
//! the thread there. [`crate::hold`] has the design.

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{Error, Kind, Operation, Signature, opcode};
use wavestep_java_common::selection::is_jdk;

use super::call_hook;
use super::lambdas::{LAMBDA_FACTORY, bootstrap_of};
use super::method::{Piece, Rewriter};
use crate::hold::{Callee, Method, is_harmless};

/// These link an `invokedynamic` that makes a lambda, joins strings, or serves a record or a `switch`.
const HARMLESS_BOOTSTRAPS: [&str; 4] = [
    LAMBDA_FACTORY,
    "java/lang/invoke/StringConcatFactory",
    "java/lang/runtime/ObjectMethods",
    "java/lang/runtime/SwitchBootstraps",
];

impl Rewriter<'_, '_> {
    pub fn report_calls(&mut self) -> Result<(), Error> {
        for (index, instruction) in self.code.instructions.iter().enumerate() {
            match (&instruction.operation, instruction.opcode) {
                (&Operation::Invoke(site), opcode::INVOKEDYNAMIC) => {
                    let bootstrap = bootstrap_of(self.class, site, &self.context.bootstraps)?;
                    if !HARMLESS_BOOTSTRAPS.contains(&self.class.pool.handle(bootstrap.method)?.owner) {
                        self.report_call(index, Callee::Unknown, &[])?;
                    }
                }
                (&Operation::Invoke(method), _) => self.report_invocation(index, method)?,
                (&Operation::Field(field), opcode::GETSTATIC | opcode::PUTSTATIC) => {
                    self.report_initialisation(index, self.class.pool.member(field)?.owner.into())?
                }
                (_, opcode::NEW) => {
                    let operand = &self.code.encoded(index)[1..];
                    let class = self.class.pool.class(u16::from_be_bytes([operand[0], operand[1]]))?;
                    self.report_initialisation(index, class.into())?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The first use of a library's class runs its static initialiser.
    fn report_initialisation(&mut self, index: usize, class: String) -> Result<(), Error> {
        if is_jdk(&class) || class == self.class.name || (self.context.request.is_rewritten)(&class) {
            return Ok(());
        }
        self.report_call(index, Callee::Initialiser(class), &[])
    }

    fn report_invocation(&mut self, index: usize, constant: u16) -> Result<(), Error> {
        let method = Method::from(self.class.pool.member(constant)?);
        let is_virtual =
            matches!(self.code.instructions[index].opcode, opcode::INVOKEVIRTUAL | opcode::INVOKEINTERFACE);
        if (!is_virtual || method.has_final_owner()) && is_harmless(&method.owner, &method) {
            return Ok(());
        }
        if !is_virtual {
            return self.report_call(index, Callee::Method(method), &[]);
        }
        // The arguments are set aside, to reach the receiver under them.
        let signature = Signature::parse(&method.descriptor)?;
        let slots: Vec<(u16, Kind)> =
            signature.slots(self.depth + 1).map(|(slot, parameter)| (slot, Kind::of(parameter))).collect();
        self.edit.extra_locals = self.edit.extra_locals.max(1 + signature.width());
        let out = &mut self.at(Piece::Before(index));
        for &(slot, kind) in slots.iter().rev() {
            out.store(kind, slot);
        }
        out.dup(Reference);
        self.report_call(index, Callee::Method(method), &[Reference])?;
        for &(slot, kind) in &slots {
            self.at(Piece::Before(index)).load(kind, slot);
        }
        Ok(())
    }

    /// `receiver` is what the hook takes from the stack.
    fn report_call(&mut self, index: usize, callee: Callee, receiver: &[Kind]) -> Result<(), Error> {
        let number = self.context.symbols.callees.number(&self.context.request.loader_chain, callee);
        let depth = self.depth;
        let out = &mut self.at(Piece::Before(index));
        out.int(number as i32)?.load(Int, depth);
        call_hook(out, "Hold.calling", &[receiver, &[Int, Int]].concat(), "V")
    }
}

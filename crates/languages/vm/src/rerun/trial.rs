//! Runs a single instruction on recorded values, to learn what it gave.

use wavestep_expressions::{Fault, Reader, ThreadDepth};

use super::{Interpreter, Recorded, sandbox};
use crate::bytecode::Register;
use crate::{Kind, Value};

pub(crate) enum Argument {
    Recorded(Recorded),
    /// It is not on the heap.
    Constant(Value),
}

#[derive(Default)]
pub(crate) struct Trial {
    /// Unknown if it is an object that the instruction made.
    pub result: Recorded,
    /// The address of the instruction after it.
    pub next: usize,
    pub has_failed: bool,
    /// Whether it gave a new object, or changed a recorded one.
    pub has_made: bool,
}

impl Interpreter {
    /// None if it needs something that the recording lacks.
    pub(crate) fn try_instruction(
        &self,
        address: usize,
        arguments: &[(Register, Argument)],
        at: ThreadDepth,
        reader: &mut Reader,
    ) -> wavestep_trace::Result<Option<Trial>> {
        Fault::tolerate(sandbox::with(self, |sandbox| {
            sandbox.try_instruction(self.rebuilt(), address, arguments, at, reader)
        }))
    }

    pub(crate) fn symbol(&self, scalar: Value) -> Option<String> {
        Some(self.rebuilt().describer().filter(|_| scalar.kind() == Kind::Scalar)?.symbol(scalar))
    }

    /// A constant as a recording has it. It is unknown if the recording has it as an object.
    pub(crate) fn recorded_form(&self, constant: Value) -> Recorded {
        match constant.kind() {
            Kind::Null => Recorded::Null,
            Kind::Bool => Recorded::Bool(constant.is_true()),
            Kind::Number => Recorded::Double(f64::from_bits(constant.bits)),
            Kind::Int => Recorded::Int(constant.bits as i32),
            Kind::Long => Recorded::Long(constant.bits as i64),
            Kind::Scalar
                if let Some(describer) = self.rebuilt().describer()
                    && describer.identity(constant).is_none() =>
            {
                Recorded::Symbol(describer.symbol(constant).into())
            }
            _ => Recorded::Unknown,
        }
    }
}

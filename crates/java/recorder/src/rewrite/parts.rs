//! Changes with no event between them count as one, so that a library's call is one change. These hooks part the
//! changes of two calls on one line.

use wavestep_classfile::{Error, Operation, opcode};

use super::call_hook;
use super::method::{Piece, Rewriter};

/// How the names start of the methods that change a collection, a builder or an atomic.
const CHANGING: [&str; 27] = [
    "add",
    "append",
    "clear",
    "compareAnd",
    "compute",
    "copy",
    "decrement",
    "delete",
    "drain",
    "fill",
    "getAnd",
    "increment",
    "insert",
    "merge",
    "offer",
    "poll",
    "pop",
    "push",
    "put",
    "remove",
    "replace",
    "retain",
    "reverse",
    "set",
    "shuffle",
    "sort",
    "swap",
];

impl Rewriter<'_, '_> {
    pub fn part_calls(&mut self) -> Result<(), Error> {
        let code = self.code;
        let mut line_starts = vec![false; code.instructions.len()];
        for line in &code.lines {
            if let Some(starts) = line_starts.get_mut(line.start) {
                *starts = true;
            }
        }
        let mut may_have_changed = false;
        for (index, instruction) in code.instructions.iter().enumerate() {
            may_have_changed &= !line_starts[index];
            let Operation::Invoke(callee) = instruction.operation else { continue };
            if instruction.opcode == opcode::INVOKEDYNAMIC {
                continue;
            }
            let callee = self.class.pool.member(callee)?;
            if callee.name == "gc" && callee.owner.starts_with("java/lang/") {
                call_hook(&mut self.at(Piece::After(index)), "WeakMaps.check", &[], "V")?;
            } else if CHANGING.iter().any(|start| callee.name.starts_with(start)) {
                if may_have_changed {
                    call_hook(&mut self.at(Piece::Before(index)), "nextCall", &[], "V")?;
                }
                may_have_changed = true;
            }
        }
        Ok(())
    }
}

//! Puts the hooks into one method. Those for its frame are in `frame`, and those for its other writes here.
//!
//! An object or array that an instruction may find null stays on the operand stack, and is only duplicated:
//! the JVM words a `NullPointerException` by tracing where that operand came from.

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{
    Assembler, Class, Code, Construction, Edit, Error, Kind, Member, Operation, access, opcode,
};
use wavestep_java_common::selection::Treatment;

use super::locals::Locals;
use super::{Context, barriers, call_hook, calls};
use crate::wire::{self, head};

/// How much of a method is recorded, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordingDetail {
    Everything,
    Steps,
    Writes,
    /// It only says that it has ended, and then every object is read again.
    End,
}

impl RecordingDetail {
    pub const ALL: [Self; 4] = [Self::Everything, Self::Steps, Self::Writes, Self::End];

    pub fn shortfall(self) -> &'static str {
        match self {
            Self::Everything | Self::Steps => "is recorded without its local variables",
            Self::Writes => "is recorded without its steps",
            Self::End => "is left as it is, and what it changes shows when it ends",
        }
    }
}

pub struct Rewriter<'a, 'b> {
    pub class: &'a mut Class,
    pub method: Member,
    pub code: &'a Code,
    pub context: &'a mut Context<'b>,
    pub construction: Vec<Construction>,
    pub locals: Locals,
    pub edit: Edit,
    /// The slot that holds the frame's depth. Those after it are for passing values.
    pub depth: u16,
    /// Whether the frame may turn out not to be recorded, which a negative depth says.
    pub is_library: bool,
}

pub fn rewrite(
    class: &mut Class,
    index: usize,
    code: &Code,
    level: RecordingDetail,
    context: &mut Context,
) -> Result<(), Error> {
    if code.max_locals > u16::MAX - 260 || context.symbols.most() > wire::MOST_OPERANDS - (1 << 20) {
        return Err(Error::Unsupported("there would be too many variables or lines to number"));
    }
    let mut rewriter = Rewriter {
        method: class.methods[index].clone(),
        construction: if level == RecordingDetail::End {
            Vec::new()
        } else {
            code.construction(&class.pool)?
        },
        locals: Locals::default(),
        edit: Edit { extra_locals: 3, extra_stack: 6, ..Edit::new(code) },
        depth: code.max_locals,
        is_library: context.request.treatment == Treatment::StepInto,
        class,
        code,
        context,
    };
    let is_debugged = rewriter.context.request.is_debugged;
    // Nothing calls an initialiser, so no caller's hook can hold the thread before one that has no steps.
    if is_debugged && level > RecordingDetail::Steps && rewriter.method.name == "<clinit>" {
        call_hook(&mut rewriter.at(Piece::Prologue), "Hold.leaving", &[], "V")?;
    }
    if level == RecordingDetail::End {
        rewriter.report_end()?;
    } else {
        calls::receive(rewriter.class, &rewriter.method, &mut rewriter.edit)?;
        if level <= RecordingDetail::Steps {
            rewriter.report_frame(level == RecordingDetail::Everything)?;
        }
        if is_debugged && level <= RecordingDetail::Steps {
            rewriter.report_calls()?;
        }
        if level <= RecordingDetail::Steps {
            rewriter.part_calls()?;
        }
        rewriter.report_writes()?;
        if level <= RecordingDetail::Steps {
            rewriter.report_locks()?;
        }
    }
    let edit = rewriter.edit;
    if edit.is_empty() { Ok(()) } else { class.apply(index, code, &edit) }
}

/// One of the edit's pieces.
#[derive(Clone, Copy)]
pub enum Piece {
    Prologue,
    Opening,
    Before(usize),
    After(usize),
    OnException,
}

impl Rewriter<'_, '_> {
    pub fn at(&mut self, piece: Piece) -> Assembler<'_> {
        let out = match piece {
            Piece::Prologue => &mut self.edit.prologue,
            Piece::Opening => &mut self.edit.opening,
            Piece::Before(index) => &mut self.edit.before[index],
            Piece::After(index) => &mut self.edit.after[index],
            Piece::OnException => &mut self.edit.on_exception,
        };
        Assembler { out, pool: &mut self.class.pool }
    }

    /// Reports writes to fields, statics and elements, and what calls do to arrays.
    fn report_writes(&mut self) -> Result<(), Error> {
        let code = self.code;
        let scratch = self.depth + 1;
        let table_stores = table_stores(code);
        for (index, instruction) in code.instructions.iter().enumerate() {
            barriers::after_handle_call(self.class, instruction, &mut self.edit.after[index])?;
            match instruction.operation {
                Operation::Field(field) if instruction.opcode == opcode::PUTSTATIC => {
                    self.report_static(index, field)?
                }
                Operation::Field(field)
                    if instruction.opcode == opcode::PUTFIELD
                        && self.construction[index] != Construction::UsesThis =>
                {
                    let (kind, head) = self.reference(field, wire::FIELD)?;
                    let out = &mut self.at(Piece::Before(index));
                    if kind.width() == 1 {
                        call_hook(
                            out.op(opcode::DUP2).int(head)?,
                            "Stores.field",
                            &[Reference, kind, Int],
                            "V",
                        )?;
                    } else {
                        out.store(kind, scratch).dup(Reference).load(kind, scratch).int(head)?;
                        call_hook(out, "Stores.field", &[Reference, kind, Int], "V")?;
                        out.load(kind, scratch);
                    }
                }
                Operation::ArrayStore(element) if !table_stores[index] => around_array_store(
                    &mut self.at(Piece::Before(index)),
                    Kind::of(element),
                    scratch,
                    "Stores.element",
                )?,
                Operation::Invoke(callee) if instruction.opcode != opcode::INVOKEDYNAMIC => {
                    let has_this =
                        !self.method.is(access::STATIC) && self.construction[index] == Construction::After;
                    let site =
                        calls::CallSite { index, callee, opcode: instruction.opcode, has_this, scratch };
                    calls::guard(self.class, site, &mut self.edit, self.context)?;
                }
                Operation::Invoke(site) if self.context.request.treatment == Treatment::Record => {
                    self.report_lambda(index, site)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn report_static(&mut self, index: usize, field: u16) -> Result<(), Error> {
        let target = self.class.pool.member(field)?;
        let own =
            self.class.fields.iter().find(|own| target.owner == self.class.name && own.name == target.name);
        if own.is_some_and(|own| own.is(access::SYNTHETIC)) {
            return Ok(());
        }
        let is_own = own.is_some();
        let (kind, head) = self.reference(field, wire::STATIC)?;
        let out = &mut self.at(Piece::Before(index));
        if !is_own {
            // The other class's initialiser runs, or fails, before the write.
            out.op_on(opcode::GETSTATIC, field).pop(kind);
        }
        call_hook(out.dup(kind).int(head)?, "Hooks.write", &[kind, Int], "V")
    }

    /// A field's kind, and the head of the message that writes it.
    fn reference(&mut self, field: u16, action: u8) -> Result<(Kind, i32), Error> {
        let target = self.class.pool.member(field)?;
        let number =
            self.context.symbols.reference(&self.context.request.loader_chain, target.owner, target.name);
        Ok((Kind::of(target.descriptor), head(action | wire::tag(target.descriptor), number)))
    }

    fn report_end(&mut self) -> Result<(), Error> {
        let code = self.code;
        let mut statics = Vec::new();
        let mut pieces = vec![Piece::OnException];
        for (index, instruction) in code.instructions.iter().enumerate() {
            match instruction.operation {
                Operation::Field(field) if instruction.opcode == opcode::PUTSTATIC => {
                    statics.push(self.reference(field, 0)?.1 as u32 >> 8)
                }
                Operation::Return(_) => pieces.push(Piece::Before(index)),
                _ => {}
            }
        }
        statics.sort_unstable();
        statics.dedup();
        let head = head(wire::UNSEEN, self.context.symbols.unseen_writes.len() as u32);
        self.context.symbols.unseen_writes.push(statics);
        pieces
            .into_iter()
            .try_for_each(|piece| call_hook(self.at(piece).int(head)?, "Calls.ranUnseen", &[Int], "V"))
    }
}

/// For each instruction, whether it stores a constant in an array that has just been made. Nothing has seen an array
/// while its initialiser fills it, and a table can fill a whole method.
pub fn table_stores(code: &Code) -> Vec<bool> {
    let mut stores = vec![false; code.instructions.len()];
    let mut filled_until = None;
    for (index, instruction) in code.instructions.iter().enumerate() {
        if matches!(instruction.operation, Operation::ArrayStore(_)) {
            stores[index] = filled_until.is_some_and(|last| is_constant_element(code, last, index));
        }
        if stores[index] || matches!(instruction.opcode, opcode::NEWARRAY | opcode::ANEWARRAY) {
            filled_until = Some(index);
        }
    }
    stores
}

/// Whether the instructions between `last` and `store` are `dup`, a constant index and a constant value.
fn is_constant_element(code: &Code, last: usize, store: usize) -> bool {
    matches!(&code.instructions[last + 1..store], [dup, index, value]
        if dup.opcode == opcode::DUP && [index, value].iter().all(|push| (1..=opcode::LDC2_W).contains(&push.opcode)))
}

/// Passes the array, the index and the value of the store that follows to a hook.
pub fn around_array_store(out: &mut Assembler, kind: Kind, scratch: u16, hook: &str) -> Result<(), Error> {
    call_hook(
        out.store(kind, scratch).op(opcode::DUP2).load(kind, scratch),
        hook,
        &[Reference, Int, kind],
        "V",
    )?;
    out.load(kind, scratch);
    Ok(())
}

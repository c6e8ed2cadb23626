//! The hooks that report a method's own frame: its call, steps, locals, handlers and end.

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{Construction, Error, Kind, Operation, Signature, opcode};
use wavestep_java_common::local_names::{self, LiveRange};
use wavestep_java_common::selection::is_jdk;
use wavestep_java_common::steps;
use wavestep_model::{Declaration, Function, FunctionId, Site, SiteId};

use super::locals::Locals;
use super::merged_steps::{HookKind, MergedSteps, StepMerger};
use super::method::{Piece, Rewriter};
use super::{call_hook, function_name};
use crate::wire::{self, head};

impl Rewriter<'_, '_> {
    pub fn report_frame(&mut self, with_locals: bool) -> Result<(), Error> {
        let name = function_name(self.class, &self.method);
        let depth = self.depth;
        if self.context.request.filters.starts_at(&name) {
            call_hook(&mut self.at(Piece::Prologue), "Hooks.start", &[], "V")?;
        }
        let function = FunctionId(self.context.symbols.declare(Declaration::Function(Function {
            name,
            namespace: self.class.name.replace('/', "."),
            source: self.context.request.source,
            line: self.code.lines.first().map_or(0, |line| self.context.source_map.line(line.number)),
            library: false,
        })));
        let enter = if self.is_library { "Hooks.enterLibrary" } else { "Hooks.enter" };
        call_hook(self.at(Piece::Prologue).int(head(wire::CALL, function.0))?, enter, &[Int], "I")?;
        self.at(Piece::Prologue).store(Int, depth);
        self.edit.keeps_int = true;
        if with_locals {
            self.locals = Locals::declare(self.class, &self.method, self.code, function, self.context)?;
        }
        self.report_handlers()?;
        let arguments = self.arguments()?;
        let stores = self.locals.names.stores(self.code, &self.construction);
        let steps = self.declare_steps(function);
        self.note_computing_steps(&steps)?;
        let last_argument = arguments.iter().rposition(|(piece, ..)| matches!(piece, Piece::Opening));
        let placement = self.step_merger(&stores, last_argument.is_some()).assign_to_hooks(steps);
        for (position, (piece, slot, named)) in arguments.into_iter().enumerate() {
            let merged_steps =
                if Some(position) == last_argument { placement.opening } else { MergedSteps::default() };
            self.at(piece).load(named.kind, slot);
            self.write(piece, function, &named, merged_steps)?;
        }
        for (offset, site) in placement.alone {
            self.tell(Piece::Before(offset), None, head(wire::STEP, site.0))?;
        }
        for (index, (stored, merged_steps)) in stores.into_iter().zip(placement.at).enumerate() {
            let before = Piece::Before(index);
            match (&self.code.instructions[index].operation, stored) {
                (&Operation::Increment(slot, amount), Some(named)) => {
                    self.at(before).load(Int, slot).int(amount.into())?.op(opcode::IADD);
                    self.write(before, function, &named, merged_steps)?;
                }
                (_, Some(named)) => {
                    self.at(before).dup(named.kind);
                    self.write(before, function, &named, merged_steps)?;
                }
                (&Operation::Return(result), _) => self.report_return(before, result, merged_steps.before)?,
                _ => {}
            }
        }
        self.at(Piece::OnException).dup(Reference);
        self.exit(Piece::OnException, Some(Reference), wire::UNWIND, None)
    }

    /// The named arguments, each with where it can be reported and its slot.
    fn arguments(&self) -> Result<Vec<(Piece, u16, LiveRange)>, Error> {
        let mut reported = Vec::new();
        for (slot, descriptor) in local_names::arguments(self.class, &self.method)? {
            let Some(named) = self.locals.names.argument(self.code, slot, Kind::of(&descriptor)) else {
                continue;
            };
            if slot == 0 && self.is_jdk_constructor() {
                continue;
            } else if slot == 0 && self.construction[0] != Construction::After {
                let constructs = (0..self.construction.len())
                    .filter(|&index| self.construction[index] == Construction::Constructs);
                reported.extend(constructs.map(|index| (Piece::After(index), slot, named.clone())));
            } else {
                reported.push((Piece::Opening, slot, named.clone()));
            }
        }
        Ok(reported)
    }

    /// Each with the instruction that it is to come before.
    fn declare_steps(&mut self, function: FunctionId) -> Vec<(usize, SiteId)> {
        let mut declared = Vec::new();
        for (index, _) in steps::find(self.code).into_iter().enumerate().filter(|&(_, is_step)| is_step) {
            let Some(position) = steps::safe_index(self.code, index) else { continue };
            let line = self.code.line_at(index).map_or(0, |line| self.context.source_map.line(line));
            let scope = self.locals.scope_at(index, self.context.symbols);
            let site = Declaration::Site(Site { function, line, column: 0, scope });
            declared.push((position, SiteId(self.context.symbols.declare(site))));
        }
        declared
    }

    /// Call this before adding any hook but the exception handlers', since it takes each hook so far for one of those.
    fn step_merger(&self, stores: &[Option<LiveRange>], has_arguments: bool) -> StepMerger<'_> {
        let mut landings: Vec<bool> = self.edit.before.iter().map(|hooks| !hooks.is_empty()).collect();
        self.code.handlers.iter().for_each(|handler| landings[handler.target] = true);
        let hook_kinds = self.code.instructions.iter().zip(stores).map(|(instruction, stored)| {
            match instruction.operation {
                Operation::Return(_) => Some(HookKind::Return),
                _ => stored.is_some().then_some(HookKind::Write),
            }
        });
        StepMerger {
            code: self.code,
            pool: &self.class.pool,
            hook_kinds: hook_kinds.collect(),
            landings,
            has_arguments,
        }
    }

    fn report_return(
        &mut self,
        before: Piece,
        result: Option<Kind>,
        step: Option<SiteId>,
    ) -> Result<(), Error> {
        let tag = Signature::parse(&self.method.descriptor)?.result.map_or(wire::ABSENT, wire::tag);
        if self.is_jdk_constructor() {
            // A method that it called may have shown the object already.
            call_hook(self.at(before).load(Reference, 0), "changed", &[Reference], "V")?;
        }
        if let Some(kind) = result {
            self.at(before).dup(kind);
        }
        self.exit(before, result, wire::RETURN | tag, step)
    }

    /// The JDK's types are read as wholes, and one that is half made would read as something that it is not.
    fn is_jdk_constructor(&self) -> bool {
        self.method.name == "<init>" && is_jdk(&self.class.name)
    }

    fn report_handlers(&mut self) -> Result<(), Error> {
        let mut targets: Vec<(usize, bool)> =
            self.code.handlers.iter().map(|handler| (handler.target, handler.catches == 0)).collect();
        targets.sort_unstable();
        targets.dedup_by_key(|(target, _)| *target);
        for (target, is_finally) in targets {
            let index =
                match (steps::safe_index(self.code, target), &self.code.instructions[target].operation) {
                    (Some(index), _) if index == target => {
                        self.at(Piece::Before(index)).dup(Reference);
                        Piece::Before(index)
                    }
                    // Code that jumps to the end of the handler may not have the exception in that slot.
                    (Some(index), &Operation::Store(Reference, slot))
                        if self.is_reached_only_from_above(target + 1..=index) =>
                    {
                        self.at(Piece::Before(index)).load(Reference, slot);
                        Piece::Before(index)
                    }
                    _ => continue,
                };
            self.exit(index, Some(Reference), if is_finally { wire::FINALLY } else { wire::CATCH }, None)?;
        }
        Ok(())
    }

    fn is_reached_only_from_above(&self, stretch: std::ops::RangeInclusive<usize>) -> bool {
        let jumps = self.code.instructions.iter().flat_map(|instruction| instruction.targets());
        !jumps
            .chain(self.code.handlers.iter().map(|handler| handler.target))
            .any(|target| stretch.contains(&target))
    }

    /// Reports that a local gets the value on the stack.
    fn write(
        &mut self,
        piece: Piece,
        function: FunctionId,
        named: &LiveRange,
        merged_steps: MergedSteps,
    ) -> Result<(), Error> {
        let head = self.locals.head(function, named, merged_steps, self.context.symbols);
        self.tell(piece, Some(named.kind), head)
    }

    /// Calls a hook with a head that concerns this frame, after the value on the stack if there is one.
    fn tell(&mut self, piece: Piece, value: Option<Kind>, head: i32) -> Result<(), Error> {
        let is_library = self.is_library;
        let depth = self.depth;
        let code = &mut self.at(piece);
        code.int(head)?;
        if is_library {
            code.load(Int, depth).int(31)?.op(opcode::ISHR).op(opcode::IOR);
        }
        match value {
            Some(kind) => call_hook(code, "Hooks.write", &[kind, Int], "V"),
            None => call_hook(code, "Hooks.tell", &[Int], "V"),
        }
    }

    /// Reports a return, or an exception's arrival, with the value on the stack if there is one.
    fn exit(
        &mut self,
        piece: Piece,
        value: Option<Kind>,
        operation: u8,
        step: Option<SiteId>,
    ) -> Result<(), Error> {
        let depth = self.depth;
        let code = &mut self.at(piece);
        code.int(head(operation, step.map_or(0, |site| site.0 + 1)))?.load(Int, depth);
        call_hook(code, "Hooks.exit", &[value.as_slice(), &[Int, Int]].concat(), "V")
    }
}

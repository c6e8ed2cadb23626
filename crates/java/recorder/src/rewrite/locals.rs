//! Gives a method's slots their names: which variable a store writes, and which are in scope where.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavestep_classfile::{Class, Code, Error, Kind, Member, Operation, Signature, access, opcode, type_name};
use wavestep_model::{Declaration, FunctionId, MOST_SLOTS, Owner, Scope, ScopeId, Variable, VariableId};

use super::{Context, MergedSteps};
use crate::symbols::{Assignment, Symbols};
use crate::wire;

/// How far past a store its variable's scope may start.
const FARTHEST_SCOPE: usize = 32;
const _: () = assert!((u16::MAX as u32) < MOST_SLOTS);

/// One stretch of code in which a variable is in scope.
#[derive(Clone)]
pub struct LiveRange {
    scope: Range<usize>,
    pub kind: Kind,
    tag: u8,
    variable: VariableId,
}

#[derive(Default)]
pub struct Locals {
    /// Outermost first.
    stretches: Vec<LiveRange>,
    by_slot: FxHashMap<u16, Vec<LiveRange>>,
    links: FxHashMap<Scope, ScopeId>,
    /// The heads of the writes that carry no step.
    bare_heads: FxHashMap<VariableId, i32>,
    /// The code up to here is the method's own block.
    end: usize,
}

/// `this` and the parameters, each with its slot and descriptor.
pub fn arguments(class: &Class, method: &Member) -> Result<Vec<(u16, String)>, Error> {
    let receiver =
        (!method.is(access::STATIC) && method.name != "<clinit>").then(|| (0, format!("L{};", class.name)));
    let signature = Signature::parse(&method.descriptor)?;
    let parameters =
        signature.slots(receiver.is_some().into()).map(|(slot, descriptor)| (slot, descriptor.to_string()));
    Ok(receiver.into_iter().chain(parameters).collect())
}

/// The tag for a variable's hook. That of an object spares the agent from asking whether it is a box or a string.
fn tag(descriptor: &str) -> u8 {
    let may_be_plain = descriptor.starts_with("Ljava/lang/") || descriptor == "Ljava/io/Serializable;";
    if Kind::of(descriptor) == Kind::Reference && !may_be_plain {
        wire::OBJECT
    } else {
        wire::tag(descriptor)
    }
}

impl Locals {
    pub fn declare(
        class: &Class,
        method: &Member,
        code: &Code,
        function: FunctionId,
        context: &mut Context,
    ) -> Result<Self, Error> {
        let end = code.instructions.len();
        let mut named = Vec::new();
        for variable in &code.variables {
            let name = class.pool.text(variable.name)?;
            let descriptor = class.pool.text(variable.descriptor)?;
            // Kotlin marks inlined functions with variables, and these are the inlined code's own.
            if !name.starts_with("$i$") && !name.ends_with("$iv") {
                named.push((variable.scope.clone(), variable.slot, name.to_string(), descriptor.to_string()));
            }
        }
        if !context.has_names {
            let skipped = usize::from(!method.is(access::STATIC));
            for (position, (slot, descriptor)) in arguments(class, method)?.into_iter().enumerate() {
                let name =
                    position.checked_sub(skipped).map_or("this".into(), |number| format!("arg{number}"));
                named.push((0..end, slot, name, descriptor));
            }
        }
        named.sort_by_key(|(scope, slot, ..)| (*slot, scope.start));
        let mut locals = Self { end, ..Self::default() };
        let mut variables = FxHashMap::default();
        for (scope, slot, name, descriptor) in named {
            // The table does not tell one variable with two stretches from two that are alike, so they are one.
            let variable = *variables.entry((slot, name.clone(), descriptor.clone())).or_insert_with(|| {
                let line = code
                    .line_at(scope.start.saturating_sub(1))
                    .map_or(0, |line| context.source_map.line(line));
                let declared =
                    Variable { name, owner: Owner::Local(function), line, type_name: type_name(&descriptor) };
                VariableId(context.symbols.declare(Declaration::Variable(declared)))
            });
            let stretch = LiveRange { scope, kind: Kind::of(&descriptor), tag: tag(&descriptor), variable };
            locals.by_slot.entry(slot).or_default().push(stretch.clone());
            locals.stretches.push(stretch);
        }
        Ok(locals)
    }

    /// The variable that a slot of this kind is at an instruction.
    pub fn at(&self, index: usize, slot: u16, kind: Kind) -> Option<&LiveRange> {
        let mut candidates = self.by_slot.get(&slot)?.iter().filter(|stretch| stretch.kind == kind);
        candidates.rfind(|stretch| stretch.scope.contains(&index) || stretch.scope.start == index)
    }

    /// The variable that an argument is. Its scope starts late if another agent has put code ahead of it.
    pub fn argument(&self, code: &Code, slot: u16, kind: Kind) -> Option<&LiveRange> {
        let first = self.by_slot.get(&slot)?.first().filter(|stretch| stretch.kind == kind)?;
        let mut ahead = code.instructions[..first.scope.start].iter();
        (!ahead.any(|instruction| matches!(instruction.operation, Operation::Store(_, to) if to == slot)))
            .then_some(first)
    }

    /// The variable that a store writes. Its scope starts just after its first store, or where that leads.
    pub fn stored(&self, code: &Code, store: usize, slot: u16, kind: Kind) -> Option<&LiveRange> {
        if let Some(found) = self.at(store + 1, slot, kind).or_else(|| self.at(store, slot, kind)) {
            return Some(found);
        }
        let mut index = store + 1;
        for _ in 0..FARTHEST_SCOPE {
            let instruction = code.instructions.get(index)?;
            index = match instruction.operation {
                Operation::Store(_, other) if other == slot => return None,
                Operation::Jump(target) if instruction.opcode == opcode::GOTO => target,
                _ if instruction.falls_through() => index + 1,
                _ => return None,
            };
            if let Some(found) = self.at(index, slot, kind) {
                return Some(found);
            }
        }
        None
    }

    /// The head of a message that writes a variable of this function.
    pub fn head(
        &mut self,
        function: FunctionId,
        written: &LiveRange,
        merged_steps: MergedSteps,
        symbols: &mut Symbols,
    ) -> i32 {
        let mut declare = || {
            symbols.assignments.push(Assignment { function, variable: written.variable, merged_steps });
            wire::head(wire::WRITE | written.tag, symbols.assignments.len() as u32 - 1)
        };
        if merged_steps == MergedSteps::default() {
            *self.bare_heads.entry(written.variable).or_insert_with(declare)
        } else {
            declare()
        }
    }

    pub fn scope_at(&mut self, index: usize, symbols: &mut Symbols) -> Option<ScopeId> {
        let mut outer = None;
        let mut block = 0;
        let mut block_end = self.end;
        for stretch in self.stretches.iter().filter(|stretch| stretch.scope.contains(&index)) {
            if stretch.scope.end < block_end {
                block += 1;
                block_end = stretch.scope.end;
            }
            let link = Scope { variable: stretch.variable, block, outer };
            outer = Some(
                *self.links.entry(link).or_insert_with(|| ScopeId(symbols.declare(Declaration::Scope(link)))),
            );
        }
        outer
    }
}

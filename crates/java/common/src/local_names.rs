//! Gives a method's slots their names: which variable a store writes, and which are in scope where.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavestep_classfile::{
    Class, Code, Construction, Error, Kind, Member, Operation, Signature, access, opcode,
};

/// How far past a store its variable's scope may start.
const FARTHEST_SCOPE: usize = 32;

pub struct LocalName {
    pub name: String,
    pub descriptor: String,
    /// The instruction at which it first comes into scope.
    pub start: usize,
}

/// One stretch of code in which a variable is in scope.
#[derive(Clone)]
pub struct LiveRange {
    pub scope: Range<usize>,
    pub kind: Kind,
    /// Its index among the method's variables.
    pub variable: usize,
}

#[derive(Default)]
pub struct LocalNames {
    /// In the order in which a recording declares them.
    pub variables: Vec<LocalName>,
    /// Outermost first.
    pub stretches: Vec<LiveRange>,
    by_slot: FxHashMap<u16, Vec<LiveRange>>,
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

impl LocalNames {
    /// In a class that has no names, the parameters are numbered.
    pub fn read(class: &Class, method: &Member, code: &Code, has_names: bool) -> Result<Self, Error> {
        let mut named = Vec::new();
        for variable in &code.variables {
            let name = class.pool.text(variable.name)?;
            let descriptor = class.pool.text(variable.descriptor)?;
            // Kotlin marks inlined functions with variables, and these are the inlined code's own.
            if !name.starts_with("$i$") && !name.ends_with("$iv") {
                named.push((variable.scope.clone(), variable.slot, name.to_string(), descriptor.to_string()));
            }
        }
        if !has_names {
            let skipped = usize::from(!method.is(access::STATIC));
            for (position, (slot, descriptor)) in arguments(class, method)?.into_iter().enumerate() {
                let name =
                    position.checked_sub(skipped).map_or("this".into(), |number| format!("arg{number}"));
                named.push((0..code.instructions.len(), slot, name, descriptor));
            }
        }
        named.sort_by_key(|(scope, slot, ..)| (*slot, scope.start));
        let mut names = Self::default();
        let mut numbers = FxHashMap::default();
        for (scope, slot, name, descriptor) in named {
            let kind = Kind::of(&descriptor);
            // The table does not tell one variable with two stretches from two that are alike, so they are one.
            let variable = *numbers.entry((slot, name.clone(), descriptor.clone())).or_insert_with(|| {
                names.variables.push(LocalName { name, descriptor, start: scope.start });
                names.variables.len() - 1
            });
            let stretch = LiveRange { scope, kind, variable };
            names.by_slot.entry(slot).or_default().push(stretch.clone());
            names.stretches.push(stretch);
        }
        Ok(names)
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
    fn stored(&self, code: &Code, store: usize, slot: u16, kind: Kind) -> Option<&LiveRange> {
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

    /// For each instruction, the named variable that it writes.
    pub fn stores(&self, code: &Code, construction: &[Construction]) -> Vec<Option<LiveRange>> {
        let instructions = code.instructions.iter();
        // A subroutine's first store is of its return address, which is not a value.
        let calls = instructions
            .clone()
            .filter(|instruction| matches!(instruction.opcode, opcode::JSR | opcode::JSR_W));
        let subroutines: Vec<usize> = calls.flat_map(|instruction| instruction.targets()).collect();
        let stored = instructions.enumerate().map(|(index, instruction)| match instruction.operation {
            _ if construction[index] == Construction::UsesThis || subroutines.contains(&index) => None,
            Operation::Store(kind, slot) => self.stored(code, index, slot, kind).cloned(),
            Operation::Increment(slot, _) => self.at(index, slot, Kind::Int).cloned(),
            _ => None,
        });
        stored.collect()
    }
}

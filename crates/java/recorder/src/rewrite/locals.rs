//! Declares a method's variables and their scopes.

use rustc_hash::FxHashMap;
use wavestep_classfile::{Class, Code, Error, Kind, Member, type_name};
use wavestep_java_common::local_names::{LiveRange, LocalNames};
use wavestep_model::{Declaration, FunctionId, MOST_SLOTS, Owner, Scope, ScopeId, Variable, VariableId};

use super::{Context, MergedSteps};
use crate::symbols::{Assignment, Symbols};
use crate::wire;

const _: () = assert!((u16::MAX as u32) < MOST_SLOTS);

#[derive(Default)]
pub struct Locals {
    pub names: LocalNames,
    /// One for each of those.
    variables: Vec<VariableId>,
    links: FxHashMap<Scope, ScopeId>,
    /// The heads of the writes that carry no step.
    bare_heads: FxHashMap<VariableId, i32>,
    /// The code up to here is the method's own block.
    end: usize,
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
        let names = LocalNames::read(class, method, code, context.has_names)?;
        let mut variables = Vec::new();
        for local in &names.variables {
            let line =
                code.line_at(local.start.saturating_sub(1)).map_or(0, |line| context.source_map.line(line));
            let declared = Variable {
                name: local.name.clone(),
                owner: Owner::Local(function),
                line,
                type_name: type_name(&local.descriptor),
            };
            variables.push(VariableId(context.symbols.declare(Declaration::Variable(declared))));
        }
        Ok(Self { names, variables, end: code.instructions.len(), ..Self::default() })
    }

    /// The head of a message that writes a variable of this function.
    pub fn head(
        &mut self,
        function: FunctionId,
        written: &LiveRange,
        merged_steps: MergedSteps,
        symbols: &mut Symbols,
    ) -> i32 {
        let variable = self.variables[written.variable];
        let tag = tag(&self.names.variables[written.variable].descriptor);
        let mut declare = || {
            symbols.assignments.push(Assignment { function, variable, merged_steps });
            wire::head(wire::WRITE | tag, symbols.assignments.len() as u32 - 1)
        };
        if merged_steps == MergedSteps::default() {
            *self.bare_heads.entry(variable).or_insert_with(declare)
        } else {
            declare()
        }
    }

    pub fn scope_at(&mut self, index: usize, symbols: &mut Symbols) -> Option<ScopeId> {
        let mut outer = None;
        let mut block = 0;
        let mut block_end = self.end;
        for stretch in self.names.stretches.iter().filter(|stretch| stretch.scope.contains(&index)) {
            if stretch.scope.end < block_end {
                block += 1;
                block_end = stretch.scope.end;
            }
            let link = Scope { variable: self.variables[stretch.variable], block, outer };
            outer = Some(
                *self.links.entry(link).or_insert_with(|| ScopeId(symbols.declare(Declaration::Scope(link)))),
            );
        }
        outer
    }
}

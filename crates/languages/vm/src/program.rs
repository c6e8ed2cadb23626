//! Compiled code and its side tables.
//! Invariant: `debug_info` and `origins` have one item for each instruction, and `routines` is in order of address.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use wavestep_model::{Catalog, FunctionId, SiteId, Source, VariableId};

use crate::bytecode::{Address, Op, Register};
use crate::tree::Span;
use crate::{Class, ClassId, Value};

#[derive(Clone)]
pub struct Program {
    pub(crate) code: Vec<Op>,
    pub(crate) debug_info: Vec<DebugInfo>,
    pub(crate) origins: Vec<Origin>,
    /// In order of address.
    pub(crate) tests: Vec<Test>,
    /// In order of their ends, and so an inner one before those around it.
    pub(crate) choices: Vec<Choice>,
    /// The registers that keep a value from one step to another with no variable, in order of function.
    pub(crate) hidden: Vec<(FunctionId, Register)>,
    /// By function.
    pub(crate) routines: Vec<Routine>,
    pub(crate) parameters: Vec<Box<[VariableId]>>,
    /// In order of their ends, and so an inner one before those around it.
    pub(crate) exception_table: Vec<ExceptionHandler>,
    pub(crate) classes: Vec<Class>,
    /// String constants, and the subjects of errors. Equal constants are one object, which a map finds sooner.
    pub(crate) texts: IndexSet<String>,
    /// How many there are, with the hidden ones.
    pub(crate) globals: usize,
    /// As in [`Unit`](crate::tree::Unit).
    pub(crate) guarded: Vec<Range<usize>>,
    /// By variable.
    pub(crate) registers: Vec<Register>,
    pub(crate) sources: Vec<Arc<Source>>,
    /// A recording declares the same things in the same order, so ids need no translation.
    pub(crate) catalog: Catalog,
}

/// What an instruction means to a debugger. A program that nobody follows never reads these.
#[derive(Clone, Copy, Default)]
pub struct DebugInfo {
    /// The step that begins here.
    pub step: Option<SiteId>,
    /// The variable that it assigns, and a register that then holds the value.
    pub write: Option<(VariableId, Register)>,
}

#[derive(Clone)]
pub struct Origin {
    pub span: Span,
    /// The statement that the instruction is part of.
    pub site: Option<SiteId>,
}

/// One operand of a condition, and the branch that it became.
#[derive(Clone)]
pub struct Test {
    pub address: Address,
    pub text: TestText,
    /// What the text gives if the branch is taken.
    pub jumps_when: bool,
}

#[derive(Clone)]
pub enum TestText {
    Written(Span),
    /// The source only implies it, as `a?.b` does.
    IsNull(Span),
    /// The source has its operands apart, as a `switch` does.
    Equal(Span, Span),
}

/// The instructions that choose among values by their tests, as for `a && b` or `c ? x : y`.
#[derive(Clone)]
pub struct Choice {
    pub code: Range<Address>,
    pub into: Register,
}

#[derive(Clone, Copy)]
pub struct Routine {
    pub entry: Address,
    pub parameters: usize,
    pub registers: usize,
}

/// Where control goes if an exception leaves some instructions.
#[derive(Clone)]
pub struct ExceptionHandler {
    pub covers: Range<Address>,
    pub to: Address,
    pub into: Register,
    /// What a `catch` takes, and its variable. A `finally` takes everything.
    pub clause: Option<(ClassId, Option<VariableId>)>,
}

/// A call under way, and the line of the statement that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub line: u32,
}

impl Frame {
    /// Reads an item of a backtrace.
    pub fn of(item: Value) -> Self {
        Self { function: FunctionId((item.bits >> 32) as u32), line: item.bits as u32 }
    }

    pub(crate) fn item(self) -> Value {
        (i64::from(self.function.0) << 32 | i64::from(self.line)).into()
    }
}

impl Program {
    pub(crate) fn frame_at(&self, address: usize) -> Frame {
        let function = self.function_at(address);
        let site = self.origins[address].site;
        Frame { function, line: site.map_or(self.catalog[function].line, |site| self.catalog[site].line) }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The field of its receiver that a method returns, if that is all that it does.
    pub fn returned_field(&self, method: FunctionId) -> Option<usize> {
        let entry = self.routines.get(method.index())?.entry as usize;
        match self.code.get(entry..entry + 2)? {
            [Op::Field { into, instance: 0, index }, Op::Return { from }] if into == from => {
                Some(usize::from(*index))
            }
            _ => None,
        }
    }

    /// For each of a recording's functions, the one of the same source and name. Overloads are matched in their order.
    pub fn matching_functions(&self, recorded: &Catalog) -> Vec<Option<FunctionId>> {
        let own = &self.catalog;
        let mut by_name = HashMap::<(&str, &str), Vec<FunctionId>>::new();
        for id in own.function_ids().rev() {
            by_name.entry((&own.source_of(id).name, &own[id].name)).or_default().push(id);
        }
        let matching = |id| by_name.get_mut(&(&*recorded.source_of(id).name, &*recorded[id].name))?.pop();
        recorded.function_ids().map(matching).collect()
    }

    pub(crate) fn addresses_of(&self, function: FunctionId) -> Range<usize> {
        let end = self.routines.get(function.index() + 1).map_or(self.code.len(), |next| next.entry as usize);
        self.routines[function.index()].entry as usize..end
    }

    pub(crate) fn test_at(&self, address: usize) -> Option<&Test> {
        let index = self.tests.binary_search_by_key(&address, |test| test.address as usize).ok()?;
        self.tests.get(index)
    }

    /// The innermost that a test is part of.
    pub(crate) fn choice_around(&self, address: usize) -> Option<&Choice> {
        let site = self.origins[address].site;
        let later =
            &self.choices[self.choices.partition_point(|choice| choice.code.end as usize <= address)..];
        let mut in_statement =
            later.iter().take_while(|choice| self.origins[choice.code.start as usize].site == site);
        in_statement.find(|choice| choice.code.start as usize <= address)
    }

    /// A loop over items has two instructions that take one. For either this gives the first, and for any other
    /// instruction its own address.
    pub(crate) fn first_next(&self, address: usize) -> usize {
        match self.code[address] {
            // A jump out of the loop lies between the first and the body.
            Op::Next { to, .. } => to as usize - 2,
            _ => address,
        }
    }

    /// Where the `finally` block that ends at an address may go back to.
    pub(crate) fn returns_of(&self, rejoin: usize) -> Vec<usize> {
        let Op::Rejoin { link } = self.code[rejoin] else { return Vec::new() };
        let earlier = (self.addresses_of(self.function_at(rejoin)).start..rejoin).rev();
        let detours = earlier.filter_map(|address| match self.code[address] {
            Op::Detour { link: own, to } if own == link => Some((address + 1, to)),
            _ => None,
        });
        let detours: Vec<(usize, Address)> = detours.collect();
        // An earlier block may have had the same register.
        let start = detours.first().map(|&(_, to)| to);
        detours.into_iter().rev().filter(|&(_, to)| Some(to) == start).map(|(back, _)| back).collect()
    }

    /// The globals that this one is the flag of.
    pub(crate) fn guarded_by(&self, global: usize) -> &[VariableId] {
        let visible = self.catalog.globals();
        let range = global.checked_sub(visible.len()).and_then(|flag| self.guarded.get(flag));
        range.map_or(&[], |range| &visible[range.clone()])
    }

    /// None if it is hidden.
    #[inline(always)]
    pub(crate) fn global(&self, global: usize) -> Option<VariableId> {
        self.catalog.globals().get(global).copied()
    }

    /// Those that a debugger shows, which come first.
    #[inline(always)]
    pub(crate) fn parameters(&self, function: FunctionId) -> &[VariableId] {
        &self.parameters[function.index()]
    }

    pub(crate) fn handler_at(&self, address: usize, thrown: ClassId) -> Option<&ExceptionHandler> {
        let ancestors = &self.classes.get(thrown.index())?.ancestors;
        let takes =
            |handler: &&ExceptionHandler| handler.clause.is_none_or(|(class, _)| ancestors.contains(&class));
        let end =
            self.routines.get(self.function_at(address).index() + 1).map_or(Address::MAX, |next| next.entry);
        let address = address as Address;
        let later = &self.exception_table
            [self.exception_table.partition_point(|handler| handler.covers.end <= address)..];
        later
            .iter()
            .take_while(|handler| handler.to < end)
            .filter(takes)
            .find(|handler| handler.covers.contains(&address))
    }

    pub(crate) fn function_at(&self, address: usize) -> FunctionId {
        FunctionId(self.routines.partition_point(|routine| routine.entry as usize <= address) as u32 - 1)
    }

    pub(crate) fn source_of(&self, function: FunctionId) -> &Arc<Source> {
        &self.sources[self.catalog[function].source.index()]
    }

    /// Drops the last routine, and the texts from this one on.
    pub(crate) fn drop_snippet(&mut self, texts: usize) {
        let end = self.routines.pop().map_or(0, |routine| routine.entry as usize);
        self.code.truncate(end);
        self.debug_info.truncate(end);
        self.origins.truncate(end);
        self.tests.truncate(self.tests.partition_point(|test| (test.address as usize) < end));
        self.choices.truncate(self.choices.partition_point(|choice| (choice.code.start as usize) < end));
        self.texts.truncate(texts);
    }
}

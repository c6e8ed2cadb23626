//! Which variable a name means. A variable of the top-level code that is in no scope is a global.
//! Invariant: `innermost` leads from a name to the newest of the `open` definitions that has it.

use rustc_hash::FxHashMap;
use wavestep_model::{FunctionId, MOST_SLOTS, Owner, Scope, Variable, VariableId};
use wavestep_target_kit::Interner;

use super::captures::Captures;
use super::{EventWriter, Name};
use crate::Value;

#[derive(Default)]
pub(super) struct Variables {
    /// Their positions in `open`.
    globals: FxHashMap<Name, usize>,
    /// By function, name, block and line, so that each pass of a loop defines the same variable again.
    locals: Interner<Variable, (FunctionId, Name, u32, u32)>,
    scopes: Interner<Scope>,
    open: Vec<Definition>,
    innermost: Vec<Option<usize>>,
    captures: Captures,
}

/// A name in an open scope.
#[derive(Clone, Copy)]
struct Definition {
    name: Name,
    variable: VariableId,
    /// Its position among the open levels.
    level: usize,
    hides: Option<usize>,
    binding: VariableKey,
    is_captured: bool,
}

/// One of the program's variables, which may outlive its scope and have a name in several calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableKey {
    /// Where it was defined, among the open definitions.
    position: usize,
    serial: u64,
}

impl VariableKey {
    /// The variable that a stream gives this number. Each of its definitions is a capture.
    pub fn numbered(serial: u64) -> Self {
        Self { position: usize::MAX, serial }
    }
}

impl Variables {
    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    #[inline]
    fn newest(&self, name: Name) -> Option<usize> {
        self.innermost.get(name.0 as usize).copied().flatten()
    }

    fn open(&mut self, name: Name, variable: VariableId, level: usize) -> usize {
        let index = name.0 as usize;
        let position = self.open.len();
        if self.innermost.len() <= index {
            self.innermost.resize(index + 1, None);
        }
        let hides = self.innermost[index].replace(position);
        let binding = VariableKey { position, serial: 0 };
        self.open.push(Definition { name, variable, level, hides, binding, is_captured: false });
        position
    }
}

impl EventWriter {
    /// Makes a variable in the innermost scope, in place of any that it has of this name.
    pub fn define(&mut self, text: &str, value: &Value) -> Option<VariableKey> {
        let position = self.introduce(text, value)?;
        self.serials += 1;
        let binding = VariableKey { position, serial: self.serials };
        self.variables.open[position].binding = binding;
        Some(binding)
    }

    /// Gives a variable that exists a name in the innermost scope too.
    pub fn capture(&mut self, text: &str, binding: VariableKey, value: &Value) {
        let Some(position) = self.introduce(text, value) else { return };
        let definition = &mut self.variables.open[position];
        definition.binding = binding;
        definition.is_captured = true;
        self.variables.captures.add(binding, position);
    }

    /// Assigns the variable of this name that the innermost call sees, or else defines it.
    pub fn set(&mut self, text: &str, value: &Value) {
        let name = self.name(text);
        let depth = self.depth();
        let Variables { open, globals, .. } = &self.variables;
        let local =
            self.variables.newest(name).filter(|&position| self.levels[open[position].level].depth == depth);
        match local.or_else(|| globals.get(&name).copied()) {
            Some(position) => self.assign(open[position].binding, value),
            None => _ = self.define(text, value),
        }
    }

    /// Assigns a variable under each name that it has in an open scope.
    #[inline]
    pub fn assign(&mut self, binding: VariableKey, value: &Value) {
        if self
            .variables
            .open
            .get(binding.position)
            .is_some_and(|own| own.binding == binding && !own.is_captured)
        {
            self.write(binding.position, value);
        }
        if let Some((lost, told)) = self.variables.captures.assign(binding, value) {
            lost.into_iter().for_each(|position| self.write(position, &Value::Unknown));
            told.into_iter().for_each(|position| self.write(position, value));
        }
    }

    #[inline]
    pub(super) fn close_variables(&mut self, first: usize) {
        for position in (first..self.variables.open.len()).rev() {
            self.release(position);
            let Definition { name, hides, .. } = self.variables.open[position];
            self.variables.innermost[name.0 as usize] = hides;
        }
        self.variables.open.truncate(first);
    }

    /// Ends a definition's share in a variable that it captured.
    #[inline]
    fn release(&mut self, position: usize) {
        let definition = &mut self.variables.open[position];
        if std::mem::take(&mut definition.is_captured)
            && let Some((outer, latest)) = self.variables.captures.remove(definition.binding, position)
        {
            self.write(outer, &latest);
        }
    }

    #[inline]
    fn write(&mut self, position: usize, value: &Value) {
        let Definition { variable, level, .. } = self.variables.open[position];
        let depth = self.levels[level].depth;
        let value = self.datum(value);
        if level == 0 || depth == self.depth() {
            self.recorder.write(variable, value);
        } else {
            self.recorder.write_at(depth, variable, value);
        }
        self.changes += 1;
        self.stops.after_write(variable);
    }

    /// Gives a name a value in the innermost scope, and returns the position of its definition.
    #[inline]
    fn introduce(&mut self, text: &str, value: &Value) -> Option<usize> {
        let name = self.name(text);
        let known = self.recorder.catalog().variables().len();
        let is_own = |&position: &usize| self.variables.open[position].level == self.levels.len() - 1;
        let position = match self.variables.newest(name).filter(is_own) {
            None if self.levels.len() == 1 => self.new_global(name, text),
            None => self.new_local(name, text)?,
            Some(position) => position,
        };
        self.release(position);
        self.write(position, value);
        let variable = self.variables.open[position].variable;
        if variable.index() == known {
            self.stops.after_declaring(variable);
        }
        Some(position)
    }

    fn new_global(&mut self, name: Name, text: &str) -> usize {
        let global = described(text, Owner::Global(String::new()), self.level().line);
        let position = self.variables.open(name, self.recorder.declare_variable(global), 0);
        self.variables.globals.insert(name, position);
        position
    }

    fn new_local(&mut self, name: Name, text: &str) -> Option<usize> {
        let level = *self.level();
        // In a function's own body, a name is one variable whichever branch defines it.
        let key = (level.function, name, level.block, if level.block == 0 { 0 } else { level.line });
        let variable = match self.variables.locals.get(&key) {
            Some(variable) => variable,
            None if self.recorder.catalog().locals(level.function).len() == MOST_SLOTS as usize => {
                self.overflow = Some(format!("a function has more than {MOST_SLOTS} variables, the limit"));
                return None;
            }
            None => {
                let describe = || described(text, Owner::Local(level.function), level.line);
                self.variables.locals.get_or_declare(key, &mut self.recorder, describe)
            }
        };
        let scope = Scope { variable, block: level.block, outer: level.scope };
        let scope = self.variables.scopes.intern(scope, &mut self.recorder);
        self.level().scope = Some(scope);
        Some(self.variables.open(name, variable, self.levels.len() - 1))
    }
}

fn described(name: &str, owner: Owner, line: u32) -> Variable {
    Variable { name: name.into(), owner, line, type_name: String::new() }
}

//! A program with the inputs and the native functions that a host gives it.
//! Invariant: an input is a global, declared by a step of its own that calls the host for its value.

use std::sync::Arc;

use wavestep_engine::{Launch, LaunchError};
use wavestep_model::FunctionId;
use wavestep_model::Source;
use wavestep_vm::tree::{Action, Expression, Form, Slot, SourcePosition, Statement, Variable};
use wavestep_vm::{Context, Fault, Heap, Kind, Limits, Machine, NativeId, Operator, Program, Runtime, Value};

use crate::check::{self, Names};
use crate::runtime::RulesRuntime;
use crate::types::Type;

/// The language's own natives are numbered below this.
const FIRST_HOSTED: u32 = 1 << 10;

pub type HostFunction = Box<dyn FnMut(&[Value], &mut Context) -> Result<Value, Fault>>;

#[derive(Default)]
pub struct Embedding {
    names: Names,
    inputs: Vec<Statement>,
    functions: Vec<HostFunction>,
}

impl Embedding {
    /// `make` is called once, and gives a value of this kind. No two inputs may share a name.
    pub fn input(&mut self, name: &str, kind: Kind, make: HostFunction) {
        self.names.add_input(name, Type::of(kind));
        let value = Expression { span: 0..0, form: Form::Native(self.add(make), Vec::new()) };
        let declaration = Action::Declare(Slot::Global(self.inputs.len()), value);
        self.inputs.push(Statement::Simple(SourcePosition::default(), declaration));
    }

    /// It takes any arguments, and its result is an `any`.
    pub fn function(&mut self, name: &str, function: HostFunction) {
        let id = self.add(function);
        self.names.add_hosted(name, id);
    }

    fn add(&mut self, function: HostFunction) -> NativeId {
        self.functions.push(function);
        NativeId(FIRST_HOSTED + self.functions.len() as u32 - 1)
    }

    pub fn load(self, source: Source, limits: Limits, launch: &Launch) -> Result<Machine, LaunchError> {
        let checked = check::program(&Arc::new(source), self.names);
        let (mut unit, names) = checked.map_err(LaunchError::Diagnostics)?;
        unit.functions[0].body.splice(0..0, self.inputs);
        let program =
            Program::compile(unit).map_err(|too_large| LaunchError::Diagnostics(vec![*too_large]))?;
        let runtime = HostRuntime { language: RulesRuntime::new(names), functions: self.functions };
        Machine::new(program, Box::new(runtime), limits, launch)
    }
}

struct HostRuntime {
    language: RulesRuntime,
    functions: Vec<HostFunction>,
}

impl Runtime for HostRuntime {
    fn call(&mut self, native: NativeId, arguments: &[Value], context: &mut Context) -> Result<Value, Fault> {
        match native.0.checked_sub(FIRST_HOSTED) {
            Some(hosted) => self.functions[hosted as usize](arguments, context),
            None => self.language.call(native, arguments, context),
        }
    }

    fn native_name(&self, native: NativeId) -> &str {
        if native.0 < FIRST_HOSTED { self.language.native_name(native) } else { "host" }
    }

    fn operate(&self, operator: Operator, operands: &[Value], context: &mut Context) -> Result<Value, Fault> {
        self.language.operate(operator, operands, context)
    }

    fn mismatch(&self, subject: &str, wanted: Kind, found: Value, heap: &Heap) -> Fault {
        self.language.mismatch(subject, wanted, found, heap)
    }

    fn resolve(
        &self,
        function: FunctionId,
        locals: &[Variable],
        path: Option<&str>,
        expression: &str,
    ) -> Result<Action, String> {
        self.language.resolve(function, locals, path, expression)
    }
}

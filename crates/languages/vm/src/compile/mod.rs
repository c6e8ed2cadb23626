//! Turns the resolved form into bytecode, in one pass.
//!
//! Invariants: every step has an instruction of its own to start at, so that a breakpoint can be patched
//! over it; and a variable's register changes only at the instruction noted as its write.

mod expressions;
mod statements;
mod typed;

use wavestep_model::{
    Catalog, Declaration, Diagnostic, FunctionId, Owner, Scope, ScopeId, Site, SiteId, Source, VariableId,
};

use crate::Program;
use crate::bytecode::{Address, Op, Register, WINDOW};
use crate::program::{Choice, DebugInfo, Origin, Routine};
use crate::tree::{Action, Function, Slot, SourcePosition, Span, Unit, Variable};

/// The function has more variables and partial results than there are registers.
struct TooLarge;

impl Program {
    pub fn compile(unit: Unit) -> Result<Self, Box<Diagnostic>> {
        let (code, debug_info, origins, routines, exception_table, texts, registers) = Default::default();
        let sources = unit.sources;
        let mut classes = unit.classes;
        let catalog = Catalog::new(unit.dialect);
        classes.iter_mut().for_each(|class| class.methods.sort_unstable());
        let globals = unit.globals.len() + unit.guarded.len();
        let mut program = Self {
            globals,
            guarded: unit.guarded,
            code,
            debug_info,
            origins,
            tests: Vec::new(),
            choices: Vec::new(),
            hidden: Vec::new(),
            routines,
            parameters: Vec::new(),
            exception_table,
            classes,
            texts,
            registers,
            sources,
            catalog,
        };
        for source in program.sources.clone() {
            program.declare(Declaration::Source(Source::clone(&source)));
        }
        for (global, register) in unit.globals.iter().zip(0..=Register::MAX) {
            let (namespace, name) = global.name.rsplit_once('.').unwrap_or(("", &global.name));
            let global = Variable { name: name.into(), ..global.clone() };
            program.declare_variable(&global, Owner::Global(namespace.into()), register);
        }
        for function in &unit.functions {
            program.add_function(function, globals).map_err(|TooLarge| {
                let message =
                    format!("`{}` has too many variables; the limit is about {WINDOW}", function.name);
                Diagnostic::error(
                    &program.sources[function.source.index()],
                    function.position.span.clone(),
                    message,
                )
            })?;
        }
        program.link(0);
        Ok(program)
    }

    fn add_function(&mut self, function: &Function, globals: usize) -> Result<(), TooLarge> {
        let id = FunctionId(self.declare(Declaration::Function(wavestep_model::Function {
            name: function.name.clone(),
            namespace: function.namespace.clone(),
            source: function.source,
            line: function.position.line,
            library: function.library,
        })));
        let is_top = self.routines.is_empty();
        let reserved = if is_top { globals } else { 0 };
        if reserved + function.locals.len() >= WINDOW {
            return Err(TooLarge);
        }
        let home = |local: &Variable| Home {
            register: 0,
            variable: (!local.name.is_empty()).then(|| self.declare_variable(local, Owner::Local(id), 0)),
        };
        let homes = function.locals.iter().map(home).collect();
        let mut compiler = Compiler::new(self, id, homes, reserved);
        for parameter in 0..function.parameters {
            compiler.give_register(parameter);
            compiler.bring_into_scope(parameter);
        }
        compiler.statements(&function.body);
        compiler.site = None;
        compiler.emit(if is_top { Op::Halt } else { Op::ReturnNothing }, &function.position.span);
        compiler.finish(function.parameters)?;
        self.parameters.push(self.catalog.locals(id).iter().take(function.parameters).copied().collect());
        Ok(())
    }

    /// Adds a routine with no steps that does one thing and halts. Its frame starts with this many locals,
    /// and the value of an evaluated expression goes just after them. It is added even if it is too large.
    pub(crate) fn add_snippet(&mut self, locals: usize, action: &Action) -> Option<Routine> {
        let id = FunctionId(self.routines.len() as u32);
        let entry = self.code.len();
        let homes = (0..locals).map(|local| Home::temporary(local as Register)).collect();
        let mut compiler = Compiler::new(self, id, homes, locals);
        match action {
            Action::Evaluate(value) => _ = compiler.copy(value),
            _ => compiler.action(action, &(0..0)),
        }
        compiler.emit(Op::Halt, &(0..0));
        compiler.finish(locals).ok()?;
        self.link(entry);
        self.routines.last().copied()
    }

    /// Tells each call from this address on where its function starts.
    fn link(&mut self, start: usize) {
        for op in &mut self.code[start..] {
            if let Op::Call { function, entry, .. } = op {
                *entry = self.routines[function.index()].entry;
            }
        }
    }

    fn declare(&mut self, declaration: Declaration) -> u32 {
        self.catalog.declare(declaration).expect("the compiler declares each thing before what names it")
    }

    fn declare_variable(&mut self, variable: &Variable, owner: Owner, register: Register) -> VariableId {
        let Variable { name, type_name, line } = variable.clone();
        self.registers.push(register);
        VariableId(self.declare(Declaration::Variable(wavestep_model::Variable {
            name,
            owner,
            line,
            type_name,
        })))
    }
}

/// Where a value goes: a register, and the variable that lives there unless it is a temporary.
#[derive(Clone, Copy)]
struct Home {
    register: Register,
    variable: Option<VariableId>,
}

impl Home {
    fn temporary(register: Register) -> Self {
        Self { register, variable: None }
    }
}

/// Jumps that wait to be told where they go.
type Jumps = Vec<usize>;

#[derive(Default)]
struct Loop {
    breaks: Jumps,
    continues: Jumps,
    /// How many `finally` blocks are outside it.
    cleanups: usize,
}

/// A `finally` block that is still to be compiled.
struct Cleanup {
    link: Register,
    /// Keeps a result or an exception while the block runs.
    pending: Register,
    detours: Jumps,
}

struct Compiler<'a> {
    program: &'a mut Program,
    function: FunctionId,
    entry: Address,
    locals: Vec<Home>,
    /// Registers are taken and given back like a stack. This many are in use.
    used: usize,
    most_used: usize,
    scope: Option<ScopeId>,
    block: u32,
    site: Option<SiteId>,
    /// The step that the next instruction begins.
    step: Option<SiteId>,
    loops: Vec<Loop>,
    cleanups: Vec<Cleanup>,
    held: Vec<(usize, Register)>,
}

impl<'a> Compiler<'a> {
    fn new(program: &'a mut Program, function: FunctionId, locals: Vec<Home>, used: usize) -> Self {
        let entry = program.code.len() as Address;
        let (scope, block, site, step, loops, cleanups, held) = Default::default();
        Self {
            program,
            function,
            entry,
            locals,
            used,
            most_used: used,
            scope,
            block,
            site,
            step,
            loops,
            cleanups,
            held,
        }
    }

    fn finish(self, parameters: usize) -> Result<(), TooLarge> {
        self.program.routines.push(Routine { entry: self.entry, parameters, registers: self.most_used });
        if self.most_used < WINDOW { Ok(()) } else { Err(TooLarge) }
    }

    /// Past the last register the numbers wrap, and `finish` refuses the code.
    fn take_register(&mut self) -> Register {
        self.used += 1;
        self.most_used = self.most_used.max(self.used);
        (self.used - 1) as Register
    }

    /// Gives back afterward the registers that the work took.
    fn borrowing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let used = self.used;
        let result = work(self);
        self.used = used;
        result
    }

    fn give_register(&mut self, local: usize) -> Home {
        self.locals[local].register = self.take_register();
        let home = self.locals[local];
        match home.variable {
            Some(variable) => self.program.registers[variable.index()] = home.register,
            None => self.program.hidden.push((self.function, home.register)),
        }
        home
    }

    /// For a value that is kept from one step to another.
    fn take_hidden_register(&mut self) -> Register {
        let register = self.take_register();
        self.program.hidden.push((self.function, register));
        register
    }

    /// Notes that the instructions from `start` to here choose the value of `home`.
    fn end_choice(&mut self, start: Address, home: Home) {
        self.program.choices.push(Choice { code: start..self.here(), into: home.register });
    }

    fn bring_into_scope(&mut self, local: usize) {
        if let Some(variable) = self.locals[local].variable {
            let link = Scope { variable, block: self.block, outer: self.scope };
            self.scope = Some(ScopeId(self.program.declare(Declaration::Scope(link))));
        }
    }

    /// A global is a register of the top-level frame, and is out of reach of the others.
    fn home(&self, slot: Slot) -> Result<Home, Register> {
        match slot {
            Slot::Local(local) => Ok(self.locals[local]),
            Slot::Global(global) if self.function == FunctionId(0) => {
                Ok(Home { register: global as Register, variable: self.program.global(global) })
            }
            Slot::Global(global) => Err(global as Register),
        }
    }

    fn declare_site(&mut self, position: &SourcePosition) -> SiteId {
        let site =
            Site { function: self.function, line: position.line, column: position.column, scope: self.scope };
        SiteId(self.program.declare(Declaration::Site(site)))
    }

    /// Makes the work's instructions one step.
    fn step<T>(&mut self, site: SiteId, position: &SourcePosition, work: impl FnOnce(&mut Self) -> T) -> T {
        self.site = Some(site);
        self.step = Some(site);
        let result = work(self);
        if self.step.is_some() {
            self.emit(Op::Pass, &position.span);
        }
        result
    }

    fn emit(&mut self, op: Op, span: &Span) -> usize {
        self.program.code.push(op);
        self.program.debug_info.push(DebugInfo { step: self.step.take(), write: None });
        self.program.origins.push(Origin { span: span.clone(), site: self.site });
        self.program.code.len() - 1
    }

    /// Emits an instruction that leaves its result at `home`.
    fn emit_write(&mut self, op: Op, home: Home, span: &Span) -> usize {
        let address = self.emit(op, span);
        self.program.debug_info[address].write = home.variable.map(|variable| (variable, home.register));
        address
    }

    fn emit_jump(&mut self, span: &Span) -> usize {
        self.emit(Op::Jump { to: 0 }, span)
    }

    fn here(&self) -> Address {
        self.program.code.len() as Address
    }

    fn aim(&mut self, jumps: impl IntoIterator<Item = usize>, address: Address) {
        for jump in jumps {
            if let Some(to) = self.program.code[jump].target() {
                *to = address;
            }
        }
    }

    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        self.aim(jumps, self.here());
    }

    fn add_text(&mut self, text: &str) -> u32 {
        self.program.texts.insert_full(text.into()).0 as u32
    }
}

//! One tree-walker, compiled with the probe's calls in (`.probed` files) and with them taken out (`.plain`).
//! A file holds the name of one of the programs below.
//!
//! It is a quick one, so that the calls have little to hide behind: its tree is already built, its values
//! are integers, and it finds a name by comparing strings on one stack.

use std::hint::black_box;
use std::process::ExitCode;

use wavestep::{Halt, Language, Probe};

type Name = &'static str;

enum Expression {
    Number(i64),
    Variable(Name),
    Operation(Box<Self>, char, Box<Self>),
    Call(usize, Vec<Self>),
}

enum Action {
    Let(Name, Expression),
    Assign(Name, Expression),
    If(Expression, Vec<Statement>),
    While(Expression, Vec<Statement>),
    Return(Expression),
}

struct Statement {
    line: usize,
    action: Action,
}

struct Function {
    name: Name,
    parameters: Vec<Name>,
    body: Vec<Statement>,
}

struct Walker<'a, const PROBED: bool> {
    probe: &'a Probe,
    functions: &'a [Function],
    variables: Vec<(Name, i64)>,
}

impl<const PROBED: bool> Walker<'_, PROBED> {
    fn variable(&mut self, name: &str) -> Result<&mut i64, Halt> {
        let found = self.variables.iter_mut().rfind(|(own, _)| *own == name);
        found.map(|(_, value)| value).ok_or_else(|| self.probe.fail(1, 1, "there is no such variable"))
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<i64, Halt> {
        match expression {
            Expression::Number(number) => Ok(*number),
            Expression::Variable(name) => self.variable(name).copied(),
            Expression::Operation(left, sign, right) => {
                let left = self.evaluate(left)?;
                let right = self.evaluate(right)?;
                let result = match sign {
                    '+' => left.checked_add(right),
                    '-' => left.checked_sub(right),
                    '*' => left.checked_mul(right),
                    '%' => left.checked_rem(right),
                    _ => Some((left < right).into()),
                };
                result.ok_or_else(|| self.probe.fail(1, 1, "overflow"))
            }
            Expression::Call(function, arguments) => {
                let arguments: Result<Vec<_>, _> = arguments.iter().map(|each| self.evaluate(each)).collect();
                self.call(&self.functions[*function], arguments?)
            }
        }
    }

    fn call(&mut self, function: &Function, arguments: Vec<i64>) -> Result<i64, Halt> {
        let call = PROBED.then(|| self.probe.call(function.name, 1));
        let outer = self.variables.len();
        for (name, value) in function.parameters.iter().zip(arguments) {
            self.define(name, value);
        }
        let result = self.statements(&function.body)?.unwrap_or(0);
        self.variables.truncate(outer);
        if let Some(call) = call {
            call.returns(|| result);
        }
        Ok(result)
    }

    fn define(&mut self, name: Name, value: i64) {
        if PROBED {
            self.probe.define(name, || value);
        }
        self.variables.push((name, value));
    }

    fn step(&self, statement: &Statement) -> Result<(), Halt> {
        if PROBED { self.probe.statement(statement.line, 1) } else { Ok(()) }
    }

    fn block(&mut self, body: &[Statement]) -> Result<Option<i64>, Halt> {
        let _scope = PROBED.then(|| self.probe.scope());
        let outer = self.variables.len();
        let returned = self.statements(body);
        self.variables.truncate(outer);
        returned
    }

    /// Gives what a `return` among them gave.
    fn statements(&mut self, body: &[Statement]) -> Result<Option<i64>, Halt> {
        for statement in body {
            self.step(statement)?;
            match &statement.action {
                Action::Let(name, value) => self.evaluate(value).map(|value| self.define(name, value))?,
                Action::Assign(name, value) => {
                    let value = self.evaluate(value)?;
                    *self.variable(name)? = value;
                    if PROBED {
                        self.probe.set(name, || value);
                    }
                }
                Action::If(test, body) => {
                    if self.evaluate(test)? != 0
                        && let Some(result) = self.block(body)?
                    {
                        return Ok(Some(result));
                    }
                }
                Action::While(test, body) => {
                    while self.evaluate(test)? != 0 {
                        if let Some(result) = self.block(body)? {
                            return Ok(Some(result));
                        }
                        self.step(statement)?;
                    }
                }
                Action::Return(result) => return self.evaluate(result).map(Some),
            }
        }
        Ok(None)
    }
}

/// The functions of a program. It starts at the first.
fn program(name: &str) -> Vec<Function> {
    use Action::*;
    use Expression::{Call, Number as n, Variable as v};
    let op = |left, sign, right| Expression::Operation(Box::new(left), sign, Box::new(right));
    let at = |line, action| Statement { line, action };
    let main = |body| Function { name: "main", parameters: Vec::new(), body };
    if name == "fib" {
        let fib = |less| Call(1, vec![op(v("n"), '-', n(less))]);
        let body = vec![
            at(2, If(op(v("n"), '<', n(2)), vec![at(3, Return(v("n")))])),
            at(4, Return(op(fib(1), '+', fib(2)))),
        ];
        let start = main(vec![at(5, Return(Call(1, vec![n(31)])))]);
        return vec![start, Function { name: "fib", parameters: vec!["n"], body }];
    }
    let pass = vec![
        at(4, Let("square", op(v("i"), '*', v("i")))),
        at(5, Assign("total", op(op(v("total"), '+', v("square")), '%', n(1_000_003)))),
        at(6, Assign("i", op(v("i"), '+', n(1)))),
    ];
    vec![main(vec![
        at(1, Let("total", n(0))),
        at(2, Let("i", n(0))),
        at(3, While(op(v("i"), '<', n(3_000_000)), pass)),
        at(7, Return(v("total"))),
    ])]
}

fn interpret<const PROBED: bool>(source: &str, probe: &Probe) -> Result<(), Halt> {
    let functions = black_box(program(source.trim()));
    let mut walker = Walker::<PROBED> { probe, functions: &functions, variables: Vec::new() };
    probe.print(&format!("{}\n", walker.call(&functions[0], Vec::new())?))
}

fn main() -> ExitCode {
    wavestep::main([
        Language::new("probed", "probed", interpret::<true>),
        Language::new("plain", "plain", interpret::<false>),
    ])
}

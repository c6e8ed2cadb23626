//! A toy interpreter that has all of wavestep's commands. `docs/tutorial.md` walks through it.

mod generated {
    pub mod toy_lexer;
    pub mod toy_parser;
}

use std::collections::HashMap;
use std::process::ExitCode;

use antlr4_runtime::{RuleNodeView, Token};
use generated::toy_lexer::ToyLexer;
use generated::toy_parser::{ValidatedTreeContext as Valid, *};
use wavestep::{Arithmetic, Halt, Language, Overflow, Probe};

/// The visitor recurses as the program does, so a runaway recursion must be stopped.
const DEEPEST_CALL: usize = 1000;

fn main() -> ExitCode {
    let arithmetic = Arithmetic::new().overflow(Overflow::Fails);
    wavestep::main([Language::new("toy", "toy", interpret).with_arithmetic(arithmetic)])
}

fn interpret(source: &str, probe: &Probe) -> Result<(), Halt> {
    let tree = parse_validated(source, ToyLexer::new, ToyParser::program);
    // ANTLR has printed each error with its place, so this one has none.
    let tree = tree.map_err(|_| probe.fail(0, 0, "the program has syntax errors"))?;
    let program: ProgramContext<Valid> = tree.tree().downcast_ref().expect("the root is a program");
    let functions = program.function_children().map(|function| (function.name().to_string(), function));
    let mut toy = Toy { probe, functions: functions.collect(), globals: Scope::new(), calls: vec![vec![]] };
    match program.statement_children().try_for_each(|statement| toy.execute(statement)) {
        Ok(()) | Err(Leave::Return(_)) => Ok(()),
        Err(Leave::Halt(halt)) => Err(halt),
    }
}

type Scope = HashMap<String, i64>;

struct Toy<'a> {
    probe: &'a Probe,
    functions: HashMap<String, FunctionContext<'a, Valid>>,
    globals: Scope,
    /// The open scopes of each call. The first call is the top-level code.
    calls: Vec<Vec<Scope>>,
}

/// Why a statement did not run to its end.
enum Leave {
    Return(i64),
    Halt(Halt),
}

impl From<Halt> for Leave {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

type Number = Result<i64, Leave>;

/// ANTLR counts columns from 0, and wavestep from 1.
fn place(node: RuleNodeView) -> (usize, usize) {
    node.start().map_or((1, 1), |token| (token.line(), token.column() + 1))
}

impl Toy<'_> {
    fn execute(&mut self, statement: StatementContext<Valid>) -> Result<(), Leave> {
        self.step(statement.rule_node())?;
        self.visit(statement).map(drop)
    }

    fn step(&mut self, node: RuleNodeView) -> Result<(), Halt> {
        let (line, column) = place(node);
        self.probe.statement_with(line, column, |typed| self.evaluate(typed))
    }

    fn evaluate(&mut self, typed: &str) -> Result<i64, &'static str> {
        let tree = parse_validated(typed, ToyLexer::new, ToyParser::typed).map_err(|_| "that is not toy")?;
        self.visit(tree.tree()).map_err(|_| "it failed")
    }

    fn fail(&self, node: RuleNodeView, message: &str) -> Leave {
        let (line, column) = place(node);
        self.probe.fail(line, column, message).into()
    }

    fn scopes(&mut self) -> &mut Vec<Scope> {
        self.calls.last_mut().expect("the top-level code is always there")
    }

    fn define(&mut self, name: String, value: i64) {
        self.probe.define(&name, || value);
        match self.scopes().last_mut() {
            Some(scope) => scope.insert(name, value),
            None => self.globals.insert(name, value),
        };
    }

    fn assign(&mut self, name: &str, value: i64, node: RuleNodeView) -> Number {
        *self.variable(name, node)? = value;
        self.probe.set(name, || value);
        Ok(value)
    }

    fn variable(&mut self, name: &str, node: RuleNodeView) -> Result<&mut i64, Leave> {
        let scopes = self.calls.last_mut().into_iter().flatten().rev().chain([&mut self.globals]);
        let found = scopes.filter_map(|scope| scope.get_mut(name)).next();
        let (line, column) = place(node);
        Ok(found.ok_or_else(|| self.probe.fail(line, column, format!("there is no variable `{name}`")))?)
    }

    fn call(&mut self, function: &FunctionContext<Valid>, arguments: Vec<i64>) -> Number {
        let call = self.probe.call(&function.name().to_string(), place(function.rule_node()).0);
        for (parameter, value) in function.parameter_children().zip(arguments) {
            self.define(parameter.text(), value);
        }
        let result = match function.block().statement_children().try_for_each(|next| self.execute(next)) {
            Ok(()) => 0,
            Err(Leave::Return(result)) => result,
            Err(halt) => return Err(halt),
        };
        call.returns(|| result);
        Ok(result)
    }

    fn operate(
        &mut self,
        node: RuleNodeView,
        left: ExpressionContext<Valid>,
        sign: TerminalNode,
        right: ExpressionContext<Valid>,
    ) -> Number {
        let (left, right) = (self.visit(left)?, self.visit(right)?);
        let result = match sign.to_string().as_str() {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "<" => Some((left < right).into()),
            _ if right == 0 => return Err(self.fail(node, "division by zero")),
            _ => left.checked_div(right),
        };
        result.ok_or_else(|| self.fail(node, "overflow"))
    }
}

impl ToyValidatedVisitor for Toy<'_> {
    type Result = Number;

    fn default_result(&mut self) -> Number {
        Ok(0)
    }

    fn visit_block(&mut self, block: &BlockContext<Valid>) -> Number {
        let _scope = self.probe.scope();
        self.scopes().push(Scope::new());
        let result = block.statement_children().try_for_each(|statement| self.execute(statement));
        self.scopes().pop();
        result.map(|()| 0)
    }

    fn visit_let_label(&mut self, context: &LetLabelContext<Valid>) -> Number {
        let value = self.visit(context.expression())?;
        self.define(context.name_token().to_string(), value);
        Ok(value)
    }

    fn visit_assign_label(&mut self, context: &AssignLabelContext<Valid>) -> Number {
        let value = self.visit(context.expression())?;
        self.assign(&context.name_token().to_string(), value, context.rule_node())
    }

    fn visit_print_label(&mut self, context: &PrintLabelContext<Valid>) -> Number {
        let value = self.visit(context.expression())?;
        self.probe.print(&format!("{value}\n"))?;
        Ok(value)
    }

    fn visit_return_label(&mut self, context: &ReturnLabelContext<Valid>) -> Number {
        Err(Leave::Return(self.visit(context.expression())?))
    }

    fn visit_if_label(&mut self, context: &IfLabelContext<Valid>) -> Number {
        if self.visit(context.expression())? == 0 { Ok(0) } else { self.visit(context.block()) }
    }

    fn visit_while_label(&mut self, context: &WhileLabelContext<Valid>) -> Number {
        while self.visit(context.expression())? != 0 {
            self.visit(context.block())?;
            self.step(context.rule_node())?;
        }
        Ok(0)
    }

    fn visit_call_label(&mut self, context: &CallLabelContext<Valid>) -> Number {
        let arguments = context.expression_children().map(|argument| self.visit(argument));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let function = self.functions.get(&context.name_token().to_string());
        let function = function.filter(|function| function.parameter_children().count() == arguments.len());
        let Some(function) = function.cloned() else {
            return Err(self.fail(context.rule_node(), "no function has this name and these parameters"));
        };
        if self.calls.len() > DEEPEST_CALL {
            return Err(self.fail(context.rule_node(), "runaway recursion"));
        }
        self.calls.push(vec![Scope::new()]);
        let result = self.call(&function, arguments);
        self.calls.pop();
        result
    }

    fn visit_product_label(&mut self, context: &ProductLabelContext<Valid>) -> Number {
        self.operate(context.rule_node(), context.left(), context.sign(), context.right())
    }

    fn visit_sum_label(&mut self, context: &SumLabelContext<Valid>) -> Number {
        self.operate(context.rule_node(), context.left(), context.sign(), context.right())
    }

    fn visit_less_label(&mut self, context: &LessLabelContext<Valid>) -> Number {
        self.operate(context.rule_node(), context.left(), context.sign(), context.right())
    }

    fn visit_group_label(&mut self, context: &GroupLabelContext<Valid>) -> Number {
        self.visit(context.expression())
    }

    fn visit_number_label(&mut self, context: &NumberLabelContext<Valid>) -> Number {
        context.text().parse().map_err(|_| self.fail(context.rule_node(), "overflow"))
    }

    fn visit_variable_label(&mut self, context: &VariableLabelContext<Valid>) -> Number {
        self.variable(&context.text(), context.rule_node()).copied()
    }

    fn visit_typed(&mut self, context: &TypedContext<Valid>) -> Number {
        let value = self.visit(context.expression())?;
        let assign = |name: TerminalNode| self.assign(&name.to_string(), value, context.rule_node());
        context.name_token().map_or(Ok(value), assign)
    }
}

//! Runs a program by visiting its tree. The lines that name `probe` are all that the debugger needs.

use std::collections::HashMap;

use antlr4_runtime::{MissingChildError, RuleNodeView};
use wavestep::{Halt, Probe};

use crate::generated::calc_parser::{
    AssignLabelContext, CalcVisitor, ExpressionContext, GroupLabelContext, NegateLabelContext,
    NumberLabelContext, PrintLabelContext, ProductLabelContext, SumLabelContext, TerminalNode,
    VariableLabelContext,
};
use crate::syntax::{parse, place, start};

pub fn interpret(source: &str, probe: &Probe) -> Result<(), Halt> {
    Calculator { probe, variables: HashMap::new(), is_typed: false }.run(source).map(drop)
}

struct Calculator<'a> {
    probe: &'a Probe,
    variables: HashMap<String, i64>,
    /// Whether it runs what was typed into the debugger, which shows the result itself.
    is_typed: bool,
}

type Number = Result<i64, Halt>;

impl Calculator<'_> {
    /// Gives the value of the last statement.
    fn run(&mut self, source: &str) -> Number {
        let (file, error) = parse(source);
        if let Some(error) = error {
            return Err(self.probe.fail(error.line, error.column, error.message));
        }
        let probe = self.probe;
        let mut last = 0;
        let program = file.iter().filter_map(|file| file.tree().as_rule());
        for statement in program.flat_map(|program| program.children()).filter_map(|child| child.as_rule()) {
            let (line, column) = start(statement);
            probe.statement_with(line, column, |typed| self.run_typed(typed))?;
            last = self.visit(statement)?;
        }
        Ok(last)
    }

    fn run_typed(&mut self, typed: &str) -> Number {
        self.is_typed = true;
        let result = self.run(typed);
        self.is_typed = false;
        result
    }

    fn fail(&self, (line, column): (usize, usize), message: impl std::fmt::Display) -> Halt {
        self.probe.fail(line, column, message)
    }

    fn overflow(&self, place: (usize, usize)) -> Halt {
        self.fail(place, "overflow: this does not fit in 64 bits")
    }

    fn literal(&self, digits: &str, rule: RuleNodeView) -> Number {
        digits.parse().map_err(|_| self.overflow(start(rule)))
    }

    fn operate(&mut self, left: ExpressionContext, sign: TerminalNode, right: ExpressionContext) -> Number {
        let left = self.visit(left)?;
        let right = self.visit(right)?;
        let place = place(sign.symbol());
        let result = match sign.to_string().as_str() {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            _ if right == 0 => return Err(self.fail(place, "division by zero")),
            _ => left.checked_div(right),
        };
        result.ok_or_else(|| self.overflow(place))
    }
}

fn part<T>(child: Result<T, MissingChildError>) -> T {
    child.expect("a tree with no syntax error has every child that the grammar requires")
}

impl CalcVisitor for Calculator<'_> {
    type Result = Number;

    fn default_result(&mut self) -> Number {
        Ok(0)
    }

    fn visit_assign_label(&mut self, context: &AssignLabelContext) -> Number {
        let name = part(context.name_token()).to_string();
        let value = self.visit(part(context.expression()))?;
        self.probe.set(&name, || value);
        self.variables.insert(name, value);
        Ok(value)
    }

    fn visit_print_label(&mut self, context: &PrintLabelContext) -> Number {
        let value = self.visit(part(context.expression()))?;
        if !self.is_typed {
            self.probe.print(&format!("{value}\n"))?;
        }
        Ok(value)
    }

    fn visit_negate_label(&mut self, context: &NegateLabelContext) -> Number {
        let operand = part(context.expression());
        // The smallest number has no positive twin, so its sign is read with its digits.
        if operand.rule_node().downcast_ref::<NumberLabelContext>().is_some() {
            return self.literal(&context.text(), context.rule_node());
        }
        self.visit(operand)?.checked_neg().ok_or_else(|| self.overflow(start(context.rule_node())))
    }

    fn visit_product_label(&mut self, context: &ProductLabelContext) -> Number {
        self.operate(part(context.left()), part(context.sign()), part(context.right()))
    }

    fn visit_sum_label(&mut self, context: &SumLabelContext) -> Number {
        self.operate(part(context.left()), part(context.sign()), part(context.right()))
    }

    fn visit_group_label(&mut self, context: &GroupLabelContext) -> Number {
        self.visit(part(context.expression()))
    }

    fn visit_number_label(&mut self, context: &NumberLabelContext) -> Number {
        self.literal(&context.text(), context.rule_node())
    }

    fn visit_variable_label(&mut self, context: &VariableLabelContext) -> Number {
        let name = context.text();
        let unknown = || self.fail(start(context.rule_node()), format!("there is no variable `{name}`"));
        self.variables.get(&name).copied().ok_or_else(unknown)
    }
}

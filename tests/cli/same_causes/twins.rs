//! Writes programs in a language, one statement to a line, all in one file.

use std::collections::HashMap;

use super::program::{Action, Expression, Id, PARAMETERS, Place, Program, Statement, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    Rules,
    Java,
    Apex,
}

pub struct Twins {
    language: Language,
    /// The number of the program that is being written.
    program: usize,
    pub lines: Vec<String>,
    /// By line. The others hold what every program shares.
    pub statements: HashMap<u64, Id>,
}

impl Twins {
    pub fn of(programs: &[Program], language: Language) -> Self {
        let mut twins = Self { language, program: 0, lines: Vec::new(), statements: HashMap::new() };
        let number = twins.type_name(Type::Number);
        let prefix = if language == Language::Rules { "" } else { "static " };
        if language != Language::Rules {
            let imports = if language == Language::Java { "import java.util.*; " } else { "" };
            let inner = if language == Language::Java { "static" } else { "" };
            twins.lines.push(format!("{imports}public class Twins {{"));
            twins.lines.push(format!(
                "{inner} class Box {{ {number} x, y; Box({number} x, {number} y) {{ this.x = x; this.y = y; }} }}"
            ));
        }
        twins.lines.push(format!("{prefix}{number} check({number} value) {{ return value; }}"));
        for program in programs {
            twins.program = program.number;
            twins
                .lines
                .extend(program.globals.iter().map(|global| format!("{prefix}{number} {global} = 0;")));
            let parameters =
                PARAMETERS.map(|(of, name)| format!("{} {name}", twins.type_name(of))).join(", ");
            for (index, body) in program.functions.iter().enumerate() {
                twins.lines.push(if index + 1 == program.functions.len() {
                    format!("{prefix}void run{}() {{", program.number)
                } else {
                    format!("{prefix}{number} f{}x{index}({parameters}) {{", program.number)
                });
                twins.block(body, 1);
                twins.lines.push("}".into());
            }
        }
        let calls: String = programs.iter().map(|program| format!("run{}(); ", program.number)).collect();
        twins.lines.push(match language {
            Language::Rules => calls,
            Language::Java => format!("public static void main(String[] args) {{ {calls}}} }}"),
            Language::Apex => format!("public static void main() {{ {calls}}} }}"),
        });
        twins
    }

    fn type_name(&self, of: Type) -> &'static str {
        let names = match of {
            Type::Number => ["number", "int", "Integer"],
            Type::Truth => ["boolean", "boolean", "Boolean"],
            Type::Array => ["list", "int[]", "Integer[]"],
            Type::List => ["list", "List<Integer>", "List<Integer>"],
            Type::Map => ["map", "Map<Integer, Integer>", "Map<Integer, Integer>"],
            Type::Record => ["map", "Box", "Box"],
        };
        names[self.language as usize]
    }

    fn block(&mut self, block: &[Statement], depth: usize) {
        let indent = "    ".repeat(depth);
        for Statement { id, action } in block {
            self.lines.push(format!("{indent}{}", self.action(action)));
            self.statements.insert(self.lines.len() as u64, *id);
            let (Action::If(_, body, _) | Action::While(_, body) | Action::ForEach(.., body)) = action else {
                continue;
            };
            self.block(body, depth + 1);
            if let Action::If(.., otherwise) = action
                && !otherwise.is_empty()
            {
                self.lines.push(format!("{indent}}} else {{"));
                self.block(otherwise, depth + 1);
            }
            self.lines.push(format!("{indent}}}"));
        }
    }

    fn action(&self, action: &Action) -> String {
        let is_rules = self.language == Language::Rules;
        match action {
            Action::Declare(of, name, value) => {
                format!("{} {name} = {};", self.type_name(*of), self.text(value))
            }
            Action::Assign(name, value) => format!("{name} = {};", self.text(value)),
            Action::Store(Place { of: of @ (Type::List | Type::Map), variable, key }, value) if !is_rules => {
                let method = if *of == Type::List { "set" } else { "put" };
                format!("{variable}.{method}({}, {});", self.text(key), self.text(value))
            }
            Action::Store(place, value) => format!("{} = {};", self.place(place), self.text(value)),
            Action::Push(list, value) if is_rules => format!("push({list}, {});", self.text(value)),
            Action::Push(list, value) => format!("{list}.add({});", self.text(value)),
            Action::Evaluate(call) => format!("{};", self.text(call)),
            Action::If(test, ..) => format!("if ({}) {{", self.text(test)),
            Action::While(test, _) => format!("while ({}) {{", self.text(test)),
            Action::ForEach(item, items, _) if is_rules => format!("for ({item} in {items}) {{"),
            Action::ForEach(item, items, _) => {
                format!("for ({} {item} : {items}) {{", self.type_name(Type::Number))
            }
            Action::Break => "break;".into(),
            Action::Continue => "continue;".into(),
            Action::Return(value) => format!("return {};", self.text(value)),
            Action::Check(value) => format!("check({});", self.text(value)),
        }
    }

    fn place(&self, Place { of, variable, key }: &Place) -> String {
        let field = if matches!(**key, Expression::Number(0)) { "x" } else { "y" };
        match (of, self.language) {
            (Type::Record, Language::Rules) => format!("{variable}[\"{field}\"]"),
            (Type::Record, _) => format!("{variable}.{field}"),
            (Type::Array, _) | (_, Language::Rules) => format!("{variable}[{}]", self.text(key)),
            _ => format!("{variable}.get({})", self.text(key)),
        }
    }

    fn modulo(&self, value: String, divisor: i64) -> String {
        if self.language == Language::Apex {
            format!("Math.mod({value}, {divisor})")
        } else {
            format!("(({value}) % {divisor})")
        }
    }

    fn text(&self, expression: &Expression) -> String {
        let is_rules = self.language == Language::Rules;
        let joined = |parts: &[Expression], between: &str| {
            parts.iter().map(|part| self.text(part)).collect::<Vec<_>>().join(between)
        };
        match expression {
            Expression::Number(number) => number.to_string(),
            Expression::Variable(name) => name.clone(),
            Expression::Arithmetic(sign, operands) => {
                self.modulo(joined(&**operands, &format!(" {sign} ")), 7)
            }
            Expression::Modulo(value, divisor) => self.modulo(self.text(value), *divisor),
            Expression::Plus(name, added) => format!("{name} + {added}"),
            Expression::Call(function, arguments) => {
                format!("f{}x{function}({})", self.program, joined(arguments, ", "))
            }
            Expression::Read(place) => self.place(place),
            Expression::Size(list) if is_rules => format!("len({list})"),
            Expression::Size(list) => format!("{list}.size()"),
            Expression::RemoveFirst(list) if is_rules => format!("remove({list}, 0)"),
            Expression::RemoveFirst(list) => format!("{list}.remove(0)"),
            Expression::Less(operands) => joined(&**operands, " < "),
            Expression::Has(map, key) if is_rules => format!("has({map}, {})", self.text(key)),
            Expression::Has(map, key) => format!("{map}.containsKey({})", self.text(key)),
            Expression::Not(test) => format!("!({})", self.text(test)),
            Expression::And(operands) => format!("({})", joined(&**operands, " && ")),
            Expression::Or(operands) => format!("({})", joined(&**operands, " || ")),
            Expression::New(of, items) => match (of, self.language) {
                (Type::Record, Language::Rules) => format!("{{\"x\": {}}}", joined(items, ", \"y\": ")),
                (Type::Map, Language::Rules) => "{}".into(),
                (_, Language::Rules) => format!("[{}]", joined(items, ", ")),
                (Type::Array, _) => format!("new {} {{ {} }}", self.type_name(*of), joined(items, ", ")),
                (Type::List, Language::Java) => "new ArrayList<>()".into(),
                (Type::Map, Language::Java) => "new HashMap<>()".into(),
                _ => format!("new {}({})", self.type_name(*of), joined(items, ", ")),
            },
        }
    }
}

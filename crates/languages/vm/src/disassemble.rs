//! Bytecode as text, under the source lines that it came from.

use std::fmt::Write;

use wavestep_model::FloatFormat;
use wavestep_model::text::{harmless, push_float, push_quoted};

use crate::bytecode::{Op, Register};
use crate::number::Offset;
use crate::{Kind, Program, Runtime, Tag};

/// A longer source line is cut, since it is shown again for each loop test on it.
const LONGEST_LINE: usize = 120;

impl Program {
    /// The program's own functions, and those of the library that they lead to.
    pub fn disassemble(&self, runtime: &dyn Runtime) -> String {
        let lines: Vec<Vec<&str>> =
            self.sources.iter().map(|source| source.text().lines().collect()).collect();
        let mut functions: Vec<_> =
            self.catalog.function_ids().filter(|&id| !self.catalog[id].library).collect();
        let mut out = String::new();
        let mut next = 0;
        while let Some(&id) = functions.get(next) {
            next += 1;
            let function = &self.catalog[id];
            let routine = self.routines[id.index()];
            let file = harmless(&self.source_of(id).name);
            let _ = writeln!(
                out,
                "{} ({file}:{}), {} registers",
                function.name, function.line, routine.registers
            );
            let end = self.routines.get(id.index() + 1).map_or(self.code.len(), |after| after.entry as usize);
            let mut shown = 0;
            for address in routine.entry as usize..end {
                let note = self.debug_info[address];
                if let Some(line) =
                    note.step.map(|site| self.catalog[site].line).filter(|&line| line != shown)
                {
                    let text = lines[function.source.index()][line as usize - 1].trim();
                    let _ = writeln!(
                        out,
                        "{line:>5} | {}",
                        harmless(&text[..text.floor_char_boundary(LONGEST_LINE)])
                    );
                    shown = line;
                }
                let (name, operands) = self.format_op(self.code[address], runtime);
                let step = if note.step.is_some() { '*' } else { ' ' };
                let mut row = format!("{address:>12} {step} {name:<9}{operands:<28}");
                if let Some((variable, _)) = note.write {
                    let _ = write!(row, " ; {}", self.catalog[variable].name);
                }
                let _ = writeln!(out, "{}", row.trim_end());
                if let Op::Call { function, .. } = self.code[address]
                    && self.catalog[function].library
                    && !functions.contains(&function)
                {
                    functions.push(function);
                }
            }
            out.push('\n');
        }
        out + "* starts a step\n"
    }

    fn format_op(&self, op: Op, runtime: &dyn Runtime) -> (&'static str, String) {
        let r = |register: Register| format!("r{register}");
        let n = |number: f64| {
            let mut out = String::new();
            push_float(&mut out, number, FloatFormat::Plain);
            out
        };
        let row = |first: Register, count: usize| match count {
            0 => String::new(),
            1 => r(first),
            _ => format!("r{first}..r{}", usize::from(first) + count - 1),
        };
        let set = |name, into, value: String| (name, format!("r{into} = {value}"));
        let sum = |name, into, left, sign, right: String| set(name, into, format!("r{left} {sign} {right}"));
        let test = |when, test: String, to| (if when { "if" } else { "unless" }, format!("{test} goto {to}"));
        let compare = |when, left, sign, right: String, to| test(when, format!("r{left} {sign} {right}"), to);
        let element = |container, key, offset: Offset| match offset {
            Offset::NONE => format!("r{container}[r{key}]"),
            _ => format!("r{container}[r{key}{:+}]", offset.number()),
        };
        let name_of = |global: Register| {
            self.global(global.into())
                .map_or_else(|| format!("g{global}"), |id| self.catalog[id].name.clone())
        };
        let class = |tag: Tag| self.classes[tag.class.index()].name.clone();
        match op {
            Op::Pass => ("pass", String::new()),
            Op::Move { into, from } => set("move", into, r(from)),
            Op::LoadBool { into, truth } => set("load", into, truth.to_string()),
            Op::LoadNumber { into, number } => set("load", into, n(number)),
            Op::LoadText { into, text } => {
                let mut quoted = String::new();
                push_quoted(&mut quoted, &self.texts[text as usize]);
                set("load", into, quoted)
            }
            Op::GetGlobal { into, global } => set("global", into, name_of(global)),
            Op::SetGlobal { global, from } => ("global", format!("{} = r{from}", name_of(global))),
            Op::Expect { into, from, kind, .. } => set("expect", into, format!("r{from} as {kind:?}")),
            Op::Add { into, left, right } => sum("add", into, left, "+", r(right)),
            Op::Subtract { into, left, right } => sum("subtract", into, left, "-", r(right)),
            Op::Multiply { into, left, right } => sum("multiply", into, left, "*", r(right)),
            Op::Divide { into, left, right } => sum("divide", into, left, "/", r(right)),
            Op::Remainder { into, left, right } => sum("modulo", into, left, "%", r(right)),
            Op::AddNumber { into, left, number } => sum("add", into, left, "+", n(number)),
            Op::SubtractNumber { into, left, number } => sum("subtract", into, left, "-", n(number)),
            Op::MultiplyNumber { into, left, number } => sum("multiply", into, left, "*", n(number)),
            Op::DivideNumber { into, left, number } => sum("divide", into, left, "/", n(number)),
            Op::RemainderNumber { into, left, number } => sum("modulo", into, left, "%", n(number)),
            Op::Negate { into, from } => set("negate", into, format!("-r{from}")),
            Op::Floor { into, from } => set("floor", into, r(from)),
            Op::SquareRoot { into, from } => set("sqrt", into, r(from)),
            Op::Jump { to } => ("goto", to.to_string()),
            Op::If { when, test: register, to } => test(when, r(register), to),
            Op::IfEqual { when, left, right, to } => compare(when, left, "==", r(right), to),
            Op::IfLess { when, left, right, to } => compare(when, left, "<", r(right), to),
            Op::IfAtMost { when, left, right, to } => compare(when, left, "<=", r(right), to),
            Op::IfGreater { when, left, right, to } => compare(when, left, ">", r(right), to),
            Op::IfAtLeast { when, left, right, to } => compare(when, left, ">=", r(right), to),
            Op::IfEqualNumber { when, left, number, to } => compare(when, left, "==", n(number), to),
            Op::IfLessNumber { when, left, number, to } => compare(when, left, "<", n(number), to),
            Op::IfAtMostNumber { when, left, number, to } => compare(when, left, "<=", n(number), to),
            Op::IfGreaterNumber { when, left, number, to } => compare(when, left, ">", n(number), to),
            Op::IfAtLeastNumber { when, left, number, to } => compare(when, left, ">=", n(number), to),
            Op::Iterate { cursor, from } => set("iterate", cursor, r(from)),
            Op::Next { into, cursor, to } => set("next", into, format!("r{cursor} goto {to}")),
            Op::NewList { into, first, count } => {
                set("list", into, format!("[{}]", row(first, count.into())))
            }
            Op::NewMap { into } => set("map", into, "{}".into()),
            Op::Index { into, left, right, offset } => set("index", into, element(left, right, offset)),
            Op::IndexAt { into, left, index } => set("index", into, format!("r{left}[{index}]")),
            Op::Store { container, key, from, offset } => {
                ("store", format!("{} = r{from}", element(container, key, offset)))
            }
            Op::Length { into, from } => set("length", into, r(from)),
            Op::Push { list, from } => ("push", format!("r{list}, r{from}")),
            Op::Has { into, left, right } => set("has", into, format!("r{left}, r{right}")),
            Op::Call { into, first, function, .. } => {
                let arguments = row(first, self.routines[function.index()].parameters);
                set("call", into, format!("{}({arguments})", self.catalog[function].name))
            }
            Op::Native { into, first, count, native } => {
                set("native", into, format!("{}({})", runtime.native_name(native), row(first, count.into())))
            }
            Op::Return { from } => ("return", r(from)),
            Op::ReturnNothing => ("return", String::new()),
            Op::Debugger => ("debugger", String::new()),
            Op::Halt => ("halt", String::new()),
            Op::Load { into, kind: Kind::Null, .. } => set("load", into, "null".into()),
            Op::Load { into, kind, bits } => set("load", into, format!("{kind:?} {}", bits as i64)),
            Op::AddWhole { into, left, right } => sum("add", into, left, "+", r(right)),
            Op::SubtractWhole { into, left, right } => sum("subtract", into, left, "-", r(right)),
            Op::MultiplyWhole { into, left, right } => sum("multiply", into, left, "*", r(right)),
            Op::AddInt { into, left, number } => sum("add", into, left, "+", number.to_string()),
            Op::Whole { operator, into, left, right } => {
                set("whole", into, format!("{operator:?}(r{left}, r{right})"))
            }
            Op::IfLessWhole { when, left, right, to } => compare(when, left, "<", r(right), to),
            Op::IfAtMostWhole { when, left, right, to } => compare(when, left, "<=", r(right), to),
            Op::IfNull { when, test, to } => compare(when, test, "==", "null".into(), to),
            Op::Element { into, list, index } => set("index", into, element(list, index, Offset::NONE)),
            Op::SetElement { list, index, from } => ("store", format!("r{list}[r{index}] = r{from}")),
            Op::NewInstance { into, tag, .. } => set("new", into, class(tag)),
            Op::Size { into, from } => set("size", into, r(from)),
            Op::Join { into, left, right } => sum("join", into, left, "+", r(right)),
            Op::RemainderInt { into, left, number } => sum("modulo", into, left, "%", number.to_string()),
            Op::IfLessInt { when, left, number, to } => compare(when, left, "<", number.to_string(), to),
            Op::Field { into, instance, index } => set("field", into, format!("r{instance}.{index}")),
            Op::SetField { instance, index, from } => ("field", format!("r{instance}.{index} = r{from}")),
            Op::CallMethod { into, first, count, method } => {
                set("method", into, format!("{}({})", self.catalog[method].name, row(first, count.into())))
            }
            Op::CallNumbered { into, first } => set("call", into, format!("r{}(r{first}..)", first - 1)),
            Op::Throw { from } => ("throw", r(from)),
            Op::Detour { link, to } => set("detour", link, format!("here goto {to}")),
            Op::Rejoin { link } => ("rejoin", r(link)),
            Op::Backtrace { into } => set("trace", into, "frames".into()),
        }
    }
}

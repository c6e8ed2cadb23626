//! Writes well-typed programs that end, each from a tape of choices. A shorter or lower tape gives a
//! simpler program, so a failing case shrinks.

use proptest::prelude::*;

const TYPES: [&str; 5] = ["number", "boolean", "string", "list", "map"];

/// Helpers that keep most runs from failing early.
const PRELUDE: &str = "any same(any value) { return value }
any pick(list items, number at) { if (len(items) == 0) { return at } return items[floor(abs(at)) % len(items)] }
number n = 3  boolean b = true  string s = \"s\"  list l = [1, 2]  map m = {\"a\": 1}
";

pub fn tapes() -> impl Strategy<Value = Vec<u8>> {
    proptest::collection::vec(any::<u8>(), 0..500)
}

pub fn program(tape: &[u8]) -> String {
    Generator::write(tape, false)
}

/// The same program with every operand passed through a function. That hides types and constants from the
/// compiler, so it takes none of its short cuts.
pub fn opaque_program(tape: &[u8]) -> String {
    Generator::write(tape, true)
}

struct Generator<'a> {
    tape: std::slice::Iter<'a, u8>,
    opaque: bool,
    text: String,
    /// Names and types, with inner ones last.
    variables: Vec<(String, &'static str)>,
    /// Result and parameter types. Each function calls only earlier ones.
    functions: Vec<(&'static str, &'static str)>,
    result: Option<&'static str>,
    loops: usize,
    names: usize,
}

impl<'a> Generator<'a> {
    fn write(tape: &'a [u8], opaque: bool) -> String {
        let variables = TYPES.iter().map(|&kind| (kind[..1].to_owned(), kind)).collect();
        let (functions, result, loops, names) = Default::default();
        let mut this = Self {
            tape: tape.iter(),
            opaque,
            text: PRELUDE.into(),
            variables,
            functions,
            result,
            loops,
            names,
        };
        (0..this.choose(4)).for_each(|_| this.function());
        while this.tape.len() > 0 {
            this.statement(3);
        }
        this.text + "print(n, b, s, l, m)\n"
    }

    fn choose(&mut self, count: usize) -> usize {
        self.tape.next().map_or(0, |&choice| usize::from(choice) % count)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.choose(choices.len())].clone()
    }

    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn function(&mut self) {
        let result = self.one_of(&TYPES);
        let parameter = self.one_of(&TYPES);
        let name = self.fresh_name();
        self.line(format!("{result} f{}({parameter} {name}) {{", self.functions.len()));
        let outer = self.variables.len();
        self.variables.push((name, parameter));
        self.result = Some(result);
        (0..self.choose(4)).for_each(|_| self.statement(1));
        let value = self.expression(result, 2);
        self.line(format!("return {value}\n}}"));
        self.variables.truncate(outer);
        self.result = None;
        self.functions.push((result, parameter));
    }

    /// Ends a block that has been opened.
    fn block(&mut self, depth: usize) {
        let outer = self.variables.len();
        if self.choose(4) == 1 {
            let kind = self.one_of(&TYPES);
            let value = self.expression(kind, 1);
            self.line(format!("{kind} {} = {value}", &kind[..1]));
        }
        (0..=self.choose(3)).for_each(|_| self.statement(depth - 1));
        self.variables.truncate(outer);
        self.line("}".into());
    }

    fn statement(&mut self, depth: usize) {
        let kind = self.one_of(&TYPES);
        match self.choose(if depth == 0 { 10 } else { 14 }) {
            0 => self.fill("print(?)", 2),
            1 | 2 => {
                let name = self.fresh_name();
                let value = self.expression(kind, 3);
                self.line(format!("{kind} {name} = {value}"));
                self.variables.push((name, kind));
            }
            3 | 4 => {
                let name = self.variable(kind);
                let value = self.expression(kind, 3);
                self.line(format!("{name} = {value}"));
            }
            5 => self.fill("push(L, ?)", 1),
            6 => {
                let map = self.variable("map");
                let key = self.one_of(&["S", "N"]);
                let key = self.expand(key, 1);
                let value = self.expand("?", 1);
                self.line(format!("{map}[{key}] = {value}"));
            }
            7 => {
                let change = [
                    "if (len(l) > 1) { l[1] = ? }",
                    "if (len(l) > 0) { pop(l) }",
                    "if (len(l) > 1) { remove(l, 0) }",
                    "if (len(m) > 0) { remove(m, keys(m)[0]) }",
                ];
                let change = self.one_of(&change);
                self.fill(change, 1);
            }
            8 if self.loops > 0 => {
                let leave = self.one_of(&["if (B) { break }", "if (B) { continue }"]);
                self.fill(leave, 1);
            }
            8 | 9 => match self.result {
                Some(result) => self.fill(&format!("if (B) {{ return {} }}", result[..1].to_uppercase()), 1),
                None => self.fill("print(?, ?)", 1),
            },
            10 | 11 => {
                self.fill("if (B) {", 2);
                self.block(depth);
                for branch in ["else if (B) {", "else {"] {
                    if self.choose(2) == 1 {
                        self.fill(branch, 2);
                        self.block(depth);
                    }
                }
            }
            _ => self.repeat(depth),
        }
    }

    /// A loop with a counter that nothing else can name.
    fn repeat(&mut self, depth: usize) {
        let counter = self.fresh_name();
        let passes = self.choose(4);
        self.line(format!("number {counter} = 0"));
        match self.one_of(&[None, Some("L"), Some("M"), Some("S")]) {
            None => self.line(format!("while ({counter} < {passes}) {{")),
            Some(items) => {
                self.fill(&format!("for (item in {items}) {{ if ({counter} > 2) {{ break }} print(item)"), 1)
            }
        }
        self.line(format!("{counter} = {counter} + 1"));
        self.loops += 1;
        self.block(depth);
        self.loops -= 1;
    }

    fn variable(&mut self, kind: &str) -> String {
        let fitting: Vec<_> = self.variables.iter().filter(|(_, known)| *known == kind).cloned().collect();
        self.one_of(&fitting).0
    }

    fn fill(&mut self, template: &str, depth: usize) {
        let line = self.expand(template, depth);
        self.line(line);
    }

    /// Replaces each capital with an expression of the type with that initial, and `?` with one of any.
    fn expand(&mut self, template: &str, depth: usize) -> String {
        let piece = |letter: char| {
            let kind = TYPES.into_iter().find(|kind| kind.to_uppercase().starts_with(letter));
            match kind.or_else(|| (letter == '?').then(|| self.one_of(&TYPES))) {
                Some(kind) => self.expression(kind, depth),
                None => letter.into(),
            }
        };
        template.chars().map(piece).collect()
    }

    fn expression(&mut self, kind: &'static str, depth: usize) -> String {
        let (simple, compound): (&[&str], &[&str]) = match kind {
            "number" => (
                &["1", "2", "7", "0.5", "-3", "1000003"],
                &[
                    "(N + N)",
                    "(N - N * N)",
                    "(N % 5)",
                    "(N / 4)",
                    "(N % N)",
                    "-N",
                    "len(L)",
                    "len(S)",
                    "len(M)",
                    "floor(N)",
                    "max(N, N)",
                    "[N, N][1]",
                ],
            ),
            "boolean" => (
                &["true", "false"],
                &[
                    "(N < N)",
                    "(N <= N)",
                    "(N > N)",
                    "(N >= N)",
                    "(N == N)",
                    "(S != S)",
                    "(S < S)",
                    "(L == L)",
                    "(B && B)",
                    "(B || B && B)",
                    "!B",
                    "has(M, S)",
                    "(B == B)",
                ],
            ),
            "string" => (
                &[
                    "\"a\"",
                    "\"\"",
                    "\"é世\"",
                    "\"a text that is far too long to be recorded again each time that it is written\"",
                ],
                &["(S + \"x\")", "(N + S)", "str(N)", "(S + \"ab\")[1]", "(\"\" + B + N)"],
            ),
            "list" => (
                &["[]", "[3, 1, 2]"],
                &["[?]", "[?, ?]", "keys(M)", "[pick(L, 2)]", "sort([N, N, N])", "reverse(L)"],
            ),
            _ => (&["{}", "{\"a\": 2, 3: []}"], &["{S: ?}", "{N: ?, S: ?}"]),
        };
        let callable: Vec<_> =
            self.functions.iter().copied().enumerate().filter(|(_, (result, _))| *result == kind).collect();
        let text = match self.choose(if depth == 0 { 2 } else { 6 }) {
            0 => self.variable(kind),
            1 => self.one_of(simple).into(),
            2 if !callable.is_empty() => {
                let (function, (_, parameter)) = self.one_of(&callable);
                format!("f{function}({})", self.expression(parameter, depth - 1))
            }
            _ => {
                let template = self.one_of(compound);
                self.expand(template, depth - 1)
            }
        };
        if self.opaque { format!("same({text})") } else { text }
    }
}

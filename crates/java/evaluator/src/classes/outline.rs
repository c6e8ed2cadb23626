//! What a quick look at a source file tells that no class file does: its imports and its type arguments. It also
//! stands in for the class files of a recording that has none.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

/// A comment, a literal, a word or one other character.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?s)//[^\n]*|/\*.*?(?:\*/|\z)|""".*?(?:"""|\z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[\w$\x80-\x{10ffff}]+|\S"#)
        .ok()
});

/// Words that come before a name and are not its type.
const KEYWORDS: &[&str] = &[
    "assert",
    "break",
    "case",
    "class",
    "continue",
    "default",
    "else",
    "enum",
    "extends",
    "implements",
    "import",
    "instanceof",
    "interface",
    "new",
    "package",
    "return",
    "super",
    "throw",
    "throws",
    "var",
    "when",
    "yield",
];

const MOST_TOKENS_IN_A_TYPE: usize = 64;

#[derive(Default)]
pub struct Outline {
    /// As written: `java.util.List`, `java.util.*`.
    pub imports: Vec<String>,
    pub static_imports: Vec<String>,
    /// None for a name that is declared with different types.
    declarations: FxHashMap<String, Option<DeclaredType>>,
    methods: FxHashSet<String>,
    finals: FxHashSet<String>,
}

/// The type of a variable or a field, as its last word: `int`, `Integer`, `List`. An array's is as in `int[]`.
#[derive(Clone, Debug, PartialEq)]
pub struct DeclaredType {
    pub name: String,
    /// What a collection holds, or a map maps to.
    pub last_argument: Option<String>,
}

impl Outline {
    pub fn of(source: &str) -> Self {
        let found = TOKEN.iter().flat_map(|token| token.find_iter(source)).map(|token| token.as_str());
        let tokens: Vec<&str> =
            found.filter(|token| !token.starts_with("//") && !token.starts_with("/*")).collect();
        let mut outline = Self::default();
        for statement in tokens.split(|token| *token == ";") {
            match statement {
                ["import", "static", name @ ..] => outline.static_imports.push(name.concat()),
                ["import", name @ ..] => outline.imports.push(name.concat()),
                _ => outline.read_declarations(statement),
            }
        }
        outline
    }

    fn read_declarations(&mut self, statement: &[&str]) {
        // The latest declaration and how deep in brackets it is, for the `y` of `int x, y`.
        let mut latest: Option<(DeclaredType, i32)> = None;
        let mut depth = 0;
        let is_final = statement.contains(&"final");
        for (index, &token) in statement.iter().enumerate() {
            match token {
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth -= 1,
                _ => {}
            }
            latest.take_if(|(_, level)| depth < *level);
            if !is_word(token) {
                continue;
            }
            let before = &statement[..index];
            let declared = match (before.last(), &latest) {
                (Some(&","), Some((declared, level))) if *level == depth => Some(declared.clone()),
                _ => type_at_end(before),
            };
            let Some(declared) = declared else { continue };
            match statement.get(index + 1).copied() {
                Some("(") => _ = self.methods.insert(token.into()),
                None | Some("=" | "," | ")" | ":") => {
                    let known =
                        self.declarations.entry(token.into()).or_insert_with(|| Some(declared.clone()));
                    known.take_if(|known| *known != declared);
                    latest = Some((declared, depth));
                    if is_final {
                        self.finals.insert(token.into());
                    }
                }
                _ => {}
            }
        }
    }

    /// None if the name is not declared here, and `Some(None)` if it is with several types.
    pub fn declaration(&self, name: &str) -> Option<Option<&DeclaredType>> {
        self.declarations.get(name).map(Option::as_ref)
    }

    pub fn may_be_final(&self, name: &str) -> bool {
        self.finals.contains(name) || !self.declarations.contains_key(name)
    }

    pub fn declares_method(&self, name: &str) -> bool {
        self.methods.contains(name)
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

/// The type that these tokens end with, if they do.
fn type_at_end(tokens: &[&str]) -> Option<DeclaredType> {
    match tokens {
        [.., element, "[", "]"] => Some(DeclaredType { name: format!("{element}[]"), last_argument: None }),
        [.., name] if is_word(name) && !KEYWORDS.contains(name) => {
            Some(DeclaredType { name: (*name).into(), last_argument: None })
        }
        // What such a collection gives is only an `Object`.
        [.., "super", _, ">"] => Some(DeclaredType { name: "?".into(), last_argument: None }),
        [.., last_argument, ">"] => {
            let mut depth = 0;
            for (index, &token) in tokens.iter().enumerate().rev().take(MOST_TOKENS_IN_A_TYPE) {
                match token {
                    ">" => depth += 1,
                    "<" if depth == 1 => {
                        let name = (*tokens.get(index.checked_sub(1)?)?).into();
                        return Some(DeclaredType { name, last_argument: Some((*last_argument).into()) });
                    }
                    "<" => depth -= 1,
                    "," | "." | "?" | "[" | "]" => {}
                    word if is_word(word) => {}
                    _ => return None,
                }
            }
            None
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_imports_and_declarations_outside_comments_and_literals() {
        let outline = Outline::of(
            "import java.util.*; import static java.lang.Math.max; // it's long a;
            class A { int a = f(1, c), b; Map<String, Long> m; /* char b; */ String s = \"byte a;\";
                Integer twice; boolean same(long twice, int[] all) { return a > b; } }",
        );
        assert_eq!(outline.imports, ["java.util.*"]);
        assert_eq!(outline.static_imports, ["java.lang.Math.max"]);
        let declared =
            |name| outline.declaration(name).map(|found| found.map(|declared| declared.name.as_str()));
        let found = ["a", "b", "m", "all", "twice", "c"].map(declared);
        assert_eq!(
            found,
            [Some(Some("int")), Some(Some("int")), Some(Some("Map")), Some(Some("int[]")), Some(None), None]
        );
        assert_eq!(outline.declaration("m").unwrap().unwrap().last_argument.as_deref(), Some("Long"));
        assert!(outline.declares_method("same") && !outline.declares_method("f"));
    }
}

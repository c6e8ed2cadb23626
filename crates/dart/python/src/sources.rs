//! What the recorded sources say of functions and classes, which debugpy does not list among the variables.

use std::collections::HashMap;

use wavestep_model::Catalog;

/// Where a function that is called by its bare name comes from.
pub enum Origin {
    BuiltIn,
    Math,
    /// It is defined or imported, or may be.
    Program,
}

fn lines(catalog: &Catalog) -> impl Iterator<Item = &str> {
    catalog.sources().iter().flat_map(|source| source.text().lines())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub fn origin(name: &str, catalog: &Catalog) -> Origin {
    let mut origin = Origin::BuiltIn;
    // The module of an import whose names go on over further lines.
    let mut importing = None;
    for line in lines(catalog) {
        let code = line.split('#').next().unwrap_or_default();
        let import = code.trim_start().strip_prefix("from ").and_then(|rest| rest.split_once(" import"));
        if let Some((module, names)) = import.or(importing.map(|module| (module, code))) {
            let goes_on = (importing.is_some() || names.contains('(')) && !names.contains(')');
            importing = if goes_on { Some(module) } else { None };
            // `math` has a `pow` of its own, and so may another module that is imported whole.
            if words(names).any(|word| word == name) || (names.trim() == "*" && name == "pow") {
                if module.trim() != "math" || words(names).any(|word| word == "as") {
                    return Origin::Program;
                }
                origin = Origin::Math;
            }
        } else if let Some(rest) = code.trim_start().strip_prefix("def ") {
            let mut words = words(rest);
            if words.next() == Some(name) && !matches!(words.next(), Some("self" | "cls")) {
                return Origin::Program;
            }
        }
    }
    origin
}

/// Whether a `def`, a `class` or an `import` may bind the name. The recording has no variable for what those bind.
pub fn is_defined_or_imported(name: &str, catalog: &Catalog) -> bool {
    let mut is_in_import = false;
    for line in lines(catalog) {
        let code = line.split('#').next().unwrap_or_default().trim_start().trim_start_matches("async ");
        let imported = code.strip_prefix("from ").and_then(|rest| rest.split_once(" import"));
        let imported = imported.map(|(_, names)| names).or(code.strip_prefix("import "));
        if let Some(names) = imported.or(is_in_import.then_some(code)) {
            is_in_import = (is_in_import || names.contains('(')) && !names.contains(')');
            if words(names).any(|word| word == name) {
                return true;
            }
        } else if let Some(rest) = code.strip_prefix("def ").or(code.strip_prefix("class ")) {
            let mut words = words(rest);
            if words.next() == Some(name) && !matches!(words.next(), Some("self" | "cls")) {
                return true;
            }
        }
    }
    false
}

/// Whether the sources call the name or give it what may be a function, which format 1 does not record.
pub fn may_hold_callable(name: &str, catalog: &Catalog) -> bool {
    let is_data = |word: &str| {
        matches!(word, "None" | "True" | "False")
            || word.starts_with(|c: char| c.is_ascii_digit())
            || catalog.variables().iter().any(|variable| variable.name == word)
    };
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    lines(catalog).any(|line| {
        let uses = line.match_indices(name).filter(|(start, _)| !line[..*start].ends_with(is_in_word));
        uses.map(|(start, _)| &line[start + name.len()..]).any(|rest| {
            let assigned = rest.trim_start().strip_prefix('=').unwrap_or_default().trim();
            let is_name = !assigned.is_empty() && assigned.chars().all(is_in_word);
            rest.starts_with('(') || assigned.starts_with("lambda") || (is_name && !is_data(assigned))
        })
    })
}

/// A method that a subclass of `int`, `float` or `str` defines. Format 1 has its instances as plain values.
pub struct Override {
    pub base: &'static str,
    pub method: String,
}

pub fn overrides(catalog: &Catalog) -> Vec<Override> {
    let mut bases = HashMap::from([
        ("int", "int"),
        ("float", "float"),
        ("str", "str"),
        ("IntEnum", "int"),
        ("IntFlag", "int"),
        ("StrEnum", "str"),
    ]);
    let mut overrides = Vec::new();
    // The indentation and the base of the class that the line is in.
    let mut inside = None;
    for line in
        lines(catalog).filter(|line| words(line.split('#').next().unwrap_or_default()).next().is_some())
    {
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        inside.take_if(|(own, _)| indentation <= *own);
        let mut methods = Vec::new();
        if let Some(head) = code.strip_prefix("class ")
            && let Some(base) = words(head).skip(1).find_map(|word| bases.get(word).copied())
        {
            bases.extend(words(head).next().map(|name| (name, base)));
            inside = Some((indentation, base));
            if head.contains("Enum") || head.contains("Flag") {
                methods.extend(["__repr__", "__str__", "__format__"]);
            }
        } else if let Some(rest) = code.strip_prefix("def ") {
            methods.extend(words(rest).next());
        } else if let Some((targets, _)) = code.split_once('=') {
            methods.extend(words(targets));
        }
        if let Some((_, base)) = inside {
            overrides.extend(methods.into_iter().map(|method| Override { base, method: method.into() }));
        }
    }
    overrides
}

/// Whether the program defines this class so that only its subclasses' instances belong to it, and none of those
/// can have been recorded as a plain number or string.
pub fn is_ordinary_class(name: &str, catalog: &Catalog) -> bool {
    let registration = format!("{name}.register");
    let is_special = |base: &str| {
        matches!(base, "Protocol" | "metaclass" | "int" | "str" | "float" | "IntEnum" | "StrEnum" | "IntFlag")
    };
    let mut is_defined = false;
    for line in lines(catalog) {
        let mut words = words(line);
        if words.next() == Some("class") && words.next() == Some(name) {
            if !line.contains(':') || words.any(is_special) {
                return false;
            }
            is_defined = true;
        } else if line.contains(&registration) || line.contains("__subclasshook__") {
            return false;
        }
    }
    is_defined
}

/// Whether some class of the program's defines a special method, for a recording that does not list them.
pub fn defines_method(name: &str, catalog: &Catalog) -> bool {
    let definition = format!("def {name}(");
    catalog.sources().iter().any(|source| source.text().contains(&definition))
}

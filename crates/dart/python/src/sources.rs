//! What the recorded sources say of functions and classes, which debugpy does not list among the variables.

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

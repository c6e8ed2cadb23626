//! What can be told of the arithmetic of a program behind an adapter that wavestep does not know.

use std::path::Path;

use wavestep_model::{Arithmetic, Catalog, Division, Integers, Overflow, Remainder};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IntegerTypes {
    /// Arithmetic is always signed, and has 32 bits or more.
    Signed,
    /// It may be unsigned, but a narrow operand is widened first.
    Widened,
    Any,
}

/// That of each of the program's own source files.
fn extensions(catalog: &Catalog) -> impl Iterator<Item = &str> {
    let own = catalog.functions().iter().filter(|function| !function.library);
    let mut sources: Vec<_> = own.map(|function| function.source).collect();
    sources.sort_unstable();
    sources.dedup();
    let extension = |source: usize| Path::new(&catalog.sources()[source].name).extension()?.to_str();
    sources.into_iter().map(move |source| extension(source.index()).unwrap_or_default())
}

pub fn integer_types(catalog: &Catalog) -> IntegerTypes {
    let each = extensions(catalog).map(|extension| match extension {
        "java" | "scala" | "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" | "py" | "rb" => IntegerTypes::Signed,
        "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "cs" | "kt" => IntegerTypes::Widened,
        _ => IntegerTypes::Any,
    });
    each.max().unwrap_or(IntegerTypes::Any)
}

/// Each arithmetic that the program may follow, going by the names of its own source files.
pub fn candidates(catalog: &Catalog) -> Vec<Arithmetic> {
    let usual = Arithmetic::default();
    // An `int` may have 32 bits or 64.
    let like_c = [
        usual,
        Arithmetic { integers: Integers::I32, ..usual },
        Arithmetic { overflow: Overflow::Fails, ..usual },
    ];
    let like_javascript = Arithmetic { integers: Integers::Floats, ..usual };
    let like_python = wavestep_python_semantics::ARITHMETIC;
    let like_ruby =
        Arithmetic { division: Division::Floored, division_by_zero: usual.division_by_zero, ..like_python };
    let euclidean =
        Arithmetic { division: Division::Euclidean, remainder: Remainder::NeverNegative, ..usual };
    let mut candidates = Vec::new();
    let any = [&like_c[..], &[like_python, like_ruby, euclidean]].concat();
    for extension in extensions(catalog) {
        let fitting = match extension {
            "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "go" | "rs" | "cs" | "java" | "kt" | "scala"
            | "swift" => &like_c[..],
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" => &[like_javascript],
            "py" => &[like_python],
            "rb" => &[like_ruby],
            _ => return any,
        };
        for rules in fitting {
            if !candidates.contains(rules) {
                candidates.push(*rules);
            }
        }
    }
    if candidates.is_empty() { any } else { candidates }
}

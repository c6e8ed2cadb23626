//! What can be told of the arithmetic of a program behind an adapter that wavestep does not know.

use std::path::Path;

use wavestep_model::{Arithmetic, Catalog, Division, Integers, Overflow, Remainder};

/// Each arithmetic that the program may follow, going by the names of its own source files.
pub fn candidates(catalog: &Catalog) -> Vec<Arithmetic> {
    let usual = Arithmetic::default();
    // The adapter does not say how wide a variable is.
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
    let own = catalog.functions().iter().filter(|function| !function.library);
    let mut sources: Vec<_> = own.map(|function| function.source).collect();
    sources.sort_unstable();
    sources.dedup();
    let mut candidates = Vec::new();
    let any = [&like_c[..], &[like_python, like_ruby, euclidean]].concat();
    for source in sources {
        let extension = Path::new(&catalog[source].name).extension().unwrap_or_default();
        let fitting = match &*extension.to_string_lossy() {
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

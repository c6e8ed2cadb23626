//! Regenerates the committed parsers. The generator takes a quarter of an hour to build and has LGPL
//! parts, so it is no part of the workspace.

use anyhow::Result;
use wavestep_testkit::root;

use crate::shell::{cargo, command, run as execute};

/// It must match `antlr-rust-runtime`.
const GENERATOR_VERSION: &str = "0.34.0";

/// Each crate, its grammar, and the generator's options for it.
const GRAMMARS: &[(&str, &str, &[&str])] = &[
    ("crates/languages/rules", "grammar/Rules.g4", &["--no-visitor", "--fixed-lookahead", "3"]),
    ("crates/languages/calc", "grammar/Calc.g4", &["--visitor"]),
    ("examples/toy", "Toy.g4", &["--visitor"]),
];

pub fn run() -> Result<()> {
    let tools = root().join(".tools/antlr");
    execute(
        cargo(&format!("install antlr-rust-codegen --version ={GENERATOR_VERSION} --locked --debug --root"))
            .arg(&tools),
    )?;
    for (folder, grammar, options) in GRAMMARS {
        // Without the two demands, an unknown predicate counts as true and a rule can skip the depth limit.
        let common = [
            grammar,
            "--no-listener",
            "--require-generated-parser",
            "--require-full-semantics",
            "--out-dir",
            "src/generated",
        ];
        execute(
            command(tools.join("bin/antlr4-rust-gen"), common)
                .args(*options)
                .current_dir(root().join(folder)),
        )?;
        for entry in std::fs::read_dir(root().join(folder).join("src/generated"))? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                std::fs::remove_file(path)?;
            }
        }
    }
    Ok(())
}

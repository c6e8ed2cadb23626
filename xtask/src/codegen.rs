//! Regenerates the committed parsers. The generator takes a quarter of an hour to build and has LGPL
//! parts, so it is no part of the workspace.
//!
//! For the same reason the check does not run it. Each run of the generator leaves checksums of what went
//! in and what came out, and the check fails if any of that has changed since.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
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

/// Without the two demands, an unknown predicate counts as true and a rule can skip the depth limit.
const COMMON_OPTIONS: &[&str] = &["--no-listener", "--require-generated-parser", "--require-full-semantics"];

/// Where each crate's parser goes.
const OUTPUT: &str = "src/generated";
const CHECKSUMS: &str = "xtask/codegen.sums";

pub fn run() -> Result<()> {
    let tools = root().join(".tools/antlr");
    execute(
        cargo(&format!("install antlr-rust-codegen --version ={GENERATOR_VERSION} --locked --debug --root"))
            .arg(&tools),
    )?;
    for (folder, grammar, options) in GRAMMARS {
        execute(
            command(tools.join("bin/antlr4-rust-gen"), [*grammar, "--out-dir", OUTPUT])
                .args(COMMON_OPTIONS)
                .args(*options)
                .current_dir(root().join(folder)),
        )?;
        for entry in fs::read_dir(root().join(folder).join(OUTPUT))? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                fs::remove_file(path)?;
            }
        }
    }
    Ok(fs::write(root().join(CHECKSUMS), checksums(root())?)?)
}

/// Fails if the parsers are not those that the generator last made, from the grammars as they are now.
pub fn check() -> Result<()> {
    check_in(root())
}

fn check_in(checkout: &Path) -> Result<()> {
    let recorded = read(&checkout.join(CHECKSUMS))?;
    let current = checksums(checkout)?;
    let recorded: BTreeSet<&str> = recorded.lines().collect();
    let current: BTreeSet<&str> = current.lines().collect();
    let changed = recorded.symmetric_difference(&current).filter_map(|line| line.split_once(' '));
    let changed: BTreeSet<&str> = changed.map(|(_, name)| name).collect();
    ensure!(
        changed.is_empty(),
        "the generated parsers are stale; run `cargo xtask codegen`. These have changed since it last ran:\n  {}",
        Vec::from_iter(changed).join("\n  ")
    );
    Ok(())
}

/// A line for each input and output of the generator: its checksum, and then its name.
fn checksums(checkout: &Path) -> Result<String> {
    let line = |name: &str, content: &str| format!("{:08x} {name}\n", crc32fast::hash(content.as_bytes()));
    let mut lines = String::new();
    for (folder, grammar, options) in GRAMMARS {
        let invocation = [&[GENERATOR_VERSION], COMMON_OPTIONS, options].concat().join(" ");
        lines += &line(&format!("the generator's version and options for {folder}"), &invocation);
        let mut files = BTreeSet::from([format!("{folder}/{grammar}")]);
        for entry in fs::read_dir(checkout.join(folder).join(OUTPUT))? {
            files.insert(format!("{folder}/{OUTPUT}/{}", entry?.file_name().display()));
        }
        for file in files {
            lines += &line(&file, &read(&checkout.join(&file))?);
        }
    }
    Ok(lines)
}

/// Git may have changed the ends of lines on Windows.
fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_grammar_or_parser_is_named() {
        let checkout = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| {
            let path = checkout.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        for (folder, grammar, _) in GRAMMARS {
            write(&format!("{folder}/{grammar}"), "as generated\n");
            write(&format!("{folder}/{OUTPUT}/parser.rs"), "as generated\n");
        }
        write(CHECKSUMS, &checksums(checkout.path()).unwrap());

        for file in ["examples/toy/Toy.g4", "crates/languages/calc/src/generated/parser.rs"] {
            write(file, "edited\n");
            let complaint = check_in(checkout.path()).unwrap_err().to_string();
            assert_eq!(complaint.lines().skip(1).map(str::trim).collect::<Vec<_>>(), [file]);
            write(file, "as generated\r\n");
            check_in(checkout.path()).unwrap();
        }
    }
}

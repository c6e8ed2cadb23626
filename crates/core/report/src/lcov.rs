//! Writes coverage as an LCOV tracefile, which `geninfo(1)` defines.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use rustc_hash::FxHashMap;
use wavestep_model::text::harmless;
use wavestep_model::{SourceId, TOP_LEVEL};

use crate::Report;

/// By name, each with its line and its calls.
type Functions = BTreeMap<String, (u32, u64)>;

/// One file's record. Each line comes with how often it ran.
pub fn write_lcov_record(
    path: &str,
    functions: Option<Functions>,
    lines: impl IntoIterator<Item = (u32, u64)>,
    out: &mut dyn Write,
) -> Result<()> {
    writeln!(out, "TN:\nSF:{}", harmless(path))?;
    if let Some(functions) = functions {
        functions.iter().try_for_each(|(name, (line, _))| writeln!(out, "FN:{line},{name}"))?;
        functions.iter().try_for_each(|(name, (_, calls))| writeln!(out, "FNDA:{calls},{name}"))?;
        let called = functions.values().filter(|(_, calls)| *calls > 0).count();
        writeln!(out, "FNF:{}\nFNH:{called}", functions.len())?;
    }
    let mut found = 0;
    let mut ran = 0;
    for (line, count) in lines {
        writeln!(out, "DA:{line},{count}")?;
        found += 1;
        ran += usize::from(count > 0);
    }
    writeln!(out, "LF:{found}\nLH:{ran}\nend_of_record")
}

impl Report {
    pub fn write_lcov(&self, out: &mut dyn Write) -> Result<()> {
        let catalog = self.trace.catalog();
        let mut functions = self.lcov_functions();
        for coverage in self.coverage() {
            let source = &catalog[coverage.source];
            let own = functions.remove(&coverage.source).unwrap_or_default();
            let path = source.path.as_ref().unwrap_or(&source.name);
            write_lcov_record(path, Some(own), self.lines_of(coverage.source), out)?;
        }
        Ok(())
    }

    /// LCOV ends a name at a comma, and needs the names in a file to differ.
    fn lcov_functions(&self) -> FxHashMap<SourceId, Functions> {
        let mut sources = FxHashMap::<_, Functions>::default();
        for (function, counts) in self.trace.catalog().functions().iter().zip(&self.functions) {
            if function.name == TOP_LEVEL || function.line == 0 {
                continue;
            }
            let own = sources.entry(function.source).or_default();
            let mut name = harmless(&function.name).replace(',', ";");
            if own.get(&name).is_some_and(|&(line, _)| line != function.line) {
                name = format!("{name}@{}", function.line);
            }
            own.entry(name).or_insert((function.line, 0)).1 += counts.calls;
        }
        sources
    }
}

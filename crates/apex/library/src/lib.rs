//! Apex's system library. A member is declared once: in a class under `apex/`, whose folder is its namespace,
//! or in a table of natives, whose signatures are added to that class's source.
//!
//! A native never runs Apex. Whatever may call the program's own code, such as an `equals`, is written in Apex.

#[macro_use]
mod native;
mod call;
mod core;
mod database;
mod reach;
mod records;
mod runtime;
mod system;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use wavestep_apex_compiler::Origin;
use wavestep_model::Source;

pub use crate::core::exceptions::{stack_of, stack_trace};
pub use crate::database::{
    ADMINISTRATOR, Data, Fields, INSERTED_MARK, NOT_RECORDED, Replica, misfit, parse_formula, stored_rows,
};
use crate::native::Native;
pub use crate::runtime::ApexRuntime;

/// Each file's namespace, name and text.
const FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// By number.
static NATIVES: LazyLock<Vec<&Native>> = LazyLock::new(|| {
    core::TABLES
        .iter()
        .chain(records::TABLES)
        .chain(database::TABLES)
        .chain(system::TABLES)
        .flat_map(|table| table.iter())
        .collect()
});

pub fn sources() -> Vec<(Source, Origin)> {
    texts().into_iter().map(|(path, text)| source(path, &text)).collect()
}

/// Only as much as a program with these files could reach.
pub fn sources_for<'a>(program: impl Iterator<Item = &'a str>) -> Vec<(Source, Origin)> {
    let all = texts();
    let files: Vec<reach::File> = all.iter().map(|(&(namespace, _), text)| (namespace, &**text)).collect();
    let kept = all.keys().zip(reach::reached(&files, program));
    kept.filter_map(|(&path, text)| Some(source(path, &text?))).collect()
}

fn source((namespace, name): (&'static str, &str), text: &str) -> (Source, Origin) {
    (Source::embedded(&format!("apex:{namespace}/{name}.cls"), text), Origin::Library(namespace))
}

/// By namespace and name, with the natives' signatures.
fn texts() -> BTreeMap<(&'static str, &'static str), String> {
    let mut files: BTreeMap<_, _> =
        FILES.iter().map(|&(namespace, name, text)| ((namespace, name), text.to_owned())).collect();
    for (native, id) in NATIVES.iter().zip(0..) {
        let (namespace, name) = native.class.split_once('.').unwrap_or(("System", native.class));
        let text = files.entry((namespace, name)).or_insert_with(|| format!("global class {name} {{\n}}\n"));
        let visibility = if native.signature.starts_with("public ") { "" } else { "global " };
        text.truncate(text.rfind('}').unwrap_or(0));
        let _ = writeln!(text, "    @Native({id}) {visibility}{};\n}}", native.signature);
    }
    files
}

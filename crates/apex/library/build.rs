//! Parses the library's classes and embeds their trees, since parsing them would be most of a short run.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wavestep_model::Source;

/// Each holds a folder of classes for each namespace. The database's classes and the others use each other, so they
/// are compiled as one library.
const ROOTS: &[&str] = &["apex", "../database/apex"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut rows = String::new();
    for root in ROOTS {
        println!("cargo::rerun-if-changed={root}");
        for entry in walkdir::WalkDir::new(root).min_depth(2).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "cls") {
                writeln!(rows, "{},", embed(&path, &out)?)?;
            }
        }
    }
    Ok(std::fs::write(out.join("classes.rs"), format!("&[{rows}]"))?)
}

/// Writes a class's tree into `out`, and returns the Rust expression for its `Embedded`.
fn embed(path: &Path, out: &Path) -> Result<String, Box<dyn Error>> {
    let namespace = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    // `Source` turns every line end into `\n`, so the library is the same from any checkout.
    let source = Arc::new(Source::read(path, None)?);
    let tree = wavestep_apex_syntax::parse(&source).unwrap_or_else(|error| panic!("{}", error.render(false)));
    let tree_path = out.join(format!("{namespace}.{name}.tree"));
    std::fs::write(&tree_path, tree.to_bytes())?;
    let text = source.text();
    Ok(format!(
        "Embedded {{ namespace: {namespace:?}, name: {name:?}, text: {text:?}, tree: include_bytes!({tree_path:?}) }}"
    ))
}

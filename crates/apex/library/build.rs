//! Lists the files under `apex/`, so that the library embeds each with no list to keep by hand.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=apex");
    let mut rows = String::new();
    for entry in walkdir::WalkDir::new("apex").min_depth(2).sort_by_file_name() {
        let path = entry?.into_path();
        let (Some(namespace), Some(name)) = (path.parent().and_then(Path::file_name), path.file_stem())
        else {
            continue;
        };
        let relative = format!("/{}", path.display());
        let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), {relative:?}))"#);
        rows += &format!("({namespace:?}, {name:?}, {text}),\n");
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("files.rs"), format!("&[{rows}]"))?)
}

//! The modules form layers, in the order of the table in `src/lib.rs`.

use std::path::Path;

fn layers() -> Vec<&'static str> {
    let rows = include_str!("../src/lib.rs").lines().filter_map(|line| line.strip_prefix("//! | `"));
    rows.filter_map(|row| row.split('`').next()).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    let layers = layers();
    let rank = |module: &str| {
        let found = layers.iter().position(|&layer| layer == module);
        found.unwrap_or_else(|| panic!("`{module}` is not in the table in src/lib.rs"))
    };
    for entry in walkdir::WalkDir::new("src") {
        let path = entry.unwrap().into_path();
        if path.is_dir() || path == Path::new("src/lib.rs") {
            continue;
        }
        let module = Path::new(path.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        let code = std::fs::read_to_string(&path).unwrap();
        for after in code.split("crate::").skip(1) {
            let used = after.split([':', ';']).next().unwrap();
            assert!(rank(used) <= rank(module), "{} must not use `{used}`", path.display());
        }
    }
}

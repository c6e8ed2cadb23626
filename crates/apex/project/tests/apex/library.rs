//! The library is parsed when wavestep is built, and every command gets all of it.

use wavestep_apex_compiler::schema::ColumnKind;
use wavestep_apex_compiler::{Compiled, Parsed, compile};
use wavestep_apex_library::LibraryFile;
use wavestep_model::{Severity, Source};

fn loaded() -> Vec<Parsed> {
    wavestep_apex_library::files().iter().map(LibraryFile::load).collect()
}

pub fn compiled() -> Compiled {
    compile(&Vec::from_iter(&loaded()), Default::default(), "").unwrap()
}

#[test]
fn the_library_compiles() {
    let errors = compiled().diagnostics.into_iter().filter(|found| found.severity == Severity::Error);
    assert_eq!(Vec::from_iter(errors.map(|error| error.render(false))), [""; 0]);
}

#[test]
fn a_prepared_tree_is_what_its_source_parses_to() {
    for file in loaded() {
        let parsed = wavestep_apex_syntax::parse(&file.source).unwrap();
        assert!(file.tree.unwrap().to_bytes() == parsed.to_bytes(), "{}", file.source.name);
    }
}

/// The build script reads each class as this test does.
#[test]
fn a_class_with_crlf_line_ends_gives_the_same_text_and_tree() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Class.cls");
    for file in loaded() {
        std::fs::write(&path, file.source.text().replace('\n', "\r\n")).unwrap();
        let read = Parsed::new(Source::read(&path, None).unwrap(), file.origin);
        assert_eq!(read.source.text(), file.source.text());
        assert!(read.tree.unwrap().to_bytes() == file.tree.unwrap().to_bytes(), "{}", file.source.name);
    }
}

#[test]
fn each_kind_of_column_is_a_display_type() {
    let model = compiled().model;
    let constants = &model[model.library_class("Schema.DisplayType").unwrap()].constants;
    for kind in ColumnKind::ALL {
        assert!(constants.iter().any(|constant| constant == kind.name()), "{kind:?}");
    }
}

/// `NativeCall::class` finds a class by its name, so a name that is wrong would show only when that native runs.
#[test]
fn every_class_that_a_native_names_is_in_the_library() {
    let model = compiled().model;
    let mut named = 0;
    for folder in ["../runtime/src", "../database/src", "../library/src"] {
        for entry in walkdir::WalkDir::new(folder) {
            let path = entry.unwrap().into_path();
            let code = std::fs::read_to_string(&path).unwrap_or_default();
            let calls = [".class(\"", ".throw(\""].into_iter().flat_map(|call| code.split(call).skip(1));
            for name in calls.filter_map(|rest| rest.split('"').next()) {
                // The standard objects come with a project's schema, and this model has none.
                if name.starts_with("Schema.") || ["User", "Organization"].contains(&name) {
                    continue;
                }
                let found = model.library_class(name).or(model.library_class(&format!("System.{name}")));
                assert!(found.is_some(), "{} names {name}", path.display());
                named += 1;
            }
        }
    }
    assert!(named > 0);
}

//! The part of the library that a program gets must be whole in itself, and have all that Rust code names.

use std::collections::BTreeSet;

use proptest::sample::subsequence;
use wavestep_apex_compiler::{Compiled, Parsed, compile};
use wavestep_apex_library::{sources, sources_for};
use wavestep_model::Severity;

use crate::properties::samples;

fn library_for(program: &str) -> Compiled {
    let files =
        sources_for([program].into_iter()).into_iter().map(|(source, origin)| Parsed::new(source, origin));
    compile(&Vec::from_iter(&files.collect::<Vec<_>>()), Default::default(), "").unwrap()
}

#[test]
fn any_words_reach_a_library_that_compiles() {
    let all = sources();
    let words =
        all.iter().flat_map(|(source, _)| source.text().split(|letter: char| !letter.is_alphabetic()));
    let words = Vec::from_iter(BTreeSet::from_iter(words.map(String::from)));
    let programs = samples(subsequence(words, 150), 3).into_iter().map(|words| words.join(" "));
    for program in programs.chain(["", "select", "insert", "future testsetup"].map(String::from)) {
        let errors =
            library_for(&program).diagnostics.into_iter().filter(|found| found.severity == Severity::Error);
        assert_eq!(Vec::from_iter(errors.map(|error| error.render(false))), [""; 0], "{program}");
    }
}

#[test]
fn an_empty_program_gets_little_but_every_class_that_a_native_asks_for() {
    let size = |files: Vec<(wavestep_model::Source, _)>| {
        files.iter().map(|(source, _)| source.text().len()).sum::<usize>()
    };
    assert!(size(sources_for([""].into_iter())) * 2 < size(sources()));

    // The natives of the database and of the schema run only for a program that reaches those.
    let (least, queried, whole) =
        (library_for("").model, library_for("select").model, library_for("forName").model);
    for entry in walkdir::WalkDir::new("../apex-library/src") {
        let path = entry.unwrap().into_path();
        let (code, is_database) =
            (std::fs::read_to_string(&path).unwrap_or_default(), path.iter().any(|part| part == "database"));
        for name in [".class(\"", ".throw(\""]
            .into_iter()
            .flat_map(|call| code.split(call).skip(1))
            .filter_map(|rest| rest.split('"').next())
        {
            let has = |model: &wavestep_apex_compiler::Model| {
                model.library_class(name).or(model.library_class(&format!("System.{name}"))).is_some()
            };
            assert!(
                !has(&whole) || has(if is_database { &queried } else { &least }),
                "add {name}, which {} names, to reach.rs",
                path.display()
            );
        }
    }
}

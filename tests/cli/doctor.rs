//! `doctor`, with every tool and with none.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;
use wavestep_testkit::{need, tools};

use crate::support::{Folder, Ran};

fn findings(doctor: &mut Command) -> BTreeMap<String, Value> {
    let ran = Ran::of(doctor.arg("--json"));
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.json().into_iter().map(|finding| (finding["name"].as_str().unwrap().to_owned(), finding)).collect()
}

#[test]
fn what_is_installed_is_found_with_its_version() {
    need!(JDK_8);
    need!(DART);
    let debugpy = need!(DEBUGPY);
    need!(GTKWAVE);
    // Python would import this, if it looked in the current folder.
    let folder = Folder::with("debugpy.py", "raise SystemExit('the wrong module')");
    let mut doctor = folder.command(&["doctor"]);
    doctor.env("JAVA_HOME", tools::JDK_8.folder()).env("DART_SDK", tools::DART.folder());
    let found = findings(doctor.env("PYTHONPATH", debugpy.parent().unwrap()));
    for (name, version) in [("java", "1.8."), ("javac", "1.8."), ("dart", "3.12."), ("debugpy", "1.")] {
        assert!(
            found[name]["version"].as_str().is_some_and(|told| told.starts_with(version)),
            "{}",
            found[name]
        );
    }
    for name in ["java", "javac", "dart", "gtkwave", "vcd2fst"] {
        assert!(std::path::Path::new(found[name]["path"].as_str().unwrap()).exists(), "{}", found[name]);
    }
}

#[test]
fn what_is_missing_comes_with_its_cause_and_its_remedy() {
    let folder = Folder::with("empty/file", "");
    let bare = || {
        let mut doctor = folder.command(&["doctor"]);
        doctor
            .env("PATH", folder.path("empty"))
            .env("DART_SDK", folder.path("empty"))
            .env_remove("JAVA_HOME");
        doctor
    };
    let found = findings(&mut bare());
    assert_eq!(
        Vec::from_iter(found.keys()),
        ["dart", "debugpy", "gtkwave", "java", "javac", "opener", "src.zip", "vcd2fst"]
    );
    assert!(
        found.values().all(|finding| finding["found"] == false && finding["problem"].is_string()),
        "{found:?}"
    );
    let shown = Ran::of(&mut bare()).out;
    for part in [
        "`javac` is not on PATH",
        "apt install default-jdk",
        "which has no bin/dart",
        "need nothing installed: calc, the rule language, Apex",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[cfg(unix)]
#[test]
fn a_stub_or_an_old_jdk_does_not_count() {
    let folder = Folder::with("bin/java", "#!/bin/sh\necho 'No runtime is present.' >&2; exit 1\n");
    folder.write("bin/javac", "#!/bin/sh\necho javac 1.7.0_80\n");
    Ran::of(&mut folder.program("chmod", &["+x", "bin/java", "bin/javac"]));
    let found = findings(folder.command(&["doctor"]).env("JAVA_HOME", folder.path("")));
    for (name, problem) in [("java", "No runtime is present."), ("javac", "1.7.0_80, which is too old")] {
        assert!(found[name]["problem"].as_str().unwrap().ends_with(problem), "{}", found[name]);
    }
}

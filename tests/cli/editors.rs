//! Runs the tests in `editors/tests`, which drive the binary with Microsoft's client and with a real editor.

use std::process::Command;

use wavestep_testkit::{need, root, tools};

use crate::support::{BINARY, Ran};

/// A test that hangs fails after this many milliseconds.
const TIMEOUT: &str = "--test-timeout=600000";

fn pass(node: &mut Command, script: &str) {
    node.args(["--test", TIMEOUT, script]).current_dir(root().join("editors/tests")).env("WAVESTEP", BINARY);
    let ran = Ran::of(node);
    assert_eq!(ran.status, 0, "{}\n{}", ran.out, ran.err);
}

#[test]
fn whole_sessions_follow_the_protocol() {
    let mut node = Command::new(need!(NODE));
    need!(NODE_MODULES);
    if tools::JDK.find().is_none() && !tools::JDK.is_required() {
        eprintln!("the Java sessions are skipped for want of {}", tools::JDK.name);
        node.env("WAVESTEP_SKIP_JAVA", "");
    }
    match tools::DART.find() {
        Some(_) => _ = node.env("DART_SDK", tools::DART.folder()),
        None => assert!(!tools::DART.is_required(), "{} is missing, and CI must have it", tools::DART.name),
    }
    pass(&mut node, "protocol.test.js");
}

#[test]
fn the_packaged_extension_works_in_a_real_editor() {
    let mut node = Command::new(need!(NODE));
    need!(NODE_MODULES);
    pass(node.env("CHROMIUM", need!(CHROMIUM)).env("CODE_SERVER", need!(CODE_SERVER)), "vscode.test.js");
}

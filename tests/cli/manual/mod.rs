//! Runs the examples in the README and the docs: each line of an `sh` block, and each `console` transcript.
//! The files that they name are those of `examples`, or else of `tests/programs/manual`.

mod library;
mod links;
mod shell;

use wavestep_testkit::{need, root, tools};

use self::shell::Shell;
use crate::support::blocks;

/// Each has a test of its own, since it needs some tool.
const WITH_TOOLS: &[&str] = &[
    "docs/java.md",
    "docs/live-java.md",
    "docs/dart.md",
    "docs/import.md",
    "docs/guides/java.md",
    "docs/guides/dart.md",
    "docs/guides/language-author.md",
];

fn pages() -> Vec<String> {
    let mut pages = Vec::new();
    for folder in ["docs", "docs/guides"] {
        for file in std::fs::read_dir(root().join(folder)).unwrap() {
            pages.push(format!("{folder}/{}", file.unwrap().file_name().display()));
        }
    }
    pages.retain(|page| page.ends_with(".md"));
    pages
}

fn build_java(shell: &mut Shell) {
    shell.run("mkdir out lib && javac -g -d out com/acme/*.java && jar cfe app.jar com.acme.Server -C out . && cp app.jar lib/x.jar");
}

#[test]
fn pages_that_need_no_tool() {
    let mut shell = Shell::new();
    shell.run("wavestep record examples/sorts.rules -o run.wst -o sorts.wst -o good.wst -o bad.wst");
    pages().iter().filter(|page| !WITH_TOOLS.contains(&page.as_str())).for_each(|page| shell.follow(page));
    assert!(shell.has_run("wavestep diff examples/sorts.rules --scope goodSort --against badSort"));
}

#[test]
fn the_readme_and_java() {
    let _ = [
        need!(JDK),
        need!(MAVEN),
        need!(MAVEN_COMPILER),
        need!(MAVEN_RESOURCES),
        need!(SUREFIRE),
        need!(JUNIT_5),
        need!(MOCKITO),
    ];
    let mut shell = Shell::new();
    shell.folder.copy_in("crates/java/recorder/tests/programs/ledger/.");
    shell.folder.write(
        ".mvn/maven.config",
        "--offline\n-Dmaven.repo.local=.mvn/repository\n-DargLine=-XX:TieredStopAtLevel=1\n",
    );
    shell.folder.write(".mvn/jvm.config", "-XX:TieredStopAtLevel=1\n");
    shell.run("cp -rs /usr/share/maven-repo .mvn/repository");
    build_java(&mut shell);
    shell.follow("README.md");
    shell.follow("docs/java.md");
}

#[test]
fn the_java_guide() {
    need!(JDK);
    Shell::new().follow("docs/guides/java.md");
}

#[test]
fn a_live_jvm() {
    need!(JDK);
    let mut shell = Shell::new();
    build_java(&mut shell);
    shell.follow("docs/live-java.md");
}

#[test]
fn dart_and_other_adapters() {
    need!(DART);
    need!(DEBUGPY);
    let mut shell = Shell::new();
    let dart = tools::DART.folder();
    let debugpy = tools::DEBUGPY.folder();
    shell.run(&format!("export PATH='{}/bin':\"$PATH\" PYTHONPATH='{}'", dart.display(), debugpy.display()));
    shell.follow("docs/dart.md");
    shell.follow("docs/guides/dart.md");
}

#[test]
fn importing() {
    need!(JDK);
    need!(ANTLR);
    let mut shell = Shell::new();
    shell.folder.copy_in("hosts");
    shell.folder.write("events.jsonl", blocks("docs/import.md", "jsonl").remove(0));
    shell.follow("docs/import.md");
    shell.follow("docs/guides/language-author.md");
}

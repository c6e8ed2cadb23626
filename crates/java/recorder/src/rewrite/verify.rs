//! Rewrites whole libraries, and has the JVM's own verifier check every class.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use wavestep_classfile::{Class, Edit, opcode};
use wavestep_java_common::archive::Archive;
use wavestep_java_common::selection::Treatment;
use wavestep_testkit::need;
use zip::write::SimpleFileOptions;

use super::rewrite_alone;

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn write_zip(path: &Path, entries: impl IntoIterator<Item = (String, Vec<u8>)>) {
    let mut zip = zip::ZipWriter::new(std::io::BufWriter::new(std::fs::File::create(path).unwrap()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
}

/// Some classes get the hooks of a library that is stepped into, and some only write barriers.
fn rewritten((number, original): (usize, Vec<u8>)) -> (String, Vec<u8>) {
    let mut class = Class::read(&original).unwrap();
    assert!(class.write() == original, "{} changed with no edit", class.name);
    let treatment = [Treatment::StepInto, Treatment::Record, Treatment::Ignore][number % 3];
    let warnings = rewrite_alone(&mut class, treatment).unwrap();
    assert!(warnings.iter().all(|warning| warning.contains("the JVM's limit")), "{warnings:?}");
    (class.name.replace('/', "."), class.write())
}

/// Returns how many classes passed, and how many could not be loaded even as they were.
fn verify(originals: Vec<Vec<u8>>, class_path: &[PathBuf]) -> (usize, usize) {
    let folder = tempfile::tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/Verify.java");
    wavestep_java_common::jdk::javac(&Default::default(), |javac| {
        javac.arg("-d").arg(folder.path()).arg(source)
    })
    .unwrap();
    let agent = folder.path().join("agent.jar");
    let classes = folder.path().join("classes.zip");
    let verifier = std::fs::read(folder.path().join("Verify.class")).unwrap();
    let manifest = b"Premain-Class: Verify\nCan-Redefine-Classes: true\n".to_vec();
    write_zip(&agent, [("META-INF/MANIFEST.MF".into(), manifest), ("Verify.class".into(), verifier.clone())]);

    // A class that pops an empty stack shows that a failure would be seen.
    let mut broken = Class::read(&verifier).unwrap();
    let code = broken.code(0).unwrap().unwrap();
    broken.apply(0, &code, &Edit { prologue: vec![opcode::POP], ..Edit::new(&code) }).unwrap();
    write_zip(
        &classes,
        originals.into_iter().enumerate().map(rewritten).chain([("Verify".into(), broken.write())]),
    );

    let mut java = Command::new(wavestep_java_common::jdk::tool("java").unwrap());
    java.args([
        "-Xverify:all",
        "-Xshare:off",
        "--add-exports=java.base/jdk.internal.event=ALL-UNNAMED",
        "-XX:TieredStopAtLevel=1",
    ])
    .arg(format!("-javaagent:{}", agent.display()));
    let report = run(java
        .arg("-cp")
        .arg(std::env::join_paths(class_path.iter().map(PathBuf::as_path).chain([folder.path()])).unwrap())
        .arg("Verify")
        .arg(classes));
    let count = |outcome: &str| report.lines().filter(|line| line.starts_with(outcome)).count();
    let failures: Vec<_> = report
        .lines()
        .filter(|line| !line.starts_with("verified") && !line.starts_with("unloadable"))
        .collect();
    assert_eq!(failures, ["VerifyError Verify"]);
    (count("verified"), count("unloadable"))
}

fn is_class(name: &str) -> bool {
    name.ends_with(".class") && !name.ends_with("module-info.class") && !name.starts_with("META-INF")
}

#[test]
fn java_base_verifies() {
    need!(JDK);
    let home = wavestep_java_common::jdk::tool("javac")
        .unwrap()
        .canonicalize()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .to_owned();
    let folder = tempfile::tempdir().unwrap();
    let mut jimage = Command::new(home.join("bin/jimage"));
    run(jimage
        .args(["extract", "--include", "regex:/java.base/.*", "--dir"])
        .arg(folder.path())
        .arg(home.join("lib/modules")));
    let files = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter().flatten();
    let classes = files
        .filter(|file| is_class(&file.path().to_string_lossy()))
        .map(|file| std::fs::read(file.path()).unwrap());
    let (verified, unloadable) = verify(classes.collect(), &[]);
    // Later JDKs let no agent modify the class that runs continuations.
    assert!(verified > 6000 && unloadable <= 1, "{verified} verified, {unloadable} not loaded");
}

#[test]
fn debian_libraries_verify() {
    // These were built by javac, scalac and kotlinc.
    let _ = [need!(SCALA), need!(KOTLIN)];
    let runtimes =
        ["/usr/share/java/scala-library.jar", "/usr/share/java/kotlin-stdlib.jar"].map(PathBuf::from);
    let jars = [&[need!(GUAVA), need!(COMMONS_LANG), need!(JUNIT_4)][..], &runtimes].concat();
    let mut classes = Vec::new();
    for mut archive in jars.iter().map(|jar| Archive::open(jar).unwrap()) {
        let names: Vec<String> = archive.names().filter(|name| is_class(name)).map(String::from).collect();
        classes.extend(names.iter().map(|name| archive.read(name).unwrap()));
    }
    let (verified, unloadable) = verify(classes, &jars);
    assert!(verified > 6000 && unloadable < verified / 50, "{verified} verified, {unloadable} not loaded");
}

#[test]
fn a_damaged_class_is_refused_without_a_panic() {
    need!(JDK);
    let folder = tempfile::tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/Traps.java");
    wavestep_java_common::jdk::javac(&Default::default(), |javac| {
        javac.arg("-g").arg("-d").arg(folder.path()).arg(source)
    })
    .unwrap();
    let mut refused = 0;
    for name in ["Traps.class", "Traps$Inner.class"] {
        let whole = std::fs::read(folder.path().join(name)).unwrap();
        assert!((0..whole.len()).step_by(7).all(|length| Class::read(&whole[..length]).is_err()));
        for index in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[index] ^= [1, 0x80, 0xff, 4][index % 4];
            let outcome =
                Class::read(&damaged).and_then(|mut class| rewrite_alone(&mut class, Treatment::Record));
            refused += usize::from(outcome.is_err());
        }
    }
    assert!(refused > 100);
}

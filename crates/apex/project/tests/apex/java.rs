//! The platform's patterns, decimals, date layouts and templates are Java's, so a JVM says what each should give.

use std::process::Command;

use wavestep_apex_project::{Options, Outcome};
use wavestep_testkit::need;

use crate::support::{build, verdicts};

#[test]
fn the_library_agrees_with_java() {
    let rounds = std::env::var("APEX_JAVA_ROUNDS").unwrap_or("60".into());
    let mut java = Command::new(need!(JDK).with_file_name("java"));
    let printed = java.args(["-Dfile.encoding=UTF-8", "tests/java/Cases.java", &rounds]).output().unwrap();
    assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
    let printed = String::from_utf8(printed.stdout).unwrap();
    let cases: Vec<_> = printed.lines().map(|line| line.split_once('\t').unwrap()).collect();
    let method = |(number, (expression, expected)): (usize, &(_, _))| {
        let body = format!("try {{ found = '' + {expression}; }} catch (Exception e) {{}}");
        format!(
            "@IsTest static void t{number}() {{ String found = 'throws'; {body} Assert.areEqual({expected}, found); }}\n"
        )
    };
    let class = format!("@IsTest class T {{\n{}}}", cases.iter().enumerate().map(method).collect::<String>());
    let verdicts = verdicts(&build(&[("T.cls", &class)]), &Options::default());
    let fault = |(number, (expression, _)): (usize, &(_, _))| {
        let verdict = &verdicts[&format!("T.t{number}")];
        (verdict.outcome != Outcome::Pass).then(|| format!("{expression}: {:?}", verdict.message))
    };
    let faults: Vec<_> = cases.iter().enumerate().filter_map(fault).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

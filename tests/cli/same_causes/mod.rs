//! `explain` finds the same causes as a naive interpreter, on generated programs and their twins in each language.
//! `PROPTEST_CASES` says how many programs there are.

mod oracle;
mod program;
mod twins;

use serde_json::Value;
use wavestep_testkit::need;

use self::oracle::Causes;
use self::program::{Generator, Program};
use self::twins::{Language, Twins};
use crate::support::Folder;

const SEED: u64 = 17;

fn programs() -> Vec<Program> {
    let count = std::env::var("PROPTEST_CASES").map_or(48, |count| count.parse().unwrap());
    let mut generator = Generator::new(SEED);
    (0..count).map(|number| generator.program(number)).collect()
}

/// What is wrong with one program's explanation.
fn fault(program: &Program, twins: &Twins, answer: &Value) -> Option<String> {
    let expected = oracle::run(program);
    let causes = answer["causes"].as_array().unwrap_or_else(|| panic!("{answer}"));
    let shown = causes[0]["value"].as_str().unwrap().parse::<f64>().unwrap();
    assert_eq!(shown, expected.number as f64, "program {} gives another value", program.number);
    let statement = |cause: &Value| twins.statements.get(&cause["line"].as_u64()?).copied();
    let found: Causes = causes.iter().filter_map(statement).collect();
    let unsure: Causes = causes.iter().filter(|cause| cause["sure"] != true).filter_map(statement).collect();
    if found == expected.causes && unsure.is_empty() && answer["more"] == false {
        return None;
    }
    let start =
        twins.lines.iter().position(|line| line.contains(&format!(" f{}x0(", program.number))).unwrap();
    let mut listing = format!("program {}, with more: {}\n", program.number, answer["more"]);
    for (number, line) in (1..).zip(&twins.lines).skip(start) {
        let mark = match twins.statements.get(&number) {
            Some(id) if unsure.contains(id) => "UNSURE",
            Some(id) if found.contains(id) && expected.causes.contains(id) => "cause",
            Some(id) if found.contains(id) => "EXTRA",
            Some(id) if expected.causes.contains(id) => "MISSING",
            _ => "",
        };
        listing += &format!("{mark:8}{number:5} {line}\n");
        if line.contains("check(") {
            break;
        }
    }
    Some(listing)
}

fn compare(language: Language, file: &str, options: &[&str]) {
    let programs = programs();
    let twins = Twins::of(&programs, language);
    let folder = Folder::with(file, twins.lines.join("\n"));
    folder.ok(&[&["record", file, "-o", "run.wst"], options].concat());
    // One debugger answers for all the programs, since starting takes longer than explaining.
    let commands = [vec!["break check"], ["continue", "explain value"].repeat(programs.len())].concat();
    let mut answers = folder.debug(&["run.wst", "--json"], &commands).json();
    answers.retain(|event| event["event"] == "explanation" || event["event"] == "error");
    assert_eq!(answers.len(), programs.len());

    let check = twins.lines.iter().position(|line| line.contains(" check(")).unwrap() + 1;
    let last =
        folder.ok(&["explain", "run.wst", "value", "--json", "--at", &format!("{file}:{check}")]).json();
    assert_eq!(last.last(), answers.last());

    let pairs = programs.iter().zip(&answers);
    let mut faults: Vec<String> =
        pairs.filter_map(|(program, answer)| fault(program, &twins, answer)).collect();
    faults.sort_by_key(|listing| listing.matches("cause").count());
    assert!(
        faults.is_empty(),
        "{} differ. The simplest:\n{}",
        faults.len(),
        faults[..faults.len().min(2)].join("\n")
    );
}

#[test]
fn in_the_rule_language() {
    compare(Language::Rules, "twins.rules", &[]);
}

#[test]
fn in_java() {
    need!(JDK);
    compare(Language::Java, "Twins.java", &[]);
}

#[test]
fn in_apex() {
    compare(Language::Apex, "Twins.cls", &["--method", "Twins.main"]);
}

/// The comparison would hold emptily if nearly every statement were a cause, or nearly none.
#[test]
fn many_statements_are_causes_and_many_are_not() {
    let programs = programs();
    let causes: usize = programs.iter().map(|program| oracle::run(program).causes.len()).sum();
    let statements = Twins::of(&programs, Language::Rules).statements.len();
    assert!((statements / 8..statements * 3 / 4).contains(&causes), "{causes} of {statements}");
}

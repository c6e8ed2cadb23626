//! Apex, as its users run, test and debug it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Folder;

const TALLY: &str = "public class Tally {
    public class OddException extends Exception {}
    public static Integer made = 0;
    public Map<String, Decimal> amounts = new Map<String, Decimal>();
    public Tally() {
        made++;
    }
    public void add(String name, Decimal amount) {
        if (amount < 0) {
            throw new OddException('negative');
        }
        amounts.put(name, amount);
    }
    public static void greet() {
        System.debug('hello');
    }
}";

const TALLY_TEST: &str = "@IsTest
class TallyTest {
    @IsTest static void passes() {
        new Tally().add('a', 1);
    }
    @IsTest static void fails() {
        Tally sums = new Tally();
        Set<String> names = sums.amounts.keySet();
        sums.add('tea', 2.50);
        // #debugger
        Account site = new Account(Name = 'Reef');
        try {
            sums.add('jam', -1);
        } catch (Tally.OddException e) {
            site.Name = e.getMessage();
        }
        // #debug(names.size() + ' <name>')
        Assert.areEqual(2, names.size());
    }
    @IsTest static void lacks() {
        ConnectApi.ChatterFeeds.post();
    }
}";

fn project() -> Folder {
    let folder = Folder::with("Tally.cls", TALLY);
    folder.write("TallyTest.cls", TALLY_TEST);
    folder
}

pub fn texts(events: &[Value], kind: &str, key: &str) -> Vec<String> {
    let text = |event: &Value| event[key].as_str().map_or_else(|| event[key].to_string(), String::from);
    events.iter().filter(|event| event["event"] == kind).map(text).collect()
}

#[test]
fn test_reports_in_every_form() {
    let folder = project();
    let ran = folder.run(&["test", "--junit", "out/junit.xml", "--coverage"]);
    assert_eq!(ran.status, 1);
    let failure = "      System.AssertException: Assertion Failed: Expected: 2, Actual: 1
        Class.TallyTest.fails: line 18, column 1
      debug| 1 <name>
unsupported  TallyTest.lacks";
    for wanted in [
        "pass  TallyTest.passes",
        failure,
        "Tally      85%          6/7  15\n",
        "1 passed, 1 failed, 1 unsupported",
    ] {
        assert!(ran.out.contains(wanted), "{wanted}\n{}", ran.out);
    }
    assert!(folder.read("lcov.info").starts_with("TN:\nSF:Tally.cls\nDA:3,2\nDA:4,2\nDA:6,2\nDA:9,3\n"));
    let junit = folder.read("out/junit.xml");
    assert!(
        junit.contains(r#"<testsuite name="TallyTest" tests="3" failures="1" errors="1""#)
            && junit.contains("1 &lt;name&gt;")
    );

    let outcomes = |arguments: &[&str]| -> Vec<Value> {
        let lines = folder.run(&[&["test", "--json"], arguments].concat()).json();
        lines.iter().map(|line| json!([line["test"], line["outcome"]])).collect()
    };
    assert_eq!(
        outcomes(&["--shard", "1/2"]),
        [json!(["TallyTest.passes", "pass"]), json!(["TallyTest.lacks", "unsupported"])]
    );
    assert_eq!(outcomes(&["--filter", "tallytest.F*"]), [json!(["TallyTest.fails", "fail"])]);
    assert_eq!(folder.run(&["test", "--filter", "passes"]).status, 0);
    assert_eq!(folder.run(&["test", "--filter", "nothing"]).status, 2);
}

#[test]
fn the_command_offered_for_a_failure_repeats_it() {
    let test = b"@IsTest(SeeAllData=true) class CountTest {
        @IsTest static void fails() { Assert.fail('caf\xe9 ' + Count.all()); }
    }";
    let folder = Folder::with("tests/CountTest.cls", test);
    let count =
        "public class Count { public static Integer all() { return [SELECT COUNT() FROM Account]; } }";
    folder.write("main/Count.cls", count);
    folder.write("my data/Account.csv", "Name\nReef\nKeel\n");
    let out = folder.run(&["test", "--data", "my data", "--encoding", "latin1"]).out;
    assert!(out.contains("café 2"), "{out}");
    let offered = shlex::split(out.split_once("the first failure: ").unwrap().1).unwrap();
    let arguments: Vec<&str> = offered[2..].iter().map(String::as_str).collect();
    let ran = folder.debug(&arguments, &["continue"]);
    assert!(offered[..2] == ["wavestep", "debug"] && ran.out.contains("café 2"), "{offered:?}\n{ran:?}");
}

#[test]
fn a_message_in_json_is_whole_and_has_no_raw_control() {
    let test = r"@IsTest class T { @IsTest static void fails() { Assert.fail('a\u007fb\u009bc\u202ed'); } }";
    let ran = Folder::with("T.cls", test).run(&["test", "--json"]);
    assert!(ran.out.is_ascii(), "{ran:?}");
    assert!(ran.json()[0]["message"].as_str().unwrap().ends_with("a\u{7f}b\u{9b}c\u{202e}d"), "{ran:?}");
}

#[test]
fn watch_runs_again_after_a_change() {
    let folder = project();
    let mut command = folder.command(&["test", "--watch", "--json", "--filter", "passes"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    folder.write("Tally.cls", TALLY.replace("amount < 0", "amount < 100"));
    // It may first see the file half written.
    let has_failed = lines.any(|line| line.contains("Tally.OddException: negative"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.contains("\"pass\"") && has_failed, "{first}");
}

#[test]
fn run_takes_a_script_or_a_method() {
    let folder = project();
    folder.write("go.apex", "Tally sums = new Tally();\nSystem.debug(Tally.made);\nsums.add('x', -1);");
    let ran = folder.run(&["run", "go.apex"]);
    assert_eq!((ran.status, &*ran.out), (1, "1\n"));
    assert!(
        ran.err.contains("Tally.OddException: negative") && ran.err.contains("in <top> at go.apex:3"),
        "{}",
        ran.err
    );
    assert_eq!(folder.ok(&["run", "--method", "tally.greet"]).out, "hello\n");
    assert!(folder.run(&["run", "--method", "Tally.add"]).err.contains("must be static"));
    folder.write("bad.apex", "Integer a = 'x';");
    for command in ["run", "check"] {
        let ran = folder.run(&[command, "bad.apex"]);
        assert!(
            ran.status == 1 && ran.err.contains("Illegal assignment from String to Integer"),
            "{}",
            ran.err
        );
    }
}

#[cfg(unix)]
#[test]
fn the_command_offered_for_a_failure_can_be_pasted_into_a_shell() {
    let test = "@IsTest class T { @IsTest static void fails() { Assert.fail('no'); } }";
    let folder = Folder::with("my $(tests)/T.cls", test);
    let printed = folder.run(&["test", "my $(tests)"]).out;
    let (_, command) = printed.split_once("first failure: wavestep ").unwrap();
    let words = folder.program("sh", &["-c", &format!("printf '%s\\n' {command}")]).output().unwrap().stdout;
    let words: Vec<&str> = str::from_utf8(&words).unwrap().lines().collect();
    assert_eq!(words, ["debug", "my $(tests)", "--test", "T.fails"]);
}

#[test]
fn a_kept_failure_opens_at_its_assertion_and_steps_back() {
    let folder = project();
    folder.run(&["test", "--filter", "fails", "--record-failures", "kept"]);
    let commands = [
        "print names",
        "print sums",
        "print site",
        "print Tally.MADE",
        "why site.Name",
        "catch OddException",
        "rc",
        "print amount",
    ];
    let events = folder.debug(&["--json", "kept/TallyTest.fails.wst"], &commands).json();
    assert_eq!(texts(&events, "stopped", "line"), ["18", "15", "10"]);
    let values =
        [r#"{"tea"}"#, r#"Tally{amounts: {"tea": 2.50}}"#, r#"Account{Name: "negative"}"#, "1", "-1"];
    assert_eq!(texts(&events, "value", "text"), values);
}

#[test]
fn a_live_test_takes_apex_expressions_with_or_without_a_recording() {
    for mode in [&[][..], &["--no-record"]] {
        let commands = [
            "continue",
            "print new List<String>(names)[0] + sums.amounts.values()",
            "print sums.add('x', -1)",
            "set sums.amounts = null",
            "next",
            "next",
            "next",
        ];
        let events =
            project().debug(&[&["--json", "--test", "TallyTest.fails"], mode].concat(), &commands).json();
        assert_eq!(texts(&events, "stopped", "line"), ["7", "10", "11", "13", "15"]);
        assert_eq!(texts(&events, "value", "text")[0], "\"tea(2.50)\"");
        assert_eq!(texts(&events, "error", "text"), ["Tally.OddException: negative"]);
    }
}

#[test]
fn the_example_passes_its_tests_and_draws() {
    let folder = project();
    let example = wavestep_testkit::root().join("examples/apex");
    assert!(folder.ok(&["test", &example.to_string_lossy()]).out.contains("4 passed"));
    assert!(folder.ok(&["show", "--test", "passes", "Tally.made"]).out.contains("Tally.made"));
    let shown = folder.ok(&["show", &example.join("shop.apex").to_string_lossy(), "total"]);
    assert!(
        shown.out.contains("22.500") && shown.err.contains("To pay: 27.000"),
        "{}{}",
        shown.out,
        shown.err
    );
}

#[test]
fn tree_shows_rules_labels_places_and_errors() {
    let folder = Folder::with("a.apex", "/* é */ x = 1;");
    let outline = folder.ok(&["tree", "a.apex"]).out;
    let right = outline.lines().find(|line| line.contains("right")).unwrap();
    assert!(right.contains("int") && right.contains("1:13"), "{outline}");
    let lisp = folder.ok(&["tree", "a.apex", "--format", "lisp"]).out;
    assert!(lisp.contains("(identifier x)"), "{lisp}");
    let broken = Folder::with("a.apex", "x = 1").run(&["tree", "a.apex"]);
    assert!(broken.status == 1 && broken.out.contains("error"), "{broken:?}");
}

#[cfg(unix)]
#[test]
fn a_deep_value_needs_no_large_main_stack() {
    let script = "List<Object> l = new List<Object>();\nfor (Integer i = 0; i < 990; i++) l = new List<Object>{l};\n\
        System.debug(String.valueOf(l).length());";
    let folder = Folder::with("deep.apex", script);
    let limited = ["-c", "ulimit -s 1024; exec \"$0\" run deep.apex", crate::support::BINARY];
    let ran = crate::support::Ran::of(&mut folder.program("sh", &limited));
    assert!(ran.status == 0 && ran.out.contains("1982"), "{ran:?}");
}

//! What is shown unasked: the program's own frames, the variables that change, and the fields that are set.

use std::collections::BTreeSet;

use serde_json::Value;
use wavestep_testkit::need;

use crate::support::{Folder, Ran};

fn stamped(commands: &[&str]) -> Vec<Value> {
    let folder = Folder::with("empty", "");
    folder.copy_in("tests/programs/stamped/.");
    let commands = [&["break Stamp.trigger:3", "continue"], commands].concat();
    folder.debug(&[".", "--json", "--test", "stamps"], &commands).json().split_off(3)
}

fn functions(backtrace: &Value) -> Vec<&str> {
    backtrace["frames"].as_array().unwrap().iter().map(|frame| frame["function"].as_str().unwrap()).collect()
}

#[test]
fn a_trigger_is_listed_next_to_the_statement_that_fired_it() {
    let said = stamped(&["bt", "bt all", "up", "up", "down", "frame 2", "bt", "up", "bt 1"]);
    assert_eq!(functions(&said[0]), ["Stamp", "StampTest.stamps"]);
    let all = functions(&said[1]);
    assert!(all.contains(&"Database.SavePipeline.run"), "{all:?}");
    assert_eq!([&said[0]["hidden"], &said[1]["hidden"]], [all.len() - 2, 0]);
    // A frame has one number in both lists.
    assert_eq!(said[0]["frames"][1], said[1]["frames"][all.len() - 1]);
    assert_eq!(
        [&said[2]["function"], &said[3]["event"], &said[4]["function"]],
        ["StampTest.stamps", "error", "Stamp"]
    );
    // Inside the library, its frames are listed and climbed.
    assert_eq!(functions(&said[6]), all);
    assert_eq!(said[7]["frame"], 3);
    assert_eq!(said[8]["more"], all.len() - 1);
}

#[test]
fn a_record_in_a_trigger_starts_with_the_fields_that_it_was_given() {
    let printed = stamped(&["print fresh"]).remove(0);
    let text = printed["text"].as_str().unwrap();
    assert!(
        text.starts_with("Account{Name: \"Reef\", Phone: \"1\", ") && text.contains("IsDeleted: false"),
        "{text}"
    );
}

/// The names of a drawing's rows, each after its heading if it has one.
fn rows(drawing: &str) -> Vec<String> {
    let mut heading = "";
    let mut names = Vec::new();
    for line in drawing.lines().take_while(|line| !line.contains("steps ")) {
        let name = line.split_whitespace().next().unwrap_or_default();
        if ["step", "▼", "in", "line"].contains(&name) {
            continue;
        } else if name == line {
            heading = line;
        } else if line.starts_with(' ') {
            names.push(format!("{heading}.{name}"));
        } else {
            names.push(name.into());
        }
    }
    names
}

/// A hundred constants of four sorts, a few statics that change, and `helpers` functions that run before it fails.
fn crowd(helpers: usize) -> String {
    let each = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let constants = each(25, &|n| {
        format!(
            "static final int LIMIT_{n} = {n}; static final int lower{n} = {n}; static String name{n} = \"n\" + lower{n};
             static final int[] table{n} = squares({n} + 1);"
        )
    });
    let functions =
        each(helpers, &|n| format!("static int help{n}(int in) {{\nint out = in + {n};\nreturn out; }}"));
    let calls = each(helpers, &|n| format!("sum += help{n}(sum % 7);\n"));
    let fields = each(20, &|n| format!("String unset{n};"));
    format!(
        "public class Crowd {{ {constants} {functions}
        static int[] squares(int count) {{\nint[] made = new int[count];\nfor (int k = 0; k < count; k++) made[k] = k * k;\nreturn made; }}
        static class Wide {{ {fields} int hits; }}
        static class Late {{ static int limit = 3; }}
        static final Wide WIDE = new Wide();
        static final int[] COUNTS = new int[500];
        static int share(int total, int people) {{
            int each = total / people;
            return each;
        }}
        public static void main(String[] args) {{
            int sum = 0;
            {calls}
            Late.limit = 5;
            WIDE.hits = 7;
            COUNTS[321] = 1;
            Wide wide = WIDE;
            share(sum, sum - sum);
        }} }}"
    )
}

#[test]
fn constants_give_way_to_what_changes_and_the_failure_comes_first() {
    need!(JDK);
    for helpers in [2, 60] {
        let folder = Folder::with("Crowd.java", crowd(helpers));
        let recorded = folder.run(&["record", "Crowd.java", "-o", "c.wst", "-o", "c.csv", "-o", "c.vcd"]);
        assert!(recorded.err.contains("ArithmeticException"), "{recorded:?}");
        let drawing = folder.ok(&["show", "c.wst"]).out;
        let names = rows(&drawing);
        let place = |name: &str| {
            names.iter().position(|row| row == name).unwrap_or_else(|| panic!("{name}\n{drawing}"))
        };
        assert_eq!(names[..2], ["Crowd.share.total", "Crowd.share.people"], "{drawing}");
        assert!(place("Crowd.main.sum") < place("Crowd.COUNTS[321]"), "{drawing}");
        assert!(place("Crowd$Late.limit") < place(&format!("Crowd.help{}.out", helpers - 1)), "{drawing}");
        assert!(
            place(&format!("Crowd.help{}.out", helpers - 1))
                < place(&format!("Crowd.help{}.out", helpers - 2))
        );
        assert!(names.iter().any(|name| name.ends_with(".hits")), "{drawing}");
        let is_constant = |name: &String| {
            ["LIMIT_", "lower", "name", "table", "squares"].iter().any(|part| name.contains(part))
        };
        assert!(names.len() <= 40 && !names.iter().any(is_constant), "{drawing}");
        assert!(folder.ok(&["show", "c.wst", "*"]).out.contains("LIMIT_7"));

        let table = folder.read("c.csv");
        assert!(
            table.starts_with("step,thread,file,line,function,Crowd.share.total,")
                && table.contains("Crowd.LIMIT_7")
        );
        assert_eq!(folder.read("c.gtkw").contains("LIMIT_7"), helpers == 2);

        let said = folder.debug(&["c.wst"], &["continue", "up", "print wide", "down", "locals"]).out;
        assert!(said.contains("Wide{hits: 7, unset0: null, "), "{said}");
        let stop = said.split_once("Failed").unwrap().1;
        let listed: Vec<&str> = stop.lines().filter_map(|line| Some(line.split_once(" = ")?.0)).collect();
        let listed: Vec<&str> = listed.into_iter().filter(|name| !name.contains('│')).collect();
        assert_eq!(listed[..2], ["  total", "  people"], "{said}");
        assert!(
            said.contains("\ntotal = ") && said.find("\npeople = ") < said.find("\nLIMIT_0 = "),
            "{said}"
        );
        // Data keeps the declared order.
        let printed = folder.debug(&["c.wst", "--json"], &["continue", "print WIDE"]).json().pop().unwrap();
        assert!(printed["text"].as_str().unwrap().starts_with("Wide{unset0: null, "), "{printed}");
    }
}

#[test]
fn a_stop_with_many_locals_lists_those_written_last() {
    let locals: String = (0..12).map(|n| format!("number v{n} = {n}\n")).collect();
    let folder = Folder::with("p.rules", format!("number g = 1\nvoid f() {{\n{locals}print(g)\n}}\nf()"));
    let said = folder.debug(&["p.rules"], &["break 15", "continue"]).out;
    let listed: Vec<&str> =
        said.lines().filter_map(|line| line.strip_prefix("  v")?.split(' ').next()).collect();
    assert_eq!(listed, ["4", "5", "6", "7", "8", "9", "10", "11"], "{said}");
}

/// The oracle is the program's text: each of its statements writes one variable a value that it never had.
#[test]
fn a_range_draws_just_the_variables_that_it_writes() {
    let mut seed = 7_u64;
    let mut random = |below: u64| {
        seed = seed * 16_807 % 2_147_483_647;
        (seed % below) as usize
    };
    let mut targets: Vec<String> = (0..100).map(|n| format!("v{n}")).collect();
    let mut program: String = targets.iter().map(|name| format!("number {name} = 0\n")).collect();
    for step in 100..300 {
        targets.push(format!("v{}", random(100)));
        program += &format!("{} = {step}\n", targets[step]);
    }
    let folder = Folder::with("p.rules", program);
    folder.ok(&["record", "p.rules"]);
    for _ in 0..8 {
        let from = random(260);
        let to = from + 1 + random(39);
        let drawing = folder.ok(&["show", "p.wst", "--from", &from.to_string(), "--to", &to.to_string()]).out;
        let written: BTreeSet<String> = targets[from..to].iter().cloned().collect();
        assert_eq!(BTreeSet::from_iter(rows(&drawing)), written, "{drawing}");
    }
}

#[test]
fn a_test_is_drawn_from_its_own_failure() {
    need!(JDK);
    need!(JUNIT_3);
    let test = |name: &str| {
        format!("public void test{name}() {{\nint got{name} = twice(2);\nassertEquals(5, got{name});\n}}")
    };
    let source = format!(
        "public class Two extends junit.framework.TestCase {{ static int twice(int n) {{ return 2 * n; }} {} {} }}",
        test("A"),
        test("B")
    );
    let folder = Folder::with("Two.java", source);
    let path = "/usr/share/java/junit-3.8.2.jar:.";
    assert_eq!(Ran::of(&mut folder.program("javac", &["-g", "-cp", path, "Two.java"])).status, 0);
    folder.run(&["record", "-o", "t.wst", "--", "java", "-cp", path, "junit.textui.TestRunner", "Two"]);
    for (own, other) in [("A", "B"), ("B", "A")] {
        let test = format!("test{own}");
        let in_debugger =
            folder.debug(&["t.wst", "--json", "--test", &test], &["show"]).json().pop().unwrap();
        folder.ok(&["export", "t.wst", "--test", &test, "-o", "t.csv"]);
        let drawing = folder.ok(&["show", "t.wst", "--test", &test]).out;
        assert!(
            drawing.contains(&format!("Two.{test}, steps")) && drawing.contains("it fails at step"),
            "{drawing}"
        );
        for text in [drawing, in_debugger["text"].as_str().unwrap().into(), folder.read("t.csv")] {
            assert!(text.contains(&format!("got{own}")) && !text.contains(&format!("got{other}")), "{text}");
        }
    }
}

#[test]
fn a_record_in_an_update_trigger_starts_with_the_fields_that_it_was_given() {
    let folder =
        Folder::with("Seen.trigger", "trigger Seen on Account (before update) {\nSystem.debug(1);\n}");
    let test = "@IsTest class T { @IsTest static void rates() {
        Account made = new Account(Name = 'Reef');
        insert made;
        update new Account(Id = made.Id, Rating = 'Hot');
    } }";
    folder.write("T.cls", test);
    let commands = ["break Seen.trigger:2", "continue", "print Trigger.new[0]"];
    let printed = folder.debug(&[".", "--json", "--test", "rates"], &commands).json().pop().unwrap();
    assert!(printed["text"].as_str().unwrap().contains("\", Rating: \"Hot\", Name: \"Reef\", "), "{printed}");
}

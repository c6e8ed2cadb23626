//! Conditions with type errors, and values that differ only in type.

use serde_json::json;
use wavestep_testkit::need;

use crate::support::Folder;

fn recorded(file: &str, program: &str) -> Folder {
    let folder = Folder::with(file, program);
    folder.ok(&["record", "-o", "run.wst", file]);
    folder
}

/// Each of `invalid` is an error with these words, and each of `never` is never true.
#[track_caller]
fn check_searches(folder: &Folder, invalid: &[(&str, &str)], never: &[&str]) {
    for (condition, words) in invalid {
        let found = folder.run(&["find", "run.wst", condition]);
        assert!(found.status == 2 && found.err.contains(words), "{condition}: {found:?}");
    }
    for condition in never {
        let found = folder.run(&["find", "run.wst", condition]);
        assert!(found.status == 1 && found.err.contains("never true"), "{condition}: {found:?}");
    }
}

#[test]
fn a_java_condition_that_is_never_valid_is_an_error() {
    need!(JDK);
    let program = "public class Never {\n\
        static class Acc { int bal; int net() { return bal; } int plus(int n) { return bal / n; } }\n\
        static void see(Object v) {\nint seen = 1;\n}\npublic static void main(String[] z) {\n\
        Acc acc = new Acc(); Acc none = null; String s = \"7\"; Integer lack = null; boolean flag = true;\n\
        for (int i = 0; i < 2; i++)\nacc.bal = 7;\nsee(s);\nsee(1);\n}\n}\n";
    let folder = recorded("Never.java", program);
    let invalid = [
        ("acc.plus() == 7", "no method `plus` that takes these arguments"),
        ("acc.net(1) == 7", "no method `net`"),
        ("s == 7", "a String cannot be compared with a value of type int"),
        ("s > 3", "cannot be applied"),
        ("flag > 3", "cannot be applied"),
        ("acc.net()", "a number, not a boolean"),
        ("acc.bal", "a number, not a boolean"),
        ("s.lenght() == 1", "no method or function named `lenght` is known"),
    ];
    let never =
        ["v > 3", "v == 7", "none.net() == 7", "none.bal == 7", "lack > 3", "z[2] == s", "acc.plus(0) == 1"];
    check_searches(&folder, &invalid, &never);

    let passed = folder.debug(&["run.wst"], &["break 9 if acc.plus() == 7", "continue", "rc", "continue"]);
    assert_eq!((passed.status, passed.err.matches("condition is not valid").count()), (4, 1), "{passed:?}");
    let mixed = folder.debug(&["run.wst"], &["break 4 if v > 3", "continue"]);
    assert!(mixed.status == 0 && !mixed.err.contains("not valid"), "{mixed:?}");
    assert_eq!(folder.debug(&["run.wst"], &["break 4 if v > 3", "until 11", "continue"]).status, 0);
    assert!(folder.debug(&["run.wst"], &["find s > 3"]).err.contains("not valid"));
}

#[test]
fn an_apex_or_rules_condition_that_is_never_valid_is_an_error() {
    let apex =
        "String s = '7';\nString none;\nList<Integer> all = new List<Integer>{1};\nInteger n = 0;\nn = 0;\n";
    let invalid = [
        ("s == 7", "a string and a number"),
        ("s > 3", "not valid"),
        ("s.length(1) == 1", "not valid"),
        ("n", "not a boolean"),
    ];
    let never = ["none.length() == 1", "all[4] == 1", "all.get(4) == 1", "1 / n == 1", "s.length() == 2"];
    check_searches(&recorded("go.apex", apex), &invalid, &never);

    let rules = "string s = \"7\"\nlist all = []\nlist mixed = [\"a\"]\nmixed[0] = 1\nprint(s)\n";
    let never = ["all[4] == 1", "pop(all) == 1", "mixed[0] > 3"];
    check_searches(
        &recorded("go.rules", rules),
        &[("s == 7", "a string and a number"), ("s > 3", "not valid"), ("len(s)", "not a boolean")],
        &never,
    );
}

#[test]
fn diff_tells_types_apart_where_the_same_is_declared() {
    need!(JDK);
    let program = "import java.util.*;\npublic class Diff {\n\
        static void one() { int n = 1; List<Integer> all = Arrays.asList(1); Object o = 1; }\n\
        static void two() { long n = 1; Object[] all = Arrays.asList(1).toArray(); Object o = 1L; }\n\
        public static void main(String[] z) {\nboolean f = z.length > 0;\n\
        Object key = f ? (Object) 1 : (Object) 1L;\nObject text = f ? \"a\" : new StringBuilder(\"a\");\n\
        Object real = f ? (Object) 1.5f : (Object) 1.5;\nObject held = Arrays.asList(key);\none();\ntwo();\n}\n}\n";
    let folder = Folder::with("Diff.java", program);
    folder.javac("Diff.java");
    folder.ok(&["record", "-o", "1.wst", "--", "java", "Diff", "f"]);
    folder.ok(&["record", "-o", "2.wst", "--", "java", "Diff"]);
    let parting = |arguments: &[&str]| {
        let compared = folder.run(&[&["diff", "--json", "1.wst"], arguments].concat());
        let answer = &compared.json()[0];
        json!([compared.status, answer["left"]["value"], answer["right"]["value"]])
    };
    let runs = |signal| parting(&["2.wst", "--signals", signal]);
    assert_eq!(runs("key"), json!([1, "1 (int)", "1 (long)"]));
    assert_eq!(runs("text"), json!([1, "\"a\" (string)", "\"a\" (StringBuilder)"]));
    assert_eq!(runs("real"), json!([1, "1.5 (float)", "1.5 (double)"]));
    assert_eq!(runs("held"), json!([1, "[1] (holding int)", "[1] (holding long)"]));
    let functions = |signal| parting(&["--scope", "one", "--against", "two", "--signals", signal]);
    assert_eq!(functions("n")[0], 0);
    assert_eq!(functions("all")[0], 0);
    assert_eq!(functions("o"), json!([1, "1 (int)", "1 (long)"]));
    folder.ok(&["diff", "1.wst", "1.wst"]);
}

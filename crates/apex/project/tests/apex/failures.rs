//! How tests fail, and what no `catch` can hide.

use std::time::Duration;

use wavestep_apex_project::{Options, Outcome};

use crate::support::{build, verdicts};

const TESTS: &str = "@IsTest class T {
    static void guarded(Integer which) {
        try {
            if (which == 0) Assert.areEqual(1, 2);
            if (which == 1) ConnectApi.ChatterFeeds.post();
            if (which == 2) guarded(2);
            while (true) {}
        } catch (Exception e) {
            System.debug('caught');
        } finally {
            System.debug('finally');
        }
    }
    @IsTest static void asserts() { System.debug('before'); guarded(0); }
    @IsTest static void lacks() { guarded(1); }
    @IsTest static void recurses() { guarded(2); }
    @IsTest static void spins() { guarded(3); }
    @IsTest static void throws() { try { new List<Integer>().remove(0); } finally { System.debug('last'); } }
    @IsTest static void needsMistyped() { try { Mistyped.fine(); } catch (Exception e) {} }
    @IsTest static void needsUnparsed() { Unparsed.fine(); }
    @IsTest static void queries() { while (true) [SELECT Id FROM Account]; }
    @IsTest static void needsTrigger() { insert new Contact(LastName = 'Keel'); }
    @IsTest static void casts() { Object o = new List<Territory2>(); o = (List<SObject>) o; }
    @IsTest static void overshoots() { Date far = Date.today() + 5000000; }
    @IsTest static void needsNeither() { Mistyped unused; if (unused != null) ConnectApi.ChatterFeeds.post(); }
}";

#[test]
fn each_failure_says_what_and_where() {
    let build = build(&[
        ("T.cls", TESTS),
        ("Bad.trigger", "trigger Bad on Contact(before insert) { m; }"),
        ("Mistyped.cls", "public class Mistyped { public static void fine() {}\n Integer a = 'x'; }"),
        ("Unparsed.cls", "@IsTest public class Unparsed { public static void fine() { a % b; } }"),
    ]);
    let all = verdicts(&build, &Options { cpu_limit: Some(Duration::from_secs(1)), ..Options::default() });
    let said = |name: &str| (all[name].outcome, &*all[name].message, &*all[name].output);
    let assertion = "System.AssertException: Assertion Failed: Expected: 1, Actual: 2";
    assert_eq!(said("T.asserts"), (Outcome::Fail, assertion, "before\n"));
    assert_eq!(
        all["T.asserts"].stack,
        "Class.T.guarded: line 4, column 1\nClass.T.asserts: line 14, column 1"
    );
    assert_eq!(said("T.lacks"), (Outcome::Unsupported, "unsupported: ConnectApi.ChatterFeeds.post", ""));
    assert!(all["T.lacks"].stack.starts_with("Class.T.guarded: line 5,"));
    assert_eq!(
        said("T.recurses"),
        (Outcome::Fail, "System.LimitException: Maximum stack depth reached: 1001", "")
    );
    assert_eq!(said("T.spins"), (Outcome::Fail, "System.LimitException: Apex CPU time limit exceeded", ""));
    assert_eq!(
        said("T.throws"),
        (Outcome::Fail, "System.ListException: List index out of bounds: 0", "last\n")
    );
    let mistyped = "Mistyped.cls does not compile: line 2: Illegal assignment from String to Integer";
    assert_eq!(said("T.needsMistyped"), (Outcome::Fail, mistyped, ""));
    let unparsed = (Outcome::Fail, "Unparsed.cls does not compile: line 1: Unexpected token '%'.", "");
    assert_eq!([said("T.needsUnparsed"), said("Unparsed")], [unparsed; 2]);
    assert_eq!(said("T.queries").1, "System.LimitException: Too many SOQL queries: 101");
    assert_eq!(
        said("T.needsTrigger").1,
        "Bad.trigger does not compile: line 1: Expression cannot be a statement."
    );
    assert_eq!(said("T.casts"), (Outcome::Unsupported, "unsupported: the type Territory2", ""));
    assert!(said("T.overshoots").1.starts_with("unsupported: a date after the year 9999"));
    assert_eq!(said("T.needsNeither"), (Outcome::Pass, "", ""));
}

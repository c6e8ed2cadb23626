//! Two tests of one recording, and one test in two recordings.

use serde_json::json;
use wavestep_testkit::need;

use super::{compare, edited, in_brief};
use crate::support::Folder;

const PRICING: &str = "\
public class Pricing {
    static final Integer MOST = Math.abs(100);
    public static Integer price(Integer cents, Boolean isLogged) {
        if (isLogged) {
            Integer unused = cents;
        }
        Integer due = cents;
        if (cents > MOST) {
            due = cents - 10;
        }
        return due;
    }
}
";

#[test]
fn apex_tests_part_at_the_branch_that_the_failure_depends_on() {
    let folder = Folder::with("classes/Pricing.cls", PRICING);
    let test = |name: &str, call: &str, expected: u32| {
        format!(
            "@IsTest static void {name}() {{\nSystem.assertEquals({expected}, Pricing.price({call}));\n}}\n"
        )
    };
    let tests = test("large", "200, true", 190) + &test("edge", "100, false", 90);
    folder.write("classes/PricingTest.cls", format!("@IsTest class PricingTest {{\n{tests}}}\n"));
    let found = compare(&folder, &["--test", "PricingTest.large", "--against", "PricingTest.edge"]);
    assert_eq!(in_brief(&found), "<branch> 8:true 8:false");
}

#[cfg(unix)]
#[test]
fn java_tests_are_compared_in_the_code_that_they_call() {
    let _ = [need!(JDK), need!(JUNIT_4)];
    let rated = ("return due;", "return due * Rates.rate;");
    let pricing = edited(PRICING, &[("Integer", "int"), ("Boolean", "boolean"), rated])
        + "class Rates { static int rate = 1; }\n";
    let folder = Folder::with("Pricing.java", &pricing);
    let test = |name: &str, body: &str| format!("@Test public void {name}() {{\n{body}\n}}\n");
    let tests = [
        test("large", "assertEquals(190, Pricing.price(200, true));"),
        test("again", "int due = Pricing.price(200, true);\nassertTrue(due > 0);"),
        test("edge", "assertEquals(90, Pricing.price(100, false));"),
        test("wrong", "assertEquals(0, Pricing.price(300, false));"),
        test("small", "assertEquals(5, Pricing.price(5, true));"),
        test("idle", "assertTrue(true);"),
    ];
    // The test that comes first, which is `again`, also initialises the classes.
    let imports = "import org.junit.*;\nimport static org.junit.Assert.*;\n@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)\n";
    folder.write("PricingTest.java", format!("{imports}public class PricingTest {{\n{}}}\n", tests.concat()));
    let path = "/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar:.";
    let record = |output: &str| {
        let files = ["-g", "-proc:none", "-cp", path, "Pricing.java", "PricingTest.java"];
        assert!(folder.program("javac", &files).status().unwrap().success());
        folder.run(&[
            "record",
            "-o",
            output,
            "--",
            "java",
            "-cp",
            path,
            "org.junit.runner.JUnitCore",
            "PricingTest",
        ]);
    };
    record("old.wst");
    let against = |other: &str| compare(&folder, &["old.wst", "--test", "large", "--against", other]);

    // The first branch differs too, but the failure does not depend on it.
    let edge = against("edge");
    assert_eq!(in_brief(&edge), "<branch> 8:true 8:false");
    assert_eq!(
        json!([edge["right"]["reads"]["cents"], edge["right"]["file"]]),
        json!(["100", "Pricing.java"])
    );
    assert_eq!(in_brief(&against("wrong")), "Pricing.price.cents 4:200 4:300");
    assert_eq!(in_brief(&against("small")), "<branch> 8:true 8:false");
    assert_eq!(in_brief(&against("again")), "same: true");
    assert_eq!(compare(&folder, &["old.wst", "--scope", "large", "--against", "edge"]), edge);
    let idle = folder.run(&["diff", "old.wst", "--test", "large", "--against", "idle"]);
    assert!(idle.status == 2 && idle.err.contains("call no recorded code in common"), "{idle:?}");

    folder.write("Pricing.java", edited(&pricing, &[("> MOST", ">= MOST")]));
    record("new.wst");
    let in_both = |test: &str| in_brief(&compare(&folder, &["old.wst", "new.wst", "--test", test]));
    assert_eq!(in_both("edge"), "<branch> 8:false 8:true");
    assert_eq!(in_both("large"), "same: true");
}

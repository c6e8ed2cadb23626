//! Which files make up a project.

use wavestep_apex_project::{Build, Options, Outcome, Project};

use crate::support::{folder, verdicts};

const USES_HELPER: &str =
    "@IsTest class ATest { @IsTest static void works() { Assert.areEqual(1, Helper.one()); } }";
const HELPER: &str = "\u{feff}public class Helper {\r\n public static Integer one() { return 1; } }";
const FAILS: &str = "@IsTest class BTest { @IsTest static void fails() { Assert.fail(); } }";

fn passed(files: &[(&str, &str)], named: &str) -> Vec<String> {
    let folder = folder(files);
    let build = Build::new(&Project::find(&[folder.path().join(named)]).unwrap(), None, None).unwrap();
    let all = verdicts(&build, &Options::default());
    assert!(all.values().all(|verdict| verdict.outcome == Outcome::Pass), "{all:?}");
    all.into_keys().collect()
}

#[test]
fn a_manifest_gives_the_packages_the_namespace_and_the_metadata() {
    let manifest = r#"{"packageDirectories": [{"path": "one"}, {"path": "./two/"}, {"path": "later"}], "namespace": "acme"}"#;
    let test = "@IsTest class ATest { @IsTest static void works() {
        acme__Boat__c boat = new Boat__c(acme__Length__c = acme.Helper.one(), Home__r = new Account(Name = 'Reef'));
        Assert.areEqual('Reef 0.5 Ahoy & welcome', boat.Home__r.Name + ' ' + boat.Length__c / 2 + ' ' + System.Label.Hello);
        Assert.areEqual('two', [SELECT Label FROM Tide__mdt].Label);
        Assert.areEqual(0, boat.Home__r.Boats__r.size());
        Assert.areEqual('later', [SELECT Label FROM PermissionSet WHERE Name = 'Crew'].Label);
    } }";
    let home = "<CustomField><type>Lookup</type><referenceTo>Account</referenceTo><relationshipName>Boats</relationshipName></CustomField>";
    let labels = "<CustomLabels><labels><fullName>Hello</fullName><value>Ahoy &amp; welcome</value></labels></CustomLabels>";
    let files = [
        ("sfdx-project.json", manifest),
        (".forceignore", "**/old/**\r\n"),
        ("one/classes/ATest.cls", test),
        ("one/classes/Helper.cls", "replaced"),
        ("one/Crew.permissionset-meta.xml", "<PermissionSet><label>earlier</label></PermissionSet>"),
        ("two/Crew.permissionset-meta.xml", "<PermissionSet><label>later</label></PermissionSet>"),
        ("one/old/BTest.cls", FAILS),
        ("outside/BTest.cls", FAILS),
        ("two/deep/Helper.cls", HELPER),
        ("one/customMetadata/Tide.Low.md-meta.xml", "<CustomMetadata><label>one</label></CustomMetadata>"),
        ("two/customMetadata/Tide.Low.md-meta.xml", "<CustomMetadata><label>two</label></CustomMetadata>"),
        (
            "two/objects/Boat__c/fields/Length__c.field-meta.xml",
            "<CustomField><type>Number</type></CustomField>",
        ),
        ("two/objects/Boat__c/fields/Home__c.field-meta.xml", home),
        ("two/labels/CustomLabels.labels-meta.xml", labels),
    ];
    assert_eq!(passed(&files, ""), ["ATest.works"]);
    assert_eq!(passed(&files, "one/classes/ATest.cls"), ["ATest.works"]);
}

#[test]
fn older_layouts_and_plain_files_need_no_manifest() {
    let older = [
        ("src/classes/ATest.cls", USES_HELPER),
        ("src/classes/Helper.cls", HELPER),
        ("backup/BTest.cls", FAILS),
    ];
    assert_eq!(passed(&older, ""), ["ATest.works"]);
    let plain = [("ATest.cls", USES_HELPER), ("Helper.cls", HELPER), ("BTest.cls", FAILS)];
    assert_eq!(passed(&plain, "ATest.cls"), ["ATest.works"]);
}

#[test]
fn a_value_set_says_what_a_stage_means() {
    let stages = "<StandardValueSet><standardValue><fullName>Signed</fullName><closed>true</closed><won>true</won>\
        <probability>100</probability><forecastCategory>Closed</forecastCategory></standardValue></StandardValueSet>";
    let test = "@IsTest class ATest { @IsTest static void works() {
        insert new Opportunity(Name = 'Hull', StageName = 'Signed', CloseDate = Date.today());
        Assert.areEqual(1, [SELECT COUNT() FROM Opportunity WHERE IsWon = true AND IsClosed = true AND Probability = 100]);
        Assert.areEqual('Signed', [SELECT ApiName FROM OpportunityStage].ApiName);
    } }";
    let files = [("ATest.cls", test), ("OpportunityStage.standardValueSet-meta.xml", stages)];
    assert_eq!(passed(&files, ""), ["ATest.works"]);
}

#[test]
fn a_sharing_rule_is_unsupported_only_where_it_could_decide() {
    let test = "@IsTest class ATest {
        static void read(Boolean owns) {
            User hand = new User(Profile = new Profile(Name = 'Standard User'));
            System.runAs(hand) {
                insert new Account(Name = 'Reef', OwnerId = owns ? hand.Id : '005000000000001');
                Assert.areEqual(1, [SELECT COUNT() FROM Account]);
            }
        }
        @IsTest static void own() { read(true); }
        @IsTest static void other() { read(false); }
    }";
    let folder = folder(&[
        ("ATest.cls", test),
        ("Account.object-meta.xml", "<CustomObject><sharingModel>Private</sharingModel></CustomObject>"),
        ("Account.sharingRules-meta.xml", "<SharingRules><sharingOwnerRules/></SharingRules>"),
    ]);
    let build = Build::new(&Project::find(&[folder.path().into()]).unwrap(), None, None).unwrap();
    let all = verdicts(&build, &Options::default());
    assert_eq!(all["ATest.own"].outcome, Outcome::Pass, "{all:?}");
    assert!(all["ATest.other"].message.ends_with("unsupported: the sharing rules of Account"), "{all:?}");
}

#[test]
fn a_bad_manifest_is_named() {
    let folder = folder(&[("sfdx-project.json", "{")]);
    assert!(
        Project::find(&[folder.path().into()]).unwrap_err().to_string().contains("sfdx-project.json: EOF")
    );
}

#[test]
fn an_auto_number_may_hold_the_date() {
    let number = "<CustomField><type>AutoNumber</type><displayFormat>{YYYY}/{YY}{MM}{DD}-{000}</displayFormat></CustomField>";
    let test = "@IsTest class ATest { @IsTest static void works() {
        Datetime earlier = Datetime.now();
        insert new Boat__c();
        Set<String> either = new Set<String>{ earlier.format('yyyy/yyMMdd-001'), Datetime.now().format('yyyy/yyMMdd-001') };
        Assert.isTrue(either.contains([SELECT Hull__c FROM Boat__c].Hull__c));
    } }";
    let files = [("ATest.cls", test), ("objects/Boat__c/fields/Hull__c.field-meta.xml", number)];
    assert_eq!(passed(&files, ""), ["ATest.works"]);
}

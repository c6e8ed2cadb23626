//! Apex's database in a debugger.

use serde_json::Value;

use crate::apex::texts;
use crate::support::Folder;

const STAMP: &str = "trigger Stamp on Account (before insert) {
    for (Account each : Trigger.new) {
        each.Name = each.Name.toUpperCase();
    }
}";

const SCRIPT: &str = "Account made = new Account(Name = 'Reef', Site = 'north');
insert made;
insert new Contact(LastName = 'Keel', AccountId = made.Id, Birthdate = Date.newInstance(1990, 2, 3));
update new Account(Id = made.Id, Site = 'south', AnnualRevenue = 2.5);
Map<Id, Account> known = new Map<Id, Account>([SELECT Name, Site FROM Account]);
Account acct = known.get(made.Id);
String text = 'SELECT Site FROM Account WHERE Id = :made.Id';
System.debug(Limits.getQueries());";

fn project() -> Folder {
    let folder = Folder::with("Stamp.trigger", STAMP);
    folder.write("go.apex", SCRIPT);
    folder
}

/// A folder with the script's recording and nothing else.
fn elsewhere(folder: &Folder, options: &[&str]) -> Folder {
    folder.ok(&[&["record", "go.apex", "-o", "go.wst"], options].concat());
    Folder::with("go.wst", std::fs::read(folder.path("go.wst")).unwrap())
}

/// What each `print` says, or its error.
fn printed(events: &[Value]) -> Vec<&str> {
    let said = events.iter().filter(|event| event["event"] == "value" || event["event"] == "error");
    said.map(|event| event["text"].as_str().unwrap_or("unknown")).collect()
}

fn position(location: &Value) -> String {
    format!("{}:{}", location["file"].as_str().unwrap_or_default(), location["line"])
}

fn stops(events: &[Value]) -> Vec<String> {
    events.iter().filter(|event| event["event"] == "stopped").map(position).collect()
}

#[test]
fn stepping_crosses_a_trigger_both_ways_and_undoes_its_insert() {
    let names = "print [SELECT Name FROM Account][0].Name";
    let commands = [
        "next",
        "step",
        "step",
        "finish",
        "next",
        names,
        "reverse-step",
        "print [SELECT COUNT() FROM Account]",
        "print each.Name",
        "reverse-finish",
        "reverse-next",
        "print [SELECT Name FROM Account]",
        "until 3",
        names,
    ];
    let events = project().debug(&["--json", "go.apex"], &commands).json();
    let wanted =
        "go.apex:1 go.apex:2 Stamp.trigger:2 Stamp.trigger:3 go.apex:2 go.apex:3 Stamp.trigger:2 go.apex:2";
    assert!(stops(&events).join(" ").starts_with(wanted), "{:?}", stops(&events));
    let values = printed(&events);
    assert_eq!([values[0], values[1], values[3], values[4]], ["\"REEF\"", "0", "[]", "\"REEF\""]);
}

#[test]
fn a_query_answers_alike_live_and_in_a_recording_on_its_own() {
    let cases = [
        ("[SELECT Site FROM Account WHERE Id = :made.Id].Site", "\"south\""),
        ("[SELECT AnnualRevenue FROM Account WHERE Id IN :known.keySet()][0].AnnualRevenue * 2", "5.00"),
        (
            "[SELECT COUNT() FROM Contact WHERE AccountId IN :known.values() AND CreatedDate >= YESTERDAY] == 1",
            "true",
        ),
        (
            "[SELECT Birthdate FROM Contact WHERE Account.Name IN :new List<String>{ 'x', acct.Name }].Birthdate",
            "1990-02-03",
        ),
        (
            "[SELECT (SELECT LastName FROM Contacts) FROM Account WHERE Id IN :[SELECT Id FROM Account]].Contacts[0].LastName",
            "\"Keel\"",
        ),
        ("[SELECT Site, COUNT(Id) n FROM Account GROUP BY Site]", "[AggregateResult{Site: \"south\", n: 1}]"),
        (
            "[SELECT Profile.Name FROM User WHERE Id = :UserInfo.getUserId()].Profile.Name",
            "\"System Administrator\"",
        ),
        ("[FIND 'ree*' RETURNING Contact, Account(Name)][1][0].Name", "\"REEF\""),
        ("Database.query(text).size()", "1"),
        ("[SELECT Name FROM Lead].Name", "a field can be read from one row, and the query has 0"),
        ("[SELECT Name, Name FROM Lead]", "System.QueryException: duplicate field selected: Name"),
        ("[SELECT Id FROM Lead WHERE Name = :nobody]", "no variable named `nobody` is visible here"),
        ("Limits.queries", "1"),
    ];
    let prints = cases.map(|(query, _)| format!("print {query}"));
    let commands: Vec<&str> =
        ["until go.apex:8"].into_iter().chain(prints.iter().map(String::as_str)).collect();
    let folder = project();
    for (folder, run) in [
        (&folder, &["go.apex"][..]),
        (&folder, &["go.apex", "--no-record"]),
        (&elsewhere(&folder, &[]), &["go.wst"]),
    ] {
        let events = folder.debug(&[&["--json"], run].concat(), &commands).json();
        assert_eq!(printed(&events), cases.map(|(_, answer)| answer), "{run:?}");
    }
}

#[test]
fn a_query_with_a_call_counts_for_nothing_live_and_works_in_the_past() {
    let query = "print [SELECT COUNT() FROM Account WHERE Name = :acct.Name.trim()]";
    let events = project()
        .debug(&["--json", "go.apex"], &["until 8", query, "print Limits.queries", "reverse-next", query])
        .json();
    assert_eq!(printed(&events), ["1", "1", "1"]);
}

#[test]
fn a_recording_keeps_the_schema_and_the_first_rows() {
    let folder = Folder::with("go.apex", "Integer idle = 0;\ninsert new Boat__c(Length__c = 4);\nidle++;");
    let field = |name: &str, more: &str| {
        let text = format!("<CustomField><type>Number</type>{more}</CustomField>");
        folder.write(&format!("objects/Boat__c/fields/{name}.field-meta.xml"), text);
    };
    field("Length__c", "");
    field("Twice__c", "<formula>Length__c * 2</formula>");
    folder.write("Boat__c.csv", "Length__c\n3\n");
    folder.write("staticresources/Map.resource", "secret");
    folder.write(
        "staticresources/Map.resource-meta.xml",
        "<StaticResource><contentType>text/plain</contentType></StaticResource>",
    );
    // A script brings only the files beside it, unless it is in a project.
    folder.write("sfdx-project.json", r#"{"packageDirectories": [{"path": "."}]}"#);
    let sum = "[SELECT SUM(Twice__c) all2 FROM Boat__c][0].all2";
    let commands = [&format!("display {sum}"), "until 3", "print [SELECT Body FROM StaticResource].Body"];
    let events =
        elsewhere(&folder, &["--data", "Boat__c.csv"]).debug(&["--json", "go.wst"], &commands).json();
    assert_eq!(texts(&events, "display", "text"), ["6", "14"], "{events:?}");
    assert_eq!(printed(&events), ["Body comes from the project's files, which a recording does not hold"]);
}

#[test]
fn a_typed_query_is_checked_only_if_it_names_a_mode() {
    let script = "insert new Lead(LastName = 'Keel', Company = 'Reef');
System.runAs(new User(Profile = new Profile(Name = 'Standard Platform User'))) {
    Integer inside = 1;
    inside++;
}";
    let commands =
        ["until 4", "print [SELECT COUNT() FROM Lead]", "print [SELECT COUNT() FROM Lead WITH USER_MODE]"];
    let events =
        elsewhere(&Folder::with("go.apex", script), &[]).debug(&["--json", "go.wst"], &commands).json();
    assert_eq!(printed(&events), ["1", "System.QueryException: sObject type 'Lead' is not supported."]);
}

#[test]
fn why_and_history_follow_a_field_through_the_database() {
    let folder = elsewhere(&project(), &[]);
    let paths = [
        "acct.Name",
        "acct.Site",
        "made.Name",
        "made.Id",
        "Limits.queries",
        "[SELECT Name FROM Account].Name",
    ];
    let whys = paths.map(|path| format!("why {path}"));
    let mut commands: Vec<&str> = whys.iter().flat_map(|why| ["until go.apex:8", why]).collect();
    commands.extend([
        "until go.apex:8",
        "history acct.Name",
        "history acct.Site",
        "history Limits.dmlStatements",
    ]);
    let events = folder.debug(&["--json", "go.wst"], &commands).json();
    let landed: Vec<String> = stops(&events).into_iter().skip(2).step_by(2).collect();
    assert_eq!(
        landed,
        ["Stamp.trigger:3", "go.apex:4", "go.apex:1", "go.apex:2", "go.apex:5", "Stamp.trigger:3"]
    );
    let held = |held: &Value| format!("{} {}", position(held), held["value"].as_str().unwrap_or_default());
    let histories = events.iter().filter(|event| event["event"] == "history");
    let histories: Vec<Vec<String>> =
        histories.map(|event| event["values"].as_array().unwrap().iter().map(held).collect()).collect();
    assert_eq!(histories[0], ["go.apex:1 \"Reef\"", "Stamp.trigger:3 \"REEF\"", "go.apex:5 \"REEF\""]);
    assert_eq!(histories[1], ["go.apex:1 \"north\"", "go.apex:4 \"south\"", "go.apex:5 \"south\""]);
    assert!(
        histories[2].ends_with(&["go.apex:2 1", "go.apex:3 2", "go.apex:4 3"].map(String::from)),
        "{histories:?}"
    );
}

#[test]
fn only_the_counters_that_count_are_drawn_by_default() {
    let folder = Folder::with(
        "go.apex",
        "for (Integer i = 0; i < 3; i++) {\n    Integer rows = [SELECT COUNT() FROM Account];\n}",
    );
    let drawn = folder.ok(&["show", "go.apex"]).out;
    assert!(
        drawn.contains("Limits.queries") && !drawn.contains("dmlStatements") && !drawn.contains("Store"),
        "{drawn}"
    );
}

#[test]
fn a_search_outside_a_test_reads_the_records() {
    let searches = [
        ("{reef}", "Coral Reef,Bay"),
        ("{reef} IN NAME FIELDS", "Coral Reef"),
        ("{ree}", ""),
        ("{c?ral re*}", "Coral Reef"),
        ("{\"reef coral\"}", ""),
        ("{(gulf OR reef) AND NOT coral}", "Bay,Gulf"),
        ("{4155550100} IN PHONE FIELDS", "Gulf"),
        ("{555\\\\-0100}", "Gulf"),
    ];
    let mut script = String::from(
        "insert new List<Account>{ new Account(Name = 'Coral Reef'), new Account(Name = 'Bay', Description = 'Near a reef.'),
            new Account(Name = 'Gulf', Phone = '(415) 555-0100'), new Account(Name = 'Gone reef') };
        delete [SELECT Id FROM Account WHERE Name LIKE 'Gone%'];",
    );
    for (search, _) in searches {
        script += &format!(
            "{{ List<String> names = new List<String>();
            for (SObject found : Search.query('FIND {search} RETURNING Account(Name)')[0]) names.add((String) found.get('Name'));
            System.debug(String.join(names, ',')); }}"
        );
    }
    let printed = Folder::with("go.apex", script).ok(&["run", "go.apex"]).out;
    assert_eq!(Vec::from_iter(printed.lines()), searches.map(|(_, names)| names));
}

#[test]
fn a_kept_test_answers_for_its_running_user() {
    let test = "@IsTest class T { @IsTest static void fails() {
        Account site = new Account(Name = 'Reef');
        insert site;
        Test.setFixedSearchResults(new List<Id>{ site.Id });
        Id profile = [SELECT Id FROM Profile WHERE Name = 'Minimum Access - Salesforce'].Id;
        System.runAs(new User(LastName = 'Lee', Alias = 'lee', Username = 'l@a.com', Email = 'l@a.com', ProfileId = profile)) {
            Assert.fail();
        }
    } }";
    let folder = Folder::with("T.cls", test);
    folder.run(&["test", "--record-failures", "kept"]);
    let commands = [
        "print [SELECT Alias FROM User WHERE Id = :UserInfo.getUserId()].Alias",
        "print [SELECT COUNT() FROM Account]",
        "print [SELECT COUNT() FROM Account WITH USER_MODE]",
        "print [FIND 'other' RETURNING Account(Name)][0][0].Name",
    ];
    let events = folder.debug(&["--json", "kept/T.fails.wst"], &commands).json();
    assert_eq!(
        printed(&events),
        ["\"lee\"", "1", "System.QueryException: sObject type 'Account' is not supported.", "\"Reef\""]
    );
}

#[test]
fn a_scripts_jobs_and_subscribers_get_fresh_statics() {
    let job = "public class Tally implements Queueable {
        public static Integer count = 0;
        public void execute(QueueableContext context) { System.debug(++count); }
    }";
    let folder = Folder::with("Tally.cls", job);
    folder.write("Ping__e.object-meta.xml", "<CustomObject/>");
    folder.write(
        "Pinged.trigger",
        "trigger Pinged on Ping__e (after insert) { System.debug(Tally.count += 5); }",
    );
    folder.write("go.apex", "Tally.count = 70; System.enqueueJob(new Tally()); System.enqueueJob(new Tally()); EventBus.publish(new Ping__e());");
    assert_eq!(folder.ok(&["run", "go.apex"]).out, "5\n1\n1\n");
}

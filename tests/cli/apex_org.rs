//! What an Apex project takes from its org: records, descriptions of objects, and managed packages.

use serde_json::json;

use crate::support::Folder;

#[test]
fn records_come_from_files_and_go_back_to_one() {
    let tree = json!({"records": [{
        "attributes": {"type": "Account", "referenceId": "Reef"}, "Name": "Reef", "AnnualRevenue": 2.5,
        "Contacts": {"records": [{"attributes": {"type": "Contact"}, "LastName": "Keel", "Birthdate": "1990-02-03"}]},
    }]});
    let described = json!({"result": {"name": "Quote", "keyPrefix": "0Q0", "fields": [
        {"name": "Id", "type": "id"},
        {"name": "Lines", "type": "int", "createable": true, "nillable": true},
        {"name": "AccountId", "type": "reference", "createable": true, "referenceTo": ["Account"], "relationshipName": "Account"},
    ]}});
    let folder = Folder::with("tree.json", tree.to_string());
    folder.write("org/Quote.json", described.to_string());
    folder.write("Quote.csv", "\u{feff}Lines,AccountId\r\n3,@Reef\r\n");
    folder
        .write("add.apex", "insert new Contact(LastName = 'Mast', AccountId = [SELECT Id FROM Account].Id);");
    let show = "for (Contact c : [SELECT Name, Birthdate, Account.AnnualRevenue FROM Contact]) System.debug(c.Name + c.Birthdate?.day() + c.Account.AnnualRevenue);
        Quote only = [SELECT Lines, Account.Name FROM Quote]; System.debug(only.Lines + only.Account.Name);";
    folder.write("show.apex", show);
    let run =
        |arguments: &str| folder.run(&format!("run --schema org {arguments}").split(' ').collect::<Vec<_>>());
    assert_eq!(run("add.apex --data tree.json --data Quote.csv --save-data saved.json").err, "");
    assert_eq!(run("show.apex --data saved.json").out, "Keel32.5\nMastnull2.5\n3Reef\n");
    assert!(
        run("show.apex --data Quote.csv")
            .err
            .contains("Quote.AccountId names @Reef, which no --data file has")
    );
}

const SHOW: &str = "for (Contact c : [SELECT LastName, DoNotCall, Owner.Alias, Account.Name, Account.BillingCity FROM Contact ORDER BY LastName]) {
    System.debug(String.join(new List<Object>{ c.LastName, c.DoNotCall, c.Owner.Alias, c.Account.Name, c.Account.BillingCity }, ' '));
}";

fn shown(files: &[(&str, &str)], data: &str) -> String {
    let folder = Folder::with("show.apex", SHOW);
    for (name, text) in files {
        folder.write(name, text);
    }
    let ran = folder.run(&["run", "show.apex", "--data", data]);
    ran.out + &ran.err
}

#[test]
fn every_form_that_sf_data_writes_gives_the_same_records() {
    let account = r#"{"records": [{"attributes": {"type": "Account", "referenceId": "AccountRef1"}, "Name": "Reef", "BillingAddress": {"city": "Oslo", "state": null}}]}"#;
    let contact = r#"{"records": [{"attributes": {"type": "Contact", "referenceId": "ContactRef1"}, "LastName": "Keel", "DoNotCall": true, "AccountId": "@AccountRef1"}]}"#;
    let plan = r#"[{"sobject": "Contact", "files": ["Contact.json"]}, {"sobject": "Account", "saveRefs": true, "files": [{"file": "Account.json"}]}]"#;
    let planned =
        [("d/Account.json", account), ("d/Contact.json", contact), ("d/Account-Contact-plan.json", plan)];
    let bulk = [
        (
            "d/out.csv",
            "\"Id\"|\"Name\"|\"BillingCity\"|\"AnnualRevenue\"\r\n\"0015g00000AbCdEAAV\"|\"Reef\"|\"Oslo\"|\"3.5E8\"\r\n",
        ),
        (
            "d/export-contacts.json",
            r#"[{"LastName": "Keel", "DoNotCall": "true", "AccountId": "0015g00000AbCdE", "OwnerId": "0055g00000AbCdEAAV", "Email": ""}]"#,
        ),
    ];
    let by_name = [
        ("d/Accounts.csv", "sep=;\nName;BillingCity\nReef; Oslo\n;\n \n"),
        ("d/Contact.csv", "LastName,DoNotCall,Account.Name,Owner.Name\nKeel,TRUE,Reef,Ann Lee\n"),
    ];
    let flattened = r#"Name,BillingAddress,Contacts.totalSize,Contacts.records.0.LastName,Contacts.records.0.DoNotCall,Contacts.totalSize,Contacts.records.1.LastName
Reef,"{""city"":""Oslo""}",1,Keel,true,1,"#;
    let queried = r#"{"status": 0, "result": {"totalSize": 1, "records": [{"attributes": {"type": "Account", "url": "/x"}, "Name": "Reef", "BillingCity": "Oslo", "Parent": null,
        "Contacts": {"done": true, "records": [{"attributes": {"type": "Contact"}, "LastName": "Keel", "DoNotCall": true}]}}]}}"#;
    let forms = [
        (&planned[..], "d/Account-Contact-plan.json"),
        (&planned, "d"),
        (&bulk, "d"),
        (&by_name, "d"),
        (&[("Account.csv", flattened)], "Account.csv"),
        (&[("q.json", queried)], "q.json"),
    ];
    for (files, data) in forms {
        assert_eq!(shown(files, data), "Keel true tuser Reef Oslo\n", "{files:?}");
    }
}

#[test]
fn a_value_that_could_be_misread_is_refused_with_its_line() {
    let cases = [
        (
            "LastName,Birthdate\nA,\nB,01/02/2024",
            "line 3: Birthdate is `01/02/2024`, and must be a date such as 2024-12-31",
        ),
        ("LastName,DoNotCall\nA,ja", "line 2: DoNotCall is `ja`, and must be true or false"),
        (
            "LastName,Account.Name\nA,Reef",
            "line 2: Contact.AccountId needs one record whose Name is `Reef`, and the --data files have 0",
        ),
        ("LastName,AccountId\nA,7", "line 2: Contact.AccountId is `7`, which is no Id"),
        ("LastName,Title\nA,B,C", "line 2 does not have one value for each field that the first line names"),
        ("", "it is empty"),
        ("LastName,Hat__c\nA,7", "line 2: Contact has no field Hat__c"),
    ];
    for (text, wanted) in cases {
        let said = shown(&[("Contact.csv", text)], "Contact.csv");
        assert!(said.contains(&format!("cannot read Contact.csv: {wanted}")), "{said}");
    }
}

#[test]
fn saved_records_read_back_from_every_form() {
    let script = "Account site = new Account(Name = '=1+1', BillingCity = '\\'+x');
        insert site;
        insert new Contact(LastName = 'Keel, \"K\"', AccountId = site.Id, DoNotCall = true);
        insert new Attachment(Name = 'a', ParentId = site.Id, Body = EncodingUtil.convertFromHex('00ff'));";
    let folder = Folder::with("make.apex", script);
    folder.write(
        "show.apex",
        format!("{SHOW} System.debug(EncodingUtil.convertToHex([SELECT Body FROM Attachment].Body));"),
    );
    let files =
        ["tree.json", "org/plan.json", "sheets/Account.csv", "sheets/Contact.csv", "sheets/Attachment.csv"];
    folder.ok(&[&["run", "make.apex"][..], &files.map(|file| ["--save-data", file]).concat()].concat());
    assert!(folder.read("sheets/Account.csv").contains(",'=1+1"));
    let plan: serde_json::Value = serde_json::from_str(&folder.read("org/plan.json")).unwrap();
    assert_eq!(plan[0], json!({"sobject": "Account", "files": ["plan-Account.json"]}));
    for data in ["tree.json", "org/plan.json", "sheets"] {
        assert_eq!(
            folder.ok(&["run", "show.apex", "--data", data]).out,
            "Keel, \"K\" true tuser =1+1 '+x\n00ff\n",
            "{data}"
        );
    }
}

#[test]
fn a_file_can_move_the_fiscal_year() {
    let script = "insert new Opportunity(Name = 'a', StageName = 'Prospecting', CloseDate = Date.newInstance(2024, 2, 29));
        System.debug([SELECT FISCAL_YEAR(CloseDate) y, FISCAL_QUARTER(CloseDate) q FROM Opportunity GROUP BY FISCAL_YEAR(CloseDate), FISCAL_QUARTER(CloseDate)]);";
    let folder = Folder::with("go.apex", script);
    for (month, wanted) in [(2, "y=2025, q=1"), (7, "y=2024, q=3")] {
        folder.write("Organization.csv", format!("FiscalYearStartMonth\n{month}\n"));
        assert_eq!(
            folder.ok(&["run", "go.apex", "--data", "Organization.csv"]).out,
            format!("(AggregateResult:{{{wanted}}})\n")
        );
    }
}

#[test]
fn a_described_object_keeps_its_labels_and_has_ids_of_its_own() {
    let stage = json!({"name": "Stage__c", "type": "picklist", "createable": true, "nillable": true,
        "picklistValues": [{"value": "n", "label": "New", "defaultValue": true}]});
    let described = json!({"result": {"name": "Dock__c", "keyPrefix": "a00", "fields": [{"name": "Id", "type": "id"}, stage]}});
    let folder = Folder::with("org/Dock__c.json", described.to_string());
    folder.write("Boat__c.object", "<CustomObject/>");
    let script = "List<SObject> made = new List<SObject>{ new Boat__c(), new Dock__c() }; insert made;
        System.debug(made[0].Id.getSObjectType() + ' ' + made[1].Id.getSObjectType() + ' ' + [SELECT toLabel(Stage__c) FROM Dock__c].Stage__c);";
    folder.write("go.apex", script);
    assert_eq!(folder.ok(&["run", "go.apex", "--schema", "org"]).out, "Boat__c Dock__c New\n");
    folder.write("org/Typo.json", r#"{"status": 1, "name": "NOT_FOUND", "message": "No such resource"}"#);
    assert!(folder.run(&["run", "go.apex", "--schema", "org"]).err.contains("but says: No such resource"));
}

const USES_PACKAGE: &str = "@IsTest class QuoteTest {
    @IsTest static void prices() {
        insert new acme__Rate__c(acme__Amount__c = 3);
        acme.Pricing.Offer offer = acme.Pricing.best();
        Assert.areEqual('3 Hi', offer.amount + ' ' + Label.acme.Hello);
        Assert.areEqual('acme.Pricing', Type.forName('acme', 'Pricing').getName());
        Assert.areEqual(0, [SELECT Id, acme__Tier__c, (SELECT Hat__c FROM Contacts) FROM Account WHERE acme__Tier__c = 1].size());
    }
    static void other() {
        acme.Pricing.worst(new Account(acme__Tier__c = 1));
    }
}";

#[test]
fn check_says_how_to_declare_what_is_missing_and_stubs_stand_in_for_it() {
    let folder = Folder::with("app/QuoteTest.cls", USES_PACKAGE);
    folder.write("sfdx-project.json", r#"{"packageDirectories": [{"path": "app"}]}"#);
    let said = folder.ok(&["check", "."]).err;
    let remedies = [
        "stubs/acme/objects/acme__Rate__c/acme__Rate__c.object-meta.xml",
        "stubs/acme/Pricing.cls",
        "the label acme__Hello",
        "stubs/acme/objects/Account/fields/acme__Tier__c.field-meta.xml",
        "add objects/Contact/fields/Hat__c.field-meta.xml",
        "also at app/QuoteTest.cls:10",
    ];
    for remedy in remedies {
        assert!(said.contains(remedy), "{remedy}\n{said}");
    }
    assert_eq!(said.matches("unsupported: the field Account.acme__Tier__c").count(), 1, "{said}");

    let number = "<CustomField><type>Number</type></CustomField>";
    let files = [
        (
            "stubs/acme/Pricing.cls",
            "global class Pricing { global class Offer { global Decimal amount = Rates.least(); } global static Offer best() { return new Offer(); } }",
        ),
        (
            "stubs/acme/classes/Rates.cls",
            "public class Rates { public static Decimal least() { return [SELECT acme__Amount__c FROM acme__Rate__c].acme__Amount__c; } }",
        ),
        ("stubs/acme/objects/acme__Rate__c/fields/acme__Amount__c.field-meta.xml", number),
        ("stubs/acme/objects/Account/fields/acme__Tier__c.field-meta.xml", number),
        (
            "stubs/acme/CustomLabels.labels-meta.xml",
            "<CustomLabels><labels><fullName>acme__Hello</fullName><value>Hi</value></labels></CustomLabels>",
        ),
        ("app/objects/Contact/fields/Hat__c.field-meta.xml", number),
    ];
    for (name, text) in files {
        folder.write(name, text);
    }
    let said = folder.ok(&["check", "."]).err;
    assert!(said.matches("unsupported").count() == 1 && said.contains("add it to its stub"), "{said}");
    // No line of the project's own is left to cover.
    let report = folder.ok(&["test", "--coverage"]).out;
    assert!(report.contains("1 passed") && !report.contains('%') && !report.contains("Pricing"), "{report}");
    std::fs::rename(folder.path("stubs"), folder.path("packages")).unwrap();
    assert_eq!(folder.run(&["test"]).status, 1);
    assert_eq!(folder.run(&["test", "--stubs", "packages"]).status, 0);
}

//! Records that an org starts with.

use wavestep_apex_project::{Build, Options, Outcome, Project};
use wavestep_engine::Launch;

use crate::support::{folder, verdicts};

/// Runs the statements as a test, with the records of the files under `data`. It must pass if they can be read.
fn run(files: &[(&str, &str)], statements: &str) -> Result<(), String> {
    let test = format!("@IsTest class T {{ @IsTest static void works() {{ {statements} }} }}");
    let folder = folder(&[files, &[("T.cls", &test)]].concat());
    let flags = [("data".into(), vec![folder.path().join("data").display().to_string()])].into();
    let project = Project::find(&[folder.path().into()]).unwrap();
    let project = project.with_flags(&Launch { flags, ..Launch::default() }).unwrap();
    let build = Build::new(&project, None, None).map_err(|error| error.to_string())?;
    let verdict = &verdicts(&build, &Options::default())["T.works"];
    assert_eq!(verdict.outcome, Outcome::Pass, "{verdict:?}");
    Ok(())
}

#[test]
fn a_last_line_of_totals_is_refused() {
    let sheet = |rest| format!("Name,AnnualRevenue,NumberOfEmployees\r\nReef,0.1,1\r\nCove,0.2,2\r\n{rest}");
    for (rest, line) in [("Total,0.3,3", 4), ("\r\n\r\nGRAND TOTAL:,0.15,3\r\n,,\r\n", 6), (",0.3,", 4)] {
        let said = run(&[("data/Account.csv", &sheet(rest))], "").unwrap_err();
        assert!(said.contains(&format!("line {line} is the total of the lines above it")), "{said}");
    }
    for rest in ["Total,9,9", "Bay,0.3,3", "Total,0.3,3\nBay,,"] {
        let all_there =
            format!("Assert.areEqual({}, [SELECT COUNT() FROM Account]);", 2 + rest.lines().count());
        assert_eq!(run(&[("data/Account.csv", &sheet(rest))], &all_there), Ok(()));
    }
}

const CREW: [(&str, &str); 2] =
    [("data/Account.csv", "Name\nReef\nCove"), ("data/Contact.csv", "LastName,Account.Name\nKeel,Reef")];

#[test]
fn children_follow_their_parent_though_nothing_has_read_them() {
    let deletes = "delete [SELECT Id FROM Account]; Assert.areEqual(0, [SELECT COUNT() FROM Contact]);";
    let merges = "List<Account> both = [SELECT Id FROM Account ORDER BY Name]; merge both[0] both[1];
        Assert.areEqual('Cove', [SELECT Account.Name FROM Contact].Account.Name);";
    assert_eq!([run(&CREW, deletes), run(&CREW, merges)], [Ok(()), Ok(())]);
}

#[test]
fn whoever_first_reads_a_record_does_not_become_its_owner() {
    let statements = "Id administrator = UserInfo.getUserId();
        System.runAs(new User(Profile = new Profile(Name = 'Standard User'))) {
            Assert.areEqual(administrator, [SELECT OwnerId FROM Contact].OwnerId);
        }";
    assert_eq!(run(&CREW, statements), Ok(()));
}

/// A fleet counts its boats, through this filter.
fn run_on_fleet(filter: &str, statements: &str) -> Result<(), String> {
    let count = format!(
        "<CustomField><type>Summary</type><summaryOperation>count</summaryOperation>\
         <summaryForeignKey>Boat__c.Fleet__c</summaryForeignKey>{filter}</CustomField>"
    );
    let master = "<CustomField><type>MasterDetail</type><referenceTo>Fleet__c</referenceTo></CustomField>";
    let files = [
        ("objects/Fleet__c/fields/Size__c.field-meta.xml", &*count),
        ("objects/Boat__c/fields/Fleet__c.field-meta.xml", master),
        ("data/Fleet__c.csv", "Name\nNorth"),
        ("data/Boat__c.csv", "Name,Fleet__r.Name\n2024,North\n2025,North"),
    ];
    run(&files, statements)
}

#[test]
fn a_rollback_restores_a_roll_up_that_nothing_had_read() {
    let statements = "Savepoint start = Database.setSavepoint();
        delete [SELECT Id FROM Boat__c];
        Database.rollback(start);
        Assert.areEqual(2, [SELECT Size__c FROM Fleet__c].Size__c);";
    assert_eq!(run_on_fleet("", statements), Ok(()));
}

#[test]
fn an_opportunity_follows_the_fiscal_year() {
    let statements = "insert new Opportunity(Name = 'a', StageName = 'Prospecting', CloseDate = Date.newInstance(2024, 2, 29));
        Assert.areEqual(1, [SELECT COUNT() FROM Opportunity WHERE FiscalYear = 2025 AND FiscalQuarter = 1]);";
    assert_eq!(run(&[("data/Organization.csv", "FiscalYearStartMonth\n2")], statements), Ok(()));
}

#[test]
fn a_roll_up_filters_on_text_that_looks_like_another_type() {
    let filter = "<summaryFilterItems><field>Boat__c.Name</field><operation>equals</operation>\
        <value>2024, True, Infinity</value></summaryFilterItems>";
    let statements = "insert new Boat__c(Name = 'True', Fleet__c = [SELECT Id FROM Fleet__c].Id);
        Assert.areEqual(2, [SELECT Size__c FROM Fleet__c].Size__c);";
    assert_eq!(run_on_fleet(filter, statements), Ok(()));
}

//! What passes from `@TestSetup` to a test, and the limits that end one.

use wavestep_apex_project::{Options, Outcome};

use crate::support::{build, verdicts};

const SHARING_SETUP: &str = "@IsTest class T {
    static Integer starts = 0;
    static { starts++; }
    @TestSetup static void fill() {
        System.debug('setup');
        starts = 9;
        insert new Contact(LastName = 'Keel', AccountId = Database.insert(new Account(Name = 'Reef')).getId());
    }
    static void spoil() {
        Assert.areEqual('1 0', starts + ' ' + Limits.getDmlStatements());
        Account only = [SELECT Name, (SELECT Id FROM Contacts) FROM Account];
        Assert.areEqual('Reef 1', only.Name + ' ' + only.Contacts.size());
        System.debug(Database.insert(new Contact(LastName = 'Mast', AccountId = only.Id)).getId());
        update new Account(Id = only.Id, Name = 'Spoiled');
    }
    @IsTest static void a() { spoil(); }
    @IsTest static void b() { spoil(); Assert.fail(); }
    @IsTest static void c() { spoil(); }
}";

#[test]
fn setup_runs_once_and_each_test_starts_from_its_rows() {
    let other = "@IsTest class U {
        @TestSetup static void fill() { insert new Lead(LastName = 'a', Company = 'b'); }
        @IsTest static void d() { Assert.areEqual(1, [SELECT COUNT() FROM Lead] + [SELECT COUNT() FROM Account]); }
    }";
    let build = build(&[("T.cls", SHARING_SETUP), ("U.cls", other)]);
    let all = verdicts(&build, &Options { jobs: Some(1), collects_always: true, ..Options::default() });
    let outcomes: Vec<_> = all.values().map(|verdict| verdict.outcome).collect();
    assert_eq!(outcomes, [Outcome::Pass, Outcome::Fail, Outcome::Pass, Outcome::Pass], "{all:?}");
    assert_eq!(all["T.a"].output, format!("setup\n{}", all["T.b"].output));
    assert_eq!(all["T.b"].output, all["T.c"].output);
}

#[test]
fn each_limit_ends_a_test() {
    let cases = [
        ("insert new Account(Name = 'a');", "DML statements: 151"),
        ("Search.query('FIND {ab} RETURNING Account');", "SOSL queries: 21"),
        ("later();", "future calls: 51"),
        ("System.enqueueJob(new T());", "queueable jobs added to the queue: 51"),
        (
            "Test.startTest(); System.enqueueJob(new T()); Test.stopTest();",
            "queueable jobs added to the queue: 2",
        ),
        ("EventBus.publish(new Ping__e());", "publish immediate DML statements: 151"),
        (
            "Test.setMock(HttpCalloutMock.class, new T()); new Http().send(new HttpRequest());",
            "callouts: 101",
        ),
        (
            "Messaging.sendEmail(new List<Messaging.Email>{ new Messaging.SingleEmailMessage() }, false);",
            "Email Invocations: 11",
        ),
    ];
    let test = |(index, (work, _))| format!("@IsTest static void t{index}() {{ while (true) {{ {work} }} }}");
    let class = format!(
        "@IsTest class T implements Queueable, HttpCalloutMock {{
            public void execute(QueueableContext c) {{ while (true) System.enqueueJob(this); }}
            public HttpResponse respond(HttpRequest r) {{ return new HttpResponse(); }}
            @Future static void later() {{}}
            {}
        }}",
        cases.into_iter().enumerate().map(test).collect::<String>()
    );
    let build = build(&[("T.cls", &class), ("objects/Ping__e/Ping__e.object-meta.xml", "<CustomObject/>")]);
    let said: Vec<_> =
        verdicts(&build, &Options::default()).into_values().map(|verdict| verdict.message).collect();
    assert_eq!(said, cases.map(|(_, limit)| format!("System.LimitException: Too many {limit}")));
}

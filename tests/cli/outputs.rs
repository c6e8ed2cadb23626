//! No command replaces a file that it should not, and no summary holds what only the recording may.

use std::process::Stdio;

use wavestep_testkit::need;

use crate::support::{Folder, Ran, Started, wait_until};

const TEST_CLASS: &str = "@IsTest class T { @IsTest static void adds() { Assert.areEqual(2, 1 + 1); } }";
const SECRET: &str = "string password = input()\nnumber i = 0\nwhile (i < 5) { i = i + 1 }";

fn project() -> Folder {
    let folder = Folder::with("sfdx-project.json", r#"{"packageDirectories":[{"path":"app"}]}"#);
    folder.write("app/classes/T.cls", TEST_CLASS);
    folder.write("app/classes/T.cls-meta.xml", "<ApexClass/>");
    folder.write("s.apex", "insert new Account(Name = 'New');");
    folder.write("data/Account.csv", "Name\nOld\n");
    folder.write("sec.rules", SECRET);
    folder.write("in.csv", "hunter2\n");
    folder.write("pom.xml", "<project/>");
    folder
}

#[track_caller]
fn assert_kept(folder: &Folder, file: &str, command: &mut std::process::Command) {
    let before = std::fs::read(folder.path(file)).unwrap();
    let ran = Ran::of(command);
    assert!(ran.status != 0 && ran.err.contains("cannot write"), "{command:?}\n{ran:?}");
    assert_eq!(std::fs::read(folder.path(file)).unwrap(), before, "{command:?}");
}

#[test]
fn no_output_replaces_an_input_or_a_projects_file() {
    let folder = project();
    folder.ok(&["record", "sec.rules", "--stdin", "in.csv", "-o", "sec.wst"]);
    folder.write("events.wst", "{}\n");
    std::fs::hard_link(folder.path("in.csv"), folder.path("twin.csv")).unwrap();
    let cases = [
        ("app/classes/T.cls", "test --junit app/classes/T.cls"),
        ("app/classes/T.cls", "test --coverage=app/classes/T.cls"),
        ("app/classes/T.cls-meta.xml", "test --junit app/classes/T.cls-meta.xml"),
        ("data/Account.csv", "test --data data --junit data/Account.csv"),
        ("s.apex", "run s.apex --save-data s.apex"),
        ("sfdx-project.json", "run s.apex --save-data sfdx-project.json"),
        ("data/Account.csv", "record s.apex --data data -o data/Account.csv"),
        ("in.csv", "record sec.rules --stdin in.csv -o in.csv"),
        ("in.csv", "export sec.rules --stdin in.csv -o twin.csv"),
        ("in.csv", "export sec.rules -o in.csv -- --from=in.csv"),
        ("sec.wst", "export sec.wst -o ./sec.wst"),
        ("sec.rules", "report sec.wst --lcov sec.rules"),
        ("pom.xml", "report sec.wst --profile pom.xml"),
        ("events.wst", "import events.wst"),
    ];
    for (file, command) in cases {
        assert_kept(&folder, file, &mut folder.command(&command.split(' ').collect::<Vec<_>>()));
    }
    let input = std::fs::File::open(folder.path("in.csv")).unwrap();
    assert_kept(&folder, "in.csv", folder.command(&["record", "sec.rules", "-o", "in.csv"]).stdin(input));
    let save = ["debug", "sec.rules", "--stdin", "in.csv", "--batch", "-x", "save in.csv"];
    assert_kept(&folder, "in.csv", &mut folder.command(&save));
    assert_eq!(folder.run(&["record", "sec.rules", "-o", "a.csv", "-o", "./a.csv"]).status, 2);

    folder.ok(&["run", "s.apex", "--data", "data", "--save-data", "data/Account.csv"]);
    assert!(["Old", "New"].iter().all(|name| folder.read("data/Account.csv").contains(name)));
}

#[test]
fn a_file_that_nobody_named_is_replaced_only_if_wavestep_wrote_it() {
    let folder = project();
    let cases = [
        ("sec.wst", "record sec.rules --stdin in.csv"),
        ("lcov.info", "test --coverage"),
        ("plan-Account.json", "run s.apex --save-data plan.json"),
    ];
    for (file, command) in cases {
        let arguments: Vec<&str> = command.split(' ').collect();
        folder.write(file, "SF:app.js\n");
        assert_kept(&folder, file, &mut folder.command(&arguments));
        std::fs::remove_file(folder.path(file)).unwrap();
        folder.ok(&arguments);
        folder.ok(&arguments);
    }

    folder.write("sec.partial.wst", "from a run that was killed");
    folder.ok(&["record", "sec.rules", "--stdin", "in.csv"]);
    assert_eq!(folder.read("sec.partial.wst"), "from a run that was killed");

    folder.ok(&["export", "sec.wst", "-o", "run.vcd", "--signals", "i"]);
    folder.ok(&["export", "sec.wst", "-o", "run.vcd"]);
    assert!(folder.read("run.gtkw").contains("password"), "its own file follows the export");
    let edited = folder.read("run.gtkw") + "@22\n";
    folder.write("run.gtkw", &edited);
    assert!(folder.ok(&["export", "sec.wst", "-o", "run.vcd"]).err.contains("run.gtkw is kept"));
    assert_eq!(folder.read("run.gtkw"), edited);
}

#[cfg(unix)]
#[test]
fn the_recordings_of_further_jvms_go_with_their_first_and_replace_no_other() {
    need!(JDK);
    let folder = Folder::with_effects("Deep.java");
    folder.javac("Deep.java");
    let recordings = || folder.names().into_iter().filter(|name| name.ends_with(".wst")).collect::<Vec<_>>();
    folder.ok(&["record", "-o", "a-2.wst", "--", "java", "Deep", "1"]);
    let unrelated = std::fs::read(folder.path("a-2.wst")).unwrap();
    for _ in 0..2 {
        folder.ok(&["record", "-o", "a.wst", "--", "sh", "-c", "java Deep 2; java Deep 3"]);
        assert_eq!(recordings(), ["a-2.wst", "a-3.wst", "a.wst"]);
    }
    let failed = folder.run(&["record", "-o", "a.wst", "--", "java", "NoSuchClass"]);
    assert!(failed.status == 1 && failed.err.contains("nothing was recorded"), "{failed:?}");
    assert_eq!(recordings(), ["a-2.wst", "a-3.wst", "a.wst"]);
    assert!(folder.ok(&["info", "a.wst", "--json"]).json()[0]["steps"].as_u64() > Some(0));
    folder.ok(&["record", "-o", "a.wst", "--", "java", "Deep", "4"]);
    assert_eq!(recordings(), ["a-2.wst", "a.wst"]);
    assert_eq!(std::fs::read(folder.path("a-2.wst")).unwrap(), unrelated);
}

#[test]
fn two_runs_to_one_name_leave_one_whole_file() {
    let folder =
        Folder::with("p.rules", "number n = len(input())\nnumber i = 0\nwhile (i < n * 1000) { i = i + 1 }");
    let start = || {
        Started::of(
            folder
                .command(&["record", "p.rules", "-o", "out.wst"])
                .stdin(Stdio::piped())
                .stderr(Stdio::null()),
        )
    };
    let mut runs = [start(), start()];
    wait_until(|| folder.names().len() == 3);
    for (run, line) in runs.iter_mut().zip(["xxx\n", "x\n"]) {
        std::io::Write::write_all(run.0.stdin.as_mut().unwrap(), line.as_bytes()).unwrap();
        assert_eq!(run.status(), Some(0));
    }
    assert_eq!(folder.names(), ["out.wst", "p.rules"]);
    assert_eq!(folder.debug(&["out.wst"], &["continue", "print i"]).out.lines().last(), Some("1000.0"));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_a_mode_is_kept_and_a_new_recording_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = project();
    let mode = |name: &str| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    folder.ok(&["record", "sec.rules", "--stdin", "in.csv", "-o", "new.wst", "-o", "copy.wst"]);
    folder.debug(&["new.wst"], &["save saved.wst"]);
    assert_eq!(["new.wst", "copy.wst", "saved.wst"].map(mode), [0o600; 3]);

    let cases = [
        ("link.wst", "record s.apex -o link.wst"),
        ("link.wst", "export new.wst -o link.wst"),
        ("link.vcd", "export new.wst -o link.vcd"),
        ("link.xml", "test --junit link.xml"),
        ("link.json", "run s.apex --save-data link.json"),
    ];
    for (link, command) in cases {
        let arguments: Vec<&str> = command.split(' ').collect();
        symlink("data/real", folder.path(link)).unwrap();
        folder.ok(&arguments);
        folder.write("data/real", "earlier");
        std::fs::set_permissions(folder.path("data/real"), PermissionsExt::from_mode(0o640)).unwrap();
        folder.ok(&arguments);
        assert!(folder.path(link).is_symlink() && mode("data/real") == 0o640, "{command}");
        assert_ne!(std::fs::read(folder.path("data/real")).unwrap(), b"earlier", "{command}");
        [link, "data/real"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    }
}

#[test]
fn a_flag_that_would_narrow_a_file_is_honoured_or_refused() {
    let folder = project();
    folder.ok(&["record", "sec.rules", "--stdin", "in.csv"]);
    let refused = [
        "record sec.rules --stdin in.csv --signals i -o q.wst",
        "record sec.rules --stdin in.csv --signals i -o q.vcd -o q.wst",
        "record sec.rules --stdin in.csv --test T.adds -o q.wst",
        "export sec.wst --signals i -o q.wst",
        "export sec.wst --max-depth 0 -o q.jsonl",
        "export sec.wst --max-steps 1 -o q.csv",
        "export sec.wst --exclude Main -o q.csv",
        "report sec.wst --test T.adds --profile q.json",
    ];
    for command in refused {
        let ran = folder.run(&command.split(' ').collect::<Vec<_>>());
        assert!(
            ran.status == 2 && !folder.names().iter().any(|name| name.starts_with("q.")),
            "{command}\n{ran:?}"
        );
    }
    for file in ["q.vcd", "q.csv", "q.jsonl", "q.html"] {
        folder.ok(&["export", "sec.wst", "-o", file]);
        assert!(folder.read(file).contains("hunter2"), "{file}");
        folder.ok(&["export", "sec.wst", "-o", file, "--signals", "i"]);
        assert!(!folder.read(file).contains("hunter2"), "{file}");
    }
}

#[test]
fn no_summary_holds_the_command_line() {
    need!(JDK);
    let folder = Folder::with_effects("Deep.java");
    folder.javac("Deep.java");
    folder.ok(&["record", "-o", "d.wst", "--", "java", "-Ddb.password=hunter2", "Deep", "1"]);
    let report = folder.ok(&["report", "d.wst", "--profile", "d.json", "--lcov", "d.info"]);
    folder.ok(&["export", "d.wst", "-o", "d.html", "-o", "d.vcd"]);
    let files = ["d.json", "d.info", "d.html", "d.vcd"].map(|name| folder.read(name));
    let printed =
        [report.out, folder.ok(&["info", "d.wst"]).out, folder.ok(&["info", "d.wst", "--json"]).out];
    assert!(files.iter().chain(&printed).all(|text| !text.contains("hunter2")));
    assert!(
        folder.ok(&["info", "d.wst", "--command-line"]).out.contains("java -Ddb.password=hunter2 Deep 1")
    );
}

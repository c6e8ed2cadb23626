//! The real JVM, launched and attached to.

use std::path::Path;

use wavestep_testkit::need;

use super::*;

#[test]
fn a_launched_jvm_does_all_that_a_debugger_asks() {
    need!(JDK);
    let folder = folder_with("Shop.java");
    let script = r#"
                                     -> entry Shop.main:30
        break 13 if amount == 1      -> set
        tbreak Late.twice            -> set
        tbreak 40                    -> set at 40
        break 44                     -> set
        catch IllegalArgumentException -> set
        continue                     -> breakpoint Shop$Late.twice:20
        finish                       -> step Shop.main:37 returned 0
        continue                     -> breakpoint Shop$Account.deposit:13
        print this                   -> Account{balance: 13, reads: 0}
        up                           -> Shop.main:35
        print account.getBalance() + counts[2] -> 15
        print items                  -> [Item{name: "n0", kind: PART, price: 0.0}]
        print stock                  -> {"n0": 0}
        print parse("y")             -> error: `parse` threw java.lang.NumberFormatException*
        set counts[2] = 100          -> 100
        set i = "text"               -> error: `i` has the type int*
        watch account.balance        -> set
        continue                     -> watch Shop$Account.deposit:14
        delete 6                     -> *
        next                         -> step Shop.main:36
        next                         -> step Shop.main:37
        step                         -> step Shop$Late.twice:20
        until 39                     -> step Shop.main:39
        continue                     -> breakpoint Shop.lambda$main$0:40
        backtrace all                -> Shop.lambda$main$0, java.util.ArrayList.forEach, Shop.main
        continue                     -> breakpoint Shop$1.run:44
        threads                      -> main, worker
        print counts                 -> [3, 1, 100]
        continue                     -> exception java.lang.Integer.parseInt:*
        continue                     -> exited 7
                                     -> end
        history Shop.main.account.balance -> *13, 14, *114
        delete                       -> *
        break Late.twice             -> set at 20
        reverse-continue             -> breakpoint Shop$Late.twice:20
        reverse-continue             -> breakpoint Shop$Late.twice:20
        up                           -> Shop.main:37
        print items[0].name          -> "n0"
        set i = 2                    -> error: the past is read-only*
        save seen.wst                -> Saved *
    "#;
    let output = follow(|arguments| folder.command(arguments), &["debug", "--live", "Shop.java"], script);
    // The getter ran once, when it was asked for, and `toString` never did.
    assert_eq!(output, "caught\n114 1 6\n");
    assert!(folder.ok(&["show", "seen.wst", "Shop.sales"]).out.contains("│3"));
    assert!(folder.debug(&["seen.wst"], &["history Shop.sales"]).out.contains("in the gap before"));
    expect_no_process_in(&folder);
}

#[test]
fn a_breakpoint_in_the_jdk_shows_its_source() {
    need!(JDK_SOURCES);
    let folder = folder_with("Shop.java");
    let script = "
                                -> entry Shop.main:30
        until 39                -> step Shop.main:39
        break ArrayList.forEach -> set at *
        continue                -> breakpoint java.util.ArrayList.forEach:*
        list                    -> *public void forEach(Consumer<*
        next                    -> step java.util.ArrayList.forEach:*
        print size              -> 3
    ";
    follow(|arguments| folder.command(arguments), &["debug", "--live", "Shop.java"], script);
    expect_no_process_in(&folder);
}

#[test]
fn a_breakpoint_binds_in_a_class_that_loaded_before_the_jvm_was_resumed() {
    need!(JDK);
    let source = "class Main {
        static int load() { return Late.twice(1); }
        public static void main(String[] args) {
            int n = 2;
            Late.twice(n);
        }
    }
    class Late {
        static int twice(int n) { return 2 * n; }
    }";
    let folder = Folder::with("Main.java", source);
    let script = "
                         -> entry Main.main:4
        next             -> step Main.main:5
        break Late.twice -> set
        print load()     -> 2
        continue         -> breakpoint Late.twice:9
    ";
    follow(|arguments| folder.command(arguments), &["debug", "--live", "Main.java"], script);
}

#[test]
fn a_new_object_is_never_unknown_to_a_watch() {
    need!(JDK);
    let source = "class Node {
        Node next;
        public static void main(String[] args) {
            Node head = new Node();
            Node[] all = {head};
            head.next = new Node();
            all[0] = head.next;
            all = new Node[] {null};
        }
    }";
    let folder = Folder::with("Node.java", source);
    folder.ok(&["record", "--live", "Node.java"]);
    let commands = [&["watch all"][..], &["continue"; 4], &["history all"]].concat();
    let events = folder.debug(&["--json", "Node.wst"], &commands).json();
    let wanted = ["[Node{next: null}]", "[Node{next: Node{next: null}}]", "[Node{next: null}]", "[null]"];
    assert_eq!(Vec::from_iter(events.iter().filter_map(|event| event["watch"]["new"].as_str())), wanted);
    assert!(summary(events.last().unwrap()).starts_with(&wanted.join(", ")), "{events:?}");
}

#[test]
fn enum_collections_and_adders_show_their_contents() {
    need!(JDK);
    let source = "class Main {
        enum Day { MON, TUE, WED }
        public static void main(String[] args) {
            java.util.Map<Day, Integer> hours = new java.util.EnumMap<>(Day.class);
            java.util.Set<Day> days = java.util.EnumSet.of(Day.WED, Day.MON);
            java.util.concurrent.atomic.LongAdder total = new java.util.concurrent.atomic.LongAdder();
            hours.put(Day.WED, 8);
            hours.put(Day.MON, null);
            java.util.stream.IntStream.range(0, 100000).parallel().forEach(total::add);
        }
    }";
    let folder = Folder::with("Main.java", source);
    let script = "
                    -> entry Main.main:4
        until 10    -> step Main.main:10
        print hours -> {MON: null, WED: 8}
        print days  -> {MON, WED}
        print total -> 4999950000
    ";
    follow(|arguments| folder.command(arguments), &["debug", "--live", "Main.java"], script);
}

#[test]
fn fields_are_named_for_what_they_hold() {
    need!(JDK);
    let source = r#"class Main {
        static class Overdrawn extends Exception { public String getMessage() { return "overdrawn"; } }
        public static void main(String[] args) {
            int base = args.length + 3;
            Object inner = new Object() { int get() { return base; } };
            Exception own = new Overdrawn(), plain = new IllegalStateException("full");
            Exception missing = new java.nio.file.NoSuchFileException("nowhere");
        }
    }"#;
    let folder = Folder::with("Main.java", source);
    let script = r#"
                      -> entry Main.main:4
        until 8       -> step Main.main:8
        print inner   -> *{base: 3}
        print own     -> Overdrawn{detailMessage: null, cause: null}
        print plain   -> IllegalStateException{message: "full", cause: null}
        print missing -> NoSuchFileException{detailMessage: null, cause: null}
    "#;
    follow(|arguments| folder.command(arguments), &["debug", "--live", "Main.java"], script);
}

/// The recorder sees each write as it is made, so it tells if a step has passed over an object that changed.
#[test]
fn every_step_has_the_objects_that_the_recorder_saw() {
    need!(JDK);
    let folder = folder_with("Writes.java");
    let steps = |flags: &[&str]| {
        folder.ok(&[&["record", "Writes.java", "-o", "run.jsonl"], flags].concat());
        let mut steps = json_lines(&folder.read("run.jsonl"));
        // The recorder cannot show `this` until it has been constructed.
        steps.retain(|step| step["function"] != "Writes$Cell.<init>" && !step["line"].is_null());
        steps
    };
    let live = steps(&["--live"]);
    let recorded = steps(&[]);
    assert!(live.len() > 90 && live.len() == recorded.len(), "{} and {}", live.len(), recorded.len());
    live.iter().zip(&recorded).for_each(|(live, recorded)| assert_eq!(live, recorded));
}

#[test]
fn what_a_library_thread_wrote_shows_once_the_program_has_synchronised_with_it() {
    need!(JDK);
    let source = "import java.util.Arrays;
    class Main {
        static class Library extends Thread {
            final int[] data = new int[1];
            volatile boolean isAsked, isDone;
            public void run() {
                while (!isAsked) Thread.yield();
                Arrays.fill(data, 7);
                isDone = true;
            }
        }
        public static void main(String[] args) {
            Library library = new Library();
            int[] data = library.data;
            library.start();
            library.isAsked = true; while (!library.isDone) {}
            int seen = data[0];
        }
    }";
    let folder = Folder::with("Main.java", source);
    folder.ok(&["record", "--live", "Main.java", "--exclude", "*Library", "-o", "run.jsonl"]);
    let steps = json_lines(&folder.read("run.jsonl"));
    assert_eq!(steps.iter().find(|step| step["line"] == 17).unwrap()["vars"]["data"], "[7]");
}

/// `Service.java`, compiled.
struct Service {
    folder: Folder,
    java: std::path::PathBuf,
}

const SUSPENDED: &str = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y";
const OLD_AND_RUNNING: &str = "-Xrunjdwp:transport=dt_socket,server=y,suspend=n";

impl Service {
    fn compiled_by(javac: &Path) -> Self {
        let folder = folder_with("Service.java");
        folder.write("src/com/acme/Service.java", folder.read("Service.java"));
        assert_eq!(Ran::of(&mut folder.program(javac, &["-g", "-d", ".", "Service.java"])).status, 0);
        Self { folder, java: javac.with_file_name("java") }
    }

    fn start_at(&self, address: &str, agent: &str, arguments: &[&str]) -> Started {
        let agent = format!("{agent},address={address}");
        let mut java = self.folder.program(&self.java, &[&[&agent, "com.acme.Service"], arguments].concat());
        Started::of(logged(&mut java, &self.folder, "jvm.log"))
    }

    fn start(&self, agent: &str, arguments: &[&str]) -> Started {
        self.start_at("127.0.0.1:0", agent, arguments)
    }

    /// The address on which it listens for this debugger, counting from 0. It picks a new one for each.
    fn address(&self, debugger: usize) -> String {
        let port = || {
            let log = self.folder.read("jvm.log");
            Some(log.split("at address: ").nth(debugger + 1)?.split_once('\n')?.0.trim().to_owned())
        };
        wait_until(|| port().is_some());
        format!("127.0.0.1:{}", port().unwrap())
    }
}

#[test]
fn a_running_jvm_is_attached_to_and_left_running() {
    for javac in [need!(JDK), need!(JDK_8)] {
        let service = Service::compiled_by(&javac);
        let folder = &service.folder;
        let mut jvm = service.start(OLD_AND_RUNNING, &[]);
        let wavestep = |arguments: &[&str]| folder.command(arguments);
        wait_until(|| folder.read("jvm.log").contains("started"));
        let script = r#"
                        -> entry com.acme.Service.*
            print ticks -> 0
            break 21    -> set at 21
        "#;
        follow(wavestep, &["attach", &service.address(0)], script);
        folder.write("go", "");
        let script = "
                                   -> entry com.acme.Service.*
            break 21 if ticks > 3  -> set at 21
            continue               -> breakpoint com.acme.Service.main:21
            print seen.firstKey()  -> \"k0\"
            watch ticks            -> set
            catch                  -> set
            continue               -> watch com.acme.Service.main:20
        ";
        follow(wavestep, &["attach", &service.address(1)], script);
        // It gets to its end only if no breakpoint is left and no thread is held.
        folder.write("stop", "");
        assert_eq!(jvm.status(), Some(9));
    }
}

#[test]
fn record_waits_for_the_port_and_passes_on_the_exit_status() {
    let service = Service::compiled_by(&need!(JDK));
    let folder = &service.folder;
    ["go", "stop"].into_iter().for_each(|name| folder.write(name, ""));
    for (arguments, status) in [(&[][..], 9), (&["failed"], 1)] {
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let flags = ["--wait", "90", "--include", "com.acme.*", "-o", "run.vcd", "-o", "run.jsonl"];
        let mut record = folder.command(&[&["record", "--attach", &address], &flags[..]].concat());
        let mut record = Started::of(logged(&mut record, folder, "record.log"));
        let mut jvm = service.start_at(&address, SUSPENDED, arguments);
        assert_eq!(
            (record.status(), jvm.status()),
            (Some(status), Some(status)),
            "{}",
            folder.read("record.log")
        );
        assert_eq!(values_of("ticks", &folder.read("run.jsonl")), ["0", "1", "2", "3"]);
        assert_eq!(values_of("seen", &folder.read("run.jsonl"))[3], r#"{"k0": 0, "k1": 1, "k2": 2}"#);
        assert!(folder.read("run.vcd").contains(" ticks "));
    }
}

#[cfg(unix)]
#[test]
fn a_recording_is_kept_after_ctrl_c_a_hang_or_a_death() {
    let service = Service::compiled_by(&need!(JDK));
    let folder = &service.folder;
    let jvm = service.start(OLD_AND_RUNNING, &[]);
    folder.write("go", "");
    let cases = [("INT", 130, "interrupted"), ("STOP", 1, "has not answered"), ("KILL", 1, "was killed")];
    for (debugger, (signal, status, message)) in cases.into_iter().enumerate() {
        let address = service.address(debugger);
        let name = format!("{signal}.wst");
        let mut record = folder.command(&["record", "--attach", &address, "-o", &name, "-o", "run.jsonl"]);
        let mut record = Started::of(logged(&mut record, folder, "record.log"));
        let partial = format!("{signal}.partial.wst");
        wait_until(|| {
            folder
                .run(&["info", "--json", &partial])
                .json()
                .iter()
                .any(|info| info["steps"].as_u64() > Some(8))
        });
        if signal == "INT" { &record } else { &jvm }.signal(signal);
        assert_eq!(record.status(), Some(status));
        assert!(folder.read("record.log").contains(message), "{}", folder.read("record.log"));
        assert!(!values_of("ticks", &folder.read("run.jsonl")).is_empty() && folder.path(&name).exists());
        if signal == "STOP" {
            jvm.signal("CONT");
        }
    }
}

#[test]
fn a_call_that_overruns_is_ended_and_the_program_does_not_notice() {
    need!(JDK);
    let source = "class Spin {
        static int spin() { while (true) {} }
        public static void main(String[] args) throws Exception {
            Thread.sleep(1);
        }
    }";
    let folder = Folder::with("Spin.java", source);
    let script = "-> entry Spin.main:4\nprint spin() -> error: *and was ended\ncontinue -> exited 0\n-> end";
    follow(|arguments| folder.command(arguments), &["debug", "--live", "Spin.java"], script);
}

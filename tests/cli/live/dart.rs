//! The real Dart VM.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use wavestep_testkit::need;

use super::*;

fn wavestep(folder: &Folder, dart: &Path, arguments: &[&str]) -> Command {
    let mut command = folder.command(arguments);
    command.env("DART_SDK", dart.parent().unwrap().parent().unwrap());
    command
}

#[test]
fn stepping_follows_awaits_and_isolates_are_threads() {
    let dart = need!(DART);
    let folder = folder_with("shop.dart");
    let script = r#"
                                  -> entry main:44
        break 17 if amount == 1   -> set at 17
        tbreak square             -> set at 27
        break 39                  -> set at 39
        catch Exception           -> set
        continue                  -> breakpoint square:27
        finish                    -> step main:49
        continue                  -> breakpoint Account.deposit:17
        print this                -> Account{balance: 13, kind: part}
        up                        -> main:48
        print stock               -> {"a": 1, "k0": 0}
        print square(counts[0])   -> 9
        set counts[2] = 100       -> 100
        set i = 0                 -> error: the Dart VM cannot assign a local*
        continue                  -> debugger main:52
        next                      -> step main:53
        step                      -> step later:33
        next                      -> step later:34
        backtrace                 -> later, main
        next                      -> step later:35
        next                      -> step main:54
        print got                 -> 6
        continue                  -> breakpoint work:39
        threads                   -> main, helper
        print total               -> 0
        continue                  -> exception *
        print total               -> 5
        continue                  -> exited 0
                                  -> end
        history total             -> 0, 1, 5, null
        reverse-continue          -> exception *
        delete                    -> *
        tbreak square             -> set at 27
        reverse-continue          -> debugger main:52
        reverse-continue          -> breakpoint square:27
        up                        -> main:49
        print account.balance     -> 13
    "#;
    let output =
        follow(|arguments| wavestep(&folder, &dart, arguments), &["debug", "shop.dart", "--", "x"], script);
    assert_eq!(output, "got 6\ncaught\n114 6 [x]\n", "no getter and no toString ran");
    expect_no_process_in(&folder);
}

#[test]
fn run_and_record_pass_a_request_for_a_debugger() {
    let dart = need!(DART);
    let folder = folder_with("shop.dart");
    for arguments in [&["run", "shop.dart"][..], &["record", "shop.dart", "-o", "run.jsonl", "-o", "run.wst"]]
    {
        let ran = Ran::of(&mut wavestep(&folder, &dart, arguments));
        assert_eq!((ran.status, ran.out.as_str()), (0, "got 6\ncaught\n16 6 []\n"), "{}", ran.err);
    }
    let steps = folder.read("run.jsonl");
    let lines: Vec<u64> = json_lines(&steps).iter().filter_map(|step| step["line"].as_u64()).collect();
    let pass = [47, 48, 16, 17, 18, 49, 27, 28, 29, 50];
    assert_eq!(lines.windows(pass.len()).filter(|lines| *lines == pass).count(), 3, "{lines:?}");
    assert_eq!(values_of("result", &steps), ["0", "1", "4"]);
    assert_eq!(values_of("inside", &steps), ["6"]);
    assert_eq!(values_of("stock", &steps).last().unwrap(), r#"{"a": 1, "k0": 0, "k1": 1, "k2": 2}"#);
    let drawn = folder.ok(&["show", "run.wst", "main.account.balance"]).out;
    assert!(["│13─", "│14─", ": 16\n"].iter().all(|part| drawn.contains(part)), "{drawn}");

    let late = ["record", "shop.dart", "--start-at", "later", "--max-steps", "3", "-o", "late.jsonl"];
    assert_eq!(Ran::of(&mut wavestep(&folder, &dart, &late)).status, 3);
    let first = &json_lines(&folder.read("late.jsonl"))[0];
    assert_eq!((&first["function"], &first["vars"]["total"]), (&"later".into(), &"5".into()));
    expect_no_process_in(&folder);
}

#[test]
fn a_write_after_an_await_is_not_credited_to_another_call() {
    let dart = need!(DART);
    let wallet = std::fs::read_to_string(wavestep_testkit::root().join("examples/dart/wallet.dart")).unwrap();
    let unawaited = wallet.replace(
        "await Future.wait([deposit(21), deposit(51)]);",
        "deposit(21); deposit(51); await Future<void>.delayed(const Duration(seconds: 5));",
    );
    for source in [wallet, unawaited] {
        let folder = Folder::with("wallet.dart", &source);
        let ran = Ran::of(&mut wavestep(&folder, &dart, &["record", "wallet.dart"]));
        assert_eq!(ran.out, "deposited 21\ndeposited 51\nbalance 150\n", "{}", ran.err);
        for (balance, amount) in [("120", "21"), ("150", "51")] {
            let find = format!("find balance == {balance}");
            let events =
                folder.ok(&batch(&["debug", "wallet.wst"], [&find, "why balance", "print amount"])).json();
            let why = events.iter().find(|event| event["event"] == "why").unwrap();
            assert_eq!(why["note"], "it was written before here, by code that was not recorded");
            assert_eq!(events.last().unwrap()["text"], amount);
        }
    }
}

#[test]
fn a_collection_is_one_object_from_step_to_step() {
    let source = "var seen = <String, int>{};\nvoid main() {\n  var xs = <int>[], other = <int>[];\n  var same = xs;\n  \
        xs.add(1);\n  xs[0] = 5;\n  seen['a'] = 2;\n  other.add(7);\n  print(same);\n  print(other);\n}\n";
    let dart = need!(DART);
    let folder = Folder::with("lists.dart", source);
    let ran = Ran::of(&mut wavestep(&folder, &dart, &["record", "lists.dart"]));
    assert_eq!((ran.status, ran.out.as_str()), (0, "[5]\n[7]\n"), "{}", ran.err);
    for (path, line) in [("xs", 6), ("same[0]", 6), ("seen[\"a\"]", 7), ("other[0]", 8)] {
        let why = format!("why {path}");
        let ran = folder.ok(&["debug", "lists.wst", "--batch", "--json", "-x", "until 10", "-x", &why]);
        let answer = ran.json().into_iter().find(|event| event["event"] == "why").unwrap();
        assert_eq!(answer["line"], line, "{answer}");
    }
    let history =
        folder.ok(&["debug", "lists.wst", "--batch", "--json", "-x", "until 10", "-x", "history xs"]).json();
    let held =
        history.last().unwrap()["values"].as_array().unwrap().iter().map(|held| held["value"].as_str());
    assert_eq!(Vec::from_iter(held.take(3)), [Some("[]"), Some("[1]"), Some("[5]")]);
    let aliases = folder.ok(&["find", "lists.wst", "same == xs && other != xs", "--json"]);
    assert_eq!(aliases.json()[0]["line"], 5);
}

#[test]
fn breakpoints_bind_in_the_sdk_and_in_packages() {
    let dart = need!(DART);
    let folder = folder_with("fetch.dart");
    let units =
        Folder::with("lib/units.dart", "int triple(int n) {\n  var tripled = n * 3;\n  return tripled;\n}\n");
    let package =
        serde_json::json!({"name": "units", "rootUri": format!("file://{}", units.path("lib/").display())});
    folder.write(
        ".dart_tool/package_config.json",
        format!(r#"{{"configVersion": 2, "packages": [{package}]}}"#),
    );
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/page", server.local_addr().unwrap());
    std::thread::spawn(move || {
        let stream = server.accept().unwrap().0;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        (&stream).write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
    });
    let script = "
                                          -> entry main:*
        break 2271 org-dartlang-sdk:///sdk/lib/_http/http_impl.dart -> set at 227?
        break dart:_http/http_impl.dart:2271 -> set at 227?
        break http_impl.dart:2271         -> set at 227?
        delete 1 2                        -> *
        break _HttpClient.getUrl          -> set at *
        break 2 package:units/units.dart  -> set at 2
        break package:units/units.dart:9  -> error: *has only 4 lines
        break absent.dart:1               -> error: the program has no file named absent.dart*
        continue                          -> breakpoint _HttpClient.getUrl:*
        list                              -> *Future<HttpClientRequest> getUrl(Uri url)*
        step                              -> step _HttpClient._openUrl:*
        next                              -> step _HttpClient._openUrl:*
        print method                      -> \"get\"
        continue                          -> breakpoint _HttpClientConnection.*:227?
        continue                          -> breakpoint triple:2
        print n                           -> 200
        continue                          -> exited 0
                                          -> end
    ";
    let output =
        follow(|arguments| wavestep(&folder, &dart, arguments), &["debug", "fetch.dart", "--", &url], script);
    assert_eq!(output, "600\n");
}

#[test]
fn a_kernel_is_debugged_with_its_sources_or_says_that_it_has_none() {
    let dart = need!(DART);
    let folder = Folder::with(
        "ask.dart",
        "import 'dart:io';\nvoid main() {\n  var n = stdin.readLineSync();\n  print('$n!');\n}\n",
    );
    for (name, sources) in [("whole.dill", "--embed-sources"), ("bare.dill", "--no-embed-sources")] {
        let compile = ["--suppress-analytics", "compile", "kernel", sources, "ask.dart", "-o", name];
        assert_eq!(Ran::of(&mut folder.program(&dart, &compile)).status, 0);
    }
    std::fs::remove_file(folder.path("ask.dart")).unwrap();
    folder.write("typed", "hello\n");
    let debug = |kernel| {
        let mut debug =
            wavestep(&folder, &dart, &["debug", kernel, "--batch", "-x", "break 4", "-x", "continue"]);
        Ran::of(debug.stdin(std::fs::File::open(folder.path("typed")).unwrap()))
    };
    let whole = debug("whole.dill");
    let bare = debug("bare.dill");
    assert!(whole.out.contains("4 │   print('$n!');") && whole.out.contains("n = \"hello\""), "{whole:?}");
    assert!(bare.err.contains("there is no source for") && bare.out.contains("n = \"hello\""), "{bare:?}");
}

#[test]
fn a_script_with_no_line_table_takes_no_breakpoint() {
    let dart = need!(DART);
    let folder = Folder::with("app.dart", "import 'empty.dart';\nvoid main() {}\n");
    folder.write("empty.dart", "");
    let script = "
                           -> entry main:2
        break empty.dart:1 -> error: the VM has no line table for empty.dart, so nothing can stop in it
        continue           -> exited 0
                           -> end
    ";
    follow(|arguments| wavestep(&folder, &dart, arguments), &["debug", "app.dart"], script);
}

#[test]
fn a_program_that_does_not_compile_or_that_throws_fails() {
    let dart = need!(DART);
    let folder = Folder::with("bad.dart", "void main() { var a = ; }");
    let ran = Ran::of(&mut wavestep(&folder, &dart, &["record", "bad.dart"]));
    assert!(ran.status == 1 && ran.err.contains("bad.dart:1:23"), "{ran:?}");
    folder.write("throws.dart", "void main() {\n  var a = [1];\n  print(a[3]);\n}\n");
    let script =
        "-> entry main:*\ncontinue -> exception main:3\nprint a -> [1]\ncontinue -> exited 255\n-> end";
    follow(|arguments| wavestep(&folder, &dart, arguments), &["debug", "throws.dart"], script);
}

#[test]
fn an_attached_vm_keeps_its_token_and_runs_on() {
    let dart = need!(DART);
    let folder = folder_with("service.dart");
    let mut observed =
        folder.program(&dart, &["--suppress-analytics", "run", "--observe=0/127.0.0.1", "service.dart"]);
    let mut vm = Started::of(logged(&mut observed, &folder, "vm.log"));
    wait_until(|| folder.read("vm.log").contains("started at"));
    let url =
        folder.read("vm.log").split_whitespace().find(|word| word.starts_with("http")).unwrap().to_owned();
    let token = url.split('/').nth(3).unwrap().trim_end_matches('=');
    let script = "
                              -> entry *
        break 10 if ticks > 2 -> set at 10
        continue              -> breakpoint main:10
        print url             -> \"http://127.0.0.1:*/<token>=/\"
        save seen.wst         -> Saved *
    ";
    follow(|arguments| wavestep(&folder, &dart, arguments), &["attach", &url], script);
    let record = ["record", "--attach", &url, "--max-steps", "9", "-o", "run.wst", "-o", "run.jsonl"];
    assert_eq!(Ran::of(&mut wavestep(&folder, &dart, &record)).status, 3);
    assert!(values_of("ticks", &folder.read("run.jsonl")).len() > 1);
    for recording in ["seen.wst", "run.wst"] {
        let replayed = folder.debug(&[recording], &["goto end", "history main.url"]).out;
        let all = format!("{replayed}{}", folder.ok(&["info", recording]).out);
        assert!(replayed.contains("<token>") && !all.contains(token), "{all}");
    }
    let wrong = Ran::of(&mut wavestep(&folder, &dart, &["attach", &url.replace(token, "wrong"), "--batch"]));
    assert!(wrong.status == 2 && wrong.err.contains("its token"), "{wrong:?}");
    folder.write("stop", "");
    assert_eq!(vm.status(), Some(9));
}

#[cfg(unix)]
#[test]
fn an_endless_program_pauses_and_does_not_outlive_its_debugger() {
    let source = "void main() {\n  print('spinning');\n  for (var i = 0; ; i++) {}\n}\n";
    let dart = need!(DART);
    let folder = Folder::with("spin.dart", source);
    let shown = Ran::of(&mut wavestep(&folder, &dart, &["show", "spin.dart"]));
    assert!(shown.err.contains("an endless loop") && shown.out.contains("steps 0 to"), "{shown:?}");
    for signal in ["INT", "KILL"] {
        let mut debug = wavestep(&folder, &dart, &["debug", "spin.dart", "--batch", "-x", "continue"]);
        let mut debugger = Started::of(logged(&mut debug, &folder, "log"));
        wait_until(|| folder.read("log").contains("\nspinning"));
        debugger.signal(signal);
        debugger.status();
        assert_eq!(folder.read("log").contains("Paused, in main"), signal == "INT", "{}", folder.read("log"));
        expect_no_process_in(&folder);
    }
}

#[test]
fn step_into_enters_the_sdk_and_long_text_is_whole() {
    // The VM cuts this text in the middle of a character when it lists variables.
    let source = "void main() {\n  var text = 'é😀' * 50, many = List.filled(30000, 7);\n  Uri.parse('a:b');\n  print(text.length);\n}\n";
    let dart = need!(DART);
    let folder = Folder::with("text.dart", source);
    let script = format!(
        "-> entry main:*\nuntil 3 -> step main:3\nprint text -> \"{}\"\nprint many[29999] -> 7\nstep -> step Uri.parse:*",
        "é😀".repeat(50)
    );
    follow(
        |arguments| wavestep(&folder, &dart, arguments),
        &["debug", "text.dart", "--step-into", "Uri.parse"],
        &script,
    );
}

/// The VM does not answer a request that reaches an isolate as it ends.
#[test]
fn isolates_that_end_do_not_hang_a_recording() {
    let dart = need!(DART);
    let source = "import 'dart:isolate';\nvoid main() async {\n  var sum = 0;\n\
        for (var i = 0; i < 40; i++) sum += await Isolate.run(() => i);\n  print(sum);\n}\n";
    let folder = Folder::with("many.dart", source);
    let ran = Ran::of(&mut wavestep(&folder, &dart, &["record", "many.dart"]));
    assert_eq!((ran.status, ran.out.as_str()), (0, "780\n"), "{}", ran.err);
}

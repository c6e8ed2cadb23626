//! `--adapter`, with the real debugpy.

use std::path::Path;

use wavestep_testkit::need;

use super::*;

const ADAPTER: &str = "--adapter=python3 -m debugpy.adapter";

fn wavestep(folder: &Folder, debugpy: &Path, arguments: &[&str]) -> Command {
    let mut command = folder.command(arguments);
    command.env("PYTHONPATH", debugpy.parent().unwrap());
    command
}

#[test]
fn python_is_debugged_through_its_adapter() {
    let debugpy = need!(DEBUGPY);
    let folder = folder_with("shop.py");
    let script = r#"
                            -> entry <top>:1
        tbreak square       -> set
        break 22 if i == 1  -> set at 22
        catch ValueError    -> set
        continue            -> breakpoint square:12
        backtrace           -> square, <top>
        continue            -> breakpoint <top>:22
        print account       -> Account{balance: 14}
        print square(7)     -> 49
        set total = 50      -> 50
        step                -> step square:13
        next                -> step square:14
        finish              -> step <top>:22
        continue            -> exception <top>:25
        print stock         -> {"a": 1, "k0": 0, "k1": 1, "k2": 2}
        reverse-continue    -> breakpoint <top>:22
        print stock         -> {"a": 1, "k0": 0}
        goto end            -> exited 4
                            -> end
    "#;
    let start = ["debug", ADAPTER, "--launch", r#"{"program": "shop.py"}"#];
    let output = follow(|arguments| wavestep(&folder, &debugpy, arguments), &start, script);
    assert_eq!(output, "caught\n55\n", "no property and no repr ran");
    expect_no_process_in(&folder);
}

#[test]
fn objects_and_collections_show_what_they_hold() {
    let source = "import collections
class Counter:
    def __init__(self): self.count = 1
class Asset(Counter): pass
counter, asset = Counter(), Asset()
edges = {Asset(): [1], Asset(): [2]}
odd = [{(): 1}, {None: 2}, {3}, collections.Counter('aa')]
recent = collections.OrderedDict(a=1, b=2)
recent.move_to_end('a')
makers = [len, 1, Asset]
whole, long = 'a' * 65536, 'a' * 65537
pass
";
    let debugpy = need!(DEBUGPY);
    let folder = Folder::with("held.py", source);
    let script = r#"
                      -> entry <top>:1
        until 12      -> step <top>:12
        print counter -> Counter{count: 1}
        print asset   -> Asset{count: 1}
        print edges   -> {<Asset>: [1], <Asset>#1: [2]}
        print odd     -> [{(): 1}, {None: 2}, {3}, {"a": 2}]
        print recent  -> {"b": 2, "a": 1}
        print makers  -> [Callable{name: "len"}, 1, Callable{name: "Asset"}]
        print whole.length -> 65536
        print long    -> null
    "#;
    follow(|arguments| wavestep(&folder, &debugpy, arguments), &["debug", "held.py", ADAPTER], script);
}

#[test]
fn python_is_recorded() {
    let debugpy = need!(DEBUGPY);
    let folder = folder_with("shop.py");
    let ran = Ran::of(&mut wavestep(&folder, &debugpy, &["record", "shop.py", ADAPTER, "-o", "run.jsonl"]));
    assert_eq!((ran.status, ran.out.as_str()), (4, "caught\n5\n"), "{}", ran.err);
    assert_eq!(values_of("total", &folder.read("run.jsonl")), ["0", "1", "5"]);
    assert_eq!(values_of("result", &folder.read("run.jsonl")), ["0", "1", "4"]);
}

#[test]
fn a_program_is_given_its_input_and_ends_with_its_debugger() {
    let debugpy = need!(DEBUGPY);
    let folder = Folder::with("ask.py", "n = int(input('n? '))\nwhile True:\n    n += 1\n");
    folder.write("typed", "20\n");
    let typing = |arguments: &[&str]| {
        let mut debug = wavestep(&folder, &debugpy, arguments);
        debug.stdin(std::fs::File::open(folder.path("typed")).unwrap());
        debug
    };
    let script = "-> entry <top>:1\nbreak 3 -> set at 3\ncontinue -> breakpoint <top>:3\nprint n -> 20";
    assert_eq!(follow(typing, &["debug", "ask.py", ADAPTER], script), "n? ");
    expect_no_process_in(&folder);
}

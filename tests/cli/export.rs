//! Exports, read back by an independent reader and by GTKWave itself.

use std::collections::BTreeMap;

use wavestep_testkit::need;

use crate::support::{Folder, Ran, json_lines};

const KINDS: &str = r#"number count = -3
number ratio = 0.1
boolean ok = false
string text = "a b\\ 世界"
list xs = [-1, 2.5, true, "?red?x"]
map stock = {"nails": 200, "a b": 1, "a.b": 2}
number 数量 = 7
number twice(number n) { return n * 2 }
count = twice(count)
xs[0] = -9007199254740991
ok = true
stock["nails"] = 199
print(count)
"#;
const LAST_TICK: u64 = 13;

/// Each variable's type and its changes, by its dotted name, as the `vcd` crate reads them.
type Signals = BTreeMap<String, (String, Vec<(u64, String)>)>;

fn read_vcd(text: &str) -> Signals {
    fn declare(items: &[vcd::ScopeItem], prefix: &str, names: &mut BTreeMap<vcd::IdCode, (String, String)>) {
        for item in items {
            match item {
                vcd::ScopeItem::Scope(scope) => {
                    declare(&scope.items, &format!("{prefix}{}.", scope.identifier), names)
                }
                vcd::ScopeItem::Var(var) => {
                    _ = names
                        .insert(var.code, (format!("{prefix}{}", var.reference), var.var_type.to_string()))
                }
                _ => {}
            }
        }
    }
    let mut parser = vcd::Parser::new(text.as_bytes());
    let mut names = BTreeMap::new();
    let mut time = 0;
    declare(&parser.parse_header().unwrap().items, "", &mut names);
    let mut signals: BTreeMap<_, _> =
        names.values().map(|(name, kind)| (name.clone(), (kind.clone(), Vec::new()))).collect();
    assert_eq!(signals.len(), names.len(), "names are distinct");
    for command in parser {
        let (code, value) = match command.unwrap() {
            vcd::Command::Timestamp(now) => {
                time = now;
                continue;
            }
            vcd::Command::ChangeScalar(code, value) => (code, value.to_string()),
            vcd::Command::ChangeReal(code, value) => (code, value.to_string()),
            vcd::Command::ChangeString(code, value) => (code, value),
            vcd::Command::ChangeVector(code, bits) => {
                let bits = bits.to_string();
                (code, u64::from_str_radix(&bits, 2).map_or(bits, |number| (number as i64).to_string()))
            }
            other => panic!("{other:?}"),
        };
        signals.get_mut(&names[&code].0).unwrap().1.push((time, value));
    }
    signals
}

fn changes(signals: &Signals, name: &str) -> String {
    let (kind, changes) = signals.get(name).unwrap_or_else(|| panic!("no {name} in {:?}", signals.keys()));
    changes.iter().fold(kind.clone(), |out, (time, value)| format!("{out} {time}:{value}"))
}

/// What GTKWave shows for each name at each time, with the dump's end time first.
pub fn probe_gtkwave(folder: &Folder, file: &str, probes: &[(&str, u64)]) -> Vec<String> {
    let reads = probes.iter().map(|(name, time)| {
        format!(
            "gtkwave::setMarker {time}\nputs \"RESULT [gtkwave::getTraceValueAtMarkerFromName {{{name}}}]\"\n"
        )
    });
    let script = format!(
        "fconfigure stdout -encoding utf-8\nif {{[catch {{\nputs \"RESULT [gtkwave::getMaxTime]\"\n{}}} why]}} {{ puts \"FAILED $why\" }}\ngtkwave::/File/Quit\n",
        reads.collect::<String>()
    );
    folder.write("probe.tcl", script);
    let ran = Ran::of(
        &mut folder.program("timeout", &["90", "xvfb-run", "-a", "gtkwave", "-S", "probe.tcl", file]),
    );
    assert!(ran.status == 0 && !ran.out.contains("FAILED"), "{ran:?}");
    ran.out.lines().filter_map(|line| line.strip_prefix("RESULT ")).map(|value| value.trim().into()).collect()
}

#[test]
fn an_independent_reader_gets_every_kind_of_value() {
    let folder = Folder::with("p.rules", KINDS);
    folder.ok(&["export", "p.rules", "-o", "p.vcd"]);
    let signals = read_vcd(&folder.read("p.vcd"));
    let expected = [
        ("count", "integer 0:x 1:-3 9:-6"),
        ("ratio", "real 0:NaN 2:0.1"),
        ("ok", "wire 0:x 3:0 11:1"),
        ("text", r#"string 4:"a\040b\134\134\040\344\270\226\347\225\214""#),
        ("xs[0]", "integer 0:x 5:-1 10:-9007199254740991"),
        ("stock[\"nails\"]", "integer 0:x 6:200 12:199"),
        ("stock[\"a_b\"]", "integer 0:x 6:1"),
        ("stock[\"a_b\"_2]", "integer 0:x 6:2"),
        ("u6570u91cf", "integer 0:x 7:7"),
        ("twice.n", "integer 0:x 8:-3 9:z"),
    ];
    expected.into_iter().for_each(|(name, wave)| assert_eq!(changes(&signals, name), wave, "{name}"));
}

#[test]
fn gtkwave_shows_every_kind_of_value_in_both_formats() {
    let _ = (need!(GTKWAVE), need!(XVFB), need!(XAUTH));
    let folder = Folder::with("p.rules", KINDS);
    let expected = [
        ("count", 1, "-3"),
        ("count", 0, "XXX"),
        ("ratio", 2, "0.1"),
        ("ok", 11, "1"),
        ("text", 4, "\"a b\\\\ 世界\""),
        ("xs[0]", 10, "-9007199254740991"),
        ("xs[1]", 5, "2.5"),
        ("xs[2][0]", 5, "1"),
        ("xs[3]", 5, "\"?red?x\""),
        ("stock[\"nails\"]", 12, "199"),
        ("u6570u91cf", 7, "7"),
        ("twice.n", 8, "-3"),
        ("wavestep.line", 9, "10"),
    ];
    let values = [LAST_TICK.to_string()]
        .into_iter()
        .chain(expected.map(|(.., value)| value.into()))
        .collect::<Vec<_>>();
    for file in ["p.vcd", "p.fst"] {
        folder.ok(&["export", "p.rules", "-o", file]);
        // Only rows that the save file put on screen can be read.
        assert_eq!(
            probe_gtkwave(&folder, "p.gtkw", &expected.map(|(name, time, _)| (name, time))),
            values,
            "{file}"
        );
    }
}

#[test]
fn a_strict_dump_has_only_standard_types() {
    let folder = Folder::with("p.rules", KINDS);
    folder.ok(&["export", "p.rules", "-o", "p.vcd", "--strict-vcd"]);
    let signals = read_vcd(&folder.read("p.vcd"));
    assert!(signals.values().all(|(kind, _)| ["wire", "integer", "real"].contains(&kind.as_str())));
    let bits = &signals["text"].1[1].1;
    let text: String = bits
        .as_bytes()
        .chunks(8)
        .map(|byte| u8::from_str_radix(str::from_utf8(byte).unwrap(), 2).unwrap() as char)
        .collect();
    assert_eq!(text.trim_end(), r#""a b\\ \u4e16\u754c""#);
}

#[test]
fn a_range_and_globs_narrow_an_export() {
    let folder = Folder::with_example("sorts.rules");
    folder.ok(&[
        "export",
        "sorts.rules",
        "-o",
        "s.vcd",
        "--signals",
        "*.needSwap",
        "--signals",
        "arr[4]",
        "--from",
        "126",
        "--to",
        "128",
    ]);
    let signals = read_vcd(&folder.read("s.vcd"));
    let all: Vec<String> = signals.keys().map(|name| format!("{name} {}", changes(&signals, name))).collect();
    assert_eq!(
        all,
        ["arr[4] integer 126:1", "badSort.needSwap wire 126:1 128:0", "goodSort.needSwap wire 126:z"]
    );
    assert!(
        folder
            .run(&["export", "sorts.rules", "-o", "s.vcd", "--signals", "needSwop"])
            .err
            .contains("did you mean `needSwap`?")
    );
}

#[test]
fn an_export_says_what_it_left_out() {
    let folder = Folder::with("p.rules", "list xs = range(500)\nprint(1)");
    assert!(folder.ok(&["export", "p.rules", "-o", "p.vcd"]).err.contains("xs after the first 100 of 500"));
    assert!(!folder.ok(&["export", "p.rules", "-o", "p.vcd", "--max-width", "500"]).err.contains("left out"));
    assert_eq!(changes(&read_vcd(&folder.read("p.vcd")), "xs[499]").rsplit(':').next(), Some("499"));
}

#[test]
fn json_lines_have_a_row_for_each_step_and_the_last_tick() {
    let folder = Folder::with_example("count.rules");
    folder.ok(&["record", "count.rules", "-o", "c.jsonl"]);
    let text = folder.read("c.jsonl");
    assert_eq!(
        text.lines().nth(3),
        Some(
            r#"{"step":3,"thread":"main","file":"count.rules","line":4,"function":"<top>","depth":1,"vars":{"i":"1.0"}}"#
        )
    );
    assert_eq!(json_lines(&text).len(), 13);
}

#[test]
fn no_formula_reaches_a_csv_cell() {
    let folder = Folder::with(
        "=cmd.rules",
        "string s = \"=1+1\"\nmap m = {\"@x\": -2}\nnumber n = -1\nwhile (n > n * 2) { n = n * 1000000 }\nprint(n)",
    );
    folder.ok(&["export", "=cmd.rules", "-o", "p.csv"]);
    let text = folder.read("p.csv");
    let rows: Vec<csv::StringRecord> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes())
        .records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(rows[0], vec!["step", "thread", "file", "line", "function", "s", "m", "m[\"@x\"]", "n"]);
    let last: Vec<&str> = rows.last().unwrap().iter().skip(2).collect();
    assert_eq!(last, ["'=cmd.rules", "", "<top>", "\"=1+1\"", "{\"@x\": -2.0}", "-2.0", "'-Infinity"]);
}

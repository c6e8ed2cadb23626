//! `docs/limits.md` gives each limit as the code has it.

use wavestep_testkit::root;

use crate::support::Folder;

/// How a row starts, then the folder that defines its constant, and that constant.
const ROWS: &str = "
    Variables on all stacks             | crates/core/trace | MOST_STACK_ITEMS
    Variables of one function           | crates/core/model | MOST_SLOTS
    One part of a chunk                 | crates/core/trace | LARGEST_PARCEL
    Sources and names                   | crates/core/trace | LARGEST_FREE_JSON
    Changes to objects                  | crates/core/trace | MOST_ITEMS
    Variables that a chunk              | crates/core/trace | MOST_CHURN
    Memory of a process                 | src | MOST_MEMORY
    A file whose checksums              | crates/core/trace | LARGEST_VERIFIED_ON_OPENING
    Operands and operators              | crates/core/expressions | MOST_PARTS
    Decimal places                      | crates/core/expressions | LARGEST_SCALE
    Digits of a decimal                 | crates/core/expressions | LONGEST_DECIMAL
    Lists inside lists                  | crates/core/expressions | DEEPEST_COMPARISON
    Signals in an export |              | crates/core/waveforms | MOST_SIGNALS
    Steps in an exported page           | crates/frontends/web | MOST_STEPS
    Size of an exported page            | crates/frontends/web | MOST_BYTES
    Signals in an exported page         | crates/frontends/web | MOST_SIGNALS
    Distinct stacks                     | crates/core/report | MOST_NODES
    A source file                       | crates/core/model | LARGEST_SOURCE
    Errors and warnings                 | src | MOST_DIAGNOSTICS
    Blocks and expressions              | crates/languages/rules | DEEPEST_NESTING
    Levels of a parse tree              | crates/languages/antlr | DEEPEST_TREE
    Levels of a parse tree              | crates/languages/calc | DEEPEST_TREE
    One string                          | crates/languages/vm | LONGEST_TEXT
    Steps of an expression              | crates/languages/vm | BUDGET
    Nesting of a value passed           | src | DEEPEST_VALUE
    Nested calls                        | crates/apex/project | MOST_FRAMES
    Live objects                        | crates/apex/project | MOST_MEMORY
    Elements of `new                    | crates/apex/runtime | LONGEST_SIZED
    Digits in a Decimal                 | crates/apex/runtime | MOST_DIGITS
    Nesting of a value that is printed  | crates/apex/runtime | DEEPEST
    Nesting of JSON |                   | crates/apex/library/src/system/json | DEEPEST
    Output of one test                  | crates/apex/project | MOST_OUTPUT
    Nesting in source                   | crates/apex/syntax | DEEPEST
    Brackets inside one another         | crates/apex/syntax/src/soql | DEEPEST
    Nesting in a formula                | crates/apex/formula | DEEPEST
    Operators in a formula              | crates/apex/formula | MOST_OPERATORS
    Formula fields that lead            | crates/apex/database/src/fields | DEEPEST
    The names of a class                | crates/java/classfile | MOST_NAME_BYTES
    Types in a method                   | crates/java/classfile | MOST_TYPES
    A JDWP packet                       | crates/java/jdwp | LARGEST_PACKET
    Elements of a live JVM              | crates/java/jdwp | LONGEST_SHOWN
    Frames of a live JVM                | crates/java/jdwp | MOST_FRAMES_READ
    Elements of a collection behind     | crates/dart/dap-client | LONGEST_SHOWN
    A line of an imported stream        | crates/languages/embedding | LONGEST_LINE
    Nesting of an imported value        | crates/languages/embedding | DEEPEST_VALUE
    Calls and scopes open               | crates/languages/embedding | MOST_LEVELS
    A Debug Adapter Protocol message    | crates/support/dap-framing | MAX_BODY
    A message's header                  | crates/support/dap-framing | MAX_HEADER
    The first message                   | crates/frontends/dap-server | LONGEST_GREETING
    A request from the page             | crates/frontends/web | LARGEST_QUESTION";

/// The value of each constant of this name that is written as `1_000` or `64 << 20`.
fn defined(folder: &str, name: &str) -> Vec<u64> {
    let value = |line: &str| {
        let (_, rest) = line.split_once(&format!("const {name}:"))?;
        let written = rest.split_once('=')?.1.replace(['_', ';', ' '], "");
        let (number, shift) = written.split_once("<<").unwrap_or((&written, "0"));
        Some(number.parse::<u64>().ok()? << shift.parse::<u32>().ok()?)
    };
    let files = walkdir::WalkDir::new(root().join(folder)).into_iter().map(|file| file.unwrap().into_path());
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let texts = sources.map(|path| std::fs::read_to_string(path).unwrap());
    texts.flat_map(|text| text.lines().filter_map(value).collect::<Vec<_>>()).collect()
}

fn stated(cell: &str) -> u64 {
    let (number, unit) = cell.trim().split_once(' ').unwrap_or((cell.trim(), ""));
    let power =
        ["KiB", "MiB", "GiB"].iter().position(|known| unit.starts_with(known)).map_or(0, |place| place + 1);
    number.replace(',', "").parse::<u64>().unwrap() << (10 * power)
}

#[test]
fn the_page_of_limits_agrees_with_the_code() {
    let page = std::fs::read_to_string(root().join("docs/limits.md")).unwrap();
    for row in ROWS.trim().lines() {
        let [name, folder, start] = *row.rsplitn(3, '|').map(str::trim).collect::<Vec<_>>() else {
            panic!("{row}")
        };
        let line = page.lines().find(|line| line.starts_with(&format!("| {start}"))).expect(start);
        let limit = stated(line.split('|').nth(2).unwrap());
        let constants = defined(folder, name);
        assert!(constants.contains(&limit), "{line}\nbut in {folder}, {name} is {constants:?}");
    }
}

#[test]
fn a_flood_of_errors_is_counted() {
    let ran = Folder::with("a.apex", "x = 1;\n".repeat(130)).run(&["check", "a.apex"]);
    assert_eq!(ran.err.matches("error: ").count(), 100);
    assert!(ran.err.contains("and 30 more"), "{}", ran.err);
}

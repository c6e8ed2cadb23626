//! Runs the programs in `tests/programs`. A line `// ---` separates them, and comments say what to expect:
//! `prints:` a line of output, `error:` one found on this line before the run, `fails:` one found during it.

use std::path::Path;

use wavestep_model::Diagnostic;

use crate::support::{Program, RECORDED, UNRECORDED, line_of, words_of};

#[test]
fn programs_do_what_their_comments_say() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let mut faults = Vec::new();
    let mut count = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let mut line = 1;
        for text in std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n").split("// ---\n") {
            faults.extend(check(text).err().map(|fault| format!("{}:{line}: {fault}", path.display())));
            line += text.lines().count() + 1;
            count += 1;
        }
    }
    assert!(count > 50 && faults.is_empty(), "of {count} programs:\n{}", faults.join("\n"));
}

fn check(text: &str) -> Result<(), String> {
    let errors = marked(text, "// error: ");
    if !errors.is_empty() {
        return compare(&errors, &Program::new(text).errors());
    }
    let printed: String = marked(text, "// prints: ").iter().map(|(_, line)| format!("{line}\n")).collect();
    for (purpose, collect_always) in [(UNRECORDED, false), (RECORDED, true)] {
        let run = Program::new(text).collecting_always(collect_always).run(purpose);
        compare(&marked(text, "// fails: "), run.failure.as_slice())?;
        if run.output != printed {
            return Err(format!("it printed\n{}and not\n{printed}", run.output));
        }
    }
    Ok(())
}

fn marked<'a>(text: &'a str, mark: &str) -> Vec<(usize, &'a str)> {
    text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once(mark)?.1))).collect()
}

fn compare(wanted: &[(usize, &str)], found: &[Diagnostic]) -> Result<(), String> {
    let found: Vec<_> = found.iter().map(|error| (line_of(error), words_of(error))).collect();
    let agree =
        wanted.iter().zip(&found).all(|(wanted, found)| wanted.0 == found.0 && found.1.contains(wanted.1));
    if agree && wanted.len() == found.len() {
        Ok(())
    } else {
        Err(format!("wanted {wanted:?}, found {found:?}"))
    }
}

#[test]
fn a_file_runs_the_same_however_it_was_saved() {
    let text = "number 总数 = 1\nif (总数 > 0) {\n    print(\"好\" + 总数) // 注释\n}\nprint(1 / 0)\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace("    ", "\t"),
        text.replace("    ", "\u{3000}\u{a0}"),
        text.trim_end().into(),
    ];
    for bytes in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        let run = Program::new(bytes).run(RECORDED);
        assert_eq!((run.output.as_str(), run.failure.as_ref().map(line_of)), ("\"好1.0\"\n", Some(5)));
    }
}

#[test]
fn input_is_read_a_line_at_a_time() {
    let program = Program::new("print(num(input(\"age? \")) + 1, input(), input(), input())");
    assert_eq!(
        program.with_input(b"\xef\xbb\xbf41\r\n\nlast").run(RECORDED).output,
        "age? 42.0 \"\" \"last\" \"\"\n"
    );
}

#[test]
fn the_sorts_example_has_its_bug() {
    let run = Program::new(include_str!("../../../../../examples/sorts.rules")).run(RECORDED);
    assert_eq!(run.output, "[1.0, 2.0, 3.0, 4.0, 5.0]\n[2.0, 3.0, 4.0, 5.0, 1.0]\n");
}

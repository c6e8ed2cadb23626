//! Line coverage, as a table and as LCOV.

use std::path::Path;

use wavestep_engine::has_extension;
use wavestep_engine::suite::Coverage;
use wavestep_model::text::harmless;

pub const USUAL_FILE: &str = "lcov.info";

/// How many runs of missed lines a row names.
const MOST_RUNS_SHOWN: usize = 8;

fn reached(file: &Coverage) -> usize {
    file.lines.values().filter(|&&count| count > 0).count()
}

pub fn table(files: &[Coverage]) -> String {
    let width = files.iter().map(|file| file.name.len()).max().unwrap_or(0).max("Class".len());
    let row = |name: &str, reached: usize, all: usize, missed: String| {
        // Rounded down, so that 100% means every line.
        let percent = (reached * 100).checked_div(all).map_or("-".into(), |percent| format!("{percent}%"));
        format!("\n{:width$}  {percent:>7}  {:>11}  {missed}", harmless(name), format!("{reached}/{all}"))
            .trim_end()
            .to_owned()
    };
    let rows: String =
        files.iter().map(|file| row(&file.name, reached(file), file.lines.len(), missed(file))).collect();
    let total = row(
        "Total",
        files.iter().map(reached).sum(),
        files.iter().map(|file| file.lines.len()).sum(),
        String::new(),
    );
    format!("{:width$}  Covered  {:>11}  Missed{rows}{total}", "Class", "Lines")
}

fn missed(file: &Coverage) -> String {
    let lines: Vec<(u32, bool)> = file.lines.iter().map(|(&line, &count)| (line, count == 0)).collect();
    let mut runs = lines.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(|run| match run {
        [(first, _), .., (last, _)] => format!("{first}-{last}"),
        _ => run[0].0.to_string(),
    });
    let mut shown: Vec<String> = runs.by_ref().take(MOST_RUNS_SHOWN).collect();
    shown.extend(runs.next().map(|_| "...".into()));
    shown.join(", ")
}

pub fn write_lcov(files: &[Coverage], out: &mut dyn std::io::Write) -> std::io::Result<()> {
    files
        .iter()
        .try_for_each(|file| wavestep_report::write_lcov_record(&file.file, None, file.lines.clone(), out))
}

/// Whether a file is one that `write_lcov` made. A project's JavaScript tests write theirs under the same name.
pub fn is_earlier_report(path: &Path) -> bool {
    let is_ours = |line: &str| match line.split_once(':') {
        Some(("SF", source)) => has_extension(source.as_ref(), &["cls", "trigger"]),
        Some((key, _)) => ["TN", "DA", "LF", "LH"].contains(&key),
        None => line == "end_of_record",
    };
    std::fs::read_to_string(path).is_ok_and(|text| text.lines().all(is_ours))
}

//! The closing message of a recording in which tests failed.

use std::path::Path;

use wavestep_model::Outcome;

use super::binary_name;
use super::failure::note;
use super::recordings::Kept;

/// Names each failed test, in the command that opens it.
pub fn announce(recordings: &[Kept]) {
    let mut commands = Vec::new();
    let mut ran = 0;
    for Kept { path, tests, .. } in recordings {
        ran += tests.iter().filter(|test| test.outcome != Some(Outcome::Skipped)).count();
        let failed = tests.iter().filter(|test| test.has_failed());
        commands.extend(failed.map(|test| debug_command(path, &test.name)));
    }
    let heading = match commands.len() {
        0 => return,
        1 if ran == 1 => "the test failed; to open it at its failure:".into(),
        1 => format!("1 of {ran} tests failed; to open it at its failure:"),
        failed => format!("{failed} of {ran} tests failed; to open each at its failure:"),
    };
    note(format!("{heading}\n  {}", commands.join("\n  ")));
}

/// Quoted for a shell. No word of it can be taken for a flag.
fn debug_command(recording: &Path, test: &str) -> String {
    let mut path = recording.display().to_string();
    if path.starts_with('-') {
        path.insert_str(0, "./");
    }
    let joint = if test.starts_with('-') { '=' } else { ' ' };
    format!("{} debug {} --test{joint}{}", quoted(&binary_name()), quoted(&path), quoted(test))
}

fn quoted(word: &str) -> String {
    // It fails only for a NUL, which no path and no test's name has.
    shlex::try_quote(word).unwrap_or_default().into()
}

//! GTKWave's save file, so that a dump opens with its signals on screen, grouped and in the right base.

use std::io::Write;
use std::path::Path;

use wavestep_files::{Inputs, Output};
use wavestep_model::text::harmless;

use super::vcd::{VcdKind, VcdVariable};
use super::write_whole;
use crate::Result;

/// GTKWave is slow to open with more rows than this. The rest are in its tree.
const MOST_ROWS: usize = 500;

const SIGNED_DECIMAL: &str = "@420";
const PLAIN: &str = "@28";
const ASCII: &str = "@820";
const GROUP_START: &str = "@800200";
const GROUP_END: &str = "@1000200";

/// GTKWave passes over a line that starts so. The checksum after it tells whether the file has been edited.
const SIGNATURE: &str = "[*] wavestep ";

/// Leaves alone a file that the user has changed or that is not wavestep's, and then returns a sentence on that.
pub fn write_beside(dump_file: &Output, rows: &[&VcdVariable]) -> Result<Option<String>> {
    let path = dump_file.path().with_extension("gtkw");
    let Ok(output) = Inputs::default().unnamed_output(&path, is_as_written) else {
        return Ok(Some(format!("{} is kept as it is; remove it to get a new one", path.display())));
    };
    let mut content = Vec::new();
    write(rows, dump_file.path(), &mut content)?;
    write_whole(&output, |out| Ok(out.write_all(&[signature(&content).as_bytes(), &content].concat())?))?;
    Ok(None)
}

fn signature(content: &[u8]) -> String {
    format!("{SIGNATURE}{:08x}\n", crc32fast::hash(content))
}

fn is_as_written(path: &Path) -> bool {
    let bytes = std::fs::read(path).unwrap_or_default();
    let parts = bytes.split_at_checked(signature(&[]).len());
    parts.is_some_and(|(first_line, content)| first_line == signature(content).as_bytes())
}

fn write(rows: &[&VcdVariable], path: &Path, out: &mut dyn Write) -> std::io::Result<()> {
    let name = |path: &Path| harmless(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned();
    // With `savefile`, the dump is looked for beside this file.
    writeln!(out, "[dumpfile] \"{}\"\n[savefile] \"{}\"", name(path), name(&path.with_extension("gtkw")))?;
    writeln!(out, "[signals_width] 280")?;
    let rows = &rows[..rows.len().min(MOST_ROWS)];
    for group in rows.chunk_by(|a, b| a.name.scopes == b.name.scopes) {
        let title = group[0].name.scopes.join(".");
        if !title.is_empty() {
            writeln!(out, "{GROUP_START}\n-{title}")?;
        }
        group.iter().try_for_each(|variable| row(variable, out))?;
        if !title.is_empty() {
            writeln!(out, "{GROUP_END}\n-{title}")?;
        }
    }
    Ok(())
}

/// GTKWave keeps a wire's range in its name, and drops the range of any other type.
fn row(variable: &VcdVariable, out: &mut dyn Write) -> std::io::Result<()> {
    let (flags, range) = match variable.kind {
        VcdKind::Integer(_) => (SIGNED_DECIMAL, String::new()),
        VcdKind::Ascii(_) => (ASCII, format!("[{}:0]", variable.kind.bits() - 1)),
        VcdKind::Bit if variable.has_range() => (PLAIN, "[0]".into()),
        VcdKind::Bit | VcdKind::Real | VcdKind::String => (PLAIN, String::new()),
    };
    let scopes: String = variable.name.scopes.iter().map(|scope| format!("{scope}.")).collect();
    writeln!(out, "{flags}\n{scopes}{}{range}", variable.name.own)
}

//! Records as CSV.

use std::borrow::Cow;
use std::path::Path;

use csv::StringRecord;
use serde_json::{Map, Value};
use wavestep_engine::LaunchError;
use wavestep_model::Source;

use crate::project::unusable;

/// The delimiters that `sf data export bulk` can write. No field's name has one.
const DELIMITERS: &[u8] = b",;\t|^`";

/// How the Bulk API writes null.
const NULL: &str = "#N/A";

/// The most parts that a column's name has, as in `Contacts.records.0.Owner.Name`.
const DEEPEST: usize = 16;

/// What a spreadsheet calls a row of totals, in lower case.
const TOTALS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

/// Returns each row with its line. A column such as `Account.Name` becomes a record inside the row's.
pub fn read(
    path: &Path,
    encoding: Option<&str>,
    mut each: impl FnMut(u64, Map<String, Value>) -> Result<(), LaunchError>,
) -> Result<(), LaunchError> {
    let source = Source::read(path, encoding)?;
    let header = source
        .text()
        .lines()
        .find(|line| !line.trim().is_empty())
        .ok_or_else(|| unusable(path, "it is empty"))?;
    let delimiter = header.bytes().find(|byte| DELIMITERS.contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .trim(csv::Trim::Headers)
        .from_reader(source.text().as_bytes());
    let mut names = reader.headers().map_err(|cause| unusable(path, cause))?.clone();
    let mut rows = reader.records();
    // Excel's way to name the delimiter.
    if header.starts_with("sep=") {
        names = rows.next().transpose().map_err(|cause| unusable(path, cause))?.unwrap_or_default();
    }
    let mut rows = rows.collect::<Result<Vec<_>, _>>().map_err(|cause| unusable(path, cause))?;
    rows.retain(|row| row.iter().any(|text| !text.trim().is_empty()));
    if let Some((last, above)) = rows.split_last()
        && is_totals(last, above)
    {
        let line = line_of(last, source.text());
        let remedy = "delete it, or move it up if it is a record";
        return Err(unusable(path, format!("line {line} is the total of the lines above it; {remedy}")));
    }
    for row in rows {
        let line = line_of(&row, source.text());
        let mut record = Map::new();
        let is_named = |index: usize| names.get(index).is_some_and(|name| !name.is_empty());
        let mut filled = (0..row.len()).filter(|&index| !row[index].trim().is_empty());
        if row.len() < names.len() || !filled.all(is_named) {
            let cause =
                format!("line {line} does not have one value for each field that the first line names");
            return Err(unusable(path, cause));
        }
        for (name, text) in
            names.iter().zip(&row).filter(|(_, text)| !text.trim().is_empty() && *text != NULL)
        {
            let is_new = put(&mut record, &Vec::from_iter(name.splitn(DEEPEST, '.')), unguarded(text));
            if !is_new && !name.ends_with(".totalSize") {
                return Err(unusable(path, format!("line {line}: two columns give {name}")));
            }
        }
        if !record.is_empty() {
            each(line, record)?;
        }
    }
    Ok(())
}

/// A row's line number. The CSV reader's own points at the first of any blank lines before the row.
fn line_of(row: &StringRecord, text: &str) -> u64 {
    row.position().map_or(0, |start| {
        let blanks = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n');
        start.line() + blanks.count() as u64
    })
}

/// Whether a row holds a column's sum, and is labelled as totals or else has no text where every other row has.
/// Neither sign will do alone: an account may be called Total, and 3 may follow 1 and 2.
fn is_totals(row: &StringRecord, above: &[StringRecord]) -> bool {
    fn cell(row: &StringRecord, index: usize) -> &str {
        row.get(index).unwrap_or_default().trim()
    }
    let number = |row, index| cell(row, index).parse::<f64>().ok();
    let is_text = |row, index| !cell(row, index).is_empty() && number(row, index).is_none();
    let is_marked = match Vec::from_iter((0..row.len()).filter(|&index| is_text(row, index)))[..] {
        [] => (0..row.len()).any(|index| above.iter().all(|other| is_text(other, index))),
        [label] => TOTALS.contains(&&*cell(row, label).trim_end_matches(':').to_lowercase()),
        _ => false,
    };
    let is_sum = |index| {
        let sum: f64 = above.iter().filter_map(|other| number(other, index)).sum();
        // A spreadsheet writes a sum as it shows it, which is mostly to the cent.
        sum != 0.0 && number(row, index).is_some_and(|total| (total - sum).abs() <= 0.005 + sum.abs() * 1e-12)
    };
    is_marked && (0..row.len()).any(is_sum)
}

fn put(record: &mut Map<String, Value>, path: &[&str], text: &str) -> bool {
    match path {
        [name] => record.insert((*name).into(), text.into()).is_none(),
        [name, rest @ ..] => {
            let inner = record.entry(*name).or_insert_with(|| Map::new().into());
            inner.as_object_mut().is_some_and(|inner| put(inner, rest, text))
        }
        [] => false,
    }
}

fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) || bare == NULL
}

/// Text that a spreadsheet would take for a formula gains an apostrophe, which [`read`] takes off.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

//! An explanation as a tree of text, one line to a cause.

use wavestep_explain::{Cause, Explanation, Relation};
use wavestep_expressions::UNKNOWN;
use wavestep_model::text::harmless;

use crate::layout::{cut, cut_start, grouped, pad, width};
use crate::style::*;

/// Unless all is asked for, no section starts after this many lines.
const SCREENFUL: usize = 40;
/// A deeper cause is indented no further.
const DEEPEST: usize = 10;

enum Row<'a> {
    Cause {
        branch: String,
        read: &'a Cause,
        given: &'a Cause,
        copies: Vec<&'a Cause>,
    },
    /// It is not in columns.
    Remark(String),
}

struct Tree<'a> {
    causes: &'a [Cause],
    children: Vec<Vec<usize>>,
    rows: Vec<Row<'a>>,
}

/// `more_by` says how to ask for all of it. With none, all is shown.
pub fn explanation(explanation: &Explanation, more_by: Option<&str>, columns: usize) -> Vec<String> {
    let causes = &explanation.causes[..];
    let mut tree = Tree { causes, children: children_in_section(causes), rows: Vec::new() };
    let mut left_out = 0;
    for section in causes.chunk_by(|one, other| one.section == other.section) {
        if more_by.is_some()
            && (left_out > 0 || (section[0].id > 0 && tree.rows.len() + section.len() / 2 > SCREENFUL))
        {
            left_out += section.len();
        } else {
            tree.add_section(section);
        }
    }
    let mut lines: Vec<String> = explanation.summary.iter().map(|text| harmless(text).into_owned()).collect();
    lines.extend(in_columns(&tree.rows, columns));
    if causes[..causes.len() - left_out].iter().any(|cause| !cause.sure) {
        lines.push(paint(FAINT, "? marks a cause that may not be one."));
    }
    match more_by {
        Some(way) if left_out > 0 => {
            lines
                .push(paint(FAINT, format!("… {left_out} more, further back; {} lists them", harmless(way))));
        }
        _ if explanation.more => {
            lines.push(paint(
                FAINT,
                "… there are more, further back; go to a cause's step and explain from there",
            ));
        }
        _ => {}
    }
    lines
}

/// What the statement that `why` went to read, each with its number.
pub fn reads(reads: &[Cause], columns: usize) -> Vec<String> {
    if reads.is_empty() {
        return Vec::new();
    }
    let mut rows = Vec::new();
    for read in reads {
        rows.push(Row::Cause { branch: format!("  {} ", read.id), read, given: read, copies: Vec::new() });
    }
    let heading = paint(FAINT, "It read these; `why NUMBER` goes on to one.");
    std::iter::once(heading).chain(in_columns(&rows, columns)).collect()
}

impl<'a> Tree<'a> {
    fn add_section(&mut self, section: &'a [Cause]) {
        let tops: Vec<&Cause> =
            section.iter().filter(|cause| cause.parent.is_none_or(|parent| parent < section[0].id)).collect();
        for siblings in tops.chunk_by(|one, other| one.parent == other.parent) {
            let ids: Vec<usize> = siblings.iter().map(|cause| cause.id).collect();
            match siblings[0].parent.map(|parent| &self.causes[parent]) {
                None => self.add(ids[0], String::new(), "", 0),
                Some(parent) => {
                    let heading =
                        format!("Behind {} at {}:", label(parent, 60), harmless(&parent.point.position()));
                    self.rows.push(Row::Remark(heading));
                    self.add_siblings(&ids, "", 0, false);
                }
            }
        }
    }

    fn add(&mut self, id: usize, branch: String, indent: &str, depth: usize) {
        let read = &self.causes[id];
        let (copies, given) = passed_on(read, self.causes, &self.children);
        self.rows.push(Row::Cause { branch, read, given, copies: copies.clone() });
        let children = self.children[given.id].clone();
        let mut remarks = remarks(read, given, &copies);
        remarks.extend(also_read(given));
        if !remarks.is_empty() {
            let rail = if children.is_empty() { " " } else { "│" };
            self.rows.push(Row::Remark(format!("{indent}{rail} {}", remarks.join("; "))));
        }
        self.add_siblings(&children, indent, depth, depth >= DEEPEST);
    }

    fn add_siblings(&mut self, ids: &[usize], indent: &str, depth: usize, is_flat: bool) {
        for (index, &id) in ids.iter().enumerate() {
            let (branch, rail) = if index + 1 == ids.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
            if is_flat {
                // Its parent's step says where it hangs.
                let parent = self.causes[id].parent.and_then(|parent| self.causes[parent].point.step);
                let from = parent.map(|step| format!("{step}")).unwrap_or_default();
                self.add(id, format!("{indent}{from}← "), indent, depth + 1);
            } else {
                self.add(id, format!("{indent}{branch}"), &format!("{indent}{rail}"), depth + 1);
            }
        }
    }
}

/// By cause, those of its children that are in its own section.
pub fn children_in_section(causes: &[Cause]) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); causes.len()];
    for cause in causes {
        if let Some(parent) = cause.parent.filter(|&parent| causes[parent].section == cause.section) {
            children[parent].push(cause.id);
        }
    }
    children
}

/// The copies that only passed a value on to where it was read, and the cause that gave it.
pub fn passed_on<'a>(
    read: &'a Cause,
    causes: &'a [Cause],
    children: &[Vec<usize>],
) -> (Vec<&'a Cause>, &'a Cause) {
    let mut given = read;
    let mut copies = Vec::new();
    while let [only] = children[given.id][..]
        && given.copy
        && given.parent.is_some()
        && causes[only].role == Some("value")
        && causes[only].sure
        && causes[only].through.is_none()
    {
        copies.push(given);
        given = &causes[only];
    }
    (copies, given)
}

/// What does not fit a cause's own line.
pub fn remarks(read: &Cause, given: &Cause, copies: &[&Cause]) -> Vec<String> {
    let mut remarks = Vec::new();
    if !given.path.is_empty() {
        remarks.extend(given.note.clone());
    }
    if !copies.is_empty() {
        let place = |copy: &&Cause| match copy.point.line {
            Some(line) if copy.point.file == given.point.file => format!("line {line}"),
            _ => copy.point.position(),
        };
        let mut places: Vec<String> = copies.iter().rev().map(place).collect();
        places.dedup();
        remarks.push(format!("passed on by {}", places.join(", ")));
    }
    remarks.extend(read.through.as_ref().map(|file| format!("by way of {file}")));
    remarks.iter().map(|remark| harmless(remark).into_owned()).collect()
}

fn also_read(given: &Cause) -> Option<String> {
    let also: Vec<String> = (given.also.iter().take(4))
        .map(|other| match &other.value {
            Some(value) => format!("{} = {}", cut(&other.path, 24), cut(value, 24)),
            None => cut(&other.path, 24),
        })
        .collect();
    (!also.is_empty()).then(|| format!("also read {}", harmless(&also.join(", "))))
}

/// `total = 730`, or `i < n is true`, in this many columns.
pub fn label(cause: &Cause, room: usize) -> String {
    let text = if !cause.operands.is_empty() {
        let told = |operand: &wavestep_explain::Operand| {
            format!("{} is {}", operand.text, operand.value.as_deref().unwrap_or(UNKNOWN))
        };
        // The last operand decided.
        return cut_start(&harmless(&cause.operands.iter().map(told).collect::<Vec<_>>().join(", ")), room);
    } else if cause.path.is_empty() {
        cause.note.clone().unwrap_or_default()
    } else if let Some(value) = &cause.value {
        let path_room = room.saturating_sub(width(value) + 3).max(room / 2);
        format!("{} = {value}", cut(&cause.path, path_room))
    } else {
        cause.path.clone()
    };
    cut(&harmless(&text), room)
}

/// The values of a few other passes, as far as they fit. One of them may be the wrong one.
fn other_values(read: &Cause, given: &Cause, room: usize) -> String {
    let differs = given.earlier.iter().any(|pass| pass.value != read.value);
    if !differs || given.passes > given.earlier.len() + 1 || room < 10 {
        return String::new();
    }
    let values: Vec<&str> =
        given.earlier.iter().map(|pass| pass.value.as_deref().unwrap_or(UNKNOWN)).collect();
    format!(" (also {})", cut(&harmless(&values.join(", ")), room - " (also )".len()))
}

fn in_columns(rows: &[Row], columns: usize) -> Vec<String> {
    let room = (columns / 2).max(30);
    let is_threaded = rows.iter().any(|row| match (row, &rows[0]) {
        (Row::Cause { given, .. }, Row::Cause { given: first, .. }) => {
            given.point.thread != first.point.thread
        }
        _ => false,
    });
    let cells = |row: &Row| {
        let Row::Cause { branch, read, given, copies } = row else { return Default::default() };
        let doubt = if read.sure { "" } else { "? " };
        let passes = copies.iter().map(|copy| copy.passes).fold(given.passes, usize::max);
        let more = if given.more_passes { "+" } else { "" };
        let count = if passes > 1 { format!(" ×{}{more}", grouped(passes as u64)) } else { String::new() };
        let room = room.saturating_sub(width(branch) + width(doubt) + width(&count)).max(20);
        let label = label(read, room);
        let count = count + &other_values(read, given, room.saturating_sub(width(&label)));
        let mut when = given.point.step.map(|step| format!("step {step}")).unwrap_or_default();
        if is_threaded {
            when += &format!(" {}", cut(&harmless(&given.point.thread), 20));
        }
        [format!("{branch}{doubt}{label}{count}"), harmless(&given.point.position()).into_owned(), when]
    };
    let cells: Vec<[String; 3]> = rows.iter().map(cells).collect();
    let widths = [0, 1, 2].map(|column| cells.iter().map(|row| width(&row[column])).max().unwrap_or(0));
    let source_room = columns.saturating_sub(widths.iter().sum::<usize>() + 6);
    let line = |(row, [label, position, when]): (&Row, &[String; 3])| match row {
        Row::Remark(text) => paint(FAINT, cut(text, columns.max(40))),
        Row::Cause { read, given, .. } => {
            let style = if read.relation == Relation::Control { WAVE } else { STRONG };
            let source = given.source.as_deref().filter(|_| source_room >= 12).unwrap_or_default();
            let rest = format!(
                "{}  {}",
                pad(when, widths[2]),
                cut(&harmless(&source.replace('\t', " ")), source_room)
            );
            format!(
                "{}  {}  {}",
                paint(style, pad(label, widths[0])),
                pad(position, widths[1]),
                rest.trim_end()
            )
        }
    };
    rows.iter().zip(&cells).map(line).collect()
}

//! The names beside the rows. Where whole names would not fit, what several share becomes a heading.

use wavestep_expressions::{Names, Signal};
use wavestep_model::text::harmless;

use crate::layout::{cut_start, width};

pub struct Label {
    /// The row's thread and function, unless its name has them.
    pub heading: String,
    pub name: String,
}

pub fn labels(signals: &[Signal], names: &Names, room: usize) -> Vec<Label> {
    let all_fit = signals.iter().all(|signal| width(&harmless(signal.name())) <= room);
    let label = |signal| {
        let parts = if all_fit { None } else { split(signal, names) };
        let (owner, own) = parts.unwrap_or(("", signal.name()));
        let indent = if owner.is_empty() { "" } else { "  " };
        let name = format!("{indent}{}", cut_start(&harmless(own), room - indent.len()));
        Label { heading: harmless(owner).into(), name }
    };
    signals.iter().map(label).collect()
}

/// `left/Bank.main` and `account.balance`.
fn split<'a>(signal: &'a Signal, names: &Names) -> Option<(&'a str, &'a str)> {
    let [root] = signal.roots() else { return None };
    let name = signal.name();
    let whole = names.whole(root.variable);
    let start = name.find(&whole).filter(|&start| start == 0 || name[..start].ends_with('/'))?;
    let (owner, own) = name.split_at(start + whole.len() - names.own(root.variable).len());
    Some((owner.trim_end_matches('.'), own))
}

//! Where two runs part, as text.

use wavestep_model::text::harmless;
use wavestep_waveforms::diff::{BRANCH, Comparison, Difference, Evidence};

use crate::layout::grouped;
use crate::style::*;

const MOST_NAMED: usize = 8;

pub fn describe_comparison(comparison: &Comparison, titles: &[String; 2]) -> String {
    let agreed =
        format!("{} write{}", grouped(comparison.agreed), if comparison.agreed == 1 { "" } else { "s" });
    let mut out = match &comparison.difference {
        None if comparison.unknown.is_some() => {
            format!("They may differ: what is known agrees in {agreed}, but not all is known.\n")
        }
        None => format!("No difference in {agreed}.\n"),
        Some(difference) => {
            let place = if difference.signal == BRANCH { "a branch".into() } else { name(difference) };
            let place = paint(STRONG, place);
            let sides = describe_sides(difference, titles);
            match &comparison.first_write {
                None => format!("They part at {place}, after agreeing on {agreed}.\n{sides}"),
                Some(write) => {
                    format!("They part at {place}.\n{sides}{}", describe_write(write, titles, &agreed))
                }
            }
        }
    };
    if comparison.unsure {
        out += "\nIt is not sure that this is what makes them differ.\n";
    }
    if comparison.more {
        out += "\nThe search for an earlier cause stopped at its limit.\n";
    }
    if comparison.unknown.is_some() && comparison.difference.is_some() {
        out += "\nThey may part earlier.\n";
    }
    out.extend(describe_doubts(comparison, titles).iter().map(|line| format!("{}\n", harmless(line))));
    if !comparison.not_compared.is_empty() {
        let named = comparison.not_compared.iter().map(String::as_str).take(MOST_NAMED);
        let named: Vec<&str> =
            named.chain((comparison.not_compared.len() > MOST_NAMED).then_some("…")).collect();
        out += &format!(
            "\n{}\n",
            paint(FAINT, format!("On one side only, so not compared: {}", harmless(&named.join(", "))))
        );
    }
    out
}

/// A sentence for each side on which a difference could be hidden.
pub fn describe_doubts(comparison: &Comparison, titles: &[String; 2]) -> Vec<String> {
    let doubts = comparison.unknown.iter().flat_map(|doubts| [&doubts.left, &doubts.right]);
    doubts
        .zip(titles)
        .filter_map(|(doubt, title)| Some(format!("{title}: could not tell {}.", doubt.as_ref()?)))
        .collect()
}

/// Which way a test went, as in `n > 7 is false`.
pub fn describe_test(test: &str, outcome: &str) -> String {
    let verb = if matches!(outcome, "true" | "false") { "is" } else { "leads to" };
    format!("{test} {verb} {outcome}")
}

fn name(difference: &Difference) -> String {
    harmless(&difference.signal).to_string()
}

fn describe_sides(difference: &Difference, titles: &[String; 2]) -> String {
    let sides = [&difference.left, &difference.right].into_iter().zip(titles);
    sides.map(|(evidence, title)| side(&name(difference), evidence, title)).collect()
}

/// The first write that differs, in brief.
fn describe_write(write: &Difference, titles: &[String; 2], agreed: &str) -> String {
    let mut out =
        format!("\nThe first write that differs is to {}, after agreeing on {agreed}.\n", name(write));
    for (evidence, title) in [&write.left, &write.right].into_iter().zip(titles) {
        let what = match &evidence.value {
            Some(value) => format!("{}, at {}", harmless(value), place(evidence)),
            None => "no such write".into(),
        };
        out += &format!("    {}: {what}\n", harmless(title));
    }
    out
}

fn place(evidence: &Evidence) -> String {
    let step = evidence.point.step.map(|step| format!("step {step}, ")).unwrap_or_default();
    format!("{step}{}", harmless(&evidence.point.position()))
}

fn side(signal: &str, evidence: &Evidence, title: &str) -> String {
    let value = evidence.value.as_deref().map(|value| paint(CHANGED, harmless(value)));
    let what = match (value, &evidence.test) {
        (Some(_), Some(test)) => {
            let outcome = describe_test(test, evidence.value.as_deref().unwrap_or_default());
            format!("{}, at", paint(CHANGED, harmless(&outcome)))
        }
        (Some(value), None) if signal == BRANCH => format!("{value}, at"),
        (Some(value), None) => format!("{signal} = {value}, at"),
        (None, _) if signal == BRANCH => "has no such branch, and runs".into(),
        (None, _) if evidence.point.line.is_none() => {
            format!("does not write {signal} again before it ends, at")
        }
        (None, _) => format!("does not write {signal} here, and goes on to"),
    };
    let mut out = format!("\n{}: {what} {}\n", paint(STRONG, harmless(title)), place(evidence));
    out.extend(evidence.source.iter().map(|line| format!("    {}\n", harmless(&line.replace('\t', " ")))));
    let reads: Vec<String> = evidence
        .reads
        .iter()
        .map(|(path, value)| format!("{} = {}", harmless(path), value.as_str().unwrap_or_default()))
        .collect();
    out.extend((!reads.is_empty()).then(|| format!("    {} {}\n", paint(FAINT, "reads"), reads.join(", "))));
    out
}

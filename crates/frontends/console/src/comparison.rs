//! Where two runs part, as text.

use wavestep_model::text::harmless;
use wavestep_waveforms::diff::{Comparison, Evidence};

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
            let signal = harmless(&difference.signal);
            let sides = [&difference.left, &difference.right]
                .into_iter()
                .zip(titles)
                .map(|(evidence, title)| side(&signal, evidence, title));
            format!(
                "They part at {}, after agreeing on {agreed}.\n{}",
                paint(STRONG, &signal),
                sides.collect::<String>()
            )
        }
    };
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

fn side(signal: &str, evidence: &Evidence, title: &str) -> String {
    let step = evidence.point.step.map(|step| format!("step {step}, ")).unwrap_or_default();
    let what = match &evidence.value {
        Some(value) => format!("{signal} = {}, at", paint(CHANGED, value)),
        None if evidence.point.line.is_none() => format!("does not write {signal} again before it ends, at"),
        None => format!("does not write {signal} here, and goes on to"),
    };
    let mut out = format!(
        "\n{}: {what} {step}{}\n",
        paint(STRONG, harmless(title)),
        harmless(&evidence.point.position())
    );
    out.extend(evidence.source.iter().map(|line| format!("    {}\n", harmless(&line.replace('\t', " ")))));
    let reads: Vec<String> = evidence
        .reads
        .iter()
        .map(|(path, value)| format!("{} = {}", harmless(path), value.as_str().unwrap_or_default()))
        .collect();
    out.extend((!reads.is_empty()).then(|| format!("    {} {}\n", paint(FAINT, "reads"), reads.join(", "))));
    out
}

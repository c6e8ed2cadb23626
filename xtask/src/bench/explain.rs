//! Explanations and lists of calls on long recordings, beside the time that recording took.

use std::path::Path;

use anyhow::Result;
use wavestep_testkit::tools;

use super::long_runs::{LONG, SHORT};
use super::measure::{Cost, once, quickest};
use super::{Bench, heading, row};
use crate::shell::{command, read};

const ROUNDS: usize = 3;

const OF_JAVA: &[&[&str]] = &[
    &["explain", "--output", " "],
    &["explain", "seed"],
    &["explain", "orders[500].quantity"],
    &["calls", "getTotal"],
];
const OF_RULES: &[&[&str]] = &[&["explain", "xs[0]"], &["explain", "seed"], &["calls", "bubble"]];

pub fn run(bench: &Bench) -> Result<()> {
    let javac = bench.tool(tools::JDK)?;
    let classes = bench.scratch("orders");
    read(command(&javac, ["-g", "-d"]).arg(&classes).arg("bench/Orders.java"))?;
    heading(&["Run", "Question", "s", "÷ `record`", "Peak MB"]);
    for rounds in ["2500", "25000"] {
        let recording = bench.scratch("orders.wst");
        let mut record = bench.wavestep(["record", "--source-path", "bench", "-o"]);
        record.arg(&recording).arg("--").arg(javac.with_file_name("java")).arg("-cp").arg(&classes);
        let cost = once(record.args(["Orders", rounds]))?;
        ask(bench, "Orders.java", &recording, &cost, OF_JAVA)?;
    }
    for run in [SHORT, LONG] {
        let recorded = bench.recorded(run)?;
        ask(bench, "long.rules", &recorded.file, &recorded.cost, OF_RULES)?;
    }
    Ok(())
}

fn ask(bench: &Bench, program: &str, recording: &Path, recorded: &Cost, questions: &[&[&str]]) -> Result<()> {
    let steps = bench.steps(recording)? as f64 / 1e6;
    for question in questions {
        let mut command = bench.wavestep(&question[..1]);
        command.arg(recording).args(&question[1..]);
        let [cost] = quickest([command], ROUNDS)?;
        row(&[
            format!("{program}, {steps:.0}M steps"),
            format!("`{}`", question.join(" ").trim_end()),
            format!("{:.2}", cost.seconds),
            format!("{:.2}", cost.seconds / recorded.seconds),
            format!("{:.0}", cost.megabytes),
        ]);
    }
    Ok(())
}

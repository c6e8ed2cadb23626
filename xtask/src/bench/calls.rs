//! Calls on a long Java recording, beside the plain fields that they read.

use std::path::Path;

use anyhow::Result;
use wavestep_testkit::tools;

use super::debugger::Debugger;
use super::measure::once_with;
use super::{Bench, heading, row};
use crate::shell::{command, read};

const PLACES: u64 = 40;
const ROUNDS: usize = 3;

/// The first of each pair is the peer of the second.
const PAIRS: [[&str; 2]; 2] =
    [["order.quantity", "order.getQuantity()"], ["order.price * order.quantity", "order.getTotal()"]];

pub fn run(bench: &Bench) -> Result<()> {
    let javac = bench.tool(tools::JDK)?;
    let classes = bench.scratch("orders");
    let recording = bench.scratch("orders.wst");
    read(command(&javac, ["-g", "-d"]).arg(&classes).arg("bench/Orders.java"))?;
    let mut record = bench.wavestep(["record", "--source-path", "bench", "-o"]);
    record.arg(&recording).arg("--").arg(javac.with_file_name("java")).arg("-cp").arg(&classes);
    read(record.args(["Orders", "25000"]))?;
    println!("\n{:.0}M steps.", bench.steps(&recording)? as f64 / 1e6);

    heading(&["`print`", "Median, ms", "Worst, ms"]);
    // The last reads an object that the stop has not shown.
    for expression in PAIRS.into_iter().flatten().chain(["orders[(round + 500) % 1000].getTotal()"]) {
        let times = print_times(bench, &recording, expression)?;
        row(&[
            format!("`{expression}`"),
            format!("{:.2}", times[times.len() / 2]),
            format!("{:.2}", times[times.len() - 1]),
        ]);
    }

    heading(&["`find`", "s", "÷ its peer"]);
    let conditions = [&["amount"][..], &PAIRS.concat()].concat();
    let mut best = vec![f64::INFINITY; conditions.len()];
    for _ in 0..ROUNDS {
        for (best, value) in best.iter_mut().zip(&conditions) {
            let mut find = bench.wavestep(["find"]);
            *best = best.min(once_with(find.arg(&recording).arg(format!("{value} < 0")), &[1])?.seconds);
        }
    }
    for (index, value) in conditions.iter().enumerate() {
        let ratio = if value.ends_with(')') {
            format!("{:.2}", best[index] / best[index - 1])
        } else {
            String::new()
        };
        row(&[format!("`{value} < 0`"), format!("{:.2}", best[index]), ratio]);
    }
    Ok(())
}

/// At places spread through the run and visited out of order, from the least to the most.
fn print_times(bench: &Bench, recording: &Path, expression: &str) -> Result<Vec<f64>> {
    let steps = bench.steps(recording)?;
    let (mut debugger, _) = Debugger::open(bench.wavestep(["debug"]).arg(recording))?;
    let mut times = Vec::new();
    for place in (0..PLACES).map(|turn| turn * 17 % PLACES + 1) {
        debugger.go(&format!("goto {}", steps / (PLACES + 1) * place))?;
        debugger.go("until 31")?;
        times.push(debugger.print(expression)?);
    }
    debugger.quit()?;
    times.sort_by(f64::total_cmp);
    Ok(times)
}

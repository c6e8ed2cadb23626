//! Recording a JVM, beside plain `java` and beside single-stepping through JDI.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use wavestep_testkit::tools;

use super::measure::{geometric_mean, once, quickest};
use super::{Bench, heading, row};
use crate::shell::{command, read};

const ROUNDS: usize = 3;
/// The oracle would need a day for a whole run.
const ORACLE_STEPS: u32 = 4000;

/// Each with a size at which start-up hardly counts, and the millions of steps a second that instrumenting it
/// by hand reached, where that was tried.
const PROGRAMS: [(&str, &str, Option<f64>); 5] = [
    ("BubbleSort", "12000", Some(98.0)),
    ("Fib", "38", Some(67.0)),
    ("Tree", "800000", Some(21.0)),
    ("Words", "2000000", None),
    ("Workers", "200000", None),
];

pub fn run(bench: &Bench) -> Result<()> {
    let javac = bench.tool(tools::JDK)?;
    let classes = bench.scratch("classes");
    let recording = bench.scratch("java.wst");
    let sources = PROGRAMS
        .map(|program| program.0)
        .into_iter()
        .chain(["JdiOracle"])
        .map(|name| format!("bench/{name}.java"));
    read(command(&javac, ["-g", "examples/java/Sorts.java", "-d"]).arg(&classes).args(sources))?;
    let plain = |arguments: &[&str]| {
        let mut java = command(javac.with_file_name("java"), ["-cp"]);
        java.arg(&classes).args(arguments);
        java
    };
    let recorded = |arguments: &[&str]| {
        let java = plain(arguments);
        let mut record = bench.wavestep(["record", "-o"]);
        record.arg(&recording).arg("--").arg(java.get_program()).args(java.get_args());
        record
    };

    heading(&[
        "Program",
        "Steps, M",
        "`record`, s",
        "÷ `java`",
        "M steps/s",
        "Oracle, steps/s",
        "÷ oracle",
        "÷ by hand",
        "Bytes a step",
        "Peak MB",
    ]);
    let mut gains = [Vec::new(), Vec::new()];
    for (name, large, by_hand) in PROGRAMS {
        ensure!(
            read(&mut recorded(&[name]))? == read(&mut plain(&[name]))?,
            "{name} prints something else when recorded"
        );
        let oracle = oracle_rate(plain(&[
            "JdiOracle",
            "--quiet",
            "--max-steps",
            &ORACLE_STEPS.to_string(),
            &classes.to_string_lossy(),
            name,
        ]))?;
        for (arguments, gains) in [&[name][..], &[name, large]].into_iter().zip(&mut gains) {
            let [java, record] = quickest([plain(arguments), recorded(arguments)], ROUNDS)?;
            let steps = bench.steps(&recording)? as f64;
            let rate = steps / record.seconds;
            gains.extend(by_hand.map(|_| rate / oracle));
            row(&[
                arguments.join(" "),
                format!("{:.1}", steps / 1e6),
                format!("{:.2}", record.seconds),
                format!("{:.1}", record.seconds / java.seconds),
                format!("{:.1}", rate / 1e6),
                format!("{oracle:.0}"),
                format!("{:.0}", rate / oracle),
                by_hand.map(|millions| format!("{:.2}", rate / 1e6 / millions)).unwrap_or_default(),
                format!("{:.2}", std::fs::metadata(&recording)?.len() as f64 / steps),
                format!("{:.0}", record.megabytes),
            ]);
        }
    }
    let [usual, large] = gains.map(geometric_mean);
    println!(
        "\nThe first three programs, by geometric mean: {usual:.0} times the oracle, and {large:.0} at the larger sizes."
    );
    println!("Peak MB is that of the larger of the two processes.");

    let [java, record] = quickest([plain(&["Sorts"]), recorded(&["Sorts"])], 3 * ROUNDS)?;
    println!("Recording adds {:.2} s to the {:.2} s of Sorts.", record.seconds - java.seconds, java.seconds);
    let [short, long] = ["1000000", "4000000"].map(|words| once(&mut recorded(&["-Xmx96m", "Words", words])));
    println!(
        "Words, which makes garbage, peaks at {:.0} MB for a million words and {:.0} MB for four million.",
        short?.megabytes, long?.megabytes
    );
    Ok(())
}

/// The oracle's own figure, from its first stop to its last, which leaves out its start-up.
pub fn oracle_rate(mut oracle: Command) -> Result<f64> {
    let report = String::from_utf8_lossy(&oracle.output()?.stderr).into_owned();
    let rate = report.split_once(" steps/s").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    rate.with_context(|| format!("the oracle said: {report}"))
}

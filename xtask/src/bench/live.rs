//! Recording a live process by stepping it: a JVM beside JDI, and Dart and Python beside a plain client.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use wavestep_testkit::tools;

use super::java::oracle_rate;
use super::measure::once_with;
use super::{Bench, heading, row};
use crate::shell::{command, read};

const ROUNDS: usize = 3;
const JVM_STEPS: u32 = 3000;
const ADAPTER_STEPS: u32 = 200;
/// The status of a recording that reached its limit.
const AT_LIMIT: &[i32] = &[3];

pub fn run(bench: &Bench) -> Result<()> {
    jvm(bench)?;
    adapters(bench)
}

fn best(mut rate: impl FnMut() -> Result<[f64; 2]>) -> Result<[f64; 2]> {
    (0..ROUNDS).try_fold([0.0_f64; 2], |[a, b], _| rate().map(|[c, d]| [a.max(c), b.max(d)]))
}

fn limited(bench: &Bench, steps: u32, arguments: &[&str]) -> Command {
    let mut record = bench.wavestep(["record", "--max-steps", &steps.to_string(), "-o"]);
    record.arg(bench.scratch("live.wst")).args(arguments);
    record
}

fn jvm(bench: &Bench) -> Result<()> {
    let javac = bench.tool(tools::JDK)?;
    let classes = bench.scratch("live-classes");
    let programs = ["BubbleSort", "Fib", "Tree"];
    let sources = programs.iter().chain(&["JdiOracle"]).map(|name| format!("bench/{name}.java"));
    read(command(&javac, ["-g", "-d"]).arg(&classes).args(sources))?;
    let classes = classes.to_string_lossy();
    let java =
        |arguments: &[&str]| command(javac.with_file_name("java"), [&["-cp", &classes], arguments].concat());
    heading(&["Program", "`record --attach`, steps/s", "Oracle, steps/s", "÷ oracle"]);
    for program in programs {
        let seconds = |steps| -> Result<f64> {
            let agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";
            let mut jvm = java(&[agent]).arg(program).stdout(Stdio::piped()).spawn()?;
            let mut lines = BufReader::new(jvm.stdout.take().context("no pipe")?).lines();
            let banner = lines.next().context("the JVM did not listen")??;
            let address = format!("127.0.0.1:{}", banner.rsplit(' ').next().unwrap_or_default());
            let cost = once_with(&mut limited(bench, steps, &["--attach", &address]), AT_LIMIT);
            jvm.kill().and_then(|()| jvm.wait())?;
            Ok(cost?.seconds)
        };
        // The quickest start is taken off, so that a slow one cannot flatter the rate.
        let start = seconds(1)?.min(seconds(1)?);
        let [ours, oracle] = best(|| {
            let mut oracle = java(&["JdiOracle", "--quiet", "--max-steps", &JVM_STEPS.to_string(), &classes]);
            oracle.arg(program);
            Ok([f64::from(JVM_STEPS) / (seconds(JVM_STEPS)? - start), oracle_rate(oracle)?])
        })?;
        row(&[program.into(), format!("{ours:.0}"), format!("{oracle:.0}"), format!("{:.1}", ours / oracle)]);
    }
    println!(
        "\nBoth leave out the start. The oracle reads no object, and no array of more than 100 elements."
    );
    Ok(())
}

fn adapters(bench: &Bench) -> Result<()> {
    let dart = bench.tool(tools::DART)?;
    let debugpy = bench.tool(tools::DEBUGPY)?;
    let with_tools = |mut command: Command| {
        command.envs(dart.ancestors().nth(2).map(|sdk| ("DART_SDK", sdk)));
        command.envs(debugpy.parent().map(|folder| ("PYTHONPATH", folder)));
        command
    };
    let dart = dart.to_string_lossy();
    let cases: [(&[&str], &[&str]); 2] = [
        (&["bench/sort.dart"], &[&dart, "--suppress-analytics", "debug_adapter"]),
        (
            &["bench/sort.py", "--adapter", "python3 -m debugpy.adapter"],
            &["python3", "-m", "debugpy.adapter"],
        ),
    ];
    heading(&["Program", "`record`, steps/s", "Plain DAP client, lines/s", "÷ plain"]);
    for (ours, adapter) in cases {
        // One round, since it takes seconds.
        let seconds = |steps| once_with(&mut with_tools(limited(bench, steps, ours)), AT_LIMIT);
        let stepping = seconds(1 + ADAPTER_STEPS)?.seconds - seconds(1)?.seconds;
        let client = command("python3", [&["bench/dap_stepper.py", ours[0]], adapter].concat());
        let rate = f64::from(ADAPTER_STEPS) / stepping;
        let plain: f64 = read(&mut with_tools(client))?.trim().parse()?;
        row(&[ours[0].into(), format!("{rate:.0}"), format!("{plain:.0}"), format!("{:.1}", rate / plain)]);
    }
    println!(
        "\nBoth leave out the start. The plain client reads the innermost frame's locals, and their elements."
    );
    Ok(())
}

//! The page in Chromium, on long recordings.

use anyhow::{Context, Result};
use wavestep_testkit::tools;

use super::long_runs::{Recorded, SCALED};
use super::{Bench, heading, row};
use crate::shell::{command, read};

pub fn run(bench: &Bench) -> Result<()> {
    let node = bench.tool(tools::NODE)?;
    let chromium = bench.tool(tools::CHROMIUM)?;
    bench.tool(tools::NODE_MODULES)?;
    heading(&[
        "Run",
        "First picture, ms",
        "Exact picture, s",
        "÷ `record`",
        "Zoom or pan: median, ms",
        "Slowest, ms",
        "Largest picture, kB",
    ]);
    for run in SCALED {
        let Recorded { file, cost: record } = bench.recorded(run)?;
        let mut driver = command(&node, ["crates/frontends/web/browser/bench.js"]);
        let figures = read(driver.arg(file).env("WAVESTEP", &bench.binary).env("CHROMIUM", &chromium))?;
        let figures: serde_json::Value = serde_json::from_str(&figures)?;
        let figure =
            |name: &str| figures[name].as_f64().with_context(|| format!("the driver gave no {name}"));
        let exact = figure("exact")? / 1e3;
        row(&[
            run.name.into(),
            format!("{:.0}", figure("first")?),
            format!("{exact:.1}"),
            format!("{:.2}", exact / record.seconds),
            format!("{:.0}", figure("median")?),
            format!("{:.0}", figure("slowest")?),
            format!("{:.0}", figure("mostBytes")? / 1e3),
        ]);
    }
    Ok(())
}

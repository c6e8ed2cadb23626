//! Apex beside Lua, and how soon a project's tests report.

use anyhow::{Context, Result, ensure};
use wavestep_testkit::tools;

use super::measure::{geometric_mean, quickest};
use super::{Bench, heading, row};
use crate::shell::{command, read};

const PROGRAMS: [&str; 5] = ["fib", "loop", "sort", "trees", "words"];
const ROUNDS: usize = 7;
const PROJECT_LINES: usize = 20_000;
const UNTOUCHED_ROWS: usize = 100_000;

pub fn run(bench: &Bench) -> Result<()> {
    beside_lua(bench)?;
    project(bench)?;
    database(bench)?;
    lookups(bench)
}

fn beside_lua(bench: &Bench) -> Result<()> {
    let lua = bench.tool(tools::LUA)?;
    let mut ratios = Vec::new();
    heading(&["Program", "`run`, s", "Lua 5.4, s", "÷ Lua 5.4"]);
    for name in PROGRAMS {
        let program = format!("bench/{name}.apex");
        let twin = format!("bench/{name}.lua");
        let commands = || [bench.wavestep(["run", &program]), command(&lua, [&twin])];
        let [ours, theirs] = commands().map(|mut each| read(&mut each));
        ensure!(ours?.trim() == theirs?.trim().trim_end_matches(".0"), "{name} and its twin disagree");
        let [ours, theirs] = quickest(commands(), ROUNDS)?.map(|cost| cost.seconds);
        row(&[name.into(), format!("{ours:.3}"), format!("{theirs:.3}"), format!("{:.2}", ours / theirs)]);
        ratios.push(ours / theirs);
    }
    row(&["geometric mean".into(), String::new(), String::new(), format!("{:.2}", geometric_mean(ratios))]);
    Ok(())
}

/// The example project, copied under new names until it is long enough.
fn project(bench: &Bench) -> Result<()> {
    let folder = bench.scratch("apex");
    let example = wavestep_testkit::root().join("examples/apex/classes");
    std::fs::create_dir_all(&folder)?;
    let mut lines = 0;
    let mut copies = 0;
    while lines < PROJECT_LINES {
        copies += 1;
        for name in ["Basket", "BasketTest"] {
            let renamed = |text: &str| text.replace("Basket", &format!("Basket{copies}"));
            let text = std::fs::read_to_string(example.join(format!("{name}.cls")))?;
            std::fs::write(folder.join(renamed(name) + ".cls"), renamed(&text))?;
            lines += text.lines().count();
        }
    }
    let test = |arguments: &[&str]| {
        let mut command = bench.wavestep(["test", "--json"]);
        command.arg(&folder).args(arguments);
        command
    };
    let time = |line: &str| {
        serde_json::from_str::<serde_json::Value>(line)?["ms"].as_f64().context("a test has no time")
    };
    let mut times = read(&mut test(&[]))?.lines().map(time).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let [first, all] = quickest([test(&["--shard", &format!("1/{}", times.len())]), test(&[])], ROUNDS)?;
    let size = format!("{lines} lines, {} tests", times.len());
    heading(&["Project", "Load, check and run one test, s", "All tests, s", "Median test, ms"]);
    row(&[
        size,
        format!("{:.3}", first.seconds),
        format!("{:.3}", all.seconds),
        format!("{:.3}", times[times.len() / 2]),
    ]);
    Ok(())
}

/// Each test alone and first on its machine, then beside a large table that it does not touch.
fn database(bench: &Bench) -> Result<()> {
    let leads = bench.scratch("Lead.csv");
    std::fs::write(&leads, format!("LastName,Company\n{}", "Keel,Reef\n".repeat(UNTOUCHED_ROWS)))?;
    let milliseconds = |test: &str, data: &[&str]| -> Result<f64> {
        let mut least = f64::INFINITY;
        for _ in 0..ROUNDS {
            let line =
                read(bench.wavestep(["test", "--json", "bench/database", "--filter", test]).args(data))?;
            least = least.min(
                serde_json::from_str::<serde_json::Value>(&line)?["ms"]
                    .as_f64()
                    .context("a test has no time")?,
            );
        }
        Ok(least)
    };
    heading(&["Database test", "ms", &format!("With {UNTOUCHED_ROWS} rows in another table, ms")]);
    for test in ["insertsOneRecord", "insertsTwoHundredThroughATriggerAndQueriesThem"] {
        let alone = milliseconds(test, &[])?;
        let beside = milliseconds(test, &["--data", &leads.to_string_lossy()])?;
        row(&[test.into(), format!("{alone:.2}"), format!("{beside:.2}")]);
    }
    Ok(())
}

/// The last kind scans, and so shows what the others are spared.
fn lookups(bench: &Bench) -> Result<()> {
    let among = |rows: usize| {
        read(&mut bench.wavestep([
            "run",
            &format!("bench/database/among-{rows}.apex"),
            "--cpu-limit",
            "120000",
        ]))
    };
    let few = among(10_000)?;
    let many = among(100_000)?;
    let parts = |line: &str| -> Result<(String, f64)> {
        let (kind, time) = line.split_once(':').with_context(|| format!("the look-ups printed `{line}`"))?;
        Ok((kind.into(), time.parse()?))
    };
    ensure!(few.lines().count() == many.lines().count() && !few.is_empty(), "the look-ups did not finish");
    heading(&["Look-up", "Among 10,000 rows, µs", "Among 100,000, µs", "Ratio"]);
    for (few, many) in few.lines().zip(many.lines()) {
        let (kind, few) = parts(few)?;
        let (_, many) = parts(many)?;
        row(&[kind, format!("{few:.1}"), format!("{many:.1}"), format!("{:.1}", many / few)]);
    }
    Ok(())
}

//! Making long recordings and moving about in them. A short run is the peer of a long one.

use anyhow::Result;

use super::debugger::Debugger;
use super::long_runs::{Recorded, Run, SCALED, SHORT};
use super::measure::once;
use super::{Bench, heading, row};

const PLACES: u64 = 40;

pub fn run(bench: &Bench) -> Result<()> {
    let runs = || std::iter::once(SHORT).chain(SCALED);
    heading(&["Run", "Steps", "`record`, s", "÷ `run`", "`run`, MB", "`record`, MB", "File, MB"]);
    for run in runs() {
        let plain = once(&mut bench.start("run", run)?)?;
        let Recorded { file, cost } = bench.recorded(run)?;
        row(&[
            run.name.into(),
            format!("{:.0}M", bench.steps(file)? as f64 / 1e6),
            format!("{:.2}", cost.seconds),
            format!("{:.1}", cost.seconds / plain.seconds),
            format!("{:.0}", plain.megabytes),
            format!("{:.0}", cost.megabytes),
            format!("{:.0}", std::fs::metadata(file)?.len() as f64 / 1e6),
        ]);
    }
    heading(&["Run", "Open, ms", "`goto`, ms", "`reverse-step`, ms", "`why`, ms", "`debug`, MB"]);
    runs().try_for_each(|run| move_about(bench, run))
}

/// Each time is the worst over places spread through the run, visited out of order.
fn move_about(bench: &Bench, run: Run) -> Result<()> {
    let recording = &bench.recorded(run)?.file;
    let steps = bench.steps(recording)?;
    let (mut debugger, open) = Debugger::open(bench.wavestep(["debug"]).arg(recording))?;
    let mut worst = [0f64; 3];
    for place in (0..PLACES).map(|turn| turn * 17 % PLACES + 1) {
        let commands = [
            format!("goto {}", steps / PLACES * place - 1),
            "reverse-step".into(),
            format!("why {}", run.program.element),
        ];
        for (worst, command) in worst.iter_mut().zip(commands) {
            *worst = worst.max(debugger.go(&command)?);
        }
    }
    let figures = [open, worst[0], worst[1], worst[2], debugger.quit()?].map(|figure| format!("{figure:.0}"));
    row(&[&[run.name.into()][..], &figures].concat());
    Ok(())
}

//! The rule language beside Lua, and what debugging and recording add to it.

use anyhow::{Result, ensure};
use wavestep_testkit::{root, tools};

use super::measure::{geometric_mean, quickest};
use super::{Bench, heading, row};
use crate::shell::{command, read};

const PROGRAMS: [&str; 5] = ["fib", "loop", "sort", "trees", "words"];
const ROUNDS: usize = 7;

pub fn run(bench: &Bench) -> Result<()> {
    let lua = bench.tool(tools::LUA)?;
    let luajit = bench.tool(tools::LUAJIT)?;
    heading(&[
        "Program",
        "`run`, s",
        "÷ Lua 5.4",
        "÷ `luajit -joff`",
        "`--no-record` ÷ `run`",
        "`record` ÷ `run`",
        "Bytes a step",
    ]);
    let mut all = Vec::new();
    for name in PROGRAMS {
        let twin = format!("bench/{name}.lua");
        let program = bench.scratch("program.rules");
        let recording = bench.scratch("vm.wst");
        // The breakpoint needs a statement that is never reached.
        let source = std::fs::read_to_string(root().join(format!("bench/{name}.rules")))?;
        std::fs::write(&program, source + "\nvoid never() { print(0) }\n")?;
        let ours = |arguments: &[&str]| {
            let mut command = bench.wavestep(arguments);
            command.arg(&program);
            command
        };
        ensure!(
            read(&mut ours(&["run"]))? == read(&mut command(&lua, [&twin]))?,
            "{name} and its twin disagree"
        );
        let commands = [
            ours(&["run"]),
            command(&lua, [&twin]),
            command(&luajit, ["-joff", &twin]),
            ours(&["debug", "--no-record", "--batch", "-x", "break never", "-x", "continue"]),
            ours(&["record", "-o", &recording.to_string_lossy()]),
        ];
        let [run, lua, luajit, debug, record] = quickest(commands, ROUNDS)?.map(|cost| cost.seconds);
        let ratios = [run / lua, run / luajit, debug / run, record / run];
        let bytes = std::fs::metadata(&recording)?.len() as f64 / bench.steps(&recording)? as f64;
        row(&[
            &[name.into(), format!("{run:.3}")][..],
            &ratios.map(|ratio| format!("{ratio:.2}")),
            &[format!("{bytes:.3}")],
        ]
        .concat());
        all.push(ratios);
    }
    let means =
        [0, 1, 2, 3].map(|column| format!("{:.2}", geometric_mean(all.iter().map(|ratios| ratios[column]))));
    row(&[&["geometric mean".into(), String::new()][..], &means, &[String::new()]].concat());
    Ok(())
}

//! The long recordings that several benchmarks share. Each is made when it is first wanted.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::Bench;
use super::measure::{Cost, once};

/// A program, and the input that says how far it goes.
#[derive(Clone, Copy)]
pub struct Run {
    index: usize,
    pub name: &'static str,
    pub program: &'static Program,
    input: u64,
}

pub struct Program {
    file: &'static str,
    /// An element that is written now and then.
    pub element: &'static str,
    /// None is ever true. The first reads a global, the second a busy variable, and the third a list.
    pub conditions: [&'static str; 3],
}

const SORTING: Program = Program {
    file: "bench/long.rules",
    element: "xs[1000]",
    conditions: ["round == -1", "tmp < 0", "j > 0 && xs[j] < 0"],
};
const OBJECTS: Program = Program {
    file: "bench/objects.rules",
    element: "cells[1000][0]",
    conditions: ["count == -1", "writes == -1", "cells[1000][0] < 0"],
};

pub const SHORT: Run = Run { index: 0, name: "18M steps", program: &SORTING, input: 10_000_000 };
pub const LONG: Run = Run { index: 1, name: "108M steps", program: &SORTING, input: 100_000_000 };
pub const BILLION: Run = Run { index: 2, name: "1010M steps", program: &SORTING, input: 1_000_000_000 };
pub const CROWD: Run = Run { index: 3, name: "1M live objects", program: &OBJECTS, input: 1_000_000 };
pub const THRONG: Run = Run { index: 4, name: "10M live objects", program: &OBJECTS, input: 10_000_000 };

/// Each large run after the one that is a tenth of it.
pub const SCALED: [Run; 4] = [LONG, BILLION, CROWD, THRONG];

pub struct Recorded {
    pub file: PathBuf,
    pub cost: Cost,
}

#[derive(Default)]
pub struct Recordings([OnceCell<Recorded>; 5]);

impl Bench {
    /// `run` or `record`, with its program and input.
    pub fn start(&self, verb: &str, run: Run) -> Result<Command> {
        let input = self.scratch(&format!("{}.txt", run.input));
        std::fs::write(&input, run.input.to_string())?;
        let mut command = self.wavestep([verb, run.program.file, "--stdin"]);
        command.arg(input);
        Ok(command)
    }

    pub fn recorded(&self, run: Run) -> Result<&Recorded> {
        let kept = &self.recordings.0[run.index];
        if let Some(recorded) = kept.get() {
            return Ok(recorded);
        }
        let file = self.scratch(&format!("long-{}.wst", run.index));
        let cost = once(self.start("record", run)?.arg("-o").arg(&file))?;
        Ok(kept.get_or_init(|| Recorded { file, cost }))
    }
}

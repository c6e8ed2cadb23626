//! The flags of every command that may start a program.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use wavestep_trace::Limits;

const GIB: u64 = 1 << 30;

/// Where a recording is closed unless `--max-steps` or `--max-size` says otherwise.
#[derive(Clone, Copy)]
pub struct DefaultLimits {
    steps: u64,
    bytes: u64,
}

impl DefaultLimits {
    /// For a recording that the user asked to keep.
    pub const KEPT: Self = Self { steps: 10_000_000_000, bytes: 16 * GIB };
    /// For one that lasts as long as a debugger is open.
    pub const SESSION: Self = Self { steps: 1_000_000_000, bytes: 4 * GIB };
    /// For one that is made to answer a single command.
    pub const PASSING: Self = Self { steps: 100_000_000, bytes: GIB };
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Running a program")]
pub struct ProgramOptions {
    /// Close the recording and end the program after this many steps
    ///
    /// [default: 10G for `record`, 1G in a debugger, 100M for other commands, none for `run`]
    #[arg(long, value_name = "N", value_parser = |text: &str| amount(text, 1000))]
    pub max_steps: Option<u64>,

    /// Close the recording and end the program at about this size
    ///
    /// [default: 16G for `record`, 4G in a debugger, 1G for other commands]
    #[arg(long, value_name = "BYTES", value_parser = |text: &str| amount(text, 1024))]
    pub max_size: Option<u64>,

    /// Give the program this file as its standard input
    #[arg(long, value_name = "FILE")]
    pub stdin: Option<PathBuf>,

    /// How sources without a byte-order mark are encoded [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,

    /// Step into the library code that this names, such as 'std:*' or 'java.util.ArrayList'
    #[arg(long, value_name = "GLOB")]
    pub step_into: Vec<String>,

    /// The test to run; or in a recording, the one to open at, draw, search or export
    #[arg(long, value_name = "NAME")]
    pub test: Option<String>,

    /// The program's arguments, or with no program a command that starts one
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<OsString>,
}

/// For the commands that only read a program.
#[derive(clap::Args)]
pub struct SourceOptions {
    /// How sources without a byte-order mark are encoded [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
}

impl ProgramOptions {
    pub fn limits(&self, defaults: DefaultLimits) -> Limits {
        let steps = self.max_steps.unwrap_or(defaults.steps);
        let bytes = self.max_size.unwrap_or(defaults.bytes);
        // Size is checked once for each chunk, so a small limit needs small chunks.
        Limits { steps, bytes, chunk_events: (bytes / 32).clamp(256, Limits::default().chunk_events) }
    }
}

/// Reads `1500`, `1_500`, `20k`, `3M` or `1G`, where `k` is `base`.
pub fn amount(text: &str, base: u64) -> Result<u64, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = text[digits.len()..].to_ascii_lowercase();
    let power = ["", "k", "m", "g"]
        .iter()
        .position(|letter| *letter == unit.trim_end_matches('b').trim_end_matches('i'));
    let number = digits.replace(['_', ','], "").parse::<u64>().ok().filter(|&number| number > 0);
    let amount = number.zip(power).and_then(|(number, power)| number.checked_mul(base.pow(power as u32)));
    amount.ok_or_else(|| "expected a whole number above 0, perhaps with k, M or G after it".into())
}

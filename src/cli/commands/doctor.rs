use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Write;

use clap::builder::styling::AnsiColor;
use serde_json::json;
use wavestep_console::json_line;
use wavestep_engine::{Installed, Need};
use wavestep_model::text::harmless;

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status};

const GET_GTKWAVE: &str =
    "install GTKWave (`apt install gtkwave`, or https://gtkwave.sourceforge.net), and put it on PATH";

/// What the commands use, whatever the language.
const FOR_COMMANDS: &[Need] = &[
    Need {
        name: "gtkwave",
        purpose: "viewing a .vcd or .fst export",
        remedy: GET_GTKWAVE,
        find: || on_path("gtkwave"),
    },
    Need { name: "vcd2fst", purpose: "exporting as .fst", remedy: GET_GTKWAVE, find: || on_path("vcd2fst") },
    #[cfg(feature = "web")]
    Need {
        name: "opener",
        purpose: "opening the page of `observe` in your default browser",
        remedy: "install xdg-utils, or give `observe` --no-open and open its URL yourself",
        find: || {
            let mut openers = open::commands("").into_iter();
            openers
                .find_map(|opener| on_path(opener.get_program()).ok())
                .ok_or("no program on PATH opens a URL".into())
        },
    },
];

/// Say which runtimes and tools are installed, what each is for, and how to get the others
#[derive(clap::Args)]
pub struct Doctor {
    /// Print one JSON object for each
    #[arg(long)]
    json: bool,
}

type Finding = std::result::Result<Installed, String>;

impl Doctor {
    pub fn run(self, context: &Context) -> Result {
        let mut out = anstream::stdout();
        let mut met = BTreeSet::new();
        let of_languages = context.languages.iter().rev().flat_map(|language| language.needs());
        for need in of_languages.chain(FOR_COMMANDS).filter(|need| met.insert(need.name)) {
            let finding = (need.find)();
            writeln!(out, "{}", if self.json { as_json(need, &finding) } else { as_text(need, &finding) })?;
        }
        if !self.json {
            let built_in = context.languages.iter().filter(|language| language.needs().is_empty());
            let names: Vec<&str> = built_in.map(|language| language.name()).collect();
            writeln!(out, "\nThese need nothing installed: {}, and every recording.", names.join(", "))?;
        }
        Ok(Status::SUCCESS)
    }
}

fn on_path(program: impl AsRef<OsStr>) -> Finding {
    let path =
        which::which(&program).map_err(|_| format!("`{}` is not on PATH", program.as_ref().display()))?;
    Ok(Installed { path, version: None })
}

fn as_json(need: &Need, finding: &Finding) -> String {
    let found = finding.as_ref().ok();
    json_line(&json!({
        "name": need.name, "found": found.is_some(), "purpose": need.purpose,
        "path": found.map(|found| found.path.to_string_lossy()), "version": found.and_then(|found| found.version.as_ref()),
        "problem": finding.as_ref().err(), "remedy": need.remedy,
    }))
}

fn as_text(need: &Need, finding: &Finding) -> String {
    let (word, colour, details) = match finding {
        Ok(Installed { path, version }) => {
            let version = version.as_ref().map(|version| format!(", version {version}")).unwrap_or_default();
            ("found", AnsiColor::Green, vec![format!("{}{version}", path.display())])
        }
        Err(problem) => ("missing", AnsiColor::Yellow, vec![problem.clone(), need.remedy.into()]),
    };
    let style = colour.on_default().bold();
    let details: String = details.iter().map(|line| format!("\n{:18}{}", "", harmless(line))).collect();
    format!("{style}{word:8}{style:#} {:8} for {}{details}", need.name, need.purpose)
}

use std::io::Write;
use std::path::PathBuf;

use crate::cli::context::Context;
use crate::cli::definition;
use crate::cli::failure::{Result, Status};

/// Print completions for a shell
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, context: &Context) -> Result {
        let mut command = definition(&context.languages);
        let mut script = Vec::new();
        let name = command.get_name().to_owned();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        std::io::stdout().write_all(&script)?;
        Ok(Status::SUCCESS)
    }
}

/// Write the manual pages into a folder
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Man {
    folder: PathBuf,
}

impl Man {
    pub fn run(self, context: &Context) -> Result {
        let written = clap_mangen::generate_to(definition(&context.languages), &self.folder);
        written.map_err(|error| format!("cannot write into {}: {error}", self.folder.display()))?;
        Ok(Status::SUCCESS)
    }
}

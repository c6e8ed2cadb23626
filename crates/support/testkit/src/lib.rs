//! The outside tools that tests and benchmarks use. `cargo xtask test` installs them from this table.
//! A test whose tool is missing is skipped by name, except in CI, where it fails.

pub mod packing;
pub mod tools;

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// Also its folder under `.tools`, if it is installed there.
    pub name: &'static str,
    pub source: Source,
    /// What shows that it is there: a program on `PATH`, an absolute path, or a path in its own folder.
    pub marker: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Debian(&'static [&'static str]),
    /// Package specifications from conda-forge.
    Conda(&'static [&'static str]),
    /// A requirement from PyPI. Its folder goes on `PYTHONPATH`.
    Pypi(&'static str),
    /// All of the root `package-lock.json`. Its folder is `node_modules`.
    Npm,
}

/// The root of the checkout.
pub fn root() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.ancestors().nth(3).unwrap_or(own)
}

pub fn is_ci() -> bool {
    std::env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false")
}

impl Tool {
    /// Where it is installed, unless it is the system's.
    pub fn folder(&self) -> PathBuf {
        match self.source {
            Source::Npm => root().join("node_modules"),
            _ => root().join(".tools").join(self.name),
        }
    }

    /// The path of its marker.
    pub fn find(&self) -> Option<PathBuf> {
        let folders = match self.source {
            Source::Debian(_) => std::env::split_paths(&std::env::var_os("PATH")?).collect(),
            _ => vec![self.folder()],
        };
        folders.into_iter().map(|folder| folder.join(self.marker)).find(|path| path.exists())
    }
}

/// The path of a tool's marker. Without the tool, the calling test returns.
#[macro_export]
macro_rules! need {
    ($tool:ident) => {
        match $crate::tools::$tool.find() {
            Some(path) => path,
            None => {
                let name = $crate::tools::$tool.name;
                assert!(!$crate::is_ci(), "{name} is missing, and CI skips nothing");
                eprintln!("skipped for want of {name}; `cargo xtask test` installs it");
                return;
            }
        }
    };
}

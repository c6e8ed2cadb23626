//! The outside tools that tests and benchmarks use. `cargo xtask test` installs them from this table.
//! A test whose tool is missing is skipped by name, except in CI, where it fails. On Windows and macOS, CI too may
//! skip the tools that come from Debian and conda-forge.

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
    /// Debian's packages. The tests count on where Debian puts their files.
    Debian(&'static [&'static str]),
    /// A program on `PATH`, of which any build will do. These are its packages in Debian.
    AnySystem(&'static [&'static str]),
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

fn is_ci() -> bool {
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

    /// Whether the tests can use it on this operating system.
    pub fn suits_this_system(&self) -> bool {
        match self.source {
            Source::Debian(_) => cfg!(target_os = "linux"),
            // The markers and the tests follow the layout of conda's packages for Unix.
            Source::Conda(_) => cfg!(unix),
            Source::AnySystem(_) | Source::Pypi(_) | Source::Npm => true,
        }
    }

    /// Whether its absence fails a test, which is otherwise skipped.
    pub fn is_required(&self) -> bool {
        // Debian and conda-forge have all of their tools for Linux, and only some or none for other systems.
        let is_on_every_system = !matches!(self.source, Source::Debian(_) | Source::Conda(_));
        is_ci() && (cfg!(target_os = "linux") || is_on_every_system)
    }

    /// The path of its marker.
    pub fn find(&self) -> Option<PathBuf> {
        if !self.suits_this_system() {
            return None;
        }
        let is_the_systems = matches!(self.source, Source::Debian(_) | Source::AnySystem(_));
        if is_the_systems && !Path::new(self.marker).is_absolute() {
            // On Windows this finds `javac.exe` and `npm.cmd`.
            return which::which(self.marker).ok();
        }
        let path = self.folder().join(self.marker);
        path.exists().then_some(path)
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
                assert!(!$crate::tools::$tool.is_required(), "{name} is missing, and CI must have it");
                eprintln!("skipped for want of {name}; `cargo xtask test` installs it");
                return;
            }
        }
    };
}

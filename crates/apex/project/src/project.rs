//! Finds a project's files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use serde::Deserialize;
use wavestep_engine::{Launch, LaunchError, has_extension};
use wavestep_model::Source;

use crate::schema::{METADATA_KINDS, name_and_kind};

const MANIFEST: &str = "sfdx-project.json";

/// The folder at a project's root that stands in for managed packages.
const STUBS: &str = "stubs";

/// In a folder of stubs, these hold what has no namespace.
const NOT_NAMESPACES: [&str; 4] = ["classes", "triggers", "main", "default"];

#[derive(Debug, Default)]
pub struct Project {
    /// Classes, triggers and metadata, each relative to the current folder if it is inside that.
    pub files: BTreeSet<PathBuf>,
    pub namespace: String,
    /// Folders of saved descriptions of objects, and files of records.
    pub(crate) descriptions: Vec<PathBuf>,
    pub(crate) data: Vec<PathBuf>,
    pub(crate) encoding: Option<String>,
    /// Folders of stubs, and what the user named, in full.
    stubs: Vec<PathBuf>,
    named: Vec<PathBuf>,
    current: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    package_directories: Vec<Package>,
    namespace: Option<String>,
}

#[derive(Deserialize)]
struct Package {
    path: String,
}

pub fn unusable(path: &Path, cause: impl std::fmt::Display) -> LaunchError {
    LaunchError::Unusable(format!("cannot read {}: {cause}", path.display()))
}

fn in_full(path: &Path) -> Result<PathBuf, LaunchError> {
    dunce::canonicalize(path).map_err(|cause| unusable(path, cause))
}

/// What tells a file's component from others. None for a kind to which each package may add.
fn component(file: &Path) -> Option<Vec<&OsStr>> {
    let parts = match name_and_kind(file)?.1 {
        "object" | "labels" | "profile" | "workflow" | "sharingRules" => return None,
        // These are in their object's folder.
        "field" | "validationRule" | "recordType" | "fieldSet" | "sharingReason" => 3,
        "email" => 2,
        _ => 1,
    };
    Some(file.iter().rev().take(parts).collect())
}

impl Project {
    /// All of each project that one of these files or folders is in.
    pub fn find(paths: &[PathBuf]) -> Result<Self, LaunchError> {
        let named = paths.iter().map(|path| in_full(path)).collect::<Result<Vec<_>, _>>()?;
        let mut project = Self { named: named.clone(), current: in_full(".".as_ref())?, ..Self::default() };
        let mut searched = BTreeSet::new();
        for path in &named {
            let above = |part: &str| path.ancestors().find(|folder| folder.join(part).exists());
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            match (above(MANIFEST), above("src/classes")) {
                (Some(root), _) if searched.insert(root.to_owned()) => project.add_packages(root)?,
                (None, Some(root)) if searched.insert(root.join("src")) => {
                    project.add(&root.join("src"), usize::MAX, &Gitignore::empty())?;
                }
                _ => {}
            }
            let stubs = above(MANIFEST).or(above("src/classes")).unwrap_or(folder).join(STUBS);
            // A package that is called so is the project's own code.
            if stubs.is_dir() && searched.insert(stubs.clone()) && !project.has_files_in(&stubs) {
                project.add_stubs(&stubs)?;
            }
            // What is named is wanted even if it is in no package. A file brings the classes beside it.
            let is_covered = project.files.iter().any(|file| {
                project.current.join(file).starts_with(path)
                    && (path.is_file() || project.stub_namespace(file).is_none())
            });
            if !is_covered && (path.is_dir() || searched.insert(folder.join("*"))) {
                project.add(folder, if path.is_dir() { usize::MAX } else { 1 }, &Gitignore::empty())?;
            }
        }
        Ok(project)
    }

    /// With what the launch's flags add.
    pub fn with_flags(mut self, launch: &Launch) -> Result<Self, LaunchError> {
        for folder in launch.flag("stubs") {
            self.add_stubs(folder.as_ref())?;
        }
        let paths = |flag| launch.flag(flag).iter().map(PathBuf::from).collect();
        Ok(Self {
            descriptions: paths("schema"),
            data: paths("data"),
            encoding: launch.encoding.clone(),
            ..self
        })
    }

    fn has_files_in(&self, folder: &Path) -> bool {
        self.files.iter().any(|file| self.current.join(file).starts_with(folder))
    }

    fn add_stubs(&mut self, folder: &Path) -> Result<(), LaunchError> {
        let folder = in_full(folder)?;
        self.add(&folder, usize::MAX, &Gitignore::empty())?;
        self.stubs.push(folder);
        Ok(())
    }

    /// None unless the file is a stub. Its namespace is the name of the first folder that it is in, or else empty.
    pub(crate) fn stub_namespace(&self, file: &Path) -> Option<String> {
        let inside = self
            .stubs
            .iter()
            .find_map(|folder| Some(self.current.join(file).strip_prefix(folder).ok()?.to_owned()))?;
        let first = inside.parent().and_then(|folder| folder.iter().next()?.to_str());
        Some(first.filter(|name| !NOT_NAMESPACES.contains(name)).unwrap_or_default().into())
    }

    /// Whether the file is one that the user named, or is in such a folder.
    pub fn is_named(&self, file: &Path) -> bool {
        self.named.iter().any(|named| self.current.join(file).starts_with(named))
    }

    fn add_packages(&mut self, root: &Path) -> Result<(), LaunchError> {
        let path = root.join(MANIFEST);
        let manifest: Manifest = serde_json::from_str(Source::read(&path, None)?.text())
            .map_err(|cause| unusable(&path, cause))?;
        self.namespace = manifest.namespace.unwrap_or_default();
        let (ignored, _) = Gitignore::new(root.join(".forceignore"));
        for package in manifest.package_directories {
            let folder = root.join(package.path.replace('\\', "/"));
            // A package may be listed before it has any files.
            if folder.exists() {
                let mut earlier = std::mem::take(&mut self.files);
                self.add(&in_full(&folder)?, usize::MAX, &ignored)?;
                // As in a deployment, a later package's component replaces one of the same name.
                let names: BTreeSet<_> = self.files.iter().filter_map(|file| component(file)).collect();
                earlier.retain(|file| component(file).is_none_or(|name| !names.contains(&name)));
                self.files.append(&mut earlier);
            }
        }
        Ok(())
    }

    fn add(&mut self, folder: &Path, depth: usize, ignored: &Gitignore) -> Result<(), LaunchError> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            let is_hidden = entry.depth() > 0 && (name.starts_with(b".") || name == b"node_modules");
            !is_hidden && !ignored.matched(entry.path(), entry.file_type().is_dir()).is_ignore()
        };
        for entry in walkdir::WalkDir::new(folder)
            .follow_links(true)
            .max_depth(depth)
            .into_iter()
            .filter_entry(is_wanted)
        {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                // A link that leads nowhere, or back up, holds no class.
                Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                Err(error) => return Err(unusable(folder, error)),
            };
            let is_source =
                has_extension(&path, &["cls", "trigger", "xml"]) || has_extension(&path, &METADATA_KINDS);
            if is_source && path.is_file() {
                self.files.insert(path.strip_prefix(&self.current).unwrap_or(&path).into());
            }
        }
        Ok(())
    }

    pub fn code(&self) -> impl Iterator<Item = &PathBuf> {
        let is_inactive = |trigger: &Path| {
            let settings = Source::read(&trigger.with_extension("trigger-meta.xml"), None);
            settings.is_ok_and(|settings| settings.text().contains("<status>Inactive</status>"))
        };
        self.files.iter().filter(move |file| {
            has_extension(file, &["cls"]) || (has_extension(file, &["trigger"]) && !is_inactive(file))
        })
    }
}

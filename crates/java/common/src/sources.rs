//! Finds the source of a class, from its package and the file name that it was compiled from.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use wavestep_model::{Source, SourceError};

use crate::archive::Archive;
use crate::selection::is_jdk;

/// A search of a folder looks at no more entries than this, so that it is quick even in a home folder.
const MOST_ENTRIES_SEARCHED: usize = 10_000;
/// How far above its classes a project's folder can be, as from `build/classes/java/test`.
const DEEPEST_OUTPUT: usize = 4;
const LANGUAGE_FOLDERS: [&str; 4] = ["java", "kotlin", "scala", "groovy"];

pub struct Sources {
    /// Folders and archives that are tried first.
    roots: Vec<PathBuf>,
    folder: PathBuf,
    encoding: Option<String>,
    archives: FxHashMap<PathBuf, Option<Archive>>,
    /// The files under `folder`, listed when all else has failed.
    nearby: Option<Vec<PathBuf>>,
}

impl Sources {
    /// `folder` is where the program runs.
    pub fn new(roots: Vec<PathBuf>, folder: PathBuf, encoding: Option<String>) -> Self {
        Self { roots, folder, encoding, archives: FxHashMap::default(), nearby: None }
    }

    /// Adds a folder or an archive, such as [`jdk::source_archive`](crate::jdk::source_archive).
    pub fn add_root(&mut self, root: PathBuf) {
        self.roots.push(root);
    }

    /// The source at `path`, as in `com/acme/Bank.java`. `origin` is the folder or jar that has the class.
    pub fn find(&mut self, path: &str, origin: Option<&Path>) -> Result<Option<Source>, SourceError> {
        // The path comes from a class file, which is not to lead us out of the roots.
        if path.split('/').any(|part| matches!(part, "" | "..") || part.contains(['\\', ':'])) {
            return Ok(None);
        }
        let (package, file_name) = path.rsplit_once('/').unwrap_or(("", path));
        let package = package.replace('/', ".");
        let mut roots = self.roots.clone();
        roots.extend(origin.map(roots_near).unwrap_or_default());
        roots.extend(project_roots(&self.folder));
        for root in &roots {
            if root.is_file() {
                if let Some(source) = self.in_archive(root, path) {
                    return source.map(Some);
                }
            } else if root.join(path).is_file() {
                return self.read(&root.join(path)).map(Some);
            }
        }
        // Folders need not follow packages, and in Kotlin and Scala they often do not.
        let declares_package = |source: &Source| declared_package(source.text()) == package;
        if let Some(found) =
            roots.iter().filter_map(|root| self.read(&root.join(file_name)).ok()).find(declares_package)
        {
            return Ok(Some(found));
        }
        let nearby = self.nearby.take().unwrap_or_else(|| files_under(&self.folder).collect());
        let named = nearby.iter().filter(|file| file.ends_with(file_name));
        let mut fitting: Vec<Source> =
            named.filter_map(|file| self.read(file).ok()).filter(declares_package).collect();
        self.nearby = Some(nearby);
        Ok(if fitting.len() == 1 { fitting.pop() } else { None })
    }

    fn read(&self, file: &Path) -> Result<Source, SourceError> {
        let name = file.strip_prefix(&self.folder).unwrap_or(file).to_string_lossy().into_owned();
        Ok(Source { name, ..Source::read(file, self.encoding.as_deref())? })
    }

    fn in_archive(&mut self, file: &Path, path: &str) -> Option<Result<Source, SourceError>> {
        let archive = self.archives.entry(file.into()).or_insert_with(|| Archive::open(file)).as_mut()?;
        // Since JDK 9, src.zip has a folder for each module.
        let in_module = |name: &&str| {
            name.split_once('/').is_some_and(|(module, rest)| rest == path && module.contains('.'))
        };
        let name = if archive.has(path) { path } else { archive.names().find(in_module)? }.to_owned();
        // The JDK's own sources are UTF-8, whatever the project's are.
        let encoding = if is_jdk(path) { None } else { self.encoding.as_deref() };
        Some(Source::decode(path.as_ref(), &archive.read(&name)?, encoding))
    }
}

fn roots_near(origin: &Path) -> Vec<PathBuf> {
    let mut roots = vec![origin.to_path_buf()];
    if let Some(stem) = origin.file_stem()
        && origin.is_file()
    {
        roots.push(origin.with_file_name(format!("{}-sources.jar", stem.to_string_lossy())));
    }
    for (height, project) in origin.ancestors().enumerate().skip(1).take(DEEPEST_OUTPUT) {
        if height == 1 || project.join("src").is_dir() {
            roots.extend(project_roots(project));
        }
    }
    roots
}

/// `src/*/java` and its like, `src`, and the folder itself.
fn project_roots(project: &Path) -> Vec<PathBuf> {
    let src = project.join("src");
    let mut sets: Vec<PathBuf> =
        std::fs::read_dir(&src).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    sets.sort();
    let by_language = sets.iter().flat_map(|set| LANGUAGE_FOLDERS.map(|language| set.join(language)));
    by_language.chain([src, project.into()]).filter(|root| root.is_dir()).collect()
}

/// The files in a folder and below, outside hidden folders, up to a limit.
pub(crate) fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = walkdir::WalkDir::new(folder).max_depth(12).sort_by_key(|entry| entry.file_type().is_dir());
    let visible = walk
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    visible
        .take(MOST_ENTRIES_SEARCHED)
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .map(walkdir::DirEntry::into_path)
}

/// The package that a Java, Kotlin or Scala source declares, or an empty text.
pub(crate) fn declared_package(mut text: &str) -> String {
    loop {
        text = text.trim_start();
        let end = match text {
            _ if text.starts_with("/*") => text[2..].split_once("*/"),
            _ if text.starts_with("//") || text.starts_with("@file:") => text.split_once('\n'),
            _ => break,
        };
        text = end.map_or("", |(_, rest)| rest);
    }
    let Some(rest) = text.strip_prefix("package").filter(|rest| rest.starts_with(char::is_whitespace)) else {
        return String::new();
    };
    rest.trim_start().chars().take_while(|c| !";\n/{".contains(*c)).filter(|c| !c.is_whitespace()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_found_past_comments() {
        assert_eq!(declared_package("/*/ package no; */\n// package not;\npackage com. acme ;"), "com.acme");
        assert_eq!(declared_package("@file:JvmName(\"X\")\npackage a.b // c\nfun main() {}"), "a.b");
        assert_eq!(declared_package("class packaged {}"), "");
        assert_eq!(declared_package("/* package a;"), "");
    }

    #[test]
    fn a_source_is_found_by_its_project_and_never_guessed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let file = folder.path().join(path);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        };
        write("core/src/test/java/a/A.java", "package a;");
        write("flat/B.kt", "package b");
        write("one/Main.java", "class Main {}");
        write("two/Main.java", "class Main {}");
        write("secret", "");
        let mut sources = Sources::new(Vec::new(), folder.path().into(), None);
        let classes = folder.path().join("core/target/test-classes");
        let mut find =
            |path| sources.find(path, Some(&classes)).unwrap().map(|source| PathBuf::from(source.name));
        assert_eq!(find("a/A.java"), Some("core/src/test/java/a/A.java".into()));
        assert_eq!(find("b/B.kt"), Some("flat/B.kt".into()));
        assert_eq!([find("c/B.kt"), find("Main.java"), find("one/../secret")], [None, None, None]);
    }
}

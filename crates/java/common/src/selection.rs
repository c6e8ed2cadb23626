//! Decides which classes are recorded. By default they are the project's own: those in folders, in the jar
//! that was launched, and in jars that the project built.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_engine::{Launch, has_extension};
use wavestep_model::text::glob_matches;

use crate::archive::Archive;
use crate::build_tools::BuildTool;

/// Runtimes and launchers that are often packed into a program's own jar.
const BUNDLED: &[&str] = &[
    "org.hamcrest.",
    "org.opentest4j.",
    "org.testng.",
    "kotlin.",
    "kotlinx.",
    "scala.",
    "groovy.",
    "org.codehaus.",
    "clojure.",
    "org.junit.",
    "junit.",
    "org.slf4j.",
    "org.springframework.boot.loader.",
    "org.gradle.",
    "worker.org.gradle.",
    "org.apache.maven.",
    "org.jacoco.agent.",
];

/// The hooks run on these, so they cannot have hooks of their own.
const NEVER_STEPPED_INTO: [&str; 11] = [
    "java.lang.Object",
    "java.lang.Class",
    "java.lang.System",
    "java.lang.Thread*",
    "java.lang.VirtualThread*",
    "java.lang.BaseVirtualThread",
    "java.lang.ref.*",
    "java.lang.invoke.*",
    "java.lang.instrument.*",
    "jdk.internal.*",
    "sun.*",
];

/// Which classes the user has asked to record, to leave out or to step into.
#[derive(Clone, Debug, Default)]
pub struct Filters {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub step_into: Vec<String>,
    /// `Class.method`, with or without the class's package.
    pub start_at: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Record,
    /// Recorded when it is called on the program's behalf.
    StepInto,
    /// No steps, but its writes are reported, since it may change what recorded code holds.
    WritesOnly,
    Ignore,
}

impl Filters {
    pub fn of(launch: &Launch) -> Self {
        let split = |values: &[String]| {
            values.iter().flat_map(|value| value.split(',')).map(|glob| glob.trim().into()).collect()
        };
        Self {
            include: split(launch.flag("include")),
            exclude: split(launch.flag("exclude")),
            step_into: split(&launch.step_into),
            start_at: launch.flag("start-at").last().cloned(),
        }
    }

    /// Whether the recording starts at this function, given as in `com.acme.Bank.main`.
    pub fn starts_at(&self, function: &str) -> bool {
        let before = self.start_at.as_ref().and_then(|wanted| {
            function.replace('$', ".").strip_suffix(&wanted.replace('$', ".")).map(String::from)
        });
        before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
    }
}

/// A pattern that fits a class fits those nested in it too.
pub fn fits(patterns: &[String], class: &str) -> bool {
    let mut names = class.match_indices('$').map(|(end, _)| &class[..end]).chain([class]);
    names.any(|name| patterns.iter().any(|pattern| glob_matches(pattern, name)))
}

/// Whether a class, as in `com/acme/Bank` or `com.acme.Bank`, is one of the JDK's.
pub fn is_jdk(class: &str) -> bool {
    ["java", "javax", "jdk", "sun"].contains(&class.split(['/', '.']).next().unwrap_or(class))
}

/// A folder, a jar, or somewhere that we cannot look, from which classes are loaded.
#[derive(Default)]
struct ClassPathEntry {
    path: Option<PathBuf>,
    /// A jar's classes, as in `com/acme/Bank`.
    listed: FxHashSet<String>,
    /// Kept open only if its classes may be recorded.
    archive: Option<Archive>,
    is_project: bool,
    /// Whether `--include` names a class in it.
    is_included: bool,
}

impl ClassPathEntry {
    /// What is in a folder is the project's own, whatever its name.
    fn bundles(&self, class: &str) -> bool {
        !self.listed.is_empty() && is_bundled(class)
    }

    fn has(&self, class: &str) -> bool {
        self.listed.contains(class)
            || self.path.as_ref().is_some_and(|path| path.join(format!("{class}.class")).is_file())
    }
}

/// The decisions for one JVM.
pub struct ClassSelection {
    pub filters: Filters,
    /// The main class or jar and its arguments, as the JVM tells them.
    command: String,
    folder: PathBuf,
    /// Whether the user started this JVM by name, and not through a tool whose own jar it may be running.
    is_direct: bool,
    build_tool: Option<BuildTool>,
    locations: FxHashMap<String, ClassPathEntry>,
}

impl ClassSelection {
    pub fn new(filters: Filters, command: &str, folder: PathBuf, is_direct: bool) -> Self {
        let build_tool = BuildTool::running(command);
        Self {
            filters,
            command: command.into(),
            folder,
            is_direct,
            build_tool,
            locations: FxHashMap::default(),
        }
    }

    /// Whether any class from this URL may need rewriting.
    pub fn wants(&mut self, url: &str) -> bool {
        let mut location = self.examine(url);
        if self.build_tool == Some(BuildTool::Gradle) && location.is_project {
            location.is_project = false;
            location.is_included = !self.filters.include.is_empty();
        }
        let wanted = location.is_project || location.is_included || url.is_empty();
        let wanted = wanted || (location.path.is_none() && !self.filters.include.is_empty());
        self.locations.insert(url.into(), location);
        wanted
    }

    /// Notes a folder of the class path, before any class has come from it.
    pub fn add_folder(&mut self, folder: PathBuf) {
        if self.build_tool == Some(BuildTool::Gradle) {
            return;
        }
        let key = folder.to_string_lossy().into_owned();
        self.locations.insert(
            key,
            ClassPathEntry {
                path: Some(self.folder.join(folder)),
                is_project: true,
                ..ClassPathEntry::default()
            },
        );
    }

    pub fn path_of(&self, url: &str) -> Option<PathBuf> {
        self.locations.get(url).map_or_else(|| path_of(url), |location| location.path.clone())
    }

    /// Whether the class is a file at this URL, and was not made while the program ran.
    pub fn is_stored(&self, url: &str, class: &str) -> bool {
        self.locations.get(url).is_some_and(|location| location.has(class))
    }

    /// The file of a class, as in `com/acme/Bank`, at this URL.
    pub fn read(&mut self, url: &str, class: &str) -> Option<Vec<u8>> {
        let location = self.locations.get_mut(url)?;
        let name = format!("{class}.class");
        match &mut location.archive {
            Some(archive) => archive.read(&name),
            None => std::fs::read(location.path.as_ref()?.join(name)).ok(),
        }
    }

    /// Whether a class, as in `com/acme/Bank`, is known to be one that reports its own writes.
    pub fn is_rewritten(&self, class: &str) -> bool {
        let mut ours = self.locations.values().filter(|location| location.is_project || location.is_included);
        ours.any(|location| location.has(class) && !location.bundles(&class.replace('/', ".")))
    }

    /// `class` is as in `com.acme.Bank`. `has_source` is asked only about a class that comes from nowhere.
    pub fn treatment(&self, class: &str, url: &str, has_source: impl FnOnce() -> bool) -> Treatment {
        let Filters { include, exclude, step_into, .. } = &self.filters;
        let location = self.locations.get(url);
        let is_own = location.is_some_and(|location| location.is_project && !location.bundles(class));
        // What a build tool compiles in memory is a build script.
        let is_own = is_own || (url.is_empty() && self.build_tool.is_none() && has_source());
        let chosen =
            if include.is_empty() { is_own } else { fits(include, class) && !url.starts_with("jrt:") };
        if chosen && !fits(exclude, class) {
            Treatment::Record
        } else if fits(step_into, class) && !NEVER_STEPPED_INTO.iter().any(|never| glob_matches(never, class))
        {
            Treatment::StepInto
        } else if is_own || location.is_some_and(|location| location.is_included) {
            Treatment::WritesOnly
        } else {
            Treatment::Ignore
        }
    }

    fn examine(&self, url: &str) -> ClassPathEntry {
        let Some(path) = path_of(url) else {
            return ClassPathEntry {
                is_project: url.contains("BOOT-INF/classes"),
                ..ClassPathEntry::default()
            };
        };
        if path.is_dir() || has_extension(&path, &["java"]) {
            return ClassPathEntry { path: Some(path), is_project: true, ..ClassPathEntry::default() };
        }
        let is_inside = path.starts_with(&self.folder)
            || self
                .folder
                .parent()
                .is_some_and(|above| path.starts_with(above) && above.join("pom.xml").is_file());
        let was_built = is_inside
            && path
                .parent()
                .is_some_and(|folder| folder.ends_with("target") || folder.ends_with("build/libs"));
        let may_be_main = self.is_direct || is_inside;
        if !may_be_main && self.filters.include.is_empty() {
            return ClassPathEntry { path: Some(path), ..ClassPathEntry::default() };
        }
        let archive = Archive::open(&path);
        let names = archive.iter().flat_map(Archive::names);
        let listed: FxHashSet<String> =
            names.filter_map(|name| name.strip_suffix(".class")).map(String::from).collect();
        let is_project = was_built || (may_be_main && self.is_main(&path, &listed));
        let is_included = !self.filters.include.is_empty()
            && listed.iter().any(|class| fits(&self.filters.include, &class.replace('/', ".")));
        let archive = if is_project || is_included { archive } else { None };
        ClassPathEntry { path: Some(path), listed, archive, is_project, is_included }
    }

    fn is_main(&self, jar: &Path, listed: &FxHashSet<String>) -> bool {
        let first = self.command.split(' ').next().unwrap_or_default();
        let main_class = first.rsplit('/').next().unwrap_or(first);
        // The jar's own name may have spaces in it.
        let mut prefixes = self
            .command
            .match_indices(' ')
            .map(|(end, _)| &self.command[..end])
            .chain([&*self.command])
            .take(16);
        let Ok(real) = jar.canonicalize() else { return false };
        listed.contains(&main_class.replace('.', "/"))
            || prefixes.any(|given| self.folder.join(given).canonicalize().is_ok_and(|path| path == real))
    }
}

pub fn is_bundled(class: &str) -> bool {
    BUNDLED.iter().any(|prefix| class.starts_with(prefix))
}

fn path_of(url: &str) -> Option<PathBuf> {
    let path = url.strip_prefix("file:")?;
    let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(path);
    // On Windows, `/C:/x` is `C:/x`.
    let path = if cfg!(windows) && path.get(2..3) == Some(":") { &path[1..] } else { path };
    Some(PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_narrow_the_project_to_steps_but_keep_its_writes() {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("file:{}/", folder.path().display());
        let list = |glob: &str| vec![glob.to_string()];
        let filters = Filters {
            include: list("com.acme.*"),
            exclude: list("*.Noise"),
            step_into: list("java.*"),
            start_at: Some("Bank.run".into()),
        };
        let mut selection = ClassSelection::new(filters, "Main", folder.path().into(), true);
        assert!(selection.wants(&url) && !selection.wants("file:/no/such.jar"));
        let treat = |class, url| selection.treatment(class, url, || false);
        assert_eq!(treat("com.acme.Bank$1", &url), Treatment::Record);
        assert_eq!(
            [treat("com.acme.Noise$Inner", &url), treat("org.Other", &url)],
            [Treatment::WritesOnly; 2]
        );
        assert_eq!(treat("org.codehaus.Own", &url), Treatment::WritesOnly);
        assert_eq!(treat("java.util.ArrayList", "jrt:/"), Treatment::StepInto);
        assert_eq!(
            [treat("java.lang.Object", "jrt:/"), treat("org.Lib", "file:/no/such.jar")],
            [Treatment::Ignore; 2]
        );
        let starts = ["Bank.run", "com.acme.Outer$Bank.run", "RiverBank.run"]
            .map(|name| selection.filters.starts_at(name));
        assert_eq!(starts, [true, true, false]);
    }
}

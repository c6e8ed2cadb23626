//! Knows a source or a project's file by its name. No output of wavestep's has such a name.

use std::path::Path;

const EXTENSIONS: &[&str] = &[
    "apex",
    "c",
    "calc",
    "cc",
    "class",
    "cls",
    "cmp",
    "component",
    "cpp",
    "cs",
    "css",
    "dart",
    "dill",
    "g4",
    "go",
    "gradle",
    "groovy",
    "h",
    "iml",
    "jar",
    "java",
    "js",
    "jsx",
    "kt",
    "kts",
    "lock",
    "lua",
    "md",
    "mjs",
    "object",
    "page",
    "properties",
    "py",
    "rs",
    "rules",
    "sbt",
    "scala",
    "sh",
    "soql",
    "sql",
    "toml",
    "trigger",
    "ts",
    "tsx",
    "yaml",
    "yml",
];

const NAMES: &[&str] = &[
    ".classpath",
    ".forceignore",
    ".gitattributes",
    ".gitignore",
    ".project",
    "build.xml",
    "destructivechanges.xml",
    "dockerfile",
    "go.mod",
    "go.sum",
    "gradlew",
    "ivy.xml",
    "jsconfig.json",
    "makefile",
    "mvnw",
    "package-lock.json",
    "package.json",
    "package.xml",
    "package_config.json",
    "pom.xml",
    "settings.xml",
    "sfdx-project.json",
    "testng.xml",
    "tsconfig.json",
];

const NAME_ENDINGS: &[&str] = &["-meta.xml", "scratch-def.json"];

/// Whatever is directly in one of these belongs to a tool.
const FOLDERS: &[&str] = &[".git", ".idea", ".mvn", ".sf", ".sfdx", ".vscode", "staticresources"];

/// Maven and Gradle keep a project's resources under these.
const SOURCE_SETS: [&str; 2] = ["src/main", "src/test"];

pub fn is_project_file(path: &Path) -> bool {
    let lowered = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let name = lowered(path.file_name());
    let folder = path.parent().unwrap_or(path);
    EXTENSIONS.contains(&&*lowered(path.extension()))
        || NAMES.contains(&&*name)
        || NAME_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || FOLDERS.contains(&&*lowered(folder.file_name()))
        || folder
            .ancestors()
            .any(|above| SOURCE_SETS.iter().any(|set| above.ends_with(Path::new(set).join("resources"))))
}

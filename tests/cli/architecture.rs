//! Dependencies follow the picture in `docs/architecture.md`, and so do the folders.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use wavestep_testkit::root;

use crate::support::{Ran, checked_in};

/// Each group of crates, and the other groups that it may use.
const GROUPS: &[(&str, &[&str])] = &[
    ("core", &["support"]),
    ("support", &["core"]),
    ("frontends", &["core", "support"]),
    ("languages", &["core", "support"]),
    ("java", &["core", "support"]),
    ("dart", &["core", "support"]),
    ("apex", &["core", "support", "languages"]),
];

/// The groups whose crates run programs.
const TARGET_GROUPS: [&str; 4] = ["languages", "java", "dart", "apex"];

/// These answer questions about a whole run. They read recordings, and no target uses them.
const QUESTION_CRATES: [&str; 3] = ["waveforms", "report", "explain"];

#[derive(Debug)]
struct Crate {
    /// Without `wavestep-`.
    name: String,
    group: String,
    folder: String,
    /// The project's own crates that it needs to be built.
    uses: Vec<String>,
}

fn own_name(package: &Value) -> Option<String> {
    Some(package["name"].as_str()?.strip_prefix("wavestep-")?.to_owned())
}

fn crates() -> Vec<Crate> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]).current_dir(root());
    let mut crates = Vec::new();
    for package in Ran::of(&mut cargo).json()[0]["packages"].as_array().unwrap() {
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        let Ok(within) = manifest.strip_prefix(root().join("crates")) else { continue };
        let parts: Vec<&str> = within.iter().map(|part| part.to_str().unwrap()).collect();
        let [group, folder, "Cargo.toml"] = parts[..] else {
            panic!("{} is not in crates/GROUP/NAME", manifest.display())
        };
        let needed = package["dependencies"].as_array().unwrap().iter().filter(|used| used["kind"] != "dev");
        crates.push(Crate {
            name: own_name(package).unwrap(),
            group: group.into(),
            folder: folder.into(),
            uses: needed.filter_map(own_name).collect(),
        });
    }
    crates
}

#[test]
fn each_group_uses_only_the_groups_below_it() {
    let crates = crates();
    let named = |name: &str| crates.iter().find(|known| known.name == name).unwrap();
    assert!(named("terminal").uses.contains(&"console".into()), "{crates:?}");
    for user in &crates {
        let row = GROUPS.iter().find(|(group, _)| *group == user.group);
        let (_, allowed) = row.unwrap_or_else(|| panic!("add the group `{}` to this test", user.group));
        for used in user.uses.iter().map(|name| named(name)) {
            let is_allowed = used.group == user.group || allowed.contains(&&*used.group);
            assert!(is_allowed, "{} must not depend on {}", user.name, used.name);
            let is_question = |name: &str| QUESTION_CRATES.contains(&name);
            if is_question(&used.name) {
                assert!(user.group == "frontends" || is_question(&user.name), "{user:?}");
            }
            assert!(!(is_question(&user.name) && used.name == "engine"), "{user:?}");
        }
    }
}

#[test]
fn a_target_does_not_pull_in_its_sibling() {
    let crates = crates();
    for (user, sibling) in [("jdwp", "java-recorder"), ("embedding", "vm")] {
        let user = crates.iter().find(|known| known.name == user).unwrap();
        assert!(!user.uses.contains(&sibling.into()), "{user:?}");
    }
}

#[test]
fn the_manual_lists_every_crate() {
    let manual = checked_in("docs/architecture.md");
    for Crate { group, folder, .. } in crates() {
        assert!(manual.contains(&format!("`{group}/{folder}`")), "the manual lacks {group}/{folder}");
    }
}

#[test]
fn no_command_names_a_target() {
    let mut targets = crates();
    targets.retain(|known| TARGET_GROUPS.contains(&&*known.group));
    let files = walkdir::WalkDir::new(root().join("src/cli")).into_iter().map(Result::unwrap);
    // `import` is the command of the `embedding` crate's own format.
    for file in files.filter(|file| file.file_type().is_file() && file.file_name() != "import.rs") {
        let text = std::fs::read_to_string(file.path()).unwrap();
        for target in &targets {
            let path = format!("wavestep_{}", target.name.replace('-', "_"));
            assert!(!text.contains(&path), "{} names {path}", file.path().display());
        }
    }
}

//! The tutorial's interpreter, built as its reader builds it: outside the workspace, from a git URL.

use std::path::Path;
use std::process::Command;

use wavestep_testkit::root;

use crate::support::{BINARY, Folder, Ran, blocks, checked_in, has_words};

const PAGE: &str = "docs/tutorial.md";

#[test]
fn every_block_of_code_is_from_the_example() {
    for (language, file) in [("rust", "src/main.rs"), ("antlr", "Toy.g4"), ("toy", "squares.toy")] {
        let whole = checked_in(&format!("examples/toy/{file}"));
        let blocks = blocks(PAGE, language);
        assert!(!blocks.is_empty());
        for part in blocks.iter().flat_map(|block| block.split("\n\n")) {
            assert!(has_words(&whole, part), "{file} does not have\n{part}");
        }
    }
}

/// Goes over, into, out of and back through a call in `squares.toy`.
pub fn check_session(mut binary: Command, run: &str) {
    let script = [
        ("break 10", ""),
        ("continue", "<top>:10 total=0 i=1"),
        ("next", "<top>:11 next=1 total=0 i=1"),
        ("continue", "<top>:10 total=1 i=2"),
        ("step", "square:3 n=2 total=1 i=2"),
        ("next", "square:4 n=2 result=4 total=1 i=2"),
        ("finish", "<top>:10 total=1 i=2 -> 4"),
        ("step", "<top>:11 next=4 total=1 i=2"),
        ("reverse-step", "square:4 n=2 result=4 total=1 i=2"),
        ("reverse-finish", "<top>:10 total=1 i=2"),
        ("next", "<top>:11 next=4 total=1 i=2"),
        ("reverse-next", "<top>:10 total=1 i=2"),
        ("reverse-next", "<top>:9 total=1 i=2"),
        ("reverse-continue", "<top>:10 total=0 i=1"),
    ];
    binary
        .args(["debug", run, "--json", "--batch"])
        .args(script.iter().flat_map(|(command, _)| ["-x", command]));
    let ran = Ran::of(&mut binary);
    assert_eq!(ran.status, 0, "{ran:?}");
    let summarise = |stop: &serde_json::Value| {
        let variables = stop["vars"].as_object().unwrap().iter();
        let variables: String =
            variables.map(|(name, value)| format!(" {name}={}", value.as_str().unwrap())).collect();
        let returned = stop["returned"].as_str().map(|value| format!(" -> {value}")).unwrap_or_default();
        format!("{}:{}{variables}{returned}", stop["function"].as_str().unwrap(), stop["line"])
    };
    let stops: Vec<String> =
        ran.json().iter().filter(|event| event["event"] == "stopped").map(summarise).collect();
    assert_eq!(stops[1..], script.map(|(_, stop)| stop)[1..]);
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Commits the working tree to a repository of its own, so that it is today's code that is built. The same
/// files give the same commit, which cargo then has no need to build again, so docs and tests are left out.
fn publish(repository: &Path) -> String {
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(repository).args(arguments.split(' ')).current_dir(root());
        for role in ["AUTHOR", "COMMITTER"] {
            git.envs(
                [("NAME", "wavestep"), ("EMAIL", ""), ("DATE", "@0 +0000")]
                    .map(|(key, value)| (format!("GIT_{role}_{key}"), value)),
            );
        }
        succeed(&mut git).trim().to_owned()
    };
    git("init --bare");
    git("read-tree --empty");
    git("--work-tree . add --all -- . :!docs :!tests :!README.md :!crates/*/*/tests/*");
    let commit = git(&format!("commit-tree --no-gpg-sign -m snapshot {}", git("write-tree")));
    git(&format!("update-ref HEAD {commit}"));
    format!("file://{}", repository.display())
}

#[test]
fn a_crate_outside_the_workspace_gets_the_debugger() {
    let folder = Folder::with_example("toy/squares.toy");
    let url = publish(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("wavestep.git"));
    // The workspace's versions, profile and target folder spare this build most of its dependencies.
    let manifest = blocks(PAGE, "toml")[0].replace("file:///path/to/wavestep", &url);
    folder.write("Cargo.toml", manifest + "\n[profile.dev]\ndebug = false\npackage.zstd-sys.opt-level = 2\n");
    folder.write("Cargo.lock", checked_in("Cargo.lock"));
    for file in ["src/main.rs", "src/generated/toy_lexer.rs", "src/generated/toy_parser.rs"] {
        folder.write(file, checked_in(&format!("examples/toy/{file}")));
    }
    let profile = Path::new(BINARY).parent().unwrap();
    let mut cargo = folder.program(env!("CARGO"), &["build", "--target-dir"]);
    // Build scripts watch what cargo set for this test, and would run again on seeing it.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    succeed(cargo.arg(profile.parent().unwrap()));

    let toy = |arguments: &[&str]| folder.program(profile.with_file_name("debug").join("toy"), arguments);
    assert_eq!(succeed(&mut toy(&["run", "squares.toy"])), "14\n");
    let transcript = blocks(PAGE, "console").remove(0);
    let (typed, shown) = transcript.strip_prefix("$ cargo run -- ").unwrap().split_once('\n').unwrap();
    let drawn = Ran::of(&mut toy(&Vec::from_iter(typed.split(' '))));
    assert!(has_words(&(drawn.err.clone() + &drawn.out), shown), "{drawn:?}");
    check_session(toy(&[]), "squares.toy");
    let commands =
        ["break 11", "continue", "print square(i + 8)", "set total = square(10)", "delete 1", "continue"];
    let evaluated = succeed(
        toy(&["debug", "squares.toy", "--batch"]).args(commands.iter().flat_map(|command| ["-x", command])),
    );
    assert!(evaluated.contains("81\n") && evaluated.contains("114\n"), "{evaluated}");
    succeed(&mut toy(&["record", "squares.toy"]));
    check_session(folder.command(&[]), "squares.wst");
    folder.write("bad.toy", "let x = ;");
    let refused = Ran::of(&mut toy(&["run", "bad.toy"]));
    assert!(
        refused.status == 1 && refused.err.ends_with("error: the program has syntax errors\n"),
        "{refused:?}"
    );
    assert!(succeed(&mut toy(&["--help"])).contains("Usage: toy"));
}

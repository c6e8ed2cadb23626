//! What is particular to Python's adapter.

use std::process::Command;

use serde_json::{Value as Json, json};
use wavestep_engine::{Installed, Need};
use wavestep_process::process::answer;

pub const NEED: Need = Need {
    name: "debugpy",
    purpose: "debugging Python, with --adapter 'python3 -m debugpy.adapter'",
    remedy: "install Python, and then `python3 -m pip install debugpy`",
    find,
};

fn find() -> Result<Installed, String> {
    let path =
        which::which("python3").or_else(|_| which::which("python")).map_err(|_| "Python is not on PATH")?;
    // The current folder is left out of the search, so that no file of the user's is run.
    let script =
        "import sys; sys.path = [p for p in sys.path if p]; import debugpy; print(debugpy.__version__)";
    let said = answer(Command::new(&path).args(["-c", script]))?;
    Ok(Installed { path, version: said.lines().next().map(String::from) })
}

/// Whether it is what debugpy makes of text over 65,536 characters: the two ends, with dots between.
pub fn is_cut(text: &str) -> bool {
    const KEPT: [usize; 2] = [43_690, 21_845];
    text.len() > KEPT[0] + KEPT[1]
        && text.chars().count() == KEPT[0] + 3 + KEPT[1]
        && text.chars().skip(KEPT[0]).take(3).eq("...".chars())
}

/// Left to itself, debugpy runs `repr` and every property of what it shows.
pub fn tame(configuration: &mut Json) -> std::io::Result<tempfile::TempDir> {
    let scratch = wavestep_files::private_folder()?;
    let folder = scratch.path().join("pydevd_plugins/extensions");
    std::fs::create_dir_all(&folder)?;
    for package in folder.ancestors().take(2) {
        std::fs::write(
            package.join("__init__.py"),
            "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\n",
        )?;
    }
    std::fs::write(folder.join("pydevd_plugin_wavestep.py"), include_str!("debugpy_plugin.py"))?;
    let given = configuration["env"]["PYTHONPATH"]
        .as_str()
        .map(Into::into)
        .or_else(|| std::env::var_os("PYTHONPATH"));
    let paths = given.iter().flat_map(std::env::split_paths).chain([scratch.path().into()]);
    if !configuration["env"].is_object() {
        configuration["env"] = json!({});
    }
    configuration["env"]["PYTHONPATH"] =
        std::env::join_paths(paths).map_err(std::io::Error::other)?.to_string_lossy().into();
    let presentation = json!({"special": "hide", "function": "hide", "class": "hide", "protected": "inline"});
    for (key, default) in [
        ("variablePresentation", presentation),
        ("console", "integratedTerminal".into()),
        ("subProcess", false.into()),
    ] {
        if configuration[key].is_null() {
            configuration[key] = default;
        }
    }
    Ok(scratch)
}

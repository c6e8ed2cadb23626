//! What is particular to Python's adapter.

use std::process::Command;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use wavestep_engine::{Installed, Need};
use wavestep_model::{Shape, Value};
use wavestep_process::process::answer;
use wavestep_python_semantics::CALLABLE;

use crate::client::{self, Lenient};
use crate::rows;
use crate::runtime::{Link, Named};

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

/// A row of bytes has children, but only its text tells what it holds.
pub fn bytes(row: &Json, text: &str) -> Option<Value> {
    const LONGEST_WHOLE: usize = 65_000;
    if row["type"] != "bytes" || !text.starts_with("b'") && !text.starts_with("b\"") {
        return None;
    }
    Some(if text.len() > LONGEST_WHOLE { Value::Unknown } else { Value::Symbol(text.into()) })
}

/// A value that is shown as a plain one but whose type is another, which may have operators of its own.
pub fn subclass_instance(row: &Json, text: &str) -> Option<Value> {
    let class =
        row["type"].as_str().filter(|class| !matches!(*class, "" | "int" | "float" | "str" | "bool"))?;
    let looks_plain = rows::literal(text).is_some()
        || text.starts_with(['\'', '"'])
        || matches!(text, "inf" | "-inf" | "nan");
    looks_plain.then(|| Value::Symbol(format!("{class}({text})").into()))
}

/// Whether the sources define or import each name, and how many sources there were when that was found.
#[derive(Default)]
pub struct Definitions(FxHashMap<String, (usize, bool)>);

impl Definitions {
    /// The variables of a scope that hold a module, or a function or a class, which debugpy lists apart. Those
    /// that a definition or an import binds are left out.
    pub fn other_callables(
        &mut self,
        link: &mut Link,
        scope: &Json,
        is_global: bool,
    ) -> client::Result<Named> {
        let is_group = |row: &&Json| matches!(row["name"].text(), "function variables" | "class variables");
        let groups = scope["variables"].items().iter().filter(is_group);
        let asked = groups.map(|group| json!({"variablesReference": group["variablesReference"]}));
        let replies = link.client.ask_all("variables", asked)?;
        let catalog = link.writer.recorder.catalog();
        let modules = scope["variables"].items().iter().filter(|row| row["type"] == "module");
        let mut named = Vec::new();
        for row in replies.iter().flatten().flat_map(|reply| reply["variables"].items()).chain(modules) {
            let name = row["name"].text();
            let (source_count, is_defined) = self.0.entry(name.into()).or_default();
            if *source_count != catalog.sources().len() {
                *source_count = catalog.sources().len();
                *is_defined = wavestep_python_semantics::is_defined_or_imported(name, catalog);
            }
            let own_name = callable_name(row);
            // As `from m import *` and `namedtuple` bind it.
            let is_namesake = is_global && own_name == name;
            if !*is_defined && !is_namesake {
                let opening = if row["type"] == "module" { "<" } else { CALLABLE };
                named.push((name.into(), Value::Symbol(format!("{opening}{own_name}>").into())));
            }
        }
        Ok(named)
    }
}

/// From text such as `<function f at 0x10>` or `<class 'm.C'>`, or else the name of its type.
fn callable_name(row: &Json) -> &str {
    if let Some(inside) = row["value"].text().strip_prefix('<') {
        let is_label =
            |word: &str| matches!(word, "built-in" | "bound" | "function" | "method" | "class" | "enum");
        if let Some(word) = inside.trim_end_matches('>').split(' ').find(|word| !is_label(word)) {
            return word.trim_matches('\'').rsplit('.').next().unwrap_or_default().trim_matches(['<', '>']);
        }
    }
    row["type"].text()
}

/// Whether a row is where debugpy, without the plugin, leaves out the rest of a long collection.
pub fn stands_for_more(row: &Json) -> bool {
    row["name"] == "Unable to handle:" || row["type"] == "MoreItems" || row["type"] == "MoreItemsRange"
}

/// What the plugin says of an object, in place of its `repr`.
#[derive(Default)]
pub struct Description {
    /// Its address.
    pub id: u64,
    /// The built-in type by which its children are listed.
    base: String,
    pub supertypes: Vec<String>,
    pub members: Vec<String>,
    /// The `repr` of the number or the string that it is.
    pub literal: Option<String>,
}

impl Description {
    pub fn of(row: &Json) -> Option<Self> {
        let text = row["value"].as_str().or(row["result"].as_str())?;
        let described: Json = serde_json::from_str(text.strip_prefix("wavestep:")?).ok()?;
        let names = |key| described[key].items().iter().map(|name| name.text().into()).collect();
        Some(Self {
            id: described["id"].as_u64()?,
            base: described["base"].text().into(),
            supertypes: names("supertypes"),
            members: names("members"),
            literal: described["literal"].as_str().map(String::from),
        })
    }

    pub fn shape(&self) -> Shape {
        match self.base.as_str() {
            _ if self.literal.is_some() => Shape::Scalar,
            "dict" => Shape::Map,
            "set" | "frozenset" => Shape::Set,
            "list" | "tuple" | "deque" => Shape::List,
            _ => Shape::Record,
        }
    }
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
    let presentation =
        json!({"special": "hide", "function": "group", "class": "group", "protected": "inline"});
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

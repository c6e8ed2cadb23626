//! Tells `check`'s user what a project lacks, and how to declare it.

use std::collections::HashMap;

use wavestep_apex_compiler::Model;
use wavestep_model::Diagnostic;

use crate::Build;

const MARK: &str = "unsupported: ";

/// How many further uses of one thing are named.
const MOST_USES_SHOWN: usize = 5;

impl Build {
    pub(crate) fn with_remedies(mut self) -> Self {
        for diagnostic in &mut self.diagnostics {
            let what = diagnostic.message.strip_prefix(MARK);
            diagnostic.help = what.map(|what| remedy(&self.model, what)).or(diagnostic.help.take());
        }
        self
    }
}

fn describing(object: &str) -> String {
    format!("save `sf sobject describe --sobject {object} --json` as DIR/{object}.json and pass --schema DIR")
}

/// Where the metadata of an object or a field belongs.
fn folder_for(name: &str) -> String {
    match name.split("__").collect::<Vec<_>>()[..] {
        [namespace, _, _] => format!("stubs/{namespace}/objects"),
        _ => "objects".into(),
    }
}

fn remedy(model: &Model, what: &str) -> String {
    let (kind, name) = what.strip_prefix("the ").and_then(|rest| rest.split_once(' ')).unwrap_or(("", what));
    let name = name.trim_start_matches("new ").split('(').next().unwrap_or_default();
    let path: Vec<&str> =
        name.trim_start_matches("System.").trim_start_matches("Schema.").split('.').collect();
    // A member's class is given without its namespace.
    let class = |name: &str| {
        model.class_ids().map(|id| &model[id]).find(|class| class.name.eq_ignore_ascii_case(name))
    };
    let is_stub = |name: &str| class(name).is_some_and(|class| class.is_stand_in);
    let is_unknown =
        |name: &str| !name.contains(' ') && model.unavailable_at(&[name]).is_none() && class(name).is_none();
    match (kind, &path[..]) {
        ("field", &[object, field]) if let Some((stem, "c" | "r")) = field.rsplit_once("__") => {
            let folder = folder_for(if object.matches("__").count() > 1 { object } else { field });
            format!("add {folder}/{object}/fields/{stem}__c.field-meta.xml, or {}", describing(object))
        }
        ("field" | "relationship", &[object, _]) => describing(object),
        (_, &[object, ..]) if object.contains("__") => {
            format!(
                "add {}/{object}/{object}.object-meta.xml and its fields, or {}",
                folder_for(object),
                describing(object)
            )
        }
        (_, &[first, .., label]) if first.eq_ignore_ascii_case("label") => match path[..] {
            [_, namespace, _] => format!(
                "add the label {namespace}__{label} to stubs/{namespace}/CustomLabels.labels-meta.xml"
            ),
            _ => format!("add the label {label} to CustomLabels.labels-meta.xml"),
        },
        (_, &[first, second, ..]) if is_stub(first) || (is_unknown(first) && is_stub(second)) => {
            "add it to its stub".into()
        }
        (_, &[first, class, ..]) if !name.starts_with("System.") && is_unknown(first) => {
            format!(
                "if {first} is a managed package, add the global class {class} as stubs/{first}/{class}.cls"
            )
        }
        ("type", &[only]) => format!("if it is an object, {}", describing(only)),
        _ => "wavestep lacks this part of the platform; only a run that reaches it fails".into(),
    }
}

/// Each missing thing keeps its first use, which names the others.
pub fn each_once(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut kept = Vec::<Diagnostic>::new();
    let mut firsts = HashMap::new();
    for diagnostic in diagnostics {
        if diagnostic.message.starts_with(MARK) {
            let (first, uses) = firsts.entry(diagnostic.message.to_lowercase()).or_insert((kept.len(), 0));
            *uses += 1;
            if *uses > 1 {
                let notes = &mut kept[*first].notes;
                notes.truncate(MOST_USES_SHOWN);
                notes.push(match *uses - 1 {
                    ..=MOST_USES_SHOWN => {
                        format!("also at {}:{}", diagnostic.source.name, line_of(&diagnostic))
                    }
                    others => format!("and at {} more", others - MOST_USES_SHOWN),
                });
                continue;
            }
        }
        kept.push(diagnostic);
    }
    kept
}

fn line_of(diagnostic: &Diagnostic) -> usize {
    diagnostic.source.text().bytes().take(diagnostic.span.start).filter(|&byte| byte == b'\n').count() + 1
}

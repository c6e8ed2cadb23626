//! Tells `check`'s user what a project lacks, and how to declare it.

use std::collections::HashMap;

use wavestep_apex_compiler::{Missing, Model};
use wavestep_model::Diagnostic;

use crate::Build;

/// How many further uses of one thing are named.
const MOST_USES_SHOWN: usize = 5;

/// A diagnostic, as `check` reports it.
pub(crate) struct Finding {
    pub diagnostic: Diagnostic,
    is_about_missing: bool,
}

impl Build {
    /// Its diagnostics, with the remedy for each thing that is missing.
    pub(crate) fn findings(self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, mut diagnostic) in self.diagnostics.into_iter().enumerate() {
            let missing = self.missing.get(&index);
            if let Some(missing) = missing {
                diagnostic.help = Some(remedy(&self.model, missing));
            }
            findings.push(Finding { diagnostic, is_about_missing: missing.is_some() });
        }
        findings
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

fn remedy(model: &Model, missing: &Missing) -> String {
    let whole_path = missing.path();
    let is_in_system = whole_path.first() == Some(&"System");
    let path = match &whole_path[..] {
        ["System" | "Schema", rest @ ..] if !rest.is_empty() => rest,
        path => path,
    };
    // A member's class is given without its namespace.
    let class = |name: &str| {
        model.class_ids().map(|id| &model[id]).find(|class| class.name.eq_ignore_ascii_case(name))
    };
    let is_stub = |name: &str| class(name).is_some_and(|class| class.is_stand_in);
    let is_unknown = |name: &str| model.unavailable_at(&[name]).is_none() && class(name).is_none();
    match (missing, path) {
        (Missing::Field { .. }, &[object, field])
            if let Some((stem, "c" | "r")) = field.rsplit_once("__") =>
        {
            let folder = folder_for(if object.matches("__").count() > 1 { object } else { field });
            format!("add {folder}/{object}/fields/{stem}__c.field-meta.xml, or {}", describing(object))
        }
        (Missing::Field { .. } | Missing::Relationship { .. }, &[object, _]) => describing(object),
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
        (_, &[first, class, ..]) if !is_in_system && is_unknown(first) => {
            format!(
                "if {first} is a managed package, add the global class {class} as stubs/{first}/{class}.cls"
            )
        }
        (Missing::Type(_), &[only]) => format!("if it is an object, {}", describing(only)),
        _ => "wavestep lacks this part of the platform; only a run that reaches it fails".into(),
    }
}

/// Each missing thing keeps the warning at its first use, which names the others.
pub(crate) fn each_once(findings: Vec<Finding>) -> Vec<Diagnostic> {
    let mut kept = Vec::<Diagnostic>::new();
    let mut firsts = HashMap::new();
    for Finding { diagnostic, is_about_missing } in findings {
        if is_about_missing {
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

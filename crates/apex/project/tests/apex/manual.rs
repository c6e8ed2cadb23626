//! The list of what the library supports is made from its declarations.

use std::collections::{BTreeMap, BTreeSet};

use wavestep_apex_compiler::{ClassKind, Model, Visibility};

const MARK: &str = "<!-- members -->\n";

#[test]
fn the_manual_lists_the_library_as_it_is() {
    let model = crate::library::compiled().model;
    let path = "../../../docs/apex-library.md";
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let fresh = format!("{}{MARK}{}", page.split_once(MARK).unwrap().0, tables(&model));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &fresh).unwrap();
    }
    assert!(page == fresh, "docs/apex-library.md is stale; run this test with UPDATE_DOCS=1");
}

/// One for each namespace.
fn tables(model: &Model) -> String {
    let mut namespaces: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    let mut exceptions = BTreeSet::new();
    for id in model.class_ids().filter(|&id| model[id].visibility == Visibility::Global) {
        let class = &model[id];
        let (namespace, name) = class.full_name.split_once('.').unwrap_or(("System", &class.full_name));
        // What a class has from a hidden parent is listed as its own.
        let owners =
            model.lineage(id).take_while(|&each| each == id || model[each].visibility != Visibility::Global);
        let mut members = BTreeSet::new();
        for owner in owners.map(|owner| &model[owner]) {
            let is_open = |visibility| visibility == Visibility::Global || class.kind == ClassKind::Interface;
            let fields = owner.fields.iter().filter(|field| field.readable.is_some_and(is_open));
            let methods =
                owner.methods.iter().map(|&each| &model[each]).filter(|method| is_open(method.visibility));
            members.extend(
                fields
                    .map(|field| field.name.clone())
                    .chain(methods.map(|method| format!("{}()", method.name))),
            );
        }
        let listed = match class.kind {
            ClassKind::Enum => format!("An enum of {}", class.constants.len()),
            _ if members.is_empty() && name.ends_with("Exception") => {
                exceptions.insert(class.full_name.trim_start_matches("System."));
                continue;
            }
            _ => Vec::from_iter(members).join(", "),
        };
        namespaces.entry((namespace != "System", namespace)).or_default().insert(name, listed);
    }
    let mut out = String::new();
    for ((_, namespace), classes) in namespaces {
        out += &format!("\n### {namespace}\n\n| Type | Members |\n| --- | --- |\n");
        out.extend(classes.iter().map(|(name, members)| format!("| `{name}` | {members} |\n")));
    }
    format!("{out}\n### Other exceptions\n\n{}.\n", Vec::from_iter(exceptions).join(", "))
}

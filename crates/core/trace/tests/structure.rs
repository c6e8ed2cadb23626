//! A function's structure comes back as it was declared, and names only what its function has.

use std::sync::Arc;

use proptest::collection::{btree_set, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder};

const SITES: u32 = 6;

/// Function 0 has variables 0 and 1, and the first `SITES` sites. Variable 2 is a global. Function 1 has the rest.
fn declarations() -> Vec<Declaration> {
    let variable = |owner| Variable { name: "v".into(), owner, line: 1, type_name: String::new() };
    let local = |function| Owner::Local(FunctionId(function));
    let site = |id| Site { function: FunctionId(id / SITES), line: id, column: 1, scope: None };
    let mut all = vec![Declaration::Source(Source::default())];
    all.extend([Function::default(), Function::default()].map(Declaration::Function));
    let owners = [local(0), local(0), Owner::Global(String::new()), local(1)];
    all.extend(owners.map(variable).map(Declaration::Variable));
    all.extend((0..=SITES).map(site).map(Declaration::Site));
    all
}

fn accesses() -> impl Strategy<Value = Vec<Access>> {
    let variable = (0..3u32).prop_map(|id| Access::Variable(VariableId(id)));
    vec(prop_oneof![variable, "[0-9a-c.\"]{0,3}".prop_map(Access::Path)], 0..3)
}

prop_compose! {
    fn site_structure()(
        label in ".{0,2}",
        offsets in vec(any::<u32>(), 0..3),
        reads in accesses(),
        writes in accesses(),
        calls in vec(".{0,2}", 0..2),
        operands in vec((".{0,2}", accesses()), 0..3),
        successors in vec((option::of(0..SITES), ".{0,2}"), 0..3),
    ) -> SiteStructure {
        let operands = operands.into_iter().map(|(text, reads)| ConditionOperand { text, reads }).collect();
        let successors = successors.into_iter().map(|(id, label)| Successor { site: id.map(SiteId), label }).collect();
        SiteStructure { label, offsets, reads, writes, calls, operands, successors, ..SiteStructure::default() }
    }
}

prop_compose! {
    fn structure()(
        descriptor in ".{0,2}",
        parameters in vec((0..2u32).prop_map(VariableId), 0..3),
        result in option::of(".{0,2}"),
        entry in option::of((0..SITES).prop_map(SiteId)),
        ids in btree_set(0..SITES, 0..5),
        contents in vec(site_structure(), 5),
    ) -> Structure {
        let numbered = ids.into_iter().zip(contents).map(|(id, content)| SiteStructure { site: SiteId(id), ..content });
        let mut sites: Vec<SiteStructure> = numbered.collect();
        let last_branch = |known: &SiteStructure| {
            Some(Branch { site: known.site, successor: known.successors.len().checked_sub(1)? as u32 })
        };
        let branches: Vec<Branch> = sites.iter().filter_map(last_branch).collect();
        for (index, known) in sites.iter_mut().enumerate() {
            known.decided_by = branches.iter().copied().skip(index).collect();
        }
        Structure { function: FunctionId(0), descriptor, parameters, result, entry, sites }
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_comes_back_as_it_was_declared(structure in structure()) {
        let mut recorder = Recorder::temporary(&Header::default(), Limits::default()).unwrap();
        declarations().into_iter().for_each(|declaration| _ = recorder.declare(declaration));
        recorder.declare(Declaration::Structure(Arc::new(structure.clone())));
        let trace = recorder.trace().unwrap();
        let found = trace.catalog().structure(FunctionId(0)).unwrap();
        prop_assert_eq!(found, &structure);
        prop_assert_eq!(trace.catalog().structure(FunctionId(1)), None);
        for site in trace.catalog().site_ids() {
            prop_assert_eq!(found.site(site), structure.sites.iter().find(|known| known.site == site));
        }
    }
}

#[test]
fn one_that_names_what_its_function_lacks_is_refused() {
    let mut catalog = Catalog::default();
    declarations().into_iter().for_each(|declaration| _ = catalog.declare(declaration).unwrap());
    let mut declare = |structure| {
        let declaration = serde_json::from_value(json!({"structure": structure})).unwrap();
        catalog.declare(declaration).map_err(|fault| fault.to_string())
    };
    let with_site = |site| json!({"function": 0, "sites": [site]});
    for (structure, fault) in [
        (json!({"function": 2}), "names no function"),
        (json!({"function": 0, "parameters": [2]}), "a parameter is no variable"),
        (json!({"function": 0, "entry": SITES}), "entry is no site"),
        (json!({"function": 0, "sites": [{"site": 1}, {"site": 1}]}), "out of order"),
        (with_site(json!({"site": SITES})), "names no site"),
        (with_site(json!({"site": 0, "successors": [{"site": 99}]})), "names no site"),
        (with_site(json!({"site": 0, "reads": [3]})), "cannot see"),
        (with_site(json!({"site": 0, "writes": [99]})), "cannot see"),
        (with_site(json!({"site": 0, "operands": [{"reads": [3]}]})), "cannot see"),
        (with_site(json!({"site": 0, "decided_by": [{"site": 0, "successor": 0}]})), "no branch"),
    ] {
        let found = declare(structure).unwrap_err();
        assert!(found.contains(fault), "{found}");
    }
    assert_eq!(declare(with_site(json!({"site": 0, "reads": [0, 2, "a.b"]}))), Ok(0));
    assert_eq!(declare(json!({"function": 0})).unwrap_err(), "a function has two structures");
}

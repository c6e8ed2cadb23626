//! Every step of a recording can be followed again, and tells of each of its events.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use wavestep_apex_project::Apex;
use wavestep_dataflow::{Doing, StepInfo};
use wavestep_engine::{Language, Launch, Purpose, Temporary, adopt_semantics, record_to_end};
use wavestep_expressions::{ThreadDepth, flows_of};
use wavestep_model::{ChangeKind, Event};
use wavestep_trace::Replay;

/// A line is followed this many times in one test.
const MOST_VISITS: u8 = 2;

/// The lines that could not be followed, or that leave a write unexplained.
fn faults(project: &Path, test: &str) -> BTreeSet<String> {
    let launch = Launch {
        program: Some(project.into()),
        test: Some(test.into()),
        purpose: Purpose::Debug,
        ..Launch::default()
    };
    let mut target = Apex.start(&launch, Arc::new(Temporary(Default::default()))).unwrap();
    record_to_end(&mut *target, &launch.interrupt).unwrap();
    let trace = target.recorder().trace().unwrap();
    adopt_semantics(&trace, &[Box::new(Apex)]);
    let catalog = trace.catalog();
    let mut flows = flows_of(&trace);
    let mut visits = vec![0; catalog.sites().len()];
    let mut faults = BTreeSet::new();
    let mut replay = Replay::new(trace.clone());
    while replay.next_step().unwrap() && !replay.is_at_last_tick() {
        let at = ThreadDepth::innermost(&replay);
        let step = StepInfo::of_frame(&replay, at.thread, at.depth).unwrap();
        if visits[step.site.index()] == MOST_VISITS {
            continue;
        }
        visits[step.site.index()] += 1;
        let site = catalog[step.site];
        let source = catalog.source_of(site.function);
        let line = format!("{}:{} {}", source.name, site.line, source.line(site.line).unwrap().trim());
        let Some(flow) = flows.of(&step).unwrap() else {
            faults.insert(format!("not followed: {line}"));
            continue;
        };
        for (moment, doing) in flows.steps.events(&step).unwrap().doings {
            let is_write = match doing {
                Doing::Own(Event::Write(_, value)) => !value.is_absent(),
                Doing::Own(Event::Change(_, ChangeKind::Write(_)) | Event::Throw(_) | Event::Output(..)) => {
                    true
                }
                other => matches!(other, Doing::Argument(..) | Doing::Own(Event::Return(_))),
            };
            if is_write && flow.fact_of(moment).is_none() {
                faults.insert(format!("an event has no fact: {line}"));
            }
        }
    }
    faults
}

#[test]
fn the_program_and_the_library_are_followed_through_triggers_mocks_and_exceptions() {
    let project = Path::new("tests/classes");
    for test in [
        "ControlTest.everyLoop",
        "ControlTest.finallyRunsOnEveryWayOut",
        "InheritanceTest.aStubSendsItsCallsToTheProvider",
        "RollUpsTest.aTriggerKeepsItsVariablesAcrossANestedRun",
    ] {
        assert_eq!(faults(project, test), BTreeSet::new(), "{test}");
    }
}

//! What a stop says, on small recordings that need no program.

use wavestep_engine::{Cause, Direction, Launch, Motion, NullListener, Session, Trigger};
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder};

/// A session at its start, in a run that has a function and one site.
fn started(program: impl FnOnce(&mut Recorder, SiteId)) -> Session {
    let mut recorder = Recorder::temporary(&Header::default(), Limits::default()).unwrap();
    recorder.declare_source(Source::embedded("p", ""));
    let function = recorder.declare_function(Function::default());
    let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
    recorder.call(function);
    program(&mut recorder, site);
    recorder.close(Ending::Exited { code: 0, message: None }).unwrap();
    let mut session = Session::recorded(recorder.trace().unwrap(), &Launch::default());
    session.start(&mut NullListener).unwrap();
    session
}

#[test]
fn a_watch_on_a_long_sorted_map_gives_the_value_before() {
    let mut session = started(|recorder, site| {
        let map = ObjectId(1);
        let owner = Owner::Global(String::new());
        let sorted = recorder.declare_type(Type { shape: Shape::Map, sorted: true, ..Type::default() });
        let variable = recorder.declare_variable(Variable {
            name: "m".into(),
            owner,
            line: 1,
            type_name: String::new(),
        });
        // The key that is shown first is stored last.
        recorder.snapshot(map, sorted, (0..200).rev().flat_map(|key| [Datum::Int(key), Datum::Int(0)]));
        recorder.write(variable, Datum::Object(map));
        recorder.step(site);
        recorder.put(map, Datum::Int(0), Datum::Int(7));
    });
    session.add_breakpoint(Trigger::Watch("m".into()).into()).unwrap();
    let stop = session.go(&Motion::Continue, Direction::Forward, &mut NullListener).unwrap();
    let Some(Cause::Changed { before: Some(before), now, .. }) = stop.cause else { panic!("{stop:?}") };
    assert_eq!((&before[..6], &now[..6]), ("{0: 0,", "{0: 7,"));
}

#[test]
fn a_test_that_claims_to_fail_after_the_end_opens_at_the_end() {
    let session = started(|recorder, site| {
        recorder.span_start("test");
        recorder.step(site);
        recorder.span_end("test", Outcome::Fail, Some(Moment(u64::MAX)));
    });
    assert!(session.replay().is_at_last_tick());
}

//! Comparison and export of small recordings that need no program.

use wavestep_files::Output;
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder, Trace};
use wavestep_waveforms::StepRange;
use wavestep_waveforms::diff::{Side, diff};
use wavestep_waveforms::export::{Format, Options, export};

const X: VariableId = VariableId(0);

/// A run of one statement, with a global `x`.
fn run(statement: impl FnOnce(&mut Recorder)) -> Trace {
    let mut recorder = Recorder::temporary(&Header::default(), Limits::default()).unwrap();
    recorder.declare_source(Source::embedded("p", ""));
    let function = recorder.declare_function(Function::default());
    let owner = Owner::Global(String::new());
    recorder.declare_variable(Variable { name: "x".into(), owner, line: 1, type_name: String::new() });
    let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
    recorder.call(function);
    recorder.step(site);
    statement(&mut recorder);
    recorder.close(Ending::Exited { code: 0, message: None }).unwrap();
    recorder.trace().unwrap()
}

/// Each side's value where they part.
fn divergence(traces: [Trace; 2]) -> Option<[String; 2]> {
    let sides = traces.map(|trace| Side { trace, scope: None });
    let difference = diff(&sides, &[], &Interrupt::default()).unwrap().difference?;
    Some([difference.left.value.unwrap(), difference.right.value.unwrap()])
}

#[test]
fn numbers_agree_by_value_and_a_boolean_is_not_one() {
    let writing = |value| run(|recorder| recorder.write(X, value));
    assert_eq!(divergence([Datum::Int(1), Datum::Double(1.0)].map(writing)), None);
    assert_eq!(divergence([Datum::Bool(true), Datum::Int(1)].map(writing)).unwrap(), ["true", "1"]);
}

#[test]
fn a_long_list_is_compared_past_what_is_shown() {
    let numbers = |odd| (0..300).map(move |at| if at == 250 { odd } else { Datum::Int(at) });
    let storing = |(first, second): (Datum<'static>, Datum<'static>)| {
        run(|recorder| {
            let list = recorder.declare_type(Type { shape: Shape::List, ..Type::default() });
            recorder.snapshot(ObjectId(1), list, numbers(first));
            recorder.write(X, Datum::Object(ObjectId(1)));
            recorder.snapshot(ObjectId(1), list, numbers(second));
        })
    };
    let [one, two, three] = [1, 2, 3].map(Datum::Int);
    assert_eq!(divergence([(one, two), (one, two)].map(storing)), None);
    assert_eq!(divergence([(one, two), (Datum::Unknown, two)].map(storing)), None);
    assert_eq!(divergence([(one, two), (three, two)].map(storing)).unwrap(), ["1", "3"]);
    let sides = [(one, two), (one, three)].map(|values| Side { trace: storing(values), scope: None });
    let replaced = diff(&sides, &[], &Interrupt::default()).unwrap().difference.unwrap();
    assert_eq!((replaced.signal.as_str(), replaced.right.value.as_deref()), ("x[250]", Some("3")));
}

#[test]
fn output_is_compared_by_line_however_it_was_printed() {
    let printing = |pieces: &[&str]| {
        run(|recorder| pieces.iter().for_each(|piece| recorder.output(Stream::Stdout, piece)))
    };
    assert_eq!(divergence([printing(&["ab\n\nc"]), printing(&["a", "b\n", "\nc"])]), None);
    assert_eq!(divergence([printing(&["a\nb"]), printing(&["a\n", "c"])]).unwrap(), ["\"b\"", "\"c\""]);
}

#[test]
fn json_lines_say_what_a_glob_left_out() {
    let trace = run(|recorder| {
        let list = recorder.declare_type(Type { shape: Shape::List, ..Type::default() });
        recorder.snapshot(ObjectId(1), list, [Datum::Int(0); 3]);
        recorder.write(X, Datum::Object(ObjectId(1)));
    });
    let range = StepRange::whole(&trace, &Interrupt::default());
    let folder = tempfile::tempdir().unwrap();
    let omissions = |signal: &str| {
        let options = Options { signals: vec![signal.into()], width: 2, ..Options::default() };
        export(&range, Format::JsonLines, &Output::of_wavestep(&folder.path().join("run.jsonl")), &options)
            .unwrap()
            .omissions
    };
    assert_eq!(omissions("x[*]").unwrap(), "left out: x after the first 2 of 3");
    assert_eq!(omissions("x"), None);
}

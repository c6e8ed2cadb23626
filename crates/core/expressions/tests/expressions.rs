//! Expressions and signals over small recordings that need no program.

use wavestep_expressions::{Expression, Names, Reader, Reads, Signal, ThreadDepth};
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder, Replay};

struct Run {
    recorder: Recorder,
    site: SiteId,
    objects: u64,
}

impl Run {
    fn new() -> Self {
        let dialect = Dialect {
            integers_are_32_bit: true,
            has_characters: true,
            names_ignore_case: true,
            ..Dialect::default()
        };
        let mut recorder =
            Recorder::temporary(&Header { dialect, ..Header::default() }, Limits::default()).unwrap();
        recorder.declare_source(Source::embedded("p", ""));
        let function = recorder.declare_function(Function::default());
        let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
        recorder.call(function);
        Self { recorder, site, objects: 0 }
    }

    fn object<'a>(&mut self, shape: Shape, cells: impl IntoIterator<Item = Datum<'a>>) -> ObjectId {
        let type_id = self.recorder.declare_type(Type { shape, ..Type::default() });
        self.objects += 1;
        self.recorder.snapshot(ObjectId(self.objects), type_id, cells);
        ObjectId(self.objects)
    }

    fn global(&mut self, name: &str, value: Datum) {
        let owner = Owner::Global(String::new());
        let variable = Variable { name: name.into(), owner, line: 1, type_name: String::new() };
        let variable = self.recorder.declare_variable(variable);
        self.recorder.write(variable, value);
    }

    fn named<'a>(
        &mut self,
        name: &str,
        shape: Shape,
        cells: impl IntoIterator<Item = Datum<'a>>,
    ) -> ObjectId {
        let id = self.object(shape, cells);
        self.global(name, Datum::Object(id));
        id
    }

    /// Takes a step, and returns a cursor there.
    fn step(&mut self) -> Replay {
        self.recorder.step(self.site);
        let mut replay = Replay::new(self.recorder.trace().unwrap());
        replay.seek(self.recorder.moment()).unwrap();
        replay
    }

    #[track_caller]
    fn check(&mut self, cases: &[(&str, &str)]) {
        let mut replay = self.step();
        let names = Names::new(replay.catalog());
        let at = ThreadDepth::innermost(&replay);
        for (text, expected) in cases {
            let parsed = Expression::parse(text, &names, &replay);
            let mut reads = Reads::default();
            let shown = match parsed.and_then(|mut parsed| parsed.evaluate(&mut replay, at, &mut reads)) {
                Ok(found) => Reader::new(&mut replay, &mut reads).format(&found.value).unwrap(),
                Err(fault) => fault.to_string(),
            };
            assert_eq!(shown, *expected, "{text}");
        }
    }

    /// Whether a watch on the path would stop at the one event that `change` records.
    fn is_noticed(&mut self, path: &str, change: impl FnOnce(&mut Recorder)) -> bool {
        let mut replay = self.step();
        let mut signal = Signal::named(path, &Names::new(replay.catalog()), &mut replay, None).unwrap();
        signal.sample(&mut replay).unwrap();
        change(&mut self.recorder);
        replay.follow(&mut self.recorder).unwrap();
        let event = replay.advance().unwrap().unwrap();
        signal.is_written_by(&event, &replay)
            && (signal.sample(&mut replay).unwrap().is_some()
                || signal.is_changed_unseen(&event, &mut replay).unwrap())
    }
}

/// Zeros, but for a one at this index.
fn row(one: Option<usize>) -> impl Iterator<Item = Datum<'static>> {
    (0..200).map(move |index| Datum::Int((Some(index) == one).into()))
}

#[test]
fn floor_and_abs_take_every_kind_of_number() {
    let mut run = Run::new();
    run.global("debt", Datum::Decimal("-1.50"));
    run.check(&[
        ("floor(7 / 2)", "3"),
        ("floor(7L)", "7"),
        ("floor(-1.5f)", "-2.0"),
        ("floor(debt)", "-2"),
        ("abs(debt)", "1.50"),
        ("abs(-3)", "3"),
        ("abs(-0.0)", "0.0"),
        ("abs(0.0 / 0.0)", "NaN"),
        ("abs(true)", "`abs` cannot be applied to a boolean"),
    ]);
}

#[test]
fn an_escape_is_its_character() {
    Run::new().check(&[
        (r"'\0' + 0", "0"),
        (r"'\033' + 0", "27"),
        (r"'\377' + 0", "255"),
        (r"'\b' + '\f'", "20"),
        (r#""\400\18""#, r#"" 0\u00018""#),
    ]);
}

#[test]
fn a_number_that_may_be_octal_is_refused() {
    let refusal = "`0755` may be octal; write it in decimal or hexadecimal";
    Run::new().check(&[("0755", refusal), ("07 + 0", "7"), ("0x10", "16"), ("010.5", "10.5")]);
}

#[test]
fn a_key_is_missing_only_if_it_is_sure_to_be() {
    let mut run = Run::new();
    let key = Datum::Object(run.named("key", Shape::Record, []));
    run.named("twin", Shape::Record, []);
    run.named("byObject", Shape::Map, [key, Datum::Int(1)]);
    run.named("byColor", Shape::Map, [Datum::Symbol("RED"), Datum::Int(2)]);
    let boxed = Datum::Object(run.object(Shape::Scalar, [Datum::Symbol("RED")]));
    run.named("withNull", Shape::Map, [Datum::Null, Datum::Int(0), boxed, Datum::Int(3)]);
    run.named("account", Shape::OpenRecord, [Datum::Text("Name"), Datum::Int(4)]);
    run.check(&[
        ("byObject.get(key)", "1"),
        ("byObject.get(twin)", "`equals` would have to run the program"),
        ("byObject.containsKey(twin)", "`equals` would have to run the program"),
        ("byObject.get(1)", "null"),
        ("byColor.get(Color.RED)", "2"),
        ("byColor.get(Color.BLUE)", "null"),
        ("withNull.get(RED)", "3"),
        (r#"account.get("name")"#, "4"),
        (r#"account.get("phone")"#, "null"),
    ]);
}

#[test]
fn changed_sees_past_the_elements_that_are_shown() {
    let mut run = Run::new();
    let xs = run.named("xs", Shape::List, row(None));
    run.named("grid", Shape::List, [Datum::Object(xs)]);
    run.step();
    let expect = |run: &mut Run, truth| run.check(&[("changed(xs)", truth), ("changed(grid)", truth)]);
    expect(&mut run, "false");
    run.recorder.set(xs, 150, Datum::Int(1));
    expect(&mut run, "true");
    run.recorder.set(xs, 150, Datum::Int(1));
    expect(&mut run, "false");
    run.recorder.snapshot(xs, TypeId(0), row(Some(150)));
    expect(&mut run, "false");
    run.recorder.snapshot(xs, TypeId(0), row(Some(199)));
    expect(&mut run, "true");
}

#[test]
fn a_signal_notices_a_write_past_the_elements_that_are_shown() {
    let mut run = Run::new();
    let xs = run.named("xs", Shape::List, row(None));
    run.named("grid", Shape::List, [Datum::Object(xs)]);
    assert!(run.is_noticed("grid", |recorder| recorder.set(xs, 150, Datum::Int(1))));
    assert!(run.is_noticed("xs", |recorder| recorder.snapshot(xs, TypeId(0), row(Some(199)))));
    assert!(!run.is_noticed("xs", |recorder| recorder.snapshot(xs, TypeId(0), row(Some(199)))));
    assert!(!run.is_noticed("xs", |recorder| recorder.set(xs, 5, Datum::Int(0))));
    assert!(!run.is_noticed("xs[3]", |recorder| recorder.set(xs, 150, Datum::Int(2))));

    // Far fewer than 100 are shown where the elements are objects.
    let rows = run.named("rows", Shape::List, [Datum::Object(xs); 200]);
    assert!(run.is_noticed("rows", |recorder| recorder.set(rows, 50, Datum::Null)));
}

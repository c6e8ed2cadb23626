//! Searches, breakpoints, watches and comparisons over random runs with unknown values, against a plain list of steps.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use wavestep_model::*;
use wavestep_trace::{Recorder, Trace};
use wavestep_waveforms::diff::{Comparison, Side, diff};

use crate::support::{A, B, Debugger, EXITED, LINES, LIST, NODE, OPAQUE, XS, record};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % bound
    }

    /// None stands for unknown.
    fn number(&mut self, has_unknowns: bool) -> Option<i64> {
        if has_unknowns && self.below(4) == 0 { None } else { Some(self.below(4) as i64) }
    }
}

fn datum(number: Option<i64>) -> Datum<'static> {
    number.map_or(Datum::Unknown, Datum::Long)
}

#[derive(Clone, Default)]
struct State {
    line: u32,
    variables: [Option<i64>; 2],
    xs: Option<[Option<i64>; 3]>,
}

/// A run, and its state at each step and at the last tick.
fn random_run(random: &mut Random, has_unknowns: bool) -> (Trace, Vec<State>) {
    let mut state = State { line: 0, variables: [Some(0); 2], xs: Some([Some(0); 3]) };
    let mut states = Vec::new();
    let trace = record(EXITED, |recorder| {
        recorder.snapshot(ObjectId(1), LIST, [Datum::Long(0); 3]);
        recorder.write(XS, Datum::Object(ObjectId(1)));
        [A, B].into_iter().for_each(|variable| recorder.write(variable, Datum::Long(0)));
        for _ in 0..300 {
            state.line = 1 + random.below(LINES.into()) as u32;
            recorder.step(SiteId(state.line - 1));
            states.push(state.clone());
            let index = random.below(3) as usize;
            let number = random.number(has_unknowns);
            match (random.below(30), &mut state.xs) {
                (0 | 1, _) => {
                    state.variables[index % 2] = number;
                    recorder.write([A, B][index % 2], datum(number));
                }
                (2, Some(xs)) => {
                    xs[index] = number;
                    recorder.set(ObjectId(1), index, datum(number));
                }
                (2 | 3, None) => {
                    state.xs = Some([number; 3]);
                    recorder.snapshot(ObjectId(1), LIST, [datum(number); 3]);
                }
                (3, Some(_)) if number.is_none() => {
                    state.xs = None;
                    recorder.unknown(ObjectId(1));
                }
                _ => {}
            }
        }
    });
    states.push(State { line: 0, ..state });
    (trace, states)
}

/// It gives every way that it could come out, where none is a fault.
type Model = Box<dyn Fn(&State) -> BTreeSet<Option<bool>>>;

fn random_condition(random: &mut Random, depth: u32) -> (String, Model) {
    if depth == 0 || random.below(4) == 0 {
        return random_comparison(random);
    }
    let (left_text, left) = random_condition(random, depth - 1);
    if random.below(5) == 0 {
        let negated =
            move |state: &State| left(state).into_iter().map(|truth| truth.map(|holds| !holds)).collect();
        return (format!("!({left_text})"), Box::new(negated));
    }
    let (right_text, right) = random_condition(random, depth - 1);
    let is_and = random.below(2) == 0;
    let model = move |state: &State| {
        let go_on = |first| if first == Some(is_and) { right(state) } else { BTreeSet::from([first]) };
        left(state).into_iter().flat_map(go_on).collect()
    };
    (format!("({left_text} {} {right_text})", if is_and { "&&" } else { "||" }), Box::new(model))
}

fn random_comparison(random: &mut Random) -> (String, Model) {
    let form = random.below(5) as usize;
    let wanted = random.below(5) as i64;
    let operand = ["a", "b", "xs[1]", "xs[a]", "0 - -b"][form];
    let model = move |state: &State| {
        let [a, b] = state.variables;
        let number = match (form, state.xs, a) {
            (0, ..) => a,
            (1 | 4, ..) => b,
            (2, xs, _) => xs.and_then(|xs| xs[1]),
            (_, Some(_), Some(3)) => return BTreeSet::from([None]),
            (_, xs, a) => xs.zip(a).and_then(|(xs, a)| xs[a as usize]),
        };
        number.map_or([Some(false), Some(true)].into(), |number| [Some(number == wanted)].into())
    };
    (format!("{operand} == {wanted}"), Box::new(model))
}

/// None where it cannot be told.
fn verdict(model: &Model, state: &State) -> Option<bool> {
    let outcomes = model(state);
    let may_hold = outcomes.contains(&Some(true));
    if may_hold && outcomes.len() > 1 { None } else { Some(may_hold) }
}

/// The first, the last and the count, as a doubt has them.
fn summary(steps: impl Iterator<Item = usize>) -> Json {
    let steps: BTreeSet<usize> = steps.collect();
    if steps.is_empty() {
        json!([null, null, null])
    } else {
        json!([steps.first(), steps.last(), steps.len()])
    }
}

fn summary_of(doubt: &Json) -> Json {
    json!([doubt["step"], doubt["last_step"], doubt["steps"]])
}

#[test]
fn find_and_conditional_breakpoints_say_exactly_where_they_could_not_tell() {
    let mut random = Random(1);
    let mut unproven = 0;
    for round in 0..120 {
        let (trace, states) = random_run(&mut random, round % 6 > 0);
        let (text, model) = random_condition(&mut random, 2);
        let verdicts: Vec<Option<bool>> = states.iter().map(|state| verdict(&model, state)).collect();
        let holds = |step: usize| verdicts[step] == Some(true);

        let mut debugger = Debugger::on(&trace);
        let found = debugger.json(&format!("find {text}"), "matches");
        let onsets: Vec<usize> =
            (0..states.len()).filter(|&step| holds(step) && (step == 0 || !holds(step - 1))).collect();
        let untold = summary((0..states.len()).filter(|&step| verdicts[step].is_none()));
        assert_eq!(
            (&found["steps"], &summary_of(&found["unknown"])),
            (&json!(onsets), &untold),
            "{round}: {text}"
        );
        assert_eq!(
            debugger.0.has_unproven_no(),
            onsets.is_empty() && !untold[0].is_null(),
            "{round}: {text}"
        );
        unproven += usize::from(debugger.0.has_unproven_no());

        debugger.json(&format!("break 2 if {text}"), "breakpoint");
        for _ in 0..6 {
            let from = random.below(300) as usize;
            let is_forward = random.below(2) == 0;
            let way: Vec<usize> =
                if is_forward { (from + 1..=300).collect() } else { (0..from).rev().collect() };
            let visits = way.into_iter().filter(|&step| states[step].line == 2);
            let expected =
                visits.clone().find(|&step| holds(step)).unwrap_or(if is_forward { 300 } else { 0 });
            let passed = visits.take_while(|&step| !holds(step)).filter(|&step| verdicts[step].is_none());
            debugger.json(&format!("goto {from}"), "stopped");
            let stop = debugger.json(if is_forward { "c" } else { "rc" }, "stopped");
            let answer = (&stop["step"], summary_of(&stop["unknown"][0]));
            assert_eq!(answer, (&json!(expected), summary(passed)), "{round}: {text} from {from}");
        }
    }
    assert!(unproven > 10, "{unproven}");
}

#[test]
fn a_watch_says_at_which_steps_it_was_blind() {
    let mut random = Random(2);
    let mut blind_motions = 0;
    for round in 0..60 {
        let (trace, states) = random_run(&mut random, round % 6 > 0);
        let path = ["a", "xs[1]", "xs"][round % 3];
        let seen = |step: usize| match path {
            "a" => vec![states[step].variables[0]],
            "xs[1]" => vec![states[step].xs.and_then(|xs| xs[1])],
            _ => states[step].xs.map_or(vec![None], Vec::from),
        };
        let mut debugger = Debugger::on(&trace);
        debugger.json(&format!("watch {path}"), "breakpoint");
        for _ in 0..8 {
            let from = random.below(300) as usize;
            let is_forward = random.below(2) == 0;
            let changes = |&step: &usize| seen(step) != seen(step + 1);
            let (expected, passed) = if is_forward {
                let stop = (from..300).find(changes).unwrap_or(300);
                (stop, from + 1..stop + 1)
            } else {
                let stop = (0..from).rfind(changes);
                (stop.unwrap_or(0), stop.map_or(0, |stop| stop + 1)..from)
            };
            let blind = summary(passed.filter(|&step| seen(step).contains(&None)));
            blind_motions += usize::from(!blind[0].is_null());
            debugger.json(&format!("goto {from}"), "stopped");
            let stop = debugger.json(if is_forward { "c" } else { "rc" }, "stopped");
            // The first write comes before step 0.
            let answer = (stop["step"].as_u64().unwrap_or(0), summary_of(&stop["unknown"][0]));
            assert_eq!(
                answer,
                (expected as u64, blind),
                "{round}: {path} from {from}, forward: {is_forward}"
            );
        }
    }
    assert!(blind_motions > 40, "{blind_motions}");
}

fn compare(traces: [Trace; 2]) -> Comparison {
    diff(&traces.map(|trace| Side { trace, scope: None }), &[], &Interrupt::default()).unwrap()
}

/// Each step stores three numbers: as themselves, in a list, or in a node of a list.
fn storing(numbers: &[Option<i64>], recorder: &mut Recorder) {
    for (step, three) in (0..).zip(numbers.chunks(3)) {
        recorder.step(SiteId(0));
        let [list, node] = [ObjectId(2 * step + 1), ObjectId(2 * step + 2)];
        recorder.write(A, datum(three[0]));
        recorder.snapshot(node, NODE, [datum(three[1]), Datum::Null]);
        recorder.snapshot(list, LIST, [Datum::Object(node), datum(three[2])]);
        recorder.write(XS, Datum::Object(list));
    }
}

#[test]
fn diff_finds_a_difference_only_in_what_is_known_and_agreement_only_if_all_is() {
    let mut random = Random(3);
    let mut answers = BTreeSet::new();
    for round in 0..200 {
        let left: Vec<Option<i64>> = (0..18).map(|_| random.number(false)).collect();
        let mut sides = [left.clone(), left];
        for _ in 0..random.below(4) {
            let side = random.below(2) as usize;
            sides[side][random.below(18) as usize] = if random.below(3) == 0 { Some(123) } else { None };
        }
        let differs = |&at: &usize| sides[0][at].zip(sides[1][at]).is_some_and(|(left, right)| left != right);
        let parted = (0..18).find(differs);
        let has_unknown = sides.iter().flatten().any(Option::is_none);
        let expected = if parted.is_some() { Some(false) } else { (!has_unknown).then_some(true) };

        let found = compare([0, 1].map(|side| record(EXITED, |recorder| storing(&sides[side], recorder))));
        let step = found.difference.as_ref().and_then(|difference| difference.left.point.step);
        assert_eq!(
            (found.same, step),
            (expected, parted.map(|at| Step(at as u64 / 3))),
            "{round}: {sides:?}"
        );
        // The second and third numbers of a step are one write.
        let compared = parted.map_or(18, |at| at - usize::from(at % 3 == 2));
        for (numbers, side) in sides.iter().zip(["left", "right"]) {
            let untold = summary((0..compared).filter(|&at| numbers[at].is_none()).map(|at| at / 3));
            assert_eq!(summary_of(&json!(found)["unknown"][side]), untold, "{round}: {sides:?}");
        }
        answers.insert(found.same);
    }
    assert_eq!(answers.len(), 3);
}

fn reason(comparison: &Comparison) -> (Option<bool>, Json) {
    (comparison.same, json!(comparison)["unknown"]["right"]["reason"].clone())
}

#[test]
fn diff_doubts_what_is_opaque_or_too_deep_to_be_shown() {
    let dated = |(id, name): (u64, &str)| {
        record(EXITED, |recorder| {
            recorder.step(SiteId(0));
            recorder.snapshot(ObjectId(id), OPAQUE, [Datum::Symbol(&format!("Date#{id}"))]);
            recorder.snapshot(ObjectId(99), NODE, [Datum::Object(ObjectId(id)), Datum::Text(name)]);
            recorder.write(A, Datum::Object(ObjectId(99)));
        })
    };
    let opaque = json!("`a` holds Date#12, whose contents are not recorded");
    assert_eq!(reason(&compare([(3, "x"), (12, "x")].map(dated))), (None, opaque));
    assert_eq!(compare([(3, "x"), (12, "y")].map(dated)).same, Some(false));

    let chained = |innermost| {
        record(EXITED, |recorder| {
            recorder.step(SiteId(0));
            recorder.snapshot(ObjectId(1), NODE, [innermost, Datum::Null]);
            (2..9).for_each(|id| {
                recorder.snapshot(ObjectId(id), NODE, [Datum::Null, Datum::Object(ObjectId(id - 1))])
            });
            recorder.write(A, Datum::Object(ObjectId(8)));
        })
    };
    assert_eq!(
        reason(&compare([Datum::Null, Datum::Unknown].map(chained))),
        (None, json!("part of `a` is unknown"))
    );
    assert_eq!(compare([Datum::Null, Datum::Null].map(chained)).same, Some(true));
}

#[test]
fn an_object_that_is_lost_for_a_while_or_for_no_variable_raises_no_doubt() {
    let losing = |(lost, is_seen_again): (u64, bool)| {
        record(EXITED, |recorder| {
            recorder.step(SiteId(0));
            (1..=2).for_each(|id| recorder.snapshot(ObjectId(id), LIST, [Datum::Long(1)]));
            recorder.write(XS, Datum::Object(ObjectId(1)));
            recorder.unknown(ObjectId(lost));
            if is_seen_again {
                recorder.snapshot(ObjectId(lost), LIST, [Datum::Long(2)]);
            }
        })
    };
    assert_eq!(compare([(1, true); 2].map(losing)).same, Some(true));
    assert_eq!(compare([(2, false); 2].map(losing)).same, Some(true));
    assert_eq!(reason(&compare([(1, true), (1, false)].map(losing))), (None, json!("`xs` is unknown")));
}

#[test]
fn a_gap_or_an_early_end_proves_no_agreement_and_no_difference() {
    let counting = |ending, steps, gap_after| {
        record(ending, |recorder| {
            for step in 0..steps {
                recorder.write(A, Datum::Long(step));
                recorder.step(SiteId(0));
                if Some(step) == gap_after {
                    recorder.gap();
                }
            }
        })
    };
    let whole = counting(EXITED, 40, None);
    let cut = counting(Ending::Stopped { reason: "it was interrupted".into() }, 30, None);
    let gapped = counting(EXITED, 40, Some(17));
    let untold = [
        (cut, 30, "the recording ends there, before the program did"),
        (gapped, 17, wavestep_expressions::GAP_REASON),
    ];
    for (trace, step, why) in &untold {
        assert_eq!(reason(&compare([whole.clone(), trace.clone()])), (None, json!(why)));
        let doubt = &Debugger::on(trace).json("find a == 99", "matches")["unknown"];
        assert_eq!(json!([doubt["step"], doubt["steps"], doubt["reason"]]), json!([step, 1, why]));
    }
    let mut debugger = Debugger::on(&untold[1].0);
    debugger.json("break 2 if a == 99", "breakpoint");
    assert_eq!(debugger.json("continue", "stopped")["unknown"][0]["step"], 17);
    assert_eq!(Debugger::on(&whole).text("find a == 99"), "It is never true.");
}

//! What must hold for every program.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use wavestep_engine::{Direction, Motion, NullListener, Reason, Session};
use wavestep_model::Step;

use crate::generator::{opaque_program, program, tapes};
use crate::support::{Debugger, Program, RECORDED, Run, UNRECORDED, line_of};

/// Longer runs are cut here, since each of their steps is visited many times.
const MOST_STEPS: u64 = 120;

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn outcome(run: Run) -> (String, Option<(usize, String)>) {
    (run.output, run.failure.map(|failure| (line_of(&failure), failure.message)))
}

/// Every frame's place and variables.
fn stack(debugger: &mut Debugger) -> Vec<String> {
    (1..=debugger.session.selected().depth).map(|depth| debugger.state(depth)).collect()
}

/// The state at each step, found by stepping forward.
fn walk(mut debugger: Debugger) -> Vec<Vec<String>> {
    let mut states = vec![stack(&mut debugger)];
    while states.len() < MOST_STEPS as usize
        && debugger.travel(Motion::Step, Direction::Forward).reason == Reason::Step
    {
        states.push(stack(&mut debugger));
    }
    states
}

/// The properties would hold emptily of programs that fail at once.
#[test]
fn generated_programs_mostly_run_far_and_end_well() {
    let mut runner = TestRunner::new(config(1));
    let mut run = || Program::new(program(&tapes().new_tree(&mut runner).unwrap().current())).run(RECORDED);
    let runs = [(); 20].map(|()| run());
    let good = runs.iter().filter(|run| run.failure.is_none() && run.trace.steps() > 30).count();
    assert!(
        good >= 10,
        "{:?}",
        runs.map(|run| (run.trace.steps(), run.failure.map(|failure| failure.message)))
    );
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_program_prints_the_same_however_it_is_run(tape in tapes()) {
        let text = program(&tape);
        let plain = outcome(Program::new(&text).run(UNRECORDED));
        prop_assert_eq!(&plain, &outcome(Program::new(&text).run(RECORDED)), "{}", text);
        prop_assert_eq!(&plain, &outcome(Program::new(&text).collecting_always(true).run(UNRECORDED)), "{}", text);
        prop_assert_eq!(&plain, &outcome(Program::new(opaque_program(&tape)).run(UNRECORDED)), "{}", text);
    }
}

proptest! {
    #![proptest_config(config(24))]

    /// Without a recording, the state is read from the machine's registers and heap, so it is the truth.
    #[test]
    fn a_step_has_one_state_however_it_is_reached(tape in tapes(), collect_always: bool, chunk_events in 8..200u64) {
        let text = program(&tape);
        let mut program = Program::new(&text).collecting_always(collect_always);
        program.launch.step_into = vec!["std:*".into()];
        let truth = walk(program.debug(UNRECORDED));
        program.recording.chunk_events = chunk_events;
        prop_assert_eq!(&truth, &walk(program.debug(RECORDED)), "{}", text);

        program.recording.steps = MOST_STEPS;
        let trace = program.run(RECORDED).trace;
        prop_assert_eq!(trace.steps(), truth.len() as u64);
        let mut recorded = Debugger::new(Session::recorded(trace, &program.launch));
        for step in (0..truth.len()).map(|turn| turn * 127 % truth.len()) {
            recorded.session.goto(Step(step as u64), &mut NullListener).unwrap();
            prop_assert_eq!(&truth[step], &stack(&mut recorded), "seeking step {} of\n{}", step, text);
        }
        recorded.session.goto(Step(u64::MAX), &mut NullListener).unwrap();
        for (step, state) in truth.iter().enumerate().rev() {
            if recorded.travel(Motion::Step, Direction::Backward).reason == Reason::Exception {
                recorded.travel(Motion::Step, Direction::Backward);
            }
            prop_assert_eq!(state, &stack(&mut recorded), "going back to step {} of\n{}", step, text);
        }
    }

    #[test]
    fn patched_breakpoints_stop_where_recorded_ones_do(tape in tapes(), lines in any::<[prop::sample::Index; 3]>()) {
        let text = program(&tape);
        let stops = |purpose| {
            let mut debugger = Program::new(&text).debug(purpose);
            debugger.break_at("pick");
            for line in lines {
                debugger.break_at(&(3 + line.index(text.lines().count() - 2)).to_string());
            }
            let stops: Vec<String> = (0..30).map(|_| debugger.go(Motion::Continue)).take_while(|stop| !stop.starts_with("End")).collect();
            (stops, debugger.heard.0)
        };
        prop_assert_eq!(stops(RECORDED), stops(UNRECORDED), "{}", text);
    }

    #[test]
    fn a_damaged_program_is_diagnosed_without_a_panic(tape in tapes(), edits in any::<[(prop::sample::Index, u8); 2]>()) {
        let mut text: Vec<char> = program(&tape).chars().collect();
        for (at, byte) in edits {
            let at = at.index(text.len());
            text[at] = char::from(byte % 95 + 32);
        }
        for error in Program::new(String::from_iter(text)).errors() {
            prop_assert!(error.render(false).contains("test.rules:"));
        }
    }
}

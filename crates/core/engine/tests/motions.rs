//! Every motion, both ways, on two interleaved threads, against a scan of a plain list of steps.

use wavestep_engine::{Direction, Launch, Location, Motion, NullListener, Reason, Session, Trigger};
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder};

const BREAK_LINE: u32 = 7;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

struct Taken {
    thread: usize,
    line: u32,
    /// A number for each call on its stack, outermost first.
    calls: Vec<usize>,
}

fn record(random: &mut Random) -> (Session, Vec<Taken>) {
    let mut recorder =
        Recorder::temporary(&Header::default(), Limits { chunk_events: 12, ..Limits::default() }).unwrap();
    recorder.declare_source(Source::embedded("p", ""));
    let function = recorder.declare_function(Function::default());
    let sites: Vec<SiteId> =
        (1..=40).map(|line| recorder.declare_site(Site { function, line, column: 1, scope: None })).collect();
    let mut stacks = [Vec::new(), Vec::new()];
    let mut steps = Vec::new();
    let mut thread = 0;
    for call in 0..600 {
        thread ^= usize::from(random.below(15) == 0);
        recorder.switch(ThreadId(thread as u32));
        let stack = &mut stacks[thread];
        if stack.len() > 1 && random.below(4) == 0 {
            stack.pop();
            recorder.ret(Datum::Absent);
            continue;
        }
        if stack.is_empty() || random.below(4) == 0 {
            stack.push(call);
            recorder.call(function);
        }
        let site = sites[random.below(sites.len())];
        recorder.step(site);
        steps.push(Taken { thread, line: site.0 + 1, calls: stack.clone() });
    }
    recorder.close(Ending::Exited { code: 0, message: None }).unwrap();
    (Session::recorded(recorder.trace().unwrap(), &Launch::default()), steps)
}

#[test]
fn motions_stay_on_their_thread_and_a_breakpoint_on_any_thread_interrupts_them() {
    let mut random = Random(1);
    for round in 0..6 {
        let (mut session, steps) = record(&mut random);
        let has_breakpoint = round % 2 == 1;
        if has_breakpoint {
            session
                .add_breakpoint(Trigger::At(Location::Line { file: "p".into(), line: BREAK_LINE }).into())
                .unwrap();
        }
        for _ in 0..300 {
            let start = random.below(steps.len());
            let motion = [Motion::Step, Motion::Next, Motion::Continue][random.below(3)].clone();
            let direction = [Direction::Forward, Direction::Backward][random.below(2)];
            let reason = |step: &Taken| match motion {
                _ if has_breakpoint && step.line == BREAK_LINE => Some(Reason::Breakpoint),
                _ if step.thread != steps[start].thread => None,
                Motion::Step => Some(Reason::Step),
                Motion::Next if steps[start].calls.starts_with(&step.calls) => Some(Reason::Step),
                _ => None,
            };
            let stop_at = |number: usize| Some((number, reason(&steps[number])?));
            let expected = match direction {
                Direction::Forward => {
                    (start + 1..steps.len()).find_map(stop_at).unwrap_or((steps.len(), Reason::End))
                }
                Direction::Backward => (0..start).rev().find_map(stop_at).unwrap_or((0, Reason::Start)),
            };
            session.goto(Step(start as u64), &mut NullListener).unwrap();
            let stop = session.go(&motion, direction, &mut NullListener).unwrap();
            let found = (session.replay().step().unwrap().0 as usize, stop.reason);
            assert_eq!(found, expected, "{motion:?} {direction:?} from {start} in round {round}");
        }
    }
}

#[test]
fn finishing_either_way_lands_in_the_caller() {
    let mut random = Random(2);
    let (mut session, steps) = record(&mut random);
    for (start, step) in steps.iter().enumerate().filter(|(_, step)| step.calls.len() > 1) {
        for direction in [Direction::Forward, Direction::Backward] {
            session.goto(Step(start as u64), &mut NullListener).unwrap();
            let frame = |session: &Session, depth| {
                session.replay().frame(ThreadId(step.thread as u32), depth).unwrap().frame.called
            };
            let caller = frame(&session, step.calls.len() - 1);
            if session.go(&Motion::Finish, direction, &mut NullListener).unwrap().reason == Reason::End {
                assert!(
                    steps[start..]
                        .iter()
                        .filter(|later| later.thread == step.thread)
                        .all(|later| later.calls.starts_with(&step.calls))
                );
                continue;
            }
            assert_eq!(session.selected().thread.index(), step.thread);
            assert_eq!(frame(&session, session.selected().depth), caller, "{direction:?} from {start}");
        }
    }
}

use super::*;

const CONTINUING: State =
    State { mode: Mode::Debug, has_begun: true, awaits_start: false, is_interrupted: false, motion: None };
const STARTING: State = State { has_begun: false, ..CONTINUING };
const RECORDING: State = State { mode: Mode::Record, ..CONTINUING };
const RUNNING: State = State { mode: Mode::Run, ..CONTINUING };
const BEFORE_START_AT: State = State { awaits_start: true, ..STARTING };

/// Each of these motions sets out from a thread's second frame.
const NEXT: State = moving(2, false, false);
const STEP: State = moving(usize::MAX, false, false);
const STEP_IN_LIBRARY: State = moving(usize::MAX, false, true);
const FINISH: State = moving(1, true, false);

const fn moving(depth: usize, is_leaving: bool, enters_library: bool) -> State {
    State { motion: Some(Motion { thread: 1, depth, is_leaving, enters_library }), ..CONTINUING }
}

const NEW_LINE: Stop = Stop {
    reason: Reason::Step,
    depth: 2,
    arrival: Arrival::NewLine,
    was_stepped: true,
    is_entered: true,
    debugger_call: DebuggerCall::None,
};
const SAME_LINE: Stop = Stop { arrival: Arrival::SameLine, ..NEW_LINE };
const AGAIN: Stop = Stop { arrival: Arrival::Again, ..NEW_LINE };
const CALL: Stop = Stop { depth: 3, arrival: Arrival::NewCall, ..NEW_LINE };
const LIBRARY_CALL: Stop = Stop { is_entered: false, ..CALL };
const RETURN: Stop = Stop { depth: 1, arrival: Arrival::Returned, ..NEW_LINE };

const fn because(reason: Reason, stop: Stop) -> Stop {
    Stop { reason, ..stop }
}

const fn asking(debugger_call: DebuggerCall, stop: Stop) -> Stop {
    Stop { debugger_call, ..stop }
}

#[test]
fn each_stop_has_its_action() {
    use DebuggerCall::{Always, Conditional};
    use Reason::{Breakpoint, Exception, FunctionBreakpoint, Pause};

    let show = |kind, starts_line, asks_for_debugger| Action::Show { kind, starts_line, asks_for_debugger };
    let line = show(StopKind::Step, true, false);
    let call = show(StopKind::NewCall, true, false);
    let debugger = show(StopKind::Step, false, true);
    let step_on = Action::Skip { is_stepping: true };
    let run_on = Action::Skip { is_stepping: false };
    let unstepped = Stop { was_stepped: false, ..SAME_LINE };
    let table = [
        ("record: a new line", RECORDING, NEW_LINE, line),
        ("record: a loop on one line", RECORDING, AGAIN, line),
        ("record: a call", RECORDING, CALL, call),
        ("record: further along a line", RECORDING, SAME_LINE, step_on),
        ("record: a return into a line", RECORDING, RETURN, step_on),
        ("record: library code", RECORDING, LIBRARY_CALL, step_on),
        ("record: a throw", RECORDING, because(Exception, SAME_LINE), Action::ShowThrow),
        ("record: debugger()", RECORDING, asking(Always, NEW_LINE), show(StopKind::Step, true, true)),
        ("record: its second stop", RECORDING, asking(Always, AGAIN), step_on),
        ("record: debugger(when:)", RECORDING, asking(Conditional, NEW_LINE), line),
        ("the first stop", STARTING, CALL, line),
        ("a pause", CONTINUING, because(Pause, SAME_LINE), show(StopKind::Step, false, false)),
        ("a throw", NEXT, because(Exception, CALL), Action::ShowThrow),
        ("a breakpoint", CONTINUING, because(Breakpoint, NEW_LINE), line),
        ("one in a call that is stepped over", NEXT, because(FunctionBreakpoint, CALL), line),
        ("one on the line that was stepped to", CONTINUING, because(Breakpoint, SAME_LINE), run_on),
        ("one that is hit twice running", CONTINUING, because(Breakpoint, unstepped), line),
        ("a step that nobody wants", CONTINUING, NEW_LINE, run_on),
        ("next: a new line", NEXT, NEW_LINE, line),
        ("next: a loop on one line", NEXT, AGAIN, line),
        ("next: further along the line", NEXT, SAME_LINE, step_on),
        ("next: a return into a line", NEXT, RETURN, step_on),
        ("next: a call", NEXT, CALL, run_on),
        ("step: a call", STEP, CALL, call),
        ("step: into a library", STEP, LIBRARY_CALL, step_on),
        ("step: within a library", STEP_IN_LIBRARY, LIBRARY_CALL, call),
        ("finish: still inside", FINISH, NEW_LINE, run_on),
        ("finish: back in the caller", FINISH, RETURN, show(StopKind::Midway, false, false)),
        ("debugger()", CONTINUING, asking(Always, NEW_LINE), debugger),
        ("debugger() after its breakpoint", CONTINUING, asking(Always, unstepped), debugger),
        ("debugger() in a call that is stepped over", NEXT, asking(Always, CALL), debugger),
        ("debugger() that is stepped to", NEXT, asking(Always, NEW_LINE), line),
        ("and then continued from", CONTINUING, asking(Always, AGAIN), run_on),
        ("debugger(when:) that is continued from", CONTINUING, asking(Conditional, AGAIN), debugger),
    ];
    for (case, state, stop, action) in table {
        assert_eq!(decide(&state, &stop), action, "{case}");
    }
}

#[test]
fn some_stops_are_not_looked_at() {
    let table = [
        (CONTINUING, "step", false),
        (CONTINUING, "a reason of the adapter's own", false),
        (CONTINUING, "exit", true),
        (RUNNING, "breakpoint", true),
        (BEFORE_START_AT, "step", true),
        (BEFORE_START_AT, "pause", true),
        (State { is_interrupted: true, ..BEFORE_START_AT }, "pause", false),
        (BEFORE_START_AT, "function breakpoint", false),
        (BEFORE_START_AT, "exception", false),
    ];
    for (row, (state, reason, expected)) in table.into_iter().enumerate() {
        assert_eq!(is_ignored(&state, Reason::named(reason)), expected, "row {row}");
    }
}

#[test]
fn a_new_thread_is_stepped_into_only_if_its_first_line_is_wanted() {
    let requests =
        [STARTING, RECORDING, CONTINUING, RUNNING, BEFORE_START_AT].map(|state| request_at_entry(&state));
    assert_eq!(requests, ["stepIn", "stepIn", "continue", "continue", "continue"]);
}

//! The machine as a target of the engine.
//!
//! With a recording, every instruction runs in the recording loop. Without one, the program runs in the
//! plain loop with its breakpoints patched in, and in the following loop only to step or to watch.

mod edit;
mod show;

use std::time::Instant;

use wavestep_engine::{
    Assign, Evaluate, Exit, Interrupt, Launch, LaunchError, Plan, Purpose, Recordings, Resumed, Reveal,
    SLICE, Target, TargetError,
};
use wavestep_model::{Datum, Moment, ObjectId, Outcome, VariableId};
use wavestep_target_kit::StopConditions;
use wavestep_trace::{Header, Recorder};

use crate::bytecode::Op;
use crate::interpret::Threaded;
use crate::machine::{Next, Pause};
use crate::observer::{Debugged, Followed, Hit, Observer, Recorded, Unseen};
use crate::writer::ValueWriter;
use crate::{Fault, Heap, Machine};

impl Machine {
    /// The program, with nothing of it run yet, for the engine to drive.
    pub fn debug(
        mut self,
        launch: &Launch,
        recordings: &dyn Recordings,
    ) -> Result<Box<dyn Target>, LaunchError> {
        let stops_only = launch.purpose == Purpose::DebugWithoutRecording;
        let catalog = &self.program.catalog;
        let header = Header {
            program: launch.title(),
            dialect: catalog.dialect.clone(),
            stops_only,
            ..Header::default()
        };
        let describer = self.state.runtime.describer();
        self.state.context.heap.key_view = describer.as_ref().map(|describer| describer.key_view());
        let mut writer = ValueWriter::new(recordings.open(&header)?, catalog, stops_only, describer);
        writer.recorder.keep_time();
        if let Some(test) = &self.test {
            writer.recorder.span_start(test);
        }
        writer.recorder.call(self.program.function_at(self.at.address));
        let observer = &mut self.state.context.observer;
        observer.writer = Some(writer);
        observer.keeps_changes = !stops_only;
        let interrupt = launch.interrupt.clone();
        Ok(Box::new(Debuggee {
            machine: self,
            interrupt,
            stops_only,
            shown: false,
            traps: Vec::new(),
            waits: false,
            just_written: None,
            failure: None,
        }))
    }
}

struct Debuggee {
    machine: Machine,
    interrupt: Interrupt,
    stops_only: bool,
    /// Where only stops are recorded: whether the recording shows the program as it is now.
    shown: bool,
    /// The addresses that are patched, in order.
    traps: Vec<usize>,
    /// It has stopped for a line of input.
    waits: bool,
    /// It has stopped just after writing this, which may be its declaration.
    just_written: Option<VariableId>,
    /// It has stopped at this failure, and the next resume ends it.
    failure: Option<Fault>,
}

impl Target for Debuggee {
    fn recorder(&mut self) -> &mut Recorder {
        &mut self.writer().0.recorder
    }

    fn resume(&mut self, plan: &Plan) -> Result<Resumed, TargetError> {
        // An assertion that was typed at a stop is not the program's.
        self.machine.state.context.compared = None;
        let resumed = match self.failure.take() {
            Some(fault) => Resumed::Ended(self.machine.failure(fault)),
            None => self.run(plan),
        };
        Ok(match resumed {
            Resumed::Ended(exit) => {
                let (writer, heap) = self.writer();
                writer.reveal_all(heap);
                Resumed::Ended(self.machine.flushed(exit))
            }
            paused => match self.machine.state.context.streams.flush().map_err(Fault::from) {
                Ok(()) => paused,
                Err(fault) => Resumed::Ended(self.machine.failure(fault)),
            },
        })
    }

    fn evaluator(&mut self) -> Option<&mut dyn Evaluate> {
        Some(self)
    }

    fn assigner(&mut self) -> Option<&mut dyn Assign> {
        Some(self)
    }

    fn revealer(&mut self) -> Option<&mut dyn Reveal> {
        if self.stops_only { Some(self) } else { None }
    }
}

impl Reveal for Debuggee {
    fn reveal(&mut self, objects: &[ObjectId]) -> Result<(), TargetError> {
        let (writer, heap) = self.writer();
        objects.iter().for_each(|&id| writer.reveal(id, heap));
        Ok(())
    }
}

impl Debuggee {
    fn observer(&mut self) -> &mut Observer {
        &mut self.machine.state.context.observer
    }

    fn writer(&mut self) -> (&mut ValueWriter, &mut Heap) {
        let context = &mut self.machine.state.context;
        (context.observer.writer.as_mut().expect("a debuggee has a recording"), &mut context.heap)
    }

    fn run(&mut self, plan: &Plan) -> Resumed {
        self.waits = self.waits && self.machine.state.context.streams.lacks_input();
        if self.waits {
            return Resumed::NeedsInput;
        }
        self.just_written = None;
        let stops = stops(plan, self.recorder().steps(), self.stops_only);
        self.observer().look_for(stops);
        if self.stops_only {
            self.set_traps(plan);
        }
        let started = Instant::now();
        loop {
            let interrupted = self.interrupt.is_raised();
            if interrupted {
                self.observer().stop_at_next_step();
            }
            let pause = self.proceed(plan, interrupted);
            if let Some(full) = self.recorder().full() {
                return Resumed::Ended(Exit::Stopped(full.to_string()));
            }
            match pause {
                Pause::Yield if !interrupted && started.elapsed() >= SLICE => return Resumed::Running,
                Pause::Yield | Pause::Trap => {}
                Pause::Hit => return self.stop_at_hit(),
                Pause::Debugger if self.stops_only && !plan.debugger => self.machine.pass(),
                Pause::Debugger => {
                    self.observer().just_called = false;
                    self.show_step();
                    self.recorder().debugger();
                    self.machine.pass();
                    if plan.debugger {
                        return Resumed::Stopped;
                    }
                }
                Pause::Halt => return self.end(),
                Pause::Fault(fault) => return self.stop_at_fault(fault),
            }
        }
    }

    fn proceed(&mut self, plan: &Plan, interrupted: bool) -> Pause {
        let at = self.machine.at;
        let program = &self.machine.program;
        if at.next == Next::Instruction && program.code[at.address] == Op::Debugger {
            return Pause::Debugger;
        }
        let function = program.function_at(at.address);
        if at.next == Next::Step && at.address == program.routines[function.index()].entry as usize {
            self.observer().entered(function);
        }
        if !self.stops_only {
            let is_alert = self.observer().is_alert();
            return if is_alert {
                self.machine.proceed::<Debugged>()
            } else {
                self.machine.proceed::<Recorded>()
            };
        }
        if std::mem::take(&mut self.shown) {
            let (writer, heap) = self.writer();
            writer.gap(heap);
        }
        // The way off a trap is to follow the program for a while.
        if interrupted || needs_following(plan) || self.traps.binary_search(&at.address).is_ok() {
            self.machine.proceed::<Followed>()
        } else {
            self.machine.proceed::<Unseen>()
        }
    }

    fn set_traps(&mut self, plan: &Plan) {
        let program = &self.machine.program;
        let is_planned = |site| plan.sites.binary_search(&site).is_ok();
        let steps = (0..program.code.len())
            .filter(|&address| program.debug_info[address].step.is_some_and(is_planned));
        let routines = plan.functions.iter().filter_map(|function| program.routines.get(function.index()));
        let mut traps: Vec<usize> = steps.chain(routines.map(|routine| routine.entry as usize)).collect();
        traps.sort_unstable();
        if traps != self.traps {
            self.machine.threaded = Threaded::new(&program.code, &traps);
            self.traps = traps;
        }
    }

    fn stop_at_hit(&mut self) -> Resumed {
        match self.observer().hit.take() {
            Some(Hit::Step) => self.show_step(),
            Some(Hit::Leave) => self.show_return(),
            Some(Hit::Write(variable)) => self.just_written = Some(variable),
            Some(Hit::Change) | None => {}
        }
        Resumed::Stopped
    }

    fn stop_at_fault(&mut self, fault: Fault) -> Resumed {
        match &fault {
            Fault::OutputClosed => Resumed::Ended(Exit::Code(0, None)),
            Fault::NeedsInput => {
                self.show_midway();
                self.waits = true;
                Resumed::NeedsInput
            }
            Fault::Error { message, .. } => {
                let exception = self.machine.state.thrown.take();
                let held_up = exception.and_then(|exception| self.machine.first_thrown(exception));
                self.machine.leave_library(self.stops_only);
                self.show_midway();
                let compared = self.machine.state.context.compared.take();
                let (writer, heap) = self.writer();
                let compared =
                    compared.map(|values| values.map(|value| writer.datum(&value, heap).to_value()));
                let thrown = held_up.unwrap_or_else(|| {
                    let shown =
                        exception.as_ref().map_or(Datum::Symbol(message), |value| writer.datum(value, heap));
                    writer.recorder.throw(shown)
                });
                self.recorder().uncaught(thrown);
                if let Some(test) = self.machine.test.clone()
                    && let Some([expected, actual]) = compared
                {
                    self.recorder().mismatch(&test, expected.datum(), actual.datum());
                }
                self.end_test(Outcome::Fail, Some(thrown));
                self.failure = Some(fault);
                Resumed::Stopped
            }
        }
    }

    fn end_test(&mut self, outcome: Outcome, failed_at: Option<Moment>) {
        if let Some(test) = self.machine.test.take() {
            self.recorder().span_end(&test, outcome, failed_at);
        }
    }

    fn end(&mut self) -> Resumed {
        self.show_midway();
        if self.machine.test.is_some() {
            self.end_test(Outcome::Pass, None);
        } else {
            // The last step may have been inside a block, whose variables are now gone.
            self.recorder().scope(None);
        }
        Resumed::Ended(Exit::Code(0, None))
    }
}

fn needs_following(plan: &Plan) -> bool {
    let watches = !plan.variables.is_empty() || !plan.objects.is_empty();
    plan.step.is_some() || plan.leave.is_some() || plan.step_number.is_some() || watches
}

/// None if the plan has nothing for the observer to look for.
fn stops(plan: &Plan, steps: u64, stops_only: bool) -> Option<StopConditions> {
    if !needs_following(plan) && plan.sites.is_empty() && plan.functions.is_empty() && !plan.throws {
        return None;
    }
    let mut stops = StopConditions::new(plan, steps);
    if stops_only {
        stops.watch_by_stepping();
    }
    Some(stops)
}

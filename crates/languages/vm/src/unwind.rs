//! Takes an exception to the code that catches it. A `try` costs nothing until then.
//! Invariant: if nothing catches it, the frames stay as they are, to be shown.

use wavestep_model::Moment;

use crate::machine::{Caller, Next, Pause, Position, State};
use crate::observer::Mode;
use crate::program::ExceptionHandler;
use crate::{Fault, Frame, Machine, Program, Value};

impl Machine {
    pub(crate) fn unwind<M: Mode>(&mut self, fault: Fault) -> Pause {
        let state = &mut self.state;
        if let Fault::Error { class: Some(class), message, .. } = &fault {
            let frames = backtrace(&self.program, state, self.at.address);
            state.thrown = state.runtime.exception(*class, message, frames, &mut state.context);
        }
        let Some(exception) = state.thrown else { return Pause::Fault(fault) };
        let catching = |(inner, (address, base))| {
            Some((inner, base, self.program.handler_at(address, exception.class())?.clone()))
        };
        let reachable = self.state.callers.len() + 1 - self.floor;
        let Some((inner, base, handler)) = self.frames().rev().take(reachable).enumerate().find_map(catching)
        else {
            return Pause::Fault(self.state.runtime.uncaught(exception, &self.state.context.heap));
        };
        if M::RECORDS {
            self.record_flight(exception, inner, &handler);
        }
        self.stack[base + usize::from(handler.into)].set(exception);
        self.at = Position { address: handler.to as usize, base, next: Next::Step };
        self.state.callers.truncate(self.state.callers.len() - inner);
        self.state.thrown = None;
        let context = &mut self.state.context;
        context.observer.unwound(self.state.callers.len() + 1);
        if let Some((_, Some(variable))) = handler.clause {
            context.observer.wrote::<M>(variable, exception, &mut context.heap);
        }
        Pause::Yield
    }

    /// Records the throw, the frames that it ends, and the catch.
    fn record_flight(&mut self, exception: Value, ended: usize, handler: &ExceptionHandler) {
        let earlier = self.first_thrown(exception);
        let in_library = self.library_frames().min(ended);
        let context = &mut self.state.context;
        let Some(writer) = &mut context.observer.writer else { return };
        let shown = writer.datum(&exception, &mut context.heap);
        (0..in_library).for_each(|_| writer.recorder.unwind());
        let thrown = earlier.unwrap_or_else(|| writer.recorder.throw(shown));
        (in_library..ended).for_each(|_| writer.recorder.unwind());
        match handler.clause {
            Some(_) => writer.recorder.catch(shown),
            None => self.held_up = Some((exception, thrown)),
        }
    }

    /// When it was thrown, if it is only going on from a `finally` block.
    pub(crate) fn first_thrown(&mut self, exception: Value) -> Option<Moment> {
        self.held_up.take_if(|(held, _)| held.is_identical(exception)).map(|(_, thrown)| thrown)
    }

    /// How many of the innermost frames are the library's. What those throw is shown at the call to them.
    fn library_frames(&self) -> usize {
        let program = &self.program;
        let is_library =
            |&(address, _): &(usize, usize)| program.catalog[program.function_at(address)].library;
        self.frames().rev().take_while(is_library).count().min(self.state.callers.len())
    }

    /// Ends those frames, in a language with exceptions, since the program has failed.
    pub(crate) fn leave_library(&mut self, is_unseen: bool) {
        if self.program.classes.is_empty() {
            return;
        }
        for _ in 0..self.library_frames() {
            if let Some(Caller { address, base, .. }) = self.state.callers.pop() {
                self.at = Position { address: address as usize, base: base as usize, ..self.at };
            }
            if !is_unseen && let Some(writer) = &mut self.state.context.observer.writer {
                writer.recorder.unwind();
            }
        }
    }
}

pub(crate) fn backtrace(program: &Program, state: &mut State, address: usize) -> Value {
    state.loading.has_seen_calls = true;
    let callers = &state.callers;
    let addresses = [address].into_iter().chain(callers.iter().rev().map(|caller| caller.address as usize));
    // What is typed in a debugger is no function of the program.
    let addresses =
        addresses.filter(|&address| program.function_at(address).index() < program.catalog.functions().len());
    let frames = addresses.map(|address| program.frame_at(address));
    let items: Vec<Value> =
        frames.chain(state.loading.outer_frames.iter().copied()).map(Frame::item).collect();
    state.context.heap.new_list(items.into_iter()).into()
}

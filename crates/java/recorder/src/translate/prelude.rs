//! Follows the stacks and statics until the recording starts, so that it can begin with them as they are.

use std::collections::{BTreeMap, VecDeque};

use wavestep_model::{Datum, FunctionId, SiteId, Stream, ThreadId, Value, VariableId};
use wavestep_trace::Recorder;

/// A debugger shows this many of the last writes to standard output and error from before the start.
const MOST_OUTPUTS: usize = 1000;

#[derive(Default)]
pub struct Prelude {
    current_id: ThreadId,
    current: Thread,
    others: BTreeMap<ThreadId, Thread>,
    statics: BTreeMap<VariableId, Value>,
    output: VecDeque<(Stream, String)>,
}

#[derive(Default)]
struct Thread {
    name: Option<String>,
    frames: Vec<Frame>,
    /// Those of all its frames, outermost first.
    locals: Vec<(VariableId, Value)>,
}

struct Frame {
    function: FunctionId,
    site: Option<SiteId>,
    first_local: usize,
}

impl Prelude {
    pub fn call(&mut self, function: FunctionId) {
        self.current.frames.push(Frame { function, site: None, first_local: self.current.locals.len() });
    }

    pub fn pop(&mut self) {
        self.current.locals.truncate(self.current.frames.pop().map_or(0, |frame| frame.first_local));
    }

    pub fn step(&mut self, site: SiteId) {
        if let Some(frame) = self.current.frames.last_mut() {
            frame.site = Some(site);
        }
    }

    pub fn write(&mut self, variable: VariableId, value: Datum) {
        let first = self.current.frames.last().map_or(0, |frame| frame.first_local);
        match self.current.locals[first..].iter_mut().rfind(|local| local.0 == variable) {
            Some(local) => local.1 = value.to_value(),
            None => self.current.locals.push((variable, value.to_value())),
        }
    }

    pub fn write_static(&mut self, variable: VariableId, value: Datum) {
        self.statics.insert(variable, value.to_value());
    }

    pub fn name_thread(&mut self, name: String) {
        self.current.name = Some(name);
    }

    pub fn switch(&mut self, id: ThreadId) {
        let left = std::mem::take(&mut self.current);
        if left.name.is_some() {
            self.others.insert(self.current_id, left);
        }
        self.current_id = id;
        self.current = self.others.remove(&id).unwrap_or_default();
    }

    pub fn end_thread(&mut self) {
        self.current = Thread::default();
    }

    pub fn output(&mut self, stream: Stream, text: String) {
        if self.output.len() == MOST_OUTPUTS {
            self.output.pop_front();
        }
        self.output.push_back((stream, text));
    }

    pub fn replay_output(&mut self, recorder: &mut Recorder) {
        self.output.drain(..).for_each(|(stream, text)| recorder.output(stream, &text));
    }

    pub fn replay(mut self, current: ThreadId, recorder: &mut Recorder) {
        self.replay_output(recorder);
        self.statics.iter().for_each(|(&variable, value)| recorder.write(variable, value.datum()));
        for (id, thread) in self.others.into_iter().chain([(current, self.current)]) {
            recorder.switch(id);
            if let Some(name) = &thread.name {
                recorder.name_thread(name);
            }
            let ends = thread.frames.iter().skip(1).map(|next| next.first_local).chain([thread.locals.len()]);
            for (frame, end) in thread.frames.iter().zip(ends) {
                recorder.call(frame.function);
                thread.locals[frame.first_local..end]
                    .iter()
                    .for_each(|(variable, value)| recorder.write(*variable, value.datum()));
                if let Some(site) = frame.site {
                    recorder.at(site);
                }
            }
        }
    }
}

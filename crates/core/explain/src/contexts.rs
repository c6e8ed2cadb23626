//! Numbers the chains of calls that lead to a frame. Two runs of a statement under one chain are passes of a loop.
//! A recursion counts as a loop too: a function that is in the chain already gets the number that it had there.

use rustc_hash::FxHashMap;
use wavestep_dataflow::{Flows, StepInfo};
use wavestep_expressions::ThreadDepth;
use wavestep_model::{ArcStr, FunctionId, Moment};
use wavestep_trace::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContextId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Call {
    caller: Option<ContextId>,
    /// A loop's header may have several sites, so the caller's line stands for them.
    line: u32,
    /// Tells apart the calls of `f(1) + f(2)`, where their results were read.
    text: ArcStr,
    function: FunctionId,
}

/// Where a step is shown.
#[derive(Clone, Copy)]
pub struct Standing {
    pub context: ContextId,
    /// The step itself, or the program's own that called the library if the language hides that.
    pub step: StepInfo,
}

#[derive(Default)]
pub struct Contexts {
    calls: Vec<Call>,
    ids: FxHashMap<Call, ContextId>,
    /// By when each frame was called: its context, and the step that stands for all of its own if one does.
    frames: FxHashMap<Moment, (ContextId, Option<StepInfo>)>,
}

impl Contexts {
    /// `read_as` is how the caller names this frame's result, if the step gives that.
    pub fn standing(
        &mut self,
        step: &StepInfo,
        read_as: Option<&ArcStr>,
        flows: &mut Flows,
    ) -> Result<Standing> {
        if !self.frames.contains_key(&step.called) {
            self.add_frames(step, read_as, flows)?;
        }
        let (context, shown) = self.frames.get(&step.called).copied().unwrap_or((ContextId(0), None));
        Ok(Standing { context, step: shown.unwrap_or(*step) })
    }

    fn add_frames(&mut self, step: &StepInfo, read_as: Option<&ArcStr>, flows: &mut Flows) -> Result<()> {
        let replay = flows.cursors.at(step.moment)?;
        let catalog = replay.catalog();
        let Some(frames) = replay.thread(step.thread).and_then(|thread| thread.frames.get(..step.depth))
        else {
            return Ok(());
        };
        let known = frames.iter().rposition(|frame| self.frames.contains_key(&frame.called));
        for index in known.map_or(0, |index| index + 1)..frames.len() {
            let frame = &frames[index];
            let outer = index.checked_sub(1).map(|outer| &frames[outer]);
            let caller = outer.map(|outer| self.frames[&outer.called].0);
            let shown = ThreadDepth { thread: step.thread, depth: index + 1 }.outside_library(&replay);
            if shown.depth <= index {
                let context = self.frames[&frames[shown.depth - 1].called].0;
                self.frames
                    .insert(frame.called, (context, StepInfo::of_frame(&replay, step.thread, shown.depth)));
                continue;
            }
            let call = Call {
                caller,
                line: outer.and_then(|outer| outer.site).map_or(0, |site| catalog[site].line),
                text: if index + 1 == frames.len() {
                    read_as.cloned().unwrap_or_default()
                } else {
                    ArcStr::new()
                },
                function: frame.function,
            };
            let context = self.number(call);
            self.frames.insert(frame.called, (context, None));
        }
        Ok(())
    }

    fn number(&mut self, mut call: Call) -> ContextId {
        let mut chain = std::iter::successors(call.caller, |id| self.calls[id.0].caller);
        if let Some(earlier) = chain.find(|id| self.calls[id.0].function == call.function) {
            return earlier;
        }
        // The first text on a line, and no text at all, share a number.
        let text = std::mem::take(&mut call.text);
        if let Some(&first) = self.ids.get(&call) {
            let known = &mut self.calls[first.0].text;
            if known.is_empty() {
                known.clone_from(&text);
            }
            if text.is_empty() || *known == text {
                return first;
            }
            call.text = text.clone();
        }
        *self.ids.entry(call).or_insert_with_key(|call| {
            self.calls.push(Call { text, ..call.clone() });
            ContextId(self.calls.len() - 1)
        })
    }
}

//! A stretch of steps to work on.

use wavestep_model::{Interrupt, Step};
use wavestep_trace::Trace;

use crate::{Error, Result};

/// Steps `from..=to` of a recording. Work on it gives up when the interrupt is raised.
#[derive(Clone)]
pub struct StepRange {
    pub trace: Trace,
    pub from: Step,
    pub to: Step,
    pub interrupt: Interrupt,
}

impl StepRange {
    /// Every step, and the last tick.
    pub fn whole(trace: &Trace, interrupt: &Interrupt) -> Self {
        Self { trace: trace.clone(), from: Step(0), to: trace.last_step(), interrupt: interrupt.clone() }
    }

    /// The part between two steps. An end past the last step is the last step.
    pub fn between(&self, from: Option<u64>, to: Option<u64>) -> Result<Self> {
        let from = from.map_or(self.from, Step);
        let to = to.map(Step);
        match to {
            _ if from > self.to => {
                Err(Error::Refused(format!("step {from} is past the end; the last step is {}", self.to)))
            }
            Some(to) if to < from => {
                Err(Error::Refused(format!("the range is empty: step {to} is before step {from}")))
            }
            _ => Ok(self.part(from, to.map_or(self.to, |to| to.min(self.to)))),
        }
    }

    pub(crate) fn part(&self, from: Step, to: Step) -> Self {
        Self { from, to, ..self.clone() }
    }

    pub fn step_count(&self) -> u64 {
        self.to.0 - self.from.0 + 1
    }

    /// The first step of one of `count` equal parts. Part `count` starts just after the end.
    pub fn part_start(&self, part: usize, count: usize) -> Step {
        Step(self.from.0 + (u128::from(self.step_count()) * part as u128).div_ceil(count as u128) as u64)
    }

    #[inline]
    pub fn check_interrupt(&self) -> Result<()> {
        if self.interrupt.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// The range in pieces of about this many chunks each, cut where chunks are.
    pub(crate) fn pieces(&self, chunks: usize) -> Vec<Self> {
        let first = self.trace.chunk_of_step(self.from);
        let last = self.trace.chunk_of_step(self.to);
        let cuts = (first..=last).step_by(chunks).skip(1).map(|chunk| self.trace.chunk(chunk).first_step);
        let mut starts: Vec<Step> = std::iter::once(self.from).chain(cuts).collect();
        starts.dedup();
        let ends = starts.iter().skip(1).map(|next| Step(next.0 - 1)).chain([self.to]);
        starts.iter().zip(ends).map(|(&from, to)| self.part(from, to)).collect()
    }
}

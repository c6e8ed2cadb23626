//! A cursor in a recording, and the program that is still adding to it, if there is one.

use std::ops::Range;

use wavestep_expressions::Reads;
use wavestep_model::{Ending, Step};
use wavestep_trace::{LimitReached, Replay, Trace};

use crate::error::Result;
use crate::{Binding, Exit, Interrupt, Location, Plan, Resumed, Target, TargetError};

/// Each round reveals one more level of objects, and no value is shown deeper than this.
const MOST_REVEALS: usize = 32;

pub struct Timeline {
    pub replay: Replay,
    pub target: Option<Box<dyn Target>>,
    /// How the live program ended, until that is reported.
    pub exit: Option<Exit>,
    pub has_failed_to_start: bool,
    /// Where only stops are recorded: the steps from which the program went no further than its next. In order.
    pub single_stepped: Vec<Range<u64>>,
    /// The latest step from which it ran freely, if it did.
    ran_from: Option<u64>,
}

impl Timeline {
    pub fn recorded(trace: Trace) -> Self {
        Self {
            replay: Replay::new(trace),
            target: None,
            exit: None,
            has_failed_to_start: false,
            single_stepped: Vec::new(),
            ran_from: None,
        }
    }

    pub fn live(mut target: Box<dyn Target>) -> Result<Self> {
        let trace = target.recorder().trace()?;
        Ok(Self { target: Some(target), ..Self::recorded(trace) })
    }

    pub fn was_single_stepped(&self, Step(step): Step) -> bool {
        let later = self.single_stepped.partition_point(|steps| steps.end <= step);
        self.single_stepped.get(later).is_some_and(|steps| steps.contains(&step))
    }

    /// Notes how the program is about to leave its latest stop. It may take several resumes to reach the next.
    fn note_departure(&mut self, plan: &Plan) {
        let trace = self.replay.trace();
        let Some(step) = trace.steps().checked_sub(1) else { return };
        if !trace.header().stops_only || self.ran_from == Some(step) {
            return;
        }
        let is_single_step = plan.step.is_some_and(|frame| frame.depth == usize::MAX);
        match self.single_stepped.last_mut() {
            Some(last) if last.end >= step => last.end = step + u64::from(is_single_step),
            _ if is_single_step => self.single_stepped.push(step..step + 1),
            _ => {}
        }
        if !is_single_step {
            self.ran_from = Some(step);
        }
    }

    /// The program, if the cursor is where the program is.
    pub fn at_live_end(&mut self) -> Option<&mut dyn Target> {
        if self.replay.moment() != self.replay.trace().end() {
            return None;
        }
        self.target.as_mut().map(|target| &mut **target as _)
    }

    /// Where a live target says that a location stops, if it is one that has a say.
    pub fn locate(&mut self, location: &Location) -> Result<Option<std::result::Result<Binding, String>>> {
        let Some(locator) = self.target.as_mut().and_then(|target| target.locator()) else { return Ok(None) };
        let located = locator.locate(location)?;
        self.follow()?;
        Ok(Some(located))
    }

    pub fn follow(&mut self) -> Result<()> {
        self.target.as_mut().map_or(Ok(()), |target| Ok(self.replay.follow(target.recorder())?))
    }

    /// Runs the program further. Returns none once it has ended.
    pub fn extend(&mut self, plan: &Plan) -> Result<Option<Resumed>> {
        if self.target.is_some() {
            self.note_departure(plan);
        }
        let Some(target) = &mut self.target else { return Ok(None) };
        let exit = match resume(&mut **target, plan) {
            Ok(Resumed::Ended(exit)) => exit,
            Err(TargetError::Lost(why)) => Exit::Stopped(why),
            Err(refused) => return Err(refused.into()),
            Ok(resumed) => return self.follow().map(|()| Some(resumed)),
        };
        self.has_failed_to_start = target.recorder().steps() == 0 && !matches!(exit, Exit::Code(0, _));
        self.exit =
            Some(close(&mut **target, exit).unwrap_or_else(|failure| Exit::Stopped(failure.to_string())));
        let followed = self.follow();
        self.target = None;
        followed.map(|()| None)
    }

    /// See [`Target::hold`]. A target that is lost says so at its next resume.
    pub fn hold(&mut self) -> Result<()> {
        if let Some(target) = &mut self.target {
            let _ = target.hold();
        }
        self.follow()
    }

    /// Has a live target record the objects around a stop, which cannot be asked for once it has moved on.
    pub fn survey(&mut self) -> Result<()> {
        if let Some(revealer) = self.at_live_end().and_then(|target| target.revealer()) {
            revealer.survey();
            self.follow()?;
            while self.replay.advance()?.is_some() {}
        }
        Ok(())
    }

    /// Reads state. Where that meets objects that a live target has not recorded, it asks for them and
    /// reads again.
    pub fn look<T>(&mut self, mut read: impl FnMut(&mut Replay, &mut Reads) -> T) -> Result<T> {
        let mut reads = Reads::default();
        let mut asked = Vec::new();
        let mut result = read(&mut self.replay, &mut reads);
        for _ in 0..MOST_REVEALS {
            reads.missing.sort_unstable();
            reads.missing.dedup();
            if reads.missing.is_empty() || reads.missing == asked {
                break;
            }
            let Some(revealer) = self.at_live_end().and_then(|target| target.revealer()) else {
                break;
            };
            revealer.reveal(&reads.missing)?;
            asked = std::mem::take(&mut reads).missing;
            self.follow()?;
            while self.replay.advance()?.is_some() {}
            result = read(&mut self.replay, &mut reads);
        }
        Ok(result)
    }
}

/// A full recording ends the program.
fn resume(target: &mut dyn Target, plan: &Plan) -> std::result::Result<Resumed, TargetError> {
    let resumed = target.resume(plan)?;
    Ok(target.recorder().full().map_or(resumed, |full| Resumed::Ended(Exit::Stopped(full.to_string()))))
}

fn close(target: &mut dyn Target, exit: Exit) -> std::result::Result<Exit, LimitReached> {
    Ok(match target.recorder().close(exit.ending())? {
        Ending::Stopped { reason } => Exit::Stopped(reason),
        Ending::Exited { .. } => exit,
    })
}

/// Records a program until it ends, its recording is full, or it is interrupted, and closes the recording.
/// What was recorded stays, whatever the outcome.
pub fn record_to_end(
    target: &mut dyn Target,
    interrupt: &Interrupt,
) -> std::result::Result<Exit, TargetError> {
    let outcome = run_to_end(target, interrupt);
    close_recording(target, outcome)
}

/// The first half of [`record_to_end`].
pub fn run_to_end(target: &mut dyn Target, interrupt: &Interrupt) -> std::result::Result<Exit, TargetError> {
    loop {
        if let Resumed::Ended(exit) = resume(target, &Plan::default())? {
            return Ok(exit);
        }
        if interrupt.is_raised() {
            target.hold()?;
            return Ok(Exit::Stopped("it was interrupted".into()));
        }
    }
}

/// The second half of [`record_to_end`].
pub fn close_recording(
    target: &mut dyn Target,
    outcome: std::result::Result<Exit, TargetError>,
) -> std::result::Result<Exit, TargetError> {
    let (exit, failure) = match outcome {
        Ok(exit) => (exit, None),
        Err(error) => (Exit::Stopped(error.to_string()), Some(error)),
    };
    let exit = close(target, exit).map_err(|failure| TargetError::Lost(failure.to_string()))?;
    failure.map_or(Ok(exit), Err)
}

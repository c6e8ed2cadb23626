//! Turns a motion into a goal, and sets the cursor off towards it.

use wavestep_expressions::ThreadDepth;
use wavestep_model::{Moment, Step};
use wavestep_trace::{Notable, Replay};

use crate::error::{Result, refuse};
use crate::goal::{Goal, LibraryRule, Stepping};
use crate::stop_search::StopSearch;
use crate::{Breakpoint, Listener, Location, Motion, Reason, Session, Stop};

/// A `goto` shows the output that it passes, unless that means playing more chunks than this.
const MOST_CHUNKS_PLAYED_FOR_OUTPUT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Session {
    pub fn go(&mut self, motion: &Motion, direction: Direction, listener: &mut dyn Listener) -> Result<Stop> {
        let ThreadDepth { thread, depth } = self.selected;
        if let Motion::Until(location @ Location::Line { .. }) = motion
            && let Some(located) = self.timeline.locate(location)?
        {
            let sites = located.map(|binding| binding.sites).unwrap_or_default();
            return self.move_to_goal(
                Goal::Sites(thread, sites, location.clone()),
                direction,
                true,
                listener,
            );
        }
        let frames = self
            .replay()
            .thread(thread)
            .map_or(&[][..], |thread| &thread.frames[..depth.min(thread.frames.len())]);
        let stepping = |frames| Stepping { thread, frames, library: self.library_rule() };
        // What a hidden library has called, such as a trigger, finishes in the statement that called that.
        let caller = ThreadDepth { thread, depth: frames.len().saturating_sub(1) };
        let is_inside = self.selected.outside_library(self.replay()) != self.selected;
        let left = if is_inside { depth } else { caller.outside_library(self.replay()).depth + 1 };
        let goal = match (motion, direction, frames) {
            (Motion::Continue, ..) => Goal::None,
            (Motion::Until(location), ..) => match location.bind(self.names.catalog(), false) {
                Ok(binding) if !binding.sites.is_empty() => {
                    Goal::Sites(thread, binding.sites, location.clone())
                }
                Err(_) if self.may_reach(location) => Goal::Sites(thread, Vec::new(), location.clone()),
                Ok(_) => return refuse("`until` takes a line"),
                Err(why) => return refuse(why),
            },
            (Motion::Step | Motion::Next, _, []) => Goal::AnyStep,
            (Motion::Step, ..) => Goal::Step(stepping(None)),
            (Motion::Next, ..) => {
                Goal::Step(stepping(Some(frames.iter().map(|frame| frame.called).collect())))
            }
            (Motion::Finish, Direction::Forward, [_, _, ..]) => {
                Goal::Leave(ThreadDepth { thread, depth: left })
            }
            (Motion::Finish, Direction::Backward, [_, _, ..]) => {
                Goal::Enter(frames[left.min(frames.len()) - 1].called)
            }
            // The outermost frame has no caller to land in.
            (Motion::Finish, ..) => Goal::None,
        };
        self.move_to_goal(goal, direction, true, listener)
    }

    /// Whether it is a line of a known file whose statements the live program declares as it reaches them.
    fn may_reach(&self, location: &Location) -> bool {
        let Location::Line { file, line } = location else { return false };
        let catalog = self.names.catalog();
        let exists = crate::sources_named(file, catalog).iter().any(|&id| catalog[id].line(*line).is_some());
        exists && self.may_grow() && catalog.dialect.sites_only_as_reached
    }

    fn library_rule(&self) -> LibraryRule {
        let catalog = self.names.catalog();
        let frame = self.replay().frame(self.selected.thread, self.selected.depth);
        if frame.is_some_and(|view| catalog[view.frame.function].library) {
            return LibraryRule::All;
        }
        let bindings =
            self.breakpoints.iter().filter(|breakpoint| breakpoint.enabled).filter_map(Breakpoint::bound);
        let of_sites =
            bindings.clone().flat_map(|binding| &binding.sites).map(|&site| catalog[site].function);
        let functions =
            of_sites.chain(bindings.flat_map(|binding| binding.functions.iter().copied())).collect();
        LibraryRule::Only { globs: self.step_into.clone(), functions, decided: Vec::new() }
    }

    pub(super) fn move_to_goal(
        &mut self,
        goal: Goal,
        direction: Direction,
        is_interruptible: bool,
        listener: &mut dyn Listener,
    ) -> Result<Stop> {
        let origin = self.replay().step();
        let from = self.replay().moment();
        // What was passed while the program ran on is met again by the cursor.
        let passed_ahead = std::mem::take(&mut self.untold);
        let mut search = StopSearch::new(self, listener, goal, is_interruptible);
        let stop = if direction == Direction::Forward { search.forward() } else { search.backward() };
        self.interrupt.clear();
        self.previous_stop = from;
        self.untold = passed_ahead;
        if stop.is_err() {
            // The cursor may be in the middle of a damaged chunk.
            self.timeline.replay = Replay::new(self.trace().clone());
            self.timeline.replay.seek(from)?;
        } else if direction == Direction::Forward {
            self.timeline.survey()?;
            self.take_in_declarations();
        }
        if stop.as_ref().is_ok_and(|stop| stop.reason == Reason::Pause || origin.is_none()) {
            self.select_own_frame();
        }
        self.tell_caveats(listener);
        stop
    }

    /// A process that is caught running is usually deep in a library, and the user means their own code.
    fn select_own_frame(&mut self) {
        let replay = self.replay();
        let frames = replay.thread(self.selected.thread).map_or(&[][..], |thread| &thread.frames);
        let own = frames.iter().rposition(|frame| !replay.catalog()[frame.function].library);
        if self.trace().header().stops_only
            && let Some(index) = own
        {
            self.selected.depth = index + 1;
        }
    }

    /// Goes to a step, passing every breakpoint. Past the last step is the end.
    pub fn goto(&mut self, step: Step, listener: &mut dyn Listener) -> Result<Stop> {
        let trace = self.trace();
        let from = self.replay().moment();
        if self.replay().step().is_some_and(|now| step <= now) {
            self.timeline.replay.seek_step(step)?;
            self.previous_stop = from;
            let is_end = self.replay().is_at_last_tick();
            return Ok(if is_end {
                self.arrive_at_end(listener)
            } else {
                self.arrive(Reason::Step, None, None)
            });
        }
        let last = trace.chunk_of_step(step);
        let printing = (self.replay().next_chunk()..last)
            .filter(|&chunk| trace.chunk(chunk).notable.intersects(Notable::OUTPUT));
        if printing.count() > MOST_CHUNKS_PLAYED_FOR_OUTPUT {
            listener.notice("most of the output on the way is not shown");
            self.timeline.replay.enter_chunk(last)?;
        }
        let stop = self.move_to_goal(Goal::StepNumber(step), Direction::Forward, false, listener);
        self.previous_stop = from;
        stop
    }

    /// Goes to a moment of the recording, such as one that a click chose.
    pub fn goto_moment(&mut self, moment: Moment) -> Result<Stop> {
        self.previous_stop = self.replay().moment();
        self.timeline.replay.seek(moment)?;
        Ok(self.arrive(if self.replay().is_at_last_tick() { Reason::End } else { Reason::Step }, None, None))
    }
}

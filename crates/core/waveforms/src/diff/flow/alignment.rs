//! Which step of one side answers to which of the other, and where their paths forked. Of a long run it keeps the
//! start and the end, so its memory is bounded.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavestep_dataflow::StepInfo;
use wavestep_model::{Moment, SiteId, Step};

use super::track::Move;

const FIRST_KEPT: usize = 20_000;
const LAST_KEPT: usize = 50_000;

/// A place at which the two sides did not do the same.
#[derive(Debug)]
pub struct Fork {
    pub kind: ForkKind,
    /// Whether their last statement in common has been edited.
    pub is_edited: bool,
    pub ways: [Way; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ForkKind {
    /// They went on to different statements.
    Jump,
    /// One came back to the statement that it was in. That is a loop, or a statement that spans more lines.
    Repeat,
    /// They made different calls in one statement.
    Call,
    /// One ran statements that the other lacks, and then both went on to the same.
    Insertion,
}

/// What one side did at a fork.
#[derive(Clone, Debug)]
pub struct Way {
    /// The frame's last step that has a counterpart.
    pub paired: Option<StepInfo>,
    /// The last few of the frame's steps since then, at statements that the other side lacks.
    pub unpaired: Vec<StepInfo>,
    pub next: Move,
    /// Its own site of the statement that the other side went on to.
    pub missed: Option<SiteId>,
    /// When it made that move.
    pub moment: Moment,
    /// The step at which they met again, if they did so at a step.
    pub joined: Option<StepInfo>,
}

impl Fork {
    /// Whether an edit alone may have made it, with no test that went another way.
    pub fn is_layout_only(&self) -> bool {
        self.kind == ForkKind::Insertion || (self.is_edited && self.kind == ForkKind::Call)
    }
}

/// Steps with consecutive numbers.
struct Stretch {
    steps: [Range<Step>; 2],
    /// None if each has a counterpart.
    fork: Option<Rc<Fork>>,
}

pub enum Place {
    Paired(Step),
    /// It ran only because of a fork. The range is its side's steps until they met again.
    Forked(Rc<Fork>, Range<Step>),
    Unpaired,
    /// It comes before all that was aligned.
    Earlier,
    Forgotten,
}

#[derive(Default)]
pub struct Alignment {
    first: Vec<Stretch>,
    last: VecDeque<Stretch>,
    has_forgotten: bool,
    /// When the first call that was aligned began.
    pub start: Option<[Moment; 2]>,
    pub first_fork: Option<Rc<Fork>>,
    /// By the left side's site, the first steps at it that gave different plain values.
    pub first_differing: FxHashMap<SiteId, [StepInfo; 2]>,
}

impl Alignment {
    #[inline]
    pub fn add_pair(&mut self, steps: [Step; 2]) {
        let after = steps.map(|step| Step(step.0 + 1));
        if let Some(latest) = self.last.back_mut().or(self.first.last_mut())
            && latest.fork.is_none()
            && [latest.steps[0].end, latest.steps[1].end] == steps
        {
            latest.steps[0].end = after[0];
            latest.steps[1].end = after[1];
            return;
        }
        self.add(Stretch { steps: [steps[0]..after[0], steps[1]..after[1]], fork: None });
    }

    pub fn add_fork(&mut self, fork: Fork, steps: [Range<Step>; 2]) {
        let fork = Rc::new(fork);
        if self.first_fork.is_none() && fork.kind != ForkKind::Insertion {
            self.first_fork = Some(fork.clone());
        }
        self.add(Stretch { steps, fork: Some(fork) });
    }

    fn add(&mut self, stretch: Stretch) {
        if self.first.len() < FIRST_KEPT {
            self.first.push(stretch);
            return;
        }
        if self.last.len() == LAST_KEPT {
            self.last.pop_front();
            self.has_forgotten = true;
        }
        self.last.push_back(stretch);
    }

    /// The forks that begin after a step of the left side has, in order.
    pub fn forks_after(&self, step: Step) -> impl Iterator<Item = &Rc<Fork>> {
        let is_before = move |stretch: &Stretch| stretch.steps[0].start <= step;
        let later = self.first[self.first.partition_point(is_before)..].iter();
        let later = later.chain(self.last.range(self.last.partition_point(is_before)..));
        later.filter_map(|stretch| stretch.fork.as_ref())
    }

    pub fn place(&self, side: usize, step: Step) -> Place {
        let is_before = |stretch: &Stretch| stretch.steps[side].end <= step;
        let found = match self.first.get(self.first.partition_point(is_before)) {
            Some(stretch) => Some(stretch),
            None if self.has_forgotten && step < self.last[0].steps[side].start => return Place::Forgotten,
            None => self.last.get(self.last.partition_point(is_before)),
        };
        let Some(stretch) = found.filter(|stretch| stretch.steps[side].contains(&step)) else {
            return Place::Unpaired;
        };
        match &stretch.fork {
            Some(fork) => Place::Forked(fork.clone(), stretch.steps[side].clone()),
            None => {
                Place::Paired(Step(stretch.steps[1 - side].start.0 + (step.0 - stretch.steps[side].start.0)))
            }
        }
    }
}

#[test]
fn a_long_run_keeps_its_ends_and_knows_what_it_has_forgotten() {
    let mut alignment = Alignment::default();
    let count = 2 * (FIRST_KEPT + LAST_KEPT) as u64;
    for step in 1..=count {
        alignment.add_pair([Step(step), Step(2 * step)]);
    }
    assert_eq!(alignment.first.len() + alignment.last.len(), FIRST_KEPT + LAST_KEPT);
    assert!(matches!(alignment.place(0, Step(7)), Place::Paired(Step(14))));
    assert!(matches!(alignment.place(1, Step(7)), Place::Unpaired));
    assert!(matches!(alignment.place(0, Step(count / 2)), Place::Forgotten));
    assert!(matches!(alignment.place(1, Step(2 * count)), Place::Paired(step) if step.0 == count));
}

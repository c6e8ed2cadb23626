//! The numbers by which a client names frames and expandable values.
//! Invariant: a number is not given out again after a move, so a stale one finds nothing.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavestep_expressions::ThreadDepth;
use wavestep_model::{Moment, ObjectId, VariableId};

use crate::protocol::{Result, refuse};

/// References are positive 31-bit numbers.
const LARGEST: u32 = i32::MAX as u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handle {
    pub frame: ThreadDepth,
    pub container: Container,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Container {
    Frame,
    /// The row above the frames that a stack goes on in. It stands for the first of them.
    Heading,
    /// The first scope of the top frame also shows what was returned or thrown.
    Scope {
        variables: Vec<VariableId>,
        shows_cause: bool,
    },
    /// With the expression that reaches it from the frame, if there is one.
    Object {
        id: ObjectId,
        path: Option<String>,
        slice: Option<Range<usize>>,
    },
}

#[derive(Default)]
pub(crate) struct Handles {
    latest: u32,
    /// The earlier moment that is being looked at, if any. A number given out meanwhile belongs to it.
    pub past: Option<Moment>,
    by_number: FxHashMap<u32, (Handle, Option<Moment>)>,
    numbers: FxHashMap<(Handle, Option<Moment>), u32>,
}

impl Handles {
    pub fn number(&mut self, frame: ThreadDepth, container: Container) -> u32 {
        self.number_at(self.past, frame, container)
    }

    pub fn number_at(&mut self, past: Option<Moment>, frame: ThreadDepth, container: Container) -> u32 {
        *self.numbers.entry((Handle { frame, container }, past)).or_insert_with_key(|key| {
            self.latest = self.latest % LARGEST + 1;
            self.by_number.insert(self.latest, key.clone());
            self.latest
        })
    }

    pub fn get(&self, number: u32) -> Result<Handle> {
        match self.by_number.get(&number) {
            Some((handle, _)) => Ok(handle.clone()),
            None => refuse(format!("reference {number} is not from the current stop")),
        }
    }

    /// The moment that a number belongs to, unless that is the cursor's.
    pub fn past_of(&self, number: u32) -> Option<Moment> {
        self.by_number.get(&number)?.1
    }

    pub fn frame(&self, number: u32) -> Result<ThreadDepth> {
        match self.get(number)? {
            Handle { frame, container: Container::Frame | Container::Heading } => Ok(frame),
            _ => refuse(format!("reference {number} is not a frame")),
        }
    }

    pub fn expire(&mut self) {
        self.by_number.clear();
        self.numbers.clear();
    }
}

//! The numbers by which a client names frames and expandable values.
//! Invariant: a number is not given out again after a move, so a stale one finds nothing.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavestep_expressions::ThreadDepth;
use wavestep_model::{ObjectId, VariableId};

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
    by_number: FxHashMap<u32, Handle>,
    numbers: FxHashMap<Handle, u32>,
}

impl Handles {
    pub fn number(&mut self, frame: ThreadDepth, container: Container) -> u32 {
        *self.numbers.entry(Handle { frame, container }).or_insert_with_key(|handle| {
            self.latest = self.latest % LARGEST + 1;
            self.by_number.insert(self.latest, handle.clone());
            self.latest
        })
    }

    pub fn get(&self, number: u32) -> Result<Handle> {
        let stale = || refuse(format!("reference {number} is not from the current stop"));
        self.by_number.get(&number).cloned().map_or_else(stale, Ok)
    }

    pub fn frame(&self, number: u32) -> Result<ThreadDepth> {
        match self.get(number)? {
            Handle { frame, container: Container::Frame } => Ok(frame),
            _ => refuse(format!("reference {number} is not a frame")),
        }
    }

    pub fn expire(&mut self) {
        self.by_number.clear();
        self.numbers.clear();
    }
}

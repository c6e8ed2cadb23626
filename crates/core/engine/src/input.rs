//! Where a program's standard input comes from.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Debug, Default)]
pub enum Input {
    /// It is empty.
    #[default]
    Empty,
    /// This process's own.
    Inherit,
    File(PathBuf),
    /// Lines that the user types into the debugger, which has the keyboard.
    Typed(TypedInput),
}

#[derive(Clone, Debug, Default)]
pub struct TypedInput(Arc<Mutex<VecDeque<InputLine>>>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputLine {
    /// Without its line end.
    Line(String),
    /// There will be no more.
    End,
}

impl TypedInput {
    pub fn give(&self, typed: InputLine) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push_back(typed);
    }

    /// What was typed next. With none, the target reports [`Resumed::NeedsInput`](crate::Resumed::NeedsInput).
    pub fn take(&self) -> Option<InputLine> {
        let mut queue = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if queue.front() == Some(&InputLine::End) { Some(InputLine::End) } else { queue.pop_front() }
    }
}

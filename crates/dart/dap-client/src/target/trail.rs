//! How a thread came to a stop. An adapter stops several times on a line, and again on a return to one.

use wavestep_model::FunctionId;

use crate::runtime::Frame;

/// Where a thread last stopped, whether or not that was shown.
#[derive(Default)]
pub struct Trail {
    pub frames: Vec<Frame>,
    /// The columns that it has stopped at since it came to this line.
    columns: Vec<u32>,
    /// Whether it was stepped there, and so may have a breakpoint on the same line still ahead.
    pub was_stepped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    NewCall,
    NewLine,
    /// It has come round to the same column of the same line.
    Again,
    SameLine,
    Returned,
}

/// Which column shows, by coming up again, that a line has. `total += n` stops twice at `total`.
#[derive(Clone, Copy)]
pub enum Repeat {
    Any,
    First,
    None,
}

/// The function and line of each frame.
pub fn outline(frames: &[Frame]) -> Vec<(FunctionId, u64)> {
    frames.iter().map(|frame| (frame.function, frame.line.into())).collect()
}

impl Trail {
    pub fn is_again(&self, column: u32, repeat: Repeat) -> bool {
        match repeat {
            Repeat::Any => self.columns.contains(&column),
            Repeat::First => self.columns.first() == Some(&column),
            Repeat::None => false,
        }
    }

    /// Moves on to the thread's next stop, which has these frames.
    pub fn follow(&mut self, frames: &[Frame], repeat: Repeat) -> Arrival {
        let before = outline(&self.frames);
        let now = outline(frames);
        let column = frames.last().map_or(0, |top| top.column);
        let arrival = if before == now {
            if self.is_again(column, repeat) { Arrival::Again } else { Arrival::SameLine }
        } else if before.starts_with(&now) {
            Arrival::Returned
        } else if now.len() > before.len() {
            Arrival::NewCall
        } else {
            Arrival::NewLine
        };
        self.frames = frames.into();
        if arrival != Arrival::SameLine {
            self.columns.clear();
        }
        self.columns.push(column);
        arrival
    }
}

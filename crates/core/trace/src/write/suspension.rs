//! The recorder's calls about frames that leave the stack and come back, as at an `await` or a `yield`.
//! The target keeps a suspended frame and the resumption holds it whole, so no keyframe has to, and one
//! that is abandoned costs nothing.

use wavestep_model::{ArcStr, Cell, CellOf, Moment, Value};

use super::recorder::Recorder;
use crate::format::control::op;
use crate::format::frames::FrameBases;
use crate::format::values::borrowed;
use crate::stacks::Frame;

/// A frame that is on no stack, with its variables.
#[derive(Debug)]
pub struct Suspended {
    /// Its `called` is the call that began it.
    frame: Frame,
    cells: Vec<Cell>,
    since: Moment,
}

impl Recorder {
    /// Pops a frame that will go on later. The thread must have one.
    pub fn suspend(&mut self) -> Suspended {
        let depth = self.depth();
        let mut frame = self.frame(depth).expect("a target suspended a thread with no frame");
        let thread = &self.stacks.current;
        if let Some(first) = self.stacks.links.origin(thread, depth).and_then(|origin| origin.first_called) {
            frame.called = first;
        }
        let owned = |cell| {
            let CellOf { value, written } = borrowed(cell, |span| self.stack_texts.get(span));
            Cell { value: value.to_value(), written }
        };
        let cells = thread.cells_at(depth).iter().map(owned).collect();
        self.pop();
        self.events.operations.push(op::SUSPEND);
        Suspended { frame, cells, since: self.moment() }
    }

    /// Pushes a suspended frame on the current thread, which may be another. Its variables keep the moments
    /// at which they were written. It has no link until it is given one.
    pub fn resume(&mut self, Suspended { frame, mut cells, since }: Suspended) {
        self.check_stacks();
        self.check_links();
        let gap = self.stacks.last_gap;
        if gap > since {
            for cell in cells.iter_mut().filter(|cell| !cell.value.is_absent()) {
                *cell = Cell { value: Value::Unknown, written: gap };
            }
        }
        self.weigh(cells.len());
        cells.iter().for_each(|cell| self.weigh_text(cell.value.datum()));
        let now = self.tick();
        self.settle();
        self.events.with_id(op::RESUME, frame.function.0.into());
        let cells = cells.iter().map(|cell| borrowed(cell, ArcStr::as_str));
        FrameBases::at(self.steps, now).put(&mut self.events.values, &frame, cells.clone());
        let kept =
            cells.map(|cell| CellOf { value: self.stack_texts.keep(cell.value), written: cell.written });
        self.stacks.resume(frame, kept, now);
        self.find_locals();
        self.tally.list_resumed(&self.stacks.current, frame.function, &self.catalog);
    }
}

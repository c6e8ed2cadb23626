//! The stacks, globals and links at the start of a chunk, so that replay can begin there.

use wavestep_model::{ArcStr, FunctionId, MOST_SLOTS, Moment, ThreadId};

use super::bytes::{ByteReader, ByteWriter};
use super::frames::{FrameBases, FrameContext};
use super::links;
use super::values::borrowed;
use crate::error::{Result, require};
use crate::stacks::{Frame, MOST_STACK_ITEMS, Stacks, ThreadOf};

pub fn encode<'a, T>(stacks: &'a Stacks<T>, text: impl Fn(&'a T) -> &'a str + Copy) -> Vec<u8> {
    let mut out = Vec::new();
    let mut bases = FrameBases::default();
    out.number(stacks.last_gap.0);
    out.push(stacks.editing.into());
    bases.values.put_cells(&mut out, stacks.globals.iter().map(|cell| borrowed(cell, text)));
    out.number(stacks.parked.len() as u64 + 1);
    for thread in stacks.threads() {
        out.number(thread.id.0.into());
        out.text(&thread.name);
        out.push(thread.ended.into());
        out.number(thread.frames.len() as u64);
        bases.step = 0;
        for (depth, frame) in (1..).zip(&thread.frames) {
            out.number(frame.function.0.into());
            bases.put(&mut out, frame, thread.cells_at(depth).iter().map(|cell| borrowed(cell, text)));
        }
    }
    links::encode(&stacks.links, &mut out);
    out
}

/// Stacks are tested before they grow, and may then gain the variables of a few frames.
const MOST_ITEMS: usize = MOST_STACK_ITEMS + 4 * MOST_SLOTS as usize;

pub fn decode(bytes: &[u8], context: FrameContext) -> Result<Stacks<ArcStr>> {
    let mut input = ByteReader::new(bytes);
    let mut bases = FrameBases::default();
    let last_gap = Moment(input.number()?);
    let editing = input.byte()? != 0;
    let globals = bases.values.cells(&mut input, context.catalog.globals().len())?;
    let mut stacks = Stacks { last_gap, editing, globals, ..Stacks::default() };
    for index in 0..input.count()? {
        let mut thread = ThreadOf::new(ThreadId(input.small()?));
        thread.name = input.text()?.into();
        thread.ended = input.byte()? != 0;
        bases.step = 0;
        let others = stacks.parked_items + if index == 0 { 0 } else { stacks.current.items() };
        for _ in 0..input.count()? {
            let function = FunctionId(input.small()?);
            let (frame, cells) = bases.take(&mut input, function, context)?;
            thread.frames.push(Frame { base: thread.cells.len(), ..frame });
            thread.cells.extend(cells);
            require(others + thread.items() <= MOST_ITEMS, "the stacks are too large")?;
        }
        require(others + thread.items() <= MOST_ITEMS, "there are too many threads")?;
        if index == 0 {
            stacks.current = thread;
        } else {
            stacks.park(thread);
        }
    }
    stacks.links = links::decode(&mut input, context.now)?;
    Ok(stacks)
}

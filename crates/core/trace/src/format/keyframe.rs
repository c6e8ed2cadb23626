//! The stacks and globals at the start of a chunk, so that replay can begin there.

use wavestep_model::{ArcStr, Catalog, FunctionId, MOST_SLOTS, Moment, ScopeId, SiteId, Step, ThreadId};

use super::bytes::{ByteReader, ByteWriter};
use super::values::{Bases, borrowed};
use crate::error::{Result, require};
use crate::stacks::{Frame, MOST_STACK_ITEMS, Stacks, ThreadOf};

pub fn encode<'a, T>(stacks: &'a Stacks<T>, text: impl Fn(&'a T) -> &'a str + Copy) -> Vec<u8> {
    let mut out = Vec::new();
    let mut bases = Bases::default();
    out.number(stacks.last_gap.0);
    out.push(stacks.editing.into());
    bases.put_cells(&mut out, stacks.globals.iter().map(|cell| borrowed(cell, text)));
    out.number(stacks.parked.len() as u64 + 1);
    for thread in std::iter::once(&stacks.current).chain(stacks.parked.values()) {
        out.number(thread.id.0.into());
        out.text(&thread.name);
        out.push(thread.ended.into());
        out.number(thread.frames.len() as u64);
        let mut steps = 0;
        for (depth, frame) in (1..).zip(&thread.frames) {
            out.number(frame.function.0.into());
            out.optional(frame.site.map(|site| site.0));
            out.optional(frame.set_scope.map(|scope| scope.0));
            out.delta(frame.step.0, &mut steps);
            for moment in [frame.called, frame.stepped, frame.scope_set] {
                out.delta(moment.0, &mut bases.moment);
            }
            bases.put_cells(&mut out, thread.cells_at(depth).iter().map(|cell| borrowed(cell, text)));
        }
    }
    out
}

/// Stacks are tested before they grow, and may then gain the variables of a few frames.
const MOST_ITEMS: usize = MOST_STACK_ITEMS + 4 * MOST_SLOTS as usize;

/// `now` is the moment at which the chunk starts.
pub fn decode(bytes: &[u8], now: Moment, catalog: &Catalog) -> Result<Stacks<ArcStr>> {
    let mut input = ByteReader::new(bytes);
    let mut bases = Bases::default();
    let last_gap = Moment(input.number()?);
    let editing = input.byte()? != 0;
    let globals = bases.cells(&mut input, catalog.globals().len())?;
    let mut stacks = Stacks { last_gap, editing, globals, ..Stacks::default() };
    for index in 0..input.count()? {
        let mut thread = ThreadOf::new(ThreadId(input.small()?));
        thread.name = input.text()?.into();
        thread.ended = input.byte()? != 0;
        let mut steps = 0;
        let others = stacks.parked_items + if index == 0 { 0 } else { stacks.current.items() };
        for _ in 0..input.count()? {
            let frame = frame(&mut input, &mut steps, &mut bases.moment, thread.cells.len(), catalog)?;
            let latest = frame.called.max(frame.scope_since()).0.max(frame.step.0);
            require(latest <= now.0, "a frame is from after its keyframe")?;
            thread.frames.push(frame);
            thread.cells.extend(bases.cells(&mut input, MOST_SLOTS as usize)?);
            require(others + thread.items() <= MOST_ITEMS, "the stacks are too large")?;
        }
        require(others + thread.items() <= MOST_ITEMS, "there are too many threads")?;
        if index == 0 {
            stacks.current = thread;
        } else {
            stacks.park(thread);
        }
    }
    Ok(stacks)
}

fn frame(
    input: &mut ByteReader,
    steps: &mut u64,
    moment: &mut u64,
    base: usize,
    catalog: &Catalog,
) -> Result<Frame> {
    let function = FunctionId(input.small()?);
    let site = input.optional_small()?.map(SiteId);
    let set_scope = input.optional_small()?.map(ScopeId);
    let is_own =
        |site: SiteId| catalog.sites().get(site.index()).is_some_and(|site| site.function == function);
    let sound = function.index() < catalog.functions().len()
        && site.is_none_or(is_own)
        && catalog.is_scope_of(set_scope, function);
    require(sound, "a frame names something that was not declared")?;
    let step = Step(input.delta(steps)?);
    let mut next = || input.delta(moment).map(Moment);
    Ok(Frame { function, site, set_scope, step, called: next()?, stepped: next()?, scope_set: next()?, base })
}

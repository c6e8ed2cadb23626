//! One frame with its variables, as a keyframe holds it and as a resumption brings it back.

use wavestep_model::{Catalog, Cell, CellOf, FunctionId, Moment, ScopeId, SiteId, Step};

use super::bytes::{ByteReader, ByteWriter};
use super::values::Bases;
use crate::error::{Result, require};
use crate::stacks::{DROPPED_STEP, Frame};

/// The bases of a sequence of frames.
#[derive(Default)]
pub struct FrameBases {
    pub step: u64,
    pub values: Bases,
}

/// What a frame is checked against as it is read.
#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub catalog: &'a Catalog,
    pub now: Moment,
    /// A file counts steps from the start of the run, and a reader from the start of the file.
    pub dropped_steps: u64,
}

impl FrameBases {
    /// For a frame on its own, after this many of the run's steps.
    pub fn at(steps: u64, now: Moment) -> Self {
        let mut values = Bases::default();
        values.moment = now.0;
        Self { step: steps, values }
    }

    /// Writes all but its function.
    pub fn put<'a>(
        &mut self,
        out: &mut Vec<u8>,
        frame: &Frame,
        cells: impl ExactSizeIterator<Item = CellOf<&'a str>> + Clone,
    ) {
        out.optional(frame.site.map(|site| site.0));
        out.optional(frame.set_scope.map(|scope| scope.0));
        out.delta(frame.step.0, &mut self.step);
        for moment in [frame.called, frame.stepped, frame.scope_set] {
            out.delta(moment.0, &mut self.values.moment);
        }
        self.values.put_cells(out, cells);
    }

    pub fn take(
        &mut self,
        input: &mut ByteReader,
        function: FunctionId,
        FrameContext { catalog, now, dropped_steps }: FrameContext,
    ) -> Result<(Frame, Vec<Cell>)> {
        let site = input.optional_small()?.map(SiteId);
        let set_scope = input.optional_small()?.map(ScopeId);
        let is_sound = function.index() < catalog.functions().len()
            && site.is_none_or(|site| catalog.is_site_of(site, function))
            && catalog.is_scope_of(set_scope, function);
        require(is_sound, "a frame names something that was not declared")?;
        let step = input.delta(&mut self.step)?;
        let called = Moment(input.delta(&mut self.values.moment)?);
        let stepped = Moment(input.delta(&mut self.values.moment)?);
        let scope_set = Moment(input.delta(&mut self.values.moment)?);
        require(called.max(stepped).max(scope_set) <= now && step <= now.0, "a frame is from the future")?;
        let step = step.checked_sub(dropped_steps).map_or(DROPPED_STEP, Step);
        let cells = self.values.cells(input, catalog.locals(function).len())?;
        Ok((Frame { function, site, set_scope, step, called, stepped, scope_set, base: 0 }, cells))
    }
}

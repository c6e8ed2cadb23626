//! Every thread's frames and variables, and the globals. The recorder and a replay keep the same
//! structure by the same rules; they differ only in how they hold text.

use std::collections::BTreeMap;

use wavestep_model::{
    ArcStr, Catalog, CellOf, FunctionId, MAIN_THREAD, MAIN_THREAD_NAME, Moment, ScopeId, SiteId, Step,
    ThreadId, ValueOf, VariableId,
};

use crate::links::Links;

/// Stands for the number of a step that came before the recording's first.
pub(crate) const DROPPED_STEP: Step = Step(u64::MAX);
/// The most variables that all the stacks may hold. A frame and a thread count by the memory that they take.
pub const MOST_STACK_ITEMS: usize = 1 << 24;
const FRAME_ITEMS: usize = 3;
const THREAD_ITEMS: usize = 8;
/// The most variables that one chunk's events may clear or move. A single byte can clear a whole stack, so
/// without this a tiny chunk could take years to play.
const MOST_CHURN: usize = 1 << 28;

/// One call of a function.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub function: FunctionId,
    /// The statement that it is in. It has none before its first step.
    pub site: Option<SiteId>,
    /// When it was called or last resumed, which also tells it from every other frame.
    pub called: Moment,
    /// When its latest step began, or 0.
    pub stepped: Moment,
    pub(crate) step: Step,
    pub(crate) set_scope: Option<ScopeId>,
    pub(crate) scope_set: Moment,
    /// Where its variables start among its thread's.
    pub(crate) base: usize,
}

impl Frame {
    #[inline(always)]
    pub(crate) fn begin_step(&mut self, site: SiteId, step: Step, now: Moment) {
        self.site = Some(site);
        self.step = step;
        self.stepped = now;
    }

    /// The number of its latest step, if the recording holds that.
    pub fn step(&self) -> Option<Step> {
        (self.stepped != Moment(0) && self.step != DROPPED_STEP).then_some(self.step)
    }

    /// When its scope was last set, by a step or otherwise.
    pub fn scope_since(&self) -> Moment {
        self.stepped.max(self.scope_set)
    }

    #[inline]
    pub fn scope(&self, catalog: &Catalog) -> Option<ScopeId> {
        if self.scope_set > self.stepped { self.set_scope } else { catalog[self.site?].scope }
    }
}

pub type Thread = ThreadOf<ArcStr>;

#[derive(Clone, Debug)]
pub struct ThreadOf<T> {
    pub id: ThreadId,
    pub name: ArcStr,
    /// Outermost first.
    pub frames: Vec<Frame>,
    pub ended: bool,
    /// A frame's share grows as its variables are written, so a call costs the same for any function.
    pub(crate) cells: Vec<CellOf<T>>,
    /// The variables cleared or moved in this chunk, on any thread. The current thread has the count.
    pub(crate) churn: usize,
}

impl<T> ThreadOf<T> {
    pub(crate) fn new(id: ThreadId) -> Self {
        let name =
            if id == MAIN_THREAD { MAIN_THREAD_NAME.into() } else { format!("thread-{}", id.0).into() };
        Self { id, name, frames: Vec::new(), ended: false, cells: Vec::new(), churn: 0 }
    }

    #[inline(always)]
    pub(crate) fn items(&self) -> usize {
        THREAD_ITEMS + self.frames.len() * FRAME_ITEMS + self.cells.len()
    }

    /// The variables of the frame at a depth from 1, by slot. Those past the end are absent.
    #[inline]
    pub(crate) fn cells_at(&self, depth: usize) -> &[CellOf<T>] {
        let end = self.frames.get(depth).map_or(self.cells.len(), |inner| inner.base);
        &self.cells[self.frames[depth - 1].base..end]
    }

    /// The variables that have a value in the frame at a depth from 1.
    pub(crate) fn assigned_at(&self, depth: usize, catalog: &Catalog) -> impl Iterator<Item = VariableId> {
        assigned(catalog.locals(self.frames[depth - 1].function), self.cells_at(depth))
    }

    #[inline(always)]
    pub(crate) fn step(&mut self, site: SiteId, step: Step, now: Moment) {
        if let Some(frame) = self.frames.last_mut() {
            frame.begin_step(site, step, now);
        }
    }

    pub(crate) fn at(&mut self, site: SiteId, catalog: &Catalog, now: Moment) {
        if let Some(frame) = self.frames.last_mut() {
            frame.site = Some(site);
        }
        self.set_scope(catalog[site].scope, now);
    }

    pub(crate) fn set_scope(&mut self, scope: Option<ScopeId>, now: Moment) {
        if let Some(frame) = self.frames.last_mut() {
            frame.set_scope = scope;
            frame.scope_set = now;
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, function: FunctionId, called: Moment) {
        let never = Moment(0);
        let base = self.cells.len();
        let site = None;
        let step = Step(0);
        let set_scope = None;
        self.frames.push(Frame {
            function,
            site,
            called,
            stepped: never,
            step,
            set_scope,
            scope_set: never,
            base,
        });
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.churn += self.cells.len() - frame.base;
            self.cells.truncate(frame.base);
        }
    }

    /// The frame at this depth must exist.
    pub(crate) fn write_at(&mut self, depth: usize, slot: usize, cell: CellOf<T>) {
        let base = self.frames[depth - 1].base;
        let length = self.cells_at(depth).len();
        if slot >= length {
            let missing = slot + 1 - length;
            self.churn += self.cells.len() - base + self.frames.len() - depth + missing;
            self.cells.splice(base + length..base + length, (0..missing).map(|_| CellOf::ABSENT));
            self.frames[depth..].iter_mut().for_each(|inner| inner.base += missing);
        }
        self.cells[base + slot] = cell;
    }

    fn end(&mut self) {
        self.ended = true;
        self.churn += self.cells.len();
        self.frames.clear();
        self.cells.clear();
    }
}

/// Those of some variables, by slot, that have a value.
pub(crate) fn assigned<T>(variables: &[VariableId], cells: &[CellOf<T>]) -> impl Iterator<Item = VariableId> {
    variables.iter().zip(cells).filter(|(_, cell)| !cell.value.is_absent()).map(|(&variable, _)| variable)
}

/// The cell in a slot, which starts absent.
#[inline(always)]
pub(crate) fn cell_in<T>(cells: &mut Vec<CellOf<T>>, slot: usize) -> &mut CellOf<T> {
    if slot < cells.len() { &mut cells[slot] } else { new_cell(cells, slot) }
}

#[inline(never)]
fn new_cell<T>(cells: &mut Vec<CellOf<T>>, slot: usize) -> &mut CellOf<T> {
    cells.resize_with(slot + 1, || CellOf::ABSENT);
    &mut cells[slot]
}

#[derive(Clone)]
pub struct Stacks<T> {
    pub current: ThreadOf<T>,
    pub parked: BTreeMap<ThreadId, ThreadOf<T>>,
    pub parked_items: usize,
    pub globals: Vec<CellOf<T>>,
    pub last_gap: Moment,
    pub editing: bool,
    pub links: Links,
}

impl<T> Default for Stacks<T> {
    fn default() -> Self {
        let current = ThreadOf::new(MAIN_THREAD);
        Self {
            current,
            parked: BTreeMap::new(),
            parked_items: 0,
            globals: Vec::new(),
            last_gap: Moment(0),
            editing: false,
            links: Links::default(),
        }
    }
}

impl<T> Stacks<T> {
    /// Whether they may not grow by a call, a thread, or a write to another frame.
    #[inline(always)]
    pub fn are_full(&self) -> bool {
        self.current.items() + self.parked_items >= MOST_STACK_ITEMS
    }

    /// Whether the chunk must end before a return, a gap, a switch, or a write to another frame.
    #[inline(always)]
    pub fn are_worn(&self) -> bool {
        self.current.churn >= MOST_CHURN
    }

    pub fn park(&mut self, thread: ThreadOf<T>) {
        self.parked_items += thread.items();
        self.parked.insert(thread.id, thread);
    }

    pub fn switch(&mut self, id: ThreadId) {
        if id == self.current.id {
            return;
        }
        let parked = self.parked.remove(&id).inspect(|thread| self.parked_items -= thread.items());
        let next = ThreadOf { churn: self.current.churn, ..parked.unwrap_or_else(|| ThreadOf::new(id)) };
        let previous = std::mem::replace(&mut self.current, next);
        if !previous.ended {
            self.park(previous);
        }
    }

    pub fn end_thread(&mut self) {
        self.current.end();
        self.links.end_thread(self.current.id);
    }

    /// Puts a suspended frame back, whose `called` is the call that began it.
    pub fn resume(&mut self, frame: Frame, cells: impl IntoIterator<Item = CellOf<T>>, now: Moment) {
        let thread = &mut self.current;
        thread.frames.push(Frame { called: now, base: thread.cells.len(), ..frame });
        thread.cells.extend(cells);
        self.links.innermost_origin(thread).first_called = Some(frame.called);
    }

    pub fn threads(&self) -> impl Iterator<Item = &ThreadOf<T>> {
        std::iter::once(&self.current).chain(self.parked.values())
    }

    pub fn gap(&mut self, now: Moment) {
        self.last_gap = now;
        self.links.gap();
        self.current.churn += self.current.cells.len() + self.parked_items + self.globals.len();
        for cell in self.cells_mut().filter(|cell| !cell.value.is_absent()) {
            *cell = CellOf { value: ValueOf::Unknown, written: now };
        }
    }

    pub fn cells_mut(&mut self) -> impl Iterator<Item = &mut CellOf<T>> {
        let threads = std::iter::once(&mut self.current).chain(self.parked.values_mut());
        threads.flat_map(|thread| &mut thread.cells).chain(&mut self.globals)
    }
}

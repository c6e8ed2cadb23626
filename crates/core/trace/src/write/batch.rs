//! What the recorder hands to the archiver. Its buffers go back and forth, so an event allocates nothing.

use wavestep_model::{Cell, CellOf, Datum, Declaration, Moment, ObjectId, TypeId, Value, ValueOf};

use crate::format::container::EventCounts;
use crate::format::summary::Summary;
use crate::object::BorrowedCells;

/// A chunk, complete but for its heap log and index.
#[derive(Default)]
pub struct Batch {
    pub declarations: Vec<Declaration>,
    pub counts: EventCounts,
    pub summary: Summary,
    pub keyframe: Vec<u8>,
    pub operations: Vec<u8>,
    pub values: Vec<u8>,
    pub heap: HeapRequests,
}

/// Changes to objects as the target stated them.
#[derive(Default)]
pub struct HeapRequests {
    pub requests: Vec<HeapRequest>,
    /// The values of the requests, in their order.
    pub operands: Vec<ValueOf<TextSpan>>,
    pub texts: Texts,
}

impl HeapRequests {
    pub fn clear(&mut self) {
        self.requests.clear();
        self.operands.clear();
        self.texts.0.clear();
    }
}

/// Hands out the operands in order.
pub struct Operands<'a> {
    pub heap: &'a HeapRequests,
    pub next: usize,
}

impl<'a> Operands<'a> {
    /// The next few as cells, which stay to be handed out.
    #[inline(always)]
    pub fn peek(&self, count: usize, written: Moment) -> impl BorrowedCells<'a> + use<'a> {
        let heap = self.heap;
        let cell = move |value: &'a ValueOf<TextSpan>| CellOf {
            value: value.map_text(|span| heap.texts.get(span)),
            written,
        };
        heap.operands[self.next..][..count].iter().map(cell)
    }

    #[inline(always)]
    pub fn datum(&mut self) -> Datum<'a> {
        self.next += 1;
        self.heap.operands[self.next - 1].map_text(|span| self.heap.texts.get(span))
    }

    #[inline(always)]
    pub fn next(&mut self) -> Value {
        self.datum().to_value()
    }

    #[inline(always)]
    pub fn cells(&mut self, count: usize, written: Moment) -> Vec<Cell> {
        (0..count).map(|_| Cell { value: self.next(), written }).collect()
    }
}

#[derive(Clone, Copy)]
pub struct HeapRequest {
    pub moment: Moment,
    pub object: ObjectId,
    pub action: HeapAction,
}

#[derive(Clone, Copy)]
pub enum HeapAction {
    Snapshot(SnapshotHeader),
    Set(usize),
    Insert(usize),
    Remove(usize),
    Put,
    Delete,
    /// These three name entries by number.
    AddEntry {
        before: Option<u32>,
    },
    MoveEntry {
        entry: u32,
        before: Option<u32>,
    },
    RemoveEntry(u32),
    Clear,
    Unknown,
    /// Not an event: the object is dead.
    Forget,
    /// Not a change to any one object: there was a gap.
    ForgetAll,
}

impl HeapAction {
    /// How many operands are its own.
    pub fn operands(self) -> usize {
        match self {
            Self::Snapshot(whole) => whole.operands as usize,
            Self::Put | Self::AddEntry { .. } => 2,
            Self::Set(_) | Self::Insert(_) | Self::Delete => 1,
            Self::MoveEntry { .. } | Self::RemoveEntry(_) => 0,
            Self::Remove(_) | Self::Clear | Self::Unknown | Self::Forget | Self::ForgetAll => 0,
        }
    }
}

#[derive(Clone, Copy)]
pub struct SnapshotHeader {
    pub type_id: TypeId,
    pub has_entries: bool,
    pub revealed: bool,
    pub operands: u32,
}

/// The text of many values in one buffer.
#[derive(Default)]
pub struct Texts(String);

/// A chunk is sealed long before its text reaches 4 GiB.
#[derive(Clone, Copy, Debug)]
pub struct TextSpan {
    start: u32,
    end: u32,
}

impl Texts {
    #[inline(always)]
    pub fn keep(&mut self, value: Datum) -> ValueOf<TextSpan> {
        value.map_text(|text| {
            let start = self.0.len() as u32;
            self.0.push_str(text);
            TextSpan { start, end: self.0.len() as u32 }
        })
    }

    #[inline]
    pub fn get(&self, span: &TextSpan) -> &str {
        &self.0[span.start as usize..span.end as usize]
    }
}

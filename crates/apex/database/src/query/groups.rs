//! Groups of rows. A row that is not grouped is a group of one.

use wavestep_vm::Value;

pub struct Group {
    pub rows: Vec<Value>,
    /// A bit for each key that it is a subtotal over.
    pub totalled: u8,
}

/// A group, borrowed.
#[derive(Clone, Copy)]
pub struct GroupView<'g> {
    pub all: &'g [Value],
    totalled: u8,
}

impl Group {
    pub fn of(row: Value) -> Self {
        Self { rows: vec![row], totalled: 0 }
    }

    pub fn view(&self) -> GroupView<'_> {
        GroupView { all: &self.rows, totalled: self.totalled }
    }
}

impl<'g> GroupView<'g> {
    pub fn of(all: &'g [Value]) -> Self {
        Self { all, totalled: 0 }
    }

    pub fn is_total_over(self, key: usize) -> bool {
        has_bit(self.totalled, key)
    }
}

pub fn has_bit(bits: u8, index: usize) -> bool {
    index < u8::BITS as usize && bits >> index & 1 == 1
}

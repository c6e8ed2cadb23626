//! One object, and the edits that a recording makes to it. The writer and a reader apply the same edits.
//!
//! Entries are cells in pairs: a key, then its value. Removing one leaves a vacancy (an absent key), so
//! the rest keep their indices, and an edit can name an index instead of a key. A new entry's cells come last,
//! wherever it is in the map's [`Order`].

use rustc_hash::FxHashMap;
use wavestep_model::{Cell, CellOf, Moment, TypeId, Value};

use crate::cells::{Cells, PageSource};
use crate::error::{Result, require};
use crate::order::{Order, Renumbering, has_too_many_vacancies};

/// Up to this many cells, a key is found faster by looking at each.
const LONGEST_SCAN: usize = 16;

#[derive(Clone)]
pub enum Edit {
    Set(usize, Value),
    Insert(usize, Value),
    Remove(usize),
    AddEntry(Value, Value),
    /// Adds an entry before another. It and the next two name an entry by the cell that holds its key.
    InsertEntry(usize, Value, Value),
    /// Moves an entry before another, or else last.
    MoveEntry(usize, Option<usize>),
    RemoveEntry(usize),
    Clear,
    /// A key was removed that was not there.
    Nothing,
}

#[derive(Clone)]
pub struct Object {
    pub type_id: TypeId,
    vacancies: u32,
    cells: Cells,
    keys: Option<Box<KeyIndex>>,
    /// None while its entries are in the order of their cells.
    order: Option<Box<Order>>,
}

/// An object that has no pages, borrowed.
#[derive(Clone)]
pub struct Content<'a, C> {
    pub type_id: TypeId,
    pub vacancies: usize,
    pub cells: C,
    pub order: Option<&'a Order>,
}

pub trait BorrowedCells<'a>: ExactSizeIterator<Item = CellOf<&'a str>> + Clone {}

impl<'a, C: ExactSizeIterator<Item = CellOf<&'a str>> + Clone> BorrowedCells<'a> for C {}

/// Where each key is, for the cells looked at so far. A search extends it only as far as it must.
#[derive(Clone, Default)]
struct KeyIndex {
    indices: FxHashMap<Value, usize>,
    covered: usize,
    /// Whether a key is there twice, as one can be that changed after it was put in.
    has_twins: bool,
}

impl Object {
    pub fn new(type_id: TypeId, cells: Vec<Cell>) -> Self {
        Self { type_id, vacancies: 0, cells: Cells::new(cells), keys: None, order: None }
    }

    pub fn with_vacancies(type_id: TypeId, cells: Cells, vacancies: usize) -> Result<Self> {
        require(vacancies <= cells.len() / 2, "an object has more vacancies than entries")?;
        Ok(Self { type_id, vacancies: vacancies as u32, cells, keys: None, order: None })
    }

    pub fn order(&self) -> Option<&Order> {
        self.order.as_deref()
    }

    /// Lists its entries by number, in their order.
    pub fn set_order(&mut self, entries: impl IntoIterator<Item = usize>) -> Result<()> {
        self.order = Some(Box::new(Order::new(self.cells.len() / 2, entries)?));
        Ok(())
    }

    fn order_mut(&mut self) -> Result<&mut Order> {
        let order = match self.order.take() {
            Some(order) => order,
            None => Box::new(Order::new(self.cells.len() / 2, 0..self.cells.len() / 2)?),
        };
        Ok(self.order.insert(order))
    }

    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    /// For reading and storing pages. Changes go through [`Object::apply`].
    pub fn cells_mut(&mut self) -> &mut Cells {
        &mut self.cells
    }

    /// None if it is paged.
    pub fn content(&self) -> Option<Content<'_, impl BorrowedCells<'_>>> {
        let Cells::Few(cells) = &self.cells else { return None };
        let cells = cells.iter().map(|cell| CellOf { value: cell.value.datum(), written: cell.written });
        Some(Content { type_id: self.type_id, vacancies: self.vacancies(), cells, order: self.order() })
    }

    pub fn vacancies(&self) -> usize {
        self.vacancies as usize
    }

    pub fn entry_count(&self) -> usize {
        (self.cells.len() / 2).saturating_sub(self.vacancies())
    }

    /// The index of the cell that holds this key.
    pub fn find(&mut self, key: &Value, source: &dyn PageSource) -> Result<Option<usize>> {
        let is_key = |position: usize, cell: &Cell| position.is_multiple_of(2) && !cell.value.is_absent();
        if let (Cells::Few(cells), ..=LONGEST_SCAN) = (&self.cells, self.cells.len()) {
            return Ok((0..cells.len())
                .find(|&position| is_key(position, &cells[position]) && cells[position].value == *key));
        }
        let index = self.keys.get_or_insert_default();
        let mut found = index.indices.get(key).copied();
        if found.is_none() {
            self.cells.scan(index.covered, source, |position, cell| {
                index.covered = position + 1;
                if is_key(position, cell) {
                    index.has_twins |= index.indices.insert(cell.value.clone(), position).is_some();
                    found = (cell.value == *key).then_some(position);
                }
                found.is_none()
            })?;
        }
        Ok(found)
    }

    #[inline]
    pub fn apply(&mut self, edit: Edit, written: Moment, source: &dyn PageSource) -> Result<()> {
        let cell = |value| Cell { value, written };
        match edit {
            Edit::Set(index, value) => {
                self.cells.get_mut(index, source).map(|position| *position = cell(value))
            }
            Edit::Insert(index, value) => self.cells.insert(index, cell(value), source),
            Edit::Remove(index) => self.cells.remove(index, source),
            Edit::AddEntry(key, value) => self.add_entry([cell(key), cell(value)], None, source),
            Edit::InsertEntry(before, key, value) => {
                self.add_entry([cell(key), cell(value)], Some(before / 2), source)
            }
            Edit::MoveEntry(index, before) => {
                self.order_mut()?.place(index / 2, before.map(|index| index / 2))
            }
            Edit::RemoveEntry(index) => self.remove_entry(index, source),
            Edit::Clear => {
                *self = Self::new(self.type_id, Vec::new());
                Ok(())
            }
            Edit::Nothing => Ok(()),
        }
    }

    fn add_entry(&mut self, cells: [Cell; 2], before: Option<usize>, source: &dyn PageSource) -> Result<()> {
        let entry = self.cells.len() / 2;
        if before.is_some() || self.order.is_some() {
            self.order_mut()?.place(entry, before)?;
        }
        cells.into_iter().try_for_each(|cell| self.cells.insert(self.cells.len(), cell, source))
    }

    fn remove_entry(&mut self, index: usize, source: &dyn PageSource) -> Result<()> {
        let key = std::mem::replace(self.cells.get_mut(index, source)?, Cell::ABSENT);
        *self.cells.get_mut(index + 1, source)? = Cell::ABSENT;
        self.keys.take_if(|keys| keys.has_twins);
        if let Some(keys) = &mut self.keys {
            keys.indices.remove(&key.value);
        }
        if let Some(order) = &mut self.order {
            order.remove(index / 2)?;
        }
        self.vacancies = self.vacancies.saturating_add(1);
        if has_too_many_vacancies(self.vacancies(), self.entry_count()) {
            self.close_vacancies(source)?;
        }
        Ok(())
    }

    fn close_vacancies(&mut self, source: &dyn PageSource) -> Result<()> {
        let mut kept = Vec::new();
        let mut is_kept = Vec::new();
        self.cells.scan(0, source, |position, cell| {
            if position.is_multiple_of(2) {
                is_kept.push(!cell.value.is_absent());
            }
            if is_kept[position / 2] {
                kept.push(cell.clone());
            }
            true
        })?;
        let order = self.order.take();
        *self = Self::new(self.type_id, kept);
        if let Some(order) = order {
            let numbers = Renumbering::new(is_kept);
            self.set_order(order.entries().filter_map(|entry| Some(numbers.of(entry as u32)? as usize)))?;
        }
        Ok(())
    }
}

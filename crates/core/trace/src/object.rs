//! One object, and the edits that a recording makes to it. The writer and a reader apply the same edits.
//!
//! Entries are cells in pairs: a key, then its value. Removing one leaves a vacancy (an absent key), so
//! the rest keep their indices, and an edit can name an index instead of a key.

use rustc_hash::FxHashMap;
use wavestep_model::{Cell, CellOf, Moment, TypeId, Value};

use crate::cells::{Cells, PageSource};
use crate::error::{Result, require};

/// Vacancies are closed up once there are more of them than this, and than entries.
const FEWEST_VACANCIES_TO_CLOSE: usize = 16;
/// Up to this many cells, a key is found faster by looking at each.
const LONGEST_SCAN: usize = 16;

#[derive(Clone)]
pub enum Edit {
    Set(usize, Value),
    Insert(usize, Value),
    Remove(usize),
    AddEntry(Value, Value),
    /// Names the cell that holds the key.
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
}

/// An object that has no pages, borrowed.
#[derive(Clone)]
pub struct Content<C> {
    pub type_id: TypeId,
    pub vacancies: usize,
    pub cells: C,
}

pub trait BorrowedCells<'a>: ExactSizeIterator<Item = CellOf<&'a str>> + Clone {}

impl<'a, C: ExactSizeIterator<Item = CellOf<&'a str>> + Clone> BorrowedCells<'a> for C {}

/// Where each key is, for the cells looked at so far. A search extends it only as far as it must.
#[derive(Clone, Default)]
struct KeyIndex {
    indices: FxHashMap<Value, usize>,
    covered: usize,
}

impl Object {
    pub fn new(type_id: TypeId, cells: Vec<Cell>) -> Self {
        Self { type_id, vacancies: 0, cells: Cells::new(cells), keys: None }
    }

    pub fn with_vacancies(type_id: TypeId, cells: Cells, vacancies: usize) -> Result<Self> {
        require(vacancies <= cells.len() / 2, "an object has more vacancies than entries")?;
        Ok(Self { type_id, vacancies: vacancies as u32, cells, keys: None })
    }

    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    /// For reading and storing pages. Changes go through [`Object::apply`].
    pub fn cells_mut(&mut self) -> &mut Cells {
        &mut self.cells
    }

    /// None if it is paged.
    pub fn content(&self) -> Option<Content<impl BorrowedCells<'_>>> {
        let Cells::Few(cells) = &self.cells else { return None };
        let cells = cells.iter().map(|cell| CellOf { value: cell.value.datum(), written: cell.written });
        Some(Content { type_id: self.type_id, vacancies: self.vacancies(), cells })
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
                    index.indices.insert(cell.value.clone(), position);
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
            Edit::AddEntry(key, value) => {
                self.cells.insert(self.cells.len(), cell(key), source)?;
                self.cells.insert(self.cells.len(), cell(value), source)
            }
            Edit::RemoveEntry(index) => self.remove_entry(index, source),
            Edit::Clear => {
                *self = Self::new(self.type_id, Vec::new());
                Ok(())
            }
            Edit::Nothing => Ok(()),
        }
    }

    fn remove_entry(&mut self, index: usize, source: &dyn PageSource) -> Result<()> {
        let key = std::mem::replace(self.cells.get_mut(index, source)?, Cell::ABSENT);
        *self.cells.get_mut(index + 1, source)? = Cell::ABSENT;
        if let Some(keys) = &mut self.keys {
            keys.indices.remove(&key.value);
        }
        self.vacancies = self.vacancies.saturating_add(1);
        if self.vacancies() > self.entry_count().max(FEWEST_VACANCIES_TO_CLOSE) {
            let mut kept = Vec::new();
            let mut keeping = false;
            self.cells.scan(0, source, |position, cell| {
                if position.is_multiple_of(2) {
                    keeping = !cell.value.is_absent();
                }
                kept.extend(keeping.then(|| cell.clone()));
                true
            })?;
            *self = Self::new(self.type_id, kept);
        }
        Ok(())
    }
}

//! An object's cells. A long run of them is kept in pages, so that a reader loads only the pages it
//! looks at and a checkpoint writes only those that changed.
//! Invariant: no page is empty, and each starts where the one before it ends.

use std::collections::VecDeque;

use wavestep_model::Cell;

use crate::error::{Error, Result, require};

pub const PAGE_CELLS: usize = 1024;

/// Where pages that are not in memory come from.
pub trait PageSource {
    fn load(&self, address: u64) -> Result<Vec<Cell>>;
}

#[derive(Clone, Copy)]
pub struct StoredPage {
    pub address: u64,
    pub length: usize,
}

#[derive(Clone)]
pub enum Cells {
    Few(Vec<Cell>),
    Paged(Box<Pages>),
}

#[derive(Clone)]
pub struct Pages(VecDeque<Page>);

#[derive(Clone)]
struct Page {
    /// Counted from an origin that moves, so that work at either end of a queue touches one page.
    start: isize,
    length: usize,
    /// Its address in the file, unless it changed since.
    stored: Option<u64>,
    /// Empty until it is loaded.
    cells: VecDeque<Cell>,
}

const OUT_OF_RANGE: Error = Error::Invalid("a change names an index that its object does not have");

impl Cells {
    pub fn new(cells: Vec<Cell>) -> Self {
        if cells.len() <= PAGE_CELLS {
            return Self::Few(cells);
        }
        let mut rest = cells.into_iter();
        Self::paged(std::iter::from_fn(|| {
            let cells: VecDeque<Cell> = rest.by_ref().take(PAGE_CELLS).collect();
            (!cells.is_empty()).then_some((cells.len(), None, cells))
        }))
    }

    pub fn from_stored(pages: Vec<StoredPage>) -> Self {
        Self::paged(pages.into_iter().map(|page| (page.length, Some(page.address), VecDeque::new())))
    }

    fn paged(pages: impl Iterator<Item = (usize, Option<u64>, VecDeque<Cell>)>) -> Self {
        let mut end = 0;
        let pages = pages.map(|(length, stored, cells)| {
            end += length as isize;
            Page { start: end - length as isize, length, stored, cells }
        });
        Self::Paged(Box::new(Pages(pages.collect())))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Few(cells) => cells.len(),
            Self::Paged(pages) => pages.len(),
        }
    }

    #[inline(always)]
    pub fn get(&mut self, index: usize, source: &dyn PageSource) -> Result<Option<&Cell>> {
        match self {
            Self::Few(cells) => Ok(cells.get(index)),
            Self::Paged(pages) => {
                Ok(pages.holding(index, source)?.and_then(|(page, within)| page.cells.get(within)))
            }
        }
    }

    /// Calls `visit` on each cell from `start` on, until it returns false.
    pub fn scan(
        &mut self,
        start: usize,
        source: &dyn PageSource,
        mut visit: impl FnMut(usize, &Cell) -> bool,
    ) -> Result<()> {
        let mut index = start;
        while index < self.len() {
            let (front, back, within) = match self {
                Self::Few(cells) => (&cells[..], &[][..], index),
                Self::Paged(pages) => {
                    let (page, within) = pages.locate(index, source)?;
                    let (front, back) = pages.0[page].cells.as_slices();
                    (front, back, within)
                }
            };
            for cell in front.iter().chain(back).skip(within) {
                if !visit(index, cell) {
                    return Ok(());
                }
                index += 1;
            }
        }
        Ok(())
    }

    /// A cell that is about to be changed.
    #[inline(always)]
    pub fn get_mut(&mut self, index: usize, source: &dyn PageSource) -> Result<&mut Cell> {
        match self {
            Self::Few(cells) => cells.get_mut(index).ok_or(OUT_OF_RANGE),
            Self::Paged(pages) => {
                let Some((page, within)) = pages.holding(index, source)? else { return Err(OUT_OF_RANGE) };
                page.stored = None;
                Ok(&mut page.cells[within])
            }
        }
    }

    pub fn insert(&mut self, index: usize, cell: Cell, source: &dyn PageSource) -> Result<()> {
        match self {
            _ if index > self.len() => return Err(OUT_OF_RANGE),
            Self::Few(cells) => {
                cells.insert(index, cell);
                if cells.len() > PAGE_CELLS {
                    *self = Self::new(std::mem::take(cells));
                }
            }
            Self::Paged(pages) => pages.insert(index, cell, source)?,
        }
        Ok(())
    }

    pub fn remove(&mut self, index: usize, source: &dyn PageSource) -> Result<()> {
        match self {
            _ if index >= self.len() => return Err(OUT_OF_RANGE),
            Self::Few(cells) => drop(cells.remove(index)),
            Self::Paged(pages) if pages.len() == 1 => *self = Self::Few(Vec::new()),
            Self::Paged(pages) => pages.remove(index, source)?,
        }
        Ok(())
    }

    /// How many items a checkpoint would write now, and how many of those in the chunk itself.
    pub fn checkpoint_size(&self) -> (usize, usize) {
        match self {
            Self::Few(cells) => (cells.len() + 1, cells.len() + 1),
            Self::Paged(pages) => {
                let changed = pages.0.iter().filter(|page| page.stored.is_none());
                (changed.map(|page| page.length).sum::<usize>() + pages.0.len(), pages.0.len() + 1)
            }
        }
    }

    /// The pages that the file has.
    pub fn stored(&self) -> impl Iterator<Item = StoredPage> {
        let pages = if let Self::Paged(pages) = self { Some(&pages.0) } else { None };
        let stored = |page: &Page| Some(StoredPage { address: page.stored?, length: page.length });
        pages.into_iter().flatten().filter_map(stored)
    }

    /// Frees the pages that the file has. They are loaded again when they are looked at.
    pub fn unload_stored(&mut self) {
        if let Self::Paged(pages) = self {
            let stored = pages.0.iter_mut().filter(|page| page.stored.is_some());
            stored.for_each(|page| page.cells = VecDeque::new());
        }
    }

    /// Hands each changed page to `store`, which returns its address.
    pub fn store_pages(&mut self, mut store: impl FnMut(&VecDeque<Cell>) -> Result<u64>) -> Result<()> {
        if let Self::Paged(pages) = self {
            for page in pages.0.iter_mut().filter(|page| page.stored.is_none()) {
                page.stored = Some(store(&page.cells)?);
            }
        }
        Ok(())
    }
}

impl Page {
    #[cold]
    fn load(&mut self, source: &dyn PageSource) -> Result<()> {
        self.cells = self.stored.map_or(Ok(Vec::new()), |address| source.load(address))?.into();
        require(self.cells.len() == self.length, "a page has a wrong length")
    }
}

impl Pages {
    #[inline(always)]
    fn len(&self) -> usize {
        let last = &self.0[self.0.len() - 1];
        (last.start - self.0[0].start) as usize + last.length
    }

    /// The page that holds an index, loaded, and the offset in it.
    #[inline(always)]
    fn holding(&mut self, index: usize, source: &dyn PageSource) -> Result<Option<(&mut Page, usize)>> {
        let guess = index / PAGE_CELLS;
        let origin = self.0[0].start;
        // Right wherever the pages are full, as an array's are.
        let guessed = self.0.get(guess).and_then(|page| {
            let within = index.wrapping_sub((page.start - origin) as usize);
            (within < page.cells.len()).then_some(within)
        });
        let (position, within) = match guessed {
            Some(within) => (guess, within),
            None if index >= self.len() => return Ok(None),
            None => self.locate(index, source)?,
        };
        Ok(Some((&mut self.0[position], within)))
    }

    /// The page that holds an index, or the last if the index is the length; loaded; and the offset in it.
    fn locate(&mut self, index: usize, source: &dyn PageSource) -> Result<(usize, usize)> {
        let wanted = self.0[0].start + index as isize;
        let position = match self.0.len() - 1 {
            // A list grows at its end.
            last if self.0[last].start <= wanted => last,
            _ => self.0.partition_point(|page| page.start <= wanted) - 1,
        };
        let page = &mut self.0[position];
        if page.cells.is_empty() {
            page.load(source)?;
        }
        Ok((position, (wanted - page.start) as usize))
    }

    fn insert(&mut self, index: usize, cell: Cell, source: &dyn PageSource) -> Result<()> {
        let (position, within) = self.locate(index, source)?;
        let page = &mut self.0[position];
        if within == PAGE_CELLS {
            let start = page.start + PAGE_CELLS as isize;
            self.0.push_back(Page { start, length: 1, stored: None, cells: [cell].into() });
            return Ok(());
        }
        page.cells.insert(within, cell);
        self.resize(position, 1);
        let page = &mut self.0[position];
        if page.length > PAGE_CELLS {
            page.length /= 2;
            let start = page.start + page.length as isize;
            let cells = page.cells.split_off(page.length);
            page.cells.shrink_to_fit();
            self.0.insert(position + 1, Page { start, length: cells.len(), stored: None, cells });
        }
        Ok(())
    }

    fn remove(&mut self, index: usize, source: &dyn PageSource) -> Result<()> {
        let (position, within) = self.locate(index, source)?;
        self.0[position].cells.remove(within);
        self.resize(position, -1);
        if self.0[position].length == 0 {
            self.0.remove(position);
        }
        Ok(())
    }

    /// Notes that a page grew or shrank, and moves the starts on whichever side has fewer.
    fn resize(&mut self, index: usize, growth: isize) {
        let page = &mut self.0[index];
        page.length = page.cells.len();
        page.stored = None;
        if index < self.0.len() / 2 {
            self.0.range_mut(..=index).for_each(|page| page.start -= growth);
        } else {
            self.0.range_mut(index + 1..).for_each(|page| page.start += growth);
        }
    }
}

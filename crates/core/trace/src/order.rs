//! The order of a map's entries, where that is not the order of their cells. It is a linked list of entry numbers,
//! so an entry can go anywhere while every cell keeps its index.

use crate::error::{Result, require};

/// Vacancies are closed up once there are more of them than this, and than entries.
const FEWEST_VACANCIES_TO_CLOSE: usize = 16;

pub fn has_too_many_vacancies(vacancies: usize, entries: usize) -> bool {
    vacancies > entries.max(FEWEST_VACANCIES_TO_CLOSE)
}

/// A ring of links. Link 0 stands for both ends, and link N + 1 for entry N. One that is out of the ring leads to itself.
#[derive(Clone)]
pub struct Order {
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

impl Order {
    /// Of `count` entries, those that are listed are in the ring.
    pub fn new(count: usize, listed: impl IntoIterator<Item = usize>) -> Result<Self> {
        let links = (0..=count as u32).map(|link| Link { previous: link, next: link }).collect();
        let mut order = Self { links };
        for entry in listed {
            order.place(entry, None)?;
        }
        Ok(order)
    }

    pub fn entries(&self) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.after(None), |&entry| self.after(Some(entry)))
    }

    /// The entry after this one, or else the first.
    pub fn after(&self, entry: Option<usize>) -> Option<usize> {
        let link = entry.map_or(0, |entry| entry + 1);
        (self.links[link].next as usize).checked_sub(1)
    }

    /// Puts an entry before another, or else last. It may be the next number that has not been used.
    pub fn place(&mut self, entry: usize, before: Option<usize>) -> Result<()> {
        let link = entry.saturating_add(1);
        if link == self.links.len() {
            self.links.push(Link { previous: link as u32, next: link as u32 });
        }
        self.remove(entry)?;
        let next = before.map_or(0, |before| before.saturating_add(1));
        let is_in_ring = next == 0 || self.links.get(next).is_some_and(|own| own.next as usize != next);
        require(is_in_ring, "an entry is placed before one that its object does not have")?;
        let previous = std::mem::replace(&mut self.links[next].previous, link as u32);
        self.links[previous as usize].next = link as u32;
        self.links[link] = Link { previous, next: next as u32 };
        Ok(())
    }

    pub fn remove(&mut self, entry: usize) -> Result<()> {
        let link = entry.saturating_add(1);
        require(link < self.links.len(), "a change names an entry that its object does not have")?;
        let alone = Link { previous: link as u32, next: link as u32 };
        let Link { previous, next } = std::mem::replace(&mut self.links[link], alone);
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
        Ok(())
    }
}

/// For a target that names a map's entries by number: it follows the numbers that the recording gives them.
#[derive(Default)]
pub struct EntryNumbers {
    used: u32,
    vacant: Vec<u32>,
}

/// Gives an entry's new number, after the vacancies have been closed up.
pub struct Renumbering(Vec<u32>);

impl EntryNumbers {
    /// The number of the next entry that a snapshot gives, or that is added.
    pub fn add(&mut self) -> u32 {
        self.used += 1;
        self.used - 1
    }

    pub fn entry_count(&self) -> usize {
        self.used as usize - self.vacant.len()
    }

    #[must_use]
    pub fn remove(&mut self, entry: u32) -> Option<Renumbering> {
        self.vacant.push(entry);
        if !has_too_many_vacancies(self.vacant.len(), self.entry_count()) {
            return None;
        }
        let mut is_kept = vec![true; self.used as usize];
        self.used = self.entry_count() as u32;
        self.vacant.drain(..).for_each(|entry| is_kept[entry as usize] = false);
        Some(Renumbering::new(is_kept))
    }
}

impl Renumbering {
    pub(crate) fn new(is_kept: impl IntoIterator<Item = bool>) -> Self {
        let mut kept = 0;
        let number = |is_kept| {
            kept += u32::from(is_kept);
            if is_kept { kept - 1 } else { u32::MAX }
        };
        Self(is_kept.into_iter().map(number).collect())
    }

    /// None for a vacancy.
    pub fn of(&self, entry: u32) -> Option<u32> {
        self.0.get(entry as usize).copied().filter(|&number| number != u32::MAX)
    }
}

//! Keeps parsed queries and formulas by their text, since a program runs the same few many times.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A program that builds queries at run time may never repeat one, so the cache starts again past this much text.
const MOST_TEXT: usize = 1 << 20;

/// It is meant for a `thread_local!`.
pub struct ParseCache<T> {
    trees: RefCell<FxHashMap<Box<str>, Rc<T>>>,
    text_length: Cell<usize>,
}

impl<T> Default for ParseCache<T> {
    fn default() -> Self {
        Self { trees: RefCell::default(), text_length: Cell::new(0) }
    }
}

impl<T> ParseCache<T> {
    /// Calls `parse` unless the text has been parsed before. A failure is not kept.
    pub fn get<E>(&self, text: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Rc<T>, E> {
        if let Some(tree) = self.trees.borrow().get(text) {
            return Ok(tree.clone());
        }
        let tree = Rc::new(parse(text)?);
        let mut trees = self.trees.borrow_mut();
        if self.text_length.get() > MOST_TEXT {
            trees.clear();
            self.text_length.set(0);
        }
        self.text_length.update(|length| length + text.len());
        trees.insert(text.into(), tree.clone());
        Ok(tree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_parsed_once_until_the_cache_is_full() {
        let cache = ParseCache::default();
        let parses = Cell::new(0);
        let get = |text: &str| {
            let parse = |text: &str| {
                parses.update(|count| count + 1);
                Ok::<_, ()>(text.len())
            };
            *cache.get(text, parse).unwrap()
        };
        assert_eq!([get("a"), get("bb"), get("a"), parses.get()], [1, 2, 1, 2]);
        get(&"c".repeat(MOST_TEXT));
        assert_eq!([get("ddd"), get("a"), parses.get()], [3, 1, 5]);
    }
}

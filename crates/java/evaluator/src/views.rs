//! Works out what a recorded view holds, from the collection that it is of.

use wavestep_expressions::{Evaluator, Fault, Found, Reader, ThreadDepth, ViewContent};
use wavestep_java_common::layouts::View;
use wavestep_model::{Cell, ObjectId, Shape, Value};
use wavestep_trace::Result;

use crate::abrupt::Completion;
use crate::interpreter::{Budget, Holds, Interpreter, decide};
use crate::semantics::Memo;
use crate::value::Identity;

/// A `BitSet` with more members is unknown.
const MOST_BITS: usize = 1 << 22;

type Entry = (Cell, Cell);

pub fn content(view: ObjectId, memo: &Memo, reader: &mut Reader) -> Result<ViewContent> {
    let Some(mut stored) = reader.stored(view)? else { return Ok(ViewContent::Unknown) };
    let type_id = stored.type_id();
    let cells = stored.cells(0, usize::MAX)?;
    let Some(kind) = View::of(&reader.replay.catalog()[type_id]) else { return Ok(ViewContent::Fields) };
    if kind == View::Bits {
        return Ok(set_bits(&cells));
    }
    let own: Vec<Value> = cells.into_iter().map(|cell| cell.value).collect();
    let Some((first, rest)) = own.split_first() else { return Ok(ViewContent::Unknown) };
    let whole = match reader.plain(first.clone())? {
        Value::Object(whole) => whole,
        Value::Unknown => return Ok(ViewContent::Unknown),
        _ => return Ok(ViewContent::Fields),
    };
    let Some(mut collection) = reader.content(whole)? else { return Ok(ViewContent::Unknown) };
    let is_of_list = matches!(kind, View::ReversedList | View::Sublist);
    let fits = if is_of_list { collection.shape() == Shape::List } else { collection.shape().has_entries() };
    if !fits {
        return Ok(ViewContent::Fields);
    }
    Ok(match (kind, rest) {
        (View::Keys | View::Entries, [] | [Value::Bool(false)]) => ViewContent::Entries(whole),
        (View::Keys | View::Entries | View::ReversedSet | View::ReversedMap, _) => {
            table(collection.entries(0, usize::MAX)?, true)
        }
        (View::Values, _) => {
            let values = collection.entries(0, usize::MAX)?.into_iter().map(|(_, value)| value);
            let is_reversed = rest == [Value::Bool(true)];
            ViewContent::Cells(if is_reversed { values.rev().collect() } else { values.collect() })
        }
        (View::ReversedList, _) => {
            ViewContent::Cells(collection.cells(0, usize::MAX)?.into_iter().rev().collect())
        }
        (View::Sublist, &[Value::Int(offset @ 0..), Value::Int(size @ 0..)]) => {
            let elements = collection.cells(offset as usize, size as usize)?;
            if elements.len() == size as usize { ViewContent::Cells(elements) } else { ViewContent::Unknown }
        }
        (View::Submap, [low, low_inclusive, high, high_inclusive, Value::Bool(is_descending), order]) => {
            let mut entries = collection.entries(0, usize::MAX)?;
            let mut search = Search { entries: &entries, order, memo, reader };
            let start = match *low_inclusive {
                Value::Bool(is_inclusive) => search.count_below(low, !is_inclusive)?,
                _ => Some(0),
            };
            let end = match *high_inclusive {
                Value::Bool(is_inclusive) => search.count_below(high, is_inclusive)?,
                _ => Some(entries.len()),
            };
            let Some((start, end)) = start.zip(end) else { return Ok(ViewContent::Fields) };
            entries.truncate(end);
            entries.drain(..start.min(end));
            table(entries, *is_descending)
        }
        _ => ViewContent::Unknown,
    })
}

fn table(mut entries: Vec<Entry>, is_reversed: bool) -> ViewContent {
    if is_reversed {
        entries.reverse();
    }
    ViewContent::Cells(entries.into_iter().flat_map(|(key, value)| [key, value]).collect())
}

fn set_bits(words: &[Cell]) -> ViewContent {
    let mut cells = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let Value::Long(mut rest) = word.value else { return ViewContent::Unknown };
        if cells.len() > 2 * MOST_BITS {
            return ViewContent::Unknown;
        }
        while rest != 0 {
            let bit = Value::Int((64 * index) as i32 + rest.trailing_zeros() as i32);
            cells.extend([bit, Value::Null].map(|value| Cell { value, written: word.written }));
            rest &= rest.wrapping_sub(1);
        }
    }
    ViewContent::Cells(cells)
}

/// Finds where a bound falls among the entries of a sorted map.
struct Search<'a, 'r> {
    entries: &'a [Entry],
    /// The comparator, which is null for the natural order.
    order: &'a Value,
    memo: &'a Memo,
    reader: &'a mut Reader<'r>,
}

impl Search<'_, '_> {
    /// How many keys are below the bound. None if they cannot be compared with it.
    fn count_below(&mut self, bound: &Value, counts_equal: bool) -> Result<Option<usize>> {
        if let Some(index) = self.entries.iter().position(|(key, _)| key.value == *bound) {
            return Ok(Some(index + usize::from(counts_equal)));
        }
        let import = |jvm: &mut Interpreter, value: &Value| -> Completion {
            jvm.import(value.clone(), Holds::Reference, Identity::Unsure)
        };
        let mut past = None;
        let nowhere = ThreadDepth { depth: 0, ..ThreadDepth::innermost(self.reader.replay) };
        let mut evaluator = Evaluator::new(self.reader.replay, &mut past, nowhere, self.reader.reads, None);
        let found = decide(&mut evaluator, self.memo, Budget::Description, |jvm| {
            let order = import(jvm, self.order)?;
            let bound = import(jvm, bound)?;
            let mut range = 0..self.entries.len();
            while !range.is_empty() {
                let middle = range.start.midpoint(range.end);
                let key = import(jvm, &self.entries[middle].0.value)?;
                let sign = jvm.compare_purely(&order, &key, &bound)?;
                if sign < 0 || (sign == 0 && counts_equal) {
                    range.start = middle + 1;
                } else {
                    range.end = middle;
                }
            }
            Ok(Found::from(Value::Long(range.start as i64)))
        });
        Ok(match Fault::tolerate(found)? {
            Some(Found { value: Value::Long(count), .. }) => Some(count as usize),
            _ => None,
        })
    }
}

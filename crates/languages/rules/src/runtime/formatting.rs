//! Values as text. Any depth of nesting is written without recursion, and a cycle as `[...]` or `{...}`.

use rustc_hash::FxHashSet;
use wavestep_model::FloatFormat;
use wavestep_model::text::{push_float, push_quoted};
use wavestep_vm::{Fault, Heap, ListRef, MapRef, Value, View};

use crate::types::Type;

/// How much of a string an error quotes.
const LONGEST_QUOTE: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Container {
    List(ListRef),
    Map(MapRef),
}

/// A list or a map that is being written.
struct Open<'a> {
    container: Container,
    /// Each item, with its key if it has one.
    rest: Box<dyn Iterator<Item = (Option<Value>, Value)> + 'a>,
    started: bool,
}

/// As `str` and `+` write it: a string is itself.
pub fn push_plain(out: &mut String, value: Value, heap: &Heap) -> Result<(), Fault> {
    let Some(text) = value.as_text() else { return push_written(out, value, heap) };
    Fault::unless_text_fits(out.len() + heap.text(&text).len())?;
    out.push_str(heap.text(&text));
    Ok(())
}

/// As `print` writes it, and as it would be written in a program.
pub fn push_written(out: &mut String, value: Value, heap: &Heap) -> Result<(), Fault> {
    let mut open = Vec::new();
    let mut inside = FxHashSet::default();
    let mut next = Some(value);
    loop {
        match next.take().map(|value| (value, value.view())) {
            Some((_, View::List(list))) if inside.insert(Container::List(list)) => {
                out.push('[');
                let rest = Box::new(heap[list].iter().map(|&item| (None, item)));
                open.push(Open { container: Container::List(list), rest, started: false });
            }
            Some((_, View::Map(map))) if inside.insert(Container::Map(map)) => {
                out.push('{');
                let rest = Box::new(heap[map].entries().map(|(key, value)| (Some(key), value)));
                open.push(Open { container: Container::Map(map), rest, started: false });
            }
            Some((value, _)) => push_flat(out, value, heap),
            None => {}
        }
        Fault::unless_text_fits(out.len())?;
        let Some(Open { container, rest, started }) = open.last_mut() else { return Ok(()) };
        if let Some((key, value)) = rest.next() {
            out.push_str(if std::mem::replace(started, true) { ", " } else { "" });
            if let Some(key) = key {
                push_flat(out, key, heap);
                out.push_str(": ");
            }
            next = Some(value);
        } else {
            out.push(if matches!(container, Container::List(_)) { ']' } else { '}' });
            inside.remove(container);
            open.pop();
        }
    }
}

/// Leaves out what a list or a map holds.
fn push_flat(out: &mut String, value: Value, heap: &Heap) {
    match value.view() {
        View::Absent => {}
        View::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
        View::Number(number) => push_float(out, number, FloatFormat::Plain),
        View::Text(text) => push_quoted(out, heap.text(&text)),
        View::List(_) => out.push_str("[...]"),
        View::Map(_) => out.push_str("{...}"),
    }
}

/// Short enough for a message.
pub fn brief(value: Value, heap: &Heap) -> String {
    let mut out = String::new();
    match heap.text_of(&value) {
        Some(text) if text.len() > LONGEST_QUOTE => {
            push_quoted(&mut out, &text[..text.floor_char_boundary(LONGEST_QUOTE)]);
            out.push_str("...");
        }
        _ => push_flat(&mut out, value, heap),
    }
    out
}

/// As in a sentence: `the number 3.0`, `a list`.
pub fn describe(value: Value, heap: &Heap) -> String {
    match Type::of(value.kind()) {
        found @ (Type::List | Type::Map) => found.phrase(),
        found => format!("the {} {}", found.name(), brief(value, heap)),
    }
}

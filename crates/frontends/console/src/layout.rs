//! Fits text to a terminal's columns, where a Chinese character takes two.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// How wide a drawing is when standard output is not a terminal.
const PIPED_COLUMNS: usize = 120;

/// The width to draw in: `COLUMNS`, else the terminal's.
pub fn columns() -> usize {
    let of_terminal = || terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
    let set = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse::<u16>().ok());
    set.or_else(of_terminal).map_or(PIPED_COLUMNS, usize::from)
}

pub fn width(text: &str) -> usize {
    text.width()
}

fn within(characters: impl Iterator<Item = char>, room: usize) -> impl Iterator<Item = char> {
    characters.scan(0, move |used, c| {
        *used += c.width().unwrap_or(0);
        (*used <= room).then_some(c)
    })
}

/// The text, or its start and `…`.
pub fn cut(text: &str, room: usize) -> String {
    match room {
        _ if width(text) <= room => text.into(),
        0 => String::new(),
        _ => within(text.chars(), room - 1).chain(['…']).collect(),
    }
}

/// The text, or `…` and its end.
pub fn cut_start(text: &str, room: usize) -> String {
    if width(text) <= room {
        return text.into();
    }
    let end: Vec<char> = within(text.chars().rev(), room.saturating_sub(1)).collect();
    std::iter::once('…').chain(end.into_iter().rev()).collect()
}

pub fn pad(text: &str, room: usize) -> String {
    format!("{text}{}", " ".repeat(room.saturating_sub(width(text))))
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

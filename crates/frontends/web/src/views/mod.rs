//! What the page shows, as data. The server and the export both use these; `page/types.d.ts` mirrors them.

pub mod causes;
pub mod changes;
pub mod compare;
pub mod console_lines;
pub mod cursor;
pub mod hits;
pub mod lanes;
pub mod objects;
pub mod output;
pub mod picture;
pub mod run;
pub mod segment;
pub mod signals;
pub mod threads;
pub mod touches;
pub mod transitions;
mod waits;

/// About how many bytes of an object's content are shown beside its name.
pub const ROOM: usize = 120;
/// A change shows only in what is formatted, so this is the room where changes are looked for.
pub const WIDE_ROOM: usize = 1000;

/// At most this many characters, and a mark if there were more.
pub fn shortened(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.truncate(end);
        text.push('…');
    }
    text
}

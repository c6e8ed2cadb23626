//! Names that a VCD reader can hold: ASCII, with no space, and all distinct.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::PathSegment;

/// A variable's place in the tree of scopes.
pub struct VcdName {
    pub scopes: Vec<String>,
    pub own: String,
}

#[derive(Default)]
pub struct Namer {
    /// The safe form of each name, by the safe path of its scope.
    given: FxHashMap<(String, String), String>,
    taken: FxHashSet<(String, String)>,
}

impl Namer {
    pub fn name(&mut self, path: &[PathSegment]) -> VcdName {
        let mut scopes: Vec<String> = Vec::new();
        for parts in path.chunk_by(|_, next| matches!(next, PathSegment::Subscript(_))) {
            let scope = scopes.join(".");
            let original = format!("{parts:?}");
            let safe = self.given.entry((scope.clone(), original)).or_insert_with(|| {
                let mut attempts = (1..).map(|attempt| format_name(parts, attempt));
                attempts.find(|safe| self.taken.insert((scope.clone(), safe.clone()))).unwrap_or_default()
            });
            scopes.push(safe.clone());
        }
        let own = scopes.pop().unwrap_or_default();
        VcdName { scopes, own }
    }
}

/// A name with its subscripts. From the second attempt on, the last of them ends in that number.
fn format_name(parts: &[PathSegment], attempt: u32) -> String {
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        let (PathSegment::Name(text) | PathSegment::Subscript(text)) = part;
        let is_subscript = matches!(part, PathSegment::Subscript(_));
        // A word that starts with `$` is a keyword.
        out.push_str(if is_subscript {
            "["
        } else if text.is_empty() || text.starts_with('$') {
            "_"
        } else {
            ""
        });
        for c in text.chars().take(100) {
            match c {
                _ if c.is_ascii_alphanumeric() || "_$#<>\"()@-".contains(c) => out.push(c),
                _ if c.is_ascii() => out.push('_'),
                _ => _ = write!(out, "u{:04x}", u32::from(c)),
            }
        }
        if attempt > 1 && index + 1 == parts.len() {
            let _ = write!(out, "_{attempt}");
        }
        out.push_str(if is_subscript { "]" } else { "" });
    }
    out
}

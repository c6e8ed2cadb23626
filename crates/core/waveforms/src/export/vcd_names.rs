//! Names that a VCD reader can hold: ASCII, with no space, and all distinct.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Part;

/// A variable's place in the tree of scopes.
pub struct VcdName {
    pub scopes: Vec<String>,
    pub own: String,
}

#[derive(Default)]
pub struct Namer {
    /// The safe spelling of each name, by the safe path of its scope.
    given: FxHashMap<(String, String), String>,
    taken: FxHashSet<(String, String)>,
}

impl Namer {
    pub fn name(&mut self, path: &[Part]) -> VcdName {
        let mut scopes: Vec<String> = Vec::new();
        for parts in path.chunk_by(|_, next| matches!(next, Part::Subscript(_))) {
            let (scope, original) = (scopes.join("."), format!("{parts:?}"));
            let safe = self.given.entry((scope.clone(), original)).or_insert_with(|| {
                let mut attempts = (1..).map(|attempt| spell(parts, attempt));
                attempts.find(|safe| self.taken.insert((scope.clone(), safe.clone()))).unwrap_or_default()
            });
            scopes.push(safe.clone());
        }
        let own = scopes.pop().unwrap_or_default();
        VcdName { scopes, own }
    }
}

/// A name with its subscripts. From the second attempt on, the last of them ends in that number.
fn spell(parts: &[Part], attempt: u32) -> String {
    let mut out = String::new();
    for (place, part) in parts.iter().enumerate() {
        let (Part::Name(text) | Part::Subscript(text)) = part;
        let is_subscript = matches!(part, Part::Subscript(_));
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
        if attempt > 1 && place + 1 == parts.len() {
            let _ = write!(out, "_{attempt}");
        }
        out.push_str(if is_subscript { "]" } else { "" });
    }
    out
}

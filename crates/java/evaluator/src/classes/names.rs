//! Which class or static member a bare name means, in the code of a given class.

use std::sync::PoisonError;

use wavestep_model::{ArcStr, VariableId};

use super::Classes;

/// A class and those that it is nested in, innermost first.
pub fn enclosing(class: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(class), |class| class.rsplit_once('$').map(|(outer, _)| outer))
}

/// The name that a class was declared with. That of an anonymous class is empty.
pub fn simple_name(class: &str) -> &str {
    let last = class.rsplit(['.', '$']).next().unwrap_or(class);
    last.trim_start_matches(|c: char| c.is_ascii_digit())
}

impl Classes {
    /// Whether some class anywhere may be meant by this name.
    pub fn is_class_name(&self, name: &str) -> bool {
        let is_imported = |source: &wavestep_model::Source| source.text().contains(&format!(".{name};"));
        self.by_simple_name.contains_key(name)
            || (name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase)
                && self.catalog.sources().iter().any(is_imported))
    }

    /// The class that a name such as `Pet`, `Map.Entry` or `java.util.List` means in the code of a class.
    pub fn resolve(&self, written: &str, within: &str) -> Option<ArcStr> {
        let mut words = written.split('.');
        let Some(mut class) = self.resolve_simple(words.next()?, within) else {
            return self.qualified(written);
        };
        for word in words {
            class = self.member_class(&class, word)?;
        }
        Some(class)
    }

    /// As [`Classes::resolve`], for a search that asks at each step.
    pub fn resolve_remembered(&self, written: &ArcStr, within: &str) -> Option<ArcStr> {
        let mut known = self.resolved.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry((written.clone(), self.shared_name(within)))
            .or_insert_with(|| self.resolve(written, within))
            .clone()
    }

    fn named(&self, name: &str) -> &[ArcStr] {
        self.by_simple_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether some class of one name has a class of another in it.
    pub fn has_nested(&self, outer: &str, name: &str) -> bool {
        self.named(outer).iter().any(|class| self.member_class(class, name).is_some())
    }

    /// False only if every class of this name is the program's, and none has such a static.
    pub fn may_have_static(&self, class: &str, name: &str) -> bool {
        let is_followed =
            |class: &ArcStr| self.declarations(class).is_some() || !self.functions(class).is_empty();
        let may_have_it = |class: &ArcStr| {
            self.facts.is_live || !is_followed(class) || self.static_owner(class, name).is_some()
        };
        self.named(class).is_empty() || self.named(class).iter().any(may_have_it)
    }

    /// The known class with this whole name, in which a dot may stand for a `$`.
    pub fn qualified(&self, written: &str) -> Option<ArcStr> {
        let mut name = written.to_string();
        while !self.is_known(&name) {
            let dot = name.rfind('.')?;
            name.replace_range(dot..=dot, "$");
        }
        Some(name.into())
    }

    /// A class that is declared in another, or that the other inherits.
    pub fn member_class(&self, outer: &str, name: &str) -> Option<ArcStr> {
        let nested = self.supertypes(outer).0.into_iter().map(|above| format!("{above}${name}"));
        nested.into_iter().find(|class| self.is_known(class)).map(ArcStr::from)
    }

    fn resolve_simple(&self, name: &str, within: &str) -> Option<ArcStr> {
        let namesakes = self.named(name);
        for outer in enclosing(within) {
            // A local class is called as in `Main$1Pet`.
            let is_inside =
                |class: &&ArcStr| class.rsplit_once('$').is_some_and(|(around, _)| around == outer);
            match namesakes.iter().filter(is_inside).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Some(only.clone()),
                _ => return None,
            }
            if let Some(inherited) = self.member_class(outer, name) {
                return Some(inherited);
            }
        }
        let imports = self.outline(within).map_or(&[][..], |outline| &outline.imports);
        if let Some(import) = imports.iter().find(|import| import.rsplit('.').next() == Some(name)) {
            return Some(self.qualified(import).unwrap_or_else(|| import.into()));
        }
        let package = &within[..within.rfind('.').map_or(0, |dot| dot + 1)];
        let on_demand = imports.iter().filter_map(|import| import.strip_suffix('*'));
        let mut prefixes = [package].into_iter().chain(on_demand).chain(["java.lang."]);
        if let Some(class) = prefixes.find_map(|prefix| self.qualified(&format!("{prefix}{name}"))) {
            return Some(class);
        }
        // A condition is tested in every class, and not all of them import what it names.
        let own: Vec<&ArcStr> = namesakes.iter().filter(|class| !self.is_library(class)).collect();
        match (&own[..], namesakes) {
            (&[only], _) | ([], [only]) => Some(only.clone()),
            _ => None,
        }
    }

    /// The classes from which the code of a class may have imported a static member of this name.
    pub fn static_imports(&self, within: &str, member: &str) -> Vec<ArcStr> {
        // Looking for the words is much quicker than reading the file's outline.
        if !self.source(within).is_some_and(|source| self.catalog[source].text().contains("import static")) {
            return Vec::new();
        }
        let imports = self.outline(within).map_or(&[][..], |outline| &outline.static_imports);
        let mut classes = Vec::new();
        for wanted in [member, "*"] {
            let fitting = imports.iter().filter_map(|import| import.strip_suffix(wanted)?.strip_suffix('.'));
            classes.extend(fitting.map(|class| self.qualified(class).unwrap_or_else(|| class.into())));
        }
        classes
    }

    /// The class that declares the static field that a bare name means in the code of a class.
    pub fn visible_static_owner(&self, name: &str, within: &str) -> Option<ArcStr> {
        if let Some(owner) = enclosing(within).find_map(|class| self.static_owner(class, name)) {
            return Some(owner.into());
        }
        let imported = self.static_imports(within, name);
        imported.iter().find_map(|class| self.static_owner(class, name)).map(ArcStr::from)
    }

    pub fn visible_static(&self, name: &str, within: &str) -> Option<VariableId> {
        self.static_variable(&self.visible_static_owner(name, within)?, name)
    }
}

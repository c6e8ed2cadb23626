//! Cuts the library down to what a program could reach, since parsing all of it is most of a short run.
//!
//! It goes by words alone, so it keeps too much and never too little: a file is kept if kept text names one of
//! its types, and a method if kept text has its name. A name that only Rust code uses must be in the tables here.

mod pieces;

use rustc_hash::FxHashSet;
use wavestep_apex_compiler::known;

use self::pieces::{Line, Piece, joined, split, words};

/// Besides the [`known`] classes, the compiler or a native may ask for these in any program.
const ALWAYS: &str = "get iterator hasNext next ListIterator Address Location";

/// Words of a program, and the methods of `Internal` that the compiler then calls. Its others are always kept.
const HOOKS: [(&str, &str); 10] = [
    ("select", "ask"),
    ("find", "find"),
    ("insert update upsert delete undelete", "change level"),
    ("merge", "mergeinto level"),
    ("future", "later"),
    ("testsetup", "startafresh resumesetup"),
    ("runas", "beginrunas enteruser leaveuser"),
    ("page", "page"),
    ("jobs eventbus", "runjobs"),
    // Only a debugger's expression calls it.
    ("", "peek"),
];

/// Words of a program, and a class that the compiler then uses, with its namespace.
const IMPLIED: [(&str, (&str, &str)); 2] = [
    ("getall getinstance getorgdefaults getvalues", ("System", "Settings")),
    ("changeeventheader", ("EventBus", "ChangeEventHeader")),
];

/// A file's namespace and text.
pub type File<'a> = (&'a str, &'a str);

/// What has been named so far. A program may spell a name in any case, and the library spells it as declared.
#[derive(Default)]
struct Named<'a> {
    /// In lower case.
    by_program: FxHashSet<String>,
    by_library: FxHashSet<String>,
    /// Each with a namespace that it could be in.
    types: FxHashSet<(&'a str, &'a str)>,
    /// The words of the library's statements that make the compiler call a hook.
    keywords: FxHashSet<String>,
}

fn add_lower(set: &mut FxHashSet<String>, text: &str) {
    let lower = text.to_ascii_lowercase();
    for word in words(&lower) {
        if !set.contains(word) {
            set.insert(word.into());
        }
    }
}

impl<'a> Named<'a> {
    fn add_library_line(&mut self, namespace: &'a str, line: &'a str) {
        let line = line.trim_start();
        if line.starts_with("//") {
            return;
        }
        add_lower(&mut self.by_library, line);
        let mut before = "";
        for word in words(line) {
            if word.starts_with(char::is_uppercase) {
                self.types.extend([before, namespace, "System", "Schema"].map(|namespace| (namespace, word)));
            }
            if ["SELECT", "FIND", "Page", "runAs", "Jobs", "EventBus"].contains(&word)
                || before == "Internal"
                || before.is_empty()
            {
                self.keywords.insert(word.to_ascii_lowercase());
            }
            before = word;
        }
    }

    fn has_type(&self, namespace: &'a str, name: &'a str) -> bool {
        let has = |word: &str| self.by_program.contains(&word.to_ascii_lowercase());
        self.types.contains(&(namespace, name))
            || (has(name) && (["System", "Schema"].contains(&namespace) || has(namespace)))
    }

    /// The compiler reads a getter as a property, and picks some methods' variants by their endings.
    fn has_method(&self, name: &str) -> bool {
        let stems = [
            name.strip_prefix("get"),
            name.strip_prefix("is"),
            name.strip_suffix("plain"),
            name.strip_suffix("withbinds"),
        ];
        stems
            .into_iter()
            .flatten()
            .chain([name])
            .any(|word| self.by_program.contains(word) || self.by_library.contains(word))
    }

    /// For a method of `Internal`.
    fn has_hook(&self, name: &str) -> bool {
        let mut hooks = HOOKS.iter().filter(|(_, called)| words(called).any(|hook| hook == name)).peekable();
        let is_used = |word: &str| self.by_program.contains(word) || self.keywords.contains(word);
        hooks.peek().is_none()
            || self.keywords.contains(name)
            || hooks.any(|(causes, _)| words(causes).any(is_used))
    }
}

/// Each file's text with what is not reached left blank, or none if nothing reaches the file.
pub fn reached<'p>(files: &[File], program: impl Iterator<Item = &'p str>) -> Vec<Option<String>> {
    let mut named = Named::default();
    program.for_each(|text| add_lower(&mut named.by_program, text));
    known::NAMES.iter().chain([&ALWAYS]).for_each(|names| named.add_library_line("System", names));
    let implied =
        IMPLIED.iter().filter(|(causes, _)| words(causes).any(|word| named.by_program.contains(word)));
    named.types.extend(implied.map(|&(_, class)| class));
    // A name that is put together at run time could be any class's.
    let mut is_named = vec![named.by_program.contains("forname"); files.len()];
    let (mut waiting, mut kept) = (Vec::new(), vec![Vec::<Line>::new(); files.len()]);
    let types: Vec<_> =
        files.iter().enumerate().map(|(file, (_, text))| split(file, text, &mut waiting)).collect();
    loop {
        for (file, (namespace, _)) in files.iter().enumerate() {
            is_named[file] = is_named[file] || types[file].iter().any(|name| named.has_type(namespace, name));
        }
        let is_reached = |piece: &mut Piece| {
            let has = |name| match types[piece.file].first().copied() {
                Some("Internal") => named.has_hook(name),
                // The compiler fills a new collection by calling its methods.
                Some("List" | "Set" | "Map") => true,
                _ => named.has_method(name),
            };
            is_named[piece.file] && piece.method.as_deref().is_none_or(has)
        };
        let found: Vec<Piece> = waiting.extract_if(.., is_reached).collect();
        if found.is_empty() {
            return kept.into_iter().map(|lines| (!lines.is_empty()).then(|| joined(lines))).collect();
        }
        for piece in found {
            piece.lines.iter().for_each(|(_, line)| named.add_library_line(files[piece.file].0, line));
            kept[piece.file].extend(piece.lines);
        }
    }
}

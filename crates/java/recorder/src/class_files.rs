//! Keeps the files of the recorded classes in the recording, so that their methods can be called at any step.
//! Invariant: it keeps none of a class whose steps would not be recorded.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use wavestep_classfile::Class;
use wavestep_java_common::selection::{ClassSelection, Treatment, is_jdk};
use wavestep_java_evaluator::stored;
use wavestep_model::Declaration;

use crate::symbols::Symbols;

#[derive(Default)]
pub struct ClassFiles {
    /// A hash of each file that has been kept.
    kept: FxHashSet<u64>,
    /// Each class that has loaded or been looked for, as in `com/acme/Bank`.
    met: FxHashSet<String>,
    /// The classes that have a file in the recording, and have not been marked as altered.
    trusted: FxHashSet<String>,
}

impl ClassFiles {
    /// Keeps a class as it loads, and those beside it that it names. A call may need one that the run never loads,
    /// such as an exception that was never thrown.
    pub fn keep(&mut self, bytes: &[u8], url: &str, selection: &mut ClassSelection, symbols: &mut Symbols) {
        let Ok(class) = Class::read(bytes) else { return };
        // JaCoCo's probes change no result, and only a JVM can run them.
        let has_probes = class.methods.iter().any(|method| method.name == "$jacocoInit");
        let original = if has_probes { selection.read(url, &class.name) } else { None };
        self.add(&class.name, original.as_deref().unwrap_or(bytes), symbols);
        self.met.insert(class.name.clone());
        for named in class.pool.classes().filter(|name| !is_jdk(name) && !name.contains(['.', '['])) {
            if self.met.insert(named.into())
                && selection.treatment(&named.replace('/', "."), url, || false) == Treatment::Record
                && let Some(bytes) = selection.read(url, named)
            {
                self.add(named, &bytes, symbols);
            }
        }
    }

    fn add(&mut self, name: &str, bytes: &[u8], symbols: &mut Symbols) {
        if self.kept.insert(FxBuildHasher.hash_one(bytes)) {
            self.trusted.insert(name.into());
            if let Ok(class) = Class::read(bytes) {
                symbols.lock_facts.add_class(&class);
            }
            symbols.declare(Declaration::Code(stored::class(&name.replace('/', "."), bytes)));
        }
    }

    /// Notes that a class may not do what its file says, or that what it does is not recorded.
    pub fn mark_altered(&mut self, name: &str, symbols: &mut Symbols) {
        if self.trusted.remove(name) {
            symbols.declare(Declaration::Code(stored::altered_class(&name.replace('/', "."))));
        }
    }
}

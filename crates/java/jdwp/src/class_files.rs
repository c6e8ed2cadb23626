//! Keeps the files of the program's classes in the recording, so that their methods can be called at earlier stops.
//! Invariant: a file is kept only if it has the very code that the JVM has loaded.

use std::path::Path;

use wavestep_classfile::{Class as ClassFile, Pool};
use wavestep_java_common::archive::Archive;
use wavestep_java_evaluator::stored;
use wavestep_model::Declaration;
use wavestep_snapshots::SnapshotWriter;

use crate::classes::{Class, Jvm};
use crate::packet::command::{BYTECODES, CONSTANT_POOL};
use crate::packet::{Part, Result, optional};

impl Jvm {
    /// Keeps a class and its superclasses. JDWP gives a method's code without its exception handlers, so the whole
    /// file is looked for on the class path.
    pub fn keep_class_files(&mut self, class: &Class, writer: &mut SnapshotWriter) -> Result<()> {
        for class in class.chain() {
            if !self.is_own(&class.name) || !self.cache.looked_for.insert(class.id) {
                break;
            }
            let name = format!("{}.class", class.name.replace('.', "/"));
            let Some(bytes) = self.class_path.iter().find_map(|entry| read(entry, &name)) else { continue };
            if let Ok(file) = ClassFile::read(&bytes)
                && optional(self.has_loaded(class, &file))? == Some(true)
            {
                writer.recorder.declare(Declaration::Code(stored::class(&class.name, &bytes)));
            }
        }
        Ok(())
    }

    /// The file may have been compiled again since, or changed by an agent as it loaded.
    fn has_loaded(&mut self, class: &Class, file: &ClassFile) -> Result<bool> {
        let mut reply = self.wire.ask(CONSTANT_POOL, &[Part::Class(class.id)])?;
        if !Pool::of(reply.int()? as u16, reply.bytes()?).is_ok_and(|pool| pool.starts_with(&file.pool)) {
            return Ok(false);
        }
        let methods = self.methods(class.id)?;
        let mut asked = Vec::new();
        for (index, member) in file.methods.iter().enumerate() {
            let loaded = methods
                .iter()
                .find(|method| method.name == member.name && method.signature == member.descriptor);
            let (Some(loaded), Ok(code)) = (loaded, file.code(index)) else { return Ok(false) };
            let question = [Part::Class(class.id), Part::Method(loaded.id)];
            asked.extend(code.map(|code| (code, question)));
        }
        asked.iter().for_each(|(_, question)| self.wire.prefetch(BYTECODES, question));
        for (code, question) in asked {
            if self.wire.read(BYTECODES, &question)?.bytes()? != code.bytes() {
                return Ok(false);
            }
        }
        Ok(methods.len() == file.methods.len())
    }
}

/// A file in a folder or a jar of the class path.
fn read(entry: &Path, name: &str) -> Option<Vec<u8>> {
    if name.contains("..") || name.starts_with('/') {
        None
    } else if entry.is_dir() {
        std::fs::read(entry.join(name)).ok()
    } else {
        Archive::open(entry)?.read(name)
    }
}

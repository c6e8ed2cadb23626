//! Reads jars and zips of sources.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use wavestep_model::LARGEST_SOURCE;

pub struct Archive(zip::ZipArchive<BufReader<File>>);

impl Archive {
    pub fn open(path: &Path) -> Option<Self> {
        zip::ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok().map(Self)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.file_names()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.index_for_name(name).is_some()
    }

    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.by_name(name).ok()?.take(LARGEST_SOURCE + 1).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 <= LARGEST_SOURCE).then_some(bytes)
    }
}

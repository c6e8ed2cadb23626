//! A program's text, and reading it from a file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::charset::Charset;

/// The largest source file that is read.
pub const LARGEST_SOURCE: u64 = 32 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// As the user knows it: `examples/sorts.rules`, `std:list.rules`, `com/acme/Bank.java`.
    pub name: String,
    /// Where it was on the recording machine, for an editor to open. Its content is never shown.
    pub path: Option<String>,
    /// With `\n` for every line end. Missing if the source was not found.
    pub text: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cannot read {}: {cause}", .path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{} is larger than {} MiB, the limit for a source file", .0.display(), LARGEST_SOURCE >> 20)]
    TooLarge(PathBuf),
    #[error("{} is not {encoding} text; name its encoding with --encoding, such as --encoding gbk", .path.display())]
    Undecodable { path: PathBuf, encoding: String },
    #[error("--encoding {0} names no known encoding; try utf-8, utf-16le, windows-1252, gbk or shift_jis")]
    UnknownEncoding(String),
}

impl Source {
    /// A source that is not in a file, such as an embedded library.
    pub fn embedded(name: &str, text: &str) -> Self {
        Self { name: name.into(), path: None, text: Some(text.replace("\r\n", "\n").replace('\r', "\n")) }
    }

    /// Reads a file as its byte-order mark says, else as `encoding` says, else as UTF-8.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self, SourceError> {
        use std::io::Read;
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(LARGEST_SOURCE + 1).read_to_end(&mut bytes))
            .map_err(|cause| SourceError::Unreadable { path: path.into(), cause })?;
        if bytes.len() as u64 > LARGEST_SOURCE {
            return Err(SourceError::TooLarge(path.into()));
        }
        let absolute = std::path::absolute(path).ok().map(|path| path.to_string_lossy().into_owned());
        Ok(Self { path: absolute, ..Self::decode(path, &bytes, encoding)? })
    }

    /// As [`Source::read`], for bytes from somewhere else, such as an archive.
    pub fn decode(name: &Path, bytes: &[u8], encoding: Option<&str>) -> Result<Self, SourceError> {
        let encoding = encoding.unwrap_or("UTF-8");
        let charset =
            Charset::named(encoding).ok_or_else(|| SourceError::UnknownEncoding(encoding.into()))?;
        match charset.decode_file(bytes) {
            // UTF-16 without its mark is valid UTF-8, full of NULs.
            Some(text) if !text.contains('\0') => Ok(Self::embedded(&name.to_string_lossy(), &text)),
            _ => Err(SourceError::Undecodable { path: name.into(), encoding: encoding.into() }),
        }
    }

    /// The name without its folders.
    pub fn file_name(&self) -> &str {
        file_name(&self.name)
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// A line's text, counting from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.text().lines().nth((number as usize).checked_sub(1)?)
    }
}

/// A path without its folders, whichever system wrote it.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], encoding: Option<&str>) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Source::read(file.path(), encoding)
            .map(|source| source.text().into())
            .map_err(|error| error.to_string())
    }

    #[test]
    fn marks_and_line_ends_leave_no_trace() {
        assert_eq!(read(b"\xef\xbb\xbfa\r\nb\rc", None).unwrap(), "a\nb\nc");
        assert_eq!(read(b"\xff\xfea\0\r\0\n\0", Some("gbk")).unwrap(), "a\n");
        assert_eq!(read(b"\xd6\xd0", Some("gbk")).unwrap(), "中");
    }

    #[test]
    fn undecodable_text_names_the_flag() {
        assert!(read(b"caf\xe9", None).unwrap_err().contains("--encoding"));
        assert!(read(b"a\0b\0", None).unwrap_err().contains("--encoding"));
        assert!(read(b"a", Some("klingon")).unwrap_err().contains("klingon"));
    }
}

//! Writes a file beside its final place, and moves it there once it is whole.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;
const BUFFER_BYTES: usize = 1 << 18;

/// A path that may be written.
#[derive(Clone, Debug)]
pub struct Output {
    /// As the user gave it.
    path: PathBuf,
    /// Where its links lead.
    real_path: PathBuf,
    #[cfg_attr(not(unix), allow(dead_code))]
    is_private: bool,
}

impl Output {
    /// A path with no check, for a file in a folder that is wavestep's own.
    pub fn of_wavestep(path: &Path) -> Self {
        let mut real_path = path.to_owned();
        // A link may lead to a file that is not there yet, which `canonicalize` refuses.
        for _ in 0..MOST_LINKS {
            let Ok(target) = real_path.read_link() else { break };
            real_path = real_path.with_file_name("").join(target);
        }
        Self { path: path.into(), real_path, is_private: false }
    }

    /// If the file is new, only its owner can read it.
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn real_path(&self) -> &Path {
        &self.real_path
    }

    /// Whether it is a pipe, a device or one of this process's own streams. Those are written to, never replaced.
    pub fn is_stream(&self) -> bool {
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|own| self.path.starts_with(own));
        is_descriptor || self.path.metadata().is_ok_and(|found| !found.is_file())
    }

    /// Whether writing both would leave only one.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let whole = |output: &Self| {
            let folder = dunce::canonicalize(output.real_path.with_file_name("").join(".")).ok()?;
            Some(folder.join(output.real_path.file_name()?))
        };
        !self.is_stream() && whole(self).is_some() && whole(self) == whole(other)
    }

    pub fn write<E: From<io::Error>>(
        &self,
        content: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        let fill = |file: &File| -> Result<(), E> {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
            content(&mut out)?;
            Ok(out.flush()?)
        };
        if self.is_stream() {
            return fill(&File::options().append(true).open(&self.path)?);
        }
        let mut builder = tempfile::Builder::new();
        let temporary = builder
            .prefix(".wavestep-")
            .make_in(self.real_path.with_file_name("").join("."), |path| self.create(path))?;
        fill(temporary.as_file())?;
        temporary.as_file().sync_all()?;
        self.copy_access_to(temporary.path())?;
        temporary.persist(&self.real_path).map_err(|failure| failure.error)?;
        Ok(())
    }

    /// Starts a file that is of use even if wavestep is killed. For `NAME.EXTENSION` it is `NAME.partial.EXTENSION`,
    /// or with that taken `NAME.partial-2.EXTENSION` and so on.
    pub fn start_partial(&self) -> io::Result<(Partial, File)> {
        let extension = self.path.extension().unwrap_or_default().to_string_lossy();
        let mut number = 1;
        loop {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let path = self.real_path.with_extension(format!("partial{suffix}.{extension}"));
            match self.create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                file => return Ok((Partial(path), file?)),
            }
        }
    }

    /// What replaces a file is private until it has that file's permissions.
    fn create(&self, path: &Path) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        if self.is_private || self.real_path.exists() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.read(true).write(true).create_new(true).open(path)
    }

    /// Gives a new file the owner and the permissions of the one that it is to replace.
    fn copy_access_to(&self, new: &Path) -> io::Result<()> {
        let Ok(old) = self.real_path.metadata() else { return Ok(()) };
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            // Only root may give a file away, and only a member may give it to a group.
            let _ = chown(new, Some(old.uid()), None);
            let _ = chown(new, None, Some(old.gid()));
        }
        std::fs::set_permissions(new, old.permissions())
    }
}

/// A file that is being written under a name of its own.
#[derive(Debug)]
pub struct Partial(PathBuf);

impl Partial {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Moves it to its final place, in one step.
    pub fn commit(&self, output: &Output) -> io::Result<()> {
        output.copy_access_to(&self.0)?;
        std::fs::rename(&self.0, &output.real_path)
    }

    pub fn discard(&self) {
        // At worst it stays, and its name says what it is.
        let _ = std::fs::remove_file(&self.0);
    }
}

//! What can go wrong with a recording. The caller knows the file's name, and adds it.

use crate::FORMAT_VERSION;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not a wavestep recording")]
    NotARecording,
    #[error("it is in format {0}, and this wavestep reads up to format {FORMAT_VERSION}; upgrade wavestep")]
    NewerFormat(u32),
    #[error("the recording was cut short before its first step, so nothing whole is left")]
    NothingWhole,
    #[error("the recording is damaged: the checksum at byte {0} does not match")]
    Damaged(u64),
    #[error("the recording is damaged: {0}")]
    Invalid(&'static str),
    #[error("the recording is damaged: {0}")]
    BadDeclaration(#[from] wavestep_model::BadDeclaration),
    #[error("the recording is damaged: {0}")]
    BadJson(#[from] serde_json::Error),
    #[error("one moment of the run needs more than {} MiB, the most that a recording can hold", .0 >> 20)]
    TooLarge(usize),
    #[error("its sources and names unpack to more than the limit for a file of its size")]
    TooDense,
}

/// Fails with `fault` unless the data keeps a rule of the format.
#[inline]
pub(crate) fn require(holds: bool, fault: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(fault)) }
}

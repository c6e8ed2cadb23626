//! Why a request to the engine failed. The session is as it was, and can go on.

use wavestep_expressions::Fault;

use crate::TargetError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Trace(#[from] wavestep_trace::Error),
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error("{0}")]
    Refused(String),
}

pub(crate) fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Refused(why.into()))
}

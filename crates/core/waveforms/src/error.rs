//! Why a question about a run has no answer.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Trace(#[from] wavestep_trace::Error),
    #[error(transparent)]
    Fault(#[from] wavestep_expressions::Fault),
    #[error(transparent)]
    Output(#[from] std::io::Error),
    #[error("it was interrupted")]
    Interrupted,
    #[error("{0}")]
    Refused(String),
}

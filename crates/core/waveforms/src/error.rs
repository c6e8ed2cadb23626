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
    /// A search's condition had a type error, and at no step a truth value.
    #[error("the condition is not valid: {0}")]
    InvalidCondition(String),
    #[error("it was interrupted")]
    Interrupted,
    #[error("{0}")]
    Refused(String),
}

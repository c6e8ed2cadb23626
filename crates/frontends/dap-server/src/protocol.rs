//! A request, and the ways that one fails.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use wavestep_model::ThreadId;

#[derive(Debug, Deserialize)]
pub(crate) struct Request {
    pub seq: u64,
    pub command: String,
    #[serde(default)]
    pub arguments: Json,
}

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        let none = json!({});
        T::deserialize(if self.arguments.is_null() { &none } else { &self.arguments })
            .or_else(|error| refuse(format!("the arguments of `{}` are wrong: {error}", self.command)))
    }
}

/// The body of a response, which is null if it has none.
pub(crate) type Result<T = Json> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Engine(#[from] wavestep_engine::Error),
    #[error(transparent)]
    Trace(#[from] wavestep_trace::Error),
    #[error(transparent)]
    Fault(#[from] wavestep_expressions::Fault),
    #[error("the program is running; pause it first")]
    Running,
    #[error("{0}")]
    Refused(String),
}

pub(crate) fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Refused(why.into()))
}

/// Drops the keys whose value is null, since the protocol's optional keys may be missing but not null.
/// `dataId` is the one exception: it is required, and null says that there is none.
pub(crate) fn remove_nulls(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(remove_nulls),
        Json::Object(keys) => keys.retain(|key, value| {
            remove_nulls(value);
            !value.is_null() || key == "dataId"
        }),
        _ => {}
    }
}

/// Threads are numbered from 1, as in the terminal.
pub(crate) fn thread_number(thread: ThreadId) -> u32 {
    thread.0.saturating_add(1)
}

pub(crate) fn numbered_thread(number: u32) -> Result<ThreadId> {
    number.checked_sub(1).map_or_else(|| refuse("there is no thread 0"), |id| Ok(ThreadId(id)))
}

/// Whether the client counts lines and columns from 1, as recordings do, or from 0.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Numbering {
    lines_start_at_1: bool,
    columns_start_at_1: bool,
}

impl Default for Numbering {
    fn default() -> Self {
        Self { lines_start_at_1: true, columns_start_at_1: true }
    }
}

impl Numbering {
    pub fn line_out(self, line: u32) -> u32 {
        line.saturating_sub((!self.lines_start_at_1).into())
    }

    pub fn line_in(self, line: u32) -> u32 {
        line.saturating_add((!self.lines_start_at_1).into())
    }

    /// An unknown column is the first.
    pub fn column_out(self, column: u32) -> u32 {
        column.max(1) - u32::from(!self.columns_start_at_1)
    }

    /// How many UTF-16 units are before a column.
    pub fn units_before(self, column: usize) -> usize {
        column.saturating_sub(self.columns_start_at_1.into())
    }
}

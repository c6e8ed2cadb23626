//! One stretch of a waveform.

use serde::Serialize;
use wavestep_expressions::Level;
use wavestep_model::{Step, Value};
use wavestep_trace::Replay;
use wavestep_waveforms::number_of;

use super::shortened;

const LONGEST_TEXT: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Number,
    Boolean,
    Text,
    /// Null, a character or a symbol.
    Word,
    Object,
    Unassigned,
    /// Its function is not running.
    Idle,
    Unknown,
    /// It changes more often than can be drawn.
    Busy,
}

impl Kind {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Absent => Self::Unassigned,
            Value::Unknown => Self::Unknown,
            Value::Bool(_) => Self::Boolean,
            Value::Int(_) | Value::Long(_) | Value::Float(_) | Value::Double(_) | Value::Decimal(_) => {
                Self::Number
            }
            Value::Text(_) => Self::Text,
            Value::Null | Value::Char(_) | Value::Symbol(_) => Self::Word,
            Value::Object(_) => Self::Object,
        }
    }
}

/// Its first step, its kind, its text, and its least and greatest number. It lasts until the next one.
/// The numbers are only heights to draw at: the text is what is exact.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Segment(pub Step, pub Kind, pub String, pub Option<(f64, f64)>);

impl Segment {
    pub fn steady(step: Step, level: &Level, replay: &Replay) -> Self {
        let kind = match level {
            Level::Unassigned => Kind::Unassigned,
            Level::NotRunning => Kind::Idle,
            Level::Unknown => Kind::Unknown,
            Level::Plain(value) => Kind::of(value),
            Level::Object(..) => Kind::Object,
        };
        let text = shortened(level.text(replay).unwrap_or_default(), LONGEST_TEXT);
        Self(step, kind, text, number_of(level).map(|number| (number, number)))
    }
}

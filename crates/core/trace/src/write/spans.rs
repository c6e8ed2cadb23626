//! The recorder's calls about spans, such as tests.

use wavestep_model::{Datum, Moment, Outcome};

use super::recorder::Recorder;
use crate::format::bytes::ByteWriter;
use crate::format::container::Notable;
use crate::format::control::op;

impl Recorder {
    pub fn span_start(&mut self, name: &str) {
        self.with_text(op::SPAN_START, name);
        self.note(Notable::SPAN);
    }

    /// `failed_at` is the moment to open a debugger at, such as a failed assertion's throw.
    pub fn span_end(&mut self, name: &str, outcome: Outcome, failed_at: Option<Moment>) {
        self.with_text(op::SPAN_END, name);
        let now = self.note(Notable::SPAN);
        self.events.values.push(outcome as u8);
        self.events.values.number(failed_at.unwrap_or(now).0);
    }

    /// An assertion failed in the span of this name, which has not ended yet.
    pub fn mismatch(&mut self, span: &str, expected: Datum, actual: Datum) {
        self.with_text(op::MISMATCH, span);
        for value in [expected, actual] {
            self.weigh_text(value);
            self.events.tagged(value);
        }
        self.note(Notable::SPAN);
    }
}

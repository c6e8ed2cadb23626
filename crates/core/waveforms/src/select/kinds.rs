//! What a signal has held, which decides how it is drawn and exported.

use wavestep_expressions::Level;
use wavestep_model::Value;
use wavestep_trace::Replay;

/// The kinds of value that a signal has held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kinds {
    pub boolean: bool,
    pub int: bool,
    /// A long, or a float that is a whole number.
    pub long: bool,
    pub fraction: bool,
    pub object: bool,
    pub other: bool,
    /// The most bytes that a value of the last two kinds took when formatted.
    pub longest_text: usize,
}

impl Kinds {
    pub(super) fn add(&mut self, level: &Level, replay: &Replay) {
        /// Every whole float below this is exact.
        const EXACT: f64 = (1u64 << 53) as f64;
        *match level {
            Level::Unassigned | Level::NotRunning | Level::Unknown => return,
            Level::Plain(Value::Bool(_)) => &mut self.boolean,
            Level::Plain(Value::Int(_)) => &mut self.int,
            Level::Plain(Value::Long(_)) => &mut self.long,
            // Where floats are the only numbers, most are counters, and those are better drawn as integers.
            &Level::Plain(Value::Double(number))
                if replay.catalog().dialect.numbers_are_floats
                    && number.abs() < EXACT
                    && (number as i64 as f64).to_bits() == number.to_bits() =>
            {
                &mut self.long
            }
            Level::Plain(Value::Double(_) | Value::Float(_)) => &mut self.fraction,
            Level::Plain(_) | Level::Object(..) => {
                self.longest_text = self.longest_text.max(level.text(replay).map_or(0, |text| text.len()));
                if matches!(level, Level::Object(..)) { &mut self.object } else { &mut self.other }
            }
        } = true;
    }

    pub fn is_only_object(&self) -> bool {
        self.object && !(self.boolean || self.int || self.long || self.fraction || self.other)
    }
}

//! What a failed assertion compared, as text.

use serde::Serialize;
use wavestep_expressions::{Describer, Reader};
use wavestep_model::{Mismatch, Value};
use wavestep_trace::Result;

use crate::Printed;
use crate::layout::{cut, cut_start, width};

#[derive(Clone, Debug, Serialize)]
pub struct Compared {
    pub expected: Printed,
    pub actual: Printed,
}

impl Compared {
    /// The reader must be at the test's failure.
    pub fn read(mismatch: &Mismatch, reader: &mut Reader, describer: &mut Describer) -> Result<Self> {
        let mut printed = |value: &Value| -> Result<Printed> {
            let shown = describer.show_if_described(reader, value, usize::MAX)?;
            Ok(Printed { text: reader.format_known(value)?, shown, reason: None })
        };
        Ok(Self { expected: printed(&mismatch.expected)?, actual: printed(&mismatch.actual)? })
    }

    /// The expected and the actual, each in this many columns, and cut so that their first difference is in view.
    pub fn within(&self, room: usize) -> [String; 2] {
        let texts = [self.expected.readable(), self.actual.readable()];
        let pairs = texts[0].chars().zip(texts[1].chars());
        let same: usize =
            pairs.take_while(|(left, right)| left == right).map(|(left, _)| left.len_utf8()).sum();
        let longest_rest = texts.iter().map(|text| width(&text[same..])).max().unwrap_or(0);
        let room_before = room.saturating_sub(longest_rest).max(room / 3);
        let before = cut_start(&texts[0][..same], room_before);
        texts.map(|text| cut(&format!("{before}{}", &text[same..]), room))
    }

    /// Both in one sentence, without its full stop.
    pub fn sentence(&self, room: usize) -> String {
        let [expected, actual] = self.within(room);
        format!("Expected {expected} but was {actual}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_difference_is_in_view_wherever_it_lies() {
        let printed = |text: String| Printed { text: Some(text), ..Printed::default() };
        for filler in ["a", "界"] {
            for before in 0..80 {
                for after in [0, 1, 10, 500] {
                    let text = |middle| format!("{}{middle}{}", filler.repeat(before), filler.repeat(after));
                    let compared = Compared { expected: printed(text('E')), actual: printed(text('A')) };
                    let [expected, actual] = compared.within(30);
                    assert!(expected.contains('E') && width(&expected) <= 30, "{expected}");
                    assert_eq!(expected.replace('E', "A"), actual);
                    assert_eq!(expected == text('E'), width(&text('E')) <= 30);
                }
            }
        }
    }
}

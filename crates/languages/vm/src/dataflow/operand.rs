//! What a register holds while a step is followed.

use std::ops::Range;

use wavestep_dataflow::{Input, Role, Source};
use wavestep_model::{ArcStr, Moment};

use crate::Value;
use crate::rerun::Recorded;

/// A longer piece of source loses its middle.
const LONGEST_EXCERPT: usize = 72;
const KEPT_END: usize = 16;
/// With more inputs than this, a new one is not compared with the others.
const MOST_COMPARED: usize = 64;

#[derive(Clone, Debug)]
pub struct Operand {
    pub value: Recorded,
    /// The machine's own form of a constant, which a recording's may not tell from others.
    pub constant: Option<Value>,
    /// As the source would write it.
    pub text: ArcStr,
    pub inputs: Vec<Input>,
    /// Whether it is just the value of its one input in that role.
    pub is_copy: bool,
}

impl Operand {
    pub fn new(value: Recorded, text: ArcStr, inputs: Vec<Input>) -> Self {
        Self { value, constant: None, text, inputs, is_copy: false }
    }

    pub fn unknown() -> Self {
        Self::new(Recorded::Unknown, ArcStr::new(), Vec::new())
    }

    /// A value just as something gave it.
    pub fn read(value: Recorded, text: ArcStr, moment: Moment, source: Source) -> Self {
        let input = Input {
            text: text.clone(),
            value: value.clone(),
            moment,
            source,
            role: Role::Value,
            is_sure: true,
        };
        Self { is_copy: true, ..Self::new(value, text, vec![input]) }
    }

    pub fn is_known(&self) -> bool {
        self.constant.is_some() || self.value != Recorded::Unknown
    }

    /// A read of something about the object that it is.
    pub fn about(&self, source: Source, moment: Moment) -> Input {
        Input {
            text: self.text.clone(),
            value: self.value.clone(),
            moment,
            source,
            role: Role::Value,
            is_sure: true,
        }
    }
}

/// Adds inputs in a role. What is there already keeps the stronger of its two roles.
pub fn add_inputs(inputs: &mut Vec<Input>, added: &[Input], role: Role) {
    for input in added {
        let input = input.as_role(role);
        let compared = if inputs.len() > MOST_COMPARED { 0 } else { inputs.len() };
        match inputs[..compared]
            .iter_mut()
            .find(|known| known.source == input.source && known.text == input.text)
        {
            Some(known) => {
                known.role = known.role.min(input.role);
                known.is_sure |= input.is_sure;
            }
            None => inputs.push(input),
        }
    }
}

pub fn inputs_of(operands: &[Operand]) -> Vec<Input> {
    let mut inputs = Vec::new();
    for operand in operands {
        add_inputs(&mut inputs, &operand.inputs, Role::Value);
    }
    inputs
}

/// A piece of source on one short line.
pub fn excerpt(source: &str, span: &Range<usize>) -> ArcStr {
    let text = source.get(span.clone()).unwrap_or_default();
    if text.len() <= LONGEST_EXCERPT && !text.contains('\n') {
        return text.into();
    }
    let on_one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let start = on_one_line(&text[..text.floor_char_boundary(4 * LONGEST_EXCERPT)]);
    if start.len() <= LONGEST_EXCERPT && text.len() <= 4 * LONGEST_EXCERPT {
        return start.into();
    }
    let end = on_one_line(&text[text.floor_char_boundary(text.len().saturating_sub(KEPT_END))..]);
    format!("{}…{end}", &start[..start.floor_char_boundary(LONGEST_EXCERPT - KEPT_END)]).into()
}

//! The JVM's descriptors of types: `I`, `[Ljava/lang/String;`, `(IJ)V`.

use crate::{Error, Result};

/// What a slot or an operand holds, in the order in which the typed opcodes come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] = [Self::Int, Self::Long, Self::Float, Self::Double, Self::Reference];

    pub fn of(descriptor: &str) -> Self {
        match descriptor.as_bytes().first() {
            Some(b'Z' | b'B' | b'C' | b'S' | b'I') => Self::Int,
            Some(b'J') => Self::Long,
            Some(b'F') => Self::Float,
            Some(b'D') => Self::Double,
            _ => Self::Reference,
        }
    }

    /// How many slots it takes.
    pub fn width(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    /// A type that can hold any value of this kind.
    pub fn descriptor(self) -> &'static str {
        ["I", "J", "F", "D", "Ljava/lang/Object;"][self as usize]
    }
}

/// A method's descriptor, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    pub parameters: Vec<&'a str>,
    /// Missing for `void`.
    pub result: Option<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        const BAD: Error = Error::Malformed("a method has a bad descriptor");
        let mut rest = descriptor.strip_prefix('(').ok_or(BAD)?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') && parameters.len() < 256 {
            let element = rest.trim_start_matches('[');
            let length = match element.as_bytes().first() {
                Some(b'L') => element.find(';').ok_or(BAD)? + 1,
                Some(letter) if b"ZBCSIJFD".contains(letter) => 1,
                _ => return Err(BAD),
            };
            let (parameter, after) = rest.split_at(rest.len() - element.len() + length);
            parameters.push(parameter);
            rest = after;
        }
        Ok(Self {
            parameters,
            result: Some(rest.strip_prefix(')').ok_or(BAD)?).filter(|&result| result != "V"),
        })
    }

    /// Each parameter with its slot, when the first is in slot `first`.
    pub fn slots(&self, first: u16) -> impl Iterator<Item = (u16, &'a str)> {
        self.parameters.iter().scan(first, |next, &parameter| {
            let slot = *next;
            *next = next.saturating_add(Kind::of(parameter).width());
            Some((slot, parameter))
        })
    }

    /// How many slots the parameters take.
    pub fn width(&self) -> u16 {
        self.parameters.iter().map(|parameter| Kind::of(parameter).width()).sum()
    }
}

/// A field's descriptor as Java writes the type: `int[]`, `java.lang.String`.
pub fn type_name(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        class => class.strip_prefix('L').unwrap_or(class).trim_end_matches(';'),
    };
    name.replace('/', ".") + &"[]".repeat(descriptor.len() - element.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_gives_slots_and_names() {
        let signature = Signature::parse("(J[[La/L);Z)[I").unwrap();
        let slots: Vec<_> = signature.slots(1).map(|(slot, kind)| (slot, type_name(kind))).collect();
        assert_eq!(slots, [(1, "long".into()), (3, "a.L)[][]".into()), (4, "boolean".into())]);
        assert_eq!(signature.result, Some("[I"));
        for bad in ["", "(", "(Q)V", "(La)V", "([)V", "(é)V"] {
            assert!(Signature::parse(bad).is_err(), "{bad}");
        }
    }
}

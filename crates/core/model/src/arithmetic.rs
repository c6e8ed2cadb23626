//! The points on which languages' arithmetic differs, as data. The defaults are those of Java's `long`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arithmetic {
    pub integers: Integers,
    pub overflow: Overflow,
    pub division: Division,
    pub remainder: Remainder,
    pub division_by_zero: DivisionByZero,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Integers {
    I8,
    I16,
    I32,
    #[default]
    I64,
    Unbounded,
    /// There are none: every number is a 64-bit float.
    Floats,
}

impl Integers {
    /// None where no result overflows.
    pub fn bits(self) -> Option<u32> {
        match self {
            Self::I8 => Some(8),
            Self::I16 => Some(16),
            Self::I32 => Some(32),
            Self::I64 => Some(64),
            Self::Unbounded | Self::Floats => None,
        }
    }
}

/// What becomes of a result that the integers cannot hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    #[default]
    Wraps,
    Fails,
    Saturates,
    BecomesFloat,
}

/// What `/` gives for two integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Division {
    #[default]
    Truncated,
    Floored,
    /// It leaves a remainder that is never negative.
    Euclidean,
    Float,
}

/// The sign of what `%` gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remainder {
    #[default]
    SignOfDividend,
    SignOfDivisor,
    NeverNegative,
}

/// What `/` and `%` give for a divisor of zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DivisionByZero {
    /// A result that would be a float is infinite or NaN.
    #[default]
    FailsForIntegers,
    Fails,
    GivesZero,
    GivesNull,
}

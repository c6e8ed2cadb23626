//! What a host declares of its language's numbers.

use wavestep_model::{self as model, Dialect};

/// How a language computes, so that `print`, conditions and signals give what its programs would.
///
/// [`Arithmetic::new`] is that of Java's `long`. Say where your language differs, and give the result to
/// [`Language::with_arithmetic`](crate::Language::with_arithmetic).
///
/// ```
/// use wavestep::{Arithmetic, Division, DivisionByZero, Integers, Remainder};
///
/// let like_python = Arithmetic::new()
///     .integers(Integers::Unbounded)
///     .division(Division::Float)
///     .remainder(Remainder::SignOfDivisor)
///     .division_by_zero(DivisionByZero::Fails);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arithmetic(pub(crate) model::Arithmetic);

impl Arithmetic {
    /// Integers have 64 bits and wrap. `/` truncates, `%` has the sign of its left side, and both fail for an
    /// integer zero.
    pub fn new() -> Self {
        Self::default()
    }
}

/// Declares the public twin of one of the model's enums, and the method of [`Arithmetic`] that takes it.
macro_rules! rule {
    ($(#[$about:meta])* $method:ident: $name:ident { $($(#[$meaning:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$meaning])* $variant,)*
        }

        impl Arithmetic {
            $(#[$about])*
            #[must_use]
            pub fn $method(mut self, rule: $name) -> Self {
                self.0.$method = match rule {
                    $($name::$variant => model::$name::$variant,)*
                };
                self
            }
        }
    };
}

rule! {
    /// Which whole numbers the language has.
    integers: Integers {
        /// Signed, of 8 bits.
        I8,
        /// Signed, of 16 bits.
        I16,
        /// Signed, of 32 bits.
        I32,
        /// Signed, of 64 bits. This is the default.
        I64,
        /// Of any size. Report one beyond 64 bits as a [`Value::Decimal`](crate::Value::Decimal).
        Unbounded,
        /// None: every number is a 64-bit float, as in JavaScript.
        Floats,
    }
}

rule! {
    /// What becomes of a result that the integers cannot hold.
    overflow: Overflow {
        /// Its low bits are kept. This is the default.
        Wraps,
        /// The program fails.
        Fails,
        /// It is the largest or the least integer.
        Saturates,
        /// It is the nearest float.
        BecomesFloat,
    }
}

rule! {
    /// What `/` gives for two integers.
    division: Division {
        /// `-7 / 2` is -3. This is the default.
        Truncated,
        /// `-7 / 2` and `7 / -2` are -4.
        Floored,
        /// `-7 / 2` is -4, and `7 / -2` is -3.
        Euclidean,
        /// `-7 / 2` is -3.5.
        Float,
    }
}

rule! {
    /// The sign of what `%` gives.
    remainder: Remainder {
        /// `-7 % 3` is -1, and `7 % -3` is 1. This is the default.
        SignOfDividend,
        /// `-7 % 3` is 2, and `7 % -3` is -2.
        SignOfDivisor,
        /// `-7 % 3` is 2, and `7 % -3` is 1.
        NeverNegative,
    }
}

rule! {
    /// What `/` and `%` give for a divisor of zero.
    division_by_zero: DivisionByZero {
        /// The program fails, unless the result is a float: that is infinite or NaN. This is the default.
        FailsForIntegers,
        /// The program fails, for floats too.
        Fails,
        /// The result is zero.
        GivesZero,
        /// The result is null.
        GivesNull,
    }
}

/// The dialect of a host's recordings. `statements` are those that it lists in advance.
pub(crate) fn dialect(
    language: &str,
    arithmetic: Option<model::Arithmetic>,
    statements: &[(u32, u32)],
) -> Dialect {
    Dialect {
        language: language.into(),
        arithmetic,
        numbers_are_floats: arithmetic.is_some_and(|rules| rules.integers == model::Integers::Floats),
        sites_only_as_reached: statements.is_empty(),
        ..Dialect::default()
    }
}

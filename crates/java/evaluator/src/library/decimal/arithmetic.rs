//! Exact decimals with Java's rules for the scale of a result, which is part of a `BigDecimal`'s value.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, Signed, ToPrimitive, Zero};
use wavestep_java_common::layouts::decimal_text;

use crate::abrupt::{Abrupt, Completion};

/// The most digits, and the largest scale either way.
const MOST_DIGITS: i64 = 20_000;

/// `unscaled` × 10^-`scale`.
#[derive(Clone, Debug, PartialEq)]
pub struct Decimal {
    pub unscaled: BigInt,
    pub scale: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    Unnecessary,
}

impl Rounding {
    /// In the order of `RoundingMode`'s constants.
    pub const ALL: [(&str, Self); 8] = [
        ("UP", Self::Up),
        ("DOWN", Self::Down),
        ("CEILING", Self::Ceiling),
        ("FLOOR", Self::Floor),
        ("HALF_UP", Self::HalfUp),
        ("HALF_DOWN", Self::HalfDown),
        ("HALF_EVEN", Self::HalfEven),
        ("UNNECESSARY", Self::Unnecessary),
    ];

    fn divide(self, dividend: &BigInt, divisor: &BigInt) -> Completion<BigInt> {
        if divisor.is_zero() {
            return Err(Abrupt::arithmetic("division by zero"));
        }
        let (quotient, remainder) = dividend.div_rem(divisor);
        if remainder.is_zero() {
            return Ok(quotient);
        }
        let sign = dividend.signum() * divisor.signum();
        let against_half = (remainder.abs() * 2_u8).cmp(&divisor.abs());
        let goes_away_from_zero = match self {
            Self::Up => true,
            Self::Down => false,
            Self::Ceiling => sign.is_positive(),
            Self::Floor => sign.is_negative(),
            Self::HalfUp => against_half.is_ge(),
            Self::HalfDown => against_half.is_gt(),
            Self::HalfEven => against_half.is_gt() || (against_half.is_eq() && quotient.is_odd()),
            Self::Unnecessary => return Err(Abrupt::arithmetic("rounding is necessary")),
        };
        Ok(if goes_away_from_zero { quotient + sign } else { quotient })
    }
}

fn too_long() -> Abrupt {
    Abrupt::declined(format!("a number in an expression may have at most {MOST_DIGITS} digits"))
}

/// `places` is not negative.
fn shifted(number: &BigInt, places: i64) -> BigInt {
    number * BigInt::from(10).pow(places as u32)
}

impl Decimal {
    pub fn whole(number: impl Into<BigInt>) -> Self {
        Self { unscaled: number.into(), scale: 0 }
    }

    pub fn parse(text: &str) -> Completion<Self> {
        if text.len() > MOST_DIGITS as usize {
            return Err(too_long());
        } else if !text.is_ascii() {
            return Err(Abrupt::unsupported("new BigDecimal"));
        }
        let read = || {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(digits);
            let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
            let joined = format!("{whole}{fraction}");
            let magnitude: BigInt =
                joined.bytes().all(|byte| byte.is_ascii_digit()).then(|| joined.parse().ok())??;
            let scale = fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
            Some(Self { unscaled: if digits.starts_with('-') { -magnitude } else { magnitude }, scale })
        };
        read().ok_or_else(|| not_a_number(text))?.within_limits()
    }

    /// All the digits of a double, as `new BigDecimal(0.1)` has them.
    pub fn exactly(number: f64) -> Completion<Self> {
        if !number.is_finite() {
            return Err(not_a_number(&number.to_string()));
        }
        let (mantissa, exponent, sign) = number.integer_decode();
        let mantissa = BigInt::from(mantissa) * sign;
        if exponent >= 0 {
            return Ok(Self::whole(mantissa << exponent));
        }
        let unscaled = mantissa * BigInt::from(5).pow(exponent.unsigned_abs().into());
        Ok(Self { unscaled, scale: (-exponent).into() }.stripped(0))
    }

    pub fn within_limits(self) -> Completion<Self> {
        let fits = self.scale.abs() <= MOST_DIGITS && self.unscaled.bits() <= 4 * MOST_DIGITS as u64;
        if fits { Ok(self) } else { Err(too_long()) }
    }

    /// About what an operation on it costs, in the units of the budget.
    pub fn cost(&self) -> usize {
        let words = (self.unscaled.bits() + 4 * self.scale.unsigned_abs()) as usize / 64;
        10 + words.saturating_mul(words)
    }

    pub fn to_text(&self) -> String {
        decimal_text(&self.unscaled.to_string(), self.scale)
    }

    pub fn to_plain_text(&self) -> String {
        let Ok(places @ 1..) = usize::try_from(self.scale) else {
            return shifted(&self.unscaled, -self.scale).to_string();
        };
        let digits = format!("{:0>width$}", self.unscaled.abs().to_string(), width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        format!("{}{whole}.{fraction}", if self.unscaled.is_negative() { "-" } else { "" })
    }

    pub fn precision(&self) -> i64 {
        self.unscaled.abs().to_string().len() as i64
    }

    /// The last 64 bits of its whole part.
    pub fn low_bits(&self) -> i64 {
        let whole = self.rescaled(0, Rounding::Down).map(|whole| whole.unscaled).unwrap_or_default();
        (whole & BigInt::from(u64::MAX)).to_u64().unwrap_or(0) as i64
    }

    /// Both at the larger of their scales.
    fn aligned(&self, other: &Self) -> (BigInt, BigInt) {
        let scale = self.scale.max(other.scale);
        (shifted(&self.unscaled, scale - self.scale), shifted(&other.unscaled, scale - other.scale))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let (mine, theirs) = self.aligned(other);
        mine.cmp(&theirs)
    }

    pub fn negated(&self) -> Self {
        Self { unscaled: -&self.unscaled, scale: self.scale }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let (mine, theirs) = self.aligned(other);
        Self { unscaled: mine + theirs, scale: self.scale.max(other.scale) }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self { unscaled: &self.unscaled * &other.unscaled, scale: self.scale + other.scale }
    }

    pub fn power(&self, exponent: i32) -> Completion<Self> {
        let exponent = u32::try_from(exponent).map_err(|_| Abrupt::arithmetic("the exponent is negative"))?;
        if self.unscaled.bits().max(1) * u64::from(exponent) > 4 * MOST_DIGITS as u64 {
            return Err(too_long());
        }
        Self { unscaled: self.unscaled.pow(exponent), scale: self.scale * i64::from(exponent) }
            .within_limits()
    }

    pub fn moved(&self, places_left: i64) -> Completion<Self> {
        let moved =
            Self { unscaled: self.unscaled.clone(), scale: self.scale + places_left }.within_limits()?;
        moved.rescaled(moved.scale.max(0), Rounding::Unnecessary)
    }

    pub fn rescaled(&self, scale: i64, rounding: Rounding) -> Completion<Self> {
        self.divided(&Self::whole(1), scale, rounding)
    }

    pub fn divided(&self, divisor: &Self, scale: i64, rounding: Rounding) -> Completion<Self> {
        if scale.abs() > MOST_DIGITS {
            return Err(too_long());
        }
        let places = scale + divisor.scale - self.scale;
        let dividend = shifted(&self.unscaled, places.max(0));
        Ok(Self {
            unscaled: rounding.divide(&dividend, &shifted(&divisor.unscaled, (-places).max(0)))?,
            scale,
        })
    }

    /// The quotient's scale is the difference of theirs, or as much more as it needs.
    pub fn divided_exactly(&self, divisor: &Self) -> Completion<Self> {
        let preferred = self.scale - divisor.scale;
        // A quotient that ends has no more places than the divisor has factors of two.
        let quotient = self.divided(divisor, preferred + divisor.unscaled.bits() as i64, Rounding::Down)?;
        if quotient.times(divisor).compare(self).is_ne() {
            return Err(Abrupt::arithmetic("the quotient has no exact decimal form"));
        }
        Ok(quotient.stripped(preferred))
    }

    pub fn divided_to_precision(
        &self,
        divisor: &Self,
        precision: i64,
        rounding: Rounding,
    ) -> Completion<Self> {
        let preferred = self.scale - divisor.scale;
        let mut scale = preferred + precision + divisor.precision() - self.precision();
        if self.divided(divisor, scale, Rounding::Down)?.precision() > precision {
            scale -= 1;
        }
        let quotient = self.divided(divisor, scale, rounding)?.rounded_to_precision(precision, rounding)?;
        if self.unscaled.is_zero() {
            return Ok(Self { unscaled: BigInt::ZERO, scale: preferred });
        }
        let is_exact = quotient.times(divisor).compare(self).is_eq();
        Ok(if is_exact { quotient.stripped(preferred) } else { quotient })
    }

    pub fn remainder(&self, divisor: &Self) -> Completion<Self> {
        let preferred = self.scale - divisor.scale;
        let whole = self.divided(divisor, 0, Rounding::Down)?;
        let quotient = if preferred >= 0 {
            whole.rescaled(preferred, Rounding::Down)?
        } else {
            whole.stripped(preferred)
        };
        Ok(self.plus(&quotient.times(divisor).negated()))
    }

    /// A precision of 0 means any.
    pub fn rounded_to_precision(&self, precision: i64, rounding: Rounding) -> Completion<Self> {
        let mut rounded = self.clone();
        while precision > 0 && rounded.precision() > precision {
            rounded = rounded.rescaled(rounded.scale - (rounded.precision() - precision), rounding)?;
        }
        Ok(rounded)
    }

    /// Without the zeros at its end, as far as a least scale.
    pub fn stripped(&self, least_scale: i64) -> Self {
        if self.unscaled.is_zero() {
            return Self { unscaled: BigInt::ZERO, scale: least_scale.min(self.scale) };
        }
        let zeros = self.unscaled.to_string().bytes().rev().take_while(|digit| *digit == b'0').count() as i64;
        let dropped = zeros.min(self.scale.saturating_sub(least_scale)).max(0);
        Self { unscaled: &self.unscaled / shifted(&1.into(), dropped), scale: self.scale - dropped }
    }
}

fn not_a_number(text: &str) -> Abrupt {
    Abrupt::Raised("java.lang.NumberFormatException", format!("\"{text}\" is no decimal"))
}

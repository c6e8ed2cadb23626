//! Arithmetic on floats that hold whole numbers, without the cost of converting them.

/// Adding this to a smaller positive float rounds it to a whole number, held in the sum's low bits.
const ROUNDER: f64 = (1u64 << 52) as f64;

/// Below this, a quotient found by multiplying with a reciprocal is off by less than a half.
const SMALL: f64 = (1u64 << 50) as f64;

/// A whole number that an instruction adds to an index, as in `items[i + 1]`. It costs nothing, since
/// finding an index takes an addition anyway.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset {
    /// The offset plus [`ROUNDER`].
    bias: f64,
}

impl Offset {
    pub const NONE: Self = Self { bias: ROUNDER };

    pub fn new(number: f64) -> Option<Self> {
        (number == f64::from(number as i32)).then_some(Self { bias: ROUNDER + number })
    }

    #[inline(always)]
    pub fn number(self) -> f64 {
        self.bias - ROUNDER
    }

    /// The sum as an index, if the number is whole. A negative sum wraps to an index that nothing has.
    #[inline(always)]
    pub fn index(self, number: f64) -> Option<usize> {
        let rounded = number + self.bias;
        let index = rounded.to_bits().wrapping_sub(ROUNDER.to_bits());
        if rounded - self.bias == number { usize::try_from(index).ok() } else { None }
    }
}

/// The same bits as `floor`, which is a call on many processors. Gives nothing for a negative or huge number.
#[inline(always)]
pub fn small_floor(number: f64) -> Option<f64> {
    let nearest = number + ROUNDER - ROUNDER;
    (number.to_bits() < SMALL.to_bits()).then_some(nearest - if_else_zero(nearest > number, 1.0))
}

/// It takes no branch, since these tests are often unpredictable.
#[inline(always)]
fn if_else_zero(test: bool, number: f64) -> f64 {
    f64::from_bits(number.to_bits() & u64::from(test).wrapping_neg())
}

/// Whether [`remainder_by_whole`] takes this divisor.
#[inline(always)]
pub fn is_whole_divisor(divisor: f64) -> bool {
    (1.0..SMALL).contains(&divisor) && divisor + ROUNDER - ROUNDER == divisor
}

/// The same bits as `dividend % divisor`, in a fraction of the time that `fmod` takes.
/// Gives nothing for a negative or a huge dividend.
#[inline(always)]
pub fn remainder_by_whole(dividend: f64, divisor: f64) -> Option<f64> {
    // Comparing the bits also turns away NaN and every negative number, zero included.
    if dividend.to_bits() >= SMALL.to_bits() {
        return None;
    }
    // The quotient is the true one rounded up or down, so the product and the difference are exact.
    let quotient = dividend * (1.0 / divisor) + ROUNDER - ROUNDER;
    let rest = dividend - quotient * divisor;
    Some(rest + if_else_zero(rest < 0.0, divisor))
}

/// The same bits as `dividend % divisor`, and quicker for whole numbers.
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    const EXACT: f64 = i64::MAX as f64;
    let whole = dividend as i64;
    let by = divisor as i64;
    if dividend.abs() < EXACT && divisor.abs() < EXACT && whole as f64 == dividend && by as f64 == divisor {
        return whole.checked_rem(by).map_or(f64::NAN, |rest| (rest as f64).copysign(dividend));
    }
    dividend % divisor
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn numbers() -> impl Strategy<Value = f64> {
        let whole = (any::<i64>(), 0..64).prop_map(|(bits, shift)| (bits >> shift) as f64);
        let near_a_power = (0..66, -3..4).prop_map(|(power, off)| 2f64.powi(power) + f64::from(off) / 2.0);
        prop_oneof![whole, near_a_power, -1e6..1e6, any::<u64>().prop_map(f64::from_bits), Just(-0.0)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn remainders_match_fmod(dividend in numbers(), divisor in numbers(), multiple in any::<bool>()) {
            let dividend = if multiple { dividend * divisor } else { dividend };
            let quick = is_whole_divisor(divisor).then(|| remainder_by_whole(dividend, divisor)).flatten();
            let found = quick.unwrap_or(remainder(dividend, divisor));
            let wanted = dividend % divisor;
            prop_assert!(found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan());
        }

        #[test]
        fn floors_match_the_library(number in numbers()) {
            prop_assert!(small_floor(number).is_none_or(|floor| floor.to_bits() == number.floor().to_bits()));
        }

        #[test]
        fn only_whole_numbers_reach_an_element(number in numbers(), offset in -3..4i32) {
            const LENGTH: usize = 1 << 31;
            let sum = number + f64::from(offset);
            let offset = Offset::new(offset.into()).unwrap();
            let whole = number.fract() == 0.0 && (0.0..LENGTH as f64).contains(&sum);
            prop_assert_eq!(offset.index(number).filter(|&index| index < LENGTH), whole.then_some(sum as usize));
        }
    }
}

//! A fuzz target for each parser. Each takes any bytes, panics at a fault of wavestep's, and says whether
//! the input was accepted, which shows that its seeds reach past the first check.

mod evaluators;
mod parsers;
mod questions;
mod recordings;
mod sample;
pub mod seeds;

pub use evaluators::evaluator;
pub use parsers::*;
pub use recordings::{condition, imported_events, recording};

/// A target's entry point. Outside `cargo fuzz`, it runs the files that it is given.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::$name(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os()
                .skip(1)
                .try_for_each(|path| std::fs::read(path).map(|input| _ = $crate::$name(&input)))
        }
    };
}

//! The calculator, and the model of how a language uses wavestep.
//! Invariant: it uses nothing of wavestep that is not public, so it can be copied into any crate.

mod syntax;
mod visitor;

mod generated {
    pub mod calc_lexer;
    pub mod calc_parser;
}

pub fn language() -> wavestep::Language {
    wavestep::Language::new("calc", "calc", visitor::interpret)
        .with_parser(syntax::describe)
        .with_arithmetic(wavestep::Arithmetic::new().overflow(wavestep::Overflow::Fails))
}

//! The vocabulary that every part of wavestep shares. It does no recording and knows no language.

mod arithmetic;
mod catalog;
pub mod charset;
mod diagnostic;
mod event;
mod ids;
mod interrupt;
mod source;
mod structure;
pub mod text;
mod tree;
mod value;

pub use arcstr::ArcStr;
pub use arithmetic::*;
pub use catalog::*;
pub use diagnostic::*;
pub use event::*;
pub use ids::*;
pub use interrupt::*;
pub use source::*;
pub use structure::*;
pub use tree::*;
pub use value::*;

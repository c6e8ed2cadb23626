//! Records a program that is seen only at its stops, by comparing each snapshot with the last.

mod declarations;
mod scene;

pub use scene::{Content, Scene, Seen, Sight, Stillness, Top, Values};

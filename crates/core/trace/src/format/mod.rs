//! The bytes of a recording. Each part is encoded and decoded in one file.

pub mod bytes;
pub mod clock;
pub mod container;
pub mod control;
pub mod frames;
pub mod heap_log;
pub mod index;
pub mod keyframe;
pub mod links;
pub mod shard;
pub mod summary;
pub mod values;

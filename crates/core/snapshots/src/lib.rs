//! Records a program that is seen only at its stops, by comparing each snapshot with the last.

mod declarations;
mod writer;

pub use writer::{
    FrameSnapshot, Locals, ObjectSnapshot, SnapshotWriter, StopKind, ThreadSnapshot, UnchangedObjects,
};

//! What a language tells of its native functions, so that values can be followed through them.

use wavestep_dataflow::Input;
use wavestep_expressions::Reader;
use wavestep_model::{FunctionId, ObjectId};
use wavestep_trace::Result;

use crate::NativeId;
use crate::rerun::Recorded;

/// Functions are numbered as in the program that was compiled again.
pub trait NativeFlows: Send + Sync {
    fn effect(&self, native: NativeId) -> Effect;

    /// Whether a function gives back its first argument, which has just been made.
    fn is_constructor(&self, _function: FunctionId) -> bool {
        false
    }

    /// Whether a library's function only carries values about, as a database's does. Its tests, and the objects that
    /// it keeps the values in, are then no causes.
    fn is_plumbing(&self, _function: FunctionId) -> bool {
        false
    }

    /// What flowed into a change that a native of [`Effect::Stores`] made, or into its result. The numbers are those
    /// of the arguments that said which data.
    fn stored_inputs(
        &self,
        _native: NativeId,
        _arguments: &[Recorded],
        _given: Given,
        _reader: &mut Reader,
    ) -> Result<(Vec<Input>, Vec<usize>)> {
        Ok(Default::default())
    }
}

/// What a native does with its arguments. One that works on a collection takes it first, and a key second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its result and its changes depend on all that it [reaches](crate::rerun::Reach).
    Computes,
    /// It gives its first argument, perhaps as another type.
    Passes,
    /// It does nothing that a recording shows.
    Nothing,
    /// It always throws.
    Fails,
    Prints,
    /// Its result comes from outside the program. The text says from where.
    Outside(&'static str),
    Size,
    IsEmpty,
    Get,
    Has,
    /// It puts the argument at this index under the key, and gives the value that was there.
    Put(usize),
    /// It puts its third argument under the key, and gives that argument.
    Assign,
    /// It adds a member to a set, and tells whether that was new.
    Include,
    /// It takes a member out of a set, and tells whether that was there.
    Exclude,
    /// It adds its last argument to a list.
    Insert,
    /// It takes out an element or an entry, and gives its value. With no key, that is a list's last.
    Remove,
    Clear,
    /// It makes a collection. The arguments after the first are its items.
    Collect,
    /// It makes a map. The arguments after the first are its keys and values in turn.
    Pair,
    /// It makes or fills a collection with these parts of the argument at this index, in their order.
    Copies(usize, Taken),
    /// It makes an object that refers to its first argument, and reads nothing in that.
    Holds,
    /// It puts a list's elements in another order.
    Sorts,
    /// It works on data that the language keeps, so [`NativeFlows::stored_inputs`] tells what it read.
    Stores,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    /// A list's elements, an instance's fields, or the keys of a map or a set.
    Items,
    Values,
}

/// Something that a native gave.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Result,
    Object(ObjectId),
    /// An object's value under a key, or under a field's name.
    Entry(ObjectId, &'a Recorded),
}

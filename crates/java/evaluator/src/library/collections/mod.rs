//! Lists, sets, queues and maps.

mod backing;
pub mod bits;
mod factories;
mod inherited;
mod iterators;
mod lookup;
mod maps;
mod origins;
mod priority;
mod sequences;
mod table;

pub use self::backing::{CHANGED_UNDER_VIEW, MapPart};
pub use self::factories::{construct, factories, utilities};
pub use self::inherited::{inherited, is_skeleton};
pub use self::iterators::{Iteration, iterator};
pub use self::origins::{CollectionNotes, ORDER_OF_ACCESS, Origin};
pub use self::table::{KeyOrder, Table};
use super::LibraryCall;
use crate::abrupt::Completion;
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const TABLES: &[&[&str]] = &[
    bits::BIT_SET,
    factories::FACTORIES,
    factories::UTILITIES,
    inherited::INHERITED,
    iterators::ITERATOR,
    maps::MAP,
    sequences::COLLECTION,
    sequences::LIST,
    sequences::QUEUE,
    sequences::SORTED,
];

pub const ARRAY_LIST: &str = "java.util.ArrayList";
const LIST: &str = "java.util.List";
const SET: &str = "java.util.Set";
const MAP: &str = "java.util.Map";

pub fn call(
    jvm: &mut Interpreter,
    call: LibraryCall,
    receiver: &JValue,
    is_super: bool,
) -> Completion<Option<JValue>> {
    // These read the JDK's own fields and call nothing that a subclass may have overridden.
    let is_direct = is_super && ["size", "get", "isEmpty"].contains(&call.name);
    let own = &jvm.backing_of(receiver, is_direct)?;
    let compares_members = ["equals", "hashCode", "containsValue", "containsAll"].contains(&call.name)
        || (call.name == "contains" && own.part != Some(MapPart::Keys));
    if compares_members && own.is_by_identity(jvm) {
        return Err(own.unsupported(&format!("`{}` of this", call.name)));
    }
    let is = |interface| own.is(jvm, interface);
    let is_map = is(MAP);
    let is_sorted = is("java.util.SortedSet") || is("java.util.SortedMap");
    let is_queue = is("java.util.Queue") || is("java.util.Stack");
    let is_list = is(LIST);
    let mut result = None;
    if is_sorted {
        result = sequences::sorted(jvm, call, own)?;
    }
    if result.is_none() && is_map {
        return maps::map(jvm, call, own);
    }
    if result.is_none() && is_queue {
        result = sequences::queue(jvm, call, own)?;
    }
    if result.is_none() && is_list {
        result = sequences::list(jvm, call, own)?;
    }
    if result.is_none() { sequences::collection(jvm, call, own) } else { Ok(result) }
}

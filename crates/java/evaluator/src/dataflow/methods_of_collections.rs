//! Which part of a collection, a map or a builder each of its methods reads.

use wavestep_model::Shape;

use crate::classes::MemberName;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It puts its last argument in, and reads nothing that was there.
    Adds,
    /// It uses the element whose index is its first argument.
    AtIndex,
    /// It uses the entry or the member that its first argument names.
    AtKey,
    /// It gives an element from one end, or else whichever has the value of its result.
    First,
    Last,
    Size,
    Clears,
    /// It gives another way to reach the content, and reads none of it yet.
    View,
    Whole,
}

pub fn access(member: &MemberName, shape: Shape, class: &str) -> Access {
    let is_keyed = shape.has_entries();
    let has_index = member.parameters.first().is_some_and(|first| first == "int");
    let takes_nothing = member.parameters.is_empty();
    match member.name.as_str() {
        "size" | "isEmpty" | "length" | "empty" => Access::Size,
        "clear" => Access::Clears,
        "add" | "contains" | "containsKey" | "get" | "getOrDefault" | "put" | "putIfAbsent" | "remove"
        | "replace" | "merge" | "compute" | "computeIfAbsent" | "computeIfPresent" | "getProperty"
        | "setProperty"
            if is_keyed && !takes_nothing =>
        {
            Access::AtKey
        }
        "get" | "set" | "remove" | "charAt" | "setCharAt" | "elementAt" if has_index => Access::AtIndex,
        "add" | "addFirst" | "addLast" | "addElement" | "offer" | "offerFirst" | "offerLast" | "push"
        | "put" | "putFirst" | "putLast" | "append" | "insert" => Access::Adds,
        "peek" | "pop" if class == "java.util.Stack" => Access::Last,
        "peek" | "pop" | "poll" | "take" | "element" | "remove" | "first" | "firstKey" | "firstElement"
        | "getFirst" | "peekFirst" | "pollFirst" | "removeFirst" | "takeFirst"
            if takes_nothing =>
        {
            Access::First
        }
        "last" | "lastKey" | "lastElement" | "getLast" | "peekLast" | "pollLast" | "removeLast"
        | "takeLast" => Access::Last,
        "iterator" | "listIterator" | "stream" | "parallelStream" | "keySet" | "values" | "entrySet" => {
            Access::View
        }
        _ => Access::Whole,
    }
}

/// Whether a call on a view, an iterator or a stream only gives another.
pub fn gives_view(member: &MemberName) -> bool {
    let is_stream = member.result.starts_with("java.util.stream.") && member.result.ends_with("Stream");
    is_stream || member.result.ends_with("Iterator")
}

/// Whether the library may call this on the program's objects while it compares, hashes or prints them.
pub fn is_common_callback(name: &str) -> bool {
    ["equals", "hashCode", "toString", "compareTo", "compare"].contains(&name)
}

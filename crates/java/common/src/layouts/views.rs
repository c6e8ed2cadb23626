//! The kinds of view whose content is worked out when it is read, from the collection that the view is of.

use wavestep_model::{Shape, Type, TypeId};

/// The first cell of each is the collection, but for [`View::Bits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// For this and the next two, a second cell says whether the order is reversed.
    Keys,
    Values,
    Entries,
    ReversedList,
    ReversedSet,
    ReversedMap,
    /// Its other cells are its offset and its size.
    Sublist,
    /// Its other cells are [`SUBMAP_CELLS`].
    Submap,
    /// A `BitSet`, whose cells are its words.
    Bits,
}

/// `lowInclusive` or `highInclusive` is null if there is no such bound.
pub const SUBMAP_CELLS: [&str; 7] =
    ["map", "low", "lowInclusive", "high", "highInclusive", "descending", "comparator"];

/// How each is named among the `members` of a type.
const NAMES: [(View, &str); 9] = [
    (View::Keys, "<keys>"),
    (View::Values, "<values>"),
    (View::Entries, "<entries>"),
    (View::ReversedList, "<reversed list>"),
    (View::ReversedSet, "<reversed set>"),
    (View::ReversedMap, "<reversed map>"),
    (View::Sublist, "<sublist>"),
    (View::Submap, "<submap>"),
    (View::Bits, "<bits>"),
];

impl View {
    pub fn of(declared: &Type) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, name)| declared.members.iter().any(|member| member == name))
            .map(|(view, _)| *view)
    }

    /// The shape that it is shown with.
    pub fn shape(self) -> Shape {
        match self {
            Self::Values | Self::ReversedList | Self::Sublist => Shape::List,
            Self::Keys | Self::ReversedSet | Self::Bits => Shape::Set,
            Self::Entries | Self::ReversedMap | Self::Submap => Shape::Map,
        }
    }

    /// Makes a type that of a view of this kind, and declares the one that it is shown as.
    pub fn mark(self, stored: &mut Type, shape: Shape, declare: impl FnOnce(Type) -> TypeId) {
        let members = vec![super::IN_ITS_ORDER.into()];
        stored.shown_as = Some(declare(Type { shape, fields: Vec::new(), members, ..stored.clone() }));
        stored
            .members
            .extend(NAMES.iter().filter(|(view, _)| *view == self).map(|(_, name)| name.to_string()));
    }
}

//! The instructions. Each takes 16 bytes, so that a number or a far jump fits inside it and needs no table.
//!
//! An instruction does its usual case itself, and leaves any other operands to the language's
//! [`Runtime`](crate::Runtime).

use wavestep_model::FunctionId;

use crate::number::Offset;
use crate::{Kind, NativeId, Operator, Tag};

/// A place in the current frame. The top-level frame starts with the globals.
pub type Register = u16;

/// A place in the program's code.
pub type Address = u32;

/// How many registers a frame can name.
pub const WINDOW: usize = 1 << Register::BITS;

/// `into` takes the result. A branch goes `to` its address if its test comes out as `when`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Op {
    /// Gives an address to a step that has no work.
    Pass,
    Move {
        into: Register,
        from: Register,
    },
    LoadBool {
        into: Register,
        truth: bool,
    },
    LoadNumber {
        into: Register,
        number: f64,
    },
    LoadText {
        into: Register,
        text: u32,
    },
    GetGlobal {
        into: Register,
        global: Register,
    },
    /// Fails, as reading does, if the global's declaration has not run.
    SetGlobal {
        global: Register,
        from: Register,
    },
    Expect {
        kind: Kind,
        into: Register,
        from: Register,
        subject: u32,
    },

    Add {
        into: Register,
        left: Register,
        right: Register,
    },
    Subtract {
        into: Register,
        left: Register,
        right: Register,
    },
    Multiply {
        into: Register,
        left: Register,
        right: Register,
    },
    Divide {
        into: Register,
        left: Register,
        right: Register,
    },
    Remainder {
        into: Register,
        left: Register,
        right: Register,
    },
    AddNumber {
        into: Register,
        left: Register,
        number: f64,
    },
    SubtractNumber {
        into: Register,
        left: Register,
        number: f64,
    },
    MultiplyNumber {
        into: Register,
        left: Register,
        number: f64,
    },
    /// The number is not zero.
    DivideNumber {
        into: Register,
        left: Register,
        number: f64,
    },
    /// The number is a [whole divisor](crate::number::is_whole_divisor).
    RemainderNumber {
        into: Register,
        left: Register,
        number: f64,
    },
    Negate {
        into: Register,
        from: Register,
    },
    Floor {
        into: Register,
        from: Register,
    },
    SquareRoot {
        into: Register,
        from: Register,
    },

    Jump {
        to: Address,
    },
    If {
        when: bool,
        test: Register,
        to: Address,
    },
    IfEqual {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfLess {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfAtMost {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfGreater {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfAtLeast {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfEqualNumber {
        when: bool,
        left: Register,
        to: Address,
        number: f64,
    },
    IfLessNumber {
        when: bool,
        left: Register,
        to: Address,
        number: f64,
    },
    IfAtMostNumber {
        when: bool,
        left: Register,
        to: Address,
        number: f64,
    },
    IfGreaterNumber {
        when: bool,
        left: Register,
        to: Address,
        number: f64,
    },
    IfAtLeastNumber {
        when: bool,
        left: Register,
        to: Address,
        number: f64,
    },
    /// Starts a loop: puts a list of the items in `cursor`, and a count of those taken in the next register.
    Iterate {
        cursor: Register,
        from: Register,
    },
    /// Takes the next item and jumps, if there is one.
    Next {
        into: Register,
        cursor: Register,
        to: Address,
    },

    NewList {
        into: Register,
        first: Register,
        count: u16,
    },
    NewMap {
        into: Register,
    },
    /// With an offset, the key is a number. So too for a store.
    Index {
        into: Register,
        left: Register,
        right: Register,
        offset: Offset,
    },
    IndexAt {
        into: Register,
        left: Register,
        index: u32,
    },
    Store {
        container: Register,
        key: Register,
        from: Register,
        offset: Offset,
    },
    Length {
        into: Register,
        from: Register,
    },
    Push {
        list: Register,
        from: Register,
    },
    Has {
        into: Register,
        left: Register,
        right: Register,
    },

    /// The callee's frame starts at `first`, so the arguments are its first registers.
    Call {
        into: Register,
        first: Register,
        function: FunctionId,
        entry: Address,
    },
    Native {
        into: Register,
        first: Register,
        count: u16,
        native: NativeId,
    },
    Return {
        from: Register,
    },
    ReturnNothing,

    Debugger,
    Halt,

    /// A value that is not on the heap.
    Load {
        into: Register,
        kind: Kind,
        bits: u64,
    },
    /// These take two integers, and wrap at the width of the wider.
    AddWhole {
        into: Register,
        left: Register,
        right: Register,
    },
    SubtractWhole {
        into: Register,
        left: Register,
        right: Register,
    },
    MultiplyWhole {
        into: Register,
        left: Register,
        right: Register,
    },
    AddInt {
        into: Register,
        left: Register,
        number: i32,
    },
    /// The number is above zero.
    RemainderInt {
        into: Register,
        left: Register,
        number: i32,
    },
    /// Division and the operators on bits.
    Whole {
        operator: Operator,
        into: Register,
        left: Register,
        right: Register,
    },
    IfLessWhole {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfAtMostWhole {
        when: bool,
        left: Register,
        right: Register,
        to: Address,
    },
    IfLessInt {
        when: bool,
        left: Register,
        number: i32,
        to: Address,
    },
    IfNull {
        when: bool,
        test: Register,
        to: Address,
    },

    /// As an index and a store, for a list and a 32-bit integer.
    Element {
        into: Register,
        list: Register,
        index: Register,
    },
    SetElement {
        list: Register,
        index: Register,
        from: Register,
    },
    NewInstance {
        into: Register,
        tag: Tag,
        fields: u16,
    },
    Size {
        into: Register,
        from: Register,
    },
    Join {
        into: Register,
        left: Register,
        right: Register,
    },
    Field {
        into: Register,
        instance: Register,
        index: u16,
    },
    SetField {
        instance: Register,
        index: u16,
        from: Register,
    },
    /// Calls what the class of the first argument has for the method.
    CallMethod {
        into: Register,
        first: Register,
        count: u16,
        method: FunctionId,
    },
    /// The register before `first` holds the function's number.
    CallNumbered {
        into: Register,
        first: Register,
    },

    Throw {
        from: Register,
    },
    /// Runs a `finally` block, and leaves in `link` where to come back to.
    Detour {
        link: Register,
        to: Address,
    },
    Rejoin {
        link: Register,
    },
    Backtrace {
        into: Register,
    },
}

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    /// The register that takes its result.
    pub(crate) fn result(&self) -> Option<Register> {
        match *self {
            Self::Move { into, .. }
            | Self::LoadBool { into, .. }
            | Self::LoadNumber { into, .. }
            | Self::LoadText { into, .. }
            | Self::GetGlobal { into, .. }
            | Self::Expect { into, .. }
            | Self::Add { into, .. }
            | Self::Subtract { into, .. }
            | Self::Multiply { into, .. }
            | Self::Divide { into, .. }
            | Self::Remainder { into, .. }
            | Self::AddNumber { into, .. }
            | Self::SubtractNumber { into, .. }
            | Self::MultiplyNumber { into, .. }
            | Self::DivideNumber { into, .. }
            | Self::RemainderNumber { into, .. }
            | Self::Negate { into, .. }
            | Self::Floor { into, .. }
            | Self::SquareRoot { into, .. }
            | Self::Next { into, .. }
            | Self::NewList { into, .. }
            | Self::NewMap { into, .. }
            | Self::Index { into, .. }
            | Self::IndexAt { into, .. }
            | Self::Length { into, .. }
            | Self::Has { into, .. }
            | Self::Call { into, .. }
            | Self::Native { into, .. }
            | Self::Load { into, .. }
            | Self::AddWhole { into, .. }
            | Self::SubtractWhole { into, .. }
            | Self::MultiplyWhole { into, .. }
            | Self::AddInt { into, .. }
            | Self::RemainderInt { into, .. }
            | Self::Whole { into, .. }
            | Self::Element { into, .. }
            | Self::NewInstance { into, .. }
            | Self::Size { into, .. }
            | Self::Join { into, .. }
            | Self::Field { into, .. }
            | Self::CallMethod { into, .. }
            | Self::CallNumbered { into, .. }
            | Self::Backtrace { into, .. }
            | Self::Iterate { cursor: into, .. } => Some(into),
            _ => None,
        }
    }

    /// The registers that an operator, a test, a store or a native works on, in order.
    pub(crate) fn operands(&self) -> Vec<Register> {
        match *self {
            Self::Expect { from: only, .. }
            | Self::Negate { from: only, .. }
            | Self::Floor { from: only, .. }
            | Self::SquareRoot { from: only, .. }
            | Self::Iterate { from: only, .. }
            | Self::Length { from: only, .. }
            | Self::Size { from: only, .. }
            | Self::AddNumber { left: only, .. }
            | Self::SubtractNumber { left: only, .. }
            | Self::MultiplyNumber { left: only, .. }
            | Self::DivideNumber { left: only, .. }
            | Self::RemainderNumber { left: only, .. }
            | Self::IfEqualNumber { left: only, .. }
            | Self::IfLessNumber { left: only, .. }
            | Self::IfAtMostNumber { left: only, .. }
            | Self::IfGreaterNumber { left: only, .. }
            | Self::IfAtLeastNumber { left: only, .. }
            | Self::IndexAt { left: only, .. }
            | Self::AddInt { left: only, .. }
            | Self::RemainderInt { left: only, .. }
            | Self::IfLessInt { left: only, .. }
            | Self::If { test: only, .. }
            | Self::IfNull { test: only, .. }
            | Self::Field { instance: only, .. } => vec![only],
            Self::Add { left, right, .. }
            | Self::Subtract { left, right, .. }
            | Self::Multiply { left, right, .. }
            | Self::Divide { left, right, .. }
            | Self::Remainder { left, right, .. }
            | Self::IfEqual { left, right, .. }
            | Self::IfLess { left, right, .. }
            | Self::IfAtMost { left, right, .. }
            | Self::IfGreater { left, right, .. }
            | Self::IfAtLeast { left, right, .. }
            | Self::Index { left, right, .. }
            | Self::Has { left, right, .. }
            | Self::AddWhole { left, right, .. }
            | Self::SubtractWhole { left, right, .. }
            | Self::MultiplyWhole { left, right, .. }
            | Self::Whole { left, right, .. }
            | Self::IfLessWhole { left, right, .. }
            | Self::IfAtMostWhole { left, right, .. }
            | Self::Join { left, right, .. } => vec![left, right],
            Self::Element { list, index, .. } => vec![list, index],
            Self::Push { list: object, from } | Self::SetField { instance: object, from, .. } => {
                vec![object, from]
            }
            Self::Store { container, key, from, .. } => vec![container, key, from],
            Self::SetElement { list, index, from } => vec![list, index, from],
            Self::Native { first, count, .. } => (0..count).map(|index| first.wrapping_add(index)).collect(),
            _ => Vec::new(),
        }
    }

    /// Where it may jump.
    pub(crate) fn target(&mut self) -> Option<&mut Address> {
        match self {
            Self::Jump { to }
            | Self::If { to, .. }
            | Self::IfEqual { to, .. }
            | Self::IfLess { to, .. }
            | Self::IfAtMost { to, .. }
            | Self::IfGreater { to, .. }
            | Self::IfAtLeast { to, .. }
            | Self::IfEqualNumber { to, .. }
            | Self::IfLessNumber { to, .. }
            | Self::IfAtMostNumber { to, .. }
            | Self::IfGreaterNumber { to, .. }
            | Self::IfAtLeastNumber { to, .. }
            | Self::IfLessWhole { to, .. }
            | Self::IfAtMostWhole { to, .. }
            | Self::IfLessInt { to, .. }
            | Self::IfNull { to, .. }
            | Self::Detour { to, .. }
            | Self::Next { to, .. } => Some(to),
            _ => None,
        }
    }
}

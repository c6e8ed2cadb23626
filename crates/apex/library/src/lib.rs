//! Apex's system library. A member is declared once: in a class under `apex/`, whose folder is its namespace,
//! or in a table of natives, whose signatures are added to that class's source.
//!
//! A native never runs Apex. Whatever may call the program's own code, such as an `equals`, is written in Apex.

#[macro_use]
mod native;
mod call;
mod classes;
mod core;
mod database;
mod instances;
mod records;
mod runtime;
mod system;

use std::sync::LazyLock;

pub use crate::classes::{LibraryFile, files};
pub use crate::core::exceptions::{stack_of, stack_trace};
pub use crate::database::{
    ADMINISTRATOR, Data, Fields, INSERTED_MARK, Replica, misfit, parse_formula, stored_rows,
};
use crate::native::Native;
pub use crate::runtime::ApexRuntime;

/// By number.
static NATIVES: LazyLock<Vec<&Native>> = LazyLock::new(|| {
    core::TABLES
        .iter()
        .chain(records::TABLES)
        .chain(database::TABLES)
        .chain(system::TABLES)
        .flat_map(|table| table.iter())
        .collect()
});

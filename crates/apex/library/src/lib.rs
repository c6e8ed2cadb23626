//! Apex's system library, put together from this crate, the runtime and the database. A member is declared once: in
//! a class under `apex/`, whose folder is its namespace, or in a table of natives, whose signatures are added to that
//! class's source.

mod classes;
mod system;

use std::sync::{Arc, LazyLock};

use wavestep_apex_compiler::Model;
use wavestep_apex_runtime::ApexRuntime;
use wavestep_apex_runtime::native::Native;

pub use crate::classes::{LibraryFile, files};

/// Every native method, by number.
static NATIVES: LazyLock<Vec<&Native>> = LazyLock::new(|| {
    let crates =
        [wavestep_apex_runtime::NATIVE_TABLES, wavestep_apex_database::NATIVE_TABLES, system::NATIVE_TABLES];
    crates.into_iter().flatten().copied().flatten().collect()
});

/// What the VM needs to run a program that was compiled with [`files`].
pub fn runtime(model: Arc<Model>) -> ApexRuntime {
    ApexRuntime::new(model, &NATIVES)
}

//! Whether the running code respects sharing, which depends on the classes on the stack.

use wavestep_apex_compiler::{ClassKind, Model, Role};
use wavestep_apex_syntax::tree::Modifier;
use wavestep_model::FunctionId;

/// Whether the running code respects sharing. A class that neither declares nor inherits a sharing modifier does as its
/// caller does. `System.runAs` turns sharing on, and a trigger turns it off.
pub fn shares(model: &Model, calls: &[FunctionId]) -> bool {
    let mut is_inherited = false;
    for method in calls.iter().map(|&function| &model[function]) {
        let outer = &model[model.top_level(method.class)];
        match model.lineage(method.class).find_map(|class| model[class].sharing) {
            _ if method.role == Role::Test => return true,
            Some(Modifier::InheritedSharing) => is_inherited = true,
            Some(word) => return word == Modifier::WithSharing,
            None if outer.kind == ClassKind::Trigger => return false,
            // A job begins a transaction, where only `inherited sharing` asks for it.
            None if outer.is_library && outer.name == "Jobs" => return is_inherited,
            None => {}
        }
    }
    true
}

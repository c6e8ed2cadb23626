//! The languages that the `wavestep` command knows. A program goes to the first that accepts it.

use wavestep_engine::Language;

pub fn built_in() -> Vec<Box<dyn Language>> {
    vec![
        Box::new(wavestep_dap_client::AnyAdapter),
        Box::new(wavestep_dap_client::Dart),
        Box::new(wavestep_jdwp::LiveJava),
        Box::new(wavestep_rules::Rules::default()),
        Box::new(wavestep_apex_project::Apex),
        Box::new(wavestep_java_recorder::Java),
    ]
}

/// A host's own languages, and then the built-in ones.
pub fn with(hosted: impl IntoIterator<Item = crate::Language>) -> Vec<Box<dyn Language>> {
    let hosted = hosted.into_iter().chain([wavestep_calc::language()]);
    hosted.map(wavestep_embedding::internal::for_engine).chain(built_in()).collect()
}

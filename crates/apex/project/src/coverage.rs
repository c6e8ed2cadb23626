//! Which lines of a project's classes the tests have reached.

use std::collections::BTreeMap;

use wavestep_engine::suite::Coverage;

use crate::Build;

impl Build {
    /// As on the platform, test classes are left out. So are stubs, and classes that do not compile.
    pub fn coverage(&self, counts: &[u64]) -> Vec<Coverage> {
        let model = &self.model;
        let catalog = self.program.catalog();
        let mut files = BTreeMap::new();
        for (site, &count) in catalog.sites().iter().zip(counts) {
            let class = &model[model.top_level(model[site.function].class)];
            if !class.is_library
                && !class.is_stand_in
                && !class.is_test
                && !model.errors.contains_key(&class.source)
            {
                let new = || Coverage {
                    name: class.name.clone(),
                    file: catalog[class.source].name.clone(),
                    lines: BTreeMap::new(),
                };
                let most = files
                    .entry(class.name.to_lowercase())
                    .or_insert_with(new)
                    .lines
                    .entry(site.line)
                    .or_default();
                *most = count.max(*most);
            }
        }
        files.into_values().collect()
    }
}

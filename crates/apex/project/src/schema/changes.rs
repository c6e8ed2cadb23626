//! The objects that change data capture publishes.

use wavestep_apex_compiler::schema::{Column, ColumnKind, Object};
use wavestep_model::Source;

use super::Builder;
use crate::Project;

const ENDING: &str = "ChangeEvent";

impl Builder {
    /// Nearly every object has one, so only those that the code names are made.
    pub(super) fn add_change_events(&mut self, project: &Project) {
        // A file that cannot be read is reported when it is compiled.
        for source in project.code().filter_map(|path| Source::read(path, None).ok()) {
            let text = source.text();
            for (end, _) in text.match_indices(ENDING) {
                let stem =
                    text[..end].rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
                self.add_change_event(stem.unwrap_or_default());
            }
        }
    }

    fn add_change_event(&mut self, stem: &str) {
        let name = format!("{stem}{ENDING}");
        let changed = if stem.ends_with("__") { format!("{stem}c") } else { stem.into() };
        if self.find(&name).is_some() {
            return;
        }
        let Some(changed) = self.find(&changed) else { return };
        let own = [("ChangeEventHeader", ColumnKind::ComplexValue), ("ReplayId", ColumnKind::String)];
        let own = own.map(|(name, kind)| Column {
            name: name.into(),
            label: name.into(),
            kind,
            ..Column::default()
        });
        let copied = changed.columns.iter().filter(|column| column.formula.is_none());
        let copied = copied.map(|column| Column { is_required: false, cascades: false, ..column.clone() });
        let label = format!("{} Change Event", changed.label);
        let columns = copied.chain(own).collect();
        self.schema.objects.push(Object {
            name,
            plural_label: label.clone(),
            label,
            columns,
            ..Object::default()
        });
    }
}

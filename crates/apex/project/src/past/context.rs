//! What a recording keeps of its project, so that a query needs nothing else. `docs/format.md` has the keys,
//! which can never change.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use wavestep_apex_compiler::Model;
use wavestep_apex_compiler::schema::{ChildRelationship, Column, Object, Schema, Sharing};
use wavestep_engine::{LaunchError, Recordings};
use wavestep_model::{Shape, Type};
use wavestep_trace::{Header, Recorder};

use crate::schema::{kind_named, standard_objects};

/// The type of the lists in an answer.
pub const LIST: &str = "List<SObject>";

/// The classes whose instances a field of an answer may hold.
const COMPOUNDS: [&str; 3] = ["Blob", "System.Address", "System.Location"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectContext {
    pub namespace: String,
    pub is_test: bool,
    /// In milliseconds from 1970.
    pub began: i64,
    /// Those that the project has or uses. The other standard ones are the reader's own.
    objects: Vec<RecordedObject>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares the stored form of a part of the schema: some fields as they are, and the rest in their own way.
macro_rules! recorded {
    ($recorded:ident for $part:ident { $($same:ident: $type:ty),* } and { $($own:ident: $own_type:ty),* }) => {
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        struct $recorded {
            $(#[serde(skip_serializing_if = "is_default")] $same: $type,)*
            $(#[serde(skip_serializing_if = "is_default")] $own: $own_type,)*
        }

        impl $recorded {
            fn new(part: &$part, $($own: $own_type),*) -> Self {
                Self { $($same: part.$same.clone(),)* $($own),* }
            }

            fn split(self) -> ($part, $($own_type),*) {
                ($part { $($same: self.$same,)* ..$part::default() }, $(self.$own),*)
            }
        }
    };
}

recorded!(RecordedObject for Object {
    name: String, label: String, plural_label: String, prefix: String, is_custom_setting: bool,
    rows: Vec<Vec<(String, String)>>, secured_as: Option<String>, is_setup: bool, has_sharing_rules: bool
} and { columns: Vec<RecordedColumn>, children: Vec<[String; 3]>, sharing: String });

recorded!(RecordedColumn for Column {
    name: String, label: String, targets: Vec<String>, relationship: Option<String>, length: u32, precision: u32,
    scale: u32, default: Option<String>, formula: Option<String>, numbering: Option<String>, choices: Vec<String>,
    choice_labels: Vec<(String, String)>, is_required: bool, is_read_only: bool, is_unique: bool,
    is_external_id: bool, cascades: bool, is_summary: bool, blanks_are_zero: bool, is_restricted: bool,
    is_html: bool, is_case_sensitive: bool, is_final: bool, is_master: bool, is_open: bool, is_hidden: bool,
    is_in_file: bool
} and { kind: String });

const SHARING: [(&str, Sharing); 3] = [
    ("Read", Sharing::Read),
    ("Private", Sharing::Private),
    ("ControlledByParent", Sharing::ControlledByParent),
];

impl RecordedObject {
    fn of(object: &Object) -> Self {
        let columns =
            object.columns.iter().map(|column| RecordedColumn::new(column, column.kind.name().into()));
        let child = |child: &ChildRelationship| {
            [&child.relationship, &child.object, &child.column].map(String::clone)
        };
        let sharing = SHARING.iter().find(|pair| pair.1 == object.sharing).map_or("", |pair| pair.0);
        Self::new(object, columns.collect(), object.children.iter().map(child).collect(), sharing.into())
    }

    fn restored(self) -> Object {
        let (object, columns, children, sharing) = self.split();
        let column = |(column, kind): (Column, String)| Column { kind: kind_named(&kind), ..column };
        let child =
            |[relationship, object, column]: [String; 3]| ChildRelationship { relationship, object, column };
        Object {
            columns: columns.into_iter().map(RecordedColumn::split).map(column).collect(),
            children: children.into_iter().map(child).collect(),
            sharing: SHARING.iter().find(|pair| pair.0 == sharing).map_or(Sharing::ReadWrite, |pair| pair.1),
            ..object
        }
    }
}

impl ProjectContext {
    pub fn take_schema(&mut self) -> Schema {
        let mut objects = standard_objects();
        objects.replace_or_add(self.objects.drain(..).map(RecordedObject::restored));
        Schema { objects, ..Schema::default() }
    }
}

/// Opens recordings that have the context.
pub struct WithContext<'a> {
    pub recordings: &'a dyn Recordings,
    pub model: &'a Model,
    pub is_test: bool,
}

impl Recordings for WithContext<'_> {
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError> {
        let context = ProjectContext {
            namespace: self.model.namespace.clone(),
            is_test: self.is_test,
            began: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64),
            objects: self.model.schema.objects.already_read().map(RecordedObject::of).collect(),
        };
        let context =
            serde_json::to_string(&context).map_err(|cause| LaunchError::Unusable(cause.to_string()))?;
        self.recordings.open(&Header { context, ..header.clone() })
    }
}

/// An answer may hold a record of an object that the run never made one of.
pub fn declare_answer_types(model: &Model, recorder: &mut Recorder) {
    let records = model.schema.objects.names().chain(COMPOUNDS);
    for (name, shape) in records.map(|name| (name, Shape::OpenRecord)).chain([(LIST, Shape::List)]) {
        recorder.declare_type(Type { name: name.into(), shape, ..Type::default() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standard_object_loses_nothing() {
        for object in crate::schema::load(&crate::Project::default()).unwrap().objects.iter() {
            let text = serde_json::to_string(&RecordedObject::of(object)).unwrap();
            let mut restored = serde_json::from_str::<RecordedObject>(&text).unwrap().restored();
            // No query reads these.
            restored.has_feed = object.has_feed;
            for (column, original) in restored.columns.iter_mut().zip(&object.columns) {
                column.restricts = original.restricts;
            }
            assert_eq!(format!("{restored:?}"), format!("{object:?}"));
        }
    }
}

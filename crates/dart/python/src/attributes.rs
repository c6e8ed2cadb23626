//! Attributes, the members of enums, and `isinstance`.

use wavestep_expressions::computed::Located;
use wavestep_expressions::{Fault, Found};
use wavestep_model::{ArcStr, Catalog, Shape, Type, Value};

use crate::evaluate::Evaluation;
use crate::sources::is_ordinary_class;
use crate::values::{Item, Kind, View, inherits};

const BUILT_IN_CLASSES: [&str; 14] = [
    "NoneType",
    "bool",
    "int",
    "float",
    "complex",
    "str",
    "bytes",
    "bytearray",
    "list",
    "tuple",
    "dict",
    "set",
    "frozenset",
    "range",
];

/// Whether an attribute of this name may be found other than as a field of that name.
pub fn is_derived(name: &str, catalog: &Catalog) -> bool {
    let has = |name: &str| catalog.types().iter().flat_map(|class| &class.fields).any(|field| field == name);
    (name.starts_with("__") && !has(name))
        || (matches!(name, "name" | "value") && has("_name_"))
        || catalog.types().iter().any(|class| tuple_field(class, name).is_some())
}

/// The index that a name stands for in a named tuple.
fn tuple_field(class: &Type, name: &str) -> Option<i64> {
    class.members.iter().find_map(|member| member.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

impl Evaluation<'_, '_> {
    /// What a recorded object holds under exactly this name.
    pub fn stored(&mut self, object: &Item, name: &str) -> Result<Option<Located<Kind>>, Fault> {
        let &Item::Value(Value::Object(id)) = object else { return Ok(None) };
        Ok(self.evaluator.reader().field(id, &name.into())?.map(|cell| Found::from(cell).into()))
    }

    pub fn attribute(&mut self, parent: &Item, name: &ArcStr) -> Result<Located<Kind>, Fault> {
        if let Some(found) = self.stored(parent, name)? {
            return Ok(found);
        }
        if let Some(type_id) = self.class_of(parent)? {
            let class = &self.catalog()[type_id];
            if let Some(index) = tuple_field(class, name) {
                return self.index(parent, &Item::integer(index));
            }
            // A class stores `__secret` as `_Class__secret`, and an enum stores `name` as `_name_`.
            let is_enum = class.fields.iter().any(|field| field == "_name_");
            let is_stored_as = |field: &&String| match name.as_str() {
                "name" | "value" => is_enum && **field == format!("_{name}_"),
                _ => name.starts_with("__") && field.starts_with('_') && field.ends_with(name.as_str()),
            };
            if let [field] = &class.fields.iter().filter(is_stored_as).cloned().collect::<Vec<_>>()[..] {
                return self.stored(parent, field)?.ok_or(Fault::Unknown);
            }
        }
        match self.view(parent, "")? {
            View::None => Err(Fault::Operand(".", "None")),
            View::Text(_) | View::Collection(..) if name == "length" => Ok(self.length(parent)?.into()),
            // It may be a property, or belong to the class.
            _ => Err(Fault::Untold(format!("the recording has no attribute `{name}` of this object").into())),
        }
    }

    /// The name of a member of an enum.
    pub fn member_name(&mut self, item: &Item) -> Result<Option<ArcStr>, Fault> {
        Ok(match self.stored(item, "_name_")? {
            Some(Located { value: Item::Value(Value::Text(name)), .. }) => Some(name),
            _ => None,
        })
    }

    /// Whether a value is the one that a name such as `RED` or `Color.RED` stands for.
    pub fn is_named(&mut self, item: &Item, constant: &str) -> Result<bool, Fault> {
        let mut whole = constant.to_owned();
        let mut is_comparable = matches!(self.view(item, "")?, View::None);
        if let Some((type_id, name)) = self.class_of(item)?.zip(self.member_name(item)?) {
            let class = &self.catalog()[type_id];
            if !constant.contains('.') {
                whole = format!("{}.{constant}", class.name);
            }
            if whole == format!("{}.{name}", class.name) {
                return Ok(true);
            }
            // Members of two enums of numbers may be equal.
            is_comparable = class.shape == Shape::Record || whole.split('.').next() == Some(&class.name);
        }
        // Any other name of the class may be an alias of this member.
        if is_comparable && self.catalog().types().iter().any(|class| class.members.contains(&whole)) {
            return Ok(false);
        }
        Err(Fault::Untold(format!("the recording does not tell what `{constant}` is").into()))
    }

    pub fn is_instance(&mut self, item: &Item, classes: &[String]) -> Result<bool, Fault> {
        let view = self.view(item, "")?;
        let class = match self.class_of(item)? {
            Some(type_id) => self.catalog()[type_id].clone(),
            None if !view.is_built_in() => return Err(self.unsupported("isinstance", &[&view])),
            None => {
                let base = if matches!(view, View::Bool(_)) { "int" } else { "object" };
                Type { name: view.type_name().into(), supertypes: vec![base.into()], ..Type::default() }
            }
        };
        if classes.iter().any(|name| name == "object" || inherits(&class, name)) {
            return Ok(true);
        }
        if class.supertypes.is_empty() && !BUILT_IN_CLASSES.contains(&class.name.as_str()) {
            return Err(Fault::Untold(
                format!("the supertypes of `{}` were not recorded", class.name).into(),
            ));
        }
        let is_sure = |name: &&String| {
            BUILT_IN_CLASSES.contains(&name.as_str()) || is_ordinary_class(name, self.catalog())
        };
        match classes.iter().find(|name| !is_sure(name)) {
            Some(name) => {
                Err(Fault::Untold(format!("the recording does not tell what belongs to `{name}`").into()))
            }
            None => Ok(false),
        }
    }
}

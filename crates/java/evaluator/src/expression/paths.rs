//! Variables, fields and elements. A recording stores a box as it does a primitive, so each is read with its
//! declared type.

use wavestep_classfile::access;
use wavestep_expressions::{Fault, Found, Node};
use wavestep_model::{ArcStr, Moment, Owner, Value, VariableId};

use super::forms::WrittenType;
use super::{StaticType, TypedValue, is_default};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::{FieldInfo, enclosing};
use crate::interpreter::{Holds, Interpreter};
use crate::library;
use crate::primitive::PrimitiveType;
use crate::value::{Identity, JValue};

/// How many objects may enclose an instance of an inner class.
const DEEPEST_NESTING: usize = 16;

impl Interpreter<'_, '_> {
    pub(super) fn path(&mut self, node: &mut Node) -> Completion<TypedValue> {
        match node {
            Node::Visible(_) => self.name(node),
            Node::Signal(signal) => {
                let variable = signal.root.variable;
                let found = self.evaluator.evaluate_common(node);
                self.variable(variable, found)
            }
            Node::Either(nodes) => match self.evaluate(&mut nodes[0]) {
                Err(Abrupt::Fault(Fault::Unbound(_))) => self.evaluate(&mut nodes[1]),
                first => first,
            },
            Node::Field(parent, name) => {
                let parent = self.evaluate(parent)?;
                self.field(&parent, name)
            }
            Node::Index(nodes) => {
                let parent = self.evaluate(&mut nodes[0])?;
                let key = self.evaluate(&mut nodes[1])?;
                self.index(&parent, &key.value)
            }
            _ => self.evaluate(node),
        }
    }

    pub(super) fn hidden_name(&mut self, node: &mut Node) -> Completion<TypedValue> {
        match node {
            // It has been tied to the `this` of one function.
            Node::Field(this, name) => {
                let this = self.evaluate(this)?;
                self.field(&this, name)
            }
            Node::Visible(name) => {
                let is_local = self.evaluator.bind(name)?.is_some_and(|(variable, is_field)| {
                    !is_field && matches!(self.classes().catalog[variable].owner, Owner::Local(_))
                });
                if !is_local && let Some(field) = self.member_in_scope(&name.name)? {
                    return Ok(field);
                }
                self.name(node)
            }
            _ => self.evaluate(node),
        }
    }

    fn name(&mut self, node: &mut Node) -> Completion<TypedValue> {
        let Node::Visible(name) = node else { return self.evaluate(node) };
        let Some((variable, is_field)) = self.evaluator.bind(name)? else {
            return self.unrecorded_name(name);
        };
        let name = name.name.clone();
        let found = self.evaluator.evaluate_common(node);
        if !is_field {
            return self.variable(variable, found);
        }
        found?;
        let this = self.this()?.ok_or(Fault::Unknown)?;
        self.field(&TypedValue { static_type: StaticType::OfVariable(variable), ..this.into() }, &name)
    }

    /// A static that is imported from the JDK, or whose class the run never loaded.
    fn unrecorded_name(&mut self, visible: &wavestep_expressions::VisibleName) -> Completion<TypedValue> {
        let name = &visible.name;
        if visible.candidates.is_empty() && visible.receivers.is_empty() && visible.dotted == name.as_str() {
            let classes = self.classes();
            if let Some(owner) = classes.visible_static_owner(name, self.frame_class()) {
                return self.typed_static(&owner, name);
            }
            for class in classes.static_imports(self.frame_class(), name) {
                if let Some(value) = library::static_field(self, &class, name)? {
                    return Ok(value.into());
                }
            }
        }
        Err(Fault::Unbound(name.clone()).into())
    }

    fn variable(&mut self, variable: VariableId, found: Result<Found, Fault>) -> Completion<TypedValue> {
        let declared = &self.evaluator.replay().catalog()[variable];
        let holds = Holds::of(&declared.type_name);
        if let Owner::Global(class) = &declared.owner {
            let may_be_uninitialised = match &found {
                Ok(found) => !self.evaluator.is_condition && is_default(&found.value),
                // A search takes a static for having no value until its class loads, unless it can never change.
                Err(Fault::Unassigned(_)) => {
                    !self.evaluator.is_condition || self.is_final(class, &declared.name)
                }
                Err(_) => false,
            };
            if may_be_uninitialised || self.scratch.static_field(class, &declared.name).is_some() {
                let class = class.clone();
                let name = declared.name.clone();
                return self.typed_static(&class, &name);
            }
        }
        let found = found?;
        let identity = Identity::Written(found.written.unwrap_or(Moment(0)));
        Ok(TypedValue {
            static_type: StaticType::OfVariable(variable),
            ..self.import_found(found, holds, identity)?
        })
    }

    fn is_final(&self, class: &str, name: &str) -> bool {
        self.classes()
            .declarations(class)
            .and_then(|file| file.field(name))
            .is_some_and(|field| field.is(access::FINAL))
    }

    pub(super) fn typed_static(&mut self, class: &str, name: &str) -> Completion<TypedValue> {
        let value = self.static_field(class, name)?;
        let classes = self.classes();
        let owner = classes.static_owner(class, name).unwrap_or(class);
        Ok(
            match (
                classes.static_variable(owner, name),
                classes.declarations(owner).and_then(|file| file.field(name)),
            ) {
                (Some(variable), _) => {
                    let cell = self.evaluator.reader().global(variable).clone();
                    let is_recorded =
                        !cell.value.is_absent() && self.scratch.static_field(owner, name).is_none();
                    TypedValue {
                        value,
                        static_type: StaticType::OfVariable(variable),
                        written: is_recorded.then_some(cell.written),
                    }
                }
                (_, Some(field)) => TypedValue::of_type(value, &field.type_name),
                _ => value.into(),
            },
        )
    }

    pub(super) fn written_static(&mut self, written: &WrittenType, name: &ArcStr) -> Completion<TypedValue> {
        let class = self.resolve_type(written)?;
        let classes = self.classes();
        match self.typed_static(&class, name) {
            // A library's enum is known by its constants' names.
            Err(Abrupt::Fault(Fault::Untold(_)))
                if classes.static_owner(&class, name).is_none() && name.starts_with(char::is_uppercase) =>
            {
                Ok(JValue::Constant(format!("{class}.{name}").into()).into())
            }
            result => result,
        }
    }

    /// The frame's own `this`, if it has one.
    pub(super) fn this(&mut self) -> Completion<Option<JValue>> {
        let at = self.evaluator.at;
        let replay = self.evaluator.replay();
        let Some(view) = replay.frame(at.thread, at.depth) else { return Ok(None) };
        let catalog = replay.catalog();
        let variable = catalog.locals(view.frame.function).iter().find(|&&id| catalog[id].name == "this");
        match variable.map(|&id| &view.local(id).value) {
            None | Some(Value::Absent) => Ok(None),
            Some(&Value::Object(id)) => Ok(Some(JValue::Recorded(id))),
            Some(_) => Err(Fault::Unknown.into()),
        }
    }

    /// The instance of a class that the frame's code is inside.
    pub(super) fn enclosing_instance(&mut self, class: &str) -> Completion<Option<JValue>> {
        let mut instance = self.this()?;
        for around in enclosing(self.frame_class()).take(DEEPEST_NESTING) {
            let Some(object) = instance.take() else { break };
            if around == class {
                return Ok(Some(object));
            }
            instance = self.outer_of(&object, around)?;
        }
        Ok(None)
    }

    /// The object that an instance of an inner class belongs to, as that class sees it.
    fn outer_of(&mut self, object: &JValue, class: &str) -> Completion<Option<JValue>> {
        let fields = self.classes().declarations(class).map_or(&[][..], |file| &file.fields);
        let index = match (fields.iter().find(|field| field.name.starts_with("this$")), object) {
            (Some(field), _) => Some(self.field_index(object, class, &field.name)?),
            (None, &JValue::Recorded(id)) if fields.is_empty() => {
                self.outline(id)?.0.fields.iter().rposition(|field| field.starts_with("this$"))
            }
            _ => None,
        };
        index.map(|index| self.cell(object, index, Holds::Reference)).transpose()
    }

    pub(super) fn field(&mut self, parent: &TypedValue, name: &ArcStr) -> Completion<TypedValue> {
        if let Some(field) = self.declared_member(parent, name)? {
            return Ok(field);
        }
        let classes = self.classes();
        let declared = self.static_type(parent);
        if let Some(declared) = declared
            && classes.static_owner(declared, name).is_some()
        {
            return self.typed_static(declared, name);
        }
        let class = self.class_of(&parent.value)?;
        if name == "length" && class.ends_with(']') {
            return Ok(JValue::from(self.length(&parent.value)?).into());
        }
        let mut holder = Some(parent.value.clone());
        for around in enclosing(&class).take(DEEPEST_NESTING) {
            let Some(object) = holder.take() else { break };
            if let Some((owner, field)) = classes.instance_field(around, name) {
                return self.declared_field(&object, owner, field);
            } else if classes.declarations(around).is_some() && !classes.has_recorded_field(around, name) {
                holder = self.outer_of(&object, around)?;
            }
        }
        if classes.has_recorded_field(&class, &format!("super${name}")) && declared != Some(&class) {
            return Err(Abrupt::untold(format!(
                "two classes of this object have a field `{name}`, and their code is not recorded"
            )));
        }
        let object = self.export(&parent.value)?;
        match self.evaluator.field(object, name) {
            Err(Fault::NoField(_)) if classes.static_owner(&class, name).is_some() => {
                self.typed_static(&class, name)
            }
            found => {
                let type_name = classes.field_type(&class, name);
                self.import_found(found?, Holds::of(type_name.unwrap_or_default()), Identity::Unsure)
            }
        }
    }

    pub(super) fn declared_field(
        &mut self,
        object: &JValue,
        owner: &str,
        field: &FieldInfo,
    ) -> Completion<TypedValue> {
        let index = self.field_index(object, owner, &field.name)?;
        let value = self.cell(object, index, Holds::of(&field.type_name))?;
        let static_type =
            if field.is_generic { StaticType::Unknown } else { StaticType::Named(field.type_name.clone()) };
        let written = match *object {
            JValue::Recorded(id) if self.scratch.assigned(id, index).is_none() => {
                Some(self.recorded_cell(id, index)?.written)
            }
            _ => None,
        };
        Ok(TypedValue { value, static_type, written })
    }

    fn index(&mut self, parent: &TypedValue, key: &JValue) -> Completion<TypedValue> {
        if self.is_array(parent.value.non_null()?)?
            && let Ok(index) = key.widened(PrimitiveType::Long)
        {
            let length = self.length(&parent.value)?;
            let position =
                i32::try_from(index.long()).ok().filter(|&position| (0..length as i32).contains(&position));
            let value =
                self.element(&parent.value, position.ok_or(Fault::BadIndex(index.long(), length))?)?;
            return Ok(match self.static_type(parent).and_then(|array| array.strip_suffix("[]")) {
                Some(element) if !matches!(value, JValue::Primitive(_)) => {
                    TypedValue::of_type(value, element)
                }
                _ => value.into(),
            });
        }
        // Java has `[]` only for arrays, so on anything else it is the common one, which looks a key up by content.
        if self.scratch.content(&parent.value).is_some() {
            return self.call_by_name(&parent.value, "get", std::slice::from_ref(key)).map(TypedValue::from);
        }
        let collection = self.plain(&parent.value)?;
        let key = match key {
            JValue::Constant(name) => Value::Symbol(name.clone()),
            _ => self.export(key)?,
        };
        let found = self.evaluator.index(&collection, key)?;
        let mut element = self.import_found(found, Holds::Reference, Identity::Unsure)?;
        if let JValue::Recorded(_) = element.value {
            element.static_type = StaticType::Named(self.class_of(&element.value)?);
        }
        Ok(element)
    }
}

//! Turns a result into a value that front ends can show. What the evaluation made or changed becomes a temporary
//! object of the recording, or else its text if the run never had an object of that class.

use wavestep_expressions::{MOST_ELEMENTS, simple_name};
use wavestep_java_common::layouts::{jdk_layout, name_field};
use wavestep_model::text::{push_code, push_literal_char};
use wavestep_model::{Cell, Moment, ObjectId, Shape, TypeId, Value};

use super::heap::base_cells;
use super::{Content, Interpreter};
use crate::abrupt::{Abrupt, Completion};
use crate::library::{CHANGED_UNDER_VIEW, LOCAL_DATE, ORDER_OF_ACCESS, is_skeleton};
use crate::value::JValue;

/// Front ends open nested collections to twelve levels.
const DEEPEST: usize = 13;
const ELIDED: &str = "…";

/// An object's content, laid out as a recording would have it.
struct Exported {
    class: String,
    shape: Shape,
    fields: Vec<String>,
    cells: Vec<Value>,
}

impl Interpreter<'_, '_> {
    pub fn export(&mut self, value: &JValue) -> Completion<Value> {
        self.export_within(value, &mut Vec::new())
    }

    /// `open` has the objects that lead to this one.
    fn export_within(&mut self, value: &JValue, open: &mut Vec<JValue>) -> Completion<Value> {
        Ok(match value {
            JValue::Void => Value::Absent,
            JValue::Null => Value::Null,
            JValue::Primitive(primitive) | JValue::Boxed(primitive, _) => primitive.to_value(),
            JValue::Text(units, _) => text_value(units),
            JValue::Class(name) => Value::Symbol(format!("{name}.class").into()),
            JValue::Constant(name) => {
                self.class_of(value)?;
                Value::Symbol(name.rsplit('.').next().unwrap_or(name).into())
            }
            _ if self.scratch.notes.may_be_reordered(value) => return Err(Abrupt::untold(ORDER_OF_ACCESS)),
            JValue::Recorded(id) if !self.scratch.has_changed_recorded_objects() => Value::Object(*id),
            _ if open.len() == DEEPEST || open.contains(value) => Value::Symbol(ELIDED.into()),
            _ => {
                self.spend(8)?;
                open.push(value.clone());
                let exported = match (self.scratch.content(value), value) {
                    (None, JValue::Recorded(id)) => self.export_recorded(*id, open),
                    _ => self.export_made(value, open),
                };
                open.pop();
                exported?
            }
        })
    }

    /// It is copied only if the evaluation changed it, or something that it leads to.
    fn export_recorded(&mut self, id: ObjectId, open: &mut Vec<JValue>) -> Completion<Value> {
        if !self.leads_to_change(id)? {
            return Ok(Value::Object(id));
        }
        let mut reader = self.evaluator.reader();
        if reader.is_view(id)? {
            return Err(Abrupt::untold(CHANGED_UNDER_VIEW));
        }
        let Some(mut view) = reader.content(id)? else { return Ok(Value::Object(id)) };
        let type_id = view.type_id();
        let recorded = if view.shape().has_entries() {
            view.entries(0, usize::MAX)?.into_iter().flat_map(|(key, value)| [key, value]).collect()
        } else {
            view.cells(0, usize::MAX)?
        };
        let mut cells = Vec::new();
        for (index, cell) in recorded.into_iter().enumerate().filter(|(_, cell)| !cell.value.is_absent()) {
            cells.push(match (self.scratch.assigned(id, index).cloned(), cell.value) {
                (Some(assigned), _) => self.export_within(&assigned, open)?,
                (None, Value::Object(child)) if self.leads_to_change(child)? => {
                    self.export_within(&JValue::Recorded(child), open)?
                }
                (None, value) => value,
            });
        }
        Ok(self.temporary(type_id, cells))
    }

    fn leads_to_change(&mut self, start: ObjectId) -> Completion<bool> {
        let mut seen = rustc_hash::FxHashSet::from_iter([start]);
        let mut waiting = std::collections::VecDeque::from([start]);
        while let Some(id) = waiting.pop_front() {
            if self.scratch.has_changed(id) {
                return Ok(true);
            }
            let count = self.evaluator.reader().stored(id)?.map_or(0, |view| view.cell_count());
            self.spend(16 + count)?;
            let mut reader = self.evaluator.reader();
            reader.reads.cells.push((id, None));
            let cells = reader.stored(id)?.map_or(Ok(Vec::new()), |mut view| view.cells(0, usize::MAX))?;
            for cell in cells {
                if let Value::Object(child) = cell.value
                    && seen.insert(child)
                {
                    waiting.push_back(child);
                }
            }
        }
        Ok(false)
    }

    fn export_made(&mut self, object: &JValue, open: &mut Vec<JValue>) -> Completion<Value> {
        let classes = self.classes();
        let class = self.class_of(object)?;
        let extends = |above| classes.extends(&class, above);
        let base = classes.library_base(&class);
        let mut fields = Vec::new();
        let (shape, cells) = match self.scratch.content(object) {
            Some(Content::Characters(units)) => return Ok(text_value(units)),
            Some(Content::Number(number)) => return Ok(Value::Decimal(number.to_text().into())),
            _ if extends("java.lang.Enum") => return Ok(Value::Symbol(self.constant_name(object)?)),
            _ if class.ends_with(']') => (Shape::List, self.cells(object)?),
            Some(Content::Table(_) | Content::View(_) | Content::MapView(..)) => {
                self.shown_content(object)?
            }
            _ if ["java.util.Collection", "java.util.Map"]
                .iter()
                .any(|kind| classes.extends(base, kind) && !is_skeleton(base)) =>
            {
                self.shown_content(object)?
            }
            Some(Content::Cells(cells)) => {
                fields = base_cells(classes, &class);
                classes
                    .instance_fields(&class)
                    .iter()
                    .for_each(|(_, field)| name_field(&mut fields, &field.name));
                match &cells[..] {
                    [_, _] if class == "java.util.Map$Entry" => {
                        fields = vec!["key".into(), "value".into()];
                        (Shape::Record, vec![self.part_of_entry(object, 0)?, self.part_of_entry(object, 1)?])
                    }
                    [JValue::Constant(shown), ..] if is_shown_as_first_cell(&class) => {
                        return Ok(Value::Symbol(shown.clone()));
                    }
                    [buffer] if class == "java.io.StringWriter" => {
                        return self.export_within(&buffer.clone(), open);
                    }
                    [text] if class == LOCAL_DATE => return Ok(Value::Symbol(text.lossy_text()?.into())),
                    [held] if class.starts_with("java.util.concurrent.atomic.") => {
                        return self.export_within(&held.clone(), open);
                    }
                    _ if cells.len() == fields.len() => (Shape::Record, cells.clone()),
                    _ => return Ok(Value::Symbol(simple_name(&class).into())),
                }
            }
            _ => return Ok(Value::Symbol(simple_name(&class).into())),
        };
        let mut exported = Exported { class: class.to_string(), shape, fields, cells: Vec::new() };
        for cell in &cells {
            exported.cells.push(match cell {
                JValue::Void => Value::Unknown,
                _ => self.export_within(cell, open)?,
            });
        }
        self.show(exported)
    }

    fn show(&mut self, object: Exported) -> Completion<Value> {
        let catalog = &self.classes().catalog;
        let fits = |id: &TypeId| {
            let declared = &catalog[*id];
            declared.shape == object.shape && declared.fields == object.fields && !declared.sorted
        };
        if let Some(type_id) = self.classes().type_id(&object.class).filter(fits) {
            return Ok(self.temporary(type_id, object.cells));
        }
        let width = if object.shape.has_entries() { 2 } else { 1 };
        let mut reader = self.evaluator.reader();
        let mut parts = Vec::new();
        for (index, cells) in object.cells.chunks(width).take(MOST_ELEMENTS).enumerate() {
            let first = reader.format(&cells[0])?;
            parts.push(match (object.shape, cells, object.fields.get(index)) {
                (Shape::Map, [_, value], _) => format!("{first}: {}", reader.format(value)?),
                (_, _, Some(name)) => format!("{name}: {first}"),
                _ => first,
            });
        }
        let left_out = object.cells.len() / width - parts.len();
        if left_out > 0 {
            parts.push(format!("{ELIDED} {left_out} more"));
        }
        let inside = parts.join(", ");
        self.spend(inside.len() / 4)?;
        Ok(Value::Symbol(
            match object.shape {
                Shape::List => format!("[{inside}]"),
                Shape::Record => format!("{}{{{inside}}}", simple_name(&object.class)),
                _ => format!("{{{inside}}}"),
            }
            .into(),
        ))
    }

    fn temporary(&mut self, type_id: TypeId, cells: Vec<Value>) -> Value {
        let cells = cells.into_iter().map(|value| Cell { value, written: Moment(0) }).collect();
        Value::Object(self.evaluator.reader().replay.add_temporary(type_id, cells))
    }
}

fn is_shown_as_first_cell(class: &str) -> bool {
    class.starts_with("sun.nio.cs.") || jdk_layout(class).is_some_and(|layout| layout.shape == Shape::Scalar)
}

/// Text that has half of a surrogate pair cannot be a string in a recording, so it is given as it would be shown.
pub fn text_value(units: &[u16]) -> Value {
    if let Ok(text) = String::from_utf16(units) {
        return Value::Text(text.into());
    }
    let mut shown = String::from('"');
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(character) => push_literal_char(&mut shown, character, '"'),
            Err(half) => push_code(&mut shown, half.unpaired_surrogate().into()),
        }
    }
    Value::Symbol((shown + "\"").into())
}

//! Reads and writes the fields and elements of objects, recorded and made alike.

use wavestep_expressions::Fault;
use wavestep_java_common::layouts::{jdk_layout, shown_name};
use wavestep_model::{ArcStr, Cell, ObjectId, Shape, Type, Value};

use super::{Content, Interpreter};
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::classes::Classes;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::{Identity, JValue, STRING, Units};

/// What a variable or a cell is declared to hold. A recording stores a box just as it does a primitive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Primitive(PrimitiveType),
    Reference,
    Unsure,
}

impl Holds {
    pub fn of(type_name: &str) -> Self {
        match PrimitiveType::named(type_name) {
            Some(kind) => Self::Primitive(kind),
            None if type_name.is_empty() => Self::Unsure,
            None => Self::Reference,
        }
    }

    /// For the elements of an array or a collection of this class.
    pub fn in_elements_of(class: &str) -> Self {
        class.strip_suffix("[]").map_or(Self::Reference, Self::of)
    }
}

impl<'a> Interpreter<'a, '_> {
    /// A recorded value as Java sees it. `identity` tells where it was found.
    pub fn import(&mut self, value: Value, holds: Holds, identity: Identity) -> Completion {
        if let Some(primitive) = Primitive::of(&value) {
            return Ok(match holds {
                Holds::Primitive(kind) => primitive.cast(kind).into(),
                Holds::Reference => JValue::Boxed(primitive, identity),
                Holds::Unsure => JValue::Boxed(primitive, Identity::MaybePrimitive),
            });
        }
        match value {
            Value::Null => Ok(JValue::Null),
            Value::Text(text) => Ok(JValue::Text(self.units_of(&text)?, identity)),
            Value::Object(id) => self.import_object(id),
            Value::Symbol(name) => Ok(JValue::Constant(name)),
            _ => Err(Fault::Unknown.into()),
        }
    }

    fn units_of(&mut self, text: &str) -> Completion<Units> {
        self.spend(text.len() / 16)?;
        if text.is_ascii() {
            return Ok(text.as_bytes().iter().map(|&byte| byte.into()).collect());
        }
        let classes = self.classes();
        if text.contains(char::REPLACEMENT_CHARACTER) && !classes.may_hold_code {
            return Err(Abrupt::untold("this recording does not tell U+FFFD from half of a surrogate pair"));
        }
        Ok(text.encode_utf16().collect())
    }

    /// A long string, a `Short`, a `Byte` and a `Class` are objects in a recording, and plain values here.
    fn import_object(&mut self, id: ObjectId) -> Completion {
        let identity = Identity::Recorded(id);
        if let Some(units) = self.scratch.long_strings.get(&id) {
            return Ok(JValue::Text(units.clone(), identity));
        }
        let mut reader = self.evaluator.reader();
        let Some((type_id, shape @ (Shape::Scalar | Shape::Chars))) =
            reader.stored(id)?.map(|object| (object.type_id(), object.shape()))
        else {
            return Ok(JValue::Recorded(id));
        };
        let class = reader.replay.catalog()[type_id].name.as_str();
        let small_box = PrimitiveType::of_box(class);
        let is_string = class == STRING;
        if !(is_string || small_box.is_some() || class == "java.lang.Class") {
            return Ok(JValue::Recorded(id));
        }
        let units: Units = match (shape, reader.cell(id, 0)?.map(|cell| cell.value), small_box) {
            (Shape::Chars, ..) => self.characters(&JValue::Recorded(id))?.into(),
            (_, Some(Value::Text(text)), _) => self.units_of(&text)?,
            (_, Some(Value::Symbol(name)), _) if !is_string => {
                return Ok(JValue::Class(name.strip_suffix(".class").unwrap_or(&name).into()));
            }
            (_, Some(Value::Int(number)), Some(kind)) => {
                return Ok(JValue::Boxed(Primitive::Int(number).cast(kind), identity));
            }
            _ => return Err(Fault::Unknown.into()),
        };
        self.scratch.long_strings.insert(id, units.clone());
        Ok(JValue::Text(units, identity))
    }

    /// The type of a recorded object, and how many fields, elements or entries it has.
    pub fn outline(&mut self, id: ObjectId) -> Completion<(&'a Type, usize)> {
        let (type_id, _, size) =
            self.evaluator.reader().outline(&Value::Object(id))?.ok_or(Fault::Unknown)?;
        let declared = self.classes().catalog.types().get(type_id.index()).ok_or(Fault::Unknown)?;
        Ok((declared, size))
    }

    /// As [`Self::outline`], but for a view it is the type of what was recorded, so nothing is worked out.
    pub fn stored_type(&mut self, id: ObjectId) -> Completion<&'a Type> {
        let type_id = self.evaluator.reader().stored(id)?.ok_or(Fault::Unknown)?.type_id();
        Ok(self.classes().catalog.types().get(type_id.index()).ok_or(Fault::Unknown)?)
    }

    pub fn class_of(&mut self, value: &JValue) -> Completion<ArcStr> {
        Ok(match value {
            JValue::Null => return Err(Abrupt::null_pointer()),
            JValue::Void => return Err(Abrupt::invalid("a method that returns nothing has no value")),
            JValue::Primitive(primitive) | JValue::Boxed(primitive, _) => primitive.kind().box_class().into(),
            JValue::Text(..) => arcstr::literal!("java.lang.String"),
            JValue::Class(_) => arcstr::literal!("java.lang.Class"),
            JValue::Made(index) => self.scratch.object(*index).class.clone(),
            JValue::Recorded(id) => {
                let name = &self.stored_type(*id)?.name;
                self.classes().shared_name(name)
            }
            JValue::Constant(name) => match name.rsplit_once('.') {
                Some((class, _)) if self.classes().extends(class, "java.lang.Enum") => class.into(),
                _ => return Err(crate::value::unrecorded_constant(name)),
            },
        })
    }

    /// A cell as it was recorded.
    pub fn recorded_cell(&mut self, id: ObjectId, index: usize) -> Completion<Cell> {
        let cell = self.evaluator.reader().cell(id, index)?.ok_or(Fault::Unknown)?;
        self.newest_read = self.newest_read.max(cell.written);
        Ok(cell)
    }

    /// A field or an element, by its index.
    pub fn cell(&mut self, object: &JValue, index: usize, holds: Holds) -> Completion {
        match (self.scratch.content(object), object) {
            (Some(Content::Cells(cells)), _) => match cells.get(index) {
                Some(JValue::Void) => Err(Abrupt::untold("the JDK words this exception's message itself")),
                cell => cell.cloned().ok_or_else(Abrupt::damaged),
            },
            (None, &JValue::Recorded(id)) => {
                if let Some(assigned) = self.scratch.assigned(id, index) {
                    return Ok(assigned.clone());
                }
                let cell = self.recorded_cell(id, index)?;
                self.import(cell.value, holds, Identity::Cell(id, index as u32))
            }
            (_, JValue::Null) => Err(Abrupt::null_pointer()),
            _ => Err(Abrupt::damaged()),
        }
    }

    pub fn set_cell(&mut self, object: &JValue, index: usize, value: JValue) -> Completion<()> {
        match (self.scratch.content_mut(object), object) {
            (Some(Content::Cells(cells)), _) => *cells.get_mut(index).ok_or_else(Abrupt::damaged)? = value,
            (None, &JValue::Recorded(id)) => self.scratch.assign(id, index, value),
            _ => return Err(Abrupt::damaged()),
        }
        Ok(())
    }

    /// The length of an array, or of the list inside a collection.
    pub fn length(&mut self, object: &JValue) -> Completion<usize> {
        match (self.scratch.content(object), object) {
            (Some(Content::Cells(cells)), _) => Ok(cells.len()),
            (None, &JValue::Recorded(id)) => Ok(self.outline(id)?.1),
            (_, JValue::Null) => Err(Abrupt::null_pointer()),
            _ => Err(Abrupt::damaged()),
        }
    }

    /// All the elements of an array, or of the list inside a collection.
    pub fn cells(&mut self, object: &JValue) -> Completion<Vec<JValue>> {
        let length = self.length(object)?;
        self.spend(2 * length)?;
        let (None, &JValue::Recorded(id)) = (self.scratch.content(object), object) else {
            return (0..length).map(|index| self.cell(object, index, Holds::Reference)).collect();
        };
        let holds = Holds::in_elements_of(&self.outline(id)?.0.name);
        let mut elements = Vec::with_capacity(length);
        for (index, cell) in self.recorded_cells(id)?.into_iter().enumerate() {
            elements.push(match self.scratch.assigned(id, index) {
                Some(assigned) => assigned.clone(),
                None => self.import(cell.value, holds, Identity::Cell(id, index as u32))?,
            });
        }
        Ok(elements)
    }

    fn recorded_cells(&mut self, id: ObjectId) -> Completion<Vec<Cell>> {
        // A removal leaves no mark on the cells that remain.
        self.newest_read = self.evaluator.replay().moment();
        Ok(self.evaluator.reader().content(id)?.ok_or(Fault::Unknown)?.cells(0, usize::MAX)?)
    }

    /// The content of a builder.
    pub fn characters(&mut self, builder: &JValue) -> Completion<Vec<u16>> {
        let units: Vec<u16> = match (self.scratch.content(builder), builder) {
            (Some(Content::Characters(units)), _) => units.clone(),
            (None, &JValue::Recorded(id)) => {
                let (_, size) = self.outline(id)?;
                self.spend(size / 4)?;
                let unit =
                    |cell: Cell| if let Value::Char(code) = cell.value { Some(code as u16) } else { None };
                self.recorded_cells(id)?.into_iter().map(unit).collect::<Option<_>>().ok_or(Fault::Unknown)?
            }
            _ => return Err(Abrupt::damaged()),
        };
        self.spend(units.len() / 16)?;
        Ok(units)
    }

    /// The type of an array's elements.
    pub fn element_type(&mut self, array: &JValue) -> Completion<ArcStr> {
        let class = self.class_of(array)?;
        let element =
            class.strip_suffix("[]").ok_or_else(|| Abrupt::declined("a method was given no array"))?;
        Ok(self.classes().shared_name(element))
    }

    pub fn element(&mut self, array: &JValue, index: i32) -> Completion {
        let holds = Holds::of(&self.element_type(array)?);
        let position = Indexed::Array.index(index, self.length(array)?)?;
        self.cell(array, position, holds)
    }

    pub fn set_element(&mut self, array: &JValue, index: i32, value: &JValue) -> Completion<()> {
        let element_type = self.element_type(array)?;
        let position = Indexed::Array.index(index, self.length(array)?)?;
        let value = value.stored_as(&element_type)?;
        if !matches!(value, JValue::Null | JValue::Primitive(_))
            && !self.is_instance(&value, &element_type)?
        {
            return Err(Abrupt::Raised("java.lang.ArrayStoreException", String::new()));
        }
        self.set_cell(array, position, value)
    }

    pub fn make_array(&mut self, element_type: &str, elements: Vec<JValue>) -> Completion {
        self.spend(2 * elements.len() + 4)?;
        Ok(self.scratch.make(format!("{element_type}[]"), Content::Cells(elements)))
    }

    /// As `new int[2][3][]`, where the class is `int[][][]`.
    pub fn new_array(&mut self, class: &str, lengths: &[i32]) -> Completion {
        if let Some(length) = lengths.iter().find(|length| **length < 0) {
            return Err(Abrupt::Raised("java.lang.NegativeArraySizeException", length.to_string()));
        }
        let (Some(element_type), [length, inner @ ..]) = (class.strip_suffix("[]"), lengths) else {
            return Err(Abrupt::damaged());
        };
        self.spend(*length as usize)?;
        let mut elements = vec![JValue::default_of(element_type); *length as usize];
        if !inner.is_empty() {
            for element in &mut elements {
                *element = self.nested(|jvm| jvm.new_array(element_type, inner))?;
            }
        }
        self.make_array(element_type, elements)
    }

    /// An object whose constructor is still to run.
    pub fn allocate(&mut self, class: &ArcStr) -> Completion {
        let classes = self.classes();
        let mut cells = vec![JValue::Null; base_cells(classes, class).len()];
        cells.extend(
            classes.instance_fields(class).iter().map(|(_, field)| JValue::default_of(&field.type_name)),
        );
        self.spend(2 * cells.len() + 8)?;
        Ok(self.scratch.make(class, Content::Cells(cells)))
    }

    /// The index of the cell for a field, as the code of `owner` names it.
    pub fn field_index(&mut self, object: &JValue, owner: &str, name: &str) -> Completion<usize> {
        let classes = self.classes();
        let index = match object {
            JValue::Recorded(id) => recorded_field_index(classes, self.outline(*id)?.0, owner, name),
            _ => {
                let class = self.class_of(object)?;
                let declared = classes.instance_field(owner, name).map(|(_, field)| field);
                let is_it =
                    |(_, field): &(_, &_)| declared.is_some_and(|declared| std::ptr::eq(declared, *field));
                let position = classes.instance_fields(&class).iter().position(is_it);
                position.map(|position| base_cells(classes, &class).len() + position)
            }
        };
        index.ok_or_else(|| Abrupt::untold(format!("the field `{name}` is a library's, and is not recorded")))
    }
}

/// The names of the cells that an object has before the fields of the program's classes.
pub fn base_cells(classes: &Classes, class: &str) -> Vec<String> {
    let base = classes.library_base(class);
    if base != class
        && !crate::library::is_skeleton(base)
        && (classes.extends(base, "java.util.Collection") || classes.extends(base, "java.util.Map"))
    {
        return vec!["<content>".into()];
    }
    let base = if classes.extends(base, "java.lang.Throwable") { "java.lang.Throwable" } else { base };
    jdk_layout(base).map(|layout| layout.cell_names()).unwrap_or_default()
}

pub fn recorded_field_index(classes: &Classes, declared: &Type, owner: &str, name: &str) -> Option<usize> {
    let shown = shown_name(name);
    let is_it = |(_, found): &(usize, &String)| found.trim_start_matches("super$") == shown;
    // Of several with one name, the last is that of the lowest class.
    let mut namesakes = declared.fields.iter().enumerate().rev().filter(is_it).map(|(index, _)| index);
    if owner == declared.name && classes.declarations(owner).is_some_and(|file| file.field(name).is_some()) {
        return namesakes.next();
    }
    let (declaring, _) = classes.instance_field(owner, name)?;
    let mut hidden_by = 0;
    for below in classes.superclasses(&declared.name).take_while(|class| *class != declaring.as_str()) {
        match classes.instance_field(below, shown) {
            Some((class, _)) => hidden_by += usize::from(*class == below),
            None => return None,
        }
        // Which of them a class with no file declares cannot be told.
        if classes.declarations(below).is_none() && namesakes.clone().count() > 1 {
            return None;
        }
    }
    namesakes.nth(hidden_by)
}

//! Reads objects through their fields, so that no code runs, and shows them as the recorder does.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use wavestep_java_common::layouts::derive::derived;
use wavestep_java_common::layouts::{
    self, FieldKind, Form, GIVEN_MESSAGE, ReaderKind, constant_name, decimal, jdk_layout_in, name_field,
    opaque_label, stable_name, symbol,
};
use wavestep_java_common::selection::is_jdk;
use wavestep_model::{ObjectId, Shape, Type, TypeId, Value};
use wavestep_snapshots::{ObjectSnapshot, SnapshotWriter};

use crate::classes::{Class, FieldInfo, Jvm, MethodInfo, STATIC};
use crate::ids::{FieldId, ReferenceTypeId};
use crate::packet::command::*;
use crate::packet::{Body, Part, Result, optional, refuse};

/// Each box, and the tag of what it holds.
pub const BOXES: [(&str, u8); 8] = [
    ("java.lang.Boolean", b'Z'),
    ("java.lang.Byte", b'B'),
    ("java.lang.Character", b'C'),
    ("java.lang.Short", b'S'),
    ("java.lang.Integer", b'I'),
    ("java.lang.Long", b'J'),
    ("java.lang.Float", b'F'),
    ("java.lang.Double", b'D'),
];
const SORTED_SETS: [&str; 2] = ["java.util.TreeSet", "java.util.concurrent.ConcurrentSkipListSet"];
/// What is remembered of objects is dropped past this many, since most will have died.
const MOST_REMEMBERED: usize = 1 << 18;
const DEEPEST_WRAPPING: usize = 8;
/// Added to an object's id, it gives that of the collection that the object inherits.
const INHERITED: u64 = 1 << 40;

/// How the objects of one class are read.
pub struct ClassLayout {
    pub type_id: TypeId,
    /// For a string, the type of one that has half of a surrogate pair.
    chars_type_id: Option<TypeId>,
    /// Whether it is a collection's subclass that decides what it holds, and so is shown by its fields.
    decides_content: bool,
    /// The class of the JDK that it is shown as, and how that is.
    base: Rc<Class>,
    base_layout: layouts::Layout,
    /// The fields that follow the cells of the base.
    pub own_fields: Vec<FieldInfo>,
    pub first_own_cell: usize,
    /// What a lambda shows as.
    label: Option<String>,
}

impl ClassLayout {
    pub fn is_array(&self) -> bool {
        self.base.is_array()
    }

    /// Whether its cells are its own fields and nothing else.
    pub fn is_record(&self) -> bool {
        !is_jdk(&self.base.name) && self.base_layout.reader == ReaderKind::Fields
    }
}

fn with_ids<'a>(subject: Part<'a>, fields: impl ExactSizeIterator<Item = FieldId>) -> Vec<Part<'a>> {
    [subject, Part::count(fields.len())].into_iter().chain(fields.map(Part::Field)).collect()
}

pub fn ids_in(values: &[Value]) -> impl Iterator<Item = ObjectId> + Clone + use<'_> {
    values.iter().filter_map(|value| if let Value::Object(id) = value { Some(*id) } else { None })
}

impl Jvm {
    pub fn class_of(&mut self, object: ObjectId) -> Result<Rc<Class>> {
        if !self.cache.types.contains_key(&object) {
            let class = self.wire.read(TYPE_OF, &[Part::Object(object)])?.tagged_class()?;
            self.cache.types.insert(object, class);
        }
        self.class(self.cache.types[&object])
    }

    pub fn prefetch_fields(&mut self, object: ObjectId, fields: &[FieldId]) {
        self.wire.prefetch(FIELD_VALUES, &with_ids(Part::Object(object), fields.iter().copied()));
    }

    pub fn fields(&mut self, object: ObjectId, fields: &[FieldId]) -> Result<Vec<Value>> {
        if fields.is_empty() {
            return Ok(Vec::new());
        }
        self.wire
            .read(FIELD_VALUES, &with_ids(Part::Object(object), fields.iter().copied()))?
            .exactly(fields.len())
    }

    pub fn statics(&mut self, class: ReferenceTypeId, fields: &[FieldId]) -> Result<Vec<Value>> {
        self.wire.read(STATICS, &with_ids(Part::Class(class), fields.iter().copied()))?.exactly(fields.len())
    }

    /// The value of a static field of a class that is loaded.
    pub fn static_named(&mut self, class: &str, name: &str) -> Result<Option<Value>> {
        let Some(class) = self.class_named(class)? else { return Ok(None) };
        let Some(field) = class.field(name) else { return Ok(None) };
        Ok(self.statics(field.class, &[field.id])?.pop())
    }

    /// Fields as a class names them.
    pub fn named<const N: usize>(
        &mut self,
        object: ObjectId,
        class: &Class,
        names: [&str; N],
    ) -> Result<[Value; N]> {
        let mut values = self.fields(object, &field_ids(class, &names)?)?.into_iter();
        Ok(names.map(|_| values.next().unwrap_or(Value::Unknown)))
    }

    /// A field that JDKs name differently.
    pub fn any_named(&mut self, object: ObjectId, class: &Class, names: &[&str]) -> Result<Value> {
        Ok(self.fields(object, &[field_id(class, names)?])?.pop().unwrap_or(Value::Unknown))
    }

    pub fn length(&mut self, array: ObjectId) -> Result<usize> {
        if !self.cache.lengths.contains_key(&array) {
            let length = self.wire.read(LENGTH, &[Part::Object(array)])?.int()?;
            self.cache.lengths.insert(array, length.max(0) as usize);
        }
        Ok(self.cache.lengths[&array])
    }

    /// The first `count` elements of an array, or all of them. It refuses more than `most`.
    pub fn elements(&mut self, array: &Value, count: Option<usize>, most: usize) -> Result<Vec<Value>> {
        let &Value::Object(array) = array else { return Ok(Vec::new()) };
        match count.map_or_else(|| self.length(array), Ok)? {
            count if count > most => too_long(most),
            count => self.region(&Value::Object(array), 0, count),
        }
    }

    pub fn region(&mut self, array: &Value, start: usize, count: usize) -> Result<Vec<Value>> {
        match *array {
            Value::Object(array) if count > 0 => self
                .wire
                .read(ELEMENTS, &[Part::Object(array), Part::count(start), Part::count(count)])?
                .region(),
            _ => Ok(Vec::new()),
        }
    }

    pub fn prefetch_types(&mut self, values: &[Value]) {
        let untyped = ids_in(values).filter(|id| !self.cache.types.contains_key(id));
        untyped.for_each(|id| self.wire.prefetch(TYPE_OF, &[Part::Object(id)]));
    }

    /// Puts a string's text and a box's content in the place of each. A `Short` or a `Byte` stays an object, since
    /// a recording could not tell its content from an `Integer`'s.
    pub fn unwrap(&mut self, values: &mut [Value]) -> Result<()> {
        self.unwrap_with(values, |class| !["java.lang.Short", "java.lang.Byte"].contains(&class))
    }

    fn unwrap_with(&mut self, values: &mut [Value], is_wanted: fn(&str) -> bool) -> Result<()> {
        if self.cache.types.len() > MOST_REMEMBERED {
            (self.cache.types, self.cache.lengths, self.cache.constants) = Default::default();
        }
        self.prefetch_types(values);
        let mut asked = Vec::new();
        let mut met = FxHashSet::default();
        for id in ids_in(values) {
            if self.cache.constants.contains_key(&id) || !met.insert(id) {
                continue;
            }
            let Some(class) = optional(self.class_of(id))? else { continue };
            if class.name == "java.lang.String" {
                asked.push((id, true, self.wire.send(STRING_VALUE, &[Part::Object(id)])));
            } else if BOXES.iter().any(|(name, _)| *name == class.name) {
                let field = field_ids(&class, &["value"])?.into_iter();
                asked.push((id, false, self.wire.send(FIELD_VALUES, &with_ids(Part::Object(id), field))));
            }
        }
        for (id, is_text, request) in asked {
            let read = |mut reply: Body| {
                if !is_text {
                    return Ok(reply.exactly(1)?.remove(0));
                }
                // Text cannot hold half of a surrogate pair, so such a string stays an object.
                Ok(str::from_utf8(reply.bytes()?).map_or(Value::Object(id), |text| Value::Text(text.into())))
            };
            self.cache
                .constants
                .insert(id, optional(self.wire.reply(request).and_then(read))?.unwrap_or(Value::Unknown));
        }
        for value in values {
            if let Value::Object(id) = *value
                && let Some(constant) = self.cache.constants.get(&id).cloned()
                && optional(self.class_of(id))?.is_none_or(|class| is_wanted(&class.name))
            {
                *value = constant;
            }
        }
        Ok(())
    }

    pub fn unwrapped(&mut self, value: Value) -> Result<Value> {
        let mut values = [value];
        self.unwrap_with(&mut values, |_| true)?;
        let [value] = values;
        Ok(value)
    }

    pub fn layout(&mut self, object: ObjectId, writer: &mut SnapshotWriter) -> Result<Rc<ClassLayout>> {
        let class = self.class_of(object)?;
        if let Some(layout) = self.cache.layouts.get(&class.id) {
            return Ok(layout.clone());
        }
        self.keep_class_files(&class, writer)?;
        let name = stable_name(&class.name);
        let (base, base_layout) = match jdk_base(&class, self.release) {
            // The map behind a sorted set may be a view, whose keys cannot be copied.
            Some((base, _)) if SORTED_SETS.contains(&base.name.as_str()) => {
                (base, layouts::KEYS_OF_SORTED_MAP)
            }
            Some(found) => found,
            None if class.is_array() => (class.clone(), layouts::Layout::ARRAY),
            None if is_opaque(&class) => (class.clone(), layouts::Layout::OPAQUE),
            None => (class.clone(), layouts::Layout::RECORD),
        };
        // The keys of the map behind a set are copied, so here it is a set and no view.
        let is_set = base_layout.first_kind() == Some(FieldKind::Keys);
        let mut shape = if is_set { Shape::Set } else { base_layout.shape };
        let mut fields = if is_set { Vec::new() } else { base_layout.cell_names() };
        let mut own_fields = Vec::new();
        let supertypes: Vec<String> =
            self.supertypes(&class)?.iter().map(|above| above.name.clone()).collect();
        let is_collection =
            supertypes.iter().any(|name| name == "java.util.Collection" || name == "java.util.Map");
        let decides_content = is_collection && base.id != class.id && self.decides_content(&class)?;
        if decides_content {
            shape = Shape::Record;
            fields = vec![layouts::INHERITED_CONTENT.into()];
        }
        if decides_content || (!is_set && base_layout.shows_subclass_fields()) {
            // The program's classes leave out what they inherit from the JDK.
            let is_whole = is_jdk(name) && jdk_base(&class, self.release).is_none();
            let subclasses: Vec<&Class> =
                class.chain().filter(|class| is_whole || !is_jdk(&class.name)).collect();
            for subclass in subclasses.iter().rev() {
                own_fields.extend(subclass.fields.iter().filter(|field| !field.is(STATIC)).cloned());
            }
        }
        let has_message =
            matches!(base_layout.first_kind(), Some(FieldKind::Message | FieldKind::ComposedMessage));
        if has_message && self.overrides_get_message(&class)? {
            fields[0] = GIVEN_MESSAGE.into();
        }
        let first_own_cell = fields.len();
        own_fields.iter().for_each(|field| name_field(&mut fields, &field.name));
        if matches!(base_layout.form, Form::Derived(..)) {
            shape = base_layout.shape_with(fields.len());
        }
        let mut declared = Type { name: name.into(), shape, fields, supertypes, ..Type::default() };
        if shape.has_entries()
            && (base_layout.reader != ReaderKind::Immutable || self.iteration_salt()?.is_some())
        {
            declared.members.push(layouts::IN_ITS_ORDER.into());
        }
        if !decides_content && let Form::View(view) = base_layout.form {
            view.mark(&mut declared, view.shape(), |shown| writer.recorder.declare_type(shown));
        }
        let chars_type_id = (base_layout.first_kind() == Some(FieldKind::StringText)).then(|| {
            writer.recorder.declare_type(Type { shape: Shape::Chars, fields: Vec::new(), ..declared.clone() })
        });
        let type_id = writer.recorder.declare_type(declared);
        let label = optional(self.lambda_label(&class))?.flatten();
        let layout = Rc::new(ClassLayout {
            type_id,
            chars_type_id,
            decides_content,
            base,
            base_layout,
            own_fields,
            first_own_cell,
            label,
        });
        Ok(self.cache.layouts.entry(class.id).or_insert(layout).clone())
    }

    fn decides_content(&mut self, collection: &Class) -> Result<bool> {
        for class in collection.chain().take_while(|class| !is_jdk(&class.name)) {
            let decides = |method: &MethodInfo| layouts::decides_content(&method.name, &method.signature);
            if self.methods(class.id)?.iter().any(decides) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn overrides_get_message(&mut self, exception: &Class) -> Result<bool> {
        for class in exception.chain().take_while(|class| class.name != "java.lang.Throwable") {
            let is_it =
                |method: &MethodInfo| method.name == "getMessage" && method.signature.starts_with("()");
            if self.methods(class.id)?.iter().any(is_it) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The content of each of these that still exists and has no more than `most` elements.
    pub fn contents(
        &mut self,
        objects: &[ObjectId],
        most: usize,
        writer: &mut SnapshotWriter,
    ) -> Result<Vec<Option<ObjectSnapshot>>> {
        for &id in objects {
            if let Some(layout) =
                optional(self.layout(id, writer))?.filter(|layout| !layout.own_fields.is_empty())
            {
                self.prefetch_fields(id, &layout.own_fields.iter().map(|field| field.id).collect::<Vec<_>>());
            }
        }
        let mut contents = Vec::new();
        for &id in objects {
            let content = self.content(id, most, writer);
            if let Err(crate::packet::Error::Refused(why)) = &content {
                writer.notice(why.clone());
            }
            contents.push(optional(content)?);
        }
        contents.iter().flatten().for_each(|content| self.prefetch_types(&content.cells));
        contents.iter_mut().flatten().try_for_each(|content| self.unwrap(&mut content.cells))?;
        Ok(contents)
    }

    fn content(
        &mut self,
        object: ObjectId,
        most: usize,
        writer: &mut SnapshotWriter,
    ) -> Result<ObjectSnapshot> {
        let layout = self.layout(object, writer)?;
        let object = ObjectId(object.0 & !INHERITED);
        if layout.decides_content {
            let inherited = ObjectId(object.0 | INHERITED);
            self.cache.types.insert(inherited, layout.base.id);
            let mut cells = vec![Value::Object(inherited)];
            cells.extend(
                self.fields(object, &layout.own_fields.iter().map(|field| field.id).collect::<Vec<_>>())?,
            );
            return Ok(ObjectSnapshot { type_id: layout.type_id, cells });
        }
        let mut cells = self.cells(object, &layout.base, &layout.base_layout, most, DEEPEST_WRAPPING)?;
        if let Some(type_id) = layout.chars_type_id
            && cells == [Value::Object(object)]
        {
            let units = utf16(self.wire.read(STRING_VALUE, &[Part::Object(object)])?.bytes()?);
            return Ok(ObjectSnapshot {
                type_id,
                cells: units.into_iter().map(|unit| Value::Char(unit.into())).collect(),
            });
        }
        cells = match layout.base_layout.form {
            Form::Cells | Form::View(_) => cells,
            Form::Keys => cells.into_iter().flat_map(|key| [key, Value::Null]).collect(),
            Form::Constant => vec![constant_name(&cells)],
            Form::Number(formatter) => vec![decimal(&cells, formatter)],
            Form::Symbol(formatter) => vec![symbol(&cells, formatter)],
            Form::Derived(deriver, _) => derived(&cells, deriver),
            Form::Opaque => {
                let unnamed = || opaque_label(stable_name(&layout.base.name), object.0);
                vec![Value::Symbol(layout.label.clone().unwrap_or_else(unnamed).into())]
            }
        };
        cells.extend(
            self.fields(object, &layout.own_fields.iter().map(|field| field.id).collect::<Vec<_>>())?,
        );
        Ok(ObjectSnapshot { type_id: layout.type_id, cells })
    }

    /// `room` bounds how deeply one object may stand for another.
    fn cells(
        &mut self,
        object: ObjectId,
        base: &Class,
        layout: &layouts::Layout,
        most: usize,
        room: usize,
    ) -> Result<Vec<Value>> {
        if layout.reader != ReaderKind::Fields {
            return self.collection(layout.reader, object, base, most);
        }
        let itself = Value::Object(object);
        match layout.first_kind() {
            Some(FieldKind::StringText) => return Ok(vec![self.unwrapped(itself)?]),
            Some(FieldKind::ClassName) => return Ok(vec![self.reflected_name(object)?]),
            Some(FieldKind::AdderSum) => return Ok(vec![self.adder_sum(object, base, most)?]),
            _ => {}
        }
        let mut wanted = layout.fields;
        if let [others @ .., last] = wanted
            && last.kind == FieldKind::BooleanIfAny
            && base.field(last.shown).is_none()
        {
            wanted = others;
        }
        let values = self.values_of(object, base, wanted)?;
        let mut cells = Vec::new();
        for (field, value) in layout.fields.iter().zip(values) {
            match field.kind {
                FieldKind::Cause if value == itself => cells.push(Value::Null),
                FieldKind::IntAsBoolean => cells.push(Value::Bool(value != Value::Int(0))),
                FieldKind::Elements => cells.extend(self.elements(&value, None, most)?),
                FieldKind::OptionalSecond if self.is_vacancy(&value)? => {}
                FieldKind::Inline => cells.extend(self.flattened(value, most, room)?),
                FieldKind::Counted if value != Value::Null => {
                    let elements = self.elements(&value, None, most)?;
                    cells.push(Value::Int(elements.len() as i32));
                    for element in elements {
                        cells.extend(self.flattened(element, most, room)?);
                    }
                }
                FieldKind::Keys => {
                    let entries = self.flattened(value, most, room)?;
                    cells.extend(entries.into_iter().step_by(2).flat_map(|key| [key, Value::Null]));
                }
                _ => cells.push(value),
            }
        }
        Ok(cells)
    }

    /// The name of the class that a `Class` object stands for.
    fn reflected_name(&mut self, object: ObjectId) -> Result<Value> {
        let class = self.wire.read(REFLECTED_TYPE, &[Part::Object(object)])?.tagged_class()?;
        let signature = self.wire.read(SIGNATURE, &[Part::Class(class)])?.text()?;
        Ok(Value::Text(wavestep_classfile::type_name(&signature).into()))
    }

    /// A `LongAdder` has one counter of its own, and an array of more once threads have competed for it.
    fn adder_sum(&mut self, adder: ObjectId, class: &Class, most: usize) -> Result<Value> {
        let [own, more] = self.named(adder, class, ["base", "cells"])?;
        let Value::Long(mut sum) = own else { return Ok(Value::Unknown) };
        for counter in ids_in(&self.elements(&more, None, most)?) {
            let class = self.class_of(counter)?;
            let [Value::Long(count)] = self.named(counter, &class, ["value"])? else {
                return Ok(Value::Unknown);
            };
            sum = sum.wrapping_add(count);
        }
        Ok(Value::Long(sum))
    }

    /// Whether this is what a list or set of one element has in place of a second.
    pub fn is_vacancy(&mut self, value: &Value) -> Result<bool> {
        Ok(*value == Value::Null
            || self.static_named("java.util.ImmutableCollections", "EMPTY")?.as_ref() == Some(value))
    }

    /// The cells of an object that is part of another.
    fn flattened(&mut self, value: Value, most: usize, room: usize) -> Result<Vec<Value>> {
        let Value::Object(id) = value else { return Ok(vec![value]) };
        let class = self.class_of(id)?;
        let is_view = |layout: &layouts::Layout| {
            layout.shape == Shape::Scalar && layout.first_kind() == Some(FieldKind::Reference)
        };
        match jdk_base(&class, self.release).zip(room.checked_sub(1)) {
            Some(((base, layout), room)) if !is_view(&layout) => self.cells(id, &base, &layout, most, room),
            None if class.is_array() => self.elements(&value, None, most),
            _ => refuse(format!("what is kept in a {} cannot be shown", class.name)),
        }
    }
}

/// The protocol's text is UTF-8, in which half of a surrogate pair is written as any other character of three bytes.
fn utf16(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        units.extend(chunk.valid().encode_utf16());
        let Some((&[high, middle, low], rest)) = bytes[chunk.valid().len()..].split_first_chunk() else {
            break;
        };
        units.push(u16::from(high & 0xf) << 12 | u16::from(middle & 0x3f) << 6 | u16::from(low & 0x3f));
        bytes = rest;
    }
    units
}

pub fn too_long<T>(most: usize) -> Result<T> {
    refuse(format!("an array or collection of more than {most} elements is not read, and shows as unknown"))
}

pub fn field_ids(class: &Class, names: &[&str]) -> Result<Vec<FieldId>> {
    names.iter().map(|name| field_id(class, &[name])).collect()
}

/// The first of these names that the class has, for a field that JDKs name differently.
pub fn field_id(class: &Class, names: &[&str]) -> Result<FieldId> {
    match names.iter().find_map(|name| class.field(name)) {
        Some(field) => Ok(field.id),
        None => {
            let names = names.join(" or ");
            refuse(format!("this JDK's {} has no field {names}, so it cannot be shown", class.name))
        }
    }
}

/// Whether a class that has no layout of its own is shown by its name, and not by its fields.
fn is_opaque(class: &Class) -> bool {
    /// Their fields lead into the JVM's own machinery, or say nothing of what they stand for.
    const MACHINERY: [&str; 6] = [
        "java.lang.ClassLoader",
        "java.lang.ThreadLocal",
        "java.lang.invoke.MethodHandle",
        "java.lang.invoke.VarHandle",
        "java.lang.ref.Reference",
        "java.io.PrintStream",
    ];
    if !is_jdk(&class.name) {
        return class.name.contains("$$Lambda");
    }
    let has_fields = class.chain().flat_map(|above| &above.fields).any(|field| !field.is(STATIC));
    !has_fields
        || class.name.contains("$$Lambda")
        || class.chain().any(|above| MACHINERY.contains(&&*above.name))
}

/// The nearest of a class and its superclasses that is in the table of the JDK's layouts.
fn jdk_base(class: &Rc<Class>, release: u32) -> Option<(Rc<Class>, layouts::Layout)> {
    let mut chain = std::iter::successors(Some(class.clone()), |class| class.superclass.clone());
    chain.find_map(|class| jdk_layout_in(&class.name, release).map(|layout| (class, layout)))
}

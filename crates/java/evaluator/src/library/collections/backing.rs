//! Finds where a collection's content is, through any views, and reads it.

use wavestep_expressions::{Fault, Key, simple_name};
use wavestep_java_common::layouts::{IN_ITS_ORDER, IN_NATURAL_ORDER, INHERITED_CONTENT, View};
use wavestep_model::{ArcStr, ObjectId, Shape, Type, Value};

use super::{LIST, MAP, SET};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::library::holders::opaque;
use crate::value::{Identity, JValue};

const DEEPEST_WRAPPING: usize = 8;
pub const CHANGED_UNDER_VIEW: &str = "the expression may have changed a collection that a view is of";
/// A recording of format 1 has a tree with a comparator in its order up to this size.
const LARGEST_ORDERED_TREE: usize = 128;
/// What the JDK's own methods of a collection call, and so what a subclass must not have changed.
const ACCESSORS: [&str; 16] = [
    "size",
    "isEmpty",
    "get",
    "getOrDefault",
    "contains",
    "containsKey",
    "containsValue",
    "indexOf",
    "iterator",
    "listIterator",
    "spliterator",
    "forEach",
    "toArray",
    "keySet",
    "values",
    "entrySet",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MapPart {
    Keys,
    Values,
    Entries,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutability {
    /// It may well be changeable, but not here.
    None,
    /// Its elements can be replaced, as an array's can.
    FixedSize,
    Full,
}

pub struct Backing {
    /// The collection as the program has it.
    pub object: JValue,
    pub class: ArcStr,
    /// The list, array or table that has the content.
    pub holder: JValue,
    pub holder_class: ArcStr,
    /// None if the holder is a list or an array.
    pub part: Option<MapPart>,
    pub mutability: Mutability,
}

impl Backing {
    pub fn is(&self, jvm: &Interpreter, interface: &str) -> bool {
        jvm.classes().extends(&self.class, interface)
    }

    pub fn is_by_identity(&self, jvm: &Interpreter) -> bool {
        jvm.classes().extends(&self.holder_class, "java.util.IdentityHashMap")
    }

    /// Many collections throw when they are so much as asked about null, and which ones differs by release.
    pub fn require_non_null(&self, value: &JValue) -> Completion<()> {
        let takes_null = ["ArrayList", "LinkedList", "Vector", "Stack", "HashMap", "HashSet", "]"];
        let class = &self.holder_class;
        let is_tolerant =
            takes_null.iter().any(|end| class.ends_with(end)) && !class.contains(".concurrent.");
        if value.is_null() && !is_tolerant { Err(self.unsupported("null in a")) } else { Ok(()) }
    }

    pub fn unsupported(&self, what: &str) -> Abrupt {
        Abrupt::unsupported(&format!("{what} {}", simple_name(&self.class)))
    }
}

fn mutability(class: &str) -> Mutability {
    let name = class.strip_prefix("java.util.").unwrap_or_default();
    match name {
        "ArrayList" | "LinkedList" | "ArrayDeque" | "Vector" | "Stack" | "HashMap" | "LinkedHashMap"
        | "TreeMap" | "HashSet" | "LinkedHashSet" | "TreeSet" => Mutability::Full,
        "IdentityHashMap" | "concurrent.ConcurrentHashMap" => Mutability::Full,
        _ if name.starts_with("Collections$Synchronized") => Mutability::Full,
        "Arrays$ArrayList" => Mutability::FixedSize,
        _ if class.ends_with(']') => Mutability::FixedSize,
        _ => Mutability::None,
    }
}

/// What one object is to a collection.
enum Layer {
    List,
    Table(MapPart),
    View(JValue, Option<MapPart>),
}

impl Interpreter<'_, '_> {
    pub fn backing(&mut self, collection: &JValue) -> Completion<Backing> {
        self.backing_of(collection, false)
    }

    /// With `is_direct`, what a subclass overrides does not matter.
    pub(super) fn backing_of(&mut self, collection: &JValue, is_direct: bool) -> Completion<Backing> {
        let class = self.class_of(collection)?;
        let mut backing = Backing {
            object: collection.clone(),
            holder: collection.clone(),
            holder_class: class.clone(),
            class,
            part: None,
            mutability: Mutability::Full,
        };
        for _ in 0..DEEPEST_WRAPPING {
            backing.holder_class = self.class_of(&backing.holder)?;
            backing.mutability = backing.mutability.min(self.mutability_of(&backing.holder_class));
            if !(is_direct && backing.holder_class == backing.class) {
                self.require_plain_access(&backing.holder_class)?;
            }
            match self.layer(&backing.holder, &backing.holder_class)? {
                Layer::View(inner, part) => {
                    backing.holder = inner;
                    backing.part = backing.part.or(part);
                }
                Layer::Table(part) => return Ok(Backing { part: backing.part.or(Some(part)), ..backing }),
                Layer::List => return self.require_current(&backing.holder).map(|()| backing),
            }
        }
        Err(backing.unsupported("a much wrapped"))
    }

    /// The methods that change an `ArrayList` call none of the others, so a subclass cannot come between.
    fn mutability_of(&self, class: &str) -> Mutability {
        const CALLED_BACK: [&str; 8] =
            ["add", "addAll", "addFirst", "addLast", "put", "remove", "removeFirst", "removeEldestEntry"];
        let classes = self.classes();
        let base = classes.library_base(class);
        let mut subclasses = classes.superclasses(class).take_while(|own| *own != base);
        let comes_between =
            subclasses.any(|own| CALLED_BACK.iter().any(|method| classes.may_declare(own, method)));
        if comes_between && base != super::ARRAY_LIST { Mutability::None } else { mutability(base) }
    }

    fn require_plain_access(&mut self, class: &str) -> Completion<()> {
        let classes = self.classes();
        for own in classes.superclasses(class).take_while(|class| !classes.is_library(class)) {
            if let Some(method) = ACCESSORS.iter().find(|method| classes.may_declare(own, method)) {
                let class = simple_name(own);
                return Err(Abrupt::declined(format!(
                    "{class} may have its own `{method}`, which the JDK's methods would call; print it to see \
                     what it holds"
                )));
            }
        }
        Ok(())
    }

    fn layer(&mut self, object: &JValue, class: &str) -> Completion<Layer> {
        let classes = self.classes();
        let is_map = classes.extends(class, MAP);
        if !(is_map || class.ends_with(']') || classes.extends(class, "java.util.Collection")) {
            return Err(Abrupt::unsupported(&format!("going through a {}", simple_name(class))));
        }
        let id = match (self.scratch.content(object), object) {
            (Some(Content::Table(table)), _) => {
                return Ok(Layer::Table(if table.is_set { MapPart::Keys } else { MapPart::Entries }));
            }
            (Some(Content::View(inner)), _) => return Ok(Layer::View(inner.clone(), None)),
            (Some(Content::MapView(map, part)), _) => return Ok(Layer::View(map.clone(), Some(*part))),
            (Some(Content::Cells(cells)), JValue::Made(_)) if !classes.is_library(class) => {
                let has_content = mutability(classes.library_base(class)) == Mutability::Full;
                return match cells.first() {
                    Some(content) if has_content => Ok(Layer::View(content.clone(), None)),
                    _ => Err(Abrupt::unsupported(&format!("going through a {}", simple_name(class)))),
                };
            }
            (Some(Content::Cells(_)), _) => return Ok(Layer::List),
            (None, &JValue::Recorded(id)) => id,
            _ => return Err(opaque(class)),
        };
        if let Some(view) = View::of(self.stored_type(id)?)
            && let Some(layer) = self.layer_of_view(id, view)?
        {
            return Ok(layer);
        }
        let (declared, _) = self.outline(id)?;
        let part = match declared.shape {
            Shape::List => return Ok(Layer::List),
            Shape::Set => return Ok(Layer::Table(MapPart::Keys)),
            Shape::Map => return Ok(Layer::Table(MapPart::Entries)),
            Shape::Scalar => None,
            _ if declared.fields.first().is_some_and(|name| name == INHERITED_CONTENT) => None,
            _ if !classes.is_library(class) || declared.fields != ["map"] => {
                return Err(Abrupt::unsupported(&format!("going through a {}", simple_name(class))));
            }
            _ if class.ends_with("KeySet") => Some(MapPart::Keys),
            _ if class.ends_with("Values") => Some(MapPart::Values),
            _ => Some(MapPart::Entries),
        };
        match self.evaluator.reader().cell(id, 0)?.map(|cell| cell.value) {
            Some(Value::Object(inner)) => Ok(Layer::View(JValue::Recorded(inner), part)),
            Some(Value::Symbol(_)) => Err(opaque(class)),
            _ => Err(Fault::Unknown.into()),
        }
    }

    /// None for a view whose content is worked out as it is for showing.
    fn layer_of_view(&mut self, id: ObjectId, view: View) -> Completion<Option<Layer>> {
        let mut reader = self.evaluator.reader();
        let cells = reader.stored(id)?.ok_or(Fault::Unknown)?.cells(0, 2)?;
        let values: Vec<Value> = cells.into_iter().map(|cell| cell.value).collect();
        let part = match view {
            View::Keys => Some(MapPart::Keys),
            View::Values => Some(MapPart::Values),
            View::Entries => Some(MapPart::Entries),
            _ => None,
        };
        if part.is_some()
            && let [Value::Object(map)] | [Value::Object(map), Value::Bool(false)] = values[..]
        {
            return Ok(Some(Layer::View(JValue::Recorded(map), part)));
        }
        if self.scratch.has_changed_recorded_objects() {
            return Err(Abrupt::untold(CHANGED_UNDER_VIEW));
        }
        if self.outline(id)?.0.shown_as.is_some() {
            return Err(Abrupt::untold("what this view holds cannot be worked out"));
        }
        Ok(None)
    }

    pub fn size(&mut self, backing: &Backing) -> Completion<usize> {
        match self.scratch.content(&backing.holder) {
            Some(Content::Table(table)) => Ok(table.len()),
            _ => {
                self.newest_read = self.evaluator.replay().moment();
                self.length(&backing.holder)
            }
        }
    }

    /// A table's keys and values, and whether they are in the order in which the program would meet them.
    pub fn entries(&mut self, backing: &Backing) -> Completion<(Vec<(JValue, JValue)>, bool)> {
        let size = self.size(backing)?;
        self.spend(4 * size)?;
        let keeps_order = size < 2 || !self.scratch.notes.may_be_reordered(&backing.holder);
        let id = match (self.scratch.content(&backing.holder), &backing.holder) {
            (Some(Content::Table(table)), _) => {
                let (entries, is_ordered) = table.in_order();
                return Ok((entries, is_ordered && keeps_order));
            }
            (None, &JValue::Recorded(id)) if backing.part.is_some() => id,
            _ => return Err(Abrupt::damaged()),
        };
        let mut entries = Vec::new();
        for child in self.evaluator.reader().children(&Value::Object(id), 0, usize::MAX)? {
            let value = self.import_member(child.cell.value)?;
            entries.push(match child.key {
                Key::Entry(key) => (self.import_member(key)?, value),
                _ => (value, JValue::Null),
            });
        }
        Ok((entries, size < 2 || (keeps_order && self.is_recorded_in_order(id)?)))
    }

    /// A key or a value of a recorded table.
    pub(super) fn import_member(&mut self, value: Value) -> Completion {
        self.import(value, Holds::Reference, Identity::Unsure)
    }

    pub(super) fn is_recorded_in_order(&mut self, table: ObjectId) -> Completion<bool> {
        let (declared, size) = self.outline(table)?;
        if declared.members.iter().any(|member| member == IN_ITS_ORDER) {
            return Ok(true);
        }
        let classes = self.classes();
        let extends = |name: &&str| classes.extends(&declared.name, &format!("java.util.{name}"));
        if ["LinkedHashMap", "LinkedHashSet", "EnumMap", "EnumSet"].iter().any(extends) {
            return Ok(true);
        }
        // A live JVM's tables are read node by node, at each stop.
        let is_tree = is_tree(self, declared);
        let is_walked = classes.facts.is_live && (is_tree || ["HashMap", "HashSet"].iter().any(extends));
        Ok(is_walked || declared.sorted || (is_tree && size <= LARGEST_ORDERED_TREE))
    }

    /// What a collection holds, and whether that is in its order.
    pub fn elements(&mut self, backing: &Backing) -> Completion<(Vec<JValue>, bool)> {
        let Some(part) = backing.part else { return Ok((self.cells(&backing.holder)?, true)) };
        let (entries, is_ordered) = self.entries(backing)?;
        let element = |(key, value)| match part {
            MapPart::Keys => key,
            MapPart::Values => value,
            MapPart::Entries => self.make_entry_of(backing, key, value),
        };
        Ok((entries.into_iter().map(element).collect(), is_ordered))
    }

    pub fn in_order(&mut self, backing: &Backing) -> Completion<Vec<JValue>> {
        let (mut elements, is_ordered) = self.elements(backing)?;
        if !is_ordered {
            self.shuffle(&mut elements)?;
        }
        Ok(elements)
    }

    pub fn elements_in_order(&mut self, collection: &JValue) -> Completion<Vec<JValue>> {
        let class = self.class_of(collection)?;
        if super::is_skeleton(self.classes().library_base(&class)) && !self.classes().is_library(&class) {
            return self.iterate(collection);
        }
        let backing = self.backing(collection)?;
        self.in_order(&backing)
    }

    /// The shape and the cells with which a recording would show a collection.
    pub fn shown_content(&mut self, collection: &JValue) -> Completion<(Shape, Vec<JValue>)> {
        let backing = self.backing_of(collection, true)?;
        if self.scratch.notes.may_be_reordered(&backing.holder) {
            return Err(Abrupt::untold(super::ORDER_OF_ACCESS));
        }
        if backing.is(self, MAP) {
            let (entries, _) = self.entries(&backing)?;
            return Ok((Shape::Map, entries.into_iter().flat_map(|(key, value)| [key, value]).collect()));
        }
        let (elements, _) = self.elements(&backing)?;
        if backing.is(self, SET) {
            return Ok((Shape::Set, elements.into_iter().flat_map(|key| [key, JValue::Null]).collect()));
        }
        Ok((Shape::List, elements))
    }

    /// The elements of a list, to be changed. `cost` is how many will move.
    pub fn list_mut(
        &mut self,
        backing: &Backing,
        needs: Mutability,
        cost: usize,
    ) -> Completion<&mut Vec<JValue>> {
        if backing.mutability < needs || backing.part.is_some() {
            return Err(backing.unsupported("changing this"));
        }
        self.spend(2 + cost / 16)?;
        if let (None, &JValue::Recorded(id)) = (self.scratch.content(&backing.holder), &backing.holder) {
            let elements = self.cells(&backing.holder)?;
            self.scratch.copy(id, backing.holder_class.clone(), Content::Cells(elements));
        }
        match self.scratch.content_mut(&backing.holder) {
            Some(Content::Cells(elements)) => Ok(elements),
            _ => Err(Abrupt::damaged()),
        }
    }

    pub fn make_list(&mut self, class: &str, elements: Vec<JValue>) -> Completion {
        self.spend(2 * elements.len() + 4)?;
        Ok(self.scratch.make(class, Content::Cells(elements.iter().map(JValue::boxed).collect())))
    }

    /// A list that cannot be changed, of a class that is the JDK's own affair.
    pub fn make_fixed_list(&mut self, elements: Vec<JValue>) -> Completion {
        self.make_list(LIST, elements)
    }
}

pub fn is_in_natural_order(declared: &Type) -> bool {
    declared.sorted || declared.members.iter().any(|member| member == IN_NATURAL_ORDER)
}

pub fn is_tree(jvm: &Interpreter, declared: &Type) -> bool {
    ["java.util.SortedMap", "java.util.SortedSet"]
        .iter()
        .any(|sorted| jvm.classes().extends(&declared.name, sorted))
}

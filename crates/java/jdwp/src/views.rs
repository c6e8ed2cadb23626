//! Reads the bounds of sublists and submaps, and the collections that never change.

use wavestep_model::{ObjectId, Value};

use crate::classes::{Class, Jvm};
use crate::collections::{IN_FLUX, count, id_of};
use crate::packet::Result;

const IMMUTABLES: &str = "java.util.ImmutableCollections";

impl Jvm {
    /// Its list, its offset and its size. Any use of it throws once its list has been restructured in another way.
    pub fn sublist(&mut self, object: ObjectId, class: &Class) -> Result<Vec<Value>> {
        let list = self.any_named(object, class, &["root", "this$0", "l"])?;
        let [offset, size] = self.named(object, class, ["offset", "size"])?;
        let whole = id_of(&list).ok_or(IN_FLUX)?;
        let whole_class = self.class_of(whole)?;
        let is_copy_on_write = class.field("expectedArray").is_some();
        let edition =
            self.named(whole, &whole_class, [if is_copy_on_write { "array" } else { "modCount" }])?;
        if self.any_named(object, class, &["expectedArray", "modCount"])? != edition[0] {
            return Err(IN_FLUX);
        }
        Ok(vec![list, offset, size])
    }

    /// The cells that a recording has for one.
    pub fn submap(&mut self, object: ObjectId, class: &Class) -> Result<Vec<Value>> {
        let [map, low, mut low_inclusive, high, mut high_inclusive] =
            self.named(object, class, ["m", "lo", "loInclusive", "hi", "hiInclusive"])?;
        let [from_start, to_end, descending] = if class.field("isDescending").is_some() {
            let [descending] = self.named(object, class, ["isDescending"])?;
            [Value::Bool(low == Value::Null), Value::Bool(high == Value::Null), descending]
        } else {
            let [from_start, to_end] = self.named(object, class, ["fromStart", "toEnd"])?;
            [from_start, to_end, Value::Bool(self.class_of(object)?.name.ends_with("$DescendingSubMap"))]
        };
        if from_start == Value::Bool(true) {
            low_inclusive = Value::Null;
        }
        if to_end == Value::Bool(true) {
            high_inclusive = Value::Null;
        }
        let whole = id_of(&map).ok_or(IN_FLUX)?;
        // A subclass may have a field of the same name.
        let whole_class = self.class_of(whole)?;
        let jdk_class =
            whole_class.chain().find(|class| class.name.starts_with("java.util.")).ok_or(IN_FLUX)?;
        let [comparator] = self.named(whole, jdk_class, ["comparator"])?;
        Ok(vec![map, low, low_inclusive, high, high_inclusive, descending, comparator])
    }

    /// What `Set.of`, `Map.of` and `nCopies` make. Each JVM picks at random where the first two start to iterate, and
    /// in which direction.
    pub fn immutable(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        if class.name.ends_with("$CopiesList") {
            let [size, element] = self.named(object, class, ["n", "element"])?;
            return Ok(vec![element; count(&size, most)?]);
        }
        let is_reversed = self.static_named(IMMUTABLES, "REVERSE")? == Some(Value::Bool(true));
        if class.name.ends_with("$Set12") {
            let [first, second] = self.named(object, class, ["e0", "e1"])?;
            if self.is_vacancy(&second)? {
                return Ok(vec![first]);
            }
            return Ok(if is_reversed { vec![second, first] } else { vec![first, second] });
        }
        let width = if class.name.ends_with("$MapN") { 2 } else { 1 };
        let table = self.any_named(object, class, &["elements", "table"])?;
        let table = self.elements(&table, None, 4 * most)?;
        let mut slots: Vec<&[Value]> = table.chunks(width).collect();
        if let Some(salt) = self.iteration_salt()?
            && !slots.is_empty()
        {
            // It leaves the slot at the start to the last.
            let start = ((u64::from(salt) * slots.len() as u64) >> 32) as usize;
            if is_reversed {
                slots.rotate_left(start + 1);
            } else {
                slots.rotate_left(start);
                slots.reverse();
            }
        }
        Ok(slots.into_iter().filter(|slot| slot[0] != Value::Null).flatten().cloned().collect())
    }

    /// None before JDK 15, whose order is not worked out.
    pub fn iteration_salt(&mut self) -> Result<Option<u32>> {
        Ok(match self.static_named(IMMUTABLES, "SALT32L")? {
            Some(Value::Long(salt)) => Some(salt as u32),
            _ => None,
        })
    }
}

//! Reads the JDK's collections from their private fields. One that is caught in the middle of a change, and
//! so disagrees with its own size, is unknown.

use rustc_hash::FxHashMap;
use wavestep_java_common::layouts::ReaderKind;
use wavestep_model::{ObjectId, Value};

use crate::classes::{Class, Jvm};
use crate::objects::{field_ids, ids_in, too_long};
use crate::packet::{Error, INVALID_INDEX, Result, optional};

/// The JVM's own code for an index that is out of range, which is what a collection in mid-change gives.
pub const IN_FLUX: Error = Error::Code(INVALID_INDEX);

pub fn count(value: &Value, most: usize) -> Result<usize> {
    match *value {
        Value::Int(count @ 0..) if count as usize <= most => Ok(count as usize),
        Value::Int(0..) => too_long(most),
        _ => Err(IN_FLUX),
    }
}

pub fn id_of(value: &Value) -> Option<ObjectId> {
    ids_in(std::slice::from_ref(value)).next()
}

/// The fields of each node of a linked structure: its cells, and then its links.
type Nodes = FxHashMap<ObjectId, Vec<Value>>;

impl Jvm {
    /// Elements, or keys and values in turn, in the order in which Java iterates over them.
    pub fn collection(
        &mut self,
        reader: ReaderKind,
        object: ObjectId,
        class: &Class,
        most: usize,
    ) -> Result<Vec<Value>> {
        match reader {
            ReaderKind::Array | ReaderKind::Fields => self.elements(&Value::Object(object), None, most),
            ReaderKind::ArrayList => self.counted(object, class, ["elementData", "size"], most),
            ReaderKind::Vector => self.counted(object, class, ["elementData", "elementCount"], most),
            ReaderKind::PriorityQueue | ReaderKind::PriorityBlockingQueue | ReaderKind::DelayedWorkQueue => {
                self.counted(object, class, ["queue", "size"], most)
            }
            ReaderKind::ArrayDeque => {
                let [array, head, tail] = self.named(object, class, ["elements", "head", "tail"])?;
                let ring = self.elements(&array, None, 2 * most)?;
                let head = count(&head, ring.len())?;
                let tail = count(&tail, ring.len())?;
                Ok(if head <= tail {
                    ring[head..tail].into()
                } else {
                    [&ring[head..], &ring[..tail]].concat()
                })
            }
            ReaderKind::StringBuilder => self.characters(object, class, most),
            ReaderKind::LinkedList => {
                let [first, size] = self.named(object, class, ["first", "size"])?;
                self.chains(vec![first], &["item", "next"], Some(count(&size, most)?), most)
            }
            ReaderKind::LinkedHashMap => {
                let [head, size] = self.named(object, class, ["head", "size"])?;
                self.chains(vec![head], &["key", "value", "after"], Some(count(&size, most)?), most)
            }
            ReaderKind::HashMap => {
                let [table, size] = self.named(object, class, ["table", "size"])?;
                let size = count(&size, most)?;
                let bins = self.elements(&table, None, 4 * most)?;
                self.chains(bins, &["key", "value", "next"], Some(size), most)
            }
            ReaderKind::ConcurrentHashMap => {
                let [table, growing] = self.named(object, class, ["table", "nextTable"])?;
                let mut bins = self.elements(&table, None, 4 * most)?;
                self.prefetch_types(&bins);
                for bin in &mut bins {
                    let Some(id) = id_of(bin) else { continue };
                    let kind = self.class_of(id)?;
                    if kind.name.ends_with("$TreeBin") {
                        [*bin] = self.named(id, &kind, ["first"])?;
                    } else if growing != Value::Null || !kind.name.ends_with("$Node") {
                        return Err(IN_FLUX);
                    }
                }
                self.chains(bins, &["key", "val", "next"], None, most)
            }
            ReaderKind::TreeMap => self.tree(object, class, most),
            ReaderKind::EnumMap => self.enum_map(object, class, most),
            ReaderKind::EnumSet => self.enum_set(object, class, most),
            ReaderKind::BitSet => self.counted(object, class, ["words", "wordsInUse"], most),
            ReaderKind::CopyOnWriteList => {
                let [array] = self.named(object, class, ["array"])?;
                self.elements(&array, None, most)
            }
            ReaderKind::Hashtable => {
                let [table, size] = self.named(object, class, ["table", "count"])?;
                let size = count(&size, most)?;
                let last_first = self.elements(&table, None, 4 * most)?.into_iter().rev().collect();
                self.chains(last_first, &["key", "value", "next"], Some(size), most)
            }
            ReaderKind::WeakHashMap => {
                let [table] = self.named(object, class, ["table"])?;
                let last_first = self.elements(&table, None, 4 * most)?.into_iter().rev().collect();
                let cells = self.chains(last_first, &["referent", "value", "next"], None, most)?;
                self.unmasked(&cells, class)
            }
            ReaderKind::IdentityHashMap => {
                let [table, size] = self.named(object, class, ["table", "size"])?;
                let size = count(&size, most)?;
                let slots = self.elements(&table, None, 8 * most)?;
                let cells = self.unmasked(&slots, class)?;
                if cells.len() == 2 * size { Ok(cells) } else { Err(IN_FLUX) }
            }
            ReaderKind::ArrayBlockingQueue => self.blocking_ring(object, class, most),
            ReaderKind::LinkedQueue => self.linked_queue(object, class, most),
            ReaderKind::SkipList => self.skip_list(object, class, most),
            ReaderKind::Immutable => self.immutable(object, class, most),
            ReaderKind::Sublist => self.sublist(object, class),
            ReaderKind::Submap => self.submap(object, class),
        }
    }

    /// The keys and values of a map in which a null key is no entry, so that a marker stands for null.
    fn unmasked(&mut self, slots: &[Value], class: &Class) -> Result<Vec<Value>> {
        let null_marker = self.static_named(&class.name, "NULL_KEY")?;
        let mut cells = Vec::new();
        for [key, value] in slots.as_chunks().0 {
            if Some(key) == null_marker.as_ref() {
                cells.extend([Value::Null, value.clone()]);
            } else if *key != Value::Null {
                cells.extend([key.clone(), value.clone()]);
            }
        }
        Ok(cells)
    }

    /// The part of an array that is in use. The names are those of the array and of its count.
    fn counted(
        &mut self,
        object: ObjectId,
        class: &Class,
        names: [&str; 2],
        most: usize,
    ) -> Result<Vec<Value>> {
        let [array, size] = self.named(object, class, names)?;
        self.elements(&array, Some(count(&size, most)?), most)
    }

    /// It has a slot for each of the enum's constants. Null there is no entry, so a marker stands for null.
    fn enum_map(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let [constants, slots, size] = self.named(object, class, ["keyUniverse", "vals", "size"])?;
        let constants = self.elements(&constants, None, most)?;
        let slots = self.elements(&slots, None, most)?;
        let null_marker = self.static_named(&class.name, "NULL")?;
        let mut cells = Vec::new();
        for (constant, value) in constants.into_iter().zip(slots) {
            if Some(&value) == null_marker.as_ref() {
                cells.extend([constant, Value::Null]);
            } else if value != Value::Null {
                cells.extend([constant, value]);
            }
        }
        if cells.len() == 2 * count(&size, most)? { Ok(cells) } else { Err(IN_FLUX) }
    }

    /// It has a bit for each of the enum's constants: in one long, or for more than 64 in an array of them.
    fn enum_set(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let [constants, bits] = self.named(object, class, ["universe", "elements"])?;
        let words = if id_of(&bits).is_some() { self.elements(&bits, None, most)? } else { vec![bits] };
        let is_set = |bit: usize| matches!(words.get(bit / 64), Some(Value::Long(word)) if word >> (bit % 64) & 1 == 1);
        let numbered = self.elements(&constants, None, most)?.into_iter().enumerate();
        Ok(numbered.filter(|&(bit, _)| is_set(bit)).map(|(_, constant)| constant).collect())
    }

    /// Reads every node that the roots lead to, a level at a time. The last `links` of the names are links.
    fn nodes(&mut self, roots: &[Value], names: &[&str], links: usize, most: usize) -> Result<Nodes> {
        let mut nodes: Nodes = Nodes::default();
        let mut level: Vec<ObjectId> = ids_in(roots).collect();
        let Some(&first) = level.first() else { return Ok(nodes) };
        let fields = field_ids(&*self.class_of(first)?, names)?;
        while !level.is_empty() {
            level.iter().for_each(|&node| self.prefetch_fields(node, &fields));
            for node in std::mem::take(&mut level) {
                let values = self.fields(node, &fields)?;
                level.extend(ids_in(&values[names.len() - links..]));
                if nodes.insert(node, values).is_some() {
                    return Err(IN_FLUX);
                } else if nodes.len() > most {
                    return too_long(most);
                }
            }
        }
        Ok(nodes)
    }

    fn chains(
        &mut self,
        heads: Vec<Value>,
        names: &[&str],
        size: Option<usize>,
        most: usize,
    ) -> Result<Vec<Value>> {
        let mut nodes = self.nodes(&heads, names, 1, most)?;
        let mut cells = Vec::new();
        if size.is_some_and(|size| size != nodes.len()) {
            return Err(IN_FLUX);
        }
        for mut next in heads {
            while let Some(mut node) = id_of(&next).and_then(|id| nodes.remove(&id)) {
                next = node.pop().unwrap_or_default();
                cells.extend(node);
            }
        }
        Ok(cells)
    }

    fn tree(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let [root, size] = self.named(object, class, ["root", "size"])?;
        let size = count(&size, most)?;
        let nodes = self.nodes(std::slice::from_ref(&root), &["key", "value", "left", "right"], 2, most)?;
        let mut cells = Vec::new();
        let mut above = Vec::new();
        let mut next = &root;
        loop {
            while let Some(node) = id_of(next).and_then(|id| nodes.get(&id)) {
                above.push(node);
                next = &node[2];
            }
            let Some(node) = above.pop() else { break };
            cells.extend_from_slice(&node[..2]);
            next = &node[3];
        }
        if size == nodes.len() { Ok(cells) } else { Err(IN_FLUX) }
    }

    /// A builder keeps characters in JDK 8. Since then it keeps bytes: one for each, or two.
    fn characters(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let [array, length] = self.named(object, class, ["value", "count"])?;
        let width =
            if optional(self.named(object, class, ["coder"]))? == Some([Value::Int(1)]) { 2 } else { 1 };
        let units = self.elements(&array, Some(width * count(&length, most)?), 2 * most)?;
        let is_big_endian =
            width == 2 && self.static_named("java.lang.StringUTF16", "HI_BYTE_SHIFT")? == Some(Value::Int(8));
        let character = |units: &[Value]| match *units {
            [Value::Int(byte)] => Value::Char((byte as u8).into()),
            [Value::Int(a), Value::Int(b)] => Value::Char(
                u16::from_le_bytes(if is_big_endian { [b as u8, a as u8] } else { [a as u8, b as u8] })
                    .into(),
            ),
            _ => units[0].clone(),
        };
        Ok(units.chunks(width).map(character).collect())
    }
}

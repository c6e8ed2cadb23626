//! Reads the concurrent queues and the skip list from their private fields.

use rustc_hash::FxHashSet;
use wavestep_model::{ObjectId, Value};

use crate::classes::{Class, Jvm};
use crate::collections::{IN_FLUX, count, id_of};
use crate::objects::too_long;
use crate::packet::Result;

impl Jvm {
    /// An `ArrayBlockingQueue`, whose elements start anywhere in its array and wrap round.
    pub fn blocking_ring(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let [items, start, size] = self.named(object, class, ["items", "takeIndex", "count"])?;
        let size = count(&size, most)?;
        let start = count(&start, usize::MAX)?;
        let capacity = self.length(id_of(&items).ok_or(IN_FLUX)?)?;
        let before_end = size.min(capacity.saturating_sub(start));
        let mut elements = self.region(&items, start, before_end)?;
        elements.extend(self.region(&items, 0, size - before_end)?);
        if elements.contains(&Value::Null) { Err(IN_FLUX) } else { Ok(elements) }
    }

    pub fn linked_queue(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let mut head = self.any_named(object, class, &["head", "first"])?;
        // The head of a deque that has no lock may lag behind its first node.
        if class.name.ends_with("ConcurrentLinkedDeque")
            && let Some((first, _)) = self.follow_links(&head, &["prev"], most)?.pop()
        {
            head = Value::Object(first);
        }
        let has_consumers = class.name.ends_with("TransferQueue");
        let names: &[&str] = if has_consumers { &["item", "isData", "next"] } else { &["item", "next"] };
        let mut elements = Vec::new();
        for (node, fields) in self.follow_links(&head, names, most)? {
            let has_item = fields[0] != Value::Null && fields[0] != Value::Object(node);
            if has_item && fields[1] != Value::Bool(false) {
                elements.push(fields[0].clone());
            }
        }
        Ok(elements)
    }

    pub fn skip_list(&mut self, object: ObjectId, class: &Class, most: usize) -> Result<Vec<Value>> {
        let [head] = self.named(object, class, ["head"])?;
        let Some(index) = id_of(&head) else { return Ok(Vec::new()) };
        let index_class = self.class_of(index)?;
        let [header] = self.named(index, &index_class, ["node"])?;
        let node_class = self.class_of(id_of(&header).ok_or(IN_FLUX)?)?;
        let value = if node_class.field("val").is_some() { "val" } else { "value" };
        let mut cells = Vec::new();
        for (_, fields) in self.follow_links(&header, &["key", value, "next"], most)? {
            // The header and the markers have no key, and a node that is being removed has no value.
            if !fields[..2].contains(&Value::Null) {
                cells.extend_from_slice(&fields[..2]);
            }
        }
        Ok(cells)
    }

    /// The nodes of a chain, each with these fields. The last is the link, which may end by leading to its own node.
    fn follow_links(
        &mut self,
        first: &Value,
        names: &[&str],
        most: usize,
    ) -> Result<Vec<(ObjectId, Vec<Value>)>> {
        let mut nodes = Vec::new();
        let Some(mut node) = id_of(first) else { return Ok(nodes) };
        let ids = crate::objects::field_ids(&*self.class_of(node)?, names)?;
        let mut seen = FxHashSet::default();
        while seen.insert(node) {
            if nodes.len() > most {
                return too_long(most);
            }
            let fields = self.fields(node, &ids)?;
            let next = fields.last().and_then(id_of);
            nodes.push((node, fields));
            node = next.unwrap_or(node);
        }
        Ok(nodes)
    }
}

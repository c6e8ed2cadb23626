//! Gives the result of a run to a recording's reader. An object that is as the recording has it is given as that
//! object, and any other as a temporary copy.

use foldhash::{HashMap, HashSet};
use wavestep_expressions::Fault;
use wavestep_model::{Cell, Moment, ObjectId, Shape};

use super::load::{Loader, Origin, Place, parts, place};
use super::{Reach, Recorded, Trial};
use crate::{Heap, Kind, Value, View};

/// How many fields, elements and entries the copies in one result may have together.
const MOST_CELLS: usize = 1 << 21;

impl Origin {
    fn has_changed(&self, heap: &Heap) -> bool {
        let is_as_loaded = |now: Option<&Value>, then: Value| {
            now.is_some_and(|&now| {
                now.is_identical(then) || (now.kind() == Kind::Text && heap.equal(now, then))
            })
        };
        let differs =
            |cells: &[Value]| self.loaded.iter().any(|&(index, then)| !is_as_loaded(cells.get(index), then));
        match self.shell.view() {
            View::List(list) => heap[list].len() != self.size || differs(&heap[list]),
            View::Map(map) if self.is_whole => {
                heap[map].length() != self.size || differs(&parts(self.shell, heap))
            }
            _ => false,
        }
    }
}

/// The objects of a result that have ids so far.
#[derive(Default)]
struct Copies {
    /// The recorded objects that must be copied.
    changed: HashSet<Place>,
    /// By kind and bits, since a map and the view of its keys are shown apart.
    ids: HashMap<(bool, u64), ObjectId>,
    unfilled: Vec<(Value, ObjectId)>,
}

impl Loader<'_, '_> {
    pub fn export(&mut self, result: Value) -> Result<Recorded, Fault> {
        self.check_lone_views()?;
        let mut copies = Copies::default();
        if result.is_object() {
            copies.changed = self.changed_from(result)?;
        }
        let exported = self.exported(result, &mut copies)?;
        let mut count = 0;
        while let Some((object, id)) = copies.unfilled.pop() {
            count += self.fill_copy(object, id, &mut copies)?;
            if count > MOST_CELLS {
                return Err(Fault::Declined(format!("a result may hold at most {MOST_CELLS} new values")));
            }
        }
        Ok(exported)
    }

    /// As [`Loader::export`], but it copies no object.
    pub fn trial(&mut self, result: Value, next: usize) -> Result<Trial, Fault> {
        let heap = &self.state.context.heap;
        let mut has_made = self.loaded.origins.values().any(|origin| origin.has_changed(heap));
        let describer = self.rebuilt.describer().filter(|_| result.kind() == Kind::Scalar);
        let result = if result.is_object() {
            let origin = self.loaded.origins.get(&place(result));
            has_made |= origin.is_none();
            origin.map_or(Recorded::Unknown, |origin| Recorded::Object(origin.id))
        } else if describer.is_some_and(|describer| describer.identity(result).is_some()) {
            Recorded::Unknown
        } else {
            self.exported(result, &mut Copies::default())?
        };
        Ok(Trial { result, next, has_failed: false, has_made })
    }

    /// A view that was loaded apart from its map has not followed the changes to that.
    fn check_lone_views(&self) -> Result<(), Fault> {
        let views = &self.loaded.lone_views;
        let may_be_viewed =
            |origin: &&Origin| origin.shell.kind() == Kind::Map && views.contains(&origin.size);
        let heap = &self.state.context.heap;
        if !views.is_empty()
            && self.loaded.origins.values().filter(may_be_viewed).any(|map| map.has_changed(heap))
        {
            return Err(Fault::Untold(
                "the recording does not tell which map a set of keys belongs to".into(),
            ));
        }
        Ok(())
    }

    /// The objects in a result that have changed, or that lead to one that has.
    fn changed_from(&mut self, result: Value) -> Result<HashSet<Place>, Fault> {
        let heap = &self.state.context.heap;
        let changed = self.loaded.origins.iter().filter(|(_, origin)| origin.has_changed(heap));
        let mut waiting: Vec<Place> = changed.map(|(&place, _)| place).collect();
        if waiting.is_empty() {
            return Ok(HashSet::default());
        }
        self.reach(vec![result], Reach::Everything)?;
        let mut holders: HashMap<Place, Vec<Place>> = HashMap::from_iter([(place(result), Vec::new())]);
        let mut unvisited = vec![result];
        while let Some(holder) = unvisited.pop() {
            for held in parts(holder, self.heap()).into_iter().filter(|part| part.is_object()) {
                if !holders.contains_key(&place(held)) {
                    unvisited.push(held);
                }
                holders.entry(place(held)).or_default().push(place(holder));
            }
        }
        let mut changed = HashSet::default();
        while let Some(next) = waiting.pop() {
            changed.insert(next);
            waiting.extend(holders.remove(&next).unwrap_or_default());
        }
        Ok(changed)
    }

    fn exported(&mut self, value: Value, copies: &mut Copies) -> Result<Recorded, Fault> {
        let heap = &self.state.context.heap;
        Ok(match value.kind() {
            Kind::Absent => Recorded::Absent,
            Kind::Null => Recorded::Null,
            Kind::Bool => Recorded::Bool(value.is_true()),
            Kind::Number => Recorded::Double(f64::from_bits(value.bits)),
            Kind::Int => Recorded::Int(value.bits as i32),
            Kind::Long => Recorded::Long(value.bits as i64),
            Kind::Text => Recorded::Text(heap.text_of(&value).unwrap_or_default().into()),
            Kind::Digits => Recorded::Decimal(heap.digits_of(&value).unwrap_or_default().into()),
            Kind::Scalar => {
                let describer = self.state.runtime.describer();
                describer
                    .map_or(Recorded::Unknown, |describer| Recorded::Symbol(describer.symbol(value).into()))
            }
            Kind::List | Kind::Map | Kind::Instance => Recorded::Object(self.id_of(value, copies)?),
        })
    }

    fn id_of(&mut self, object: Value, copies: &mut Copies) -> Result<ObjectId, Fault> {
        if let Some(origin) = self.loaded.origins.get(&place(object))
            && origin.shell.is_identical(object)
            && !copies.changed.contains(&place(object))
        {
            return Ok(origin.id);
        }
        let key = (object.kind() == Kind::Map, object.bits);
        if let Some(&id) = copies.ids.get(&key) {
            return Ok(id);
        }
        let type_id = self.rebuilt.shown_type(object, self.reader.replay.catalog())?;
        let id = self.reader.replay.add_temporary(type_id, Vec::new());
        copies.ids.insert(key, id);
        copies.unfilled.push((object, id));
        Ok(id)
    }

    /// Returns how many cells it has.
    fn fill_copy(&mut self, object: Value, id: ObjectId, copies: &mut Copies) -> Result<usize, Fault> {
        self.content(object)?;
        let copy = self.reader.replay.object(id)?.ok_or(Fault::Unknown)?;
        let type_id = copy.type_id();
        let shape = copy.shape();
        // An instance of a class that the run never made is shown as a record that names its own fields.
        let mut names = Vec::new().into_iter();
        if shape == Shape::OpenRecord
            && object.kind() == Kind::Instance
            && let Some(describer) = self.state.runtime.describer()
        {
            names = describer.type_of(object.tag()).fields.into_iter();
        }
        let mut values = Vec::new();
        for (index, part) in parts(object, self.heap()).into_iter().enumerate() {
            values.extend(names.next().map(|name| Recorded::Text(name.into())));
            let is_unused = shape == Shape::Set && index % 2 == 1;
            values.push(if is_unused { Recorded::Null } else { self.exported(part, copies)? });
        }
        let mut cells: Vec<Cell> =
            values.into_iter().map(|value| Cell { value, written: Moment(0) }).collect();
        self.rebuilt.trace_cells(object, &mut cells, self.reader)?;
        let count = cells.len();
        self.reader.replay.fill_temporary(id, type_id, cells);
        Ok(count + 1)
    }
}

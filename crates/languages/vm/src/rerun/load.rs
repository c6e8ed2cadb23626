//! Brings a recording's values onto a machine's heap. An object comes as a shell, and its cells as they are needed.
//! Invariant: a recorded object has one shell in a run, so aliases stay aliases.

use foldhash::{HashMap, HashSet};
use wavestep_expressions::{Fault, Reader};
use wavestep_model::{Cell, ObjectId, Shape, TypeId};

use super::{Expected, Part, Reach, Rebuilt, Recorded, misfit};
use crate::machine::State;
use crate::writer::notes_of;
use crate::{ClassId, Heap, Kind, MapRef, Tag, Value, View};

/// How many cells the shells of one run may have together.
const MOST_CELLS: usize = 1 << 23;

/// What tells a list, a map or an instance from the others on its heap, under whatever tag.
pub(super) type Place = (bool, u32);

pub(super) fn place(object: Value) -> Place {
    (object.kind() == Kind::Map, object.address())
}

/// Where a shell comes from.
pub(super) struct Origin {
    pub id: ObjectId,
    pub shell: Value,
    expected: Expected,
    /// How many fields, elements or entries the recording gives it.
    pub size: usize,
    pub is_whole: bool,
    /// Each cell as it was loaded, with its index. For a map, the keys and values in turn.
    pub loaded: Vec<(usize, Value)>,
}

/// What one run has loaded.
#[derive(Default)]
pub(super) struct Loaded {
    shells: HashMap<ObjectId, Value>,
    pub origins: HashMap<Place, Origin>,
    /// How many of those are not whole.
    partial: usize,
    /// The collections that the language has [met](Rebuilt::meet).
    met: HashSet<ObjectId>,
    cells: usize,
    /// The sizes of the views of keys that were loaded as sets of their own, since their maps are not told.
    pub lone_views: Vec<usize>,
}

impl Loaded {
    pub fn is_recorded(&self, collection: Value) -> bool {
        matches!(collection.kind(), Kind::List | Kind::Map) && self.origins.contains_key(&place(collection))
    }

    /// The recorded object that a list or a map stands for, the first time that it is asked.
    pub fn newly_met(&mut self, collection: Value) -> Option<ObjectId> {
        if !matches!(collection.kind(), Kind::List | Kind::Map) {
            return None;
        }
        let origin = self.origins.get(&place(collection))?;
        let id = if origin.shell.is_identical(collection) {
            origin.id
        } else {
            // A view of a map's keys shares the map's place.
            *self.shells.iter().find(|(_, shell)| shell.is_identical(collection))?.0
        };
        self.met.insert(id).then_some(id)
    }
}

pub(super) struct Loader<'a, 'r> {
    pub rebuilt: &'a dyn Rebuilt,
    pub reader: &'a mut Reader<'r>,
    pub state: &'a mut State,
    pub loaded: &'a mut Loaded,
    /// By recorded type. It lasts from run to run.
    pub layouts: &'a mut HashMap<TypeId, Tag>,
    pub key_view: Option<ClassId>,
}

/// The values that an object holds now.
pub(super) fn parts(object: Value, heap: &Heap) -> Vec<Value> {
    match object.view() {
        View::List(list) => heap[list].to_vec(),
        View::Map(map) => heap[map].entries().flat_map(<[Value; 2]>::from).collect(),
        _ => Vec::new(),
    }
}

/// Does all of the work before it gives the first failure, so that a live program is asked for many objects at once.
fn each<T>(
    items: impl IntoIterator<Item = T>,
    work: impl FnMut(T) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut outcome = Ok(());
    for result in items.into_iter().map(work) {
        match result {
            Err(Fault::Unknown) => outcome = Err(Fault::Unknown),
            other => other?,
        }
    }
    outcome
}

impl Loader<'_, '_> {
    pub fn heap(&mut self) -> &mut Heap {
        &mut self.state.context.heap
    }

    pub fn value(&mut self, recorded: &Recorded, expected: Expected) -> Result<Value, Fault> {
        Ok(match *recorded {
            Recorded::Null => Value::NULL,
            Recorded::Bool(truth) => truth.into(),
            Recorded::Int(number) => number.into(),
            Recorded::Long(number) => number.into(),
            Recorded::Double(number) => number.into(),
            Recorded::Float(number) => f64::from(number).into(),
            Recorded::Text(ref text) => self.text(text)?.into(),
            Recorded::Decimal(ref digits) => Value::digits(self.text(digits)?),
            Recorded::Symbol(ref symbol) => self.rebuilt.scalar(symbol, None, expected)?,
            Recorded::Object(id) => self.object(id, expected, true)?,
            Recorded::Unknown => return Err(Fault::Unknown),
            Recorded::Absent | Recorded::Char(_) => return Err(misfit()),
        })
    }

    fn text(&mut self, content: &str) -> Result<crate::TextRef, Fault> {
        self.spend(content.len() / size_of::<Value>())?;
        let text = self.heap().new_text(content).map_err(|_| misfit())?;
        if text.slot().is_some() {
            self.state.loading.kept.push(text.into());
        }
        Ok(text)
    }

    fn spend(&mut self, cells: usize) -> Result<(), Fault> {
        self.loaded.cells = self.loaded.cells.saturating_add(cells);
        if self.loaded.cells > MOST_CELLS {
            return Err(Fault::Declined(format!(
                "an expression may read at most {MOST_CELLS} recorded values"
            )));
        }
        Ok(())
    }

    fn object(&mut self, id: ObjectId, expected: Expected, may_be_view: bool) -> Result<Value, Fault> {
        if let Some(&shell) = self.loaded.shells.get(&id) {
            return Ok(shell);
        }
        let (type_id, shape, size) = self.reader.outline(&Recorded::Object(id))?.ok_or(Fault::Unknown)?;
        let shell = match shape {
            Shape::Scalar => self.boxed(id, expected)?,
            Shape::Chars => return Err(misfit()),
            _ => {
                let tag = self.layout(type_id)?;
                match Some(tag.class) == self.key_view {
                    true if !may_be_view => return Err(misfit()),
                    true if self.rebuilt.has_notes() => self.viewed_map(id)?.tagged(tag),
                    _ => self.shell(id, type_id, tag, size, expected)?,
                }
            }
        };
        self.loaded.shells.insert(id, shell);
        Ok(shell)
    }

    fn layout(&mut self, type_id: TypeId) -> Result<Tag, Fault> {
        if let Some(&tag) = self.layouts.get(&type_id) {
            return Ok(tag);
        }
        let tag = self.rebuilt.layout(&self.reader.replay.catalog()[type_id])?;
        self.layouts.insert(type_id, tag);
        Ok(tag)
    }

    /// A long text, or a scalar with its identity.
    fn boxed(&mut self, id: ObjectId, expected: Expected) -> Result<Value, Fault> {
        let cells = self.reader.content(id)?.ok_or(Fault::Unknown)?.cells(0, 2)?;
        match &cells[..] {
            [Cell { value: Recorded::Text(text), .. }] => Ok(self.text(text)?.into()),
            [Cell { value: Recorded::Symbol(symbol), .. }, Cell { value: Recorded::Text(identity), .. }] => {
                self.rebuilt.scalar(symbol, Some(identity), expected)
            }
            _ => Err(misfit()),
        }
    }

    fn viewed_map(&mut self, view: ObjectId) -> Result<Value, Fault> {
        let Recorded::Object(map) = self.reader.cell(notes_of(view), 0)?.ok_or(Fault::Unknown)?.value else {
            return Err(misfit());
        };
        let map = self.object(map, Expected::default(), false)?;
        if map.kind() == Kind::Map { Ok(map) } else { Err(misfit()) }
    }

    fn shell(
        &mut self,
        id: ObjectId,
        type_id: TypeId,
        tag: Tag,
        size: usize,
        expected: Expected,
    ) -> Result<Value, Fault> {
        self.spend(size.saturating_add(1))?;
        let declared = &self.reader.replay.catalog()[type_id];
        let heap = &mut self.state.context.heap;
        let cells = std::iter::repeat_n(Value::ABSENT, size);
        let shell = match declared.shape {
            Shape::List => Value::from(heap.new_list(cells)).tagged(tag),
            Shape::Record if size == declared.fields.len() => Value::instance(heap.new_list(cells), tag),
            Shape::Record => return Err(misfit()),
            _ => heap.new_tagged_map(tag),
        };
        if shell.kind() == Kind::Map {
            self.state.loading.empty_maps.insert(shell.address());
        }
        if Some(tag.class) == self.key_view {
            self.loaded.lone_views.push(size);
        }
        self.state.loading.kept.push(shell);
        self.loaded.partial += 1;
        let origin = Origin { id, shell, expected, size, is_whole: false, loaded: Vec::new() };
        self.loaded.origins.insert(place(shell), origin);
        Ok(shell)
    }

    /// Loads a field or an element.
    pub fn cell(&mut self, object: Value, index: usize) -> Result<(), Fault> {
        let id = self.loaded.origins.get(&place(object)).ok_or_else(misfit)?.id;
        let cell = self.reader.cell(id, index)?.ok_or(Fault::Unknown)?;
        self.fill(object, index, &cell.value)
    }

    fn fill(&mut self, object: Value, index: usize, recorded: &Recorded) -> Result<(), Fault> {
        let View::List(list) = object.view() else { return Err(misfit()) };
        if self.heap()[list].get(index).is_none_or(|cell| cell.kind() != Kind::Absent) {
            return Ok(());
        }
        let value = self.part(object, Part::Cell(index), recorded)?;
        self.heap().items_mut(list)[index] = value;
        self.origin(object)?.loaded.push((index, value));
        Ok(())
    }

    fn origin(&mut self, object: Value) -> Result<&mut Origin, Fault> {
        self.loaded.origins.get_mut(&place(object)).ok_or_else(misfit)
    }

    fn part(&mut self, object: Value, part: Part, recorded: &Recorded) -> Result<Value, Fault> {
        let mut expected = Expected::default();
        if matches!(recorded, Recorded::Symbol(_) | Recorded::Object(_)) {
            let Origin { shell, expected: outer, .. } = *self.origin(object)?;
            expected = self.rebuilt.expected_in(shell, outer, part);
        }
        self.value(recorded, expected)
    }

    /// Loads all of a value's own cells, if it is a shell.
    pub fn content(&mut self, value: Value) -> Result<(), Fault> {
        if !value.is_object() {
            return Ok(());
        }
        let Some(&Origin { id, is_whole: false, .. }) = self.loaded.origins.get(&place(value)) else {
            return Ok(());
        };
        let mut view = self.reader.content(id)?.ok_or(Fault::Unknown)?;
        if let Some(map) = value.as_map() {
            let entries = view.entries(0, usize::MAX)?;
            self.entries(id, map, &entries)?;
            self.state.loading.empty_maps.remove(&value.address());
        } else {
            let cells = view.cells(0, usize::MAX)?;
            each(cells.iter().enumerate(), |(index, cell)| self.fill(value, index, &cell.value))?;
        }
        self.origin(value)?.is_whole = true;
        self.loaded.partial -= 1;
        Ok(())
    }

    fn entries(&mut self, id: ObjectId, map: MapRef, entries: &[(Cell, Cell)]) -> Result<(), Fault> {
        let mut pairs = Vec::new();
        each(entries, |(key, value)| {
            let loaded_key = self.part(map.into(), Part::Key, &key.value);
            let loaded_value = self.part(map.into(), Part::Entry, &value.value);
            pairs.push([loaded_key?, loaded_value?]);
            Ok(())
        })?;
        let mut notes = Vec::new();
        if self.rebuilt.has_notes() && pairs.iter().any(|[key, _]| key.is_object()) {
            notes = self.reader.content(notes_of(id))?.ok_or(Fault::Unknown)?.entries(0, usize::MAX)?;
        }
        let mut notes = notes.into_iter().peekable();
        let heap = self.heap();
        for (&[key, value], (recorded_key, _)) in pairs.iter().zip(entries) {
            let note = notes.next_if(|(noted, _)| noted.value == recorded_key.value);
            heap.has_unfiled_keys |= key.is_object() && note.is_none();
            let hash = match note {
                Some((_, Cell { value: Recorded::Int(hash), .. })) => Some(hash as u32),
                _ => None,
            };
            heap.put(heap.look_up_any(map, key, hash), value);
        }
        self.origin(map.into())?.loaded = pairs.into_iter().flatten().enumerate().collect();
        Ok(())
    }

    /// Loads as much as a native with this reach looks at.
    pub fn reach(&mut self, roots: Vec<Value>, reach: Reach) -> Result<(), Fault> {
        match reach {
            Reach::Refused(why) => Err(Fault::Declined(why.into())),
            Reach::Nothing => Ok(()),
            Reach::Content => each(roots, |root| self.content(root)),
            Reach::Collections | Reach::Everything => self.all_from(roots, reach == Reach::Everything),
        }
    }

    fn all_from(&mut self, mut level: Vec<Value>, enters_instances: bool) -> Result<(), Fault> {
        let mut seen = HashSet::default();
        while self.loaded.partial > 0 && !level.is_empty() {
            level.retain(|&value| {
                let is_entered = value.is_object() && (enters_instances || value.kind() != Kind::Instance);
                is_entered && seen.insert(place(value))
            });
            each(&level, |&object| self.content(object))?;
            level = level.into_iter().flat_map(|object| parts(object, &self.state.context.heap)).collect();
            self.state.loading.allowance -= level.len() as i64;
        }
        Ok(())
    }
}

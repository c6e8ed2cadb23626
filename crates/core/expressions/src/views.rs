//! Views, such as a sublist or a map's keys. A recording has only what a view is of, and its language works out what
//! it holds. So a change to a collection costs nothing for each of its views.

use wavestep_model::{Cell, Moment, ObjectId, TypeId};
use wavestep_trace::{ObjectView, Result};

use crate::{Reader, semantics_of};

/// A view may be of another. The bound is also for one that leads back to itself.
const DEEPEST_NESTING: usize = 16;

/// What a view holds.
pub enum ViewContent {
    Unknown,
    /// It cannot be worked out, so the view is shown by its own fields.
    Fields,
    /// All the entries of this map.
    Entries(ObjectId),
    Cells(Vec<Cell>),
}

/// The views that have been worked out at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KnownViews {
    moment: Moment,
    sources: Vec<(ObjectId, Option<Source>)>,
    nesting: usize,
}

/// The object whose cells another shows, and the type to show them with.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Source {
    object: ObjectId,
    type_id: TypeId,
}

impl KnownViews {
    #[inline]
    pub fn clear(&mut self) {
        self.sources.clear();
    }
}

impl Reader<'_> {
    pub fn is_view(&mut self, id: ObjectId) -> Result<bool> {
        Ok(self.stored(id)?.is_some_and(|object| object.is_view()))
    }

    pub(crate) fn object_or_view(&mut self, id: ObjectId) -> Result<Option<ObjectView<'_>>> {
        let Some(source) = self.source(id)? else { return Ok(None) };
        Ok(self.replay.object(source.object)?.map(|object| object.with_type(source.type_id)))
    }

    /// None if the content is unknown.
    fn source(&mut self, id: ObjectId) -> Result<Option<Source>> {
        let Some(type_id) = self.stored(id)?.map(|object| object.type_id()) else { return Ok(None) };
        let itself = Source { object: id, type_id };
        let Some(shown_as) = self.replay.catalog()[type_id].shown_as else { return Ok(Some(itself)) };
        if self.reads.views.moment != self.replay.moment() {
            self.reads.views.moment = self.replay.moment();
            self.reads.views.clear();
        }
        match self.reads.views.sources.iter().rfind(|(view, _)| *view == id) {
            Some((_, None)) => return Ok(None),
            // Another replay may have made the temporary object.
            Some(&(_, Some(source))) if self.replay.object(source.object)?.is_some() => {
                return Ok(Some(source));
            }
            _ => {}
        }
        if self.reads.views.nesting == DEEPEST_NESTING {
            return Ok(None);
        }
        self.reads.views.nesting += 1;
        let source = self.work_out(itself, shown_as);
        self.reads.views.nesting -= 1;
        let source = source?;
        self.reads.views.sources.push((id, source));
        Ok(source)
    }

    fn work_out(&mut self, view: Source, shown_as: TypeId) -> Result<Option<Source>> {
        let Some(semantics) = semantics_of(self.replay.trace()).cloned() else { return Ok(Some(view)) };
        self.reads.cells.push((view.object, None));
        let object = match semantics.view(view.object, self)? {
            ViewContent::Unknown => return Ok(None),
            ViewContent::Fields => return Ok(Some(view)),
            ViewContent::Cells(cells) => self.replay.add_temporary(shown_as, cells),
            ViewContent::Entries(map) => {
                let Some(source) = self.source(map)? else { return Ok(None) };
                self.reads.cells.push((map, None));
                source.object
            }
        };
        Ok(Some(Source { object, type_id: shown_as }))
    }
}

//! The calls that report new lists, maps and objects.

use std::rc::Rc;

use crate::handle::Recorded;
use crate::writer::NewObject;
use crate::{Handle, Probe, Value};

impl Probe {
    /// A list was made with these elements. [`Handle`] has an example.
    #[inline(always)]
    pub fn list<I: IntoIterator<Item: Into<Value>>>(&self, elements: impl FnOnce() -> I) -> Handle {
        let elements = || elements().into_iter().map(Into::into).collect::<Vec<_>>();
        self.handle(self.record(elements, |writer, elements| writer.make(NewObject::List(&elements))))
    }

    /// A map was made with these keys and values.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// let stock = probe.map(|| [("nails", 200)]);
    /// stock.put("screws", || 50);
    /// ```
    #[inline(always)]
    pub fn map<K: Into<Value>, V: Into<Value>, I: IntoIterator<Item = (K, V)>>(
        &self,
        entries: impl FnOnce() -> I,
    ) -> Handle {
        self.handle(self.record(|| pairs(entries()), |writer, entries| writer.make(NewObject::Map(&entries))))
    }

    /// An object of this type was made, with these fields by name. It may gain and lose fields.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// let point = probe.object("Point", || [("x", 0), ("y", 0)]);
    /// point.put("x", || 4);
    /// ```
    #[inline(always)]
    pub fn object<K: Into<String>, V: Into<Value>, I: IntoIterator<Item = (K, V)>>(
        &self,
        type_name: &str,
        fields: impl FnOnce() -> I,
    ) -> Handle {
        let fields = || pairs(fields().into_iter().map(|(name, value)| (name.into(), value)));
        self.handle(self.record(fields, |writer, fields| writer.make(NewObject::Record(type_name, &fields))))
    }

    #[inline(always)]
    fn handle(&self, object: Option<crate::writer::Object>) -> Handle {
        Handle(object.map(|object| Box::new(Recorded { run: Rc::clone(&self.run), object })))
    }
}

fn pairs(entries: impl IntoIterator<Item = (impl Into<Value>, impl Into<Value>)>) -> Vec<(Value, Value)> {
    entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

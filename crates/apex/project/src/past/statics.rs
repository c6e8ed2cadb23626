//! Tells a run on recorded state what each static holds, and whether its class has set its statics up.
//! Invariant: a class that has begun to has a value for each of its statics in the recording, and any other has none.

use std::collections::HashMap;

use wavestep_apex_compiler::Model;
use wavestep_expressions::{Fault, Reader, ThreadDepth};
use wavestep_model::{Catalog, Owner, VariableId};
use wavestep_trace::Frame;
use wavestep_vm::Value;
use wavestep_vm::rerun::{Expected, Global, Recorded};

use super::context::ProjectContext;

pub struct Statics {
    /// By global: its whole name, the recording's variable if it has one, and its declared type.
    fields: Vec<(String, Option<VariableId>, Expected)>,
    /// By flag. The flags follow the fields among the globals.
    classes: Vec<Class>,
    /// Format 1 keeps the old statics of a class that has been made to forget them.
    keeps_forgotten: bool,
    /// Format 1 also has null for a static that is not set up, where only stops are recorded.
    has_false_nulls: bool,
    is_test: bool,
}

struct Class {
    name: String,
    is_library: bool,
    /// Its statics in the recording.
    recorded: Vec<VariableId>,
}

fn whole_name(catalog: &Catalog, global: VariableId) -> (&str, &str) {
    match &catalog[global].owner {
        Owner::Global(class) => (class, &catalog[global].name),
        Owner::Local(_) => ("", &catalog[global].name),
    }
}

impl Statics {
    pub fn new(
        model: &Model,
        own: &Catalog,
        recorded: &Catalog,
        context: &ProjectContext,
        stops_only: bool,
    ) -> Self {
        let mut by_class = HashMap::<&str, Vec<VariableId>>::new();
        for &global in recorded.globals() {
            by_class.entry(whole_name(recorded, global).0).or_default().push(global);
        }
        let field = |&global: &VariableId| {
            let (class, name) = whole_name(own, global);
            let twin = by_class.get(class).into_iter().flatten().find(|&&id| recorded[id].name == name);
            let declared = model.recorded_type(&own[global].type_name).map(|id| id.0);
            (format!("{class}.{name}"), twin.copied(), Expected(declared))
        };
        let class = |id| {
            let class: &wavestep_apex_compiler::Class = &model[id];
            let recorded = by_class.get(&*class.full_name).cloned().unwrap_or_default();
            Class { name: class.full_name.clone(), is_library: class.is_library, recorded }
        };
        Self {
            fields: own.globals().iter().map(field).collect(),
            classes: model.initialized_classes().into_iter().map(class).collect(),
            keeps_forgotten: !context.is_whole,
            has_false_nulls: !context.is_whole && stops_only,
            is_test: context.is_test,
        }
    }

    pub fn read(&self, global: usize, at: ThreadDepth, reader: &mut Reader) -> Result<Global, Fault> {
        let Some((name, recorded, declared)) = self.fields.get(global) else {
            let has_begun = self.has_begun(&self.classes[global - self.fields.len()], at, reader)?;
            return Ok(Global::Fixed(if has_begun { true.into() } else { Value::NULL }));
        };
        let recorded =
            recorded.ok_or_else(|| Fault::Untold(format!("the recording's library has no {name}").into()))?;
        // The variables of a script or a trigger are null until their declarations run.
        if reader.global(recorded).value.is_absent() {
            return Ok(Global::Fixed(Value::NULL));
        }
        Ok(Global::Recorded(recorded, *declared))
    }

    fn has_begun(&self, class: &Class, at: ThreadDepth, reader: &mut Reader) -> Result<bool, Fault> {
        let has_values = class.recorded.first().is_some_and(|&first| !reader.global(first).value.is_absent());
        if has_values && !self.keeps_forgotten {
            return Ok(true);
        }
        let replay = &*reader.replay;
        let catalog = replay.catalog();
        let frames = replay.thread(at.thread).map_or(&[][..], |thread| &thread.frames);
        let own_name =
            |frame: &Frame| catalog[frame.function].name.strip_prefix(&class.name)?.strip_prefix('.');
        let untold = || {
            Fault::Untold(
                format!("the recording does not tell whether {} has been set up", class.name).into(),
            )
        };
        if frames.iter().any(|frame| own_name(frame) == Some("<static>")) {
            return Ok(true);
        }
        if class.recorded.is_empty() && !class.is_library {
            // It has only a static block, which ran before any of its code that has had a step.
            let is_running = frames.iter().any(|frame| own_name(frame).is_some() && frame.site.is_some());
            return if is_running { Ok(true) } else { Err(untold()) };
        }
        if !has_values {
            return Ok(false);
        }
        let cells = || class.recorded.iter().map(|&global| replay.global(global));
        if self.has_false_nulls && cells().all(|cell| cell.value == Recorded::Null) {
            return if class.is_library { Ok(false) } else { Err(untold()) };
        }
        let is_in_job = frames
            .iter()
            .any(|frame| ["System.Jobs", "System.EventBus"].contains(&&*catalog[frame.function].namespace));
        match frames {
            _ if class.name == "Database.Store" => Ok(true),
            _ if is_in_job && !self.is_test && !class.is_library => Err(untold()),
            // A test's `@TestSetup` methods have statics of their own.
            [entry, running, ..] if catalog[entry.function].name.ends_with(".<test>") => {
                if self.has_false_nulls && !class.is_library {
                    return Err(untold());
                }
                Ok(cells().any(|cell| cell.written > running.called))
            }
            _ => Ok(true),
        }
    }
}

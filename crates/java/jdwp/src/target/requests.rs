//! Keeps the JVM's event requests in line with the plan, as that changes and as classes load.

use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_engine::Resumed;
use wavestep_model::Value;

use super::ending::SHUTDOWN;
use super::{Debuggee, Phase, WAIT_FOR_ENTRY};
use crate::events::{EventRequest, RequestSpec, Suspend};
use crate::ids::ReferenceTypeId;
use crate::packet::command::SUSPEND;
use crate::packet::{CodeLocation, Result, optional};

pub const JDK: &[&str] = &["java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*"];
/// With more of the program's classes loaded than this, it is well past its first line.
const MOST_CLASSES_AT_ENTRY: usize = 50;

#[derive(Default)]
pub struct Requests {
    planned: FxHashMap<RequestSpec, EventRequest>,
    /// The breakpoints that catch the program's first line, or every line when recording.
    covering: Vec<EventRequest>,
    covered: FxHashSet<ReferenceTypeId>,
    /// The breakpoint at which a launched program reads its standard input.
    pub input: Option<i32>,
}

impl Debuggee {
    pub(super) fn begin(&mut self) -> Result<Option<Resumed>> {
        self.phase = Phase::Entering(None);
        self.suspend()?;
        if !self.program_io.has_process() {
            self.watch_for_status()?;
        }
        if self.records_every_step {
            self.jvm.wire.request(&[(RequestSpec::ThreadDeaths, Suspend::Nothing)])?;
            if self.jvm.filters.start_at.is_none() {
                self.phase = Phase::Running;
            }
        } else if self.jvm.filters.start_at.is_none() && !self.program_io.has_process() {
            let own = self.jvm.loaded()?.iter().filter(|(_, name)| self.jvm.is_own(name)).count();
            let stacks = self.stacks()?;
            if own > MOST_CLASSES_AT_ENTRY
                || stacks.iter().flat_map(|(_, frames)| frames).any(|frame| frame.code.is_own)
            {
                return self.pause().map(Some);
            }
            self.phase = Phase::Entering(Some(Instant::now() + WAIT_FOR_ENTRY));
        }
        self.follow_plan()?;
        self.cover_loaded()?;
        Ok(None)
    }

    pub(super) fn suspend(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_suspended, true) {
            self.jvm.wire.ask(SUSPEND, &[])?;
            self.jvm.wire.forget_reads();
        }
        Ok(())
    }

    /// The program has reached where its session or its recording starts.
    pub(super) fn enter(&mut self) -> Result<()> {
        if !matches!(self.phase, Phase::Entering(_)) {
            return Ok(());
        }
        self.phase = Phase::Running;
        self.requests.covering.drain(..).for_each(|request| self.jvm.wire.clear(request));
        self.requests.covered.clear();
        if self.records_every_step {
            self.follow_plan()?;
            self.cover_loaded()?;
        } else if self.program_io.takes_typed_input() {
            self.requests.input = optional(self.watch_input())?.flatten();
        }
        Ok(())
    }

    fn watch_input(&mut self) -> Result<Option<i32>> {
        let Some(Value::Object(buffered)) = self.jvm.static_named("java.lang.System", "in")? else {
            return Ok(None);
        };
        let class = self.jvm.class_of(buffered)?;
        let [Value::Object(stream)] = self.jvm.named(buffered, &class, ["in"])? else { return Ok(None) };
        let class = self.jvm.class_of(stream)?.id;
        let methods = self.jvm.methods(class)?;
        let read = methods.iter().find(|method| method.name == "read" && method.signature == "([BII)I");
        let Some(location) = read.map(|method| CodeLocation { class, method: method.id, index: 0 }) else {
            return Ok(None);
        };
        let made = self.jvm.wire.request(&[(RequestSpec::BreakpointIn(location, stream), Suspend::All)])?;
        Ok(made[0].map(|request| request.id))
    }

    fn policy(&self) -> Suspend {
        if self.records_every_step { Suspend::Thread } else { Suspend::All }
    }

    fn cover_loaded(&mut self) -> Result<()> {
        self.jvm.loaded()?.iter().try_for_each(|(class, name)| self.cover(*class, name))
    }

    /// Breakpoints on its lines see the program's every step, and leave library code at full speed.
    fn cover(&mut self, class: ReferenceTypeId, name: &str) -> Result<()> {
        let is_entering = matches!(self.phase, Phase::Entering(_));
        let is_wanted = if is_entering {
            self.jvm.is_own(name)
        } else {
            self.records_every_step && self.jvm.is_entered(name)
        };
        if !is_wanted || name.contains("$$Lambda") || !self.requests.covered.insert(class) {
            return Ok(());
        }
        let mut specs = Vec::new();
        let filters = self.jvm.filters.clone();
        let tables = optional(self.jvm.line_tables(class))?.unwrap_or_default();
        if tables.iter().all(|(_, lines)| lines.is_empty())
            && tables.iter().any(|(method, _)| method.name == "<init>")
            && !name.contains("$Proxy")
        {
            self.writer.notice(format!("{name} has no line table, so it has no steps; compile it with -g"));
        }
        for (method, mut lines) in tables {
            let starts_here =
                filters.start_at.is_none() || filters.starts_at(&format!("{name}.{}", method.name));
            if is_entering {
                if !starts_here {
                    continue;
                }
                lines.truncate(1);
            }
            specs.extend(lines.iter().map(|&(index, _)| {
                (RequestSpec::Breakpoint(CodeLocation { class, method: method.id, index }), self.policy())
            }));
        }
        self.requests.covering.extend(self.jvm.wire.request(&specs)?.into_iter().flatten());
        Ok(())
    }

    pub(super) fn class_loaded(&mut self, class: ReferenceTypeId, name: &str) -> Result<()> {
        if name == SHUTDOWN && !self.program_io.has_process() {
            self.watch_halt(class)?;
        }
        self.cover(class, name)?;
        self.locations.class_loaded(class, name, &mut self.jvm, &mut self.writer)?;
        if self.is_stopped() { Ok(()) } else { self.follow_plan() }
    }

    pub(super) fn follow_plan(&mut self) -> Result<()> {
        let mut specs = FxHashMap::default();
        let is_entering = matches!(self.phase, Phase::Entering(_));
        if !self.plan.locations.is_empty() || is_entering || self.records_every_step {
            let filters = &self.jvm.filters;
            let is_plain =
                self.plan.locations.is_empty() && filters.include.is_empty() && filters.step_into.is_empty();
            let spec = RequestSpec::Classes { skipped: if is_plain { JDK } else { &[] } };
            // Before looking for what has loaded, so that no class slips between the two. What was found
            // earlier lacks the classes that have loaded unannounced since.
            if !self.requests.planned.contains_key(&spec) {
                self.locations.keep(&[]);
            }
            self.add_requests(&FxHashMap::from_iter([(spec.clone(), Suspend::Thread)]))?;
            specs.insert(spec, Suspend::Thread);
        }
        if !is_entering && (self.plan.debugger || self.records_every_step) {
            specs.insert(
                RequestSpec::Exceptions { caught: self.plan.throws || self.records_every_step },
                self.policy(),
            );
        }
        self.locations.keep(&self.plan.locations);
        for location in &self.plan.locations {
            let located = optional(self.locations.locate(location, &mut self.jvm, &mut self.writer))?;
            let Some(Ok((code_locations, _))) = located else { continue };
            specs.extend(code_locations.into_iter().map(|at| (RequestSpec::Breakpoint(at), Suspend::All)));
        }
        for (class, fields) in &self.jvm.cache.statics {
            let watched = fields.iter().filter(|(_, variable)| self.plan.variables.contains(variable));
            specs.extend(watched.map(|&(field, _)| {
                (RequestSpec::FieldWrites { class: *class, field, object: None }, Suspend::All)
            }));
        }
        for &(object, cell) in &self.plan.fields {
            let Some(layout) = optional(self.jvm.layout(object, &mut self.writer))? else { continue };
            if let Some(field) =
                cell.checked_sub(layout.first_own_cell).and_then(|own| layout.own_fields.get(own))
            {
                specs.insert(
                    RequestSpec::FieldWrites { class: field.class, field: field.id, object: Some(object) },
                    Suspend::All,
                );
            }
        }
        self.add_requests(&specs)?;
        let stale = self.requests.planned.extract_if(|spec, _| !specs.contains_key(spec));
        stale.for_each(|(_, request)| self.jvm.wire.clear(request));
        Ok(())
    }

    fn add_requests(&mut self, specs: &FxHashMap<RequestSpec, Suspend>) -> Result<()> {
        let new = specs.iter().filter(|(spec, _)| !self.requests.planned.contains_key(spec));
        let new: Vec<(RequestSpec, Suspend)> = new.map(|(spec, suspend)| (spec.clone(), *suspend)).collect();
        let made = self.jvm.wire.request(&new)?;
        self.requests
            .planned
            .extend(new.into_iter().zip(made).filter_map(|((spec, _), request)| Some((spec, request?))));
        Ok(())
    }
}

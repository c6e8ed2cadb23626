//! Turns what a host says by name and by line into a recorder's declarations and events.
//!
//! Invariant: `levels` starts with the top-level code, and has one item for each call and scope that is open,
//! so no order of a host's calls can make a recording that does not replay.

mod captures;
mod objects;
mod stops;
mod variables;

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use wavestep_model::{
    Datum, Function, FunctionId, Moment, ScopeId, Site, SiteId, Source, SourceId, TOP_LEVEL,
};
use wavestep_target_kit::Interner;
use wavestep_trace::Recorder;

use self::objects::Objects;
pub use self::objects::{Edit, NewObject, Object};
use self::stops::StopDetector;
pub use self::variables::VariableKey;
use self::variables::Variables;
use crate::Value;

/// Each run numbers its levels and variables from a base of its own, so that an id from another run names none of them.
static RUNS: AtomicU64 = AtomicU64::new(0);
const SERIALS_PER_RUN: u64 = 1 << 40;

/// How many calls and scopes may be open at once.
const MOST_LEVELS: usize = 1_000_000;

pub struct EventWriter {
    pub recorder: Recorder,
    pub stops: StopDetector,
    /// The throw that nothing has caught yet.
    pub thrown: Option<Thrown>,
    /// The limit that was passed. The run must then end, since some of it could not be recorded.
    pub overflow: Option<String>,
    /// How many times a variable or an object has been changed.
    pub changes: u64,
    levels: Vec<Level>,
    /// The latest serial that a level or a variable was given.
    serials: u64,
    names: FxHashMap<Box<str>, Name>,
    functions: Interner<Function, (Name, SourceId, u32)>,
    sites: Interner<Site>,
    variables: Variables,
    objects: Objects,
}

/// A name, interned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Name(u32);

/// An open call or scope.
#[derive(Clone, Copy)]
struct Level {
    serial: u64,
    function: FunctionId,
    /// Of its call, where the top-level code is 1.
    depth: usize,
    /// How deeply it is nested in its call. A call itself is 0.
    block: u32,
    /// The locals in scope.
    scope: Option<ScopeId>,
    /// Of its call's latest statement.
    line: u32,
    /// Where its own locals start among all that are open.
    first_local: usize,
}

/// Names one level, and none once that has closed.
#[derive(Clone, Copy, Debug)]
pub struct LevelId {
    position: usize,
    serial: u64,
}

#[derive(Clone, Copy)]
pub struct Thrown {
    pub moment: Moment,
    /// Levels up to this serial were open at the throw, so it is what ends them.
    serials: u64,
}

impl EventWriter {
    /// `statements` are the lines and columns of those that are known before they run.
    pub fn new(mut recorder: Recorder, source: Source, statements: &[(u32, u32)]) -> Self {
        let source = recorder.declare_source(source);
        let top = Function { name: TOP_LEVEL.into(), source, line: 1, ..Function::default() };
        let function = recorder.declare_function(top);
        recorder.call(function);
        let serial = RUNS.fetch_add(SERIALS_PER_RUN, Ordering::Relaxed);
        let level = Level { serial, function, depth: 1, block: 0, scope: None, line: 1, first_local: 0 };
        let (stops, names, functions, sites, variables, objects) = Default::default();
        let mut writer = Self {
            recorder,
            stops,
            thrown: None,
            overflow: None,
            changes: 0,
            levels: vec![level],
            serials: serial,
            names,
            functions,
            sites,
            variables,
            objects,
        };
        // Their functions are not known yet. A breakpoint and coverage go by the line alone.
        for &(line, column) in statements {
            writer.site(Site { function, line, column, scope: None });
        }
        writer
    }

    #[inline]
    fn level(&mut self) -> &mut Level {
        self.levels.last_mut().expect("the top level never closes")
    }

    pub fn depth(&self) -> usize {
        self.recorder.depth()
    }

    #[inline]
    fn name(&mut self, text: &str) -> Name {
        self.names.get(text).copied().unwrap_or_else(|| {
            let name = Name(self.names.len() as u32);
            self.names.insert(text.into(), name);
            name
        })
    }

    #[inline]
    fn site(&mut self, site: Site) -> SiteId {
        self.sites.intern(site, &mut self.recorder)
    }

    pub fn statement(&mut self, line: u32, column: u32) {
        let known = self.recorder.catalog().sites().len();
        let level = self.level();
        level.line = line;
        let site = Site { function: level.function, line, column, scope: level.scope };
        let id = self.site(site);
        self.stops.before_step(id, id.index() == known, &self.recorder);
        self.recorder.step(id);
    }

    pub fn call(&mut self, name: &str, source: SourceId, line: u32) -> LevelId {
        let key = (self.name(name), source, line);
        let describe = || Function { name: name.into(), source, line, ..Function::default() };
        let function = self.functions.get_or_declare(key, &mut self.recorder, describe);
        self.recorder.call(function);
        let caller = *self.level();
        self.push(Level { function, depth: caller.depth + 1, block: 0, scope: None, line, ..caller })
    }

    pub fn open_scope(&mut self) -> LevelId {
        let outer = *self.level();
        self.push(Level { block: outer.block + 1, ..outer })
    }

    #[inline]
    fn push(&mut self, level: Level) -> LevelId {
        if self.levels.len() == MOST_LEVELS {
            self.overflow = Some(format!("more than {MOST_LEVELS} calls and scopes are open, the limit"));
        }
        self.serials += 1;
        let serial = self.serials;
        self.levels.push(Level { serial, first_local: self.variables.open_count(), ..level });
        self.level_id(self.levels.len() - 1)
    }

    #[inline]
    fn level_id(&self, position: usize) -> LevelId {
        LevelId { position, serial: self.levels[position].serial }
    }

    #[inline]
    fn is_open(&self, level_id: LevelId) -> bool {
        self.levels.get(level_id.position).is_some_and(|level| level.serial == level_id.serial)
    }

    /// Closes a call or a scope, with any that were left open inside it.
    pub fn close(&mut self, level_id: LevelId, result: Option<&Value>) {
        if !self.is_open(level_id) {
            return;
        }
        while self.levels.len() > level_id.position + 1 {
            self.pop(None);
        }
        if result.is_some() {
            self.thrown.take_if(|thrown| level_id.serial <= thrown.serials);
        }
        self.pop(result);
    }

    #[inline]
    fn pop(&mut self, result: Option<&Value>) {
        let closed = *self.level();
        self.close_variables(closed.first_local);
        self.levels.pop();
        if closed.block > 0 {
            let outer = self.level();
            outer.line = closed.line;
            let scope = outer.scope;
            if scope != closed.scope {
                self.recorder.scope(scope);
            }
            return;
        }
        if self.thrown.is_some_and(|thrown| closed.serial <= thrown.serials) {
            self.recorder.unwind();
        } else {
            let result = result.map_or(Datum::Absent, |result| self.datum(result));
            self.recorder.ret(result);
        }
        self.stops.after_leaving(closed.depth);
    }

    pub fn throw(&mut self, exception: &Value) {
        let exception = self.datum(exception);
        self.thrown = Some(Thrown { moment: self.recorder.throw(exception), serials: self.serials });
        self.stops.after_throw();
    }

    pub fn catch(&mut self) {
        if self.thrown.take().is_some() {
            self.recorder.catch(Datum::Unknown);
        }
    }

    /// The run fails: by the throw that nothing has caught, or else here.
    pub fn fail(&mut self, message: &str) {
        let thrown = self.thrown.take().map(|thrown| thrown.moment);
        let thrown = thrown.unwrap_or_else(|| self.recorder.throw(Datum::Symbol(message)));
        self.recorder.uncaught(thrown);
    }
}

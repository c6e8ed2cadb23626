//! Asks a JVM for events, and reads them.

use wavestep_model::{ObjectId, Value};

use crate::connection::Connection;
use crate::ids::{FieldId, JvmThreadId, ReferenceTypeId};
use crate::packet::command::{CLEAR_REQUEST, SET_REQUEST};
use crate::packet::{Body, CodeLocation, Part, Result, malformed, optional};

const STEP: u8 = 1;
const BREAKPOINT: u8 = 2;
const EXCEPTION: u8 = 4;
const THREAD_DEATH: u8 = 7;
const CLASS_PREPARE: u8 = 8;
const FIELD_WRITE: u8 = 21;
const RETURN: u8 = 42;
const VM_START: u8 = 90;
const VM_DEATH: u8 = 99;

// The kinds of modifier, each of which narrows a request.
const THREAD_ONLY: Part = Part::Byte(3);
const CLASS_ONLY: Part = Part::Byte(4);
const CLASS_MATCH: Part = Part::Byte(5);
const CLASS_EXCLUDE: Part = Part::Byte(6);
const LOCATION_ONLY: Part = Part::Byte(7);
const EXCEPTION_ONLY: Part = Part::Byte(8);
const FIELD_ONLY: Part = Part::Byte(9);
const STEP_ONLY: Part = Part::Byte(10);
const INSTANCE_ONLY: Part = Part::Byte(11);

/// What a JVM suspends for an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suspend {
    Nothing,
    Thread,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepKind {
    Instruction,
    Into,
    Over,
    Out,
}

/// Which events to ask for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RequestSpec {
    Breakpoint(CodeLocation),
    /// A breakpoint that holds only for one `this`.
    BreakpointIn(CodeLocation, ObjectId),
    /// It passes through the classes that these patterns name.
    Step {
        thread: JvmThreadId,
        step_kind: StepKind,
        skipped: &'static [&'static str],
    },
    Exceptions {
        caught: bool,
    },
    /// Of one object, or static.
    FieldWrites {
        class: ReferenceTypeId,
        field: FieldId,
        object: Option<ObjectId>,
    },
    Returns {
        thread: JvmThreadId,
        class: ReferenceTypeId,
    },
    Classes {
        skipped: &'static [&'static str],
    },
    Class(&'static str),
    ThreadDeaths,
}

/// A request that the JVM has accepted, and keeps until it is cleared.
#[derive(Clone, Copy, Debug)]
pub struct EventRequest {
    kind: u8,
    pub id: i32,
}

impl RequestSpec {
    fn kind_and_filters(&self) -> (u8, Vec<Vec<Part<'static>>>) {
        use Part::{Byte, Class, Field, Int, Object, Thread};
        let at = |location| vec![LOCATION_ONLY, Part::Location(location)];
        let instance = |object| vec![INSTANCE_ONLY, Object(object)];
        let excluding =
            |patterns: &'static [&str]| patterns.iter().map(|name| vec![CLASS_EXCLUDE, Part::Text(name)]);
        match *self {
            Self::Breakpoint(location) => (BREAKPOINT, vec![at(location)]),
            Self::BreakpointIn(location, object) => (BREAKPOINT, vec![at(location), instance(object)]),
            Self::Step { thread, step_kind, skipped } => {
                let (size, depth) = match step_kind {
                    StepKind::Instruction => (0, 0),
                    StepKind::Into => (1, 0),
                    StepKind::Over => (1, 1),
                    StepKind::Out => (1, 2),
                };
                let step = vec![STEP_ONLY, Thread(thread), Int(size), Int(depth)];
                (STEP, [step].into_iter().chain(excluding(skipped)).collect())
            }
            Self::Exceptions { caught } => (
                EXCEPTION,
                vec![vec![EXCEPTION_ONLY, Class(ReferenceTypeId::NULL), Byte(caught.into()), Byte(1)]],
            ),
            Self::FieldWrites { class, field, object } => {
                let field = vec![FIELD_ONLY, Class(class), Field(field)];
                (FIELD_WRITE, [field].into_iter().chain(object.map(instance)).collect())
            }
            Self::Returns { thread, class } => {
                (RETURN, vec![vec![THREAD_ONLY, Thread(thread)], vec![CLASS_ONLY, Class(class)]])
            }
            Self::Classes { skipped } => (CLASS_PREPARE, excluding(skipped).collect()),
            Self::Class(name) => (CLASS_PREPARE, vec![vec![CLASS_MATCH, Part::Text(name)]]),
            Self::ThreadDeaths => (THREAD_DEATH, Vec::new()),
        }
    }
}

impl Connection {
    /// Makes these requests. There is none for one that the JVM refuses, as when its thread has ended.
    pub fn request(&mut self, specs: &[(RequestSpec, Suspend)]) -> Result<Vec<Option<EventRequest>>> {
        let send = |(spec, suspend): &(RequestSpec, Suspend)| {
            let (kind, filters) = spec.kind_and_filters();
            let head = vec![Part::Byte(kind), Part::Byte(*suspend as u8), Part::count(filters.len())];
            (kind, self.send(SET_REQUEST, &[head, filters.concat()].concat()))
        };
        let sent: Vec<_> = specs.iter().map(send).collect();
        sent.into_iter()
            .map(|(kind, id)| {
                optional(self.reply(id).and_then(|mut reply| Ok(EventRequest { kind, id: reply.int()? })))
            })
            .collect()
    }

    pub fn clear(&mut self, request: EventRequest) {
        self.tell(CLEAR_REQUEST, &[Part::Byte(request.kind), Part::Int(request.id)]);
    }
}

#[derive(Clone, Debug)]
pub enum Event {
    Start,
    Death,
    Step,
    Breakpoint(CodeLocation),
    FieldWrite,
    Return(CodeLocation, Value),
    Exception { thrown: Value, at: CodeLocation, caught_at: Option<CodeLocation> },
    Class { id: ReferenceTypeId, signature: String },
    ThreadDeath,
}

/// What happened on one thread at one instruction. The JVM suspends once for them all.
#[derive(Debug)]
pub struct EventSet {
    pub suspended: Suspend,
    pub thread: JvmThreadId,
    /// Each with the id of the request for it.
    pub events: Vec<(i32, Event)>,
}

impl EventSet {
    pub fn read(mut body: Body) -> Result<Self> {
        let suspended = [Suspend::Nothing, Suspend::Thread, Suspend::All].get(usize::from(body.byte()?));
        let suspended = *suspended.ok_or_else(|| malformed("it suspends nothing known"))?;
        let mut thread = JvmThreadId::NULL;
        let events = body.list(|body| {
            let kind = body.byte()?;
            let request = body.int()?;
            if kind != VM_DEATH {
                thread = body.thread()?;
            }
            Ok((request, read_event(kind, body)?))
        })?;
        Ok(Self { suspended, thread, events })
    }
}

fn read_event(kind: u8, body: &mut Body) -> Result<Event> {
    Ok(match kind {
        VM_START => Event::Start,
        VM_DEATH => Event::Death,
        THREAD_DEATH => Event::ThreadDeath,
        STEP => body.location().map(|_| Event::Step)?,
        BREAKPOINT => Event::Breakpoint(body.location()?),
        RETURN => Event::Return(body.location()?, body.value()?),
        EXCEPTION => Event::Exception {
            at: body.location()?,
            thrown: body.value()?,
            caught_at: Some(body.location()?).filter(|location| location.class != ReferenceTypeId::NULL),
        },
        FIELD_WRITE => {
            let _where_what_whose_and_value =
                (body.location()?, body.tagged_class()?, body.field()?, body.value()?, body.value()?);
            Event::FieldWrite
        }
        CLASS_PREPARE => {
            let id = body.tagged_class()?;
            let signature = body.text()?;
            let _status = body.int()?;
            Event::Class { id, signature }
        }
        _ => return Err(malformed("it holds an event that was not asked for")),
    })
}

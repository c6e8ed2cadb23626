//! The threads at the cursor, and the stacks that the selected one goes on in.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use wavestep_engine::thread_origins::{StackOrigin, link_of};
use wavestep_engine::thread_states::{Activity, ThreadStates, listed_threads};
use wavestep_expressions::{Reader, ThreadDepth};
use wavestep_model::{Moment, Step, ThreadId};
use wavestep_waveforms::Result;

const MOST_ORIGIN_FRAMES: usize = 20;

#[derive(Serialize)]
pub struct Threads {
    all: Vec<(ThreadId, String, Activity)>,
    /// What the selected thread waits for and holds. It is empty if that says nothing but "running".
    status: String,
    deadlocks: Vec<String>,
    origins: Rc<[Origin]>,
}

#[derive(Serialize)]
struct Origin {
    heading: String,
    /// Innermost first.
    frames: Vec<OriginFrame>,
}

#[derive(Serialize)]
struct OriginFrame {
    name: Option<String>,
    line: Option<u32>,
    step: Option<Step>,
    /// As `backtrace` numbers it, less the number of the thread's own frames.
    number: usize,
}

/// By the moment that a stack is linked to. Each takes a seek to find, and an export asks at every step.
#[derive(Default)]
pub struct KnownOrigins(FxHashMap<Moment, Rc<[Origin]>>);

pub fn describe(at: ThreadDepth, reader: &mut Reader, known: &mut KnownOrigins) -> Result<Threads> {
    let mut states = ThreadStates::at(reader.replay);
    let status = states.status(at.thread, reader)?;
    let is_plain = status.state == Activity::Running && status.holds.is_empty();
    let deadlocks = states.deadlocks(reader)?.into_iter().map(|deadlock| deadlock.text).collect();
    let replay = &*reader.replay;
    let mut origins = Rc::default();
    if let Some(link) = link_of(at, replay) {
        origins = match known.0.get(&link.from) {
            Some(origins) => Rc::clone(origins),
            None => describe_origins(&StackOrigin::chain(at, replay)?),
        };
        known.0.insert(link.from, Rc::clone(&origins));
    }
    let threads = listed_threads(replay).into_iter();
    Ok(Threads {
        all: threads
            .map(|thread| (thread.id, thread.name.to_string(), Activity::of(thread.id, replay)))
            .collect(),
        status: if is_plain { String::new() } else { status.status },
        deadlocks,
        origins,
    })
}

fn describe_origins(chain: &[StackOrigin]) -> Rc<[Origin]> {
    let mut origins = Vec::new();
    let mut first = 0;
    for origin in chain {
        let describe = |depth| {
            let point = origin.point(depth);
            let number = first + origin.frame.depth - depth;
            OriginFrame { name: point.function, line: point.line, step: point.step, number }
        };
        let frames = origin.depths(false).into_iter().take(MOST_ORIGIN_FRAMES).map(describe).collect();
        origins.push(Origin { heading: origin.heading(), frames });
        first += origin.frame.depth;
    }
    origins.into()
}

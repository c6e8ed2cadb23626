//! A recording as far as it has got, and its signals by the names that the page knows them by.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use wavestep_expressions::{Key, Names, Signal};
use wavestep_model::{Interrupt, Moment};
use wavestep_trace::{Replay, Trace};
use wavestep_waveforms::{Bounds, Result, Selection, StepRange, pick, select};

use crate::shared::lock;
use crate::views::signals::{PickedSignals, SignalInfo, describe};

const BOUNDS: Bounds = Bounds { width: 16, depth: 2, signals: 3000, steps_played: 100_000 };
/// In a run of more chunks than this, each sample must first rebuild its objects, so fewer are taken.
const MANY_CHUNKS: usize = 16;
const STEPS_PLAYED_OF_MANY: u64 = 24_000;

pub struct Recording {
    trace: Mutex<Trace>,
    names: Mutex<Names>,
    /// Not every listed name can be parsed back: a key may be an object.
    listed: Mutex<FxHashMap<String, Signal>>,
    /// The latest list, and where the recording ended when it was made.
    listing: Mutex<Option<(Moment, Vec<SignalInfo>)>>,
}

impl Recording {
    pub fn new(trace: Trace) -> Self {
        Self {
            names: Names::new(trace.catalog()).into(),
            trace: trace.into(),
            listed: Mutex::default(),
            listing: Mutex::default(),
        }
    }

    pub fn grow(&self, trace: &Trace) {
        *lock(&self.trace) = trace.clone();
    }

    pub fn whole(&self, interrupt: &Interrupt) -> StepRange {
        StepRange::whole(&lock(&self.trace), interrupt)
    }

    pub fn list_signals(&self, interrupt: &Interrupt) -> Result<Vec<SignalInfo>> {
        // Whoever asks meanwhile waits for this list, and does not make another.
        let mut listing = lock(&self.listing);
        let whole = self.whole(interrupt);
        if let Some((_, signals)) = listing.as_ref().filter(|(end, _)| *end == whole.trace.end()) {
            return Ok(signals.clone());
        }
        let selection = select(&[], None, &whole, Bounds { steps_played: steps_played(&whole), ..BOUNDS })?;
        self.remember(&selection);
        Ok(listing.insert((whole.trace.end(), describe(&selection))).1.clone())
    }

    pub fn pick_signals(&self, range: &StepRange) -> Result<PickedSignals> {
        let picked = pick(range, None, steps_played(range))?;
        self.remember(&picked.selection);
        Ok(PickedSignals::new(&picked, range))
    }

    fn remember(&self, selection: &Selection) {
        let named = selection.signals.iter().map(|one| (one.signal.name().to_owned(), one.signal.clone()));
        lock(&self.listed).extend(named);
    }

    /// A listed signal, an element of one, or any expression. Ask for the range after the signals, so that
    /// it declares all that they name.
    pub fn signal(&self, name: &str) -> Result<Signal> {
        let mut replay = Replay::new(lock(&self.trace).clone());
        let mut names = lock(&self.names);
        if !names.is_current(replay.catalog()) {
            *names = Names::new(replay.catalog());
        }
        let mut listed = lock(&self.listed);
        if let Some(signal) = listed.get(name) {
            return Ok(signal.clone());
        }
        if let Some((parent, index)) = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['))
            && let (Some(parent), Ok(index)) = (listed.get_mut(parent), index.parse())
        {
            return Ok(Signal::new(parent.expression().child(&Key::Index(index), name.into()), &names));
        }
        Ok(Signal::named(name, &names, &mut replay, None)?)
    }

    /// The signals that these names mean. Each name that means none is left out, and its fault is kept.
    pub fn signals(&self, names: &[String], room: usize) -> Resolved {
        let mut resolved = Resolved::default();
        for name in names {
            match self.signal(name) {
                Ok(signal) => {
                    resolved.names.push(name.clone());
                    resolved.signals.push(signal.with_room(room));
                }
                Err(error) => resolved.faults.push((name.clone(), error.to_string())),
            }
        }
        resolved
    }
}

fn steps_played(range: &StepRange) -> u64 {
    let chunks = range.trace.chunk_of_step(range.to) - range.trace.chunk_of_step(range.from) + 1;
    if chunks > MANY_CHUNKS { STEPS_PLAYED_OF_MANY } else { BOUNDS.steps_played }
}

#[derive(Default)]
pub struct Resolved {
    pub names: Vec<String>,
    pub signals: Vec<Signal>,
    pub faults: Vec<(String, String)>,
}

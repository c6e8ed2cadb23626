//! Finds the classes whose initialisers threw. The JVM never lets code use such a class again.

use std::sync::{Mutex, PoisonError};

use wavestep_model::{Event, FunctionId, Moment};
use wavestep_trace::{Replay, Result, Trace};

/// The initialisers that an exception ended, as far as the recording has been searched.
#[derive(Default)]
pub struct FailedInitialisers(Mutex<Search>);

#[derive(Default)]
struct Search {
    /// How many chunks have been searched to their ends, and where the latest search ended.
    whole_chunks: usize,
    end: Moment,
    failures: Vec<(String, Moment)>,
    /// Whether an initialiser may be running at the start of the next chunk.
    is_inside: bool,
    /// Whether anything has been thrown since the last gap, which unwinds frames too.
    is_throwing: bool,
}

impl FailedInitialisers {
    pub fn has_failed(&self, trace: &Trace, class: &str, now: Moment) -> Result<bool> {
        let mut search = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while search.end < now && search.whole_chunks < trace.chunk_count() {
            let chunk = search.whole_chunks;
            search.read(trace, chunk)?;
            search.end = trace.chunk(chunk).end;
            // The last chunk of a running program may grow.
            if chunk + 1 == trace.chunk_count() {
                break;
            }
            search.whole_chunks += 1;
        }
        Ok(search.failures.iter().any(|(failed, moment)| failed == class && *moment <= now))
    }
}

impl Search {
    fn read(&mut self, trace: &Trace, chunk: usize) -> Result<()> {
        let mut replay = Replay::new(trace.clone());
        let catalog = replay.catalog().clone();
        let is_initialiser = |function: &FunctionId| catalog[*function].name.ends_with("<clinit>");
        let summary = trace.summary(chunk)?;
        let calls_one = summary.threads.iter().flat_map(|thread| &thread.called).any(is_initialiser);
        if !calls_one && !self.is_inside {
            return Ok(());
        }
        replay.enter_chunk(chunk)?;
        let mut frames = replay.threads().into_iter().flat_map(|thread| &thread.frames);
        self.is_inside = calls_one || frames.any(|frame| is_initialiser(&frame.function));
        if !self.is_inside {
            return Ok(());
        }
        while replay.moment() < trace.chunk(chunk).end
            && let Some(event) = replay.advance()?
        {
            match event {
                Event::Throw(_) => self.is_throwing = true,
                Event::Gap => self.is_throwing = false,
                Event::Unwind if self.is_throwing && is_initialiser(&replay.last_left()) => {
                    self.failures.push((catalog[replay.last_left()].namespace.to_string(), replay.moment()));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

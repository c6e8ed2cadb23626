//! Whether an event changes the value that a watchpoint follows.

use wavestep_expressions::{Level, Signal, ends_in_idle_gap};
use wavestep_model::Event;

use crate::Cause;
use crate::error::Result;
use crate::timeline::Timeline;

/// Returns the level before, if it is different now.
pub(crate) fn sample(signal: &mut Signal, timeline: &mut Timeline) -> Result<Option<Level>> {
    let before = signal.level.clone();
    let digest = signal.digest();
    // It is sampled again each time that a live program reveals more.
    timeline
        .look(|replay, reads| signal.sample(replay).map(|_| reads.missing.extend(&signal.reads.missing)))??;
    signal.set_earlier_digest(digest);
    Ok(Some(before).filter(|before| *before != signal.level))
}

#[inline]
pub(crate) fn watch(signal: &mut Signal, event: &Event, timeline: &mut Timeline) -> Result<Option<Cause>> {
    if signal.puts_off(event, &mut timeline.replay)? {
        return Ok(None);
    }
    let replay = &timeline.replay;
    let is_written = if replay.trace().header().stops_only {
        if !matches!(event, Event::Step(_)) {
            return Ok(None);
        }
        true
    } else if signal.is_written_by(event, replay) {
        true
    } else if signal.is_moved_by(event, replay) {
        false
    } else {
        return Ok(None);
    };
    signal.hear(event, &mut timeline.replay)?;
    let was_written_unseen = signal.take_put_off();
    let before = sample(signal, timeline)?;
    let replay = &mut timeline.replay;
    let before = match before {
        None if was_written_unseen || signal.is_changed_unseen(event, replay)? => Some(signal.level.clone()),
        before => before,
    };
    if !is_written {
        return Ok(None);
    }
    let change = before.zip(signal.level.text(replay));
    Ok(change.map(|(before, now)| Cause::Changed {
        path: signal.name().into(),
        before: before.text(replay),
        now,
    }))
}

/// Whether a change may have been missed, given that the watched value is in doubt at this step or last tick.
pub(crate) fn is_blind_step(event: &Event, timeline: &Timeline) -> Result<bool> {
    let trace = timeline.replay.trace();
    if *event != Event::End {
        return Ok(!timeline.replay.is_editing());
    }
    // A program that is watched from outside leaves no state to look at once it has ended.
    Ok(!trace.header().stops_only && !ends_in_idle_gap(trace)?)
}

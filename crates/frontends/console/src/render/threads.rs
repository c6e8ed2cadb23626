//! Threads, and the stacks that they come from, as text.

use wavestep_engine::thread_states::Deadlock;
use wavestep_model::text::harmless;

use super::{frame, marker, within};
use crate::reply::{OriginInfo, ThreadInfo};
use crate::style::*;

pub(super) fn list(threads: &[ThreadInfo], deadlocks: &[Deadlock]) -> Vec<String> {
    let mut lines = Vec::new();
    for info in threads {
        let place = format!(
            "{} {} {} {}",
            marker(info.selected),
            info.id,
            harmless(&info.point.thread),
            within(&info.point)
        );
        lines.push(match harmless(&info.status.status) {
            status if status.is_empty() => place,
            status => format!("{place}: {status}"),
        });
    }
    for deadlock in deadlocks {
        lines.push(format!("{} {}.", paint(FAULT, "Deadlock:"), harmless(&deadlock.text)));
    }
    lines
}

pub(super) fn origin(origin: &OriginInfo) -> Vec<String> {
    let heading = format!("  {}", origin.kind.heading(&harmless(&origin.thread), origin.step));
    let rest = (origin.more > 0).then(|| format!("  … and {} more", origin.more));
    [paint(FAINT, heading)].into_iter().chain(origin.frames.iter().map(frame)).chain(rest).collect()
}

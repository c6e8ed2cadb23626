//! The debugger's replies, as the console shows them.

use serde::Serialize;
use wavestep_console::Reply;

/// A log point in a long run would otherwise flood the page.
const MOST_REPLIES: usize = 500;

#[derive(Serialize)]
pub struct ConsoleLine {
    kind: &'static str,
    text: String,
}

/// The program's output has a panel of its own, and is left out.
pub fn lines(replies: &[Reply], columns: usize) -> Vec<ConsoleLine> {
    let shown: Vec<&Reply> = replies.iter().filter(|reply| !matches!(reply, Reply::Output { .. })).collect();
    let dropped = shown.len().saturating_sub(MOST_REPLIES);
    let omission = ConsoleLine { kind: "notice", text: format!("… {dropped} earlier lines are left out") };
    let to_line = |reply: &&Reply| ConsoleLine {
        kind: match reply {
            Reply::Error { .. } => "error",
            Reply::Notice { .. } => "notice",
            Reply::Log { .. } => "log",
            _ => "result",
        },
        text: reply.plain(columns).trim_end().into(),
    };
    (dropped > 0).then_some(omission).into_iter().chain(shown[dropped..].iter().map(to_line)).collect()
}

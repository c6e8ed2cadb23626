//! What Ctrl-C and the signals to terminate do to wavestep.
//!
//! The first raises an interrupt, which long work looks at. A second before that is answered kills whatever was
//! started. Work that does not answer, such as a read of standard input, is cut off after a short while.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use wavestep_model::Interrupt;

use crate::ending::Family;

/// As a shell reports Ctrl-C.
pub const INTERRUPTED_STATUS: i32 = 130;

/// Signals this close together are one: `timeout` sends its own to the process, and again to its group.
const SAME_SIGNAL: Duration = Duration::from_millis(200);
/// How long an interrupt may go unanswered, not counting the time that a program takes to shut down.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// From the keyboard, so every process in the terminal's foreground has it.
    CtrlC,
    /// The same signal, from another process.
    Interrupt,
    Terminate,
    HangUp,
}

struct State {
    /// The latest signal that was to end the work.
    ending: Option<Signal>,
    is_insistent: bool,
    ctrl_c_pauses: bool,
    /// How many [`Cleanup`]s there are.
    cleanups: usize,
}

/// Signals come to the whole process, so there is one of these.
static STATE: Mutex<State> =
    Mutex::new(State { ending: None, is_insistent: false, ctrl_c_pauses: false, cleanups: 0 });

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, any of the signals raises `interrupt`. Those other than Ctrl-C raise `quit` too.
pub fn watch(interrupt: Interrupt, quit: Interrupt) {
    let mut first_came = Instant::now();
    // Without a handler a signal simply ends the process, which is no reason to refuse the command.
    let _ = listen(move |signal| {
        if !interrupt.is_raised() {
            first_came = Instant::now();
        } else if first_came.elapsed() > SAME_SIGNAL {
            insist();
        }
        let is_interrupt = matches!(signal, Signal::CtrlC | Signal::Interrupt);
        if !is_interrupt {
            quit.raise();
        }
        let only_pauses = is_interrupt && state().ctrl_c_pauses;
        if !only_pauses {
            state().ending.get_or_insert(signal);
        }
        interrupt.raise();
        if !only_pauses {
            let interrupt = interrupt.clone();
            std::thread::spawn(move || exit_if_unanswered(&interrupt));
        }
    });
}

/// For a debugger at a prompt, where Ctrl-C does not end the session.
pub fn let_ctrl_c_pause() {
    state().ctrl_c_pauses = true;
}

/// The signal to pass on to a program that is being ended, if a signal is the cause.
pub(crate) fn ending() -> Option<Signal> {
    state().ending
}

/// Whether a second signal has come, so that a program gets no more time.
pub(crate) fn is_insistent() -> bool {
    state().is_insistent
}

/// While one of these lives, a signal counts as answered.
pub struct Cleanup(());

impl Cleanup {
    pub fn begin() -> Self {
        state().cleanups += 1;
        Self(())
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        state().cleanups -= 1;
    }
}

/// A cleanup that is under way kills the program itself, and the recording is then still kept.
fn insist() {
    let was_insistent = std::mem::replace(&mut state().is_insistent, true);
    if was_insistent || state().cleanups == 0 {
        if let Some(family) = Family::of_children() {
            family.kill();
        }
        std::process::exit(INTERRUPTED_STATUS);
    }
}

fn exit_if_unanswered(interrupt: &Interrupt) {
    let mut since = Instant::now();
    while interrupt.is_raised() {
        if state().cleanups > 0 {
            since = Instant::now();
        } else if since.elapsed() > PATIENCE {
            if let Some(children) = Family::of_children() {
                children.end(false, false, || {});
            }
            std::process::exit(INTERRUPTED_STATUS);
        }
        std::thread::sleep(POLL);
    }
}

#[cfg(unix)]
fn listen(mut handle: impl FnMut(Signal) + Send + 'static) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithOrigin;

    // With a handler for SIGXFSZ, a write past `ulimit -f` fails with an error that can be reported.
    let mut signals = SignalsInfo::<WithOrigin>::new([SIGINT, SIGTERM, SIGXFSZ])?;
    if !is_ignored(SIGHUP) {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for origin in &mut signals {
            match origin.signal {
                SIGINT if origin.process.is_none() => handle(Signal::CtrlC),
                SIGINT => handle(Signal::Interrupt),
                SIGTERM => handle(Signal::Terminate),
                SIGHUP => handle(Signal::HangUp),
                _ => {}
            }
        }
    })?;
    Ok(())
}

/// As under `nohup`, where the program must go on ignoring it too. Only Linux tells without unsafe code.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 != 0)
}

#[cfg(windows)]
fn listen(mut handle: impl FnMut(Signal) + Send + 'static) -> std::io::Result<()> {
    ctrlc::set_handler(move || handle(Signal::CtrlC)).map_err(std::io::Error::other)
}

//! Ends a process and those that it started: by a signal that lets them shut down, and only then by force.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::signals::{self, Cleanup, Signal};

/// How long a program may take to shut down.
pub const GRACE: Duration = Duration::from_secs(10);
/// A longer wait is explained to the user.
const QUIET_WAIT: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);

/// Some processes and their descendants. A daemon, which has a session of its own, is not one of them.
/// On Windows a session is a whole login, so a daemon counts for as long as its parent lives.
pub(crate) struct Family {
    system: System,
    members: Vec<Pid>,
}

impl Family {
    /// None on a system that does not list its processes.
    pub fn of(process: u32) -> Option<Self> {
        let mut system = System::new().ok()?;
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, only_status());
        let root = Pid::from_u32(process);
        let session = system.process(root).and_then(|root| root.session_id());
        let mut members = vec![root];
        let mut next = 0;
        while let Some(&parent) = members.get(next) {
            for (&pid, found) in system.processes() {
                if is_child(&system, found, parent)
                    && found.session_id() == session
                    && !members.contains(&pid)
                {
                    members.push(pid);
                }
            }
            next += 1;
        }
        Some(Self { system, members })
    }

    /// All that wavestep has started.
    pub fn of_children() -> Option<Self> {
        let mut family = Self::of(std::process::id())?;
        family.members.remove(0);
        Some(family)
    }

    /// Asks them to end, waits, and kills those that outlast the grace. `meanwhile` is called as it waits.
    ///
    /// The terminal's Ctrl-C does not reach a process that `is_shielded`. One that `is_ending` has been asked in
    /// some other way, which matters on Windows, where there is no signal to send.
    pub fn end(mut self, is_shielded: bool, is_ending: bool, mut meanwhile: impl FnMut()) {
        let _cleanup = Cleanup::begin();
        let is_asked = match signals::ending() {
            Some(Signal::CtrlC) if !is_shielded => true,
            Some(Signal::CtrlC | Signal::Interrupt) => self.send(sysinfo::Signal::Interrupt),
            Some(Signal::HangUp) => self.send(sysinfo::Signal::Hangup),
            Some(Signal::Terminate) | None => self.send(sysinfo::Signal::Term),
        };
        let start = Instant::now();
        let mut has_said_why = false;
        while (is_asked || is_ending)
            && self.is_alive()
            && start.elapsed() < GRACE
            && !signals::is_insistent()
        {
            meanwhile();
            if !has_said_why && start.elapsed() > QUIET_WAIT && std::io::stderr().is_terminal() {
                has_said_why = true;
                let seconds = GRACE.as_secs();
                let _ = writeln!(
                    std::io::stderr(),
                    "note: the program has {seconds} seconds to shut down; Ctrl-C twice kills it"
                );
            }
            std::thread::sleep(POLL);
        }
        self.kill();
    }

    pub fn kill(mut self) {
        if self.is_alive() {
            self.send(sysinfo::Signal::Kill);
        }
    }

    /// False if this system has no such signal.
    fn send(&self, signal: sysinfo::Signal) -> bool {
        for process in self.members.iter().filter_map(|&pid| self.system.process(pid)) {
            process.kill_with(signal);
        }
        sysinfo::SUPPORTED_SIGNALS.contains(&signal)
    }

    /// Drops the members that have ended, since their numbers may be given to other processes.
    fn is_alive(&mut self) -> bool {
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&self.members), true, only_status());
        let is_running = |process: &sysinfo::Process| process.status() != ProcessStatus::Zombie;
        self.members.retain(|&pid| self.system.process(pid).is_some_and(is_running));
        !self.members.is_empty()
    }
}

fn is_child(system: &System, process: &sysinfo::Process, parent: Pid) -> bool {
    if process.parent() != Some(parent) {
        return false;
    }
    // On Windows an orphan keeps its parent's number, which a later and unrelated process may be given.
    if cfg!(windows) {
        return system.process(parent).is_some_and(|parent| parent.start_time() <= process.start_time());
    }
    true
}

fn only_status() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

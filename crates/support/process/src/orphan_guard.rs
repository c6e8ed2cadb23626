//! Ends a child process if wavestep is killed, and so has no chance to end it itself.

use std::process::{Child, Command, Stdio};

use crate::process::shield_from_ctrl_c;

/// A shell that waits on a pipe, which closes when wavestep ends. The pause lets an adapter leave in good
/// order first. Dropping it leaves the child running.
pub struct OrphanGuard(Option<Child>);

impl OrphanGuard {
    /// Where there is no such shell, it does nothing.
    pub fn to(child: &Child) -> Self {
        // On Windows this path is in the current drive, where any user may have put a program.
        if cfg!(windows) {
            return Self(None);
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read _; sleep 1; kill -s KILL -- "-$0" || kill -s KILL "$0""#]);
        shell.arg(child.id().to_string()).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shield_from_ctrl_c(&mut shell);
        Self(shell.spawn().ok())
    }
}

impl Drop for OrphanGuard {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

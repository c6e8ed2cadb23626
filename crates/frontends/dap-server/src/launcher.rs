//! What the server needs from the command that runs it.

use wavestep_console::{Console, Reply};
use wavestep_engine::{Notices, Session};

/// The arguments of a `launch` or an `attach` request: an entry of `launch.json`.
#[derive(Clone, Debug)]
pub struct Configuration {
    pub is_attach: bool,
    pub keys: serde_json::Map<String, serde_json::Value>,
}

impl Configuration {
    pub fn switch(&self, key: &str) -> Option<bool> {
        self.keys.get(key)?.as_bool()
    }
}

pub trait Launcher {
    /// A session whose cursor is before the first step, and whose interrupt is the connection's.
    /// It is called again for a restart, after the earlier session has been dropped.
    fn open(&mut self, configuration: &Configuration, notices: Notices) -> Result<Session, String>;

    /// Serves the waveform page for a session. The page hands its work to `post`.
    fn page(&mut self, _session: &Session, _post: JobSender) -> Result<Box<dyn Page>, String> {
        Err("the waveform page is not served here".into())
    }
}

/// Work for the session's thread, which returns what the console said on the way.
pub type Job = Box<dyn FnOnce(&mut Console) -> Vec<Reply> + Send>;
pub type JobSender = Box<dyn Fn(Job) + Send + Sync>;

/// Another front end on the same session. Dropping it stops it.
pub trait Page {
    fn url(&self) -> &str;

    /// A remote editor forwards the page, and its browser reaches it at this origin.
    fn also_at(&self, origin: &str);

    /// The cursor or the breakpoints have changed.
    fn announce(&self, session: &Session);
}

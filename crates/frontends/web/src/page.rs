//! A served page, and the loop that runs its session when no other front end does.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use wavestep_console::{Console, Reply};
use wavestep_engine::{BreakpointDoubt, Listener, Session};
use wavestep_model::Interrupt;
use wavestep_trace::Trace;

use crate::server::Server;
use crate::shared::{Program, Shared};

/// How often Ctrl-C is looked for.
const QUIT_POLL: Duration = Duration::from_millis(50);

/// Work for the session's thread. Its replies tell another front end what the page did.
pub type Job = Box<dyn FnOnce(&mut Console) -> Vec<Reply> + Send>;

#[derive(Clone, Default)]
pub struct Options {
    /// 0 for any that is free.
    pub port: u16,
    /// Lets an editor's webview hold the page in a frame.
    pub allow_framing: bool,
    /// A second run, to show beside the first.
    pub against: Option<Trace>,
    /// Two functions to show side by side from the start.
    pub functions: Option<(String, String)>,
}

/// Dropping it stops the server.
pub struct Page {
    server: Server,
    shared: Arc<Shared>,
}

impl Page {
    /// Serves a session that the caller keeps. The caller runs each job that is posted.
    pub fn serve(
        session: &Session,
        options: Options,
        post: impl Fn(Job) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let shared = Arc::new(Shared::new(session, &options, Box::new(post)));
        // The list is ready by the time that a browser has loaded the page, which then hears of any fault.
        let early = Arc::clone(&shared);
        std::thread::spawn(move || early.own.list_signals(&Interrupt::default()));
        Ok(Self { server: Server::start(&options, Arc::clone(&shared))?, shared })
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Also admits requests through this origin, such as `https://host:8080`. Only the first call counts.
    pub fn also_at(&self, origin: &str) {
        self.server.forwarded.get_or_init(|| origin.into());
    }

    /// Tells the page that another front end has moved the cursor, or changed what it shows.
    pub fn announce(&self, session: &Session) {
        self.shared.moved(session, Some(&[]));
    }
}

/// Serves a session until `quit` is raised. A live program runs on meanwhile, unless it records only stops.
pub fn observe(
    mut console: Console,
    options: Options,
    quit: &Interrupt,
    ready: impl FnOnce(&str) -> io::Result<()>,
) -> Result<(), String> {
    let (sender, jobs) = channel();
    let port = options.port;
    let page = Page::serve(&console.session, options, move |job| _ = sender.send(job))
        .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    let mut replies = Vec::new();
    console.start(&mut replies).map_err(|error| error.to_string())?;
    if console.session.has_failed_to_start() {
        let said: String = replies.iter().filter_map(words_of).collect();
        return Err(format!("the program did not start\n{}", said.trim_end()));
    }
    page.shared.moved(&console.session, Some(&replies));
    page.shared.run_on(!console.session.trace().header().stops_only);
    ready(page.url()).map_err(|error| error.to_string())?;
    let pause = console.session.interrupt().clone();
    std::thread::scope(|scope| {
        // A motion that is under way must stop too.
        scope.spawn(|| {
            while !quit.is_raised() {
                std::thread::sleep(QUIT_POLL);
            }
            pause.raise();
        });
        let _ends_the_watcher = crate::server::RaiseOnDrop(quit.clone());
        while !quit.is_raised() {
            take_turn(&mut console, &jobs, &page.shared);
        }
    });
    Ok(())
}

/// What a program wrote, or what wavestep says of it.
fn words_of(reply: &Reply) -> Option<String> {
    match reply {
        Reply::Output { text, .. } => Some(text.clone()),
        Reply::Notice { text } => Some(format!("{text}\n")),
        _ => None,
    }
}

/// The breakpoints that a program has run past in doubt.
#[derive(Default)]
struct Doubts(Vec<BreakpointDoubt>);

impl Listener for Doubts {
    fn doubt(&mut self, doubt: &BreakpointDoubt) {
        self.0.push(doubt.clone());
    }
}

/// Runs a job, or with none to run, a slice of the program.
fn take_turn(console: &mut Console, jobs: &Receiver<Job>, shared: &Shared) {
    let program = shared.status().program;
    let patience = if program == Program::Running { Duration::ZERO } else { QUIT_POLL };
    match (jobs.recv_timeout(patience), program) {
        (Ok(job), _) => drop(job(console)),
        (Err(_), Program::Running | Program::Waiting) => {
            let mut doubts = Doubts::default();
            let outcome = console.session.run_on(&mut doubts);
            shared.ran(&console.session, outcome, &doubts.0);
        }
        (Err(_), _) => {}
    }
}

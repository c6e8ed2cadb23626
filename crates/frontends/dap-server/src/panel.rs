//! Shares the session with the waveform page, so that its cursor and the editor's are one.

use serde_json::json;
use wavestep_console::{Reply, Sink};

use crate::Job;
use crate::connection::{Incoming, Yield};
use crate::motions::Focus;
use crate::output::OutputForwarder;
use crate::protocol::{Result, refuse};
use crate::server::Server;

impl Server<'_> {
    /// The page is served from the first time that it is asked for, until the session ends or restarts.
    pub fn page_address(&mut self, origin: Option<&str>) -> Result {
        let Some(console) = &self.console else { return refuse("no program has been launched") };
        if self.page.is_none() {
            let connection = self.client.connection.clone();
            let post = Box::new(move |job| connection.deliver(Incoming::Job(job)));
            self.page = Some(self.launcher.page(&console.session, post).or_else(refuse)?);
        }
        if let (Some(page), Some(origin)) = (&self.page, origin) {
            page.also_at(origin);
        }
        Ok(json!({"url": self.page.as_ref().map(|page| page.url())}))
    }

    pub fn update_page(&self) {
        if let (Some(page), Some(console)) = (&self.page, &self.console) {
            page.announce(&console.session);
        }
    }

    pub fn work_for_page(&mut self, job: Job) {
        // A job may be left over from a page that a restart has closed.
        let (Some(console), Some(_)) = (&mut self.console, &self.page) else { return };
        let replies = self.client.connection.while_busy(Yield::ToPause, || job(console));
        let mut output = OutputForwarder::new(&self.client.connection);
        for reply in replies {
            match reply {
                Reply::Output { .. } | Reply::Exited { .. } | Reply::Log { .. } => output.reply(reply),
                Reply::Assigned { .. } => self.client.connection.values_changed(),
                _ => {}
            }
        }
        drop(output);
        match console.session.take_stop() {
            Some(stop) => {
                // Without this an editor keeps what it said of the stop before.
                self.client.connection.continued(console.session.selected().thread);
                self.announce_with_focus(stop, false, Focus::Stays)
            }
            None => self.refresh_breakpoints(),
        }
    }
}

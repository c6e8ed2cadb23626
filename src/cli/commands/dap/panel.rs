//! Lets an editor hold the waveform page in a panel.

use wavestep_dap_server::JobSender;
use wavestep_engine::Session;
use wavestep_web::{Options, Page};

struct Panel(Page);

pub fn serve(session: &Session, post: JobSender) -> Result<Box<dyn wavestep_dap_server::Page>, String> {
    match Page::serve(session, Options { allow_framing: true, ..Options::default() }, post) {
        Ok(page) => Ok(Box::new(Panel(page))),
        Err(error) => Err(format!("cannot serve the waveform page: {error}")),
    }
}

impl wavestep_dap_server::Page for Panel {
    fn url(&self) -> &str {
        self.0.url()
    }

    fn also_at(&self, origin: &str) {
        self.0.also_at(origin);
    }

    fn announce(&self, session: &Session) {
        self.0.announce(session);
    }
}

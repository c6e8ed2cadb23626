//! Names a value so that a client can ask to stop when it changes.

use serde::Deserialize;
use serde_json::json;
use wavestep_expressions::Signal;
use wavestep_model::{MAIN_THREAD, Owner};

use crate::debuggee::Paused;
use crate::protocol::Result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DataBreakpointInfo {
    variables_reference: Option<u32>,
    name: String,
    frame_id: Option<u32>,
}

impl Paused<'_> {
    pub fn data_breakpoint_info(&mut self, asked: DataBreakpointInfo) -> Result {
        let (frame, path) = match asked.variables_reference.filter(|&reference| reference > 0) {
            Some(reference) => {
                self.row_named(reference, &asked.name).map(|(frame, row)| (frame, row.path))?
            }
            None => (self.frame(asked.frame_id)?, Some(asked.name)),
        };
        let Some(path) = path else {
            return Ok(
                json!({"dataId": null, "description": "no expression reaches this value from this frame"}),
            );
        };
        let names = self.console.session.names();
        let mut replay = self.console.session.replay().clone();
        let signal = match Signal::named(&path, names, &mut replay, Some(frame)) {
            Ok(signal) => signal,
            Err(fault) => return Ok(json!({"dataId": null, "description": fault.to_string()})),
        };
        let in_full = match signal.roots() {
            [root]
                if root.thread == MAIN_THREAD
                    || matches!(names.catalog()[root.variable].owner, Owner::Global(_)) =>
            {
                let rest = path.strip_prefix(&names.catalog()[root.variable].name);
                rest.filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                    .map(|rest| format!("{}{rest}", names.whole(root.variable)))
            }
            _ => None,
        };
        let id = json!([frame.thread, frame.depth, in_full.as_ref().unwrap_or(&path)]).to_string();
        Ok(json!({"dataId": id, "description": path, "accessTypes": ["write"], "canPersist": false}))
    }
}

//! Writes the call tree in speedscope's own format, as one evented profile for each thread.

use std::io::{Result, Write};

use serde_json::json;

use crate::Report;

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

impl Report {
    pub fn write_speedscope(&self, out: &mut dyn Write) -> Result<()> {
        let catalog = self.trace.catalog();
        let frame = |function: &wavestep_model::Function| json!({"name": function.name, "file": catalog[function.source].name, "line": function.line});
        let shared = json!({"frames": catalog.functions().iter().map(frame).collect::<Vec<_>>()});
        let name = json!(self.trace.title());
        write!(
            out,
            r#"{{"$schema":"{SCHEMA}","exporter":"wavestep","name":{name},"shared":{shared},"profiles":["#
        )?;
        for (index, (thread, root)) in self.threads.iter().enumerate() {
            let comma = if index > 0 { "," } else { "" };
            let name = json!(thread);
            write!(
                out,
                r#"{comma}{{"type":"evented","name":{name},"unit":"none","startValue":0,"events":["#
            )?;
            let steps = self.write_events(*root, out)?;
            write!(out, r#"],"endValue":{steps}}}"#)?;
        }
        writeln!(out, "]}}")
    }

    /// Lays the nodes end to end, each with its own steps before its children. Returns the steps of all.
    fn write_events(&self, root: usize, out: &mut dyn Write) -> Result<u64> {
        let mut waiting = vec![(root, true)];
        let mut at = 0;
        let mut comma = "";
        while let Some((index, opens)) = waiting.pop() {
            let node = &self.tree.nodes[index];
            if let Some(function) = node.function {
                let kind = if opens { 'O' } else { 'C' };
                write!(out, r#"{comma}{{"type":"{kind}","frame":{},"at":{at}}}"#, function.0)?;
                comma = ",";
            }
            if opens {
                at += node.steps;
                waiting.push((index, false));
                waiting.extend(node.children.iter().rev().map(|&child| (child, true)));
            }
        }
        Ok(at)
    }
}

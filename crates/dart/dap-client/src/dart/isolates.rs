//! The Dart VM's isolates, which are the adapter's threads, and their stacks.

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use wavestep_dart_semantics::NOT_INITIALIZED;
use wavestep_engine::Location;
use wavestep_model::{Function, ObjectId, Value};
use wavestep_snapshots::{ObjectSnapshot, SnapshotWriter};

use super::globals::{Globals, within};
use super::scripts::Scripts;
use super::service::{call, fetch, request};
use super::values::Objects;
use crate::client::{Client, Lenient, Result, optional, refuse};
use crate::runtime::{Frame, IDLE, Link, Named, Runtime, SourceLine, Variables};

/// The handle of the frame that stands for an isolate with none.
const IDLE_FRAME: u64 = u32::MAX as u64;
/// How long the adapter may take to start an isolate that it does start by itself.
const ADAPTERS_START: Duration = Duration::from_millis(200);

pub struct Vm {
    scripts: Scripts,
    objects: Objects,
    is_attached: bool,
    is_recording: bool,
    enters_libraries: bool,
    isolates: FxHashMap<u64, String>,
    /// Each stopped thread's stack as the VM gave it, with its innermost frame first.
    stacks: FxHashMap<u64, Json>,
    globals: FxHashMap<u64, Globals>,
    /// The thread whose globals are the recording's: the first to stop.
    first: Option<u64>,
    pending_step: Option<PendingStep>,
}

/// A recorded step that has yet to arrive.
struct PendingStep {
    isolate: String,
    /// The request for its stack, and how many of those in a row have found it in the program's own code.
    probe: Option<u64>,
    found_running: u32,
}

/// A function's name, as in `Account.deposit` or `main.<closure>`, its class's, and its library.
fn name_and_owners(function: &Json) -> (String, &str, &Json) {
    let mut names = Vec::new();
    let mut class = "";
    let mut part = function;
    while part.is_object() && part["type"] != "@Library" {
        names.push(part["name"].text().replace("<anonymous closure>", "<closure>"));
        (class, part) = match part["type"].text() {
            "@Class" => (part["name"].text(), &part["library"]),
            _ => (class, &part["owner"]),
        };
    }
    // A named constructor's name has its class's in it already.
    names.dedup_by(|owner, member| member.starts_with(&format!("{owner}.")));
    names.reverse();
    (names.join("."), class, part)
}

fn root_library(client: &mut Client, isolate: &str) -> Result<Json> {
    Ok(call(client, "getIsolate", json!({"isolateId": isolate}))?["rootLib"].take())
}

impl Vm {
    pub fn new(scripts: Scripts, is_attached: bool, is_recording: bool) -> Self {
        let (objects, isolates, stacks, globals, first, pending_step, enters_libraries) = Default::default();
        Self {
            scripts,
            objects,
            is_attached,
            is_recording,
            enters_libraries,
            isolates,
            stacks,
            globals,
            first,
            pending_step,
        }
    }

    /// The isolates that are not known as threads yet, each with why it is paused, the earliest first.
    fn unclaimed_isolates(&self, client: &mut Client) -> Result<Vec<(String, String)>> {
        let vm = call(client, "getVM", json!({}))?;
        let new = vm["isolates"]
            .items()
            .iter()
            .filter(|isolate| self.isolates.values().all(|known| isolate["id"] != **known));
        let asked = new.map(|isolate| request("getIsolate", json!({"isolateId": isolate["id"]})));
        let mut isolates: Vec<Json> = client.ask_all("callService", asked)?.into_iter().flatten().collect();
        isolates.sort_by_key(|isolate| isolate["pauseEvent"]["timestamp"].number());
        Ok(isolates
            .iter()
            .map(|isolate| (isolate["id"].text().into(), isolate["pauseEvent"]["kind"].text().into()))
            .collect())
    }

    /// The adapter does not say which isolate a thread is, so a stopped thread is the one that stopped first.
    fn isolate(&mut self, client: &mut Client, thread: u64) -> Result<String> {
        if !self.isolates.contains_key(&thread) {
            let is_stopped =
                |kind: &str| matches!(kind, "PauseBreakpoint" | "PauseInterrupted" | "PauseException");
            let Some((id, _)) =
                self.unclaimed_isolates(client)?.into_iter().find(|(_, kind)| is_stopped(kind))
            else {
                return refuse("that isolate is not paused");
            };
            self.isolates.insert(thread, id);
        }
        Ok(self.isolates[&thread].clone())
    }

    fn frame(&mut self, link: &mut Link, thread: u64, frame: &Json) -> Result<Frame> {
        let function = &frame["function"];
        let location = &frame["location"];
        let isolate = &self.isolates[&thread];
        let (name, class, library) = name_and_owners(function);
        let script = self.scripts.script(link, isolate, &location["script"])?;
        let namespace = self.scripts.namespace(link, isolate, library)?;
        if !script.is_library && library.is_object() {
            self.globals.entry(thread).or_default().meet(link, isolate, library, &namespace)?;
        }
        let function = link.function(Function {
            library: script.is_library || name == IDLE,
            name: if name.is_empty() { frame["code"]["name"].text().into() } else { name },
            namespace: within(&namespace, class),
            source: script.source,
            line: function["location"]["line"].number() as u32,
        });
        let line = location["line"].number() as u32;
        let column = location["column"].number() as u32;
        Ok(Frame { function, line, column, handle: None })
    }

    /// An isolate that waits for events is shown in its first file, so that lines and names mean that file's.
    fn idle_frame(&mut self, link: &mut Link, thread: u64) -> Result<Frame> {
        let root = root_library(&mut link.client, &self.isolates[&thread])?;
        let scripts = fetch(&mut link.client, &self.isolates[&thread], &root)?["scripts"].take();
        let script =
            scripts.items().iter().find(|script| script["uri"] == root["uri"]).unwrap_or(&scripts[0]);
        let frame = json!({"function": {"name": IDLE, "owner": root}, "location": {"script": script}});
        Ok(Frame { handle: Some(IDLE_FRAME), ..self.frame(link, thread, &frame)? })
    }

    fn locals(&self, thread: u64, frame: u64) -> Option<&Vec<Json>> {
        self.stacks.get(&thread)?["frames"][frame as usize]["vars"].as_array()
    }
}

impl Runtime for Vm {
    fn stack(&mut self, link: &mut Link, thread: u64) -> Result<Vec<Frame>> {
        let isolate = self.isolate(&mut link.client, thread)?;
        self.objects.zones.open(&mut link.client, &isolate)?;
        let asked = self.objects.zones.within(request("getStack", json!({"isolateId": isolate})));
        let stack = link.client.ask("callService", asked)?;
        let mut frames = Vec::new();
        let mut is_running = true;
        // After an `await`, the callers are those that await in their turn.
        for (frame, index) in
            stack.get("asyncCausalFrames").unwrap_or(&stack["frames"]).items().iter().zip(0..)
        {
            is_running &= frame["kind"] != "AsyncSuspensionMarker";
            if frame["location"].is_object() {
                frames
                    .push(Frame { handle: is_running.then_some(index), ..self.frame(link, thread, frame)? });
            }
        }
        // What is outside the program's outermost frame is the event loop, which comes and goes.
        let outermost = frames.iter().rposition(|frame| !link.declared(frame).library);
        frames.truncate(outermost.map_or(usize::MAX, |index| index + 1));
        frames.reverse();
        if frames.is_empty() {
            frames.push(self.idle_frame(link, thread)?);
        }
        self.stacks.insert(thread, stack);
        Ok(frames)
    }

    fn variables(&mut self, link: &mut Link, thread: u64, frames: &[Frame], _: &Frame) -> Result<Variables> {
        let isolate = self.isolate(&mut link.client, thread)?;
        let mut objects = std::mem::take(&mut self.objects);
        let mut locals = Vec::new();
        for frame in frames {
            let is_written = |variable: &&Json| {
                !variable["name"].text().starts_with([':', '#'])
                    && variable["value"]["type"] != "@TypeArguments"
            };
            let read = |variable: &Json| {
                (variable["name"].text().into(), objects.value(&isolate, &variable["value"]))
            };
            let variables = frame.handle.and_then(|handle| self.locals(thread, handle));
            locals.push(
                variables.map(|variables| variables.iter().filter(is_written).map(read).collect::<Named>()),
            );
        }
        self.objects = objects;
        if self.is_recording {
            self.objects.repeat_requests(&mut link.client);
        }
        let mut globals =
            self.globals.entry(thread).or_default().read(&mut link.client, &isolate, &mut self.objects)?;
        if *self.first.get_or_insert(thread) == thread {
            let is_begun = |(_, value): &(String, Value)| *value != Value::Symbol(NOT_INITIALIZED.into());
            globals.iter_mut().for_each(|(_, named)| named.retain(is_begun));
            return Ok(Variables { locals, globals: Some(globals) });
        }
        // Every isolate has globals of its own, so another's are shown among the locals of its frames.
        for (frame, locals) in frames.iter().zip(&mut locals) {
            let inner = format!("{}.", link.declared(frame).namespace);
            let visible = globals
                .iter()
                .filter(|(outer, _)| outer.is_empty() || inner.starts_with(&format!("{outer}.")));
            locals.get_or_insert_default().splice(..0, visible.flat_map(|(_, named)| named.clone()));
        }
        Ok(Variables { locals, globals: None })
    }

    fn contents(
        &mut self,
        client: &mut Client,
        writer: &mut SnapshotWriter,
        objects: &[ObjectId],
        most: usize,
    ) -> Result<Vec<Option<ObjectSnapshot>>> {
        self.objects.contents(client, writer, objects, most)
    }

    fn resolve(&mut self, link: &mut Link, location: &Location) -> Result<Vec<SourceLine>> {
        let vm = call(&mut link.client, "getVM", json!({}))?;
        let isolate = vm["isolates"][0]["id"].text();
        match location {
            Location::Line { file, line } => self.scripts.line(link, isolate, file, *line),
            Location::Function(name) => self.scripts.function(link, isolate, name),
        }
    }

    fn evaluate(&mut self, link: &mut Link, thread: u64, frame: u64, expression: &str) -> Result<Value> {
        let isolate = self.isolate(&mut link.client, thread)?;
        let mut asked = json!({"isolateId": isolate, "expression": expression, "disableBreakpoints": true});
        let (method, key, subject) = match frame {
            IDLE_FRAME => ("evaluate", "targetId", root_library(&mut link.client, &isolate)?["id"].take()),
            _ => ("evaluateInFrame", "frameIndex", frame.into()),
        };
        asked[key] = subject;
        match link.client.ask("callService", self.objects.zones.within(request(method, asked))) {
            Ok(result) if result["type"] == "@Error" => {
                refuse(result["message"].text().lines().take(2).collect::<Vec<_>>().join(" "))
            }
            Ok(result) => Ok(self.objects.value(&isolate, &result)),
            Err(wavestep_engine::TargetError::Refused(why)) => {
                refuse(why.split_once("Error: ").and_then(|(_, rest)| rest.lines().next()).unwrap_or(&why))
            }
            Err(lost) => Err(lost),
        }
    }

    fn assign(
        &mut self,
        link: &mut Link,
        thread: u64,
        frame: u64,
        path: &str,
        expression: &str,
    ) -> Result<()> {
        if self.locals(thread, frame).into_iter().flatten().any(|local| local["name"] == path.trim()) {
            return refuse(
                "the Dart VM cannot assign a local variable; it can a field, an element or a global",
            );
        }
        self.evaluate(link, thread, frame, &format!("{path} = {expression}")).map(drop)
    }

    fn thrown(&mut self, link: &mut Link, thread: u64, _: &Json) -> Result<Value> {
        let isolate = self.isolate(&mut link.client, thread)?;
        let paused = call(&mut link.client, "getIsolate", json!({"isolateId": isolate}))?;
        let exception = &paused["pauseEvent"]["exception"];
        let value = self.objects.value(&isolate, exception);
        // `catch` goes by its supertypes, so the recording must have it.
        if let Value::Object(id) = value
            && let Some(content) =
                self.objects.contents(&mut link.client, &mut link.writer, &[id], usize::MAX)?.remove(0)
        {
            link.writer.reveal(id, content);
        }
        Ok(value)
    }

    fn go(&mut self, link: &mut Link, thread: u64, mut command: &str) -> Result<()> {
        let stack = self.stacks.remove(&thread).unwrap_or_default();
        if let Some(probe) = self.pending_step.take().and_then(|pending_step| pending_step.probe) {
            link.client.forget(probe);
        }
        if self.is_recording
            && command == "stepIn"
            && let Some(isolate) = self.isolates.get(&thread)
        {
            self.pending_step = Some(PendingStep { isolate: isolate.clone(), probe: None, found_running: 0 });
        }
        // Stepping over the return of a function that has awaited runs past whoever awaits it. Stepping in
        // does not, and a call that it enters on the way is stepped out of.
        if command == "next" && stack["asyncCausalFrames"][1]["kind"] == "AsyncSuspensionMarker" {
            let isolate = call(&mut link.client, "getIsolate", json!({"isolateId": self.isolates[&thread]}))?;
            command = if isolate["pauseEvent"]["atAsyncSuspension"] == true { "next" } else { "stepIn" };
        }
        link.client.ask(command, json!({"threadId": thread})).map(drop)
    }

    fn leave_entry(&mut self, link: &mut Link, thread: u64, command: &str) -> Result<bool> {
        if self.is_attached {
            std::thread::sleep(ADAPTERS_START);
        }
        let mut waiting = self.unclaimed_isolates(&mut link.client)?;
        waiting.retain(|(_, kind)| kind == "PauseStart");
        if !waiting.is_empty() {
            optional(self.go(link, thread, command))?;
        }
        // Of several that are waiting to start, this thread is the one that now has.
        if waiting.len() > 1 {
            let now = self.unclaimed_isolates(&mut link.client)?;
            waiting.retain(|before| !now.contains(before));
        }
        self.isolates.extend(waiting.pop().map(|(id, _)| (thread, id)));
        Ok(true)
    }

    /// A second resume may then never be answered, and the adapter holds every later one behind it.
    fn resumes_at_exit(&self) -> bool {
        !self.is_attached
    }

    fn enter_libraries(&mut self, link: &mut Link, enters: bool) -> Result<()> {
        if std::mem::replace(&mut self.enters_libraries, enters) != enters {
            let options = json!({"debugSdkLibraries": enters, "debugExternalPackageLibraries": enters || self.is_attached});
            link.client.ask("updateDebugOptions", options)?;
        }
        Ok(())
    }

    fn leave(&mut self, link: &mut Link) {
        self.objects.zones.close(&mut link.client);
    }

    fn stops_within_lines(&self) -> bool {
        true
    }

    fn asks_for_debugger(&self, line: &str) -> bool {
        line.split("//").next().is_some_and(|code| code.contains("debugger("))
    }

    fn ping(&mut self, link: &mut Link) -> Result<()> {
        call(&mut link.client, "getVM", json!({}))?;
        // The VM never stops twice running at one place, so `while (true) { i++; }` has no next step. The
        // probe is not waited for, since an isolate in a native call does not answer.
        let Some(PendingStep { isolate, probe, found_running }) = &mut self.pending_step else {
            return Ok(());
        };
        if let Some(stack) = probe.and_then(|probe| link.client.take_reply(probe)) {
            *probe = None;
            let script = &stack?["frames"][0]["location"]["script"];
            let is_own = script.is_object() && !self.scripts.script(link, isolate, script)?.is_library;
            *found_running = if is_own { *found_running + 1 } else { 0 };
        }
        if *found_running == 3 {
            let why =
                "the program is in an endless loop of one operation, which the Dart VM does not step through";
            return Err(wavestep_engine::TargetError::Lost(why.into()));
        }
        probe.get_or_insert_with(|| {
            link.client.send("callService", request("getStack", json!({"isolateId": isolate})))
        });
        Ok(())
    }
}

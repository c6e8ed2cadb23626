//! Writes a recording of a script with a few globals, and asks a console about it.

use std::sync::Arc;

use serde_json::Value as Json;
use wavestep_console::{Console, Reply};
use wavestep_engine::{Launch, Session};
use wavestep_expressions::{Evaluator, Fault, Found, Node, Reader, Semantics, attach_semantics};
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder, Trace};

pub const A: VariableId = VariableId(0);
pub const B: VariableId = VariableId(1);
pub const XS: VariableId = VariableId(2);
pub const LIST: TypeId = TypeId(0);
/// Its fields are `name` and `parent`.
pub const NODE: TypeId = TypeId(1);
/// Its one field is `code`.
pub const ERROR: TypeId = TypeId(2);
pub const OPAQUE: TypeId = TypeId(3);
pub const LINES: u32 = 4;

pub const EXITED: Ending = Ending::Exited { code: 0, message: None };

/// The site of line N is `SiteId(N - 1)`. The chunks are tiny, so that searches skip some and split up.
pub fn record(ending: Ending, program: impl FnOnce(&mut Recorder)) -> Trace {
    let limits = Limits { chunk_events: 8, ..Limits::default() };
    let mut recorder = Recorder::temporary(&Header::default(), limits).unwrap();
    recorder.declare_source(Source::embedded("p", "1\n2\n3\n4\n"));
    let function = recorder.declare_function(Function { name: TOP_LEVEL.into(), ..Function::default() });
    for name in ["a", "b", "xs"] {
        let owner = Owner::Global(String::new());
        recorder.declare_variable(Variable { name: name.into(), owner, line: 1, type_name: String::new() });
    }
    for line in 1..=LINES {
        recorder.declare_site(Site { function, line, column: 1, scope: None });
    }
    let types: [(&str, Shape, &[&str]); 4] = [
        ("list", Shape::List, &[]),
        ("Node", Shape::Record, &["name", "parent"]),
        ("Error", Shape::Record, &["code"]),
        ("Date", Shape::Scalar, &["value"]),
    ];
    for (name, shape, fields) in types {
        let fields = fields.iter().map(ToString::to_string).collect();
        recorder.declare_type(Type { name: name.into(), shape, fields, ..Type::default() });
    }
    recorder.call(function);
    program(&mut recorder);
    recorder.close(ending).unwrap();
    let trace = recorder.trace().unwrap();
    attach_semantics(&trace, Arc::new(Toy));
    trace
}

pub struct Debugger(pub Console);

impl Debugger {
    pub fn on(trace: &Trace) -> Self {
        let mut console = Console::new(Session::recorded(trace.clone(), &Launch::default()));
        console.start(&mut Vec::new()).unwrap();
        Self(console)
    }

    fn replies(&mut self, line: &str) -> Vec<Reply> {
        let mut replies = Vec::new();
        self.0.execute(line, &mut replies);
        replies
    }

    /// The event of this kind that a command gives.
    #[track_caller]
    pub fn json(&mut self, line: &str, kind: &str) -> Json {
        let events: Vec<Json> = self.replies(line).iter().map(|reply| serde_json::json!(reply)).collect();
        let found = events.iter().find(|event| event["event"] == kind);
        found.unwrap_or_else(|| panic!("{line}: {events:?}")).clone()
    }

    pub fn text(&mut self, line: &str) -> String {
        self.replies(line).iter().map(|reply| reply.plain(400)).collect::<String>().trim_end().into()
    }
}

/// A language whose `getB()` gives the global `b`, whose `filled()` makes a list of 150 that ends in `b`, and
/// whose `same()` cannot be told. A node describes itself by its name, and an error has a message.
struct Toy;

const CAVEAT: &str = "text is compared by content";

impl Semantics for Toy {
    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        let name = match node {
            Node::Call(call) if call.builtin.is_none() => call.name.clone(),
            _ => return evaluator.evaluate_common(node),
        };
        let mut reader = evaluator.reader();
        let b = reader.global(B).value.clone();
        match name.as_str() {
            "getB" => Ok(b.into()),
            "filled" => {
                let values = std::iter::repeat_n(Value::Long(0), 149).chain([b]);
                let cells = values.map(|value| Cell { value, written: Moment(0) }).collect();
                Ok(Value::Object(reader.replay.add_temporary(LIST, cells)).into())
            }
            "same" => Err(Fault::Untold("it is not recorded whether they are one".into())),
            _ => Err(Fault::Declined("that reads a file".into())),
        }
    }

    fn can_call(&self, _: &str, _: &Arc<Catalog>) -> bool {
        true
    }

    fn caveat(&self, node: &Node) -> Option<&'static str> {
        matches!(node, Node::Literal(Value::Text(_))).then_some(CAVEAT)
    }

    fn describe(&self, object: ObjectId, reader: &mut Reader) -> wavestep_trace::Result<Option<String>> {
        let Some(Cell { value: Value::Text(name), .. }) = reader.field(object, &"name".into())? else {
            return Ok(None);
        };
        Ok(Some(format!("<{name}>")))
    }

    fn message(&self, exception: ObjectId, reader: &mut Reader) -> wavestep_trace::Result<Option<String>> {
        let Some(code) = reader.field(exception, &"code".into())? else { return Ok(None) };
        Ok(Some(format!("error {}", reader.format(&code.value)?)))
    }
}

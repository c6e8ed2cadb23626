//! A host's interpreter as a target of the engine. It runs on a thread of its own, and waits inside one
//! of the probe's calls whenever the engine has the recording.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use wavestep_engine::{
    Assign, Evaluate, Exit, Launch, LaunchError, Plan, Resumed, Target, TargetError, ThreadDepth,
};
use wavestep_model::{MAIN_THREAD, Source, Value};
use wavestep_trace::Recorder;

use crate::language::{Interpret, spawn};
use crate::run::{Channels, Run, ToEngine, ToInterpreter};
use crate::writer::EventWriter;

/// How long an interpreter that is told to halt is given to run its destructors.
const TIME_TO_HALT: Duration = Duration::from_secs(1);

pub struct EmbeddedTarget {
    /// It is away only during an exchange.
    writer: Option<Box<EventWriter>>,
    orders: Option<Sender<(Box<EventWriter>, ToInterpreter)>>,
    replies: Receiver<(Box<EventWriter>, ToEngine)>,
    /// What it has said that the engine has not heard yet.
    unheard: Option<Resumed>,
}

impl EmbeddedTarget {
    /// Runs the interpreter up to its first statement. To fail before that is not to compile.
    pub fn start(
        interpret: Arc<Interpret>,
        source: Arc<Source>,
        writer: EventWriter,
        launch: &Launch,
    ) -> Result<Self, LaunchError> {
        let (orders, heard) = channel();
        let (said, replies) = channel();
        let (refuse, refusal) = channel();
        let launch = launch.clone();
        spawn(move || match Run::new(source, &launch) {
            Ok(run) => run.driven(&*interpret, Box::new(writer), Channels { orders: heard, replies: said }),
            Err(error) => _ = refuse.send(error),
        })?;
        let Ok((writer, ToEngine::Resumed(first))) = replies.recv() else {
            return Err(refusal.recv().unwrap_or_else(|_| LaunchError::Unusable(GONE.into())));
        };
        match first {
            Resumed::Ended(Exit::Code(_, Some(failure))) if writer.recorder.steps() == 0 => {
                Err(LaunchError::Diagnostics(vec![*failure]))
            }
            first => {
                let unheard = Some(first).filter(|first| matches!(first, Resumed::Ended(_)));
                Ok(Self { writer: Some(writer), orders: Some(orders), replies, unheard })
            }
        }
    }

    fn writer(&mut self) -> &mut EventWriter {
        self.writer.as_mut().expect("the interpreter's thread returns the writer, even after a panic")
    }

    fn exchange(&mut self, order: ToInterpreter) -> Result<ToEngine, TargetError> {
        let lost = || TargetError::Lost(GONE.into());
        let (orders, writer) = self.orders.as_ref().zip(self.writer.take()).ok_or_else(lost)?;
        let (writer, reply) = match orders.send((writer, order)) {
            Ok(()) => self.replies.recv().map(|(writer, reply)| (writer, Ok(reply))).map_err(|_| lost())?,
            Err(returned) => (returned.0.0, Err(lost())),
        };
        self.writer = Some(writer);
        reply
    }
}

const GONE: &str = "the interpreter has ended";

impl Target for EmbeddedTarget {
    fn recorder(&mut self) -> &mut Recorder {
        &mut self.writer().recorder
    }

    fn resume(&mut self, plan: &Plan) -> Result<Resumed, TargetError> {
        if let Some(resumed) = self.unheard.take() {
            return Ok(resumed);
        }
        let mut plan = plan.clone();
        if plan.anywhere {
            // Any statement of an interpreter may do something that can be seen.
            plan.step = Some(ThreadDepth { thread: MAIN_THREAD, depth: usize::MAX });
        }
        match self.exchange(ToInterpreter::Resume(Box::new(plan)))? {
            ToEngine::Resumed(resumed) => Ok(resumed),
            ToEngine::Evaluated(_) => Ok(Resumed::Running),
        }
    }

    fn declares_late(&self) -> bool {
        true
    }

    fn evaluator(&mut self) -> Option<&mut dyn Evaluate> {
        Some(self)
    }

    fn assigner(&mut self) -> Option<&mut dyn Assign> {
        Some(self)
    }
}

impl Evaluate for EmbeddedTarget {
    fn evaluate(&mut self, frame: ThreadDepth, expression: &str) -> Result<Value, TargetError> {
        match self.exchange(ToInterpreter::Evaluate { depth: frame.depth, text: expression.into() })? {
            ToEngine::Evaluated(result) => result.map_err(TargetError::Refused),
            ToEngine::Resumed(resumed) => {
                self.unheard = Some(resumed);
                Err(TargetError::Refused("the interpreter panicked".into()))
            }
        }
    }
}

impl Assign for EmbeddedTarget {
    fn assign(&mut self, frame: ThreadDepth, path: &str, expression: &str) -> Result<(), TargetError> {
        let before = self.writer().changes;
        let text = format!("{path} = {expression}");
        self.evaluate(frame, &text)?;
        // In some languages that text is a comparison.
        if self.writer().changes == before {
            return Err(TargetError::Refused(format!(
                "the interpreter ran `{text}`, and it assigned nothing"
            )));
        }
        Ok(())
    }
}

impl Drop for EmbeddedTarget {
    fn drop(&mut self) {
        self.orders = None;
        // The thread's end closes this.
        let _ = self.replies.recv_timeout(TIME_TO_HALT);
    }
}

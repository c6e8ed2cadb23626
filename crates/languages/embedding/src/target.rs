//! A host's interpreter as a target of the engine. It runs on a thread of its own, and waits inside one
//! of the probe's calls whenever the engine has the recording.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use wavestep_engine::{
    Assign, Evaluate, Exit, Launch, LaunchError, Plan, Resumed, Target, TargetError, ThreadDepth,
};
use wavestep_model::{Source, Value};
use wavestep_trace::Recorder;

use crate::language::{Interpret, spawn};
use crate::run::{Line, Order, Reply, Run};
use crate::scribe::Scribe;

/// How long an interpreter that is told to halt is given to run its destructors.
const TIME_TO_HALT: Duration = Duration::from_secs(1);

pub struct Hosted {
    /// It is away only during an exchange.
    scribe: Option<Box<Scribe>>,
    orders: Option<Sender<(Box<Scribe>, Order)>>,
    replies: Receiver<(Box<Scribe>, Reply)>,
    /// What it has said that the engine has not heard yet.
    unheard: Option<Resumed>,
}

impl Hosted {
    /// Runs the interpreter up to its first statement. To fail before that is not to compile.
    pub fn start(
        interpret: Arc<Interpret>,
        source: Arc<Source>,
        scribe: Scribe,
        launch: &Launch,
    ) -> Result<Self, LaunchError> {
        let ((orders, heard), (said, replies), (refuse, refusal)) = (channel(), channel(), channel());
        let launch = launch.clone();
        spawn(move || match Run::new(source, &launch) {
            Ok(run) => run.driven(&*interpret, Box::new(scribe), Line { orders: heard, replies: said }),
            Err(error) => _ = refuse.send(error),
        })?;
        let Ok((scribe, Reply::Resumed(first))) = replies.recv() else {
            return Err(refusal.recv().unwrap_or_else(|_| LaunchError::Unusable(GONE.into())));
        };
        match first {
            Resumed::Ended(Exit::Code(_, Some(failure))) if scribe.recorder.steps() == 0 => {
                Err(LaunchError::Diagnostics(vec![*failure]))
            }
            first => {
                let unheard = Some(first).filter(|first| matches!(first, Resumed::Ended(_)));
                Ok(Self { scribe: Some(scribe), orders: Some(orders), replies, unheard })
            }
        }
    }

    fn scribe(&mut self) -> &mut Scribe {
        self.scribe.as_mut().expect("the interpreter's thread returns the scribe, even after a panic")
    }

    fn exchange(&mut self, order: Order) -> Result<Reply, TargetError> {
        let lost = || TargetError::Lost(GONE.into());
        let (orders, scribe) = self.orders.as_ref().zip(self.scribe.take()).ok_or_else(lost)?;
        let (scribe, reply) = match orders.send((scribe, order)) {
            Ok(()) => self.replies.recv().map(|(scribe, reply)| (scribe, Ok(reply))).map_err(|_| lost())?,
            Err(returned) => (returned.0.0, Err(lost())),
        };
        self.scribe = Some(scribe);
        reply
    }
}

const GONE: &str = "the interpreter has ended";

impl Target for Hosted {
    fn recorder(&mut self) -> &mut Recorder {
        &mut self.scribe().recorder
    }

    fn resume(&mut self, plan: &Plan) -> Result<Resumed, TargetError> {
        if let Some(resumed) = self.unheard.take() {
            return Ok(resumed);
        }
        match self.exchange(Order::Resume(Box::new(plan.clone())))? {
            Reply::Resumed(resumed) => Ok(resumed),
            Reply::Evaluated(_) => Ok(Resumed::Running),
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

impl Evaluate for Hosted {
    fn evaluate(&mut self, frame: ThreadDepth, expression: &str) -> Result<Value, TargetError> {
        match self.exchange(Order::Evaluate { depth: frame.depth, text: expression.into() })? {
            Reply::Evaluated(result) => result.map_err(TargetError::Refused),
            Reply::Resumed(resumed) => {
                self.unheard = Some(resumed);
                Err(TargetError::Refused("the interpreter panicked".into()))
            }
        }
    }
}

impl Assign for Hosted {
    fn assign(&mut self, frame: ThreadDepth, path: &str, expression: &str) -> Result<(), TargetError> {
        let before = self.scribe().changes;
        let text = format!("{path} = {expression}");
        self.evaluate(frame, &text)?;
        // In some languages that text is a comparison.
        if self.scribe().changes == before {
            return Err(TargetError::Refused(format!(
                "the interpreter ran `{text}`, and it assigned nothing"
            )));
        }
        Ok(())
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.orders = None;
        // The thread's end closes this.
        let _ = self.replies.recv_timeout(TIME_TO_HALT);
    }
}

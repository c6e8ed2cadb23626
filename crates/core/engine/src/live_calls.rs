//! Decides who answers what a user asks to have printed: the recording, or the live program.
//! Invariant: a call that is typed at the live end runs in the program, so that its effects last.

use wavestep_expressions::lexer::{TokenKind, tokens};
use wavestep_expressions::{Expression, Fault, ThreadDepth};
use wavestep_model::Value;

use crate::error::{Error, Result, refuse};
use crate::questions::NO_CALLS;
use crate::{Listener, Session, Target, TargetError};

impl Session {
    /// An expression's value in a frame. At the live end it may call the program's functions.
    pub fn evaluate(&mut self, text: &str, frame: ThreadDepth, listener: &mut dyn Listener) -> Result<Value> {
        // This comes first, since the program may change its state before it fails.
        let recorded = self.evaluate_recorded(text, frame).map(|found| found.value);
        if !(self.may_call && self.can_evaluate_live()) {
            return match recorded {
                Err(Error::Fault(fault @ Fault::NeedsProgram(_))) => self.refuse_to_run(&fault),
                answer => answer,
            };
        }
        let is_call = self.calls_program(text, frame)?;
        if !is_call && !matches!(&recorded, Err(Error::Fault(fault)) if program_may_answer(fault)) {
            return recorded;
        }
        let run =
            |target: &mut dyn Target| target.evaluator().map(|evaluator| evaluator.evaluate(frame, text));
        let failure = match self.edit(listener, run) {
            Err(failure @ Error::Target(TargetError::Refused(_))) => failure,
            answer => return answer,
        };
        match recorded {
            Err(Error::Fault(Fault::Unknown | Fault::Untold(_))) if is_call => Err(failure),
            Ok(_)
            | Err(Error::Fault(Fault::Name(_) | Fault::NoField(_) | Fault::Unknown | Fault::Untold(_))) => {
                recorded
            }
            Err(_) => Err(failure),
        }
    }

    /// Whether [`Session::evaluate`] has the live program run a call in this, even one that the recording
    /// could work out.
    pub fn calls_program(&mut self, text: &str, frame: ThreadDepth) -> Result<bool> {
        if !(self.may_call && self.can_evaluate_live()) {
            return Ok(false);
        }
        let has_calls =
            Expression::parse(text, &self.names, self.replay()).is_ok_and(|mut whole| whole.has_calls());
        if !has_calls && !looks_like_a_call(text) {
            return Ok(false);
        }
        // The built-in calls, such as a list's `size()`, change nothing and need no program.
        let Ok(mut common) = Expression::parse_common(text, &self.names, self.replay()) else {
            return Ok(true);
        };
        let found = self.look(|replay, reads| common.evaluate(replay, frame, reads))?;
        Ok(match found {
            Err(Fault::NeedsProgram(_)) => true,
            Err(fault) => common.has_calls() && program_may_answer(&fault),
            Ok(_) => false,
        })
    }

    fn can_evaluate_live(&mut self) -> bool {
        self.timeline.at_live_end().is_some_and(|target| target.evaluator().is_some())
    }

    fn refuse_to_run(&mut self, fault: &Fault) -> Result<Value> {
        if self.can_evaluate_live() {
            return refuse(format!("{fault}, and {NO_CALLS}"));
        }
        let why = self.why_not_live().unwrap_or_else(|| "this kind of program cannot be made to".into());
        refuse(format!("{fault}, and {why}"))
    }
}

/// Whether the live program may know what the recording does not.
fn program_may_answer(fault: &Fault) -> bool {
    fault.is_unknown()
        || matches!(fault, Fault::Syntax(_) | Fault::Name(_) | Fault::Unbound(_) | Fault::NoField(_))
}

/// Whether it has arguments after a name, as a language's own forms such as `new Box<T>(1)` do. A form in square
/// brackets, such as a query, has brackets of its own that are no call.
fn looks_like_a_call(text: &str) -> bool {
    let mut previous = None;
    // For each square bracket that is open, whether it began an operand and not an index.
    let mut open = Vec::new();
    for token in tokens(text).filter(|token| !token.text.trim().is_empty()) {
        let follows_operand = matches!(previous, Some(TokenKind::Word | TokenKind::Other(')' | ']' | '>')));
        match token.kind {
            TokenKind::Other('[') => open.push(!follows_operand),
            TokenKind::Other(']') => _ = open.pop(),
            TokenKind::Other('(') if follows_operand && !open.contains(&true) => return true,
            _ => {}
        }
        previous = Some(token.kind);
    }
    false
}

#[test]
fn a_constructor_is_a_call_and_a_query_is_not() {
    for call in ["new Box(1)", "new Box<T> (1)", "xs[(int) next()]", "[SELECT Id FROM A][0].clone()"] {
        assert!(looks_like_a_call(call), "{call}");
    }
    for other in ["(a + b) * (c)", "[SELECT COUNT() FROM A WHERE x IN (1)]", "\"f(x)\""] {
        assert!(!looks_like_a_call(other), "{other}");
    }
}

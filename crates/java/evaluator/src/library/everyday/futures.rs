//! Asking a future how it has ended. Nothing here waits.

use wavestep_java_common::layouts::derive::{CANCELLED, DONE, FAILED, PENDING};

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const COMPLETABLE: &str = "java.util.concurrent.CompletableFuture";
pub const FORK_JOIN_TASK: &str = "java.util.concurrent.ForkJoinTask";

fn is(jvm: &mut Interpreter, future: &JValue, state: &str) -> Completion<bool> {
    Ok(jvm.symbol_part(future, "state")? == state)
}

fn result(jvm: &mut Interpreter, future: &JValue, method: &str) -> Completion {
    match jvm.symbol_part(future, "state")?.as_str() {
        DONE => jvm.part(future, "result"),
        PENDING => {
            Err(Abrupt::declined(format!("`{method}` would wait, since the future is not done at this step")))
        }
        state => {
            Err(Abrupt::declined(format!("`{method}` would throw, since the future's state is `{state}`")))
        }
    }
}

methods! {
    FUTURE = fn future(jvm, call, own: &JValue, class: &str) {
        "isDone" [] => !is(jvm, own, PENDING)?,
        "isCancelled" [] => is(jvm, own, CANCELLED)?,
        "isCompletedExceptionally" | "isCompletedAbnormally" [] => is(jvm, own, FAILED)? || is(jvm, own, CANCELLED)?,
        "isCompletedNormally" [] => is(jvm, own, DONE)?,
        "getNow" [fallback] if class == COMPLETABLE && is(jvm, own, PENDING)? => fallback.boxed(),
        "get" | "join" | "getNow" | "resultNow" [..] => result(jvm, own, call.name)?,
    }
}

//! A `Pattern` and a `Matcher` that an evaluation made. Each search starts again from the pattern's text.

use super::patterns::Pattern;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::value::JValue;

pub const PATTERN_CLASS: &str = "java.util.regex.Pattern";
pub const MATCHER_CLASS: &str = "java.util.regex.Matcher";

/// The cells of a matcher. A pattern has only the first.
const SOURCE: usize = 0;
const INPUT: usize = 1;
/// How many matches `find` has found. It is null after `matches`, or a `find` that failed.
const FOUND: usize = 2;

methods! {
    COMPILING = fn compiling(jvm, call) {
        "compile" [source] => {
            Pattern::on(jvm, &[], source, false)?;
            jvm.scratch.make(PATTERN_CLASS, Content::Cells(vec![source.clone()]))
        },
        "matches" [source, JValue::Text(input, _)] => Pattern::on(jvm, input, source, true)?.is_found(),
    }
}

methods! {
    COMPILED = fn compiled(jvm, call, own: &JValue) {
        "pattern" | "toString" [] => jvm.cell(own, SOURCE, Holds::Reference)?,
        "matcher" [input @ JValue::Text(..)] => {
            let source = jvm.cell(own, SOURCE, Holds::Reference)?;
            jvm.scratch.make(MATCHER_CLASS, Content::Cells(vec![source, input.clone(), 0.into()]))
        },
    }
}

fn pattern_of(jvm: &mut Interpreter, matcher: &JValue, is_whole: bool) -> Completion<Pattern> {
    let source = jvm.cell(matcher, SOURCE, Holds::Reference)?;
    let input = jvm.cell(matcher, INPUT, Holds::Reference)?;
    Pattern::on(jvm, input.text()?, &source, is_whole)
}

methods! {
    MATCHER = fn matcher(jvm, call, own: &JValue) {
        "matches" [] => {
            jvm.set_cell(own, FOUND, JValue::Null)?;
            pattern_of(jvm, own, true)?.is_found()
        },
        "find" [] => {
            let found = jvm.cell(own, FOUND, Holds::Reference)?;
            if found.is_null() {
                return Err(Abrupt::unsupported("find"));
            }
            let wanted = found.int()? as usize + 1;
            let is_found = pattern_of(jvm, own, false)?.all(jvm, wanted)?.len() == wanted;
            jvm.set_cell(own, FOUND, if is_found { wanted.into() } else { JValue::Null })?;
            is_found
        },
    }
}

//! `Pattern` and `Matcher`. Each search starts again from the pattern's text.

use super::patterns::Pattern;
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const PATTERN_CLASS: &str = "java.util.regex.Pattern";
pub const MATCHER_CLASS: &str = "java.util.regex.Matcher";
pub const CASE_INSENSITIVE: i32 = 2;

fn make_pattern(jvm: &mut Interpreter, source: &JValue, flags: i32) -> Completion {
    let pattern = jvm.make_with_parts(PATTERN_CLASS, vec![source.clone(), flags.into()])?;
    compile(jvm, &pattern, &[], false)?;
    Ok(pattern)
}

fn compile(jvm: &mut Interpreter, pattern: &JValue, text: &[u16], is_whole: bool) -> Completion<Pattern> {
    let source = jvm.part(pattern, "pattern")?;
    let written = source.lossy_text()?;
    let source = match jvm.int_part(pattern, "flags")? {
        0 => source,
        // JDK 8 adds the flags that are in the pattern's text, wherever in it they are.
        CASE_INSENSITIVE if written.starts_with("(?i)") || !written.contains("(?i") => {
            [&"(?i)".encode_utf16().collect::<Vec<_>>(), &source.text()?[..]].concat().into()
        }
        _ => return Err(Abrupt::unsupported("a regular expression with these flags")),
    };
    Pattern::on(jvm, text, &source, is_whole)
}

methods! {
    COMPILING = fn compiling(jvm, call) {
        "compile" [source] => make_pattern(jvm, source, 0)?,
        "compile" [source, flags] => make_pattern(jvm, source, flags.int()?)?,
        "matches" [source, JValue::Text(input, _)] => Pattern::on(jvm, input, source, true)?.is_found(),
    }
}

methods! {
    COMPILED = fn compiled(jvm, call, own: &JValue) {
        "matcher" [input] => {
            let length = jvm.sequence(input)?.len();
            let groups = jvm.make_array("int", Vec::new())?;
            let parts = vec![own.clone(), input.clone(), (-1).into(), 0.into(), groups, 0.into(), length.into()];
            jvm.make_with_parts(MATCHER_CLASS, parts)?
        },
        "split" [input, limit @ ..] => {
            let text = jvm.sequence(input)?;
            let limit = limit.first().map_or(Ok(0), JValue::int)?;
            let parts = compile(jvm, own, &text, false)?.split(jvm, limit)?;
            jvm.make_array(crate::value::STRING, parts)?
        },
    }
}

fn text_of(jvm: &mut Interpreter, matcher: &JValue) -> Completion<Vec<u16>> {
    let text = jvm.part(matcher, "text")?;
    jvm.sequence(&text)
}

/// It declines a matcher that has a region.
fn pattern_of(jvm: &mut Interpreter, matcher: &JValue, is_whole: bool) -> Completion<Pattern> {
    let text = text_of(jvm, matcher)?;
    if jvm.int_part(matcher, "regionStart")? != 0
        || jvm.int_part(matcher, "regionEnd")? as usize != text.len()
    {
        return Err(Abrupt::unsupported("a search in a region"));
    }
    let pattern = jvm.part(matcher, "pattern")?;
    compile(jvm, &pattern, &text, is_whole)
}

/// Keeps the start and the end of each group of a match, and tells whether there is one.
fn keep(jvm: &mut Interpreter, matcher: &JValue, groups: Option<Vec<i32>>) -> Completion<bool> {
    let Some(groups @ [start, end, ..]) = groups.as_deref() else {
        return jvm.set_part(matcher, "start", -1).map(|()| false);
    };
    jvm.set_part(matcher, "start", *start)?;
    jvm.set_part(matcher, "end", *end)?;
    let groups = jvm.make_array("int", groups.iter().map(|&index| index.into()).collect())?;
    jvm.set_part(matcher, "groups", groups).map(|()| true)
}

fn find(jvm: &mut Interpreter, matcher: &JValue) -> Completion<bool> {
    let end = jvm.int_part(matcher, "end")?;
    // It moves on after an empty match.
    let from = end.saturating_add((jvm.int_part(matcher, "start")? == end).into());
    let pattern = pattern_of(jvm, matcher, false)?;
    if from > jvm.int_part(matcher, "regionEnd")? {
        let cleared = jvm.make_array("int", vec![(-1).into(); 2 * pattern.group_count() + 2])?;
        return jvm.set_part(matcher, "groups", cleared).map(|()| false);
    }
    let groups = pattern.groups_from(from as usize)?;
    keep(jvm, matcher, groups)
}

/// The start and the end of a group in the latest match. They are -1 if it took no part.
fn bounds(jvm: &mut Interpreter, matcher: &JValue, group: Option<&JValue>) -> Completion<[i32; 2]> {
    if jvm.int_part(matcher, "start")? < 0 {
        return Err(Abrupt::illegal_state("there is no match"));
    }
    let mut number = 0;
    if let Some(group) = group {
        let pattern = jvm.part(matcher, "pattern")?;
        let count = compile(jvm, &pattern, &[], false)?.group_count();
        number = Indexed::List.index(group.int()?, count + 1)? as i32;
    }
    let groups = jvm.part(matcher, "groups")?;
    Ok([jvm.element(&groups, 2 * number)?.int()?, jvm.element(&groups, 2 * number + 1)?.int()?])
}

methods! {
    MATCHER = fn matcher(jvm, call, own: &JValue) {
        "pattern" [] => jvm.part(own, "pattern")?,
        "matches" | "lookingAt" [] => {
            let groups = pattern_of(jvm, own, call.name == "matches")?.groups_from(0)?;
            keep(jvm, own, groups.filter(|groups| groups.first() == Some(&0)))?
        },
        "find" [] => find(jvm, own)?,
        "groupCount" [] => pattern_of(jvm, own, false)?.group_count(),
        "start" [] => bounds(jvm, own, None).and_then(|_| jvm.int_part(own, "start"))?,
        "end" [] => bounds(jvm, own, None).and_then(|_| jvm.int_part(own, "end"))?,
        "start" [group] => bounds(jvm, own, Some(group))?[0],
        "end" [group] => bounds(jvm, own, Some(group))?[1],
        "group" [..] => match bounds(jvm, own, call.arguments.first())? {
            [-1, _] | [_, -1] => JValue::Null,
            [start, end] => {
                let text = text_of(jvm, own)?;
                text[Indexed::Text.range(start, end, text.len())?].into()
            }
        },
        "replaceAll" | "replaceFirst" [replacement] => {
            let most = if call.name == "replaceAll" { usize::MAX } else { 1 };
            let replaced = pattern_of(jvm, own, false)?.replace(jvm, replacement, most)?;
            // Where that leaves the matcher is not followed, so it takes no more questions.
            jvm.set_part(own, "start", JValue::Constant("the matcher's position".into()))?;
            replaced
        },
    }
}

//! `String`.

use super::characters::{change_case, code_point_units, code_points, compare_ignoring_case, is_whitespace};
use super::format::format;
use super::patterns::Pattern;
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::Interpreter;
use crate::primitive::PrimitiveType;
use crate::value::{Identity, JValue};

methods! {
    STRING = fn string(jvm, call, own: &[u16]) {
        "length" [] => own.len(),
        "isEmpty" [] => own.is_empty(),
        "charAt" [index] => own[Indexed::Text.index(index.int()?, own.len())?],
        "codePointAt" [index] => {
            code_points(&own[Indexed::Text.index(index.int()?, own.len())?..]).next().unwrap_or(0) as i32
        },
        "codePointCount" [start, end] => {
            code_points(read(jvm, &own[Indexed::List.range(start.int()?, end.int()?, own.len())?])?).count()
        },
        "equals" [JValue::Text(other, _)] => read(jvm, own)? == &other[..],
        "equals" [other] => jvm.objects_equal(&own.into(), other)?,
        "contentEquals" [other] => jvm.sequence(other)? == own,
        "equalsIgnoreCase" [JValue::Null] => false,
        "equalsIgnoreCase" [other] => {
            own.len() == other.text()?.len() && compare_ignoring_case(jvm, own, other.text()?)? == 0
        },
        "compareTo" [other] => {
            jvm.check_cast(other, crate::value::STRING)?;
            compare(read(jvm, own)?, other.text()?)
        },
        "compareToIgnoreCase" [other] => compare_ignoring_case(jvm, own, other.text()?)?,
        "hashCode" [] => super::hash(read(jvm, own)?),
        "toString" [] => read(jvm, own)?,
        "intern" [] => JValue::Text(read(jvm, own)?.into(), Identity::Interned),
        "startsWith" [start] => own.starts_with(read(jvm, start.text()?)?),
        "startsWith" [start, from] => {
            let start = read(jvm, start.text()?)?;
            let rest = usize::try_from(from.int()?).ok().and_then(|from| own.get(from..));
            rest.is_some_and(|rest| rest.starts_with(start))
        },
        "regionMatches" [flag @ .., start, other, other_start, count] => {
            let ignores_case = flag.first().map_or(Ok(false), JValue::boolean)?;
            let count = count.int()?;
            match (region(own, start.int()?, count), region(other.text()?, other_start.int()?, count)) {
                (Some(mine), Some(theirs)) if ignores_case => compare_ignoring_case(jvm, mine, theirs)? == 0,
                (Some(mine), Some(theirs)) => read(jvm, mine)? == theirs,
                _ => false,
            }
        },
        "endsWith" [end] => own.ends_with(read(jvm, end.text()?)?),
        "contains" [part] => {
            let part = jvm.sequence(part)?;
            find(jvm, own, &part, 0..=own.len())?.is_some()
        },
        "indexOf" [part] => find(jvm, own, &sought(part)?, 0..=own.len())?,
        "indexOf" [part, from] => {
            find(jvm, own, &sought(part)?, (from.int()?.max(0) as usize).min(own.len())..=own.len())?
        },
        "lastIndexOf" [part] => find(jvm, own, &sought(part)?, (0..=own.len()).rev())?,
        "lastIndexOf" [part, from] => {
            let end = (i64::from(from.int()?) + 1).clamp(0, own.len() as i64 + 1) as usize;
            find(jvm, own, &sought(part)?, (0..end).rev())?
        },
        "substring" [start] => read(jvm, &own[Indexed::Text.range(start.int()?, own.len() as i32, own.len())?])?,
        "substring" | "subSequence" [start, end] => {
            read(jvm, &own[Indexed::Text.range(start.int()?, end.int()?, own.len())?])?
        },
        "concat" [other] => [read(jvm, own)?, read(jvm, other.text()?)?].concat(),
        "repeat" [count] => {
            let count = usize::try_from(count.int()?).map_err(|_| Abrupt::illegal_argument("the count is negative"))?;
            jvm.spend(own.len().saturating_mul(count) / 8)?;
            own.repeat(count)
        },
        "replace" [old, new] if old.as_primitive().is_some() => replace(jvm, own, &[old.char()?], &[new.char()?])?,
        "replace" [old, new] => {
            let old = jvm.sequence(old)?;
            let new = jvm.sequence(new)?;
            replace(jvm, own, &old, &new)?
        },
        "trim" [] => trim_end(trim_start(read(jvm, own)?, is_trimmed), is_trimmed),
        "strip" [] => trim_end(trim_start(read(jvm, own)?, is_whitespace), is_whitespace),
        "stripLeading" [] => trim_start(read(jvm, own)?, is_whitespace),
        "stripTrailing" [] => trim_end(read(jvm, own)?, is_whitespace),
        "isBlank" [] => trim_start(read(jvm, own)?, is_whitespace).is_empty(),
        "toUpperCase" | "toLowerCase" [..] => {
            change_case(jvm, own, call.name == "toUpperCase", call.arguments.first())?
        },
        "toCharArray" [] => {
            jvm.spend(own.len())?;
            jvm.make_array("char", own.iter().map(|&unit| unit.into()).collect())?
        },
        "getChars" [start, end, array, place] => {
            let part = &own[Indexed::Text.range(start.int()?, end.int()?, own.len())?];
            let end = place.int()?.checked_add(part.len() as i32).unwrap_or(-1);
            let places = Indexed::Text.range(place.int()?, end, jvm.length(array)?);
            // JDKs differ on which exception an array that is too short gives.
            for (index, &unit) in places.map_err(|_| Abrupt::unsupported("getChars"))?.zip(part) {
                jvm.spend(1)?;
                jvm.set_cell(array, index, unit.into())?;
            }
        },
        "getBytes" [charset] => super::charsets::encode(jvm, own, charset)?,
        "chars" [] => {
            jvm.spend(own.len())?;
            jvm.make_stream(own.iter().map(|&unit| i32::from(unit).into()).collect(), true, Some(PrimitiveType::Int))?
        },
        "codePoints" [] => {
            jvm.spend(own.len())?;
            let codes = code_points(own).map(|code| (code as i32).into()).collect();
            jvm.make_stream(codes, true, Some(PrimitiveType::Int))?
        },
        "lines" [] => {
            let lines = lines(read(jvm, own)?);
            jvm.make_stream(lines, true, None)?
        },
        "matches" [pattern] => Pattern::on(jvm, own, pattern, true)?.is_found(),
        "replaceAll" [pattern, new] => Pattern::on(jvm, own, pattern, false)?.replace(jvm, new, usize::MAX)?,
        "replaceFirst" [pattern, new] => Pattern::on(jvm, own, pattern, false)?.replace(jvm, new, 1)?,
        "split" [pattern, limit @ ..] => {
            let limit = limit.first().map_or(Ok(0), JValue::int)?;
            let parts = Pattern::on(jvm, own, pattern, false)?.split(jvm, limit)?;
            jvm.make_array(crate::value::STRING, parts)?
        },
        "formatted" [..] => {
            let arguments = jvm.spread(call.arguments)?;
            format(jvm, None, own, &arguments)?
        },
    }
}

/// None if it is not all within the text. A negative count gives an empty one.
fn region(text: &[u16], start: i32, count: i32) -> Option<&[u16]> {
    if start < 0 || i64::from(start) + i64::from(count) > text.len() as i64 {
        return None;
    }
    if count <= 0 { Some(&[]) } else { text.get(start as usize..start as usize + count as usize) }
}

/// A line ends at a line feed, a carriage return, or the two together.
fn lines(mut rest: &[u16]) -> Vec<JValue> {
    const CRLF: [u16; 2] = [13, 10];
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let (line, after) =
            rest.split_at(rest.iter().position(|unit| CRLF.contains(unit)).unwrap_or(rest.len()));
        lines.push(line.to_vec().into());
        rest = after.strip_prefix(&CRLF).or(after.get(1..)).unwrap_or_default();
    }
    lines
}

methods! {
    STRING_CLASS = fn string_class(jvm, call) {
        "valueOf" | "copyValueOf" [value] => jvm.printed(value)?,
        "valueOf" | "copyValueOf" [array, start, count]
        => match jvm.part_of_char_array(array, start.int()?, count.int()?)? {
            Some(units) => units,
            None => return Ok(None),
        },
        "join" [separator, parts @ ..] => {
            let parts = match parts {
                [only @ (JValue::Recorded(_) | JValue::Made(_))] if jvm.is_instance(only, "java.lang.Iterable")? => {
                    jvm.elements_in_order(only)?
                }
                _ => jvm.spread(parts)?,
            };
            let separator = jvm.sequence(separator)?;
            jvm.join(&parts, &separator)?
        },
        "format" [JValue::Text(pattern, _), arguments @ ..] => {
            let arguments = jvm.spread(arguments)?;
            format(jvm, None, pattern, &arguments)?
        },
        "format" [locale, pattern, arguments @ ..] => {
            let arguments = jvm.spread(arguments)?;
            format(jvm, Some(locale), pattern.text()?, &arguments)?
        },
    }
}

/// Pays for going through some text.
fn read<'t>(jvm: &mut Interpreter, units: &'t [u16]) -> Completion<&'t [u16]> {
    jvm.spend(units.len() / 8).map(|()| units)
}

pub fn compare(one: &[u16], other: &[u16]) -> i32 {
    match one.iter().zip(other).find(|(mine, theirs)| mine != theirs) {
        Some((&mine, &theirs)) => i32::from(mine) - i32::from(theirs),
        None => one.len() as i32 - other.len() as i32,
    }
}

/// What `indexOf` looks for: a string, or a code point.
fn sought(part: &JValue) -> Completion<Vec<u16>> {
    match part.as_primitive() {
        Some(_) => code_point_units(part.int()?).map_err(|_| Abrupt::unsupported("indexOf")),
        None => Ok(part.text()?.to_vec()),
    }
}

/// The first of these places at which the text has the part.
fn find(
    jvm: &mut Interpreter,
    text: &[u16],
    part: &[u16],
    places: impl Iterator<Item = usize>,
) -> Completion<Option<usize>> {
    for (tried, place) in places.enumerate() {
        if tried % 16 == 0 || text.get(place) == part.first() {
            jvm.spend(1 + part.len() / 16)?;
        }
        if text[place..].starts_with(part) {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

fn replace(jvm: &mut Interpreter, text: &[u16], old: &[u16], new: &[u16]) -> Completion<Vec<u16>> {
    let mut replaced = Vec::new();
    let mut copied = 0;
    let mut from = 0;
    while let Some(place) = find(jvm, text, old, from..=text.len())? {
        replaced.extend_from_slice(&text[copied..place]);
        replaced.extend_from_slice(read(jvm, new)?);
        copied = place + old.len();
        from = place + old.len().max(1);
    }
    replaced.extend_from_slice(&text[copied..]);
    Ok(replaced)
}

fn is_trimmed(code: u32) -> bool {
    code <= 0x20
}

fn trim_start(units: &[u16], is_blank: fn(u32) -> bool) -> &[u16] {
    &units[units.iter().take_while(|&&unit| is_blank(unit.into())).count()..]
}

fn trim_end(units: &[u16], is_blank: fn(u32) -> bool) -> &[u16] {
    &units[..units.len() - units.iter().rev().take_while(|&&unit| is_blank(unit.into())).count()]
}

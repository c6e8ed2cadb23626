//! Test results as JUnit XML, with a suite for each class.

use std::io::Result;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use wavestep_engine::suite::{Case, Outcome, Verdict};
use wavestep_model::text::harmless_lines;

type Row = (Case, Verdict);

pub fn report(results: &[Row]) -> Result<Vec<u8>> {
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut writer, "testsuites", "wavestep", results, |writer| {
        results.chunk_by(|(a, _), (b, _)| names(a).0 == names(b).0).try_for_each(|suite| {
            group(writer, "testsuite", names(&suite[0].0).0, suite, |writer| {
                suite.iter().try_for_each(|row| case(writer, row))
            })
        })
    })?;
    Ok(writer.into_inner())
}

fn names(test: &Case) -> (&str, &str) {
    test.name.split_once('.').unwrap_or((&test.name, &test.name))
}

/// XML has no way to hold control characters or the last two of the basic plane.
fn clean(text: &str) -> String {
    harmless_lines(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn group(
    writer: &mut Writer<Vec<u8>>,
    element: &str,
    name: &str,
    rows: &[Row],
    content: impl FnOnce(&mut Writer<Vec<u8>>) -> Result<()>,
) -> Result<()> {
    let count = |outcome| rows.iter().filter(|(_, verdict)| verdict.outcome == outcome).count().to_string();
    let time: f64 = rows.iter().map(|(_, verdict)| verdict.time.as_secs_f64()).sum();
    let attributes = [
        ("name", clean(name)),
        ("tests", rows.len().to_string()),
        ("failures", count(Outcome::Fail)),
        ("errors", count(Outcome::Unsupported)),
        ("time", format!("{time:.6}")),
    ];
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    writer.create_element(element).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn case(writer: &mut Writer<Vec<u8>>, (test, verdict): &Row) -> Result<()> {
    let (class, method) = names(test);
    let time = format!("{:.6}", verdict.time.as_secs_f64());
    let attributes =
        [("classname", clean(class)), ("name", clean(method)), ("file", clean(&test.file)), ("time", time)];
    let element = writer
        .create_element("testcase")
        .with_attributes(attributes.iter().map(|(key, value)| (*key, &**value)));
    if verdict.outcome == Outcome::Pass {
        return element.write_empty().map(drop);
    }
    let kind = if verdict.outcome == Outcome::Fail { "failure" } else { "error" };
    let message = clean(&verdict.message);
    let content = |writer: &mut Writer<Vec<u8>>| {
        let details = format!("{message}\n{}", clean(&verdict.stack));
        writer
            .create_element(kind)
            .with_attribute(("message", &*message))
            .write_text_content(BytesText::new(&details))?;
        writer
            .create_element("system-out")
            .write_text_content(BytesText::new(&clean(&verdict.output)))
            .map(drop)
    };
    element.write_inner_content(content).map(drop)
}

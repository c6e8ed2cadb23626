//! What the commands ask of a recording. An error is a fair answer; a panic, a hang or an escape is not.

use std::ops::ControlFlow;

use wavestep_console::{Console, describe_comparison, draw};
use wavestep_engine::{Launch, Session, spans};
use wavestep_expressions::{Names, Reader, Reads, StepRecord, ThreadDepth, thread_labels};
use wavestep_files::Output;
use wavestep_model::{Event, Interrupt, Step, Value};
use wavestep_report::Report;
use wavestep_trace::{Replay, Trace};
use wavestep_waveforms::diff::{Side, diff};
use wavestep_waveforms::export::{Format, Options, export};
use wavestep_waveforms::{Matches, Search, StepRange};

type Answer = Result<(), Box<dyn std::error::Error>>;

pub const QUESTIONS: [fn(&Trace) -> Answer; 10] =
    [every_event, motions, values, drawing, exports, page, report, searches, links, tail];

fn whole(trace: &Trace) -> StepRange {
    StepRange::whole(trace, &Interrupt::default())
}

/// Only wavestep's own styles may reach a terminal.
fn assert_harmless(text: &str) {
    let is_style = |rest: &str| {
        rest.strip_prefix("\x1b[")
            .is_some_and(|rest| rest.trim_start_matches(|c| matches!(c, '0'..='9' | ';')).starts_with('m'))
    };
    let mut controls = text.match_indices(|c: char| c.is_control() && c != '\n' && c != '\t');
    assert!(controls.all(|(at, _)| is_style(&text[at..])), "a control character in {text:?}");
}

pub fn every_event(trace: &Trace) -> Answer {
    let mut replay = Replay::new(trace.clone());
    let reads = &mut Reads::default();
    while let Some(event) = replay.advance()? {
        let frame = ThreadDepth::innermost(&replay);
        match event {
            Event::Change(id, _) => {
                assert_harmless(&Reader::new(&mut replay, reads).format(&Value::Object(id))?)
            }
            Event::Step(_) | Event::End => drop(StepRecord::at(&mut replay, frame, reads)?),
            _ => {}
        }
    }
    thread_labels(&replay)?;
    assert!(spans(trace)?.iter().all(|span| span.steps.start <= span.steps.end));
    Ok(())
}

/// Follows each link back, and turns each step into a time and that into a step.
fn links(trace: &Trace) -> Answer {
    let mut replay = Replay::new(trace.clone());
    let mut earlier = replay.clone();
    while replay.next_step()? {
        let thread = replay.current_thread();
        for depth in [0, thread.frames.len()] {
            assert!(replay.first_called(thread.id, depth) <= Some(replay.moment()));
            if let Some(link) = replay.link(thread.id, depth) {
                assert!(link.from <= replay.moment());
                earlier.seek(link.from)?;
            }
        }
        if let Some((lock, holder, _)) = replay.locks().next() {
            assert_eq!(replay.holders(lock).next(), Some(holder));
        }
        if let Some(reading) = trace.readings_around_step(replay.step().unwrap_or(Step(0)))?.before {
            trace.readings_around_time(reading.time)?;
        }
    }
    Ok(())
}

fn tail(trace: &Trace) -> Answer {
    every_event(&crate::recordings::open(&crate::sample::tail(trace)?)?)
}

fn debug(trace: &Trace, commands: &str) -> Answer {
    replies(trace, commands).map(drop)
}

/// What the debugger says to some commands, as JSON.
pub fn replies(trace: &Trace, commands: &str) -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let mut console = Console::new(Session::recorded(trace.clone(), &Launch::default()));
    let mut replies = Vec::new();
    console.start(&mut replies)?;
    for command in commands.split(';') {
        console.execute(command, &mut replies);
    }
    for reply in &replies {
        assert_harmless(&reply.text(80));
        assert_harmless(&reply.json());
    }
    Ok(replies.iter().map(|reply| reply.json()).collect())
}

fn motions(trace: &Trace) -> Answer {
    debug(
        trace,
        "s 3;n;fin;rs;rf;rn;bt;up;down;list;threads;thread 1;catch;c;c;goto end;rc;goto 5;b 3;c;rc;until 4;goto start",
    )
}

/// The names of the first variable and the last.
fn variables(trace: &Trace) -> [String; 2] {
    let names = Names::new(trace.catalog());
    let ids = || trace.catalog().variable_ids();
    [ids().next(), ids().next_back()].map(|id| id.map(|id| names.whole(id)).unwrap_or_default())
}

fn values(trace: &Trace) -> Answer {
    let [a, b] = variables(trace);
    debug(
        trace,
        &format!(
            "goto 6;locals;scopes;p {a};p {b}[1];why {a};history {b};watch {a};c;c;goto end;why {b};rc;wave"
        ),
    )
}

fn drawing(trace: &Trace) -> Answer {
    assert_harmless(&draw(&[], None, &whole(trace), 50)?);
    Ok(())
}

const SMALL: Options = Options { signals: Vec::new(), width: 4, depth: 2, strict: false };

fn exports(trace: &Trace) -> Answer {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run");
    let options = Options { strict: trace.bytes().is_multiple_of(2), ..SMALL };
    for format in [Format::Vcd, Format::Csv, Format::JsonLines] {
        export(&whole(trace), format, &Output::of_wavestep(&path), &options)?;
        assert_harmless(&std::fs::read_to_string(&path)?);
    }
    Ok(())
}

fn page(trace: &Trace) -> Answer {
    Ok(wavestep_web::export(
        &whole(trace),
        &Output::of_wavestep(&tempfile::tempdir()?.path().join("run.html")),
        &SMALL,
    )
    .map(drop)?)
}

fn report(trace: &Trace) -> Answer {
    let report = Report::of(trace.clone(), &Interrupt::default())?.ok_or("interrupted")?;
    let mut out = Vec::new();
    report.write_lcov(&mut out)?;
    assert_harmless(str::from_utf8(&out)?);
    out.clear();
    report.write_speedscope(&mut out)?;
    serde_json::from_slice::<serde_json::Value>(&out).expect("the profile is not JSON");
    Ok(())
}

fn searches(trace: &Trace) -> Answer {
    let mut replay = Replay::new(trace.clone());
    let [first, last] = variables(trace);
    for condition in [format!("changed({first})"), format!("{last} != null")] {
        let Ok(search) = Search::new(&condition, &replay, None) else { continue };
        search.run(&whole(trace), Matches::Onsets, |step| {
            Ok(replay.seek_step(step).map(ControlFlow::Continue)?)
        })?;
    }
    let ids = || trace.catalog().function_ids();
    for scopes in [[None, None], [ids().next(), ids().next_back()]] {
        let sides = scopes.map(|function| Side { trace: trace.clone(), scope: function.map(|id| vec![id]) });
        let Ok(comparison) = diff(&sides, &[], &Interrupt::default()) else { continue };
        assert_harmless(&describe_comparison(&comparison, &["a".into(), "b".into()]));
    }
    Ok(())
}

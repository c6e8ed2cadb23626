//! The page's questions. Those about the cursor go to the session's thread. The rest read the recording
//! on the thread that asks, so a long scan never holds up a step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use wavestep_console::{BreakpointInfo, Console, Flow, Reply, Sink};
use wavestep_engine::clock::StepTime;
use wavestep_engine::{InputLine, Reason, spans};
use wavestep_expressions::{Describer, Reader};
use wavestep_model::{FunctionId, Interrupt, Moment, ObjectId, SourceId};
use wavestep_trace::Trace;
use wavestep_waveforms::{Error, Result, StepRange};

use crate::recording::Recording;
use crate::shared::{Program, Shared};
use crate::views::{self, ROOM, WIDE_ROOM, causes, changes, cursor, objects, picture};

const CONSOLE_COLUMNS: usize = 90;
const MOST_TABLE_ROWS: usize = 200;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Question {
    Status {
        after: Option<u64>,
    },
    Run {
        #[serde(default)]
        side: Side,
    },
    /// The signals for these steps, or for the test at this place among the tests.
    Pick {
        from: u64,
        to: u64,
        test: Option<usize>,
    },
    Source {
        #[serde(default)]
        side: Side,
        id: SourceId,
    },
    Picture {
        #[serde(default)]
        side: Side,
        signals: Vec<String>,
        from: u64,
        to: u64,
        #[serde(flatten)]
        detail: picture::Detail,
    },
    Changes {
        signals: Vec<String>,
        from: u64,
    },
    NearestChange {
        signal: String,
        step: u64,
        backward: bool,
    },
    Transitions {
        signal: String,
    },
    Output {
        moment: Moment,
    },
    Find {
        condition: String,
        from: u64,
        to: u64,
    },
    Compare {
        functions: Option<[String; 2]>,
    },
    /// Runs a console command first, if one is given.
    Cursor {
        command: Option<String>,
        signals: Vec<String>,
    },
    Objects {
        roots: Vec<String>,
        most: usize,
        start: usize,
    },
    /// The variables of the cursor's frames that refer to objects, or are null.
    Pointers,
    Touches,
    Complete {
        typed: String,
    },
    Explain {
        subject: causes::Subject,
    },
    Calls {
        function: String,
        condition: String,
        from: u64,
    },
    Flowchart {
        function: FunctionId,
        call: Option<causes::CallId>,
        effort: u64,
    },
    Pause,
    RunOn,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    Own,
    Against,
}

fn reply(value: impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(&value).map_err(std::io::Error::from)?)
}

fn refused(error: impl ToString) -> Error {
    Error::Refused(error.to_string())
}

/// The steps of the test at this place among the tests, if it has any.
fn test_or(range: StepRange, place: Option<usize>) -> Result<StepRange> {
    let Some(place) = place else { return Ok(range) };
    Ok(spans(&range.trace)?.get(place).and_then(|test| range.of_test(test)).unwrap_or(range))
}

pub fn answer(question: Question, shared: &Arc<Shared>, interrupt: &Interrupt) -> Result<String> {
    let own = &shared.own;
    let of = |side| -> &Recording {
        match side {
            Side::Own => own,
            Side::Against => shared.against.as_ref().unwrap_or(own),
        }
    };
    let steps =
        |side, from, to| -> Result<StepRange> { of(side).whole(interrupt).between(Some(from), Some(to)) };
    match question {
        Question::Status { .. } => reply(shared.status()),
        Question::Run { side } => {
            let signals = of(side).list_signals(interrupt)?;
            let mut run = views::run::describe(&of(side).whole(interrupt), signals, shared.test.as_deref())?;
            run.picked = of(side).pick_signals(&test_or(of(side).whole(interrupt), run.opened)?)?;
            run.against = shared.against.as_ref().map(|other| other.whole(interrupt).trace.title());
            run.compared.clone_from(&shared.functions);
            reply(run)
        }
        Question::Pick { from, to, test } => {
            reply(own.pick_signals(&test_or(steps(Side::Own, from, to)?, test)?)?)
        }
        Question::Source { side, id } => reply(views::run::source(&of(side).whole(interrupt).trace, id)?),
        Question::Picture { side, signals, from, to, detail } => {
            reply(picture::draw(of(side).signals(&signals, ROOM), &steps(side, from, to)?, detail)?)
        }
        Question::Changes { signals, from } => {
            let resolved = own.signals(&signals, WIDE_ROOM);
            reply(changes::list(resolved, &steps(Side::Own, from, u64::MAX)?, MOST_TABLE_ROWS, usize::MAX)?)
        }
        Question::NearestChange { signal, step, backward } => {
            let signal = own.signal(&signal)?.with_room(WIDE_ROOM);
            reply(changes::nearest(&signal, &own.whole(interrupt), step, backward)?)
        }
        Question::Transitions { signal } => {
            let owner = views::transitions::owner_name(&signal).and_then(|name| own.signal(name).ok());
            let signal = own.signal(&signal)?.with_room(ROOM);
            reply(views::transitions::count(vec![(signal, owner)], &own.whole(interrupt))?.pop())
        }
        Question::Output { moment } => reply(views::output::around(&own.whole(interrupt), moment)?),
        Question::Find { condition, from, to } => {
            reply(views::hits::find(&condition, &steps(Side::Own, from, to)?)?)
        }
        Question::Compare { functions } => {
            reply(views::compare::compare([own, of(Side::Against)], functions, interrupt)?)
        }
        Question::Cursor { command, signals } => {
            let for_job = Arc::clone(shared);
            shared.ask(move |console, replies| look(console, command, &signals, &for_job, replies))?
        }
        Question::Objects { roots, most, start } => {
            let roots: Vec<ObjectId> = roots.iter().filter_map(|id| id.parse().ok().map(ObjectId)).collect();
            reply(shared.ask(move |console, _| {
                let reached = console.session.look(|replay, reads| {
                    objects::reach(&mut Reader::new(replay, reads), &roots, most, start)
                });
                reached.map_err(refused)
            })???)
        }
        Question::Pointers => reply(shared.ask(|console, _| {
            let at = console.session.selected();
            console
                .session
                .look(|replay, reads| objects::pointers(&mut Reader::new(replay, reads), at))
                .map_err(refused)
        })???),
        Question::Touches => reply(shared.ask(|console, _| {
            views::touches::of_statement(console.session.replay(), console.session.selected())
        })??),
        Question::Complete { typed } => {
            let (start, words) = shared.ask(|console, _| console.vocabulary())?.complete(&typed);
            reply((&typed[..start], words))
        }
        Question::Explain { subject } => {
            let interrupt = interrupt.clone();
            reply(shared.ask(move |console, _| causes::outline(&subject, console, &interrupt))??)
        }
        Question::Calls { function, condition, from } => {
            reply(causes::calls(&function, &condition, &steps(Side::Own, from, u64::MAX)?)?)
        }
        Question::Flowchart { function, call, effort } => {
            reply(causes::flowchart(function, call, effort, &own.whole(interrupt).trace, interrupt)?)
        }
        Question::Pause => {
            shared.run_on(false);
            shared.pause.raise();
            let for_job = Arc::clone(shared);
            reply(shared.ask(move |console, _| {
                console.session.interrupt().clear();
                for_job.hold(&mut console.session)
            })??)
        }
        Question::RunOn => {
            shared.run_on(true);
            reply(())
        }
    }
}

/// Keeps replies, and lets the page see a program grow during a long motion.
struct ReplyCollector<'a> {
    replies: &'a mut Vec<Reply>,
    shared: &'a Shared,
}

impl Sink for ReplyCollector<'_> {
    fn reply(&mut self, reply: Reply) {
        match (self.replies.last_mut(), reply) {
            (Some(Reply::Output { text, stream }), Reply::Output { text: more, stream: next })
                if *stream == next =>
            {
                text.push_str(&more);
            }
            (_, reply) => self.replies.push(reply),
        }
    }

    fn running(&mut self, trace: &Trace) {
        self.shared.grew(trace);
    }

    fn input(&mut self) -> Option<InputLine> {
        self.shared.set_awaits_input(true);
        None
    }

    fn columns(&self) -> usize {
        CONSOLE_COLUMNS
    }
}

fn look(
    console: &mut Console,
    command: Option<String>,
    signals: &[String],
    shared: &Shared,
    replies: &mut Vec<Reply>,
) -> Result<String> {
    if let Some(line) = command {
        if matches!(line.split_whitespace().next(), Some("input" | "eof")) {
            shared.set_awaits_input(false);
        }
        if console.execute(&line, &mut ReplyCollector { replies, shared }) == Flow::Quit && replies.is_empty()
        {
            replies.push(Reply::Notice { text: "to quit, press Ctrl-C where wavestep was started".into() });
        }
        let is_held = |reply: &Reply| match reply {
            Reply::Stopped(stop) => {
                matches!(stop.reason, Reason::Breakpoint | Reason::Watch | Reason::Exception)
            }
            _ => false,
        };
        if replies.iter().any(is_held) && shared.status().program != Program::Paused {
            shared.hold(&mut console.session)?;
        }
        let has_stopped = replies.iter().any(|reply| matches!(reply, Reply::Stopped(_)));
        shared.moved(&console.session, has_stopped.then_some(&replies[..]));
    }
    let session = &mut console.session;
    let frame = session.selected();
    let names = session.names().clone();
    let mut resolved = shared.own.signals(signals, ROOM);
    let (cursor, values) = session
        .look(|replay, reads| -> Result<_> {
            let cursor = cursor::describe(
                replay,
                reads,
                &mut Describer::default(),
                frame,
                &names,
                &mut Default::default(),
            )?;
            Ok((cursor, cursor::values(&mut resolved, replay)?))
        })
        .map_err(refused)??;
    let describe = |breakpoint| BreakpointInfo::new(breakpoint, session.names().catalog());
    let breakpoints: Vec<BreakpointInfo> = session.breakpoints().iter().map(describe).collect();
    let time = StepTime::of(cursor.step, session.trace())?;
    reply(json!({
        "time": time.map(|time| [time.time_of_day(), time.to_string()]),
        "cursor": cursor,
        "values": values,
        "breakpoints": breakpoints,
        "said": views::console_lines::lines(replies, CONSOLE_COLUMNS),
        "status": shared.status(),
    }))
}

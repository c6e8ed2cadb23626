//! The one table of commands. It feeds dispatch, help, completion and the manual.

mod breakpoints;
mod causes;
mod clock;
mod find;
mod motions;
mod stack;
mod threads;
mod time;
mod values;

use std::fmt::Write;

use wavestep_engine::Direction::{Backward, Forward};
use wavestep_engine::Motion;

use crate::console::{Error, Result, find_command};
use crate::{Console, Reply, Sink};

pub struct Command {
    /// Its name, and then its short forms.
    pub names: &'static [&'static str],
    pub arguments: &'static str,
    pub help: &'static str,
    pub(crate) group: &'static str,
    pub(crate) takes: ArgumentKind,
    pub(crate) run: Handler,
}

type Handler = fn(&mut Console, &str, &mut dyn Sink) -> Result;

/// What its arguments are, and so what they are completed from.
#[derive(Clone, Copy)]
pub(crate) enum ArgumentKind {
    Expression,
    Signal,
    Location,
    Command,
    /// The rest of the line as it is, with the spaces at its ends.
    Text,
    Other,
}

const MOVING: &str = "Moving";
const STOPPING: &str = "Stopping";
const LOOKING: &str = "Looking";
const OVER_TIME: &str = "Over time";
const SESSION: &str = "The session";

macro_rules! commands {
    ($($group:ident $names:tt $arguments:literal $takes:ident $help:literal => $run:expr;)*) => {
        pub static COMMANDS: &[Command] = &[$(Command {
            names: &$names,
            arguments: $arguments,
            help: $help,
            group: $group,
            takes: ArgumentKind::$takes,
            run: $run,
        }),*];
    };
}

commands! {
    MOVING ["continue", "c", "run", "r"] "" Other "Go on to the next breakpoint."
        => |console, count, sink| console.go(Motion::Continue, Forward, count, sink);
    MOVING ["reverse-continue", "rc"] "" Other "Go back to the previous breakpoint."
        => |console, count, sink| console.go(Motion::Continue, Backward, count, sink);
    MOVING ["step", "s"] "[COUNT]" Other "Go on one statement, into calls."
        => |console, count, sink| console.go(Motion::Step, Forward, count, sink);
    MOVING ["reverse-step", "rs"] "[COUNT]" Other "Go back one statement, into calls."
        => |console, count, sink| console.go(Motion::Step, Backward, count, sink);
    MOVING ["next", "n"] "[COUNT]" Other "Go on one statement, over calls."
        => |console, count, sink| console.go(Motion::Next, Forward, count, sink);
    MOVING ["reverse-next", "rn"] "[COUNT]" Other "Go back one statement, over calls."
        => |console, count, sink| console.go(Motion::Next, Backward, count, sink);
    MOVING ["finish", "fin"] "" Other "Go on until this call returns, and show its result."
        => |console, count, sink| console.go(Motion::Finish, Forward, count, sink);
    MOVING ["reverse-finish", "rf"] "" Other "Go back to just before this call."
        => |console, count, sink| console.go(Motion::Finish, Backward, count, sink);
    MOVING ["until", "u"] "LINE" Location "Go on to a line." => Console::until;
    MOVING ["goto"] "STEP | TIME | start | end" Other "Go to any step or time of day, passing breakpoints by." => Console::goto;
    MOVING ["origin"] "" Other "Go to the step that submitted this task, or started this thread." => Console::origin;
    MOVING ["find"] "CONDITION" Signal "List the steps at which a condition turns true, and go to the next." => Console::find;
    MOVING ["why"] "PATH | NUMBER" Signal "Go to the statement that gave this value, and list what it read." => Console::why;

    STOPPING ["break", "b"] "LOCATION [if CONDITION]" Location "Stop at LINE, FILE:LINE, LINE FILE or FUNCTION."
        => |console, arguments, sink| console.break_at(arguments, false, sink);
    STOPPING ["tbreak"] "LOCATION [if CONDITION]" Location "Stop there once."
        => |console, arguments, sink| console.break_at(arguments, true, sink);
    STOPPING ["log"] "LOCATION \"text {expr}\" [if CONDITION]" Location "Print a message there, and do not stop." => Console::log;
    STOPPING ["watch"] "PATH [if CONDITION]" Signal "Stop just after a write changes a value." => Console::watch;
    STOPPING ["catch"] "[TYPE] [if CONDITION]" Other "Stop at a throw, caught or not." => Console::catch;
    STOPPING ["ignore"] "N COUNT" Other "Pass over the next COUNT hits of breakpoint N." => Console::ignore;
    STOPPING ["delete", "d"] "[N]..." Other "Delete these breakpoints, or all." => Console::delete;
    STOPPING ["enable"] "[N]..." Other "Switch these breakpoints on, or all."
        => |console, ids, sink| console.enable(ids, true, sink);
    STOPPING ["disable"] "[N]..." Other "Switch these breakpoints off, or all."
        => |console, ids, sink| console.enable(ids, false, sink);

    LOOKING ["print", "p"] "EXPRESSION" Expression "Show a value. At the live end it may call the program's functions." => Console::print;
    LOOKING ["display"] "EXPRESSION" Expression "Show a value at every stop." => Console::add_display;
    LOOKING ["undisplay"] "[N]..." Other "Stop showing these displays, or all." => Console::undisplay;
    LOOKING ["set"] "PATH = EXPRESSION" Expression "Change a value, at the live end." => Console::set;
    LOOKING ["locals"] "" Other "Show all that is visible, with inner names hiding outer ones." => Console::locals;
    LOOKING ["scopes"] "" Other "Show each scope's own variables." => Console::scopes;
    LOOKING ["backtrace", "bt", "where"] "[all] [COUNT]" Other "Show the calls that led here, and with `all` the library's too." => Console::backtrace;
    LOOKING ["frame", "f"] "[N]" Other "Select a frame; 0 is the innermost." => Console::frame;
    LOOKING ["up"] "[COUNT]" Other "Select the caller's frame." => |console, count, sink| console.climb(count, true, sink);
    LOOKING ["down"] "[COUNT]" Other "Select the frame that this one called." => |console, count, sink| console.climb(count, false, sink);
    LOOKING ["list", "l"] "[LOCATION]" Location "Show source, here or there. Again shows more." => Console::list;
    LOOKING ["threads"] "" Other "List the threads, what each holds and waits for, and any deadlock." => Console::threads;
    LOOKING ["thread"] "N" Other "Select a thread. Motions stay on it." => Console::thread;
    LOOKING ["time"] "[STEP]" Other "Show the time of day at this step, or at that one." => Console::time;
    LOOKING ["info", "i"] "breakpoints | locals | threads" Other "List the breakpoints, the variables or the threads." => info;

    OVER_TIME ["explain"] "[-a] [PATH]" Expression "Show the causes of a value, or of the failure or the test here." => Console::explain;
    OVER_TIME ["why-not"] "[-a] LOCATION" Location "Show the test that turned away from a line, and its causes." => Console::why_not;
    OVER_TIME ["history"] "PATH [from STEP]" Signal "List every value it held, with step and line." => Console::history;
    OVER_TIME ["calls"] "FUNCTION [if CONDITION] [from STEP]" Location "List its calls, with arguments and result." => Console::calls;
    OVER_TIME ["show"] "[SIGNAL]... [from STEP] [to STEP]" Signal "Draw waveforms, with the cursor marked." => Console::show;

    SESSION ["input"] "[TEXT]" Text "Give the program a line of input." => Console::input;
    SESSION ["eof"] "" Other "End the program's input, after the lines that `input` has given." => Console::end_input;
    SESSION ["save"] "FILE" Other "Write what has been recorded: .wst, .vcd, .fst, .csv or .jsonl." => Console::save;
    SESSION ["help", "h"] "[COMMAND]" Command "List the commands, or explain one." => help;
    SESSION ["quit", "q", "exit"] "" Other "Leave the debugger." => |console, _, _| {
        console.has_quit = true;
        Ok(())
    };
}

impl Command {
    /// Whether it may move the cursor.
    pub fn moves(&self) -> bool {
        self.group == MOVING
    }

    fn synopsis(&self) -> String {
        format!("{} {}", self.names[0], self.arguments).trim_end().into()
    }
}

fn groups() -> impl Iterator<Item = &'static [Command]> {
    COMMANDS.chunk_by(|a, b| a.group == b.group)
}

/// The commands as Markdown tables.
pub fn manual() -> String {
    let mut out = String::new();
    for group in groups() {
        let _ = writeln!(out, "\n| {} | Short | |\n| --- | --- | --- |", group[0].group);
        for command in group {
            let short: Vec<String> = command.names[1..].iter().map(|name| format!("`{name}`")).collect();
            let _ = writeln!(
                out,
                "| `{}` | {} | {} |",
                command.synopsis().replace('|', "\\|"),
                short.join(", "),
                command.help
            );
        }
    }
    out
}

fn help(_: &mut Console, topic: &str, sink: &mut dyn Sink) -> Result {
    let mut text = String::new();
    if topic.is_empty() {
        for group in groups() {
            let _ = writeln!(text, "{}", group[0].group);
            for command in group {
                let _ = writeln!(
                    text,
                    "  {:22}{}",
                    command.names[..command.names.len().min(2)].join(", "),
                    command.help
                );
            }
        }
        text.push_str("An empty line repeats the last motion. `help COMMAND` shows its arguments.");
    } else {
        let command = find_command(topic)?;
        text = format!("{}\n  {}", command.synopsis(), command.help);
    }
    sink.reply(Reply::Help { text });
    Ok(())
}

fn info(console: &mut Console, topic: &str, sink: &mut dyn Sink) -> Result {
    let topics: [(&str, Handler); 4] = [
        ("breakpoints", Console::list_breakpoints),
        ("watchpoints", Console::list_breakpoints),
        ("locals", Console::locals),
        ("threads", Console::threads),
    ];
    let (_, run) = topics
        .into_iter()
        .find(|(name, _)| !topic.is_empty() && name.starts_with(topic))
        .ok_or(Error::Usage)?;
    run(console, "", sink)
}

/// An argument that must be there.
fn required(arguments: &str) -> Result<&str> {
    if arguments.is_empty() { Err(Error::Usage) } else { Ok(arguments) }
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T> {
    required(text)?
        .replace([',', '_'], "")
        .parse()
        .map_err(|_| Error::Refused(format!("`{text}` is not a whole number in range")))
}

/// In a list a comma separates, so `1,2` is not 12.
fn numbers(text: &str) -> Result<Vec<u32>> {
    text.split_whitespace().flat_map(|word| word.split_terminator(',')).map(number).collect()
}

fn number_or<T: std::str::FromStr>(text: &str, default: T) -> Result<T> {
    if text.is_empty() { Ok(default) } else { number(text) }
}

/// Splits at the first place outside quotes and brackets where `is_cut(before, rest)` holds.
fn split_outside_quotes(text: &str, is_cut: impl Fn(&str, &str) -> bool) -> Option<(&str, &str)> {
    let mut depth = 0;
    for token in wavestep_expressions::lexer::tokens(text) {
        let (before, rest) = text.split_at(token.start);
        if depth == 0 && is_cut(before, rest) {
            return Some((before, rest));
        }
        depth += token.nesting();
    }
    None
}

/// Takes `KEYWORD rest` off the end of some arguments.
fn split_keyword<'a>(text: &'a str, keyword: &str) -> (&'a str, Option<&'a str>) {
    let is_it = |before: &str, rest: &str| {
        before.chars().next_back().is_none_or(char::is_whitespace)
            && rest.strip_prefix(keyword).is_some_and(|after| after.starts_with([' ', '\t', '(']))
    };
    split_outside_quotes(text, is_it)
        .map_or((text, None), |(before, rest)| (before.trim(), Some(rest[keyword.len()..].trim())))
}

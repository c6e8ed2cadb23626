//! A value change dump, with one unit of time for each step.

use std::io::Write;

use wavestep_expressions::{ExecutionPoint, Level, Signal, ThreadDepth, format_plain};
use wavestep_model::text::push_code;
use wavestep_model::{Dialect, SiteId, Step, Value};
use wavestep_trace::Replay;

use super::Options;
use super::vcd_names::{Namer, VcdName};
use crate::{Kinds, Observer, PathSegment, Result, Selected, Selection, StepRange, Tracker};

/// How much of an object's content its own signal shows. Its parts have signals of their own.
const OBJECT_ROOM: usize = 48;
/// The longest text in a strict dump, which must fix each width beforehand.
const LONGEST_STRICT_TEXT: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VcdKind {
    Bit,
    Integer(u32),
    Real,
    String,
    /// Text as a vector of this many bytes.
    Ascii(usize),
}

impl VcdKind {
    fn of(kinds: Kinds, strict: bool) -> Self {
        let is_number = kinds.int || kinds.long || kinds.fraction;
        match kinds {
            _ if kinds.object || kinds.other || (kinds.boolean && is_number) => {
                // An escape is at most three times as long as its UTF-8, and a number at most 24 bytes.
                let longest = (kinds.longest_text * 3).max(if kinds.object { OBJECT_ROOM * 2 } else { 24 });
                if strict { Self::Ascii(longest.min(LONGEST_STRICT_TEXT)) } else { Self::String }
            }
            Kinds { fraction: true, .. } => Self::Real,
            Kinds { long: true, .. } => Self::Integer(64),
            Kinds { int: true, .. } => Self::Integer(32),
            _ => Self::Bit,
        }
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Bit | Self::String => 1,
            Self::Integer(bits) => bits as usize,
            Self::Real => 64,
            Self::Ascii(bytes) => bytes * 8,
        }
    }
}

pub struct VcdVariable {
    pub name: VcdName,
    pub kind: VcdKind,
    code: String,
}

impl VcdVariable {
    /// Without a range, a reader takes a subscript for the number of a bit.
    pub fn has_range(&self) -> bool {
        matches!(self.kind, VcdKind::Integer(_) | VcdKind::Ascii(_)) || self.name.own.ends_with(']')
    }
}

pub struct Dump {
    signals: Vec<Signal>,
    /// One for each signal, and then, unless the user chose the signals, the line and the function.
    pub variables: Vec<VcdVariable>,
    omissions: Option<String>,
}

impl Dump {
    pub fn new(selection: &Selection, options: &Options) -> Self {
        let text = Kinds { other: true, longest_text: 40, ..Kinds::default() };
        let line_and_function =
            [("line", Kinds { int: true, ..Kinds::default() }), ("function", text)].map(|(name, kinds)| {
                (vec![PathSegment::Name("wavestep".into()), PathSegment::Name(name.into())], kinds)
            });
        let own = selection.signals.iter().map(|selected| (selected.path.clone(), selected.kinds));
        let mut paths: Vec<_> = own.collect();
        if options.signals.is_empty() {
            paths.extend(line_and_function);
        }
        let mut namer = Namer::default();
        let variables = paths.into_iter().enumerate().map(|(number, (path, kinds))| VcdVariable {
            name: namer.name(&path),
            kind: VcdKind::of(kinds, options.strict),
            code: code(number),
        });
        let signals = selection.signals.iter().map(|selected| selected.signal.clone().with_room(OBJECT_ROOM));
        Self { signals: signals.collect(), variables: variables.collect(), omissions: selection.omissions() }
    }

    /// The variables for a viewer to open with: those of the picked signals, or else all. `all` is what it was made of.
    pub fn rows(&self, all: &Selection, picked: Option<&Selection>) -> Vec<&VcdVariable> {
        let Some(picked) = picked else { return self.variables.iter().collect() };
        let place = |wanted: &Selected| all.signals.iter().position(|known| known.path == wanted.path);
        let own = picked.signals.iter().filter_map(place).map(|place| &self.variables[place]);
        own.chain(&self.variables[self.signals.len()..]).collect()
    }

    pub fn write(&self, range: &StepRange, out: &mut dyn Write) -> Result<()> {
        self.declare(out)?;
        let line_and_function = &self.variables[self.signals.len()..];
        let mut body = Body {
            variables: &self.variables,
            line_and_function,
            out,
            line: Vec::new(),
            time: None,
            from: range.from,
            site: None,
        };
        Tracker::run(self.signals.iter().cloned(), range, &mut body)?;
        body.advance_to(range.to);
        Ok(body.out.write_all(&body.line)?)
    }

    fn declare(&self, out: &mut dyn Write) -> std::io::Result<()> {
        writeln!(out, "$version wavestep {} $end", env!("CARGO_PKG_VERSION"))?;
        let omissions = self.omissions.as_deref().map(|text| format!("; {}", ascii(text).replace('$', "_")));
        writeln!(
            out,
            "$comment one unit of time is one step{} $end\n$timescale 1ns $end",
            omissions.unwrap_or_default()
        )?;
        // Each scope is opened once, and its variables keep their order.
        let mut variables: Vec<&VcdVariable> = self.variables.iter().collect();
        variables.sort_by_key(|variable| &variable.name.scopes);
        let mut open: &[String] = &[];
        for variable in variables {
            let VcdName { scopes, own } = &variable.name;
            let shared = open.iter().zip(scopes).take_while(|(a, b)| a == b).count();
            out.write_all("$upscope $end\n".repeat(open.len() - shared).as_bytes())?;
            scopes[shared..].iter().try_for_each(|scope| writeln!(out, "$scope module {scope} $end"))?;
            open = scopes;
            let keyword = match variable.kind {
                VcdKind::Bit | VcdKind::Ascii(_) => "wire",
                VcdKind::Integer(_) => "integer",
                VcdKind::Real => "real",
                VcdKind::String => "string",
            };
            let bits = variable.kind.bits();
            let range = if variable.has_range() { format!(" [{}:0]", bits - 1) } else { String::new() };
            writeln!(out, "$var {keyword} {bits} {} {own}{range} $end", variable.code)?;
        }
        writeln!(out, "{}$enddefinitions $end", "$upscope $end\n".repeat(open.len()))
    }
}

/// A short identifier. It leaves out `#` and `$`, which start a time and a keyword.
fn code(number: usize) -> String {
    const FIRST: u8 = b'%';
    const COUNT: usize = (b'~' - FIRST + 1) as usize;
    let digits = std::iter::successors(Some(number), |rest| (rest / COUNT).checked_sub(1));
    digits.map(|rest| char::from(FIRST + (rest % COUNT) as u8)).collect()
}

fn ascii(text: &str) -> String {
    let mut out = String::new();
    for unit in text.replace('…', "...").encode_utf16() {
        if (0x20..0x7f).contains(&unit) {
            out.push(unit as u8 as char)
        } else {
            push_code(&mut out, unit.into())
        }
    }
    out
}

struct Body<'a> {
    variables: &'a [VcdVariable],
    line_and_function: &'a [VcdVariable],
    out: &'a mut dyn Write,
    /// What is not yet handed to `out`.
    line: Vec<u8>,
    time: Option<Step>,
    from: Step,
    site: Option<SiteId>,
}

impl Body<'_> {
    fn advance_to(&mut self, step: Step) {
        if self.time.replace(step) != Some(step) {
            let _ = writeln!(self.line, "#{step}");
        }
    }

    fn put(&mut self, step: Step, variable: &VcdVariable, level: &Level, replay: &Replay) -> Result<()> {
        // A viewer marks a string that has never been written as undefined, which is its only `x`.
        if variable.kind == VcdKind::String && *level == Level::Unassigned && step == self.from {
            return Ok(());
        }
        self.advance_to(step);
        value(&mut self.line, variable.kind, level, replay)?;
        self.line.extend(variable.code.bytes().chain([b'\n']));
        if self.line.len() > 1 << 16 {
            self.out.write_all(&self.line)?;
            self.line.clear();
        }
        Ok(())
    }
}

impl Observer for Body<'_> {
    fn wants_every_step(&self) -> bool {
        !self.line_and_function.is_empty()
    }

    fn change(&mut self, step: Step, signal: usize, level: &Level, replay: &mut Replay) -> Result<()> {
        self.put(step, &self.variables[signal], level, replay)
    }

    fn step(&mut self, step: Step, replay: &mut Replay) -> Result<Vec<Signal>> {
        self.advance_to(self.time.unwrap_or(step));
        let [line, function] = self.line_and_function else { return Ok(Vec::new()) };
        let catalog = replay.catalog();
        let site = replay.current_thread().frames.last().and_then(|frame| frame.site);
        let before = std::mem::replace(&mut self.site, site)
            .zip(site)
            .map(|(before, now)| (catalog[before], catalog[now]));
        match before.filter(|(before, now)| before.function == now.function && !replay.is_at_last_tick()) {
            Some((before, now)) if before.line == now.line => {}
            Some((_, now)) => self.put(step, line, &Level::Plain(Value::Int(now.line as i32)), replay)?,
            None => {
                let point = ExecutionPoint::at(replay, ThreadDepth::innermost(replay));
                let level = |value: Option<Value>| value.map_or(Level::NotRunning, Level::Plain);
                self.put(step, line, &level(point.line.map(|line| Value::Int(line as i32))), replay)?;
                self.put(
                    step,
                    function,
                    &level(point.function.map(|name| Value::Symbol(name.into()))),
                    replay,
                )?;
            }
        }
        Ok(Vec::new())
    }
}

fn value(out: &mut Vec<u8>, kind: VcdKind, level: &Level, replay: &Replay) -> std::io::Result<()> {
    let missing = if *level == Level::NotRunning { 'z' } else { 'x' };
    match (kind, level) {
        (VcdKind::Bit, &Level::Plain(Value::Bool(truth))) => out.push(b'0' + u8::from(truth)),
        (VcdKind::Bit, _) => out.push(missing as u8),
        (VcdKind::Integer(bits), Level::Plain(value)) => {
            let number = match *value {
                Value::Int(number) => number.into(),
                Value::Long(number) => number,
                _ => crate::number_of(level).unwrap_or_default() as i64,
            };
            // A reader extends with zeros, so a negative number is written at full width.
            let number = number as u64 & u64::MAX >> (64 - bits);
            out.push(b'b');
            out.extend(
                (0..(64 - number.leading_zeros()).max(1)).rev().map(|bit| b'0' + (number >> bit & 1) as u8),
            );
            out.push(b' ');
        }
        // The kind came from another pass, which a crafted file can keep from seeing a value that is text.
        (
            VcdKind::Real,
            Level::Plain(value @ (Value::Int(_) | Value::Long(_) | Value::Float(_) | Value::Double(_))),
        ) => {
            write!(
                out,
                "r{} ",
                format_plain(value, &Dialect::default()).replace("Infinity", "inf").replace("NaN", "nan")
            )?;
        }
        // A real has no `x` or `z`.
        (VcdKind::Real, _) => out.extend(b"rnan "),
        (VcdKind::String, _) => {
            out.push(b's');
            // The empty string is drawn as `z`.
            let text =
                level.text(replay).unwrap_or_else(|| if missing == 'z' { String::new() } else { "x".into() });
            for (index, byte) in text.bytes().enumerate() {
                match byte {
                    // A leading `?` would start a colour.
                    b'?' if index == 0 => out.extend(b"\\040?"),
                    b'!'..=b'~' if byte != b'\\' => out.push(byte),
                    _ => write!(out, "\\{byte:03o}")?,
                }
            }
            out.push(b' ');
        }
        (VcdKind::Ascii(bytes), Level::Plain(_) | Level::Object(..)) => {
            let mut text = ascii(&level.text(replay).unwrap_or_default());
            if text.len() > bytes {
                text.replace_range(bytes - 3.., "...");
            }
            out.push(b'b');
            format!("{text:bytes$}").bytes().try_for_each(|byte| write!(out, "{byte:08b}"))?;
            out.push(b' ');
        }
        (VcdKind::Integer(_) | VcdKind::Ascii(_), _) => write!(out, "b{missing} ")?,
    }
    Ok(())
}

//! Turns the JSON Lines form of the probe's calls, which `docs/import.md` defines, into a recording.
//! Invariant: a line is checked before any of it is recorded, so what came before a fault is a true run.

mod line;
mod objects;

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rustc_hash::FxHashMap;
use wavestep_engine::{Interrupt, Recordings};
use wavestep_model::{Ending, Source, SourceId, Stream};
use wavestep_trace::Header;

use self::line::Line;
use self::objects::Objects;
use crate::arithmetic::dialect;
use crate::writer::{EventWriter, LevelId, VariableKey};

const FORMAT: u32 = 1;
const LONGEST_LINE: u64 = 128 << 20;

/// Why a stream was refused.
#[derive(Debug)]
pub struct BadStream {
    /// The line of the stream, counting from 1.
    pub line: u64,
    /// What is wrong with it.
    pub cause: String,
}

/// Records a stream, and closes the recording however that goes. Returns the ending that it was given.
pub fn import(
    input: impl Read,
    recordings: &dyn Recordings,
    interrupt: &Interrupt,
) -> Result<Ending, BadStream> {
    let mut input = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input));
    let mut importer = None::<Importer>;
    let mut number = 0;
    let mut bytes = Vec::new();
    let ending = loop {
        bytes.clear();
        let read = (&mut input).take(LONGEST_LINE + 1).read_until(b'\n', &mut bytes);
        if interrupt.is_raised() {
            break Ok(Ending::Stopped { reason: "it was interrupted".into() });
        }
        if matches!(read, Ok(0)) {
            break importer.as_ref().map_or(Err("the stream has no events".into()), Importer::ending);
        }
        number += 1;
        let line =
            read.map_err(|cause| format!("it cannot be read: {cause}")).and_then(|_| Line::parse(&bytes));
        let applied = match (line, &mut importer) {
            (Ok(Some(line)), Some(importer)) => importer.apply(&line, number),
            (Ok(Some(line)), None) => Importer::start(&line, recordings).map(|new| importer = Some(new)),
            (other, _) => other.map(drop),
        };
        match (applied, importer.as_ref().and_then(|importer| importer.writer.recorder.full())) {
            (Err(cause), _) => break Err(cause),
            (_, Some(full)) => break Ok(Ending::Stopped { reason: full.to_string() }),
            _ => {}
        }
    };
    let bad = |cause| BadStream { line: number.max(1), cause };
    let Some(Importer { mut writer, .. }) = importer else { return ending.map_err(bad) };
    let stopped =
        |cause| Ending::Stopped { reason: format!("line {number} of its stream was refused: {cause}") };
    let closed = writer.recorder.close(ending.clone().unwrap_or_else(stopped));
    ending.and(closed.map_err(|full| full.to_string())).map_err(bad)
}

struct Importer {
    writer: EventWriter,
    files: FxHashMap<String, SourceId>,
    open: Vec<Open>,
    objects: Objects,
    /// The line that ended the run, and how.
    ended: Option<(u64, Ending)>,
}

/// A call or a scope, and the line of the stream that opened it.
struct Open {
    level_id: LevelId,
    is_call: bool,
    line: u64,
}

impl std::fmt::Display for Open {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} that line {} opened", if self.is_call { "call" } else { "scope" }, self.line)
    }
}

fn source(line: &Line) -> Result<Source, String> {
    let mut source = Source::embedded(line.file()?, line.text().unwrap_or_default());
    if line.text.is_none() {
        source.text = None;
    }
    Ok(source)
}

impl Importer {
    fn start(line: &Line, recordings: &dyn Recordings) -> Result<Self, String> {
        if line.event != "start" {
            return Err(format!("the first event must be `start`, but this is `{}`", line.event));
        }
        if let Some(format) = line.format.filter(|&format| format > FORMAT) {
            return Err(format!(
                "it is in format {format}, and this wavestep reads {FORMAT}; upgrade wavestep"
            ));
        }
        let source = source(line)?;
        let statements = line.statements.as_deref().unwrap_or_default();
        let dialect = dialect(line.language()?, line.arithmetic()?, statements);
        let header = Header { program: source.name.clone(), dialect, ..Header::default() };
        let recorder = recordings.open(&header).map_err(|error| error.to_string())?;
        let files = [(header.program, SourceId(0))].into_iter().collect();
        let writer = EventWriter::new(recorder, source, statements);
        Ok(Self { writer, files, open: Vec::new(), objects: Objects::default(), ended: None })
    }

    fn ending(&self) -> Result<Ending, String> {
        match (&self.ended, self.open.last()) {
            (Some((_, ending)), _) => Ok(ending.clone()),
            (None, Some(open)) => Err(format!("the stream ends inside {open}")),
            (None, None) if self.writer.thrown.is_some() => {
                Err("the stream ends after a `throw`, with no `catch` or `fail`".into())
            }
            (None, None) => Ok(Ending::Exited { code: 0, message: None }),
        }
    }

    fn apply(&mut self, line: &Line, number: u64) -> Result<(), String> {
        let Self { writer, objects, .. } = self;
        match (&*line.event, &self.ended) {
            // An interpreter's guards run as it leaves. The recording keeps the state in which it ended.
            ("return" | "close" | "free", Some(_)) => {}
            (_, Some((end, _))) => return Err(format!("the run already ended, on line {end}")),
            ("statement", _) => writer.statement(line.line()?, line.column.unwrap_or(0)),
            ("define", _) => self.define(line)?,
            ("set", _) => writer.set(line.name()?, &objects.value(line.value()?)?),
            ("assign", _) => {
                writer.assign(VariableKey::numbered(line.variable()?), &objects.value(line.value()?)?)
            }
            ("call", _) => self.call(line, number)?,
            ("open", _) => {
                self.open.push(Open { level_id: writer.open_scope(), is_call: false, line: number })
            }
            ("return" | "close", _) => self.close(line)?,
            ("list" | "map" | "object", _) => objects.make(line, writer)?,
            ("put" | "insert" | "remove" | "clear", _) => objects.edit(line, writer)?,
            ("free", _) => objects.free(line, writer)?,
            ("print", _) => writer.recorder.output(Stream::Stdout, line.text()?),
            ("throw", _) => writer.throw(&objects.value(line.value()?)?),
            ("catch", _) if writer.thrown.is_none() => return Err("`catch` follows no `throw`".into()),
            ("catch", _) => writer.catch(),
            ("fail", _) => {
                writer.fail(line.message()?);
                self.ended =
                    Some((number, Ending::Exited { code: 1, message: Some(line.message()?.into()) }));
            }
            ("exit", _) => {
                self.ended = Some((number, Ending::Exited { code: line.status.unwrap_or(0), message: None }))
            }
            ("file", _) if self.files.contains_key(line.file()?) => {}
            ("file", _) => {
                _ = self.files.insert(line.file()?.into(), writer.recorder.declare_source(source(line)?))
            }
            _ => return Err("a stream holds one run, but this is a second `start`".into()),
        }
        self.writer.overflow.take().map_or(Ok(()), Err)
    }

    fn define(&mut self, line: &Line) -> Result<(), String> {
        let name = line.name()?;
        let value = self.objects.value(line.value()?)?;
        match line.variable {
            Some(number) => self.writer.capture(name, VariableKey::numbered(number), &value),
            None => _ = self.writer.define(name, &value),
        }
        Ok(())
    }

    fn call(&mut self, line: &Line, number: u64) -> Result<(), String> {
        let source = match line.file.as_deref() {
            Some(name) => *self.files.get(name).ok_or_else(|| format!("no `file` event has named {name}"))?,
            None => SourceId(0),
        };
        let level_id = self.writer.call(line.name()?, source, line.line()?);
        self.open.push(Open { level_id, is_call: true, line: number });
        Ok(())
    }

    fn close(&mut self, line: &Line) -> Result<(), String> {
        let event = &line.event;
        let ends_call = line.event != "close";
        let what = if ends_call { "call" } else { "scope" };
        let open = self.open.pop().ok_or_else(|| format!("`{event}` has no {what} to end"))?;
        if open.is_call != ends_call {
            return Err(format!("`{event}` ends a {what}, but {open} has not ended"));
        }
        let result = line.value.map(|value| self.objects.value(value)).transpose()?;
        self.writer.close(open.level_id, result.as_ref());
        Ok(())
    }
}

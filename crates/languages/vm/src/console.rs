//! A program's standard input and output.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, ErrorKind, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use wavestep_engine::{Echo, Input, Interrupt, Launch, LaunchError, SLICE, Typed, TypedInput};

use crate::Fault;
use crate::heap::LONGEST_TEXT;

pub struct Console {
    output: BufWriter<Box<dyn Write>>,
    /// A person is reading, so nothing should wait in the buffer.
    interactive: bool,
    flushed: Instant,
    input: Lines,
}

enum Lines {
    Stream { reader: BufReader<Box<dyn Read>>, at_start: bool },
    Typed { queue: TypedInput, next: Option<Typed> },
}

impl Console {
    pub fn open(launch: &Launch) -> Result<Self, LaunchError> {
        let (output, interactive): (Box<dyn Write>, _) = match launch.echo {
            Echo::Through => (Box::new(io::stdout()), io::stdout().is_terminal()),
            Echo::ToStderr => (Box::new(io::stderr()), io::stderr().is_terminal()),
            Echo::Off => (Box::new(io::sink()), false),
        };
        let stream = |reader: Box<dyn Read>| Lines::Stream { reader: BufReader::new(reader), at_start: true };
        let input = match &launch.input {
            Input::Empty => stream(Box::new(io::empty())),
            Input::Inherit => stream(Box::new(StandardInput::new(launch.interrupt.clone()))),
            Input::File(path) => stream(Box::new(File::open(path).map_err(|cause| {
                LaunchError::Unusable(format!("cannot read {}: {cause}", path.display()))
            })?)),
            Input::Typed(typed) => Lines::Typed { queue: typed.clone(), next: None },
        };
        Ok(Self { output: BufWriter::new(output), interactive, flushed: Instant::now(), input })
    }

    /// Sends the output here instead.
    pub fn redirect(&mut self, output: Box<dyn Write>) {
        self.output = BufWriter::new(output);
    }

    pub fn write(&mut self, text: &str) -> Result<(), Fault> {
        self.output.write_all(text.as_bytes()).map_err(unwritable)?;
        if self.interactive { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Fault> {
        self.flushed = Instant::now();
        self.output.flush().map_err(unwritable)
    }

    /// Passes on output that has waited too long. It is for the machine's pauses, which are frequent.
    pub fn breathe(&mut self) -> Result<(), Fault> {
        if self.output.buffer().is_empty() || self.flushed.elapsed() < SLICE { Ok(()) } else { self.flush() }
    }

    /// Whether a read would have to wait for the user of a debugger.
    pub fn lacks_input(&mut self) -> bool {
        let Lines::Typed { queue, next } = &mut self.input else { return false };
        *next = next.take().or_else(|| queue.take());
        next.is_none()
    }

    pub fn read_line(&mut self) -> Result<Option<String>, Fault> {
        self.flush()?;
        let (reader, at_start) = match &mut self.input {
            Lines::Stream { reader, at_start } => (reader, std::mem::take(at_start)),
            Lines::Typed { queue, next } => {
                return match next.take().or_else(|| queue.take()).ok_or(Fault::NeedsInput)? {
                    Typed::Line(line) => Ok(Some(line)),
                    Typed::End => Ok(None),
                };
            }
        };
        let mut bytes = Vec::new();
        let read = reader.take(LONGEST_TEXT as u64 + 1).read_until(b'\n', &mut bytes);
        Fault::unless_text_fits(read.map_err(|cause| match cause.kind() {
            ErrorKind::TimedOut => Fault::NeedsInput,
            _ => Fault::new(format!("cannot read input: {cause}")),
        })?)?;
        let text = String::from_utf8(bytes).map_err(|_| Fault::new("the input is not UTF-8 text"))?;
        let text = text.strip_prefix('\u{feff}').filter(|_| at_start).unwrap_or(&text);
        Ok(text.lines().next().map(String::from))
    }
}

/// This process's input. Another thread does the waiting, so that Ctrl-C is answered meanwhile:
/// the read then times out.
struct StandardInput {
    interrupt: Interrupt,
    /// None until the program first reads.
    pieces: Option<Receiver<io::Result<Vec<u8>>>>,
    piece: Cursor<Vec<u8>>,
}

impl StandardInput {
    fn new(interrupt: Interrupt) -> Self {
        Self { interrupt, pieces: None, piece: Cursor::default() }
    }

    fn start_reading() -> Receiver<io::Result<Vec<u8>>> {
        let (sender, pieces) = mpsc::sync_channel(0);
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            loop {
                let piece = input.fill_buf().map(<[u8]>::to_vec);
                let size = piece.as_ref().map_or(0, Vec::len);
                input.consume(size);
                if sender.send(piece).is_err() || size == 0 {
                    break;
                }
            }
        });
        pieces
    }
}

impl Read for StandardInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty() {
            match self.pieces.get_or_insert_with(Self::start_reading).recv_timeout(SLICE) {
                Ok(piece) => self.piece = Cursor::new(piece?),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if self.interrupt.is_raised() => {
                    return Err(ErrorKind::TimedOut.into());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.piece.read(buffer)
    }
}

fn unwritable(cause: io::Error) -> Fault {
    match cause.kind() {
        ErrorKind::BrokenPipe => Fault::OutputClosed,
        _ => Fault::new(format!("cannot write output: {cause}")),
    }
}

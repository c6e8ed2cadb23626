//! The standard input and output of a program that runs in this process.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, ErrorKind, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use encoding_rs::UTF_8;
use wavestep_engine::{Echo, Input, InputLine, Interrupt, Launch, LaunchError, SLICE, TypedInput};

/// In bytes.
pub const LONGEST_INPUT_LINE: usize = 128 << 20;

#[derive(Debug, thiserror::Error)]
pub enum StreamError {
    /// The read can be tried again.
    #[error("there is no line to read yet")]
    NeedsInput,
    /// The program should end quietly.
    #[error("nobody reads the program's output any more")]
    OutputClosed,
    #[error("cannot write output: {0}")]
    Unwritable(io::Error),
    #[error("cannot read input: {0}")]
    Unreadable(io::Error),
    #[error("the input is not UTF-8 text")]
    NotText,
    #[error("this text would be longer than {} MiB, the limit", LONGEST_INPUT_LINE >> 20)]
    LineTooLong,
}

pub struct StandardStreams {
    output: BufWriter<Box<dyn Write>>,
    /// A person is reading, so nothing should wait in the buffer.
    interactive: bool,
    flushed: Instant,
    input: Lines,
}

enum Lines {
    Stream { reader: BufReader<Box<dyn Read>>, at_start: bool },
    Typed { queue: TypedInput, next: Option<InputLine> },
}

impl StandardStreams {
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

    pub fn write(&mut self, text: &str) -> Result<(), StreamError> {
        self.output.write_all(text.as_bytes()).map_err(unwritable)?;
        if self.interactive { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), StreamError> {
        self.flushed = Instant::now();
        self.output.flush().map_err(unwritable)
    }

    /// Passes on output that has waited too long. It is cheap enough to call often.
    pub fn flush_if_due(&mut self) -> Result<(), StreamError> {
        if self.output.buffer().is_empty() || self.flushed.elapsed() < SLICE { Ok(()) } else { self.flush() }
    }

    /// Whether a read would have to wait for the user of a debugger.
    pub fn lacks_input(&mut self) -> bool {
        let Lines::Typed { queue, next } = &mut self.input else { return false };
        *next = next.take().or_else(|| queue.take());
        next.is_none()
    }

    pub fn read_line(&mut self) -> Result<Option<String>, StreamError> {
        self.flush()?;
        let (reader, at_start) = match &mut self.input {
            Lines::Stream { reader, at_start } => (reader, std::mem::take(at_start)),
            Lines::Typed { queue, next } => {
                return match next.take().or_else(|| queue.take()).ok_or(StreamError::NeedsInput)? {
                    InputLine::Line(line) => Ok(Some(line)),
                    InputLine::End => Ok(None),
                };
            }
        };
        let mut bytes = Vec::new();
        match reader.take(LONGEST_INPUT_LINE as u64 + 1).read_until(b'\n', &mut bytes) {
            Err(cause) if cause.kind() == ErrorKind::TimedOut => return Err(StreamError::NeedsInput),
            Err(cause) => return Err(StreamError::Unreadable(cause)),
            Ok(length) if length > LONGEST_INPUT_LINE => return Err(StreamError::LineTooLong),
            Ok(_) => {}
        }
        let (text, is_malformed) = if at_start {
            UTF_8.decode_with_bom_removal(&bytes)
        } else {
            UTF_8.decode_without_bom_handling(&bytes)
        };
        if is_malformed {
            return Err(StreamError::NotText);
        }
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

fn unwritable(cause: io::Error) -> StreamError {
    match cause.kind() {
        ErrorKind::BrokenPipe => StreamError::OutputClosed,
        _ => StreamError::Unwritable(cause),
    }
}

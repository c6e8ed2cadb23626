//! Runs the binary in a folder of its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_wavestep");

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(name, content);
        folder
    }

    /// A folder with a copy of a file from `examples`.
    pub fn with_example(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap();
        Self::with(name, std::fs::read(wavestep_testkit::root().join("examples").join(path)).unwrap())
    }

    /// A folder with a copy of a program from `tests/programs/effects`.
    pub fn with_effects(name: &str) -> Self {
        Self::with(name, checked_in(&format!("tests/programs/effects/{name}")))
    }

    /// Compiles one of its Java files where it is, for JDK 8.
    pub fn javac(&self, file: &str) {
        let ran = Ran::of(&mut self.program("javac", &["-g", "-encoding", "UTF-8", "--release", "8", file]));
        assert_eq!(ran.status, 0, "{ran:?}");
    }

    /// The names of its files, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Copies in a file or a folder of the checkout. With `/.` at its end, only a folder's content is copied.
    pub fn copy_in(&self, path: &str) {
        let source = wavestep_testkit::root().join(path);
        let base = if path.ends_with("/.") { &source } else { source.parent().unwrap() };
        for entry in walkdir::WalkDir::new(&source) {
            let entry = entry.unwrap();
            let copy = self.0.path().join(entry.path().strip_prefix(base).unwrap());
            if entry.file_type().is_dir() {
                std::fs::create_dir_all(copy).unwrap();
            } else {
                std::fs::copy(entry.path(), copy).unwrap();
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, to be run in this folder.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.0)
            .stdin(Stdio::null())
            .env_remove("COLUMNS")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{arguments:?}\n{}\n{}", ran.out, ran.err);
        ran
    }

    /// Runs debugger commands in a batch. `arguments` name the run.
    pub fn debug(&self, arguments: &[&str], commands: &[&str]) -> Ran {
        let commands: Vec<&str> = commands.iter().flat_map(|command| ["-x", command]).collect();
        self.run(&[&["debug", "--batch"], &commands[..], arguments].concat())
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| {
            let text = String::from_utf8(bytes).unwrap();
            // Java and Python end their lines in the system's way.
            if cfg!(windows) { text.replace("\r\n", "\n") } else { text }
        };
        let ran = Self {
            status: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        };
        assert!(!ran.err.contains("panicked"), "{command:?}\n{}", ran.err);
        ran
    }

    pub fn json(&self) -> Vec<Value> {
        json_lines(&self.out)
    }
}

/// A process that is killed if its test fails first.
pub struct Started(pub Child);

impl Started {
    pub fn of(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill").args(["-s", name, &self.0.id().to_string()]).status().unwrap().success()
        );
    }

    pub fn status(&mut self) -> Option<i32> {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A terminal debugger that stays open between commands.
pub struct Prompt {
    pub process: Started,
    events: std::io::Lines<BufReader<std::process::ChildStdout>>,
}

impl Prompt {
    /// Waits for the first stop. Its messages go to `debugger.log`.
    pub fn open(folder: &Folder, arguments: &[&str]) -> Self {
        let mut command = folder.command(&[&["debug", "--json"], arguments].concat());
        command.stderr(std::fs::File::create(folder.path("debugger.log")).unwrap());
        let mut process = Started::of(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let events = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let mut prompt = Self { process, events };
        prompt.next("stopped");
        prompt
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The next event of this kind.
    pub fn next(&mut self, kind: &str) -> Value {
        loop {
            let event: Value = serde_json::from_str(&self.events.next().unwrap().unwrap()).unwrap();
            assert_ne!(event["event"], "error", "{event}");
            if event["event"] == kind {
                return event;
            }
        }
    }

    pub fn go(&mut self, motion: &str) -> Value {
        self.send(motion);
        self.next("stopped")
    }
}

/// Gives a program that is not held time to show it. A test that passes does not depend on how long this is.
pub fn linger() {
    std::thread::sleep(std::time::Duration::from_millis(400));
}

/// Sends both of a command's streams to a file of the folder.
pub fn logged<'a>(command: &'a mut Command, folder: &Folder, name: &str) -> &'a mut Command {
    let log = std::fs::File::create(folder.path(name)).unwrap();
    command.stderr(log.try_clone().unwrap()).stdout(log)
}

/// Runs an `observe` command until it has served its page. If it serves none, the error is how it ended.
pub fn observe_once(command: &mut Command) -> Result<(), Ran> {
    let mut server = Started::of(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let mut url = String::new();
    let mut page = String::new();
    let mut err = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
    let Some((host, path)) = url.trim().strip_prefix("http://").and_then(|rest| rest.split_once('/')) else {
        server.0.stderr.as_mut().unwrap().read_to_string(&mut err).unwrap();
        return Err(Ran { status: server.status().unwrap_or(-1), out: url, err });
    };
    let mut stream = std::net::TcpStream::connect(host).unwrap();
    write!(stream, "GET /{path} HTTP/1.0\r\nHost: {host}\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.contains(" 200 ") && page.contains("<html"), "{page}");
    // Windows has no signal to send, so there the server is killed as it is dropped.
    #[cfg(unix)]
    {
        server.signal("INT");
        assert_eq!(server.status(), Some(0));
    }
    Ok(())
}

/// A file of the checkout.
pub fn checked_in(path: &str) -> String {
    std::fs::read_to_string(wavestep_testkit::root().join(path)).unwrap()
}

/// A page's blocks of code in one language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = checked_in(page);
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from).collect()
}

/// Whether the text has the part, however each is spaced.
pub fn has_words(text: &str, part: &str) -> bool {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    words(text).contains(&words(part))
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
        .collect()
}

/// Polls until something is so. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(90);
    while !is_so() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(30));
    }
}

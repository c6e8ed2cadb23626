//! The process that wavestep started, and its standard streams.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use wavestep_engine::{Echo, Input, InputLine, Launch, LaunchError, Purpose};
use wavestep_model::text::harmless_lines;
use wavestep_model::{Interrupt, Stream};

use crate::ending::Family;

/// After the process ends, a daemon that it started may keep its pipes open for ever.
const WAIT_FOR_PIPES: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(1);
/// How many pieces of output may wait to be read before the program is made to wait.
const PIECES_IN_FLIGHT: usize = 64;

/// Dropping it ends the process and whatever that has started.
pub struct Process {
    child: Child,
    captured: Receiver<(Stream, Vec<u8>)>,
    pumps: Vec<JoinHandle<()>>,
    ended: Option<Instant>,
    is_shielded: bool,
    /// Set by whoever has told the program to shut down, in some way other than a signal.
    pub is_ending: bool,
}

impl Process {
    /// `noise` is the texts to leave out of its standard error.
    pub fn spawn(mut command: Command, launch: &Launch, noise: Vec<String>) -> Result<Self, LaunchError> {
        let unusable = |what: String, cause| LaunchError::Unusable(format!("cannot {what}: {cause}"));
        command.stdin(match &launch.input {
            Input::Empty => Stdio::null(),
            Input::Inherit => Stdio::inherit(),
            Input::Typed(_) => Stdio::piped(),
            Input::File(path) => std::fs::File::open(path)
                .map_err(|cause| unusable(format!("read {}", path.display()), cause))?
                .into(),
        });
        command.stdout(match launch.echo {
            Echo::Through => Stdio::inherit(),
            Echo::ToStderr => io::stderr().into(),
            Echo::Off => Stdio::piped(),
        });
        let capturing = launch.echo == Echo::Off;
        command.stderr(if capturing || !noise.is_empty() { Stdio::piped() } else { Stdio::inherit() });
        let is_shielded = launch.purpose != Purpose::Record && !matches!(launch.input, Input::Inherit);
        if is_shielded {
            shield_from_ctrl_c(&mut command);
        }
        let mut child = command
            .spawn()
            .map_err(|cause| unusable(format!("run {}", command.get_program().display()), cause))?;
        let (sender, captured) = sync_channel(PIECES_IN_FLIGHT);
        let sender = capturing.then_some(sender);
        let output = child.stdout.take().map(|pipe| pump(pipe, Stream::Stdout, sender.clone(), Vec::new()));
        let errors = child.stderr.take().map(|pipe| pump(pipe, Stream::Stderr, sender, noise));
        Ok(Self {
            child,
            captured,
            pumps: output.into_iter().chain(errors).collect(),
            ended: None,
            is_shielded,
            is_ending: false,
        })
    }

    pub fn orphan_guard(&self) -> crate::OrphanGuard {
        crate::OrphanGuard::to(&self.child)
    }

    /// The next piece of what it wrote, if that is not being echoed. No piece ends inside a character.
    pub fn output(&self) -> Option<(Stream, Vec<u8>)> {
        self.captured.try_recv().ok()
    }

    pub fn give(&mut self, typed: InputLine) {
        match (typed, &mut self.child.stdin) {
            // A program that has closed its input does not want the line.
            (InputLine::Line(line), Some(input)) => drop(input.write_all((line + "\n").as_bytes())),
            _ => self.child.stdin = None,
        }
    }

    /// Whether it, or a process that it started, is blocked on reading its input. Only Linux tells.
    pub fn awaits_input(&self) -> bool {
        self.child.stdin.is_some()
            && is_reading_input(&self.child.id().to_string(), &input_of(self.child.id()))
    }

    /// Its exit status, once it has ended and its pipes have been read.
    pub fn status(&mut self) -> io::Result<Option<i32>> {
        let Some(status) = self.child.try_wait()? else { return Ok(None) };
        let waited = self.ended.get_or_insert_with(Instant::now).elapsed();
        Ok((self.pumps.iter().all(JoinHandle::is_finished) || waited > WAIT_FOR_PIPES)
            .then(|| exit_code(status)))
    }

    /// Its exit status, which is none if the interrupt came first, and all that it wrote that was not echoed.
    pub fn wait_for_output(&mut self, interrupt: &Interrupt) -> io::Result<(Option<i32>, Vec<u8>)> {
        let mut output = Vec::new();
        loop {
            let status = self.status()?;
            output.extend(self.captured.try_iter().flat_map(|(_, bytes)| bytes));
            if status.is_some() || interrupt.is_raised() {
                return Ok((status, output));
            }
            std::thread::sleep(POLL);
        }
    }

    /// Lets it shut down, and kills it if it does not. `show` gets what it writes meanwhile, unless that is echoed.
    /// `meanwhile` is for a debugger that must let it go on from its stops.
    pub fn end(&mut self, mut show: impl FnMut(Stream, Vec<u8>), mut meanwhile: impl FnMut()) {
        // Once it has ended, its number may be another process's.
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        let mut pass_on = |captured: &Receiver<(Stream, Vec<u8>)>| {
            captured.try_iter().take(PIECES_IN_FLIGHT).for_each(|(stream, bytes)| show(stream, bytes));
        };
        if let Some(family) = Family::of(self.child.id()) {
            family.end(self.is_shielded, self.is_ending, || {
                pass_on(&self.captured);
                meanwhile();
            });
        }
        // A process whose parent ended earlier is known only by its group.
        kill_group(&mut self.child);
        while matches!(self.status(), Ok(None)) {
            pass_on(&self.captured);
            std::thread::sleep(POLL);
        }
        pass_on(&self.captured);
    }

    /// For a program that cannot shut down, since a debugger holds it.
    pub fn kill(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            if let Some(family) = Family::of(self.child.id()) {
                family.kill();
            }
            kill_group(&mut self.child);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(|_, _| {}, || {});
    }
}

/// Shows what a debugged program writes as it shuts down, when no session is left to show it.
pub fn show_last_output(text: &str) {
    // With standard error gone, there is nobody left to tell.
    let _ = io::stderr().write_all(harmless_lines(text).as_bytes());
}

/// Passes on what comes through a pipe: to `sender`, or else to our own standard error.
fn pump(
    mut pipe: impl Read + Send + 'static,
    stream: Stream,
    sender: Option<SyncSender<(Stream, Vec<u8>)>>,
    noise: Vec<String>,
) -> JoinHandle<()> {
    std::thread::spawn(move || {
        let mut buffer = [0; 8192];
        let mut held = Vec::new();
        loop {
            let count = pipe.read(&mut buffer).unwrap_or(0);
            held.extend(&buffer[..count]);
            let mut ready = if count > 0 && !noise.is_empty() {
                without(&mut held, &noise)
            } else {
                std::mem::take(&mut held)
            };
            if sender.is_some() && count > 0 && held.is_empty() {
                let unfinished = ready.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
                held = ready.split_off(ready.len() - unfinished);
            }
            let delivered = match &sender {
                Some(sender) => ready.is_empty() || sender.send((stream, ready)).is_ok(),
                None => io::stderr().write_all(&ready).is_ok(),
            };
            if count == 0 || !delivered {
                return;
            }
        }
    })
}

/// Takes the bytes out of `held` less each `noise`, leaving an end that may be the start of another.
fn without(held: &mut Vec<u8>, noise: &[String]) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut rest = &held[..];
    while let Some((&first, others)) = rest.split_first() {
        if let Some(after) = noise.iter().find_map(|text| rest.strip_prefix(text.as_bytes())) {
            rest = after;
        } else if noise.iter().any(|text| text.as_bytes().starts_with(rest)) {
            break;
        } else {
            kept.push(first);
            rest = others;
        }
    }
    *held = rest.to_vec();
    kept
}

fn input_of(process: impl std::fmt::Display) -> Option<std::path::PathBuf> {
    std::fs::read_link(format!("/proc/{process}/fd/0")).ok()
}

/// A thread's `syscall` file starts with the number and the first argument of the call that blocks it.
fn is_reading_input(process: &str, input: &Option<std::path::PathBuf>) -> bool {
    let reading = if cfg!(target_arch = "x86_64") { "0 0x0 " } else { "63 0x0 " };
    let mut threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.any(|thread| {
        let text = |name| std::fs::read_to_string(thread.path().join(name)).unwrap_or_default();
        (text("syscall").starts_with(reading) && input_of(process) == *input)
            || text("children").split_whitespace().any(|child| is_reading_input(child, input))
    })
}

/// All that a short command prints, if it succeeds. Otherwise the error has its last line.
pub fn answer(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let ran = command.stdin(Stdio::null()).output().map_err(|cause| format!("cannot run {name}: {cause}"))?;
    let text = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).trim().to_owned();
    match text.lines().last() {
        _ if ran.status.success() => Ok(text),
        Some(line) => Err(format!("{name} failed: {line}")),
        None => Err(format!("{name} failed with status {}", exit_code(ran.status))),
    }
}

/// In a debugger Ctrl-C pauses, so the terminal must not send it to the program.
pub fn shield_from_ctrl_c(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, 0x200); // CREATE_NEW_PROCESS_GROUP
}

/// Ends a process, and if it was shielded whatever it started.
pub fn kill_group(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    // Windows cannot kill a group, and to kill only the `cmd.exe` that runs a script would leave its program running.
    #[cfg(windows)]
    if let Some(family) = Family::of(child.id()) {
        family.kill();
    }
    let _ = child.kill();
    let _ = child.wait();
}

/// As a shell gives it: 128 more than the signal, for a process that one ended.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_a_read_splits_is_passed_on_whole() {
        let (sender, captured) = sync_channel(64);
        pump(b"a\xe4".chain(&b"\xb8"[..]).chain(&b"\x96b\xc3"[..]), Stream::Stdout, Some(sender), Vec::new());
        let text: String =
            captured.iter().map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned()).collect();
        assert_eq!(text, "a世b\u{fffd}");
    }

    #[test]
    #[cfg(unix)]
    fn a_debugger_ends_what_its_command_started() {
        let mut command = Command::new("sh");
        command.args(["-c", "(echo started; exec sleep 40); :"]);
        let launch =
            Launch { purpose: Purpose::Debug, echo: Echo::Off, input: Input::Empty, ..Launch::default() };
        let mut process = Process::spawn(command, &launch, Vec::new()).unwrap();
        process.captured.recv().unwrap();
        let pumps = std::mem::take(&mut process.pumps);
        let start = Instant::now();
        drop(process);
        // The pipes close when `sleep` ends.
        pumps.into_iter().for_each(|pump| pump.join().unwrap());
        assert!(start.elapsed() < Duration::from_secs(30));
    }

    #[test]
    fn noise_is_removed_wherever_a_read_splits_it() {
        let text = b"a PiPicked b\nPicked Pin";
        for cut in 0..text.len() {
            let mut held = text[..cut].to_vec();
            let mut kept = without(&mut held, &["Picked ".into()]);
            held.extend(&text[cut..]);
            kept.extend(without(&mut held, &["Picked ".into()]));
            assert_eq!((&kept[..], &held[..]), (&b"a Pib\nPin"[..], &[][..]));
        }
    }
}

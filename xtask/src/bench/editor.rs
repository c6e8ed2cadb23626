//! What an editor waits for: a step with its stack and variables, and a long array's first rows.
//! A short run is the peer of a long one, and a short array of a long one.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::long_runs::{LONG, SHORT};
use super::{Bench, heading, row};
use crate::shell;

const PLACES: u64 = 40;
const MOTIONS: [&str; 4] = ["stepBack", "next", "stepIn", "wavestep/stepBackIn"];

pub fn run(bench: &Bench) -> Result<()> {
    heading(&[
        "Steps",
        "Request, with stack and variables",
        "Median, ms",
        "Worst, ms",
        "Median ÷ short run's",
    ]);
    let runs = [&*bench.recorded(SHORT)?.file, &*bench.recorded(LONG)?.file];
    let times = [step_times(bench, runs[0])?, step_times(bench, runs[1])?];
    for (recording, of_run) in runs.iter().zip(&times) {
        let steps = format!("{:.0}M", bench.steps(recording)? as f64 / 1e6);
        for ((motion, sorted), peer) in MOTIONS.iter().zip(of_run).zip(&times[0]) {
            let median = |sorted: &[f64]| sorted[sorted.len() / 2];
            let figures = [median(sorted), sorted[sorted.len() - 1], median(sorted) / median(peer)];
            row(&[
                &[steps.clone(), format!("`{motion}`")][..],
                &figures.map(|figure| format!("{figure:.1}")),
            ]
            .concat());
        }
    }

    heading(&[
        "Elements",
        "The stop, with its variables, ms",
        "First 100 rows, ms",
        "Last 100 rows, ms",
        "Unpaged, ms",
    ]);
    for length in [1_000, 1_000_000] {
        let figures = array_times(bench, length)?.map(|figure| format!("{figure:.1}"));
        row(&[&[length.to_string()][..], &figures].concat());
    }
    Ok(())
}

/// Each motion's times, sorted, at places spread through the run and visited out of order.
fn step_times(bench: &Bench, recording: &Path) -> Result<[Vec<f64>; 4]> {
    let steps = bench.steps(recording)?;
    let mut editor = Editor::open(bench, recording)?;
    let mut times: [Vec<f64>; 4] = Default::default();
    for place in (0..PLACES).map(|turn| turn * 17 % PLACES + 1) {
        editor.go("wavestep/command", json!({"line": format!("goto {}", steps / PLACES * place - 9)}))?;
        for (times, motion) in times.iter_mut().zip(MOTIONS) {
            times.push(timed(|| editor.go(motion, json!({"threadId": 1})))?.1);
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    editor.close().map(|()| times)
}

fn array_times(bench: &Bench, length: u64) -> Result<[f64; 4]> {
    let program = bench.scratch("array.rules");
    let recording = bench.scratch("array.wst");
    std::fs::write(&program, format!("list xs = []\nwhile (len(xs) < {length}) {{ push(xs, len(xs)) }}\n"))?;
    shell::read(bench.wavestep(["record"]).arg(program).arg("-o").arg(&recording))?;
    let mut editor = Editor::open(bench, &recording)?;
    let (rows, stop) = timed(|| editor.go("continue", json!({"threadId": 1})))?;
    let mut open = |start: u64, count: u64| {
        let page =
            json!({"variablesReference": rows[0]["variablesReference"], "start": start, "count": count});
        timed(|| editor.request("variables", page))
    };
    let (_, first) = open(0, 100)?;
    let (page, last) = open(length - 100, 100)?;
    let (_, unpaged) = open(0, 0)?;
    ensure!(page["variables"][99]["value"] == format!("{}.0", length - 1), "the last page is wrong: {page}");
    editor.close().map(|()| [stop, first, last, unpaged])
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

/// A client of `wavestep dap`, through pipes.
struct Editor {
    server: Child,
    messages: BufReader<ChildStdout>,
}

impl Editor {
    fn open(bench: &Bench, recording: &Path) -> Result<Self> {
        let mut server = bench.wavestep(["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut editor = Self { messages: BufReader::new(server.stdout.take().context("no pipe")?), server };
        editor.request("initialize", json!({"adapterID": "wavestep"}))?;
        editor.request("configurationDone", json!({}))?;
        editor.go("launch", json!({"program": recording}))?;
        Ok(editor)
    }

    /// Moves, and asks what an editor asks at a stop, one request at a time. Returns every scope's rows.
    fn go(&mut self, command: &str, arguments: Value) -> Result<Vec<Value>> {
        self.request(command, arguments)?;
        self.next(|message| message["event"] == "stopped")?;
        self.request("threads", json!({}))?;
        let stack = self.request("stackTrace", json!({"threadId": 1, "levels": 20}))?;
        let scopes = self.request("scopes", json!({"frameId": stack["stackFrames"][0]["id"]}))?;
        let mut rows = Vec::new();
        for scope in scopes["scopes"].as_array().context("no scopes")? {
            let found =
                self.request("variables", json!({"variablesReference": scope["variablesReference"]}))?;
            rows.extend_from_slice(found["variables"].as_array().context("no variables")?);
        }
        Ok(rows)
    }

    fn request(&mut self, command: &str, arguments: Value) -> Result<Value> {
        let body =
            json!({"seq": 1, "type": "request", "command": command, "arguments": arguments}).to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().context("no pipe")?.write_all(frame.as_bytes())?;
        let mut response = self.next(|message| message["type"] == "response")?;
        ensure!(response["success"] == true, "`{command}` failed: {}", response["message"]);
        Ok(response["body"].take())
    }

    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let mut header = String::new();
            self.messages.read_line(&mut header)?;
            self.messages.read_line(&mut header)?;
            let length = header.trim().strip_prefix("Content-Length: ").context("the server ended")?;
            let mut body = vec![0; length.parse()?];
            self.messages.read_exact(&mut body)?;
            let message = serde_json::from_slice(&body)?;
            if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    fn close(mut self) -> Result<()> {
        self.request("disconnect", json!({}))?;
        Ok(self.server.wait().map(drop)?)
    }
}

//! The page: what its server refuses, the limits of its export, and its tests in Chromium.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use wavestep_testkit::{need, root};

use crate::support::{BINARY, Folder};

pub struct Served {
    child: Child,
    port: u16,
    token: String,
}

impl Served {
    pub fn start(folder: &Folder, run: &str) -> Self {
        let mut command = folder.command(&["observe", run, "--no-open"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let (port, token) = url.trim().strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Self { child, port: port.parse().unwrap(), token: token.trim_end_matches('/').into() }
    }

    /// The whole response. `TOKEN` and `PORT` stand for this server's.
    fn send(&self, line: &str, headers: &[&str], body: &str) -> String {
        let head = format!(
            "{line} HTTP/1.0\r\n{}",
            headers.iter().map(|header| format!("{header}\r\n")).collect::<String>()
        );
        let head = head.replace("TOKEN", &self.token).replace("PORT", &self.port.to_string());
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let mut response = String::new();
        write!(stream, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub fn ask(&self, question: Value) -> Value {
        let response = self.send("POST /TOKEN/api", &[HOST], &question.to_string());
        assert_eq!(status(&response), 200, "{response}");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

const HOST: &str = "Host: 127.0.0.1:PORT";

fn status(response: &str) -> u16 {
    response.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn the_server_refuses_a_wrong_token_host_or_origin() {
    let folder = Folder::with_example("sorts.rules");
    let served = Served::start(&folder, "sorts.rules");
    let other = Served::start(&folder, "sorts.rules");
    assert_eq!(served.token.len(), 32);
    let save = r#"{"ask":"cursor","command":"save stolen.wst","signals":[]}"#;
    let others = format!("POST /{}/api", other.token);
    let shortened = format!("POST /{}/api", &served.token[..31]);
    let refused: &[(&str, &[&str], &str)] = &[
        ("GET /", &[HOST], "token"),
        ("GET /main.js", &[HOST], "token"),
        ("POST /api", &[HOST], "token"),
        ("POST //api", &[HOST], "token"),
        ("POST /TOKEN0/api", &[HOST], "token"),
        (&others, &[HOST], "token"),
        (&shortened, &[HOST], "token"),
        ("POST /TOKEN/api", &[], "Host"),
        ("GET /TOKEN/", &["Host: elsewhere.example:PORT"], "Host"),
        ("POST /TOKEN/api", &["Host: localhost.example:PORT"], "Host"),
        ("POST /TOKEN/api", &["Host: 127.0.0.1:1"], "Host"),
        ("POST /TOKEN/api", &[HOST, "Origin: http://elsewhere.example"], "Origin"),
        ("POST /TOKEN/api", &[HOST, "Origin: http://127.0.0.1:1"], "Origin"),
        ("POST /TOKEN/api", &[HOST, "Origin: null"], "Origin"),
    ];
    for (line, headers, cause) in refused {
        let response = served.send(line, headers, save);
        assert!(status(&response) == 403 && response.contains(cause), "{line} {headers:?}: {response}");
    }
    assert!(!folder.path("stolen.wst").exists());
    let own = ["Host: localhost:PORT", "Origin: http://localhost:PORT"];
    assert_eq!(status(&served.send("POST /TOKEN/api", &own, save)), 200);
    assert!(folder.path("stolen.wst").exists());
}

#[test]
fn the_server_sends_a_policy_and_only_its_own_files() {
    let folder = Folder::with_example("sorts.rules");
    let served = Served::start(&folder, "sorts.rules");
    let page = served.send("GET /TOKEN/", &[HOST], "");
    for part in [
        "content-security-policy: default-src 'none'; script-src 'self';",
        "frame-ancestors 'none'",
        "no-referrer",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(status(&served.send("GET /TOKEN/../sorts.rules", &[HOST], "")), 404);
    assert_eq!(status(&served.send("POST /TOKEN/api", &[HOST], "{")), 400);
    assert_eq!(status(&served.send("POST /TOKEN/api", &[HOST], r#"{"ask":"source","id":999}"#)), 422);
    // All of 127.0.0.0/8 is this machine, and a server on every address would answer there too.
    #[cfg(target_os = "linux")]
    assert!(TcpStream::connect(("127.0.0.2", served.port)).is_err());
}

#[test]
fn a_port_in_use_is_named() {
    let folder = Folder::with_example("sorts.rules");
    let served = Served::start(&folder, "sorts.rules");
    let ran = folder.run(&["observe", "sorts.rules", "--no-open", "--port", &served.port.to_string()]);
    assert!(
        ran.status == 2 && ran.err.contains(&format!("cannot listen on port {}", served.port)),
        "{ran:?}"
    );
}

const COUNTING: &str = "number fixed = 7\nnumber i = 0\nwhile (i < 300000) {\n    i = i + 1\n}\n";

#[test]
fn a_long_run_is_sketched_and_then_drawn_in_no_more_than_its_columns() {
    let folder = Folder::with("count.rules", COUNTING);
    folder.ok(&["record", "count.rules"]);
    let served = Served::start(&folder, "count.wst");
    let picture = |effort| {
        let signals = ["i", "fixed"];
        served.ask(json!({"ask": "picture", "signals": signals, "from": 0, "to": 600_003, "columns": 50, "lanes": true, "effort": effort}))
    };
    let sketch = picture("quick");
    let exact = picture("exact");
    assert_eq!((&sketch["provisional"], &exact["provisional"]), (&json!(true), &json!(false)));
    assert!(sketch["rows"]["i"].as_array().unwrap().len() <= 50);
    assert_eq!(exact["rows"]["i"].as_array().unwrap().len(), 50);
    assert_eq!(exact["rows"]["i"][49][3][1], 300_000.0);
    assert_eq!(exact["rows"]["fixed"].as_array().unwrap().last().unwrap()[2], "7.0");
    let nearest = |signal, step, backward| {
        served.ask(json!({"ask": "nearest_change", "signal": signal, "step": step, "backward": backward}))
    };
    assert_eq!(
        [nearest("fixed", 600_000, true), nearest("fixed", 1, false), nearest("i", 4, false)],
        [json!(1), json!(null), json!(6)]
    );
}

#[test]
fn a_change_late_in_a_list_is_drawn_and_gone_to() {
    let program = "list xs = []\nwhile (len(xs) < 90) { push(xs, 1000) }\nnumber i = 0\n\
        while (i < 4000) { i = i + 1 }\nxs[89] = 1\ni = 0\n";
    let folder = Folder::with("late.rules", program);
    folder.ok(&["record", "late.rules"]);
    let served = Served::start(&folder, "late.wst");
    let last = served.ask(json!({"ask": "status"}))["last"].as_u64().unwrap();
    let next = served.ask(json!({"ask": "nearest_change", "signal": "xs", "step": 2000, "backward": false}));
    assert_eq!(next, last - 1);
    let picture = |from: u64, effort: &Value| {
        served.ask(json!({"ask": "picture", "signals": ["xs"], "from": from, "to": last, "columns": 8192, "lanes": false, "effort": effort}))
    };
    let near = picture(last - 100, &json!("quick"));
    let far = picture(2000, &json!("quick"));
    for finest in [near, picture(2000, &far["finer"])] {
        assert_eq!((&finest["rows"]["xs"][1][0], &finest["finer"]), (&next, &Value::Null));
    }
}

#[test]
fn an_export_states_its_limit_and_takes_a_range() {
    let folder = Folder::with("count.rules", COUNTING);
    let ran = folder.run(&["record", "count.rules", "-o", "count.wst", "-o", "run.html"]);
    assert!(
        ran.status == 2 && ran.err.contains("50,000 steps") && ran.err.contains("--from 0 --to 49999"),
        "{ran:?}"
    );
    assert!(!folder.path("run.html").exists());
    folder.ok(&["export", "count.wst", "-o", "run.html", "--from", "500000", "--to", "500100"]);
    assert!(folder.read("run.html").contains(r#""first":500000,"last":500100"#));
}

#[test]
fn the_page_works_in_chromium() {
    let node = need!(NODE);
    let chromium = need!(CHROMIUM);
    need!(NODE_MODULES);
    need!(JDK);
    let mut command = Command::new(node);
    command.args(["--test", "--test-concurrency=1", "served.test.js", "exported.test.js", "causes.test.js"]);
    command.args(["truthful.test.js", "structures.test.js"]);
    command
        .current_dir(root().join("crates/frontends/web/browser"))
        .env("WAVESTEP", BINARY)
        .env("CHROMIUM", chromium);
    let ran = crate::support::Ran::of(&mut command);
    assert_eq!(ran.status, 0, "{}\n{}", ran.out, ran.err);
}

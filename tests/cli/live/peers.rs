//! Peers that misbehave, played by stand-ins. The cases of a test run at once, since some only wait.

use std::io::{Read, Write};
use std::net::TcpListener;

use wavestep_testkit::need;

use super::*;

/// Listens on loopback, and gives one of these answers to each thing that it hears. Then it hangs, or hangs up.
fn stand_in(answers: Vec<Vec<u8>>, hangs: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = answers
                .iter()
                .try_for_each(|answer| stream.read(&mut [0; 1024]).and_then(|_| stream.write_all(answer)));
            let _ = hangs.then(|| std::io::copy(&mut stream, &mut std::io::sink()));
        }
    });
    address
}

const HANDSHAKE: &[u8] = b"JDWP-Handshake";

fn reply(id: u32, length: u32, body: &[u8]) -> Vec<u8> {
    [&length.to_be_bytes()[..], &id.to_be_bytes(), &[0x80, 0, 0], body].concat()
}

fn at_once<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    std::thread::scope(|scope| cases.into_iter().for_each(|case| _ = scope.spawn(|| check(case))));
}

#[test]
fn a_peer_that_is_no_vm_gets_a_message() {
    let dart = need!(DART);
    // A port that is connected from is taken, and yet refuses connections.
    let silent = || stand_in(Vec::new(), true);
    let holder = std::net::TcpStream::connect(silent()).unwrap();
    let refusing = holder.local_addr().unwrap().to_string();
    let http = || stand_in(vec![b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n".into()], true);
    let jdwp = |packet| stand_in(vec![HANDSHAKE.into(), packet], true);
    let cases = [
        (refusing.clone(), "cannot connect to"),
        (http(), "it does not speak JDWP: it answered \"HTTP/1.1"),
        (silent(), "did not answer the JDWP handshake"),
        (jdwp(Vec::new()), "has not answered for"),
        (jdwp(reply(1, 3, &[])), "malformed packet: it is shorter than its header"),
        (jdwp(reply(1, 13, &[0, 0])), "malformed packet: it ends too soon"),
        (jdwp(reply(1, 31, &[9; 20])), "malformed packet: an id has no possible size"),
        (jdwp(reply(1, u32::MAX, &[])), "the limit is 256 MiB"),
        (format!("http://{refusing}/abc=/"), "cannot connect to"),
        (format!("http://{}/abc=/", http()), "could not attach"),
        (format!("http://{}/abc=/", silent()), "did not answer"),
    ];
    at_once(cases, |(address, message)| {
        let folder = Folder::with("run.wst", "an earlier recording");
        let mut record = folder.command(&["record", "--attach", &address, "-o", "run.wst"]);
        let ran = Ran::of(record.env("DART_SDK", dart.ancestors().nth(2).unwrap()));
        assert!(ran.status == 2 && ran.err.contains(message), "{address}: {ran:?}");
        assert_eq!(folder.read("run.wst"), "an earlier recording");
        expect_no_process_in(&folder);
    });
}

#[test]
fn noise_after_the_handshake_never_panics() {
    let folder = Folder::with("empty", "");
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut random = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as u32
    };
    for _ in 0..20 {
        // Whole packets with the sizes of a real JVM, so that the noise reaches the code that reads bodies.
        let mut answers = vec![HANDSHAKE.into(), reply(1, 31, &[0, 0, 0, 8].repeat(5))];
        for id in 2..6 {
            let body: Vec<u8> =
                (0..random() % 40).map(|_| [0, 0, 0, 1, random() as u8][random() as usize % 5]).collect();
            answers.push(reply(id, 11 + body.len() as u32, &body));
        }
        let ran = folder.run(&["record", "--attach", &stand_in(answers, false)]);
        assert!(ran.status == 2 && ran.err.contains("the JVM"), "{ran:?}");
    }
}

#[test]
fn an_adapter_that_fails_leaves_its_recording_and_no_process() {
    let cases = [
        ("stranger", "expected a Debug Adapter Protocol header"),
        ("malformed", "not valid JSON"),
        ("oversized", "over the limit"),
        ("hangs", "has not answered `"),
        ("dies", "the debug adapter has ended (exit status: 3)"),
    ];
    at_once(cases, |(fault, message)| {
        let folder = folder_with("adapter.py");
        let ran =
            folder.run(&["record", "--adapter", &format!("python3 adapter.py {fault}"), "-o", "run.jsonl"]);
        assert!(ran.status == 1 && ran.err.contains(message), "{fault}: {ran:?}");
        assert_eq!(values_of("kept", &folder.read("run.jsonl")), ["42"]);
        expect_no_process_in(&folder);
    });
}

#[test]
fn an_object_that_shadows_another_shows_its_own_content() {
    let folder = folder_with("adapter.py");
    let ran =
        folder.run(&["debug", "--adapter", "python3 adapter.py dies", "--batch", "-x", "print box.side"]);
    assert!(ran.out.ends_with("\"inner\"\n"), "{ran:?}");
}

//! The targets that need no recording.

use std::sync::Arc;

use wavestep_apex_syntax::{STACK_BYTES, soql};
use wavestep_classfile::{Bytecode, Class};
use wavestep_dap_framing::{self as frame, FrameError};
use wavestep_java_common::selection::Treatment;
use wavestep_java_recorder::rewrite_alone;
use wavestep_jdwp::events::EventSet;
use wavestep_jdwp::packet::{self, Body, Packet, Sizes};
use wavestep_model::Source;

/// A class is written back as it was read, and what the rewriter makes of it can be read again.
pub fn class_file(input: &[u8]) -> bool {
    let Ok(original) = Class::read(input) else { return false };
    assert!(original.write() == input, "it changed with no edit");
    let methods = 0..original.methods.len();
    for code in methods.clone().filter_map(|method| original.code(method).ok()?) {
        let bytes: Vec<u8> =
            (0..code.instructions.len()).flat_map(|index| code.encoded(index)).copied().collect();
        let _ = Bytecode::read(&bytes).unwrap().exits(0, &original.pool, |_| false, |_, _| true);
    }
    let mut class = original.clone();
    let treatment =
        [Treatment::Record, Treatment::StepInto, Treatment::WritesOnly][usize::from(class.major_version) % 3];
    if rewrite_alone(&mut class, treatment).is_err() {
        return false;
    }
    let written = Class::read(&class.write()).expect("the rewritten class is unreadable");
    methods.for_each(|method| _ = written.code(method).expect("a rewritten method is unreadable"));
    true
}

/// The first byte gives the size of ids, and packets follow.
pub fn jdwp_packets(input: &[u8]) -> bool {
    let Some((first, mut rest)) = input.split_first() else { return false };
    let size = usize::from(first % 8) + 1;
    let sizes = Sizes { field: size, method: size, object: size, class: size, frame: size };
    let mut is_sound = true;
    while let Ok(Some((packet, after))) = packet::split(rest) {
        is_sound &= match packet {
            Packet::Events(body) => EventSet::read(Body::new(body, sizes)).is_ok(),
            Packet::Reply(_, Ok(body)) => {
                let body = || Body::new(body, sizes);
                let frames = body().list(|body| Ok((body.frame()?, body.location()?)));
                body().region().is_ok() | body().exactly(1).is_ok() | body().text().is_ok() | frames.is_ok()
            }
            Packet::Reply(_, Err(refusal)) => !refusal.to_string().is_empty(),
        };
        rest = after;
    }
    is_sound && rest.is_empty()
}

/// Whatever is read can be written and read again.
pub fn dap_frames(mut input: &[u8]) -> bool {
    loop {
        match frame::read(&mut input) {
            Ok(Some(message)) => {
                let mut written = Vec::new();
                frame::write(&mut written, &message).unwrap();
                assert!(frame::read(&mut &written[..]).unwrap().is_some());
            }
            Err(FrameError::Json(_)) => {}
            ended => return ended.is_ok(),
        }
    }
}

pub fn apex(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let source = Arc::new(Source::embedded("A.cls", text));
    let parse = move || {
        let parsed = wavestep_apex_syntax::parse(&source).map_err(|refusal| refusal.render(false));
        if source.text().len().is_multiple_of(8) {
            wavestep_apex_syntax::parse_tree(&source);
        }
        parsed.is_ok()
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).unwrap().join().unwrap()
}

/// SOQL and SOSL.
pub fn query(input: &[u8]) -> bool {
    str::from_utf8(input).is_ok_and(|text| soql::parse(text).is_ok() | soql::parse_search(text).is_ok())
}

pub fn formula(input: &[u8]) -> bool {
    str::from_utf8(input).is_ok_and(|text| wavestep_apex_formula::parse(text).is_some())
}

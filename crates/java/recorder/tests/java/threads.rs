//! Threads appear in an order that agrees with their synchronisation.

use wavestep_model::{Event, Stream, Value};

use crate::harness::*;
use crate::on_jdks;

on_jdks!(a_shared_count_only_goes_up: platform_8 = 8, platform_17 = 17, virtual_25 = 25);

fn a_shared_count_only_goes_up(jdk: &Jdk, release: u32) {
    let classes = jdk.compile(&["-g"], &[program("Handover.java")]);
    let is_virtual = release >= 21;
    let run = record(jdk.launch(classes.path(), &["Handover", "virtual"][..1 + usize::from(is_virtual)]));
    run.assert_succeeded();
    assert_eq!(run.output(Stream::Stdout).trim(), "12050");
    let mut count = 0;
    let mut named = 0;
    let mut ended = 0;
    run.each_event(|event, replay| match event {
        Event::Write(variable, Value::Int(value)) => match &*replay.catalog()[variable].name {
            "seen" => assert_eq!(value, count),
            "count" if value > 0 => {
                count += 1;
                assert_eq!(value, count);
            }
            _ => {}
        },
        Event::ThreadNamed(name) if name != "(several threads)" => named += 1,
        Event::ThreadEnd => ended += 1,
        _ => {}
    });
    let threads = 2 + if is_virtual { 400 } else { 4 };
    assert_eq!((count, named, ended), (12050, threads, threads));
}

//! Attaches to a JVM, or launches one that connects back.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wavestep_engine::{Launch, LaunchError, Purpose, Recordings};
use wavestep_java_common::invocation::{Invocation, paths};
use wavestep_java_common::selection::Filters;
use wavestep_java_common::sources::Sources;
use wavestep_java_common::{dialect, jdk, output_charset};
use wavestep_java_evaluator::stored::JvmFacts;
use wavestep_model::Value;
use wavestep_process::{ATTACH, ProgramIo, connect};
use wavestep_snapshots::SnapshotWriter;
use wavestep_trace::Header;

use crate::classes::{Cache, Jvm};
use crate::connection::Connection;
use crate::packet::command::{CLASS_PATHS, VERSION};
use crate::packet::{Body, Result, optional};
use crate::target::Debuggee;

const REMEDY: &str = "start the JVM with -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=PORT";
const LONGEST_START: Duration = Duration::from_secs(30);

pub fn start(launch: &Launch, recordings: &dyn Recordings) -> std::result::Result<Debuggee, LaunchError> {
    let mut program_io = ProgramIo::new(launch);
    let (stream, title, roots, scratch) = match launch.flag(ATTACH.name).last() {
        Some(_) if launch.program.is_some() || !launch.arguments.is_empty() => {
            return Err(LaunchError::Unusable("give a program or an address to attach to, not both".into()));
        }
        Some(address) => {
            let is_port = address.trim_start_matches(':').bytes().all(|byte| byte.is_ascii_digit());
            let address = if is_port {
                format!("localhost:{}", address.trim_start_matches(':'))
            } else {
                address.clone()
            };
            (connect(&address, launch, REMEDY)?, address, paths(launch, "source-path"), None)
        }
        None => {
            let invocation = Invocation::prepare(launch)?;
            let stream = spawn(&invocation, &mut program_io, launch)?;
            (stream, launch.title(), invocation.source_roots, Some(invocation.scratch))
        }
    };
    let failed = |cause| LaunchError::Unusable(format!("cannot debug {title}: {cause}"));
    let mut jvm = Jvm {
        wire: Connection::open(stream).map_err(failed)?,
        filters: Filters::of(launch),
        sources: Sources::new(roots, std::env::current_dir().unwrap_or_default(), launch.encoding.clone()),
        class_path: Vec::new(),
        release: 0,
        cache: Cache::default(),
    };
    find_sources(&mut jvm).map_err(failed)?;
    if program_io.has_process() {
        let names = [stream_charset(&mut jvm, "out"), stream_charset(&mut jvm, "err")];
        let charset = |name: Result<Option<String>>| {
            output_charset(name.ok().flatten().as_deref().unwrap_or("UTF-8"), &launch.notices)
        };
        program_io.set_charsets(names.map(charset));
    }
    let stops_only = launch.purpose != Purpose::Record;
    let mut recorder =
        recordings.open(&Header { program: title, dialect: dialect(), stops_only, ..Header::default() })?;
    let facts = JvmFacts { release: jvm.release, is_live: true, ..JvmFacts::default() };
    recorder.declare(wavestep_model::Declaration::Code(facts.to_code()));
    Ok(Debuggee::new(jvm, SnapshotWriter::new(recorder, launch.notices.clone()), program_io, scratch, launch))
}

/// The JVM connects to us, so it never listens, and nobody else can attach to it.
fn spawn(
    invocation: &Invocation,
    program_io: &mut ProgramIo,
    launch: &Launch,
) -> std::result::Result<TcpStream, LaunchError> {
    let unusable = |why: String| LaunchError::Unusable(why);
    if !invocation.is_jvm() {
        return Err(unusable(format!(
            "--live starts only `java` itself; for a tool's JVM, {REMEDY}, and attach"
        )));
    }
    let no_socket = |cause| unusable(format!("cannot listen on the loopback interface: {cause}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(no_socket)?;
    let address = listener.set_nonblocking(true).and(listener.local_addr()).map_err(no_socket)?;
    let agent = format!("-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address={address}");
    program_io.spawn(invocation.command(&[agent.into()]))?;
    let start = Instant::now();
    while start.elapsed() < LONGEST_START && !launch.interrupt.is_raised() {
        if let Ok((stream, _)) = listener.accept() {
            return stream.set_nonblocking(false).map(|()| stream).map_err(no_socket);
        } else if let Some(code) = program_io.status() {
            return Err(unusable(format!(
                "the JVM ended at once, with status {code}\n{}",
                program_io.last_words()
            )));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Err(unusable("the JVM did not connect to its debugger".into()))
}

/// The name of the charset that `System.out` or `System.err` writes. It is read from fields, so no code runs.
fn stream_charset(jvm: &mut Jvm, stream: &str) -> Result<Option<String>> {
    let mut value = jvm.static_named("java.lang.System", stream)?.unwrap_or_default();
    for field in ["charOut", "se", "cs", "name"] {
        let Value::Object(object) = value else { return Ok(None) };
        let class = jvm.class_of(object)?;
        [value] = jvm.named(object, &class, [field])?;
    }
    Ok(if let Value::Text(name) = jvm.unwrapped(value)? { Some(name.to_string()) } else { None })
}

/// Notes the class path, and the JDK's own sources if this machine has those of the very same version.
fn find_sources(jvm: &mut Jvm) -> Result<()> {
    if let Some(mut reply) = optional(jvm.wire.ask(CLASS_PATHS, &[]))? {
        let folder = PathBuf::from(reply.text()?);
        jvm.class_path = reply.list(Body::text)?.iter().map(|entry| folder.join(entry)).collect();
    }
    let mut reply = jvm.wire.ask(VERSION, &[])?;
    let _description = reply.text()?;
    let _major = reply.int()?;
    let _minor = reply.int()?;
    let version = reply.text()?;
    jvm.release = JvmFacts::release_of(&version);
    let told = jvm.static_named("jdk.internal.util.StaticProperty", "JAVA_HOME")?.unwrap_or_default();
    let told = if let Value::Text(home) = jvm.unwrapped(told)? { Some(PathBuf::from(&*home)) } else { None };
    let java = jdk::tool("java").ok().and_then(|java| java.canonicalize().ok());
    let is_same = |home: &&Path| {
        std::fs::read_to_string(home.join("release"))
            .is_ok_and(|release| release.contains(&format!("\"{version}\"")))
    };
    let homes =
        told.as_deref().into_iter().chain(java.iter().flat_map(|java| java.ancestors().skip(2).take(2)));
    if let Some(archive) = homes.filter(is_same).find_map(jdk::source_archive) {
        jvm.sources.add_root(archive);
    }
    Ok(())
}

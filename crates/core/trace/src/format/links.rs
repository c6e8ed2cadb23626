//! Links, locks and the states of threads, as events and as the end of a keyframe hold them.

use wavestep_model::{Link, LinkKind, Moment, ObjectId, ThreadId, ThreadState};

use super::bytes::{ByteReader, ByteWriter};
use crate::error::{Error, Result, require};
use crate::links::{FrameOrigin, Links, MOST_LINKS};

pub const TOO_MANY: &str = "there are too many links and locks";
pub const FROM_THE_FUTURE: &str = "a link or a lock is from the future";

const NO_LINK: u8 = 0;
const STARTED: u8 = 1;
const SUBMITTED: u8 = 2;
const AWAITED: u8 = 3;

const RUNNING: u8 = 0;
const BLOCKED: u8 = 1;
const WAITING: u8 = 2;
const WAITING_ON: u8 = 3;
const JOINING: u8 = 4;
const SLEEPING: u8 = 5;
const UNKNOWN: u8 = 6;

pub fn put_link(out: &mut Vec<u8>, link: Option<Link>) {
    let Some(link) = link else { return out.push(NO_LINK) };
    out.push(match link.kind {
        LinkKind::Started => STARTED,
        LinkKind::Submitted => SUBMITTED,
        LinkKind::Awaited => AWAITED,
    });
    out.number(link.from.0);
}

pub fn link(input: &mut ByteReader) -> Result<Option<Link>> {
    let kind = match input.byte()? {
        NO_LINK => return Ok(None),
        STARTED => LinkKind::Started,
        SUBMITTED => LinkKind::Submitted,
        AWAITED => LinkKind::Awaited,
        _ => return Err(Error::Invalid("a link is of an unknown kind")),
    };
    Ok(Some(Link { kind, from: Moment(input.number()?) }))
}

pub fn put_state(out: &mut Vec<u8>, state: ThreadState) {
    let (kind, id) = match state {
        ThreadState::Unknown => (UNKNOWN, None),
        ThreadState::Running => (RUNNING, None),
        ThreadState::Sleeping => (SLEEPING, None),
        ThreadState::Blocked(lock) => (BLOCKED, Some(lock.0)),
        ThreadState::Waiting(None) => (WAITING, None),
        ThreadState::Waiting(Some(object)) => (WAITING_ON, Some(object.0)),
        ThreadState::Joining(thread) => (JOINING, Some(thread.0.into())),
    };
    out.push(kind);
    if let Some(id) = id {
        out.number(id);
    }
}

pub fn state(input: &mut ByteReader) -> Result<ThreadState> {
    Ok(match input.byte()? {
        UNKNOWN => ThreadState::Unknown,
        RUNNING => ThreadState::Running,
        SLEEPING => ThreadState::Sleeping,
        BLOCKED => ThreadState::Blocked(ObjectId(input.number()?)),
        WAITING => ThreadState::Waiting(None),
        WAITING_ON => ThreadState::Waiting(Some(ObjectId(input.number()?))),
        JOINING => ThreadState::Joining(ThreadId(input.small()?)),
        _ => return Err(Error::Invalid("a thread's state is of an unknown kind")),
    })
}

/// It writes nothing if there are none.
pub fn encode(links: &Links, out: &mut Vec<u8>) {
    if links.count() == 0 {
        return;
    }
    out.number(links.origins.len() as u64);
    for (&(thread, depth), origin) in &links.origins {
        out.number(thread.0.into());
        out.number(depth.into());
        out.number(origin.called.0);
        put_link(out, origin.link);
        out.optional(origin.first_called.map(|moment| moment.0));
    }
    out.number(links.locks.len() as u64);
    for (&(lock, thread), taken) in &links.locks {
        out.number(lock.0);
        out.number(thread.0.into());
        out.number(taken.0);
    }
    out.number(links.states.len() as u64);
    for (thread, &(state, since)) in &links.states {
        out.number(thread.0.into());
        put_state(out, state);
        out.number(since.0);
    }
}

pub fn decode(input: &mut ByteReader, now: Moment) -> Result<Links> {
    let mut links = Links::default();
    if input.is_empty() {
        return Ok(links);
    }
    let past = |moment: u64| require(moment <= now.0, FROM_THE_FUTURE).map(|()| Moment(moment));
    for _ in 0..count(input, &links)? {
        let key = (ThreadId(input.small()?), input.small()?);
        let called = past(input.number()?)?;
        let link = link(input)?;
        require(link.is_none_or(|link| link.from <= now), FROM_THE_FUTURE)?;
        let first_called = input.optional()?.map(past).transpose()?;
        links.origins.insert(key, FrameOrigin { called, link, first_called });
    }
    for _ in 0..count(input, &links)? {
        let key = (ObjectId(input.number()?), ThreadId(input.small()?));
        links.locks.insert(key, past(input.number()?)?);
    }
    for _ in 0..count(input, &links)? {
        let thread = ThreadId(input.small()?);
        links.states.insert(thread, (state(input)?, past(input.number()?)?));
    }
    Ok(links)
}

fn count(input: &mut ByteReader, so_far: &Links) -> Result<usize> {
    let count = input.count()?;
    require(so_far.count() + count <= MOST_LINKS, TOO_MANY).map(|()| count)
}

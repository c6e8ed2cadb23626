//! The protocol's framing: a `Content-Length` header, a blank line, and that many bytes of JSON.
//! Invariant: the reader holds no more than a peer has really sent, and never more than the limits.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;

/// The most bytes in one message.
pub const MAX_BODY: u64 = 64 << 20;
/// The most bytes in one message's header.
const MAX_HEADER: u64 = 1024;

/// Why no message could be read.
#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("cannot read a Debug Adapter Protocol message: {0}")]
    Io(#[from] io::Error),
    #[error("expected a Debug Adapter Protocol header such as `Content-Length: 42`, but got {0:?}")]
    Header(String),
    #[error("a message of {0} bytes is over the limit of {MAX_BODY}")]
    TooLarge(u64),
    #[error("the input ended in the middle of a message")]
    Truncated,
    /// The only error after which the next message can still be read.
    #[error("a message is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
}

/// Reads the next message, or `None` if the input ends between two messages.
pub fn read(input: &mut impl BufRead) -> Result<Option<Value>, FrameError> {
    let Some(length) = read_header(input)? else { return Ok(None) };
    if length > MAX_BODY {
        return Err(FrameError::TooLarge(length));
    }
    let mut body = Vec::new();
    if input.take(length).read_to_end(&mut body)? as u64 != length {
        return Err(FrameError::Truncated);
    }
    Ok(Some(
        serde_json::from_slice(&body).or_else(|_| serde_json::from_slice(&without_lone_surrogates(body)))?,
    ))
}

/// JSON may escape half of a UTF-16 pair, as when a peer cuts a long string short. A Rust string cannot hold one.
fn without_lone_surrogates(mut body: Vec<u8>) -> Vec<u8> {
    let unit = |body: &[u8], at: usize| {
        u16::from_str_radix(str::from_utf8(body.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < body.len() {
        at += match (unit(&body, at), unit(&body, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                body[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ if body[at] == b'\\' => 2,
            _ => 1,
        };
    }
    body
}

/// Writes one message and flushes it.
pub fn write(output: &mut (impl Write + ?Sized), message: &Value) -> io::Result<()> {
    let body = message.to_string();
    // One write, so that a socket sends one packet.
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

/// Accepts only `Content-` fields. A web page can make a browser send HTTP to a local port, with a length and
/// a body of its choosing, and the request line is what gives that away.
fn read_header(input: &mut impl BufRead) -> Result<Option<u64>, FrameError> {
    let mut input = input.take(MAX_HEADER);
    let mut length = None;
    let mut started = false;
    loop {
        let mut bytes = Vec::new();
        input.read_until(b'\n', &mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim();
        let refusal = || FrameError::Header(line.chars().take(60).collect());
        if !text.ends_with('\n') {
            return match (input.limit(), started || !line.is_empty()) {
                (0, _) => Err(refusal()),
                (_, true) => Err(FrameError::Truncated),
                (_, false) => Ok(None),
            };
        }
        if line.is_empty() {
            if started {
                return length.map(Some).ok_or_else(refusal);
            }
            continue;
        }
        started = true;
        let (name, value) = line.split_once(':').ok_or_else(refusal)?;
        match name.to_ascii_lowercase().as_str() {
            "content-length" if length.is_none() => {
                length = Some(value.trim().parse().map_err(|_| refusal())?)
            }
            "content-type" => {}
            _ => return Err(refusal()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn error(input: &str) -> String {
        read(&mut input.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn the_length_counts_bytes() {
        let mut bytes = Vec::new();
        write(&mut bytes, &json!("é😀")).unwrap();
        assert_eq!(bytes, "Content-Length: 8\r\n\r\n\"é😀\"".as_bytes());
        write(&mut bytes, &json!(2)).unwrap();
        let mut input = bytes.as_slice();
        assert_eq!(read(&mut input).unwrap(), Some(json!("é😀")));
        assert_eq!(read(&mut input).unwrap(), Some(json!(2)));
        assert_eq!(read(&mut input).unwrap(), None);
    }

    #[test]
    fn a_message_cut_at_any_byte_is_truncated() {
        let whole = "Content-Type: application/json\r\ncontent-length: 7\r\n\r\n{\"a\":1}";
        assert_eq!(read(&mut whole.as_bytes()).unwrap(), Some(json!({"a": 1})));
        for end in 1..whole.len() {
            assert_eq!(error(&whole[..end]), "the input ended in the middle of a message");
        }
    }

    #[test]
    fn other_protocols_and_oversized_input_are_refused() {
        assert!(error("POST /a:b HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}").contains("POST /a:b"));
        assert!(error("Content-Length: -1\r\n\r\n").contains("Content-Length: -1"));
        assert!(error("Content-Type: text/plain\r\n\r\n").contains("expected"));
        assert!(error("Content-Length: 99999999999\r\n\r\n").contains("over the limit"));
        assert!(matches!(read(&mut io::BufReader::new(io::repeat(b'x'))), Err(FrameError::Header(_))));
    }

    #[test]
    fn half_of_a_surrogate_pair_is_replaced() {
        let body = r#""\ud83d\ude00 \\ud83d \ude00 \ud83d""#;
        let whole = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        assert_eq!(read(&mut whole.as_bytes()).unwrap(), Some(json!("😀 \\ud83d \u{fffd} \u{fffd}")));
    }

    #[test]
    fn reading_goes_on_after_bad_json() {
        let mut input = "Content-Length: 1\r\n\r\n{Content-Length: 1\r\n\r\n7".as_bytes();
        assert!(matches!(read(&mut input), Err(FrameError::Json(_))));
        assert_eq!(read(&mut input).unwrap(), Some(json!(7)));
    }
}

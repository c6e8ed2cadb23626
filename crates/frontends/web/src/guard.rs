//! Who may talk to the server. A recording holds a program's secrets, and the console can write files.
//! Invariant: nothing is served without this run's token, which is the first part of every path.

use std::sync::{Arc, OnceLock};

use axum::http::header::{HOST, ORIGIN};
use axum::http::request::Parts;

pub struct Guard {
    pub token: String,
    pub port: u16,
    /// One more origin: that at which a remote editor forwards the page.
    pub forwarded: Arc<OnceLock<String>>,
}

/// 128 random bits, in hexadecimal.
pub fn random_token() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(std::io::Error::other)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Guard {
    /// The path after the token, or why the request is refused.
    pub fn admit<'a>(&self, request: &'a Parts) -> Result<&'a str, &'static str> {
        let header = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let forwarded = self.forwarded.get().map(String::as_str);
        let forwarded_host = forwarded.and_then(|origin| Some(origin.split_once("://")?.1));
        // Another site's name can be made to resolve to this address.
        let host = header(HOST).filter(|&host| self.is_own(host) || Some(host) == forwarded_host);
        let host = host.ok_or("the Host is not this server")?;
        let is_ours =
            |origin: &str| origin.strip_prefix("http://") == Some(host) || Some(origin) == forwarded;
        if !header(ORIGIN).is_none_or(is_ours) {
            return Err("the request comes from another Origin");
        }
        let (_, rest) = (request.uri.path().strip_prefix('/').and_then(|path| path.split_once('/')))
            .filter(|(token, _)| self.is_token(token))
            .ok_or("the token is missing or wrong; open the whole URL that `wavestep observe` printed")?;
        Ok(rest)
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.port)
    }

    /// Takes as long wherever the first wrong character is.
    fn is_token(&self, given: &str) -> bool {
        let difference = given.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        given.len() == self.token.len() && difference == 0
    }
}

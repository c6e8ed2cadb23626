//! HTTP on 127.0.0.1: the page's files, and its questions as JSON.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use tokio::sync::oneshot;
use wavestep_model::Interrupt;

use crate::api::{self, Question};
use crate::guard::{Guard, random_token};
use crate::shared::Shared;
use crate::{Options, assets};

const LARGEST_QUESTION: usize = 1 << 20;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

pub struct Server {
    pub url: String,
    pub forwarded: Arc<OnceLock<String>>,
    _stops_on_drop: oneshot::Sender<()>,
}

struct ServerState {
    guard: Guard,
    policy: String,
    shared: Arc<Shared>,
}

pub struct RaiseOnDrop(pub Interrupt);

impl Drop for RaiseOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl Server {
    pub fn start(options: &Options, shared: Arc<Shared>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port))?;
        listener.set_nonblocking(true)?;
        let forwarded = Arc::default();
        let guard = Guard {
            token: random_token()?,
            port: listener.local_addr()?.port(),
            forwarded: Arc::clone(&forwarded),
        };
        let url = format!("http://127.0.0.1:{}/{}/", guard.port, guard.token);
        // A webview's ancestors have schemes that differ from one editor to the next, so none are named.
        let framing = if options.allow_framing { "" } else { "; frame-ancestors 'none'" };
        let site = Arc::new(ServerState { guard, policy: format!("{POLICY}{framing}"), shared });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().name("page".into()).spawn(move || {
            runtime
                .spawn(axum::serve(listener, Router::new().fallback(respond).with_state(site)).into_future());
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        })?;
        Ok(Self { url, forwarded, _stops_on_drop: stop })
    }
}

async fn respond(State(site): State<Arc<ServerState>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let response = match (site.guard.admit(&parts), &parts.method) {
        (Err(why), _) => (StatusCode::FORBIDDEN, why).into_response(),
        (Ok("api"), &Method::POST) => match answer(Arc::clone(&site.shared), body).await {
            Ok(json) => ([("content-type", "application/json")], json).into_response(),
            Err(refusal) => refusal.into_response(),
        },
        (Ok(name), &Method::GET) if let Some((kind, text)) = assets::file(name) => {
            ([("content-type", kind)], text).into_response()
        }
        _ => (StatusCode::NOT_FOUND, "there is nothing here").into_response(),
    };
    let headers = [
        ("content-security-policy", site.policy.as_str()),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "no-referrer"),
        ("cache-control", "no-store"),
    ];
    (headers, response).into_response()
}

async fn answer(shared: Arc<Shared>, body: Body) -> Result<String, (StatusCode, String)> {
    let bytes = (to_bytes(body, LARGEST_QUESTION).await)
        .map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, "the request is longer than 1 MiB".into()))?;
    let question =
        serde_json::from_slice(&bytes).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
    if let Question::Status { after: Some(version) } = question {
        shared.wait_for_change(version).await;
    }
    // When the page no longer wants the answer, this future is dropped, and the work stops.
    let interrupt = Interrupt::default();
    let _abandon = RaiseOnDrop(interrupt.clone());
    tokio::task::spawn_blocking(move || api::answer(question, &shared, &interrupt))
        .await
        .map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?
        .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, error.to_string()))
}

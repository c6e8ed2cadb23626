//! Requests of the VM service, which the adapter passes on.

use serde_json::{Value as Json, json};

use crate::client::{Client, Lenient, Result};

pub fn request(method: &str, params: Json) -> Json {
    json!({"method": method, "params": params})
}

/// Whether a [`request`] changes nothing in the VM.
pub fn only_reads(request: &Json) -> bool {
    request["method"].text().starts_with("get")
}

pub fn call(client: &mut Client, method: &str, params: Json) -> Result<Json> {
    client.ask("callService", request(method, params))
}

pub fn object_request(isolate: &str, reference: &Json) -> Json {
    request("getObject", json!({"isolateId": isolate, "objectId": reference["id"]}))
}

pub fn fetch(client: &mut Client, isolate: &str, reference: &Json) -> Result<Json> {
    client.ask("callService", object_request(isolate, reference))
}

//! Requests of the VM service, which the adapter passes on.

use serde_json::{Value as Json, json};

use crate::client::{Client, Result};

pub fn request(method: &str, params: Json) -> Json {
    json!({"method": method, "params": params})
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

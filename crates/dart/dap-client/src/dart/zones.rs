//! The VM gives lists, maps, sets and strings no identity hash, and a new id each time it mentions one.
//! In an id zone of our own an object keeps its id, which tells one list from another over time.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::service::{call, request};
use crate::client::{Client, Result, optional};

/// The VM searches a zone for each object that it mentions, and keeps those in it alive.
const CAPACITY: u32 = 8192;

/// By isolate. It is null for a VM too old to have zones.
#[derive(Default)]
pub struct Zones(FxHashMap<String, Json>);

impl Zones {
    pub fn open(&mut self, client: &mut Client, isolate: &str) -> Result<()> {
        if !self.0.contains_key(isolate) {
            let asked = json!({
                "isolateId": isolate, "backingBufferKind": "Ring", "idAssignmentPolicy": "ReuseExisting",
                "capacity": CAPACITY,
            });
            let zone = optional(call(client, "createIdZone", asked))?.unwrap_or_default();
            self.0.insert(isolate.into(), zone["id"].clone());
        }
        Ok(())
    }

    /// Has the answer to a request use its isolate's zone.
    pub fn within(&self, mut request: Json) -> Json {
        let zone = request["params"]["isolateId"].as_str().and_then(|isolate| self.0.get(isolate));
        if let Some(zone) = zone.filter(|zone| zone.is_string()) {
            request["params"]["idZoneId"] = zone.clone();
        }
        request
    }

    pub fn close(&mut self, client: &mut Client) {
        for (isolate, zone) in self.0.drain().filter(|(_, zone)| zone.is_string()) {
            client.tell(
                "callService",
                request("deleteIdZone", json!({"isolateId": isolate, "idZoneId": zone})),
            );
        }
    }
}

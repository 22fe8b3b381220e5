//! Reads the responses that Firefox has collected.

use serde_json::{Value, json};

use super::Firefox;
use crate::programs::browser::process::{Stop, unless_refused};
use crate::programs::browser::recording::Response;
use crate::programs::browser::tab::{Tab, text};

/// In bytes. Firefox refuses a higher limit than it has for all bodies together.
const LARGEST_BODY: u32 = 100_000_000;

impl Firefox {
    pub(super) fn collect_responses(&mut self) -> Result<(), Stop> {
        let collector = json!({"dataTypes": ["response"], "maxEncodedDataSize": LARGEST_BODY});
        if unless_refused(self.call("network.addDataCollector", collector))?.is_none() {
            let advice = "that takes Firefox 143 or later. With this one, save a HAR file from its developer tools";
            return Err(Stop::Refused(advice.to_owned()));
        }
        self.subscribe(&["network.responseCompleted"])
    }

    /// The response that an event told of. Its body is empty if Firefox does not have it.
    pub(super) fn response(&mut self, completed: &Value) -> Response {
        let told = &completed["response"];
        let headers = told["headers"].as_array().into_iter().flatten();
        let mut response = Response {
            method: text(&completed["request"]["method"]).to_owned(),
            url: text(&told["url"]).to_owned(),
            status: told["status"].as_u64().unwrap_or_default(),
            media_type: text(&told["mimeType"]).to_owned(),
            headers: headers.map(|it| (text(&it["name"]).to_owned(), text(&it["value"]["value"]).to_owned())).collect(),
            ..Response::default()
        };
        response.location = response.header("location").to_owned();
        if response.location.is_empty() {
            let question = json!({"dataType": "response", "request": completed["request"]["request"]});
            let bytes = &self.call("network.getData", question).unwrap_or_default()["bytes"];
            response.body = text(&bytes["value"]).into();
            if bytes["type"] == "base64" {
                response.body = data_encoding::BASE64.decode(&response.body).unwrap_or_default();
            } else {
                response.declare_utf8();
            }
        }
        response
    }
}

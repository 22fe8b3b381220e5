//! Reads the responses that Firefox has collected.

use serde_json::{Value, json};

use super::Firefox;
use crate::backends::browser::process::Stop;
use crate::backends::browser::recording::Response;
use crate::backends::browser::tab::{Tab, text};

/// In bytes. Firefox refuses a higher limit than it has for all bodies together.
const LARGEST_BODY: u32 = 100_000_000;

impl Firefox {
    pub(super) fn collect_responses(&mut self) -> Result<(), Stop> {
        self.call("network.addDataCollector", json!({"dataTypes": ["response"], "maxEncodedDataSize": LARGEST_BODY}))?;
        self.call("session.subscribe", json!({"events": ["network.responseCompleted"]})).map(drop)
    }

    /// The response that an event told of. Its body is empty if Firefox does not have it.
    pub(super) fn response(&mut self, completed: &Value) -> Response {
        let response = &completed["response"];
        let mut headers = response["headers"].as_array().into_iter().flatten();
        let location = headers.find(|header| text(&header["name"]).eq_ignore_ascii_case("location"));
        let question = json!({"dataType": "response", "request": completed["request"]["request"]});
        let data = if location.is_some() { None } else { self.call("network.getData", question).ok() };
        let bytes = &data.unwrap_or_default()["bytes"];
        let body = text(&bytes["value"]).as_bytes();
        Response {
            url: text(&response["url"]).to_owned(),
            status: response["status"].as_u64().unwrap_or_default(),
            location: location.map_or("", |header| text(&header["value"]["value"])).to_owned(),
            media_type: text(&response["mimeType"]).to_owned(),
            body: match bytes["type"] == "base64" {
                true => data_encoding::BASE64.decode(body).unwrap_or_default(),
                false => body.to_vec(),
            },
        }
    }
}

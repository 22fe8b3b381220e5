//! Holds each response back until its body has been copied.

use serde_json::{Value, json};

use super::Chromium;
use crate::programs::browser::recording::Response;
use crate::programs::browser::tab::text;

/// A response that is being recorded.
pub(super) struct Held {
    request: Value,
    /// The id of the command that asks for its body.
    question: u64,
    pub response: Response,
}

impl Chromium {
    pub(super) fn record(&mut self, message: &Value) {
        if message["method"] == "Fetch.requestPaused" {
            let paused = &message["params"];
            let headers = paused["responseHeaders"].as_array().into_iter().flatten();
            let mut response = Response {
                method: text(&paused["request"]["method"]).to_owned(),
                url: text(&paused["request"]["url"]).to_owned(),
                status: paused["responseStatusCode"].as_u64().unwrap_or_default(),
                headers: headers.map(|it| (text(&it["name"]).to_owned(), text(&it["value"]).to_owned())).collect(),
                ..Response::default()
            };
            response.location = response.header("location").to_owned();
            response.media_type = response.header("content-type").to_owned();
            let request = json!({"requestId": paused["requestId"]});
            let question = self.send_to(&Value::Null, "Fetch.getResponseBody", request.clone());
            self.responses.push(Held { request, question, response });
        } else if let Some(held) = self.responses.iter_mut().find(|held| message["id"] == held.question) {
            let body = text(&message["result"]["body"]).as_bytes();
            held.response.body = match message["result"]["base64Encoded"] == true {
                true => data_encoding::BASE64.decode(body).unwrap_or_default(),
                false => body.to_vec(),
            };
            let request = held.request.take();
            self.send_to(&Value::Null, "Fetch.continueRequest", request);
        }
    }
}

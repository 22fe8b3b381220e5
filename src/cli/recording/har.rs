//! Reads the responses in an HTTP Archive. Its headers and cookies are never looked at.

use serde_json::Value;

use crate::backends::browser::recording::Response;

pub(super) fn responses(bytes: &[u8]) -> Result<Vec<Response>, String> {
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let archive: Value = serde_json::from_slice(json).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let entries = archive["log"]["entries"].as_array().ok_or("it has no log.entries, as a HAR file does")?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut responses = Vec::new();
    for entry in entries {
        let (url, response) = (text(&entry["request"]["url"]), &entry["response"]);
        let content = &response["content"];
        let mut body = text(&content["text"]).into_bytes();
        if content["encoding"] == "base64" {
            body = data_encoding::BASE64_MIME.decode(&body).map_err(|cause| format!("the body of {url}: {cause}"))?;
        }
        let (status, location) = (response["status"].as_u64().unwrap_or_default(), text(&response["redirectURL"]));
        responses.push(Response { url, status, location, media_type: text(&content["mimeType"]), body });
    }
    Ok(responses)
}

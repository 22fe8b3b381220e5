//! Reads the responses in an HTTP Archive. Its requests' headers and its cookies are never looked at.

use serde_json::Value;

use crate::programs::browser::recording::Response;

pub(super) fn responses(bytes: &[u8]) -> Result<Vec<Response>, String> {
    let (json, ..) = encoding_rs::UTF_8.decode(bytes);
    let archive: Value = serde_json::from_str(&json).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let entries = archive["log"]["entries"].as_array().ok_or("it has no log.entries, as a HAR file does")?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut responses = Vec::new();
    for entry in entries {
        let (told, content) = (&entry["response"], &entry["response"]["content"]);
        let headers = told["headers"].as_array().into_iter().flatten();
        let mut response = Response {
            url: text(&entry["request"]["url"]),
            status: told["status"].as_u64().unwrap_or_default(),
            location: text(&told["redirectURL"]),
            media_type: text(&content["mimeType"]),
            headers: headers.map(|header| (text(&header["name"]), text(&header["value"]))).collect(),
            body: text(&content["text"]).into_bytes(),
        };
        if content["encoding"] == "base64" {
            let decoded = data_encoding::BASE64_MIME.decode(&response.body);
            response.body = decoded.map_err(|cause| format!("the body of {}: {cause}", response.url))?;
            if response.header("content-type").contains("charset") {
                response.media_type = response.header("content-type").to_owned();
            }
        } else {
            response.declare_utf8();
        }
        responses.push(response);
    }
    Ok(responses)
}

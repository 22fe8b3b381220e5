//! Reads the responses in an HTTP Archive. Its cookies and the bodies of its requests are never looked at.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::folder::is_page;
use crate::job::reading::inputs::read_within_limit;
use crate::programs::browser::recording::Response;

/// What a HAR file holds.
#[derive(Default)]
pub(super) struct Archive {
    pub responses: Vec<Response>,
    /// The numbers of the responses that a tab showed as its page.
    pub pages: Vec<usize>,
    /// The addresses of the responses of whose bodies it has only the start.
    pub cut: Vec<String>,
    /// Those of whose bodies it has nothing. They are left out.
    pub missing: Vec<String>,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// `path` is where the file lies, since its bodies may lie beside it.
pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Archive, String> {
    let (json, ..) = encoding_rs::UTF_8.decode(bytes);
    let log: Value = serde_json::from_str(&json).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let entries = log["log"]["entries"].as_array().ok_or("it has no log.entries, as a HAR file does")?;
    let (mut archive, mut seen_pages) = (Archive::default(), HashSet::new());
    // A request that failed has status 0 or -1, and fails in the replay too.
    for entry in
        entries.iter().filter(|entry| entry["response"]["status"].as_u64().is_some_and(|it| (200..600).contains(&it)))
    {
        let (response, stated_size) = (response(entry, path)?, entry["response"]["content"]["size"].as_u64());
        let needs_body = matches!(response.status, 200 | 304) && !["HEAD", "OPTIONS"].contains(&&*response.method);
        if response.body.is_empty()
            && needs_body
            && (stated_size.is_some_and(|size| size > 0) || response.status == 304)
        {
            archive.missing.push(response.url);
            continue;
        }
        // Firefox fills the rest of a long text with NUL, and others state the size of the whole.
        let is_padded = response.body.ends_with(&[0; 16]) && entry["response"]["content"]["encoding"] != "base64";
        let is_short =
            stated_size.is_some_and(|size| size > 2 * response.body.len() as u64 + 2 && response.body.len() > 1000);
        if is_padded || is_short || text(&entry["response"]["content"]["comment"]).contains("truncated") {
            archive.cut.push(response.url.clone());
        }
        let is_first_of_its_page =
            response.is_success() && is_page(&response) && seen_pages.insert(text(&entry["pageref"]));
        if response.is_success() && is_page(&response) && is_for_tab(entry).unwrap_or(is_first_of_its_page) {
            archive.pages.push(archive.responses.len());
        }
        archive.responses.push(response.with_whole_status());
    }
    let answered: HashSet<&String> = archive.responses.iter().map(|response| &response.url).collect();
    archive.missing.retain(|address| !answered.contains(address));
    Ok(archive)
}

/// Whether the request was for the page of a tab, if the entry tells.
fn is_for_tab(entry: &Value) -> Option<bool> {
    let mut headers = entry["request"]["headers"].as_array()?.iter();
    headers
        .find(|header| text(&header["name"]).eq_ignore_ascii_case("sec-fetch-dest"))
        .map(|it| it["value"] == "document")
}

fn response(entry: &Value, path: &Path) -> Result<Response, String> {
    let (told, content) = (&entry["response"], &entry["response"]["content"]);
    let headers = told["headers"].as_array().into_iter().flatten();
    let mut response = Response {
        method: entry["request"]["method"].as_str().unwrap_or("GET").to_owned(),
        url: text(&entry["request"]["url"]),
        status: told["status"].as_u64().unwrap_or_default(),
        location: text(&told["redirectURL"]),
        media_type: text(&content["mimeType"]),
        headers: headers.map(|header| (text(&header["name"]), text(&header["value"]))).collect(),
        body: text(&content["text"]).into_bytes(),
        source_map: None,
    };
    if response.location.is_empty() && (300..400).contains(&response.status) {
        response.location = response.header("location").to_owned();
    }
    // Playwright may write each body as a file beside the archive. No name may lead to any other file.
    if let Some(name) = content["_file"].as_str().and_then(|name| Path::new(name).file_name()) {
        response.body = read_within_limit(&path.with_file_name(name), 0).map_err(|error| error.message)?;
    } else if content["encoding"] == "base64"
        && let Ok(decoded) = data_encoding::BASE64_MIME.decode(&response.body)
    {
        response.body = decoded;
    } else {
        // Firefox also says "base64" of a text that it could not encode.
        response.declare_utf8();
        return Ok(response);
    }
    if response.header("content-type").contains("charset") {
        response.media_type = response.header("content-type").to_owned();
    }
    Ok(response)
}

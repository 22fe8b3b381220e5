//! Reads the parts of an MHTML file as the responses that they once were.

use mail_parser::{MessageParser, MimeHeaders};

use crate::backends::browser::recording::Response;

/// The origin that is made up for parts with no web address, such as frames and `style` elements.
const PARTS: &str = "http://parts";

pub(super) fn responses(bytes: &[u8]) -> Result<Vec<Response>, String> {
    let message = MessageParser::default().parse(bytes).ok_or("it is not a MIME message, as an MHTML file is")?;
    // Chromium writes declarative shadow roots with an attribute that only its MHTML reader knows.
    let mut replacements = vec![("<template shadowmode=".to_owned(), "<template shadowrootmode=".to_owned())];
    let mut responses = Vec::new();
    for (number, part) in message.parts.iter().filter(|part| !part.is_multipart()).enumerate() {
        let Some(kind) = part.content_type() else { continue };
        let location = part.content_location().unwrap_or_default();
        let is_taken = responses.iter().any(|earlier: &Response| earlier.url == location);
        let extension = kind.subtype().unwrap_or_default().split('+').next().unwrap_or_default();
        let url = if location.starts_with("http") && !is_taken {
            location.to_owned()
        } else {
            format!("{PARTS}/{number}.{extension}")
        };
        for id in part.content_id().into_iter().chain(location.strip_prefix("cid:")) {
            replacements.push((format!("cid:{id}"), url.clone()));
        }
        let media_type = format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default());
        responses.push(Response {
            url,
            status: 200,
            location: String::new(),
            media_type,
            body: part.contents().to_vec(),
        });
    }
    for response in responses.iter_mut().filter(|response| response.media_type.starts_with("text/")) {
        let text = String::from_utf8_lossy(&response.body).into_owned();
        response.body = replacements.iter().fold(text, |text, (old, new)| text.replace(old, new)).into_bytes();
    }
    Ok(responses)
}

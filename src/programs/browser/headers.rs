//! The headers of a file, which lie beside it as `NAME.headers`, as in web-platform-tests.

use std::path::{Path, PathBuf};

use crate::Case;

pub(crate) const EXTENSION: &str = "headers";
/// These describe how the server sends a body, so only it can give them.
const OF_SERVER: [&str; 4] = ["connection", "content-length", "content-range", "transfer-encoding"];

/// Where the headers of the file at `path` lie.
pub(crate) fn beside(path: &Path) -> PathBuf {
    path.with_added_extension(EXTENSION)
}

/// The path of the file whose headers lie at `path`, if any do.
pub(crate) fn described_by(path: &Path) -> Option<PathBuf> {
    (path.extension()? == EXTENSION).then(|| path.with_extension(""))
}

/// What the headers of a file say of it.
pub(super) struct Description {
    /// The method and the address that it answers, if those are not told by its path.
    pub request: Option<(String, String)>,
    pub status: u16,
    pub media_type: Option<String>,
    /// The names and values of the other headers.
    pub headers: Vec<(String, String)>,
}

impl Description {
    pub fn of(path: &Path, case: &Case) -> Self {
        let mut headers = of(path, case);
        let mut take =
            |wanted: &str| headers.extract_if(.., |(name, _)| name.eq_ignore_ascii_case(wanted)).last().map(|it| it.1);
        let request =
            take("request").and_then(|line| line.split_once(' ').map(|(method, rest)| (method.into(), rest.into())));
        let status = take("status").and_then(|it| it.parse().ok()).filter(|it| (200..600).contains(it)).unwrap_or(200);
        Self { request, status, media_type: take("content-type"), headers }
    }
}

/// The names and values that `case` has for the file at `path`. A cut may have left any text, so other lines are passed over.
fn of(path: &Path, case: &Case) -> Vec<(String, String)> {
    let Some(list) = case.file(beside(path)) else { return Vec::new() };
    let header = |line: &str| {
        let (name, value) = line.split_once(':')?;
        let is_name = !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
        let is_allowed = !OF_SERVER.contains(&&*name.to_ascii_lowercase()) && !value.contains(['\r', '\0']);
        (is_name && is_allowed).then(|| (name.to_owned(), value.trim().to_owned()))
    };
    String::from_utf8_lossy(list.bytes()).lines().filter_map(header).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::File;

    #[test]
    fn only_whole_headers_count() {
        let list = "X-A:  1\r\nno header\n: 2\nContent-Length: 3\nX-B: 4\rX-C: 5\n";
        let case = Case::new(File::new("a.html", "")).with(File::new("a.html.headers", list));
        assert_eq!(of(case.main().path(), &case), [("X-A".to_owned(), "1".to_owned())]);
    }
}

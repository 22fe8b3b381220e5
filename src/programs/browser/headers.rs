//! The headers of a file, which lie beside it as `NAME.headers`, as in web-platform-tests.

use std::path::{Path, PathBuf};

use crate::{Case, File};

pub(crate) const EXTENSION: &str = "headers";
/// These describe how the server sends a body, so only it can give them.
const OF_SERVER: [&str; 4] = ["connection", "content-length", "content-range", "transfer-encoding"];

/// Where the headers of the file at `path` lie.
pub(crate) fn beside(path: &Path) -> PathBuf {
    path.with_added_extension(EXTENSION)
}

/// The names and values that `case` has for `file`. A cut may have left any text, so other lines are passed over.
pub(super) fn of(file: &File, case: &Case) -> Vec<(String, String)> {
    let Some(list) = case.file(beside(file.path())) else { return Vec::new() };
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

    #[test]
    fn only_whole_headers_count() {
        let list = "X-A:  1\r\nno header\n: 2\nContent-Length: 3\nX-B: 4\rX-C: 5\n";
        let case = Case::new(File::new("a.html", "")).with(File::new("a.html.headers", list));
        assert_eq!(of(case.main(), &case), [("X-A".to_owned(), "1".to_owned())]);
    }
}

//! From links to the files of a case.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

/// The path that a relative URL names. `None` if it has a scheme or host, or names no other file.
pub(crate) fn local_path(url: &str) -> Option<PathBuf> {
    let path = url.trim().split(['#', '?']).next()?;
    let has_scheme = path.split('/').next()?.contains(':');
    let is_local = !path.is_empty() && !has_scheme && !path.starts_with('/') && !path.contains('{');
    is_local.then(|| percent_decode_str(path).decode_utf8_lossy().into_owned().into())
}

/// Where a link in the file at `base` leads, within the case. A link from the root starts at the case's folder.
pub(crate) fn resolve(base: &Path, url: &str) -> Option<PathBuf> {
    match url.strip_prefix('/') {
        Some(from_root) => beside(Path::new("index"), &local_path(from_root)?),
        None => beside(base, &local_path(url)?),
    }
}

/// The path `relative` from the folder of the file at `base`, without `.` and needless `..`.
pub(crate) fn beside(base: &Path, relative: &Path) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in base.parent()?.join(relative).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.file_name().is_some() => _ = resolved.pop(),
            other => resolved.push(other),
        }
    }
    Some(resolved)
}

/// Whether `url` means the same wherever it stands.
pub(crate) fn is_absolute(url: &str) -> bool {
    url.starts_with('/') || url.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'))
}

/// What `url` means under an `xml:base` of `base`, which may be relative itself.
pub(crate) fn against_base(base: &str, url: &str) -> String {
    let folder = base.rfind('/').map_or("", |at| &base[..=at]);
    if is_absolute(url) || url.is_empty() { url.to_owned() } else { format!("{folder}{url}") }
}

//! The origins at which one run has the files of its case.
//!
//! All files are at the page's origin, unless a file `NAME.origin` lies beside a folder `NAME`. That folder is then a
//! site of its own, and links that start with `/NAME` lead there. So the search can drop that file like any other, and
//! the result keeps a second origin only if the failure needs one.

use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::Case;

/// The extension of the file that makes a folder an origin.
pub(crate) const MARKER: &str = "origin";
/// In a header, this stands for the page's origin.
pub(crate) const OWN_ORIGIN: &str = "{{origin}}";

#[derive(Clone, Default)]
pub(super) struct Origins {
    /// The page's, with its scheme and port.
    pub own: String,
    others: Vec<Other>,
}

#[derive(Clone)]
struct Other {
    folder: String,
    origin: String,
    /// Finds `/NAME` at the start of an address, with the characters on both sides.
    link: Regex,
}

/// The folders of `case` that are origins, in the order of their numbers.
pub(super) fn folders(case: &Case) -> Vec<String> {
    let mut markers: Vec<&str> = case.files().iter().filter_map(|file| file.path().to_str()).collect();
    markers.sort_unstable();
    let folders = markers.into_iter().filter_map(|path| path.strip_suffix(MARKER)?.strip_suffix('.'));
    folders.filter(|folder| !folder.is_empty() && !folder.contains('/')).map(str::to_owned).collect()
}

impl Origins {
    /// Every host starts with `run`. The page's lies in `site`.
    pub fn new(folders: &[String], run: &str, site: &str, port: u16) -> Self {
        let other = |(number, folder): (usize, &String)| {
            let link = Regex::new(&format!(r"(^|(?-u:[^\w./-]))/{}($|(?-u:[^\w.-]))", regex::escape(folder))).ok()?;
            Some(Other { folder: folder.clone(), origin: format!("http://{run}.site{number}.localhost:{port}"), link })
        };
        let others = folders.iter().enumerate().filter_map(other).collect();
        Self { own: format!("http://{run}.{site}:{port}"), others }
    }

    /// Where in the case the file may lie that an origin is asked for, the likeliest first. Empty for a strange one.
    pub fn places(&self, origin: &str, path: &Path) -> Vec<PathBuf> {
        match self.others.iter().find(|other| other.origin == origin) {
            // A link from there to the page's origin has become one from the root.
            Some(other) => vec![Path::new(&other.folder).join(path), path.to_owned()],
            None if origin == self.own => vec![path.to_owned()],
            None => Vec::new(),
        }
    }

    /// Makes the links in a text lead to the other origins.
    pub fn expand(&self, text: &[u8]) -> Vec<u8> {
        let mut text = text.to_vec();
        for Other { origin, link, .. } in &self.others {
            let replacement = format!("${{1}}{origin}${{2}}");
            // Of two links with one character between them, the first takes that character from the second.
            for _ in 0..2 {
                text = link.replace_all(&text, replacement.as_bytes()).into_owned();
            }
        }
        text
    }

    /// Puts paths of the case for addresses, since those differ from run to run.
    pub fn shorten(&self, text: &str) -> String {
        let text = text.replace(&format!("{}/", self.own), "");
        self.others.iter().fold(text, |text, other| text.replace(&other.origin, &other.folder))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_links_that_start_with_the_folder_lead_to_its_origin() {
        let origins = Origins::new(&["b.test".to_owned()], "r", "case.localhost", 1);
        let text = origins.expand(b"/b.test /b.test/a.js '/b.test.old/' x/b.test/");
        let other = "http://r.site0.localhost:1";
        assert_eq!(String::from_utf8(text).unwrap(), format!("{other} {other}/a.js '/b.test.old/' x/b.test/"));
        assert_eq!(
            origins.places("http://r.site0.localhost:1", "a.js".as_ref()),
            ["b.test/a.js", "a.js"].map(PathBuf::from)
        );
        assert!(origins.places("http://q.site0.localhost:1", "a.js".as_ref()).is_empty());
    }
}

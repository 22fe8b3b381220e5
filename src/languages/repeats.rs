//! Many records as one record and a count.
//!
//! Slowness often needs thousands of records, and a search would spend runs on each of them. So it sees
//! `<xmlmin-repeat times="900">` around one record, while the test and the output get all the copies.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::syntax::Kind;
use crate::{Case, Format};

pub(crate) const WRAPPER: &str = "xmlmin-repeat";
/// Fewer records are better cut one by one.
const FEWEST_RECORDS: usize = 8;
/// The size of the largest input.
const MOST_BYTES: usize = 1 << 30;

/// Elements of one name with one parent.
pub(crate) struct Records {
    /// The place of their file in the case.
    file: usize,
    pub name: String,
    ranges: Vec<Range<usize>>,
}

impl Records {
    /// The lists of records in the XML files of `case`, the largest first.
    pub fn all_in(case: &Case) -> Vec<Self> {
        let mut lists = Vec::new();
        for (number, file) in case.files().iter().enumerate().filter(|(_, file)| file.format() == Format::Xml) {
            let Some(text) = file.utf8() else { continue };
            let tree = file.language().tree(text, 0, true);
            let mut siblings = BTreeMap::<_, Vec<Range<usize>>>::new();
            for id in tree.ids().filter(|&id| tree[id].kind == Kind::Element) {
                let name = &text[tree.name(id, text).range()];
                siblings.entry((tree[id].parent, name)).or_default().push(tree[id].span.range());
            }
            let long = siblings.into_iter().filter(|(_, ranges)| ranges.len() >= FEWEST_RECORDS);
            lists.extend(long.map(|((_, name), ranges)| Self { file: number, name: name.to_owned(), ranges }));
        }
        lists.sort_by_cached_key(|records| Reverse(records.bytes()));
        lists
    }

    fn bytes(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }

    /// `case` with one record repeated in place of all these: the one that is larger than `percentile` of them.
    ///
    /// The copies are no more and no larger than the records were, lest the case be slow for another reason.
    pub fn folded(&self, case: &Case, percentile: usize) -> Case {
        let mut by_size = self.ranges.clone();
        by_size.sort_by_key(Range::len);
        let (file, record) = (&case.files()[self.file], by_size[by_size.len() * percentile / 100].clone());
        let times = (self.bytes() / record.len()).min(self.ranges.len());
        let old = file.bytes();
        let mut new = old[..self.ranges[0].start].to_vec();
        new.extend(
            [format!(r#"<{WRAPPER} times="{times}">"#).as_bytes(), &old[record], format!("</{WRAPPER}>").as_bytes()]
                .concat(),
        );
        let gaps = self.ranges.windows(2).map(|pair| &old[pair[0].end..pair[1].start]);
        new.extend(gaps.filter(|gap| !gap.trim_ascii().is_empty()).flatten());
        new.extend(&old[self.ranges[self.ranges.len() - 1].end..]);
        let mut files = case.files().to_vec();
        files[self.file] = file.with_bytes(new);
        Case::of_files(files)
    }
}

/// `case` with all the copies of each repeated record.
pub(crate) fn expanded(case: &Case) -> io::Result<Case> {
    let files = case.files().iter().map(|file| Ok(file.with_bytes(expand(file.bytes())?)));
    files.collect::<io::Result<_>>().map(Case::of_files)
}

fn expand(text: &[u8]) -> io::Result<Vec<u8>> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(r#"<(?<end>/)?{WRAPPER}(?:[^>]*? times="(?<times>[0-9]+)")?[^>]*>"#);
        Regex::new(&pattern).expect("the pattern is fixed")
    });
    // Each open wrapper has the start of its content in the output, and its count.
    let (mut output, mut open, mut at) = (Vec::new(), Vec::<(usize, usize)>::new(), 0);
    for found in TAG.captures_iter(text) {
        let tag = found.get_match();
        output.extend(&text[at..tag.start()]);
        at = tag.end();
        if found.name("end").is_none() {
            let times = found.name("times").and_then(|times| str::from_utf8(times.as_bytes()).ok()?.parse().ok());
            open.extend((!tag.as_bytes().ends_with(b"/>")).then_some((output.len(), times.unwrap_or(1))));
        } else if let Some((start, times)) = open.pop() {
            let record = output.split_off(start);
            if record.len().saturating_mul(times).saturating_add(start) > MOST_BYTES {
                return Err(io::Error::other(format!("the copies of an {WRAPPER} element pass the limit of 1 GiB")));
            }
            output.extend(record.repeat(times));
        }
    }
    output.extend(&text[at..]);
    Ok(output)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::File;

    #[test]
    fn repeats_nest_and_survive_cuts() {
        let text = r#"<xmlmin-repeat times="2">a<xmlmin-repeat times="3">b</xmlmin-repeat></xmlmin-repeat>"#;
        assert_eq!(expand(text.as_bytes()).unwrap(), b"abbbabbb");
        let cut = r#"<xmlmin-repeat times="">a<xmlmin-repeat times="3"/></xmlmin-repeat>"#;
        assert_eq!(expand(cut.as_bytes()).unwrap(), b"a");
        assert!(expand(br#"<xmlmin-repeat times="9999999999">a</xmlmin-repeat>"#).is_err());
    }

    #[test]
    fn a_folded_list_keeps_its_neighbours_and_does_not_grow() {
        let case = Case::new(File::new("a.xml", format!("<r>{}<b/><a>long text</a></r>", "<a/>\n".repeat(9))));
        let folded = |percentile| Records::all_in(&case)[0].folded(&case, percentile).main().bytes().to_vec();
        assert_eq!(folded(50), b"<r><xmlmin-repeat times=\"10\"><a/></xmlmin-repeat>\n<b/></r>");
        assert_eq!(expand(&folded(90)).unwrap(), format!("<r>{}\n<b/></r>", "<a>long text</a>".repeat(3)).as_bytes());
    }
}

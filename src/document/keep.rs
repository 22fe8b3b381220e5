//! What the user protects: elements that a selector matches with the files that they load, and all outside `DDBEGIN` and `DDEND`.

use std::sync::Arc;

use super::selector::Selector;
use super::{Document, ParseOptions, Source};
use crate::Error;
use crate::syntax::{Link, LinkKind, Span};

pub(super) fn protect(sources: &mut [Source], options: &ParseOptions<'_>) -> Result<(), Error> {
    if options.markers {
        for source in sources.iter_mut() {
            source.kept = outside_markers(source)?;
        }
    }
    for text in options.keep {
        let refuse = |why: &str| Error::Invalid(format!("the selector `{text}` {why}"));
        let selector = Selector::parse(text).ok_or_else(|| {
            refuse(
                "is not understood: use names, *, #id, .class, [name] and [name=value], joined by spaces, > or commas",
            )
        })?;
        let (mut is_found, mut loaded) = (false, Vec::new());
        for source in sources.iter_mut() {
            let found = selector.find(source);
            is_found |= !found.is_empty();
            let is_kept = |link: &&Link| found.iter().any(|span| span.covers(source.tree[link.node].span));
            let links = source.tree.links.iter().filter(|link| link.kind == LinkKind::Loaded).filter(is_kept);
            loaded.extend(links.filter_map(|link| link.target(source.file.path())));
            source.kept.extend(found);
        }
        // Such a file may be the judge, as a test harness is, and cuts would make it say anything.
        for source in sources.iter_mut().filter(|source| loaded.iter().any(|path| path == source.file.path())) {
            source.kept.push((0..source.text.len()).into());
        }
        if !is_found {
            return Err(refuse("matches no element"));
        }
    }
    for source in sources {
        source.kept.retain(|span| !span.is_empty());
        source.kept.sort_unstable();
        source.kept.dedup_by(|next, last| {
            let joins = next.start < last.end;
            if joins {
                last.end = last.end.max(next.end);
            }
            joins
        });
    }
    Ok(())
}

/// As in Lithium, the lines that hold the markers are protected too.
fn outside_markers(source: &Source) -> Result<Vec<Span>, Error> {
    let text = source.text.as_str();
    let refuse = |what: &str| Err(Error::Invalid(format!("{} has {what}", source.file.path().display())));
    let find = |from: usize, marker: &str| {
        let is_word = |c: char| c.is_alphanumeric();
        let mut found = memchr::memmem::find_iter(&text.as_bytes()[from..], marker).map(|at| from + at);
        found.find(|&at| !text[..at].ends_with(is_word) && !text[at + marker.len()..].starts_with(is_word))
    };
    let Some(begin) = find(0, "DDBEGIN") else {
        return if find(0, "DDEND").is_some() {
            refuse("DDEND without a DDBEGIN line before it")
        } else {
            Ok(Vec::new())
        };
    };
    let start = text[begin..].find('\n').map_or(text.len(), |at| begin + at + 1);
    let Some(end) = find(start, "DDEND") else { return refuse("DDBEGIN without a DDEND line after it") };
    let end = text[..end].rfind('\n').map_or(start, |at| at + 1);
    Ok(vec![(0..start).into(), (end..text.len()).into()])
}

impl Document {
    /// The same document, in which the files that `is_held` picks stay whole or go whole.
    pub fn holding(&self, is_held: impl Fn(&Source) -> bool) -> Self {
        let hold = |source: &Arc<Source>| match is_held(source) && source.kept.is_empty() && !source.text.is_empty() {
            true => {
                let Source { file, text, identity, origins, .. } = &**source;
                let all = vec![Span::from(0..text.len())];
                let held = Source::parse(file.clone(), text.clone(), identity.clone(), origins.clone(), all);
                Arc::new(Source { is_held: true, ..held })
            }
            false => source.clone(),
        };
        self.with_files(self.files.iter().map(|source| source.as_ref().map(hold)).collect())
    }

    /// Undoes [`Self::holding`], which was called on `earlier`, for the files that are still as they were then.
    pub fn released(&self, earlier: &Self) -> Self {
        let release = |(now, then): (&Option<Arc<Source>>, &Option<Arc<Source>>)| match (now, then) {
            (Some(now), Some(then)) if Arc::ptr_eq(&now.text, &then.text) => Some(then.clone()),
            _ => now.clone(),
        };
        let files = self.files.iter().zip(earlier.files.iter()).map(release).collect();
        Self { pin: earlier.pin, is_pin_lifted: earlier.is_pin_lifted, ..self.with_files(files) }
    }

    pub(super) fn with_files(&self, files: Vec<Option<Arc<Source>>>) -> Self {
        Self { files: files.into(), derived: Arc::default(), ..self.clone() }
    }
}

//! Takes the ids of sessions out of a recording. Some servers put one in every address, in place of a cookie.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

use crate::programs::browser::recording::Response;

/// In a path: a parameter, as Java has it, or a whole step, as ASP.NET has it.
const IN_PATH: &str = r"(?i-u);[\w.-]*(?:sess[\w-]*|sid)=([^;/?#]*)|/\((?:[ASF]\(([\w-]+)\))+\)";
const IN_QUERY: &str = r"(?i-u)[?&][\w.-]*(?:sess[\w-]*|sid)=([^&#]*)";
/// No script or text has this by chance, so it goes even if no recorded address has it.
const IN_ANY_TEXT: &str = r"(?i-u:;jsessionid=[\w.!:+-]*)";
/// A shorter value is no secret, and would be found all over a page.
const SHORTEST_ID: usize = 8;
/// Takes the place of an id in a query or a script.
const STAND_IN: &[u8] = b"session";
/// In bytes. A page whose every link has its own id must not take all the memory.
const LARGEST_PATTERN: usize = 256 << 20;

static PATTERNS: LazyLock<[Regex; 2]> =
    LazyLock::new(|| [IN_PATH, IN_QUERY].map(|pattern| Regex::new(pattern).expect("the pattern is fixed")));

/// `address` without the ids in its path.
pub(super) fn removed_from_address(address: &str) -> String {
    String::from_utf8_lossy(&PATTERNS[0].replace_all(address.as_bytes(), b"")).into_owned()
}

/// Removes each id that some address holds from all addresses and bodies.
pub(super) fn remove(responses: &mut [Response]) -> Result<(), String> {
    let (mut parts_of_paths, mut ids) = (BTreeSet::new(), BTreeSet::new());
    let escaped = |bytes: &[u8]| regex::escape(&String::from_utf8_lossy(bytes));
    for address in responses.iter().flat_map(|response| [response.url.as_bytes(), response.location.as_bytes()]) {
        parts_of_paths.extend(PATTERNS[0].find_iter(address).map(|part| escaped(part.as_bytes())));
        for found in PATTERNS.iter().flat_map(|pattern| pattern.captures_iter(address)) {
            let id = found.get(1).or(found.get(2)).filter(|id| id.len() >= SHORTEST_ID);
            ids.extend(id.map(|id| escaped(id.as_bytes())));
        }
    }
    // One may start with another, and the first that matches is taken.
    let parts = [IN_ANY_TEXT.to_owned()].into_iter().chain(parts_of_paths.into_iter().rev());
    let parts = format!("(?<part>{})", Vec::from_iter(parts).join("|"));
    let pattern = Vec::from_iter([parts].into_iter().chain(ids.into_iter().rev())).join("|");
    let secrets = RegexBuilder::new(&pattern).size_limit(LARGEST_PATTERN).build();
    let secrets = secrets.map_err(|_| "its addresses hold too many ids of sessions")?;
    let stand_in = |found: &Captures<'_>| if found.name("part").is_some() { &b""[..] } else { STAND_IN };
    for response in responses {
        for address in [&mut response.url, &mut response.location] {
            *address = String::from_utf8_lossy(&secrets.replace_all(address.as_bytes(), stand_in)).into_owned();
        }
        response.body = secrets.replace_all(&response.body, stand_in).into_owned();
    }
    Ok(())
}

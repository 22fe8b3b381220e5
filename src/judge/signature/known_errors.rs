//! The errors that the input printed. Any other error of a run is one that an edit has made.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::evidence::Evidence;
use super::pattern::Pattern;
use crate::messages::Message;

const MOST_MESSAGES: usize = 1000;
/// Each is matched against every unknown message, so only the first kinds get a pattern.
const MOST_PATTERNS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct KnownErrors {
    /// The digest of each message without its numbers, which change with any edit.
    #[serde(rename = "errors")]
    digests: BTreeSet<u64>,
    /// The same messages, with gaps for the lists and expressions that shrink with the case.
    #[serde(default)]
    patterns: Vec<Pattern>,
}

fn digest(message: &Message) -> u64 {
    xxh3_64(message.without_numbers().as_bytes())
}

impl KnownErrors {
    /// `messages` are some of those in `evidence`.
    pub fn of(messages: &[&Message], evidence: &Evidence<'_>) -> Self {
        let mut known = Self::default();
        for message in messages.iter().take(MOST_MESSAGES) {
            let is_new = known.digests.insert(digest(message));
            if is_new && known.digests.len() <= MOST_PATTERNS {
                known.patterns.push(Pattern::new(&message.fault, None, &evidence.origin));
            }
        }
        known.patterns.retain(|pattern| !pattern.is_vague());
        known.patterns.dedup();
        known
    }

    pub fn is_empty(&self) -> bool {
        self.digests.is_empty()
    }

    /// Of an input with too many messages to remember, any error may be one.
    pub fn has(&self, message: &Message) -> bool {
        self.digests.len() >= MOST_MESSAGES
            || self.digests.contains(&digest(message))
            || self.patterns.iter().any(|pattern| pattern.matches(message.text()))
    }
}

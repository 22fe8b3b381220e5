//! Tells whether the sandbox or the work folder has changed the course of a run.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rustix::io::Errno;

use super::Stage;
use super::sandbox::{Guest, Protection, Review};
use crate::judge::{Observation, Refusal};
use crate::programs::lock;

/// In bytes. A file system with less room than this counts as full.
const LEAST_ROOM: u64 = 64 << 10;

impl Stage<'_> {
    /// Makes room for what the run tried to write, and returns true if it must be made again for that reason.
    /// What can get no room is entered in `seen` as a refusal.
    ///
    /// # Errors
    /// If the run needs a kind of sandbox that cannot be had.
    pub fn makes_room_for(&self, seen: &mut Observation) -> io::Result<bool> {
        let workspace = self.workspace;
        let mut latest = lock(&workspace.protection);
        // Another worker may have made room meanwhile, and that must not be undone.
        let is_outdated = !Arc::ptr_eq(&latest, &self.protection);
        let wider = match latest.confinement.review(&latest.plan, &self.top) {
            Review::Widened(wider) => wider,
            Review::Delegated if workspace.site.sandbox.is_none() => {
                Protection::choose(&workspace.site, Guest::Delegate, workspace.home())?
            }
            Review::Delegated => {
                seen.refusal = Some(refusal(format!("to start {}", workspace.site.delegates.join(" or ")), true));
                return Ok(false);
            }
            Review::Refused(place) => {
                seen.refusal = Some(refusal_of_write(&place, seen));
                return Ok(is_outdated);
            }
            Review::Sound => {
                if latest.plan.is_layer && mentions(seen, Errno::XDEV) {
                    seen.refusal = Some(refusal("to move a file between two parts of its sandbox".to_owned(), true));
                }
                return Ok(is_outdated);
            }
        };
        *latest = Arc::new(wider);
        seen.refusal = Some(refusal("a write that the sandbox had no room for yet".to_owned(), true));
        Ok(true)
    }

    /// Enters it in `seen` if the run has filled the work folder. The user's own disk may have room.
    pub fn check_space(&self, seen: &mut Observation) {
        let site = &self.workspace.site;
        let (Ok(ours), Ok(theirs)) = (rustix::fs::statvfs(&self.top), rustix::fs::statvfs(&site.current)) else {
            return;
        };
        // Some file systems do not tell their size.
        let is_full = ours.f_blocks > 0 && ours.f_bavail * ours.f_frsize < LEAST_ROOM;
        // A program may have removed the file that did not fit.
        let was_full = ours.f_fsid != theirs.f_fsid && (mentions(seen, Errno::NOSPC) || mentions(seen, Errno::DQUOT));
        if is_full || was_full {
            seen.refusal = Some(Refusal {
                what: format!("a write, since its work folder in {} is full", site.work_dir.display()),
                advice: "Choose a folder with more room with --work-dir",
                is_the_failure: true,
            });
        }
    }
}

fn refusal(what: String, is_the_failure: bool) -> Refusal {
    let advice = "Name that place in the command, or give up the protection with --sandbox copy";
    Refusal { what, advice, is_the_failure }
}

/// Many programs go on when they cannot write a cache, so the refusal counts as the failure only if the run speaks of it.
fn refusal_of_write(place: &Path, seen: &Observation) -> Refusal {
    let is_spoken_of = has_printed(seen, &place.to_string_lossy())
        || [Errno::ACCESS, Errno::ROFS, Errno::XDEV, Errno::OVERFLOW].into_iter().any(|error| mentions(seen, error));
    refusal(format!("to let the command write {}", place.display()), is_spoken_of)
}

/// Whether the run has printed the system's own words for `error`.
fn mentions(seen: &Observation, error: Errno) -> bool {
    let words = io::Error::from(error).to_string();
    let words = words.split(" (os error").next().unwrap_or_default();
    // Node words this one without its first word.
    has_printed(seen, words.trim_start_matches("Invalid "))
}

fn has_printed(seen: &Observation, text: &str) -> bool {
    seen.printed().to_lowercase().contains(&text.to_lowercase())
}

//! Uses Landlock to keep a run from writing real files, which its private folder links to.
//!
//! Landlock has no say in modes and times, so the warden sees to those. When a run is refused a place that it reaches
//! through its private folder, that place is copied. The home folder gets a stand-in in the same way.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

use super::namespace::{SHELL, before_exec, probe};
use super::warden::{Warden, Written};
use super::watch::Watch;
use crate::programs::workspace::Site;
use crate::programs::workspace::mirror::below;
use crate::programs::workspace::neighbours::{Budget, copied_or_linked, copy_whole, repeat_with_links};
use crate::programs::workspace::plan::{Entry, Plan, resolved};
use crate::programs::workspace::sandbox::{Confinement, Protection, Review};

/// What does not fit can still be read, so this only trades start-up time against runs that are made again.
const COPIES: Budget = Budget { entries: 2_000, bytes: 256 << 20 };
/// The first version that can refuse to truncate a file. It came with Linux 6.2.
const NEEDED_VERSION: ABI = ABI::V3;
/// Programs make files here whatever `TMPDIR` says.
const SYSTEM_TEMPORARY: [&str; 3] = ["/dev/shm", "/tmp", "/var/tmp"];
/// What a program or its debugger writes, and which holds no file of the user's.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/ptmx", "/dev/pts", "/dev/tty", "/proc"];

/// # Errors
/// If the kernel has no Landlock, or too old a one.
pub(super) fn protection(site: &Site, home: &Path) -> io::Result<Protection> {
    let warden = Warden::new(site, home, &SYSTEM_TEMPORARY);
    let writable = [&warden.open[..], &[home.to_owned(), "/dev".into(), "/proc".into()]].concat();
    let read_only = Arc::new(ReadOnly::new(&writable, None, Some(Arc::clone(&warden)))?);
    let named = site.named.iter().map(|path| resolved(path)).collect();
    Ok(Protection::new(copied_or_linked(site, COPIES), Linked { read_only, warden, named, stand_in_home: None }))
}

/// The sandbox of a command whose private folder has links to real files.
#[derive(Clone)]
struct Linked {
    read_only: Arc<ReadOnly>,
    warden: Arc<Warden>,
    named: Vec<PathBuf>,
    /// The user's home folder, once runs get its stand-in as `HOME`.
    stand_in_home: Option<PathBuf>,
}

impl Linked {
    /// Has runs find a stand-in for the home folder, if the place lies in it. Returns false if they do already.
    fn move_home_for(&mut self, written: &Written, plan: &mut Plan) -> bool {
        let home = env::home_dir().map(|home| resolved(&home)).filter(|home| home.parent().is_some());
        let Some(home) = home.filter(|home| written.real.starts_with(home) && self.stand_in_home.is_none()) else {
            return false;
        };
        repeat_with_links(plan, &home);
        // A script's `~/log` must still lead to the real log.
        for named in self.named.iter().filter(|named| named.starts_with(&home) && !named.is_dir()) {
            if named.parent().is_some_and(|folder| plan.folders.contains_key(folder)) {
                plan.fill(named, Entry::Link);
            }
        }
        self.stand_in_home = Some(home);
        true
    }
}

/// Puts a copy of the place in `plan`, or of the folder that it will be made in. Returns false if `plan` has that.
fn make_copy_for(written: &Written, plan: &mut Plan) -> bool {
    let real = &written.real;
    let Some(folder) = real.ancestors().skip(1).find(|folder| folder.is_dir()) else { return false };
    let is_linked = plan.entry(real) == Some(&Entry::Link) || !plan.folders.contains_key(folder);
    if !is_linked {
        return false;
    }
    // A program that writes one file of a folder mostly goes on to the next.
    let is_whole = !plan.folders.contains_key(folder) && {
        repeat_with_links(plan, folder);
        copy_whole(plan, folder)
    };
    let is_copied = is_whole || copy_whole(plan, real);
    // The user's own symbolic links must lead to the copy too.
    let mut links = Vec::new();
    for (folder, entries) in &plan.folders {
        links.extend(entries.iter().filter(|(_, entry)| **entry == Entry::Link).map(|(name, _)| folder.join(name)));
    }
    for link in links.into_iter().filter(|link| link.is_symlink() && real.starts_with(resolved(link))) {
        plan.set(&link, Entry::Alias(resolved(&link)));
    }
    is_copied
}

impl Confinement for Linked {
    fn command(&self, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        self.read_only.command(program, top, current)
    }

    fn variables(&self, top: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::from_iter(self.stand_in_home.as_ref().map(|home| ("HOME", below(top, home))))
    }

    fn review(&self, plan: &Plan, top: &Path) -> Review {
        let writes = self.warden.take_writes(top);
        if writes.has_delegated {
            return Review::Delegated;
        }
        let Some(first) = writes.places.first() else { return Review::Sound };
        let (mut wider, mut plan, mut is_wider) = (self.clone(), plan.clone(), false);
        for written in &writes.places {
            let has_moved_home = !written.is_private && wider.move_home_for(written, &mut plan);
            let is_in_home = wider.stand_in_home.as_ref().is_some_and(|home| written.real.starts_with(home));
            let has_copied = (written.is_private || is_in_home) && make_copy_for(written, &mut plan);
            is_wider |= has_moved_home || has_copied;
        }
        if is_wider { Review::Widened(Protection::new(plan, wider)) } else { Review::Refused(first.real.clone()) }
    }
}

/// Rules that allow no write at all.
fn empty_rules() -> io::Result<RulesetCreated> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let rules = ruleset.handle_access(AccessFs::from_write(NEEDED_VERSION)).and_then(Ruleset::create);
    let rules = rules.map_err(|_| io::Error::other("it is turned off, or the kernel is older than Linux 6.2"))?;
    // A rule for a single file leaves out the rights that only folders have.
    Ok(rules.set_compatibility(CompatLevel::BestEffort))
}

/// Lets a process write only in some places, and perhaps open no socket.
pub(super) struct ReadOnly {
    rules: RulesetCreated,
    filter: Option<BpfProgram>,
    warden: Option<Arc<Warden>>,
}

impl ReadOnly {
    /// Landlock leaves UDP open, and with it the lookup of host names, so a filter refuses every socket.
    pub fn offline(mut writable: Vec<PathBuf>, warden: Option<Arc<Warden>>) -> io::Result<Self> {
        writable.extend(DEVICES.map(PathBuf::from));
        let machine = TargetArch::try_from(env::consts::ARCH).map_err(io::Error::other)?;
        let refused = BTreeMap::from([(libc::SYS_socket, Vec::new())]);
        let refusal = SeccompAction::Errno(libc::ENETUNREACH.unsigned_abs());
        let filter = SeccompFilter::new(refused, SeccompAction::Allow, refusal, machine).and_then(BpfProgram::try_from);
        Self::new(&writable, Some(filter.map_err(io::Error::other)?), warden)
    }

    fn new(writable: &[PathBuf], filter: Option<BpfProgram>, warden: Option<Arc<Warden>>) -> io::Result<Self> {
        let rules = empty_rules()?.add_rules(path_beneath_rules(writable, AccessFs::from_write(NEEDED_VERSION)));
        let read_only = Self { rules: rules.map_err(io::Error::other)?, filter, warden };
        probe(read_only.command(SHELL.as_ref(), Path::new("/"), Path::new("/"))?)?;
        Ok(read_only)
    }
}

impl Confinement for ReadOnly {
    fn command(&self, program: &OsStr, top: &Path, _: &Path) -> io::Result<Command> {
        let watch = self.warden.as_ref().map(|warden| warden.watch(top)).transpose()?;
        let (mut rules, filter) = (Some(self.rules.try_clone()?), self.filter.clone());
        let strictly = |rules: RulesetCreated| rules.set_compatibility(CompatLevel::HardRequirement).restrict_self();
        Ok(before_exec(program, move || {
            let rules = rules.take().ok_or(io::ErrorKind::InvalidInput)?;
            strictly(rules).map_err(|_| io::Error::last_os_error())?;
            watch.as_ref().map_or(Ok(()), Watch::begin)?;
            filter.as_deref().map_or(Ok(()), seccompiler::apply_filter).map_err(|_| io::Error::last_os_error())
        }))
    }
}

//! Uses Landlock to keep a run from writing what its private folder only links to.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

use super::namespace::{SHELL, before_exec, probe};
use super::symbolic_links;
use crate::programs::workspace::Site;
use crate::programs::workspace::neighbours::{Budget, copied_or_linked, working_folders};
use crate::programs::workspace::plan::{Entry, Plan, contents, is_kernels, resolved};
use crate::programs::workspace::sandbox::{Confinement, Protection};

/// What does not fit can still be read, so this only trades start-up time against writes that are refused.
const COPIES: Budget = Budget { entries: 2_000, bytes: 256 << 20 };
/// The first version that can refuse to truncate a file. It came with Linux 6.2.
const NEEDED_VERSION: ABI = ABI::V3;
/// Programs write here whatever `TMPDIR` says.
const SYSTEM_TEMPORARY: &str = "/tmp";
/// What a program or its debugger writes, and which holds no file of the user's.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/ptmx", "/dev/pts", "/dev/tty", "/proc"];

/// # Errors
/// If the kernel has no Landlock, or too old a one.
pub(super) fn protection(site: &Site, home: &Path) -> io::Result<Protection> {
    let rules = empty_rules()?;
    let folders = working_folders(site);
    let named: Vec<PathBuf> = site.named.iter().map(|path| resolved(path)).filter(|it| !is_kernels(it)).collect();
    // A new file can be allowed only with its whole folder, which therefore must be copied and not linked.
    let new_files = named.iter().filter(|path| !path.exists());
    let mut named_folders: Vec<&Path> = new_files.filter_map(|path| path.parent().filter(|it| it.is_dir())).collect();
    named_folders.extend(named.iter().filter(|path| path.is_dir()).map(PathBuf::as_path));
    let first_plan = copied_or_linked(site, Vec::new(), COPIES);
    let linked = link_targets(&first_plan);
    let is_linked = |folder: &&Path| overlaps(folder, &linked);
    let to_copy: Vec<PathBuf> = named_folders.iter().copied().filter(is_linked).map(Path::to_owned).collect();
    let plan = if to_copy.is_empty() { first_plan } else { copied_or_linked(site, to_copy, COPIES) };

    let mut linked = link_targets(&plan);
    let linked_folders = linked.iter().filter(|path| folders.iter().any(|folder| path.starts_with(folder)));
    let links_in_them = symbolic_links(&linked_folders.cloned().collect::<Vec<_>>());
    linked.extend(links_in_them.iter().map(|link| resolved(link)).filter(|target| !is_kernels(target)));
    let is_free = |folder: &&Path| !overlaps(folder, &linked);
    let mut writable = vec![home.to_owned()];
    writable.extend(named.iter().filter(|path| path.is_file()).cloned());
    writable.extend(named_folders.into_iter().filter(is_free).map(Path::to_owned));
    // After a link to a folder, `..` leads to the real parent, so what was copied needs protection too.
    linked.extend(folders);
    if !linked.iter().any(|path| path.starts_with(SYSTEM_TEMPORARY)) {
        writable.push(SYSTEM_TEMPORARY.into());
    }
    add_all_but(&linked, Path::new("/"), &mut writable);
    let confinement = ReadOnly::new(rules, &writable, None)?;
    Ok(Protection { plan, confinement: Box::new(confinement) })
}

/// Whether `folder` lies in or above one of `places`.
fn overlaps(folder: &Path, places: &BTreeSet<PathBuf>) -> bool {
    places.iter().any(|place| place.starts_with(folder) || folder.starts_with(place))
}

/// The real places that the links of `plan` lead to.
fn link_targets(plan: &Plan) -> BTreeSet<PathBuf> {
    let mut targets = BTreeSet::new();
    for (folder, entries) in &plan.folders {
        let links = entries.iter().filter(|(_, entry)| **entry == Entry::Link);
        targets.extend(links.map(|(name, _)| resolved(&folder.join(name))).filter(|target| !is_kernels(target)));
    }
    targets
}

/// Landlock can only allow, so this lists all that lies in `folder` and is neither in nor above a protected place.
fn add_all_but(protected: &BTreeSet<PathBuf>, folder: &Path, allowed: &mut Vec<PathBuf>) {
    match protected.range(folder.to_owned()..).next().filter(|first| first.starts_with(folder)) {
        None => allowed.push(folder.to_owned()),
        Some(first) if first == folder => {}
        Some(_) => contents(folder).filter(|it| !it.is_symlink()).for_each(|it| add_all_but(protected, &it, allowed)),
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
}

impl ReadOnly {
    /// Landlock leaves UDP open, and with it the lookup of host names, so a filter refuses every socket.
    pub fn offline(mut writable: Vec<PathBuf>) -> io::Result<Self> {
        writable.extend(DEVICES.map(PathBuf::from));
        let machine = TargetArch::try_from(env::consts::ARCH).map_err(io::Error::other)?;
        let refused = BTreeMap::from([(libc::SYS_socket, Vec::new())]);
        let refusal = SeccompAction::Errno(libc::ENETUNREACH.unsigned_abs());
        let filter = SeccompFilter::new(refused, SeccompAction::Allow, refusal, machine).and_then(BpfProgram::try_from);
        Self::new(empty_rules()?, &writable, Some(filter.map_err(io::Error::other)?))
    }

    fn new(rules: RulesetCreated, writable: &[PathBuf], filter: Option<BpfProgram>) -> io::Result<Self> {
        let rules = rules.add_rules(path_beneath_rules(writable, AccessFs::from_write(NEEDED_VERSION)));
        let read_only = Self { rules: rules.map_err(io::Error::other)?, filter };
        probe(read_only.command(SHELL.as_ref(), Path::new("/"), Path::new("/"))?)?;
        Ok(read_only)
    }
}

impl Confinement for ReadOnly {
    fn command(&self, program: &OsStr, _: &Path, _: &Path) -> io::Result<Command> {
        let (mut rules, filter) = (Some(self.rules.try_clone()?), self.filter.clone());
        let strictly = |rules: RulesetCreated| rules.set_compatibility(CompatLevel::HardRequirement).restrict_self();
        Ok(before_exec(program, move || {
            let rules = rules.take().ok_or(io::ErrorKind::InvalidInput)?;
            strictly(rules).map_err(|_| io::Error::last_os_error())?;
            filter.as_deref().map_or(Ok(()), seccompiler::apply_filter).map_err(|_| io::Error::last_os_error())
        }))
    }
}

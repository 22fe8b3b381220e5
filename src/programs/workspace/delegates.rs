//! Programs that gain privileges, or have a daemon or another machine do their work.
//!
//! A namespace or Landlock would break the first kind, and would not reach the second.

use std::path::Path;

const NAMES: [&str; 14] = [
    "apptainer",
    "doas",
    "docker",
    "flatpak",
    "nerdctl",
    "podman",
    "qsub",
    "sbatch",
    "singularity",
    "snap",
    "srun",
    "ssh",
    "sudo",
    "systemd-run",
];

/// The name of such a program, if `path` is one.
pub(crate) fn name_of(path: &Path) -> Option<&'static str> {
    if path.starts_with("/snap/bin") {
        return Some("snap");
    }
    NAMES.into_iter().find(|name| path.ends_with(name))
}

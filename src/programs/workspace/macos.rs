//! The confinement that a system other than Linux offers: `sandbox-exec` on macOS, for XSLT processors.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;

use super::Site;
use super::sandbox::{Confinement, Protection, Sandbox};

const PROFILE: &str = r#"(version 1) (allow default) (deny network*) (deny file-write*)
(allow file-write* (subpath (param "RUNS")) (subpath "/dev"))"#;

pub(super) fn for_command(_: Sandbox, _: &Site, _: &Path) -> io::Result<Protection> {
    Err(io::Error::other("it needs Linux"))
}

pub(super) fn for_processor(_: Sandbox, _: &Site, home: &Path) -> io::Result<Box<dyn Confinement>> {
    let seatbelt = Seatbelt { parameter: OsString::from_iter(["RUNS=".as_ref(), home.as_os_str()]) };
    if !seatbelt.command("/usr/bin/true".as_ref(), home, home)?.output()?.status.success() {
        return Err(io::Error::other("sandbox-exec fails"));
    }
    Ok(Box::new(seatbelt))
}

struct Seatbelt {
    parameter: OsString,
}

impl Confinement for Seatbelt {
    fn command(&self, program: &OsStr, _: &Path, _: &Path) -> io::Result<Command> {
        let mut command = Command::new("/usr/bin/sandbox-exec");
        command.arg("-D").arg(&self.parameter).args(["-p", PROFILE]).arg(program);
        Ok(command)
    }
}

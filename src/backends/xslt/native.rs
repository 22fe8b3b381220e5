//! The processors that start fast enough to be run anew for each case.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::{errors, shell_line, staged_inputs, written_result};
use crate::backends::backend::{Backend, Exit, Observation};
use crate::backends::debugger::Debugger;
use crate::backends::engine::{EngineOptions, version_line};
use crate::backends::process::{self, Limits};
use crate::backends::workspace::{Site, Stage, Workspace};
use crate::{Case, Trial};

pub(super) struct Xsltproc {
    program: PathBuf,
    workspace: Workspace,
    options: EngineOptions,
}

impl Xsltproc {
    pub fn new(site: &Site, options: EngineOptions) -> io::Result<Self> {
        let advice = "install it with `apt install xsltproc` or `brew install libxslt`";
        let program = options.program(&["xsltproc"], advice)?;
        Ok(Self { program, workspace: Workspace::new(site.clone())?, options })
    }

    /// With a `result`, the stylesheet may write further documents beside that file.
    fn arguments(&self, stage: &Stage<'_>, case: &Case, result: Option<&Path>) -> io::Result<Vec<OsString>> {
        let options: Vec<OsString> = match result {
            Some(result) => vec!["--writesubtree".into(), stage.temporary().into(), "--output".into(), result.into()],
            None => vec!["--nowrite".into(), "--nomkdir".into()],
        };
        let inputs = staged_inputs(stage, case, &self.options)?.map(as_address);
        Ok([&["--nonet".into()], &options[..], &inputs].concat())
    }

    fn run(&self, case: &Case, trial: &Trial<'_>, limit: Duration, may_write: bool) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let result = stage.temporary().join("result");
        let mut command = stage.command(&self.program);
        command.args(self.arguments(&stage, case, may_write.then_some(&result))?);
        let mut seen = process::run(&mut command, Limits::new(limit, self.options.memory_limit, trial.cancel))?;
        seen.stdout.extend(written_result(&result));
        stage.restore_paths(&mut seen);
        errors::read(&mut seen, errors::of_libxslt);
        Ok(seen)
    }
}

impl Backend for Xsltproc {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        // Confining further result documents takes `--output`, which changes xsltproc's exit codes.
        // So only a stylesheet that turns out to write some is run that way.
        let seen = self.run(case, trial, limit, false)?;
        let tried_to_write = String::from_utf8_lossy(&seen.stderr).contains("write rights for");
        if tried_to_write { self.run(case, trial, limit, true) } else { Ok(seen) }
    }

    fn can_debug(&self) -> bool {
        true
    }

    fn debug(&self, debugger: &Debugger, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let words = [vec![self.program.clone().into()], self.arguments(&stage, case, None)?].concat();
        process::run(&mut debugger.command(&stage, &words)?, Limits::new(limit, None, trial.cancel))
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let program = self.options.path.as_ref().map_or("xsltproc".into(), |_| self.program.clone());
        shell_line(case, &self.options, locate, |stylesheet, source| {
            vec![program, "--nonet".into(), stylesheet, source]
        })
    }

    fn versions(&self) -> Vec<String> {
        let line = version_line(Command::new(&self.program).arg("--version"), "libxslt");
        line.map(|line| format!("xsltproc: {}", line.trim_start_matches("Using "))).into_iter().collect()
    }
}

/// Both processors read a path as an address, in which a folder's `#`, `?` or `%` would mean something else.
fn as_address(path: PathBuf) -> OsString {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.iter().any(|byte| b"#?%".contains(byte)) {
        format!("file://{}", percent_encode(bytes, ESCAPED)).into()
    } else {
        path.into()
    }
}

pub(super) struct Xalan {
    program: PathBuf,
    workspace: Workspace,
    options: EngineOptions,
}

impl Xalan {
    pub fn new(site: &Site, options: EngineOptions) -> io::Result<Self> {
        let advice = "install it with `apt install xalan` or `brew install xalan-c`";
        Ok(Self { program: options.program(&["Xalan"], advice)?, workspace: Workspace::new(site.clone())?, options })
    }
}

impl Backend for Xalan {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let [stylesheet, source] = staged_inputs(&stage, case, &self.options)?.map(as_address);
        let limits = Limits::new(limit, self.options.memory_limit, trial.cancel);
        let mut seen = process::run(stage.command(&self.program).arg(source).arg(stylesheet), limits)?;
        stage.restore_paths(&mut seen);
        errors::read(&mut seen, errors::of_xalan);
        if seen.exit == Exit::Code(0) && seen.failure.is_none() {
            errors::read(&mut seen, errors::undefined_in_xalan);
        }
        Ok(seen)
    }

    fn can_debug(&self) -> bool {
        true
    }

    fn debug(&self, debugger: &Debugger, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let [stylesheet, source] = staged_inputs(&stage, case, &self.options)?.map(as_address);
        let words = [self.program.clone().into(), source, stylesheet];
        process::run(&mut debugger.command(&stage, &words)?, Limits::new(limit, None, trial.cancel))
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let program = self.options.path.as_ref().map_or("Xalan".into(), |_| self.program.clone());
        shell_line(case, &self.options, locate, |stylesheet, source| vec![program, source, stylesheet])
    }

    fn versions(&self) -> Vec<String> {
        version_line(Command::new(&self.program).arg("-?"), "Xalan version").into_iter().collect()
    }
}

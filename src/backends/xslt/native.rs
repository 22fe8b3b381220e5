//! The processors that start fast enough to be run anew for each case.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::transformation::{Job, Paths, address_of};
use super::{errors, written_result};
use crate::backends::backend::{Backend, Exit, Observation, Parameter};
use crate::backends::debugger::Debugger;
use crate::backends::engine::{EngineOptions, version_line};
use crate::backends::process::{self, Limits};
use crate::backends::shell;
use crate::backends::workspace::{Guest, Stage, Workspace};
use crate::{Case, Trial};

const CATALOG_VARIABLE: &str = "XML_CATALOG_FILES";

pub(super) struct Xsltproc {
    program: PathBuf,
    workspace: Workspace,
    job: Job,
    options: EngineOptions,
}

impl Xsltproc {
    pub fn new(job: Job, options: EngineOptions) -> io::Result<Self> {
        let advice = "install it with `apt install xsltproc` or `brew install libxslt`";
        let program = options.program(&["xsltproc"], advice)?;
        Ok(Self { workspace: job.workspace(&program, &options, Guest::GuardedProcessor)?, program, job, options })
    }

    /// With a `result`, the stylesheet may write further documents beside that file.
    fn arguments(&self, stage: &Stage<'_>, paths: Paths, result: Option<&Path>) -> Vec<OsString> {
        let options: Vec<OsString> = match result {
            Some(result) => vec!["--writesubtree".into(), stage.temporary().into(), "--output".into(), result.into()],
            None => vec!["--nowrite".into(), "--nomkdir".into()],
        };
        let inputs = [paths.stylesheet, paths.source].map(as_address);
        [&["--nonet".into()], &options[..], &self.parameters(), &inputs].concat()
    }

    fn parameters(&self) -> Vec<OsString> {
        let words = |Parameter { name, value }| ["--stringparam".into(), name.into(), value.into()];
        self.job.parameters().into_iter().flat_map(words).collect()
    }

    /// The value of the variable that names the catalogs, unless libxml2 is to use the system's.
    fn catalog_files(&self, paths: &Paths) -> Option<String> {
        let addresses: Vec<String> = paths.catalogs.iter().map(|path| address_of(path)).collect();
        (!self.job.transformation.catalogs.is_empty()).then(|| addresses.join(" "))
    }

    fn run(&self, case: &Case, trial: &Trial<'_>, limit: Duration, may_write: bool) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let result = stage.temporary().join("result");
        let mut command = stage.command(&self.program)?;
        let paths = self.job.staged(&stage, case)?;
        command.envs(self.catalog_files(&paths).map(|files| (CATALOG_VARIABLE, files)));
        command.args(self.arguments(&stage, paths, may_write.then_some(&result)));
        let mut seen = process::run(&mut command, Limits::of_trial(limit, self.options.memory_limit, trial))?;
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
        let paths = self.job.staged(&stage, case)?;
        let catalogs = self.catalog_files(&paths).map(|files| (CATALOG_VARIABLE, files));
        let words = [vec![self.program.clone().into()], self.arguments(&stage, paths, None)].concat();
        process::run(debugger.command(&stage, &words)?.envs(catalogs), Limits::new(limit, None, trial.cancel))
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let program = self.options.path.as_ref().map_or("xsltproc".into(), |_| self.program.clone());
        let paths = self.job.printed(case, locate);
        let catalogs = self.catalog_files(&paths).map(|files| format!("{CATALOG_VARIABLE}={} ", shell::join([files])));
        let inputs = vec![paths.stylesheet.into(), paths.source.into()];
        let words = [vec![program.into(), "--nonet".into()], self.parameters(), inputs].concat();
        self.job.shell_line(catalogs.unwrap_or_default() + &shell::join(words))
    }

    fn set_parameters(&self, parameters: &[Parameter]) {
        self.job.set_parameters(parameters);
    }

    fn versions(&self) -> Vec<String> {
        let line = version_line(Command::new(&self.program).arg("--version"), "libxslt");
        line.map(|line| format!("xsltproc: {}", line.trim_start_matches("Using "))).into_iter().collect()
    }
}

/// Both processors read a path as an address, in which a folder's `#`, `?` or `%` would mean something else.
fn as_address(path: PathBuf) -> OsString {
    let is_awkward = path.as_os_str().as_encoded_bytes().iter().any(|byte| b"#?%".contains(byte));
    if is_awkward { address_of(&path).into() } else { path.into() }
}

pub(super) struct Xalan {
    program: PathBuf,
    workspace: Workspace,
    job: Job,
    options: EngineOptions,
}

impl Xalan {
    pub fn new(job: Job, options: EngineOptions) -> io::Result<Self> {
        let advice = "install it with `apt install xalan` or `brew install xalan-c`";
        let program = options.program(&["Xalan"], advice)?;
        Ok(Self { workspace: job.workspace(&program, &options, Guest::Processor)?, program, job, options })
    }

    fn parameters(&self) -> Vec<OsString> {
        let words = |Parameter { name, value }| ["-p".into(), name.into(), xpath_string(&value).into()];
        self.job.parameters().into_iter().flat_map(words).collect()
    }

    fn arguments(&self, stage: &Stage<'_>, case: &Case) -> io::Result<Vec<OsString>> {
        let paths = self.job.staged(stage, case)?;
        Ok([self.parameters(), vec![as_address(paths.source), as_address(paths.stylesheet)]].concat())
    }
}

/// An expression for `text`. XPath 1.0 has no escape for a quote.
fn xpath_string(text: &str) -> String {
    if text.contains('\'') { format!("concat('{}')", text.replace('\'', r#"',"'",'"#)) } else { format!("'{text}'") }
}

impl Backend for Xalan {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let limits = Limits::of_trial(limit, self.options.memory_limit, trial);
        let mut seen = process::run(stage.command(&self.program)?.args(self.arguments(&stage, case)?), limits)?;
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
        let words = [vec![self.program.clone().into()], self.arguments(&stage, case)?].concat();
        process::run(&mut debugger.command(&stage, &words)?, Limits::new(limit, None, trial.cancel))
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let program = self.options.path.as_ref().map_or("Xalan".into(), |_| self.program.clone());
        let paths = self.job.printed(case, locate);
        let inputs = vec![paths.source.into(), paths.stylesheet.into()];
        self.job.shell_line(shell::join([vec![program.into()], self.parameters(), inputs].concat()))
    }

    fn set_parameters(&self, parameters: &[Parameter]) {
        self.job.set_parameters(parameters);
    }

    fn versions(&self) -> Vec<String> {
        version_line(Command::new(&self.program).arg("-?"), "Xalan version").into_iter().collect()
    }
}

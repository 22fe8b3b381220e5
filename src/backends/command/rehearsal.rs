//! Runs the line that is about to be printed, to see that it shows the failure of the result.
//!
//! The input fails too, so a line that opened it would look right. In the rehearsal's working folder,
//! each input therefore holds the smallest document of its format, and the result lies beside it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::CommandBackend;
use crate::backends::backend::{Backend, Observation};
use crate::backends::workspace::{Site, Workspace};
use crate::{Case, File, Trial};

/// A back end that observes the printed line of another.
pub(crate) struct Rehearsal {
    backend: CommandBackend,
    workspace: Workspace,
    /// The emptied inputs and the files of the result, all by their absolute paths.
    files: Case,
    locate: Box<dyn Fn(&Path) -> PathBuf + Sync>,
    real: Box<dyn Fn(&Path) -> PathBuf + Sync>,
}

impl Rehearsal {
    /// `locate` gives the path that the printed line has for a file of `result`, and `real` the absolute one.
    pub fn new(
        backend: CommandBackend,
        input: &Case,
        result: &Case,
        locate: impl Fn(&Path) -> PathBuf + Sync + 'static,
        real: impl Fn(&Path) -> PathBuf + Sync + 'static,
    ) -> io::Result<Self> {
        let site = &backend.site;
        let emptied = |file: &File| File::new(site.root.join(file.path()), file.format().smallest());
        let saved = |file: &File| File::new(real(file.path()), file.bytes());
        let others = input.files()[1..].iter().map(emptied).chain(result.files().iter().map(saved));
        let files = Case::new(emptied(input.main())).with_distinct(others);
        let paths = files.files().iter().map(|file| file.path().to_owned());
        let site = Site { root: "/".into(), files: paths.collect(), ..site.clone() };
        let workspace = Workspace::new(site, backend.guest)?;
        Ok(Self { backend, workspace, files, locate: Box::new(locate), real: Box::new(real) })
    }
}

impl Backend for Rehearsal {
    fn observe(&self, result: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        self.backend.run(trial, limit, || {
            let stage = self.workspace.stage(&self.files, trial.worker)?;
            // A relative path stays as it is printed, since a test that changes its folder would lose it.
            let locate = |file: &Path| match (self.locate)(file) {
                path if path.is_relative() => path,
                _ => stage.path_of(&(self.real)(file)),
            };
            let (mut steps, line) = self.backend.steps_and_line(result, &locate);
            // The command takes the shell's place, so that a signal is not turned into an exit code.
            steps.push(format!("exec {line}"));
            let words = vec!["/bin/sh".into(), "-c".into(), steps.join(" && ").into()];
            Ok((stage, words, None))
        })
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        self.backend.reproduction(case, locate)
    }

    fn may_be_script(&self) -> bool {
        self.backend.may_be_script()
    }

    fn first_limit(&self) -> Duration {
        self.backend.first_limit()
    }

    fn lost_runs(&self) -> usize {
        self.backend.lost_runs()
    }
}

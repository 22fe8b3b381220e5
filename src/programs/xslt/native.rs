//! The processors that start fast enough to be run anew for each case.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::transformation::{Parameter, Paths, Task, address_of};
use super::{errors, written_result};
use crate::Case;
use crate::judge::{Exit, Locate, Mode, Observation, Profile, Program, Request};
use crate::programs::builtin::{BuiltinOptions, version_line};
use crate::programs::process::{self, Limits};
use crate::programs::workspace::{Guest, Workspace};
use crate::programs::{debugger, shell};
use crate::session::Variant;

const CATALOG_VARIABLE: &str = "XML_CATALOG_FILES";

/// What xsltproc and Xalan-C have in common.
struct Native {
    program: PathBuf,
    /// What the printed command calls it.
    typed: OsString,
    workspace: Workspace,
    task: Task,
    memory_limit: Option<u64>,
}

impl Native {
    fn new(name: &str, advice: &str, guest: Guest, task: Task, options: &BuiltinOptions) -> io::Result<Self> {
        let program = options.program(&[name], advice)?;
        let typed = if options.path.is_some() { program.clone().into() } else { name.into() };
        let workspace = task.workspace(&program, options, guest)?;
        Ok(Self { program, typed, workspace, task, memory_limit: options.memory_limit })
    }

    /// Runs the program. `arguments` gets the paths of the case and a free path for a result document.
    fn run(
        &self,
        case: &Case,
        request: &Request<'_>,
        arguments: impl FnOnce(Paths, &Path) -> Vec<OsString>,
    ) -> io::Result<Observation> {
        let moved = self.workspace.for_variant(request.demand.variant)?;
        let stage = moved.as_ref().unwrap_or(&self.workspace).stage(case, request.worker)?;
        let (paths, result) = (self.task.staged(&stage, case)?, stage.temporary().join("result"));
        let catalogs = self.catalog_files(&paths).map(|files| (CATALOG_VARIABLE, files));
        let words = [vec![self.program.clone().into()], arguments(paths, &result)].concat();
        let mut command = debugger::command_for(request, &stage, &words, None)?;
        let mut seen = process::run(command.envs(catalogs), Limits::of(self.memory_limit, request))?;
        seen.stdout.extend(written_result(&result));
        if request.wants_files {
            seen.written = stage.result_documents();
        }
        stage.finish(&mut seen);
        Ok(seen)
    }

    /// The value of the variable that names the catalogs, unless libxml2 is to use the system's.
    fn catalog_files(&self, paths: &Paths) -> Option<String> {
        let addresses: Vec<String> = paths.catalogs.iter().map(|path| address_of(path)).collect();
        (!self.task.transformation.catalogs.is_empty()).then(|| addresses.join(" "))
    }
}

pub(super) struct Xsltproc(Native);

impl Xsltproc {
    pub fn new(task: Task, options: &BuiltinOptions) -> io::Result<Self> {
        let advice = "install it with `apt install xsltproc` or `brew install libxslt`";
        Native::new("xsltproc", advice, Guest::GuardedProcessor, task, options).map(Self)
    }

    fn parameters(&self, variant: &Variant) -> Vec<OsString> {
        // `--stringparam` refuses a value with both kinds of quote.
        let words = |Parameter { name, value }| match value.contains('"') && value.contains('\'') {
            true => ["--param".into(), name.into(), format!("concat('{}')", value.replace('\'', r#"',"'",'"#)).into()],
            false => ["--stringparam".into(), name.into(), value.into()],
        };
        self.0.task.parameters(variant).into_iter().flat_map(words).collect()
    }

    /// If it `may_write`, the stylesheet may write further documents beside its result.
    fn transform(&self, case: &Case, request: &Request<'_>, may_write: bool) -> io::Result<Observation> {
        self.0.run(case, request, |paths, result| {
            let writing: Vec<OsString> = match result.parent() {
                Some(folder) if may_write => {
                    vec!["--writesubtree".into(), folder.into(), "--output".into(), result.into()]
                }
                _ => vec!["--nowrite".into(), "--nomkdir".into()],
            };
            let inputs = [paths.stylesheet, paths.source].map(as_address);
            [&["--nonet".into()], &writing[..], &self.parameters(request.demand.variant), &inputs].concat()
        })
    }
}

impl Program for Xsltproc {
    fn run(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        // Confining further result documents takes `--output`, which changes xsltproc's exit codes.
        // So only a stylesheet that turns out to write some is run that way.
        let mut seen = self.transform(case, request, false)?;
        if request.mode == Mode::Plain && String::from_utf8_lossy(&seen.stderr).contains("write rights for") {
            seen = self.transform(case, request, true)?;
        }
        errors::read(&mut seen, errors::of_libxslt);
        Ok(seen)
    }

    fn profile(&self) -> Profile {
        Profile { debugging: debugger::debugging(), ..Profile::PLAIN }
    }

    fn command_line(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> String {
        let paths = self.0.task.printed(case, locate);
        let catalogs =
            self.0.catalog_files(&paths).map(|files| format!("{CATALOG_VARIABLE}={} ", shell::join([files])));
        let inputs = vec![paths.stylesheet.into(), paths.source.into()];
        let words = [vec![self.0.typed.clone(), "--nonet".into()], self.parameters(variant), inputs].concat();
        self.0.task.shell_line(catalogs.unwrap_or_default() + &shell::join(words))
    }

    fn versions(&self) -> Vec<String> {
        let line = version_line(Command::new(&self.0.program).arg("--version"), "libxslt");
        line.map(|line| format!("xsltproc: {}", line.trim_start_matches("Using "))).into_iter().collect()
    }
}

/// Both processors read a path as an address, in which a folder's `#`, `?` or `%` would mean something else.
fn as_address(path: PathBuf) -> OsString {
    let is_awkward = path.as_os_str().as_encoded_bytes().iter().any(|byte| b"#?%".contains(byte));
    if is_awkward { address_of(&path).into() } else { path.into() }
}

pub(super) struct Xalan(Native);

impl Xalan {
    pub fn new(task: Task, options: &BuiltinOptions) -> io::Result<Self> {
        let advice = "install it with `apt install xalan` or `brew install xalan-c`";
        Native::new("Xalan", advice, Guest::Processor, task, options).map(Self)
    }

    fn parameters(&self, variant: &Variant) -> Vec<OsString> {
        let words = |Parameter { name, value }| ["-p".into(), name.into(), xpath_string(&value).into()];
        self.0.task.parameters(variant).into_iter().flat_map(words).collect()
    }
}

/// An expression for `text`. XPath 1.0 has no escape for a quote.
fn xpath_string(text: &str) -> String {
    if text.contains('\'') { format!("concat('{}')", text.replace('\'', r#"',"'",'"#)) } else { format!("'{text}'") }
}

impl Program for Xalan {
    fn run(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let mut seen = self.0.run(case, request, |paths, _| {
            [self.parameters(request.demand.variant), vec![as_address(paths.source), as_address(paths.stylesheet)]]
                .concat()
        })?;
        errors::read(&mut seen, errors::of_xalan);
        if seen.exit == Exit::Code(0) && seen.failure.is_none() {
            errors::read(&mut seen, errors::undefined_in_xalan);
        }
        Ok(seen)
    }

    fn profile(&self) -> Profile {
        Profile { debugging: debugger::debugging(), ..Profile::PLAIN }
    }

    fn command_line(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> String {
        let paths = self.0.task.printed(case, locate);
        let inputs = vec![paths.source.into(), paths.stylesheet.into()];
        self.0.task.shell_line(shell::join([vec![self.0.typed.clone()], self.parameters(variant), inputs].concat()))
    }

    fn versions(&self) -> Vec<String> {
        version_line(Command::new(&self.0.program).arg("-?"), "Xalan version").into_iter().collect()
    }
}

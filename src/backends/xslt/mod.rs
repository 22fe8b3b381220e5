//! Real XSLT processors as back ends.

pub(super) mod errors;
mod java;
mod jvm;
mod native;

use std::path::{Path, PathBuf};
use std::{fs, io};

use self::java::JavaProcessor;
use self::native::{Xalan, Xsltproc};
use super::backend::Backend;
use super::engine::{EngineOptions, TRIVIAL_SOURCE};
use super::workspace::{Site, Stage};
use crate::Case;

/// An XSLT processor that needs no script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Processor {
    /// libxslt's command
    Xsltproc,
    /// Xalan-C
    Xalan,
    /// Saxon for Java
    Saxon,
    /// XSLTC, which comes with Java
    Jdk,
}

impl Processor {
    /// # Errors
    /// If the processor is not installed, with a line that says how to get it.
    pub(crate) fn backend(self, site: &Site, options: EngineOptions) -> io::Result<Box<dyn Backend>> {
        Ok(match self {
            Self::Xsltproc => Box::new(Xsltproc::new(site, options)?),
            Self::Xalan => Box::new(Xalan::new(site, options)?),
            Self::Saxon => Box::new(JavaProcessor::saxon(site, options)?),
            Self::Jdk => Box::new(JavaProcessor::jdk(site, options)?),
        })
    }
}

/// The absolute paths of the stylesheet and the source document of a staged case.
fn staged_inputs(stage: &Stage<'_>, case: &Case, options: &EngineOptions) -> io::Result<[PathBuf; 2]> {
    let source = match &options.source {
        Some(source) => stage.path_of(source),
        None => {
            let path = stage.temporary().join("source.xml");
            fs::write(&path, TRIVIAL_SOURCE)?;
            path
        }
    };
    Ok([stage.path_of(case.main().path()), source])
}

/// A shell line from the words that `command` makes of a stylesheet and a source, which is `-` if
/// it comes on standard input.
fn shell_line(
    case: &Case,
    options: &EngineOptions,
    locate: &dyn Fn(&Path) -> PathBuf,
    command: impl FnOnce(PathBuf, PathBuf) -> Vec<PathBuf>,
) -> String {
    let stylesheet = locate(case.main().path());
    match &options.source {
        Some(source) => super::shell::join(command(stylesheet, locate(source))),
        None => format!("echo '{TRIVIAL_SOURCE}' | {}", super::shell::join(command(stylesheet, "-".into()))),
    }
}

/// What a processor wrote to `path`, if anything.
fn written_result(path: &Path) -> Vec<u8> {
    use io::Read;
    // An endless recursion can write gigabytes before it is stopped.
    const MOST_BYTES: u64 = 16 << 20;
    let mut bytes = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    bytes
}

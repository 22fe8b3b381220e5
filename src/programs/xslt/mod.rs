//! Real XSLT processors as programs under test.

pub(super) mod errors;
mod java;
mod jvm;
mod native;
mod saxon;
mod transformation;

use std::path::Path;
use std::{fs, io};

use self::java::JavaProcessor;
use self::native::{Xalan, Xsltproc};
use self::transformation::Task;
pub(crate) use self::transformation::{Named, Parameter, Transformation};
use super::workspace::Site;
use crate::judge::Program;
use crate::programs::builtin::BuiltinOptions;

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
    pub(crate) const ALL: [Self; 4] = [Self::Xsltproc, Self::Xalan, Self::Saxon, Self::Jdk];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Xsltproc => "xsltproc",
            Self::Xalan => "xalan",
            Self::Saxon => "saxon",
            Self::Jdk => "jdk",
        }
    }

    /// # Errors
    /// If the processor is not installed, with a line that says how to get it.
    pub(crate) fn program(
        self,
        site: &Site,
        options: BuiltinOptions,
        transformation: Transformation,
    ) -> io::Result<Box<dyn Program>> {
        if self != Self::Saxon && (transformation.initial_template.is_some() || transformation.initial_mode.is_some()) {
            return Err(io::Error::other("of these processors, only Saxon has an initial template or mode"));
        } else if self == Self::Xalan && !transformation.are_catalogs_inherited && !transformation.catalogs.is_empty() {
            return Err(io::Error::other("Xalan-C reads no catalogs"));
        }
        let task = Task { transformation, source: options.source.clone(), site: site.clone() };
        Ok(match self {
            Self::Xsltproc => Box::new(Xsltproc::new(task, &options)?),
            Self::Xalan => Box::new(Xalan::new(task, &options)?),
            Self::Saxon => Box::new(JavaProcessor::saxon(task, options)?),
            Self::Jdk => Box::new(JavaProcessor::jdk(task, options)?),
        })
    }
}

/// What a processor wrote to `path`, if anything.
fn written_result(path: &Path) -> Vec<u8> {
    use io::Read;
    // An endless recursion can write gigabytes before it is stopped.
    const MOST_BYTES: u64 = crate::judge::Observation::MOST_PRINTED as u64;
    let mut bytes = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    bytes
}

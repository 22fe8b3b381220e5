//! The flags for tests that need no script, and for references.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{ArgGroup, ValueEnum, ValueHint};

use super::identity;
use super::paths::located;
use crate::backends::workspace::Sandbox;
use crate::backends::xslt::Processor;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Tests with no script", group = ArgGroup::new("engine").multiple(true))]
pub(super) struct EngineArgs {
    /// Apply FILE with xsltproc, xalan, saxon or jdk
    #[arg(long, value_name = "PROCESSOR", group = "engine", conflicts_with_all = ["command", "stdin"], hide_possible_values = true)]
    pub xslt: Option<Processor>,

    /// The processor's program, Saxon's jar or a JDK's folder, if not the installed one
    #[arg(long, value_name = "PATH", requires = "xslt", conflicts_with = "command", hide_short_help = true)]
    pub xslt_path: Option<PathBuf>,

    #[command(flatten)]
    pub transformation: super::transformation::TransformationArgs,

    #[cfg(feature = "browser")]
    #[command(flatten)]
    pub browser: super::browser::BrowserArgs,

    /// The source document, which is reduced too
    ///
    /// Without one, the stylesheet is applied to an empty element named doc.
    #[arg(long, value_name = "FILE", requires = "engine", value_hint = ValueHint::FilePath)]
    pub source: Option<PathBuf>,

    /// A processor, browser or command that must not fail
    ///
    /// It must exit 0 and print no error. If the test succeeds on the input as well, what is kept
    /// is the first difference between their outputs. Put quotes around a command.
    #[arg(long, value_name = "REFERENCE", group = "engine")]
    pub against: Option<String>,

    /// Like --xslt-path and --browser-path, for the reference
    #[arg(long, value_name = "PATH", requires = "against", hide_short_help = true)]
    pub against_path: Option<PathBuf>,

    /// Start a fresh JVM or browser for each run
    #[arg(long, requires = "engine", hide_short_help = true)]
    pub cold: bool,
}

impl EngineArgs {
    /// What these flags add to the identity of a test in saved state.
    ///
    /// Saved state holds a digest of this text, so its spelling must never change. A new flag adds
    /// to its end, and only where the flag is given.
    pub fn identity(&self) -> String {
        let source = self.source.as_deref().and_then(|path| located(path).ok());
        let fields = [
            identity::optional(self.xslt.map(identity::variant)),
            identity::path(self.xslt_path.as_deref()),
            identity::path(source.as_deref()),
            identity::optional(self.against.as_deref().map(identity::text)),
            identity::path(self.against_path.as_deref()),
        ];
        let identity = fields.join(" ");
        #[cfg(feature = "browser")]
        let identity = self.browser.identity().map_or(identity.clone(), |browser| format!("{identity} {browser}"));
        identity + &self.transformation.identity()
    }
}

impl ValueEnum for Processor {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Xsltproc, Self::Xalan, Self::Saxon, Self::Jdk]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Xsltproc => PossibleValue::new("xsltproc").help("libxslt's command"),
            Self::Xalan => PossibleValue::new("xalan").help("Xalan-C"),
            Self::Saxon => PossibleValue::new("saxon").help("Saxon for Java"),
            Self::Jdk => PossibleValue::new("jdk").help("XSLTC, which comes with Java"),
        })
    }
}

impl ValueEnum for Sandbox {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(match self {
            Self::Overlay => "Writes go to a layer above your folders",
            Self::Landlock => "The nearest files are copied, and the others are read-only",
            Self::Copy => "Whole folders are copied, for a test that uses a daemon or gains privileges",
        }))
    }
}

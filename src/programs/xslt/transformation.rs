//! What a processor is told besides the files of the case.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::Case;
use crate::programs::builtin::{BuiltinOptions, TRIVIAL_SOURCE};
use crate::programs::command::named_paths;
use crate::programs::workspace::{Guest, Site, Stage, Workspace};
use crate::session::{Setting, Variant};

/// A string that is passed to a stylesheet.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub value: String,
}

impl Parameter {
    /// Reads `NAME=VALUE`.
    pub fn parse(text: &str) -> Result<Self, String> {
        // Saxon would take any other first character for an option.
        let is_name = |name: &str| name.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '{');
        let (name, value) = text.split_once('=').filter(|(name, _)| is_name(name)).ok_or("expected NAME=VALUE")?;
        Ok(Self { name: name.to_owned(), value: value.to_owned() })
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

/// A file that the user names.
#[derive(Clone)]
pub(crate) struct Named {
    /// As it was given, for a printed command.
    pub typed: PathBuf,
    /// The absolute path.
    pub real: PathBuf,
}

/// The options that XSLT processors have in common.
#[derive(Default)]
pub(crate) struct Transformation {
    /// A stylesheet that is not reduced. The main file is then the source document.
    pub stylesheet: Option<Named>,
    pub parameters: Vec<Parameter>,
    pub initial_template: Option<String>,
    pub initial_mode: Option<String>,
    pub catalogs: Vec<Named>,
    /// The catalogs come from the environment, and may be meant for other programs.
    pub are_catalogs_inherited: bool,
}

/// A transformation, and the places of its files.
pub(super) struct Task {
    pub transformation: Transformation,
    /// By its path in the case.
    pub source: Option<PathBuf>,
    pub site: Site,
}

/// The files of one run or of one printed command.
pub(super) struct Paths {
    pub stylesheet: PathBuf,
    /// In a printed command, it is `-` if the user has named none.
    pub source: PathBuf,
    pub catalogs: Vec<PathBuf>,
}

impl Task {
    /// The private folders for runs of `program`. If the user gave a script for it, that may write what it names.
    pub fn workspace(&self, program: &Path, options: &BuiltinOptions, guest: Guest) -> io::Result<Workspace> {
        let mut site = self.site.clone();
        if options.path.is_some() {
            site.named = named_paths(&[program.into()], &site);
        }
        let fixed = self.transformation.stylesheet.iter().chain(&self.transformation.catalogs);
        site.linked.extend(fixed.map(|named| named.real.clone()));
        Workspace::new(site, guest)
    }

    /// The parameters that `variant` does not leave out.
    pub fn parameters(&self, variant: &Variant) -> Vec<Parameter> {
        let numbered = (0..).zip(&self.transformation.parameters);
        numbered
            .filter(|(number, _)| !variant.left_out.contains(&Setting::Parameter(*number)))
            .map(|it| it.1.clone())
            .collect()
    }

    /// The absolute paths in a staged case. A catalog is read in the private folder, so that it leads to the candidate.
    pub fn staged(&self, stage: &Stage<'_>, case: &Case) -> io::Result<Paths> {
        let paths = self.paths(case, &|file| stage.path_of(file), &|named| stage.path_of(&named.real));
        if self.has_source() {
            return Ok(paths);
        } else if self.starts_without_source() {
            return Ok(Paths { source: PathBuf::new(), ..paths });
        }
        let source = stage.temporary().join("source.xml");
        fs::write(&source, TRIVIAL_SOURCE)?;
        Ok(Paths { source, ..paths })
    }

    /// The paths for a printed command.
    pub fn printed(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> Paths {
        self.paths(case, locate, &|named| named.typed.clone())
    }

    /// A shell line that runs `command`, with a source on standard input if the user has named none.
    pub fn shell_line(&self, command: String) -> String {
        if self.has_source() || self.starts_without_source() {
            command
        } else {
            format!("echo '{TRIVIAL_SOURCE}' | {command}")
        }
    }

    /// A named template that is given no source has no context item.
    pub fn starts_without_source(&self) -> bool {
        !self.has_source() && self.transformation.initial_template.is_some()
    }

    pub fn has_source(&self) -> bool {
        self.source.is_some() || self.transformation.stylesheet.is_some()
    }

    fn paths(&self, case: &Case, reduced: &dyn Fn(&Path) -> PathBuf, fixed: &dyn Fn(&Named) -> PathBuf) -> Paths {
        let catalog = |named: &Named| match self.site.files.iter().find(|it| self.site.root.join(it) == named.real) {
            Some(file) => case.file(file).map(|_| reduced(file)),
            None => Some(fixed(named)),
        };
        let catalogs = self.transformation.catalogs.iter().filter_map(catalog).collect();
        let source = self.source.as_deref().map(|source| case.path_now(source));
        let main = reduced(case.main().path());
        match &self.transformation.stylesheet {
            Some(stylesheet) => Paths { stylesheet: fixed(stylesheet), source: main, catalogs },
            None => Paths { stylesheet: main, source: source.map_or("-".into(), reduced), catalogs },
        }
    }
}

/// A path as an address, which is relative if the path is.
pub(super) fn address_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED))
}

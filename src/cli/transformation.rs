//! The flags that are passed on to an XSLT processor.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{ArgGroup, ValueHint};
use xxhash_rust::xxh3::xxh3_128;

use super::catalog;
use super::failure::Failure;
use super::paths::{located, undashed};
use crate::backends::backend::Parameter;
use crate::backends::xslt::{Named, Transformation};

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("transformation").multiple(true).requires("xslt").conflicts_with("command"))]
pub(super) struct TransformationArgs {
    /// Hold this stylesheet fixed, and reduce FILE as its source
    #[arg(long, value_name = "FILE", group = "transformation", conflicts_with = "source", value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub stylesheet: Option<PathBuf>,

    /// A string for a parameter of the stylesheet (repeatable)
    ///
    /// The printed command has only those that the result needs.
    #[arg(long, value_name = "NAME=VALUE", group = "transformation", value_parser = parameter, hide_short_help = true)]
    param: Vec<Parameter>,

    /// Start Saxon with this named template
    #[arg(
        long,
        value_name = "NAME",
        group = "transformation",
        conflicts_with = "initial_mode",
        hide_short_help = true
    )]
    initial_template: Option<String>,

    /// Start Saxon in this mode
    #[arg(long, value_name = "NAME", group = "transformation", hide_short_help = true)]
    initial_mode: Option<String>,

    /// An XML catalog for the processor and --follow (repeatable) [default: XML_CATALOG_FILES]
    #[arg(long, value_name = "FILE", group = "transformation", value_hint = ValueHint::FilePath, hide_short_help = true)]
    catalog: Vec<PathBuf>,
}

impl TransformationArgs {
    /// Of several with one name, the last counts.
    pub fn parameters(&self) -> Vec<Parameter> {
        let is_last = |at: usize| self.param[at + 1..].iter().all(|later| later.name != self.param[at].name);
        (0..self.param.len()).filter(|&at| is_last(at)).map(|at| self.param[at].clone()).collect()
    }

    /// Those that are given, or else those of the environment that exist.
    pub fn catalogs(&self) -> Vec<PathBuf> {
        if !self.catalog.is_empty() {
            return self.catalog.clone();
        }
        let listed = env::var("XML_CATALOG_FILES").unwrap_or_default();
        listed.split_whitespace().filter_map(catalog::path_of).filter(|path| path.is_file()).collect()
    }

    pub fn to_transformation(&self) -> Result<Transformation, Failure> {
        Ok(Transformation {
            stylesheet: self.stylesheet.as_deref().map(named).transpose()?,
            parameters: self.parameters().into(),
            initial_template: self.initial_template.clone(),
            initial_mode: self.initial_mode.clone(),
            catalogs: self.catalogs().iter().map(|path| named(path)).collect::<Result<_, _>>()?,
            are_catalogs_inherited: self.catalog.is_empty(),
        })
    }

    /// What these flags add to the identity of a test in saved state. The spelling must never change.
    pub fn identity(&self) -> String {
        let content = |path: &PathBuf| format!("{:032x}", xxh3_128(&fs::read(path).unwrap_or_default()));
        let fields = (self.stylesheet.iter().map(|path| ("stylesheet", content(path))))
            .chain(self.param.iter().map(|parameter| ("param", parameter.to_string())))
            .chain(self.initial_template.iter().map(|name| ("template", name.clone())))
            .chain(self.initial_mode.iter().map(|name| ("mode", name.clone())))
            .chain(self.catalog.iter().map(|path| ("catalog", content(path))));
        fields.map(|(flag, value)| format!(" {flag}={value:?}")).collect()
    }
}

fn named(path: &Path) -> Result<Named, Failure> {
    let real = fs::read(path).and_then(|_| located(path)).map_err(|cause| Failure::io("read", path, &cause))?;
    Ok(Named { typed: undashed(path.to_owned()), real })
}

fn parameter(text: &str) -> Result<Parameter, String> {
    // Saxon would take any other first character for an option.
    let is_name = |name: &str| name.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '{');
    let (name, value) = text.split_once('=').filter(|(name, _)| is_name(name)).ok_or("expected NAME=VALUE")?;
    Ok(Parameter { name: name.to_owned(), value: value.to_owned() })
}

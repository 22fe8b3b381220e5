//! Reads the version that `--good` names, and writes the result's good twin.

use std::collections::HashSet;

use std::path::Path;

use crate::job::error::JobError;
use crate::job::paths::located;
use crate::job::reading::archive::Archive;
use crate::job::reading::inputs::{Inputs, read_within_limit};
use crate::job::running::keeper::back_up;
use crate::job::running::progress::Progress;
use crate::job::writing::output::Destination;
use crate::job::writing::output::writer::Writer;
use crate::{Case, File, cause, languages};

/// The whole case in its good version. Refuses, before any run, a twin that could not be written.
pub(crate) fn read(path: &Path, inputs: &Inputs, destination: &Destination) -> Result<Case, JobError> {
    let twin = destination.good_twin();
    twin.check(inputs)?;
    if located(path).is_ok_and(|good| located(&twin.path).is_ok_and(|twin| good.starts_with(twin))) {
        return Err(JobError::usage(format!(
            "the good twin would take the place of {}; choose another output with -o",
            path.display()
        )));
    }
    let files = inputs.on_disk();
    let good = if path.is_dir() { read_folder(path, files)? } else { with_file(path, files)? };
    if inputs.archive.is_none() {
        return Ok(good);
    }
    let refusal = |cause: &str| JobError::usage(format!("{} {cause}", path.display()));
    let archive = Archive::open(good.main()).map_err(|cause| refusal(&cause))?;
    Ok(archive.ok_or_else(|| refusal("is not an archive, as the input is"))?.parts().clone())
}

fn read_file(path: &Path) -> Result<Vec<u8>, JobError> {
    let unreadable = |cause| JobError::io("read", path, &cause);
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(JobError::usage(format!("{} is not a regular file: save the good version first", path.display())));
    }
    read_within_limit(path, 0)
}

/// A file that the folder lacks is one that the good version does without.
fn read_folder(folder: &Path, input: &Case) -> Result<Case, JobError> {
    let read = |file: &File| Ok::<_, JobError>(file.with_bytes(read_file(&folder.join(file.path()))?));
    let is_wanted = |file: &&File| file.is_required() || folder.join(file.path()).exists();
    let others: Vec<File> = input.files()[1..].iter().filter(is_wanted).map(read).collect::<Result<_, _>>()?;
    Ok(Case::new(read(input.main())?).with_distinct(others))
}

/// The input, with the file at `path` in the place of the one that shares the most words with it.
fn with_file(path: &Path, input: &Case) -> Result<Case, JobError> {
    let bytes = read_file(path)?;
    let resemblance = |file: &File| {
        let texts = [languages::decoded(file), languages::decoded(&file.with_bytes(bytes.clone()))];
        let [bad, good] = texts.each_ref().map(|text| cause::words(text).collect::<HashSet<_>>());
        bad.intersection(&good).count() as f64 / bad.union(&good).count().max(1) as f64
    };
    let scores: Vec<f64> = input.files().iter().map(resemblance).collect();
    let nearest = (0..scores.len()).rev().max_by(|&one, &other| scores[one].total_cmp(&scores[other])).unwrap_or(0);
    let mut files = input.files().to_vec();
    files[nearest] = files[nearest].with_bytes(bytes);
    Ok(Case::new(files.remove(0)).with_distinct(files))
}

pub(crate) fn write(twin: &Case, progress: &mut Progress<'_>) -> Result<(), JobError> {
    let destination = progress.destination.good_twin();
    back_up(&destination.path, progress)?;
    Writer::write_once(&destination, twin).map_err(|cause| JobError::io("write", &destination.path, &cause))?;
    progress.report.good = Some(destination.path);
    Ok(())
}

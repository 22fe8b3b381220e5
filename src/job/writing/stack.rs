//! Where the input's exception is thrown, in the user's own files if its scripts have source maps.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use sourcemap::DecodedMap;

use crate::File;
use crate::job::reading::inputs::Inputs;
use crate::job::reading::recording::SOURCE_MAPS;
use crate::messages::{self, Place};
use crate::programs::browser::recording::source_map_name;
use crate::syntax::url;

/// The place and the function of each frame of the exception that `output` shows, the innermost first.
pub(crate) fn of_input(output: &str, patterns: &[regex::bytes::Regex], inputs: &Inputs) -> Vec<(String, String)> {
    let mut maps = HashMap::new();
    let line = |(Place { file, line, column }, function): (Place, String)| {
        let column = column?;
        let script = inputs.case.file(&file)?;
        let map: &Option<DecodedMap> = maps.entry(file.clone()).or_insert_with(|| map_of(script, &inputs.site.root));
        let token = map.as_ref().and_then(|map| map.lookup_token(line.checked_sub(1)?, column.checked_sub(1)?));
        // A script that is served as it was written is its own source.
        Some(match token.and_then(|token| Some((token.get_source()?, token))) {
            Some((source, token)) => {
                // The browser knows the function only by the name that it was given in the build.
                let (line, column) = (token.get_src_line() + 1, token.get_src_col() + 1);
                (format!("{}:{line}:{column}", shown(source, &file)), String::new())
            }
            None => (format!("{}:{line}:{column}", file.display()), function),
        })
    };
    messages::stack_in_page(&messages::read(output), patterns).into_iter().filter_map(line).collect()
}

/// The map within a script, beside it, or where a recording has it.
fn map_of(script: &File, root: &Path) -> Option<DecodedMap> {
    let name = source_map_name(script.bytes())?;
    if let Some((_, encoded)) = name.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        return sourcemap::decode_slice(&data_encoding::BASE64.decode(encoded.as_bytes()).ok()?).ok();
    }
    let places = [Some(Path::new(SOURCE_MAPS).join(script.path())), url::resolve(script.path(), name)];
    let path = places.into_iter().flatten().map(|path| root.join(path)).find(|path| path.is_file())?;
    sourcemap::decode_slice(&fs::read(path).ok()?).ok()
}

/// The name of a source as its author knows it, without a bundler's scheme or the way out of the folder of the build.
fn shown(source: &str, script: &Path) -> String {
    match source.split_once("://") {
        Some((_, rest)) => rest.split_once('/').map_or(rest, |(_, path)| path).trim_start_matches("./").to_owned(),
        None => url::resolve(script, source)
            .map_or(source.into(), |it| it.to_string_lossy().trim_start_matches("../").into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_below_a_source_root_has_its_plain_path() {
        assert_eq!(shown("/app/../src/a.js", Path::new("dist/main.js")), "src/a.js");
    }
}

//! The modules and the documentation that are left over once the code that never ran has gone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Document, Source};
use crate::edit::{Id, Op};
use crate::languages::trace::{Chance, Cut};
use crate::languages::xslt::instruction::{Instruction, stylesheets};
use crate::languages::xslt::keywords::prefix;
use crate::syntax::Kind;

pub(super) fn leftovers(document: &Document) -> Vec<Cut> {
    let numbers: FxHashMap<_, _> = stylesheets(document).map(|(file, source)| (source.file.path(), file)).collect();
    let (mut removals, mut inclusions, mut needed) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (file, source) in stylesheets(document) {
        let Some(root) = root(file, source).filter(|root| root.name != "package") else {
            needed.insert(file);
            continue;
        };
        // A stylesheet that reads itself keeps tables among its declarations.
        let has_tables = source.text.contains("document('')");
        for node in root.content().filter(|&node| source.tree[node].kind == Kind::Element) {
            let link = source.tree.links.iter().find(|link| source.tree.holds(node, link.node));
            let module = link.and_then(|link| numbers.get(&*link.target(source.file.path())?).copied());
            match (root.other(node).map(|it| it.name), module) {
                (Some("include" | "import"), Some(module)) => inclusions.push((root.id.at(node), module)),
                (None, _) if !has_tables => removals.push(root.id.at(node)),
                (Some("strip-space" | "preserve-space"), _) => {}
                _ => _ = needed.insert(file),
            }
        }
    }
    while let Some((id, _)) =
        inclusions.iter().find(|(id, module)| needed.contains(module) && !needed.contains(&id.file))
    {
        needed.insert(id.file);
    }
    removals.extend(inclusions.iter().filter(|(_, module)| !needed.contains(module)).map(|&(id, _)| id));
    let edit = |id: Id| vec![Op::Remove(id)];
    let edits = removals.into_iter().filter(|&id| document.can_remove(id)).map(edit);
    vec![Cut::new("remove the modules that are left with no code", Chance::Likely, edits.collect())]
}

fn root(file: u32, source: &Source) -> Option<Instruction<'_>> {
    Instruction::at(source, prefix(&source.tree, &source.text)?, Id { file, node: source.tree.root_element()? })
}

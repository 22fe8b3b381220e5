//! Putting a variable's value, or an entry of a table that it holds, in the places of its uses.

use super::{RISK_IF_MOVED, RISK_IF_SAFE, inlining};
use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::Stage;
use crate::languages::js::scripts::{Scripts, Use};
use crate::passes::inline::MOST_USES;
use crate::passes::rewrite::{Rewrite, Rewriter};
use crate::syntax::{Kind, Span};

pub(super) const INLINE: Rewriter = Rewriter { spec: inlining("js-variables", Stage::SIMPLIFY), find: inlined };

fn inlined(document: &Document) -> Vec<Rewrite> {
    let scripts = &Scripts::new(document);
    let rewrite = |(definition, uses): (Id, &[Use])| {
        let sites: Vec<Id> = uses.iter().map(|&used| scripts.expression_at(used)).collect::<Option<_>>()?;
        let is_read = |&site: &Id| {
            scripts.is_leaf(site)
                && !scripts.holds(definition, site)
                && !scripts.is_written(site.file, document[site].span)
        };
        let (mut ops, risk) = sites.iter().all(is_read).then(|| replaced(scripts, definition, &sites))??;
        ops.push(Op::Remove(definition));
        // A copy would miss the edits that another of these makes within it, so each goes alone.
        Some(Rewrite::new(definition, "inline", risk, ops).solo(0))
    };
    scripts.definitions().filter(|(_, uses)| uses.len() <= MOST_USES).filter_map(rewrite).collect()
}

/// The edits of the sites, and their risk.
fn replaced(scripts: &Scripts<'_>, definition: Id, sites: &[Id]) -> Option<(Vec<Op>, f32)> {
    let document = scripts.document;
    let value = document.children(definition).last()?;
    // A function that is called where it stands is harder to read than one with a name.
    if scripts.function_defined_by(definition).is_some() && sites.iter().any(|&site| scripts.call_of(site).is_some()) {
        return None;
    }
    if let (Kind::Statement, Some(_), &[site]) = (document[definition].kind, scripts.function(definition), sites) {
        let unnamed = Span::new(document[document.children(definition).next()?].span.start, document[value].span.end);
        return Some((
            vec![scripts.replace(site, vec!["function".into(), Piece::Copy(definition.file, unnamed)])],
            RISK_IF_SAFE,
        ));
    }
    let name = document.text(definition).split('=').next()?;
    if document[value].kind != Kind::Expression || name.contains(':') {
        return None;
    }
    let entries: Option<Vec<Id>> = sites.iter().map(|&site| entry(scripts, value, site)).collect();
    let pairs: Vec<(Id, Id)> = match entries {
        Some(entries) => entries.into_iter().zip(sites.iter().map(|&site| scripts.parent(site))).collect(),
        None => sites.iter().map(|&site| (value, site)).collect(),
    };
    let is_safe = pairs.iter().all(|&(value, _)| scripts.may_repeat(value));
    let is_repeated = pairs.iter().enumerate().any(|(at, pair)| pairs[..at].iter().any(|other| other.0 == pair.0));
    let ops = pairs.into_iter().map(|(value, site)| scripts.put(value, site)).collect();
    (is_safe || !is_repeated).then_some((ops, if is_safe { RISK_IF_SAFE } else { RISK_IF_MOVED }))
}

/// The value in a literal object or array that is read at `site`, as by `table.key`, `table["key"]` or `table[2]`.
fn entry(scripts: &Scripts<'_>, table: Id, site: Id) -> Option<Id> {
    let (document, access) = (scripts.document, scripts.parent(site));
    let key = document.text(access).strip_prefix(document.text(site))?;
    let is_computed = scripts.parts(access).get(1).is_some_and(|&key| scripts.symbol_at(key).is_some());
    if is_computed || scripts.is_written(access.file, document[access].span) || scripts.call_of(access).is_some() {
        return None;
    }
    let bare = |key: &'_ str| key.trim_matches(['.', '[', ']', '"', '\'', ' ']).to_owned();
    let (key, entries) = (bare(key), scripts.parts(table));
    match document.text(table).chars().next()? {
        '[' => entries.get(key.parse::<usize>().ok()?).copied(),
        '{' => {
            let has_key = |&pair: &Id| document.text(pair).split_once(':').is_some_and(|(name, _)| bare(name) == key);
            document.children(entries.into_iter().rfind(has_key)?).last()
        }
        _ => None,
    }
}

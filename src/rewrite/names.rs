//! Putting what a name stands for in the places of its uses.

use rustc_hash::FxHashMap;

use super::{Rewrite, replace};
use crate::document::Document;
use crate::edit::{Id, Op, Piece, Splice};
use crate::syntax::{Flags, Kind, Mention, Space, Span, Symbol};

/// With more uses than this, the name is the shorter form.
pub(super) const MOST_USES: usize = 4;

/// Puts what a definition stands for in the place of one mention, in the given file.
type Inliner = fn(&Document, Id, u32, &Mention) -> Option<Op>;

pub(super) fn uses(document: &Document) -> FxHashMap<Symbol, Vec<(u32, Mention)>> {
    let mut uses: FxHashMap<Symbol, Vec<_>> = FxHashMap::default();
    for (file, source) in document.sources() {
        let named =
            source.tree.mentions.iter().filter(|it| !matches!(it.symbol.space, Space::Prefix | Space::Selector));
        named.for_each(|mention| uses.entry(mention.symbol).or_default().push((file, *mention)));
    }
    uses
}

pub(super) fn inlined(document: &Document) -> Vec<Rewrite> {
    let (uses, mut rewrites) = (uses(document), Vec::new());
    let definitions = || document.sources().flat_map(|(_, source)| &source.tree.definitions);
    let arguments = definitions().filter(|it| it.symbol.space == Space::Argument).filter_map(|it| uses.get(&it.symbol));
    let passed: Vec<Id> =
        arguments.flatten().map(|(file, parameter)| Id { file: *file, node: parameter.node }).collect();
    let is_passed = |id: Id| passed.contains(&id);
    for (file, source) in document.sources() {
        for definition in &source.tree.definitions {
            let id = Id { file, node: definition.node };
            let Some(found) = uses.get(&definition.symbol).filter(|found| found.len() <= MOST_USES) else { continue };
            let (words, inline): (_, Inliner) = match definition.symbol.space {
                Space::Entity => ("expand", entity),
                Space::Variable if !is_passed(id) => ("inline", variable),
                Space::Component => ("inline", group),
                Space::Script => ("inline", script),
                _ => continue,
            };
            let is_recursive = found.iter().any(|(at, it)| *at == file && source.tree.holds(id.node, it.node));
            let ops: Option<Vec<Op>> = found.iter().map(|(at, mention)| inline(document, id, *at, mention)).collect();
            if let Some(ops) = ops.filter(|_| !is_recursive) {
                // A copy would miss the edits that another of these makes within it.
                rewrites.push(Rewrite::new(id, words, 0.12, [ops, vec![Op::Remove(id)]].concat()).solo(0));
            }
        }
    }
    rewrites
}

fn entity(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let value = document.children(id).next()?;
    Some(replace(file, mention.label, vec![Piece::Text(document.text(value).to_owned())]))
}

/// A schema's named group of particles or attributes.
fn group(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let is_group = document[id].kind == Kind::Element
        && matches!(document.source(id.file).name(id.node).rsplit(':').next(), Some("group" | "attributeGroup"));
    let site = document.source(file).tree[mention.node].span;
    is_group.then(|| replace(file, site, vec![Piece::Copy(id.file, document[id].inner)]))
}

/// An expression's text, in parentheses if an operator could take it apart where it goes.
fn operand(document: &Document, value: Id, is_alone: bool) -> Vec<Piece> {
    let text = document.text(value);
    let is_compound = !document.source(value.file).tree.is_leaf(value.node)
        && (document[value].is(Flags::NEEDS_ITEM) || !text.ends_with([')', ']']));
    let copy = Piece::Copy(value.file, document[value].span);
    if is_compound && !is_alone { vec!["(".into(), copy, ")".into()] } else { vec![copy] }
}

fn variable(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let (source, site) = (document.source(id.file), document.source(file));
    let parent = site.tree[mention.node].parent;
    let is_whole = site.tree[parent].kind == Kind::Value;
    let with = match source.attribute(id.node, "select") {
        _ if document[id].kind != Kind::Element => return None,
        Some(select) => {
            let is_alone = is_whole
                || site.tree[parent].kind == Kind::Part
                || site.slice(site.tree[parent].span).ends_with(')') && !site.tree[parent].is(Flags::NEEDS_ITEM);
            operand(document, id.at(source.tree.descendants(select).nth(1)?), is_alone)
        }
        None if source.slice(document[id].inner).trim_ascii().is_empty() => vec!["''".into()],
        None => {
            let element = site.tree.ancestors(mention.node).find(|&it| site.tree[it].kind == Kind::Element)?;
            let content = vec![Piece::Copy(id.file, document[id].inner)];
            return (is_whole && site.name(element).ends_with("-of"))
                .then(|| replace(file, site.tree[element].span, content));
        }
    };
    Some(Op::splice(file, Splice::replace(mention.label, with).between_tokens(true)))
}

fn script(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let (value, site) = (document.children(id).last()?, document.source(file));
    let statement = site.tree[mention.node].span;
    let (before, after) = (
        site.text.get(statement.start as usize..mention.label.start as usize)?,
        &site.text[mention.label.end as usize..],
    );
    let is_call = before.chars().all(|c| c.is_alphanumeric() || "._$".contains(c)) && after.starts_with('(');
    let is_assigned = after.trim_start().strip_prefix('=').is_some_and(|rest| !rest.starts_with('='));
    let is_variable = !before.ends_with('.') && !is_assigned && !document.text(id).split('=').next()?.contains(':');
    let body = [value].into_iter().chain(document.children(value).last()).find(|&it| document[it].kind == Kind::Block);
    match body {
        Some(body) if is_call => {
            Some(replace(file, statement, vec![Piece::Copy(id.file, document[body].inner), ";".into()]))
        }
        _ if !is_variable => None,
        Some(body) if body == value => {
            let function = Span::new(
                document.children(id).next().map(|parameters| document[parameters].span.start)?,
                document[id].span.end,
            );
            Some(replace(file, mention.label, vec!["function".into(), Piece::Copy(id.file, function)]))
        }
        _ => {
            Some(Op::splice(file, Splice::replace(mention.label, operand(document, value, false)).between_tokens(true)))
        }
    }
}

/// A script with more such loops is a library, whose loops go over what its callers give it.
const MOST_LOOPS: usize = 4;

/// A script often works a loop's bound out from the page, and any large number would do as well.
pub(super) fn loop_bounds(document: &Document) -> Vec<Rewrite> {
    let (uses, mut rewrites) = (uses(document), Vec::new());
    let is_bound = |(file, mention): &(u32, Mention)| {
        let site = document.source(*file);
        let after = site.text[mention.label.end as usize..].trim_start();
        let before = site.text[..mention.label.start as usize].trim_end();
        let is_loop = ["while", "for"].iter().any(|word| site.slice(site.tree[mention.node].span).starts_with(word));
        is_loop && (after.starts_with("--") || (before.ends_with(['<', '=']) && after.starts_with([';', ')'])))
    };
    for (file, source) in document.sources() {
        let variables = source.tree.definitions.iter().filter(|it| it.symbol.space == Space::Script);
        for definition in variables.filter(|it| uses.get(&it.symbol).is_some_and(|found| found.iter().any(is_bound))) {
            let id = Id { file, node: definition.node };
            let value = document
                .children(id)
                .last()
                .filter(|&it| document[it].kind == Kind::Expression && document[it].span.len() > 12);
            let large = |value: Id| vec![replace(file, document[value].span, vec!["99".into()])];
            rewrites.extend(value.map(|value| Rewrite::new(id, "put a large number in", 0.5, large(value)).solo(0)));
        }
    }
    if rewrites.len() > MOST_LOOPS { Vec::new() } else { rewrites }
}

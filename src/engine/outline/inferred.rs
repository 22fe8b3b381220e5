//! Ids and references in a vocabulary that we do not know, inferred from values that match.
//!
//! The guess only orders the search: an element that others seem to refer to is left until they are
//! gone, since without it they would most likely be an error.

use rustc_hash::FxHashMap;

use super::{Mark, Outline};
use crate::document::{Document, Key, Source};
use crate::edit::Id;
use crate::engine::tuning::CHANCE_THAT_A_MENTION_NEEDS;
use crate::syntax::{Coupling, Kind, NodeId};

/// In a larger file, the comparison would take more time and memory than it is worth.
const MOST_NODES: u32 = 200_000;
/// Without a sign in their names, this many different values must match.
const FEWEST_MATCHES: usize = 3;
/// Names that start with this many of the same bytes belong together, as `master-name` and `master-reference` do.
const SHORTEST_STEM: usize = 4;
/// A value that stands in more columns of ids than this is a keyword.
const MOST_OWNERS: usize = 8;

/// The key of each attribute that refers to an element, with the key of that element.
#[derive(Default)]
pub(super) struct InferredReferences(FxHashMap<Key, Key>);

/// The attributes of one name, or of one name on one kind of element.
struct Column<'a> {
    name: &'a str,
    cells: Vec<(&'a str, NodeId)>,
}

impl Column<'_> {
    fn distinct_values(&self) -> usize {
        self.cells.iter().map(|cell| cell.0).collect::<rustc_hash::FxHashSet<_>>().len()
    }
}

impl InferredReferences {
    pub fn new(document: &Document) -> Self {
        let mut references = FxHashMap::default();
        let is_unknown = |source: &Source| source.tree.coupling == Coupling::None && source.tree.len() <= MOST_NODES;
        for (file, source) in document.sources().filter(|(_, source)| is_unknown(source)) {
            let key = |node: NodeId| document.key(Id { file, node });
            references.extend(matches(source).into_iter().map(|(from, to)| (key(from), key(source.tree[to].parent))));
        }
        Self(references)
    }
}

impl Outline<'_> {
    pub(super) fn follow_inferred_references(&mut self) {
        let (document, references) = (self.document, &self.survey.references.0);
        if references.is_empty() {
            return;
        }
        let of_kind = |kind: Kind| document.ids().filter(move |&id| document[id].kind == kind);
        let elements: FxHashMap<Key, Id> = of_kind(Kind::Element).map(|id| (document.key(id), id)).collect();
        for attribute in of_kind(Kind::Attribute) {
            let Some(&target) = references.get(&document.key(attribute)).and_then(|key| elements.get(key)) else {
                continue;
            };
            let tree = &document.source(target.file).tree;
            if self.mark(attribute.at(document[attribute].parent)) == Mark::Needed {
                self.wanted.insert(target, CHANCE_THAT_A_MENTION_NEEDS);
            }
            let around = std::iter::once(target.node).chain(tree.ancestors(target.node));
            self.referred_to
                .extend(around.take_while(|&node| !tree.holds(node, attribute.node)).map(|node| target.at(node)));
        }
    }
}

/// Pairs of a referring attribute and the attribute that holds its id.
fn matches(source: &Source) -> Vec<(NodeId, NodeId)> {
    let columns = columns(source);
    let mut owners: FxHashMap<&str, Vec<(usize, NodeId)>> = FxHashMap::default();
    let is_unique: Vec<bool> = columns.iter().map(|column| column.distinct_values() == column.cells.len()).collect();
    for (index, column) in columns.iter().enumerate().filter(|&(index, _)| is_unique[index]) {
        column.cells.iter().for_each(|&(value, node)| owners.entry(value).or_default().push((index, node)));
    }
    owners.retain(|_, owners| owners.len() <= MOST_OWNERS);

    let mut pairs = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let owner_in = |ids: usize, value: &str| Some(owners.get(value)?.iter().find(|owner| owner.0 == ids)?.1);
        let found = owners.get(column.cells[0].0).into_iter().flatten().map(|owner| owner.0).find_map(|ids| {
            let targets: Vec<NodeId> = column.cells.iter().map(|cell| owner_in(ids, cell.0)).collect::<Option<_>>()?;
            // Of two columns with the same values, each could be the ids. The one that comes first is, unless it says otherwise.
            let is_mutual = is_unique[index] && column.cells.len() == columns[ids].cells.len();
            let is_second = says_reference(column.name) || (ids < index && !says_reference(columns[ids].name));
            (ids != index && (!is_mutual || is_second) && is_plausible(column, &columns[ids])).then_some(targets)
        });
        pairs.extend(column.cells.iter().map(|cell| cell.1).zip(found.unwrap_or_default()));
    }
    pairs
}

fn says_reference(name: &str) -> bool {
    name.to_ascii_lowercase().contains("ref")
}

fn is_plausible(references: &Column<'_>, ids: &Column<'_>) -> bool {
    let stem = references.name.bytes().zip(ids.name.bytes()).take_while(|(one, other)| one == other).count();
    let is_named_so = says_reference(references.name) || stem >= SHORTEST_STEM || references.name == ids.name;
    // Small numbers match by chance.
    let has_words = references.cells.iter().all(|cell| cell.0.contains(char::is_alphabetic));
    is_named_so || (has_words && references.distinct_values() >= FEWEST_MATCHES)
}

/// In the order of their first attributes. A name whose values repeat is split by the names of its elements.
fn columns(source: &Source) -> Vec<Column<'_>> {
    let tree = &source.tree;
    let mut by_name: FxHashMap<&str, Column<'_>> = FxHashMap::default();
    for node in tree.ids().filter(|&node| tree[node].kind == Kind::Attribute && !tree.is_leaf(node)) {
        let (name, value) = (source.name(node), source.slice(tree[node].inner).trim_start_matches('#'));
        if !value.is_empty() {
            by_name.entry(name).or_insert_with(|| Column { name, cells: Vec::new() }).cells.push((value, node));
        }
    }
    let mut columns = Vec::new();
    for mut column in by_name.into_values() {
        if column.distinct_values() == column.cells.len() {
            columns.push(column);
            continue;
        }
        let element = |cell: &(&str, NodeId)| source.name(tree[cell.1].parent);
        column.cells.sort_by_key(element);
        let parts = column.cells.chunk_by(|one, other| element(one) == element(other));
        columns.extend(parts.map(|cells| Column { name: column.name, cells: cells.to_vec() }));
    }
    columns.sort_by_key(|column| column.cells[0].1);
    columns
}

//! Which names have no definition, and which definitions have no use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Source};
use crate::edit::Id;
use crate::syntax::{Flags, Kind, Mention, NodeId, Space, Spaces, Symbol, Tree};

/// Whether a name in `space` belongs to no function or block.
fn is_global(source: &Source, mention: &Mention, space: Space) -> bool {
    mention.symbol.space == space && mention.symbol == Symbol::global(space, source.slice(mention.label))
}

/// A node that defines something. It is alive if the unit around it is, and something alive mentions it.
#[derive(Debug, Default)]
struct Unit {
    node: NodeId,
    inner: Vec<usize>,
    defines: Vec<Symbol>,
    mentions: Vec<(NodeId, Symbol)>,
    rooted: bool,
}

/// In document order, so the file itself comes first.
#[derive(Debug)]
pub(super) struct Units(Vec<Unit>);

impl Units {
    fn new(tree: &Tree) -> Self {
        let mut definitions: Vec<_> = tree.definitions.iter().collect();
        definitions.sort_by_key(|definition| definition.node);
        let (mut units, mut outer) = (Vec::<Unit>::new(), Vec::new());
        let innermost = |units: &[Unit], outer: &[usize], node: NodeId| {
            let mut at = units.partition_point(|unit| unit.node <= node) - 1;
            while !tree.holds(units[at].node, node) {
                at = outer[at];
            }
            at
        };
        for same_node in definitions.chunk_by(|one, other| one.node == other.node) {
            let (node, index) = (same_node[0].node, units.len());
            outer.push(if node == 0 { 0 } else { innermost(&units, &outer, node) });
            if node != 0 {
                units[outer[index]].inner.push(index);
            }
            let defines = same_node.iter().map(|definition| definition.symbol).collect();
            units.push(Unit { node, defines, rooted: same_node.iter().any(|it| it.rooted), ..Unit::default() });
        }
        // Prefixes are most of the mentions, and their declarations are never collected.
        for mention in tree.mentions.iter().filter(|it| it.symbol.space != Space::Prefix) {
            let at = innermost(&units, &outer, mention.node);
            units[at].mentions.push((mention.node, mention.symbol));
        }
        Self(units)
    }
}

impl Source {
    fn units(&self) -> &[Unit] {
        &self.units.get_or_init(|| Units::new(&self.tree)).0
    }
}

impl Document {
    /// The names that are mentioned, need a definition, and have none.
    pub(super) fn dangling(&self) -> &FxHashSet<Symbol> {
        self.derived.dangling.get_or_init(|| {
            let trees = || self.sources().map(|(_, source)| &source.tree);
            let mentions = trees().flat_map(|tree| &tree.mentions).map(|mention| mention.symbol);
            let mut names: FxHashSet<_> =
                mentions.filter(|it| it.space.cascades() && it.space != Space::Prefix).collect();
            for definition in trees().flat_map(|tree| &tree.definitions) {
                names.remove(&definition.symbol);
            }
            names
        })
    }

    /// The assignments to variables that no script declares, with their files.
    pub(super) fn undeclared(&self) -> Vec<(u32, Mention)> {
        let mentions = self.sources().flat_map(|(file, source)| source.tree.mentions.iter().map(move |it| (file, *it)));
        let mut found: Vec<_> =
            mentions.filter(|(file, it)| is_global(self.source(*file), it, Space::Assigned)).collect();
        if !found.is_empty() {
            let definitions = self.sources().flat_map(|(_, source)| &source.tree.definitions);
            let declared: FxHashSet<Symbol> = definitions.map(|definition| definition.symbol).collect();
            found.retain(|(_, mention)| !declared.contains(&mention.symbol.in_space(Space::Script)));
        }
        found
    }

    /// Whether a script uses a name that nothing declares, and did not do so in `before`.
    pub fn has_lost_a_declaration(&self, before: &Self) -> bool {
        let free = self.free_names();
        !free.is_empty() && !free.is_subset(&before.free_names())
    }

    fn free_names(&self) -> FxHashSet<Symbol> {
        let mut names = FxHashSet::default();
        for (_, source) in self.sources() {
            let mentions = source.tree.mentions.iter().filter(|it| is_global(source, it, Space::Script));
            names.extend(mentions.map(|mention| mention.symbol));
        }
        for definition in self.sources().flat_map(|(_, source)| &source.tree.definitions) {
            names.remove(&definition.symbol);
        }
        names
    }

    /// Whether a definition in a script is a method or an entry of an object, and not a variable or a function.
    pub fn is_member(&self, definition: Id) -> bool {
        let parent = &self[definition.at(self[definition].parent)];
        self[definition].kind != Kind::Statement && !(parent.kind == Kind::Statement && parent.is(Flags::NEEDS_ITEM))
    }

    /// Whether a definition of `symbol` at `id` may go once nothing mentions it.
    pub fn is_collectable(&self, id: Id, symbol: Symbol, spaces: Spaces) -> bool {
        spaces.contains(symbol.space) && (id.node != 0 || self.input.linked.contains(&symbol)) && self.can_remove(id)
    }

    /// The outermost definitions in `spaces` that nothing alive mentions.
    pub fn unused(&self, spaces: Spaces) -> Vec<Id> {
        self.unused_without(Vec::new(), spaces)
    }

    /// The same, as if the nodes `gone` were removed.
    pub(super) fn unused_without(&self, mut gone: Vec<Id>, spaces: Spaces) -> Vec<Id> {
        let holds = |outer: Id, id: Id| outer.file == id.file && (outer.node..self[outer].after).contains(&id.node);
        let (pinned, once_pinned) = (self.pinned(), self.once_pinned());
        let is_optional = |file: u32, unit: &Unit| {
            let id = Id { file, node: unit.node };
            // A processor may evaluate a variable that nothing uses, so one that the failure named stays for good.
            let is_variable = unit.defines.iter().any(|symbol| symbol.space == Space::Variable);
            let is_held = unit.rooted || if is_variable { once_pinned } else { pinned }.is_some_and(|it| holds(id, it));
            !is_held && unit.defines.iter().all(|&it| self.is_collectable(id, it, spaces))
        };
        let has_collectable =
            |source: &Source| source.tree.definitions.iter().any(|it| !it.rooted && spaces.contains(it.symbol.space));
        if !self.sources().any(|(_, source)| has_collectable(source)) {
            return Vec::new();
        }

        gone.sort_unstable();
        gone.dedup_by(|next, last| holds(*last, *next));
        let is_gone = |id: Id| {
            let earlier = &gone[..gone.partition_point(|&removed| removed <= id)];
            earlier.last().is_some_and(|&removed| holds(removed, id))
        };
        // Marks what is alive, starting from the files. A unit that nothing has mentioned yet waits under
        // each of its names, and is looked at again when one of them is mentioned.
        let (mut wanted, mut alive) = (FxHashSet::default(), FxHashSet::default());
        let mut waiting: FxHashMap<Symbol, Vec<(u32, usize)>> = FxHashMap::default();
        let mut reached: Vec<(u32, usize)> = self.sources().map(|(file, _)| (file, 0)).collect();
        while let Some((file, index)) = reached.pop() {
            let unit = &self.source(file).units()[index];
            if is_gone(Id { file, node: unit.node }) {
                continue;
            }
            if is_optional(file, unit) && !unit.defines.iter().any(|symbol| wanted.contains(symbol)) {
                unit.defines.iter().for_each(|&symbol| waiting.entry(symbol).or_default().push((file, index)));
            } else if alive.insert((file, index)) {
                reached.extend(unit.inner.iter().map(|&inner| (file, inner)));
                for &(node, symbol) in &unit.mentions {
                    if !wanted.contains(&symbol) && !is_gone(Id { file, node }) {
                        wanted.insert(symbol);
                        reached.extend(waiting.remove(&symbol).unwrap_or_default());
                    }
                }
            }
        }
        let dead = waiting.into_values().flatten().filter(|unit| !alive.contains(unit));
        let mut dead: Vec<Id> =
            dead.map(|(file, index)| Id { file, node: self.source(file).units()[index].node }).collect();
        dead.sort_unstable();
        dead.dedup();
        dead
    }
}

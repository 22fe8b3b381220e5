//! Entities: what is declared, and whether each reference is well-formed. Nothing is expanded
//! without a bound, and nothing is fetched.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use super::lexical::{self, Reference, is_referable_char};
use crate::syntax::{Builder, NodeId, Space, Symbol};

/// Far above any real namespace name; an entity bomb in one stops here.
const MOST_EXPANSIONS: usize = 256;

pub(super) enum Entity {
    Internal(String),
    External,
    Unparsed,
}

/// An entity's name, and whether it is used in an attribute's value.
type Usage = (String, bool);

#[derive(Default)]
pub(super) struct Entities {
    pub general: FxHashMap<String, Entity>,
    pub parameters: FxHashMap<String, Entity>,
    pub standalone: bool,
    /// There may be declarations that were not read, so an unknown name is no error.
    pub is_partial: bool,
    pub has_doctype: bool,
    /// For each element name, the prefixes that the DTD binds by default.
    pub defaults: FxHashMap<String, Vec<(String, String)>>,
    /// For each element name, the attributes with a prefix that the DTD gives it by default.
    pub prefixed_defaults: Rc<FxHashMap<String, Vec<String>>>,
    /// The names of the entities in the order of their declarations, with `%` before a parameter entity's.
    pub declared: Vec<String>,
    /// The same for the references to parameter entities.
    pub included: Vec<String>,
    /// Element and attribute names whose type is not CDATA.
    pub tokenized: FxHashSet<(String, String)>,
    /// Prefixes that a replacement text takes from the place of its use.
    pub free_prefixes: Vec<String>,
    used: Vec<(Usage, usize)>,
    seen: FxHashSet<Usage>,
    prefixes_of: FxHashMap<String, Vec<String>>,
}

impl Entities {
    pub fn default_namespaces(&self, element: &str) -> &[(String, String)] {
        self.defaults.get(element).map_or(&[], Vec::as_slice)
    }

    /// Returns true if the entity's text lies in another file, so that it may use any prefix.
    fn is_unread(&self, name: &str) -> bool {
        self.general.get(name).map_or(self.is_partial, |entity| matches!(entity, Entity::External))
    }

    /// Section 3.3.3, for namespace names.
    pub fn normalized(&self, element: &str, attribute: &str, value: &str) -> String {
        let (mut text, mut pending, mut expansions) = (String::new(), vec![value], 0);
        while let Some(rest) = pending.pop() {
            let (plain, rest) = rest.split_at(rest.find('&').unwrap_or(rest.len()));
            text.extend(plain.chars().map(|c| if c.is_ascii_whitespace() { ' ' } else { c }));
            let Some((found, length)) = lexical::reference(rest) else { continue };
            pending.push(&rest[length..]);
            match found {
                Reference::Character(c) | Reference::Predefined(c) => text.push(c),
                Reference::Entity(name) => match self.general.get(name) {
                    Some(Entity::Internal(inner)) if expansions < MOST_EXPANSIONS && text.len() < 1 << 16 => {
                        expansions += 1;
                        pending.push(inner);
                    }
                    _ => text += &rest[..length],
                },
            }
        }
        if !self.tokenized.is_empty() && self.tokenized.contains(&(element.to_owned(), attribute.to_owned())) {
            return text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        text
    }
}

pub(super) fn symbol(builder: &Builder, name: &str) -> Symbol {
    builder.local(Space::Entity, name, 0)
}

/// What one replacement text holds, apart from the entities that it refers to in turn.
struct Scanned {
    fault: Option<&'static str>,
    uses: Vec<Usage>,
    free_prefixes: Vec<String>,
}

impl Parser<'_, '_> {
    pub(super) fn reference(&mut self, range: Range<usize>, node: NodeId, in_attribute: bool) {
        match lexical::reference(&self.text[range.clone()]) {
            None => self.fault(range.start, "an & that starts no reference"),
            Some((Reference::Character(c), _)) if !is_referable_char(c, self.xml11) => {
                self.fault(range.start, "a reference to a character that XML does not allow");
            }
            Some((Reference::Entity(name), _)) => {
                self.builder.mention(symbol(self.builder, name), node, range.clone());
                let usage = (name.to_owned(), in_attribute);
                if self.entities.seen.insert(usage.clone()) {
                    self.entities.used.push((usage, range.start));
                    if self.entities.is_unread(name) {
                        self.namespaces.pin_all(self.builder);
                    }
                }
                if !in_attribute && !self.is_fragment {
                    self.use_prefixes_of(name, node, range.start);
                }
            }
            Some(_) => {}
        }
    }

    /// Markup in an entity needs its prefixes bound wherever the entity is used.
    fn use_prefixes_of(&mut self, name: &str, node: NodeId, at: usize) {
        if !self.entities.prefixes_of.contains_key(name) {
            let (mut prefixes, mut pending) = (Vec::new(), vec![name.to_owned()]);
            let mut visited = FxHashSet::default();
            while let Some(name) = pending.pop().filter(|_| visited.len() < MOST_EXPANSIONS) {
                if visited.insert(name.clone()) {
                    let scanned = self.scan(&(name, false));
                    prefixes.extend(scanned.free_prefixes);
                    pending.extend(scanned.uses.into_iter().map(|(name, _)| name));
                }
            }
            prefixes.sort_unstable();
            prefixes.dedup();
            self.entities.prefixes_of.insert(name.to_owned(), prefixes);
        }
        for prefix in self.entities.prefixes_of[name].clone() {
            match self.namespaces.symbol(&prefix) {
                Some(symbol) => self.builder.mention(symbol, node, at..at),
                None if self.namespaces.uri(&prefix).is_some() => {}
                None => self.namespace_fault(at, "an entity that uses a prefix which is not declared"),
            }
        }
    }

    /// Well-formedness constraints: Entity Declared, Parsed Entity, No External Entity References,
    /// No < in Attribute Values, and section 4.3.2.
    fn scan(&self, (name, in_attribute): &Usage) -> Scanned {
        let plain = |fault| Scanned { fault, uses: Vec::new(), free_prefixes: Vec::new() };
        let text = match self.entities.general.get(name) {
            None if self.entities.is_partial && !self.entities.standalone => return plain(None),
            None => return plain(Some("an entity that is not declared")),
            Some(Entity::Unparsed) => return plain(Some("a reference to an unparsed entity")),
            Some(Entity::External) => return plain(in_attribute.then_some("an external entity in an attribute")),
            Some(Entity::Internal(text)) if *in_attribute && text.contains('<') => {
                return plain(Some("an entity that puts < in an attribute's value"));
            }
            Some(Entity::Internal(text)) => text,
        };
        let mut builder = Builder::new(&super::Xml, text.len(), 0, true);
        let mut parser = Parser::new(&mut builder, text);
        (parser.is_fragment, parser.xml11) = (true, self.xml11);
        parser.entities.prefixed_defaults = Rc::clone(&self.entities.prefixed_defaults);
        if *in_attribute {
            text.match_indices('&').for_each(|(at, _)| parser.reference(at..text.len(), 0, true));
        } else {
            parser.content(0);
        }
        let Entities { used, free_prefixes, .. } = parser.entities;
        let fault = builder.faults().ill_formed.map(|_| "an entity whose text is not well-formed");
        Scanned { fault, uses: used.into_iter().map(|(usage, _)| usage).collect(), free_prefixes }
    }

    /// Visits each entity in use once. Well-formedness constraint: No Recursion.
    pub(super) fn check_entities(&mut self) {
        let mut is_finished: FxHashMap<Usage, bool> = FxHashMap::default();
        for (usage, at) in std::mem::take(&mut self.entities.used) {
            let mut pending = vec![(usage, false)];
            while let Some((usage, is_leaving)) = pending.pop() {
                match is_finished.get(&usage) {
                    _ if is_leaving => drop(is_finished.insert(usage, true)),
                    Some(true) => {}
                    Some(false) => self.fault(at, "an entity that refers to itself"),
                    None => {
                        let scanned = self.scan(&usage);
                        if let Some(fault) = scanned.fault {
                            self.fault(at, fault);
                        }
                        is_finished.insert(usage.clone(), false);
                        pending.push((usage, true));
                        pending.extend(scanned.uses.into_iter().map(|usage| (usage, false)));
                    }
                }
            }
        }
    }
}

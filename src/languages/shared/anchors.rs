//! Ties what points at an id to the attribute that has it: `href="#top"`, `for="name"` and `url(#shade)`.
//!
//! A reference then goes with its target, and neither value is cut. So a link that resolves never becomes a broken one.

use rustc_hash::FxHashMap;

use super::name_in_markup;
use crate::syntax::{Builder, Flags, Kind, NodeId, Removal, Space, Span};

/// Reads a file of markup, all of whose nodes are built.
pub fn tie(builder: &mut Builder, text: &str) {
    if !["\"#", "'#", "=#", "(#", "for="].iter().any(|sign| text.contains(sign)) {
        return;
    }
    let mut ids: FxHashMap<&str, NodeId> = FxHashMap::default();
    let mut references: Vec<(&str, NodeId)> = Vec::new();
    for node in 0..builder.next_id() {
        let (kind, whole) = (builder[node].kind, &text[builder[node].span.range()]);
        let is_innermost_statement = || kind == Kind::Statement && !builder[node].is_script() && !whole.contains('{');
        if kind == Kind::Attribute && builder[node].after > node + 1 {
            let value = &text[builder[node].inner.range()];
            match whole[name_in_markup(kind, whole)].rsplit(':').next().unwrap_or_default() {
                "id" => _ = ids.insert(value, node),
                "for" => references.push((value, node)),
                "href" | "usemap" => references.extend(value.strip_prefix('#').map(|id| (id, node))),
                "style" => {}
                _ => references.extend(in_url(value).map(|id| (id, node))),
            }
        } else if is_innermost_statement() {
            references.extend(in_url(whole).map(|id| (id, node)));
        }
    }
    let mut targets = Vec::new();
    for (id, node) in references {
        builder.mention_at(builder.local(Space::Component, id, 0), node, Span::at(builder[node].span.start));
        let Some(&target) = ids.get(id).filter(|_| !id.is_empty()) else { continue };
        keep_value(builder, node);
        targets.push((target, id));
    }
    targets.sort_unstable();
    targets.dedup();
    for (target, id) in targets {
        builder.define(builder.local(Space::Component, id, 0), target, true);
        keep_value(builder, target);
    }
}

fn in_url(text: &str) -> Option<&str> {
    let address = text.split_once("url(")?.1.split_once(')')?.0;
    address.trim_matches(['"', '\'', ' ']).strip_prefix('#')
}

fn keep_value(builder: &mut Builder, holder: NodeId) {
    for node in holder + 1..builder[holder].after {
        builder[node].unset(Flags::TEXTUAL).removal = Removal::Never;
    }
}

//! Data as a fuzzer of query engines writes it: random names and values, namespaces, text in every
//! element. The test runs a path query, and needs an id on what it selects.

use fastrand::Rng;
use roxmltree::{Document, Node};

use super::Test;
use super::tree::{Attribute, Tree};

fn letters(rng: &mut Rng, lengths: std::ops::Range<usize>) -> String {
    (0..rng.usize(lengths)).map(|_| rng.alphabetic()).collect()
}

fn value(rng: &mut Rng) -> String {
    match rng.u8(..5) {
        0 => rng.bool().to_string(),
        1 => rng.i32(..).to_string(),
        2 => format!("{}.{}", rng.i32(-99_999..99_999), rng.u16(..9999)),
        _ => {
            let character = |rng: &mut Rng| Some(rng.char('!'..='~')).filter(|c| !"\"<>&".contains(*c)).unwrap_or(' ');
            letters(rng, 1..2) + &(0..rng.usize(..20)).map(|_| character(rng)).collect::<String>()
        }
    }
}

fn attribute(name: String, value: String) -> Attribute {
    Attribute { name, value, is_needed: false }
}

pub fn document(rng: &mut Rng) -> Tree {
    let namespaces: Vec<String> = (0..rng.usize(2..7)).map(|_| letters(rng, 2..20)).collect();
    let mut tree = Tree(Vec::new());
    for count in 0..rng.usize(20..60) {
        let parent = rng.usize(count / 3..count.max(1));
        let name = format!("{}{}", rng.uppercase(), rng.u8(1..36));
        let id = tree.add(rng, parent, &name);
        let prefixes = [String::new(), format!(":{}", letters(rng, 1..4)), format!(":{}", letters(rng, 4..6))];
        for prefix in prefixes {
            let namespace = namespaces[rng.usize(..namespaces.len())].clone();
            tree.0[id].attributes.extend((rng.f32() < 0.22).then(|| attribute(format!("xmlns{prefix}"), namespace)));
        }
        let in_scope = std::iter::once(id).chain(tree.ancestors(id)).flat_map(|it| &tree.0[it].attributes);
        let prefixes: Vec<&str> = in_scope.filter_map(|it| it.name.strip_prefix("xmlns:")).collect();
        if let Some(prefix) = rng.choice(prefixes).filter(|_| rng.f32() < 0.25) {
            tree.0[id].name = format!("{prefix}:{name}");
        }
        tree.0[id].attributes.push(attribute("id".to_owned(), rng.u16(1..1000).to_string()));
        for place in 0..rng.u8(..5) {
            let name = format!("{}{}", rng.lowercase(), 5 * place + rng.u8(..5));
            tree.0[id].attributes.push(attribute(name, value(rng)));
        }
        tree.0[id].text = value(rng);
    }
    tree
}

struct Step {
    namespace: String,
    name: String,
    is_child: bool,
    /// Each attribute that it must have, with its value unless any will do.
    attributes: Vec<(String, Option<String>)>,
}

impl Step {
    fn accepts(&self, node: &Node<'_, '_>) -> bool {
        let has = |(name, wanted): &(String, Option<String>)| {
            node.attribute(name.as_str())
                .is_some_and(|it| wanted.as_ref().map_or(!it.is_empty(), |wanted| it == wanted))
        };
        node.tag_name().name() == self.name
            && node.tag_name().namespace().unwrap_or("") == self.namespace
            && self.attributes.iter().all(has)
    }
}

/// Gives the test, and the tree of the smallest answer that keeps the names as they are spelled.
pub fn plant(tree: &Tree, rng: &mut Rng) -> (Test, Tree) {
    let leaf = rng.usize(1..tree.0.len());
    let outer = rng.usize(..=3);
    let mut path = rng.choose_multiple(tree.ancestors(leaf), outer);
    path.push(leaf);
    path.sort_unstable();
    let selected = path[rng.usize(..path.len())];
    let (mut steps, mut answer) = (Vec::new(), Tree(Vec::new()));
    let mut bindings = std::collections::BTreeMap::new();
    for (place, &id) in path.iter().enumerate() {
        let element = &tree.0[id];
        let (declaration, name) = match element.name.split_once(':') {
            Some((prefix, name)) => (format!("xmlns:{prefix}"), name),
            None => ("xmlns".to_owned(), element.name.as_str()),
        };
        let mut in_scope = std::iter::once(id).chain(tree.ancestors(id)).flat_map(|it| &tree.0[it].attributes);
        let namespace = in_scope.find(|it| it.name == declaration).map(|it| it.value.clone()).unwrap_or_default();
        let mut attributes = Vec::from_iter((id == selected).then(|| ("id".to_owned(), None)));
        let others: Vec<&Attribute> = element.attributes.iter().skip_while(|it| it.name != "id").skip(1).collect();
        if let Some(other) = rng.choice(others).filter(|_| rng.bool()) {
            attributes.push((other.name.clone(), rng.bool().then(|| other.value.clone())));
        }
        let copy = answer.add(rng, place.saturating_sub(1), &element.name);
        let is_new = bindings.insert(declaration.clone(), namespace.clone()).unwrap_or_default() != namespace;
        let needed = attributes.iter().cloned().chain(is_new.then(|| (declaration, Some(namespace.clone()))));
        answer.0[copy].is_needed = true;
        answer.0[copy].attributes = needed
            .map(|(name, value)| Attribute { name, value: value.unwrap_or("1".to_owned()), is_needed: true })
            .collect();
        let is_child = place > 0 && element.parent == path[place - 1];
        steps.push(Step { namespace, name: name.to_owned(), is_child, attributes });
    }
    let test = move |document: &Document<'_>| {
        let found = steps.iter().fold(vec![document.root()], |outer, step| {
            let inner = outer.into_iter().flat_map(|node| {
                node.descendants().skip(1).filter(move |it| !step.is_child || it.parent() == Some(node))
            });
            inner.filter(|it| step.accepts(it)).collect()
        });
        !found.is_empty()
    };
    (Box::new(test), answer)
}

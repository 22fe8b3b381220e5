//! Random documents, in which a problem marks what its failure needs.

use fastrand::Rng;

/// All of one length, so that the smallest answer does not depend on which one stays as the root.
const NAMES: [&str; 10] = ["item", "part", "unit", "note", "link", "list", "cell", "zone", "slot", "page"];
const ATTRIBUTES: [&str; 10] = ["id", "name", "type", "ref", "lang", "size", "state", "owner", "date", "rank"];
const WORDS: [&str; 12] =
    ["amber", "brook", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "knoll", "larch", "marsh"];

#[derive(Clone, Copy)]
pub struct Shape {
    pub elements: usize,
    /// The chance that an element goes into the one made just before it.
    pub depth: f32,
    /// How strongly elements gather under the first few, from 1 up.
    pub width: i32,
    pub most_attributes: usize,
    pub most_words: usize,
}

pub struct Attribute {
    pub name: String,
    pub value: String,
    pub is_needed: bool,
}

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub parent: usize,
    pub attributes: Vec<Attribute>,
    pub children: Vec<usize>,
    pub text: String,
    pub is_needed: bool,
    pub needed_text: String,
}

/// The root comes first, and each parent before its children.
pub struct Tree(pub Vec<Element>);

pub fn word(rng: &mut Rng) -> String {
    format!("{}{}", WORDS[rng.usize(..WORDS.len())], rng.u8(..100))
}

impl Tree {
    pub fn random(rng: &mut Rng, shape: Shape) -> Self {
        let mut tree = Self(Vec::new());
        for count in 0..shape.elements {
            let anywhere = (rng.f32().powi(shape.width) * count as f32) as usize;
            let parent = if count > 0 && rng.f32() < shape.depth { count - 1 } else { anywhere };
            let id = tree.add(rng, parent, "");
            tree.0[id].name = NAMES[rng.usize(..NAMES.len())].to_owned();
            let first = rng.usize(..ATTRIBUTES.len());
            for name in ATTRIBUTES.iter().cycle().skip(first).take(rng.usize(..=shape.most_attributes)) {
                tree.0[id].attributes.push(Attribute { name: (*name).to_owned(), value: word(rng), is_needed: false });
            }
        }
        for element in tree.0.iter_mut().filter(|element| element.children.is_empty()) {
            element.text = (0..rng.usize(..=shape.most_words)).map(|_| word(rng)).collect::<Vec<_>>().join(" ");
        }
        tree
    }

    /// A root over records that all have the same elements and attributes, as an export has.
    pub fn table(rng: &mut Rng) -> Self {
        // For each element of a record, the place of its parent in the record.
        let parents = [None, Some(0), Some(0), Some(2), Some(2)];
        let attributes = parents.map(|_| rng.usize(1..6));
        let mut tree = Self(vec![Element { name: "list".to_owned(), ..Element::default() }]);
        for _ in 0..rng.usize(8..20) {
            let first = tree.0.len();
            for (place, parent) in parents.into_iter().enumerate() {
                let parent = parent.map_or(0, |parent| first + parent);
                let attribute =
                    |name: &&str| Attribute { name: (*name).to_owned(), value: word(rng), is_needed: false };
                let attributes = ATTRIBUTES[place..][..attributes[place]].iter().map(attribute).collect();
                let text = if parents.contains(&Some(place)) { String::new() } else { word(rng) };
                tree.0[parent].children.push(first + place);
                tree.0.push(Element { name: NAMES[place].to_owned(), parent, attributes, text, ..Element::default() });
            }
        }
        tree
    }

    /// Adds an element at a random place among the children of `parent`.
    pub fn add(&mut self, rng: &mut Rng, parent: usize, name: &str) -> usize {
        let id = self.0.len();
        if id > 0 {
            let at = rng.usize(..=self.0[parent].children.len());
            self.0[parent].children.insert(at, id);
        }
        self.0.push(Element { name: name.to_owned(), parent, ..Element::default() });
        id
    }

    pub fn ancestors(&self, id: usize) -> Vec<usize> {
        std::iter::successors(Some(id), |&id| (id > 0).then(|| self.0[id].parent)).skip(1).collect()
    }

    /// Elements, attributes and texts.
    pub fn nodes(&self) -> usize {
        self.0.iter().map(|element| 1 + element.attributes.len() + usize::from(!element.text.is_empty())).sum()
    }

    pub fn write(&self, id: usize, depth: usize) -> String {
        let Element { name, attributes, children, text, .. } = &self.0[id];
        let attributes: String = attributes.iter().map(|it| format!(" {}=\"{}\"", it.name, it.value)).collect();
        let indent = format!("\n{}", "  ".repeat(depth.min(8)));
        let inner: String =
            children.iter().map(|&child| format!("{indent}  {}", self.write(child, depth + 1))).collect();
        match (text.as_str(), inner.as_str()) {
            ("", "") => format!("<{name}{attributes}/>"),
            (_, "") => format!("<{name}{attributes}>{text}</{name}>"),
            _ => format!("<{name}{attributes}>{text}{inner}{indent}</{name}>"),
        }
    }

    /// The needed parts alone, under one more element if they need a root, and how many nodes that is.
    pub fn smallest(&self) -> (String, usize) {
        let tops = self.needed(0);
        let count = |element: &Element| {
            let attributes = element.attributes.iter().filter(|it| it.is_needed).count();
            usize::from(element.is_needed) + attributes + usize::from(!element.needed_text.is_empty())
        };
        let nodes: usize = self.0.iter().map(count).sum();
        if tops.len() == 1 { (tops.concat(), nodes) } else { (format!("<root>{}</root>", tops.concat()), nodes + 1) }
    }

    fn needed(&self, id: usize) -> Vec<String> {
        let Element { name, attributes, children, is_needed, needed_text, .. } = &self.0[id];
        let inner: Vec<String> = children.iter().flat_map(|&child| self.needed(child)).collect();
        let attributes: String =
            attributes.iter().filter(|it| it.is_needed).map(|it| format!(" {}=\"{}\"", it.name, it.value)).collect();
        match needed_text.clone() + &inner.concat() {
            _ if !is_needed => inner,
            content if content.is_empty() => vec![format!("<{name}{attributes}/>")],
            content => vec![format!("<{name}{attributes}>{content}</{name}>")],
        }
    }
}

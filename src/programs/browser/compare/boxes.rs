//! Differences in the sizes of elements.

use std::collections::HashMap;

use serde::Deserialize;

use super::{Difference, Names, short_name};

/// Browsers round the height of a line and the width of a text differently, so less than this is no difference.
const LEAST_PIXELS: f64 = 3.0;
const LEAST_SHARE: f64 = 0.08;

/// Lists the elements of the body that are shown, each before those inside it.
pub(super) const SCRIPT: &str = r#"(() => {
    const boxes = [];
    const walk = (parent, place) => [...parent.children].forEach((element, index) => {
        const {width, height} = element.getBoundingClientRect();
        const [tag, id, classes] = [element.localName, element.getAttribute("id") ?? "", [...element.classList]];
        boxes.push({place: `${place}${index}/`, tag, id, classes, size: [width, height]});
        walk(element, `${place}${index}/`);
    });
    walk(document.body ?? document, "");
    return JSON.stringify(boxes);
})()"#;

#[derive(Clone, Debug, Deserialize)]
pub(super) struct ElementBox {
    /// The numbers of the children that lead to it. It starts with the place of its parent.
    place: String,
    tag: String,
    id: String,
    classes: Vec<String>,
    size: [f64; 2],
}

impl ElementBox {
    /// Words that tell the element from most others.
    fn name(&self) -> String {
        let (tag, id) = (short_name(&self.tag), short_name(&self.id));
        match self.classes.first().map(|class| short_name(class)).filter(|class| !class.is_empty()) {
            _ if !id.is_empty() => format!("the '{tag}' with the id '{id}'"),
            Some(class) => format!("the '{tag}' of the class '{class}'"),
            None => format!("the '{tag}'"),
        }
    }
}

/// All differences, the best to keep first: the largest of those that no element inside accounts for.
pub(super) fn between(ours: &[ElementBox], theirs: &[ElementBox], names: Names<'_>) -> Vec<Difference> {
    let Names { subject, reference } = names;
    let theirs: HashMap<&str, &ElementBox> = theirs.iter().map(|element| (&*element.place, element)).collect();
    let mut ranked = Vec::new();
    for (side, [more, less]) in [["wider", "narrower"], ["taller", "shorter"]].into_iter().enumerate() {
        let sizes = |element: &ElementBox| {
            let other = theirs.get(&*element.place).filter(|other| other.tag == element.tag)?;
            let (our_size, their_size) = (element.size[side].round(), other.size[side].round());
            let gap = (our_size - their_size).abs();
            (gap >= LEAST_PIXELS.max(LEAST_SHARE * our_size.max(their_size))).then_some((our_size, their_size, gap))
        };
        for (index, element) in ours.iter().enumerate() {
            let Some((our_size, their_size, gap)) = sizes(element) else { continue };
            let inside = ours[index + 1..].iter().take_while(|inner| inner.place.starts_with(&element.place));
            let gaps_inside: f64 = inside.filter_map(sizes).map(|(.., gap)| gap).sum();
            let kind =
                format!("{} is {} in {subject}", element.name(), if our_size > their_size { more } else { less });
            let detail = format!("{kind}: {our_size} px, and {their_size} px in {reference}");
            let rank = if gaps_inside >= gap / 2.0 { 0.0 } else { gap };
            ranked.push((rank, Difference { kind, gap: Some(gap), detail }));
        }
    }
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    ranked.into_iter().map(|(_, difference)| difference).collect()
}

//! Puts the rectangle around a long path in its place.

use std::sync::LazyLock;

use regex::Regex;

use crate::document::Document;
use crate::edit::{Id, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::Kind;

const RISK: f32 = 0.5;
/// In bytes. A shorter path is as easy to read as a rectangle.
const LONG_PATH: u32 = 100;
/// In bytes. Cutting such a path by segment takes dozens of runs, so each half of its rectangle is worth one.
const VERY_LONG_PATH: u32 = 1000;

pub(super) const RECTANGLES: Rewriter = Rewriter {
    spec: Spec {
        name: "svg-rectangles",
        step: "simplifying paths",
        skip: Some(Skip::Values),
        stage: Stage::CHAINS,
        effect: Effect::Removes,
    },
    find: |document| document.ids().filter_map(|id| rectangles(document, id)).flatten().collect(),
};

fn rectangles(document: &Document, id: Id) -> Option<Vec<Rewrite>> {
    let (source, node) = (document.source(id.file), &document[id]);
    if node.kind != Kind::Attribute || node.inner.len() < LONG_PATH || source.name(id.node) != "d" {
        return None;
    }
    let points = end_points(source.slice(node.inner))?;
    let least = |axis: usize| points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min).floor();
    let most = |axis: usize| points.iter().map(|point| point[axis]).fold(f64::MIN, f64::max).ceil();
    let [left, top, right, bottom] = [least(0), least(1), most(0), most(1)];
    let [across, down] = [left.midpoint(right).round(), top.midpoint(bottom).round()];
    let whole = [left, top, right, bottom];
    let halves = [
        [left, top, across, bottom],
        [across, top, right, bottom],
        [left, top, right, down],
        [left, down, right, bottom],
    ];
    let rewrite = |(variant, [left, top, right, bottom]): (u64, [f64; 4])| {
        let ops =
            vec![replace(id.file, node.inner, vec![Piece::Text(format!("M{left} {top}H{right}V{bottom}H{left}z"))])];
        Rewrite::new(id.at(node.parent), "put a rectangle for", RISK, ops).solo(variant)
    };
    let count = if node.inner.len() < VERY_LONG_PATH { 1 } else { 1 + halves.len() };
    Some((0..).zip([whole].into_iter().chain(halves).take(count)).map(rewrite).collect())
}

/// Where each segment of path data ends. `None` if the text is no path.
fn end_points(data: &str) -> Option<Vec<[f64; 2]>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[A-Za-z]").expect("the pattern is fixed")
    });
    let (mut points, mut numbers) = (Vec::new(), Vec::new());
    let (mut command, mut at, mut start) = ('M', [0.0; 2], [0.0; 2]);
    for token in TOKEN.find_iter(data).map(|found| found.as_str()) {
        match token.parse::<f64>() {
            Ok(number) => numbers.push(number),
            Err(_) => (command, numbers) = (token.chars().next()?, Vec::new()),
        }
        let from = if command.is_lowercase() { at } else { [0.0; 2] };
        at = match (command.to_ascii_uppercase(), &numbers[..]) {
            ('Z', _) => start,
            ('H', &[x]) => [from[0] + x, at[1]],
            ('V', &[y]) => [at[0], from[1] + y],
            ('M' | 'L' | 'T', &[x, y])
            | ('S' | 'Q', &[_, _, x, y])
            | ('C', &[_, _, _, _, x, y])
            | ('A', &[_, _, _, _, _, x, y]) => [from[0] + x, from[1] + y],
            _ => continue,
        };
        if command.eq_ignore_ascii_case(&'M') {
            start = at;
        }
        points.push(at);
        numbers.clear();
    }
    (!points.is_empty()).then_some(points)
}

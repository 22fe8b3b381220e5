//! Putting a calculation's result in its place. A wrong guess costs one run, so this knows only the
//! commonest parts of XPath 1.0, and reads a path as the only value of its name in the source.

use rustc_hash::FxHashMap;

use super::stylesheets;
use crate::Format;
use crate::document::{Document, Source};
use crate::edit::{Id, Op, Splice};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::languages::split_name;
use crate::passes::rewrite::{Rewrite, Rewriter};
use crate::syntax::{Flags, Kind, NodeId, Span};

/// In bytes. A smaller saving is not worth a run.
const LEAST_GAIN: usize = 6;
const LONGEST_VALUE: usize = 256;

#[derive(Clone)]
enum Value {
    Number(f64),
    Text(String),
}

impl Value {
    fn number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Text(text) => text.trim_ascii().parse().unwrap_or(f64::NAN),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    fn literal(&self) -> Option<String> {
        match self {
            Self::Number(number) => number.is_finite().then(|| number.to_string()),
            Self::Text(text) => (!text.contains(['\'', '"', '<'])).then(|| format!("'{text}'")),
        }
    }
}

/// By whether it is an attribute, and its local name. `None` where the source has several values.
type SourceValues<'a> = FxHashMap<(bool, &'a str), Option<&'a str>>;

/// Puts a result for a calculation, which makes what it read needless.
pub(super) const CONSTANTS: Rewriter = Rewriter {
    spec: Spec {
        name: "xpath-constants",
        step: "simplifying expressions",
        skip: Some(Skip::Inline),
        stage: Stage::EVALUATE,
        effect: Effect::Removes,
    },
    find: folded,
};

/// From the outside in, so that a part is tried only if the whole has failed.
fn folded(document: &Document) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    let mut in_source = None;
    for (file, source) in stylesheets(document) {
        let (tree, mut values) = (&source.tree, FxHashMap::<NodeId, Value>::default());
        let in_source = in_source.get_or_insert_with(|| source_values(document));
        for node in tree.ids().rev().filter(|&node| tree[node].kind == Kind::Expression) {
            let value =
                if tree.is_leaf(node) { leaf(source, node, in_source) } else { compound(source, node, &values) };
            let Some(value) = value.filter(|value| value.text().len() <= LONGEST_VALUE) else { continue };
            let (span, is_calculation) = (tree[node].span, !tree.is_leaf(node) && !is_path(source, node));
            if let Some(literal) =
                value.literal().filter(|it| is_calculation && it.len() + LEAST_GAIN <= span.len() as usize)
            {
                let splice = Splice::replace(span, vec![literal.as_str().into()]).between_tokens(true);
                rewrites.push(Rewrite::new(Id { file, node }, "work out", 0.4, vec![Op::splice(file, splice)]).solo(0));
            }
            values.insert(node, value);
        }
    }
    rewrites.reverse();
    rewrites
}

fn source_values(document: &Document) -> SourceValues<'_> {
    let mut values = SourceValues::default();
    for (_, source) in document.sources().filter(|(_, source)| source.file.format() == Format::Xml) {
        let tree = &source.tree;
        for node in tree.ids().filter(|&node| matches!(tree[node].kind, Kind::Value | Kind::Text)) {
            let name = (tree[node].kind == Kind::Value, split_name(source.name(tree[node].parent)).1);
            let value = Some(source.slice(tree[node].span)).filter(|value| !value.contains('&'));
            values.entry(name).and_modify(|known| *known = known.filter(|_| *known == value)).or_insert(value);
        }
    }
    values
}

fn leaf(source: &Source, node: NodeId, in_source: &SourceValues<'_>) -> Option<Value> {
    let found = &source.tree[node];
    let text = source.slice(found.inner);
    if found.is(Flags::TEXTUAL) {
        return (!text.contains('&')).then(|| Value::Text(text.to_owned()));
    }
    if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return text.parse().ok().map(Value::Number);
    }
    let name = text.strip_prefix('@').map_or((false, text), |name| (true, name));
    in_source.get(&(name.0, split_name(name.1).1))?.map(|value| Value::Text(value.to_owned()))
}

/// The text before each child, and that after the last.
fn gaps(source: &Source, node: NodeId) -> Vec<&str> {
    let (tree, span) = (&source.tree, source.tree[node].span);
    let starts = std::iter::once(span.start).chain(tree.children(node).map(|child| tree[child].span.end));
    let ends = tree.children(node).map(|child| tree[child].span.start).chain([span.end]);
    starts.zip(ends).map(|(start, end)| source.slice(Span::new(start, end)).trim_ascii()).collect()
}

fn is_path(source: &Source, node: NodeId) -> bool {
    source.tree[node].is(Flags::NEEDS_ITEM) && gaps(source, node).iter().all(|gap| matches!(*gap, "" | "/" | "//"))
}

fn compound(source: &Source, node: NodeId, values: &FxHashMap<NodeId, Value>) -> Option<Value> {
    if is_path(source, node) {
        return values.get(&source.tree.children(node).last()?).cloned();
    }
    let operands: Vec<&Value> = source.tree.children(node).map(|child| values.get(&child)).collect::<Option<_>>()?;
    match &gaps(source, node)[..] {
        ["-", ""] => Some(Value::Number(-operands[0].number())),
        ["", operators @ .., ""] => {
            let mut steps = operators.iter().zip(&operands[1..]);
            steps
                .try_fold(operands[0].number(), |left, (sign, right)| arithmetic(left, sign, right.number()))
                .map(Value::Number)
        }
        [opening, .., ")"] => call(opening.strip_suffix('(')?.trim_ascii(), &operands),
        _ => None,
    }
}

fn arithmetic(left: f64, operator: &str, right: f64) -> Option<f64> {
    Some(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "div" => left / right,
        "mod" => left % right,
        _ => return None,
    })
}

fn call(function: &str, arguments: &[&Value]) -> Option<Value> {
    let halves = |whole: &Value, mark: &Value| {
        whole.text().split_once(&mark.text()).map(|(before, after)| (before.to_owned(), after.to_owned()))
    };
    Some(match (function, arguments) {
        ("", [inner]) => (*inner).clone(),
        ("number", [value]) => Value::Number(value.number()),
        ("round", [value]) => Value::Number((value.number() + 0.5).floor()),
        ("floor", [value]) => Value::Number(value.number().floor()),
        ("ceiling", [value]) => Value::Number(value.number().ceil()),
        ("string-length", [value]) => Value::Number(value.text().chars().count() as f64),
        ("string" | "concat", parts) => Value::Text(parts.iter().map(|part| part.text()).collect()),
        ("normalize-space", [value]) => {
            Value::Text(value.text().split_ascii_whitespace().collect::<Vec<_>>().join(" "))
        }
        ("substring-before", [whole, mark]) => Value::Text(halves(whole, mark).unwrap_or_default().0),
        ("substring-after", [whole, mark]) => Value::Text(halves(whole, mark).unwrap_or_default().1),
        _ => return None,
    })
}

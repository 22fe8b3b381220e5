//! Differences in the value of an expression, and in what a page logs.

use serde_json::Value;

use super::{Difference, Names, Weight, must_keep_half, short_name};
use crate::programs::browser::tab::Console;

/// Gives the expression's value as JSON, or as text where JSON has none for it.
pub(super) fn script(expression: &str) -> String {
    let expression = expression.trim_end_matches([';', ' ', '\n']);
    format!(
        "(async () => (value => typeof value == 'object' || typeof value == 'string' ? JSON.stringify(value) : String(value))\
         (await (\n{expression}\n)))()"
    )
}

pub(super) fn between(ours: &Value, theirs: &Value, names: Names<'_>) -> Option<Difference> {
    let Names { subject, reference } = names;
    let (our_part, their_part) = first_unequal(ours, theirs)?;
    let (kind, gap) = match number(our_part).zip(number(their_part)) {
        Some((our_number, their_number)) if our_number != their_number => {
            let direction = if our_number > their_number { "larger" } else { "smaller" };
            (format!("the value is {direction} in {subject}"), (our_number - their_number).abs())
        }
        _ => (format!("the value is {} in {subject} and {} in {reference}", sort(our_part), sort(their_part)), 0.0),
    };
    let difference = Difference::new(Weight::Changed, kind, [ours.to_string(), theirs.to_string()]);
    Some(must_keep_half(difference, gap))
}

/// The first place at which two values differ, within arrays and objects of the same shape.
fn first_unequal<'a>(ours: &'a Value, theirs: &'a Value) -> Option<(&'a Value, &'a Value)> {
    match (ours, theirs) {
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).find_map(|(ours, theirs)| first_unequal(ours, theirs))
        }
        (Value::Object(ours), Value::Object(theirs)) if ours.keys().eq(theirs.keys()) => {
            ours.values().zip(theirs.values()).find_map(|(ours, theirs)| first_unequal(ours, theirs))
        }
        _ => (ours != theirs).then_some((ours, theirs)),
    }
}

/// A length such as "12px" counts as a number.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.strip_suffix("px")?.parse().ok())
}

/// What must stay of a value that is not compared by size.
fn sort(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(_) => value.to_string(),
        Value::Number(_) => "a number".to_owned(),
        Value::String(text) if text.is_empty() => "empty".to_owned(),
        Value::String(text) if short_name(text) == *text => format!("'{text}'"),
        Value::String(_) => "a text".to_owned(),
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
    }
}

/// The lines that only one of the browsers logs, each known by its first word.
pub(super) fn between_consoles(ours: &[String], theirs: &[String], names: Names<'_>) -> Vec<Difference> {
    let mut found = Vec::new();
    for (side, (lines, others, name)) in
        [(ours, theirs, names.subject), (theirs, ours, names.reference)].into_iter().enumerate()
    {
        let others: std::collections::HashSet<&String> = others.iter().collect();
        for line in lines.iter().filter(|line| !others.contains(line)) {
            let word = short_name(line.strip_prefix(Console::UNCAUGHT).unwrap_or(line));
            let what = if word.is_empty() { "some number or sign".to_owned() } else { format!("a line with '{word}'") };
            let mut values = [format!("{line:?}"), "no such line".to_owned()];
            values.rotate_left(side);
            found.push(Difference::new(Weight::Lost, format!("only {name} logs {what}"), values));
        }
    }
    found
}

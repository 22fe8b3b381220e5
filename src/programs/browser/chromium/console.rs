//! Console messages as DevTools shows them. The protocol gives only the arguments.

use serde_json::Value;

use crate::programs::browser::tab::text;

/// Applies a first argument such as `"%d items"` to those after it.
pub(super) fn formatted(arguments: &[Value]) -> String {
    let Some((first, others)) = arguments.split_first() else { return String::new() };
    let mut others = others.iter();
    let mut message = String::new();
    let template = describe(first);
    let mut characters = template.chars().peekable();
    while let Some(character) = characters.next() {
        let may_take_argument = character == '%' && first["type"] == "string" && others.len() > 0;
        let Some(specifier) = characters.next_if(|&next| may_take_argument && "sdifoOc%".contains(next)) else {
            message.push(character);
            continue;
        };
        match specifier {
            '%' => message.push('%'),
            // This one takes a style.
            'c' => drop(others.next()),
            // V8 has converted the argument to a number or a string already.
            _ => message.extend(others.next().map(describe)),
        }
    }
    others.fold(message, |message, argument| format!("{message} {}", describe(argument)))
}

pub(super) fn describe(object: &Value) -> String {
    let words = ["value", "description"].iter().find_map(|field| object[field].as_str());
    words.map_or_else(
        || object.get("value").map_or_else(|| text(&object["type"]).to_owned(), Value::to_string),
        str::to_owned,
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn specifiers_take_the_arguments_that_there_are() {
        let shown = |words: &[&str]| {
            formatted(&words.iter().map(|word| json!({"type": "string", "value": word})).collect::<Vec<_>>())
        };
        assert_eq!(shown(&["%c%s of %d", "color: red", "one", "2", "more"]), "one of 2 more");
        assert_eq!(shown(&["%s, %s, 5% off", "a"]), "a, %s, 5% off");
    }
}

//! The nodes of valid JSON. Values are expressions, so any of them can take the place of one around it.

use std::ops::Range;

use super::tokens::{Token, escape_length};
use crate::syntax::{Builder, Filler, Kind, NodeId, Removal, Shape};

/// Adds the nodes for the next token. `outside` is the node that holds the whole text.
pub(super) fn add(builder: &mut Builder, text: &str, token: Token, range: Range<usize>, outside: NodeId) {
    let end = range.end;
    match token {
        Token::Key => {
            let member = builder.open(Kind::Part, range.clone());
            builder[member].removal = Removal::Item;
            let key = builder.open(Kind::Part, range.clone());
            builder[key].removal = Removal::Never;
            close_string(builder, text, range);
            return;
        }
        // The space after a colon stays, since it helps a reader.
        Token::Space if builder[builder.current()].kind == Kind::Part => return,
        Token::Space => return builder.characters(text, range),
        Token::Open => return open_value(builder, range, outside),
        Token::Close => builder.close_with(range),
        Token::String => {
            open_value(builder, range.clone(), outside);
            close_string(builder, text, range);
        }
        Token::Literal => {
            open_value(builder, range, outside);
            builder.close();
        }
    }
    // A value has ended, and with it the member that it belongs to.
    if builder[builder.current()].kind == Kind::Part {
        builder.close_with(end..end);
    }
}

fn open_value(builder: &mut Builder, range: Range<usize>, outside: NodeId) {
    let holder = builder.current();
    let is_in_array = holder != outside && builder[holder].kind == Kind::Expression;
    let value = builder.open(Kind::Expression, range);
    builder[value].shape = Shape::Expression;
    builder[value].removal = if is_in_array { Removal::Item } else { Removal::Fill(Filler::Zero) };
}

/// Each escape is a node of its own, so that it goes whole or not at all.
fn close_string(builder: &mut Builder, text: &str, range: Range<usize>) {
    let (mut at, end) = (range.start + 1, range.end - 1);
    if !text[at..end].contains('\\') {
        builder.set_text(builder.current(), at..end);
        return builder.close();
    }
    while at < end {
        let start = at;
        at = text[start..end].find('\\').map_or(end, |plain| start + plain);
        if at > start {
            builder.textual(Kind::Text, start..at, start..at);
        } else {
            at += escape_length(&text[start..end]).expect("the text has been checked");
            builder.leaf(Kind::Reference, start..at);
        }
    }
    builder.close();
}

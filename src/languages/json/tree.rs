//! The nodes of valid JSON. All values have one shape, so any of them can take the place of one around it.

use std::ops::Range;

use super::tokens::{Token, escape_length};
use crate::syntax::{Builder, Filler, Kind, NodeId, Removal, Shape};

/// Adds the nodes for the next token. `outside` is the node that holds the whole text.
pub(super) fn add(builder: &mut Builder, text: &str, token: Token, range: Range<usize>, outside: NodeId) {
    let end = range.end;
    match token {
        Token::Key => {
            let member = builder.open(Kind::Item, range.clone());
            builder[member].removal = Removal::Item;
            let key = builder.open(Kind::Part, range.clone());
            builder[key].removal = Removal::Never;
            close_string(builder, text, range);
            return;
        }
        // The space after a colon stays, since it helps a reader.
        Token::Space if is_in_member(builder, outside) => return,
        Token::Space => return builder.characters(text, range),
        Token::Open => return open_value(builder, Kind::Block, range, outside),
        Token::Close => builder.close_with(range),
        Token::String => {
            open_value(builder, Kind::Expression, range.clone(), outside);
            close_string(builder, text, range);
        }
        Token::Literal => {
            open_value(builder, Kind::Expression, range, outside);
            builder.close();
        }
    }
    // A value has ended, and with it the member that it belongs to.
    if is_in_member(builder, outside) {
        builder.close_with(end..end);
    }
}

fn is_in_member(builder: &Builder, outside: NodeId) -> bool {
    builder.current() != outside && builder[builder.current()].shape == Shape::Unique
}

/// `kind` is for a value that is not an element of an array.
fn open_value(builder: &mut Builder, kind: Kind, range: Range<usize>, outside: NodeId) {
    let is_in_array = builder.current() != outside && !is_in_member(builder, outside);
    let value = builder.open(if is_in_array { Kind::Item } else { kind }, range);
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

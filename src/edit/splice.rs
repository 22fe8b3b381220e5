//! One change to a text.

use std::cmp::Reverse;

use crate::syntax::Span;

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    /// Text of this file that moves, and is still known to come from there.
    Copy(u32, Span),
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub span: Span,
    pub with: Vec<Piece>,
    /// It lies between tokens, so a space must keep apart the words that it brings together.
    pub is_between_tokens: bool,
}

impl Splice {
    pub fn cut(span: Span) -> Self {
        Self::replace(span, Vec::new())
    }

    pub fn replace(span: Span, with: Vec<Piece>) -> Self {
        Self { span, with, is_between_tokens: false }
    }

    pub fn between_tokens(self, is_between_tokens: bool) -> Self {
        Self { is_between_tokens, ..self }
    }
}

/// Sorts splices, and drops or clips those that an earlier one covers.
pub(super) fn disjoint(mut splices: Vec<Splice>) -> Vec<Splice> {
    splices.sort_by_key(|splice| (splice.span.start, !splice.span.is_empty(), Reverse(splice.span.end)));
    let mut end = 0;
    splices.retain_mut(|splice| {
        let stays = splice.span.start >= end || splice.span.end > end;
        if stays {
            splice.span.start = splice.span.start.max(end);
            end = splice.span.end;
        }
        stays
    });
    splices
}

/// Whether one of these disjoint splices takes the byte at `offset`.
pub(super) fn takes(splices: &[Splice], offset: u32) -> bool {
    let next = splices.partition_point(|splice| splice.span.end <= offset);
    splices.get(next).is_some_and(|splice| splice.span.start <= offset)
}

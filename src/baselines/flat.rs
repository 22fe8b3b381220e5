//! ddmin on characters or lines, the baselines of Misherghi and Su (2006).
//!
//! The result is 1-minimal in those units. Candidates need not be well-formed.

use std::ops::Range;

use super::ddmin::ddmin;
use super::round::Round;
use crate::document::Care;
use crate::edit::{Op, Splice};
use crate::engine::Stop;
use crate::syntax::Span;

pub(super) fn by_character(round: &mut Round<'_>) -> Result<(), Stop> {
    flat(round, "removing characters", |_| true)
}

pub(super) fn by_line(round: &mut Round<'_>) -> Result<(), Stop> {
    flat(round, "removing lines", |character| character == '\n')
}

fn flat(round: &mut Round<'_>, step: &'static str, ends_unit: fn(char) -> bool) -> Result<(), Stop> {
    let mut units = Vec::new();
    for (file, source) in round.tree.sources() {
        let mut unit: Range<usize> = 0..0;
        for text in source.text.split_inclusive(ends_unit) {
            unit = unit.end..unit.end + text.len();
            let span = Span::from(unit.clone());
            units.extend((!source.touches_kept(span)).then_some((file, span)));
        }
    }
    round.care = Care::None;
    ddmin(round, step, units.len(), |unit| Op::splice(units[unit].0, Splice::cut(units[unit].1))).map(drop)
}

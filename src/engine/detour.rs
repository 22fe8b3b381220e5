//! A move that makes the case larger opens a detour: the search goes on from it, and comes back
//! unless it soon gets smaller than it was.

use std::sync::Arc;

use super::search::Search;
use super::tuning::MOST_RUNS_IN_A_DETOUR;
use crate::document::Size;

#[derive(Clone)]
pub(super) struct Detour<'a> {
    /// The search as it would be if the move had been rejected.
    fallback: Arc<Search<'a>>,
    size_to_beat: Size,
    runs: usize,
}

impl<'a> Detour<'a> {
    pub fn new(fallback: Search<'a>, size_to_beat: Size) -> Self {
        Self { fallback: Arc::new(fallback), size_to_beat, runs: 0 }
    }

    pub fn count_run(&mut self) {
        self.runs += 1;
    }

    pub fn is_won_by(&self, size: Size) -> bool {
        size < self.size_to_beat
    }

    pub fn is_out_of_runs(&self) -> bool {
        self.runs >= MOST_RUNS_IN_A_DETOUR
    }

    pub fn give_up(self) -> Search<'a> {
        Arc::unwrap_or_clone(self.fallback)
    }
}

#[cfg(test)]
mod tests {
    use crate::document::Document;
    use crate::edit::{Id, Op, Splice};
    use crate::engine::testing::reduce_with;
    use crate::engine::{Context, Effect, Move, Pass, Spec, Stage};
    use crate::syntax::Kind;

    /// Puts one text for another.
    struct Replace(&'static str, &'static str, Effect);

    impl Pass for Replace {
        fn spec(&self) -> Spec {
            Spec { name: self.0, step: "replacing", skip: None, stage: Stage::TIDY, effect: self.2 }
        }

        fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
            let document: &Document = cx.document;
            let found = document.ids().filter(|&id| document[id].kind == Kind::Text && document.text(id) == self.0);
            let put = |id: Id| Op::splice(id.file, Splice::replace(document[id].span, vec![self.1.into()]));
            found.map(|id| Move::edit(cx, self.1, id, [put(id)], 0.5).gaining(100).solo()).collect()
        }
    }

    const GROW: Replace = Replace("call", "its body", Effect::MayGrow);
    /// No candidate may be larger than the input, so something must go first.
    const ROOM: Replace = Replace("room to grow", "", Effect::Removes);
    const INPUT: &str = "<a>call<b>room to grow</b></a>";

    #[test]
    fn a_move_that_grows_stays_if_it_leads_to_a_smaller_case() {
        let passes: [&dyn Pass; 3] = [&ROOM, &GROW, &Replace("its body", "b", Effect::Removes)];
        assert_eq!(reduce_with(&passes, INPUT, |_| true), ("<a>b<b></b></a>".to_owned(), 3));
    }

    #[test]
    fn a_lost_detour_goes_back_and_is_not_opened_again() {
        let passes: [&dyn Pass; 4] =
            [&ROOM, &GROW, &Replace("its body", "a body", Effect::Removes), &Replace("call", "c", Effect::Removes)];
        assert_eq!(reduce_with(&passes, INPUT, |_| true), ("<a>c<b></b></a>".to_owned(), 4));
    }

    #[test]
    fn of_two_spellings_of_one_size_only_the_earlier_is_a_step_forward() {
        let passes: [&dyn Pass; 2] = [&Replace("z", "a", Effect::Normalizes), &Replace("a", "z", Effect::Normalizes)];
        assert_eq!(reduce_with(&passes, "<r>z</r>", |_| true), ("<r>a</r>".to_owned(), 1));
    }
}

//! Holds the results of two programs against each other, and tells the user how they differ.

use super::differences::{Choice, Difference, Groups, HEADING, Pair, Serialization, Weight};
use super::{Comparing, Judge, Met, Names, Note, Observation, State};
use crate::session::Undecided;
use crate::{Case, Purpose, languages};

/// The failure of each run that shows the kept difference. Saved state holds these words.
pub(super) const FAILURE: &str = "the outputs differ";
/// How many kinds of difference are listed with their values, and how many in all.
const MOST_IN_FULL: usize = 6;
const MOST_LISTED: usize = 100;

/// How the results of two runs differ.
pub(super) struct Comparison {
    pub differences: Vec<Difference>,
    /// What to tell the user if there are none.
    sameness: String,
    /// The outputs that were compared. There are none for pages.
    pairs: Vec<Pair>,
}

impl Judge {
    /// Makes the kept difference the failure of `seen`, if the two results have it.
    ///
    /// # Errors
    /// If the input has only noise, or fewer differences than the user has counted on.
    pub(super) fn compare(
        &self,
        seen: &mut Observation,
        theirs: &Observation,
        case: &Case,
        purpose: Purpose,
        takes_any: bool,
    ) -> Result<(), Undecided> {
        // The two ends of what is kept of a long output do not meet, and a seam would pass for a difference.
        let is_cut = seen.has_lost_result() || theirs.has_lost_result();
        if is_cut && purpose == Purpose::Input {
            return Err(Undecided(
                "the outputs are too large to compare: the limit is 16 MiB for what is printed, and 64 MiB in 1,000 \
                 files for what is written"
                    .to_owned(),
            ));
        } else if is_cut {
            return Ok(());
        }
        let Comparison { differences: mut found, sameness, pairs } = self.comparison(seen, theirs, case);
        let state = &mut *self.state();
        if matches!(purpose, Purpose::Input | Purpose::Empty) && !state.memory.choice.is_settled {
            self.learn_differences(state, &mut found, case, purpose)?;
        }
        if takes_any && let Some(kept) = state.memory.choice.widen_to(&found) {
            self.note(Note::Keeping(kept));
        }
        let choice = &state.memory.choice;
        let Some((kept, difference)) = choice.kept.as_ref().zip(choice.find(&found)) else {
            seen.is_unmended = choice.is_only_hidden(&found, &text_of(case));
            let remark = found.first().map_or(sameness, |other| format!("only another difference: {}", other.title()));
            seen.stderr.splice(..0, (remark + "\n").into_bytes());
            return Ok(());
        };
        let (name, pair) = (self.reference_name(), pairs.iter().find(|pair| pair.name == difference.part));
        let diff = pair.map(|pair| pair.diff(&Serialization::of(case), name)).unwrap_or_default();
        let (title, detail) = (difference.title(), difference.detail(name));
        seen.failure = Some(FAILURE.to_owned());
        seen.met = Some(Met { condition: kept.in_words(), message: String::new() });
        seen.stderr = format!("{HEADING}{title}\n{detail}\n{diff}").into_bytes();
        seen.stdout.clear();
        seen.difference = Some(title);
        Ok(())
    }

    pub(super) fn comparison(&self, seen: &Observation, theirs: &Observation, case: &Case) -> Comparison {
        let (name, serialization) = (self.reference_name(), Serialization::of(case));
        let mut pairs = Vec::new();
        let (mut differences, sameness) = match (&seen.view, &theirs.view, self.profile.browser_name) {
            (Some(ours), Some(theirs), Some(subject)) => ours.compare(&**theirs, Names { subject, reference: name }),
            _ => {
                pairs = Pair::all_of(seen, theirs);
                let files: String =
                    seen.written.iter().map(|(file, _)| format!(", and the same {file}")).take(3).collect();
                let found = pairs.iter().flat_map(|pair| pair.differences(&serialization)).collect();
                (found, format!("{name} gives the same output{files}"))
            }
        };
        differences.iter_mut().for_each(|difference| self.note_if_in_path(difference));
        Comparison { differences, sameness, pairs }
    }

    /// Ranks a difference last if one program has only printed where the case lies.
    fn note_if_in_path(&self, difference: &mut Difference) {
        let folder = self.comparing().map(|it| it.folder.as_str()).filter(|&folder| folder != "/");
        let [ours, theirs] = difference.values.each_ref().map(|value| folder.is_some_and(|it| value.contains(it)));
        if ours != theirs {
            difference.weight = Weight::OwnDoing;
            difference.caveat =
                Some("it is the folder of the files, which xmlmin names by their full paths".to_owned());
        }
    }

    /// What messages call the reference. A command is too long to repeat.
    fn reference_name(&self) -> &str {
        let is_own_name = |name: &&str| Some(*name) != self.profile.browser_name;
        let built_in = self.reference.as_ref().filter(|it| !it.program.profile().may_be_script);
        built_in.map(|reference| &*reference.name).filter(is_own_name).unwrap_or("the reference")
    }

    /// Takes in the differences of the input or of an empty document, and chooses anew among those that are no noise.
    fn learn_differences(
        &self,
        state: &mut State,
        found: &mut Vec<Difference>,
        case: &Case,
        purpose: Purpose,
    ) -> Result<(), Undecided> {
        let (Some(&Comparing { number, ties_to_words, .. }), choice) = (self.comparing(), &mut state.memory.choice)
        else {
            return Ok(());
        };
        let (noise, kind_of_noise) = if purpose == Purpose::Empty {
            choice.is_settled = true;
            (choice.drop_constant(&mut state.differences, found), "what differs for an empty document too")
        } else {
            let earlier = std::mem::take(&mut state.differences);
            let noise = if earlier.is_empty() { Vec::new() } else { choice.drop_unsteady(found, &earlier) };
            state.differences.clone_from(found);
            (noise, "what changes from run to run")
        };
        if let ([], [first, ..]) = (&state.differences[..], &noise[..]) {
            let example = self.in_one_line(first);
            return Err(Undecided(format!("the outputs differ only in {kind_of_noise}, such as {example}")));
        }
        let input = if purpose == Purpose::Input { Some(case) } else { state.input.as_ref() };
        let text = input.filter(|_| ties_to_words).map(text_of);
        let before = choice.kept.take();
        choice.choose(&state.differences, number, text.as_deref());
        state.has_chosen_anew = purpose == Purpose::Empty && before != choice.kept;
        if choice.kept.is_none() && !state.differences.is_empty() {
            self.list(&Groups::of(&state.differences), choice);
            return Err(Undecided(format!("there is no difference {number}")));
        }
        Ok(())
    }

    fn in_one_line(&self, difference: &Difference) -> String {
        let parts =
            [Some(difference.title()), Some(difference.detail(self.reference_name())), difference.caveat.clone()];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    }

    /// Lists the input's differences and says which is kept. It is called once noise has been told from the rest.
    pub fn announce_difference(&self) {
        let state = &mut *self.state();
        let Some(kept) = state.memory.choice.kept.clone() else { return };
        // A resumed reduction has only the one that is kept.
        if !state.differences.is_empty() {
            let groups = Groups::of(&state.differences);
            self.list(&groups, &state.memory.choice);
            // One value may be 0 only because a click has missed, so a page's first line has both.
            let values = kept.difference.detail(self.reference_name());
            let shows_values = self.profile.browser_name.is_some() && !values.is_empty();
            let values = if shows_values { format!(", with {values}") } else { String::new() };
            self.note(Note::Keeping(kept.in_words() + &values));
            if groups.0.len() > 1 {
                self.note(Note::Remark("To keep another, add --difference and its number.".to_owned()));
            }
        }
        let slightness =
            (kept.difference.weight == Weight::Slight).then_some("two correct programs may well differ so");
        if let Some(caveat) = kept.difference.caveat.as_deref().or(slightness) {
            self.warn(&mut state.memory, format!("This difference may not be your bug: {caveat}."));
        }
    }

    fn list(&self, Groups(groups): &Groups<'_>, choice: &Choice) {
        let say = |line: String| self.note(Note::Remark(line));
        say(match groups.len() {
            1 => "The outputs differ in one way:".to_owned(),
            count => format!("The outputs differ in {count} ways:"),
        });
        let is_kept =
            |group: &[&Difference]| choice.kept.as_ref().is_some_and(|kept| group.contains(&&kept.difference));
        let listed = groups.iter().enumerate().filter(|(index, group)| *index < MOST_LISTED || is_kept(group));
        for (index, group) in listed {
            let (first, mark) = (group[0], if is_kept(group) { '>' } else { ' ' });
            let times = if group.len() > 1 { format!(", {} times", group.len()) } else { String::new() };
            let place = if first.place.is_empty() { String::new() } else { format!(" (at {})", first.place) };
            say(format!("{mark} {}. {}{times}{place}", index + 1, first.title()));
            if index >= MOST_IN_FULL && !is_kept(group) {
                continue;
            }
            let lines = [Some(first.detail(self.reference_name())), first.caveat.clone()];
            lines.into_iter().flatten().filter(|line| !line.is_empty()).for_each(|line| say(format!("     {line}")));
        }
    }
}

fn text_of(case: &Case) -> String {
    case.files().iter().map(languages::decoded).collect()
}

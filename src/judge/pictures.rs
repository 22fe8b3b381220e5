//! Takes the pictures for a report. These runs give no verdict.

use std::io;
use std::time::Duration;

use super::differences::{self, Pair};
use super::{Judge, Mode, Packaging, Picture, Request};
use crate::session::Variant;
use crate::{Cancel, Case, Purpose};

const PICTURE_LIMIT: Duration = Duration::from_secs(15);

impl Judge {
    /// How `case` looks in the program under test, and then in the reference. In the input, the element that differs is marked.
    pub fn pictures(&self, case: &Case, variant: &Variant, cancel: &Cancel) -> io::Result<[Option<Picture>; 2]> {
        let (kept, is_input) = (self.memory().choice.kept, self.state().input.as_ref() == Some(case));
        let marked = kept.as_ref().and_then(|kept| kept.difference.selector.as_deref()).filter(|_| is_input);
        let request = Request::outside_search(Mode::Pictured(marked), PICTURE_LIMIT, cancel).in_variant(variant);
        let (case, mut pictures) = (self.packaging.pack(case)?, [None, None]);
        for (picture, program) in pictures.iter_mut().zip(self.programs()) {
            if program.profile().browser_name.is_some() {
                *picture = program.run(&case, &request)?.picture;
            }
        }
        let drawn = kept.as_ref().filter(|kept| kept.difference.kind.starts_with(differences::pictures::WRITTEN));
        let Some((kept, reference)) = drawn.zip(self.reference.as_ref()) else { return Ok(pictures) };
        let request =
            Request { wants_files: true, ..Request::outside_search(Mode::Plain, self.limit(Purpose::Input), cancel) };
        let pairs = Pair::all_of(&self.subject.run(&case, &request)?, &reference.run(&case, request)?);
        let pair = pairs.into_iter().find(|pair| pair.name == kept.difference.part).and_then(Pair::into_pictures);
        let Some([ours, theirs]) = pair else { return Ok(pictures) };
        let captioned = |caption: &str, png| Some(Picture { caption: caption.to_owned(), png });
        Ok([captioned("The program under test", ours), captioned(&reference.name, theirs)])
    }
}

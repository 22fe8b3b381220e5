//! A message in general form, which the messages of other runs are held against.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::origin::Origin;
use super::pattern::Pattern;
use super::place::Place;
use crate::messages::{Fault, Message, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Symptom {
    #[serde(rename = "rank")]
    pub severity: Severity,
    fault: General,
    cause: Option<General>,
}

/// A [`Fault`] without what changes as the case shrinks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct General {
    message: Pattern,
    place: Place,
    /// The further lines of the message, as far as they are the program's own words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    details: Vec<Pattern>,
    /// The program's own words, for people to read. State before format 5 does not have them.
    #[serde(default)]
    said: Option<String>,
}

impl General {
    fn of(fault: &Fault, second: Option<&Fault>, origin: &Origin<'_>) -> Self {
        let place = Place::of(&fault.text, &fault.frames, origin);
        // Where the place is known, no number is needed to tell two faults apart.
        let second = second.filter(|_| place == Place::Unknown).map(|second| second.text.as_str());
        let details: Vec<_> = fault.details.iter().map_while(|line| Pattern::of_detail(line, origin)).collect();
        let message = Pattern::new(fault, second, origin);
        let further = details.iter().zip(&fault.details).map(|(pattern, line)| pattern.filled_from(line));
        let said = [message.filled_from(&fault.text)].into_iter().chain(further).collect::<Vec<_>>().join(" ");
        Self { message, place, details, said: Some(said) }
    }

    fn covers(&self, fault: &Fault, origin: &Origin<'_>) -> bool {
        self.is_at_place_of(fault, origin)
            && self.message.matches(&fault.text)
            && self.shared_details(fault) == self.details.len().min(fault.details.len())
    }

    /// How many of the first further lines the fault has too.
    fn shared_details(&self, fault: &Fault) -> usize {
        self.details.iter().zip(&fault.details).take_while(|(ours, theirs)| ours.matches(theirs)).count()
    }

    fn is_at_place_of(&self, fault: &Fault, origin: &Origin<'_>) -> bool {
        self.place.covers(&Place::of(&fault.text, &fault.frames, origin))
    }

    /// Takes in the same fault from another run on the same case. `None` if it is another fault.
    fn merged(&self, fault: &Fault, first: Option<&Fault>, origin: &Origin<'_>) -> Option<Self> {
        if !self.is_at_place_of(fault, origin) {
            return None;
        }
        let mut ours = first.map_or_else(|| self.clone(), |first| Self::of(first, Some(fault), origin));
        ours.details.truncate(ours.shared_details(fault));
        if ours.message.matches(&fault.text) {
            return Some(ours);
        }
        Some(Self { message: ours.message.merged(&Self::of(fault, first, origin).message)?, ..ours })
    }
}

impl Symptom {
    pub fn of(message: &Message, origin: &Origin<'_>) -> Self {
        let cause = message.cause.as_ref().map(|cause| General::of(cause, None, origin));
        Self { severity: message.severity, fault: General::of(&message.fault, None, origin), cause }
    }

    /// Whether `message` is this symptom again.
    pub fn covers(&self, message: &Message, origin: &Origin<'_>) -> bool {
        let has_cause = match (&self.cause, &message.cause) {
            (Some(ours), Some(theirs)) => ours.covers(theirs, origin),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        has_cause && self.fault.covers(&message.fault, origin)
    }

    /// Whether `message` is of the same kind, whatever its details and its place.
    pub fn resembles(&self, message: &Message) -> bool {
        self.severity == message.severity && self.fault.message.starts_like(&message.fault.text)
    }

    /// Leaves out what another run on the same case says differently. `first` is the message that
    /// this symptom was made from, while it has been compared with no other.
    pub fn merged(&self, message: &Message, first: Option<&Message>, origin: &Origin<'_>) -> Option<Self> {
        let cause = match (&self.cause, &message.cause) {
            (Some(ours), Some(theirs)) => Some(ours.merged(theirs, None, origin)?),
            (None, None) => None,
            _ => return None,
        };
        let fault = self.fault.merged(&message.fault, first.map(|first| &first.fault), origin)?;
        Some(Self { severity: self.severity, fault, cause })
    }

    pub fn is_vague(&self) -> bool {
        !self.has_place() && self.cause.is_none() && self.fault.details.is_empty() && self.fault.message.is_vague()
    }

    pub fn has_place(&self) -> bool {
        [Some(&self.fault), self.cause.as_ref()].into_iter().flatten().any(|fault| fault.place != Place::Unknown)
    }
}

impl fmt::Display for General {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(said) = &self.said {
            return write!(f, "\"{said}\"{}", self.place);
        }
        write!(f, "\"{}", self.message)?;
        self.details.iter().try_for_each(|detail| write!(f, " {detail}"))?;
        write!(f, "\"{}", self.place)
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(f)?;
        self.cause.iter().try_for_each(|cause| write!(f, ", caused by {cause}"))
    }
}

//! What the counts of a stylesheet's marks suggest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::{self, Body};
use super::{entered, finished, sources};
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::languages::split_name;
use crate::languages::trace::{Chance, Cut, Edit, Trace};
use crate::languages::xslt::instruction::stylesheets;
use crate::syntax::Kind;

/// How often an instruction began and ended.
#[derive(Clone, Copy)]
struct Counts {
    began: usize,
    ended: usize,
}

impl Counts {
    /// How many of its calls were under way when the run ended.
    fn under_way(self) -> usize {
        self.began.saturating_sub(self.ended)
    }
}

struct Coverage<'a> {
    document: &'a Document,
    trace: &'a Trace,
    bodies: FxHashMap<Id, &'a Body<'a>>,
}

pub(super) fn suggested(document: &Document, trace: &Trace) -> Vec<Cut> {
    let bodies: Vec<Body<'_>> = stylesheets(document).flat_map(|(file, source)| bodies::of(file, source)).collect();
    // With no mark at all, the failure comes before anything runs, and may lie anywhere.
    if bodies.iter().all(|body| trace.count(&entered(body.id)) == 0) {
        return Vec::new();
    }
    let coverage = Coverage { document, trace, bodies: bodies.iter().map(|body| (body.id, body)).collect() };
    let started = coverage.started(&bodies);
    let (ran, idle): (Vec<&Body<'_>>, Vec<_>) = bodies.iter().partition(|body| started.contains(&body.id));
    let idle_templates = || idle.iter().filter(|it| it.name == "template").filter_map(|it| coverage.removal(it.id));
    let mut never_ran: Vec<Edit> = idle_templates().collect();
    never_ran.extend(idle.iter().filter(|it| it.name == "function").map(|it| coverage.emptying(it)));
    never_ran.extend(ran.iter().flat_map(|body| coverage.never_ran_in(body)));
    vec![
        Cut::new("remove what never ran", Chance::Sure, never_ran),
        // The fault may be a test that gives the wrong answer, and then its branch is needed.
        Cut::new("remove the templates that never ran", Chance::Likely, idle_templates().collect()),
        Cut::new(
            "remove what had ended before the failure",
            Chance::Likely,
            ran.iter().flat_map(|it| coverage.ended_in(it)).collect(),
        ),
        Cut::new(
            "remove the source elements that were never visited",
            Chance::Likely,
            sources::never_visited(document, trace),
        ),
    ]
}

impl Coverage<'_> {
    fn entries(&self, body: Id) -> usize {
        self.trace.count(&entered(body))
    }

    /// The bodies that were entered, and the templates in whose parameters the run ended, which come before the probe.
    fn started(&self, bodies: &[Body<'_>]) -> FxHashSet<Id> {
        let name_of = |id: Id| self.document.source(id.file).value(id.node, "name");
        let (mut started, mut called) = (FxHashSet::default(), FxHashSet::default());
        for body in bodies.iter().filter(|body| self.entries(body.id) > 0) {
            let ancestors = self.document.source(body.id.file).tree.ancestors(body.id.node);
            started.extend(ancestors.map(|node| body.id.at(node)).chain([body.id]));
            let under_way = self.counts(body).into_iter().filter(|(_, counts)| counts.under_way() > 0);
            called
                .extend(under_way.filter(|&(id, _)| self.local_name(id) == "call-template").map(|(id, _)| name_of(id)));
        }
        started.extend(
            bodies.iter().filter(|it| it.name == "template" && called.contains(&name_of(it.id))).map(|it| it.id),
        );
        started
    }

    fn local_name(&self, id: Id) -> &str {
        split_name(self.document.source(id.file).name(id.node)).1
    }

    fn counts(&self, body: &Body<'_>) -> Vec<(Id, Counts)> {
        let mut began = self.entries(body.id);
        let counts = |&instruction: &Id| {
            let ended = self.trace.count(&finished(instruction));
            (instruction, Counts { began: std::mem::replace(&mut began, ended).max(ended), ended })
        };
        body.instructions.iter().map(counts).collect()
    }

    fn under_way(&self, body: &Body<'_>) -> usize {
        self.counts(body).iter().map(|(_, counts)| counts.under_way()).sum()
    }

    /// The node that the failure's message names stays.
    fn removal(&self, id: Id) -> Option<Edit> {
        let tree = &self.document.source(id.file).tree;
        let is_blamed = self.document.pinned().is_some_and(|it| it.file == id.file && tree.holds(id.node, it.node));
        (self.document.can_remove(id) && !is_blamed).then(|| vec![Op::Remove(id)])
    }

    /// A body that has lost its result could not have its declared type.
    fn without_type(&self, body: &Body<'_>) -> Option<Edit> {
        let declared = self.document.source(body.id.file).attribute(body.id.node, "as");
        declared.filter(|_| !body.name.is_empty()).and_then(|attribute| self.removal(body.id.at(attribute)))
    }

    /// A function stays, since expressions that did not call it may still name it.
    fn emptying(&self, body: &Body<'_>) -> Edit {
        let removals = body.instructions.iter().filter_map(|&instruction| self.removal(instruction));
        removals.chain(self.without_type(body)).flatten().collect()
    }

    fn never_ran_in(&self, body: &Body<'_>) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (id, counts) in self.counts(body) {
            if counts.began == 0 {
                edits.extend(self.removal(id).into_iter().chain(self.without_type(body)));
            } else if self.local_name(id) == "choose" {
                let branches = self.document.children(id).filter(|&it| self.document[it].kind == Kind::Element);
                edits.extend(self.branches_not_taken(id, counts, branches.collect()));
            } else if self.bodies.get(&id).is_some_and(|it| matches!(it.name, "if" | "for-each" | "for-each-group")) {
                edits.extend(self.branches_not_taken(id, counts, vec![id]));
            }
        }
        edits
    }

    /// An `xsl:if` or a loop is its own only branch.
    fn branches_not_taken(&self, id: Id, counts: Counts, branches: Vec<Id>) -> Vec<Edit> {
        let branches: Option<Vec<&Body<'_>>> = branches.iter().map(|it| self.bodies.get(it).copied()).collect();
        let (taken, idle): (Vec<&Body<'_>>, Vec<_>) =
            branches.into_iter().flatten().partition(|branch| self.entries(branch.id) > 0);
        let failed_in_a_test = counts.under_way() > taken.iter().map(|branch| self.under_way(branch)).sum();
        if failed_in_a_test {
            return idle.iter().map(|branch| self.emptying(branch)).collect();
        }
        match taken[..] {
            [] if !idle.is_empty() => self.removal(id).into_iter().collect(),
            [only] if self.entries(only.id) == counts.began && self.can_unwrap(id, only) => {
                vec![self.unwrapping(id, only)]
            }
            _ => idle.iter().filter_map(|branch| self.removal(branch.id)).collect(),
        }
    }

    /// Text in the branch would join the indentation around the instruction, so that goes too.
    fn unwrapping(&self, id: Id, branch: &Body<'_>) -> Edit {
        let (document, span) = (self.document, self.document[id].span);
        let has_text = document.children(branch.id).any(|it| document[it].kind == Kind::Text);
        let is_indentation = |&it: &Id| {
            document[it].kind == Kind::Space
                && (document[it].span.end == span.start || document[it].span.start == span.end)
        };
        let indentation = document.children(id.at(document[id].parent)).filter(|it| has_text && is_indentation(it));
        indentation.map(Op::Remove).chain([Op::Lift(id, branch.id.node)]).collect()
    }

    /// Outside its branch, a variable could clash with another of its name.
    fn can_unwrap(&self, id: Id, branch: &Body<'_>) -> bool {
        let has_variable = branch.instructions.iter().any(|&it| self.local_name(it) == "variable");
        !branch.name.starts_with("for-each") && !has_variable && self.removal(id).is_some()
    }

    /// Beside an instruction that was under way, those that had ended only wrote output, unless they set a variable.
    fn ended_in(&self, body: &Body<'_>) -> Vec<Edit> {
        if self.under_way(body) == 0 {
            return Vec::new();
        }
        let has_ended = |&(id, counts): &(Id, Counts)| counts.under_way() == 0 && self.local_name(id) != "variable";
        self.counts(body).into_iter().filter(has_ended).filter_map(|(id, _)| self.removal(id)).collect()
    }
}

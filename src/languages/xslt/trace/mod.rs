//! Traces a stylesheet with `xsl:message`, which every processor prints.
//!
//! Each *body*, which is an element that holds instructions, prints a mark when it is entered and
//! one after each instruction. The counts tell what never ran, and what was under way when an
//! error or a crash ended the run.

mod bodies;
mod cuts;
mod lifting;
mod modules;
mod sites;
mod sources;

use self::bodies::Body;
pub(crate) use self::sites::{Site, sites};
use super::instruction::stylesheets;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::languages::trace::{Tracer, insertion, mark};
use crate::passes::rewrite::replace;
use crate::syntax::Span;

pub(crate) const TRACER: Tracer = Tracer {
    probes,
    facts: |_, _| Vec::new(),
    values: |_, _| Vec::new(),
    cuts: cuts::suggested,
    leftovers: modules::leftovers,
};

const FEWEST_PROBES: usize = 40;

/// The name of the probe at the start of a body.
fn entered(id: Id) -> String {
    format!("{}.{}e", id.file, id.node)
}

/// The name of the probe after an instruction.
fn finished(id: Id) -> String {
    format!("{}.{}f", id.file, id.node)
}

fn probes(document: &Document) -> Vec<Op> {
    let mut ops = Vec::new();
    for body in stylesheets(document).flat_map(|(file, source)| bodies::of(file, source)) {
        ops.push(probe_at_start(document, &body));
        for &instruction in &body.instructions {
            let probe = body.message(&mark(&finished(instruction)));
            ops.push(insertion(instruction.file, document[instruction].span.end, &probe));
        }
    }
    if ops.len() < FEWEST_PROBES { Vec::new() } else { [ops, sources::probes(document)].concat() }
}

fn probe_at_start(document: &Document, body: &Body<'_>) -> Op {
    let (source, element) = (document.source(body.id.file), &document[body.id]);
    let probe = body.message(&(mark(&entered(body.id)) + &sources::mark_of_context(source, body)));
    if element.inner.end < element.span.end {
        return insertion(body.id.file, body.start, &probe);
    }
    let end_of_empty_tag = Span::new(element.span.end - "/>".len() as u32, element.span.end);
    let content = format!(">{probe}</{}>", source.name(body.id.node));
    replace(body.id.file, end_of_empty_tag, vec![content.as_str().into()])
}

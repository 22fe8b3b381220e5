//! Calls a template directly that is now reached through a chain of others.

use super::Instruction;
use crate::edit::{Id, Op, Piece};
use crate::engine::Context;
use crate::languages::xslt::keywords::prefix;
use crate::passes::chains::{Chains, Link};
use crate::syntax::{Space, Span};

pub(super) const CHAINS: Chains = Chains { name: "xslt-chains", spaces: &[Space::Template], skip };

/// Writes the last call in the place of the first. A value that was handed down is taken from where it started.
fn skip(cx: &Context<'_>, links: &[Link]) -> Option<Vec<Op>> {
    let call = |link: &Link| {
        let source = cx.document.source(link.file);
        Instruction::at(source, prefix(&source.tree, &source.text)?, Id { file: link.file, node: link.mention.node })
    };
    let calls: Vec<Instruction<'_>> = links.iter().map(call).collect::<Option<_>>()?;
    let (&last, earlier) = calls.split_last()?;
    let (first, name) = (calls[0], last.get("name")?);
    let mut pieces = vec![Piece::Text(format!("<{}call-template name=\"{name}\">", first.prefix))];
    for argument in last.children("with-param") {
        let (origin, name) = (origin_of(argument, earlier), argument.get("name")?);
        pieces.push(Piece::Text(format!("<{}with-param name=\"{name}\"", first.prefix)));
        pieces.extend(
            origin.source.attribute(origin.id.node, "select").map(|it| origin.copy(origin.source.tree[it].span)),
        );
        let content: Span = origin.inner();
        pieces.extend([">".into(), origin.copy(content), Piece::Text(format!("</{}with-param>", first.prefix))]);
    }
    pieces.push(Piece::Text(format!("</{}call-template>", first.prefix)));
    Some(vec![first.becomes(pieces)])
}

/// The argument of an earlier call that `argument` only passes on, or else itself.
fn origin_of<'a>(mut argument: Instruction<'a>, earlier: &[Instruction<'a>]) -> Instruction<'a> {
    for call in earlier.iter().rev() {
        let parameter = argument.get("select").and_then(|select| select.trim().strip_prefix('$'));
        match call.children("with-param").find(|it| parameter.is_some() && it.get("name") == parameter) {
            Some(passed) => argument = passed,
            None => break,
        }
    }
    argument
}

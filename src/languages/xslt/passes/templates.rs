//! Fewer templates, and a shorter way to the one that matters.

use super::{Instruction, instructions};
use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::inline;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Space, Span};

/// Each rule that an `xsl:apply-templates` may reach costs runs, so only a few are tried.
const MOST_RULES: usize = 2;

/// Puts a named template's content in the places of its calls.
pub(super) const INLINE: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-inline-templates",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SHORTCUTS,
        effect: Effect::Reroutes,
    },
    find: inlined,
};

/// Lets the processor start at a template further in.
pub(super) const START_AT: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-start-at",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SHORTCUTS,
        effect: Effect::Reroutes,
    },
    find: entries,
};

/// Moves a rule to the instruction that applies it.
pub(super) const MOVE_RULE: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-move-rule",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SHORTCUTS,
        effect: Effect::Reroutes,
    },
    find: moved_rules,
};

/// Makes a rule match the nodes that it loops over.
pub(super) const MATCH_LOOP: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-match-loop",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SHORTCUTS,
        effect: Effect::Reroutes,
    },
    find: |document| {
        instructions(document).into_iter().filter(|it| it.name == "template").filter_map(matching_its_loop).collect()
    },
};

/// The templates of a case, and the instructions that call or apply them.
fn templates_and_calls(document: &Document) -> (Vec<Instruction<'_>>, Vec<Instruction<'_>>) {
    let mut all = instructions(document);
    all.retain(|it| matches!(it.name, "template" | "call-template" | "apply-templates"));
    all.into_iter().partition(|it| it.name == "template")
}

fn inlined(document: &Document) -> Vec<Rewrite> {
    let (templates, calls) = templates_and_calls(document);
    let (uses, mut rewrites) = (inline::uses(document), Vec::new());
    for &template in templates.iter().filter(|it| it.get("match").is_none()) {
        let name = template
            .source
            .tree
            .definitions
            .iter()
            .find(|it| it.node == template.id.node && it.symbol.space == Space::Template);
        let Some(found) = name.and_then(|it| uses.get(&it.symbol)).filter(|found| found.len() <= inline::MOST_USES)
        else {
            continue;
        };
        let is_site = |call: &&Instruction<'_>| {
            found.iter().any(|(file, mention)| call.id == Id { file: *file, node: mention.node })
        };
        if !calls.iter().filter(is_site).any(|call| template.holds(call.id)) {
            let ops = calls.iter().filter(is_site).map(|&call| call.becomes(body(call, template)));
            let inline = Rewrite::new(template.id, "inline", 0.1, ops.chain([Op::Remove(template.id)]).collect());
            // The innermost calls go first, since a copy would miss the edits within it.
            let is_innermost = !calls.iter().any(|it| it.name == "call-template" && template.holds(it.id));
            rewrites.push(if is_innermost { inline } else { inline.solo(0) });
        }
    }
    rewrites.sort_by_key(|rewrite| rewrite.is_solo);
    rewrites
}

fn entries(document: &Document) -> Vec<Rewrite> {
    let (templates, calls) = templates_and_calls(document);
    let is_last = |template: &Instruction<'_>| !calls.iter().any(|call| template.holds(call.id));
    let mut ends: Vec<Instruction<'_>> = templates.iter().copied().filter(|it| it.content().next().is_some()).collect();
    ends.sort_by_key(|template| !is_last(template));
    ends.iter().filter(|_| templates.len() > 1).flat_map(|it| as_entry(*it, &templates, is_last(it))).collect()
}

fn moved_rules(document: &Document) -> Vec<Rewrite> {
    let (templates, calls) = templates_and_calls(document);
    let mut rewrites = Vec::new();
    for &call in calls.iter().filter(|call| call.name == "apply-templates") {
        let is_reached = |rule: &&Instruction<'_>| {
            rule.get("match").is_some_and(|it| it != "/")
                && rule.get("mode") == call.get("mode")
                && !rule.holds(call.id)
        };
        let rules: Vec<_> = templates.iter().filter(is_reached).collect();
        rewrites.extend(
            rules.iter().filter(|_| rules.len() <= MOST_RULES).flat_map(|&&rule| moved_into(document, call, rule)),
        );
    }
    rewrites
}

/// A template's content as it would stand at a call, with variables for its parameters.
fn body(call: Instruction<'_>, template: Instruction<'_>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for parameter in template.children("param") {
        let argument = call.children("with-param").find(|it| it.get("name") == parameter.get("name"));
        let is_passed_on =
            argument.is_some_and(|it| it.get("select").and_then(|select| select.strip_prefix('$')) == it.get("name"));
        if !is_passed_on {
            pieces.extend(argument.unwrap_or(parameter).renamed("variable"));
        }
    }
    let start = template.children("param").last().map_or(template.inner().start, |last| last.span().end);
    pieces.push(template.copy(Span::new(start, template.inner().end)));
    pieces
}

/// Lets the processor reach a template without those that lead to it now.
fn as_entry(template: Instruction<'_>, all: &[Instruction<'_>], is_last: bool) -> Vec<Rewrite> {
    let is_rival = |other: &&Instruction<'_>| {
        other.id != template.id
            && other.get("mode").is_none()
            && other.get("match").is_some_and(|it| is_last || it == "/" || it == "*")
    };
    let rivals: Vec<Op> = all.iter().filter(is_rival).map(|other| Op::Remove(other.id)).collect();
    let tag = Span::new(template.source.tree.name(template.id.node, &template.source.text).end, template.inner().start);
    let mut rewrites = Vec::new();
    let mut offer = |variant, op: Option<Op>| {
        let ops = op.map(|op| [vec![op], rivals.clone()].concat());
        rewrites.extend(ops.map(|ops| Rewrite::new(template.id, "start at", 0.7, ops).solo(variant)));
    };
    if template.get("match") != Some("/") && !rivals.is_empty() {
        offer(0, Some(replace(template.id.file, tag, vec![" match=\"/\">".into()])));
    }
    offer(1, template.without("mode"));
    rewrites
}

fn moved_into(document: &Document, call: Instruction<'_>, rule: Instruction<'_>) -> Vec<Rewrite> {
    let mut bodies = vec![body(call, rule)];
    if let Some(select) = call.source.attribute(call.id.node, "select") {
        let open =
            [Piece::Text(format!("<{}for-each", call.prefix)), call.copy(call.source.tree[select].span), ">".into()];
        bodies.push([&open[..], &bodies[0], &[Piece::Text(format!("</{}for-each>", call.prefix))]].concat());
    }
    let moved = |(variant, body)| {
        let ops = vec![call.becomes(body), Op::Remove(rule.id)];
        Rewrite::new(call.id, "move a rule into", 0.6, ops).solo(document.key(rule.id).wrapping_add(variant))
    };
    (0..).zip(bodies).map(moved).collect()
}

/// A rule that only loops over some nodes can match those nodes itself.
fn matching_its_loop(rule: Instruction<'_>) -> Option<Rewrite> {
    let each = rule.only_child("for-each")?;
    let is_step = |step: &str| !step.starts_with('.') && !step.contains(['$', '(', '[']) && !step.contains("::");
    let path = each.get("select").filter(|path| path.split('/').all(is_step))?;
    let pattern = rule.source.tree[rule.source.attribute(rule.id.node, "match")?].inner;
    let ops = vec![replace(rule.id.file, pattern, vec![path.into()]), Op::Lift(each.id, each.id.node)];
    Some(Rewrite::new(rule.id, "match the loop's nodes in", 0.4, ops).solo(0))
}

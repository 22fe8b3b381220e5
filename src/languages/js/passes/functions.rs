//! Putting a function's body in the places of its calls, with the arguments for its parameters.

use super::{RISK_IF_MOVED, inlining};
use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Context, Effect, Move, Pass, Spec, Stage};
use crate::languages::js::scripts::{Call, Function, Scripts};
use crate::passes::inline::MOST_USES;
use crate::passes::rewrite::{Rewrite, Rewriter};
use crate::syntax::{Kind, Removal, Span};

/// Inlines functions, also those that are called where they stand.
pub(super) const INLINE: Rewriter =
    Rewriter { spec: inlining("js-functions", Stage::SIMPLIFY), find: |document| inlined(document, false) };

/// A method is more often reached in ways that its name does not show, so what is learnt of these is kept apart.
pub(super) const INLINE_METHODS: Rewriter =
    Rewriter { spec: inlining("js-methods", Stage::SIMPLIFY), find: |document| inlined(document, true) };

/// Inlines a function with branches though the case grows, since each call may need only one of them.
pub(super) struct Specialize;

impl Pass for Specialize {
    fn spec(&self) -> Spec {
        Spec { effect: Effect::MayGrow, ..inlining("js-specialize", Stage::EVALUATE) }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let has_branches = |next: &Move| {
            cx.document.text(next.id).split(|c: char| !c.is_alphabetic()).any(|word| matches!(word, "if" | "switch"))
        };
        let too_large =
            INLINE.moves(cx).into_iter().filter(|next| cx.knowledge.is_blocked(next.key) && has_branches(next));
        too_large
            .map(|next| Move { risk: 0.5, gain: cx.document[next.id].span.len() / 2, ..next.variant("grown") })
            .collect()
    }
}

fn inlined(document: &Document, wants_methods: bool) -> Vec<Rewrite> {
    let scripts = &Scripts::new(document);
    let named =
        scripts.sole_definitions().filter(|(_, uses)| uses.len() <= MOST_USES).filter_map(|(definition, uses)| {
            let is_recursive = uses.iter().any(|used| scripts.holds(definition, used.statement));
            let (calls, function) = (scripts.calls(uses)?, scripts.function_defined_by(definition)?);
            // One edit of a statement would undo the other.
            let is_shared = uses.windows(2).any(|pair| scripts.holds(pair[0].statement, pair[1].statement));
            let ops: Vec<Op> = calls.iter().map(|call| expanded(scripts, &function, call)).collect::<Option<_>>()?;
            (!is_recursive && !is_shared)
                .then(|| (definition, function.body, [ops, vec![Op::Remove(definition)]].concat()))
        });
    let in_place = scripts.nodes(Kind::Expression).filter_map(|id| {
        let is_parenthesized = scripts.rule(scripts.parent(id)) == "parenthesized_expression";
        let call = scripts.call_of(id).or_else(|| scripts.call_of(scripts.parent(id)).filter(|_| is_parenthesized))?;
        let function = scripts.function(id)?;
        Some((call.id, function.body, vec![expanded(scripts, &function, &call)?]))
    });
    // A copy would miss the edits that another of these makes within it, so each goes alone.
    // What stood in the way in a long body, such as a clash of names, is likely gone from a short one.
    let is_short = |body: Id| scripts.parts(body).len() <= 2;
    let rewrite = |(id, body, ops)| Rewrite::new(id, "inline", RISK_IF_MOVED, ops).solo(is_short(body).into());
    let named = named.filter(|(definition, ..)| document.is_member(*definition) == wants_methods);
    named.chain(in_place.filter(|_| !wants_methods)).map(rewrite).collect()
}

/// A function's statements, and the expression that it ends by returning. `None` if it may return earlier.
fn steps_and_result(scripts: &Scripts<'_>, function: &Function) -> Option<(Option<Span>, Option<Id>)> {
    let document = scripts.document;
    if document[function.body].kind != Kind::Block {
        return Some((None, Some(function.body)));
    }
    let is_return = |id: Id| {
        let rest = document.text(id).strip_prefix("return").filter(|_| document[id].kind == Kind::Statement);
        rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    let mut steps = scripts.parts(function.body);
    let ending = steps.pop_if(|&mut last| is_return(last));
    if scripts.own_nodes(function.body).any(|id| is_return(id) && Some(id) != ending) {
        return None;
    }
    let span = steps
        .first()
        .zip(steps.last())
        .map(|(&first, &last)| Span::new(document[first].span.start, document[last].span.end));
    Some((span, ending.and_then(|ending| scripts.parts(ending).pop())))
}

/// How the arguments of one call get into the body.
#[derive(Default)]
struct Arguments {
    /// Places in the body, in order, and what goes there.
    in_place: Vec<(Span, Vec<Piece>)>,
    /// Statements that declare the other parameters as variables.
    declarations: Vec<Piece>,
}

impl Arguments {
    fn new(scripts: &Scripts<'_>, function: &Function, call: &Call) -> Option<Self> {
        let (document, mut arguments) = (scripts.document, Self::default());
        for (at, &parameter) in function.parameters.iter().enumerate() {
            let (uses, value) = (scripts.uses_of_parameter(parameter)?, call.arguments.get(at).copied());
            let sites: Option<Vec<Id>> = uses.iter().map(|&used| scripts.expression_at(used)).collect();
            let fits = |value: Id, site: Id| {
                // A function that is called where it stands is harder to read than one with a name.
                let is_called_in_place = scripts.function(value).is_some() && scripts.call_of(site).is_some();
                (uses.len() == 1 || scripts.is_leaf(value))
                    && !is_called_in_place
                    && !scripts.is_written(site.file, document[site].span)
            };
            match (value, sites) {
                _ if uses.is_empty() => {}
                (Some(value), Some(sites)) if sites.iter().all(|&site| fits(value, site)) => {
                    let put =
                        |site: Id| (document[site].span, scripts.enclosed(value, vec![scripts.copy(value)], site));
                    arguments.in_place.extend(sites.into_iter().map(put));
                }
                _ => {
                    arguments.declarations.extend(["var ".into(), scripts.copy(parameter)]);
                    arguments
                        .declarations
                        .extend(value.into_iter().flat_map(|value| [" = ".into(), scripts.copy(value)]));
                    arguments.declarations.push(";\n".into());
                }
            }
        }
        if let Some(receiver) = document.children(call.callee).next().filter(|&it| it != function.id) {
            let this = scripts.own_nodes(function.body).filter(|&id| document.text(id) == "this");
            arguments.in_place.extend(this.map(|id| (document[id].span, vec![scripts.copy(receiver)])));
        }
        arguments.in_place.sort_by_key(|(span, _)| *span);
        Some(arguments)
    }

    /// A part of the body, with the arguments in it.
    fn fill(&self, file: u32, part: Span) -> Vec<Piece> {
        let (mut pieces, mut at) = (Vec::new(), part.start);
        for (span, argument) in self.in_place.iter().filter(|(span, _)| part.covers(*span)) {
            pieces.push(Piece::Copy(file, Span::new(at, span.start)));
            pieces.extend_from_slice(argument);
            at = span.end;
        }
        pieces.push(Piece::Copy(file, Span::new(at, part.end)));
        pieces
    }
}

/// The result takes the place of the call, and the function's statements go before the statement that has the call.
fn expanded(scripts: &Scripts<'_>, function: &Function, call: &Call) -> Option<Op> {
    let (document, file) = (scripts.document, function.id.file);
    let ((steps, result), arguments) = (steps_and_result(scripts, function)?, Arguments::new(scripts, function, call)?);
    let result = result.map(|it| scripts.enclosed(it, arguments.fill(file, document[it].span), call.id));
    if let (None, [], Some(result)) = (steps, &arguments.declarations[..], &result) {
        return Some(scripts.replace(call.id, result.clone()));
    }
    let mut around = document.source(call.id.file).tree.ancestors(call.id.node).map(|node| call.id.at(node));
    let statement = around.find(|&id| document[id].kind == Kind::Statement)?;
    let (whole, own) = (document[statement].span, document[call.id].span);
    let mut pieces = arguments.declarations.clone();
    if let Some(steps) = steps {
        pieces.extend(arguments.fill(file, steps));
        pieces.extend((!document.source(file).slice(steps).ends_with(';')).then(|| ";".into()));
    }
    let is_all = whole.start == own.start && scripts.parent(call.id) == statement;
    if let Some(result) = result.or_else(|| (!is_all).then(|| vec!["undefined".into()])) {
        pieces.extend(["\n".into(), Piece::Copy(statement.file, Span::new(whole.start, own.start))]);
        pieces.extend(result);
        pieces.push(Piece::Copy(statement.file, Span::new(own.end, whole.end)));
    }
    if document[statement].removal != Removal::Cut {
        pieces = [vec!["{".into()], pieces, vec!["}".into()]].concat();
    }
    Some(scripts.replace(statement, pieces))
}

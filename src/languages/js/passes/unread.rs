//! Removes what a library stores and nothing reads.
//!
//! Much of a library runs only to set itself up, so a trace keeps it. A property is known by its name alone: it is
//! read if that word stands anywhere else in a script.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Id;
use crate::engine::{Context, Effect, Move, Pass, Phase, Price, Skip, Spec, Stage};
use crate::languages::js::forms::{self, Store};
use crate::languages::js::scripts::Scripts;
use crate::syntax::{Kind, Removal, Space, Span, Symbol};

const STAGE: Stage = Stage::new(Phase::Sweeps, 60, Price::ByGain);

/// In bytes. In a shorter script, most properties are set for the engine to read, as `innerHTML` is.
const SMALLEST_LIBRARY: f32 = 2048.0;
/// Each round finds what only the code of the rounds before it has read.
const MOST_ROUNDS: usize = 16;

pub(super) struct Unread;

impl Pass for Unread {
    fn spec(&self) -> Spec {
        let step = "removing what nothing reads";
        Spec { name: "js-unread", step, skip: Some(Skip::Unused), stage: STAGE, effect: Effect::Removes }
    }

    /// A move may count on those before it, so while some are suspects, only those are offered.
    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        if cx.knowledge.facts.is_empty() || cx.outline.has_deferred_libraries() {
            return Vec::new();
        }
        let scripts = &Scripts::new(cx.document);
        let units_in = |script: Id| {
            let size = cx.document[script].span.len() as f32;
            let is_large = cx.starting_size((cx.document.key(script), "unread"), size) >= SMALLEST_LIBRARY;
            let all = scripts.within(script).skip(1).filter_map(|id| unit(scripts, id));
            all.filter(move |unit| is_large || unit.names.iter().all(|(name, _)| matches!(name, Name::Variable(_))))
        };
        let mut units: Vec<Unit> = scripts.roots().flat_map(units_in).collect();
        let mut readers = Readers::new(scripts, &units);
        // A store that was needed while it had readers gets another try.
        let removal = |unit: &Unit| Move::removal(cx, unit.id, unit.risk.1).in_class(unit.risk.0).variant("unread");
        units.retain(|unit| cx.knowledge.is_open(removal(unit).key) && cx.document.can_remove(unit.id));
        units.reverse();
        let mut moves = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let dead: Vec<Unit> = units.extract_if(.., |unit| readers.take_if_unread(unit)).collect();
            if dead.is_empty() {
                break;
            }
            moves.extend(dead.iter().map(removal));
        }
        if moves.iter().any(|next| cx.knowledge.suspicion(next.key).is_some()) {
            moves.retain(|next| cx.knowledge.suspicion(next.key).is_some());
        }
        moves
    }
}

/// A store, or a statement that seems to do nothing, which has no names.
struct Unit {
    id: Id,
    span: Span,
    names: Vec<(Name, Span)>,
    /// A declaration is needed by the assignments to its variable too.
    is_declaration: bool,
    /// Its class, and the chance that it is needed though nothing reads it.
    risk: (&'static str, f32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Variable(Symbol),
    Property(Symbol),
}

fn property(word: &str) -> Name {
    Name::Property(Symbol::global(Space::Script, word))
}

fn unit(scripts: &Scripts<'_>, id: Id) -> Option<Unit> {
    let (document, span) = (scripts.document, scripts.document[id].span);
    let Some(store) = forms::store(scripts, id) else {
        let risk = ("idle statements", 0.01);
        return seems_idle(scripts, id).then_some(Unit { id, span, names: Vec::new(), is_declaration: false, risk });
    };
    let source = document.source(id.file);
    let name = |target: &forms::Target| match (target.is_property, store.is_declaration) {
        (true, _) => (!target.name.is_empty()).then(|| property(source.slice(target.name))),
        (_, true) => scripts.symbol_defined_by(id).map(Name::Variable),
        _ => scripts.symbol_used_at(id.file, target.name.start).map(Name::Variable),
    };
    let names = store.targets.iter().map(|target| Some((name(target)?, target.name))).collect::<Option<_>>()?;
    Some(Unit { id, span, names, is_declaration: store.is_declaration, risk: risk(scripts, id, &store) })
}

fn risk(scripts: &Scripts<'_>, id: Id, store: &Store) -> (&'static str, f32) {
    let is_function = store.value.is_some_and(|value| scripts.function(value).is_some());
    let has_effect = store.value.is_some_and(|value| forms::effect(scripts, value) != forms::Effect::None);
    match (store.targets.iter().any(|target| target.is_property), scripts.document[id].kind) {
        (false, _) if is_function || !has_effect => ("unread variables", 0.001),
        (false, _) => ("unread results", 0.01),
        // A loop or a computed name may reach an entry, and the engine reads some properties.
        (true, Kind::Part) => ("unread entries", 0.005),
        (true, _) => ("unread properties", 0.01),
    }
}

/// Whether a statement only works out a value, or is a call that hands on an empty object or function, or calls one.
fn seems_idle(scripts: &Scripts<'_>, id: Id) -> bool {
    let document = scripts.document;
    if document[id].kind != Kind::Statement || document[id].removal != Removal::Cut {
        return false;
    }
    let is_empty = |it: Id| {
        let inner = scripts.function(it).map_or(it, |function| function.body);
        scripts.is_leaf(inner) && matches!(scripts.rule(inner), "statement_block" | "object")
    };
    let call = scripts.parts(id).first().and_then(|&only| scripts.call_of(*scripts.parts(only).first()?));
    match call.filter(|call| document[call.id].span.start == document[id].span.start) {
        Some(call) if scripts.parts(call.callee).into_iter().any(is_empty) => true,
        Some(call) => {
            call.arguments.last().copied().is_some_and(is_empty)
                && forms::effect(scripts, call.callee) == forms::Effect::None
        }
        None => {
            let jumps = |it: Id| {
                document[it].kind == Kind::Statement && !matches!(scripts.rule(it), "if_statement" | "empty_statement")
            };
            !scripts.within(id).any(jumps) && forms::effect(scripts, id) == forms::Effect::None
        }
    }
}

/// A file, and an offset in it.
type Place = (u32, u32);

/// Where each name stands.
struct Readers {
    /// With each place, whether it only gives the name a value.
    places: FxHashMap<Name, Vec<(Place, bool)>>,
    /// Those that are not in a unit that goes.
    left: BTreeSet<Place>,
}

impl Readers {
    fn new(scripts: &Scripts<'_>, units: &[Unit]) -> Self {
        let targets = units.iter().flat_map(|unit| unit.names.iter().map(|(_, span)| (unit.id.file, span.start)));
        let targets: FxHashSet<Place> = targets.collect();
        let mut places: FxHashMap<Name, Vec<_>> = FxHashMap::default();
        for script in scripts.roots() {
            for (at, word) in forms::words(scripts.document.text(script)) {
                let place = (script.file, scripts.document[script].span.start + at as u32);
                let variable = scripts.symbol_used_at(place.0, place.1);
                // A global variable is a property of the global object.
                let is_property = variable.is_none_or(|symbol| Name::Property(symbol) == property(word));
                for name in variable.map(Name::Variable).into_iter().chain(is_property.then(|| property(word))) {
                    places.entry(name).or_default().push((place, targets.contains(&place)));
                }
            }
        }
        Self { left: places.values().flatten().map(|&(place, _)| place).collect(), places }
    }

    /// If nothing else that is left reads the unit's names, says so, and forgets what the unit reads.
    fn take_if_unread(&mut self, unit: &Unit) -> bool {
        let own = (unit.id.file, unit.span.start)..(unit.id.file, unit.span.end);
        let mut places = unit.names.iter().filter_map(|(name, _)| self.places.get(name)).flatten();
        let is_read = places.any(|(place, is_target)| {
            (unit.is_declaration || !is_target) && !own.contains(place) && self.left.contains(place)
        });
        if !is_read {
            self.left.extract_if(own, |_| true).for_each(drop);
        }
        !is_read
    }
}

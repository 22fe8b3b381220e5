//! Judges from its text how likely a loop is to end, so that no edit makes that less likely.
//!
//! A candidate with an endless loop costs a whole time limit, and passes for the user's hang.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use crate::syntax::Termination;

/// A condition is taken apart at this many levels of `!`, `&&`, `||` and brackets.
const DEEPEST_CONDITION: usize = 16;
/// Each jump is held against every assignment, and generated code has thousands of both in one loop.
const MOST_JUMPS: usize = 64;

pub(super) fn is_loop(kind: &str) -> bool {
    matches!(kind, "for_statement" | "while_statement" | "do_statement")
}

/// The strongest reason why the loop should end: by its own condition, or by a jump out of it.
pub(super) fn termination(node: Node<'_>, text: &str) -> Termination {
    let mut effects = Effects { text, ..Effects::default() };
    let condition = node.child_by_field_name("condition");
    let by_condition = |effects: &Effects<'_>| {
        condition.map_or(Termination::Never, |condition| effects.chance_of(Test { condition, wanted: false }, 0))
    };
    condition.into_iter().chain(node.child_by_field_name("increment")).for_each(|part| effects.read(part));
    // Most loops count in their header, and their bodies need not be read.
    if by_condition(&effects) == Termination::Evident {
        return Termination::Evident;
    }
    node.child_by_field_name("body").into_iter().for_each(|body| effects.read(body));
    let by_jump = |guard: &Option<Test<'_>>| guard.map_or(Termination::Evident, |test| effects.chance_of(test, 0));
    effects.jumps.iter().take(MOST_JUMPS).map(by_jump).fold(by_condition(&effects), Termination::max)
}

/// A condition, and the value that it must take for the loop to end.
#[derive(Clone, Copy)]
struct Test<'a> {
    condition: Node<'a>,
    wanted: bool,
}

/// Where a statement stands within the loop.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The innermost `if` around it.
    guard: Option<Test<'a>>,
    /// A `break` here leaves only an inner loop or `switch`.
    is_nested: bool,
    /// No jump here leaves the loop.
    is_in_function: bool,
}

/// What one round of a loop does. Variables and properties are known by their text, such as `i` or `list.length`.
#[derive(Default)]
struct Effects<'a> {
    text: &'a str,
    counted_up: FxHashSet<&'a str>,
    /// Counted down, or changed by another operator such as `>>=`.
    stepped: FxHashSet<&'a str>,
    /// Each target of `=`, with its value.
    assignments: Vec<(&'a str, Node<'a>)>,
    assigned: FxHashSet<&'a str>,
    /// Objects that have a method called or a property set, or that are passed to a function.
    touched: FxHashSet<&'a str>,
    has_call: bool,
    /// For each jump out of the loop, the `if` that it depends on.
    jumps: Vec<Option<Test<'a>>>,
}

/// What an expression depends on.
#[derive(Default)]
struct Reads<'a> {
    names: FxHashSet<&'a str>,
    /// The objects whose properties it reads.
    objects: FxHashSet<&'a str>,
    has_call: bool,
}

impl<'a> Effects<'a> {
    fn source(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or("")
    }

    /// Adds the effects of a part of the loop, but for code that cannot be reached.
    fn read(&mut self, part: Node<'a>) {
        let mut pending = vec![(part, Place { guard: None, is_nested: false, is_in_function: false })];
        while let Some((node, mut place)) = pending.pop() {
            match node.kind() {
                "if_statement" => {
                    let Some(condition) = node.child_by_field_name("condition") else { continue };
                    pending.push((condition, place));
                    for (field, wanted) in [("consequence", true), ("alternative", false)] {
                        let branch = node.child_by_field_name(field).filter(|_| self.truth(condition) != Some(!wanted));
                        let guard = Some(Test { condition, wanted });
                        pending.extend(branch.map(|branch| (branch, Place { guard, ..place })));
                    }
                    continue;
                }
                "break_statement" if place.is_nested && node.child_by_field_name("label").is_none() => {}
                "break_statement" | "return_statement" | "throw_statement" | "yield_expression" => {
                    self.jumps.extend((!place.is_in_function).then_some(place.guard));
                }
                "function_declaration" | "function_expression" | "arrow_function" | "method_definition" => {
                    place.is_in_function = true;
                }
                kind if is_loop(kind) || matches!(kind, "for_in_statement" | "switch_statement") => {
                    place.is_nested = true;
                }
                _ => self.read_expression(node),
            }
            let mut cursor = node.walk();
            let reached = node.named_children(&mut cursor).take_while(|child| child.kind() != "continue_statement");
            pending.extend(reached.map(|child| (child, place)));
        }
    }

    fn read_expression(&mut self, node: Node<'a>) {
        let part = |field: &str| node.child_by_field_name(field);
        let (target, value) = match node.kind() {
            "update_expression" => (part("argument"), None),
            "assignment_expression" | "augmented_assignment_expression" => (part("left"), part("right")),
            "variable_declarator" if part("value").is_some() => (part("name"), part("value")),
            "call_expression" => return self.read_call(node),
            _ => return,
        };
        let Some(target) = target else { return };
        self.touch_objects_of(target);
        let (name, operator) = (self.source(target), part("operator").map_or("=", |operator| operator.kind()));
        match (operator, value.map(|value| self.source(value))) {
            ("=", Some(written)) if written == name => {}
            ("=", Some(written))
                if written.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with('+')) =>
            {
                self.counted_up.insert(name);
            }
            ("=", _) => {
                self.assignments.extend(value.map(|value| (name, value)));
                self.assigned.insert(name);
            }
            (_, Some("0" | "''" | "\"\"")) | ("*=" | "/=", Some("1")) => {}
            ("++" | "+=", _) => _ = self.counted_up.insert(name),
            _ => _ = self.stepped.insert(name),
        }
    }

    fn read_call(&mut self, call: Node<'a>) {
        self.has_call = true;
        call.child_by_field_name("function").into_iter().for_each(|callee| self.touch_objects_of(callee));
        if let Some(arguments) = call.child_by_field_name("arguments") {
            for argument in arguments.named_children(&mut arguments.walk()) {
                self.touched.insert(self.source(argument));
            }
        }
    }

    fn touch_objects_of(&mut self, member: Node<'a>) {
        let objects = std::iter::successors(Some(member), |node| node.child_by_field_name("object")).skip(1);
        for object in objects.take(DEEPEST_CONDITION) {
            self.touched.insert(self.source(object));
        }
    }

    /// Whether a literal is true. `None` for anything else.
    fn truth(&self, node: Node<'a>) -> Option<bool> {
        let node = unbracketed(node);
        match node.kind() {
            "false" | "null" | "undefined" => Some(false),
            "true" | "array" | "object" | "regex" | "empty_statement" => Some(true),
            "number" => Some(self.source(node).parse() != Ok(0.0)),
            "string" => Some(self.source(node).len() > "''".len()),
            _ => None,
        }
    }

    /// How likely the rounds of the loop are to give the condition its wanted value.
    fn chance_of(&self, test: Test<'a>, depth: usize) -> Termination {
        let (node, wanted) = (unbracketed(test.condition), test.wanted);
        if let Some(truth) = self.truth(node) {
            return if truth == wanted { Termination::Evident } else { Termination::Never };
        }
        let chance = |field: &str, wanted: bool| {
            let operand = node.child_by_field_name(field);
            operand.map_or(Termination::Never, |condition| self.chance_of(Test { condition, wanted }, depth + 1))
        };
        let operator = node.child_by_field_name("operator").filter(|_| depth < DEEPEST_CONDITION);
        match (operator.map_or("", |operator| operator.kind()), wanted) {
            ("!", _) => chance("argument", !wanted),
            ("&&", false) | ("||", true) => chance("left", wanted).max(chance("right", wanted)),
            ("&&" | "||", _) => chance("left", wanted).min(chance("right", wanted)),
            _ => self.chance_of_change(Test { condition: node, wanted }),
        }
    }

    /// The same for a condition with no logical operator, which must read something that the loop changes.
    fn chance_of_change(&self, test: Test<'a>) -> Termination {
        let reads = self.reads_of(test.condition);
        // Counting up never makes a number false, as `for (i = 1; i; i++)` would need.
        let is_bare = matches!(test.condition.kind(), "identifier" | "member_expression" | "update_expression");
        let may_count_up = test.wanted || !is_bare;
        if !reads.names.is_disjoint(&self.stepped) || (may_count_up && !reads.names.is_disjoint(&self.counted_up)) {
            return Termination::Evident;
        }
        let by_assignment = |&(name, value): &(&str, Node<'a>)| match self.truth(value) {
            Some(truth) if name != self.source(test.condition) || truth == test.wanted => Termination::Likely,
            Some(_) => Termination::Never,
            None if self.varies(value) => Termination::Evident,
            None => Termination::Likely,
        };
        let by_object = if !reads.objects.is_disjoint(&self.touched) {
            Termination::Likely
        } else if reads.has_call {
            Termination::Possible
        } else if self.has_call && !reads.names.is_empty() {
            Termination::Doubtful
        } else {
            Termination::Never
        };
        let assignments = self.assignments.iter().filter(|(name, _)| reads.names.contains(name));
        assignments.map(by_assignment).fold(by_object, Termination::max)
    }

    /// Whether the value may differ from one round to the next.
    fn varies(&self, value: Node<'a>) -> bool {
        let reads = self.reads_of(value);
        let changed = [&self.counted_up, &self.stepped, &self.assigned];
        reads.has_call || changed.iter().any(|names| !names.is_disjoint(&reads.names))
    }

    fn reads_of(&self, expression: Node<'a>) -> Reads<'a> {
        let (mut reads, mut pending) = (Reads::default(), vec![expression]);
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier" | "this" => _ = reads.names.insert(self.source(node)),
                "call_expression" | "new_expression" | "await_expression" => reads.has_call = true,
                "member_expression" | "subscript_expression" => {
                    let object = node.child_by_field_name("object").filter(|&object| self.truth(object).is_none());
                    if let Some(object) = object {
                        reads.names.insert(self.source(node));
                        reads.objects.insert(self.source(object));
                    }
                }
                // What a function in the expression reads is covered by the call that runs it.
                "function_expression" | "arrow_function" => continue,
                _ => {}
            }
            pending.extend(node.named_children(&mut node.walk()));
        }
        reads
    }
}

fn unbracketed(mut node: Node<'_>) -> Node<'_> {
    while let Some(inner) = node.named_child(0).filter(|_| node.kind() == "parenthesized_expression") {
        node = inner;
    }
    node
}

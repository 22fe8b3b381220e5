//! A view of the names, functions and calls in a case's scripts.

use rustc_hash::FxHashMap;

use crate::document::Document;
use crate::edit::{Id, Op, Piece, Splice};
use crate::syntax::{Flags, Kind, Mention, Space, Span, Symbol};

pub(super) struct Scripts<'a> {
    pub document: &'a Document,
    uses: FxHashMap<Symbol, Vec<Use>>,
    /// By the file and the offset at which a name stands.
    symbols: FxHashMap<(u32, u32), Symbol>,
    defined: FxHashMap<Id, Symbol>,
}

/// A place where a name stands.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub statement: Id,
    pub label: Span,
}

pub(super) struct Function {
    pub id: Id,
    pub parameters: Vec<Id>,
    /// A block, or an arrow function's expression.
    pub body: Id,
}

pub(super) struct Call {
    pub id: Id,
    pub callee: Id,
    pub arguments: Vec<Id>,
}

impl<'a> Scripts<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (uses, symbols, defined) = Default::default();
        let mut scripts = Self { document, uses, symbols, defined };
        if document.scripts().next().is_none() {
            return scripts;
        }
        for (file, source) in document.sources() {
            let definitions = source.tree.definitions.iter().filter(|it| it.symbol.space == Space::Script);
            scripts.defined.extend(definitions.map(|it| (Id { file, node: it.node }, it.symbol)));
            for &Mention { symbol, node, label } in &source.tree.mentions {
                if symbol.space == Space::Script {
                    scripts.uses.entry(symbol).or_default().push(Use { statement: Id { file, node }, label });
                    scripts.symbols.insert((file, label.start), symbol);
                }
            }
        }
        scripts
    }

    /// Each variable, function and method, with its uses.
    pub fn definitions(&self) -> impl Iterator<Item = (Id, &[Use])> {
        self.document.sources().flat_map(move |(file, source)| {
            let all = source.tree.definitions.iter();
            all.filter_map(move |it| Some((Id { file, node: it.node }, &self.uses.get(&it.symbol)?[..])))
        })
    }

    /// Those whose name has no other definition, so that each use is surely theirs.
    pub fn sole_definitions(&self) -> impl Iterator<Item = (Id, &[Use])> {
        let mut counts: FxHashMap<Symbol, usize> = FxHashMap::default();
        self.defined.values().for_each(|&symbol| *counts.entry(symbol).or_default() += 1);
        self.definitions().filter(move |(id, _)| self.defined.get(id).is_some_and(|symbol| counts[symbol] == 1))
    }

    /// Each script. A case in which no name is used has nothing for these passes, and is not searched.
    pub fn roots(&self) -> impl Iterator<Item = Id> {
        (!self.uses.is_empty()).then(|| self.document.scripts()).into_iter().flatten()
    }

    /// The nodes of a kind that lie in a script.
    pub fn nodes(&self, kind: Kind) -> impl Iterator<Item = Id> {
        self.roots().flat_map(move |script| self.within(script)).filter(move |&id| self.document[id].kind == kind)
    }

    /// A node and its descendants.
    pub fn within(&self, id: Id) -> impl Iterator<Item = Id> + use<> {
        (id.node..self.document[id].after).map(move |node| id.at(node))
    }

    /// The name that a node starts with.
    pub fn symbol_at(&self, id: Id) -> Option<Symbol> {
        self.symbol_used_at(id.file, self.document[id].span.start)
    }

    /// The name that stands at an offset, if it is in use there.
    pub fn symbol_used_at(&self, file: u32, offset: u32) -> Option<Symbol> {
        self.symbols.get(&(file, offset)).copied()
    }

    pub fn symbol_defined_by(&self, definition: Id) -> Option<Symbol> {
        self.defined.get(&definition).copied()
    }

    pub fn uses_of(&self, symbol: Symbol) -> &[Use] {
        self.uses.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// The uses of a parameter. `None` if it is a pattern or has a default.
    pub fn uses_of_parameter(&self, parameter: Id) -> Option<Vec<Use>> {
        let symbol = self.symbol_at(parameter).filter(|_| self.is_leaf(parameter))?;
        Some(self.uses_of(symbol).iter().copied().filter(|it| it.label != self.document[parameter].span).collect())
    }

    pub fn is_leaf(&self, id: Id) -> bool {
        self.document[id].after == id.node + 1
    }

    pub fn parent(&self, id: Id) -> Id {
        id.at(self.document[id].parent)
    }

    pub fn holds(&self, outer: Id, inner: Id) -> bool {
        outer.file == inner.file && self.document.source(outer.file).tree.holds(outer.node, inner.node)
    }

    /// The children, without comments.
    pub fn parts(&self, id: Id) -> Vec<Id> {
        self.parts_of(id).collect()
    }

    fn parts_of(&self, id: Id) -> impl Iterator<Item = Id> {
        self.document.children(id).filter(|&child| self.document[child].kind != Kind::Comment)
    }

    /// The text from the end of `span` on, without the white space at its start.
    pub fn after(&self, file: u32, span: Span) -> &'a str {
        self.document.source(file).text[span.end as usize..].trim_ascii_start()
    }

    /// Whether the variable or member at `span` is given a value there.
    pub fn is_written(&self, file: u32, span: Span) -> bool {
        let before = self.document.source(file).text[..span.start as usize].trim_ascii_end();
        let after = self.after(file, span);
        let operator = after.trim_start_matches(['+', '-', '*', '/', '%', '|', '&', '^', '?']);
        let is_step = ["++", "--"].iter().any(|step| before.ends_with(step) || after.starts_with(step));
        is_step || (operator.starts_with('=') && !operator.starts_with("=="))
    }

    /// What the grammar calls the node, such as `if_statement`.
    pub fn rule(&self, id: Id) -> &'static str {
        super::rule(&self.document[id])
    }

    /// Whether two copies of an expression mean what one does: it calls nothing and makes no object.
    pub fn may_repeat(&self, value: Id) -> bool {
        let makes_an_object =
            |id: Id| matches!(self.rule(id), "object" | "array" | "new_expression" | "statement_block");
        !self.within(value).any(|id| self.is_list_in_parentheses(id) || makes_an_object(id))
    }

    /// The innermost expression that ends with the name.
    pub fn expression_at(&self, used: Use) -> Option<Id> {
        let innermost = self.document.source(used.statement.file).tree.around(used.label.start).next()?;
        let id = used.statement.at(innermost);
        (self.document[id].kind == Kind::Expression && self.document[id].span.end == used.label.end).then_some(id)
    }

    /// Parameters or arguments.
    pub fn is_list_in_parentheses(&self, id: Id) -> bool {
        matches!(self.rule(id), "arguments" | "formal_parameters")
    }

    /// `None` for a generator, and for one that is `async` or reads `arguments`: a copy of its body would not do.
    pub fn function(&self, id: Id) -> Option<Function> {
        let [.., parameters, body] = self.parts(id)[..] else { return None };
        let head = Span::new(self.document[id].span.start, self.document[parameters].span.start);
        let head = self.document.source(id.file).slice(head);
        let is_plain = self.is_list_in_parentheses(parameters)
            && !head.contains('*')
            && !head.starts_with("async")
            && self.own_nodes(body).all(|it| self.document.text(it) != "arguments");
        is_plain.then(|| Function { id, parameters: self.parts(parameters), body })
    }

    /// The function that a definition is, or has as its value.
    pub fn function_defined_by(&self, definition: Id) -> Option<Function> {
        self.function(definition).or_else(|| self.function(self.document.children(definition).last()?))
    }

    /// A body's nodes, without those of the functions in it.
    pub fn own_nodes(&self, body: Id) -> impl Iterator<Item = Id> {
        let step = move |&id: &Id| {
            let (node, parent) = (&self.document[id], &self.document[self.parent(id)]);
            let starts_function = id != body && self.is_list_in_parentheses(id) && node.after < parent.after;
            let next = if starts_function { parent.after } else { id.node + 1 };
            (next < self.document[body].after).then(|| id.at(next))
        };
        std::iter::successors(Some(body), step)
    }

    pub fn call_of(&self, callee: Id) -> Option<Call> {
        let id = self.parent(callee);
        // The parent may be a list of thousands, and this is asked for each of them.
        let [first, arguments] = self.parts_of(id).take(3).collect::<Vec<_>>()[..] else { return None };
        let is_call = first == callee
            && self.is_list_in_parentheses(arguments)
            && self.document[id].span.start == self.document[callee].span.start;
        let arguments = is_call.then(|| self.parts(arguments))?;
        let is_spread = |&it: &Id| self.rule(it) == "spread_element";
        (!arguments.iter().any(is_spread)).then_some(Call { id, callee, arguments })
    }

    /// The calls that these uses are, if all are calls.
    pub fn calls(&self, uses: &[Use]) -> Option<Vec<Call>> {
        uses.iter().map(|&used| self.call_of(self.expression_at(used)?)).collect()
    }

    /// Whether an expression in the place of `site` needs no parentheses, whatever its operators.
    pub fn stands_alone(&self, site: Id) -> bool {
        let span = self.document[site].span;
        let before = self.document.source(site.file).text[..span.start as usize].trim_ascii_end();
        let is_opened = before.ends_with(['(', '[', ',', ';', '{', '}', '=']) && !before.ends_with("==");
        (is_opened || before.ends_with("return")) && self.after(site.file, span).starts_with([')', ']', ',', ';', '}'])
    }

    /// The text of `value`, in parentheses if the place of `site` calls for them.
    pub fn enclosed(&self, value: Id, text: Vec<Piece>, site: Id) -> Vec<Piece> {
        let is_suffixed =
            self.document.children(value).next().is_some_and(|first| self.document[first].is(Flags::VITAL));
        let is_tight = self.is_leaf(value) || (is_suffixed && self.rule(value) != "new_expression");
        let joins_strings =
            self.is_sum(value) && self.document.text(value).starts_with(['"', '\'']) && self.is_sum(self.parent(site));
        if is_tight || joins_strings || self.stands_alone(site) {
            text
        } else {
            [vec!["(".into()], text, vec![")".into()]].concat()
        }
    }

    fn is_sum(&self, id: Id) -> bool {
        let first = self.document.children(id).next().filter(|_| self.document[id].is(Flags::NEEDS_ITEM));
        first.is_some_and(|first| self.after(id.file, self.document[first].span).starts_with('+'))
    }

    pub fn copy(&self, id: Id) -> Piece {
        Piece::Copy(id.file, self.document[id].span)
    }

    /// Puts a copy of `value` in the place of `site`.
    pub fn put(&self, value: Id, site: Id) -> Op {
        self.replace(site, self.enclosed(value, vec![self.copy(value)], site))
    }

    pub fn replace(&self, site: Id, with: Vec<Piece>) -> Op {
        Op::splice(site.file, Splice::replace(self.document[site].span, with).between_tokens(true))
    }
}

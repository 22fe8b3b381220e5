//! Asks html5ever's tree builder which elements are open. It is fed tokens and builds nothing.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{self, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, Tracer, TreeBuilder, TreeSink};
use html5ever::{Attribute, ExpandedName, QualName, ns};

use super::scanner::Tag;

pub(super) struct Element {
    name: QualName,
    is_integration_point: bool,
    /// The last reading of the stack that found it there.
    seen: Cell<u64>,
}

pub(super) type Handle = Rc<Element>;

fn element(name: QualName, is_integration_point: bool) -> Handle {
    Rc::new(Element { name, is_integration_point, seen: Cell::new(0) })
}

struct Sink {
    /// Stands for the document, and for every node that is no element.
    other: Handle,
    created: RefCell<Option<Handle>>,
    /// The last element whose name was asked for. It is only ever compared.
    asked: Cell<*const Element>,
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a> = ExpandedName<'a>;

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        self.asked.set(Rc::as_ptr(target));
        target.name.expanded()
    }

    fn create_element(&self, name: QualName, _: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let created = element(name, flags.mathml_annotation_xml_integration_point);
        self.created.replace(Some(created.clone()));
        created
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &Handle) -> bool {
        handle.is_integration_point
    }

    fn same_node(&self, one: &Handle, other: &Handle) -> bool {
        Rc::ptr_eq(one, other)
    }

    fn get_document(&self) -> Handle {
        self.other.clone()
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        self.other.clone()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        self.other.clone()
    }

    fn get_template_contents(&self, _: &Handle) -> Handle {
        self.other.clone()
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append(&self, _: &Handle, _: NodeOrText<Handle>) {}
    fn append_based_on_parent_node(&self, _: &Handle, _: &Handle, _: NodeOrText<Handle>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_before_sibling(&self, _: &Handle, _: NodeOrText<Handle>) {}
    fn add_attrs_if_missing(&self, _: &Handle, _: Vec<Attribute>) {}
    fn remove_from_parent(&self, _: &Handle) {}
    fn reparent_children(&self, _: &Handle, _: &Handle) {}
}

/// Marks the stack of open elements, which is traced first and ends at the current node.
struct Marker {
    reading: u64,
    /// Null once it has been passed.
    current: Cell<*const Element>,
}

impl Tracer for Marker {
    type Handle = Handle;

    fn trace_handle(&self, handle: &Handle) {
        if !self.current.get().is_null() {
            handle.seen.set(self.reading);
        }
        if self.current.get() == Rc::as_ptr(handle) {
            self.current.set(ptr::null());
        }
    }
}

/// What follows a start tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Markup,
    RawText,
    /// Raw text to the end of the file.
    Plain,
}

pub(super) struct Nesting {
    builder: TreeBuilder<Handle, Sink>,
    /// Counts tokens, so that the stack is read at most once for each.
    reading: u64,
    last_read: u64,
}

impl Nesting {
    pub fn new() -> Self {
        let other = element(QualName::new(None, ns!(), "".into()), false);
        let sink = Sink { other, created: RefCell::default(), asked: Cell::new(ptr::null()) };
        Self { builder: TreeBuilder::new(sink, Default::default()), reading: 1, last_read: 0 }
    }

    fn send(&mut self, token: Token) -> Content {
        self.reading += 1;
        match self.builder.process_token(token, 1) {
            TokenSinkResult::RawData(_) => Content::RawText,
            TokenSinkResult::Plaintext => Content::Plain,
            _ => Content::Markup,
        }
    }

    pub fn doctype(&mut self) {
        self.send(Token::DoctypeToken(tokenizer::Doctype { name: Some("html".into()), ..Default::default() }));
    }

    /// Only whether text is blank bears on nesting.
    pub fn text(&mut self, is_blank: bool) {
        self.send(Token::CharacterTokens(if is_blank { " " } else { "x" }.into()));
    }

    /// Gives the element that a start tag made, unless the tag was ignored.
    pub fn tag(&mut self, tag: &Tag<'_>, text: &str) -> (Option<Handle>, Content) {
        let bears_on_nesting = |name: &str| matches!(name, "type" | "encoding" | "color" | "face" | "size");
        let attributes = tag.attributes.iter().filter(|a| bears_on_nesting(&a.name)).map(|attribute| Attribute {
            name: QualName::new(None, ns!(), (&*attribute.name).into()),
            value: attribute.value.clone().map_or("", |value| &text[value]).into(),
        });
        self.builder.sink.created.take();
        let content = self.send(Token::TagToken(tokenizer::Tag {
            kind: if tag.is_end { TagKind::EndTag } else { TagKind::StartTag },
            name: (&*tag.name).into(),
            self_closing: tag.is_self_closing,
            attrs: attributes.collect(),
            had_duplicate_attributes: false,
        }));
        let is_own = |made: &Handle| (*made.name.local).eq_ignore_ascii_case(&tag.name) || tag.name == "image";
        (self.builder.sink.created.take().filter(is_own), content)
    }

    /// Whether the current node is SVG or MathML.
    pub fn is_foreign(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }

    pub fn is_open(&mut self, handle: &Handle) -> bool {
        if self.last_read != self.reading {
            // That question is answered by asking for the current node's name.
            self.builder.sink.asked.set(ptr::null());
            self.is_foreign();
            let current = self.builder.sink.asked.get();
            if current == Rc::as_ptr(handle) {
                return true;
            }
            self.builder.trace_handles(&Marker { reading: self.reading, current: current.into() });
            self.last_read = self.reading;
        }
        handle.seen.get() == self.reading
    }
}

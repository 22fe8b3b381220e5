//! What a node is, and what may be done to it.

use std::ops::Range;

use super::NodeId;

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The empty span at `offset`.
    pub fn at(offset: u32) -> Self {
        Self::new(offset, offset)
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start as u32, range.end as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    File,
    Element,
    Attribute,
    /// An `xmlns` attribute.
    Namespace,
    /// What stands between an attribute's quotes.
    Value,
    Text,
    /// Text of white space only.
    Space,
    Cdata,
    Comment,
    Instruction,
    Reference,
    /// The XML declaration, the DOCTYPE, or a part of either.
    Declaration,
    /// What could not be understood, such as a stray end tag.
    Opaque,
    /// A whole script or style sheet within markup.
    Code,
    /// A statement, a rule, or a property with its value.
    Statement,
    Block,
    Expression,
    /// A smaller part of code: a predicate, a parameter, a selector, a token.
    Part,
    /// A member of an object or an element of an array, in data.
    Item,
}

impl Kind {
    pub fn is_attribute(self) -> bool {
        matches!(self, Self::Attribute | Self::Namespace)
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Statement | Self::Block | Self::Expression | Self::Part | Self::Item)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Element => "element",
            Self::Attribute | Self::Namespace => "attribute",
            Self::Value => "value",
            Self::Text | Self::Cdata | Self::Opaque => "text",
            Self::Space => "white space",
            Self::Comment => "comment",
            Self::Instruction => "instruction",
            Self::Reference => "reference",
            Self::Declaration => "declaration",
            Self::Code | Self::Block | Self::Part => "code",
            Self::Statement => "statement",
            Self::Item => "item",
            Self::Expression => "expression",
        }
    }
}

/// What happens to the text when a node is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Removal {
    Never,
    Cut,
    /// An item of a list, which takes one separator with it.
    Item,
    /// One of several alternatives. The last to go is emptied and stays.
    Branch,
    /// The node may not be absent, so its smallest valid form takes its place.
    Fill(Filler),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filler {
    Zero,
    One,
    Dot,
    Star,
    Letter,
    Semicolon,
    Braces,
}

impl Filler {
    pub fn text(self) -> &'static str {
        match self {
            Self::Zero => "0",
            Self::One => "1",
            Self::Dot => ".",
            Self::Star => "*",
            Self::Letter => "a",
            Self::Semicolon => ";",
            Self::Braces => "{}",
        }
    }
}

/// A node can be replaced by a descendant of the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Unique,
    Element,
    Statement,
    Expression,
    Pattern,
}

impl Shape {
    pub fn accepts(self, other: Self) -> bool {
        self != Self::Unique && (self == other || (self, other) == (Self::Statement, Self::Expression))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        /// The node can be replaced by its `inner` range.
        const UNWRAPS = 1 << 0;
        /// Removing all its items removes the node itself.
        const NEEDS_ITEM = 1 << 1;
        /// A frame around the real content, such as `<body>`: its children compete with its siblings.
        const FRAME = 1 << 2;
        /// The `inner` range is free text.
        const TEXTUAL = 1 << 3;
        /// Most failures need it if they need its parent, as a call needs its callee.
        const VITAL = 1 << 4;
        /// A script or a link to one.
        const SCRIPT = 1 << 5;
        /// A style sheet or a link to one.
        const STYLE = 1 << 6;
        /// Written in XML's syntax, where `<a></a>` may become `<a/>`.
        const XML = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub span: Span,
    /// What lies between the node's tags, brackets or quotes.
    pub inner: Span,
    pub parent: NodeId,
    /// The first node that follows and is not a descendant.
    pub after: NodeId,
    pub kind: Kind,
    pub removal: Removal,
    pub shape: Shape,
    /// The number of its rule in its language's grammar, or 0 if the language keeps none.
    pub rule: u16,
    flags: Flags,
}

impl Node {
    pub(super) fn new(kind: Kind, span: Span, parent: NodeId) -> Self {
        let (removal, shape, flags) = (Removal::Cut, Shape::Unique, Flags::default());
        Self { span, inner: span, parent, after: 0, kind, removal, shape, rule: 0, flags }
    }

    pub fn is(&self, flag: Flags) -> bool {
        self.flags.intersects(flag)
    }

    /// Whether it is a part of a script, which is the one language whose nodes keep their rule.
    pub fn is_script(&self) -> bool {
        self.rule != 0
    }

    pub fn is_xml(&self) -> bool {
        self.is(Flags::XML)
    }

    pub fn set(&mut self, flag: Flags) -> &mut Self {
        self.flags.insert(flag);
        self
    }

    pub fn unset(&mut self, flag: Flags) -> &mut Self {
        self.flags.remove(flag);
        self
    }

    /// The bytes that removing the node saves, not counting separators.
    pub fn gain(&self) -> u32 {
        match self.removal {
            Removal::Never => 0,
            Removal::Fill(filler) => self.span.len().saturating_sub(filler.text().len() as u32),
            Removal::Cut | Removal::Item | Removal::Branch => self.span.len(),
        }
    }
}

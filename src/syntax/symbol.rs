//! What refers to what.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{NodeId, Span};

/// A family of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Space {
    Prefix,
    Entity,
    File,
    Template,
    Variable,
    /// Keys, functions, attribute sets, decimal formats and the like.
    Declaration,
    Mode,
    /// A value passed to a template. The parameter that receives it counts as its mention.
    Argument,
    /// A schema component or an ID.
    Component,
    /// What one part of a package calls another.
    Relationship,
    Script,
    /// A script's variable that a statement starts by assigning to, so that the statement could declare it.
    Assigned,
    /// A class, ID or element name. A style rule that needs it counts as its definition. Also a custom property.
    Selector,
    /// An element or attribute, whose declaration in the internal subset counts as its definition.
    Markup,
}

/// A set of [`Space`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spaces(u16);

impl Spaces {
    pub fn contains(self, space: Space) -> bool {
        self.0 & Self::bit(space) != 0
    }

    pub fn with(self, space: Space) -> Self {
        Self(self.0 | Self::bit(space))
    }

    fn bit(space: Space) -> u16 {
        1 << space as u16
    }
}

impl Space {
    /// Words for the definitions in this space that nothing mentions.
    pub fn unused(self) -> &'static str {
        match self {
            Self::Prefix => "unused namespace declarations",
            Self::Entity => "unused entities",
            Self::File => "files that nothing links to",
            Self::Template | Self::Mode => "templates that nothing calls",
            Self::Variable | Self::Argument => "unused variables and parameters",
            Self::Declaration | Self::Component | Self::Script | Self::Assigned | Self::Markup => "unused declarations",
            Self::Relationship => "unused relationships",
            Self::Selector => "style rules that match nothing",
        }
    }

    /// Whether a mention must go when its last definition goes.
    pub fn cascades(self) -> bool {
        !matches!(self, Self::Mode | Self::Argument | Self::Script | Self::Assigned | Self::Selector | Self::Markup)
    }

    /// Whether a mention without a definition is always an error.
    pub fn is_strict(self) -> bool {
        self.cascades() && self != Self::Component
    }
}

/// A name, resolved: equal symbols mean the same thing in every file of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol {
    pub space: Space,
    hash: [u32; 2],
}

impl Symbol {
    pub fn global(space: Space, name: &str) -> Self {
        Self::scoped(space, name, 0)
    }

    pub fn selector(word: &str) -> Self {
        match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => Self::global(Space::Selector, &word.to_ascii_lowercase()),
            false => Self::global(Space::Selector, word),
        }
    }

    /// The same name in another space.
    pub fn in_space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// The same name, as only the files with this `owner` mean it.
    pub fn within(self, owner: &str) -> Self {
        Self::scoped(self.space, owner, u64::from(self.hash[0]) << 32 | u64::from(self.hash[1]))
    }

    pub fn scoped(space: Space, name: &str, scope: u64) -> Self {
        let hash = xxh3_64_with_seed(name.as_bytes(), scope);
        Self { space, hash: [hash as u32, (hash >> 32) as u32] }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    pub symbol: Symbol,
    pub node: NodeId,
    /// It has an effect even if nothing mentions it.
    pub rooted: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    pub symbol: Symbol,
    pub node: NodeId,
    /// The text that makes the mention.
    pub label: Span,
}

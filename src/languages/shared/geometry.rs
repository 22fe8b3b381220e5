//! SVG's path data, lists of points and lists of transforms, which are cut by whole items.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::{Builder, Kind, Removal};

const SEPARATORS: [char; 5] = [' ', '\t', '\r', '\n', ','];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Geometry {
    Path,
    Points,
    Transforms,
}

/// A command with its first numbers, a point or a transform.
struct Item {
    range: Range<usize>,
    /// The further sets of numbers of a command.
    repeats: Vec<Range<usize>>,
}

impl Geometry {
    pub fn of_attribute(name: &str) -> Option<Self> {
        match name {
            "d" => Some(Self::Path),
            "points" => Some(Self::Points),
            // HTML's parser puts names in lower case.
            "transform" | "gradientTransform" | "patternTransform" | "gradienttransform" | "patterntransform" => {
                Some(Self::Transforms)
            }
            _ => None,
        }
    }

    /// A value that is not valid is free text. It counts as a fault, so that no edit makes one of a valid value.
    pub fn parse(self, builder: &mut Builder, text: &str) {
        let Some(items) = self.items(text) else {
            builder.faults().syntax += 1;
            return builder.characters(text, 0..text.len());
        };
        for (index, item) in items.into_iter().enumerate() {
            let node = builder.open(Kind::Opaque, item.range);
            if self == Self::Path && index == 0 {
                builder[node].removal = Removal::Never;
            }
            for repeat in item.repeats {
                builder.leaf(Kind::Opaque, repeat);
            }
            builder.close();
        }
    }

    fn items(self, text: &str) -> Option<Vec<Item>> {
        let (mut scanner, mut items) = (Scanner { text, at: 0 }, Vec::new());
        let first = text.trim_ascii_start();
        if first.starts_with(',') || (self == Self::Path && !first.is_empty() && !first.starts_with(['M', 'm'])) {
            return None;
        }
        while !scanner.rest().is_empty() {
            let (start, mut repeats) = (scanner.at, Vec::new());
            match self {
                Self::Path => repeats = scanner.command()?,
                Self::Points => scanner.numbers("nn")?,
                Self::Transforms => scanner.transform()?,
            }
            // A command takes along the separators before it. Other items take those after them, since the first can go.
            if self != Self::Path {
                scanner.skip_separators();
            }
            items.push(Item { range: start..scanner.at, repeats });
        }
        Some(items)
    }
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// From the next token on.
    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start_matches(SEPARATORS)
    }

    fn skip_separators(&mut self) {
        self.at = self.text.len() - self.rest().len();
    }

    fn take(&mut self, length: usize) {
        self.skip_separators();
        self.at += length;
    }

    /// Returns the sets of numbers after the first.
    fn command(&mut self) -> Option<Vec<Range<usize>>> {
        let shape = match self.rest().chars().next()?.to_ascii_lowercase() {
            'z' => "",
            'h' | 'v' => "n",
            'm' | 'l' | 't' => "nn",
            's' | 'q' => "nnnn",
            'c' => "nnnnnn",
            'a' => "nnnffnn",
            _ => return None,
        };
        self.take(1);
        self.numbers(shape)?;
        let mut repeats = Vec::new();
        while !shape.is_empty() && self.rest().starts_with(|c: char| !c.is_ascii_alphabetic()) {
            let start = self.at;
            self.numbers(shape)?;
            repeats.push(start..self.at);
        }
        Some(repeats)
    }

    /// In `shape`, `n` is a number and `f` is a flag, which is one digit with no need for a separator after it.
    fn numbers(&mut self, shape: &str) -> Option<()> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\A[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?").expect("the pattern is fixed")
        });
        for sort in shape.chars() {
            let length = match sort {
                'f' => self.rest().starts_with(['0', '1']).then_some(1)?,
                _ => NUMBER.find(self.rest())?.len(),
            };
            self.take(length);
        }
        Some(())
    }

    fn transform(&mut self) -> Option<()> {
        static FUNCTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\A[a-zA-Z0-9]+[ \t\r\n]*\([^()]+\)").expect("the pattern is fixed"));
        self.take(FUNCTION.find(self.rest())?.len());
        Some(())
    }
}

//! The XML declaration.

use super::{Parser, tag};
use crate::syntax::{Kind, Removal};

impl Parser<'_, '_> {
    /// Production 23. Gives the offset after the declaration, or 0 if there is none.
    pub(super) fn declaration(&mut self) -> usize {
        let mut cursor = self.cursor(0..self.text.len());
        if !(cursor.eat("<?xml") && cursor.clone().space()) {
            return 0;
        }
        let Some(body) = cursor.through("?>") else { return 0 };
        let (attributes, junk) = tag::attributes(self.text, self.cursor(body));
        self.builder.open(Kind::Declaration, 0..cursor.at);
        let mut allowed = ["version", "encoding", "standalone"].into_iter();
        let mut valid = junk.is_none() && attributes.first().is_some_and(|first| first.name == "version");
        for attribute in &attributes {
            let (value, node) = (attribute.value, self.builder.leaf(Kind::Part, attribute.range.clone()));
            valid &= match allowed.find(|&name| name == attribute.name) {
                Some("version") => {
                    self.builder[node].removal = Removal::Never;
                    self.xml11 = value == "1.1";
                    value.strip_prefix("1.").is_some_and(|n| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
                }
                Some("encoding") => {
                    value.starts_with(|c: char| c.is_ascii_alphabetic())
                        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
                }
                Some(_) => {
                    self.entities.standalone = value == "yes";
                    matches!(value, "yes" | "no")
                }
                None => false,
            };
        }
        self.builder.close();
        if !valid {
            self.fault(0, "an XML declaration that is not valid");
        }
        cursor.at
    }
}

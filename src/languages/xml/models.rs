//! The grammar of what a DTD allows in an element or an attribute. It is checked, and makes no nodes.

use super::lexical::{Cursor, is_name_char};

/// Production 54. Tells whether the type is CDATA.
pub(super) fn attribute_type(cursor: &mut Cursor<'_>) -> Option<bool> {
    let keyword = cursor.take_while(|c| c.is_ascii_uppercase());
    match keyword {
        "CDATA" | "ID" | "IDREF" | "IDREFS" | "ENTITY" | "ENTITIES" | "NMTOKEN" | "NMTOKENS" => {
            return Some(keyword == "CDATA");
        }
        "NOTATION" => cursor.expect_space()?,
        "" => {}
        _ => return None,
    }
    cursor.expect("(")?;
    loop {
        cursor.space();
        let token = if keyword.is_empty() { cursor.take_while(is_name_char) } else { cursor.name()? };
        cursor.space();
        if token.is_empty() {
            return None;
        }
        if !cursor.eat("|") {
            return cursor.expect(")").map(|()| false);
        }
    }
}

/// Productions 46 to 51.
pub(super) fn content_model(cursor: &mut Cursor<'_>) -> Option<()> {
    if cursor.eat("EMPTY") || cursor.eat("ANY") {
        return Some(());
    }
    cursor.expect("(")?;
    cursor.space();
    if cursor.eat("#PCDATA") {
        let mut has_names = false;
        while cursor.eat_after_space("|") {
            cursor.space();
            cursor.name()?;
            has_names = true;
        }
        cursor.expect(")")?;
        return (cursor.eat("*") || !has_names).then_some(());
    }
    let quantifier = |cursor: &mut Cursor<'_>| cursor.eat("?") || cursor.eat("*") || cursor.eat("+");
    // The separator of each open group, once it is known.
    let mut groups = vec![None];
    loop {
        cursor.space();
        if cursor.eat("(") {
            groups.push(None);
            continue;
        }
        cursor.name()?;
        quantifier(cursor);
        while cursor.eat_after_space(")") {
            quantifier(cursor);
            groups.pop();
            if groups.is_empty() {
                return Some(());
            }
        }
        let separator = ["|", ","].into_iter().find(|separator| cursor.eat(separator))?;
        if *groups.last_mut()?.get_or_insert(separator) != separator {
            return None;
        }
    }
}

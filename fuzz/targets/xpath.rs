//! Expressions, patterns and value templates, and the rewrites of XSLT around them.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let code = text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let sheet = format!(
        r#"<x:stylesheet version="3.0" xmlns:x="http://www.w3.org/1999/XSL/Transform"><x:variable name="v" select="{code}"/>
        <x:template match="{code}"><a b="{code}" c="{{$v}}"/></x:template></x:stylesheet>"#
    );
    let document = if text.starts_with('<') { text } else { &sheet };
    xmlmin::invariants::check_document(document.as_bytes(), xmlmin::Format::Xslt);
});

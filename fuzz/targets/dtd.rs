//! The internal subset, and the entities that it declares.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let document = [b"<!DOCTYPE a [", bytes, b"]><a b='&e;'>&e;</a>"].concat();
    xmlmin::invariants::check_document(&document, xmlmin::Format::Xml);
});

//! The ranges of HTML's nodes, and the scripts and styles within them.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| xmlmin::invariants::check_document(bytes, xmlmin::Format::Html));

//! Members, elements and escapes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| xmlmin::invariants::check_document(bytes, xmlmin::Format::Json));

//! The state that a reduction resumes from.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| xmlmin::invariants::check_saved_state(bytes));

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| zabscope_fuzz::feed(input));

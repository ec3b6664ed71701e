#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pocketvox_fuzz::models::neighbourhood::ops(data));

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = pocketvox_fuzz::models::journal::decode(data);
});

#![no_main]

use pocketvox_fuzz::models::journal;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    journal::recovery(data);
    journal::loading(&data[..data.len().min(200)]);
});

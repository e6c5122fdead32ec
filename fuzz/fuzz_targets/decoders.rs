//! Feeds the decoders any bytes, as they are and under a valid CRC.

#![no_main]

use host_tests::fuzzing::{open, resealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    open(bytes);
    open(&resealed(bytes.to_vec()));
});

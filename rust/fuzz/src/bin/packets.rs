#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    celestial_fuzz::packets(bytes);
});

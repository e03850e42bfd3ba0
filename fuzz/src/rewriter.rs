#![no_main]

use tickweave_fuzz::{decode, mutate, targets};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut rng, files) = decode(input);
    targets::rewrite(&mut rng, files);
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate(buffer, size, most, seed, usize::MAX)
});

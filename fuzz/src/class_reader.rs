#![no_main]

use tickweave_fuzz::{decode, mutate, targets};

libfuzzer_sys::fuzz_target!(|input: &[u8]| decode(input).1.iter().for_each(|(_, class)| _ = targets::read(class)));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate(buffer, size, most, seed, 1)
});

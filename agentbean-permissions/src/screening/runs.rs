//! Finding the few places in a text that are long enough for a token, 64 bytes at a time.

use std::ops::Range;

/// The shortest token, an AWS access key, has this many characters.
const RUN: usize = 20;
const WINDOW: usize = u64::BITS as usize;

/// Each stretch of `RUN` or more letters, digits, `-` and `_`.
pub(super) fn long_runs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = loop {
            // Each step doubles the length that a bit stands for, and the last brings it to `RUN`.
            let bits = token_bits(text.get(at..)?);
            let starts =
                [1, 2, 4, 8, RUN - 16].iter().fold(bits, |bits, step| bits & (bits >> step));
            if starts != 0 {
                break at + starts.trailing_zeros() as usize;
            }
            at += WINDOW - RUN + 1;
        };
        at = start;
        loop {
            let length = token_bits(text.get(at..)?).trailing_ones() as usize;
            at += length;
            if length < WINDOW {
                return Some(start..at);
            }
        }
    })
}

/// One bit for each of the first 64 bytes. It has no branch on a byte, so it compiles to vectors.
fn token_bits(text: &[u8]) -> u64 {
    let window = text.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; WINDOW];
        padded[..text.len()].copy_from_slice(text);
        padded
    });
    let mut flags = [0; WINDOW];
    for (flag, byte) in flags.iter_mut().zip(window) {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        *flag =
            u8::from(is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'-') | (byte == b'_'));
    }
    // The product gathers the low bit of eight bytes in its top byte.
    let gather =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags))
}

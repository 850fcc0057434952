//! Seeded damage to valid files, mild enough that much of it gets past the syntax.

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 7 8 16 31 32 33 63 64 65 127 128 255 256 65535 65536 -1 -128 -129 2147483647 \
    2147483648 -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 \
    18446744073709551615 18446744073709551616";
const STRANGERS: [&str; 10] =
    ["\"", "'", "\\", "\\\n", "\r", "\n", "\0", "é", "\u{ff0c}", "\u{feff}"];

/// Texts, cut into words, runs of space and single marks.
pub struct Texts<'a>(Vec<Vec<&'a [u8]>>);

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

impl<'a> Texts<'a> {
    pub fn new(texts: &'a [String]) -> Self {
        let joins = |a: &u8, b: &u8| is_word(a) && is_word(b) || (*a, *b) == (b' ', b' ');
        Texts(texts.iter().map(|text| text.as_bytes().chunk_by(joins).collect()).collect())
    }

    /// One of them with a few changes, which may draw on another.
    pub fn damaged(&self, rng: &mut Rng) -> Vec<u8> {
        let own = rng.choice(&self.0).unwrap();
        let mut tokens = own.clone();
        for _ in 0..rng.choice([1, 1, 1, 2, 2, 5]).unwrap() {
            let donor = if rng.bool() { own } else { rng.choice(&self.0).unwrap() };
            change(&mut tokens, donor, rng);
        }
        let mut bytes = tokens.concat();
        let at = rng.usize(..=bytes.len());
        match rng.u8(..40) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u8(..)),
            2 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.u8(..7)),
            _ => {}
        }
        bytes
    }
}

/// A random token that passes a test, or else the end.
fn find(tokens: &[&[u8]], rng: &mut Rng, test: impl Fn(&[u8]) -> bool) -> usize {
    let found: Vec<usize> = (0..tokens.len()).filter(|&at| test(tokens[at])).collect();
    rng.choice(found).unwrap_or(tokens.len())
}

/// The length of the brackets that `tokens` starts with, or else of the rest of its line.
fn phrase(tokens: &[&[u8]]) -> usize {
    let mut depth = 0;
    let ends = |token: &&[u8]| {
        depth += i32::from(b"([{".contains(&token[0])) - i32::from(b")]}".contains(&token[0]));
        if b"([{".contains(&tokens[0][0]) { depth == 0 } else { token[0] == b'\n' }
    };
    tokens.iter().position(ends).map_or(tokens.len(), |at| at + 1)
}

fn change<'a>(tokens: &mut Vec<&'a [u8]>, donor: &[&'a [u8]], rng: &mut Rng) {
    let way = rng.u8(..16);
    let at = find(tokens, rng, |token| match way {
        0..3 => token[0].is_ascii_digit(),
        3..9 => is_word(&token[0]),
        9 | 10 => b"([{".contains(&token[0]),
        _ => token[0] != b' ',
    });
    let Some(&old) = tokens.get(at) else { return };
    let mut chooser = rng.fork();
    let mut borrow = |test: &dyn Fn(&[u8]) -> bool| &donor[find(donor, &mut chooser, test)..];
    let (length, new): (usize, Vec<&[u8]>) = match way {
        0..3 => (1, vec![rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap().as_bytes()]),
        // A word that starts alike is often of the same kind, and so is one in the same context.
        3 | 4 => (1, borrow(&|it| it[0] == old[0] && it != old).iter().take(1).copied().collect()),
        5..8 => {
            let before = &tokens[at.saturating_sub(rng.usize(1..3))..at];
            let followers = donor.windows(before.len() + 1).filter(|it| it.starts_with(before));
            let words: Vec<_> =
                followers.map(|it| it[before.len()]).filter(|it| is_word(&it[0])).collect();
            (1, vec![rng.choice(words).unwrap_or(old)])
        }
        8 => {
            let new = borrow(&|it| it[0] == old[0]).first().copied().unwrap_or(old);
            return tokens[at..].iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
        }
        9..12 => {
            let new = borrow(&|it| it == old);
            (phrase(&tokens[at..]), new[..phrase(new)].to_vec())
        }
        12 => (rng.choice([1, 1, phrase(&tokens[at..])]).unwrap(), Vec::new()),
        13 => (0, tokens[at..][..phrase(&tokens[at..])].repeat(rng.choice([1, 1, 1, 20]).unwrap())),
        14 => {
            let new = borrow(&|it| it[0] != b' ')[0];
            (rng.usize(..2), vec![new, b" "])
        }
        _ if rng.bool() => (0, vec![rng.choice(STRANGERS).unwrap().as_bytes()]),
        _ => (1, vec![borrow(&|it| it[0].is_ascii_punctuation()).first().unwrap_or(&old)]),
    };
    tokens.splice(at..at + length, new);
}

/// One of these files with a few bytes or fields changed.
pub fn binary(files: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = rng.choice(files).unwrap().clone();
    for _ in 0..rng.choice([1, 1, 2, 3, 8]).unwrap() {
        // Most of a linked file is padding.
        let places = std::iter::repeat_with(|| rng.usize(..bytes.len()));
        let at = places.take(100).find(|&at| bytes[at] != 0).unwrap_or(0);
        let (length, any) = (rng.choice([1, 1, 1, 2, 4, 8]).unwrap(), rng.u8(..));
        let values = [0, 0xFF, 0x7F, b'0' + any % 10, any, bytes[at] ^ 1 << (any % 8)];
        let new = match rng.u8(..4) {
            0 => bytes[rng.usize(..bytes.len())..].iter().take(length).copied().collect(),
            _ => vec![rng.choice(values).unwrap(); length],
        };
        bytes[at..].iter_mut().zip(new).for_each(|(byte, new)| *byte = new);
    }
    if rng.u8(..12) == 0 {
        bytes.truncate(rng.usize(..bytes.len()));
    }
    bytes
}

//! Seeded damage to TableGen source, mild enough that much of the result is still valid.

const ODDITIES: [&str; 16] = [
    "?",
    "[]",
    "\"\"",
    "-1",
    "0b1",
    "{}",
    "NAME",
    "$x",
    "#",
    "64",
    "[?]",
    "[{}]",
    "，",
    "\n#else\n",
    "true",
    "{1, ?}",
];

fn class(c: char) -> u8 {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '!' | '$' | '"' => 0,
        _ if c.is_whitespace() => 1,
        _ => 2,
    }
}

/// Cuts text into words, runs of space and single marks.
pub fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let ends = |&(offset, c): &(usize, char)| {
            offset > 0 && (class(first) == 2 || class(c) != class(first))
        };
        let (piece, rest) =
            text.split_at(text.char_indices().find(ends).map_or(text.len(), |(offset, _)| offset));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// One of `samples` with a few pieces changed.
pub fn mutate(samples: &[Vec<&str>], seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pieces = samples[random.usize(..samples.len())].clone();
    for _ in 0..random.usize(1..=2) {
        let words: Vec<_> =
            (0..pieces.len()).filter(|&at| pieces[at].starts_with(|c| class(c) == 0)).collect();
        let word = random.usize(..words.len());
        let (at, anywhere) = (words[word], random.usize(..pieces.len()));
        let is_operator = |at: &usize| pieces[*at].starts_with('!');
        match random.u8(..10) {
            0 => drop(pieces.remove(anywhere)),
            1 => pieces.insert(anywhere, pieces[random.usize(..pieces.len())]),
            2..=4 => pieces[at] = ODDITIES[random.usize(..ODDITIES.len())],
            _ if is_operator(&at) => {
                let operators: Vec<_> = words.iter().copied().filter(is_operator).collect();
                pieces[at] = pieces[operators[random.usize(..operators.len())]];
            }
            _ => {
                pieces[at] =
                    pieces[words[random.usize(word.saturating_sub(20)..words.len().min(word + 20))]]
            }
        }
    }
    pieces.concat()
}

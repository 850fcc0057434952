//! Splits the output of `-E` into tokens, so that two preprocessors can be compared.

const LONG_PUNCTUATORS: &str =
    "... <<= >>= -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## <: :> <% %> %: /* //";

pub fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let long_punctuators: Vec<&str> = LONG_PUNCTUATORS.split(' ').collect();
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let is_number =
            rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
        let (mut previous, mut is_escaped) = (' ', false);
        let length = if is_number || is_word(first) {
            let ends = |c: char| {
                let is_sign =
                    "+-".contains(c) && "eEpP".contains(std::mem::replace(&mut previous, c));
                previous = c;
                !(is_word(c) || is_number && (c == '.' || is_sign))
            };
            rest.find(ends).unwrap_or(rest.len())
        } else if first == '"' || first == '\'' {
            let closes = |c: char| {
                let closes = c == '\n' || (c == first && !is_escaped);
                is_escaped = c == '\\' && !is_escaped;
                closes
            };
            rest[1..].find(closes).map_or(rest.len(), |at| at + 2)
        } else {
            let long = long_punctuators.iter().find(|it| rest.starts_with(**it));
            long.map_or(first.len_utf8(), |it| it.len())
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// If two texts do not have the same tokens, gives the surroundings of the first difference.
pub fn compare_tokens(ours: &str, theirs: &str) -> Result<(), String> {
    let (ours, theirs) = (tokens(ours), tokens(theirs));
    let start = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count().saturating_sub(20);
    let near = |tokens: &[&str]| tokens[start..tokens.len().min(start + 40)].join(" ");
    if ours == theirs {
        return Ok(());
    }
    Err(format!("  ours: {}\ntheirs: {}", near(&ours), near(&theirs)))
}

#[track_caller]
pub fn assert_same_tokens(ours: &str, theirs: &str, what: &str) {
    compare_tokens(ours, theirs).unwrap_or_else(|difference| panic!("{what}\n{difference}"));
}

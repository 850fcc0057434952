//! Names the characters that get into source text by pasting from a web page or a word processor.

/// The message for a character that has no place in source text: its name, its code point and the
/// ASCII that was probably meant.
///
/// ```
/// assert_eq!(
///     tdcc_hints::describe_stray('，'),
///     "unexpected character '，' (U+FF0C, full-width comma); did you mean ','?"
/// );
/// ```
pub fn describe_stray(c: char) -> String {
    let code = format!("U+{:04X}", c as u32);
    if let Some(name) = invisible(c) {
        return format!("unexpected invisible character ({code}, {name}); delete it");
    }
    if !c.is_ascii() && c.is_whitespace() {
        let name = match c {
            '\u{a0}' => "no-break space",
            '\u{202f}' => "narrow no-break space",
            '\u{3000}' => "full-width space",
            '\u{85}' | '\u{2028}' | '\u{2029}' => "line separator",
            _ => "typographic space",
        };
        return format!(
            "unexpected character ({code}, {name}); did you mean an ordinary space ' '?"
        );
    }
    match (c, look_alike(c)) {
        (_, Some((name, meant))) => {
            let quote = if meant == "'" { '"' } else { '\'' };
            format!(
                "unexpected character '{c}' ({code}, {name}); did you mean {quote}{meant}{quote}?"
            )
        }
        ('\0', _) => {
            "unexpected NUL byte; is this a binary file, or text saved as UTF-16?".to_owned()
        }
        (char::REPLACEMENT_CHARACTER, _) => {
            "unexpected bytes that are not UTF-8; save the file as UTF-8".to_owned()
        }
        _ if c.is_control() => format!("unexpected control character ({code}); delete it"),
        _ if c.is_ascii() => format!("unexpected character '{c}'"),
        _ => format!("unexpected character '{c}' ({code})"),
    }
}

fn invisible(c: char) -> Option<&'static str> {
    Some(match c {
        '\u{ad}' => "soft hyphen",
        '\u{200b}' => "zero-width space",
        '\u{200c}' => "zero-width non-joiner",
        '\u{200d}' => "zero-width joiner",
        '\u{2060}' => "word joiner",
        '\u{feff}' => "byte-order mark",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "text direction mark"
        }
        _ => return None,
    })
}

/// The name of a character that looks like ASCII, and that ASCII.
fn look_alike(c: char) -> Option<(String, String)> {
    const FULL_WIDTH_OFFSET: u32 = 0xff01 - '!' as u32;
    let (name, meant) = match c {
        '\u{ff01}'..='\u{ff5e}' => {
            let ascii = char::from_u32(c as u32 - FULL_WIDTH_OFFSET)?;
            return Some((format!("full-width {}", ascii_name(ascii)), ascii.to_string()));
        }
        '“' => ("left curly double quote", "\""),
        '”' => ("right curly double quote", "\""),
        '„' | '‟' | '″' | '«' | '»' | '「' | '」' => ("typographic double quote", "\""),
        '‘' => ("left curly single quote", "'"),
        '’' => ("right curly single quote", "'"),
        '‚' | '‛' | '′' | '´' => ("typographic single quote", "'"),
        '‐' | '‑' => ("typographic hyphen", "-"),
        '–' => ("en dash", "-"),
        '—' => ("em dash", "-"),
        '−' => ("minus sign", "-"),
        '…' => ("ellipsis", "..."),
        '、' => ("ideographic comma", ","),
        '。' => ("ideographic full stop", "."),
        '\u{37e}' => ("Greek question mark", ";"),
        '×' => ("multiplication sign", "*"),
        '∗' => ("asterisk operator", "*"),
        '÷' => ("division sign", "/"),
        '⁄' | '∕' => ("fraction slash", "/"),
        '≤' => ("less-than-or-equal sign", "<="),
        '≥' => ("greater-than-or-equal sign", ">="),
        '≠' => ("not-equal sign", "!="),
        '→' => ("arrow", "->"),
        '‹' | '〈' | '《' | '⟨' => ("left angle bracket", "<"),
        '›' | '〉' | '》' | '⟩' => ("right angle bracket", ">"),
        '【' => ("left lenticular bracket", "["),
        '】' => ("right lenticular bracket", "]"),
        'ˆ' => ("modifier circumflex", "^"),
        '˜' | '∼' => ("typographic tilde", "~"),
        _ => return None,
    };
    Some((name.to_owned(), meant.to_owned()))
}

fn ascii_name(c: char) -> &'static str {
    match c {
        ',' => "comma",
        ';' => "semicolon",
        ':' => "colon",
        '.' => "full stop",
        '"' => "double quote",
        '\'' => "single quote",
        '(' | ')' => "parenthesis",
        '[' | ']' => "bracket",
        '{' | '}' => "brace",
        '<' | '>' => "angle bracket",
        '=' => "equals sign",
        '!' => "exclamation mark",
        '?' => "question mark",
        '0'..='9' => "digit",
        'a'..='z' | 'A'..='Z' => "letter",
        _ => "sign",
    }
}

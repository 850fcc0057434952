//! Spells any name or bytes so that GNU as reads them as just that.

use std::borrow::Cow;

use cranelift_entity::EntityRef;

use super::Syntax;
use tdcc_ir::Symbol;

/// The start of the labels that the printer makes up.
pub const OWN_PREFIX: &str = ".L_";

/// Words that mean something in an Intel operand, in either case.
const INTEL_WORDS: &str = "al ah ax eax rax bl bh bx ebx rbx cl ch cx ecx rcx dl dh dx edx rdx \
    axl bxl cxl dxl sil si esi rsi dil di edi rdi bpl bp ebp rbp spl sp esp rsp ip eip rip eiz riz \
    cs ds es fs gs ss st flat and eq ge gt le lt mod ne not offset or shl shr xor ptr short near far \
    byte word dword fword qword mmword tbyte oword xmmword ymmword zmmword";

/// Registers that are these letters, a number, and perhaps a letter for the width.
const INTEL_FAMILIES: [&str; 11] =
    ["r", "k", "cr", "dr", "db", "mm", "xmm", "ymm", "zmm", "tmm", "bnd"];

fn is_plain(name: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$');
    let stem = name.strip_prefix(".L").unwrap_or(name);
    name.chars().all(plain)
        && (stem.len() < name.len()
            || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
}

fn is_intel_word(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let numbered = |family: &&str| {
        let number =
            name.strip_prefix(family).map(|rest| rest.trim_end_matches(['b', 'w', 'd', 'l']));
        number.is_some_and(|number| number.parse::<u8>().is_ok())
    };
    name.len() <= "xmmword".len()
        && (INTEL_WORDS.split(' ').any(|word| word == name) || INTEL_FAMILIES.iter().any(numbered))
}

/// A symbol's name in a label or a directive.
pub fn declared(name: &str) -> Cow<'_, str> {
    if is_plain(name) {
        return name.into();
    }
    // GNU as knows only these two escapes in a name, and no way to spell a control character.
    let escaped = name.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, "?");
    format!("\"{escaped}\"").into()
}

/// A label to use in operands, for a symbol whose own name would be misread there even in quotes.
pub fn stand_in(symbol: Symbol, name: &str, syntax: Syntax) -> Option<String> {
    let misread = !is_plain(name) || (syntax == Syntax::Intel && is_intel_word(name));
    misread.then(|| {
        let hint: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        format!("{OWN_PREFIX}name{}.{hint}", symbol.index())
    })
}

/// Bytes as a string literal.
pub fn string(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'\n' => text.push_str("\\n"),
            b'\t' => text.push_str("\\t"),
            b' '..=b'~' => text.push(byte.into()),
            _ => {
                text.push('\\');
                text.extend([6, 3, 0].map(|shift| char::from(b'0' + (byte >> shift & 7))));
            }
        }
    }
    text + "\""
}

//! The values of number, character and string tokens.

use super::character;
use crate::c::{float::Real, types::Ty};

const TOO_LARGE: &str = "this integer does not fit in 64 bits";

/// The value of a number token, with its type.
pub enum Number {
    Int(u64, Ty),
    Float(Real, Ty),
    /// A `_BitInt`, which is signed or not.
    BitPrecise(u128, bool),
    /// This number times _i_.
    Imaginary(Box<Number>),
    /// One whose suffix gives a type that is not supported.
    Unsupported,
}

/// Reads a number token, or says what is wrong with it.
pub fn number(text: &[u8]) -> Result<Number, String> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let count = digits.iter().take_while(|&&byte| char::from(byte).is_digit(radix.max(10))).count();
    let (digits, suffix) = digits.split_at(count);
    if suffix.contains(&b'\'') {
        return number(&text.iter().copied().filter(|&byte| byte != b'\'').collect::<Vec<_>>());
    }
    if let Some(unit) = suffix.iter().position(|byte| b"ijIJ".contains(byte)) {
        let real = [&text[..text.len() - suffix.len() + unit], &suffix[unit + 1..]].concat();
        if real.iter().any(|byte| b"ijIJ".contains(byte)) {
            return Err("this number is imaginary twice".into());
        }
        return Ok(Number::Imaginary(Box::new(number(&real)?)));
    }
    if matches!(suffix.first(), Some(b'.' | b'e' | b'E' | b'p' | b'P')) {
        return float(&String::from_utf8_lossy(text).to_ascii_lowercase());
    }
    let mut value = 0u128;
    for &digit in digits {
        let Some(digit) = char::from(digit).to_digit(radix) else {
            return Err(format!("`{}` is not a digit in base {radix}", char::from(digit)));
        };
        let next = value.checked_mul(radix.into()).and_then(|it| it.checked_add(digit.into()));
        value = next.ok_or(TOO_LARGE)?;
    }
    let (unsigned, length) = match suffix {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        _ => (false, suffix),
    };
    let (signed_long, unsigned_long) = match length {
        _ if digits.is_empty() => return Err("this number has no digits".into()),
        b"" | b"l" | b"L" => (Ty::LONG, Ty::ULONG),
        b"ll" | b"LL" => (Ty::LLONG, Ty::ULLONG),
        b"wb" | b"WB" => return Ok(Number::BitPrecise(value, !unsigned)),
        _ => return Err(format!("`{}` is no suffix of an integer", suffix.escape_ascii())),
    };
    let value = u64::try_from(value).or(Err(TOO_LARGE))?;
    let may_be_unsigned = unsigned || radix != 10;
    let ty = match value {
        ..=0x7fff_ffff if length.is_empty() && !unsigned => Ty::INT,
        ..=0xffff_ffff if length.is_empty() && may_be_unsigned => Ty::UINT,
        ..=0x7fff_ffff_ffff_ffff if !unsigned => signed_long,
        _ if may_be_unsigned => unsigned_long,
        _ => Ty::INT128,
    };
    Ok(Number::Int(value, ty))
}

fn float(text: &str) -> Result<Number, String> {
    let (start, radix, marker) = if text.starts_with("0x") { (2, 16, 'p') } else { (0, 10, 'e') };
    let mut suffix = text[start..].trim_start_matches(|c: char| c.is_digit(radix) || c == '.');
    if let Some(exponent) = suffix.strip_prefix(marker) {
        let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        suffix = exponent.trim_start_matches(|c: char| c.is_ascii_digit());
        if suffix.len() == exponent.len() {
            return Err("this exponent has no digits".into());
        }
    }
    let ty = match suffix {
        "" | "d" => Ty::DOUBLE,
        "f" => Ty::FLOAT,
        "l" | "w" => Ty::LONG_DOUBLE,
        "f32" => Ty::FLOAT32,
        "f64" => Ty::FLOAT64,
        "f32x" => Ty::FLOAT32X,
        "f64x" => Ty::FLOAT64X,
        "q" | "f128" => Ty::FLOAT128,
        "f16" => Ty::FLOAT16,
        "bf16" | "df" | "dd" | "dl" => return Ok(Number::Unsupported),

        _ => return Err(format!("`{suffix}` is no suffix of a floating-point number")),
    };
    let value = Real::parse(&text[..text.len() - suffix.len()], ty.precision());
    Ok(Number::Float(value.ok_or("this floating-point number is malformed")?, ty))
}

/// The type of the elements of a string or character token.
pub fn element_type(text: &[u8]) -> Ty {
    match text {
        [b'L', ..] => Ty::INT,
        [b'U', ..] => Ty::UINT,
        [b'u', b'"' | b'\'', ..] => Ty::USHORT,
        _ => Ty::CHAR,
    }
}

/// The value of a character token, and its type. That of one plain character is given as `char`.
pub fn character_value(text: &[u8], unsigned_char: bool) -> Result<(i64, Ty), &'static str> {
    let (element, mut bytes) = (element_type(text), Vec::new());
    let width = element.basic_size() as usize;
    append_units(text, width, &mut bytes)?;
    let join = |value: i32, &byte: &u8| value << 8 | i32::from(byte);
    Ok(match bytes[..] {
        [] => return Err("this character constant is empty"),
        [only] if text.starts_with(b"u8") => (only.into(), Ty::UCHAR),
        [only] => (if unsigned_char { only.into() } else { (only as i8).into() }, Ty::CHAR),
        _ if width == 1 => (bytes.iter().fold(0, join).into(), Ty::INT),
        _ => {
            let last = bytes[bytes.len() - width..].iter().rfold(0, join);
            (if element == Ty::INT { last.into() } else { (last as u32).into() }, element)
        }
    })
}

/// Appends what a string or character token holds, as elements of `width` bytes.
pub fn append_units(text: &[u8], width: usize, out: &mut Vec<u8>) -> Result<(), &'static str> {
    let quote = text.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = &text[quote + 1..text.len() - 1];
    let mut push = |unit: u32| out.extend_from_slice(&unit.to_le_bytes()[..width]);
    while let Some(&first) = rest.first() {
        let is_named = matches!(rest, [b'\\', b'u' | b'U', ..]);
        let length = if first == b'\\' && !is_named {
            let (unit, length) = escape(&rest[1..])?;
            push(unit);
            1 + length
        } else if is_named || (width > 1 && !first.is_ascii()) {
            let (letter, length) = character(rest).ok_or(match is_named {
                true => "this text has a malformed `\\u` or `\\U` escape",
                false => "this wide text is not valid UTF-8",
            })?;
            match width {
                1 => letter.encode_utf8(&mut [0; 4]).bytes().for_each(|unit| push(unit.into())),
                2 => letter.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| push(unit.into())),
                _ => push(letter.into()),
            }
            length
        } else {
            push(first.into());
            1
        };
        rest = &rest[length..];
    }
    Ok(())
}

/// The value and the length of what follows a backslash.
fn escape(text: &[u8]) -> Result<(u32, usize), &'static str> {
    let digits = |text: &[u8], radix: u32| {
        let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
        digits
            .fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix) | digit, count + 1))
    };
    let unit = match text.first().ok_or("this text ends with a backslash")? {
        b'0'..=b'7' => return Ok(digits(&text[..text.len().min(3)], 8)),
        b'x' => match digits(&text[1..], 16) {
            (_, 0) => return Err("`\\x` has no hexadecimal digits after it"),
            (value, count) => return Ok((value, 1 + count)),
        },
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' | b'E' => 27,
        &other => other,
    };
    Ok((unit.into(), 1))
}

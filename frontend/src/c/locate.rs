//! Finds the place of a fault in the user's own file. The line markers give the line, but the
//! preprocessor moves columns, so the token is looked for again in the original line.

use std::{
    ffi::OsStr,
    ops::Range,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use super::{
    Error, Standard,
    error::Fault,
    lex::{
        Lexer, Tok, character,
        directive::{Marker, unquote},
        normalized,
    },
};

/// Keywords make no difference to where tokens lie.
const ANY_STANDARD: Standard = Standard { year: 2017, gnu: true };
/// Larger files are not read again.
const MAX_SOURCE_BYTES: u64 = 1 << 28;

/// A token's bytes in its text, and its spelling with `\u` names decoded.
struct Piece {
    span: Range<usize>,
    spelling: Vec<u8>,
}

/// Gives a fault in `text` its file, line and column. `path` names the text before any marker.
pub fn locate(text: &[u8], path: &str, fault: Fault) -> Error {
    let at = fault.at as usize;
    let line = line_around(text, at);
    let (marked_path, mut number) = marked_place(&text[..line.start]);
    let pieces = pieces(&text[line.clone()], 0..line.len());
    let index = pieces.iter().position(|piece| line.start + piece.span.end > at);
    let span = index.map_or(at - line.start..at - line.start, |index| pieces[index].span.clone());
    let (mut source_line, mut span) = decode(&text[line], span);

    if let Some(source) = marked_path.as_deref().and_then(read)
        && let Some(found) = index.and_then(|index| find(&source, number, &pieces, index))
    {
        let line = line_around(&source, found.start);
        number = 1 + memchr::memchr_iter(b'\n', &source[..line.start]).count();
        let within = found.start - line.start..found.end.min(line.end) - line.start;
        (source_line, span) = decode(&source[line], within);
    }
    let path = marked_path.map_or(path.to_owned(), |path| path.to_string_lossy().into_owned());
    Error { path, line: number, source_line, span, message: fault.message, notes: fault.notes }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok()?;
    let is_readable = metadata.is_file() && metadata.len() < MAX_SOURCE_BYTES;
    let text = is_readable.then(|| std::fs::read(path).ok())??;
    Some(normalized(&text).into_owned())
}

/// The line that holds a byte, without its end.
fn line_around(text: &[u8], at: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
    let end = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
    start..if end > at && text[end - 1] == b'\r' { end - 1 } else { end }
}

/// The file and the number of the line that follows `before`.
fn marked_place(before: &[u8]) -> (Option<PathBuf>, usize) {
    let (mut number, mut distance) = (None, 0);
    for line in before.rsplit(|&byte| byte == b'\n') {
        if let Some(marker) = Marker::parse(line) {
            let number = *number.get_or_insert(marker.number as usize + distance - 1);
            if let Some(quoted) = marker.quoted_path {
                return (Some(OsStr::from_bytes(&unquote(quoted)).into()), number.max(1));
            }
        }
        distance += 1;
    }
    (None, number.unwrap_or(distance).max(1))
}

/// The tokens that start in a part of a text.
fn pieces(text: &[u8], part: Range<usize>) -> Vec<Piece> {
    let mut lexer = Lexer::new(text, ANY_STANDARD);
    let mut pieces = Vec::new();
    loop {
        let token = lexer.next();
        let span = token.start as usize..token.end as usize;
        let spelling = match (token.kind, character(lexer.spelling(token))) {
            _ if token.kind == Tok::End || span.start >= part.end => return pieces,
            _ if span.start < part.start => continue,
            (Tok::Identifier, _) => lexer.names.bytes(token.name).to_vec(),
            (Tok::Invalid, Some((first, _))) => first.to_string().into_bytes(),
            _ => lexer.spelling(token).to_vec(),
        };
        pieces.push(Piece { span, spelling });
    }
}

/// The bytes of `source` that became token `index` of its line `number`.
fn find(source: &[u8], number: usize, expanded: &[Piece], index: usize) -> Option<Range<usize>> {
    /// How far the arguments of a macro are followed.
    const MORE_LINES: usize = 50;
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', source).map(|at| at + 1));
    let start = starts.nth(number - 1)?;
    let end = starts.next().unwrap_or(source.len());
    let following = pieces(source, start..starts.nth(MORE_LINES).unwrap_or(source.len()));
    let original = &following[..following.partition_point(|piece| piece.span.start < end)];

    let same = |(a, b): &(&Piece, &Piece)| a.spelling == b.spelling;
    let prefix = expanded.iter().zip(original).take_while(same).count();
    let suffix = expanded.iter().rev().zip(original.iter().rev()).take_while(same).count();
    let from_end = expanded.len() - index;
    if index < prefix {
        return Some(original[index].span.clone());
    }
    if from_end <= suffix {
        return Some(original[original.len() - from_end].span.clone());
    }

    // It came out of a macro: take the same spelling among the arguments, or else the macro's name.
    let mut depth = 0;
    let arguments = following.iter().skip(prefix).take_while(|piece| {
        let is_inside = depth > 0 || piece.span.start < end;
        depth += i32::from(piece.spelling == b"(") - i32::from(piece.spelling == b")");
        is_inside
    });
    let wanted = &expanded[index].spelling;
    let earlier = expanded[prefix..index].iter().filter(|piece| piece.spelling == *wanted).count();
    let is_telling = !matches!(&wanted[..], b"(" | b")" | b",");
    let namesakes = arguments.filter(|piece| is_telling && piece.spelling == *wanted);
    namesakes.take(earlier + 1).last().or(original.get(prefix)).map(|piece| piece.span.clone())
}

/// A line as a string, with a span that follows the replacement of invalid bytes.
fn decode(line: &[u8], span: Range<usize>) -> (String, Range<usize>) {
    let text = String::from_utf8_lossy(line).into_owned();
    let moved = |at: usize| {
        text.floor_char_boundary(String::from_utf8_lossy(&line[..at.min(line.len())]).len())
    };
    let span = moved(span.start)..moved(span.end);
    (text, span)
}

//! Turns stores of the parts of one integer, or of constants, to neighbouring bytes into one store.

use super::analysis::{AddressBase, split_address};
use super::edit::with_builder;
use tdcc_ir::{Block, Builder, Effects, Function, Op, Type, Value};

/// A longer run of stores is taken in parts.
const MAX_RUN: usize = 64;

/// A store of an integer.
#[derive(Clone, Copy)]
struct Part {
    store: Value,
    offset: i64,
    bytes: i64,
    /// It writes the bits of this value from `shift` on.
    source: Value,
    shift: i64,
}

/// Returns whether anything changed.
pub fn run(function: &mut Function, blocks: &[Block]) -> bool {
    let (mut run, mut runs, mut has_changed) = (Vec::<Part>::new(), Vec::new(), false);
    for &block in blocks {
        // The stores of a run have one base and do not overlap, and nothing between them looks at memory.
        let mut base = None::<AddressBase>;
        let mut finish = |run: &mut Vec<Part>| {
            if run.len() > 1 { runs.push(std::mem::take(run)) } else { run.clear() }
        };
        for &value in &function.blocks[block].body {
            match as_part(function, value) {
                Some((own, part)) => {
                    let overlaps = |it: &Part| {
                        it.offset < part.offset + part.bytes && part.offset < it.offset + it.bytes
                    };
                    if base.replace(own) != Some(own)
                        || run.len() == MAX_RUN
                        || run.iter().any(overlaps)
                    {
                        finish(&mut run);
                    }
                    run.push(part);
                }
                None if function.op(value).effects() != Effects::PURE => finish(&mut run),
                None => {}
            }
        }
        finish(&mut run);
        let words: Vec<Word> = runs.drain(..).flat_map(|run| words(function, &run)).collect();
        if !words.is_empty() {
            with_builder(function, |b| rewrite(b, block, &words));
            has_changed = true;
        }
    }
    has_changed
}

fn as_part(function: &Function, store: Value) -> Option<(AddressBase, Part)> {
    let (Op::Store, &[mut source, address]) = (function.op(store), function.args(store)) else {
        return None;
    };
    let ty = Some(function.ty(source)).filter(|&ty| ty.is_int() && ty < Type::I64)?;
    let ((base, offset), mut shift) = (split_address(function, address), 0);
    loop {
        match (function.op(source), function.args(source)) {
            (Op::Trunc, &[wide]) => source = wide,
            (Op::Srl | Op::Sra, &[whole, count])
                if let Some(count @ 0..64) = function.as_const(count)
                    && shift + count + i64::from(ty.bits()) <= function.ty(whole).bits().into() =>
            {
                (source, shift) = (whole, shift + count);
            }
            _ => break,
        }
    }
    i32::try_from(offset).ok()?;
    Some((base, Part { store, offset, bytes: ty.bytes().into(), source, shift }))
}

/// Stores that one replaces.
struct Word {
    /// By address.
    parts: Vec<Part>,
    /// The last of them in the block.
    last: Value,
    ty: Type,
    contents: Contents,
}

enum Contents {
    Constant(i64),
    InOrder,
    /// The highest byte comes first.
    Reversed,
}

fn words(function: &Function, run: &[Part]) -> Vec<Word> {
    let mut sorted = run.to_vec();
    sorted.sort_unstable_by_key(|it| it.offset);
    let (mut words, mut rest) = (Vec::new(), &sorted[..]);
    while let [first, ..] = rest {
        let word = [Type::I64, Type::I32, Type::I16].into_iter().find_map(|ty| {
            let end = first.offset + i64::from(ty.bytes());
            let parts = &rest[..rest.partition_point(|it| it.offset + it.bytes <= end)];
            let is_full = parts.len() > 1
                && parts.iter().map(|it| it.bytes).sum::<i64>() == end - first.offset;
            let contents = is_full.then(|| contents(function, parts, ty))??;
            let last = run.iter().rfind(|it| (first.offset..end).contains(&it.offset))?.store;
            Some(Word { parts: parts.to_vec(), last, ty, contents })
        });
        rest = &rest[word.as_ref().map_or(1, |it| it.parts.len())..];
        words.extend(word);
    }
    words
}

fn contents(function: &Function, parts: &[Part], ty: Type) -> Option<Contents> {
    let (first, position) = (parts[0], |it: &Part| 8 * (it.offset - parts[0].offset));
    let bits = |it: &Part| {
        let stored = function.args(it.store)[0];
        Some((function.ty(stored).unsigned(function.as_const(stored)?) << position(it)) as i64)
    };
    if let Some(number) = parts.iter().try_fold(0, |all, it| Some(all | bits(it)?)) {
        // A longer number would have to be put in a register first.
        return (ty < Type::I64 || i32::try_from(number).is_ok())
            .then_some(Contents::Constant(number));
    }
    let moves = |sign: i64| {
        parts
            .iter()
            .all(|it| (it.source, it.shift) == (first.source, first.shift + sign * position(it)))
    };
    match moves(1) {
        true => Some(Contents::InOrder),
        false => (moves(-1) && parts.iter().all(|it| it.bytes == 1)).then_some(Contents::Reversed),
    }
}

fn rewrite(b: &mut Builder, block: Block, words: &[Word]) {
    let by_store = words.iter().flat_map(|word| word.parts.iter().map(move |it| (it.store, word)));
    let by_store: rustc_hash::FxHashMap<Value, &Word> = by_store.collect();
    b.block = block;
    for value in std::mem::take(&mut b.function.blocks[block].body) {
        let Some(word) = by_store.get(&value) else {
            b.function.blocks[block].body.push(value);
            continue;
        };
        if word.last == value {
            b.line = b.function.nodes[value].line;
            let (first, last) = (word.parts[0], word.parts[word.parts.len() - 1]);
            let mut bits_of = |Part { source, shift, .. }| {
                let shifted =
                    if shift == 0 { source } else { b.binary_const(Op::Srl, source, shift) };
                b.resize(shifted, word.ty, false)
            };
            let stored = match word.contents {
                Contents::Constant(number) => b.constant(word.ty, number),
                Contents::InOrder => bits_of(first),
                Contents::Reversed => {
                    let bits = bits_of(last);
                    b.unary(Op::Bswap, bits)
                }
            };
            b.store(stored, b.function.args(first.store)[1]);
        }
    }
}

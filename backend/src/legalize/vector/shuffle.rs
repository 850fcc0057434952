//! Shuffles with constant indexes, from the target's few ways to move lanes.
//!
//! Every shuffle is seen as one of bytes, so that its own lane type does not matter: a move of wider
//! lanes is tried first, where the bytes stay together. The results are whole registers of any type.

use std::array::from_fn;

use tdcc_ir::Op::*;
use tdcc_ir::{Type, Value};

use super::Vectors;

const BYTES: usize = super::BYTES as usize;

/// For each of `N` equal parts of the result, the part of the sources that it takes, counted through
/// the first and then the second. None where anything will do.
type Picks<const N: usize> = [Option<usize>; N];

/// The same picks with wider parts, if the bytes stay together.
fn coarser<const N: usize>(bytes: &Picks<BYTES>) -> Option<Picks<N>> {
    let (size, mut parts) = (BYTES / N, [None; N]);
    for (at, byte) in bytes.iter().enumerate() {
        let Some(byte) = *byte else { continue };
        if byte % size != at % size || *parts[at / size].get_or_insert(byte / size) != byte / size {
            return None;
        }
    }
    Some(parts)
}

fn all_are(picks: &[Option<usize>], test: impl Fn(usize, usize) -> bool) -> bool {
    picks.iter().enumerate().all(|(at, pick)| pick.is_none_or(|pick| test(at, pick)))
}

fn only<const N: usize>(picks: Picks<N>, test: impl Fn(usize) -> bool) -> Picks<N> {
    picks.map(|pick| pick.filter(|&pick| test(pick)))
}

impl Vectors<'_> {
    /// Takes the first lanes of the result from two registers, seen with lanes of type `lane`.
    pub(super) fn shuffle_lanes(
        &mut self,
        sources: [Value; 2],
        lane: Type,
        indexes: &[u8],
    ) -> Value {
        let size = lane.bytes() as usize;
        let bytes = from_fn(|at| {
            indexes.get(at / size).map(|&index| usize::from(index) * size + at % size)
        });
        match sources {
            [a, b] if a == b || all_are(&bytes, |_, pick| pick < BYTES) => self.permute(a, bytes),
            [_, b] if all_are(&bytes, |_, pick| pick >= BYTES) => self.permute(b, bytes),
            [a, b] => self.merge(a, b, bytes),
        }
    }

    /// The same, from one register.
    pub(super) fn permute_lanes(&mut self, source: Value, lane: Type, indexes: &[u8]) -> Value {
        self.shuffle_lanes([source; 2], lane, indexes)
    }

    /// Parts of `size` bytes from `a` and `b` in turn, from their low or their high halves.
    pub(super) fn interleave(&mut self, size: u32, is_high: bool, a: Value, b: Value) -> Value {
        let (half, parts) =
            (if is_high { "h" } else { "l" }, ["bw", "wd", "dq", "qdq"][size.ilog2() as usize]);
        self.instruction(&format!("x86_sse2_punpck{half}{parts}"), &[a, b])
    }

    fn with_immediate(&mut self, name: &str, registers: &[Value], number: usize) -> Value {
        let number = self.b.constant(Type::I8, number as i64);
        self.instruction(name, &[registers, &[number]].concat())
    }

    /// An instruction whose immediate picks four parts, each among four.
    fn pick_four(&mut self, name: &str, registers: &[Value], picks: &[Option<usize>]) -> Value {
        if registers.len() == 1 && all_are(picks, |at, pick| pick % 4 == at) {
            return registers[0];
        }
        let fields =
            picks.iter().enumerate().map(|(at, pick)| (pick.unwrap_or(at) % 4) << (2 * at));
        self.with_immediate(name, registers, fields.sum())
    }

    /// A constant whose bytes are all ones where there is a pick.
    fn mask_of(&mut self, picks: &[Option<usize>]) -> Value {
        let bytes = (0..BYTES).map(|at| -i64::from(picks[at * picks.len() / BYTES].is_some()));
        self.b.constant_bits(Type::V16I8, Type::V16I8.from_lanes(bytes))
    }

    /// The shuffles that an instruction is made for. `a` and `b` may be one register.
    fn by_instruction(&mut self, a: Value, b: Value, bytes: &Picks<BYTES>) -> Option<Value> {
        let b_is_zero = self.is_zero(b);
        let fits = |source: &dyn Fn(usize) -> usize| {
            all_are(bytes, |at, pick| match source(at) {
                wanted if a == b => wanted % BYTES == pick,
                wanted => wanted == pick || b_is_zero && wanted.min(pick) >= BYTES,
            })
        };
        for (size, half) in [8, 4, 2, 1].into_iter().flat_map(|size| [(size, 0), (size, 1)]) {
            if fits(&|at| at / size % 2 * BYTES + half * 8 + at / (2 * size) * size + at % size) {
                return Some(self.interleave(size as u32, half == 1, a, b));
            }
        }
        if fits(&|at| if at < 4 { BYTES + at } else { at }) {
            return Some(self.instruction("x86_sse_move_ss", &[a, b]));
        }
        if let Some(by) = (1..BYTES).find(|by| fits(&|at| at + by)) {
            let low = self.with_immediate("x86_sse2_psrldq", &[a], by);
            if b_is_zero || all_are(bytes, |at, _| at + by < BYTES) {
                return Some(low);
            }
            let high = self.with_immediate("x86_sse2_pslldq", &[b], BYTES - by);
            return Some(if self.is_zero(a) {
                high
            } else {
                self.binary_as(Type::V2I64, Or, low, high)
            });
        }
        for (size, odd) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
            if fits(&|at| (at / size * 2 + odd) * size + at % size) {
                return Some(self.pack(size, odd == 1, a, b));
            }
        }
        None
    }

    /// The even or the odd bytes or words of two registers. The instructions saturate, so each pair
    /// is first made a number that fits.
    fn pack(&mut self, size: usize, is_odd: bool, a: Value, b: Value) -> Value {
        let (ty, signed): (_, i64) =
            if size == 1 { (Type::V8I16, i8::MAX.into()) } else { (Type::V4I32, i16::MAX.into()) };
        let forms: &[(&str, i64, i64)] = match size {
            1 => &[("x86_sse2_packuswb_128", 0, 0xFF), ("x86_sse2_packsswb_128", !signed, signed)],
            _ => &[("x86_sse2_packssdw_128", !signed, signed)],
        };
        let pairs = [a, b].map(|it| self.b.bitcast(it, ty));
        for &(name, low, high) in forms.iter().filter(|_| !is_odd) {
            if let [Some(a), Some(b)] = pairs.map(|it| self.before_clamping(it, low, high)) {
                let [a, b] = [a, b].map(|it| self.widen(it));
                return self.instruction(name, &[a, b]);
            }
        }
        let mut fitted = |pairs| match (size, is_odd) {
            (1, false) => self.with_number(ty, And, pairs, 0xFF),
            (1, true) => self.with_number(ty, Srl, pairs, 8),
            _ => {
                let on_top = if is_odd { pairs } else { self.with_number(ty, Shl, pairs, 16) };
                self.with_number(ty, Sra, on_top, 16)
            }
        };
        let first = fitted(pairs[0]);
        let second = if a == b { first } else { fitted(pairs[1]) };
        self.instruction(forms[0].0, &[first, second])
    }

    /// A value that gives `value` when each lane is clamped to a range.
    fn before_clamping(&self, value: Value, low: i64, high: i64) -> Option<Value> {
        let (function, origin) = (&self.b.function, self.origin(value));
        let without = |op, bound, value: Value| match *function.args(value) {
            [inner, limit]
                if function.op(value) == op && function.as_splat(limit) == Some(bound) =>
            {
                Some(inner)
            }
            _ => None,
        };
        let is_same_shape = function.ty(origin).lane() == function.ty(value).lane();
        let unclamped = (without(SMin, high, origin).and_then(|it| without(SMax, low, it)))
            .or_else(|| without(SMax, low, origin).and_then(|it| without(SMin, high, it)))
            .or_else(|| {
                without(UMin, high, origin)
                    .filter(|_| low == 0)
                    .and_then(|it| without(SMax, low, it))
            });
        unclamped.filter(|_| is_same_shape).or(self.is_within(value, low, high).then_some(value))
    }

    /// A shuffle that needs both registers.
    fn merge(&mut self, a: Value, b: Value, bytes: Picks<BYTES>) -> Value {
        let swapped = bytes.map(|pick| pick.map(|pick| pick ^ BYTES));
        let direct =
            self.by_instruction(a, b, &bytes).or_else(|| self.by_instruction(b, a, &swapped));
        if let Some(result) = direct {
            return result;
        }
        if let Some(dwords) = coarser::<4>(&bytes).filter(|_| !self.is_zero(a) && !self.is_zero(b))
        {
            // `shufps` takes each half of its result from one register, so a mixed half is gathered first.
            let [(low, first), (high, second)] =
                [0, 2].map(|at| match [dwords[at], dwords[at + 1]] {
                    [Some(p), Some(q)] if p / 4 != q / 4 => {
                        let (sources, picks) =
                            ([p, q].map(|it| [a, b][it / 4]), [p, p, q, q].map(Some));
                        (self.pick_four("x86_sse_shufps", &sources, &picks), [Some(0), Some(2)])
                    }
                    [p, q] => ([a, b][p.or(q).unwrap_or(0) / 4], [p, q]),
                });
            return self.pick_four("x86_sse_shufps", &[low, high], &[first, second].concat());
        }
        let (from_a, from_b) =
            (only(bytes, |pick| pick < BYTES), only(bytes, |pick| pick >= BYTES));
        let (mask, a, b) =
            (self.mask_of(&from_a), self.permute(a, from_a), self.permute(b, from_b));
        self.blend(mask, a, b)
    }

    fn permute(&mut self, source: Value, bytes: Picks<BYTES>) -> Value {
        let bytes = bytes.map(|pick| pick.map(|pick| pick % BYTES));
        if let Some(bits) = self.b.function.as_bits(source) {
            let picked = bytes.map(|pick| Type::V16I8.get_lane(bits, pick.unwrap_or(0) as u32));
            return self.b.constant_bits(Type::V16I8, Type::V16I8.from_lanes(picked));
        }
        if let Some(dwords) = coarser::<4>(&bytes) {
            return self.pick_four("x86_sse2_pshufd", &[source], &dwords);
        }
        let words = coarser::<8>(&bytes);
        if let Some(words) = words.filter(|it| all_are(it, |at, pick| at < 4 && pick < 4)) {
            return self.permute_words(source, words);
        }
        let is_one_step =
            |words: Picks<8>| all_are(&words, |at, pick| at == pick || at / 4 + pick / 4 == 0);
        if self.machine.has_feature("ssse3") && !words.is_some_and(is_one_step) {
            let indexes = Type::V16I8.from_lanes(bytes.map(|pick| pick.unwrap_or(0) as i64));
            let indexes = self.b.constant_bits(Type::V16I8, indexes);
            return self.instruction("x86_ssse3_pshuf_b_128", &[source, indexes]);
        }
        self.by_instruction(source, source, &bytes).unwrap_or_else(|| match words {
            Some(words) => self.permute_words(source, words),
            None => self.permute_bytes(source, bytes),
        })
    }

    /// Words move freely only within a half, so each half first gets the pairs that it needs.
    fn permute_words(&mut self, source: Value, words: Picks<8>) -> Value {
        let first = words.iter().flatten().copied().next().unwrap_or(0);
        let stays = all_are(&words, |at, pick| at / 4 == pick / 4);
        if !stays && all_are(&words, |_, pick| pick == first) {
            let name = if first < 4 { "x86_sse2_pshuflw" } else { "x86_sse2_pshufhw" };
            let half = self.pick_four(name, &[source], &[Some(first); 4]);
            return self.pick_four("x86_sse2_pshufd", &[half], &[Some(first / 2); 4]);
        }
        let mut pairs: Picks<4> = from_fn(|at| stays.then_some(at));
        let mut within = [None; 8];
        for (at, word) in words.into_iter().enumerate() {
            let Some(word) = word else { continue };
            let mut places = pairs[at / 4 * 2..][..2].iter_mut();
            let Some(place) = places.position(|pair| *pair.get_or_insert(word / 2) == word / 2)
            else {
                let (low, high) = (only(words, |pick| pick < 4), only(words, |pick| pick >= 4));
                let mask = self.mask_of(&low);
                let [low, high] = [low, high].map(|picks| self.permute_words(source, picks));
                return self.blend(mask, low, high);
            };
            within[at] = Some(2 * place + word % 2);
        }
        let gathered = self.pick_four("x86_sse2_pshufd", &[source], &pairs);
        let low_done = self.pick_four("x86_sse2_pshuflw", &[gathered], &within[..4]);
        self.pick_four("x86_sse2_pshufhw", &[low_done], &within[4..])
    }

    /// Bytes move only as parts of words, and by a shift within those.
    fn permute_bytes(&mut self, source: Value, bytes: Picks<BYTES>) -> Value {
        let sides: [Picks<8>; 2] = [0, 1].map(|side| from_fn(|word| bytes[2 * word + side]));
        let either: Picks<8> = from_fn(|word| sides[0][word].or(sides[1][word]));
        let agree = |size: usize| {
            all_are(&sides[1], |word, pick| either[word].map(|it| it / size) == Some(pick / size))
        };
        for half in [0, 1] {
            if agree(1) && all_are(&either, |_, pick| pick / 8 == half) {
                let doubled = self.interleave(1, half == 1, source, source);
                return self.permute(
                    doubled,
                    from_fn(|at| either[at / 2].map(|pick| pick % 8 * 2 + at % 2)),
                );
            }
        }
        let mut words_for = |picks: Picks<8>| {
            self.permute(source, from_fn(|at| picks[at / 2].map(|pick| pick / 2 * 2 + at % 2)))
        };
        let words = if agree(2) { [words_for(either); 2] } else { sides.map(words_for) };
        let mut result = None;
        for (to, from) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let picks: Picks<BYTES> =
                from_fn(|at| bytes[at].filter(|pick| (at % 2, pick % 2) == (to, from)));
            if picks.iter().all(Option::is_none) {
                continue;
            }
            let mut part = words[to];
            if to != from {
                part = self.with_number(Type::V8I16, if to == 1 { Shl } else { Srl }, part, 8);
            }
            if to == from || !all_are(&sides[to], |_, pick| pick % 2 == from) {
                let mask = self.mask_of(&picks);
                part = self.binary_as(Type::V16I8, And, part, mask);
            }
            result =
                Some(result.map_or(part, |sofar| self.binary_as(Type::V16I8, Or, sofar, part)));
        }
        result.unwrap_or(source)
    }
}

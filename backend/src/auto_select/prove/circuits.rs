//! Operations as circuits on words of Boolean functions, lowest bit first.
//!
//! An operation needs no circuit: without one it is opaque, and equal only to itself.

use tdcc_ir::{Cond, Op};

use super::bdd::{Bit, Diagrams, ONE, ZERO};

pub type Word = Vec<Bit>;

pub fn constant(bits: u128, width: usize) -> Word {
    (0..width).map(|index| Bit::from(bits >> index & 1 == 1)).collect()
}

pub fn resize(word: &[Bit], width: usize, is_signed: bool) -> Word {
    let fill = if is_signed { word[word.len() - 1] } else { ZERO };
    (0..width).map(|index| word.get(index).copied().unwrap_or(fill)).collect()
}

impl Diagrams {
    /// One lane of `op`, whose result has `width` bits. A shift reads all of its count.
    pub fn circuit(&mut self, op: Op, width: usize, args: &[&[Bit]]) -> Option<Word> {
        let (a, b) = (args[0], args[args.len().min(2) - 1]);
        let sign = a[a.len() - 1];
        let modulo_width = |count: &[Bit]| resize(count, width.ilog2() as usize, false);
        Some(match op {
            Op::Add => self.add(a, b, ZERO),
            Op::Sub => self.subtract(a, b),
            Op::And => self.zip(a, b, Diagrams::and),
            Op::Or => self.zip(a, b, Diagrams::or),
            Op::Xor => self.zip(a, b, Diagrams::xor),
            Op::Zext | Op::Trunc | Op::Sext => resize(a, width, op == Op::Sext),
            Op::Shl | Op::Srl | Op::Sra => {
                let fill = if op == Op::Sra { sign } else { ZERO };
                self.shift(a, b, op == Op::Shl, fill)
            }
            Op::Rotl | Op::Rotr => self.funnel(a, a, &modulo_width(b), op == Op::Rotl),
            Op::Fshl | Op::Fshr => self.funnel(a, b, &modulo_width(args[2]), op == Op::Fshl),
            Op::Select | Op::VSelect => {
                let test = self.any(a);
                self.select(test, b, args[2])
            }
            Op::Compare(cond) => resize(&[self.compare(cond, a, b)?], width, false),
            Op::SMin | Op::UMin | Op::SMax | Op::UMax => {
                let less = self.less(a, b, matches!(op, Op::SMin | Op::SMax));
                let (yes, no) = if matches!(op, Op::SMin | Op::UMin) { (a, b) } else { (b, a) };
                self.select(less, yes, no)
            }
            Op::Abs | Op::AbdS | Op::AbdU => {
                let zero = constant(0, width);
                let b = if op == Op::Abs { &zero } else { b };
                let less = self.less(a, b, op != Op::AbdU);
                let (up, down) = (self.subtract(b, a), self.subtract(a, b));
                self.select(less, &up, &down)
            }
            Op::UAddSat | Op::USubSat | Op::SAddSat | Op::SSubSat => self.saturate(op, a, b),
            Op::AvgCeilU => {
                let [a, b] = [a, b].map(|word| resize(word, width + 1, false));
                self.add(&a, &b, ONE).split_off(1)
            }
            Op::Ctpop => {
                let zero = constant(0, width);
                a.iter().fold(zero.clone(), |count, &bit| self.add(&count, &zero, bit))
            }
            Op::Cttz => self.first_set(a.to_vec()),
            Op::Ctlz => self.first_set(a.iter().rev().copied().collect()),
            Op::Bswap => a.rchunks(8).flatten().copied().collect(),
            Op::BitReverse => a.iter().rev().copied().collect(),
            Op::SextInReg => resize(a.get(..as_number(b).filter(|&n| n > 0)?)?, width, true),
            Op::FNeg => [&a[..width - 1], &[!sign]].concat(),
            Op::FAbs => resize(&a[..width - 1], width, false),
            _ => return None,
        })
    }

    fn zip(&mut self, a: &[Bit], b: &[Bit], gate: fn(&mut Self, Bit, Bit) -> Bit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn any(&mut self, word: &[Bit]) -> Bit {
        word.iter().fold(ZERO, |any, &bit| self.or(any, bit))
    }

    fn select(&mut self, test: Bit, yes: &[Bit], no: &[Bit]) -> Word {
        yes.iter().zip(no).map(|(&yes, &no)| self.choose(test, yes, no)).collect()
    }

    fn add(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Word {
        let full_adder = |(&a, &b): (&Bit, &Bit)| {
            let differ = self.xor(a, b);
            let sum = self.xor(differ, carry);
            carry = self.choose(differ, carry, a);
            sum
        };
        a.iter().zip(b).map(full_adder).collect()
    }

    fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        let flipped: Word = b.iter().map(|&bit| !bit).collect();
        self.add(a, &flipped, ONE)
    }

    /// `sum + word * factor`, with one addition or subtraction for each end of a run of ones.
    pub fn add_multiple(&mut self, mut sum: Word, word: &[Bit], mut factor: u64) -> Word {
        for shift in 0..word.len() {
            if factor & 1 == 1 {
                let shifted = [&constant(0, shift)[..], &word[..word.len() - shift]].concat();
                (sum, factor) = if factor & 2 == 0 {
                    (self.add(&sum, &shifted, ZERO), factor)
                } else {
                    (self.subtract(&sum, &shifted), factor.wrapping_add(1))
                };
            }
            factor >>= 1;
        }
        sum
    }

    fn less(&mut self, a: &[Bit], b: &[Bit], is_signed: bool) -> Bit {
        (0..a.len()).fold(ZERO, |less, index| {
            let differ = self.xor(a[index], b[index]);
            let is_sign = is_signed && index + 1 == a.len();
            self.choose(differ, if is_sign { a[index] } else { b[index] }, less)
        })
    }

    pub fn compare(&mut self, cond: Cond, a: &[Bit], b: &[Bit]) -> Option<Bit> {
        Some(match cond {
            _ if cond.is_float() => return None,
            Cond::Ne => {
                let differences = self.zip(a, b, Diagrams::xor);
                self.any(&differences)
            }
            Cond::Lt | Cond::ULt => self.less(a, b, cond == Cond::Lt),
            Cond::Gt | Cond::UGt => self.less(b, a, cond == Cond::Gt),
            _ => !self.compare(cond.inverse(), a, b)?,
        })
    }

    fn shift(&mut self, word: &[Bit], count: &[Bit], is_left: bool, fill: Bit) -> Word {
        count.iter().enumerate().fold(word.to_vec(), |word, (stage, &is_on)| {
            let source = |index: usize| match is_left {
                true => index.wrapping_sub(1 << stage),
                false => index + (1 << stage),
            };
            let moved = (0..word.len()).map(|index| *word.get(source(index)).unwrap_or(&fill));
            self.select(is_on, &moved.collect::<Word>(), &word)
        })
    }

    fn funnel(&mut self, high: &[Bit], low: &[Bit], count: &[Bit], is_left: bool) -> Word {
        let both = self.shift(&[low, high].concat(), count, is_left, ZERO);
        both[if is_left { low.len() } else { 0 }..][..low.len()].to_vec()
    }

    fn saturate(&mut self, op: Op, a: &[Bit], b: &[Bit]) -> Word {
        let (width, is_signed) = (a.len(), matches!(op, Op::SAddSat | Op::SSubSat));
        let adds = matches!(op, Op::UAddSat | Op::SAddSat);
        let [a, b] = [a, b].map(|word| resize(word, width + 1, is_signed));
        let exact = if adds { self.add(&a, &b, ZERO) } else { self.subtract(&a, &b) };
        let (extra, mut limit) = (exact[width], vec![Bit::from(adds); width]);
        let mut overflows = extra;
        if is_signed {
            overflows = self.xor(extra, exact[width - 1]);
            limit.fill(!extra);
            limit[width - 1] = extra;
        }
        self.select(overflows, &limit, &exact[..width])
    }

    fn first_set(&mut self, word: Word) -> Word {
        let width = word.len();
        (0..width).rev().fold(constant(width as u128, width), |later, index| {
            self.select(word[index], &constant(index as u128, width), &later)
        })
    }
}

/// The value of a word that is constant.
pub fn as_number(word: &[Bit]) -> Option<usize> {
    word.iter().rev().try_fold(0usize, |number, &bit| {
        (bit <= ONE).then(|| number << 1 | usize::from(bit == ONE))
    })
}

//! Reduced ordered binary decision diagrams, after Bryant.
//!
//! Each Boolean function has exactly one diagram, so two functions are equal if their numbers are.
//! A negation is a mark on an edge, so it costs no step. The edge to a decision's low side never has one.
//! Work is counted in steps, never in time, which keeps the compiler's output repeatable.

use rustc_hash::FxHashMap;

/// A Boolean function: twice the index of its first decision, plus 1 if that is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

pub const ZERO: Bit = Bit(0);
pub const ONE: Bit = Bit(1);

impl From<bool> for Bit {
    fn from(is_set: bool) -> Bit {
        Bit(is_set.into())
    }
}

impl std::ops::Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_as(ONE)
    }
}

impl Bit {
    /// Its negation if `other` has the mark of one.
    fn negated_as(self, other: Bit) -> Bit {
        Bit(self.0 ^ other.0 & 1)
    }
}

/// Tests the variable at `level`. Lower levels are nearer the root.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    level: u32,
    low: Bit,
    high: Bit,
}

pub struct Diagrams {
    decisions: Vec<Decision>,
    unique: FxHashMap<Decision, Bit>,
    computed: FxHashMap<[Bit; 3], Bit>,
    /// The steps that are left. Once it is zero, results mean nothing and must be thrown away.
    pub fuel: u32,
}

impl Diagrams {
    pub fn new() -> Diagrams {
        Diagrams {
            decisions: vec![Decision { level: u32::MAX, low: ZERO, high: ZERO }],
            unique: FxHashMap::default(),
            computed: FxHashMap::default(),
            fuel: 0,
        }
    }

    pub fn variable(&mut self, level: u32) -> Bit {
        self.decide(level, ZERO, ONE)
    }

    fn decide(&mut self, level: u32, low: Bit, high: Bit) -> Bit {
        if low == high {
            return low;
        }
        let decision = Decision { level, low: low.negated_as(low), high: high.negated_as(low) };
        let plain = self.unique.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Bit(2 * (self.decisions.len() as u32 - 1))
        });
        plain.negated_as(low)
    }

    /// `yes` where `test` holds, and `no` elsewhere.
    pub fn choose(&mut self, test: Bit, yes: Bit, no: Bit) -> Bit {
        let plain = test.negated_as(test);
        let (test, yes, no) = if plain == test { (test, yes, no) } else { (plain, no, yes) };
        if test == ZERO {
            return no;
        }
        // An arm that is the test itself is known where it is taken.
        let taken = |arm: Bit, known: Bit| match arm.negated_as(arm) == test {
            true => known.negated_as(arm),
            false => arm,
        };
        match (taken(yes, ONE), taken(no, ZERO)) {
            (yes, no) if yes == no || self.fuel == 0 => yes,
            (ZERO | ONE, no @ (ZERO | ONE)) => test.negated_as(no),
            (yes, no) => self.split([test, yes.negated_as(no), no.negated_as(no)]).negated_as(no),
        }
    }

    /// One step of [`Self::choose`]: it decides the first variable that any of the three tests.
    fn split(&mut self, key: [Bit; 3]) -> Bit {
        if let Some(&known) = self.computed.get(&key) {
            return known;
        }
        self.fuel -= 1;
        let tops = key.map(|bit| (bit, self.decisions[bit.0 as usize / 2]));
        let level = tops[0].1.level.min(tops[1].1.level).min(tops[2].1.level);
        let [low, high] = [false, true].map(|is_set| {
            let [test, yes, no] = tops.map(|(bit, top)| match (top.level == level, is_set) {
                (false, _) => bit,
                (true, false) => top.low.negated_as(bit),
                (true, true) => top.high.negated_as(bit),
            });
            self.choose(test, yes, no)
        });
        let result = self.decide(level, low, high);
        if self.fuel > 0 {
            self.computed.insert(key, result);
        }
        result
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), a.max(b), ZERO)
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), ONE, a.max(b))
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), !a.max(b), a.max(b))
    }
}

//! Reduced ordered binary decision diagrams, after Bryant.
//!
//! Each Boolean function has exactly one diagram, so two functions are equal if their numbers are.
//! Work is counted in steps, never in time, which keeps the compiler's output repeatable.

use rustc_hash::FxHashMap;

/// A Boolean function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

pub const ZERO: Bit = Bit(0);
pub const ONE: Bit = Bit(1);

impl From<bool> for Bit {
    fn from(is_set: bool) -> Bit {
        Bit(is_set.into())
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
        let constant = |bit| Decision { level: u32::MAX, low: bit, high: bit };
        Diagrams {
            decisions: vec![constant(ZERO), constant(ONE)],
            unique: FxHashMap::default(),
            computed: FxHashMap::default(),
            fuel: 0,
        }
    }

    pub fn variable(&mut self, level: u32) -> Bit {
        self.decide(Decision { level, low: ZERO, high: ONE })
    }

    fn decide(&mut self, decision: Decision) -> Bit {
        if decision.low == decision.high {
            return decision.low;
        }
        *self.unique.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Bit(self.decisions.len() as u32 - 1)
        })
    }

    /// `yes` where `test` holds, and `no` elsewhere.
    pub fn choose(&mut self, test: Bit, yes: Bit, no: Bit) -> Bit {
        match (test, yes, no) {
            (ONE, ..) => return yes,
            (ZERO, ..) => return no,
            (_, ONE, ZERO) => return test,
            _ if yes == no || self.fuel == 0 => return yes,
            _ => {}
        }
        let key = [test, yes, no];
        if let Some(&known) = self.computed.get(&key) {
            return known;
        }
        self.fuel -= 1;
        let tops = key.map(|bit| (bit, self.decisions[bit.0 as usize]));
        let level = tops[0].1.level.min(tops[1].1.level).min(tops[2].1.level);
        let [low, high] = [false, true].map(|is_set| {
            let [test, yes, no] = tops.map(|(bit, top)| match (top.level == level, is_set) {
                (false, _) => bit,
                (true, false) => top.low,
                (true, true) => top.high,
            });
            self.choose(test, yes, no)
        });
        let result = self.decide(Decision { level, low, high });
        if self.fuel > 0 {
            self.computed.insert(key, result);
        }
        result
    }

    pub fn not(&mut self, a: Bit) -> Bit {
        self.choose(a, ZERO, ONE)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), a.max(b), ZERO)
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), ONE, a.max(b))
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let flipped = self.not(a.max(b));
        self.choose(a.min(b), flipped, a.max(b))
    }
}

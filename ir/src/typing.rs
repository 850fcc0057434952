//! The types that operations take and give, as rules over *places*: place 0 is the result, and the
//! arguments follow. The verifier checks the rules, the text form leaves out the types that follow
//! from them, and `.td` patterns and meanings infer their types by them.

use super::{Type, TypeSet};

/// The typing of one or more rows of the table of operations.
#[derive(Debug)]
pub struct Typing {
    /// The number of arguments, if that is fixed.
    pub arity: Option<usize>,
    /// What must hold. See [`rules_for`](Self::rules_for).
    pub rules: &'static [Rule],
}

/// One demand on an operation's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// This place has one of these types.
    Is(usize, TypeSet),
    /// The first place's type stands in this relation to the second's.
    Related(usize, Relation, usize),
}

/// How one type compares with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It is the other.
    Same,
    /// It is another type of the same width.
    Bitcast,
    /// It has as many lanes, which are narrower.
    Narrower,
    /// It has as many lanes.
    SameCount,
    /// It has lanes of the same type.
    SameLane,
    /// It has fewer lanes, of the same type.
    FewerLanes,
    /// It is the type of the other's lanes.
    LaneOf,
    /// It is what comparing two of the other gives.
    TruthOf,
    /// It is the other, or the type of its lanes.
    CountFor,
}

impl Relation {
    /// Whether `first` stands in this relation to `second`.
    pub fn holds(self, first: Type, second: Type) -> bool {
        match self {
            Same => first == second,
            Bitcast => first != second && first.bits() == second.bits(),
            Narrower => first.lanes() == second.lanes() && first.bits() < second.bits(),
            SameCount => first.lanes() == second.lanes(),
            SameLane => first.lane() == second.lane(),
            FewerLanes => first.lane() == second.lane() && first.lanes() < second.lanes(),
            LaneOf => first == second.lane(),
            TruthOf => first == if second.is_vector() { second.to_int() } else { Type::I8 },
            CountFor => first == second || first == second.lane(),
        }
    }

    /// The types of each set that have a partner in the other.
    pub fn narrow(self, first: TypeSet, second: TypeSet) -> (TypeSet, TypeSet) {
        if self == Same {
            return (first & second, first & second);
        }
        let mut kept = (TypeSet::default(), TypeSet::default());
        for left in first.iter() {
            for right in second.iter().filter(|&right| self.holds(left, right)) {
                kept.0.insert(left);
                kept.1.insert(right);
            }
        }
        kept
    }

    /// The words between "this must have" and "that".
    pub fn describe(self) -> &'static str {
        match self {
            Same => "the same type as",
            Bitcast => "another type of the same size as",
            Narrower => "a narrower type than",
            SameCount => "as many lanes as",
            SameLane => "the same type of lane as",
            FewerLanes => "fewer lanes, of the same type, than",
            LaneOf => "the type of a lane of",
            TruthOf => "the type of a comparison of",
            CountFor => "the type, or the type of a lane, of",
        }
    }
}

impl Typing {
    /// The rules for a node with `count` arguments. Without a fixed arity, the arguments are the
    /// lanes of a vector, or else a signature gives their types and there are no rules.
    pub fn rules_for(&self, count: usize) -> impl Iterator<Item = Rule> + Clone + use<> {
        let is_built = self.arity.is_none() && !self.rules.is_empty();
        let size = is_built.then(|| Is(0, TypeSet::matching(|ty| ty.lanes() as usize == count)));
        let lanes = (1..=if is_built { count } else { 0 }).map(|place| Related(place, LaneOf, 0));
        self.rules.iter().copied().chain(size).chain(lanes)
    }

    /// Whether the operation gives a value.
    pub fn has_result(&self) -> bool {
        !self.rules.contains(&Is(0, VOID))
    }

    /// Takes from each place the types that the rules forbid, or gives a rule that leaves none.
    pub fn narrow(&self, places: &mut [TypeSet]) -> Result<(), Rule> {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for rule in self.rules_for(places.len() - 1) {
                let (first, second, kept) = match rule {
                    Is(at, types) => (at, at, (places[at] & types, places[at] & types)),
                    Related(a, relation, b) => (a, b, relation.narrow(places[a], places[b])),
                };
                if kept.0.is_empty() {
                    return Err(rule);
                }
                has_changed |= kept != (places[first], places[second]);
                (places[first], places[second]) = kept;
            }
        }
        Ok(())
    }

    /// The type of `place`, if one rule or all together leave just one, given the types that are
    /// `known`. It does not look for faults, which the verifier describes better.
    pub(crate) fn implied(&self, place: usize, known: &[Option<Type>]) -> Option<Type> {
        let known_at = |at: usize| known.get(at).copied().flatten();
        let mut left = TypeSet::VALUES;
        for rule in self.rules_for(known.len() - 1) {
            let allowed = match rule {
                Is(at, types) if at == place => types,
                // A bare number shifts all lanes alike.
                Related(at, CountFor, other) if at == place => known_at(other)?.lane().into(),
                Related(at, relation, other)
                    if at == place
                        && let Some(ty) = known_at(other) =>
                {
                    relation.narrow(TypeSet::VALUES, ty.into()).0
                }
                Related(other, relation, at)
                    if at == place
                        && let Some(ty) = known_at(other) =>
                {
                    relation.narrow(ty.into(), TypeSet::VALUES).1
                }
                _ => continue,
            };
            left = left & allowed;
            if let Some(ty) = allowed.only().or(left.only()) {
                return Some(ty);
            }
        }
        None
    }
}

use Relation::*;
use Rule::*;

const ANY: TypeSet = TypeSet::VALUES;
const VOID: TypeSet = TypeSet::of(&[Type::Void]);
const BYTE: TypeSet = TypeSet::of(&[Type::I8]);
const WORD: TypeSet = TypeSet::of(&[Type::I64]);
const INT: TypeSet = TypeSet::INTS;
const INTS: TypeSet = TypeSet::INT_LANES;
const FLOATS: TypeSet = TypeSet::FLOAT_LANES;
const VECTOR: TypeSet = TypeSet::VECTORS;
const F80_PARTNER: TypeSet = TypeSet::of(&[Type::I64, Type::F32, Type::F64]);

/// A place that has the result's type.
const fn same(place: usize) -> Rule {
    Related(place, Same, 0)
}

const fn only(place: usize, ty: Type) -> Rule {
    Is(place, TypeSet::of(&[ty]))
}

macro_rules! typings {
    ($($name:ident / $arity:literal = $rules:expr;)*) => {
        $(pub(crate) const $name: Typing = Typing { arity: Some($arity), rules: &$rules };)*
    };
}

pub(crate) const BY_SIGNATURE: Typing = Typing { arity: None, rules: &[] };
pub(crate) const BUILD: Typing = Typing { arity: None, rules: &[Is(0, VECTOR)] };

typings! {
    LEAF / 0 = [Is(0, ANY)];
    ADDRESS / 0 = [Is(0, WORD)];
    FURTHER_RESULT / 1 = [Is(0, ANY), Is(1, ANY)];
    LOOKUP / 1 = [Is(0, TypeSet::SCALARS), Is(1, INT)];

    INT_UNARY / 1 = [Is(0, INTS), same(1)];
    INT_BINARY / 2 = [Is(0, INTS), same(1), same(2)];
    INT_PAIR / 2 = [Is(0, INT), same(1), same(2)];
    SHIFT / 2 = [Is(0, INTS), same(1), Related(2, CountFor, 0)];
    FUNNEL_SHIFT / 3 = [Is(0, INTS), same(1), same(2), Related(3, CountFor, 0)];
    INT_EXTEND / 1 = [Is(0, INTS), Is(1, INTS), Related(1, Narrower, 0)];
    INT_NARROW / 1 = [Is(0, INTS), Is(1, INTS), Related(0, Narrower, 1)];
    INT_COMPARE / 2 = [Is(1, INTS), Related(2, Same, 1), Related(0, TruthOf, 1)];
    BITCAST / 1 = [Is(0, ANY), Related(0, Bitcast, 1)];
    SELECT / 3 = [Is(0, ANY), Is(1, INT), same(2), same(3)];

    FLOAT_UNARY / 1 = [Is(0, FLOATS), same(1)];
    FLOAT_BINARY / 2 = [Is(0, FLOATS), same(1), same(2)];
    FLOAT_TERNARY / 3 = [Is(0, FLOATS), same(1), same(2), same(3)];
    FLOAT_EXTEND / 1 = [Is(0, FLOATS), Is(1, FLOATS), Related(1, Narrower, 0)];
    FLOAT_NARROW / 1 = [Is(0, FLOATS), Is(1, FLOATS), Related(0, Narrower, 1)];
    FLOAT_COMPARE / 2 = [Is(1, FLOATS), Related(2, Same, 1), Related(0, TruthOf, 1)];
    INT_TO_FLOAT / 1 = [Is(0, FLOATS), Is(1, INTS), Related(1, SameCount, 0)];
    FLOAT_TO_INT / 1 = [Is(0, INTS), Is(1, FLOATS), Related(1, SameCount, 0)];

    VECTOR_SELECT / 3 = [Is(0, VECTOR), same(2), same(3), Related(1, TruthOf, 0)];
    EXTRACT / 2 = [Is(1, VECTOR), Is(2, INT), Related(0, LaneOf, 1)];
    INSERT / 3 = [Is(0, VECTOR), same(1), Related(2, LaneOf, 0), Is(3, INT)];
    SPLAT / 1 = [Is(0, VECTOR), Related(1, LaneOf, 0)];
    SHUFFLE / 3 = [
        Is(0, VECTOR), Is(1, VECTOR), Related(2, Same, 1), Related(0, SameLane, 1),
        Is(3, TypeSet::BYTE_VECTORS), Related(3, SameCount, 0),
    ];
    INT_REDUCE / 1 = [Is(1, VECTOR), Is(1, INTS), Related(0, LaneOf, 1)];
    FLOAT_REDUCE / 1 = [Is(1, VECTOR), Is(1, FLOATS), Related(0, LaneOf, 1)];
    WORDS_TO_DWORDS / 2 = [only(0, Type::V4I32), only(1, Type::V8I16), only(2, Type::V8I16)];
    BYTES_TO_QWORDS / 2 = [only(0, Type::V2I64), only(1, Type::V16I8), only(2, Type::V16I8)];
    SIGN_MASK / 1 = [only(0, Type::I32), Is(1, VECTOR)];
    MORE_LANES / 1 = [Is(1, VECTOR), Related(1, FewerLanes, 0)];
    FEWER_LANES / 1 = [Is(0, VECTOR), Related(0, FewerLanes, 1)];

    F80_FROM / 2 = [Is(0, VOID), Is(1, WORD), Is(2, F80_PARTNER)];
    F80_TO / 1 = [Is(0, F80_PARTNER), Is(1, WORD)];
    F80_COMPARE / 2 = [Is(0, BYTE), Is(1, WORD), Is(2, WORD)];

    LOAD / 1 = [Is(0, ANY), Is(1, WORD)];
    STORE / 2 = [Is(0, VOID), Is(1, ANY), Is(2, WORD)];
    CONDITIONAL_LOAD / 2 = [Is(0, ANY), Is(1, INT), Is(2, WORD)];
    CONDITIONAL_STORE / 3 = [Is(0, VOID), Is(1, INT), Is(2, ANY), Is(3, WORD)];
    ATOMIC / 2 = [Is(0, INT), Is(1, WORD), same(2)];
    COMPARE_AND_SWAP / 3 = [Is(0, INT), Is(1, WORD), same(2), same(3)];
    FILL / 3 = [Is(0, VOID), Is(1, WORD), Is(2, BYTE), Is(3, WORD)];
    NOTHING / 0 = [Is(0, VOID)];
    ONE_WORD / 1 = [Is(0, VOID), Is(1, WORD)];
    TWO_WORDS / 2 = [Is(0, VOID), Is(1, WORD), Is(2, WORD)];
    THREE_WORDS / 3 = [Is(0, VOID), Is(1, WORD), Is(2, WORD), Is(3, WORD)];
    WORD_TO_WORD / 1 = [Is(0, WORD), Is(1, WORD)];
    ANY_TO_DWORD / 1 = [only(0, Type::I32), Is(1, ANY)];
    OBJECT_SIZE / 2 = [Is(0, WORD), Is(1, WORD), only(2, Type::I32)];
}

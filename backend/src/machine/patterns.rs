//! Finds the patterns that can match at a node.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use tdcc_tables::{Check, FeatureSet, Pattern, Target, end_of_subtree};

use tdcc_ir::{IntrinsicId, Op, Slot, Symbol, Type};

type Patterns = FxHashMap<(Op, Type), Vec<Candidate>>;

/// A pattern, with a quick test that rules out most values before its tree is walked.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub pattern: &'static Pattern,
    /// For the root's first two arguments, the [`shape`]s that can match.
    pub shapes: [u8; 2],
}

/// One bit that tells the commonest operations apart.
#[inline]
pub(crate) fn shape(op: Op) -> u8 {
    1 << match op {
        Op::Const(_) | Op::Vector(_) => 0,
        Op::Load => 1,
        Op::Add => 2,
        Op::Sub => 3,
        Op::And => 4,
        Op::Or => 5,
        Op::Xor => 6,
        _ => 7,
    }
}

impl Candidate {
    fn new(pattern: &'static Pattern, nodes: &[Op]) -> Candidate {
        let mut shapes = [u8::MAX; 2];
        let mut at = 1;
        for allowed in shapes.iter_mut().take(pattern.tests[0].children.into()) {
            match pattern.tests[at].check {
                Check::IsNode(id) => *allowed = shape(nodes[usize::from(id)]),
                Check::IsNumber(_) | Check::InRange(..) | Check::Pooled => {
                    *allowed = shape(Op::Const(0))
                }
                _ => {}
            }
            at = end_of_subtree(&pattern.tests, at);
        }
        Candidate { pattern, shapes }
    }
}

/// The patterns by root operation and key type, best first. The key type is the first argument's
/// for comparisons and for operations without a value, and otherwise the result's.
pub(crate) struct PatternIndex {
    /// The operation of each of the target's nodes.
    pub nodes: Vec<Op>,
    values: Patterns,
    conditions: Patterns,
}

/// Stands for any operation, in the key of a pattern whose root is a plain register.
const ANY: Op = Op::Param;

/// An operation as the root of a pattern sees it: without its payload and without volatility.
#[inline]
pub(crate) fn pattern_op(op: Op) -> Op {
    match op {
        Op::Const(_) | Op::Vector(_) => Op::Const(0),
        Op::Global(..) => Op::Global(Symbol::new(0), 0),
        Op::Slot(..) => Op::Slot(Slot::new(0), 0),
        Op::VolatileLoad => Op::Load,
        Op::VolatileStore => Op::Store,
        op => op,
    }
}

#[inline]
pub(super) fn intrinsic_op(target: &Target, id: u32) -> Op {
    Op::Intrinsic(IntrinsicId::from_u32(id), target.intrinsics[id as usize].effects)
}

fn named(name: &str) -> Op {
    let constants = [Op::Const(0), Op::Global(Symbol::new(0), 0), Op::Slot(Slot::new(0), 0)];
    let op = Op::from_name(name).or_else(|| constants.into_iter().find(|op| op.name() == name));
    // A node that names no operation matches nothing, as no block holds a parameter.
    op.unwrap_or(Op::Param)
}

impl PatternIndex {
    pub fn new(target: &Target, features: FeatureSet) -> PatternIndex {
        let nodes = target.nodes.iter().map(|name| named(name)).collect();
        let mut index =
            PatternIndex { nodes, values: Patterns::default(), conditions: Patterns::default() };
        for pattern in target.patterns.0.iter().filter(|it| it.features & !features == 0) {
            let (root, candidate) = (pattern.tests[0], Candidate::new(pattern, &index.nodes));
            let unnamed = match root.check {
                Check::IsIntrinsic(id) => Some(intrinsic_op(target, id)),
                _ => pattern.roots.is_empty().then_some(ANY),
            };
            let table =
                if pattern.condition.is_some() { &mut index.conditions } else { &mut index.values };
            for op in pattern.roots.iter().map(|name| named(name)).chain(unnamed) {
                let by_argument = matches!(op, Op::Compare(_)) || root.types.contains(Type::Void);
                let types = match pattern.tests.get(1) {
                    Some(argument) if by_argument => argument.types,
                    None if root.check == Check::AsCondition => {
                        tdcc_tables::TypeSet::matching(|ty| !ty.is_vector())
                    }
                    _ => root.types,
                };
                types.iter().for_each(|ty| table.entry((op, ty)).or_default().push(candidate));
            }
        }
        index
    }

    #[inline]
    fn key(op: Op, result: Type, first_argument: Type) -> (Op, Type) {
        let by_argument = matches!(op, Op::Compare(_)) || result == Type::Void;
        (pattern_op(op), if by_argument { first_argument } else { result })
    }

    /// The patterns that may compute a value or have its effect.
    #[inline]
    pub fn for_value(&self, op: Op, result: Type, first_argument: Type) -> &[Candidate] {
        self.values.get(&Self::key(op, result, first_argument)).map_or(&[], Vec::as_slice)
    }

    /// The patterns that may set the flags from an operation.
    #[inline]
    pub fn for_condition(&self, op: Op, result: Type, first_argument: Type) -> &[Candidate] {
        self.conditions.get(&Self::key(op, result, first_argument)).map_or(&[], Vec::as_slice)
    }

    /// The patterns that set the flags from a value in a register.
    pub fn for_any_condition(&self, ty: Type) -> &[Candidate] {
        self.for_condition(ANY, ty, ty)
    }

    /// How many instructions the pattern that folds the least into this operation has.
    pub fn length(&self, op: Op, result: Type, first_argument: Type) -> Option<u32> {
        let patterns = self.for_value(op, result, first_argument).iter().map(|it| it.pattern);
        let fitting = patterns
            .filter(|it| it.tests.get(1).is_none_or(|it| it.types.contains(first_argument)));
        // A condition adds its comparison.
        let length = |pattern: &Pattern| {
            pattern.steps.len()
                + pattern.tests.iter().filter(|it| it.check == Check::AsCondition).count()
        };
        fitting.map(|it| (it.tests.len(), length(it))).min().map(|shortest| shortest.1 as u32)
    }

    /// Whether some pattern matches this operation whatever its arguments are.
    pub fn covers(&self, op: Op, result: Type, first_argument: Type) -> bool {
        self.for_value(op, result, first_argument).iter().any(|Candidate { pattern, .. }| {
            let (root, leaves) = pattern.tests.split_first().expect("a pattern has a root");
            root.check != Check::AsAddress
                && leaves.first().is_none_or(|leaf| leaf.types.contains(first_argument))
                && leaves.iter().all(|leaf| {
                    matches!(leaf.check, Check::AnyValue | Check::AsAddress | Check::AsCondition)
                })
        })
    }
}

#[cfg(test)]
mod tests {
    use tdcc_ir::Op::{self, *};

    #[test]
    fn nodes_td_agrees_with_the_table_of_operations() {
        let text = tdgen::Loader::new().file(concat!(env!("CARGO_MANIFEST_DIR"), "/x86/X86.td"));
        let records = text.load().unwrap();
        let declared = records.derived_from("IRNode").map(|node| {
            (node.string("Opcode").unwrap(), !node.list("Properties").unwrap().is_empty())
        });
        // These never reach selection under their own names.
        let hidden = [
            VolatileLoad,
            VolatileStore,
            VaStart,
            MemCopy,
            MemMove,
            MemSet,
            IsConstant,
            ObjectSize,
        ];
        let hidden = [&hidden[..], &[VolatileMemCopy, VolatileMemMove, VolatileMemSet]].concat();
        let rows = Op::named().filter(|op| !hidden.contains(op));
        let rows = rows.map(|op| (op.name(), op.is_commutative()));
        let (declared, rows): (std::collections::BTreeSet<_>, _) =
            (declared.collect(), rows.collect());
        assert_eq!(Vec::from_iter(declared.symmetric_difference(&rows)), [&("", false); 0]);
    }
}

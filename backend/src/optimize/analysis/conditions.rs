//! What the branches above a block have shown about its values.

use cranelift_entity::SecondaryMap;

use tdcc_ir::{Block, Cfg, Cond, Dominators, Exit, Function, Op, Terminator, Type, Value};

/// How many of a value's latest facts a question looks at.
const FACTS_PER_QUESTION: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Const(i64),
    Value(Value),
}

impl Operand {
    pub fn of(function: &Function, value: Value) -> Operand {
        function.as_const(value).map_or(Operand::Value(value), Operand::Const)
    }
}

/// A comparison, as a claim.
#[derive(Clone, Copy)]
pub struct Test {
    pub cond: Cond,
    pub left: Value,
    pub right: Operand,
}

impl Test {
    /// The claim that `value` is not zero.
    pub fn nonzero(function: &Function, value: Value) -> Test {
        match (function.op(value), function.args(value)) {
            (Op::Compare(cond), &[left, right]) => {
                Test { cond, left, right: Operand::of(function, right) }
            }
            _ => Test { cond: Cond::Ne, left: value, right: Operand::Const(0) },
        }
    }

    /// What holds when `end` takes its edge `index`.
    pub fn on_edge(function: &Function, end: &Terminator, index: usize) -> Option<Test> {
        match &end.exit {
            Exit::Branch => {
                let test = Test::nonzero(function, end.args[0]);
                Some(if index == 0 { test } else { Test { cond: test.cond.inverse(), ..test } })
            }
            Exit::Switch(cases) => {
                let right = Operand::Const(cases[index.checked_sub(1)?]);
                Some(Test { cond: Cond::Eq, left: end.args[0], right })
            }
            _ => None,
        }
    }

    /// What holds in `block` because of the one edge that leads there.
    pub fn on_entry(function: &Function, cfg: &Cfg, block: Block) -> Option<Test> {
        let &[(from, index)] = cfg.incoming(block) else { return None };
        Test::on_edge(function, &function.blocks[from].end, index as usize)
    }

    /// The answer to `question`, if this claim settles it. Both compare values of type `ty`.
    pub fn settles(self, question: Test, ty: Type) -> Option<bool> {
        let implies = |cond: Cond| match (self.right, question.right) {
            _ if self.left != question.left => {
                self.right == Operand::Value(question.left)
                    && question.right == Operand::Value(self.left)
                    && is_stronger(self.cond.swapped(), cond)
            }
            (Operand::Const(known), Operand::Const(asked)) if ty.is_int() => {
                Span::of(cond, asked, ty).covers(Span::of(self.cond, known, ty), ty)
            }
            (known, asked) => known == asked && is_stronger(self.cond, cond),
        };
        if implies(question.cond) {
            Some(true)
        } else {
            implies(question.cond.inverse()).then_some(false)
        }
    }
}

/// The signed or the unsigned comparison that asks for the same order as `cond`.
pub fn with_signedness(cond: Cond, is_signed: bool) -> Cond {
    use Cond::*;
    let pairs = [[ULt, Lt], [ULe, Le], [UGt, Gt], [UGe, Ge]];
    pairs.iter().find(|pair| pair.contains(&cond)).map_or(cond, |pair| pair[usize::from(is_signed)])
}

/// Whether `known` implies `asked`, for the same two values.
fn is_stronger(known: Cond, asked: Cond) -> bool {
    use Cond::*;
    known == asked
        || matches!(
            (known, asked),
            (Eq, Le | Ge | ULe | UGe)
                | (Lt, Le | Ne)
                | (Gt, Ge | Ne)
                | (ULt, ULe | Ne)
                | (UGt, UGe | Ne)
        )
}

/// The `count` numbers from `start` on, which may wrap around.
#[derive(Clone, Copy)]
struct Span {
    start: i64,
    count: u128,
}

impl Span {
    /// The numbers `x` for which `x cond bound` holds.
    fn of(cond: Cond, bound: i64, ty: Type) -> Span {
        use Cond::*;
        let lowest = if cond.is_signed() { 1 << (ty.bits() - 1) } else { 0 };
        let (all, below) = (1 << ty.bits(), u128::from(ty.unsigned(bound.wrapping_sub(lowest))));
        let (start, count) = match cond {
            Eq => (bound, 1),
            Ne => (bound.wrapping_add(1), all - 1),
            Lt | ULt => (lowest, below),
            Le | ULe => (lowest, below + 1),
            Gt | UGt => (bound.wrapping_add(1), all - below - 1),
            _ => (bound, all - below),
        };
        Span { start, count }
    }

    fn covers(self, inner: Span, ty: Type) -> bool {
        let skipped = u128::from(ty.unsigned(inner.start.wrapping_sub(self.start)));
        self.count == 1 << ty.bits() || skipped + inner.count <= self.count
    }
}

/// The claim that an integer lies in a span.
#[derive(Clone, Copy)]
pub struct Range {
    pub value: Value,
    span: Span,
}

impl Range {
    /// What holds when `end` takes its edge `index`, if that is a claim of this kind.
    pub fn on_edge(function: &Function, end: &Terminator, index: usize) -> Option<Range> {
        let Test { cond, left, right: Operand::Const(bound) } =
            Test::on_edge(function, end, index)?
        else {
            return None;
        };
        let span = (!cond.is_float()).then(|| Span::of(cond, bound, function.ty(left)))?;
        Some(match (function.op(left), function.args(left)) {
            (Op::Add, &[value, step]) if let Some(step) = function.as_const(step) => {
                Range { value, span: Span { start: span.start.wrapping_sub(step), ..span } }
            }
            _ => Range { value: left, span },
        })
    }

    /// The claim that either holds, if that is one span which is neither empty nor everything.
    pub fn union(self, other: Range, function: &Function) -> Option<Range> {
        let ty = function.ty(self.value);
        let extend = |low: Span, high: Span| {
            let skipped = u128::from(ty.unsigned(high.start.wrapping_sub(low.start)));
            (skipped <= low.count)
                .then(|| Span { count: low.count.max(skipped + high.count), ..low })
        };
        let span = extend(self.span, other.span).or_else(|| extend(other.span, self.span))?;
        let is_proper = self.value == other.value && (1..1 << ty.bits()).contains(&span.count);
        is_proper.then_some(Range { span, ..self })
    }

    /// The first number in the span, and how many it has. Only the bits of the value's type count.
    pub fn bounds(self) -> (i64, i64) {
        (self.span.start, self.span.count as i64)
    }
}

#[derive(Clone, Copy)]
struct Fact {
    test: Test,
    /// It holds in the blocks that this one dominates.
    from: Block,
    /// The fact before it about the same value.
    earlier: Option<u32>,
}

/// The facts in force, for a walk in the dominator tree's preorder.
pub struct Conditions {
    facts: Vec<Fact>,
    latest: SecondaryMap<Value, Option<u32>>,
}

impl Conditions {
    pub fn new(function: &Function) -> Conditions {
        Conditions { facts: Vec::new(), latest: function.value_map(None) }
    }

    /// Steps to `block`, where `learnt` holds on entry.
    pub fn enter(&mut self, dominators: &Dominators, block: Block, learnt: Option<Test>) {
        while let Some(fact) = self.facts.pop_if(|fact| !dominators.dominates(fact.from, block)) {
            self.latest[fact.test.left] = fact.earlier;
        }
        if let Some(test) = learnt {
            let earlier = self.latest[test.left].replace(self.facts.len() as u32);
            self.facts.push(Fact { test, from: block, earlier });
        }
    }

    fn about(&self, value: Value) -> impl Iterator<Item = Test> {
        let fact = |index: Option<u32>| index.map(|index| self.facts[index as usize]);
        let facts = std::iter::successors(fact(self.latest[value]), move |at| fact(at.earlier));
        facts.take(FACTS_PER_QUESTION).map(|fact| fact.test)
    }

    /// The answer to `question` in the current block, if it is known.
    pub fn answer(&self, function: &Function, question: Test) -> Option<bool> {
        let settle = |test: Test| test.settles(question, function.ty(question.left));
        self.about(question.left).find_map(settle).or_else(|| match question.right {
            Operand::Value(right) => self.about(right).find_map(settle),
            Operand::Const(_) => None,
        })
    }
}

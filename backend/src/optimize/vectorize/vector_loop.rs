//! Puts a planned vector loop in front of the scalar one.
//!
//! ```text
//! preheader ──► setup ──► vector loop ──► middle ──► exit
//!     └──────────────► scalar loop ◄────────┘         ▲
//!                          └──────────────────────────┘
//! ```
//!
//! The scalar loop takes the rounds that are left over, and all of them if a claim does not hold.

use super::lanes::build;
use super::loops::{Plan, Role};
use super::region::Input;
use crate::optimize::copy::Copier;
use crate::optimize::edit::{Values, add_block_before, with_builder};
use crate::optimize::loops::{Evolution, Rounds, Versions};
use tdcc_ir::{Block, Builder, Cond, Edge, Op, Type, Value};

pub fn apply(rounds: &mut Rounds, mut plan: Plan) {
    let (shape, count) = (rounds.shape, plan.count as i64);
    let params = rounds.function.blocks[shape.header].params.clone();
    let (starts, nexts) =
        (shape.entry_args(rounds.function).to_vec(), shape.next_args(rounds.function).to_vec());
    let last = rounds.last_round().expect("the loop is counted");

    // The middle block may leave if it can tell every result: a reduction's, or a counter's last value.
    let results = rounds.results();
    let final_value = |&result: &Value| match rounds.evolution(result) {
        Some(Evolution { start, step, claims }) => {
            let ty = rounds.function.ty(result);
            let end = start.plus(&rounds.product(&last, &step, ty), 1);
            plan.claims.add_all(&claims);
            Some(Ok(rounds.value_of(&end, ty)))
        }
        None => nexts.iter().position(|&next| next == result).map(Err),
    };
    let finals: Option<Vec<_>> = results.iter().map(final_value).collect();
    let finals = finals.filter(|_| !plan.reads_ahead);
    let all = rounds.value_of(&last.offset(finals.is_some().into()), Type::I64);
    let total = rounds.emit_const(Op::And, all, -count);
    plan.claims.add_test(rounds.emit_const(Op::Compare(Cond::Ne), total, 0));
    let may_start = rounds.test_of(&plan.claims);
    let bases: Vec<_> =
        plan.bases.iter().map(|(start, step)| (rounds.value_of(start, Type::I64), *step)).collect();
    let step_of = |(role, &param): (&Role, &Value)| match role {
        Role::Counter(counter) => Some(rounds.value_of(&counter.step, rounds.function.ty(param))),
        Role::Reduction(..) => None,
    };
    let steps: Vec<_> = plan.roles.iter().zip(&params).map(step_of).collect();

    let versions = Versions::new(rounds);
    let function = &mut *rounds.function;
    let scalar = versions.copy(function).header;
    let scalar = add_block_before(function, scalar);
    let line = function.blocks[shape.latch].end.line;
    with_builder(function, |b| {
        let [setup, middle] = [(); 2].map(|()| b.add_block());
        (b.block, b.line) = (shape.preheader, line);
        b.branch(may_start, setup, Edge::new(scalar, &starts));
        b.block = setup;
        let counter = |param: Value| {
            params.iter().position(|&it| it == param).and_then(|at| Some((starts[at], steps[at]?)))
        };
        let accumulators = build_loop(b, &plan, &bases, counter, total, middle);

        b.block = middle;
        let mut resumed = Values::new();
        for ((role, &start), &step) in plan.roles.iter().zip(&starts).zip(&steps) {
            let ty = b.ty(start);
            resumed.push(match role {
                Role::Reduction(op, own) => own.clone().fold(start, |so_far, number| {
                    let part = plan.partials[number].reduce(b, accumulators[number], ty);
                    b.binary(*op, so_far, part)
                }),
                Role::Counter(_) => {
                    let taken = b.resize(total, ty, false);
                    let moved = b.binary(Op::Mul, taken, step.expect("a counter has one"));
                    b.binary(Op::Add, start, moved)
                }
            });
        }
        let Some(finals) = finals else { return b.jump(Edge::new(scalar, &resumed)) };
        let finals: Values =
            finals.iter().map(|it| it.unwrap_or_else(|param| resumed[param])).collect();
        let has_rest = b.compare(Cond::Ne, total, all);
        b.branch(has_rest, Edge::new(scalar, &resumed), Edge::new(versions.exit, &finals));
    });
    versions.finish(function);
}

/// Fills the current block, and adds the vector loop after it. Gives the accumulators' last values.
fn build_loop(
    b: &mut Builder,
    plan: &Plan,
    bases: &[(Value, i64)],
    counter: impl Fn(Value) -> Option<(Value, Value)>,
    total: Value,
    exit: Block,
) -> Values {
    let (setup, body, count) = (b.block, b.add_block(), plan.count as i64);
    let (mut first, mut args, mut counters) = (Values::new(), Values::new(), Vec::new());
    let mut carry = |b: &mut Builder, start: Value| {
        first.push(start);
        b.function.add_param(body, b.ty(start))
    };
    let accumulators: Values = (plan.partials.iter())
        .map(|partial| {
            let ty = plan.code.ty(partial.vector);
            let nothing = b.splat_const(ty, partial.op.identity(ty).expect("it is associative"));
            carry(b, nothing)
        })
        .collect();
    let zero = b.constant(Type::I64, 0);
    let index = carry(b, zero);
    counters.push((index, count));
    for (input, param) in &plan.inputs {
        let ty = plan.code.ty(*param);
        b.block = if matches!(input, Input::Base(_)) { body } else { setup };
        args.push(match *input {
            Input::Scalar(value) => value,
            Input::Invariant(ref scalars) => build(b, ty, scalars),
            Input::Accumulator(number) => accumulators[number],
            Input::Base(base) => {
                let moved = b.binary_const(Op::Mul, index, bases[base].1);
                b.binary(Op::Add, bases[base].0, moved)
            }
            Input::Counter(param) => {
                let (start, step) = counter(param).expect("only counters are inputs");
                let step = b.function.as_const(step).expect("and only those with constant steps");
                let offsets = b.constant_bits(
                    ty,
                    ty.from_lanes((0..ty.lanes()).map(|at| step.wrapping_mul(at.into()))),
                );
                let start = b.splat(ty, start);
                let start = b.binary(Op::Add, start, offsets);
                counters.push((carry(b, start), step.wrapping_mul(count)));
                counters[counters.len() - 1].0
            }
        });
    }
    b.block = setup;
    b.jump(Edge::new(body, &first));

    Copier::new(&plan.code, &args, b.line).copy_into(&mut b.function, body);
    b.block = body;
    let gathered = b.function.blocks[body].end.args.clone();
    let mut next = gathered.clone();
    next.extend(counters.into_iter().map(|(counter, step)| b.binary_const(Op::Add, counter, step)));
    let has_more = b.compare(Cond::Ne, next[gathered.len()], total);
    b.branch(has_more, Edge::new(body, &next), exit);
    gathered
}

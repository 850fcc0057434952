//! Vectorises a counted loop.
//!
//! ```text
//! preheader ──► setup ──► vector loop ──► middle ──► exit
//!     └──────────────► scalar loop ◄────────┘         ▲
//!                          └──────────────────────────┘
//! ```
//!
//! The scalar loop takes the rounds that are left over, and all of them if a claim does not hold.

use super::accesses::Accesses;
use super::flatten::Flattener;
use super::lanes::{BYTES, build};
use super::packer::{Input, Pack, Packer, Region};
use super::reductions::{Partial, Term, is_reducible};
use crate::optimize::Context;
use crate::optimize::analysis::{Aliases, may_speculate, size_of};
use crate::optimize::copy::Copier;
use crate::optimize::edit::{Values, add_block_before, with_builder};
use crate::optimize::loops::{Claims, Evolution, Linear, Rounds, Versions, results};
use tdcc_ir::{Block, Builder, Cond, Edge, Effect, Function, Op, Type, Value};

const MAX_SIZE: usize = 200;
/// The instructions that count a round and go back.
const LOOP_COST: usize = 2;
/// Roughly what it takes to test one claim.
const CLAIM_COST: usize = 3;

/// What a parameter of the header does.
enum Role {
    Counter(Evolution),
    /// It gathers terms with this operation. These of the plan's partials hold them.
    Reduction(Op, std::ops::Range<usize>),
}

pub struct Plan {
    /// How many rounds run at once.
    count: usize,
    /// It returns the next value of each accumulator.
    code: Function,
    inputs: Vec<(Input, Value)>,
    partials: Vec<Partial>,
    roles: Vec<Role>,
    bases: Vec<(Linear, i64)>,
    claims: Claims,
    /// The scalar loop must take the last round.
    reads_ahead: bool,
}

/// The vector code for a loop, if there is any that pays.
pub fn plan(context: Context, aliases: &Aliases, rounds: &mut Rounds) -> Option<Plan> {
    let shape =
        Some(rounds.shape).filter(|it| it.is_simple && !it.has_call && it.size <= MAX_SIZE)?;
    let mut claims = rounds.count.as_ref()?.claims.clone();
    let mut flattener = Flattener::new(rounds.function, shape)?;
    let (mut region, mut accesses) = (Region::default(), Accesses::default());
    let scalar_cost = survey(rounds, &mut flattener, &mut region, &mut accesses, &mut claims)?;

    if shape.is_nested && accesses.straddles_stores(rounds.function) {
        return None;
    }

    let mut sums = Vec::new();
    let params = rounds.function.blocks[shape.header].params.clone();
    for (index, &param) in params.iter().enumerate() {
        let counter = rounds.evolution(param);
        region.counters.extend(counter.as_ref().and_then(|it| Some((param, it.step.as_const()?))));
        let next = shape.next_args(rounds.function)[index];
        sums.push(match counter {
            Some(counter) => Err(counter),
            None => Ok(Chain::find(rounds.function, &mut region, param, next)?),
        });
    }
    let mut stores = Vec::new();
    for group in accesses.store_groups(rounds.function)? {
        let stored: Option<Pack> =
            group.iter().map(|it| flattener.stored(rounds.function, it)).collect();
        stores.push((group.iter().map(|it| it[0]).collect::<Pack>(), stored?));
    }
    region.operations.extend(flattener.selects.values());

    // The address that moves least fills one vector.
    let steps = accesses.bases.iter().map(|it| it.1).filter(|&step| step != 0);
    let count = (BYTES >> steps.map(i64::trailing_zeros).min().unwrap_or(2).min(3)) as u64;
    let count =
        rounds.constant_rounds().map_or(count, |known| count.min(1 << known.ilog2())) as usize;
    region.rounds = Some(count).filter(|&count| count > 1)?;
    let reads_ahead = accesses.describe(&mut region);
    accesses.claim_independence(rounds, aliases, count as i64, &mut claims)?;

    let mut packer =
        Packer::new(context.settings.machine, rounds.function, &region, rounds.intervals);
    let (mut partials, mut roles) = (Vec::new(), Vec::new());
    for sum in sums {
        roles.push(match sum {
            Err(counter) => Role::Counter(counter),
            Ok(Chain { op, terms, .. }) => {
                let (op, mut own) = (op?, Vec::new());
                for group in packer.group(&terms) {
                    // Terms that were written out by hand read neighbours, and so share their vectors.
                    let side_by_side = if count * group.len() <= 16
                        && accesses.all.iter().all(|it| it.1.size < accesses.bases[it.1.base].1)
                    {
                        1 << group.len().trailing_zeros()
                    } else {
                        1
                    };
                    group
                        .chunks(side_by_side)
                        .try_for_each(|terms| packer.accumulate(op, terms, &mut own))?;
                }
                partials.extend_from_slice(&own);
                Role::Reduction(op, partials.len() - own.len()..partials.len())
            }
        });
    }
    let vectors: Option<Vec<_>> =
        stores.iter().map(|(_, it)| packer.get(it, packer.function.ty(it[0]))).collect();
    for ((stores, _), parts) in stores.iter().zip(vectors?) {
        packer.store(stores, &parts)?;
    }
    let next = |(number, partial): (usize, &Partial)| {
        let so_far = packer.input(Input::Accumulator(number), packer.b.ty(partial.vector));
        packer.b.binary(partial.op, so_far, partial.vector)
    };
    let next: Values = partials.iter().enumerate().map(next).collect();
    packer.b.ret(&next);

    let Packer { b: Builder { function: code, .. }, inputs, .. } = packer;
    let vector_cost = super::price(context, &code)? + LOOP_COST;
    let saved = (count * (scalar_cost + LOOP_COST)).checked_sub(vector_cost * 5 / 4)?;
    let setup = CLAIM_COST * claims.len() + 5 * partials.len();
    let pays = rounds.constant_rounds().is_none_or(|known| {
        (known - u64::from(reads_ahead)) / count as u64 > (setup / saved.max(1)) as u64
    });
    let does_anything = !stores.is_empty() || !partials.is_empty();
    (pays && does_anything).then_some(Plan {
        count,
        code,
        inputs,
        partials,
        roles,
        bases: accesses.bases,
        claims,
        reads_ahead,
    })
}

/// Takes note of the loop's operations. Gives how many instructions a round takes, without its counters.
fn survey(
    rounds: &mut Rounds,
    flattener: &mut Flattener,
    region: &mut Region,
    accesses: &mut Accesses,
    claims: &mut Claims,
) -> Option<usize> {
    let (shape, mut cost) = (rounds.shape, 0);
    let (mut certain, mut uncertain) = (Vec::new(), Vec::new());
    for (&block, always_runs) in shape.blocks.iter().zip(flattener.always_run(rounds.function)) {
        let data = rounds.function.blocks[block].clone();
        region.operations.extend(data.params.iter().chain(&data.body));
        for (index, &param) in data.params.iter().enumerate().filter(|_| block != shape.header) {
            let choice = flattener.parameter(rounds.function, block, index)?;
            region.choices.insert(param, *region.choices.get(&choice).unwrap_or(&choice));
            if rounds.function.ty(param).is_int() {
                let interval = rounds.intervals.of(rounds.function, choice);
                rounds.intervals.learn(param, interval);
            }
        }
        // A branch on data costs more than its instruction.
        cost += if block == shape.latch { 0 } else { 3 * (data.end.edges.len() - 1) };
        for value in data.body {
            let op = rounds.function.op(value);
            if let Op::Load | Op::Store = op {
                accesses.add(rounds, value, claims)?;
                if always_runs { &mut certain } else { &mut uncertain }
                    .push((op, accesses.all.last()?.1));
            } else if rounds.function.nodes[value].effect() > Effect::MayTrap
                || !always_runs && !may_speculate(op)
            {
                return None;
            }
            let is_extended_load =
                op == Op::Sext && rounds.function.op(rounds.function.args(value)[0]) == Op::Load;
            let is_free = is_extended_load
                || rounds.function.blocks[shape.latch].end.args[0] == value
                || rounds.evolution(value).is_some();
            cost += if is_free {
                0
            } else {
                super::scalar_cost(rounds.function, value).max(size_of(rounds.function, value))
            };
        }
    }
    let is_readable =
        |(op, place): &(Op, _)| *op == Op::Store || certain.iter().any(|it| it.1 == *place);
    uncertain.iter().all(is_readable).then_some(cost)
}

/// What a round does to a parameter, if it only combines it with terms.
struct Chain {
    op: Option<Op>,
    terms: Vec<Term>,
    steps: u32,
}

impl Chain {
    fn find(
        function: &mut Function,
        region: &mut Region,
        param: Value,
        next: Value,
    ) -> Option<Chain> {
        let mut chain = Chain { op: None, terms: Vec::new(), steps: 256 };
        chain.follow(function, region, param, next).map(|()| chain)
    }

    /// Follows `value` back to `start`. A term that itself uses `start` fails later, as it has no lanes.
    fn follow(
        &mut self,
        function: &mut Function,
        region: &mut Region,
        start: Value,
        value: Value,
    ) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        let resolve = |value: &Value| *region.choices.get(value).unwrap_or(value);
        let value = resolve(&value);
        if value == start {
            return Some(());
        }
        let (own, args): (Op, Values) =
            (function.op(value), function.args(value).iter().map(resolve).collect());
        if own == Op::Select {
            return self.follow_choice(function, region, start, &args);
        }
        let op = Some(if own == Op::Sub { Op::Add } else { own }).filter(|&op| is_reducible(op))?;
        (region.operations.contains(&value) && *self.op.get_or_insert(op) == op).then_some(())?;
        for side in 0..if own == Op::Sub { 1 } else { 2 } {
            let known = self.terms.len();
            if self.follow(function, region, start, args[side]).is_some() {
                self.terms.push(Term { value: args[1 - side], is_negated: own == Op::Sub });
                return Some(());
            }
            self.terms.truncate(known);
        }
        None
    }

    /// `c ? s + x : s` is `s + (c ? x : 0)`.
    fn follow_choice(
        &mut self,
        function: &mut Function,
        region: &mut Region,
        start: Value,
        args: &[Value],
    ) -> Option<()> {
        let base = (1..3).find(|&arm| {
            let known = self.terms.len();
            let found = self.follow(function, region, args[arm], args[3 - arm]).is_some();
            if !found {
                self.terms.truncate(known);
            }
            found
                .then(|| self.guard(function, region, known, args[0], arm == 2))
                .flatten()
                .is_some()
        });
        if let Some(base) = base {
            return self.follow(function, region, start, args[base]);
        }
        for arm in 1..3 {
            let known = self.terms.len();
            self.follow(function, region, start, args[arm])?;
            self.guard(function, region, known, args[0], arm == 1)?;
        }
        Some(())
    }

    /// Makes the terms from `first` on count only where `condition` is as `wanted`.
    fn guard(
        &mut self,
        function: &mut Function,
        region: &mut Region,
        first: usize,
        condition: Value,
        wanted: bool,
    ) -> Option<()> {
        for term in &mut self.terms[first..] {
            let (ty, line) = (function.ty(term.value), function.nodes[term.value].line);
            let nothing = function.constant(ty, self.op?.identity(ty)?);
            let arms = if wanted { [term.value, nothing] } else { [nothing, term.value] };
            term.value = function.add_node(Op::Select, ty, &[condition, arms[0], arms[1]], line);
            region.operations.insert(term.value);
        }
        Some(())
    }
}

/// Puts the vector loop before the scalar one.
pub fn apply(rounds: &mut Rounds, mut plan: Plan) {
    let (shape, count) = (rounds.shape, plan.count as i64);
    let params = rounds.function.blocks[shape.header].params.clone();
    let (starts, nexts) =
        (shape.entry_args(rounds.function).to_vec(), shape.next_args(rounds.function).to_vec());
    let last = rounds.last_round().expect("the loop is counted");

    // The middle block may leave if it can tell every result: a reduction's, or a counter's last value.
    let results = results(rounds.function, shape, |value| rounds.is_inside(value));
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

    let function = &mut *rounds.function;
    let versions = Versions::new(function, shape, results);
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

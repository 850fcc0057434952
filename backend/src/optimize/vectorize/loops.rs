//! Decides whether a counted loop becomes a vector loop, and writes that loop's body.

use super::accesses::Accesses;
use super::chains::Chain;
use super::flatten::Flattener;
use super::lanes::BYTES;
use super::packer::{Pack, Packer};
use super::records::PackedUses;
use super::reductions::Partial;
use super::region::{Input, Region};
use crate::optimize::Context;
use crate::optimize::analysis::{Aliases, may_speculate, size_of};
use crate::optimize::edit::Values;
use crate::optimize::loops::{Claims, Evolution, Linear, Rounds};
use tdcc_ir::{Builder, Effect, Function, Line, Op, Value};

const MAX_SIZE: usize = 200;
/// The instructions that count a round and go back.
const LOOP_COST: usize = 2;
/// Roughly what it takes to test one claim.
const CLAIM_COST: usize = 3;

/// What a parameter of the header does.
pub(super) enum Role {
    Counter(Evolution),
    /// It gathers terms with this operation. These of the plan's partials hold them.
    Reduction(Op, std::ops::Range<usize>),
}

pub struct Plan {
    /// How many rounds run at once.
    pub(super) count: usize,
    /// It returns the next value of each accumulator.
    pub(super) code: Function,
    pub(super) inputs: Vec<(Input, Value)>,
    pub(super) partials: Vec<Partial>,
    pub(super) roles: Vec<Role>,
    pub(super) bases: Vec<(Linear, i64)>,
    pub(super) claims: Claims,
    /// The scalar loop must take the last round.
    pub(super) reads_ahead: bool,
    /// The instructions of one turn.
    cost: usize,
    /// The packed custom instructions among them.
    records: Vec<(Line, &'static str)>,
}

impl Plan {
    pub fn remark_on_uses(&self, context: Context) {
        let Some(records) = context.settings.packed_records else { return };
        for &(line, record) in &self.records {
            records.remark(
                line,
                record,
                format!("is used here, for {} rounds at once", self.count),
            );
        }
    }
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

    let mut carried = Vec::new();
    let params = rounds.function.blocks[shape.header].params.clone();
    for (index, &param) in params.iter().enumerate() {
        let counter = rounds.evolution(param);
        region.counters.extend(counter.as_ref().and_then(|it| Some((param, it.step.as_const()?))));
        let next = shape.next_args(rounds.function)[index];
        carried.push(match counter {
            Some(counter) => Carried::Counter(counter),
            None => Carried::Terms(Chain::find(rounds.function, &mut region, param, next)?),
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
    let most = (BYTES >> steps.map(i64::trailing_zeros).min().unwrap_or(2).min(3)) as u64;
    let most = rounds.constant_rounds().map_or(most, |known| most.min(1 << known.ilog2())) as usize;
    let mut body = Body { region, accesses, claims, carried, stores, scalar_cost };
    let plain = (!context.settings.tuning.no_loop_vectors)
        .then(|| body.plan(context, aliases, rounds, most, None))
        .flatten();

    let Some(records) = context.settings.packed_records else { return plain };
    let mut selects: Vec<Value> = flattener.selects.into_values().collect();
    selects.sort_unstable();
    let nodes = shape.blocks.iter().flat_map(|&block| &rounds.function.blocks[block].body);
    let nodes: Vec<Value> = nodes.copied().chain(selects).collect();
    let uses = records.uses(context.module, rounds.function, &nodes);
    // An instruction on general registers has fewer lanes than a vector.
    let counts = (1..=most.ilog2()).rev().map(|power| 1 << power).filter(|_| !uses.is_empty());
    let packed = counts.filter_map(|count| body.plan(context, aliases, rounds, count, Some(&uses)));
    let cost = |plan: &Plan| plan.cost * most / plan.count;
    match (packed.filter(|it| !it.records.is_empty()).min_by_key(cost), plain) {
        (Some(packed), Some(plain)) if cost(&packed) >= cost(&plain) => {
            for &(line, record) in &packed.records {
                let text = format!(
                    "is not used for the whole loop: {most} rounds would take {} instructions, and take {} \
                     in the target's own vectors, which -fno-tree-vectorize leaves out",
                    cost(&packed),
                    cost(&plain)
                );
                records.remark(line, record, text);
            }
            Some(plain)
        }
        (packed, plain) => packed.or(plain),
    }
}

/// How a value goes from round to round.
enum Carried {
    Counter(Evolution),
    Terms(Chain),
}

/// What all plans for a loop start from.
struct Body {
    region: Region,
    accesses: Accesses,
    claims: Claims,
    /// One for each parameter of the header.
    carried: Vec<Carried>,
    /// Stores that fill vectors together, and their values.
    stores: Vec<(Pack, Pack)>,
    scalar_cost: usize,
}

impl Body {
    /// The code that does `count` rounds at once, if it pays.
    fn plan(
        &mut self,
        context: Context,
        aliases: &Aliases,
        rounds: &mut Rounds,
        count: usize,
        packed_uses: Option<&PackedUses>,
    ) -> Option<Plan> {
        let Body { region, accesses, carried, stores, .. } = self;
        let mut claims = self.claims.clone();
        region.rounds = Some(count).filter(|&count| count > 1)?;
        let reads_ahead = accesses.describe(region);
        accesses.claim_independence(rounds, aliases, count as i64, &mut claims)?;

        let mut packer =
            Packer::new(context.settings.machine, rounds.function, region, rounds.intervals);
        packer.packed_uses = packed_uses;
        let (mut partials, mut roles) = (Vec::new(), Vec::new());
        for param in carried.iter() {
            roles.push(match param {
                Carried::Counter(counter) => Role::Counter(counter.clone()),
                Carried::Terms(Chain { op, terms, .. }) => {
                    let (op, mut own) = ((*op)?, Vec::new());
                    for group in packer.group(terms) {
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

        let Packer { b: Builder { function: code, .. }, inputs, records, .. } = packer;
        let cost = super::price(context, &code)? + LOOP_COST;
        let saved = (count * (self.scalar_cost + LOOP_COST)).checked_sub(cost * 5 / 4)?;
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
            bases: accesses.bases.clone(),
            claims,
            reads_ahead,
            cost,
            records,
        })
    }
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
        let values = data.params.iter().chain(&data.body);
        values.clone().all(|&value| !rounds.function.ty(value).is_vector()).then_some(())?;
        region.operations.extend(values);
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

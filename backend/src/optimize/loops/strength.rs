//! Strength reduction: computes a loop's addresses from wide counters, with no product or extension.
//!
//! An address that evolves becomes `base + counter * scale + constant`, as far as the target's
//! address modes go. A narrow counter is widened for this, which is always right, since its old
//! users take the low bits. Where no counter has a fitting step, the address gets one of its own.
//!
//! If that rests on claims, the loop as it was stays behind as a cold second version.

use super::evolution::Evolution;
use super::linear::{Claims, Linear};
use super::rounds::Rounds;
use super::versions::Versions;
use crate::Machine;
use crate::optimize::Context;
use crate::optimize::analysis::{Operand, Test};
use crate::optimize::edit::{Replacements, Values, with_builder};
use rustc_hash::FxHashMap;
use tdcc_ir::{Cond, Edge, Exit, Function, Op, Type, Value};

/// How many more values an innermost loop may keep in registers.
const MAX_NEW_VALUES: usize = 6;
const MAX_SIZE_TO_VERSION: usize = 300;
/// A second version must save one in this many of a round's instructions, and one for each claim.
const SHARE_TO_SAVE: usize = 8;

/// A parameter of the header with 64 bits, or one that may become so.
struct Counter {
    /// `None` for a new one.
    param: Option<Value>,
    start: Linear,
    step: Linear,
    is_used: bool,
}

/// A value, as `base + counter * scale`.
struct Form {
    value: Value,
    base: Linear,
    counter: usize,
    scale: i64,
}

/// Returns whether anything changed.
pub fn run(context: Context, rounds: &mut Rounds, may_version: bool) -> bool {
    let (shape, machine) = (rounds.shape, context.settings.machine);
    test_after_step(rounds);
    let mut roots = find_roots(machine, rounds);
    let mut claims = Claims::default();
    roots.iter().for_each(|root| claims.add_all(&root.evolution.claims));
    let saved: usize =
        roots.iter().filter(|root| !root.evolution.claims.is_empty()).map(|root| root.work).sum();
    let has_room = shape.is_innermost && !shape.has_call;
    let pays = saved >= claims.len().max(2) && saved * SHARE_TO_SAVE >= shape.size;
    if !(may_version && has_room && shape.is_simple && shape.size <= MAX_SIZE_TO_VERSION && pays) {
        roots.retain(|root| root.evolution.claims.is_empty());
    }
    let mut counters = find_counters(rounds);
    let (mut bases, mut forms, mut claims) = (Vec::new(), Vec::new(), Claims::default());
    for root in &roots {
        let scales = if root.is_address { machine.address_scales() } else { &[1] };
        let has_room = root.is_address && has_room && bases.len() < MAX_NEW_VALUES;
        if let Some(form) =
            choose(rounds.function, root, scales, &mut counters, &mut bases, has_room)
        {
            claims.add_all(&root.evolution.claims);
            forms.push(form);
        }
    }
    if forms.is_empty() {
        return false;
    }
    if claims.is_empty() {
        rewrite(rounds, &counters, &forms);
        return true;
    }

    let holds = rounds.test_of(&claims);
    let versions = Versions::new(rounds);
    let slow = versions.copy(rounds.function).header;
    let slow = Edge { cold: true, ..Edge::new(slow, shape.entry_args(rounds.function)) };
    rewrite(rounds, &counters, &forms);
    let fast = versions.copy(rounds.function).header;
    let fast = Edge::new(fast, shape.entry_args(rounds.function));
    with_builder(rounds.function, |b| {
        (b.block, b.line) = (shape.preheader, b.function.blocks[shape.latch].end.line);
        b.branch(holds, fast, slow);
    });
    versions.finish(rounds.function);
    true
}

/// `while (n--)` tests the counter as it was before its step, which needs a second register.
fn test_after_step(rounds: &mut Rounds) -> Option<()> {
    let (function, shape) = (&mut *rounds.function, rounds.shape);
    let end = Some(&function.blocks[shape.latch].end).filter(|end| end.exit == Exit::Branch)?;
    let (Test { cond: cond @ (Cond::Eq | Cond::Ne), left, right: Operand::Const(limit) }, line) =
        (Test::nonzero(function, end.args[0]), end.line)
    else {
        return None;
    };
    let next = shape.next_args(function)
        [function.blocks[shape.header].params.iter().position(|&it| it == left)?];
    let (Op::Add, &[counter, step]) = (function.op(next), function.args(next)) else { return None };
    let step = function.as_const(step).filter(|_| counter == left)?;
    let limit = function.constant(function.ty(left), limit.wrapping_add(step));
    let test = function.add_node(Op::Compare(cond), Type::I8, &[next, limit], line);
    function.blocks[shape.latch].body.push(test);
    function.blocks[shape.latch].end.args[0] = test;
    Some(())
}

/// An address or an extension that evolves.
struct Root {
    value: Value,
    evolution: Evolution,
    is_address: bool,
    /// The instructions that it takes now, beyond an address mode.
    work: usize,
}

fn find_roots(machine: &Machine, rounds: &mut Rounds) -> Vec<Root> {
    let operations = rounds.shape.operations(rounds.function);
    let function = &*rounds.function;
    let address = |&value: &Value| match function.op(value) {
        Op::Load | Op::VolatileLoad | Op::Store | Op::VolatileStore => {
            Some((*function.args(value).last()?, true))
        }
        _ => None,
    };
    let is_extension = |&&value: &&Value| {
        matches!(function.op(value), Op::Sext | Op::Zext) && function.ty(value) == Type::I64
    };
    let mut found: Vec<_> = operations.iter().filter_map(address).collect();
    found.extend(operations.iter().filter(is_extension).map(|&value| (value, false)));
    let (mut roots, mut seen) = (Vec::new(), cranelift_entity::EntitySet::new());
    for (value, is_address) in found {
        if rounds.shape.blocks.contains(&rounds.nest.home(value))
            && seen.insert(value)
            && let Some(evolution) = rounds.evolution(value).filter(|it| !it.is_invariant())
        {
            let (work, terms) = work(machine, rounds, value, 8);
            let work = work + terms.saturating_sub(2);
            roots.extend((work > 0).then_some(Root {
                value,
                evolution,
                is_address,
                work: if is_address { work } else { 0 },
            }));
        }
    }
    roots
}

/// The operations in `value` that no address mode does, and the number of registers that it sums.
fn work(machine: &Machine, rounds: &Rounds, value: Value, depth: u32) -> (usize, usize) {
    let (function, op) = (&*rounds.function, rounds.function.op(value));
    if !rounds.is_inside(value) || op == Op::Param || depth == 0 {
        return (0, usize::from(function.as_const(value).is_none()));
    }
    let parts = function.args(value).iter().map(|&arg| work(machine, rounds, arg, depth - 1));
    let (inner, terms) = parts.fold((0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    let is_scale =
        |count| function.as_const(count).and_then(|it| machine.shift_as_scale(it)).is_some();
    match op {
        _ if function.ty(value) != Type::I64 => (inner + 1, 1),
        Op::Add => (inner, terms),
        Op::Shl if is_scale(function.args(value)[1]) => (inner + terms - 1, 1),
        _ => (inner + 1, 1),
    }
}

/// A narrow counter stands twice, once for each way to extend its start.
fn find_counters(rounds: &mut Rounds) -> Vec<Counter> {
    let mut counters = Vec::new();
    for param in rounds.function.blocks[rounds.shape.header].params.clone() {
        let Some(Evolution { start, step, .. }) =
            rounds.evolution(param).filter(|it| !it.is_invariant())
        else {
            continue;
        };
        let ty = rounds.function.ty(param);
        if ty == Type::I64 {
            counters.push(Counter { param: Some(param), start, step, is_used: true });
        } else if step.as_const().is_some() {
            let starts = [true, false]
                .into_iter()
                .filter_map(|is_signed| rounds.exact(&start, ty, is_signed));
            counters.extend(starts.map(|start| Counter {
                param: Some(param),
                start,
                step: step.clone(),
                is_used: false,
            }));
        }
    }
    counters
}

/// `bases` are the new values that the loop keeps in registers so far.
fn choose(
    function: &Function,
    root: &Root,
    scales: &[u8],
    counters: &mut Vec<Counter>,
    bases: &mut Vec<Linear>,
    has_room: bool,
) -> Option<Form> {
    let Evolution { start, step, .. } = &root.evolution;
    let is_taken = |own: &Counter| {
        !own.is_used && counters.iter().any(|it| it.is_used && it.param == own.param)
    };
    let candidates =
        counters.iter().enumerate().filter(|it| !is_taken(it.1)).filter_map(|(number, counter)| {
            let scale = scales
                .iter()
                .map(|&it| i64::from(it))
                .find(|&it| counter.step.times(it) == *step)?;
            let base = start.plus(&counter.start, -scale);
            let is_free = base.terms.is_empty()
                || root.is_address
                    && (base.as_atom().is_some_and(|it| function.ty(it.value) == Type::I64)
                        || bases.contains(&base.without_constant()));
            // The distance between two pointers would hide which object the address is in.
            let fits = i32::try_from(base.constant).is_ok()
                && (is_free
                    || has_room
                        && (counter.start.terms.is_empty()
                            || base.terms.len() < start.terms.len()));
            fits.then_some((
                (!is_free, base.terms.len(), !counter.is_used),
                Form { value: root.value, base, counter: number, scale },
            ))
        });
    if let Some(((is_new, ..), form)) = candidates.min_by_key(|it| it.0) {
        counters[form.counter].is_used = true;
        bases.extend(is_new.then(|| form.base.without_constant()));
        return Some(form);
    }
    has_room.then(|| {
        bases.push(start.clone());
        counters.push(Counter {
            param: None,
            start: start.clone(),
            step: step.clone(),
            is_used: true,
        });
        Form { value: root.value, base: Linear::default(), counter: counters.len() - 1, scale: 1 }
    })
}

/// Changes the loop in place, so each value keeps its name.
fn rewrite(rounds: &mut Rounds, counters: &[Counter], forms: &[Form]) {
    let shape = rounds.shape;
    // What to put before each operation that is rewritten.
    let mut before = FxHashMap::<Value, Values>::default();
    let wide: Vec<_> = counters
        .iter()
        .map(|counter| counter.is_used.then(|| widen(rounds, counter, &mut before)))
        .collect();
    let mut shared = FxHashMap::default();
    let mut forms: Vec<_> = forms.iter().collect();
    let order: FxHashMap<Value, usize> =
        shape.operations(rounds.function).into_iter().zip(0..).collect();
    forms.sort_by_key(|form| order[&form.value]);
    for &Form { value, ref base, counter, scale } in forms {
        let fixed =
            (!base.terms.is_empty()).then(|| rounds.value_of(&base.without_constant(), Type::I64));
        let (function, own) = (&mut *rounds.function, before.entry(value).or_default());
        let line = function.nodes[value].line;
        let sum =
            *shared.entry((rounds.nest.home(value), fixed, counter, scale)).or_insert_with(|| {
                let shift = (scale > 1)
                    .then(|| (Op::Shl, function.constant(Type::I64, scale.ilog2().into())));
                let steps = shift.into_iter().chain(fixed.map(|fixed| (Op::Add, fixed)));
                steps.fold(wide[counter].expect("the form uses it"), |so_far, (op, arg)| {
                    let args = if op == Op::Add { [arg, so_far] } else { [so_far, arg] };
                    own.push(function.add_node(op, Type::I64, &args, line));
                    own[own.len() - 1]
                })
            });
        let offset = function.constant(Type::I64, base.constant);
        function.rewrite(value, Op::Add, &[sum, offset]);
    }
    for &block in &shape.blocks {
        let body = &mut rounds.function.blocks[block].body;
        *body = body
            .iter()
            .flat_map(|value| before.remove(value).into_iter().flatten().chain([*value]))
            .collect();
    }
}

/// Gives the parameter with 64 bits that stands for `counter`.
fn widen(rounds: &mut Rounds, counter: &Counter, before: &mut FxHashMap<Value, Values>) -> Value {
    if let Some(param) = counter.param.filter(|&param| rounds.function.ty(param) == Type::I64) {
        return param;
    }
    let [start, step] = [&counter.start, &counter.step].map(|sum| rounds.value_of(sum, Type::I64));
    let (function, shape) = (&mut *rounds.function, rounds.shape);
    let wide = function.add_param(shape.header, Type::I64);
    let next =
        function.add_node(Op::Add, Type::I64, &[wide, step], function.blocks[shape.latch].end.line);
    function.blocks[shape.preheader].end.edges[0].args.push(start);
    function.blocks[shape.latch].end.edges[shape.back_edge].args.push(next);
    let Some(narrow) = counter.param else {
        function.blocks[shape.latch].body.push(next);
        return wide;
    };
    let index = function.blocks[shape.header]
        .params
        .iter()
        .position(|&it| it == narrow)
        .expect("it is the header's");
    function.blocks[shape.header].params.remove(index);
    function.blocks[shape.preheader].end.edges[0].args.remove(index);
    let narrow_next = function.blocks[shape.latch].end.edges[shape.back_edge].args.remove(index);
    function.rewrite(narrow, Op::Trunc, &[wide]);
    function.blocks[shape.header].body.insert(0, narrow);
    if shape.blocks.contains(&rounds.nest.home(narrow_next)) && !before.contains_key(&narrow_next) {
        function.rewrite(narrow_next, Op::Trunc, &[next]);
        before.insert(narrow_next, [next][..].into());
    } else {
        function.blocks[shape.latch].body.push(next);
    }
    wide
}

/// Removes each `x + 0` that [`rewrite`] left to keep a name.
pub fn remove_copies(function: &mut Function) {
    let mut replacements = Replacements::default();
    for &value in function.blocks.values().flat_map(|data| &data.body) {
        if let (Op::Add, &[same, zero]) = (function.op(value), function.args(value))
            && function.as_const(zero) == Some(0)
        {
            replacements.insert(value, same);
        }
    }
    replacements.apply(function);
}

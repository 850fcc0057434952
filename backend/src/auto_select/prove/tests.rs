//! The prover beside the IR's evaluator.

use tdcc_ir::{Effects, Op, Type, TypeSet, evaluate_bits};

use super::bits::{Blaster, Method};
use super::words::{Form, Forms};
use super::{Source, decide, prove};
use crate::auto_select::cuts::{is_arithmetic, works_on};
use crate::auto_select::expression::{Expression, Input, TermId};

fn random_bits(random: &mut fastrand::Rng, ty: Type) -> u128 {
    let sign = 1 << (ty.lane().bits() - 1);
    ty.from_lanes((0..ty.lanes()).map(|_| match random.u8(..4) {
        0 => random.choice([0, 1, -1, sign, !sign]).unwrap(),
        1 => random.i64(..) >> random.u32(..64),
        _ => random.i64(..),
    }))
}

/// Types for the result and the arguments that the operation accepts.
fn random_types(random: &mut fastrand::Rng, op: Op) -> Option<Vec<Type>> {
    let mut places = vec![TypeSet::matching(|ty| ty != Type::Void); op.arity()? + 1];
    for place in 0..places.len() {
        op.typing().narrow(&mut places).ok()?;
        places[place] = random.choice(places[place].iter().collect::<Vec<_>>())?.into();
    }
    op.typing().narrow(&mut places).ok()?;
    places.iter().map(|place| place.only()).collect()
}

#[test]
fn a_circuit_never_disagrees_with_the_evaluator() {
    let (mut random, mut decided) = (fastrand::Rng::with_seed(1), 0);
    for op in Op::named().filter(|&op| is_arithmetic(op) && op.parts().is_none()) {
        for _ in 0..60 {
            let Some(types) = random_types(&mut random, op) else { continue };
            let args: Vec<_> =
                types[1..].iter().map(|&ty| (ty, random_bits(&mut random, ty))).collect();
            let Some(wanted) = evaluate_bits(op, types[0], &args) else { continue };
            let mut forms = Forms::default();
            let ids =
                args.iter().map(|&(ty, bits)| forms.intern(Form::Constant(bits), ty)).collect();
            let node = forms.intern(Form::Apply(op, ids), types[0]);
            let result = Blaster::new(&forms, Method::HighestFirst).constant_bits(node);
            assert!(
                result.is_none_or(|it| it == wanted),
                "{op:?} {types:?} {args:x?}: {result:x?}"
            );
            decided += usize::from(result.is_some());
        }
    }
    assert!(decided > 2_000, "{decided}");
}

/// A few operations on two bytes.
fn random_expression(random: &mut fastrand::Rng, inputs: [Input; 2]) -> Expression {
    let takes_bytes = |op: &Op| {
        is_arithmetic(*op)
            && op.is_lanewise()
            && Effects::MAY_TRAP.contains(op.effects())
            && op.arity().is_some_and(|it| works_on(*op, Type::I8, it))
    };
    let all: Vec<Op> = Op::named().filter(takes_bytes).collect();
    let common = [Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Select];
    let mut expression = Expression::new(inputs);
    expression.push_constant(Type::I8, random_bits(random, Type::I8));
    for _ in 0..random.usize(1..5) {
        let op = *if random.bool() { random.choice(&all) } else { random.choice(&common) }.unwrap();
        let count = expression.terms.len() as TermId;
        let args: Vec<TermId> = (0..op.arity().unwrap()).map(|_| random.u16(..count)).collect();
        expression.push(op, Type::I8, &args);
    }
    expression
}

#[test]
fn what_is_proved_holds_for_every_input() {
    let (mut random, mut scratch) = (fastrand::Rng::with_seed(2), Vec::new());
    let inputs = [true, false].map(|is_signed| Input { ty: Type::I8, bits: 4, is_signed });
    let leaves = [0, 1].map(|index| Source::Leaf { index, is_signed: false });
    let mut table = |it: &Expression| -> Vec<_> {
        (0..256)
            .map(|n| it.evaluate(&[inputs[0].fit(n), inputs[1].fit(n >> 4)], &mut scratch))
            .collect()
    };
    let mut all: Vec<_> = (0..1_500)
        .map(|_| random_expression(&mut random, inputs))
        .map(|it| (table(&it), it))
        .collect();
    // Neighbours in this order are equal, or differ only on the last inputs.
    all.sort_by(|a, b| a.0.cmp(&b.0));
    let (mut equal, mut proved) = (0, 0);
    for pair in all.windows(2) {
        let [(wanted, code), (given, meaning)] = pair else { unreachable!() };
        let holds = wanted.iter().zip(given).all(|(a, b)| a.is_none() || b.is_none() || a == b);
        let is_proved = prove(code, meaning, &leaves);
        assert!(holds || !is_proved, "{code:?}\n{meaning:?}");
        equal += usize::from(holds);
        proved += usize::from(is_proved);
    }
    assert!(equal > 300 && proved * 10 > equal * 7, "{proved} of {equal}");
}

#[test]
fn casts_between_vectors_need_no_diagrams() {
    let mut code = Expression::new([Type::V4I32; 2].map(Input::any));
    code.push(Op::UMax, Type::V4I32, &[0, 1]);
    let mut meaning = Expression::new([Type::V2I64; 2].map(Input::any));
    let lanes = [0, 1].map(|input| meaning.push(Op::Bitcast, Type::V4I32, &[input]));
    let larger = meaning.push(Op::UMax, Type::V4I32, &lanes);
    meaning.push(Op::Bitcast, Type::V2I64, &[larger]);
    let leaves = [0, 1].map(|index| Source::Leaf { index, is_signed: false });
    assert_eq!(decide(&code, &meaning, &leaves, &[]), Some(true));
}

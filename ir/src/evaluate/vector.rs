//! The operations that move or combine lanes.

use smallvec::SmallVec;

use super::scalar;
use crate::{Op, Type};

type Lanes = SmallVec<[i64; 16]>;

pub fn across_lanes(op: Op, ty: Type, args: &[(Type, u128)]) -> Option<u128> {
    let lanes: SmallVec<[Lanes; 3]> =
        args.iter().map(|&(ty, bits)| ty.to_lanes(bits).collect()).collect();
    let wrapped = |index: i64, count: usize| index as usize % count;
    Some(match (op, &lanes[..]) {
        (Op::Bitcast | Op::Narrow, _) => ty.truncate(args.first()?.1),
        (Op::ExtractElt, [vector, index]) => ty.splat(vector[wrapped(index[0], vector.len())]),
        (Op::InsertElt, [vector, lane, index]) => {
            let mut changed = vector.clone();
            changed[wrapped(index[0], vector.len())] = lane[0];
            ty.from_lanes(changed)
        }
        (Op::Splat, [lane]) => ty.splat(lane[0]),
        (Op::BuildVector, all) => ty.from_lanes(all.iter().map(|lane| lane[0])),
        (Op::Shuffle, [a, b, indexes]) => {
            let both = [&a[..], b].concat();
            ty.from_lanes(indexes.iter().map(|&index| both[wrapped(index, both.len())]))
        }
        (Op::MulAddPairs, [a, b]) => sums(ty, a, b, |a, b| a * b),
        (Op::SumAbsDiff, [a, b]) => sums(ty, a, b, |a, b| (a as u8).abs_diff(b as u8).into()),
        (Op::SignMask, [vector]) => {
            vector.iter().rfold(0, |mask, &lane| mask << 1 | u128::from(lane < 0))
        }
        (_, [vector]) => ty.splat(reduce(op.reduced_by()?, ty, vector)?),
        _ => return None,
    })
}

/// Each lane of the result is the sum of `term` over the lanes of `a` and `b` that it covers.
fn sums(ty: Type, a: &[i64], b: &[i64], term: impl Fn(i64, i64) -> i64) -> u128 {
    let terms: Lanes = a.iter().zip(b).map(|(&a, &b)| term(a, b)).collect();
    ty.from_lanes(terms.chunks(a.len() / ty.lanes() as usize).map(|group| group.iter().sum()))
}

fn reduce(op: Op, ty: Type, lanes: &[i64]) -> Option<i64> {
    if let &[only] = lanes {
        return Some(only);
    }
    let (low, high) = lanes.split_at(lanes.len() / 2);
    let combined = low.iter().zip(high).map(|(&a, &b)| scalar(op, ty, &[(ty, a), (ty, b)]));
    reduce(op, ty, &combined.collect::<Option<Lanes>>()?)
}

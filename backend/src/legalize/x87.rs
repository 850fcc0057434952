//! Leaves a `long double` on the x87 stack when the next such operation is all that reads it.
//! Storing one and loading it again takes several times as long as a multiplication.

use cranelift_entity::SecondaryMap;

use tdcc_ir::{Function, Op, Slot, Type, Value};

/// The address that stands for the top of the x87 stack in the patterns of `X87.td`.
const TOP: i64 = -1;

/// An operation whose result is argument `index` of the next.
struct Link {
    slot: Slot,
    writer: Value,
    reader: Value,
    index: usize,
}

/// Other functions see what the `shared` slots hold.
pub(super) fn chain_results(function: &mut Function, shared: [Slot; 2]) {
    if function.slots.len() == shared.len() {
        return;
    }
    let (mut links, mut other_uses) = (Vec::new(), SecondaryMap::<Slot, bool>::new());
    shared.into_iter().for_each(|slot| other_uses[slot] = true);
    for data in function.blocks.values() {
        let mut latest: Option<(Value, Slot)> = None;
        for &value in &data.body {
            let op = function.op(value);
            let mut offered = match op {
                _ if op.f80_operands().is_some() => latest.take(),
                // A callee expects the stack to be empty.
                Op::Call(_) | Op::ThreadLocal(_) | Op::Intrinsic(..) | Op::Asm(_) => {
                    latest.take().and(None)
                }
                _ => None,
            };
            for (index, &arg) in function.args(value).iter().enumerate() {
                let Op::Slot(slot, offset) = function.op(arg) else { continue };
                let is_read = op.f80_operands().is_some_and(|read| read.contains(&index));
                if offset == 0 && index == 0 && op.writes_f80() {
                    latest = Some((value, slot));
                } else if let Some((writer, _)) =
                    offered.take_if(|it| offset == 0 && is_read && it.1 == slot)
                {
                    links.push(Link { slot, writer, reader: value, index });
                } else {
                    other_uses[slot] = true;
                }
            }
        }
        for used in data.end.uses() {
            if let Op::Slot(slot, _) = function.op(used) {
                other_uses[slot] = true;
            }
        }
    }
    for Link { writer, reader, index, .. } in
        links.into_iter().filter(|link| !other_uses[link.slot])
    {
        let top = function.constant(Type::I64, TOP);
        function.args_mut(writer)[0] = top;
        function.args_mut(reader)[index] = top;
    }
}

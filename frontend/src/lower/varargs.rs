//! Reads a System V `va_list`.

use tdcc_ir::{Abi, Builder, Cond, Edge, Op, Type, Value};

/// `va_copy`.
pub fn copy(b: &mut Builder, abi: &Abi, to: Value, from: Value) {
    b.copy(to, from, abi.va_list_bytes.into());
}

/// `va_arg`: gives the address of the next argument, and may leave the builder in a new block.
///
/// `eightbytes` has a float or an integer type for each register that the argument would travel
/// in, and is empty for one that always travels in memory.
pub fn next(
    b: &mut Builder,
    abi: &Abi,
    list: Value,
    eightbytes: &[Type],
    size: u64,
    align: u32,
) -> Value {
    if eightbytes.is_empty() {
        return next_on_stack(b, abi, list, size, align);
    }
    let (on_stack, done) = (b.add_block(), b.add_block());
    let mut used = Vec::new();
    for (index, bank) in abi.banks.iter().enumerate() {
        let count = eightbytes.iter().filter(|&&ty| Abi::bank(ty) == index).count() as u32;
        if count > 0 {
            let field = b.offset(list, bank.position_field.into());
            let position = b.load(Type::I32, field);
            let fits =
                b.compare_const(Cond::ULe, position, bank.saved_at(bank.arguments - count).into());
            let next = b.add_block();
            b.branch(fits, next, on_stack);
            b.block = next;
            used.push((index, count, field, position));
        }
    }

    let saved = b.offset(list, abi.save_area_field.into());
    let saved = b.load(Type::I64, saved);
    let mut places = vec![saved; eightbytes.len()];
    for (bank, count, field, position) in used {
        let stride = i64::from(abi.banks[bank].saved_bytes);
        let advanced = b.binary_const(Op::Add, position, i64::from(count) * stride);
        b.store(advanced, field);
        let position = b.resize(position, Type::I64, false);
        let first = b.binary(Op::Add, saved, position);
        let own = places.iter_mut().zip(eightbytes).filter(|(_, ty)| Abi::bank(**ty) == bank);
        for (index, (place, _)) in (0..).zip(own) {
            *place = b.offset(first, index * stride);
        }
    }
    let is_in_one_piece = places.len() == 1 || eightbytes.iter().all(|ty| ty.is_int());
    let address = if is_in_one_piece { places[0] } else { gather(b, &places, align) };
    b.jump(Edge::new(done, &[address]));

    b.block = on_stack;
    let address = next_on_stack(b, abi, list, size, align);
    b.jump(Edge::new(done, &[address]));
    b.block = done;
    b.function.add_param(done, Type::I64)
}

/// Copies eight bytes from each place into one temporary.
fn gather(b: &mut Builder, places: &[Value], align: u32) -> Value {
    let whole = b.temporary(8 * places.len() as u32, align.max(8));
    for (index, &place) in (0..).zip(places) {
        let (piece, to) = (b.load(Type::I64, place), b.offset(whole, 8 * index));
        b.store(piece, to);
    }
    whole
}

fn next_on_stack(b: &mut Builder, abi: &Abi, list: Value, size: u64, align: u32) -> Value {
    let field = b.offset(list, abi.stack_field.into());
    let mut address = b.load(Type::I64, field);
    if align > 8 {
        address = b.offset(address, i64::from(align) - 1);
        address = b.binary_const(Op::And, address, -i64::from(align));
    }
    let after = b.offset(address, size.next_multiple_of(8) as i64);
    b.store(after, field);
    address
}

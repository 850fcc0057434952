//! Reads a System V `va_list`.

use tdcc_ir::{Builder, Cond, Edge, Op, Type, Value};

const LIST_SIZE: u64 = 24;
/// The offsets of the list's two pointers: to the next stack argument, and to the saved registers.
const STACK_FIELD: i64 = 8;
const SAVED_FIELD: i64 = 16;

/// One kind of argument register.
struct Bank {
    floats: bool,
    /// The offset in the list of the position of the next saved register.
    field: i64,
    /// The distance between saved registers.
    stride: i64,
    /// The position after the last one.
    end: i64,
}

const BANKS: [Bank; 2] = [
    Bank { floats: false, field: 0, stride: 8, end: 48 },
    Bank { floats: true, field: 4, stride: 16, end: 176 },
];

/// `va_copy`.
pub fn copy(b: &mut Builder, to: Value, from: Value) {
    b.copy(to, from, LIST_SIZE);
}

/// `va_arg`: gives the address of the next argument, and may leave the builder in a new block.
///
/// `eightbytes` has a float or an integer type for each register that the argument would travel
/// in, and is empty for one that always travels in memory.
pub fn next(b: &mut Builder, list: Value, eightbytes: &[Type], size: u64, align: u32) -> Value {
    if eightbytes.is_empty() {
        return next_on_stack(b, list, size, align);
    }
    let (on_stack, done) = (b.add_block(), b.add_block());
    let mut used = Vec::new();
    for bank in &BANKS {
        let count = eightbytes.iter().filter(|ty| ty.is_float() == bank.floats).count() as i64;
        if count > 0 {
            let field = b.offset(list, bank.field);
            let position = b.load(Type::I32, field);
            let fits = b.compare_const(Cond::ULe, position, bank.end - count * bank.stride);
            let next = b.add_block();
            b.branch(fits, next, on_stack);
            b.block = next;
            used.push((bank, count, field, position));
        }
    }

    let saved = b.offset(list, SAVED_FIELD);
    let saved = b.load(Type::I64, saved);
    let mut places = vec![saved; eightbytes.len()];
    for (bank, count, field, position) in used {
        let advanced = b.binary_const(Op::Add, position, count * bank.stride);
        b.store(advanced, field);
        let position = b.resize(position, Type::I64, false);
        let first = b.binary(Op::Add, saved, position);
        let own = places.iter_mut().zip(eightbytes).filter(|(_, ty)| ty.is_float() == bank.floats);
        for (index, (place, _)) in (0..).zip(own) {
            *place = b.offset(first, index * bank.stride);
        }
    }
    let is_in_one_piece = places.len() == 1 || eightbytes.iter().all(|ty| ty.is_int());
    let address = if is_in_one_piece { places[0] } else { gather(b, &places, align) };
    b.jump(Edge::new(done, &[address]));

    b.block = on_stack;
    let address = next_on_stack(b, list, size, align);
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

fn next_on_stack(b: &mut Builder, list: Value, size: u64, align: u32) -> Value {
    let field = b.offset(list, STACK_FIELD);
    let mut address = b.load(Type::I64, field);
    if align > 8 {
        address = b.offset(address, i64::from(align) - 1);
        address = b.binary_const(Op::And, address, -i64::from(align));
    }
    let after = b.offset(address, size.next_multiple_of(8) as i64);
    b.store(after, field);
    address
}

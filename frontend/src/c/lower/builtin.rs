//! The operations that have no operator.

use smallvec::SmallVec;
use tdcc_ir::{Builder, Op, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::{
        abi::{self, PassMode},
        tree::{Builtin, ExprId},
        types::Ty,
    },
    lower::{
        asm::{self, Content},
        atomic, f80, f128,
        float::{self, Representation},
        overflow, varargs,
    },
};

/// The 64-bit results of an instruction without inputs.
fn outputs<const N: usize>(b: &mut Builder, template: &str, constraints: [&str; N]) -> [Value; N] {
    let operands = constraints.map(|it| (it, Content::Scalar(Type::I64, None)));
    let results = asm::instruction(b, template, operands.into(), &[]);
    std::array::from_fn(|index| match results[index] {
        Content::Scalar(_, Some(value)) => value,
        _ => unreachable!("it has these outputs"),
    })
}

impl Lowering<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[ExprId], ty: Ty) -> Val {
        let values: SmallVec<[Val; 3]> = args.iter().map(|&arg| self.value(arg)).collect();
        let b = &mut self.b;
        match (builtin, &values[..]) {
            (Builtin::Op(Op::AtomicSwap), &[address, Val::Wide(new)]) => {
                Val::Wide(atomic::swap_wide(b, address.single(), new))
            }
            (Builtin::Op(Op::AtomicCas), &[address, Val::Wide(expected), Val::Wide(new)]) => {
                Val::Wide(atomic::compare_and_swap_wide(b, address.single(), expected, new))
            }
            (Builtin::Op(op), _) => self.operation(op, &values, ty),
            (Builtin::Intrinsic(id, line), _) => {
                let outer = b.line.number;
                b.line.number = line;
                let intrinsic = &self.sema.module.intrinsics[id];
                let args: SmallVec<[Value; 4]> = values.iter().map(|arg| arg.single()).collect();
                let (inputs, places) = args.split_at(intrinsic.params.len());
                let results = b.intrinsic(id, intrinsic, inputs);
                for (&result, &place) in results.iter().skip(1).zip(places) {
                    b.store(result, place);
                }
                b.line.number = outer;
                intrinsic.results.first().map_or(Val::Void, |_| Val::Scalar(results[0]))
            }
            (Builtin::Overflows(op), &[left, right]) => {
                let signed = self.sema.types.is_signed(self.body[args[0]].ty);
                Val::Scalar(match (left, right) {
                    (Val::Wide(left), Val::Wide(right)) => {
                        overflow::checked_wide(b, op, signed, left, right).1
                    }
                    _ => overflow::checked(b, op, signed, left.single(), right.single()).1,
                })
            }
            (Builtin::IsInClass(classes), &[value]) => {
                Val::Scalar(self.representation(value).is_in(&mut self.b, classes))
            }
            (Builtin::SignBit, &[value]) => {
                Val::Scalar(self.representation(value).is_negative(&mut self.b))
            }
            (Builtin::CopySign, &[Val::At(magnitude), Val::At(sign)]) => {
                let result = self.temporary(ty);
                f80::copy_sign(&mut self.b, result, magnitude, sign);
                Val::At(result)
            }
            (Builtin::CopySign, &[magnitude, sign]) if ty == Ty::FLOAT128 => {
                Val::Scalar(f128::copy_sign(b, magnitude.single(), sign.single()))
            }
            (Builtin::CopySign, &[magnitude, sign]) => {
                Val::Scalar(float::copy_sign(b, magnitude.single(), sign.single()))
            }
            (Builtin::Lanewise(op), _) => self.lanewise(op, args, &values, ty),
            (Builtin::Reinterpret, &[value]) => self.reinterpret(value, self.body[args[0]].ty, ty),
            (Builtin::Shuffle, &[first, second, mask]) => {
                self.shuffle([first, second, mask], args, ty)
            }
            (Builtin::MemberBound(index), _) => {
                let bound = self.instance.and_then(|it| it.bounds.iter().find(|it| it.0 == index));
                Val::Scalar(self.length(bound.map_or(u64::MAX, |it| it.1)))
            }
            (Builtin::SaveRegisters, _) => {
                asm::instruction(b, "", Vec::new(), self.sema.module.abi.callee_saved);
                b.function.attributes.frame_pointer = true;
                Val::Void
            }
            (Builtin::ThreadPointer, _) => {
                Val::Scalar(outputs(b, "mov {%%fs:0, %0|%0, fs:0}", ["=r"])[0])
            }
            (Builtin::TimeStamp, _) => {
                let [low, high] = outputs(b, "rdtsc", ["=a", "=d"]);
                let high = b.binary_const(Op::Shl, high, 32);
                Val::Scalar(b.binary(Op::Or, high, low))
            }
            (Builtin::VaArg, &[list]) => self.next_argument(list.single(), ty),
            (Builtin::VaCopy, &[to, from]) => {
                varargs::copy(b, &self.sema.module.abi, to.single(), from.single());
                Val::Void
            }
            (Builtin::Unreachable, _) => {
                self.close();
                self.reopen();
                Val::Void
            }
            _ => unreachable!("the arguments were counted"),
        }
    }

    fn operation(&mut self, op: Op, args: &[Val], ty: Ty) -> Val {
        let args: SmallVec<[Value; 3]> = args.iter().map(|arg| arg.single()).collect();
        let ty = self.sema.types.shape(ty).scalar();
        let value = self.b.push(op, ty.unwrap_or(Type::Void), &args);
        ty.map_or(Val::Void, |_| Val::Scalar(value))
    }

    fn representation(&mut self, value: Val) -> Representation {
        match value {
            Val::At(address) => Representation::of_f80(&mut self.b, address),
            Val::Scalar(value) if self.b.ty(value) == f128::TYPE => {
                Representation::of_f128(&mut self.b, value)
            }
            _ => Representation::of(&mut self.b, value.single()),
        }
    }

    fn next_argument(&mut self, list: Value, ty: Ty) -> Val {
        let types = &self.sema.types;
        let (mode, (size, align)) = (abi::classify(types, ty), abi::stack_layout(types, ty));
        let registers = mode.registers();
        if registers.is_empty() && matches!(mode, PassMode::Pieces(_)) {
            return self.placeholder(ty);
        }
        let is_empty = types.is_empty(ty);
        let address =
            varargs::next(&mut self.b, &self.sema.module.abi, list, &registers, size, align);
        if is_empty {
            return self.placeholder(ty);
        }
        let value = self.load(Place::new(address, ty));
        self.detached(value, ty)
    }
}

//! Calls to `llvm.*`, and to the target's own instructions.

use smallvec::SmallVec;
use tdcc_ir::{IntrinsicId, Op, Symbol, Type};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::function_attributes::Attributes;
use crate::llvm::types::Ty;
use crate::lower::varargs;

/// Whether an intrinsic only tells optimisers or debuggers something.
fn is_hint(name: &[&str]) -> bool {
    matches!(
        name,
        [
            "lifetime" | "dbg" | "assume" | "donothing" | "sideeffect" | "prefetch" | "clear_cache",
            ..
        ] | ["experimental", "noalias", ..]
            | ["var" | "codeview", "annotation", ..]
            | ["invariant", "end", ..]
            | ["fake", "use", ..]
    )
}

impl Reader<'_> {
    /// Reads the rest of a call, from its arguments on.
    pub(super) fn intrinsic_call(&mut self, callee: Symbol, result: Ty) -> Result<Operand> {
        let full_name = self.module.symbols[callee].name.as_str();
        let name: SmallVec<[&str; 8]> = full_name.split('.').skip(1).collect();
        if is_hint(&name) && result == Ty::Void && self.cursor.peek() == b'(' {
            self.cursor.skip_group()?;
            self.call_attributes(&mut Attributes::default())?;
            self.skip_bundles()?;
            return Ok(Operand::void());
        }
        if let ["experimental", "constrained", operation @ ..] = &name[..] {
            return self.strict_operation(operation, result);
        }
        let args = self.plain_arguments()?;
        if let Some(id) = self.target_intrinsic(full_name) {
            return self.target_instruction(id, result, &args);
        }
        let value = match self.special_intrinsic(&name, result, &args)? {
            Some(value) => Some(value),
            None => self.arithmetic_intrinsic(&name, result, &args)?,
        };
        if let Some(value) = value.filter(|value| value.ty == result) {
            return Ok(value);
        }
        let mut error = self
            .cursor
            .error(self.start, format!("`{full_name}` is not supported, or not with these types"));
        if !full_name.starts_with("llvm.") || name.starts_with(&["x86"]) {
            error.message = format!("the target has no instruction for `{full_name}`");
            error.notes.push(
                "`tdcc isa list` shows those that it has, and `--isa FILE.td` adds more".into(),
            );
        }
        Err(error)
    }

    /// The instruction without operands that assembly spells so.
    pub(super) fn instruction_spelled(&self, text: &str) -> Option<IntrinsicId> {
        let mut all = self.module.intrinsics.iter();
        all.find(|(_, known)| known.assembly == Some(text)).map(|(id, _)| id)
    }

    /// The instruction that `__builtin_x86_NAME` or `llvm.x86.NAME` stands for.
    fn target_intrinsic(&self, name: &str) -> Option<IntrinsicId> {
        if !name.starts_with("llvm.x86.") && !name.starts_with("__builtin") {
            return None;
        }
        // LLVM writes each underscore of a record's name as a dot.
        let record = name.strip_prefix("llvm.").map(|name| name.replace('.', "_"));
        let mut all = self.module.intrinsics.iter();
        all.find(|(_, known)| known.builtin == name || Some(known.name) == record.as_deref())
            .map(|(id, _)| id)
    }

    fn target_instruction(
        &mut self,
        id: IntrinsicId,
        result: Ty,
        args: &[Operand],
    ) -> Result<Operand> {
        let known = &self.module.intrinsics[id];
        // Any vector does for one of its size, since a register has no lanes.
        let fit = |this: &Self, ty: Ty, expected: Type| {
            let is_alike =
                |it: &Type| it.is_vector() && expected.is_vector() && it.bits() == expected.bits();
            this.register_type(ty).filter(|it| *it == expected || is_alike(it))
        };
        let mut values = Parts::new();
        for (param, arg) in known.params.iter().zip(args) {
            if param.immediate {
                let number =
                    self.known(arg).filter(|&number| arg.ty.is_int() && param.takes(number));
                let Some(number) = number else {
                    let (position, name, (low, high)) =
                        (values.len() + 1, known.builtin, param.limits());
                    return self.fail(format!(
                        "argument {position} of `{name}` must be a constant from {low} to {high}"
                    ));
                };
                values.push(self.b.constant(param.ty, number));
            } else if fit(self, arg.ty, param.ty).is_some() {
                values.push(self.b.bitcast(arg.value(), param.ty));
            }
        }
        // Several results come as a struct, or as in C, with a pointer for each after the first.
        let returned: SmallVec<[Ty; 2]> = match result {
            Ty::Void => SmallVec::new(),
            _ if self.register_type(result).is_some() || self.types.member(result, 0).is_none() => {
                [result][..].into()
            }
            _ => self.types.members(result).take(known.results.len() + 1).map(|it| it.ty).collect(),
        };
        let types =
            returned.iter().zip(&known.results).map(|(&ty, &expected)| fit(self, ty, expected));
        let places = args.get(known.params.len()..).unwrap_or_default();
        let is_complete = values.len() == known.params.len()
            && returned.is_empty() == known.results.is_empty()
            && returned.len() + places.len() == known.results.len()
            && places.iter().all(|place| place.ty == Ty::Ptr);
        let Some(types) = types.collect::<Option<Vec<Type>>>().filter(|_| is_complete) else {
            let further = known.results.iter().skip(1).map(|_| "ptr");
            let params =
                known.params.iter().map(|it| if it.is_address { "ptr" } else { it.ty.name() });
            let params = params.chain(further).collect::<Vec<_>>().join(", ");
            let message =
                format!("`{}` takes ({params}) and gives {}", known.builtin, known.result());
            let mut error = self.cursor.error(self.start, message);
            error.notes.push(
                "`tdcc isa header --declare` prints its declaration, for `clang -include`".into(),
            );
            return Err(error);
        };
        let results = self.b.intrinsic(id, known, &values);
        for (&value, place) in results.iter().skip(types.len()).zip(places) {
            self.b.store(value, place.value());
        }
        let parts =
            results.iter().zip(types).map(|(&value, ty)| self.b.bitcast(value, ty)).collect();
        Ok(Operand { ty: result, parts })
    }

    /// The intrinsics that work on each lane by itself.
    pub(super) fn arithmetic_intrinsic(
        &mut self,
        name: &[&str],
        result: Ty,
        args: &[Operand],
    ) -> Result<Option<Operand>> {
        let Some((lane, count)) = self.types.lanes(result) else {
            return match args.first().map(|arg| arg.ty) {
                Some(Ty::Int(_)) => self.int_intrinsic(name, result, args),
                Some(ty) if ty.is_float() => self.float_intrinsic(name, result, args),
                _ => Ok(None),
            };
        };
        if let Some(value) = self.packed_intrinsic(name, args) {
            return Ok(Some(value));
        }
        if args.iter().any(|arg| self.types.lanes(arg.ty).is_some_and(|lanes| lanes.1 != count)) {
            return Ok(None);
        }
        let mut parts = Parts::new();
        for index in 0..count {
            let lanes: Vec<_> = args.iter().map(|arg| self.lane(arg, index)).collect();
            match self.arithmetic_intrinsic(name, lane, &lanes)? {
                Some(value) if value.ty == lane => parts.extend(value.parts),
                _ => return Ok(None),
            }
        }
        Ok(Some(self.vector_of(result, parts)))
    }

    fn special_intrinsic(
        &mut self,
        name: &[&str],
        result: Ty,
        args: &[Operand],
    ) -> Result<Option<Operand>> {
        use Ty::{Int, Ptr};
        let types: SmallVec<[Ty; 4]> = args.iter().map(|arg| arg.ty).collect();
        let value = |index: usize| args[index].value();
        let pointer = |address| Ok(Some(Operand::new(Ptr, address)));
        match (name, &types[..]) {
            (["memcpy" | "memmove", ..], [Ptr, Ptr, Int(_), Ty::BOOL])
            | (["memset", ..], [Ptr, Int(8), Int(_), Ty::BOOL]) => {
                let is_volatile = self.known(&args[3]) != Some(0);
                let name = format!("{}{}", if is_volatile { "volatile_" } else { "" }, name[0]);
                let op = Op::from_name(&name).expect("it is our name too");
                let length = self.int_resize(&args[2], 64, false).value();
                self.b.effect(op, &[value(0), value(1), length]);
            }
            (["va_start", ..], [Ptr]) if self.b.function.signature.variadic => {
                self.b.effect(Op::VaStart, &[value(0)])
            }
            (["va_start", ..], [Ptr]) => {
                return self.fail("`va_start` needs a function that takes `...`");
            }
            (["va_copy", ..], [Ptr, Ptr]) => {
                varargs::copy(&mut self.b, &self.module.abi, value(0), value(1))
            }
            (["va_end", ..], [Ptr]) => {}
            (["trap" | "ubsantrap"], _) => self.b.effect(Op::Trap, &[]),
            (["debugtrap"], []) if let Some(id) = self.instruction_spelled("int3") => {
                self.b.effect(self.module.intrinsic_op(id), &[])
            }
            (["eh", "typeid", "for", ..], [Ptr]) => return Ok(Some(self.selector_for(value(0)))),
            (["x86", "sse2" | "sse", "mfence" | "lfence" | "sfence"], []) => {
                self.b.effect(Op::Fence, &[])
            }
            (["stackrestore", ..], [Ptr]) => self.b.effect(Op::StackRestore, &[value(0)]),
            (["stacksave", ..], []) => return pointer(self.b.push(Op::StackSave, Type::I64, &[])),
            (["frameaddress" | "returnaddress", ..], [Int(32)])
                if let Some(depth @ 0..256) = self.known(&args[0]) =>
            {
                let own = self.b.push(Op::FrameAddress, Type::I64, &[]);
                let frame = (0..depth).fold(own, |frame, _| self.b.load(Type::I64, frame));
                if name[0] == "frameaddress" {
                    return pointer(frame);
                }
                let above = self.b.offset(frame, 8);
                return pointer(self.b.load(Type::I64, above));
            }
            (["load", "relative", ..], [Ptr, Int(_)]) => {
                let offset = self.int_resize(&args[1], 64, true).value();
                let entry = self.b.binary(Op::Add, value(0), offset);
                let distance = self.b.load(Type::I32, entry);
                let distance = self.b.resize(distance, Type::I64, true);
                return pointer(self.b.binary(Op::Add, value(0), distance));
            }
            (["ptrmask", ..], [Ptr, Int(64)]) => {
                return pointer(self.b.binary(Op::And, value(0), value(1)));
            }
            (
                ["expect" | "annotation", ..]
                | ["threadlocal", "address", ..]
                | ["ptr", "annotation", ..]
                | ["launder" | "strip", "invariant", ..]
                | ["ssa", "copy", ..]
                | ["arithmetic", "fence", ..],
                [_, ..],
            ) => {
                return Ok(Some(args[0].clone()));
            }
            (["get", "rounding"] | ["flt", "rounds"], []) => {
                // The mode is in bits 10 and 11. The table has `FLT_ROUNDS` for each, in two bits.
                let mode = self.call_library("fegetround", Int(32), &[])?;
                let position = self.int_binary_const(Op::Srl, &mode, 9)?;
                let table = self.int_constant(32, 0b00_10_11_01);
                let entries = self.int_binary(Op::Srl, &table, &position)?;
                return self.int_binary_const(Op::And, &entries, 3).map(Some);
            }
            (["invariant", "start", ..], _) => return Ok(Some(self.zero(Ptr))),
            (["is", "constant", ..], [_]) => {
                let is_constant =
                    args[0].parts.iter().all(|&part| self.b.function.as_const(part).is_some());
                return Ok(Some(self.int_constant(1, is_constant.into())));
            }
            (["objectsize", ..], [Ptr, Ty::BOOL, ..]) if result.is_int() => {
                let wants_minimum = self.known(&args[1]) != Some(0);
                return Ok(Some(
                    self.int_constant(result.bits(), if wants_minimum { 0 } else { -1 }),
                ));
            }
            (["x86", "sse2" | "sse", name @ ..], _) => {
                return Ok(self.sse_intrinsic(name, result, args));
            }
            (["experimental", "cttz", "elts", ..], [_, _]) => {
                return Ok(self.first_lane_on(&args[0], result));
            }
            (["masked", name, ..], _) => return Ok(self.masked_access(name, args)),
            (["vector", "reduce", name, ..], _) => return self.reduce(name, result, args),
            _ => return Ok(None),
        }
        Ok(Some(Operand::void()))
    }
}

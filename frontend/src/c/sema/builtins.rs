//! gcc's `__builtin_` functions whose arguments are all expressions.

use tdcc_ir::{Line, Op};

use super::{Call, Sema};
use crate::c::{
    error::{Result, fail},
    lex::Pos,
    tree::{Base, Builtin, ExprId, Form},
    types::{Kind, Length, Ty},
};

/// How many frames `__builtin_frame_address` walks at most.
const MAX_FRAMES: i128 = 64;
/// The size of the C library's `jmp_buf`.
const JUMP_BUFFER_WORDS: u64 = 25;

impl Sema<'_> {
    /// A call of a builtin, if there is one of this name.
    pub fn call_builtin(&mut self, name: &str, call: &Call) -> Result<Option<ExprId>> {
        let Some(stem) = name.strip_prefix("__builtin_") else {
            return self.call_atomic(name, call);
        };
        for family in [
            Self::hint,
            Self::call_fortify,
            Self::call_bits,
            Self::overflow,
            Self::stack,
            Self::call_math,
            Self::call_complex,
            Self::processor,
            Self::call_vector,
        ] {
            if let Some(result) = family(self, name, stem, call)? {
                return Ok(Some(result));
            }
        }
        let stem = match stem {
            "powif" => "__powisf2",
            "powi" => "__powidf2",
            "powil" => "__powixf2",
            _ => stem,
        };
        let Some(function) = self.library_function(stem, call.at) else { return Ok(None) };
        let callee = self.global(function, call.at);
        self.call(callee, Call { args: call.args.clone(), ..*call }).map(Some)
    }

    /// Whether there is a builtin of this name. Trying a call keeps the answer true.
    pub fn has_builtin(&mut self, name: &str) -> bool {
        let pointer = self.types.pointer(Ty::INT);
        let args = [self.int(0, pointer, 0)][..].into();
        let call = Call { args, at: 0, line: Line::default() };
        !matches!(self.call_builtin(name, &call), Ok(None)) || self.library_type(name).is_some()
    }

    /// Those that tell the compiler something, or ask it something.
    fn hint(&mut self, name: &str, stem: &str, call: &Call) -> Result<Option<ExprId>> {
        let at = call.at;
        Ok(Some(match stem {
            "expect" | "expect_with_probability" => {
                let [value, expected] = call.at_least(name)?;
                let value = self.assigned(value, Ty::LONG)?;
                match (self.as_int(value), self.as_int(expected)) {
                    (None, Some(expected)) if stem == "expect" => {
                        self.add(Form::Expect(value, expected != 0), Ty::LONG, at)
                    }
                    _ => {
                        let effects = self.discard(&[expected], at);
                        self.then(effects, value)
                    }
                }
            }
            "classify_type" => {
                let class = match self.types.kind(self.ty(call.exactly::<1>(name)?[0])) {
                    Kind::Pointer(_) => 5,
                    Kind::Float(_) => 8,
                    Kind::Complex(_) => 9,
                    Kind::Vector(..) => 19,
                    Kind::Record(id) => 12 + i32::from(self.types.records[id].is_union),
                    _ => 1,
                };
                self.int(class, Ty::INT, at)
            }
            "assume_aligned" | "extract_return_addr" | "frob_return_addr" => {
                let pointer = self.assigned(call.at_least::<1>(name)?[0], Ty::VOID_POINTER)?;
                let effects = self.discard(&call.args[1..], at);
                self.then(effects, pointer)
            }
            "assoc_barrier" => call.exactly::<1>(name)?[0],
            "prefetch" | "__clear_cache" => self.discard(&call.args, at),
            "assume" => self.nothing(at),
            "unreachable" => self.builtin(Builtin::Unreachable, &[], Ty::VOID, at),
            "trap" => {
                let trap = self.builtin(Builtin::Op(Op::Trap), &[], Ty::VOID, at);
                let end = self.builtin(Builtin::Unreachable, &[], Ty::VOID, at);
                self.then(trap, end)
            }
            _ => return Ok(None),
        }))
    }

    /// Those that work on the stack frame.
    fn stack(&mut self, name: &str, stem: &str, call: &Call) -> Result<Option<ExprId>> {
        let at = call.at;
        Ok(Some(match stem {
            "setjmp" => self.set_jump(call.exactly::<1>(name)?[0], call)?,
            "longjmp" => {
                let [buffer, value] = call.exactly(name)?;
                if self.as_int(value) != Some(1) {
                    return fail(self.at(value), "the second argument must be 1");
                }
                let word = self.first_word(buffer)?;
                let args = [self.value(word)?, value][..].into();
                self.call_library("_longjmp", Call { args, ..*call })?
            }
            "alloca_with_align" | "alloca_with_align_and_max" => {
                let [size, bits] = call.at_least(name)?;
                let bytes = match self.required_int(bits, "the alignment")? {
                    bits @ 8..=0x8000_0000 if bits.count_ones() == 1 => bits / 8,
                    _ => return fail(self.at(bits), "this must be a power of two of bits"),
                };
                let (size, spare) =
                    (self.assigned(size, Ty::ULONG)?, self.int(bytes - 1, Ty::ULONG, at));
                let args = [self.arithmetic(Op::Add, size, spare, Ty::ULONG, at)][..].into();
                let start = self.call_library("alloca", Call { args, ..*call })?;
                let start = self.arithmetic(Op::Add, start, spare, Ty::VOID_POINTER, at);
                let mask = self.int(-bytes, Ty::ULONG, at);
                self.arithmetic(Op::And, start, mask, Ty::VOID_POINTER, at)
            }
            "thread_pointer" => self.builtin(
                Builtin::ThreadPointer,
                &call.exactly::<0>(name)?,
                Ty::VOID_POINTER,
                at,
            ),
            "ia32_rdtsc" => {
                self.builtin(Builtin::TimeStamp, &call.exactly::<0>(name)?, Ty::ULLONG, at)
            }
            "va_start" | "c23_va_start" => {
                let list = self.va_list(call.at_least::<1>(name)?[0])?;
                self.builtin(Builtin::Op(Op::VaStart), &[list], Ty::VOID, at)
            }
            "unwind_init" => {
                self.builtin(Builtin::SaveRegisters, &call.exactly::<0>(name)?, Ty::VOID, at)
            }
            "va_end" => self.discard(&call.exactly::<1>(name)?, at),
            "va_copy" => {
                let [to, from] = call.exactly(name)?;
                let lists = [self.va_list(to)?, self.va_list(from)?];
                self.builtin(Builtin::VaCopy, &lists, Ty::VOID, at)
            }
            "frame_address" | "return_address" => {
                let level = self.required_int(call.exactly::<1>(name)?[0], "the frame's number")?;
                if !(0..=MAX_FRAMES).contains(&level) {
                    return fail(at, format!("the frame's number must be from 0 to {MAX_FRAMES}"));
                }
                let frame = self.builtin(Builtin::Op(Op::FrameAddress), &[], Ty::VOID_POINTER, at);
                let links = (0..level).map(|_| 0).chain((stem == "return_address").then_some(8));
                links.fold(frame, |frame, offset| {
                    let link = Form::Object(Base::Pointer(frame), offset);
                    let link = self.add(link, Ty::VOID_POINTER, at);
                    self.add(Form::Load(link), Ty::VOID_POINTER, at)
                })
            }
            _ => return Ok(None),
        }))
    }

    /// `__builtin_setjmp`. Its buffer has only five words, so it points at a `jmp_buf` in the frame.
    fn set_jump(&mut self, buffer: ExprId, call: &Call) -> Result<ExprId> {
        let ty = self.types.array(Ty::VOID_POINTER, Length::Fixed(JUMP_BUFFER_WORDS));
        let state = self.add_local(ty, call.at);
        let (word, state) = (self.first_word(buffer)?, self.local(state, call.at));
        let state = self.pointer_to(state, Ty::VOID);
        let args = [self.add(Form::Assign(word, state), Ty::VOID_POINTER, call.at)][..].into();
        self.call_library("_setjmp", Call { args, ..*call })
    }

    fn first_word(&mut self, buffer: ExprId) -> Result<ExprId> {
        let pointer = self.assigned(buffer, Ty::VOID_POINTER)?;
        Ok(self.object_at(pointer, Ty::VOID_POINTER, self.at(buffer)))
    }

    /// Checks that a value is a `va_list`, which has decayed to a pointer.
    fn va_list(&self, list: ExprId) -> Result<ExprId> {
        match self.types.pointee(self.ty(list)) {
            Some(pointee) if pointee.bare() == self.va_list_element => Ok(list),
            _ => fail(self.at(list), format!("a `va_list` is needed, not {}", self.spell(list))),
        }
    }

    /// `va_arg(list, ty)`.
    pub fn va_arg(&mut self, list: ExprId, ty: Ty, at: Pos) -> Result<ExprId> {
        let list = self.value(list)?;
        let list = self.va_list(list)?;
        self.check_passable(ty, at)?;
        if self.types.is_array(ty) {
            return fail(at, "an argument cannot be an array");
        }
        let passed = self.builtin(Builtin::VaArg, &[list], self.types.promoted_argument(ty), at);
        Ok(self.convert(passed, ty))
    }
}

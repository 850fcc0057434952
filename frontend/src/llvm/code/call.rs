//! The syntax of `call`, and the inline assembly that needs no assembler.

use smallvec::SmallVec;
use tdcc_ir::Op;

use super::{Operand, Reader};
use crate::llvm::Result;
use crate::llvm::attributes::{FunctionAttributes, ValueAttributes, skip_convention};
use crate::llvm::cursor::unescape;
use crate::llvm::types::Ty;

impl Reader<'_> {
    pub(super) fn call(&mut self, must_tail: bool) -> Result<Operand> {
        self.skip_flags();
        skip_convention(&mut self.cursor)?;
        let result_attributes = ValueAttributes::read(&mut self.cursor, &mut self.types)?;
        let type_at = self.cursor.at;
        let result = self.types.read(&mut self.cursor)?;
        self.check_value_type(type_at, result)?;
        let mut is_variadic = false;
        if self.cursor.peek() == b'(' {
            is_variadic = self.params()?.1;
        }

        let mut attributes = FunctionAttributes::default();
        let callee = if self.cursor.peek() == b'@' {
            let global = self.unit.global(&mut self.cursor)?;
            if global.is_intrinsic {
                return self.intrinsic_call(global.symbol, result);
            }
            attributes.returns_twice = global.returns_twice;
            self.address_of(global)
        } else if self.cursor.eat_word("asm") {
            return self.inline_assembly(result);
        } else {
            self.operand(Ty::Ptr)?.value()
        };
        let mut call = self.begin_call(result)?;
        self.arguments(|this, value, attributes| this.add_argument(&mut call, &value, attributes))?;
        self.call_suffix(&mut attributes)?;
        (call.signature.variadic, call.signature.returns_twice) =
            (is_variadic, attributes.returns_twice);
        call.signature.must_tail = must_tail;
        self.finish_call(call, callee, result_attributes)
    }

    #[inline]
    fn arguments(
        &mut self,
        mut take: impl FnMut(&mut Self, Operand, ValueAttributes) -> Result<()>,
    ) -> Result<()> {
        self.cursor.expect(b'(')?;
        let mut count = 0;
        while self.cursor.has_item(count, b')')? {
            let ty = self.value_type()?;
            let attributes = ValueAttributes::read(&mut self.cursor, &mut self.types)?;
            let value = self.operand(ty)?;
            take(self, value, attributes)?;
            count += 1;
        }
        Ok(())
    }

    /// Reads the rest of a call whose attributes do not matter.
    pub(super) fn plain_arguments(&mut self) -> Result<SmallVec<[Operand; 4]>> {
        let mut args = SmallVec::new();
        self.arguments(|_, value, _| {
            args.push(value);
            Ok(())
        })?;
        self.call_suffix(&mut FunctionAttributes::default())?;
        Ok(args)
    }

    /// Reads the attributes and operand bundles after the arguments.
    #[inline]
    pub(super) fn call_suffix(&mut self, attributes: &mut FunctionAttributes) -> Result<()> {
        // An instruction may follow on the same line, and none is taken for an attribute.
        let is_instruction =
            |word: &[u8]| matches!(word, b"ret" | b"br" | b"call" | b"store" | b"unreachable");
        while self.cursor.is_on_same_line()
            && !is_instruction(self.cursor.peek_word())
            && attributes.read_one(&mut self.cursor, &self.unit.groups)?
        {}
        if self.cursor.peek() == b'[' {
            self.cursor.skip_group()?;
        }
        Ok(())
    }

    /// Empty assembly, which only hinders optimisers, or the text of an instruction of the target.
    fn inline_assembly(&mut self, result: Ty) -> Result<Operand> {
        while ["sideeffect", "alignstack", "inteldialect", "unwind"]
            .iter()
            .any(|flag| self.cursor.eat_word(flag))
        {}
        let text = unescape(self.cursor.string()?);
        self.cursor.expect(b',')?;
        let constraints = self.cursor.string()?;
        let args = self.plain_arguments()?;
        let text = text.trim_ascii();
        let is_meant = |assembly: Option<&str>| assembly.map(str::as_bytes) == Some(text);
        let instruction = self.module.intrinsics.iter().find(|(_, known)| is_meant(known.assembly));
        let is_tied = constraints.split(|&byte| byte == b',').nth(1) == Some(b"0");
        match (instruction, &args[..], result) {
            (Some((id, known)), [], Ty::Void) if known.results.is_empty() => {
                self.b.effect(Op::Intrinsic(id, known.effects), &[])
            }
            (_, _, Ty::Void) if text.is_empty() => self.b.effect(Op::Barrier, &[]),
            (_, [input], _) if text.is_empty() && is_tied && input.ty == result => {
                self.b.effect(Op::Barrier, &[]);
                return Ok(input.clone());
            }
            _ => return self.fail("inline assembly is not supported, unless it is empty"),
        }
        Ok(Operand::void())
    }
}

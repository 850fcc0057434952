//! The syntax of calls.

use smallvec::SmallVec;
use tdcc_ir::Signature;

use super::{Operand, Reader};
use crate::llvm::Result;
use crate::llvm::attributes::{ValueAttributes, skip_convention};
use crate::llvm::function_attributes::Attributes;
use crate::llvm::types::Ty;

/// The instruction that makes a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Plain,
    MustTail,
    Invoke,
}

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, manner: Manner) -> Result<Operand> {
        self.skip_flags();
        skip_convention(&mut self.cursor, false)?;
        let result_attributes = ValueAttributes::read(&mut self.cursor, &mut self.types)?;
        let type_at = self.cursor.at;
        let result = self.types.read(&mut self.cursor)?;
        self.check_value_type(type_at, result)?;
        let mut is_variadic = false;
        if self.cursor.peek() == b'(' {
            is_variadic = self.params()?.1;
        }

        let mut attributes = Attributes::default();
        let callee = if self.cursor.peek() == b'@' {
            let global = self.unit.global(&mut self.cursor)?;
            if global.is_intrinsic {
                return self.intrinsic_call(global.symbol, result);
            }
            attributes.returns_twice = global.returns_twice;
            if self.module.symbols[global.symbol].call_diagnostic.is_some() {
                self.b.line = self.line_for_errors();
            }
            self.address_of(global)
        } else if self.cursor.eat_word("asm") {
            return match self.inline_asm(result)? {
                (value, None) => Ok(value),
                _ => self.fail("an asm with labels needs `callbr`"),
            };
        } else {
            self.operand(Ty::Ptr)?.value()
        };
        let mut call = self.begin_call(result)?;
        self.arguments(|this, value, attributes| this.add_argument(&mut call, &value, attributes))?;
        self.end_call(&mut attributes)?;
        (call.signature.variadic, call.signature.returns_twice) =
            (is_variadic, attributes.returns_twice);
        call.signature.must_tail = manner == Manner::MustTail;
        call.signature.no_track = attributes.code.no_cf_check;
        if manner == Manner::Invoke {
            // The landing pad gives the real actions later.
            call.signature.catch(vec![Signature::CLEANUP]);
        }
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
        self.end_call(&mut Attributes::default())?;
        Ok(args)
    }

    /// Reads the attributes after the arguments.
    #[inline]
    pub(super) fn call_attributes(&mut self, attributes: &mut Attributes<'a>) -> Result<()> {
        // An instruction may follow on the same line, and none is taken for an attribute.
        let is_instruction = |word: &[u8]| {
            matches!(word, b"ret" | b"br" | b"call" | b"store" | b"unreachable" | b"to")
        };
        while self.cursor.is_on_same_line()
            && !is_instruction(self.cursor.peek_word())
            && attributes.read_one(&mut self.cursor, &self.unit.groups)?
        {}
        Ok(())
    }

    /// Passes the operand bundles that come next, and tells whether there are any.
    #[inline]
    pub(super) fn skip_bundles(&mut self) -> Result<bool> {
        let has_bundles = self.cursor.peek() == b'[';
        if has_bundles {
            self.cursor.skip_group()?;
        }
        Ok(has_bundles)
    }

    #[inline]
    pub(super) fn end_call(&mut self, attributes: &mut Attributes<'a>) -> Result<()> {
        self.call_attributes(attributes)?;
        let start = self.cursor.at;
        match self.skip_bundles()? {
            true => self.cursor.fail(start, "operand bundles are not supported"),
            false => Ok(()),
        }
    }

    /// The source's line if the file has debug information, and else that of this instruction.
    pub(super) fn line_for_errors(&self) -> tdcc_ir::Line {
        if self.b.function.line.number == 0 { self.unit.own_line(self.start) } else { self.b.line }
    }
}

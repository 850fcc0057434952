//! Inline assembly, from LLVM's notation back to gcc's.

use tdcc_ir::{AsmDialect, Edge, Exit, Op, Type, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::attributes::ValueAttributes;
use crate::llvm::cursor::unescape;
use crate::llvm::types::{Ty, container};
use crate::lower::asm::{self, Content, Statement};

impl Reader<'_> {
    /// Reads what follows `callbr`.
    pub(super) fn asm_goto(&mut self) -> Result<Operand> {
        ValueAttributes::read(&mut self.cursor, &mut self.types)?;
        let start = self.cursor.at;
        let result = self.types.read(&mut self.cursor)?;
        self.check_value_type(start, result)?;
        self.cursor.expect_word("asm")?;
        let (value, label) = self.inline_asm(result)?;
        self.cursor.expect_word("to")?;
        let mut edges = vec![Edge::from(self.target()?)];
        self.cursor.expect(b'[')?;
        while self.cursor.has_item(edges.len() - 1, b']')? {
            edges.push(self.target()?.into());
        }
        let label = label.unwrap_or_else(|| self.b.constant(Type::I32, 0));
        self.b.end(Exit::Switch((1..edges.len() as i64).collect()), &[label], edges);
        Ok(value)
    }

    /// Reads what follows `asm`. Gives its value, and with labels the number of the one it took.
    pub(super) fn inline_asm(&mut self, result: Ty) -> Result<(Operand, Option<Value>)> {
        let mut statement =
            Statement { is_volatile: self.cursor.eat_word("sideeffect"), ..Statement::default() };
        if self.cursor.eat_word("alignstack") {
            let attributes = &mut self.b.function.attributes;
            attributes.realign_stack = attributes.realign_stack.max(16);
        }
        let dialect =
            if self.cursor.eat_word("inteldialect") { AsmDialect::Intel } else { AsmDialect::Att };
        if self.cursor.eat_word("unwind") {
            return self.fail("an asm that may unwind is not supported");
        }
        let text = self.asm_string()?;
        self.cursor.expect(b',')?;
        let constraints = self.asm_string()?;
        let args = self.plain_arguments()?;
        if let (Some(id), [], Ty::Void) = (self.instruction_spelled(text.trim()), &args[..], result)
        {
            self.b.effect(Op::Barrier, &[]);
            self.b.effect(self.module.intrinsic_op(id), &[]);
            return Ok((Operand::void(), None));
        }

        let types: Vec<Ty> = match result {
            Ty::Void => Vec::new(),
            Ty::Aggregate(_) => self.types.members(result).map(|member| member.ty).collect(),
            _ => vec![result],
        };
        self.add_asm_operands(&mut statement, &constraints, &types, &args)?;
        statement.template = translate(&text);
        self.b.line = self.line_for_errors();
        let lowered = asm::lower_in(&mut self.b, statement, Some(dialect))
            .or_else(|cause| self.fail(cause))?;
        let mut parts = Parts::new();
        let values = lowered.outputs.into_iter().filter(|it| !matches!(it, Content::Memory(..)));
        for (content, ty) in values.zip(types) {
            parts.extend(self.asm_output(content, ty)?.parts);
        }
        Ok((Operand { ty: result, parts }, lowered.label))
    }

    fn asm_string(&mut self) -> Result<String> {
        let start = self.cursor.at;
        String::from_utf8(unescape(self.cursor.string()?))
            .or_else(|_| self.cursor.fail(start, "an asm must be UTF-8"))
    }

    fn add_asm_operands(
        &mut self,
        statement: &mut Statement,
        constraints: &str,
        results: &[Ty],
        args: &[Operand],
    ) -> Result<()> {
        const MISMATCH: &str = "the asm's constraints do not match its arguments and its result";
        let (mut results, mut args) = (results.iter(), args.iter());
        for text in constraints.split(',').filter(|text| !text.is_empty()) {
            if let Some(name) = text.strip_prefix('~') {
                statement.clobbers.push(name.trim_matches(['{', '}']).to_owned());
                continue;
            }
            if text.starts_with('!') {
                statement.labels.push(String::new());
                continue;
            }
            let is_output = text.starts_with('=');
            let is_indirect = text.trim_start_matches('=').starts_with('*');
            let content = match (is_output, is_indirect) {
                (_, true) if let Some(address @ Operand { ty: Ty::Ptr, .. }) = args.next() => {
                    Content::Memory(address.value(), 0)
                }
                (true, false) if let Some(&ty) = results.next() => self.asm_content(ty, None)?,
                (false, false) if let Some(arg) = args.next() => {
                    self.asm_content(arg.ty, Some(arg))?
                }
                _ => return self.fail(MISMATCH),
            };
            let operand = asm::Operand {
                name: None,
                constraint: text.replace('|', ","),
                register: None,
                content,
            };
            if is_output { &mut statement.outputs } else { &mut statement.inputs }.push(operand);
        }
        if results.next().is_some() || args.next().is_some() { self.fail(MISMATCH) } else { Ok(()) }
    }

    fn asm_content(&mut self, ty: Ty, value: Option<&Operand>) -> Result<Content> {
        Ok(match (ty, self.register_type(ty)) {
            (_, Some(native)) => Content::Scalar(native, value.map(Operand::value)),
            (Ty::Int(bits @ ..=64), _) => {
                Content::Scalar(container(bits), value.map(Operand::value))
            }
            (Ty::Int(..=128), _) => Content::Wide(value.map(|it| [it.parts[0], it.parts[1]])),
            (Ty::F80, _) => Content::LongDouble(value.map(|it| self.spill(it))),
            // The bytes of a vector go through memory, to become one value.
            (Ty::Vector(_), _) if let size @ (4 | 8 | 16) = self.types.layout(ty).size => {
                let carrier = [Type::F32, Type::F64, Type::V2I64][size as usize / 8];
                let Some(value) = value else { return Ok(Content::Scalar(carrier, None)) };
                let address = self.scratch();
                self.store_value(Op::Store, ty, &value.parts, address)?;
                Content::Scalar(carrier, Some(self.b.load(carrier, address)))
            }
            _ => return self.unsupported("an operand of an asm", ty),
        })
    }

    fn asm_output(&mut self, content: Content, ty: Ty) -> Result<Operand> {
        Ok(match (content, ty) {
            (Content::Scalar(_, Some(value)), Ty::Vector(_))
                if self.register_type(ty).is_none() =>
            {
                let address = self.scratch();
                self.b.store(value, address);
                self.load_value(Op::Load, ty, address)?
            }
            (Content::Scalar(_, Some(value)), Ty::Int(bits)) => self.wrap(bits, [value][..].into()),
            (Content::Scalar(_, Some(value)), _) => Operand::new(ty, value),
            (Content::Wide(Some(halves)), _) => self.wrap(ty.bits(), halves[..].into()),
            (Content::LongDouble(Some(address)), _) => self.load_f80(address),
            _ => unreachable!("every output is filled in"),
        })
    }
}

/// A template in gcc's notation. What is malformed stays so, for the next step to refuse.
fn translate(mut rest: &str) -> String {
    let mut text = String::new();
    loop {
        let (plain, after) = rest.split_once('$').unwrap_or((rest, ""));
        text.extend(plain.chars().flat_map(asm::escaped));
        let Some(first) = after.chars().next() else { return text };
        let braced = after.strip_prefix('{').and_then(|it| it.split_once('}'));
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let (name, after) = braced.unwrap_or_else(|| after.split_at(digits.max(first.len_utf8())));
        rest = after;
        text += &match name {
            "$" | "|" => name.to_owned(),
            "(" => "{".into(),
            ")" => "}".into(),
            ":uid" => "%=".into(),
            ":comment" => "#".into(),
            ":private" => ".L".into(),
            _ => {
                let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
                format!("%{modifier}[{number}]")
            }
        };
    }
}

//! One instruction's records for LLVM and clang.

use tdcc_backend::custom::c_type;
use tdcc_ir::Effects;
use tdcc_tables::{CustomKind, CustomOperand, Spelling, Type};

use super::layout::{Layout, Place};
use crate::export::{meaning, word};

/// LLVM's class for values of a type.
pub fn register_class(ty: Type) -> String {
    match ty {
        _ if ty.is_vector() => "VR128".into(),
        _ => format!("{}{}", if ty.is_float() { "FR" } else { "GR" }, ty.bits()),
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

impl Layout<'_> {
    pub fn instruction_name(&self) -> String {
        format!("TDCC_{}", word(self.extension.record_name()))
    }

    /// The inputs, by their index among the operands, in the order of the intrinsic's arguments.
    fn arguments(&self) -> Vec<(usize, &'static CustomOperand)> {
        let inputs = self.operands().skip(self.extension.custom.outputs().len());
        let mut numbered: Vec<_> =
            self.extension.argument_numbers().into_iter().zip(inputs).collect();
        numbered.sort_by_key(|it| it.0);
        numbered.into_iter().map(|(_, (index, operand, _))| (index, operand)).collect()
    }

    /// The inputs that the instruction lists, in the order in which LLVM's encoder takes them.
    pub fn explicit_inputs(&self) -> Vec<(usize, &'static CustomOperand)> {
        let inputs = self.operands().skip(self.extension.custom.outputs().len());
        let mut inputs: Vec<_> = inputs.filter(|it| self.fixed(it.0).is_none()).collect();
        inputs.sort_by_key(|&(_, operand, place)| match operand.kind {
            _ if matches!(place, Place::Tied(_)) => 0,
            CustomKind::Memory if self.form == "MRMDestMem" => 0,
            CustomKind::Register { .. } => 1,
            CustomKind::Memory => 2,
            CustomKind::Immediate { .. } => 3,
        });
        inputs.into_iter().map(|(index, operand, _)| (index, operand)).collect()
    }

    /// An operand as a pattern's leaf.
    pub fn leaf(&self, index: usize) -> String {
        let operand = &self.extension.custom.operands[index];
        let class = match operand.kind {
            _ if let Some(register) = self.fixed(index) => register.name.into(),
            CustomKind::Register { .. } => register_class(operand.ty),
            CustomKind::Immediate { .. } => "timm".into(),
            CustomKind::Memory => "addr".into(),
        };
        format!("{class}:${}", operand.name)
    }

    fn has_builtin(&self) -> bool {
        !self.extension.builtin.is_empty() && self.extension.custom.output_count < 2
    }

    pub fn intrinsic(&self) -> String {
        let (custom, arguments) = (self.extension.custom, self.arguments());
        let ty = |operand: &CustomOperand| match operand.kind {
            CustomKind::Memory => "llvm_ptr_ty".into(),
            _ if operand.ty.is_float() => format!("llvm_{}_ty", c_type(operand.ty)),
            _ => format!("llvm_{}_ty", operand.seen),
        };
        let effects = match custom.effects.without(Effects::RAISES) {
            Effects::PURE => Some("IntrNoMem"),
            Effects::READS => Some("IntrReadMem"),
            _ if !custom.loads && !custom.stores && !custom.effects.contains(Effects::VOLATILE) => {
                Some("IntrInaccessibleMemOnly")
            }
            _ => None,
        };
        let constants = (0..).zip(&arguments).filter(|it| it.1.1.is_immediate());
        let properties = constants.map(|(number, _)| format!("ImmArg<ArgIndex<{number}>>"));
        let builtin =
            self.has_builtin().then(|| format!(" ClangBuiltin<\"{}\">,", self.extension.builtin));
        format!(
            "  def int_x86_{} :{}\n      DefaultAttrsIntrinsic<[{}], [{}], [{}]>;\n",
            self.stem(),
            builtin.unwrap_or_default(),
            list(custom.outputs().iter().map(ty)),
            list(arguments.iter().map(|it| ty(it.1))),
            list(effects.map(String::from).into_iter().chain(properties)),
        )
    }

    pub fn builtin(&self) -> Result<String, &'static str> {
        let custom = self.extension.custom;
        if custom.output_count > 1 {
            return Err("clang needs C++ to store a second output");
        }
        let scalar = |ty: Type| match ty {
            Type::I8 => "char".to_owned(),
            Type::I64 => "long long int".into(),
            _ => c_type(ty).into(),
        };
        let ty = |operand: &CustomOperand| match operand.kind {
            CustomKind::Memory => format!("void {}*", if custom.stores { "" } else { "const " }),
            CustomKind::Immediate { .. } if operand.is_signed() => {
                format!("_Constant {}", scalar(operand.ty))
            }
            CustomKind::Immediate { .. } => format!("_Constant unsigned {}", scalar(operand.ty)),
            _ if operand.ty.is_vector() => {
                format!("_Vector<{}, {}>", operand.seen.lanes(), scalar(operand.seen.lane()))
            }
            _ => scalar(operand.ty),
        };
        let record = format!(
            "let Attributes = [NoThrow{}], Spellings = [\"{}\"] in\ndef tdcc_{} : X86NoPrefixBuiltin<\"{}({})\">;\n",
            if custom.is_pure() { ", Const" } else { "" },
            self.extension.builtin,
            self.stem(),
            custom.outputs().first().map_or("void".into(), ty),
            list(self.arguments().iter().map(|it| ty(it.1))),
        );
        Ok(if self.has_builtin() { record } else { String::new() })
    }

    fn assembly(&self, spelling: Spelling, sigil: &str) -> String {
        let operand = |&index: &u8| match self.places[usize::from(index)] {
            Place::Encoded => {
                Some(format!("${}", self.extension.custom.operands[usize::from(index)].name))
            }
            Place::Tied(_) => None,
            Place::Implicit(register) => Some(format!("{sigil}{}", register.asm_name)),
        };
        list(spelling.operands.iter().filter_map(operand))
    }

    pub fn instruction(&self) -> String {
        let custom = self.extension.custom;
        let outputs = custom.outputs().len();
        let declared = |index: usize, operand: &CustomOperand| match operand.kind {
            CustomKind::Register { .. } => self.leaf(index),
            CustomKind::Immediate { .. } if operand.ty == Type::I8 && !operand.is_signed() => {
                format!("u8imm:${}", operand.name)
            }
            CustomKind::Immediate { .. } => format!("{}imm:${}", operand.ty, operand.name),
            CustomKind::Memory => format!("i8mem:${}", operand.name),
        };
        let outs =
            list((0..outputs).filter(|&it| self.fixed(it).is_none()).map(|it| self.leaf(it)));
        let ins = list(
            self.explicit_inputs().into_iter().map(|(index, operand)| declared(index, operand)),
        );

        let unnamed = |index| self.fixed(index).map_or(self.leaf(index), |it| it.name.into());
        let call = format!(
            "(int_x86_{} {})",
            self.stem(),
            list(self.arguments().iter().map(|it| unnamed(it.0)))
        );
        let pattern = if outputs == 0 {
            call
        } else {
            format!("(set {}, {call})", list((0..outputs).map(unnamed)))
        };

        let fixed = |range: std::ops::Range<usize>| {
            range.filter_map(|it| Some(self.fixed(it)?.name.to_owned()))
        };
        let immediate = custom.operands.iter().find(|it| it.is_immediate());
        let has_fields =
            self.operands().any(|it| !it.1.is_immediate() && matches!(it.2, Place::Encoded));
        let form = match self.form.as_bytes() {
            [.., digit @ b'0'..=b'7', b'r'] if !has_fields => {
                format!("MRM_{:02X}", 0xC0 | (digit - b'0') << 3)
            }
            _ => self.form.clone(),
        };
        let map = match self.map[..] {
            [] => None,
            [_] => Some("TB"),
            [_, 0x38] => Some("T8"),
            _ => Some("TA"),
        };
        let prefix = self.prefix.map(|byte| match byte {
            0x66 => "PD",
            0xF2 => "XD",
            _ => "XS",
        });
        let classes = [map, prefix, self.rex_w.then_some("REX_W")].into_iter().flatten();
        let constraints = self.constraints(|output| self.fixed(output).is_none());
        let (syntax, uses) = (custom.syntax, list(fixed(outputs..custom.operands.len())));
        let operands = [self.assembly(syntax.att, "%"), self.assembly(syntax.intel, "")];
        format!(
            "\n// {}\nlet {}{}Defs = [{}], SchedRW = [{}] in\n\
             def {} : {}<{:#04X}, {form}, (outs {outs}), (ins {ins}),\n    \"{}{}\",\n    [{pattern}]>,\n    {}Requires<[In64BitMode]>;\n",
            meaning(self.extension),
            if constraints.is_empty() {
                String::new()
            } else {
                format!("Constraints = \"{constraints}\", ")
            },
            if uses.is_empty() { String::new() } else { format!("Uses = [{uses}], ") },
            list(fixed(0..outputs).chain(["EFLAGS".into()])),
            match self.machine.latency(custom.instruction) {
                _ if custom.loads => "WriteALULd",
                1 => "WriteALU",
                _ => "WriteIMul32Reg",
            },
            self.instruction_name(),
            immediate.map_or("I".into(), |it| format!("I{}", it.ty)),
            self.opcode,
            self.extension.name(),
            if operands[0].is_empty() {
                String::new()
            } else {
                format!("\\t{{{}}}", operands.join("|"))
            },
            classes.map(|class| format!("{class}, ")).collect::<String>(),
        )
    }
}

//! An encoding that both LLVM's formats and tdcc's can hold: an opcode, ModRM and immediates.
//!
//! ModRM has room for two registers, or for one and an address. So as in x86's own instructions the
//! first input may share the output's register, and further operands are in fixed registers.

use rustc_hash::FxHashSet;
use tdcc_backend::Machine;
use tdcc_backend::custom::{Extension, Safety};
use tdcc_tables::{CustomKind, CustomOperand, Form, Register, Type};

use crate::export::word;

const ESCAPE: u8 = 0x0F;
/// The second bytes of the two long maps. By custom, the second is for instructions with an immediate.
const MAPS: [u8; 2] = [0x38, 0x3A];
/// In both maps, only VEX and EVEX instructions have these opcodes.
const FREE_OPCODES: [std::ops::RangeInclusive<u8>; 2] = [0x64..=0x7F, 0x90..=0xBF];

/// The opcodes that the records have, each with its map.
pub struct Opcodes(FxHashSet<(Vec<u8>, u8)>);

impl Opcodes {
    pub fn new(machine: &Machine) -> Opcodes {
        let encodings = machine.target.instructions.iter().map(|it| it.encoding);
        Opcodes(encodings.map(|it| (it.map.to_vec(), it.opcode)).collect())
    }

    fn take(&mut self, has_immediate: bool) -> Option<(Vec<u8>, u8)> {
        let maps = [has_immediate, !has_immediate].map(|it| vec![ESCAPE, MAPS[usize::from(it)]]);
        let all = maps
            .into_iter()
            .flat_map(|map| FREE_OPCODES.into_iter().flatten().map(move |it| (map.clone(), it)));
        all.into_iter().find(|opcode| self.0.insert(opcode.clone()))
    }
}

/// Where an operand is.
#[derive(Clone, Copy)]
pub enum Place {
    Encoded,
    /// In the register of this output.
    Tied(usize),
    Implicit(&'static Register),
}

pub struct Layout<'a> {
    pub machine: &'a Machine,
    pub extension: &'a Extension,
    pub prefix: Option<u8>,
    pub rex_w: bool,
    pub map: Vec<u8>,
    pub opcode: u8,
    /// As both name it.
    pub form: String,
    /// One for each operand.
    pub places: Vec<Place>,
    /// The record does not have these bytes yet.
    needs_pin: bool,
}

impl<'a> Layout<'a> {
    pub fn new(
        machine: &'a Machine,
        extension: &'a Extension,
        opcodes: &mut Opcodes,
    ) -> Result<Self, String> {
        let (custom, stated) =
            (extension.custom, machine.instruction(extension.custom.instruction).encoding);
        let operands = custom.operands.0;
        let has_address = operands.iter().any(|it| it.kind == CustomKind::Memory);
        let immediates: Vec<Type> =
            operands.iter().filter(|it| it.is_immediate()).map(|it| it.ty).collect();
        if immediates.len() > 1 && (has_address || immediates != [Type::I8; 2]) {
            return Err(
                "X86's formats hold two immediates only if both are bytes, and there is no address"
                    .into(),
            );
        }

        let keeps_opcode = !custom.automatic_encoding && extension.safety() == Safety::Unassigned;
        let (map, opcode) = match keeps_opcode {
            true => (stated.map.to_vec(), stated.opcode),
            false => opcodes.take(!immediates.is_empty()).ok_or("no free opcode is left")?,
        };
        let digit = match stated.form {
            Form::ExtReg(digit) | Form::ExtMem(digit) if keeps_opcode => Some(digit),
            _ => None,
        };
        let room = 2 - usize::from(has_address) - usize::from(digit.is_some());
        let (places, has_moved) = place_operands(machine, extension, room)?;
        let is_encoded =
            |it: &(&CustomOperand, &Place)| it.0.is_register() && matches!(it.1, Place::Encoded);
        let registers = operands.iter().zip(&places).filter(is_encoded).count();
        let is_reversed = keeps_opcode && matches!(stated.form, Form::DestReg | Form::DestMem);
        if is_reversed && has_address && custom.output_count > 0 {
            return Err("X86's MRMDestMem has no output register; use MRMSrcMem".into());
        }
        let side = if is_reversed { "Dest" } else { "Src" };
        let form = match (has_address, registers, digit.unwrap_or(0)) {
            (true, 0, digit) => format!("MRM{digit}m"),
            (true, ..) => format!("MRM{side}Mem"),
            (false, 0 | 1, digit) => format!("MRM{digit}r"),
            (false, ..) => format!("MRM{side}Reg"),
        };
        let has_other_form = registers < room;
        Ok(Layout {
            machine,
            extension,
            prefix: stated.prefixes.first().copied(),
            rex_w: stated.rex_w,
            map,
            opcode,
            form,
            places,
            needs_pin: !keeps_opcode
                || custom.has_guard
                || has_moved
                || has_other_form && registers > 0 && !has_address,
        })
    }

    /// What follows `int_x86_`.
    pub fn stem(&self) -> String {
        let intrinsic = self
            .extension
            .custom
            .intrinsic
            .map(|(id, _)| self.machine.target.intrinsics[id as usize].name);
        word(
            intrinsic.map_or(self.extension.record_name(), |name| {
                name.strip_prefix("x86_").unwrap_or(name)
            }),
        )
    }

    pub fn operands(&self) -> impl Iterator<Item = (usize, &'static CustomOperand, Place)> + Clone {
        let all = self.extension.custom.operands.0.iter().zip(&self.places).enumerate();
        all.map(|(index, (operand, &place))| (index, operand, place))
    }

    /// The register that an operand is always in.
    pub fn fixed(&self, index: usize) -> Option<&'static Register> {
        match self.places[index] {
            Place::Encoded => None,
            Place::Tied(output) => self.fixed(output),
            Place::Implicit(register) => Some(register),
        }
    }

    /// `$a = $dst`, for each input that is tied to an output for which `test` holds.
    pub fn constraints(&self, test: impl Fn(usize) -> bool) -> String {
        let tie = |(_, input, place): (usize, &CustomOperand, Place)| match place {
            Place::Tied(output) if test(output) => {
                Some(format!("${} = ${}", input.name, self.extension.custom.operands[output].name))
            }
            _ => None,
        };
        self.operands().filter_map(tie).collect::<Vec<_>>().join(", ")
    }

    /// The line that gives the record this encoding in tdcc.
    pub fn pin(&self) -> Option<String> {
        let map: Vec<String> = self.map.iter().map(|byte| format!("{byte:#04X}")).collect();
        let mut fields = format!(
            "OpMap = [{}], Opcode = {:#04X}, Form = {}, hasGuard = 0",
            map.join(", "),
            self.opcode,
            self.form
        );
        let constraints = self.constraints(|_| true);
        if !constraints.is_empty() {
            fields += &format!(", Constraints = \"{constraints}\"");
        }
        let implicit = self.operands().filter_map(|(_, operand, place)| match place {
            Place::Implicit(register) => Some(format!("{}:${}", register.name, operand.name)),
            _ => None,
        });
        let implicit = implicit.collect::<Vec<_>>().join(", ");
        if !implicit.is_empty() {
            fields += &format!(", ImplicitOperands = (ops {implicit})");
        }
        self.needs_pin.then(|| format!("let {fields} in"))
    }
}

/// `room` registers fit in ModRM. Also tells whether an operand had to leave its field.
fn place_operands(
    machine: &Machine,
    extension: &Extension,
    room: usize,
) -> Result<(Vec<Place>, bool), String> {
    let (custom, registers) = (extension.custom, machine.target.registers.0);
    let (operands, outputs) = (custom.operands.0, custom.outputs().len());
    let place = |operand: &CustomOperand| match (operand.tied, operand.kind) {
        (Some(output), _) => Place::Tied(output.into()),
        (_, CustomKind::Register { fixed: Some(id), .. }) => {
            Place::Implicit(&registers[usize::from(id)])
        }
        _ => Place::Encoded,
    };
    let mut places: Vec<Place> = operands.iter().map(place).collect();
    let is_new = |(index, place): (usize, &Place)| {
        matches!(place, Place::Implicit(_)) && custom.implicit_register(index).is_none()
    };
    let mut has_moved = places.iter().enumerate().any(is_new);
    let is_open =
        |&index: &usize| operands[index].is_register() && matches!(places[index], Place::Encoded);
    // LLVM's encoder steps over only one output, so a second one is never in ModRM.
    let (mut open, mut left): (Vec<usize>, Vec<usize>) =
        (0..operands.len()).filter(is_open).partition(|&index| index == 0 || index >= outputs);

    let is_untied = !operands.iter().any(|it| it.tied == Some(0));
    if open.len() > room
        && outputs > 0
        && open[0] == 0
        && is_untied
        && machine.instruction(custom.instruction).asm.is_empty()
        && let Some(at) =
            open.iter().skip(1).position(|&index| operands[index].kind == operands[0].kind)
    {
        places[open.remove(at + 1)] = Place::Tied(0);
        has_moved = true;
    }
    left.extend(open.drain(room.min(open.len())..));
    for index in left {
        let CustomKind::Register { class, .. } = operands[index].kind else { continue };
        let is_free = |it: &&Register| {
            !places.iter().any(|place| matches!(place, Place::Implicit(used) if (used.bank, used.encoding) == (it.bank, it.encoding)))
        };
        let members = machine.target.classes[usize::from(class)].orders[0].registers.iter();
        let register = members
            .map(|&id| &registers[usize::from(id)])
            .find(is_free)
            .ok_or("no register is left")?;
        (places[index], has_moved) = (Place::Implicit(register), true);
    }
    let is_implicit = |index: &usize| matches!(places[*index], Place::Implicit(_));
    match (0..outputs).filter(is_implicit).collect::<Vec<_>>()[..] {
        [] => Ok((places, has_moved)),
        [last] if last + 1 == outputs && operands[last].ty.is_int() => Ok((places, has_moved)),
        _ => {
            Err("a pattern can give only its last result in a fixed register, and only an integer"
                .into())
        }
    }
}

//! Gives each custom instruction its bytes, and finds the clashes among them and with real ones.

use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use rustc_hash::FxHashMap;
use tdcc_runtime::{Address, Base, Encoding, Field, Operand};
use tdcc_tables::{Custom, CustomKind, Form, Instruction, Type};

/// `ud1`, which Intel and AMD promise will always trap.
const UD1: [u8; 2] = [0x0F, 0xB9];
/// A ModRM byte that a SIB byte and a 32-bit displacement follow.
const SIB_AND_NUMBER: u8 = 0x84;
/// A SIB byte that names no index.
const NO_INDEX: u8 = 0x20;
/// No-ops that two or four spare bytes follow, so that other disassemblers stay in step.
const SHORT_TAIL: [u8; 3] = [0x0F, 0x1F, 0x44];
const LONG_TAIL: [u8; 3] = [0x0F, 0x1F, 0x80];
/// A no-op after every given encoding. Without it, a prefix could join the next instruction.
pub const GUARD: [u8; 2] = [0x66, 0x90];

/// It keeps automatic encodings with an address apart from those without.
const OPERAND_SIZE: u8 = 0x66;
const LOCK: u8 = 0xF0;
const REGISTER_FORM: u8 = 0xC0;

/// The encoding of an instruction.
pub fn of(instruction: &Instruction, custom: &Custom) -> Encoding {
    let operands = &custom.operands;
    let registers = operands.iter().filter(|it| it.is_register() && it.tied.is_none());
    let register_count = registers.count() - custom.implicit.len();
    let sizes = operands.iter().filter(|it| it.is_immediate()).map(|it| it.ty.bytes() as u8);
    let has_address = operands.iter().any(|it| it.kind == CustomKind::Memory);
    let needs = Needs { register_count, immediate_sizes: sizes.collect(), has_address };
    let layout = match custom.automatic_encoding {
        true => automatic(instruction.name, custom, &needs),
        false => given(instruction, custom, &needs),
    };

    let mut encoding = Encoding::new(layout.prefix, layout.wide, &layout.body);
    encoding.outputs = custom.output_count;
    let (mut registers, mut immediates) = (layout.registers.iter(), layout.immediates.iter());
    for (index, operand) in operands.iter().enumerate() {
        let mut field = match (operand.tied, operand.kind) {
            (Some(output), _) => encoding.fields[usize::from(output)],
            _ if let Some(number) = custom.implicit_register(index) => Field::implicit(number),
            (_, CustomKind::Memory) => layout.address,
            (_, CustomKind::Immediate { .. }) => *immediates.next().expect("each has a place"),
            (_, CustomKind::Register { .. }) => *registers.next().expect("each has a place"),
        };
        if let Field::Register { vector, .. } = &mut field {
            *vector = !operand.ty.is_int();
        }
        encoding.fields[index] = field;
    }
    encoding
}

/// What an encoding must have room for.
struct Needs {
    register_count: usize,
    immediate_sizes: Vec<u8>,
    has_address: bool,
}

/// Bytes, and the places in them that operands take in their order.
#[derive(Default)]
struct Layout {
    prefix: u8,
    wide: bool,
    body: Vec<u8>,
    registers: Vec<Field>,
    immediates: Vec<Field>,
    address: Field,
}

impl Layout {
    fn end(&self) -> u8 {
        self.body.len() as u8
    }

    fn add_register_pair(&mut self) {
        self.registers.extend([0, 4].map(|shift| Field::nibble(self.end(), shift)));
        self.body.push(0);
    }

    /// Adds `room` bytes, of which the immediate takes the first `size`.
    fn add_immediate(&mut self, size: u8, room: u8) {
        self.immediates.push(Field::Immediate { byte: self.end(), size });
        self.body.extend((0..room).map(|_| 0));
    }
}

/// `ud1 NUMBER(second, third), first`, where the number is the name's 32-bit FNV-1a hash. An
/// address takes the place of that one, and the number then follows. No-ops hold the rest.
fn automatic(name: &str, custom: &Custom, needs: &Needs) -> Layout {
    let hash = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let number = name.bytes().fold(0x811C_9DC5, hash).to_le_bytes();
    let mut layout = Layout { registers: vec![Field::modrm_reg(2)], ..Layout::default() };
    if needs.has_address {
        layout.prefix = OPERAND_SIZE;
        layout.body = [&UD1[..], &[0], &LONG_TAIL, &number].concat();
        layout.address = Field::Address { byte: 2, trailing: 0 };
    } else {
        let sib = if needs.register_count < 3 { NO_INDEX } else { 0 };
        layout.wide = custom.outputs().first().is_some_and(|it| it.ty == Type::I64);
        layout.body = [&UD1[..], &[SIB_AND_NUMBER, sib], &number].concat();
        layout.registers.extend([Field::modrm_rm(3), Field::sib_index(3)]);
    }
    let starts_with_byte = needs.immediate_sizes.first() == Some(&1);
    if starts_with_byte || layout.registers.len() < needs.register_count {
        layout.body.extend(SHORT_TAIL);
        layout.add_register_pair();
        if starts_with_byte { layout.add_immediate(1, 1) } else { layout.body.push(0) }
    }
    if layout.registers.len() < needs.register_count {
        layout.body.extend(SHORT_TAIL);
        (0..2).for_each(|_| layout.add_register_pair());
    }
    for &size in &needs.immediate_sizes[usize::from(starts_with_byte)..] {
        layout.body.extend(LONG_TAIL);
        layout.add_immediate(size, 4);
    }
    layout
}

/// The opcode, ModRM, further registers two to a byte, the immediates, and the guard.
fn given(instruction: &Instruction, custom: &Custom, needs: &Needs) -> Layout {
    let stated = &instruction.encoding;
    let mut layout = Layout {
        prefix: stated.prefixes.first().copied().unwrap_or(0),
        wide: stated.rex_w,
        body: [&stated.map[..], &[stated.opcode]].concat(),
        ..Layout::default()
    };
    let modrm = layout.end();
    let (reg, rm) = (Field::modrm_reg(modrm), Field::modrm_rm(modrm));
    let digit;
    (digit, layout.registers) = match stated.form {
        Form::ExtReg(digit) | Form::ExtMem(digit) => (digit, vec![rm]),
        Form::DestReg | Form::DestMem => (0, vec![rm, reg]),
        _ => (0, vec![reg, rm]),
    };
    layout.registers.retain(|&field| field != rm || !needs.has_address);
    layout.body.push(digit << 3 | if needs.has_address { 0 } else { REGISTER_FORM });
    while layout.registers.len() < needs.register_count {
        layout.add_register_pair();
    }
    needs.immediate_sizes.iter().for_each(|&size| layout.add_immediate(size, size));
    layout.address = Field::Address { byte: modrm, trailing: layout.end() - modrm - 1 };
    layout.body.extend(custom.has_guard.then_some(GUARD).into_iter().flatten());
    layout
}

/// The number in an automatic encoding.
fn automatic_number(encoding: &Encoding) -> Option<&[u8]> {
    let number = match encoding.body().strip_prefix(&UD1)? {
        [SIB_AND_NUMBER, _, rest @ ..] => rest,
        [0, rest @ ..] => rest.strip_prefix(&LONG_TAIL)?,
        _ => return None,
    };
    number.get(..4)
}

/// Whether processors trap on an instruction, so that its bytes may start a custom one.
pub fn traps(instruction: &iced_x86::Instruction) -> bool {
    matches!(instruction.mnemonic(), Mnemonic::INVALID | Mnemonic::Ud0 | Mnemonic::Ud1)
}

/// Bytes as the manuals write them.
pub fn hex(bytes: impl IntoIterator<Item = u8>) -> String {
    bytes.into_iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

/// An encoding as the manuals write it: `F0 /r 66 90`.
pub fn notation(encoding: &Encoding) -> String {
    let mut words = Vec::from_iter((encoding.prefix != 0).then(|| hex([encoding.prefix])));
    words.extend(encoding.wide.then(|| "REX.W".to_owned()));
    let mut after_modrm = false;
    for (index, &byte) in encoding.body().iter().enumerate() {
        let bits = encoding.operand_bits(index);
        let immediate = encoding.fields.iter().find_map(|field| match *field {
            Field::Immediate { byte, size } => (usize::from(byte)
                ..usize::from(byte) + usize::from(size))
                .contains(&index)
                .then_some((usize::from(byte), size)),
            _ => None,
        });
        if let Some((start, size)) = immediate {
            let word = ["ib", "iw", "id"][usize::from(size.min(4) / 2)];
            words.extend((start == index).then(|| word.to_owned()));
            continue;
        }
        words.push(match bits {
            0 => hex([byte]),
            _ if encoding.address_byte() == Some(index) => match bits {
                0xFF => "/r mem".into(),
                _ => format!("/{} mem", byte >> 3 & 7),
            },
            0x0F | 0xFF => "regs".into(),
            _ if std::mem::replace(&mut after_modrm, true) => "sib".into(),
            7 => format!("/{}", byte >> 3 & 7),
            _ => "/r".into(),
        });
    }
    words.join(" ")
}

/// Why an encoding traps on processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// It is one of the instructions that exist in order to trap.
    Promised,
    /// It starts with the LOCK prefix, and traps because of the guard.
    Guarded,
    /// No instruction has it today.
    Unassigned,
}

/// What a byte in an opcode's place starts, if it is not an opcode in 64-bit code.
fn escape(map: &[u8], opcode: u8) -> Option<&'static str> {
    Some(match (map, opcode) {
        ([], 0x40..=0x4F) => "a REX prefix",
        ([], 0x26 | 0x2E | 0x36 | 0x3E | 0x64 | 0x65) => "a segment prefix",
        ([], 0x66) => "the operand-size prefix",
        ([], 0x67) => "the address-size prefix",
        ([], 0xF2) => "the REPNE prefix",
        ([], 0xF3) => "the REP prefix",
        ([], 0xC4 | 0xC5) => "a VEX prefix",
        ([], 0x62) => "the EVEX prefix",
        ([], 0xD5) => "the REX2 prefix",
        ([], 0x8F) => "the real instruction `pop`, and the XOP prefix",
        ([], 0x0F) | ([0x0F], 0x0F | 0x38 | 0x3A) => "the escape to another opcode map",
        _ => return None,
    })
}

/// Checks that a processor traps on every use of a given encoding, or says what it would run.
pub fn safety(instruction: &Instruction, encoding: &Encoding) -> Result<Safety, String> {
    let body = encoding.body();
    let modrm = instruction.encoding.map.len() + 1;
    let (map, opcode) = (&body[..modrm - 1], body[modrm - 1]);
    if let Some(what) = escape(map, opcode) {
        return Err(format!("{} is {what}", hex(body[..modrm].iter().copied())));
    }
    let is_lock = map.is_empty() && opcode == LOCK;
    let has_address = encoding.address_byte().is_some();
    if has_address && body.starts_with(&UD1) && matches!(encoding.prefix, 0 | OPERAND_SIZE) {
        return Err(
            "with an address, 0F B9 is `ud1` in the forms that automatic encodings have".into()
        );
    }
    if is_lock && (has_address || body[modrm + 1..] != GUARD) {
        return Err("F0 is the LOCK prefix, and with operands after ModRM some uses would be \
                    real locked instructions"
            .into());
    }
    let mut verdict = if is_lock { Safety::Guarded } else { Safety::Unassigned };
    for (reg, rm) in (0..16).flat_map(|reg| (0..16).map(move |rm| (reg, rm))) {
        let operands = encoding.fields.map(|field| match field {
            Field::Register { byte, shift, .. } if usize::from(byte) == modrm => {
                Operand::Register(if shift == 0 { rm } else { reg })
            }
            Field::Address { .. } => {
                Operand::Address(Address { base: Base::Register(rm), ..Address::default() })
            }
            _ => Operand::None,
        });
        let bytes: Vec<u8> = encoding.encode(&operands).chain([0; 15]).collect();
        for vendor in [DecoderOptions::NONE, DecoderOptions::AMD] {
            let real = Decoder::new(64, &bytes, vendor).decode();
            match real.mnemonic() {
                Mnemonic::INVALID => {}
                Mnemonic::Ud0 | Mnemonic::Ud1 => verdict = Safety::Promised,
                other => {
                    let (bytes, name) = (hex(bytes[..real.len()].to_vec()), format!("{other:?}"));
                    return Err(format!(
                        "{bytes} is the real instruction `{}`",
                        name.to_lowercase()
                    ));
                }
            }
        }
    }
    Ok(verdict)
}

/// Each byte's fixed bits and their values, without and with a REX prefix. Past the start of an
/// address, no byte has a fixed place.
fn templates(encoding: &Encoding) -> [Vec<(u8, u8)>; 2] {
    let prefix = (encoding.prefix != 0).then_some((0xFF, encoding.prefix));
    let rex = (0xF8, 0x40 | u8::from(encoding.wide) << 3);
    [encoding.wide, true].map(|has_rex| {
        let fixed = encoding.address_byte().map_or(usize::MAX, |modrm| modrm + 1);
        let body = encoding.body().iter().enumerate().take(fixed);
        let body = body.map(|(index, &byte)| (!encoding.operand_bits(index), byte));
        prefix.into_iter().chain(has_rex.then_some(rex)).chain(body).collect()
    })
}

/// Whether `ours` has a register where `theirs` has an address, after the same opcode.
fn is_register_form(ours: &Encoding, theirs: &Encoding) -> bool {
    theirs.address_byte().is_some_and(|modrm| {
        ours.prefix == theirs.prefix
            && ours.body().get(..modrm) == theirs.body().get(..modrm)
            && ours.body().get(modrm).is_some_and(|byte| byte & REGISTER_FORM == REGISTER_FORM)
    })
}

/// Each encoding of which some bytes could be read as an earlier one, after that earlier one.
pub fn overlaps(encodings: &[Encoding]) -> Vec<(usize, usize)> {
    let templates: Vec<_> = encodings.iter().map(templates).collect();
    let alike =
        |a: &[(u8, u8)], b: &[(u8, u8)]| a.iter().zip(b).all(|(a, b)| (a.1 ^ b.1) & a.0 & b.0 == 0);
    // Automatic encodings meet only by their numbers, which keeps thousands of them quick.
    let (mut automatic, mut given) = (FxHashMap::default(), Vec::<usize>::new());
    let mut pairs = Vec::new();
    for (later, encoding) in encodings.iter().enumerate() {
        let overlaps = |earlier: &&usize| {
            let mut ours = templates[later].iter();
            let other = &encodings[**earlier];
            !(is_register_form(encoding, other) || is_register_form(other, encoding))
                && ours.any(|ours| templates[**earlier].iter().any(|theirs| alike(ours, theirs)))
        };
        let earlier = match automatic_number(encoding) {
            Some(number) => automatic.insert(number, later),
            None => {
                let earlier = given.iter().find(overlaps).copied();
                given.push(later);
                earlier
            }
        };
        pairs.extend(earlier.map(|earlier| (earlier, later)));
    }
    pairs
}

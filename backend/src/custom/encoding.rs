//! Gives each custom instruction its bytes, and finds the clashes among them and with real ones.

use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use rustc_hash::FxHashMap;
use tdcc_runtime::{Encoding, Field};
use tdcc_tables::{Custom, Form, Instruction, Type};

/// `ud1`, which Intel and AMD promise will always trap, with a SIB byte and a 32-bit displacement.
const UD1: [u8; 3] = [0x0F, 0xB9, 0x84];
/// A SIB byte that names no index.
const NO_INDEX: u8 = 0x20;
/// A no-op with two spare bytes, so that other disassemblers stay in step.
const TAIL: [u8; 5] = [0x0F, 0x1F, 0x44, 0, 0];
/// A no-op after every given encoding. Without it, a prefix could join the next instruction.
pub const GUARD: [u8; 2] = [0x66, 0x90];

const LOCK: u8 = 0xF0;
const REGISTER_FORM: u8 = 0xC0;

/// The encoding of an instruction.
pub fn of(instruction: &Instruction, custom: &Custom) -> Encoding {
    let operands =
        || (0..custom.types.len()).filter(|&index| instruction.tied() != Some(index as u8));
    let (immediate, registers): (Vec<_>, Vec<_>) =
        operands().partition(|&index| custom.types[index] == Type::I8);
    let (mut encoding, places, immediate_at) = if custom.automatic_encoding {
        automatic(instruction.name, custom.types[0], registers.len(), !immediate.is_empty())
    } else {
        given(instruction, registers.len(), !immediate.is_empty())
    };
    let immediate = immediate.into_iter().zip([Field::immediate(immediate_at)]);
    for (index, field) in registers.into_iter().zip(places).chain(immediate) {
        encoding.fields[index] = field;
    }
    if let Some(tied) = instruction.tied() {
        encoding.fields[usize::from(tied)] = encoding.fields[0];
    }
    encoding
}

/// The bytes, the fields for registers, and the index of the immediate's byte.
type Layout = (Encoding, Vec<Field>, u8);

/// `ud1 NUMBER(first, second), result`, where the number is the name's 32-bit FNV-1a hash.
fn automatic(name: &str, result: Type, registers: usize, immediate: bool) -> Layout {
    let hash = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let number = name.bytes().fold(0x811C_9DC5, hash).to_le_bytes();
    let sib = if registers < 3 { NO_INDEX } else { 0 };
    let tail = if registers > 3 || immediate { &TAIL[..] } else { &[] };
    let body = [&UD1[..], &[sib], &number, tail].concat();
    let places =
        [Field::modrm_reg(2), Field::modrm_rm(3), Field::sib_index(3), Field::nibble(11, 0)];
    (Encoding::new(0, result == Type::I64, &body), places.into(), 12)
}

/// The opcode, ModRM, further registers two to a byte, the immediate, and the guard.
fn given(instruction: &Instruction, registers: usize, immediate: bool) -> Layout {
    let stated = &instruction.encoding;
    let mut body = [&stated.map[..], &[stated.opcode]].concat();
    let (reg, rm) = (Field::modrm_reg(body.len() as u8), Field::modrm_rm(body.len() as u8));
    let (digit, mut places) = match stated.form {
        Form::ExtReg(digit) => (digit, vec![rm]),
        Form::DestReg => (0, vec![rm, reg]),
        _ => (0, vec![reg, rm]),
    };
    body.push(REGISTER_FORM | digit << 3);
    while places.len() < registers {
        places.extend([0, 4].map(|shift| Field::nibble(body.len() as u8, shift)));
        body.push(0);
    }
    let immediate_at = body.len() as u8;
    body.extend(immediate.then_some(0).into_iter().chain(GUARD));
    let prefix = stated.prefixes.first().copied().unwrap_or(0);
    (Encoding::new(prefix, stated.rex_w, &body), places, immediate_at)
}

/// The number in an automatic encoding.
fn automatic_number(encoding: &Encoding) -> Option<&[u8]> {
    encoding.body().strip_prefix(&UD1)?.get(1..5)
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
        let is_immediate = encoding.fields.contains(&Field::immediate(index as u8));
        words.push(match bits {
            0 => hex([byte]),
            _ if is_immediate => "ib".into(),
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
pub fn safety(encoding: &Encoding) -> Result<Safety, String> {
    let body = encoding.body();
    let modrm = (0..body.len()).find(|&index| encoding.operand_bits(index) != 0).unwrap_or(1);
    let (map, opcode) = (&body[..modrm - 1], body[modrm - 1]);
    if let Some(what) = escape(map, opcode) {
        return Err(format!("{} is {what}", hex(body[..modrm].iter().copied())));
    }
    let is_lock = map.is_empty() && opcode == LOCK;
    if is_lock && body[modrm + 1..] != GUARD {
        return Err("F0 is the LOCK prefix, and with operands after ModRM some uses would be \
                    real locked instructions"
            .into());
    }
    let mut verdict = if is_lock { Safety::Guarded } else { Safety::Unassigned };
    let in_modrm = |field: &Field| usize::from(field.byte) == modrm;
    for (reg, rm) in (0..16).flat_map(|reg| (0..16).map(move |rm| (reg, rm))) {
        let operands = encoding.fields.map(|field| match field.shift {
            _ if !in_modrm(&field) => 0,
            0 => rm,
            _ => reg,
        });
        let bytes: Vec<u8> = encoding.encode(operands).chain([0; 15]).collect();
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

/// Each byte's fixed bits and their values, without and with a REX prefix.
fn templates(encoding: &Encoding) -> [Vec<(u8, u8)>; 2] {
    let prefix = (encoding.prefix != 0).then_some((0xFF, encoding.prefix));
    let rex = (0xF8, 0x40 | u8::from(encoding.wide) << 3);
    [encoding.wide, true].map(|has_rex| {
        let body = encoding.body().iter().enumerate();
        let body = body.map(|(index, &byte)| (!encoding.operand_bits(index), byte));
        prefix.into_iter().chain(has_rex.then_some(rex)).chain(body).collect()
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
            ours.any(|ours| templates[**earlier].iter().any(|theirs| alike(ours, theirs)))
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

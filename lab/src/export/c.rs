//! One C file that decodes the instructions and executes them on a register file.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use tdcc_backend::Machine;
use tdcc_backend::custom::{CPrinter, Extension};
use tdcc_runtime::{Field, MAX_LENGTH, MAX_OPERANDS};
use tdcc_tables::{CustomKind, State};

use super::{Names, meaning, states, word};

const TEMPLATE: &str = include_str!("simulator.c");
const REX_W: u8 = 8;
const REX_X_AND_B: u8 = 3;

/// A program may use the built-in instructions too, so it has all.
pub fn export(machine: &Machine) -> String {
    let extensions: Vec<&Extension> = machine.isa().extensions().iter().collect();
    let (mut names, mut members, mut declarations) =
        (Names::default(), FxHashMap::default(), String::new());
    for state in states(&extensions) {
        let member = names.claim(format!("state_{}", word(state.name)));
        _ = writeln!(
            declarations,
            "    tdcc_u{} {member}[{}];",
            state.ty.lane().bits(),
            state.ty.lanes()
        );
        members.insert(state, member);
    }
    let mut printer = CPrinter::new("tdcc_read(cpu, ", "tdcc_write(cpu, ");
    let (mut functions, mut encodings) = (String::new(), String::new());
    for extension in extensions {
        let name = names.claim(format!("tdcc_execute_{}", word(extension.record_name())));
        _ = write!(
            functions,
            "\n/* {} */\nstatic void {name}(struct tdcc_cpu *cpu, const struct tdcc_instruction *it) {{\n{}}}\n",
            meaning(extension).replace("*/", "* /"),
            body(extension, &mut printer, &members),
        );
        encodings += &encoding(extension, &name);
    }

    // In one pass, since users' text may look like a placeholder.
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece) {
        (0, _) => piece.to_owned(),
        (_, "PRELUDE") => printer.prelude(),
        (_, "STATES") => declarations.clone(),
        (_, "FUNCTIONS") => functions.clone(),
        (_, "ENCODINGS") => encodings.clone(),
        (_, "OPERANDS") => MAX_OPERANDS.to_string(),
        _ => MAX_LENGTH.to_string(),
    };
    TEMPLATE.split('@').enumerate().map(piece).collect()
}

fn body(
    extension: &Extension,
    printer: &mut CPrinter,
    members: &FxHashMap<State, String>,
) -> String {
    let custom = extension.custom;
    let places = |index: usize| -> Vec<String> {
        let (operand, field) = (custom.operands[index], format!("it->operands[{index}]"));
        match operand.kind {
            CustomKind::Memory => vec!["tdcc_address(cpu, it)".into()],
            CustomKind::Immediate { .. } => vec![field],
            _ if operand.ty.is_int() => vec![format!("cpu->gpr[{field}]")],
            _ => (0..operand.ty.lanes()).map(|half| format!("cpu->xmm[{field}][{half}]")).collect(),
        }
    };
    let lanes = |state: &State| {
        let member = &members[state];
        (0..state.ty.lanes()).map(move |lane| format!("cpu->{member}[{lane}]"))
    };
    let (outputs, all) = (custom.outputs().len(), custom.operands.len());
    let params: Vec<String> =
        (outputs..all).flat_map(places).chain(custom.reads.iter().flat_map(lanes)).collect();
    let (mut text, results) = printer.statements(extension.scalar_function(), &params);

    // A result may be an input's register, which another output is about to change.
    for (index, result) in results.iter().enumerate() {
        _ = writeln!(text, "    tdcc_u64 result{index} = {result};");
    }
    text += "    (void)it;\n    if (cpu->fault) return;\n";
    let targets = (0..outputs).flat_map(places).chain(custom.writes.iter().flat_map(lanes));
    targets
        .enumerate()
        .for_each(|(index, target)| _ = writeln!(text, "    {target} = result{index};"));
    text
}

fn string(bytes: impl Iterator<Item = u8>) -> String {
    format!("\"{}\"", bytes.map(|byte| format!("\\x{byte:02x}")).collect::<String>())
}

fn encoding(extension: &Extension, function: &str) -> String {
    let encoding = &extension.encoding;
    let (mut free_rex, mut address, mut fields) = (0, (-1, 0), Vec::new());
    for &field in encoding.fields.iter().take(extension.custom.operands.len().max(1)) {
        let (byte, size, shift, rex, implied, mask) = match field {
            _ if let Some(number) = field.implicit_register() => (0, 0, 0, 0, number, 0),
            Field::Register { byte, shift, mask, rex, .. } => (byte, 1, shift, rex, 0, mask.into()),
            Field::Immediate { byte, size } => (byte, size, 0, 0, 0, u32::MAX),
            Field::Address { byte, trailing } => {
                (free_rex, address) = (free_rex | REX_X_AND_B, (byte.into(), trailing));
                Default::default()
            }
            Field::None => Default::default(),
        };
        free_rex |= rex;
        fields.push(format!("{{{byte}, {size}, {shift}, {rex}, {implied}, {mask:#x}}}"));
    }
    let body = encoding.body();
    format!(
        "    /* {} */\n    {{\"{}\", {function}, {:#x}, {}, {free_rex}, {}, {}, {},\n     {}, {},\n     {{{}}}}},\n",
        extension.encoding_text(),
        word(extension.name()),
        encoding.prefix,
        u8::from(encoding.wide) * REX_W,
        body.len(),
        address.0,
        address.1,
        string(body.iter().copied()),
        string((0..body.len()).map(|at| !encoding.operand_bits(at))),
        fields.join(", "),
    )
}

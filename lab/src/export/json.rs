//! The records as JSON: operands, encodings, meanings and test vectors.
//!
//! Bits are hexadecimal strings, since many readers round numbers past 53 bits.

use serde_json::{Map, Value as Json, json};
use tdcc_backend::Machine;
use tdcc_backend::custom::{Extension, Memory, PatternedMemory, Samples};
use tdcc_ir::{Block, Op, Value};
use tdcc_runtime::Field;
use tdcc_tables::{CustomKind, CustomOperand, State};

use super::{extensions, meaning, sample_parameters, states};

const VECTORS: usize = 16;

pub fn export(machine: &Machine) -> String {
    let extensions = extensions(machine);
    let state = |state: &State| json!({ "name": state.name, "type": state.ty.to_string() });
    let all = json!({
        "states": states(&extensions).iter().map(state).collect::<Vec<_>>(),
        "instructions": extensions.iter().map(|it| instruction(machine, it)).collect::<Vec<_>>(),
    });
    format!("{all:#}\n")
}

fn hex(bits: impl Into<u128>) -> Json {
    format!("{:#x}", bits.into()).into()
}

fn instruction(machine: &Machine, extension: &Extension) -> Json {
    let (custom, encoding) = (extension.custom, &extension.encoding);
    let names = |states: &[State]| states.iter().map(|it| it.name).collect::<Vec<_>>();
    let operands = custom
        .operands
        .iter()
        .zip(encoding.fields)
        .map(|(it, field)| operand(machine, extension, it, field));
    let mut outputs: Vec<Json> = operands.collect();
    let inputs = outputs.split_off(custom.outputs().len());
    let mut samples = Samples::new(1);
    json!({
        "name": extension.record_name(),
        "mnemonic": extension.name(),
        "builtin": extension.prototype(),
        "outputs": outputs,
        "inputs": inputs,
        "reads": names(&custom.reads),
        "writes": names(&custom.writes),
        "loads": custom.loads,
        "stores": custom.stores,
        "latency": machine.latency(custom.instruction),
        "auto_select": custom.auto_select,
        "encoding": {
            "text": extension.encoding_text(),
            "prefix": (encoding.prefix != 0).then_some(encoding.prefix),
            "rex_w": encoding.wide,
            "body": encoding.body(),
            "mask": (0..encoding.body().len()).map(|at| !encoding.operand_bits(at)).collect::<Vec<_>>(),
        },
        "meaning": meaning(extension),
        "graph": graph(extension),
        "test_vectors": (0..VECTORS).map(|_| test_vector(extension, &mut samples)).collect::<Vec<_>>(),
    })
}

fn operand(
    machine: &Machine,
    extension: &Extension,
    operand: &CustomOperand,
    field: Field,
) -> Json {
    let mut about = match operand.kind {
        CustomKind::Register { class, .. } => json!({
            "kind": "register",
            "class": machine.target.classes[usize::from(class)].name,
            "tied_to": operand.tied.map(|output| extension.custom.operands[usize::from(output)].name),
        }),
        CustomKind::Immediate { min, max } => {
            json!({ "kind": "immediate", "min": min, "max": max })
        }
        CustomKind::Memory => json!({ "kind": "address" }),
    };
    about["name"] = operand.name.into();
    about["type"] = operand.seen.to_string().into();
    about["field"] = match field {
        _ if let Some(number) = field.implicit_register() => json!({ "register": number }),
        Field::Register { byte, shift, mask, rex, .. } => {
            json!({ "byte": byte, "shift": shift, "mask": mask, "rex": rex })
        }
        Field::Immediate { byte, size } => json!({ "byte": byte, "size": size }),
        Field::Address { byte, trailing } => json!({ "byte": byte, "trailing": trailing }),
        Field::None => Json::Null,
    };
    about
}

/// The meaning's IR: nodes that name earlier ones by their index.
fn graph(extension: &Extension) -> Json {
    let function = extension.function();
    let block = &function.blocks[Block::ENTRY];
    let used = block.body.iter().flat_map(|&value| function.args(value)).chain(&block.end.args);
    let mut values = block.params.clone();
    for &constant in used.filter(|&&value| function.as_bits(value).is_some()) {
        values.extend((!values.contains(&constant)).then_some(constant));
    }
    values.extend(&block.body);
    let indexes: rustc_hash::FxHashMap<Value, usize> = values.iter().copied().zip(0..).collect();
    let indexes = |args: &[Value]| args.iter().map(|arg| indexes[arg]).collect::<Vec<_>>();
    let node = |&value: &Value| {
        let (op, ty) = (function.op(value), function.ty(value));
        let mut node = json!({ "op": op.name(), "type": ty.to_string(), "args": indexes(function.args(value)) });
        if let Some(bits) = function.as_bits(value) {
            node["bits"] = hex(bits);
        } else if let Op::Lookup(table) = op {
            node["table"] = table.entries().iter().map(|&entry| hex(ty.unsigned(entry))).collect();
        }
        node
    };
    json!({ "nodes": values.iter().map(node).collect::<Vec<_>>(), "results": indexes(&block.end.args) })
}

/// Lists the accesses.
#[derive(Default)]
struct Accesses {
    loads: Vec<Json>,
    stores: Vec<Json>,
}

fn access(address: u64, bytes: u32, bits: u128) -> Json {
    json!({ "address": hex(address), "bytes": bytes, "value": hex(bits) })
}

impl Memory for Accesses {
    fn load(&mut self, address: u64, bytes: u32) -> u128 {
        let bits = PatternedMemory::default().load(address, bytes);
        self.loads.push(access(address, bytes, bits));
        bits
    }

    fn store(&mut self, address: u64, bytes: u32, bits: u128) {
        self.stores.push(access(address, bytes, bits));
    }
}

fn test_vector(extension: &Extension, samples: &mut Samples) -> Json {
    let (custom, mut accesses) = (extension.custom, Accesses::default());
    let params = sample_parameters(extension, samples);
    let results = extension.evaluate(&params, &mut accesses);
    let named = |names: Vec<&str>, values: &[u128]| -> Map<String, Json> {
        names.into_iter().map(String::from).zip(values.iter().map(|&bits| hex(bits))).collect()
    };
    let operands = |operands: &[CustomOperand]| operands.iter().map(|it| it.name).collect();
    let states = |states: &[State]| states.iter().map(|it| it.name).collect();
    json!({
        "inputs": named(operands(custom.inputs()), &params),
        "old_state": named(states(&custom.reads), &params[custom.inputs().len()..]),
        "outputs": named(operands(custom.outputs()), &results),
        "new_state": named(states(&custom.writes), &results[custom.outputs().len()..]),
        "loads": accesses.loads,
        "stores": accesses.stores,
    })
}

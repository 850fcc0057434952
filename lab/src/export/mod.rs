//! `tdcc isa export`: the records, written out for other tools from their meanings.

pub mod c;
pub mod json;
pub mod llvm;
pub mod verilog;

use tdcc_backend::Machine;
use tdcc_backend::custom::{Extension, Samples};
use tdcc_tables::{CustomOperand, State};

use crate::measure::added_instructions;

/// The custom instructions of the `--isa` files.
pub fn added_extensions(machine: &Machine) -> Vec<&Extension> {
    let added = added_instructions(machine);
    machine.isa().extensions().iter().filter(|it| added.contains(&it.custom.instruction)).collect()
}

/// Those, or the built-in ones if there are none.
pub fn extensions(machine: &Machine) -> Vec<&Extension> {
    let added = added_extensions(machine);
    if added.is_empty() { machine.isa().extensions().iter().collect() } else { added }
}

/// The states that any of them uses, in the order of their first use.
fn states(extensions: &[&Extension]) -> Vec<State> {
    let mut states = Vec::new();
    for &state in extensions.iter().flat_map(|it| it.custom.reads.iter().chain(it.custom.writes.0))
    {
        if !states.contains(&state) {
            states.push(state);
        }
    }
    states
}

/// Its dag on one line, with the record's own names for the operands.
fn meaning(extension: &Extension) -> String {
    let custom = extension.custom;
    let names = |operands: &[CustomOperand], states: &[State]| -> Vec<String> {
        let operands = operands.iter().map(|it| format!("${}", it.name));
        operands.chain(states.iter().map(|it| it.name.into())).collect()
    };
    let (params, results) =
        (names(custom.inputs(), &custom.reads), names(custom.outputs(), &custom.writes));
    let is_one_value = custom.output_count == 1 && custom.writes.is_empty() && !custom.stores;
    custom.meaning.print(&params, &results, is_one_value).replace(char::is_control, " ")
}

/// Values for the parameters of a meaning: its inputs, and then the states that it reads.
fn sample_parameters(extension: &Extension, samples: &mut Samples) -> Vec<u128> {
    let mut values: Vec<u128> =
        extension.custom.inputs().iter().map(|it| samples.input(it)).collect();
    values.extend(extension.custom.reads.iter().map(|state| samples.value(state.ty)));
    values
}

/// Hands out names that differ from each other.
#[derive(Default)]
struct Names(rustc_hash::FxHashSet<String>);

impl Names {
    /// The wanted name, with underscores added if it is taken.
    fn claim(&mut self, wanted: impl Into<String>) -> String {
        let mut name = wanted.into();
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// A name with only letters, digits and underscores.
fn word(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

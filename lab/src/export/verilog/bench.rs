//! A test bench that checks each module against its meaning.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use tdcc_backend::custom::{PatternedMemory, Samples};

use super::logic::literal;
use super::{CLOCKED_MODULE, Clocked, Module, Port, Signal, identifier, range};
use crate::export::sample_parameters;

const VECTORS: usize = 64;

/// Drives one instance. Each row gives its ports' values.
struct Trial<'a> {
    module: &'a str,
    /// Each port's name and width, and whether it is an input.
    ports: Vec<(&'a str, u32, bool)>,
    rows: Vec<Vec<u128>>,
    is_clocked: bool,
}

/// The value of each port of a module, for these parameters of its meaning.
fn port_values(module: &Module, params: &[u128]) -> Vec<u128> {
    let values = module.extension.scalar_values(params, &mut PatternedMemory::default());
    let value = |port: &Port| match port.signal {
        Signal::Input(value) | Signal::Output(value) => values[value],
        Signal::Enable(condition) => condition.is_none_or(|it| values[it] != 0).into(),
    };
    module.ports.iter().map(value).collect()
}

fn alone<'a>(module: &'a Module, samples: &mut Samples) -> Trial<'a> {
    Trial {
        module: module.name(),
        ports: module.ports.iter().map(|it| (&*it.name, it.bits, it.is_input())).collect(),
        rows: (0..VECTORS)
            .map(|_| port_values(module, &sample_parameters(module.extension, samples)))
            .collect(),
        is_clocked: false,
    }
}

/// Enables one instruction in each cycle, from the reset on.
fn in_sequence<'a>(clocked: &'a Clocked, samples: &mut Samples) -> Trial<'a> {
    let mut ports = Vec::new();
    for member in &clocked.members {
        ports.push((&*member.enable, 1, true));
        let outer = member.module.ports.iter().zip(&member.ports).filter(|it| it.0.state.is_none());
        ports.extend(outer.map(|(port, name)| (&**name, port.bits, port.is_input())));
    }
    let mut states: FxHashMap<_, u128> = clocked.states.iter().map(|&state| (state, 0)).collect();
    let row = |_| {
        let (chosen, old, mut row) =
            (samples.0.usize(..clocked.members.len()), states.clone(), Vec::new());
        for (index, member) in clocked.members.iter().enumerate() {
            let (custom, is_enabled) = (member.module.extension.custom, index == chosen);
            let mut params: Vec<u128> =
                custom.inputs().iter().map(|it| samples.input(it)).collect();
            params.extend(custom.reads.iter().map(|state| old[state]));
            row.push(is_enabled.into());
            for (port, value) in member.module.ports.iter().zip(port_values(member.module, &params))
            {
                match (port.state, port.signal) {
                    (Some(state), Signal::Output(_)) if is_enabled => {
                        _ = states.insert(state, value)
                    }
                    (Some(_), _) => {}
                    (None, Signal::Enable(_)) => row.push(value & u128::from(is_enabled)),
                    (None, _) => row.push(value),
                }
            }
        }
        row
    };
    Trial { module: CLOCKED_MODULE, ports, rows: (0..VECTORS).map(row).collect(), is_clocked: true }
}

impl Trial<'_> {
    /// Its declarations, and the statements that run it.
    fn text(&self, number: usize) -> [String; 2] {
        let (mut text, mut drives, mut checks) = (String::from("\n"), String::new(), String::new());
        let (mut connections, mut arguments) = (Vec::new(), Vec::new());
        let quoted = |name: &str| {
            name.replace(|it: char| !it.is_ascii_graphic() || "\"\\%".contains(it), "?")
        };
        for (index, &(name, bits, is_input)) in self.ports.iter().enumerate() {
            let (signal, given) = (format!("unit{number}_{index}"), format!("value{index}"));
            _ = writeln!(
                text,
                "  {} {}{signal};",
                if is_input { "reg" } else { "wire" },
                range(bits)
            );
            connections.push(format!(".{}({signal})", identifier(name)));
            arguments.push(format!("input {}{given}", range(bits)));
            _ = match is_input {
                true => writeln!(drives, "      {signal} = {given};"),
                false => writeln!(
                    checks,
                    "      if ({signal} !== {given}) begin\n        failures = failures + 1;\n        \
                     $display(\"FAIL {}, vector %0d: {} is %h instead of %h\", vectors, {signal}, {given});\n      end",
                    quoted(self.module),
                    quoted(name),
                ),
            };
        }
        let tick = "clock = 1; #1 clock = 0;";
        let mut run = String::new();
        if self.is_clocked {
            connections.extend([".clock(clock)".into(), ".reset(reset)".into()]);
            _ = writeln!(checks, "      {tick}");
            _ = writeln!(run, "    #1 {tick} reset = 0;");
        }
        _ = writeln!(
            text,
            "  {} unit{number} ({});\n  task check{number}({});\n    begin\n{drives}      #1 vectors = vectors + 1;\n{checks}    end\n  endtask",
            identifier(self.module),
            connections.join(", "),
            arguments.join(", "),
        );
        for row in &self.rows {
            let values: Vec<String> =
                row.iter().zip(&self.ports).map(|(&value, port)| literal(port.1, value)).collect();
            _ = writeln!(run, "    check{number}({});", values.join(", "));
        }
        [text, run]
    }
}

pub fn test_bench(modules: &[Module], clocked: Option<&Clocked>) -> String {
    let mut samples = Samples::new(1);
    let mut trials: Vec<Trial> = modules.iter().map(|module| alone(module, &mut samples)).collect();
    trials.extend(clocked.map(|clocked| in_sequence(clocked, &mut samples)));
    let texts = trials.iter().enumerate().map(|(number, trial)| trial.text(number).into());
    let (declarations, runs): (String, String) =
        texts.collect::<Vec<(String, String)>>().into_iter().unzip();
    format!(
        "\n`ifndef SYNTHESIS\nmodule tdcc_test_bench;\n  integer vectors = 0, failures = 0;\n  reg clock = 0, reset = 1;\n\
         {declarations}\n  initial begin\n{runs}    if (failures != 0) $fatal(1, \"%0d checks failed\", failures);\n    \
         $display(\"PASS: %0d vectors\", vectors);\n    $finish;\n  end\nendmodule\n`endif\n"
    )
}

//! The instructions as Verilog-2005.
//!
//! Each instruction is a combinational module. A State is an input and an output of it, since
//! several instructions share one. The module `tdcc_state` has the registers and the clock.

mod bench;
mod logic;

use std::fmt::Write;

use tdcc_backend::custom::Extension;
use tdcc_ir::{Block, Op, Value};
use tdcc_tables::State;

use super::{Names, meaning, states, word};

const KEYWORDS: &str = include_str!("keywords.txt");
const FLOAT_MODULES: &str = include_str!("float.v");
const CLOCKED_MODULE: &str = "tdcc_state";

/// The modules of these instructions, and all that they need.
pub fn export(extensions: &[&Extension], with_test_bench: bool) -> String {
    let modules: Vec<Module> = extensions.iter().map(|it| Module::new(it)).collect();
    let mut text: String = modules.iter().map(|it| it.text(it.name())).collect();
    let clocked = Clocked::new(&modules, states(extensions));
    text.extend(clocked.as_ref().map(Clocked::text));
    text += &float_modules(&text);
    if with_test_bench {
        text += &bench::test_bench(&modules, clocked.as_ref());
    }
    format!("// Made by `tdcc isa export --format=verilog`.\n{text}")
}

/// One instruction's logic, as a module of this name.
pub(crate) fn alone(extension: &Extension, name: &str) -> String {
    let text = Module::new(extension).text(name);
    float_modules(&text) + &text
}

/// Those that `text` uses, directly or not. Each stands after those that it uses.
fn float_modules(text: &str) -> String {
    let (comment, modules) = FLOAT_MODULES.split_once("\n\n").expect("it starts with a comment");
    let mut needed = String::new();
    for module in modules.rsplit("\n\n") {
        let name = module
            .split_once("module ")
            .and_then(|it| it.1.split_once(' '))
            .expect("it has a name")
            .0;
        let instance = format!("  {name} #(");
        if text.contains(&instance) || needed.contains(&instance) {
            needed.insert_str(0, &format!("\n{}\n", module.trim_end()));
        }
    }
    if needed.is_empty() { needed } else { format!("\n{comment}\n{needed}") }
}

/// A name as Verilog writes it. An escaped one is still the same name.
fn identifier(name: &str) -> String {
    let is_plain = word(name) == name && !name.starts_with(|first: char| first.is_ascii_digit());
    match is_plain && !KEYWORDS.split_ascii_whitespace().any(|keyword| keyword == name) {
        true => name.into(),
        false => format!("\\{} ", name.replace(|it: char| !it.is_ascii_graphic(), "_")),
    }
}

fn range(bits: u32) -> String {
    if bits == 1 { String::new() } else { format!("[{}:0] ", bits - 1) }
}

/// What a port carries.
#[derive(Clone, Copy, PartialEq)]
enum Signal {
    /// A parameter of the meaning, or what a load gives.
    Input(Value),
    Output(Value),
    /// An access happens: always, or if this value is not zero.
    Enable(Option<Value>),
}

struct Port {
    /// Not yet escaped.
    name: String,
    bits: u32,
    signal: Signal,
    /// The register that it reads or writes.
    state: Option<State>,
}

impl Port {
    fn is_input(&self) -> bool {
        matches!(self.signal, Signal::Input(_))
    }

    fn declaration(&self, name: &str) -> String {
        format!(
            "{} {}{}",
            if self.is_input() { "input " } else { "output" },
            range(self.bits),
            identifier(name)
        )
    }
}

struct Module<'a> {
    extension: &'a Extension,
    ports: Vec<Port>,
}

fn head(name: &str, ports: &[String]) -> String {
    format!("module {} (\n  {}\n);\n", identifier(name), ports.join(",\n  "))
}

impl<'a> Module<'a> {
    fn new(extension: &'a Extension) -> Self {
        let (custom, function) = (extension.custom, extension.scalar_function());
        let block = &function.blocks[Block::ENTRY];
        let (mut names, mut ports) = (Names::default(), Vec::new());
        let mut add = |name: String, signal, state| {
            let bits = match signal {
                Signal::Input(value) | Signal::Output(value) => function.ty(value).bits(),
                Signal::Enable(_) => 1,
            };
            ports.push(Port { name: names.claim(name), bits, signal, state });
        };
        let mut params = block.params.iter().map(|&it| Signal::Input(it));
        let mut results = block.end.args.iter().map(|&it| Signal::Output(it));
        custom
            .inputs()
            .iter()
            .zip(&mut params)
            .for_each(|(it, signal)| add(it.name.into(), signal, None));
        custom
            .outputs()
            .iter()
            .zip(&mut results)
            .for_each(|(it, signal)| add(it.name.into(), signal, None));
        custom
            .reads
            .iter()
            .zip(params)
            .for_each(|(&it, signal)| add(it.name.into(), signal, Some(it)));
        custom
            .writes
            .iter()
            .zip(results)
            .for_each(|(&it, signal)| add(format!("{}_next", it.name), signal, Some(it)));

        let (mut loads, mut stores) = (0.., 0..);
        for &value in &block.body {
            let (stem, condition, address, data) = match (function.op(value), function.args(value))
            {
                (Op::Load | Op::CondLoad, [condition @ .., address]) => (
                    format!("load{}", loads.next().unwrap_or(0)),
                    condition,
                    address,
                    Signal::Input(value),
                ),
                (Op::Store | Op::CondStore, [condition @ .., data, address]) => (
                    format!("store{}", stores.next().unwrap_or(0)),
                    condition,
                    address,
                    Signal::Output(*data),
                ),
                _ => continue,
            };
            add(format!("{stem}_enable"), Signal::Enable(condition.first().copied()), None);
            add(format!("{stem}_address"), Signal::Output(*address), None);
            add(format!("{stem}_data"), data, None);
        }
        Module { extension, ports }
    }

    fn name(&self) -> &'static str {
        self.extension.record_name()
    }

    fn text(&self, name: &str) -> String {
        let ports: Vec<String> =
            self.ports.iter().map(|port| port.declaration(&port.name)).collect();
        let body = logic::body(self.extension.scalar_function(), &self.ports);
        let comment = meaning(self.extension);
        format!("\n// {comment}\n{}{body}endmodule\n", head(name, &ports))
    }
}

/// The registers of the states, around the instructions that use them.
struct Clocked<'a> {
    states: Vec<State>,
    members: Vec<Member<'a>>,
    names: Names,
}

struct Member<'a> {
    module: &'a Module<'a>,
    enable: String,
    /// For each port of the module, its name out here.
    ports: Vec<String>,
}

impl<'a> Clocked<'a> {
    fn new(modules: &'a [Module<'a>], states: Vec<State>) -> Option<Self> {
        let mut names = Names(["clock", "reset"].map(String::from).into_iter().collect());
        let member = |module: &'a Module| Member {
            module,
            enable: names.claim(format!("{}_enable", module.name())),
            ports: module
                .ports
                .iter()
                .map(|it| names.claim(format!("{}_{}", module.name(), it.name)))
                .collect(),
        };
        let members = modules
            .iter()
            .filter(|it| it.ports.iter().any(|port| port.state.is_some()))
            .map(member)
            .collect();
        (!states.is_empty()).then_some(Clocked { states, members, names })
    }

    fn text(&self) -> String {
        let mut names = Names(self.names.0.clone());
        let registers: Vec<String> =
            self.states.iter().map(|it| identifier(&names.claim(it.name))).collect();
        let register = |state| {
            &registers[self.states.iter().position(|&it| it == state).expect("all are listed")]
        };
        let mut ports = vec!["input  clock".to_owned(), "input  reset".to_owned()];
        let (mut body, mut clears, mut updates) = (String::new(), String::new(), String::new());
        for (state, register) in self.states.iter().zip(&registers) {
            _ = writeln!(body, "  reg {}{register};", range(state.ty.bits()));
            _ = writeln!(clears, "      {register} <= 0;");
        }
        for Member { module, enable, ports: outer } in &self.members {
            let enable = identifier(enable);
            ports.push(format!("input  {enable}"));
            let mut connections = Vec::new();
            for (port, outer) in module.ports.iter().zip(outer) {
                let mut wire = identifier(outer);
                match (port.state, port.signal) {
                    (Some(state), Signal::Input(_)) => wire = register(state).clone(),
                    (Some(state), _) => {
                        _ = writeln!(body, "  wire {}{wire};", range(port.bits));
                        _ = writeln!(updates, "      if ({enable}) {} <= {wire};", register(state));
                    }
                    (None, signal) => {
                        ports.push(port.declaration(outer));
                        if let Signal::Enable(_) = signal {
                            let wanted = identifier(&names.claim(format!("{outer}d")));
                            _ = writeln!(
                                body,
                                "  wire {wanted};\n  assign {wire} = {enable} & {wanted};"
                            );
                            wire = wanted;
                        }
                    }
                }
                connections.push(format!(".{}({wire})", identifier(&port.name)));
            }
            let instance = identifier(&names.claim(format!("{}_unit", module.name())));
            _ = writeln!(
                body,
                "  {} {instance} ({});",
                identifier(module.name()),
                connections.join(", ")
            );
        }
        format!(
            "\n// The states. An instruction changes them on a rising clock while its enable is set.\n{}{body}  \
             always @(posedge clock)\n    if (reset) begin\n{clears}    end else begin\n{updates}    end\nendmodule\n",
            head(CLOCKED_MODULE, &ports),
        )
    }
}
